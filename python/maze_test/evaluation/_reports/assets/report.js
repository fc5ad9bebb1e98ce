/** The failed items. One is built when it is opened, so that a long list stays light. */

const PAGE_LENGTH = 15;
const count = (number) => number.toLocaleString("en");

function textBox(title, text) {
  return h("pre", { tabindex: 0, role: "region", "aria-label": title }, printable(text.replaceAll("\r\n", "\n")));
}

function folded(title, text) {
  return text !== "" && h("details", {}, h("summary", {}, title), textBox(title, text));
}

function wrongFields(fields) {
  const heads = ["wrong field", "expected", "given"].map((name) => h("th", { scope: "col" }, name));
  const rows = fields.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, printable(cell)))));
  return h("table", { class: "wrong-fields" }, h("thead", {}, h("tr", {}, heads)), h("tbody", {}, rows));
}

function failureBody(item, stage) {
  const notes = [...item.notes, ...item.causes.map((cause) => `Likely cause: ${cause}.`)];
  if (item.missing.length) notes.push(`The reply lacks ${item.missing.join(", ")}.`);
  if (item.noReplay) notes.push(`There is no replay: ${item.noReplay}.`);
  return h("div", { class: "failure-body" },
    notes.length > 0 && h("ul", {}, notes.map((note) => h("li", {}, printable(note)))),
    h("div", { class: "plots" },
      h("div", { class: "reply" }, h("h3", {}, "Reply"), item.reply ? textBox("Reply", item.reply) : h("p", {}, "The reply is empty.")),
      item.fields.length > 0 && wrongFields(item.fields),
    ),
    item.images.map((src) => h("figure", { class: "shown" }, h("h3", {}, "The image that the model saw"), h("img", { src, alt: "The map" }))),
    stage,
    folded("Reasoning", item.reasoning),
    folded("A right answer", item.answer),
    folded("Prompt", item.prompt),
    h("small", {}, `id ${printable(item.id)}`),
  );
}

function failure(item) {
  const summary = h("summary", {},
    h("b", {}, item.name),
    h("span", { class: "status" }, item.status),
    h("span", {}, `reward ${item.reward.toFixed(2)}`),
    h("small", {}, printable([item.about, ...item.causes].join("; "))),
  );
  let replay;
  function ontoggle({ target }) {
    replay?.destroy();
    summary.nextSibling?.remove();
    if (!target.open) return;
    const stage = item.replay && h("div");
    target.append(failureBody(item, stage));
    replay = stage && mountReplay(stage, item.replay);
    // The answer is at the end.
    target.querySelector(".reply pre")?.scrollTo(0, 1e9);
  }
  return h("details", { class: "failure", ontoggle }, summary);
}

function tally({ scored, failed, items }) {
  if (!scored) return "No reply was scored.";
  if (!failed) return "Every scored reply is an exact match.";
  const all = `Failed: ${count(failed)} of ${count(scored)} scored.`;
  return items.length === failed ? all : `${all} This page holds ${count(items.length)} of them, from all over the run.`;
}

function mountFailures(host, runs) {
  const options = runs.map(({ name }, at) => h("option", { value: at }, printable(name)));
  const run = h("select", { id: "run", onchange: chooseRun }, options);
  const kind = h("select", { id: "kind", onchange: chooseKind });
  const [told, list] = [h("p", { role: "status" }), h("div")];
  const more = h("button", { type: "button", onclick: () => extend()?.firstChild.focus() });
  const kindsOf = (item) => [item.status, ...item.causes];
  let waiting;

  function chooseRun() {
    const counts = new Map();
    for (const name of runs[run.value].items.flatMap(kindsOf)) counts.set(name, (counts.get(name) ?? 0) + 1);
    const found = [...counts].map(([name, n]) => h("option", { value: name }, `${printable(name)} (${n})`));
    kind.replaceChildren(h("option", { value: "" }, "all"), ...found);
    kind.parentElement.hidden = counts.size < 2;
    told.textContent = tally(runs[run.value]);
    chooseKind();
  }

  function chooseKind() {
    waiting = runs[run.value].items.filter((item) => !kind.value || kindsOf(item).includes(kind.value));
    list.replaceChildren();
    extend();
  }

  /** Lists the next items, and gives the first of them. */
  function extend() {
    const added = waiting.splice(0, PAGE_LENGTH).map(failure);
    list.append(...added);
    more.hidden = !waiting.length;
    more.textContent = `Show more (${count(waiting.length)} left)`;
    return added[0];
  }

  const filters = h("div", { class: "filters" },
    h("label", { hidden: runs.length < 2 }, "Run", run),
    h("label", {}, "Kind or cause", kind),
    told,
  );
  host.append(filters, list, more);
  chooseRun();
}

mountFailures(document.getElementById("failures"), DATA.runs);
