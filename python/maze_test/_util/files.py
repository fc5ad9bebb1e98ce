"""Opens text files as people save them: with a BOM, CRLF, or in UTF-16 or UTF-32."""

from __future__ import annotations

import codecs
import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TextIO, cast

from maze_test.errors import InputError

STDIN = "-"
MAX_CHARACTERS = 128 * 2**20

# UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def _encoding_of(head: bytes) -> str:
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows by the zero byte beside each ASCII character.
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) * 16 > len(head) and min(even, odd) * 4 < max(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8-sig"


@contextmanager
def open_text(path: str | os.PathLike[str]) -> Iterator[TextIO]:
    """Stream a file, or stdin for `-`, with every line end read as a newline."""
    name = "standard input" if path == STDIN else os.fspath(path)
    with ExitStack() as stack:
        try:
            if path == STDIN:
                if sys.stdin is None:
                    raise InputError("cannot read standard input: it is closed")
                raw = cast("io.BufferedReader", sys.stdin.buffer)
            else:
                raw = stack.enter_context(open(path, "rb"))
            encoding = _encoding_of(raw.peek(4096)[:4096])
        except OSError as error:
            raise InputError(f"cannot read {name}: {error.strerror}") from None
        text = io.TextIOWrapper(raw, encoding=encoding)
        stack.callback(text.detach)
        try:
            yield text
        except UnicodeDecodeError as error:
            raise InputError(
                f"{name} is not UTF-8 or UTF-16 text (byte {error.object[error.start]:#04x}); "
                "save it as UTF-8"
            ) from None


def read_text(path: str | os.PathLike[str], limit: int = MAX_CHARACTERS) -> str:
    """Read a whole file of at most `limit` characters."""
    pieces, length = [], 0
    with open_text(path) as file:
        while piece := file.read(2**20):
            pieces.append(piece)
            length += len(piece)
            if length > limit:
                raise InputError(f"{os.fspath(path)} is longer than {limit:,} characters")
    return "".join(pieces)
