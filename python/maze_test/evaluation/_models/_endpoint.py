"""A model behind an OpenAI-compatible endpoint: what is sent, what is retried, what stops a run."""

from __future__ import annotations

import asyncio
import json
import os
import random
import time
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import replace
from importlib import import_module
from ssl import SSLContext
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlsplit

from maze_test._util.extras import require_extra
from maze_test.datasets import encodable, request_fields
from maze_test.errors import OptionError
from maze_test.evaluation._models._completions import Fault, http_fault, read_completion
from maze_test.evaluation._models._model import EndpointError, in_background
from maze_test.evaluation._models._response import Failure, Response
from maze_test.evaluation._settings import CONCURRENCY, CONNECTION, MODEL, SENT

if TYPE_CHECKING:
    from openai import AsyncOpenAI

_PASSING = ("rate-limit", "server", "connection", "unreachable", "timeout", "bad-response")
_FIRST_BACKOFF, _LONGEST_BACKOFF = 0.5, 60.0
_LONGEST_RETRY_AFTER = 900
_CONNECT_SECONDS = 10.0
_REQUESTS_A_CLIENT = 8
"""A client's cost for each request grows with its connections, so the load is spread."""
_LONGEST_MESSAGE = 500
# Shorter keys are placeholders such as EMPTY, and ordinary words would be hidden with them.
_SHORTEST_SECRET = 6


def sent_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return SENT.check({option.name: options.get(option.name) for option in SENT})


def sent_settings(model: str, sent: Mapping[str, Any], key_variable: str | None) -> dict[str, Any]:
    """The model and the checked `SENT` options, as a run file stores them."""
    settings = {"model": MODEL.check(model)} | {SENT[name].json_key: sent[name] for name in sent}
    key = _key(key_variable)
    if "extraBody" in settings and len(key) >= _SHORTEST_SECRET:
        settings["extraBody"] = json.loads(json.dumps(sent["extra_body"]).replace(key, "[key]"))
    return settings


