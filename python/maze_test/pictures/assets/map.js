/**
 * The map, on five stacked canvases. A frame repaints only what the moves since the last one
 * changed, and each corridor is drawn once however often it is walked.
 */
Replay.Map = class {
  static TAIL = 10;
  static LEAST_ICON = 6;
  static LEAST_RULED = 12;

  constructor(data) {
    const { words, rows, columns, route } = data;
    Object.assign(this, { data, cols: columns.length, position: 0, turnsSeen: 0 });
    this.view = new Replay.View(rows, this.cols);
    this.canvases = Array.from({ length: 5 }, () => h("canvas"));
    [this.ground, this.trail, this.things, this.fog, this.front] = this.canvases.map((c) => c.getContext("2d"));
    const hasTrail = route && !route.jumps;
    this.legs = hasTrail ? this.firstLegs(1, route.moves.length) : [];
    this.stretches = hasTrail ? data.faults.filter((fault) => fault.stretch) : [];
    this.stretchLegs = this.stretches
      .flatMap(({ first, last }) => this.firstLegs(first, last))
      .sort((a, b) => a - b);
    const spent = Object.entries(route?.spent ?? {}).sort((a, b) => a[1] - b[1]);
    this.spentMarks = spent.map(([mark]) => Number(mark));
    this.spentMoves = spent.map(([, move]) => move);

    const label = fill(words.mapOf, { rows, cols: this.cols });
    this.stack = h("div", { class: "replay-canvases", role: "img", "aria-label": label }, this.canvases);
    this.tip = h("span", { class: "replay-tip" });
    this.zoomButtons = h("span", { class: "replay-zoom" },
      Replay.button(words.zoomOut, "M3 8h10", () => this.zoom(1 / 1.6)),
      Replay.button(words.zoomIn, "M3 8h10M8 3v10", () => this.zoom(1.6)),
      Replay.button(words.fit, "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4", () => this.zoom(0)),
    );
    const bar = h("div", { class: "replay-map-bar" }, this.tip, this.zoomButtons);
    this.element = h("div", { class: "replay-map" }, this.stack, bar);
    this.listen();
  }

  /** The moves from `first` to `last` that go somewhere new, or are blocked somewhere new. */
  firstLegs(first, last) {
    const { cells, moves } = this.data.route;
    const [seen, legs] = [new Set(), []];
    for (let move = Math.max(1, first); move <= last; move++) {
      const [from, to] = [cells[move - 1], cells[move]];
      const way = from === to ? 2 + "UDLR".indexOf(moves[move - 1]) : +(Math.abs(from - to) > 1);
      const leg = Math.min(from, to) * 6 + way;
      if (!seen.has(leg)) legs.push(move);
      seen.add(leg);
    }
    return legs;
  }

  listen() {
    const { stack, view } = this;
    let grip = null;
    stack.addEventListener("pointerdown", (event) => {
      grip = [view.x + event.clientX / view.cell, view.y + event.clientY / view.cell];
      stack.setPointerCapture(event.pointerId);
      this.describe(event);
    });
    stack.addEventListener("lostpointercapture", () => (grip = null));
    stack.addEventListener("pointermove", (event) => {
      if (!grip || view.isWhole) return this.describe(event);
      view.moveTo(grip[0] - event.clientX / view.cell, grip[1] - event.clientY / view.cell);
      this.repaint();
    });
  }

  /** What a key does. */
  actionOf({ key }) {
    const { view } = this;
    const zoom = { "+": 1.6, "=": 1.6, "-": 1 / 1.6, 0: 0 }[key];
    if (zoom !== undefined) return () => this.zoom(zoom);
    const way = Replay.OFFSETS[{ w: "U", a: "L", s: "D", d: "R" }[key.toLowerCase()]];
    return way && (() => {
      view.moveTo(view.x + (way[0] * 80) / view.cell, view.y + (way[1] * 80) / view.cell);
      this.repaint();
    });
  }

  /** Names the cell under the pointer, and what is on it. */
  describe({ offsetX, offsetY }) {
    const { rows, columns, marks, crosses, looks } = this.data;
    const [x, y] = this.view.cellAt(offsetX, offsetY);
    if (!(x in columns) || y < 0 || y >= rows) return;
    const name = /\d/.test(columns[x]) ? `(${y + 1}, ${columns[x]})` : `${columns[x]}${y + 1}`;
    const here = [marks, crosses].flatMap((all) => all.filter(([cell]) => cell === y * this.cols + x));
    const parts = here.flatMap(([, look, detail]) => [looks[look].label, detail]);
    this.tip.textContent = printable([name, ...parts].filter(Boolean).join(" · "));
  }

  resize() {
    const width = this.stack.clientWidth;
    if (!width) return;
    this.view.resize(width, Math.max(260, innerHeight - 260), Boolean(this.data.route));
    this.ratio = devicePixelRatio;
    this.stack.style.height = `${this.view.height}px`;
    for (const canvas of this.canvases) {
      canvas.width = Math.round(width * this.ratio);
      canvas.height = Math.round(this.view.height * this.ratio);
    }
    this.zoom(1);
  }

  zoom(factor) {
    const { view } = this;
    view.zoom(factor);
    if (this.data.route) view.follow(...this.walker());
    const size = Math.ceil(Math.max(Replay.Map.LEAST_ICON, view.cell * 0.88) * this.ratio);
    this.sprites = this.data.looks.map(({ icon }) => Replay.sprite(icon, size));
    this.stack.classList.toggle("replay-zoomed", !view.isWhole);
    this.repaint();
  }

  /** `position` counts moves, and is a fraction while the walker is between cells. */
  show(position) {
    this.position = position;
    if (!this.sprites) return;
    if (this.view.follow(...this.walker())) this.repaint();
    else this.paintChanges();
  }

  place(cell) {
    return [cell % this.cols, Math.floor(cell / this.cols)];
  }

  point(cell) {
    return this.view.point(...this.place(cell));
  }

  walker() {
    const { cells } = this.data.route;
    const [x, y] = this.place(cells[Math.floor(this.position)]);
    const [toX, toY] = this.place(cells[Math.ceil(this.position)]);
    const part = this.position % 1;
    return [x + (toX - x) * part, y + (toY - y) * part];
  }

  /** Empties a canvas. What is drawn on it next is cut off at the map's edge. */
  wipe(pen, before = () => {}) {
    pen.restore();
    pen.save();
    pen.scale(this.ratio, this.ratio);
    pen.clearRect(0, 0, this.view.width + 1, this.view.height + 1);
    before();
    pen.beginPath();
    pen.rect(...this.view.box);
    pen.clip();
    pen.lineCap = pen.lineJoin = "round";
  }

  repaint() {
    const move = Math.floor(this.position);
    this.wipe(this.ground, () => this.paintAxes());
    this.paintGround();
    this.wipe(this.things);
    for (let at = 0; at < this.data.marks.length; at++) this.paintMark(at, move);
    this.paintFog();
    this.restartTrail();
    this.paintTrail(0, move);
    this.paintFront(move);
    this.shown = move;
  }

  paintChanges() {
    const [before, move] = [this.shown, Math.floor(this.position)];
    const ends = [before, move].map((at) => Replay.rank(this.spentMoves, at)).sort((a, b) => a - b);
    for (const at of this.spentMarks.slice(...ends)) this.repaintMark(at, move);
    if (move < before) this.restartTrail();
    this.paintTrail(move < before ? 0 : before, move);
    this.paintFront(move);
    this.shown = move;
  }

  /** Lifts the fog from what the first `turns` observations showed, and veils what has faded since. */
  showSeen(turns) {
    this.turnsSeen = turns;
    if (this.sprites) this.paintFog();
  }

  paintFog() {
    const { fog: pen, view, data } = this;
    if (!data.seenAtFirst) return;
    this.wipe(pen);
    pen.fillStyle = data.style.fog;
    pen.fillRect(...view.box);
    const turns = data.turns.slice(0, this.turnsSeen);
    for (const cell of [...data.seenAtFirst, ...turns.flatMap((turn) => turn.revealed)]) {
      const [x, y] = this.point(cell);
      // Cells overlap a little, or a seam would show between them.
      pen.clearRect(x - view.cell / 2 - 0.5, y - view.cell / 2 - 0.5, view.cell + 1, view.cell + 1);
    }
    pen.fillStyle = data.style.veil;
    for (const cell of turns.flatMap((turn) => turn.faded)) {
      const [x, y] = this.point(cell);
      pen.fillRect(x - view.cell / 2, y - view.cell / 2, view.cell, view.cell);
    }
  }

  paintAxes() {
    const { ground: pen, view, data } = this;
    const [left, top, width, height] = view.box;
    Object.assign(pen, { font: "11px system-ui, sans-serif", fillStyle: data.style.ink });
    const across = Math.ceil((pen.measureText("M").width * data.columns.at(-1).length + 2) / view.cell);
    pen.textAlign = "center";
    for (let x = +(across > 1); x < this.cols; x += across) {
      const [at] = view.point(x, 0);
      if (at > left && at < left + width) pen.fillText(data.columns[x], at, top - 5);
    }
    const down = Math.ceil(14 / view.cell);
    pen.textAlign = "right";
    for (let y = +(down > 1); y < data.rows; y += down) {
      const [, at] = view.point(0, y);
      if (at > top && at < top + height) pen.fillText(y + 1, left - 5, at + 4);
    }
  }

  paintGround() {
    const { ground: pen, view, cols } = this;
    const { rows, walls, texts, style } = this.data;
    pen.fillStyle = style.floor;
    pen.fillRect(...view.box);
    pen.fillStyle = style.wall;
    const height = view.cell + (view.cell > 6 ? 0.5 : 0); // which closes the seams between rows
    for (let at = 0; at < walls.length; at += 3) {
      const [y, x, toX] = [walls[at], walls[at + 1], walls[at + 2]];
      if (view.shows(x, y, toX, y)) pen.fillRect(...view.point(x - 0.5, y - 0.5), (toX - x) * view.cell, height);
    }
    if (view.cell < Replay.Map.LEAST_RULED) return;
    const upright = Array.from({ length: cols + 1 }, (_, x) => [x - 0.5, -0.5, x - 0.5, rows - 0.5]);
    const level = Array.from({ length: rows + 1 }, (_, y) => [-0.5, y - 0.5, cols - 0.5, y - 0.5]);
    this.paintBars(pen, [...upright, ...level].flat(), style.grid, Math.max(1, view.cell / 32));
    pen.font = `600 ${view.cell * 0.36}px system-ui, sans-serif`;
    Object.assign(pen, { fillStyle: style.text, textAlign: "center", textBaseline: "middle" });
    for (const [cell, text] of texts) pen.fillText(text, ...this.point(cell), view.cell * 0.9);
  }

  /** Level and upright lines. `ends` has four numbers for each: x, y, and then x and y again. */
  paintBars(pen, ends, colour, width) {
    const { view } = this;
    pen.fillStyle = colour;
    for (let at = 0; at < ends.length; at += 4) {
      const [x, toX] = [Math.min(ends[at], ends[at + 2]), Math.max(ends[at], ends[at + 2])];
      const [y, toY] = [Math.min(ends[at + 1], ends[at + 3]), Math.max(ends[at + 1], ends[at + 3])];
      if (!view.shows(x, y, toX, toY)) continue;
      const [left, top] = view.point(x, y);
      const [across, down] = [(toX - x) * view.cell, (toY - y) * view.cell];
      pen.fillRect(left - width / 2, top - width / 2, across + width, down + width);
    }
  }

  restartTrail() {
    const { guide, style } = this.data;
    this.wipe(this.trail);
    const ends = guide.slice(1).flatMap((to, at) => [...this.place(guide[at]), ...this.place(to)]);
    this.paintBars(this.trail, ends, style.guide, Math.max(1, this.view.cell / 12));
  }

  paintTrail(after, move) {
    const { style, route } = this.data;
    if (!route) return;
    const between = (legs, from, to) =>
      legs.slice(Replay.rank(legs, Math.max(after, from)), Replay.rank(legs, Math.min(move, to)));
    const band = route.moves.length / style.route.length;
    // The trail goes under what is there, so that the guide and a mistake's stretch stay on top.
    this.trail.globalCompositeOperation = "destination-over";
    style.route.forEach((colour, at) => {
      const [from, to] = [Math.round(at * band), Math.round((at + 1) * band)];
      this.paintLegs(between(this.legs, from, to), colour);
    });
    this.trail.globalCompositeOperation = "source-over";
    this.paintLegs(between(this.stretchLegs, after, move), style.stretch);
  }

  /** A blocked move is a tick on the side of its cell. */
  paintLegs(legs, colour) {
    const { cells, moves } = this.data.route;
    const [lines, ticks] = [[], []];
    let lastInLine = -1;
    for (const move of legs) {
      const [x, y] = this.place(cells[move]);
      if (cells[move] === cells[move - 1]) {
        const [right, down] = Replay.OFFSETS[moves[move - 1]];
        const [midX, midY] = [x + right / 2, y + down / 2];
        ticks.push(midX - 0.17 * down, midY - 0.17 * right, midX + 0.17 * down, midY + 0.17 * right);
        continue;
      }
      if (lastInLine === move - 1 && moves[move - 1] === moves[move - 2]) lines.length -= 2;
      else lines.push(...this.place(cells[move - 1]));
      lines.push(x, y);
      lastInLine = move;
    }
    const { cell } = this.view;
    this.paintBars(this.trail, lines, colour, Math.max(1, cell / 4));
    if (cell >= 8) this.paintBars(this.trail, ticks, this.data.style.fault, cell / 12);
  }

  /** What is used up stays faintly, but for dots, which would clutter the trail. */
  paintMark(at, move) {
    const { marks, looks, route } = this.data;
    const [cell, look] = marks[at];
    if (!this.view.shows(cell % this.cols, Math.floor(cell / this.cols))) return;
    const isSpent = route?.spent[at] <= move;
    if (looks[look].shape === "dot" && (isSpent || this.view.cell < 4)) return;
    this.things.globalAlpha = isSpent ? 0.3 : 1;
    this.paintIcon(this.things, look, this.point(cell));
  }

  repaintMark(at, move) {
    const size = Math.max(Replay.Map.LEAST_ICON + 1, this.view.cell);
    const [x, y] = this.point(this.data.marks[at][0]);
    this.things.clearRect(x - size / 2, y - size / 2, size, size);
    this.paintMark(at, move);
  }

  /** Where cells hold texts, an icon stands small in a corner: the lower one of its `side`. */
  paintIcon(pen, look, [x, y], side = 1) {
    const isAside = this.data.texts.length > 0;
    const size = (this.sprites[look].width / this.ratio) * (isAside ? 0.42 : 1);
    const shift = isAside ? (this.view.cell - size) / 2 : 0;
    pen.drawImage(this.sprites[look], x + side * shift - size / 2, y + shift - size / 2, size, size);
  }

  paintFront(move) {
    const { front: pen, view } = this;
    const { route, crosses, style } = this.data;
    this.wipe(pen);
    if (route) {
      const tail = route.cells.slice(route.jumps ? move : Math.max(0, move - Replay.Map.TAIL), move + 1);
      const here = view.point(...this.walker());
      Object.assign(pen, { strokeStyle: style.walker, lineWidth: Math.max(1, view.cell / 9) });
      pen.beginPath();
      for (const point of [...tail.map(this.point, this), here]) pen.lineTo(...point);
      pen.stroke();
      this.paintWalker(here);
    }
    for (const [cell, look] of crosses) this.paintIcon(pen, look, this.point(cell));
  }

  paintWalker(here) {
    const { front: pen, view } = this;
    const { route, looks, style } = this.data;
    pen.save();
    pen.translate(...here);
    pen.beginPath();
    pen.arc(0, 0, Math.max(9, view.cell * 0.66), 0, 2 * Math.PI);
    pen.fillStyle = `${style.walker}38`;
    pen.fill();
    if (looks[route.walker].turns) {
      const [right, down] = Replay.OFFSETS[route.moves[Math.ceil(this.position) - 1] ?? "R"];
      pen.transform(right, down, -down, Math.abs(right), 0, 0);
    }
    this.paintIcon(pen, route.walker, [0, 0], -1);
    pen.restore();
  }
};
