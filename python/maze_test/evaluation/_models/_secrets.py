"""Keeps keys, headers and logins out of all that is shown or stored."""

from __future__ import annotations

import base64
import html
import re
from array import array
from collections.abc import Iterable, Iterator
from itertools import compress

_HIDDEN = "[key]"
_LONGEST_MESSAGE = 500
_SHORTEST_SECRET = 6
"""Shorter keys are placeholders such as EMPTY, and ordinary words would be hidden with them."""
_PIECE_IN_ERROR, _PIECE_IN_REPLY = 8, 16
"""So many of a secret's letters and digits in a row are hidden. A score hangs on a reply's words,
so there it takes more than chance can give."""
_ESCAPE = re.compile(
    r"(?:%|\\{1,8}(?:u00|x))(?P<hex>[0-9a-fA-F]{2})"
    r"|(?P<entity>&(?:#[0-9]{1,7};?|#[xX][0-9a-fA-F]{1,6};?|[a-zA-Z]{2,16};))"
    r"|\\{1,8}[nrt]|</?[a-z]{1,8} ?/?>"  # a line break, or a tag such as <wbr>
)
_DEEPEST_ESCAPE = 5
_LETTERS = re.compile(r"[a-zA-Z0-9]+")


class Secrets:
    """Hides secrets in any spelling, whole or in part.

    Escaping, wrapping and cutting a secret all leave runs of its letters and digits in order. So a
    text is reduced to those, with its escapes decoded, and searched for pieces of each secret.
    """

    def __init__(self, secrets: Iterable[str]) -> None:
        long_enough = {secret for secret in secrets if len(secret) >= _SHORTEST_SECRET}
        self._secrets = sorted(long_enough, key=len, reverse=True)
        spelt = {_letters(it) for secret in self._secrets for it in (secret, *_in_base64(secret))}
        self._in_errors = _Pieces(spelt, _PIECE_IN_ERROR, shortest=_SHORTEST_SECRET)
        self._in_replies = _Pieces(spelt, _PIECE_IN_REPLY, shortest=12)

    def hidden(self, text: str, public: str = "") -> str:
        """Hide them in a model's text, but not what the `public` prompt holds, which is known."""
        return self._without(self._in_replies, text, public)

    def hidden_in_error(self, message: str) -> str:
        """Hide them in an error's message, where shorter pieces count."""
        return self._without(self._in_errors, message, "")

    def one_line(self, message: str) -> str:
        """Shorten an endpoint's message and hide them in it, also a key that it half masked."""
        words = self.hidden_in_error(message[: 20 * _LONGEST_MESSAGE]).split()
        line = " ".join(_HIDDEN if "****" in word else word for word in words)
        return line if len(line) <= _LONGEST_MESSAGE else f"{line[:_LONGEST_MESSAGE]}..."

    def _without(self, pieces: _Pieces, text: str, public: str) -> str:
        for secret in self._secrets:
            if secret not in public:
                text = text.replace(secret, _HIDDEN)
        letters = _letters(text) if self._secrets else ""
        if not (found := pieces.found_in(letters)):
            return text
        known, is_secret = _letters(public), bytearray(len(letters))
        for piece in found:
            for match in re.finditer(piece, "" if piece in known else letters):
                is_secret[match.start() : match.end()] = b"\1" * len(piece)
        starts, ends = _places(text)
        kept, end = [], 0
        for run in re.finditer(b"\1+", is_secret):
            kept.append(text[end : starts[run.start()]])
            end = ends[run.end() - 1]
        return _HIDDEN.join([*kept, text[end:]])


def _letters(text: str) -> str:
    """Reduce a text to the ASCII letters and digits that it stands for, in lower case."""
    for _ in range(_DEEPEST_ESCAPE):
        text, escapes = _ESCAPE.subn(_decoded, text)
        if not escapes:
            break
    return "".join(_LETTERS.findall(text)).lower()


def _places(text: str) -> tuple[array[int], array[int]]:
    """Find where in the text each of its `_letters` starts, and where it ends."""
    edges = array("L", range(len(text) + 1))
    for _ in range(_DEEPEST_ESCAPE):
        is_edge = bytearray(b"\1" * len(edges))
        for escape in _ESCAPE.finditer(text):
            is_edge[escape.start() + 1 : escape.end()] = bytes(len(escape[0]) - 1)
        edges, text = array("L", compress(edges, is_edge)), _ESCAPE.sub(_decoded, text)
    is_letter = bytes(it.isascii() and it.isalnum() for it in text)
    return array("L", compress(edges, is_letter)), array("L", compress(edges[1:], is_letter))


def _decoded(escape: re.Match[str]) -> str:
    """Decode an escape to exactly one character, which `_places` counts on."""
    if escape["hex"]:
        return chr(int(escape["hex"], 16))
    return html.unescape(escape["entity"] or "")[:1] or " "


def _in_base64(secret: str) -> Iterator[str]:
    """Encode a secret as a Basic header may: what stands before it shifts it in three ways."""
    raw = secret.encode(errors="replace")
    for start in range(3):
        yield base64.b64encode(raw[start : len(raw) - (len(raw) - start) % 3]).decode()


class _Pieces:
    """Every stretch of `length` in some texts. A shorter text counts whole, down to `shortest`."""

    def __init__(self, texts: set[str], length: int, shortest: int) -> None:
        long_enough = [text for text in texts if len(text) >= shortest]
        self._step = shortest // 2
        self._pieces, self._hints = (
            {text[at : at + n] for text in long_enough for at in range(max(1, len(text) - n + 1))}
            for n in (length, self._step)
        )

    def found_in(self, text: str) -> list[str]:
        # Any piece covers a whole step of the text, which spares most texts the slow search.
        steps = (text[at : at + self._step] for at in range(0, len(text), self._step))
        return [] if self._hints.isdisjoint(steps) else [it for it in self._pieces if it in text]
