"""Reads a route as people write it. It never sees the map, so it cannot favour a reading."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from maze_test.replies._final import Form, offers_choice
from maze_test.replies._move_tokens import Count, Moves, Token, plain_route, tokens
from maze_test.replies._single import single_answer

MAX_MOVES = 1_000_000
MAX_CHARACTERS = 200_000
"""Of a route that is not in bare letters, so that a runaway reply cannot stall a trainer."""

_ONLY_LETTERS = re.compile(r"[UDLRudlr ,\t\r\n]*")
_ONLY_A_BLOCK = re.compile(r"\s*<answer>([UDLR][UDLR ]*)</answer>\s*")
_JSON_KEYS = ("moves", "route", "path", "directions", "sequence", "solution", "路线", "路径")
_LONGEST_REMARK = 3
"""Lines."""
_SPELT_OUT = re.compile(r"(?<![A-Za-z])[UDLR][UDLR ,\d]")
_LABEL = re.compile(
    r"[^:：]{0,40}(?:answer|route|path|moves|答案|路线|路径)\W{0,4}[:：]", re.IGNORECASE
)


class Route(NamedTuple):
    """Moves as written: `runs` are letters over `UDLR` with their repeats, not yet spelt out.

    `clean` says that the text holds nothing else. Without runs, `refusal` may say why.
    """

    runs: tuple[tuple[str, int], ...] = ()
    clean: bool = False
    refusal: str = ""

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


def _too_long(limit: int) -> Route:
    return Route(refusal=f"The route has more than the limit of {limit:,} moves.")


_TOO_LONG = _too_long(MAX_MOVES)
_TOO_WORDY = Route(refusal=f"Past {MAX_CHARACTERS:,} characters, a route must be bare letters.")
_HEDGED = Route(refusal="The answer offers more than one route.")


def read_route(
    reply: str, prompt: str, strict: bool, limit: int | None = MAX_MOVES
) -> tuple[Form, Route]:
    """The moves of a reply's final answer, and the form in which it was given.

    A route of more moves than `limit` is refused. With None, take `Route.first` of it instead.
    """
    if plain := _ONLY_A_BLOCK.fullmatch(reply):
        moves = plain[1].replace(" ", "")
        if limit is None or len(moves) <= limit:
            return "block", Route(((moves, 1),), True)
    form, text = single_answer(reply, prompt, strict, _JSON_KEYS)
    route = read_last_route(text) if form == "text" else read_moves(text)
    if limit is not None and route.length > limit:
        return form, _too_long(limit)
    if strict and route.runs and not route.clean:
        return form, Route(refusal="The strict reader takes a block of moves and nothing else.")
    return form, route


def read_moves(text: str) -> Route:
    """The route in a text that is meant as the answer."""
    if _ONLY_LETTERS.fullmatch(text):
        moves = "".join(text.replace(",", "").upper().split())
        return Route(((moves, 1),), clean=True) if moves else Route()
    text = plain_route(text) if len(text) <= MAX_CHARACTERS else text
    return _read(tokens(text)) if len(text) <= MAX_CHARACTERS else _TOO_WORDY


def read_last_route(text: str) -> Route:
    """The last route in a reply that marks no answer: lines of moves, or one sentence of them."""
    if _ONLY_LETTERS.fullmatch(text):
        return read_moves(text)
    if len(text) > MAX_CHARACTERS:
        text = text[-MAX_CHARACTERS:].partition("\n")[2]
    lines: list[str] = []
    upwards = filter(str.strip, reversed(text.splitlines()))
    for line in upwards:
        label = _LABEL.match(line)
        line = line[label.end() :] if label else line
        route = read_moves(line)
        if route.clean:
            lines.append(line)
        elif not lines and (route.refusal or route.length > (0 if label else 1)):
            is_remark = not (label or route.refusal or _SPELT_OUT.search(line))
            return (is_remark and _labelled_route(islice(upwards, _LONGEST_REMARK))) or route
        elif lines and offers_choice(line):
            return _HEDGED
        if lines and (label or not route.clean):
            break
    return read_moves("\n".join(reversed(lines)))


def _labelled_route(lines: Iterable[str]) -> Route | None:
    """A route under its label counts, and not a sentence below it that speaks of directions."""
    for line in lines:
        if (label := _LABEL.match(line)) and (route := read_moves(line[label.end() :])).clean:
            return route
    return None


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
            return _TOO_LONG
    read = _without_prose(_bind_counts(_without_total(flat, listed)))
    places = [place for place, token in enumerate(read) if isinstance(token, Moves)]
    if places and "or" in read[places[0] : places[-1]]:
        return _HEDGED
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
    if inside[:1] == ["or"] or route == _TOO_LONG or route.length > MAX_MOVES:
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
