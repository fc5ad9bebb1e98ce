"""What a user says of an endpoint: its options, URL, key and headers. It needs no extra."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from maze_test.datasets import MODEL, SENT, Text
from maze_test.errors import OptionError
from maze_test.evaluation._models._requests import map_texts
from maze_test.evaluation._models._secrets import Secrets
from maze_test.task.options import Choice, Integer, Number, Option, OptionSet, Switch

TOOLS = Option("tools", Switch(), False, "have the model reply by calling a function, reply(text)")
CONNECTION = OptionSet(
    Option("base_url", Text(), None, "the endpoint, with its /v1 (default: $OPENAI_BASE_URL)"),
    Option("api_key_env", Text(), None, "the variable with the key (default: OPENAI_API_KEY)"),
    Option(
        "api",
        Choice("chat", "responses"),
        None,
        "which API to call; by default chat, or responses if the endpoint requires it",
    ),
    Option("stream", Switch(), False, "stream each reply, which keeps a slow connection open"),
    Option(
        "requests_per_minute", Number(0.01, 10**6), None, "rate limit; requests are spaced evenly"
    ),
    Option("timeout", Number(0.001, 10**6), 1800, "seconds to wait for one reply"),
    Option("retries", Integer(0, 100), 4, "number of retries after a transient error"),
    Option("send_reasoning", Switch(), True, "send earlier turns' reasoning back (default: true)"),
    Option(
        "check_prompt_tokens",
        Switch(),
        True,
        "count it as an error if token usage proves that a prompt was cut (default: true)",
    ),
)
"""How the model is reached, which may change when a run is resumed."""
ENDPOINT_KEYWORDS = (*(option.name for option in (*SENT, TOOLS, *CONNECTION)), "headers")

_KEY_VARIABLE = "OPENAI_API_KEY"
_HEADER_FORM = "a header is NAME=VALUE, or in Python headers={NAME: VALUE}"
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_TOKEN = re.compile(r"(?:bearer|basic|token|\S+(?= +\S*\d)) +(\S+)", re.IGNORECASE)


def sent_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Check those of the options that are sent with each request."""
    return SENT.check({option.name: options.get(option.name) for option in SENT})


def sent_settings(model: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """Give the model and the options that shape its replies, as a run file stores them."""
    sent, headers = sent_options(options), _read_headers(options.get("headers"))
    settings = {"model": MODEL.check(model)} | {SENT[name].json_key: sent[name] for name in sent}
    if "extraBody" in settings:
        key = _read_key(options.get("api_key_env") or _KEY_VARIABLE)
        secrets = Secrets([key, *_header_secrets(headers)])
        settings["extraBody"] = map_texts(sent["extra_body"], secrets.hidden)
    if not TOOLS.check(options.get("tools") or False):
        return settings
    if "tools" in settings.get("extraBody", ()):
        raise OptionError("extra-body cannot hold tools, which --tools already sets")
    return settings | {"tools": True}


class Address:
    """An endpoint's URL, key and headers. Only `shown_url` may be written."""

    def __init__(self, base_url: str | None, key_variable: str | None, headers: object) -> None:
        self.key_variable = key_variable or _KEY_VARIABLE
        self.key = _read_key(self.key_variable)
        if key_variable and not self.key:
            raise OptionError("the variable that api-key-env names is not set; give its name only")
        self.headers = _read_headers(headers)
        parts = urlsplit(_checked_url(base_url))
        path = re.sub(r"/(chat/completions|responses)$", "", parts.path.rstrip("/"))
        self.url = f"{parts.scheme}://{parts.netloc}{path}"
        self.query = dict(parse_qsl(parts.query))
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        login = [user, password, f"{user}:{password}"] if user or password else []
        self.secrets = Secrets(
            [self.key, *_header_secrets(self.headers), *self.query.values(), *login]
        )
        host = parts.netloc.rpartition("@")[2]
        self.shown_url = f"{parts.scheme}://{host}{self.secrets.hidden(path)}"


def _header_secrets(headers: Mapping[str, str]) -> list[str]:
    """List the values, and the token of each `Bearer TOKEN`, which a server may repeat alone."""
    tokens = (match[1] for value in headers.values() if (match := _TOKEN.fullmatch(value)))
    return [*headers.values(), *tokens]


def _read_key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise OptionError(f"the key in {variable} has a character that no HTTP header can carry")
    return key


def _read_headers(given: Any) -> dict[str, str]:
    """Read a mapping, or a list of `NAME=VALUE`. No message repeats what may be a value."""
    try:
        pairs = (
            given.items() if isinstance(given, Mapping) else (t.split("=", 1) for t in given or ())
        )
        headers = {str.strip(name): str.strip(value) for name, value in pairs}
    except (TypeError, ValueError, AttributeError):
        raise OptionError(_HEADER_FORM) from None
    for name, value in headers.items():
        if not value or not _HEADER_NAME.fullmatch(name):
            raise OptionError(_HEADER_FORM)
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
