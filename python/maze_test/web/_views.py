"""What the page can ask for. Only `answer` sends the key, or a route that would give it away."""

from __future__ import annotations

import json
from base64 import b64encode
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from maze_test.errors import InputError, OptionError
from maze_test.pictures import replay_of, scene_of, shortened
from maze_test.task import Episode, Item, Reader, Score
from maze_test.task.form import field_label
from maze_test.task.options import READER
from maze_test.task.scene import Mark, Scene
from maze_test.web._page import CATALOGUES, translated
from maze_test.web._settings import Settings, read_settings

_LONGEST_PROMPT = 1_000_000
_LONGEST_SOLUTION = 200_000
_MOST_MOVES = 50_000
_MOST_CELLS = 301 * 301


class PageRequest(NamedTuple):
    settings: Mapping[str, str]
    replies: Sequence[str]
    reader: Reader
    language: str


def read_request(body: bytes) -> PageRequest:
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise InputError("a request must be a JSON object")
    settings, reply = fields.get("settings", {}), fields.get("reply")
    if not isinstance(settings, dict) or not all(type(text) is str for text in settings.values()):
        raise InputError("settings must give each name a text")
    replies = fields.get("replies", [] if reply is None else [reply])
    if not isinstance(replies, list) or not all(type(text) is str for text in replies):
        raise InputError("a reply must be text")
    language = fields.get("ui") if fields.get("ui") in CATALOGUES.languages else "en"
    return PageRequest(
        settings, replies, READER.check(fields.get("reader", READER.default)), str(language)
    )


def question(request: PageRequest) -> dict[str, Any]:
    settings, item = _item(request)
    task = settings.task
    scene = task.episode(item).scene() if task.multi_turn else scene_of(item)
    entry = task.form(request.language).entry
    if (entry == "moves" and not scene) or (entry == "blanks" and not (scene and scene.blanks)):
        entry = "text"
    return {
        "settings": settings.as_text(),
        "resolved": settings.resolved(),
        "command": settings.command(),
        "python": settings.python(),
        "id": item.id,
        "prompt": item.prompt,
        "images": [b64encode(image).decode() for image in task.images(item)],
        "multiTurn": task.multi_turn,
        "controls": dict(scene.controls) if scene and task.multi_turn else {},
        "entry": entry,
        "blanks": [blank._asdict() for blank in scene.blanks] if scene else [],
        "map": _bare_map(scene, with_walker=entry == "moves"),
    }


def play(request: PageRequest) -> dict[str, Any]:
    """What followed each reply of an episode. The server keeps none, so it plays them all."""
    settings, item = _item(request)
    episode, form = _played(request, settings, item), settings.task.form(request.language)
    shown = {"observations": episode.observations, "map": _bare_map(episode.scene())}
    return shown | ({"score": _score_json(episode.score(), form.names)} if episode.done else {})


def score(request: PageRequest) -> dict[str, Any]:
    """What the reply earned and which of its fields are right, but not what they should be."""
    settings, item = _item(request)
    episode, form = _played(request, settings, item), settings.task.form(request.language)
    marked = {"score": _score_json(episode.score(), form.names)}
    # The reply's own drawing gives nothing away.
    if form.entry == "board" and request.replies:
        return marked | {"replay": _bare_map(episode.scene())}
    return marked


def answer(request: PageRequest) -> dict[str, Any]:
    settings, item = _item(request)
    shown: dict[str, Any] = {"answer": settings.task.printout(item.seed).answer}
    if steps := settings.task.work_out(item).steps:
        shown["solution"] = shortened(steps, _LONGEST_SOLUTION, item.options.get("language"))
    scene = None
    if request.replies:
        episode = _played(request, settings, item)
        earned, scene = episode.score(), episode.scene()
        names = settings.task.form(request.language).names
        shown["score"] = _score_json(earned, names) | {"explanation": earned.explain()}
        for field, scored in zip(shown["score"]["fields"], earned.fields.values(), strict=True):
            field["expected"] = _as_text(scored.expected)
    scene = scene or scene_of(item)
    try:
        return shown | {"replay": scene and _whole_replay(scene)}
    except OptionError as too_large:
        return shown | {"noReplay": translated(str(too_large), request.language)}


def _played(request: PageRequest, settings: Settings, item: Item) -> Episode:
    """The episode after the replies. Keys that were pressed after its end are dropped."""
    return settings.task.episode(item, reader=request.reader).replay(request.replies)


def _item(request: PageRequest) -> tuple[Settings, Item]:
    settings = read_settings(request.settings)
    item = settings.task.item(settings.seed)
    if len(item.prompt) > _LONGEST_PROMPT:
        raise OptionError(
            f"the playground shows a prompt of up to {_LONGEST_PROMPT:,} characters, and this has "
            f"{len(item.prompt):,}; the command prints it: {settings.command()}"
        )
    return settings, item


def _score_json(earned: Score, names: Mapping[str, str]) -> dict[str, Any]:
    fields = [
        {"name": field_label(names, name), "given": _as_text(field.given), "right": field.right}
        for name, field in earned.fields.items()
    ]
    return earned.to_dict(diagnose=False) | {"fields": fields}


def _as_text(value: object) -> str | None:
    """A value as text, since JavaScript would round a long number."""
    return value if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False)


def _whole_replay(scene: Scene) -> Any:
    return replay_of(scene, _MOST_MOVES, _MOST_CELLS)


def _bare_map(scene: Scene | None, *, with_walker: bool = False) -> Any:
    """A map that shows no more than a player knows, and so not the route, which is the key.

    `with_walker` puts the walker at its start, on top.
    """
    if scene is None or (scene.is_answer and scene.seen_at_first is None):
        return None
    bare = Scene(scene.terrain, scene.columns, scene.marks, scene.language, texts=scene.texts)
    if scene.seen_at_first is not None:
        bare = _as_seen(scene)
    elif with_walker and (route := scene.route):
        others = [mark for mark in scene.marks if mark.look != route.walker]
        bare = bare._replace(marks=[*others, Mark(route.cells()[0], route.walker)])
    try:
        return _whole_replay(bare)
    except OptionError:  # too large to draw
        return None


def _as_seen(scene: Scene) -> Scene:
    """Only the cells that have been shown and have not faded, with the walker where it stands."""
    seen = {*(scene.seen_at_first or ()), *(cell for turn in scene.turns for cell in turn.revealed)}
    seen = seen if scene.in_view is None else set(scene.in_view)
    terrain = [
        "".join(symbol if (row, col) in seen else " " for col, symbol in enumerate(line))
        for row, line in enumerate(scene.terrain)
    ]
    route = scene.route
    spent = {step.spent for step in route.steps()} if route else set()
    marks = [it for place, it in enumerate(scene.marks) if it.cell in seen and place not in spent]
    if route:
        marks.append(Mark(route.cells()[-1], route.walker))
    known = Scene(terrain, scene.columns, marks, scene.language)
    return known._replace(seen_at_first=sorted(seen), in_view=scene.in_view)
