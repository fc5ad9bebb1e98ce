"""Results go to stdout and messages to stderr, as UTF-8 that a terminal cannot mistake."""

import io
import json
import sys
from itertools import islice
from typing import Any

from maze_test._util.terminal import printable


def use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr)


def print_json(value: Any) -> None:
    """In batches, since a long trace joined whole takes many times its own memory."""
    parts = json.JSONEncoder(indent=2, ensure_ascii=False, allow_nan=False).iterencode(value)
    while batch := "".join(islice(parts, 10_000)):
        sys.stdout.write(printable(batch))
    print()