class Endpoint:
    """Asks through the official client, with retries of our own: its would miss several faults."""

    def __init__(self, model: str, options: Mapping[str, Any], concurrency: int | None) -> None:
        require_extra("eval", "evaluating a model at an endpoint", "openai")
        sent = sent_options(options)
        given = CONNECTION.check({option.name: options.get(option.name) for option in CONNECTION})
        connection = CONNECTION.defaults() | given
        self._key_variable: str = connection["api_key_env"] or "OPENAI_API_KEY"
        self._key = _key(self._key_variable)
        if connection["api_key_env"] and not self._key:
            raise OptionError("the variable that api-key-env names is not set; give its name only")
        self._url, self._query, self._shown_url = _split_url(connection["base_url"])
        self._timeout: float = connection["timeout"]
        self._retries: int = connection["retries"]
        self._system = sent.get("system")
        self._body = request_fields(MODEL.check(model), sent)
        self._tls = _default_tls()
        self._clients = [self._connect()]
        self._free_places = self._clients * _REQUESTS_A_CLIENT
        self._heard = self._replied = False
        self._paused_until = 0.0
        self._posts: set[asyncio.Task[bytes]] = set()
        self.settings = sent_settings(model, sent, self._key_variable)
        self.plan: dict[str, Any] = {"baseUrl": self._shown_url}
        self.concurrency: int = concurrency or CONCURRENCY.default

    def ask(self, prompt: str) -> Future[Response]:
        return in_background(self._ask(prompt))

    def close(self) -> None:
        in_background(self._close()).result()

    async def _close(self) -> None:
        # The HTTP library can swallow a cancellation while it connects, so it is repeated.
        while self._posts:
            for post in self._posts:
                post.cancel()
            await asyncio.wait(self._posts, timeout=0.05)
        for client in self._clients:
            await client.close()

    def _connect(self) -> AsyncOpenAI:
        import openai

        return openai.AsyncOpenAI(
            base_url=self._url,
            default_query=self._query,
            api_key=self._key or "none",  # the client insists on one; a local server ignores it
            max_retries=0,
            timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=openai.DefaultAsyncHttpxClient(verify=self._tls),
        )

    async def _ask(self, prompt: str) -> Response:
        turns = [("system", self._system)] if self._system else []
        messages = [
            {"role": role, "content": encodable(text)} for role, text in [*turns, ("user", prompt)]
        ]
        attempts = 0
        while True:
            while (pause := self._paused_until - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            attempts += 1
            start, body = time.monotonic(), self._body | {"messages": messages}
            try:
                response = await self._try(body)
                self._heard = self._replied = True
            except Fault as fault:
                self._heard |= fault.trouble != "unreachable"
                if self._renamed_the_token_limit(body, fault):
                    continue
                if self._will_retry(fault, attempts):
                    backoff = min(_FIRST_BACKOFF * 2 ** (attempts - 1), _LONGEST_BACKOFF)
                    await asyncio.sleep(backoff * random.uniform(0.75, 1))
                    continue
                response = Response(error=self._failure(fault))
            return replace(response, seconds=round(time.monotonic() - start, 3), attempts=attempts)

    async def _try(self, body: dict[str, Any]) -> Response:
        import openai

        if not self._free_places:
            self._clients.append(self._connect())
            self._free_places = self._clients[-1:] * _REQUESTS_A_CLIENT
        client = self._free_places.pop()
        # The typed call would raise on, or drop, the odd shapes that must be told apart.
        post = asyncio.create_task(client.post("/chat/completions", body=body, cast_to=bytes))
        self._posts.add(post)
        post.add_done_callback(self._forget)
        try:
            # The client's own timeout is for each read, which a trickle of spaces never reaches.
            done, _ = await asyncio.wait([post], timeout=self._timeout)
            if not done:
                raise Fault("timeout", f"no reply within {self._timeout:g} s")
            return read_completion(post.result())
        except openai.APIStatusError as error:
            answer = error.response
            raise http_fault(answer.status_code, answer.headers, answer.content) from None
        except openai.APIConnectionError as error:
            # By name, because each major of the client has an HTTP library of its own.
            name = type(error.__cause__).__name__
            unreachable = name in ("ConnectError", "ConnectTimeout", "ProxyError")
            detail = str(error.__cause__ or "") or name
            raise Fault("unreachable" if unreachable else "connection", detail) from None
        finally:
            post.cancel()
            self._free_places.append(client)

    def _forget(self, post: asyncio.Task[bytes]) -> None:
        self._posts.discard(post)
        if not post.cancelled():
            post.exception()  # or asyncio would print it, for a request that was given up

    def _renamed_the_token_limit(self, body: dict[str, Any], fault: Fault) -> bool:
        """Every local server obeys `max_tokens`; OpenAI's reasoning models ask for another name."""
        asked = fault.trouble == "rejected" and "max_completion_tokens" in fault.message
        if asked and "max_tokens" in self._body:
            self._body["max_completion_tokens"] = self._body.pop("max_tokens")
        return asked and "max_tokens" in body

    def _will_retry(self, fault: Fault, attempts: int) -> bool:
        if fault.trouble not in _PASSING or (fault.trouble == "unreachable" and not self._heard):
            return False
        if fault.wait > _LONGEST_RETRY_AFTER:
            raise EndpointError(
                f"{self._shown_url} asks for a wait of {fault.wait:,.0f} s; run the same command "
                f"then, to resume ({self._shown(fault.message)})"
            )
        # A rate limit is the account's, so every request waits.
        self._paused_until = max(self._paused_until, time.monotonic() + fault.wait)
        return attempts <= self._retries

    def _failure(self, fault: Fault) -> Failure:
        """The item's error. Raises where every other item would meet the same."""
        url, message = self._shown_url, self._shown(fault.message)
        match fault.trouble:
            case "key" if self._replied and message.startswith("HTTP 403"):
                return Failure("rejected", message)  # the key works, so this is about the prompt
            case "key" if self._key:
                problem = f"{url} refused the key in {self._key_variable}"
            case "key":
                problem = f"{url} needs a key: set {self._key_variable}"
            case "quota":
                problem = f"the account at {url} has no credit or quota left"
            case "not-found":
                problem = f"{url} has no model {self._body['model']!r}, or the base URL is wrong"
                problem += "" if url.endswith("/v1") else "; most end in /v1"
            case "unreachable":
                problem = f"cannot connect to {url}; check the base URL and that the server is up"
            case cause:
                return Failure(cause, message)
        raise EndpointError(f"{problem} ({message})")

    def _shown(self, message: str) -> str:
        """An endpoint's words on one short line, without the key, which some repeat."""
        for secret in (self._key, *self._query.values()):
            if len(secret) >= _SHORTEST_SECRET:
                message = message.replace(secret, "[key]")
        words = message[: 10 * _LONGEST_MESSAGE].split()
        line = " ".join("[key]" if "****" in word else word for word in words)
        return line if len(line) <= _LONGEST_MESSAGE else f"{line[:_LONGEST_MESSAGE]}..."


def _default_tls() -> SSLContext:
    """What each client would make for itself, at 40 ms a time, in its major's HTTP library."""
    import openai

    library = openai.DefaultAsyncHttpxClient.__bases__[0].__module__.partition(".")[0]
    context: SSLContext = import_module(library).create_ssl_context()
    return context


def _key(variable: str | None) -> str:
    variable = variable or "OPENAI_API_KEY"
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise OptionError(f"the key in {variable} has a character that no HTTP header can carry")
    return key


def _split_url(given: str | None) -> tuple[str, dict[str, str], str]:
    """The URL to call, its query, and the URL without what may be secret."""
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
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    shown = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"
    return f"{parts.scheme}://{parts.netloc}{path}", dict(parse_qsl(parts.query)), shown
