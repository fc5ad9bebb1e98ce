"""Results go to stdout and messages to stderr, as UTF-8 that a terminal cannot mistake."""

import io
import json
import os
import sys
from contextlib import suppress
from itertools import islice
from typing import Any, TextIO

from maze_test._util.terminal import printable


def prepare_streams() -> None:
    """Use UTF-8, and fill each closed descriptor, or the next file opened would take its place."""
    # Messages to a closed stderr vanish. Results to a closed stdout fail, as it is read-only.
    for descriptor, access in enumerate((os.O_RDONLY, os.O_RDONLY, os.O_WRONLY)):
        try:
            os.fstat(descriptor)
        except OSError:
            os.set_inheritable(os.open(os.devnull, access), True)
    for descriptor, name in ((1, "stdout"), (2, "stderr")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(descriptor, "w", encoding="utf-8", closefd=False))
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def flush_or_discard(stream: TextIO) -> None:
    """Flush a stream, or else drop its text, so that Python does not fail on it at exit."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def tell(message: str) -> None:
    """Print a message on stderr. If that fails, the work goes on."""
    with suppress(OSError):
        print(printable(message), file=sys.stderr)


def print_json(value: Any) -> None:
    """Print JSON in batches, since a long trace joined whole takes many times its own memory."""
    parts = json.JSONEncoder(indent=2, ensure_ascii=False, allow_nan=False).iterencode(value)
    while batch := "".join(islice(parts, 10_000)):
        sys.stdout.write(printable(batch))
    print()
