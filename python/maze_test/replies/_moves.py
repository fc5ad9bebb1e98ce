"""Reads a route as people write it. It never sees the map, so it cannot favour a reading."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import dropwhile, takewhile
from typing import NamedTuple

from maze_test.replies._move_tokens import Count, Moves, Token, plain_route, tokens
from maze_test.replies._vocabulary import pattern, translator

MAX_MOVES = 1_000_000
MAX_CHARACTERS = 200_000
"""Of a route that is not in bare letters, so that a runaway reply cannot stall a trainer."""

ONLY_LETTERS = re.compile(r"[UDLRudlr ,\t\r\n]*")


class Route(NamedTuple):
    """Moves as written: `runs` are letters over `UDLR` with their repeats, not yet spelt out.

    `clean` says that the text holds nothing else. Without runs, `refusal` may say why.
    """

    runs: tuple[tuple[str, int], ...] = ()
    clean: bool = False
    refusal: str = ""

    def refusal_in(self, language: str) -> str:
        return translator(language)(self.refusal)

    @property
    def length(self) -> int:
        return sum(len(letters) * times for letters, times in self.runs)

    @property
    def moves(self) -> str:
        """A string over `UDLR`, of `MAX_MOVES` at most."""
        return self.first(MAX_MOVES)

    def first(self, count: int) -> str:
        """The first `count` moves, or all of fewer. It costs the same however many follow."""
        moves = ""
        for letters, times in self.runs:
            moves += letters * min(times, (count - len(moves)) // len(letters) + 1)
            if len(moves) >= count:
                break
        return moves[:count]


def too_long(limit: int) -> Route:
    return Route(refusal=f"The route has more than the limit of {limit:,} moves.")


TOO_LONG = too_long(MAX_MOVES)
_TOO_WORDY = Route(refusal=f"Past {MAX_CHARACTERS:,} characters, a route must be bare letters.")
HEDGED = Route(refusal="The answer offers more than one route.")


def read_moves(text: str) -> Route:
    """The route in a text that is meant as the answer."""
    if ONLY_LETTERS.fullmatch(text):
        moves = "".join(text.replace(",", "").upper().split())
        return Route(((moves, 1),), clean=True) if moves else Route()
    text = plain_route(text) if len(text) <= MAX_CHARACTERS else text
    return _read(tokens(text)) if len(text) <= MAX_CHARACTERS else _TOO_WORDY


def read_step(text: str, anywhere: bool = False) -> Route:
    """The moves that a sentence starts with: "Go down 2 to (6, 6), past the ghost on the left".

    It is clean if its other words only lead from move to move. With `anywhere`, a move that has
    a count may come after any words that state nothing: "Follow the corridor left 4 steps".
    """
    if len(text) > MAX_CHARACTERS:
        return Route()
    text = _statement().sub(" # ", re.sub("(?<=[步格])", " ", plain_route(text)))
    if "|" in text:  # the columns after a move's place are not its count
        text = re.sub(r"\| ?\(\d+, ?\d+\) ?(?=\|[\d ]*\|)", " # ", text)
    kept: list[Token | list[Token]] = []
    is_clean = True
    for clause in _step_break().split(_filler().sub(" ", text)):
        found = list(tokens(clause))
        leading = list(takewhile(lambda token: token != "stray", found))
        if anywhere and not _has(Moves, leading) and not _verb().search(clause):
            rest = dropwhile(lambda token: not isinstance(token, Moves | Count), found)
            counted = list(takewhile(lambda token: token != "stray", rest))
            leading = counted if _has(Count, counted) else []
        is_clean &= len(leading) == len(found)
        leading = _in_one_notation(leading)
        if _has(Moves, leading):
            kept += [*leading, "pause"]
        elif not kept and not is_clean and not anywhere:
            return Route()
    route = _read(kept)
    return route._replace(clean=route.clean and is_clean)


def _in_one_notation(found: list[Token | list[Token]]) -> list[Token | list[Token]]:
    """Up to where the step is said again in another notation: "LL - move left twice"."""
    moves = [(place, it.notation) for place, it in enumerate(found) if isinstance(it, Moves)]
    return found[: next((place for place, notation in moves if notation != moves[0][1]), None)]


def _has(kind: type, found: Iterable[object]) -> bool:
    return any(isinstance(token, kind) for token in found)


@cache
def _filler() -> re.Pattern[str]:
    place = r"[(\[] ?\d+ ?, ?\d+ ?[)\]]|\b(?:row|col|column) \d+|第 ?\d+ ?[行列]"
    return re.compile(
        rf"(?:(?:→|->) ?)?(?:{place})(?: ?(?:→|->))?|{pattern('step fillers').pattern}",
        re.IGNORECASE,
    )


@cache
def _step_break() -> re.Pattern[str]:
    return re.compile(pattern("sequence words").pattern, re.IGNORECASE)


@cache
def _verb() -> re.Pattern[str]:
    return re.compile(f"#|{pattern('statement verbs').pattern}", re.IGNORECASE)


@cache
def _statement() -> re.Pattern[str]:
    """A direction that is spoken of, and not taken: "left is a wall"."""
    direction, verb = pattern("directions").pattern, pattern("statement verbs").pattern
    return re.compile(rf"{direction}[* ]{{0,3}}{verb}", re.IGNORECASE)


def _read(found: Iterable[Token | list[Token]]) -> Route:
    flat: list[Token] = []
    listed = 0
    for token in found:
        for part in _bracketed(token) if isinstance(token, list) else [token]:
            if isinstance(part, Moves):
                listed += len(part.letters)
            elif isinstance(part, str) and flat[-1:] == [part]:
                continue
            flat.append(part)
        if listed > MAX_MOVES:
            return TOO_LONG
    read = _without_prose(_bind_counts(_without_total(flat, listed)))
    places = [place for place, token in enumerate(read) if isinstance(token, Moves)]
    if places and "or" in read[places[0] : places[-1]]:
        return HEDGED
    runs = tuple(
        (token.letters, 1 if token.times is None else token.times)
        for token in read
        if isinstance(token, Moves) and token.times != 0
    )
    return Route(runs, clean="stray" not in read and "or" not in read) if runs else Route()


def _bracketed(inside: list[Token]) -> list[Token]:
    """Brackets hold a count, a group of moves, another route or a remark."""
    if len(inside) == 1 and isinstance(inside[0], Count):
        return [inside[0]._replace(trails=True)]
    route = _read(inside)
    if inside[:1] == ["or"] or route == TOO_LONG or route.length > MAX_MOVES:
        return inside
    return [Moves(route.moves, "group") if route.clean else "stray"]


def _without_total(read: list[Token], listed: int) -> list[Token]:
    """`R R D (3 moves)` gives the route's length, but `up, left, down 3 steps` gives a count."""
    counts = [(place, token) for place, token in enumerate(read) if isinstance(token, Count)]
    if len(counts) == 1:
        [(place, count)] = counts
        beside = read[max(place - 1, 0) : place + 2]
        in_phrase = any(isinstance(it, Moves) and it.notation == "words" for it in beside)
        # Models miscount, so a route that spells out its repeats needs no matching total.
        is_total = count.times == listed > 2 or _spells_out_repeats(read, place)
        if count.unit and is_total and (count.trails or not in_phrase):
            read[place] = "stray"
    return read


