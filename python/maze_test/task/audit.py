"""Measures what a score is worth, by what replies that skip the work earn."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache
from hashlib import blake2b
from itertools import chain, islice
from statistics import median
from typing import TYPE_CHECKING, Any

from maze_test.task.options import SEED, Integer, Option

if TYPE_CHECKING:
    from maze_test.task import Item, Shortcut, Task

COUNT = Option("n", Integer(1, 10**7), 500, "the number of items", flags=("-n",))

# Guessers need enough examples to be strong, and huge prompts must not fill the memory.
_EXAMPLES = range(300, 2001)
_FEWEST_EXAMPLES = 10
_EXAMPLE_CHARACTERS = 50_000_000
# A report's floor counts its work in characters and turns, not seconds, so that machines agree.
_FLOOR_ITEMS = range(3, 501)
_FLOOR_CHARACTERS = 1_250_000
_FLOOR_TURNS = 31_250
_GUESSABLE = {"reward": 0.5, "correct": 0.1}
"""A floor that reaches either of these makes a setting guessable."""
_BEST_KNOWN = "A better one may exist, so guessing earns at least this much."

Earnings = dict[str, float]


class _Tally:
    """Scores some guessers on one item after another, and sums what each has earned."""

    def __init__(self, task: Task, guessers: Mapping[str, Shortcut]) -> None:
        self._task, self._guessers = task, guessers
        self._sums = {name: {"reward": 0.0, "correct": 0.0, "progress": 0.0} for name in guessers}
        self.items = self.turns = 0

    def add(self, item: Item) -> None:
        self.items += 1
        for name, guess in self._guessers.items():
            reply = guess(item)
            self.turns += 0 if isinstance(reply, str) else len(reply)
            score, sums = self._task.score(item, reply), self._sums[name]
            sums["reward"] += score.reward
            sums["correct"] += score.correct
            sums["progress"] += score.metrics["progress"]

    def means(self) -> dict[str, Earnings]:
        return {
            name: {measure: sums[measure] / self.items for measure in _GUESSABLE}
            for name, sums in self._sums.items()
        }

    def best(self, measure: str) -> float:
        return max(sums[measure] for sums in self._sums.values()) / self.items

    def floor(self) -> Earnings:
        return {measure: self.best(measure) for measure in _GUESSABLE}


def audit_task(task: Task, n: int, seed: int = 0) -> dict[str, Any]:
    """Score each shortcut and leak on `n` items, and measure the duplicates and the prompts."""
    n, seed = COUNT.check(n), SEED.check(seed)
    # Neighbouring seeds are what users loop over, so repeats among them are what is counted.
    tried = range(seed, seed + n)
    examples = _examples(task, tried)
    shortcuts, leaks = _Tally(task, task.shortcuts(examples)), _Tally(task, task.leaks(examples))
    contents, sizes = set(), []
    for number in tried:
        item = task.item(number % 2**53)
        prompt = item.prompt.encode()
        contents.add(blake2b(task.content(item.seed) or prompt, digest_size=12).digest())
        sizes.append(len(prompt))
        shortcuts.add(item)
        leaks.add(item)
    floor = shortcuts.floor()
    return {
        "task": task.name,
        "revision": task.revision,
        "options": task.options,
        "n": n,
        "seed": seed,
        "shortcuts": shortcuts.means(),
        "guessFloor": floor,
        "progressFloor": shortcuts.best("progress"),
        "floorBasis": "construction" if task.floor_argument else "best-known",
        "floorArgument": task.floor_argument or _BEST_KNOWN,
        "guessable": any(floor[measure] >= least for measure, least in _GUESSABLE.items()),
        "leaks": leaks.means(),
        "duplicates": 1 - len(contents) / n,
        "promptBytes": round(median(sizes)),
        "maxPromptBytes": max(sizes),
    }


@lru_cache(maxsize=256)
def guess_floor(task: Task) -> Earnings:
    """Estimate the best shortcut's `reward` and `correct`, in a second or two."""
    first = task.item(0)
    # What a task hides from its prompt can be the larger part.
    size = max(len(first.prompt), len(repr(first.metadata)))
    tried = range(_clamped(_FLOOR_ITEMS, _FLOOR_CHARACTERS // size))
    examples = [task.item(seed) for seed in islice(_far_seeds(tried), len(tried))]
    tally = _Tally(task, task.shortcuts(examples))
    for item in chain([first], map(task.item, tried[1:])):
        tally.add(item)
        if tally.items >= _FLOOR_ITEMS.start and tally.turns > _FLOOR_TURNS:
            break
    return tally.floor()


def _examples(task: Task, tried: range) -> list[Item]:
    """Make the items that guessers are fitted on."""
    items = map(task.item, _far_seeds(tried))
    first = next(items)
    affordable = max(_FEWEST_EXAMPLES, _EXAMPLE_CHARACTERS // len(first.prompt))
    return list(islice(chain([first], items), min(_clamped(_EXAMPLES, len(tried)), affordable)))


def _far_seeds(tried: range) -> Iterator[int]:
    """Yield seeds that differ from those tried, also modulo 2^32 and after a maze's retries."""
    return ((tried.stop + 2**30 + 1009 * index) % 2**52 for index in range(_EXAMPLES.stop))


def _clamped(allowed: range, number: int) -> int:
    return max(allowed.start, min(allowed[-1], number))
