"""The failed items of each run, as the data that `assets/report.js` shows."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from maze_test.errors import MazeTestError
from maze_test.evaluation._models import Response
from maze_test.evaluation._reports._measures import length_of
from maze_test.evaluation._reports._outcomes import CheckedRun, diagnosed
from maze_test.evaluation._runs import Result, Run, replay
from maze_test.evaluation._verify import rechecks
from maze_test.pictures import check_size, replay_of

_MOST_OF_A_RUN = 200
_MOST_BYTES = 40 * 10**6
_LONGEST_TEXT = 30_000
_MOST_REPLAY_MOVES = 20_000
_MOST_REPLAY_CELLS = 301 * 301
# "complete" says only that the answer had its whole form, which reads as praise on a failure.
_BADGES = {
    "complete": "wrong",
    "partial": "partial",
    "abstained": "gave up",
    "no-answer": "no answer",
}


def failures_of(runs: Sequence[CheckedRun], names: Sequence[str]) -> list[dict[str, Any]]:
    """A request that got no reply is no failure of the model, so it is left out."""
    listed = []
    for checked, name in zip(runs, names, strict=True):
        scored = [at for at, outcome in enumerate(checked.outcomes) if outcome.is_scored]
        failed = [at for at in scored if not checked.outcomes[at].correct]
        items = _within(_MOST_BYTES // len(runs), failed, checked)
        listed.append({"name": name, "scored": len(scored), "failed": len(failed), "items": items})
    return listed


def _within(room: int, failed: Sequence[int], checked: CheckedRun) -> list[dict[str, Any]]:
    entries = {}
    for place in _spread(len(failed)):
        entries[place] = _entry(checked, failed[place])
        room -= len(json.dumps(entries[place], separators=(",", ":")))
        if room <= 0 or len(entries) == _MOST_OF_A_RUN:
            break
    return [entries[place] for place in sorted(entries)]


def _spread(count: int) -> Iterator[int]:
    """Each number below `count`, in an order of which every beginning covers the whole range."""
    bits = count.bit_length()
    mirrored = (int(f"{number:0{bits}b}"[::-1], 2) for number in range(2**bits))
    return (place for place in mirrored if place < count)


def _entry(checked: CheckedRun, at: int) -> dict[str, Any]:
    """The verdict is the fresh one, which the report's figures count."""
    run, variant = checked.run, checked.outcomes[at].variant
    (check,) = rechecks(replace(run, results=(run.results[at],)))
    result = diagnosed(check, run)
    item, score = result.item, result.score or {}
    name = f"Item {result.index + 1:,}"
    if run.plan["samples"] > 1 or result.sample:
        name += f", sample {result.sample + 1}"
    about = [item.task, f"seed {item.seed}"]
    if length := length_of(variant):
        about.insert(1, f"{length:,} {variant.length_option}")
    if result.turns:
        about.insert(1, f"{len(result.turns):,} turns")
    was_read = result.status in ("complete", "partial")
    notes = score.get("notes")
    wrong = {
        key: field for key, field in score["fields"].items() if was_read and not field["right"]
    }
    return {
        "name": name,
        "about": ", ".join(about),
        "id": item.id,
        "status": _BADGES.get(result.status, result.status),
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
    } | _played(result, run, was_read)


def _played(result: Result, run: Run, was_read: bool) -> dict[str, Any]:
    """The replay, and for an episode its conversation in place of the last reply."""
    shown: dict[str, Any] = {}
    try:
        # A draft in a reply that gave no answer is not drawn as if it were one.
        responses = result.responses if was_read or result.turns else [Response("")]
        episode = replay(result.item, responses, run.settings)
        if result.turns:
            turns = enumerate(zip(episode.replies, episode.observations, strict=True), 1)
            talk = (f"[reply {n}]\n{reply}\n\n[shown next]\n{seen}" for n, (reply, seen) in turns)
            shown["reply"] = _clipped("\n\n".join(talk).removesuffix("\n\n[shown next]\n"))
        check_size(result.item.options)
        scene = episode.scene()
        return shown | {
            "replay": scene and replay_of(scene, _MOST_REPLAY_MOVES, _MOST_REPLAY_CELLS)
        }
    except MazeTestError as error:
        return shown | {"noReplay": str(error)}


def _value(value: object) -> str:
    return _clipped(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _clipped(text: str) -> str:
    """Keeps more of the end, where a reply has its answer."""
    if len(text) <= _LONGEST_TEXT:
        return text
    head, left_out = _LONGEST_TEXT // 3, len(text) - _LONGEST_TEXT
    return f"{text[:head]}\n\n[{left_out:,} characters left out]\n\n{text[head + left_out :]}"
