/** Keeps the address, the form and the question in step. */
class Playground {
  constructor() {
    [this.questions, this.scores] = [new Requester(), new Requester()];
    this.map = new ReplayHolder($("map"));
    this.replies = new ReplyForm(this.map, (key) => this.play({ replies: [this.question.controls[key]] }));
    this.conversation = new Conversation();
    this.results = new ResultCard(() => this.judge(true));
    this.build();
    this.listen();
    this.followAddress();
  }

  build() {
    $("languages").append(...Object.entries(DATA.words).map(([code, { name }]) =>
      h("button", { type: "button", lang: code, onclick: () => this.switchLanguage(code) }, name)));
    $("tasks").append(...Object.keys(DATA.tasks).map((task) =>
      h("label", {},
        h("input", { type: "radio", name: "task", value: task, onchange: () => this.reset(task) }),
        h("b"),
        h("small"),
      )));
    $("reader").append(...DATA.reader.choices.map((value) => h("option", { value, "data-word": value }, value)));
  }

  listen() {
    const on = (id, type, act) => $(id).addEventListener(type, act);
    for (const form of document.forms) form.addEventListener("submit", (event) => event.preventDefault());
    on("settings", "change", ({ target }) => this.change(target.name));
    on("settings", "submit", () => this.problem && this.change(document.activeElement.name));
    on("reset-settings", "click", () => this.reset(this.form.task));
    on("replying", "submit", () => (this.question?.multiTurn ? this.play(this.replies.read()) : this.judge(false)));
    on("restart", "click", () => this.startAfresh());
    on("replying", "keydown", ({ key, ctrlKey, metaKey, target }) => {
      if (key === "Enter" && (ctrlKey || metaKey) && target.matches("textarea")) $("replying").requestSubmit();
    });
    on("reveal", "click", () => this.judge(true));
    for (const button of document.querySelectorAll("[data-copy]")) {
      button.addEventListener("click", () => this.copy(button));
    }
    addEventListener("popstate", () => this.followAddress());
    // Where the settings lie above the question, they are folded so that it is in sight.
    const beside = (this.beside = matchMedia("(min-width: 960px)"));
    beside.onchange = () => ($("folded").open ||= beside.matches);
    beside.onchange();
    addEventListener("keydown", (event) => this.press(event));
    // A choice made by pointer lets go of the focus, or the arrow keys would go on to change it.
    addEventListener("pointerdown", () => (this.isPointing = true));
    addEventListener("change", ({ target }) => this.isPointing && target.matches("select, [type=radio]") && target.blur());
  }

  /** A key that no control takes goes to the game, or else to the replay, so neither needs a click. */
  press(event) {
    const { target, key, defaultPrevented, altKey, ctrlKey, metaKey, shiftKey } = event;
    this.isPointing = false;
    if (defaultPrevented || altKey || ctrlKey || metaKey || this.problem) return;
    if (target.matches("input:not([type=checkbox]), textarea, select, pre, .replay-wide *")) return;
    if (!this.result?.replay?.route) return shiftKey || this.replies.press(event);
    if (key.startsWith("Arrow")) this.results.holder.replay.press(event);
  }

  /** `ui` is the page's language. Every other name in the address is a setting. */
  followAddress() {
    const { ui, ...settings } = Object.fromEntries(new URLSearchParams(location.search));
    const wishes = [ui, settings.language, settings.lang, ...navigator.languages.map((tag) => tag.split("-")[0])];
    this.setLanguage(wishes.find((code) => Object.hasOwn(DATA.words, code)) ?? "en");
    // A link must give everyone the same prompt, so only a bare address follows the browser.
    if (!Object.keys(settings).length) {
      const [task] = Object.keys(DATA.tasks);
      Object.assign(settings, { task }, DATA.tasks[task].opening, this.languageSetting(task, language));
      this.replies.choose("own");
    }
    this.showForm(settings);
    this.loading = this.load(settings, { isFromAddress: true });
  }

