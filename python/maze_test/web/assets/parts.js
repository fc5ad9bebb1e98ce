/** What the playground's scripts share. */

const $ = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en", { maximumFractionDigits: 6 });

/** The page's language, and its catalogue. */
let language = "en";
let words = DATA.words.en;

/** A catalogue's entry, or `otherwise`. The name may be anything, even `constructor`. */
const worded = (table, name, otherwise = name) =>
  (Object.hasOwn(table, name) ? table[name] : otherwise);

/** A task's own words, in the page's language. */
const wordsOf = (task) => DATA.tasks[task].words[language];

/** What a task, or else the page, calls a choice, a metric or a field. */
const named = (task, name) => worded(wordsOf(task).names, name, worded(words.names, name));

/** An element that holds text from the server, which may quote a reply. */
const quoted = (tag, text, attributes) => h(tag, attributes, printable(text));

/** Shows `parts` in an element, or hides it if there are none. */
function showIn(element, ...parts) {
  element.replaceChildren(...parts.flat().filter(Boolean));
  element.hidden = !element.hasChildNodes();
}

/** A request that failed. `detail` is the server's message, and `setting` the field at fault. */
class Problem extends Error {
  constructor(word, { error, setting } = {}) {
    super(word);
    Object.assign(this, { word, detail: error, setting });
  }

  get parts() {
    const lead = fill(words.problems[this.word], { most: count(DATA.mostBytes) });
    return [h("b", {}, lead), this.detail && quoted("span", this.detail)];
  }
}

/** Asks the server one thing at a time: a new request drops the last, which then gives null. */
class Requester {
  drop() {
    this.controller?.abort();
  }

  async ask(what, request) {
    this.drop();
    const { signal } = (this.controller = new AbortController());
    const body = new Blob([JSON.stringify({ ...request, ui: language })], { type: "application/json" });
    if (body.size > DATA.mostBytes) throw new Problem("tooLarge");
    let response, content;
    try {
      response = await fetch(`api/${what}`, { method: "POST", body, signal });
      content = await response.json();
    } catch {
      if (!signal.aborted) throw new Problem("unreachable");
    }
    if (signal.aborted) return null;
    if (response.ok) return content;
    throw new Problem({ 400: "refused", 504: "tooSlow" }[response.status] ?? "failed", content);
  }
}

/** A place for one replay or map at a time. */
class ReplayHolder {
  constructor(element) {
    this.element = element;
  }

  show(data) {
    this.replay?.destroy();
    this.element.hidden = !data;
    this.replay = data && mountReplay(this.element, data);
  }
}

async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // Another machine's page has no clipboard API without HTTPS.
    const put = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", put);
    const done = document.execCommand("copy");
    document.removeEventListener("copy", put);
    return done;
  }
}
