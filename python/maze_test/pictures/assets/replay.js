/** Play, step and scrub through a route. */
Replay.Player = class {
  static SPEEDS = [2, 5, 10, 25, 100, 500, 2500];
  static PLAY = "M4.5 2.5v11l9-5.5z";
  static PAUSE = "M4 3h2v10h-2zM10 3h2v10h-2z";

  constructor(data, map) {
    const { words, route } = data;
    Object.assign(this, { data, map, position: 0, frame: 0, last: route.moves.length });
    this.eventMoves = Replay.notable(route).map((event) => route.events.moves[event]);
    const seek = (move) => this.seek(move);
    const arrows = Replay.arrows(data);
    const turns = data.turns.length ? [Replay.turns(data, seek, (turn) => map.showSeen(turn))] : [];
    const state = route.gauges.length ? [Replay.state(data)] : [];
    const events = route.eventKinds.length ? [Replay.events(data, seek)] : [];
    const beside = [...turns, ...state, ...events];
    this.panels = [...beside, arrows];
    this.side = h("div", { class: "replay-side" }, beside.map((panel) => panel.element));
    this.timeline = Replay.timeline(data);
    this.counter = h("span", { class: "replay-counter" });
    this.spoken = h("span", { class: "replay-spoken", role: "status" });
    this.slider = h("input", {
      type: "range", min: 0, max: this.last, "aria-label": words.move,
      oninput: () => seek(this.slider.valueAsNumber),
    });
    const { SPEEDS, PLAY } = Replay.Player;
    const usual = this.last <= 300 ? 5 : 25;
    this.speed = h("select", { "aria-label": words.speed }, SPEEDS.map((n) =>
      h("option", { value: n, selected: n === usual }, fill(words.perSecond, { n: Replay.count(n) })),
    ));
    this.playButton = Replay.button(words.play, PLAY, () => this.toggle());
    this.playButton.classList.add("replay-play");
    const buttons = h("span", { class: "replay-buttons" },
      Replay.button(words.first, "M3 3v10M12 3L7 8l5 5", () => seek(0)),
      Replay.button(words.previousEvent, "M8 3L3 8l5 5M13 3L8 8l5 5", () => this.toEvent(-1)),
      Replay.button(words.back, "M10.5 3l-5 5 5 5", () => this.step(-1)),
      this.playButton,
      Replay.button(words.forward, "M5.5 3l5 5-5 5", () => this.step(1)),
      Replay.button(words.nextEvent, "M8 3l5 5-5 5M3 3l5 5-5 5", () => this.toEvent(1)),
      Replay.button(words.last, "M13 3v10M4 3l5 5-5 5", () => seek(this.last)),
    );
    this.controls = h("div", { class: "replay-controls" },
      h("div", { class: "replay-row" }, this.counter, arrows.element),
      h("div", { class: "replay-slider" }, this.timeline.element, this.slider),
      h("div", { class: "replay-row" }, buttons, this.speed),
      this.spoken,
    );
  }

  get move() {
    return Math.floor(this.position);
  }

  seek(move) {
    cancelAnimationFrame(this.frame);
    this.frame = 0;
    this.playButton.show(this.data.words.play, Replay.Player.PLAY);
    this.show(Replay.clamp(Math.floor(move) || 0, 0, this.last));
    this.speak();
  }

  step(by) {
    this.seek(this.move + by);
  }

  toEvent(way) {
    const next = Replay.rank(this.eventMoves, way > 0 ? this.move : this.move - 1);
    this.seek(way > 0 ? (this.eventMoves[next] ?? this.last) : (this.eventMoves[next - 1] ?? 0));
  }

  toggle() {
    if (this.frame) return this.step(0);
    if (this.move === this.last) this.show(0);
    this.playButton.show(this.data.words.pause, Replay.Player.PAUSE);
    let before;
    const advance = (now) => {
      // A hidden tab gets no frames, and should not leap ahead when it is shown again.
      const seconds = Math.min(0.25, (now - (before ?? now)) / 1000);
      const position = this.position + seconds * this.speed.value;
      before = now;
      if (position >= this.last || this.controls.checkVisibility?.() === false) return this.seek(position);
      this.show(position);
      this.frame = requestAnimationFrame(advance);
    };
    this.frame = requestAnimationFrame(advance);
  }

  show(position) {
    this.position = position;
    const { move } = this;
    this.map.show(matchMedia("(prefers-reduced-motion)").matches ? move : position);
    if (move === this.shown) return;
    this.shown = this.slider.value = move;
    const counts = { move: Replay.count(move), moves: Replay.count(this.last) };
    this.counter.textContent = fill(this.data.words.moveOf, counts);
    for (const panel of this.panels) panel.show(move);
  }

  /** Tells a screen reader the move, where it led, and its events. */
  speak() {
    const { words, route: { moves, gauges: [place], events, eventKinds } } = this.data;
    const [first, end] = [this.move - 1, this.move].map((at) => Replay.rank(events.moves, at));
    this.spoken.textContent = [
      this.counter.textContent,
      words[moves[this.move - 1]],
      place?.values[Replay.rank(place.moves, this.move) - 1],
      ...events.kinds.slice(first, end).map((kind) => eventKinds[kind][0]),
    ].filter(Boolean).join(". ");
  }

  /** What a key does, or nothing where the focused control has a use for it. */
  actionOf({ key, shiftKey, target }) {
    if (key === " " && target.matches("button")) return undefined;
    const go = (way) => () => (shiftKey ? this.toEvent(way) : this.step(way));
    return {
      " ": () => this.toggle(),
      ArrowLeft: go(-1),
      ArrowRight: go(1),
      Home: () => this.seek(0),
      End: () => this.seek(this.last),
    }[key];
  }
};

/** Replaces the children of `host` with a replay. `pictures/__init__.py` tells more. */
function mountReplay(host, data) {
  const map = new Replay.Map(data);
  const player = data.route && new Replay.Player(data, map);
  const seek = (move) => player?.seek(move);

  function onkeydown(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
    const action = player?.actionOf(event) ?? map.actionOf(event);
    if (!action) return;
    event.preventDefault();
    action();
  }

  const body = h("div", { class: `replay-body${player ? " replay-wide" : ""}` },
    data.faults.length > 0 && Replay.faults(data, seek),
    h("div", { class: "replay-main" }, map.element, player?.controls),
    player?.side,
    Replay.legend(data),
  );
  const root = h("div",
    { class: "replay", role: "group", tabindex: 0, "aria-label": data.words.replay, onkeydown },
    body,
    player && h("p", { class: "replay-keys" }, data.words.keys),
  );
  host.replaceChildren(root);
  seek(data.faults[0]?.last ?? 0);

  let size = "";
  function resize() {
    // The height is left out: a phone changes it whenever its address bar slides.
    const now = `${map.element.clientWidth} ${devicePixelRatio}`;
    if (now === size) return;
    size = now;
    map.resize();
    player?.timeline.resize();
  }
  // An empty element is observed, since an observer may not change the height of its target.
  const observer = new ResizeObserver(resize);
  observer.observe(root.appendChild(h("div")));
  resize();

  return {
    seek,
    press: onkeydown,
    destroy() {
      player?.step(0);
      observer.disconnect();
      root.remove();
    },
  };
}
