"""Ways to reply to `maze-track` without following every move on the true map.

Each follows at most `_REACH` moves of an item, whatever its length: no guess lasts that long.
"""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from itertools import pairwise
from operator import eq
from random import Random
from typing import Any

from maze_test import _core
from maze_test.task import Item, Shortcut
from maze_test.task.scene import moved
from maze_test.track._options import RULES, WARPS, even_legs, is_growing
from maze_test.track._prompt import turn_answer
from maze_test.track._stored import State, cell_names, stored_warps

_REACH = 400
_MOST_LEGS_GUESSED = 64
_VOTES = 32
_TAIL = 8
_OBJECTS = _core.track_symbols(RULES[-1])

Guess = Callable[["_Shown"], list[State]]
"""A guess gives the states of as many of the first legs as it can."""


class _Shown:
    """What a prompt shows of the legs within reach."""

    def __init__(self, item: Item) -> None:
        metadata, self.options = item.metadata, item.options
        self.grid: list[str] = metadata["grid"]
        self.start: str = metadata["start"]
        self.numbers: dict[str, int] = metadata["numbers"]
        self.all_moves: str = metadata["moves"]
        legs = even_legs(self.options)
        self.all_ends = _core.track_leg_ends(len(self.all_moves), legs, _MOST_LEGS_GUESSED)
        self.ends = [end for end in self.all_ends if end <= _REACH]
        self.warps = stored_warps(item)
        self.moves = self.all_moves[: self.ends[-1]] if self.ends else ""
        self.random = Random(item.seed)

    def walk(self, grid: list[str] | None = None, moves: str = "") -> _core.Track:
        return _core.Track(
            rules=self.options["rules"],
            grid=grid or self.grid,
            start=self.start,
            moves=moves or self.moves,
            numbers=self.numbers,
            legs=1,
            warps=self.warps,
        )

    def follow(self, grid: list[str] | None = None, moves: str = "") -> list[State]:
        """Give the states after the legs within reach, on another map or with other moves."""
        return self.walk(grid, moves).states_after(self.ends) if self.ends else []

    def ignoring(self, symbols: str) -> list[State]:
        """Give the states as if these symbols were floor."""
        table = str.maketrans(symbols, "." * len(symbols))
        return self.follow([row.translate(table) for row in self.grid])


def fit_shortcuts(examples: Sequence[Item]) -> dict[str, Shortcut]:
    options = examples[0].options
    # Other items' maps and moves are as good as any that a guesser could draw.
    others = [_Shown(example) for example in examples]
    keys = [example.metadata["states"][:_MOST_LEGS_GUESSED] for example in examples]
    constant = _vote(keys)
    guesses: dict[str, Guess] = {
        "constant": lambda shown: constant,
        "random-moves": partial(_random_moves, others),
        "tail": _tail,
    }
    if options["rules"] == WARPS:
        guesses |= {"no-jumps": _no_jumps, "head": _head}
    else:
        guesses |= {
            "no-walls": lambda shown: shown.ignoring("#"),
            "no-map": lambda shown: shown.ignoring("#" + _OBJECTS),
            "random-walls": _random_walls,
            "net-moves": _net_moves,
            "learned": _LearnedGuesser(others, keys).guess,
        }
    if options["rules"] in RULES[1:]:  # under `walls` it would be the honest way
        guesses["no-objects"] = lambda shown: shown.ignoring(_OBJECTS)
    return {name: partial(_reply, guess, constant) for name, guess in guesses.items()}


def _reply(guess: Guess, constant: list[State], item: Item) -> str | list[str]:
    states = guess(_Shown(item)) or constant
    if item.options["turns"]:
        if is_growing(item.options):  # it is asked nothing after its first wrong leg
            marks = [*map(eq, states, item.metadata["states"]), False]
            states = states[: marks.index(False) + 1]
        return [turn_answer(state) for state in states]
    return f"<answer>{json.dumps(states)}</answer>"


def _vote(walks: Iterable[list[State]]) -> list[State]:
    """Choose for each leg the commonest state, among the walks that agree with those before."""
    walks, chosen = list(walks), []
    for leg in range(min(map(len, walks))):
        commonest = Counter(tuple(walk[leg].items()) for walk in walks).most_common(1)[0][0]
        chosen.append(dict(commonest))
        walks = [walk for walk in walks if walk[leg] == chosen[-1]]
    return chosen