  /** A task need not speak the page's language. */
  languageSetting(task, code) {
    const { fields = [], further = [] } = worded(DATA.tasks, task, {});
    const spoken = [...fields, ...further].find(({ name }) => name === "language")?.choices ?? [];
    return code !== "en" && spoken.includes(code) ? { language: code } : {};
  }

  /** The prompt's language follows the page's, unless it was set to another. */
  switchLanguage(code) {
    const { language: prompted = "en", ...others } = this.settings;
    const settings = prompted === language ? { ...others, ...this.languageSetting(this.form.task, code) } : this.settings;
    this.setLanguage(code);
    this.showForm(settings);
    this.go(settings);
  }

  setLanguage(code) {
    [language, words] = [code, DATA.words[code]];
    document.documentElement.lang = code;
    document.title = `maze-test ${words.playground}`;
    for (const button of $("languages").children) button.ariaPressed = button.lang === code;
    for (const label of $("tasks").children) {
      const [{ value: task }, title, about] = label.children;
      [title.textContent, about.textContent] = [wordsOf(task).title || task, wordsOf(task).about];
    }
    $("reply").placeholder = words.pasteHere;
    $("reading").title = words.readerHelp;
    this.translate();
  }

  translate() {
    for (const element of document.querySelectorAll("[data-word]")) {
      element.textContent = words[element.dataset.word] ?? element.textContent;
    }
    for (const element of document.querySelectorAll("[data-label]")) element.ariaLabel = words[element.dataset.label];
  }

  reset(task) {
    const code = this.form.read().language ?? (this.form.has("language") ? "en" : language);
    const settings = { task, ...DATA.tasks[task].opening, ...this.languageSetting(task, code) };
    this.showForm(settings);
    this.go(settings);
  }

  newSeed() {
    $("option-seed").value = Math.floor(Math.random() * 1e6);
    this.go(this.form.read());
  }

  showForm(settings) {
    const task = Object.hasOwn(DATA.tasks, settings.task) ? settings.task : DATA.defaultTask;
    if (this.form?.task !== task || this.formLanguage !== language) {
      this.form = new SettingsForm(task, () => this.newSeed());
      this.formLanguage = language;
    }
    this.form.write(settings);
    for (const radio of $("tasks").querySelectorAll("input")) radio.checked = radio.value === task;
  }

  addressOf(settings) {
    const isImplied = language === "en" && (settings.language ?? "en") === "en";
    const query = new URLSearchParams(isImplied ? settings : { ...settings, ui: language });
    return `?${String(query).replaceAll("%2C", ",")}`;
  }

  /** An opening setting that is still as it was gives way if the changed one rules it out. */
  change(changed) {
    const [settings, { opening }] = [this.form.read(), DATA.tasks[this.form.task]];
    const optional = Object.keys(opening).filter((name) => name !== changed && settings[name] === opening[name]);
    this.go(settings, optional);
  }

  go(settings, optional = []) {
    history.pushState(null, "", this.addressOf(settings));
    this.loading = this.load(settings, { optional });
  }

  /** An address may use other spellings, so its settings enter the form as the server read them. */
  async load(settings, { isFromAddress = false, optional = [] }) {
    this.settings = settings;
    this.scores.drop();
    $("work").ariaBusy = true;
    try {
      const question = await this.questions.ask("question", { settings, optional });
      if (!question) return;
      this.settings = question.settings;
      history.replaceState(null, "", this.addressOf(question.settings));
      if (isFromAddress) this.showForm(question.settings);
      this.form.clear(optional.filter((name) => !(name in question.settings)));
      this.showProblem(null);
      this.showQuestion(question);
    } catch (problem) {
      if (!(problem instanceof Problem)) throw problem;
      this.showProblem(problem);
    }
    $("work").ariaBusy = false;
  }

  /** The last question is hidden with a problem, as it is not that of the settings. */
  showProblem(problem) {
    this.problem = problem;
    showIn($("problem"), problem?.parts);
    $("waiting").hidden = true;
    $("folded").open ||= Boolean(problem);
    $("item").hidden = Boolean(problem);
    this.form.markRefused(problem?.setting);
  }

