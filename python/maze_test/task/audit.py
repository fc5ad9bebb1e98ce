"""Measures what a score is worth, by what replies that skip the work earn."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from hashlib import blake2b
from itertools import chain, islice
from statistics import median
from typing import Any

from maze_test.task import Item, Task
from maze_test.task.options import SEED, Integer, Option

COUNT = Option("n", Integer(1, 10**7), 500, "the number of items", flags=("-n",))

# Guessers need enough examples to be strong, and huge prompts must not fill the memory.
_EXAMPLES = range(300, 2001)
_EXAMPLE_CHARACTERS = 50_000_000
_FLOOR_ITEMS = range(10, 501)
_FLOOR_CHARACTERS = 5_000_000


def audit_task(task: Task, n: int, seed: int = 0) -> dict[str, Any]:
    """Each shortcut's score over `n` items, with the share of duplicates and the prompt's size."""
    n, seed = COUNT.check(n), SEED.check(seed)
    # Neighbouring seeds are what users loop over, so repeats among them are what is counted.
    tried = range(seed, seed + n)
    shortcuts = task.shortcuts(_examples(task, tried))
    rewards = dict.fromkeys(shortcuts, 0.0)
    wholly_right = dict.fromkeys(shortcuts, 0)
    contents, sizes = set(), []
    for number in tried:
        item = task.item(number % 2**53)
        prompt = item.prompt.encode()
        contents.add(blake2b(task.content(item.seed) or prompt, digest_size=12).digest())
        sizes.append(len(prompt))
        for name, shortcut in shortcuts.items():
            score = task.score(item, shortcut(item))
            rewards[name] += score.reward
            wholly_right[name] += score.correct
    results = {
        name: {"reward": rewards[name] / n, "correct": wholly_right[name] / n} for name in shortcuts
    }
    return {
        "task": task.name,
        "revision": task.revision,
        "options": task.options,
        "n": n,
        "seed": seed,
        "shortcuts": results,
        "guessFloor": {
            measure: max(result[measure] for result in results.values())
            for measure in ("reward", "correct")
        },
        "duplicates": 1 - len(contents) / n,
        "promptBytes": round(median(sizes)),
        "maxPromptBytes": max(sizes),
    }


@lru_cache(maxsize=256)
def guess_floor(task: Task) -> dict[str, float]:
    """The best shortcut's `reward` and `correct`, on as many items as a second or two allows."""
    n = _within(_FLOOR_ITEMS, _FLOOR_CHARACTERS // len(task.item(0).prompt))
    floor: dict[str, float] = audit_task(task, n)["guessFloor"]
    return floor


def _examples(task: Task, tried: range) -> list[Item]:
    items = map(task.item, _far_seeds(tried))
    first = next(items)
    affordable = max(_FLOOR_ITEMS.start, _EXAMPLE_CHARACTERS // len(first.prompt))
    return list(islice(chain([first], items), min(_within(_EXAMPLES, len(tried)), affordable)))


def _far_seeds(tried: range) -> Iterator[int]:
    """Seeds apart from those tried, also modulo 2^32 and after a classic trial's retries."""
    return ((tried.stop + 2**30 + 1009 * index) % 2**52 for index in range(_EXAMPLES.stop))


def _within(allowed: range, number: int) -> int:
    return max(allowed.start, min(allowed[-1], number))
