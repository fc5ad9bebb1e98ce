"""The lines of a run file, and reading them back. docs/evaluation.md describes the format."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from dataclasses import asdict
from datetime import datetime, timezone
from itertools import islice
from typing import Any, get_args

from maze_test._core import VERSION
from maze_test._util.disk import whole_file
from maze_test._util.files import open_text
from maze_test.errors import InputError, OptionError
from maze_test.evaluation._models import Failure, Response
from maze_test.evaluation._runs._records import Result, Run
from maze_test.evaluation._runs._store import Store
from maze_test.evaluation._settings import MOST_SAMPLES
from maze_test.task import Item, Status
from maze_test.task.options import describe

Path = str | os.PathLike[str]

_OPENING = '{"kind": "run", "formatVersion": '
_NONE = type(None)


def _format_version(settings: dict[str, Any]) -> int:
    """The lowest that is safe: a reader of format 1 would score an open thought as an answer."""
    return 2 if settings.get("thinking") else 1


def header_line(settings: dict[str, Any]) -> dict[str, Any]:
    return {"kind": "run", "formatVersion": _format_version(settings), "settings": settings}


def plan_line(plan: dict[str, Any]) -> dict[str, Any]:
    now = datetime.now(timezone.utc).isoformat(timespec="seconds")
    return {"kind": "plan", "started": now, "mazeTest": VERSION, "plan": plan}


def item_line(index: int, item: Item) -> dict[str, Any]:
    return {"kind": "item", "index": index, "item": item.to_dict()}


def turn_line(
    index: int, sample: int, item: Item, number: int, response: Response
) -> dict[str, Any]:
    line = {"kind": "turn", "index": index, "id": item.id, "sample": sample, "turn": number}
    return line | _response_keys(response)


def result_line(result: Result) -> dict[str, Any]:
    line = {"kind": "result", "index": result.index, "id": result.item.id, "sample": result.sample}
    line |= {"status": result.status} | ({"turns": len(result.turns)} if result.turns else {})
    return line | _response_keys(result.response) | {"score": result.score}


def _response_keys(response: Response) -> dict[str, Any]:
    return {
        "reply": response.reply,
        "reasoning": response.reasoning,
        "finishReason": response.finish_reason,
        "usage": response.usage,
        "servedModel": response.served_model,
        "seconds": response.seconds,
        "attempts": response.attempts,
        "error": response.error and asdict(response.error),
    }


def encoded(*lines: dict[str, Any]) -> bytes:
    # ASCII alone, so that lone surrogates survive and a cut never splits a character.
    return "".join(f"{json.dumps(line)}\n" for line in lines).encode()


def save_run(run: Run, path: Path) -> None:
    """Write a run to a new file, which appears only when it is whole."""
    if os.path.exists(path):
        raise OptionError(f"{os.fspath(path)} exists: name a new file")
    written = set()
    with whole_file(path) as file:
        file.write(encoded(header_line(run.settings), plan_line(run.plan)))
        for results, finished in ((run.results, True), (run.under_way, False)):
            for result in results:
                index, sample, item = result.index, result.sample, result.item
                lines = [] if index in written else [item_line(index, item)]
                lines += (turn_line(index, sample, item, *t) for t in enumerate(result.turns, 1))
                file.write(encoded(*lines, *([result_line(result)] if finished else [])))
                written.add(index)


def read_run(path: Path) -> Run:
    """Read a run file, finished or not."""
    with open_text(path) as file:
        run, _ = parse_run(file, os.fspath(path))
    if run is None:
        raise InputError(f"{os.fspath(path)} holds no run yet")
    return run


def stored_revision(path: Path | None, task: str) -> int | None:
    """The revision of the run in `path`, if it holds one of this task."""
    if path is None or not os.path.isfile(path):
        return None
    with open_text(path) as file:
        run, _ = parse_run(islice(filter(str.strip, file), 1), os.fspath(path))
    settings = run.settings if run and run.settings.get("task") == task else {}
    return revision if type(revision := settings.get("revision")) is int else None


def parse_run(lines: Iterable[str], name: str) -> tuple[Run | None, bool]:
    """The run, or None before its first line is whole; and whether the last line is cut off."""
    reader = _Reader()
    cut_off = 0
    for number, line in enumerate(lines, 1):
        if not (text := line.strip()):
            continue
        if cut_off:
            raise _not_json(name, cut_off)
        try:
            record = json.loads(text)
        except (ValueError, RecursionError):
            record = None
        if reader.settings is None and not _opens_a_run(text, record):
            raise InputError(f"{name} is not a run file, as eval and horizon write them")
        if record is None:
            if text.endswith("}") and line.endswith("\n"):  # it is whole, so it was edited
                raise _not_json(name, number)
            cut_off = number
            continue
        try:
            reader.add(record)
        except InputError as error:
            raise InputError(f"{name}, line {number}: {error}") from None
    if reader.settings is None:
        return None, bool(cut_off)
    return reader.store.run(reader.settings, reader.plan, name), bool(cut_off)


def _not_json(name: str, number: int) -> InputError:
    return InputError(f"{name}, line {number}: not JSON; mend or delete that line")


def _opens_a_run(text: str, record: object) -> bool:
    if record is None:
        return _OPENING.startswith(text[: len(_OPENING)])
    return isinstance(record, dict) and record.get("kind") == "run"


class _Reader:
    def __init__(self) -> None:
        self.settings: dict[str, Any] | None = None
        self.plan: dict[str, Any] = {"n": 0, "samples": 1}
        self.store = Store()

    def add(self, record: Any) -> None:
        """Lines of an unknown kind are passed over, so that later releases can add some."""
        kind = _get(record, "kind", str)
        if kind == "run":
            self._begin(record)
        elif kind == "plan":
            self.plan = _get(record, "plan", dict)
            for key in ("n", "samples"):
                _get(self.plan, key, int)
        elif kind == "item":
            item = Item.from_dict(_get(record, "item", dict))
            self.store.add_item(_get(record, "index", int), item)
        elif kind == "turn":
            self._add_turn(record)
        elif kind == "result":
            self._add_result(record)

    def _begin(self, record: dict[str, Any]) -> None:
        if self.settings is not None:
            raise InputError("a second run starts here; keep each run in a file of its own")
        version = _get(record, "formatVersion", int)
        if version > 1 and version > _format_version(_get(record, "settings", dict, _NONE) or {}):
            raise InputError(
                f"the run has format version {version}, from a later release: upgrade maze-test"
            )
        self.settings = _get(record, "settings", dict)
        for key in ("command", "model", "reader"):
            _get(self.settings, key, str)

    def _add_turn(self, record: dict[str, Any]) -> None:
        index, sample = self._place(record)
        expected = len(self.store.turns(index, sample)) + 1
        if (number := _get(record, "turn", int)) != expected:
            raise InputError(f"turn {number} stands where turn {expected} should")
        self.store.add_turn(index, sample, _response(record))

    def _add_result(self, record: dict[str, Any]) -> None:
        index, sample = self._place(record)
        response, turns = _response(record), self.store.turns(index, sample)
        if (stated := _get(record, "turns", int, _NONE) or 0) != len(turns):
            raise InputError(f"the result has {stated} turns, but earlier lines hold {len(turns)}")
        score = None if response.error else _checked_score(_get(record, "score", dict))
        self.store.add_result(index, sample, response, score)

    def _place(self, record: dict[str, Any]) -> tuple[int, int]:
        index = _get(record, "index", int)
        item = self.store.items.get(index)
        if item is None or item.id != record.get("id"):
            raise InputError(f"no earlier line holds the item {describe(record.get('id'))}")
        if (sample := _get(record, "sample", int)) not in range(MOST_SAMPLES):
            raise InputError(f"sample cannot be {sample}")
        return index, sample


def _response(record: dict[str, Any]) -> Response:
    usage = _get(record, "usage", dict)
    error = _get(record, "error", dict, _NONE)
    return Response(
        reply=_get(record, "reply", str, _NONE),
        reasoning=_get(record, "reasoning", str, _NONE),
        finish_reason=_get(record, "finishReason", str, _NONE),
        usage={name: _get(usage, name, int) for name in usage},
        served_model=_get(record, "servedModel", str, _NONE),
        seconds=_get(record, "seconds", float, int),
        attempts=_get(record, "attempts", int),
        error=None
        if error is None
        else Failure(_get(error, "cause", str), _get(error, "message", str)),
    )


def _checked_score(score: dict[str, Any]) -> dict[str, Any]:
    _get(score, "correct", bool)
    if score.get("status") not in get_args(Status) or score["status"] == "error":
        raise InputError(f"status cannot be {describe(score.get('status'))}")
    if not 0 <= _get(score, "reward", float, int) <= 1:
        raise InputError(f"reward cannot be {describe(score['reward'])}")
    for name in _get(score, "metrics", dict):
        _get(score["metrics"], name, float, int, bool)
    for scored in _get(score, "fields", dict).values():
        _get(scored, "right", bool)
    if not all(isinstance(cause, str) for cause in _get(score, "likelyCauses", list)):
        raise InputError(f"likelyCauses cannot be {describe(score['likelyCauses'])}")
    return score


def _get(record: object, key: str, *types: type) -> Any:
    value = record.get(key) if isinstance(record, dict) else None
    if type(value) not in types or (type(value) in (int, float) and not abs(value) < 2**63):  # type: ignore[arg-type]
        problem = "is missing" if value is None else f"cannot be {describe(value)}"
        raise InputError(f"{key} {problem}")
    return value
