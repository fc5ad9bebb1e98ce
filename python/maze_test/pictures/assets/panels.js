/** The panels around the map. Those that change have an `element` and `show(move)`. */

Replay.titled = (title, ...children) =>
  h("section", { "aria-label": title }, h("div", { class: "replay-title" }, title), ...children);

/** Leaves equal text alone, since setting it would lay the page out again. */
Replay.write = (element, text) => {
  if (element.textContent !== text) element.textContent = text;
};

Replay.state = ({ words, route }) => {
  const values = route.gauges.map(() => h("dd"));
  const rows = route.gauges.map(({ label }, at) => h("div", {}, h("dt", {}, label), values[at]));
  return {
    element: Replay.titled(words.state, h("dl", { class: "replay-state" }, rows)),
    show(move) {
      route.gauges.forEach((gauge, at) => {
        const change = Replay.rank(gauge.moves, move) - 1;
        Replay.write(values[at], String(gauge.values[change]));
        rows[at].classList.toggle("replay-changed", move > 0 && gauge.moves[change] === move);
      });
    },
  };
};

/** The moves, in order, of the events that are not minor. */
Replay.notable = ({ events, eventKinds }) =>
  events.moves.flatMap((_, at) => (eventKinds[events.kinds[at]][1] === "minor" ? [] : at));

/** The latest events, newest first. A minor one is listed only during its own move. */
Replay.events = ({ words, route }, seek) => {
  const { events, eventKinds } = route;
  const notable = Replay.notable(route);
  const rows = Array.from({ length: 6 }, () => {
    const row = { when: h("span"), what: h("span") };
    const onclick = () => {
      seek(row.move);
      rows[0].button.focus(); // the event is now on top, and this row may be gone
    };
    row.button = h("button", { type: "button", onclick }, row.when, row.what);
    row.item = h("li", {}, row.button);
    return row;
  });
  const empty = h("li", { class: "replay-faint" }, words.noEvents);
  const list = h("ol", { class: "replay-events" }, empty, rows.map((row) => row.item));
  return {
    element: Replay.titled(words.events, list),
    show(move) {
      const [first, end] = [move - 1, move].map((at) => Replay.rank(events.moves, at));
      const earlier = Replay.rank(notable, first - 1);
      const latest = notable.slice(Math.max(0, earlier - rows.length), earlier);
      for (let at = first; at < end; at++) latest.push(at);
      empty.hidden = latest.length > 0;
      for (const row of rows) {
        const at = latest.pop();
        row.item.hidden = at === undefined;
        if (at === undefined) continue;
        const [text, tone] = eventKinds[events.kinds[at]];
        row.move = events.moves[at];
        row.button.className = `replay-${tone}${row.move === move ? " replay-changed" : ""}`;
        Replay.write(row.when, Replay.count(row.move));
        Replay.write(row.what, text);
      }
    },
  };
};

/** An episode's turn: what the model had been shown, beside its reply. `onTurn` gets its place. */
Replay.turns = ({ words, turns }, seek, onTurn) => {
  const ends = turns.map((turn) => turn.moves);
  const [counter, seen, reply] = [h("b"), h("pre", { tabindex: 0 }), h("pre", { tabindex: 0 })];
  const replied = Replay.titled(words.replied, reply);
  let current;
  function showTurn(at) {
    if (at === current) return;
    current = at;
    counter.textContent = at < turns.length ? fill(words.turnOf, { turn: at + 1, turns: turns.length }) : words.afterTurns;
    seen.textContent = at ? printable(turns[at - 1].observation) : words.opening;
    reply.textContent = printable(turns[at]?.reply ?? "");
    replied.hidden = at === turns.length;
    onTurn(at);
  }
  // A turn may make no move, so the move alone does not tell which is meant.
  function step(by) {
    const at = Replay.clamp(current + by, 0, turns.length);
    seek(ends[at - 1] ?? 0);
    showTurn(at);
  }
  const bar = h("div", { class: "replay-row" }, counter, h("span", { class: "replay-buttons" },
    Replay.button(words.previousTurn, "M10.5 3l-5 5 5 5", () => step(-1)),
    Replay.button(words.nextTurn, "M5.5 3l5 5-5 5", () => step(1)),
  ));
  return {
    element: h("div", { class: "replay-turn" }, bar, Replay.titled(words.saw, seen), replied),
    show: (move) => showTurn(move ? Replay.rank(ends, move) : 0),
  };
};

