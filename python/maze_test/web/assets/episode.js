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

  show({ observations, score }) {
    this.isOver = Boolean(score);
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