  showQuestion(question) {
    const isNew = question.id !== this.question?.id;
    this.question = question;
    this.form.suggest({ ...question.resolved, seed: question.settings.seed });
    $("length").textContent = fill(words.characters, { n: count(question.prompt.length) });
    for (const name of ["prompt", "python"]) $(name).textContent = question[name];
    showIn($("command"), question.command.split(/(?<= )/).map((word) => h("span", {}, word)));
    showIn($("reply-problem"));
    if (isNew) {
      this.showImages(question);
      this.startAfresh();
      $("prompt").scrollTop = 0;
      // A short prompt is shown whole, unless that would part the map from the keys that play it.
      const isShort = question.prompt.length < (question.map ? 1500 : 3000);
      $("prompt").classList.toggle("short", isShort && question.entry !== "moves");
      $("prompt").lang = question.resolved.language ?? "";
      this.replies.setUp(question);
      this.translate();
    } else if (this.result) {
      this.results.show(this.result, question);
    }
  }

  showImages({ images, id, settings: { task } }) {
    const urls = images.map((png) => `data:image/png;base64,${png}`);
    showIn($("images"), urls.map((src) => h("img", { src, "data-label": "image" })));
    showIn($("saving"), urls.map((href) => h("a", { href, download: `${task}-${id}.png`, "data-word": "saveImage" })));
  }

  startAfresh() {
    this.scores.drop();
    this.isRevealed = false;
    this.result = null;
    this.results.clear();
    this.conversation.restart(this.question.multiTurn);
    // The item's own image stands in for the map, until a move is shown on that.
    this.map.show(this.question.images.length ? null : this.question.map);
    showIn($("reply-problem"));
  }

  /** Leaving a field for a button starts a request, whose question the button is meant for. */
  async isReady() {
    for (let awaited; awaited !== this.loading; ) await (awaited = this.loading);
    return !this.problem;
  }

  /** The request that scores the reply, or an episode's replies so far. */
  attempt() {
    const { settings, multiTurn } = this.question;
    const { replies, reader } = this.conversation;
    return multiTurn ? { settings, replies, reader } : { settings, ...this.replies.read() };
  }

  play({ replies: [reply], reader }) {
    return this.withProblemsShown(async () => {
      const { conversation } = this;
      if (conversation.isOver) throw new Problem("over");
      if (!reply) throw new Problem("noReply");
      if (!conversation.replies.length) conversation.reader = reader;
      conversation.replies.push(reply);
      this.replies.clear();
      const played = await this.scores.ask("play", this.attempt()).catch((problem) => {
        conversation.replies.length = $("turns").children.length;
        throw problem;
      });
      if (!played) return;
      conversation.show(played);
      this.map.show(played.map);
      if (played.done) await this.judge(false);
    });
  }

  judge(asksForKey) {
    return this.withProblemsShown(async () => {
      const [reveal, request] = [asksForKey || this.isRevealed, this.attempt()];
      this.result = null;
      if (!request.replies.length && !asksForKey) throw new Problem("noReply");
      let result = await this.scores.ask(reveal ? "answer" : "score", request);
      // Whoever is right has nothing left to spoil.
      if (!reveal && result?.score.correct) result = await this.scores.ask("answer", request);
      if (!result) return;
      this.isRevealed = "answer" in result;
      this.results.show((this.result = result), this.question);
      $("result").focus({ preventScroll: true });
      $("result").scrollIntoView({ block: "nearest" });
    });
  }

  async withProblemsShown(work) {
    if (!(await this.isReady())) return;
    $("replying").ariaBusy = true;
    try {
      await work();
      showIn($("reply-problem"));
    } catch (problem) {
      if (!(problem instanceof Problem)) throw problem;
      if (!this.result) this.results.clear();
      showIn($("reply-problem"), problem.parts);
    } finally {
      $("replying").ariaBusy = false;
    }
  }

  async copy(button) {
    if (!(await this.isReady())) return;
    button.textContent = (await copyText(this.question[button.dataset.copy])) ? words.copied : words.notCopied;
    setTimeout(() => (button.textContent = words[button.dataset.word]), 1500);
  }
}

new Playground();
