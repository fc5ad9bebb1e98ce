"""A model behind an OpenAI-compatible endpoint: what is retried, and what stops a run."""

from __future__ import annotations

import asyncio
import logging
import random
import time
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import replace
from typing import Any, cast, get_args

from maze_test._util.extras import require_extra
from maze_test.datasets import request_fields
from maze_test.evaluation._models._address import Address
from maze_test.evaluation._models._model import EndpointError, Model, Question, in_background
from maze_test.evaluation._models._refusals import RequestError
from maze_test.evaluation._models._requests import (
    RequestForm,
    messages_of,
    sent_options,
    sent_settings,
)
from maze_test.evaluation._models._response import Cause, Failure, Response
from maze_test.evaluation._models._transport import Transport
from maze_test.evaluation._settings import CONCURRENCY, CONNECTION

_RETRYABLE = ("rate-limit", "server", "connection", "unreachable", "timeout", "bad-response")
_FIRST_BACKOFF, _LONGEST_BACKOFF = 0.5, 60.0
_LONGEST_RETRY_AFTER = 900
_YEAR = 365 * 86400
_SWITCHES = {
    "needs-stream": "The endpoint serves this model only as a stream: using --stream.",
    "needs-responses": "The endpoint serves this model only at /responses: using --api responses.",
}

_log = logging.getLogger("maze_test")


class Endpoint(Model):
    """Has retries of its own, since the official client's would miss several kinds of error."""

    def __init__(self, model: str, options: Mapping[str, Any], concurrency: int | None) -> None:
        require_extra("eval", "evaluating a model at an endpoint", "openai")
        sent = sent_options(options)
        self._fields, self._system = request_fields(model, sent), sent.get("system")
        given = CONNECTION.check({option.name: options.get(option.name) for option in CONNECTION})
        connection = CONNECTION.defaults() | given
        key_variable = connection["api_key_env"]
        self._address = Address(connection["base_url"], key_variable, options.get("headers"))
        self.settings = sent_settings(model, options)
        self.plan = {"baseUrl": self._address.shown_url}
        self.plan |= {name: connection[name] for name in ("api", "stream") if connection[name]}
        self.concurrency = concurrency or CONCURRENCY.default
        self.checks_prompts = connection["check_prompt_tokens"]
        self._form = RequestForm(connection["api"], connection["stream"])
        self._retries: int = connection["retries"]
        per_minute = connection["requests_per_minute"]
        self._spacing: float = 60 / per_minute if per_minute else 0.0
        self._transport = Transport(self._address, connection["timeout"])
        self._was_reached = self._has_replied = False
        self._next_start = 0.0
        self._queue = asyncio.Lock()

    @property
    def streamed_tokens(self) -> int:
        return self._transport.streamed_tokens

    def ask(self, question: Question) -> Future[Response]:
        return in_background(self._ask(messages_of(question, self._system)))

    def close(self) -> None:
        in_background(self._transport.close()).result()

    async def _ask(self, messages: list[dict[str, str]]) -> Response:
        attempts = retries = 0
        while True:
            await self._wait_to_start()
            attempts += 1
            start, form = time.monotonic(), self._form
            body = form.body(self._fields, messages)
            try:
                response = self._cleaned(await self._transport.post(form.path, body), messages)
                self._was_reached = self._has_replied = True
            except RequestError as error:
                self._was_reached |= error.kind != "unreachable"
                if form.mended(error.kind).body(self._fields, messages) != body:
                    self._switch(error.kind)
                    continue
                if self._is_retryable(error) and retries < self._retries:
                    await asyncio.sleep(_backoff(error, retries))
                    retries += 1
                    continue
                response = self._outcome(error)
            return replace(response, seconds=round(time.monotonic() - start, 3), attempts=attempts)

    async def _wait_to_start(self) -> None:
        async with self._queue:  # first come, first served
            while (pause := self._next_start - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            self._next_start = time.monotonic() + self._spacing

    def _cleaned(self, response: Response, messages: list[dict[str, str]]) -> Response:
        """A gateway may repeat the request's headers in any text of a reply."""
        texts: dict[str, Any] = {
            name: self._address.secrets.hidden(text, public=messages[0]["content"])
            for name in ("reply", "reasoning", "finish_reason", "served_model")
            if (text := getattr(response, name))
        }
        return replace(response, **texts)

    def _switch(self, refusal: str) -> None:
        form = self._form.mended(refusal)
        if form != self._form and refusal in _SWITCHES:
            _log.warning(_SWITCHES[refusal])
        self._form = form

    def _is_retryable(self, error: RequestError) -> bool:
        if error.kind not in _RETRYABLE or (error.kind == "unreachable" and not self._was_reached):
            return False
        if error.wait > _LONGEST_RETRY_AFTER:
            wait = f"{error.wait:,.0f} s" if error.wait < _YEAR else "over a year"
            raise EndpointError(
                f"{self._address.shown_url} asks for a wait of {wait}; the same command resumes "
                f"the run later ({self._address.secrets.one_line(error.message)})"
            )
        # A rate limit is the account's, so every request waits.
        self._next_start = max(self._next_start, time.monotonic() + error.wait)
        return True

    def _outcome(self, error: RequestError) -> Response:
        """What is recorded for the item. Raises where every other item would meet the same."""
        kind, message = error.kind, self._address.secrets.one_line(error.message)
        if kind == "truncated":
            return Response(finish_reason="length")
        if kind == "max-tokens" and (self._has_replied or self.resumes_replies):
            # Other prompts left room for the limit, so this one is too long.
            return Response(error=Failure("context", f"{message}; a lower --max-tokens may fit"))
        if kind == "key" and self._has_replied and message.startswith("HTTP 403"):
            kind = "rejected"  # the key works, so this is about the prompt
        if problem := self._problem_of_the_run(kind):
            raise EndpointError(f"{problem} ({message})")
        if kind not in get_args(Cause):
            kind = "bad-response" if kind == "too-large" else "rejected"
        return Response(error=Failure(cast("Cause", kind), message))

    def _problem_of_the_run(self, kind: str) -> str | None:
        address, model = self._address, self.settings["model"]
        url, variable = address.shown_url, address.key_variable
        return {
            "key": f"{url} refused the key in {variable}"
            if address.key
            else f"{url} needs a key: set {variable}",
            "quota": f"the account at {url} has no credit or quota left",
            "not-found": f"{url} has no model {model!r}, or the base URL is wrong"
            + ("" if url.endswith("/v1") else "; most end in /v1")
            + ("; or it has no Responses API" if self._form.api == "responses" else ""),
            "needs-responses": f"{url} serves {model!r} only with --api responses",
            "max-tokens": f"the token limit is too large for {model!r}: lower --max-tokens",
            "unreachable": f"cannot connect to {url}; check the base URL and that the server is up",
            "no-descriptors": "this process has run out of file descriptors: lower --concurrency, "
            "or raise the limit with ulimit -n; the same command resumes the run",
        }.get(kind)


def _backoff(error: RequestError, retries: int) -> float:
    """Four retries of a rate limit that names no wait outlast a window of one minute."""
    is_blind = error.kind == "rate-limit" and not error.wait
    doublings = 2 * retries + 1 if is_blind else retries
    return min(_FIRST_BACKOFF * 2.0**doublings, _LONGEST_BACKOFF) * random.uniform(0.8, 1)
