"""What the page can ask for. Only `answer` sends the key, or a route that would give it away."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from maze_test.errors import InputError, OptionError
from maze_test.pictures import replay_of, scene_of
from maze_test.task import Item, Reader, Score
from maze_test.task.options import READER
from maze_test.task.scene import Scene
from maze_test.web._settings import Settings, read_settings

_LONGEST_PROMPT = 1_000_000
_MOST_REPLAY_MOVES = 50_000
_MOST_REPLAY_CELLS = 301 * 301


class Asked(NamedTuple):
    settings: Mapping[str, str]
    reply: str | None
    reader: Reader


def read_request(body: bytes) -> Asked:
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise InputError("a request must be a JSON object")
    settings, reply = fields.get("settings", {}), fields.get("reply")
    if not isinstance(settings, dict) or not all(type(text) is str for text in settings.values()):
        raise InputError("settings must give each name a text")
    if not isinstance(reply, str | None):
        raise InputError("a reply must be text")
    return Asked(settings, reply, READER.check(fields.get("reader", READER.default)))


def question(asked: Asked) -> dict[str, Any]:
    settings, item = _item(asked)
    scene = scene_of(item)
    return {
        "settings": settings.as_text(),
        "resolved": settings.resolved(),
        "command": settings.command(),
        "python": settings.python(),
        "id": item.id,
        "prompt": item.prompt,
        "entry": _entry(scene),
        "blanks": [blank._asdict() for blank in scene.blanks] if scene else [],
        "map": _bare_map(scene),
    }


def score(asked: Asked) -> dict[str, Any]:
    """What the reply earned and which of its fields are right, but not what they should be."""
    settings, item = _item(asked)
    marked = _marks(settings.task.score(item, asked.reply, reader=asked.reader))
    if _entry(scene_of(item)) == "board":  # the reply's own drawing gives nothing away
        return {"score": marked, "replay": _bare_map(scene_of(item, asked.reply, asked.reader))}
    return {"score": marked}


def answer(asked: Asked) -> dict[str, Any]:
    settings, item = _item(asked)
    shown: dict[str, Any] = {"answer": settings.task.printout(item.seed).answer}
    if solution := settings.task.work_out(item).steps:
        shown["solution"] = solution
    if asked.reply is not None:
        earned = settings.task.score(item, asked.reply, reader=asked.reader)
        shown["score"] = _marks(earned) | {"explanation": earned.explain()}
        for field, scored in zip(shown["score"]["fields"], earned.fields.values(), strict=True):
            field["expected"] = _as_text(scored.expected)
    scene = scene_of(item, asked.reply, asked.reader) or scene_of(item)
    try:
        return shown | {"replay": scene and _replay(scene)}
    except OptionError as too_large:
        return shown | {"noReplay": str(too_large)}


def _item(asked: Asked) -> tuple[Settings, Item]:
    settings = read_settings(asked.settings)
    item = settings.task.item(settings.seed)
    if len(item.prompt) > _LONGEST_PROMPT:
        raise OptionError(
            f"the playground shows a prompt of up to {_LONGEST_PROMPT:,} characters, and this has "
            f"{len(item.prompt):,}; the command prints it: {settings.command()}"
        )
    return settings, item


def _entry(scene: Scene | None) -> str:
    """How a person enters an answer."""
    if scene is None:
        return "text"
    return "blanks" if scene.blanks else "board" if scene.is_answer else "moves"


def _bare_map(scene: Scene | None) -> Any:
    if scene is None or scene.is_answer:
        return None
    try:
        return _replay(Scene(scene.terrain, scene.columns, scene.marks, scene.language))
    except OptionError:
        return None


def _replay(scene: Scene) -> Any:
    return replay_of(scene, _MOST_REPLAY_MOVES, _MOST_REPLAY_CELLS)


def _marks(earned: Score) -> dict[str, Any]:
    fields = [
        {"name": name, "given": _as_text(field.given), "right": field.right}
        for name, field in earned.fields.items()
    ]
    return earned.to_dict(diagnose=False) | {"fields": fields}


def _as_text(value: object) -> str | None:
    """JavaScript would round a long number."""
    return value if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False)
