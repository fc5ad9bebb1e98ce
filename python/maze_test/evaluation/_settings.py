"""The options of a run, shared by the commands and `evaluate`."""

from __future__ import annotations

from maze_test.datasets import MODEL as MODEL
from maze_test.datasets import SENT as SENT
from maze_test.datasets import Text
from maze_test.task.options import SEED, Integer, Number, Option, OptionSet

MOST_SAMPLES = 10_000


COUNT = Option("n", Integer(1, 10**7), 100, "the number of items", flags=("-n",))
SAMPLES = Option("samples", Integer(1, MOST_SAMPLES), 1, "replies to ask for on each item")
SET_SEED = Option("seed", SEED.kind, 0, "the same seed gives the same items")
CONCURRENCY = Option("concurrency", Integer(1, 1000), 8, "the most requests in flight")

CONNECTION = OptionSet(
    Option("base_url", Text(), None, "the endpoint, with its /v1 (default: $OPENAI_BASE_URL)"),
    Option("api_key_env", Text(), None, "the variable with the key (default: OPENAI_API_KEY)"),
    Option("timeout", Number(0.001, 10**6), 1800, "seconds to wait for one reply"),
    Option("retries", Integer(0, 100), 4, "further tries after a passing fault"),
)
"""How the model is reached, which may change when a run is resumed."""
