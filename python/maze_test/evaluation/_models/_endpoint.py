"""A model behind an OpenAI-compatible endpoint: what is retried, and what stops a run."""

from __future__ import annotations

import asyncio
import logging
import re
import time
from collections.abc import Mapping
from concurrent.futures import Future
from functools import partial
from typing import Any

import tenacity

from maze_test.datasets import request_fields
from maze_test.evaluation._models._model import EndpointError, Model, in_background
from maze_test.evaluation._models._options import CONNECTION, Address, sent_options, sent_settings
from maze_test.evaluation._models._records import Failure, Question, Response
from maze_test.evaluation._models._refusals import RequestError
from maze_test.evaluation._models._requests import RequestForm, map_texts
from maze_test.evaluation._models._responses import read_completion
from maze_test.evaluation._models._transport import Transport
from maze_test.evaluation._settings import CONCURRENCY

_RETRYABLE = ("rate-limit", "server", "connection", "unreachable", "timeout", "bad-response")
_FIRST_BACKOFF, _LONGEST_BACKOFF = 0.5, 60.0
_LONGEST_RETRY_AFTER = 900
_YEAR = 365 * 86400
_NOTICES = {
    "needs-stream": "The endpoint serves this model only as a stream: using --stream.",
    "needs-responses": "The endpoint serves this model only at /responses: using --api responses.",
    "reasoning": "The endpoint refuses earlier turns' reasoning, so the model does not see it.",
    "store": "The endpoint refuses store=false, so it may keep these requests.",
}

_log = logging.getLogger("maze_test")


