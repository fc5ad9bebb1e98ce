"""The options of a run, shared by the commands and the functions."""

from __future__ import annotations

from typing import Any

from maze_test.task.options import HISTORY, READER, SEED, THINKING, Integer, ListOf, Number, Option
from maze_test.task.sampling import SPLIT

MOST_SAMPLES = 10_000
MOST_SEARCHED = 10**6

COUNT = Option("n", Integer(1, 10**7), 100, "the number of items", flags=("-n",))
SAMPLES = Option("samples", Integer(1, MOST_SAMPLES), 1, "replies to ask for on each item")
SET_SEED = Option("seed", SEED.kind, 0, "the same seed gives the same items")
CONCURRENCY = Option("concurrency", Integer(1, 1000), 8, "the most requests in flight")
MAX_TOTAL_TOKENS = Option(
    "max_total_tokens",
    Integer(1, 10**15),
    None,
    "ask nothing more once the run has spent this many prompt and completion tokens",
)
PRICE = Option(
    "prices",
    ListOf(Number(0, 1e9), shortest=2, longest=2),
    None,
    "the price of a million prompt and completion tokens, to show the cost",
    flags=("--price",),
)

HORIZON_COUNT = Option(
    "n",
    Integer(1, MOST_SEARCHED),
    None,
    "the most items to ask (default: 200, or 100 walks with --turns)",
    flags=("-n",),
)
MIN_MOVES = Option(
    "min_moves", Integer(1, 10**6), None, "the shortest length to try (default: the task's minimum)"
)
MAX_MOVES = Option(
    "max_moves",
    Integer(1, 10**6),
    None,
    "the longest length to try (default: 100,000, or 10,000 with --turns)",
)


def play_settings(reader: object, history: object, thinking: object) -> dict[str, Any]:
    """Check how episodes are played. What is unset is left out, as in runs that predate it."""
    settings = {"reader": READER.check(reader)}
    settings |= {} if history is None else {"history": HISTORY.check(history)}
    return settings | ({"thinking": True} if THINKING.check(thinking) else {})


def draw_settings(seed: object, split: object) -> dict[str, Any]:
    """Check the seed and the split that items are drawn from, or give their defaults."""
    given = ((SET_SEED, seed), (SPLIT, split))
    return {o.name: o.default if value is None else o.check(value) for o, value in given}
