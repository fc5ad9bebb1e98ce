"""Splits free text into the routes that it mentions, each with the words round it."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Literal, NamedTuple

from maze_test.replies._move_tokens import ARROWS
from maze_test.replies._moves import MAX_MOVES, TOO_LONG, Route, read_moves, read_step
from maze_test.replies._prose import labels_in
from maze_test.replies._vocabulary import lowered, pattern, words

Style = Literal["bare", "steps", "spelt", "prose"]
"""Lines of moves alone; a step a line; a run of moves in a sentence; directions in a sentence."""

SPELT_OUT = re.compile(
    r"(?<![A-Za-z\d])(?:\d{0,9}[UDLR]\d{0,9}(?:[ ,\"'→>-]{0,4}\d{0,9}[UDLR]\d{0,9})+|[UDLR]\d+"
    r"|[udlr]{5,})(?![A-Za-z])"
)
_JOINING = {"bare", "steps"}
_MOST_SENTENCES = 100
"""Of one line, from its end."""
_CONTEXT = 200
"""Characters on either side of a mention that are kept with it."""
_LIST_ITEM = re.compile(
    r"[\s*_#]{0,8}(?:[-+•|]|\* |\(?\d+ ?[.):、]|(?:steps?|moves?) ?\d+ ?[-–.):]|第 ?\d+ ?步)",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(r"[^:：]{1,80}[:：]")


class Mention(NamedTuple):
    """A route whose moves lie from `start` to `end` of the text."""

    route: Route
    style: Style
    start: int
    end: int
    before: str
    after: str
    """The rest of its sentence."""
    label: Literal["", "named", "final"]
    """As in "Route:", and as in "Answer:" or "Final route:"."""


class _Piece(NamedTuple):
    """A line or a sentence, without its label. It has no style if it has no moves."""

    start: int
    end: int
    is_listed: bool
    route: Route = Route()
    style: Style | None = None
    is_labelled: bool = False


def mentions_in(text: str) -> Iterator[Mention]:
    """From the last. Lines of moves that follow each other are one route."""
    group: list[_Piece] = []
    held = 0
    for piece in _pieces(text):
        in_steps = group and group[0].is_listed and group[0].style in _JOINING
        if in_steps and piece.is_listed and piece.style in (None, "prose"):
            continue  # a step such as "Start at (5, 6)", or a note under one
        if group and not _continues(piece, group[-1], text):
            yield _mention(group, text)
            group, held = [], 0
        if piece.style:
            held += sum(len(letters) for letters, _ in piece.route.runs)
            if held > MAX_MOVES:
                group.append(piece._replace(route=TOO_LONG))
                break
            group.append(piece)
    if group:
        yield _mention(group, text)


def _continues(earlier: _Piece, later: _Piece, text: str) -> bool:
    if later.is_labelled or not {earlier.style, later.style} <= _JOINING:
        return False
    if earlier.is_listed != later.is_listed:
        return False
    if later.is_listed:
        return not re.match(r"[^\d(]{0,12}1 ?[.):、|步]", text[later.start : later.start + 20])
    if earlier.style == later.style == "bare" and earlier.route.length == 1:
        return True
    # "Go right, then down" under `RD` says it again.
    above, below = (text[it.start : it.end].lower() for it in (earlier, later))
    return bool(pattern("directions").search(above)) == bool(pattern("directions").search(below))


def _mention(group: list[_Piece], text: str) -> Mention:
    first, last = group[-1], group[0]
    style = "steps" if any(it.style == "steps" for it in group) else first.style or "prose"
    runs = tuple(run for it in reversed(group) for run in it.route.runs)
    refused = (it.route for it in group if it.route.refusal)
    route = next(refused, Route(runs, clean=style == "bare"))
    start, end = first.start, last.end
    if style in ("spelt", "prose"):
        said = text[start:end]
        if spans := [it.span() for it in list(SPELT_OUT.finditer(said)) or _directions_in(said)]:
            start, end = start + spans[0][0], start + spans[-1][1]
    before, after = text[max(start - _CONTEXT, 0) : start], text[end : last.end][:_CONTEXT]
    label = next(labels_in(before, words("route names")), None)
    gap = re.sub("```[a-z]*", "", before[label.end :]) if label else ""
    if label and (
        label.end == len(before) - (start - first.start) or not any(map(str.isalpha, gap))
    ):
        return Mention(
            route, style, start, end, before, after, "final" if label.is_final else "named"
        )
    return Mention(route, style, start, end, before, after, "")


def _directions_in(sentence: str) -> Iterator[re.Match[str]]:
    plain = _reason().sub(lambda it: " " * len(it[0]), lowered(sentence))
    move = rf"{pattern('directions').pattern}|[{ARROWS}]|(?<![a-z])[udlr]+\b"
    return re.finditer(rf"(?:{move})(?: ?x?\d+(?: ?{pattern('units').pattern})?)?", plain)


def _pieces(text: str) -> Iterator[_Piece]:
    end = len(text)
    for line in reversed(text.splitlines(keepends=True)):
        start = end = end - len(line)
        if not (line := line.rstrip()):
            continue
        is_listed = _LIST_ITEM.match(line) is not None
        if not _may_hold_moves().search(line) or _is_map_row(line):
            yield _Piece(start, start + len(line), is_listed or line.startswith("  "))
            continue
        whole = _piece(line, start, is_listed)
        is_one = whole.style == "bare" or (whole.style == "steps" and whole.is_listed)
        starts = [0] if is_one and not whole.is_labelled else _sentence_starts(line)
        if len(starts) == 1 or (is_one and whole.start - start <= starts[1]):
            yield whole
            continue
        for at, stop in reversed(list(zip(starts, [*starts[1:], None], strict=True))):
            yield _piece(line[at:stop].rstrip(), start + at, is_listed)


def _is_map_row(line: str) -> bool:
    """A picture of the route has arrows or letters between its walls."""
    row = line.strip(" `")
    return len(row) > 2 and row[0] == row[-1] == "#"


def _sentence_starts(line: str) -> list[int]:
    """A sentence that goes on with the route stays with the one before it."""
    starts = [0]
    for found in deque(_sentence_break().finditer(lowered(line)), _MOST_SENTENCES):
        said = line[max(starts[-1], found.start() - _CONTEXT) : found.start()]
        following = line[found.end() : found.end() + _CONTEXT].lower()
        goes_on = pattern("choices").match(following) or (
            _may_hold_moves().search(said)
            and not SPELT_OUT.search(said)
            and (pattern("sequence words").match(following) or read_step(following).runs)
            and not any(labels_in(following[:40], words("route names")))
        )
        if not goes_on and found.end() < len(line):
            starts.append(found.end())
    return starts


def _piece(text: str, start: int, is_listed: bool) -> _Piece:
    end = start + len(text)
    label = next(labels_in(text, words("route names")), None)
    # In "RRD is the answer: it is short", the route comes first.
    if label and (SPELT_OUT.search(text, label.end) or not SPELT_OUT.search(text)):
        skipped = label.end
    else:
        lead_in = _LEAD_IN.match(text)
        is_lead_in = lead_in and not is_listed and not _may_hold_moves().search(lead_in[0])
        skipped = lead_in.end() if lead_in and is_lead_in else 0
    if skipped:
        text, is_listed = text[skipped:], _LIST_ITEM.match(text, skipped) is not None
    route, style = _read_piece(text, is_listed)
    return _Piece(start + skipped, end, is_listed, route, style, skipped > 0)


def _read_piece(text: str, is_listed: bool) -> tuple[Route, Style | None]:
    route = read_moves(text)
    if route.clean and not (is_listed and len(route.runs) > 1):
        return route, "bare"
    if not (route.runs or route.refusal or is_listed):
        return route, None
    step = Route() if route.refusal else read_step(text, anywhere=is_listed)
    if route.clean and step.moves in ("", route.moves):
        return route, "bare"
    # A list of whole routes in letters is a list of attempts.
    is_spelt = SPELT_OUT.search(text) is not None
    is_step = bool(step.runs) and (not is_spelt or len(set(step.moves)) == 1)
    if step.clean or (is_step and is_listed):
        return step, "steps"
    route = _without_reasons(text) or route
    has_count = re.search(r"\d", text) or any(times > 1 for _, times in step.runs)
    if is_step and not is_spelt and has_count and step.moves == route.moves:
        return step, "steps"
    if not (route.runs or route.refusal):
        return route, None
    return route, "spelt" if is_spelt or _run_of_words().search(text.lower()) else "prose"


def _without_reasons(text: str) -> Route | None:
    """The moves of a sentence, but not those in "because left is a wall", if it gives a reason."""
    reasons = list(islice(_reason().finditer(lowered(text)), 100))
    for reason in reversed(reasons):
        if not SPELT_OUT.search(text, *reason.span()):
            text = f"{text[: reason.start()]} # {text[reason.end() :]}"
    return read_moves(text) if reasons else None


@cache
def _run_of_words() -> re.Pattern[str]:
    """Moves in a row: five, since "up, down, left, right" is no route, or two with counts."""
    move, gap = rf"(?:{pattern('directions').pattern}|[{ARROWS}])", "[ ,，、向]{0,3}"
    return re.compile(rf"(?:{move}{gap}){{5}}|(?:{move} ?x?\d{{1,9}}步?{gap}){{2}}")


@cache
def _reason() -> re.Pattern[str]:
    return re.compile(rf"{pattern('explainers').pattern}[^,.;:，。；：]*")


@cache
def _sentence_break() -> re.Pattern[str]:
    turn = pattern("turns of thought").pattern
    return re.compile(
        rf"(?<=[^\d.])[.!?;][*_)]{{0,3}} +|(?<=\d)[.!?] +(?=\D)(?<!^\d\. )(?<!^\d\d\. )"
        rf"|[。！？；]|[,，—]? ?(?={turn})(?<=[ ,，—])"
    )


@cache
def _may_hold_moves() -> re.Pattern[str]:
    """A quick test, which spares most lines of prose their reading."""
    directions = "|".join(words("directions"))
    return re.compile(
        rf"(?i:{directions}|(?<![a-z])[udlrnsewx]+(?![a-z])|arrow|\\to)"
        rf"|[{ARROWS}^<>\uff21-\uff5a]|\bv+\b"
    )
