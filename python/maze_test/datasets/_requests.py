"""A chat request, as `eval` sends it and a batch file holds it, and that file's limits."""

from __future__ import annotations

import json
import logging
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from maze_test._util.disk import whole_file
from maze_test.errors import OptionError
from maze_test.task.options import Integer, Kind, Number, Option, OptionSet, describe

MOST_REQUESTS = 50_000
MOST_BYTES = 200_000_000
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")

_log = logging.getLogger("maze_test")


class Text(Kind):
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
    """Recover an argument's UTF-8, which an ASCII locale hands over as lone surrogates."""
    if any("\udc80" <= letter <= "\udcff" for letter in argument):
        with suppress(UnicodeError):
            return os.fsencode(argument).decode()
    return argument


MODEL = Option("model", Text(), None, "the model's name at the endpoint")
SENT = OptionSet(
    Option("system", Text(), None, "a system message to put before each prompt"),
    Option("max_tokens", Integer(1, 10**9), None, "the most tokens of a reply, reasoning included"),
    Option("temperature", Number(0, 100), None, "the sampling temperature"),
    Option("reasoning_effort", Text(), None, "low, medium, high or any level the endpoint has"),
    Option("extra_body", _JsonObject(), None, "more fields for the body of each request"),
)
"""What shapes a reply: sent only when given, and fixed for the life of a run."""


def request_fields(model: str | None, sent: Mapping[str, Any]) -> dict[str, Any]:
    """Build all of a request's body but its messages, from the checked `SENT` options."""
    body = {} if model is None else {"model": MODEL.check(model)}
    body |= {name: value for name, value in sent.items() if name not in ("system", "extra_body")}
    for name, value in sent.get("extra_body", {}).items():
        if name in body or name == "messages":
            raise OptionError(f"extra-body cannot hold {describe(name)}, which is already set")
        if (name == "stream" and value) or (name == "n" and value != 1):
            raise OptionError(f"extra-body cannot set {name}: a request gets one whole reply")
        body[name] = value
    fields: dict[str, Any] = json.loads(encodable(json.dumps(body, ensure_ascii=False)))
    return fields


def encodable(text: str) -> str:
    """Replace lone surrogates, which UTF-8 cannot encode."""
    return text if text.isascii() else _LONE_SURROGATE.sub("\ufffd", text)


def batch_limits() -> str:
    return f"OpenAI takes up to {MOST_REQUESTS:,} requests and {MOST_BYTES // 10**6} MB a file"


def split_beside(path: Path, overwrite: bool) -> None:
    """Copy a file that is past the limits into numbered ones. It stays, since it was asked for."""
    if len(counts := requests_per_file(path)) < 2:
        return
    total = str(len(counts))
    numbers = (f"{number:0{len(total)}}" for number in range(1, len(counts) + 1))
    pieces = [path.with_stem(f"{path.stem}-{number}-of-{total}") for number in numbers]
    if not overwrite and (taken := next(filter(Path.exists, pieces), None)):
        _log.warning("%s, but %s is not split, since %s exists.", batch_limits(), path, taken)
        return
    with open(path, "rb") as lines:
        for piece, count in zip(pieces, counts, strict=True):
            with whole_file(piece) as file:
                file.writelines(islice(lines, count))
    _log.warning(
        "%s, so upload %s to %s, which together hold the requests of %s.",
        *(batch_limits(), pieces[0], pieces[-1].name, path.name),
    )


def requests_per_file(path: Path) -> list[int]:
    """Count the requests of each file, were `path` split to keep within the limits."""
    counts: list[int] = []
    room = 0
    with open(path, "rb") as lines:
        for length in map(len, lines):
            if length > room or counts[-1] == MOST_REQUESTS:
                counts.append(0)
                room = MOST_BYTES
            counts[-1] += 1
            room -= length
    return counts
