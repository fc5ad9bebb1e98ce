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

# What Excel and Notepad save, most particular first: much Western text is also valid GB18030.
_WINDOWS = ["gb2312", "cp1252", "gb18030"]
# Pairs of bytes that say nothing of an encoding, and would drown the few that do.
_PLAIN_ASCII = rb"(?<=[\x01-\x7f]{3})(?:[\x01-\x7f]{2})+(?=[\x01-\x7f]{3})"
_SAMPLE_BYTES = 2**16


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
            sample = _sample(raw)
        except OSError as error:
            raise InputError(f"cannot read {name}: {error.strerror}") from None
        used = _encoding_of(sample, encoding, may_guess)
        advice = (
            "save it as UTF-8" + ", or name its encoding where there is an --encoding" * may_guess
        )
        if used is None:
            raise InputError(f"the encoding of {name} cannot be told; {advice}")
        if used in _WINDOWS and not encoding:
            import logging

            logging.getLogger("maze_test").warning("%s is read as %s.", printable(name), used)
        text = io.TextIOWrapper(raw, encoding=used)
        stack.callback(text.detach)
        try:
            yield text
        except UnicodeDecodeError as error:
            byte, expected = error.object[error.start], used.removesuffix("-sig").upper()
            raise InputError(
                f"{name} is not {expected} text (byte {byte:#04x}); {advice}"
            ) from None


def _sample(raw: io.BufferedReader) -> bytes:
    """Peek at the first lines that are more than ASCII, or at what a pipe has sent."""
    if not raw.seekable():
        return raw.peek(_SAMPLE_BYTES)
    start = raw.tell()
    blocks = iter(lambda: raw.read(_SAMPLE_BYTES) + raw.readline(_SAMPLE_BYTES), b"")
    sample = next((block for block in blocks if not block.isascii() or 0 in block), b"")
    raw.seek(start)
    return sample[:-1] if 0 in sample and len(sample) % 2 else sample  # half a UTF-16 newline


def _encoding_of(sample: bytes, given: str | None, may_guess: bool) -> str | None:
    """Name a sample's encoding. The library is not asked about UTF-8, which it can misread."""
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(sample)
    faults = text.count("\ufffd") - sample.count("\ufffd".encode())
    is_damaged = not given and 2 * faults <= len(text) - len(text.encode("ascii", "ignore"))
    if (not faults or is_damaged) and 16 * sample.count(0) <= len(sample):  # or else UTF-16
        # ASCII from a pipe tells nothing of what is still to come.
        return given if given and sample and sample.isascii() else "utf-8-sig"
    from charset_normalizer import from_bytes

    narrow = _WINDOWS if may_guess and not given else []
    matches = from_bytes(
        re.sub(_PLAIN_ASCII, b"", sample),
        threshold=0.5,  # a map looks little like text
        cp_isolation=["utf_16", "utf_32", *(["utf_16_le", "utf_16_be"] if 0 in sample else narrow)],
    )
    fitting = [name for match in matches for name in match.could_be_from_charset]
    best = min(
        fitting, key=lambda name: _WINDOWS.index(name) if name in narrow else 0, default=given
    )
    return "gb18030" if best == "gb2312" else best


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
