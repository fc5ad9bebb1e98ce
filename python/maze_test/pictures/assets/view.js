/** Which part of a map is in sight. Positions are in cells, and lengths in CSS pixels. */
Replay.View = class {
  static LARGEST_CELL = 48;
  static READABLE_CELL = 18;
  static PAD = 6;

  constructor(rows, cols) {
    Object.assign(this, { rows, cols, x: 0, y: 0, cell: 0, top: 22 });
    this.left = 14 + 7 * String(rows).length;
  }

  /** Takes the room that there is, and keeps the zoom. A map too fine to read opens zoomed in. */
  resize(width, mostHeight, hasWalker) {
    const { LARGEST_CELL, READABLE_CELL, PAD } = Replay.View;
    const [isFirst, wasWhole] = [!this.cell, this.isWhole];
    const [across, down] = [width - this.left - PAD, mostHeight - this.top - PAD];
    this.wholeCell = Math.min(LARGEST_CELL, across / this.cols, down / this.rows);
    if (isFirst || wasWhole) this.cell = this.wholeCell;
    if (isFirst && hasWalker && this.cell < 7) this.cell = READABLE_CELL;
    this.across = across;
    this.down = Math.min(down, this.rows * Math.max(this.wholeCell, READABLE_CELL));
    this.width = width;
    this.height = Math.ceil(this.down + this.top + PAD);
    this.zoom(1);
  }

  get isWhole() {
    return this.cell <= this.wholeCell;
  }

  zoom(factor) {
    const middle = [this.x + this.across / this.cell / 2, this.y + this.down / this.cell / 2];
    this.cell = Replay.clamp(this.cell * factor, this.wholeCell, Replay.View.LARGEST_CELL);
    this.centre(middle[0] - 0.5, middle[1] - 0.5);
  }

  centre(x, y) {
    this.moveTo(x + 0.5 - this.across / this.cell / 2, y + 0.5 - this.down / this.cell / 2);
  }

  /** A map smaller than the room sits in its middle. */
  moveTo(x, y) {
    const within = (at, spare) => (spare < 0 ? spare / 2 : Replay.clamp(at, 0, spare));
    this.x = within(x, this.cols - this.across / this.cell);
    this.y = within(y, this.rows - this.down / this.cell);
  }

  /** Centres a cell that has come near the edge. Tells whether the view has moved. */
  follow(x, y) {
    const [wasX, wasY] = [this.x, this.y];
    const isNear = (at, room) => Math.abs((at + 0.5) * this.cell - room / 2) > 0.4 * room;
    const [nearX, nearY] = [isNear(x - wasX, this.across), isNear(y - wasY, this.down)];
    this.centre(x, y);
    this.moveTo(nearX ? this.x : wasX, nearY ? this.y : wasY);
    return this.x !== wasX || this.y !== wasY;
  }

  /** The middle of a cell, on the canvas. */
  point(x, y) {
    return [this.left + (x - this.x + 0.5) * this.cell, this.top + (y - this.y + 0.5) * this.cell];
  }

  cellAt(left, top) {
    const [x, y] = [(left - this.left) / this.cell + this.x, (top - this.top) / this.cell + this.y];
    return [Math.floor(x), Math.floor(y)];
  }

  /** Whether any of the cells from (x, y) to (toX, toY) may be in sight. */
  shows(x, y, toX = x, toY = y) {
    return (
      toX > this.x - 2 && x < this.x + this.across / this.cell + 1 &&
      toY > this.y - 2 && y < this.y + this.down / this.cell + 1
    );
  }

  /** The visible part of the map on the canvas: left, top, width and height. */
  get box() {
    return [
      this.left - Math.min(0, this.x) * this.cell,
      this.top - Math.min(0, this.y) * this.cell,
      Math.min(this.across, this.cols * this.cell),
      Math.min(this.down, this.rows * this.cell),
    ];
  }
};
