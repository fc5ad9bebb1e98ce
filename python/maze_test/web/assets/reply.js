/**
 * The ways in which a person answers. Each gives its `parts`, `read()` for the answer's text, and
 * `press(event)` if it takes the arrow keys.
 */

const Entries = {
  blanks({ blanks }) {
    const inputs = blanks.map(({ kind, choices }, at) => {
      const id = `blank-${at}`;
      if (kind !== "choice") return h("input", { id, inputmode: kind === "integer" && "numeric", spellcheck: "false" });
      return h("select", { id }, h("option"), choices.map(([value, name]) => h("option", { value: JSON.stringify(value) }, name)));
    });
    const fields = inputs.map((input, at) => h("div", { class: "field" }, h("label", { for: input.id }, blanks[at].label), input));
    const groups = new Map();
    blanks.forEach(({ path }, at) => {
      const holder = path.slice(0, -1).join();
      groups.set(holder, [...(groups.get(holder) ?? []), fields[at]]);
    });
    return {
      parts: [...groups.values()].map((group) => h("div", { class: "blanks" }, group)),
      read() {
        const answer = {};
        blanks.forEach(({ path, kind }, at) => {
          const text = inputs[at].value.normalize("NFKC").trim();
          if (!text) return;
          const isJson = kind === "choice" || (kind === "integer" && /^(0|[1-9]\d{0,14})$/.test(text));
          const holder = path.slice(0, -1).reduce((outer, key) => (outer[key] ??= {}), answer);
          holder[path.at(-1)] = isJson ? JSON.parse(text) : text;
        });
        // The spaces let a narrow page break the line between its values.
        return Object.keys(answer).length ? JSON.stringify(answer, null, 1).replace(/\n */g, " ") : "";
      },
    };
  },

  /** In an episode `send` is given, and an arrow sends its move at once. */
  moves({ map }, mapHolder, send) {
    const ARROWS = { L: ["←", "ArrowLeft"], U: ["↑", "ArrowUp"], D: ["↓", "ArrowDown"], R: ["→", "ArrowRight"] };
    const input = h("input", { class: "code", spellcheck: "false", "aria-labelledby": "own-hint", oninput: () => send || trace(), onkeydown: press });

    function write(moves) {
      input.value = moves;
      input.scrollLeft = input.scrollWidth;
      trace();
    }

    const go = (move) => (send ? send(ARROWS[move][1]) : write(input.value + move));

    function press(event) {
      const move = Object.keys(ARROWS).find((letter) => ARROWS[letter][1] === event.key);
      if (!move || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      // Enter and Backspace then reach the box too.
      input.focus({ preventScroll: true });
      go(move);
    }

    /** Moves the walker, which is the last mark, as typed, through walls too: the server is the judge. */
    function trace() {
      if (!map) return;
      const cols = map.columns.length;
      const [start, ...walker] = map.marks.at(-1);
      const cells = [start];
      for (const move of input.value.toUpperCase().match(/^[UDLR\s,]*/)[0].replace(/[\s,]/g, "")) {
        const [right, down] = Replay.OFFSETS[move];
        const [col, row] = [(cells.at(-1) % cols) + right, Math.floor(cells.at(-1) / cols) + down];
        if (col < 0 || col >= cols || row < 0 || row >= map.rows) break;
        cells.push(row * cols + col);
      }
      const passed = new Set(cells);
      const left = map.marks.slice(0, -1).filter(([cell, look]) => !passed.has(cell) || map.looks[look].shape !== "dot");
      mapHolder.show({ ...map, marks: [...left, [cells.at(-1), ...walker]] });
    }

    const button = (sign, name, onclick) => h("button", { type: "button", "data-label": name, onclick }, sign);
    const pad = h("div", { class: "pad" },
      Object.entries(ARROWS).map(([move, [sign]]) => button(sign, `move${move}`, () => go(move))),
      !send && button("⌫", "undo", () => write(input.value.slice(0, -1))),
    );
    return { parts: [h("div", { class: "moves" }, input, pad)], read: () => input.value.trim(), press };
  },

  board({ draft }) {
    const width = draft.indexOf("\n");

    /** In a row that has its full width, a typed character takes the place of the next. */
    function onbeforeinput({ inputType, data }) {
      const { value, selectionStart: at, selectionEnd } = box;
      const [before, after] = [value.slice(0, at).split("\n").at(-1), value.slice(at).split("\n")[0]];
      const isOneKey = inputType === "insertText" && data?.length === 1 && at === selectionEnd;
      if (isOneKey && after && (before + after).length === width) box.setSelectionRange(at, at + 1);
    }

    const box = h("textarea", { rows: 12, wrap: "off", spellcheck: "false", "aria-labelledby": "own-hint", onbeforeinput }, draft);
    return { parts: [box], read: () => box.value !== draft && box.value.trim() && `\n${box.value}\n` };
  },

  text() {
    const input = h("input", { class: "code", autocapitalize: "off", spellcheck: "false", "aria-labelledby": "own-hint" });
    return { parts: [input], read: () => input.value.trim() };
  },
};

/** The reply's card: a model's reply, pasted, or a person's own answer. */
class ReplyForm {
  constructor(mapHolder, onMove) {
    Object.assign(this, { mapHolder, onMove });
    for (const radio of $("replying").elements.mode) radio.addEventListener("change", () => this.arrange());
  }

  get isOwn() {
    return $("replying").elements.mode.value === "own";
  }

  choose(mode) {
    $("replying").elements.mode.value = mode;
    this.arrange();
  }

  /** An arrow key that nothing else has a use for starts or goes on with a person's own moves. */
  press(event) {
    if (!this.entry?.press || !event.key.startsWith("Arrow")) return;
    this.choose("own");
    this.entry.press(event);
  }

  arrange() {
    $("own").hidden = !this.isOwn;
    $("reply").hidden = $("reading").hidden = this.isOwn;
  }

  /** A pasted reply is kept, as it may be for the settings that are still being entered. */
  setUp(question) {
    const send = "ArrowUp" in question.controls && this.onMove;
    this.entry = Entries[question.entry](question, this.mapHolder, send);
    const hint = h("p", { id: "own-hint", class: "faint", "data-word": `hint.${send ? "keys" : question.entry}` });
    $("replying").classList.toggle("by-key", Boolean(send));
    $("score").dataset.word = question.multiTurn ? "send" : "score";
    $("own").replaceChildren(hint, ...this.entry.parts);
    this.choose(question.multiTurn || this.isOwn ? "own" : "paste");
  }

  clear() {
    for (const box of [$("reply"), ...$("own").querySelectorAll("input, textarea, select")]) box.value = "";
  }

  /** The part of a request that holds the reply. An empty box gives none. */
  read() {
    if (!this.isOwn) return { replies: $("reply").value.trim() ? [$("reply").value] : [], reader: $("reader").value };
    const answer = this.entry.read();
    return { replies: answer ? [`<answer>${answer}</answer>`] : [] };
  }
}

/** The turns of an episode so far. The server keeps none of them. */
class Conversation {
  constructor() {
    this.restart(false);
  }

  restart(isShown) {
    Object.assign(this, { replies: [], isOver: false });
    $("turns").replaceChildren();
    $("turns").hidden = true;
    $("restart").hidden = !isShown;
  }

  show({ observations, done }) {
    this.isOver = done;
    if (this.isOver) this.replies.length = observations.length;
    const list = $("turns");
    const fresh = observations.map((observation, at) => at >= list.children.length &&
      h("li", {},
        h("b", {}, fill(words.turn, { n: at + 1 })),
        quoted("code", this.replies[at].replace(/^<answer>([^<]*)<\/answer>$/, "$1").slice(-500)),
        observation && quoted("pre", observation),
      ));
    list.append(...fresh.filter(Boolean));
    list.hidden = false;
    list.scrollTop = list.scrollHeight;
  }
}