def _random_walls(shown: _Shown) -> list[State]:
    """See the objects and the moves, and vote over places for the walls."""
    if not shown.ends:
        return []
    cols, (row, col) = len(shown.grid[0]), _core.parse_cell_name(shown.start)
    symbols = "".join(shown.grid)
    bare = bytearray(symbols.replace("#", "."), "ascii")
    # Walls that the moves cannot reach make no difference, so they are not drawn.
    reach = min(len(shown.moves), 8)
    near = [
        at
        for line in range(max(row - reach, 0), min(row + reach + 1, len(shown.grid)))
        for at in range(line * cols + max(col - reach, 0), line * cols + min(col + reach + 1, cols))
        if symbols[at] in "#." and at != row * cols + col
    ]
    count = round(len(near) * symbols.count("#") / (bare.count(b".") - 1))

    def walls() -> list[str]:
        drawn = bare.copy()
        for at in shown.random.sample(near, count):
            drawn[at] = ord("#")
        text = drawn.decode()
        return [text[at : at + cols] for at in range(0, len(text), cols)]

    return _vote(shown.follow(walls()) for _ in range(_VOTES))


def _random_moves(others: list[_Shown], shown: _Shown) -> list[State]:
    """See the map, and vote over other moves."""
    drawn = shown.random.choices(others, k=_VOTES)
    return _vote(shown.follow(moves=other.moves) for other in drawn)


def _tail(shown: _Shown) -> list[State]:
    """Follow only the last moves of each leg: at most 8, and at most half of it."""
    kept, ends = "", []
    for start, stop in pairwise([0, *shown.all_ends]):
        kept += shown.all_moves[stop - min(_TAIL, (stop - start) // 2) : stop]
        ends.append(len(kept))
    return shown.walk(moves=kept or "U").states_after(ends)


def _head(shown: _Shown) -> list[State]:
    """Follow only the first half of the way to each leg's end."""
    return shown.walk().states_after([end // 2 for end in shown.ends]) if shown.ends else []


def _no_jumps(shown: _Shown) -> list[State]:
    """Follow the moves as if every cell named itself."""
    shown.warps = cell_names(shown.grid)
    return shown.follow()


def _net_moves(shown: _Shown) -> list[State]:
    """Count each leg's letters, and follow only what is left when opposite ones cancel."""
    kept, ends = "", []
    for start, stop in pairwise([0, *shown.ends]):
        count = Counter(shown.moves[start:stop])
        down, right = count["D"] - count["U"], count["R"] - count["L"]
        net = "D" * down + "U" * -down + "R" * right + "L" * -right
        # With under three moves, that is hardly less work than the honest way.
        kept += net if stop - start > 2 else ""
        ends.append(len(kept))
    return shown.walk(moves=kept or "U").states_after(ends)


class _LearnedGuesser:
    """Learns how the true state differs from that on an empty map, given a few cheap features."""

    def __init__(self, examples: list[_Shown], keys: list[list[State]]) -> None:
        seen: defaultdict[Hashable, Counter[tuple[int, ...]]] = defaultdict(Counter)
        for shown, key in zip(examples, keys, strict=True):
            for (features, base), state in zip(self._features(shown), key, strict=False):
                change = tuple(a - b for a, b in zip(_numbers(state), _numbers(base), strict=True))
                seen[features][change] += 1
        self._changes = {features: it.most_common(1)[0][0] for features, it in seen.items()}

    @staticmethod
    def _features(shown: _Shown) -> Iterable[tuple[Hashable, State]]:
        """Pair each leg's features with its state on an empty map."""
        if not shown.ends:
            return
        row, col = moved(_core.parse_cell_name(shown.start), shown.moves[0])
        is_inside = 0 <= row < len(shown.grid) and 0 <= col < len(shown.grid[0])
        # Where that move is the whole first leg, to look ahead would be the honest way.
        ahead = shown.grid[row][col] if is_inside and shown.ends[0] > 1 else ""
        for leg, base in enumerate(shown.ignoring("#" + _OBJECTS)):
            yield (leg, shown.moves[0], ahead), base

    def guess(self, shown: _Shown) -> list[State]:
        states = []
        for features, base in self._features(shown):
            change = self._changes.get(features, (0,) * (len(base) + 1))
            row, col, *counts = (max(a + b, 0) for a, b in zip(_numbers(base), change, strict=True))
            states.append(dict(zip(base, [_core.cell_name(row, col), *counts], strict=True)))
        return states


def _numbers(state: State) -> list[Any]:
    cell, *counts = state.values()
    return [*_core.parse_cell_name(cell), *counts]
