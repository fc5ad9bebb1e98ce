"""Scores a file of replies against a file of items."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, get_args

from maze_test._registry import score
from maze_test._util.progress import progress_bar
from maze_test.datasets._reading import read_items
from maze_test.datasets._replies import Reply, read_replies
from maze_test.errors import InputError
from maze_test.task import Item, Reader, Score, Status


@dataclass
class Tally:
    """Each item weighs the same, however many replies it has. Errors are not wrong answers."""

    items: int = 0
    scored: int = 0
    correct: float = 0.0
    reward: float = 0.0
    statuses: Counter[str] = field(default_factory=Counter)
    missing: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    repeated: list[str] = field(default_factory=list)
    repeated_items: list[str] = field(default_factory=list)

    def add(self, scores: list[Score]) -> None:
        self.statuses.update(one.status for one in scores)
        if counted := [one for one in scores if one.status != "error"]:
            self.scored += 1
            self.correct += fmean([one.correct for one in counted])
            self.reward += fmean([one.reward for one in counted])

    def to_dict(self) -> dict[str, Any]:
        return {
            "items": self.items,
            "scored": self.scored,
            "correct": self.correct / self.scored if self.scored else None,
            "reward": self.reward / self.scored if self.scored else None,
            "statuses": {status: self.statuses[status] for status in get_args(Status)},
            "missing": self.missing,
            "unknown": self.unknown,
            "repeated": self.repeated,
            "repeatedItems": self.repeated_items,
        }


def score_files(
    items: str | os.PathLike[str], replies: str | os.PathLike[str], reader: Reader, tally: Tally
) -> Iterator[tuple[str, Score]]:
    """Each reply's id and score, in the items' order. `tally` is whole once they are all taken."""
    waiting = _replies_by_id(replies, tally)
    if not waiting:
        raise InputError(f"{os.fspath(replies)} holds no replies")
    met: set[str] = set()
    with progress_bar(len(waiting), "items") as advance:
        for item in read_items(items):
            key = _key(item.id)
            if key in met:
                tally.repeated_items.append(item.id)
                continue
            met.add(key)
            tally.items += 1
            if key not in waiting:
                tally.missing.append(item.id)
                continue
            scores = [_score(item, reply, reader) for reply in waiting.pop(key)[1]]
            tally.add(scores)
            advance(1)
            yield from ((item.id, one) for one in scores)
    tally.unknown = [identifier for identifier, _ in waiting.values()]
    if not tally.items:
        raise InputError(f"{os.fspath(items)} holds no items")
    if not tally.statuses:
        raise InputError(
            f"no reply has the id of an item: the replies begin with {tally.unknown[0][:100]}, "
            f"the items with {tally.missing[0][:100]}"
        )


def _replies_by_id(
    path: str | os.PathLike[str], tally: Tally
) -> dict[str, tuple[str, list[Reply]]]:
    by_id: dict[str, tuple[str, list[Reply]]] = {}
    repeated: dict[str, None] = {}
    for identifier, replies in read_replies(path):
        first_spelling, earlier = by_id.setdefault(_key(identifier), (identifier, []))
        if earlier:
            repeated[first_spelling] = None
        earlier.extend(replies)
    tally.repeated = list(repeated)
    return by_id


def _key(identifier: str) -> str:
    return identifier.strip().lower()


def _score(item: Item, reply: Reply, reader: Reader) -> Score:
    if reply.failure:
        return Score(reply.failure, correct=False, reward=0.0)
    return score(item, reply.text, reader=reader)