/** The moves on either side of the last one made, as arrows. */
Replay.arrows = ({ route: { moves, cells } }) => {
  const REACH = 5;
  const ARROWS = { U: "↑", D: "↓", L: "←", R: "→" };
  const slots = Array.from({ length: 2 * REACH + 1 }, () => h("span"));
  return {
    element: h("span", { class: "replay-arrows", "aria-hidden": "true" }, slots),
    show(move) {
      slots.forEach((slot, at) => {
        const number = move + at - REACH;
        Replay.write(slot, ARROWS[moves[number - 1]] ?? "");
        slot.classList.toggle("replay-blocked", cells[number] === cells[number - 1]);
      });
    },
  };
};

/** A strip along the slider, with a tick for each event and a band for each mistake. */
Replay.timeline = ({ route, faults, style }) => {
  const canvas = h("canvas", { class: "replay-timeline", "aria-hidden": "true" });
  const notable = Replay.notable(route);
  const colours = { good: style.guide, bad: style.fault, plain: style.faint };
  return {
    element: canvas,
    resize() {
      const width = (canvas.width = Math.round(canvas.clientWidth * devicePixelRatio));
      const [pen, tick] = [canvas.getContext("2d"), Math.round(2 * devicePixelRatio)];
      const at = (move) => Math.round((move / (route.moves.length || 1)) * (width - tick));
      canvas.height = 10;
      pen.fillStyle = style.stretch;
      for (const { first, last } of faults) {
        const [from, to] = [at(Math.min(first - 1, last)), at(last)];
        pen.fillRect(Math.min(from, to - 2 * tick), 0, Math.max(to - from, 2 * tick) + tick, 10);
      }
      for (const event of notable) {
        pen.fillStyle = colours[route.eventKinds[route.events.kinds[event]][1]];
        pen.fillRect(at(route.events.moves[event]), 3, tick, 7);
      }
    },
  };
};

Replay.faults = ({ words, faults }, seek) =>
  h("ul", { class: "replay-faults" }, faults.map(({ text, first, last }) => {
    const numbers = { first: Replay.count(first), last: Replay.count(last), move: Replay.count(last) };
    const when = h("b", {}, fill(first < last ? words.atMoves : words.atMove, numbers));
    const onclick = () => seek(last);
    return h("li", {}, h("button", { type: "button", onclick }, when, " ", h("span", {}, printable(text))));
  }));

Replay.legend = ({ words, looks, route, guide, faults, style, seenAtFirst, turns }) => {
  const entries = looks.map(({ icon, label }) => [icon, label]);
  const line = (colour, width, path = "M3 12L21 12") => [path, "", colour, width];
  if (route && !route.jumps) {
    const bands = style.route.map((colour, at) => line(colour, 6, `M${3 + 3 * at} 12h3`));
    entries.push([bands, words.route]);
    if (route.cells.some((cell, at) => cell === route.cells[at - 1])) {
      entries.push([[line(style.fault, 2.6, "M12 7v10")], words.blocked]);
    }
    if (faults.some((fault) => fault.stretch)) entries.push([[line(style.stretch, 6)], words.stretch]);
    if (guide.length) entries.push([[line(style.guide, 2.6)], words.guide]);
  }
  if (seenAtFirst) entries.push([[["M3 3H21V21H3Z", style.fog]], words.unseen]);
  if (turns.some((turn) => turn.faded.length)) entries.push([[["M3 3H21V21H3Z", style.veil]], words.faded]);
  const items = entries.map(([icon, label]) => h("li", {}, Replay.sprite(icon, 60), label));
  return h("ul", { class: "replay-legend", "aria-label": words.legend }, items);
};
