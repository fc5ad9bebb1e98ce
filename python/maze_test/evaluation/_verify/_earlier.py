"""Tells a score that an earlier version's reader gave from one that only claims to be that."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from maze_test._core import VERSION
from maze_test.evaluation._runs import Result
from maze_test.task.registry import task_class

_MOST_PIECES = 3_000
_MOST_WORDS_DROPPED = 4
_BREAKS = (
    r"<[^<>\n]{0,40}>",
    r"<[^<>\n]{0,40}>|\n\s*\n|```\w*",
    r"\n|[.;!?](?:\s|$)|[。；！？]",
    r"[\n,，:：(){}]",
)
"""From coarse to fine: tags, paragraphs and fences, sentences, and clauses."""


def compare_version(version: object) -> int:
    """Below 0 for an earlier version, above 0 for a later one, and 0 for this or no version."""
    theirs, ours = _numbers(version), _numbers(VERSION)
    return (theirs > ours) - (theirs < ours) if theirs else 0


def _numbers(version: object) -> tuple[int, ...]:
    found = (
        re.match(r"(\d{1,9})\.(\d{1,9})\.(\d{1,9})", version) if isinstance(version, str) else None
    )
    return tuple(map(int, found.groups())) if found else ()


def a_reader_explains(stored: Result, fresh: Result) -> bool:
    """Readers differ in which words they take for the answer, but all need the words to be there.

    So credit that is lost must be earned by some piece of the reply, such as a draft.
    """
    if _credit(stored) <= _credit(fresh):
        return True
    if stored.turns:  # a turn that is read otherwise changes all that follow
        return False
    task = task_class(fresh.item.task)
    pieces = [*islice(_pieces(stored.reply or ""), _MOST_PIECES + 1)]
    readings = (
        text for piece in dict.fromkeys(pieces) for text in (piece, f"<answer>{piece}</answer>")
    )
    earned = ((s.reward, s.correct) for s in (task.score(fresh.item, text) for text in readings))
    return any(credit > _credit(fresh) for credit in earned) or len(pieces) > _MOST_PIECES


def _credit(result: Result) -> tuple[float, bool]:
    return result.score["reward"] if result.score else 0, result.correct


def _pieces(reply: str) -> Iterator[str]:
    yield reply
    for pattern in _BREAKS:
        for piece in filter(str.strip, re.split(pattern, reply)):
            yield piece
            # Less a hedge before it, or a remark after it.
            starts = [
                word.start() for word in re.finditer(r"[\u4e00-\u9fff]|[^\s\u4e00-\u9fff]+", piece)
            ]
            yield from (piece[start:] for start in starts[1 : _MOST_WORDS_DROPPED + 1])
            yield from (piece[:start] for start in starts[1:][-_MOST_WORDS_DROPPED:])
