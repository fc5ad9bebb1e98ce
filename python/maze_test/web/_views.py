"""What the page can ask for. Only `answer` sends the key, or a route that would give it away."""

from __future__ import annotations

import json
from base64 import b64encode
from typing import Any

import msgspec

from maze_test.errors import InputError, OptionError
from maze_test.pictures import replay_of, scene_of, shortened
from maze_test.task import Reader
from maze_test.task.form import field_label
from maze_test.task.scene import Mark, Scene
from maze_test.web._page import CATALOGUES, translated
from maze_test.web._settings import read_settings

_LONGEST_PROMPT = 1_000_000
_LONGEST_SOLUTION = 200_000
_MOST_MOVES = 50_000
_MOST_CELLS = 301 * 301


class PageRequest(msgspec.Struct):
    """All that the page sends. The server keeps nothing from one request to the next."""

    settings: dict[str, str] = {}
    replies: list[str] = []
    reader: Reader = "lenient"
    ui: str = "en"
    """The page's language."""
    optional: list[str] = []
    """The settings that the person did not choose, and that give way to those that they did."""


def read_request(body: bytes) -> PageRequest:
    try:
        # msgspec's own parser refuses a lone surrogate, which a reply may hold.
        request = msgspec.convert(json.loads(body), PageRequest)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(f"the request cannot be read: {error}") from None
    if request.ui not in CATALOGUES.languages:
        request.ui = "en"
    return request


class Attempt:
    """The item that a request names, with its episode after the request's replies."""

    def __init__(self, request: PageRequest) -> None:
        self.settings = read_settings(request.settings, request.optional)
        self.task = self.settings.task
        self.form = self.task.form(request.ui)
        self.item = self.task.item(self.settings.seed)
        if len(self.item.prompt) > _LONGEST_PROMPT:
            raise OptionError(
                f"the playground shows a prompt of up to {_LONGEST_PROMPT:,} characters, and this "
                f"has {len(self.item.prompt):,}; the command prints it: {self.settings.command()}"
            )
        self.episode = self.task.episode(self.item, reader=request.reader).replay(request.replies)

    def score_json(self, *, with_key: bool = False) -> dict[str, Any]:
        """Describe the score. Only `with_key` says what a wrong field should have been."""
        earned = self.episode.score()
        fields = [
            {"name": field_label(self.form.names, name), "given": _as_text(given), "right": right}
            | ({"expected": _as_text(expected)} if with_key else {})
            for name, (expected, given, right) in earned.fields.items()
        ]
        shown = earned.to_dict(diagnose=False) | {"fields": fields}
        return shown | ({"explanation": earned.explain()} if with_key else {})


def question(request: PageRequest) -> dict[str, Any]:
    """Give the prompt, the map, and what the page needs to let a person answer."""
    attempt = Attempt(request)
    settings, task, item, form = attempt.settings, attempt.task, attempt.item, attempt.form
    scene = attempt.episode.scene() if task.multi_turn else scene_of(item)
    blanks = [blank._asdict() for blank in scene.blanks] if scene else []
    entry = form.entry
    if (entry == "moves" and not scene) or (entry == "blanks" and not blanks):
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
        "blanks": blanks,
        "draft": form.draft(item) if form.draft else "",
        "map": _bare_map(scene, with_walker=entry == "moves"),
    }


def play(request: PageRequest) -> dict[str, Any]:
    """Tell what followed each reply of an episode."""
    episode = Attempt(request).episode
    shown_map = _bare_map(episode.scene())
    return {"observations": episode.observations, "map": shown_map, "done": episode.done}


def score(request: PageRequest) -> dict[str, Any]:
    """Tell what the replies earned and which fields are right, but not what they should be."""
    attempt = Attempt(request)
    shown = {"score": attempt.score_json()}
    if attempt.form.entry == "board" and request.replies:  # one's own drawing gives nothing away
        shown["replay"] = _bare_map(attempt.episode.scene())
    return shown


def answer(request: PageRequest) -> dict[str, Any]:
    """Give the key, the worked solution and the replay, with the score of any replies."""
    attempt = Attempt(request)
    task, item = attempt.task, attempt.item
    shown: dict[str, Any] = {"answer": task.printout(item.seed).answer}
    if steps := task.work_out(item).steps:
        shown["solution"] = shortened(steps, _LONGEST_SOLUTION, item.options.get("language"))
    scene = None
    if request.replies:
        shown["score"], scene = attempt.score_json(with_key=True), attempt.episode.scene()
    scene = scene or scene_of(item)
    try:
        return shown | {"replay": scene and replay_of(scene, _MOST_MOVES, _MOST_CELLS)}
    except OptionError as too_large:
        return shown | {"noReplay": translated(str(too_large), request.ui)}


def _as_text(value: object) -> str | None:
    """Spell a value as text, since JavaScript would round a long number."""
    return value if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False)


def _bare_map(scene: Scene | None, *, with_walker: bool = False) -> Any:
    """Draw a map that shows no more than a player knows, and so not the route, which is the key.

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
        return replay_of(bare, _MOST_MOVES, _MOST_CELLS)
    except OptionError:  # too large to draw
        return None


def _as_seen(scene: Scene) -> Scene:
    """Keep the cells that have been shown and have not faded, and the walker where it stands."""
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
