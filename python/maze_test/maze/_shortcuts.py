"""Guessers that skip the work. A fitted one learns, field by field, which clue serves best."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

from maze_test import _core
from maze_test.maze._options import MATERIALS
from maze_test.maze._prompt import TREASURE_FIELDS
from maze_test.task import Item, Shortcut

Clues = Mapping[str, Any]
"""What a guesser has noticed in a prompt. The clue `source:how/field` is a guess at that field."""
Guess = Callable[[Clues], Any]
WalkOf = Callable[[int], _core.MazeWalk]
_Example = tuple[Clues, Any]

_SEES = {
    "constant": ("goal",),
    "skim": ("goal", "skim"),
    "no-map": ("goal", "skim", "sum"),
    "tail": ("goal", "skim", "sum", "tail"),
}
"""The sources of clues that each fitted guesser may use."""
_SMOOTHING = 5
"""A value of a clue must be seen this often before a guess is learnt for it."""


def fit_shortcuts(
    examples: Sequence[Item], walk_of: WalkOf, wandering: bool
) -> dict[str, Shortcut]:
    walk_of = lru_cache(maxsize=1)(walk_of)
    clues_of = lru_cache(maxsize=1)(lambda seed: _clues(walk_of(seed)))
    seen = [(clues_of(item.seed), item.metadata["answers"]) for item in examples]

    def reply(guesses: Mapping[str, Guess], item: Item) -> str:
        return _answer_block({name: guess(clues_of(item.seed)) for name, guess in guesses.items()})

    shortcuts: dict[str, Shortcut] = {}
    for name, sources in _SEES.items():
        guesses = {
            field: _best_guess(field, sources, [(clues, key[field]) for clues, key in seen])
            for field in seen[0][1]
        }
        shortcuts[name] = partial(reply, guesses)
    shortcuts["joint"] = partial(reply, _made_consistent(guesses, seen))
    ends = {"pillars": _core.MazeWalk.guess_by_pillars, "pairs": _core.MazeWalk.guess_by_pairs}
    unfitted = ends | ({"no-moves": _vote} if wandering else {})
    return shortcuts | {name: partial(_reply, end, walk_of) for name, end in unfitted.items()}


def leaks(walk_of: WalkOf) -> dict[str, Shortcut]:
    return {"beam": partial(_reply, _core.MazeWalk.guess_by_beam, walk_of)}


def _reply(guess_end: Callable[[_core.MazeWalk], Clues], walk_of: WalkOf, item: Item) -> str:
    end = guess_end(walk_of(item.seed))
    return _answer_block({name: end[name] for name in item.metadata["answers"]})


def _answer_block(values: Clues) -> str:
    return f"<answer>{json.dumps(values)}</answer>"


def _vote(walk: _core.MazeWalk) -> Clues:
    """Take each field's likeliest value, over the walks that explain where the objects lie."""
    tallies: defaultdict[str, defaultdict[Any, float]] = defaultdict(lambda: defaultdict(float))
    for weight, end in walk.guess_from_objects():
        for name, value in end.items():
            tallies[name][value] += weight
    return {name: max(tally, key=tally.__getitem__) for name, tally in tallies.items()}


def _made_consistent(
    guesses: Mapping[str, Guess], examples: Sequence[_Example]
) -> dict[str, Guess]:
    """Add the commonest set of errors, since each field's best guess can clash with another's."""
    counts = [name for name, value in examples[0][1].items() if type(value) is int]
    errors = _mode(
        tuple(key[name] - guesses[name](clues) for name in counts) for clues, key in examples
    )

    def corrected(guess: Guess, error: int) -> Guess:
        return lambda clues: max(0, guess(clues) + error)

    pairs = zip(counts, errors, strict=True)
    return {**guesses, **{name: corrected(guesses[name], error) for name, error in pairs}}


def _best_guess(field: str, sources: Sequence[str], examples: Sequence[_Example]) -> Guess:
    """Fit every way of guessing on half of the examples, and pick by the other half."""
    ways: list[Callable[[Sequence[_Example]], Guess]] = [_commonest]
    for clue in examples[0][0]:
        source, _, about = clue.partition("/")
        if source.partition(":")[0] in sources and about == field:
            ways += [partial(_shifted, clue), partial(_looked_up, clue)]

    def held_out_hits(way: Callable[[Sequence[_Example]], Guess]) -> int:
        halves = (examples[::2], examples[1::2])
        fitted = [way(half) for half in reversed(halves)]
        pairs = zip(fitted, halves, strict=True)
        return sum(guess(clues) == truth for guess, half in pairs for clues, truth in half)

    return max(ways, key=held_out_hits)(examples)


def _mode(values: Iterable[Any]) -> Any:
    return Counter(values).most_common(1)[0][0]


