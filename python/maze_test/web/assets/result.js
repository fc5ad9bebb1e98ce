/** The result's card: the score and, once they are asked for, the key, the reasons and the replay. */
class ResultCard {
  constructor(onReveal) {
    this.onReveal = onReveal;
    this.holder = new ReplayHolder(h("div", { id: "replay" }));
  }

  clear() {
    this.holder.show(null);
    showIn($("result"));
  }

  show({ score, answer, solution, replay, noReplay }, { settings: { task } }) {
    this.task = task;
    const isRevealed = answer !== undefined;
    const section = (title, ...parts) => h("div", {}, h("h3", {}, title), ...parts);
    const key = isRevealed && h("pre", { id: "answer", tabindex: 0 }, printable(answer));
    showIn($("result"),
      score && this.verdict(score),
      score?.fields.length > 0 && this.fields(score),
      !isRevealed && score.notes.length > 0 && h("ul", { class: "notes" }, score.notes.map((note) => quoted("li", note))),
      !isRevealed && h("div", {}, h("button", { type: "button", id: "explain", onclick: this.onReveal }, words.explain)),
      replay && section(replay.route ? words.replay : words.board, this.holder.element),
      noReplay && h("p", { class: "faint" }, words.noReplay, " ", quoted("span", noReplay)),
      isRevealed && h("div", { class: "pair" },
        score && section(words.explanation, quoted("pre", score.explanation, { id: "explanation", tabindex: 0 })),
        section(words.answer, key),
      ),
      solution && section(words.solution, h("pre", { id: "solution", tabindex: 0 }, solution)),
    );
    this.holder.show(replay);
  }

  verdict({ correct, status, reward, metrics }) {
    const figure = (name, value) => h("div", {}, h("dt", {}, name), h("dd", {}, value));
    return h("div", { class: "bar verdict" },
      h("h2", { id: "verdict", class: correct ? "right" : "wrong" }, correct ? words.correct : words.wrong),
      h("dl", {},
        figure(words.reward, h("span", { id: "reward" }, reward.toFixed(3))),
        figure(words.status, worded(words.statuses, status)),
        Object.entries(metrics).map(([name, value]) => figure(named(this.task, name), Number.isInteger(value) ? count(value) : value.toFixed(3))),
      ),
    );
  }

  fields({ fields }) {
    const isLong = fields.some(({ given, expected }) => (given ?? expected ?? "").length > 30);
    return h("ul", { id: "marks" }, fields.map(({ name, given, right, expected }) =>
      h("li", { class: `${right ? "right" : "wrong"}${isLong ? " long" : ""}` },
        h("span", { role: "img", "aria-label": right ? words.correct : words.wrong }, right ? "✓" : "✗"),
        h("span", {}, name),
        h("span", {},
          given === null ? words.notGiven : h("code", {}, printable(given)),
          !right && expected !== undefined && h("span", { class: "should-be" },
            h("span", { role: "img", "aria-label": words.shouldBe, title: words.shouldBe }, " → "),
            h("code", { class: "expected" }, expected),
          ),
        ),
      ),
    ));
  }
}
