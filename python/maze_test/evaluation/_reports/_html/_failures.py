"""The failed items of each run, as the data that `assets/report.js` shows."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any

from maze_test.errors import MazeTestError
from maze_test.evaluation._runs import Result, Run
from maze_test.pictures import replay_of, scene_of

_MOST_OF_A_RUN = 200
_MOST_BYTES = 40 * 10**6
_LONGEST_TEXT = 30_000
_MOST_REPLAY_MOVES = 20_000
_MOST_REPLAY_CELLS = 301 * 301


def failures_of(runs: Sequence[Run], names: Sequence[str]) -> list[dict[str, Any]]:
    """A request that got no reply is no failure of the model, so it is left out."""
    listed = []
    for run, name in zip(runs, names, strict=True):
        scored = [result for result in run.results if result.score is not None]
        failed = [result for result in scored if not result.correct]
        items = _within(_MOST_BYTES // len(runs), failed, run)
        listed.append({"name": name, "scored": len(scored), "failed": len(failed), "items": items})
    return listed


def _within(room: int, failed: Sequence[Result], run: Run) -> list[dict[str, Any]]:
    entries = {}
    for place in _spread(len(failed)):
        entries[place] = _entry(failed[place], run)
        room -= len(json.dumps(entries[place], separators=(",", ":")))
        if room <= 0 or len(entries) == _MOST_OF_A_RUN:
            break
    return [entries[place] for place in sorted(entries)]


def _spread(count: int) -> Iterator[int]:
    """Each number below `count`, in an order of which every beginning covers the whole range."""
    bits = count.bit_length()
    mirrored = (int(f"{number:0{bits}b}"[::-1], 2) for number in range(2**bits))
    return (place for place in mirrored if place < count)


def _entry(result: Result, run: Run) -> dict[str, Any]:
    """The verdict is the stored one, which the report's figures count."""
    item, score = result.item, result.score or {}
    name = f"Item {result.index + 1:,}"
    if run.plan["samples"] > 1 or result.sample:
        name += f", sample {result.sample + 1}"
    moves = item.options.get("moves")
    about = [item.task, *([f"{moves:,} moves"] if type(moves) is int else []), f"seed {item.seed}"]
    was_read = result.status in ("complete", "partial")
    notes = score.get("notes")
    wrong = {
        key: field for key, field in score["fields"].items() if was_read and not field["right"]
    }
    return {
        "name": name,
        "about": ", ".join(about),
        "id": item.id,
        "status": result.status,
        "reward": score["reward"],
        "fields": [
            [key, _value(field.get("expected")), _value(field["given"])]
            for key, field in wrong.items()
            if field.get("given") is not None
        ],
        "missing": [key for key, field in wrong.items() if field.get("given") is None],
        "notes": [_clipped(str(note)) for note in notes] if isinstance(notes, list) else [],
        "causes": score["likelyCauses"],
        "prompt": _clipped(item.prompt),
        "answer": _clipped(item.answer),
        "reply": _clipped(result.reply or ""),
        "reasoning": _clipped(result.response.reasoning or ""),
    } | _replay(result, (result.reply or "") if was_read else "", run)


def _replay(result: Result, reply: str, run: Run) -> dict[str, Any]:
    try:
        scene = scene_of(result.item, reply, run.settings["reader"])
        return {"replay": scene and replay_of(scene, _MOST_REPLAY_MOVES, _MOST_REPLAY_CELLS)}
    except MazeTestError as error:
        return {"noReplay": str(error)}


def _value(value: object) -> str:
    return _clipped(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _clipped(text: str) -> str:
    """Keeps more of the end, where a reply has its answer."""
    if len(text) <= _LONGEST_TEXT:
        return text
    head, left_out = _LONGEST_TEXT // 3, len(text) - _LONGEST_TEXT
    return f"{text[:head]}\n\n[{left_out:,} characters left out]\n\n{text[head + left_out :]}"