def _commonest(examples: Sequence[_Example]) -> Guess:
    value = _mode(truth for _, truth in examples)
    return lambda _: value


def _shifted(clue: str, examples: Sequence[_Example]) -> Guess:
    """Guess the clue itself, plus its commonest error where it is a number."""
    if type(examples[0][1]) is not int or type(examples[0][0][clue]) is not int:
        return lambda clues: clues[clue]
    shift = _mode(truth - clues[clue] for clues, truth in examples)
    return lambda clues: max(0, clues[clue] + shift)


def _looked_up(clue: str, examples: Sequence[_Example]) -> Guess:
    """Guess the commonest truth among the examples with the same clue."""
    truths = defaultdict(list)
    for clues, truth in examples:
        truths[clues[clue]].append(truth)
    table = {value: _mode(found) for value, found in truths.items() if len(found) >= _SMOOTHING}
    otherwise = _commonest(examples)
    return lambda clues: table.get(clues[clue], otherwise(clues))


def _clues(walk: _core.MazeWalk) -> Clues:
    """Gather clues only from what the prompt shows: the layout, the start and the moves."""
    layout, moves, start = walk.layout(), walk.moves(), walk.start()
    paired = _paired(moves)
    clues: dict[str, Any] = {
        "goal/finalPosition": layout.goal,
        "skim:entry/finalPosition": layout.entry,
        **_skimmed(layout, len(moves), start),
        "sum:all/finalPosition": _dead_reckoning(layout, moves),
        "sum:pairs/finalPosition": _dead_reckoning(layout, paired),
        "sum:pairs/blockedMoves": len(moves) - len(paired),
    }
    skipped = len(moves) - len(moves) // 10
    reckoned = _nearest_room(layout, _dead_reckoning(layout, _paired(moves[:skipped])))
    for origin, cell in (("entry", layout.entry), ("sum", reckoned)):
        fields = layout.walk(moves[skipped:], start, cell).fields()
        clues |= {f"tail:{origin}/{name}": value for name, value in fields.items()}
    return clues


def _skimmed(layout: _core.MazeLayout, move_count: int, start: _core.MazeStart) -> Clues:
    """Guess from the start as it stands, and as if every listed object were used."""
    health, keys = start.health, start.keys
    count: Counter[str] = Counter()
    amount: Counter[str] = Counter()
    harm = 0
    for _, piece in layout.pieces():
        kind = piece.kind
        count.update([kind, f"{piece.material} {kind}"])
        amount[piece.treasure or kind] += piece.amount
        harm += piece.amount * max(1, piece.duration) * (kind in ("trap", "poison"))
    held = dict(zip((f"{material}Keys" for material in MATERIALS), keys[1:], strict=True))
    guesses = {
        "start": held | {"keys": sum(keys), "health": health},
        "all": {
            "treasures": sum(amount[kind] for kind in TREASURE_FIELDS),
            **{field: amount[kind] for kind, field in TREASURE_FIELDS.items()},
            "health": health - amount["trap"],
            "elapsedTime": 2 * move_count,
            "blockedMoves": move_count,
            "alive": min(20, 10 * health // (harm + 1)),
        },
        "healed": {"health": health - amount["trap"] + amount["healing"] + amount["medicine"]},
    }
    for name, locks in (("doors", ("door",)), ("locks", ("door", "chest"))):
        left = {
            f"{material}Keys": held[f"{material}Keys"]
            + count[f"{material} key"]
            - sum(count[f"{material} {lock}"] for lock in locks)
            for material in MATERIALS
        }
        total = sum(keys) + count["key"] - sum(count[lock] for lock in locks)
        guesses[name] = left | {"keys": total}
    guesses["start"] |= dict.fromkeys(("openedDoors", "openedChests"), sum(keys))
    return {
        f"skim:{how}/{name}": value for how, each in guesses.items() for name, value in each.items()
    }


def _paired(moves: str) -> str:
    """Drop the odd moves: rooms are two cells apart, so an odd run hints at a bump."""
    return "".join(letter * (moves.count(letter * 2) * 2) for letter in "UDLR")


def _nearest_room(layout: _core.MazeLayout, cell: str) -> str:
    row, col = _core.parse_cell_name(cell)
    return _core.cell_name(min(row | 1, layout.rows - 2), min(col | 1, layout.cols - 2))


def _dead_reckoning(layout: _core.MazeLayout, moves: str) -> str:
    """Find where the moves would lead with no walls, held within the map."""
    row, col = _core.parse_cell_name(layout.entry)
    row = max(0, min(layout.rows - 1, row + moves.count("D") - moves.count("U")))
    col = max(0, min(layout.cols - 1, col + moves.count("R") - moves.count("L")))
    return _core.cell_name(row, col)
