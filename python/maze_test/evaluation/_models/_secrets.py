"""Where an endpoint is and what opens it, with the secrets kept out of all that is written."""

from __future__ import annotations

import base64
import html
import os
import re
from array import array
from collections.abc import Iterable, Iterator, Mapping
from itertools import compress
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from maze_test.errors import OptionError

_HIDDEN = "[key]"
_LONGEST_MESSAGE = 500
_SHORTEST_SECRET = 6
"""Shorter keys are placeholders such as EMPTY, and ordinary words would be hidden with them."""
_PIECE_IN_ERROR, _PIECE_IN_REPLY = 8, 16
"""So many of a secret's letters and digits in a row are hidden. A score hangs on a reply's words,
so there it takes more than chance can give."""
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_TOKEN = re.compile(r"(?:bearer|basic|token|\S+(?= +\S*\d)) +(\S+)", re.IGNORECASE)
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
        """For a model's text. What the `public` prompt holds is no secret, and may be an answer."""
        return self._without(self._in_replies, text, public)

    def hidden_in_error(self, message: str) -> str:
        return self._without(self._in_errors, message, "")

    def one_line(self, message: str) -> str:
        """An endpoint's words, short and without the key, which some repeat half masked."""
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
    """The ASCII letters and digits that a text stands for, in lower case."""
    for _ in range(_DEEPEST_ESCAPE):
        text, escapes = _ESCAPE.subn(_decoded, text)
        if not escapes:
            break
    return "".join(_LETTERS.findall(text)).lower()


def _places(text: str) -> tuple[array[int], array[int]]:
    """Where in the text each of its `_letters` starts, and where it ends."""
    edges = array("L", range(len(text) + 1))
    for _ in range(_DEEPEST_ESCAPE):
        is_edge = bytearray(b"\1" * len(edges))
        for escape in _ESCAPE.finditer(text):
            is_edge[escape.start() + 1 : escape.end()] = bytes(len(escape[0]) - 1)
        edges, text = array("L", compress(edges, is_edge)), _ESCAPE.sub(_decoded, text)
    is_letter = bytes(it.isascii() and it.isalnum() for it in text)
    return array("L", compress(edges, is_letter)), array("L", compress(edges[1:], is_letter))


def _decoded(escape: re.Match[str]) -> str:
    """Always one character."""
    if escape["hex"]:
        return chr(int(escape["hex"], 16))
    return html.unescape(escape["entity"] or "")[:1] or " "


def _in_base64(secret: str) -> Iterator[str]:
    """As in a Basic header. What stands before the secret shifts its encoding in three ways."""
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


class Address:
    """An endpoint's URL, key and headers. Only `shown_url` may be written."""

    def __init__(self, base_url: str | None, key_variable: str | None, headers: object) -> None:
        self.key_variable = key_variable or "OPENAI_API_KEY"
        self.key = read_key(key_variable)
        if key_variable and not self.key:
            raise OptionError("the variable that api-key-env names is not set; give its name only")
        self.headers = read_headers(headers)
        parts = urlsplit(_checked_url(base_url))
        path = re.sub(r"/(chat/completions|responses)$", "", parts.path.rstrip("/"))
        self.url = f"{parts.scheme}://{parts.netloc}{path}"
        self.query = dict(parse_qsl(parts.query))
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        login = [user, password, f"{user}:{password}"] if user or password else []
        self.secrets = Secrets(
            [self.key, *header_secrets(self.headers), *self.query.values(), *login]
        )
        host = parts.netloc.rpartition("@")[2]
        self.shown_url = f"{parts.scheme}://{host}{self.secrets.hidden(path)}"


def header_secrets(headers: Mapping[str, str]) -> list[str]:
    """The values, and the token of one such as `Bearer TOKEN`, which a server may repeat alone."""
    tokens = (match[1] for value in headers.values() if (match := _TOKEN.fullmatch(value)))
    return [*headers.values(), *tokens]


def read_key(variable: str | None) -> str:
    variable = variable or "OPENAI_API_KEY"
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise OptionError(f"the key in {variable} has a character that no HTTP header can carry")
    return key


def read_headers(given: Any) -> dict[str, str]:
    """From a mapping, or a list of `NAME=VALUE`. No message repeats what may be a value."""
    try:
        pairs = (
            given.items() if isinstance(given, Mapping) else (t.split("=", 1) for t in given or ())
        )
        headers = {str.strip(name): str.strip(value) for name, value in pairs}
    except (TypeError, ValueError, AttributeError):
        headers = {"": ""}
    for name, value in headers.items():
        if not value or not _HEADER_NAME.fullmatch(name):
            raise OptionError("a header is NAME=VALUE, or in Python headers={NAME: VALUE}")
        if name.lower() in ("content-length", "transfer-encoding"):
            raise OptionError(f"the header {name} follows from each request, so it cannot be set")
        if not (value.isascii() and value.isprintable()):
            raise OptionError(f"the header {name} has a character that no HTTP header can carry")
    return headers


def _checked_url(given: str | None) -> str:
    url = (given or os.environ.get("OPENAI_BASE_URL", "")).strip()
    example = "such as http://localhost:8000/v1 or https://api.openai.com/v1"
    if not url:
        raise OptionError(f"give the endpoint with --base-url (base_url in Python), {example}")
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        (parts.hostname or "").encode("idna")
        # A password with a bare / or # in it would be read, and shown, as part of the path.
        valid = valid and "@" not in parts.path + parts.fragment
    except ValueError:
        valid = False
    if not valid or not url.isprintable() or " " in url:
        raise OptionError(f"the base URL must be a whole http or https address, {example}")
    return url
