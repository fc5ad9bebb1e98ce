/** The settings' form. A control has `elements`, `read()`, `write(text)` and `suggest(text)`. */

const Controls = {
  text(field, attributes) {
    const inputmode = { integer: "numeric", odd: "numeric", bits: "numeric" }[field.kind];
    const input = h("input", { ...attributes, inputmode, autocapitalize: "off", spellcheck: "false" });
    return {
      elements: [input],
      // A Chinese keyboard types full-width digits and commas.
      read: () => input.value.normalize("NFKC").trim(),
      write: (text) => (input.value = text),
      suggest: (text) => (input.placeholder = text ?? words.automatic),
    };
  },

  choice(field, attributes, task) {
    const unset = h("option", { value: "" }, words.default);
    const options = field.choices.map((value) => h("option", { value }, named(task, value)));
    const select = h("select", attributes, h("optgroup", { label: words.default }, unset), h("hr"), options);
    return {
      elements: [select],
      read: () => select.value,
      write: (text) => (select.value = field.choices.includes(text) ? text : ""),
      suggest(text) {
        if (select.value) unset.textContent = words.default;
        else unset.textContent = text ? named(task, text) : words.none;
      },
    };
  },

  /** A box that the person has not set shows what the other settings imply. */
  switch(field, attributes) {
    let [given, implied] = ["", field.default];
    const onchange = () => (given = box.checked === implied ? "" : String(box.checked));
    const box = h("input", { ...attributes, type: "checkbox", onchange });
    return {
      elements: [box],
      read: () => given,
      write(text) {
        [given, implied] = [text, field.default];
        box.checked = text ? text === "true" : implied;
      },
      suggest(text) {
        if (!given && text) box.checked = implied = text === "true";
      },
    };
  },

  bits(field, attributes) {
    const level = Controls.text(field, attributes);
    const boxes = [];
    const onchange = () => level.write(boxes.reduce((sum, box) => sum + box.checked * box.value, 0));
    const rows = field.bits[language].map(([bit, name, description]) => {
      boxes.push(h("input", { type: "checkbox", value: bit, onchange }));
      return h("label", {}, boxes.at(-1), h("span", {}, h("code", {}, name), h("small", {}, description)));
    });
    function tick(text) {
      for (const box of boxes) box.checked = Boolean(text & box.value);
    }
    level.elements[0].addEventListener("input", () => tick(level.read()));
    return {
      read: level.read,
      elements: [...level.elements, h("div", { class: "bits", role: "group", "aria-label": words.bits }, rows)],
      write(text) {
        level.write(text);
        tick(text);
      },
      suggest(text) {
        level.suggest(text);
        tick(text);
      },
    };
  },
};

class SettingsForm {
  constructor(task, onNewSeed) {
    this.task = task;
    const rowsOf = (fields) => fields.map((field) => this.row(field, onNewSeed));
    const rank = ({ field }) => ["switch", "bits"].indexOf(field.kind);
    const first = rowsOf(DATA.tasks[task].fields).sort((a, b) => rank(a) - rank(b));
    this.further = rowsOf(DATA.tasks[task].further);
    this.rows = [...first, ...this.further];
    const grid = (rows) => h("div", { class: "grid" }, rows.map((row) => row.element));
    this.more = h("details", { hidden: !this.further.length }, h("summary", {}, words.more), grid(this.further));
    $("fields").replaceChildren(grid(first), this.more);
  }

  row(field, onNewSeed) {
    const { name, kind } = field;
    const own = worded(wordsOf(this.task).options, name, worded(words.options, name, []));
    const [label = name, help = field.help] = own;
    const id = `option-${name}`;
    const control = (Controls[kind] ?? Controls.text)(field, { id, name, "aria-describedby": `${id}-help` }, this.task);
    const [input, ...extras] = control.elements;
    const dice = name === "seed" && h("button", { type: "button", id: "new-seed", onclick: onNewSeed }, words.newSeed);
    const entries = kind === "list" && field.choices && h("code", {}, field.choices.join(", "));
    const refusal = h("small", { class: "refusal" });
    const isWide = dice || ["list", "bits", "switch"].includes(kind) || field.choices?.some((c) => c.length > 14);
    const element = h("div", { class: `field ${kind}-field${isWide ? " wide" : ""}` },
      h("label", { for: id }, label),
      h("div", { class: "control" }, input, dice),
      h("div", { id: `${id}-help` }, refusal, h("small", {}, help, entries)),
      extras,
    );
    return { field, element, input, refusal, ...control };
  }

  read() {
    const given = this.rows.map((row) => [row.field.name, row.read()]).filter(([, text]) => text);
    return { task: this.task, ...Object.fromEntries(given) };
  }

  has(name) {
    return this.rows.some((row) => row.field.name === name);
  }

  write(settings) {
    for (const row of this.rows) row.write(settings[row.field.name] ?? "");
    if (this.further.some((row) => row.read())) this.more.open = true;
  }

  clear(names) {
    for (const row of this.rows) if (names.includes(row.field.name)) row.write("");
  }

  /** Shows in each blank field the value that it stands for. */
  suggest(resolved) {
    for (const row of this.rows) row.suggest(resolved[row.field.name]);
  }

  /** Marks the field whose value was refused, if any. */
  markRefused(name) {
    for (const row of this.rows) {
      const { kind, low = 0, high = 0 } = row.field;
      const isRefused = row.field.name === name;
      const rule = fill(words.allowed[kind] ?? words.allowed.text, { low: count(low), high: count(high) });
      row.input.ariaInvalid = isRefused ? "true" : null;
      row.refusal.textContent = isRefused ? rule : "";
      if (isRefused && this.further.includes(row)) this.more.open = true;
    }
  }
}
