"""Finds the first wrong line in a reply that writes out its walk, a line for each move.

A line is faulted only for what it plainly states, since blaming a right line misleads more than
missing a wrong one.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from maze_test.replies._markup import excerpt
from maze_test.replies._words import any_of, meanings

_LONGEST_TEXT, _LONGEST_LINE, _MOST_LINES = 4_000_000, 400, 50_000
_CELL = r"(?<![a-z\d])[a-z]{1,2}[1-9]\d{0,3}(?![a-z\d])"
_ORIGIN = re.compile(rf"(?:from|was|从|由)[ (]*(?:at |on )?{_CELL}")
_SECTION = re.compile(r"^\W{0,8}(?:leg ?(\d{1,7})|第 ?(\d{1,7}) ?段)")
_STAYS = re.compile(
    r"#|wall|edge|stay|remain|lock|bump|no key|can't|cannot|[墙挡阻留]|原地|不动|钥匙"
)
_VALUE = r"[\s:=\"]{0,4}(?:\d+ ?[-+] ?\d+ ?= ?|\d+ ?(?:->|→) ?){0,4}(\d{1,12})(?!\d| ?[-+=→]|\.\d)"


class TrueStep(NamedTuple):
    """What a move did. `target` is the cell that it tried to enter, if that is on the map."""

    cell: str
    blocked: bool
    target: str | None
    counts: Mapping[str, object]


class WrongLine(NamedTuple):
    """A line that misstates a move. `field` is `direction`, `cell`, or the name of a count."""

    move: int
    text: str
    field: str
    expected: object
    given: object


class _Line(NamedTuple):
    text: str
    direction: str | None
    rest: str
    """What follows the number and the direction, in lower case."""


@cache
def _opening() -> re.Pattern[str]:
    way = rf"(?:{any_of(meanings('directions'))}|[udlr](?![a-z\d]))"
    return re.compile(
        rf"""[\s>|#•-]{{0,8}}
        (?:(?P<word>move|step|第)\ ?\#?)?(?P<number>\d{{1,8}}(?!\d|\ ?[段行列]))?
        (?:\ ?步)?[\s.:)|、,(-]{{0,6}}
        (?:(?:from\ |at\ |从)?{_CELL}[\s,|:(>→-]{{0,5}}(?=(?:(?:move|go)\ |[向往])?{way}))?
        (?:(?:move|go)\ |[向往])?(?P<way>{way})?
        (?P<run>[\s,]{{0,2}}(?:{way}[\s,]{{1,2}}{way}
            |[x×]?\ ?\d{{1,4}}(?![a-z\d])|{way}\s*(?:$|->|→|:)))?""",
        re.VERBOSE,
    )


def _parse(plain: str) -> re.Match[str] | None:
    """Match the opening of a line about one move, but not of one about a run of several."""
    found = _opening().match(plain)
    is_step = found and not found["run"] and (found["way"] or (found["word"] and found["number"]))
    return found if is_step else None


def first_wrong_line(
    reply: str,
    moves: str,
    true_step: Callable[[int], TrueStep],
    labels: Mapping[str, str],
    section_starts: Sequence[int] = (0,),
) -> WrongLine | None:
    """Find the first line that misstates its move. Of two lines about one move, the later counts.

    `moves` is over `UDLR`, and `true_step` takes a move's number, counted from 1. `labels` gives
    the count that each lower-case word names. `section_starts` has the moves made before each
    place where a reply may number its lines afresh, and starts with 0.
    """
    lines = dict(_numbered_lines(reply, len(moves), section_starts))
    counts = re.compile(f"({any_of(labels)}){_VALUE}")
    for move in sorted(lines):
        line, step = lines[move], true_step(move)
        faults = _faults(line, moves[move - 1], step, counts, labels)
        if fault := next(faults, None):
            return WrongLine(move, excerpt(line.text), *fault)
    return None


def _numbered_lines(reply: str, length: int, starts: Sequence[int]) -> Iterator[tuple[int, _Line]]:
    """Find each line about one move, with that move's number in the whole walk."""
    previous: int | None = 0
    base = 0  # the moves before the one that the reply numbers 1
    lengths = {start: end - start for start, end in pairwise([*starts, length])}
    for text in reply[:_LONGEST_TEXT].split("\n", _MOST_LINES)[:_MOST_LINES]:
        plain = re.sub("[*`$]", "", unicodedata.normalize("NFKC", text[:_LONGEST_LINE]).lower())
        if section := _SECTION.match(plain):
            number = int(section[1] or section[2])
            is_ahead = 0 < number <= len(starts)
            # A summary of a section that has just ended leaves the count as it is.
            if is_ahead and not (re.search(_CELL, plain) and previous != starts[number - 1]):
                previous = base = starts[number - 1]
            plain = plain[section.end() :].lstrip(" ,:.") if length == len(starts) else ""
        if not (found := _parse(plain)):
            if re.match(r"\W{0,4}[udlr](?:[udlr\s,]{2,}|[x× ]{0,3}\d).*?" + _CELL, plain):
                previous = None  # several moves on one line: bare lines can no longer be counted
            continue
        if found["number"]:
            number = int(found["number"])
            if number == 1 and previous and previous in lengths:
                base = previous
            elif number == 1 and previous != base:
                base = 0
            is_running_count = number > lengths[base] or number - 1 == previous
            move = number if is_running_count else base + number
        elif previous is None:
            continue
        else:
            move = previous + 1
        previous = move
        if 0 < move <= length:
            way = found["way"] and meanings("directions").get(found["way"], found["way"].upper())
            yield move, _Line(text, way, plain[found.end() :])


def _faults(
    line: _Line, direction: str, step: TrueStep, counts: re.Pattern[str], labels: Mapping[str, str]
) -> Iterator[tuple[str, object, object]]:
    """Find each field that a line gets wrong, with its true and its given value."""
    if line.direction and line.direction != direction:
        yield "direction", direction, line.direction
    stated = {labels[label]: int(value) for label, value in counts.findall(line.rest)}
    cells = [cell.upper() for cell in re.findall(_CELL, _ORIGIN.sub("", line.rest))]
    if cells and cells[-1] != step.cell:
        # "C4 is a wall" names the cell ahead, which may even lie off the map.
        is_ahead = step.blocked and step.target in (cells[-1], None)
        after = line.rest[line.rest.rindex(cells[-1].lower()) :] if len(cells) > 1 else line.rest
        if not (is_ahead and _STAYS.search(counts.sub("", after))):
            yield "cell", step.cell, cells[-1]
    for name, value in stated.items():
        if name in step.counts and value != step.counts[name]:
            yield name, step.counts[name], value
