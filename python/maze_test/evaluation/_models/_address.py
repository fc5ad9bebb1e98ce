"""Where an endpoint is and what opens it, with the secrets kept out of all that is written."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from maze_test.errors import OptionError

_LONGEST_MESSAGE = 500
# Shorter keys are placeholders such as EMPTY, and ordinary words would be hidden with them.
_SHORTEST_SECRET = 6
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


class Secrets:
    """Hides each secret, also where JSON or a URL has escaped some of its characters."""

    def __init__(self, secrets: Iterable[str]) -> None:
        long_enough = {secret for secret in secrets if len(secret) >= _SHORTEST_SECRET}
        self._patterns = {
            secret: re.compile("".join(map(_spellings, secret)))
            for secret in sorted(long_enough, key=len, reverse=True)
        }

    def hidden(self, text: str, public: str = "") -> str:
        """What the `public` prompt holds is no secret, and an answer may need that word."""
        for secret, pattern in self._patterns.items():
            if secret not in public:
                text = pattern.sub("[key]", text)
        return text

    def one_line(self, message: str) -> str:
        """An endpoint's words, short and without the key, which some repeat half masked."""
        words = self.hidden(message)[: 10 * _LONGEST_MESSAGE].split()
        line = " ".join("[key]" if "****" in word else word for word in words)
        return line if len(line) <= _LONGEST_MESSAGE else f"{line[:_LONGEST_MESSAGE]}..."


def _spellings(character: str) -> str:
    if character.isalnum():
        return character
    code = ord(character)
    return rf"(?:\\{{0,7}}(?:{re.escape(character)}|\\u(?i:{code:04x}))|%(?i:{code:02x}))"


class Address:
    def __init__(self, base_url: str | None, key_variable: str | None, headers: object) -> None:
        self.key_variable = key_variable or "OPENAI_API_KEY"
        self.key = read_key(key_variable)
        if key_variable and not self.key:
            raise OptionError("the variable that api-key-env names is not set; give its name only")
        self.headers = read_headers(headers)
        parts = urlsplit(_checked_url(base_url))
        path = re.sub(r"/(chat/completions|responses)$", "", parts.path.rstrip("/"))
        self.url = f"{parts.scheme}://{parts.netloc}{path}"
        self.shown_url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"
        self.query = dict(parse_qsl(parts.query))
        values = [*self.headers.values(), *self.query.values(), unquote(parts.password or "")]
        # A server repeats the token of `Bearer TOKEN` by itself.
        tokens = [value.rpartition(" ")[2] for value in self.headers.values()]
        self.secrets = Secrets([self.key, *values, *tokens])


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
    except ValueError:
        valid = False
    if not valid or not url.isprintable() or " " in url:
        raise OptionError(f"the base URL must be a whole http or https address, {example}")
    return url