def _spells_out_repeats(read: list[Token], count_at: int) -> bool:
    """Whether all moves lie on one side of the count, and one is written twice in a row."""
    before, after = (
        "".join(token.letters for token in side if isinstance(token, Moves))
        for side in (read[:count_at], read[count_at:])
    )
    return not (before and after) and any(2 * letter in before + after for letter in "UDLR")


def _bind_counts(read: list[Token]) -> list[Token]:
    """Give each count to the move beside it: the nearer one, or else the side used last."""
    side = -1
    for place, token in enumerate(read):
        if not isinstance(token, Count):
            continue
        sides = (-1,) if token.trails else (side, -side)
        near = [place + step for step in sides]
        past_a_pause = [at + at - place for at in near if read[at : at + 1] == ["pause"]]
        read[place] = "stray"
        for at in near + past_a_pause:
            moves = read[at] if 0 <= at < len(read) else None
            if isinstance(moves, Moves) and _takes_a_count(moves):
                read[at], read[place] = moves._replace(times=token.times), "pause"
                side = side if token.trails else 1 if at > place else -1
                break
    return read


def _takes_a_count(moves: Moves) -> bool:
    return moves.times is None and (len(moves.letters) == 1 or moves.notation == "group")


def _without_prose(read: list[Token]) -> list[Token]:
    """Among other words, `right` or `see` is a move only if the route is written that way."""
    moves = [token for token in read if isinstance(token, Moves)]
    sizes = Counter[str]()
    for token in moves:
        if token.notation != "group" and not token.wordlike:
            sizes[token.notation] += len(token.letters) * (token.times or 1)
    in_prose = "stray" in read
    usual = max(sizes, key=lambda name: (sizes[name], name != "words"), default="")

    def is_prose(token: Moves) -> bool:
        if token.notation == "group":
            return token.times is None and bool(sizes)
        if token.wordlike:
            return in_prose or (len(token.letters) > 1 and usual not in ("", token.notation))
        return in_prose and token.notation != usual and token.notation in ("words", "compass")

    return ["stray" if isinstance(token, Moves) and is_prose(token) else token for token in read]