class Endpoint(Model):
    """A model at an endpoint. It retries by itself, since the client would miss some errors."""

    def __init__(self, model: str, options: Mapping[str, Any], concurrency: int | None) -> None:
        super().__init__()
        sent = sent_options(options)
        fields = request_fields(model, sent)
        given = CONNECTION.check({option.name: options.get(option.name) for option in CONNECTION})
        connection = CONNECTION.defaults() | given
        key_variable = connection["api_key_env"]
        self._address = Address(connection["base_url"], key_variable, options.get("headers"))
        self.settings = sent_settings(model, options)
        self.plan = {"baseUrl": self._address.shown_url}
        self.plan |= {name: connection[name] for name in ("api", "stream") if connection[name]}
        self.plan["sendReasoning"] = connection["send_reasoning"]
        self.concurrency = concurrency or CONCURRENCY.default
        self.checks_prompts = connection["check_prompt_tokens"]
        self._form = RequestForm(
            fields,
            system=sent.get("system"),
            tools="tools" in self.settings,
            api=connection["api"],
            stream=connection["stream"],
            left_out=frozenset(() if connection["send_reasoning"] else ("reasoning",)),
        )
        self._retries: int = connection["retries"]
        per_minute = connection["requests_per_minute"]
        self._spacing: float = 60 / per_minute if per_minute else 0.0
        self._transport = Transport(self._address, connection["timeout"], self._count_token)
        self._was_reached = False
        """Until the server has been reached, a failure to connect is not retried."""
        self._has_replied = False
        self._accepted: set[str] = set()
        """The extras, and `images`, that the endpoint has taken at least once."""
        self._next_start = 0.0
        """The time before which no request may start."""
        self._queue = asyncio.Lock()

    def ask(self, question: Question) -> Future[Response]:
        return in_background(self._ask(question))

    def close(self) -> None:
        in_background(self._transport.close()).result()

    def _count_token(self) -> None:
        self.streamed_tokens += 1

    async def _ask(self, question: Question) -> Response:
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception(self._is_retryable),
            stop=tenacity.stop_after_attempt(1 + self._retries),
            wait=_backoff,
            reraise=True,
        )
        starts: list[float] = []
        try:
            response: Response = await retrying(self._negotiate, question, starts)
        except RequestError as error:
            response = self._outcome(error)
        if question.forbids_reasoning and response.has_reasoning:
            raise EndpointError(
                f"{self.settings['model']!r} reasons before it replies, and these items ask for a "
                "direct answer. Turn reasoning off with --reasoning-effort none, or with the "
                "provider's switch in --extra-body, such as "
                '\'{"chat_template_kwargs": {"enable_thinking": false}}\'',
                cause="reasoning",
            )
        seconds = round(time.monotonic() - starts[-1], 3)
        return response.replace(seconds=seconds, attempts=len(starts))

    async def _negotiate(self, question: Question, starts: list[float]) -> Response:
        """Ask until the endpoint takes the request's form, which uses up no retry.

        The time at which each request starts is added to `starts`.
        """
        dropped: list[str] = []
        while True:
            await self._wait_to_start()
            starts.append(time.monotonic())
            form = self._form.without(*dropped)
            try:
                response = await self._post(form, question)
                break
            except RequestError as error:
                self._was_reached |= error.kind != "unreachable"
                self._stop_if_images_refused(question, error)
                self._pause_as_asked(error)
                if form.adapted_to(error.kind) != form:
                    self._adopt(self._form.adapted_to(error.kind), error.kind)
                elif extra := _refused_extra(form, question, error):
                    dropped.append(extra)
                elif question.turns and _leaves_no_room(form.limit, error):
                    dropped.append("limit")  # the rest of the context is then a lower one
                else:
                    raise
        self._was_reached = self._has_replied = True
        self._accepted.update(form.extras(question), ["images"] if question.has_images else [])
        # What it has taken before was refused for this question alone.
        for extra in set(dropped) - self._accepted - {"limit"}:
            self._adopt(self._form.without(extra), extra)
        return response

    async def _wait_to_start(self) -> None:
        async with self._queue:  # first come, first served
            while (pause := self._next_start - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            self._next_start = time.monotonic() + self._spacing

    async def _post(self, form: RequestForm, question: Question) -> Response:
        body = form.body(question)
        try:
            completion = await self._transport.post(form.path, body)
            read = read_completion(completion, form.limit, form.tools, question.forbids_reasoning)
            response = self._stored(read, question)
        except RecursionError:
            raise RequestError("bad-response", "the response is nested too deeply") from None
        is_sent = "reasoning" in form.extras(question)
        if is_sent or any(turn.has_reasoning for turn in question.shown_whole):
            response = response.replace(reasoning_sent=is_sent)
        if error := response.error:
            raise RequestError(error.cause, error.message, response=response)
        return response

    def _stored(self, response: Response, question: Question) -> Response:
        """Hide the secrets in a response, and drop what no later turn needs."""
        item = question.item
        if not (response.tool_calls or item.multi_turn):
            response = response.replace(carried=None)
        hidden = partial(self._address.secrets.hidden, public=item.prompt)
        names = ("reply", "reasoning", "finish_reason", "served_model", "response_id")
        texts = {it: getattr(response, it) for it in (*names, "tool_calls", "carried")}
        return response.replace(**{it: map_texts(text, hidden) for it, text in texts.items()})

    def _adopt(self, form: RequestForm, reason: str) -> None:
        """Put every later question in this form, and tell the user if that matters."""
        if form != self._form and reason in _NOTICES:
            _log.warning(_NOTICES[reason])
        self._form = form

    def _stop_if_images_refused(self, question: Question, error: RequestError) -> None:
        if question.has_images and "images" not in self._accepted and error.refuses_images:
            message = self._address.secrets.one_line(error.message)
            raise EndpointError(
                f"{self.settings['model']!r} at {self._address.shown_url} cannot see images: use "
                f"a vision model, or a map in text ({message})",
                cause="images",
            )

    def _pause_as_asked(self, error: RequestError) -> None:
        """Hold every request back for the wait that an error names, since it is the account's."""
        if error.kind not in _RETRYABLE:
            return
        if error.wait > _LONGEST_RETRY_AFTER:
            wait = f"{error.wait:,.0f} s" if error.wait < _YEAR else "over a year"
            raise EndpointError(
                f"{self._address.shown_url} asks for a wait of {wait}; the same command resumes "
                f"the run later ({self._address.secrets.one_line(error.message)})"
            )
        self._next_start = max(self._next_start, time.monotonic() + error.wait)

    def _is_retryable(self, error: BaseException) -> bool:
        return isinstance(error, RequestError) and error.kind in _RETRYABLE and self._was_reached

    def _outcome(self, error: RequestError) -> Response:
        """Give what is recorded of a final error, or raise if every other item would meet it."""
        message = self._address.secrets.one_line(error.message)
        if error.kind == "max-tokens" and self._has_fitted(error.message):
            return Response(error=Failure("context", f"{message}; a lower --max-tokens may fit"))
        # Once the key has worked, a 403 is about the prompt.
        is_forbidden = self._has_replied and error.message.startswith("HTTP 403")
        problem = self._problem_of_the_run(error.kind)
        if problem and not (error.kind == "key" and is_forbidden):
            raise EndpointError(f"{problem} ({message})") from None
        return error.recorded(message)

    def _has_fitted(self, refusal: str) -> bool:
        """Check whether the refused token limit has fitted beside other prompts, on this server."""
        context = re.search(r"context length (?:is|of) (\d{1,12})", refusal)
        limit = self._form.limit
        if context is None or (isinstance(limit, int) and limit >= int(context[1])):
            return False
        return self._has_replied or self.resumes_replies

    def _problem_of_the_run(self, kind: str) -> str | None:
        """Word an error that stops the run. Any other kind gives None."""
        address, model = self._address, self.settings["model"]
        url, variable = address.shown_url, address.key_variable
        return {
            "key": f"{url} refused the key in {variable}"
            if address.key
            else f"{url} needs a key: set {variable}",
            "quota": f"the account at {url} has no credit or quota left",
            "not-found": f"{url} has no model {model!r}, or the base URL is wrong"
            + ("" if url.endswith("/v1") else "; most end in /v1")
            + ("" if self._form.is_chat else "; or it has no Responses API"),
            "needs-responses": f"{url} serves {model!r} only with --api responses",
            "max-tokens": f"the token limit is too large for {model!r}: lower --max-tokens",
            "unreachable": f"cannot connect to {url}; check the base URL and that the server is up",
        }.get(kind)


def _refused_extra(form: RequestForm, question: Question, error: RequestError) -> str | None:
    """Choose the extra to do without: one that the refusal names, or else each in turn."""
    extras = list(form.extras(question)) if error.kind == "rejected" else []
    named = [name for name in extras if re.search(rf"\b{name}", error.message)]
    # Whether requests are kept is not given up on a guess.
    return next(iter(named + [name for name in extras if name != "store"]), None)


def _leaves_no_room(limit: object, error: RequestError) -> bool:
    """Check whether the token limit is what does not fit, so that the context may not be full."""
    is_about_room = isinstance(limit, int) and error.kind in ("context", "max-tokens")
    return is_about_room and not error.response and bool(re.search(rf"\b{limit}\b", error.message))


def _backoff(state: tenacity.RetryCallState) -> float:
    """Give the seconds before a retry.

    After a rate limit that names no wait they grow faster, so that four retries outlast a minute.
    """
    error = state.outcome and state.outcome.exception()
    is_bare_429 = isinstance(error, RequestError) and error.kind == "rate-limit" and not error.wait
    first, growth = (2 * _FIRST_BACKOFF, 4) if is_bare_429 else (_FIRST_BACKOFF, 2)
    wait = tenacity.wait_exponential(first, _LONGEST_BACKOFF, growth)
    return wait(state) * tenacity.wait_random(0.8, 1)(state)
