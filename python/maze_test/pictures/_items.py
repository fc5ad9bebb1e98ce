"""An item's scene, and its page: the replay, the prompt, and a reply with its score."""

from __future__ import annotations

import json

from maze_test.pictures._page import ASSETS, WORDS, page, shortened, text
from maze_test.pictures._replay import replay_of
from maze_test.task import Item, Reader, Score
from maze_test.task.drawing import check_size
from maze_test.task.options import READER
from maze_test.task.registry import task_class
from maze_test.task.scene import Scene

_MOST_CHARACTERS = 200_000
"""A longer prompt or reply is shortened, since a browser takes seconds to lay it out."""


def scene_of(item: Item, reply: str | None = None, reader: Reader = "lenient") -> Scene | None:
    """Return an item's scene, or None if the task has no map or the reply drew none."""
    check_size(item.options)
    return task_class(item.task).scene(item, reply, READER.check(reader) == "strict")


def trial_page(item: Item, scene: Scene | None, reply: str | None, score: Score | None) -> str:
    """Build the page of one item: its replay, its prompt, and any reply with its score."""
    language = scene.language if scene else item.options.get("language", "en")
    words = WORDS[language]["page"]
    title = words["title"].format(task=item.task, seed=item.seed)
    folds = [_fold("prompt", item.prompt, language), _fold("options", _options(item), language)]
    verdict = ""
    if reply is not None and score is not None:
        tone = "correct" if score.correct else "wrong"
        reward = words["reward"].format(reward=f"{score.reward:.3f}")
        verdict = f'<p class="verdict {tone}"><b>{text(words[tone])}</b> {text(reward)}</p>'
        folds[:0] = [
            _fold("explanation", score.explain(), language, is_open=not score.correct),
            _fold("reply", reply, language, is_open=True),
        ]
    body = (
        f"<main>\n<header><h1>{text(title)}</h1>{verdict}</header>\n"
        f'<div class="card" id="replay">{"" if scene else text(words["nothing"])}</div>\n'
        f"{''.join(folds)}</main>"
    )
    data = {"replay": scene and replay_of(scene)}
    return page(title, language, body, data, [ASSETS / "trial.css", ASSETS / "trial.js"])


def _options(item: Item) -> str:
    options = {"revision": item.revision} | item.options
    return "\n".join(
        f"{name}: {json.dumps(value, ensure_ascii=False)}"
        for name, value in options.items()
        if value is not None
    )


def _fold(name: str, content: str, language: str, is_open: bool = False) -> str:
    """Write a section that folds, under the title that the catalogue has for `name`."""
    content = shortened(content, _MOST_CHARACTERS, language)
    title = WORDS[language]["page"][name]
    # A parser drops a newline that comes straight after <pre>, so it is given one to drop.
    return (
        f'<details class="card" id="{name}"{" open" * is_open}><summary>{text(title)}'
        f'</summary><pre tabindex="0">\n{text(content)}</pre></details>\n'
    )
