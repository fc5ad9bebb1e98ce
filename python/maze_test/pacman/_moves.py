"""Reads a route as people write it. It never sees the board, so it cannot favour a reading."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from maze_test.pacman._tokens import Count, Moves, Token, plain_route, tokens

MAX_MOVES = 1_000_000

_ONLY_LETTERS = re.compile(r"[UDLRudlr ,\n]*")
_LABEL = re.compile(
    r"[^:：]{0,40}(?:answer|route|path|moves|答案|路线|路径)\W{0,4}[:：]", re.IGNORECASE
)


class Reading(NamedTuple):
    """`moves` is a string over `UDLR`. `clean` says that the text holds nothing else."""

    moves: str = ""
    clean: bool = False
    refusal: str = ""


_TOO_LONG = Reading(refusal=f"The route has more than the limit of {MAX_MOVES:,} moves.")
_HEDGED = Reading(refusal="The answer offers more than one route.")


def read_moves(text: str) -> Reading:
    """The route in a text that is meant as the answer."""
    if _ONLY_LETTERS.fullmatch(text):
        moves = text.replace(" ", "").replace(",", "").replace("\n", "").upper()
        return _TOO_LONG if len(moves) > MAX_MOVES else Reading(moves, bool(moves))
    return _read(tokens(plain_route(text)))


def read_last_route(text: str) -> Reading:
    """The last route in a reply that marks no answer: lines of moves, or one sentence of them."""
    lines: list[str] = []
    for line in filter(str.strip, reversed(text.splitlines())):
        label = _LABEL.match(line)
        line = line[label.end() :] if label else line
        reading = read_moves(line)
        if reading.clean:
            lines.append(line)
        elif not lines and (reading.refusal or len(reading.moves) > (0 if label else 1)):
            return reading
        if lines and (label or not reading.clean):
            break
    return read_moves("\n".join(reversed(lines)))


def _read(found: Iterable[Token | list[Token]]) -> Reading:
    flat: list[Token] = []
    listed = 0
    for token in found:
        for part in _bracketed(token, listed) if isinstance(token, list) else [token]:
            if isinstance(part, Moves):
                listed += len(part.letters)
            # Runs of pauses or of other words say no more than one does.
            if not (isinstance(part, str) and flat and flat[-1] == part):
                flat.append(part)
        if listed > MAX_MOVES:
            return _TOO_LONG
    read = _without_prose(_bind_counts(flat))
    places = [place for place, token in enumerate(read) if isinstance(token, Moves)]
    if places and "or" in read[places[0] : places[-1]]:
        return _HEDGED
    runs = [_run(token) for token in read if isinstance(token, Moves)]
    if sum(len(letters) * times for letters, times in runs) > MAX_MOVES:
        return _TOO_LONG
    moves = "".join(letters * times for letters, times in runs)
    return Reading(moves, bool(moves) and "stray" not in read and "or" not in read)


def _run(moves: Moves) -> tuple[str, int]:
    return moves.letters, 1 if moves.times is None else moves.times


def _bracketed(inside: list[Token], listed: int) -> list[Token]:
    """Brackets hold a count, a group of moves, another route or a remark."""
    if len(inside) == 1 and isinstance(inside[0], Count):
        is_total = inside[0].times == listed > 2 and not inside[0].trails
        return ["stray" if is_total else inside[0]._replace(trails=True)]
    if inside[:1] == ["or"]:
        return inside
    reading = _read(inside)
    if reading == _TOO_LONG:
        return [Moves("U", "letters", MAX_MOVES + 1)]
    return [Moves(reading.moves, "group") if reading.clean else "stray"]


def _bind_counts(read: list[Token]) -> list[Token]:
    """Give each count to the move beside it: the nearer one, or else the side used last."""
    side = -1
    for place, token in enumerate(read):
        if not isinstance(token, Count):
            continue
        sides = (-1,) if token.trails else (side, -side)
        near = [place + step for step in sides]
        far = [at + at - place for at in near if read[at : at + 1] == ["pause"]]
        read[place] = "stray"
        for at in near + far:
            moves = read[at] if 0 <= at < len(read) else None
            if isinstance(moves, Moves) and _takes_a_count(moves, token):
                read[at], read[place] = moves._replace(times=token.times), "pause"
                side = side if token.trails else 1 if at > place else -1
                break
    return read


def _takes_a_count(moves: Moves, count: Count) -> bool:
    """The number in `RRDD, 4 moves` is a remark."""
    repeatable = len(moves.letters) == 1 or moves.notation == "group" or count.trails
    return repeatable and moves.times is None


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
