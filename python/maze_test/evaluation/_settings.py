"""The options of a run, shared by the commands and `evaluate`."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from maze_test.task.options import SEED, Integer, Kind, Number, Option, OptionSet

MOST_SAMPLES = 10_000


class _Text(Kind):
    metavar = "TEXT"
    allowed = "text that is not empty"

    def check(self, value: object) -> str:
        if not isinstance(value, str) or not value.strip():
            raise ValueError
        return value

    def parse(self, text: str) -> object:
        return _as_typed(text)


class _JsonObject(Kind):
    metavar = "JSON"
    allowed = 'a JSON object, such as {"top_p": 0.9}'

    def check(self, value: object) -> Any:
        if not isinstance(value, Mapping):
            raise ValueError
        try:
            return json.loads(json.dumps(dict(value), allow_nan=False))
        except (ValueError, RecursionError):
            raise ValueError from None

    def parse(self, text: str) -> object:
        with suppress(ValueError, RecursionError):
            return json.loads(_as_typed(text))
        return text


def _as_typed(argument: str) -> str:
    """Under an ASCII locale, Python hands over each byte of UTF-8 as a lone surrogate."""
    if any("\udc80" <= letter <= "\udcff" for letter in argument):
        with suppress(UnicodeError):
            return os.fsencode(argument).decode()
    return argument


MODEL = Option("model", _Text(), None, "the model's name, as the endpoint knows it")
COUNT = Option("n", Integer(1, 10**7), 100, "the number of items", flags=("-n",))
SAMPLES = Option("samples", Integer(1, MOST_SAMPLES), 1, "replies to ask for on each item")
SET_SEED = Option("seed", SEED.kind, 0, "the same seed gives the same items")
CONCURRENCY = Option("concurrency", Integer(1, 1000), 8, "the most requests in flight")

SENT = OptionSet(
    Option("system", _Text(), None, "a system message to put before each prompt"),
    Option("max_tokens", Integer(1, 10**9), None, "the most tokens of a reply, reasoning included"),
    Option("temperature", Number(0, 100), None, "the sampling temperature"),
    Option("reasoning_effort", _Text(), None, "low, medium, high or any level the endpoint has"),
    Option("extra_body", _JsonObject(), None, "more fields for the body of each request"),
)
"""What shapes a reply: sent only when given, and fixed for the life of a run."""

CONNECTION = OptionSet(
    Option("base_url", _Text(), None, "the endpoint, with its /v1 (default: $OPENAI_BASE_URL)"),
    Option("api_key_env", _Text(), None, "the variable with the key (default: OPENAI_API_KEY)"),
    Option("timeout", Number(0.001, 10**6), 1800, "seconds to wait for one reply"),
    Option("retries", Integer(0, 100), 4, "further tries after a passing fault"),
)
"""How the model is reached, which may change when a run is resumed."""
