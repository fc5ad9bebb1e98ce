"""Opens text files as people save them: with a BOM or CRLF, in UTF-16, or in Excel's encodings."""

from __future__ import annotations

import codecs
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TextIO, cast

from maze_test._util.terminal import printable
from maze_test.errors import InputError, OptionError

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
    return "utf-8-sig" if head.startswith(codecs.BOM_UTF8) else "utf-8"


def _check_encoding(encoding: str | None) -> None:
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, TypeError, ValueError):
        raise OptionError(f"unknown encoding {encoding!r}: try cp1252 or gbk") from None


def _legacy_encoding(raw: io.BufferedReader, name: str, given: str | None) -> str | None:
    """The encoding of a text that is not UTF-8, if it is given or can be told."""
    if not raw.seekable():
        return given
    start, is_json = raw.tell(), re.match(rb"\s*(\[\s*)?\{", raw.peek(4096))
    if is_json and not given:
        return None
    sample = next((it for it in iter(lambda: raw.read(2**20), b"") if not it.isascii()), b"")
    sample += raw.read(2**20)
    is_all = not raw.read(1)
    raw.seek(start)
    if _decodes(sample, "utf-8", is_all):
        return None
    if given or not (guess := _guess(sample, is_all)):
        return given
    import logging

    logging.getLogger("maze_test").warning(
        "%s is read as %s; name any other encoding with --encoding.", printable(name), guess
    )
    return guess


def _guess(sample: bytes, is_all: bool) -> str | None:
    """Common Chinese characters are pairs of high bytes. Western text has them one at a time."""
    high = len(re.findall(rb"[\x80-\xff]", sample))
    pairs = len(re.findall(rb"[\xa1-\xd7][\xa1-\xfe]", sample))
    if pairs > 1 and 2 * pairs >= 0.9 * high and _decodes(sample, "gb18030", is_all):
        return "gb18030"
    alone = len(re.findall(rb"(?<![\x80-\xff])[\x80-\xff](?![\x80-\xff])", sample))
    return "cp1252" if alone >= 0.7 * high and _decodes(sample, "cp1252", is_all) else None


def _decodes(sample: bytes, encoding: str, is_all: bool) -> bool:
    try:
        codecs.getincrementaldecoder(encoding)().decode(sample, final=is_all)
    except UnicodeError:
        return False
    return True


@contextmanager
def open_text(
    path: str | os.PathLike[str], encoding: str | None = None, *, may_guess: bool = False
) -> Iterator[TextIO]:
    """Stream a file, or stdin for `-`, with every line end read as a newline.

    `encoding` is used only for a file that is not Unicode, so one flag can serve several files.
    `may_guess` is for a caller that takes an encoding: without one, Excel's are recognised.
    """
    _check_encoding(encoding)
    name = "standard input" if path == STDIN else os.fspath(path)
    with ExitStack() as stack:
        try:
            if path == STDIN:
                if sys.stdin is None:
                    raise InputError("cannot read standard input: it is closed")
                raw = cast("io.BufferedReader", sys.stdin.buffer)
            else:
                raw = stack.enter_context(open(path, "rb"))
            used = _encoding_of(raw.peek(4096)[:4096])
            if used == "utf-8" and (encoding or may_guess):
                used = _legacy_encoding(raw, name, encoding) or used
        except OSError as error:
            raise InputError(f"cannot read {name}: {error.strerror}") from None
        text = io.TextIOWrapper(raw, encoding=used)
        stack.callback(text.detach)
        try:
            yield text
        except UnicodeDecodeError as error:
            expected = used if used == encoding else "UTF-8 or UTF-16"
            advice = ", or name its encoding with --encoding" * (may_guess and not encoding)
            raise InputError(
                f"{name} is not {expected} text (byte {error.object[error.start]:#04x}); "
                f"save it as UTF-8{advice}"
            ) from None


def read_text(
    path: str | os.PathLike[str], limit: int = MAX_CHARACTERS, encoding: str | None = None
) -> str:
    """Read a whole file of at most `limit` characters."""
    pieces, length = [], 0
    with open_text(path, encoding) as file:
        while piece := file.read(2**20):
            pieces.append(piece)
            length += len(piece)
            if length > limit:
                raise InputError(f"{os.fspath(path)} is longer than {limit:,} characters")
    return "".join(pieces)
