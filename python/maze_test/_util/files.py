"""Opens text files as people save them: with a BOM or CRLF, in UTF-16, or in Excel's encodings."""

from __future__ import annotations

import codecs
import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import TextIO, cast

from maze_test._util.terminal import printable
from maze_test.errors import InputError, OptionError

STDIN = "-"
MAX_CHARACTERS = 128 * 2**20

_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# What Excel and Notepad save, by the name that finds it and the name that reads it. Much Western
# text is also valid GB18030, so Chinese is found by the common characters alone.
_WINDOWS = {"cp1252": "cp1252", "gb2312": "gb18030"}
_SAMPLE_BYTES = 2**20


@contextmanager
def open_text(
    path: str | os.PathLike[str], encoding: str | None = None, *, may_guess: bool = False
) -> Iterator[TextIO]:
    """Stream a file, or stdin for `-`, with every line end read as a newline.

    `encoding` is used only for a file that is not Unicode, so one flag can serve several files.
    Without one, `may_guess` also accepts the encodings of Western and Chinese Windows.
    """
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, TypeError, ValueError):
        raise OptionError(f"unknown encoding {encoding!r}: try cp1252 or gbk") from None
    name = "standard input" if path == STDIN else os.fspath(path)
    with ExitStack() as stack:
        try:
            if path != STDIN:
                raw = stack.enter_context(open(path, "rb"))
            elif sys.stdin is None:
                raise InputError("cannot read standard input: it is closed")
            else:
                raw = cast("io.BufferedReader", sys.stdin.buffer)
            used = _encoding_of(raw, encoding, may_guess)
        except OSError as error:
            raise InputError(f"cannot read {name}: {error.strerror}") from None
        if used in _WINDOWS.values() and not encoding:
            import logging

            logging.getLogger("maze_test").warning("%s is read as %s.", printable(name), used)
        text = io.TextIOWrapper(raw, encoding=used)
        stack.callback(text.detach)
        try:
            yield text
        except UnicodeDecodeError as error:
            raise InputError(
                f"{name} is not {encoding or 'UTF-8 or UTF-16'} text "
                f"(byte {error.object[error.start]:#04x}); save it as UTF-8"
                + ", or name its encoding where there is an --encoding"
                * may_guess
            ) from None


def _encoding_of(raw: io.BufferedReader, given: str | None, may_guess: bool) -> str:
    """Only what cannot be UTF-8 is guessed at, so a guess never spoils a good file."""
    sample = _sample(raw)
    if sample.startswith(_WIDE_MARKS) or 16 * sample.count(0) > len(sample):
        return _guess(sample, _WIDE, most_mess=1.0) or "utf-8-sig"
    if _is_utf8(sample) and (raw.seekable() or not sample.isascii()):  # a pipe has more to come
        return "utf-8-sig"
    if given or not may_guess or sample.isascii():
        return given or "utf-8-sig"
    telling = (line for line in sample.splitlines(keepends=True) if not line.isascii())
    return _WINDOWS.get(_guess(b"".join(islice(telling, 20)), [*_WINDOWS]), "utf-8-sig")


def _guess(sample: bytes, encodings: list[str], most_mess: float = 0.2) -> str:
    from charset_normalizer import from_bytes

    found = from_bytes(sample, threshold=most_mess, cp_isolation=encodings).best()
    return found.encoding if found else ""


def _sample(raw: io.BufferedReader) -> bytes:
    """The first lines that are more than ASCII, or what a pipe has sent. Nothing is used up."""
    if not raw.seekable():
        return raw.peek(_SAMPLE_BYTES)
    start = raw.tell()
    blocks = iter(lambda: raw.read(_SAMPLE_BYTES), b"")
    sample = next((block for block in blocks if not block.isascii() or 0 in block), b"")
    if rest_of_line := raw.readline(_SAMPLE_BYTES):
        sample += rest_of_line + bytes(-len(rest_of_line) % 4)  # a wide newline has zeros too
    raw.seek(start)
    return sample


def _is_utf8(sample: bytes) -> bool:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(sample)
    except UnicodeDecodeError:
        return False
    return True


def read_text(
    path: str | os.PathLike[str], limit: int = MAX_CHARACTERS, encoding: str | None = None
) -> str:
    """Read a whole file of at most `limit` characters."""
    pieces, length = [], 0
    with open_text(path, encoding, may_guess=True) as file:
        while piece := file.read(2**20):
            pieces.append(piece)
            length += len(piece)
            if length > limit:
                raise InputError(f"{os.fspath(path)} is longer than {limit:,} characters")
    return "".join(pieces)
