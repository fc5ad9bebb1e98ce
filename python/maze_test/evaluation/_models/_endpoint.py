"""A model behind an OpenAI-compatible endpoint: what is retried, and what stops a run."""

from __future__ import annotations

import asyncio
import logging
import re
import time
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from maze_test._util.extras import require_extra
from maze_test.datasets import MODEL, SENT, Text, request_fields
from maze_test.errors import OptionError
from maze_test.evaluation._models._model import EndpointError, FunctionModel, Model, in_background
from maze_test.evaluation._models._records import Failure, Question, Response
from maze_test.evaluation._models._refusals import RequestError
from maze_test.evaluation._models._requests import RequestForm, map_texts
from maze_test.evaluation._models._responses import read_completion
from maze_test.evaluation._models._secrets import (
    Address,
    Secrets,
    header_secrets,
    read_headers,
    read_key,
)
from maze_test.evaluation._models._transport import Transport
from maze_test.evaluation._settings import CONCURRENCY
from maze_test.task.options import Choice, Integer, Number, Option, OptionSet, Switch, describe

if TYPE_CHECKING:
    from tenacity import RetryCallState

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
NO_DESCRIPTORS = (
    "this process has run out of file descriptors: lower --concurrency, or raise the limit with "
    "ulimit -n; the same command resumes the run"
)

_RETRYABLE = ("rate-limit", "server", "connection", "unreachable", "timeout", "bad-response")
_FIRST_BACKOFF, _LONGEST_BACKOFF = 0.5, 60.0
_LONGEST_RETRY_AFTER = 900
_YEAR = 365 * 86400
_SWITCHES = {
    "needs-stream": "The endpoint serves this model only as a stream: using --stream.",
    "needs-responses": "The endpoint serves this model only at /responses: using --api responses.",
    "reasoning": "The endpoint refuses earlier turns' reasoning, so the model does not see it.",
    "store": "The endpoint refuses store=false, so it may keep these requests.",
}

_log = logging.getLogger("maze_test")


def make_model(
    model: object, name: str | None, concurrency: int | None, options: Mapping[str, Any]
) -> Model:
    """`options` holds the `ENDPOINT_KEYWORDS` that were given, and may hold others."""
    concurrency = None if concurrency is None else CONCURRENCY.check(concurrency)
    if isinstance(model, str):
        if name is not None:
            raise OptionError("name is for a function; an endpoint's model has its own")
        return Endpoint(model, options, concurrency)
    if not callable(model):
        raise OptionError(f"the model is a function or a model's name, not {describe(model)}")
    if given := [key for key in ENDPOINT_KEYWORDS if options.get(key) is not None]:
        raise OptionError(f"{given[0]} is for an endpoint; a function gets only the prompt")
    return FunctionModel(model, None if name is None else MODEL.check(name, "name"), concurrency)


def sent_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return SENT.check({option.name: options.get(option.name) for option in SENT})


def sent_settings(model: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """The model and the options that shape its replies, as a run file stores them."""
    sent, headers = sent_options(options), read_headers(options.get("headers"))
    settings = {"model": MODEL.check(model)} | {SENT[name].json_key: sent[name] for name in sent}
    if "extraBody" in settings:
        secrets = Secrets([read_key(options.get("api_key_env")), *header_secrets(headers)])
        settings["extraBody"] = map_texts(sent["extra_body"], secrets.hidden)
    if not TOOLS.check(options.get("tools") or False):
        return settings
    if "tools" in settings.get("extraBody", ()):
        raise OptionError("extra-body cannot hold tools, which --tools already sets")
    return settings | {"tools": True}


@dataclass
class _Pending:
    """A question in flight, with the number of requests sent for it and when the last began."""

    question: Question
    attempts: int = 0
    start: float = 0.0


class Endpoint(Model):
    """A model at an endpoint. It retries by itself, since the client would miss some errors."""

    def __init__(self, model: str, options: Mapping[str, Any], concurrency: int | None) -> None:
        require_extra("eval", "evaluating a model at an endpoint", "openai", "tenacity")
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
        self._transport = Transport(self._address, connection["timeout"])
        self._was_reached = self._has_replied = False
        self._accepted: set[str] = set()
        """The extras, and `images`, that the endpoint has taken at least once."""
        self._next_start = 0.0
        self._queue = asyncio.Lock()

    @property
    def streamed_tokens(self) -> int:
        return self._transport.streamed_tokens

    def ask(self, question: Question) -> Future[Response]:
        return in_background(self._ask(_Pending(question)))

    def close(self) -> None:
        in_background(self._transport.close()).result()

    async def _ask(self, pending: _Pending) -> Response:
        from tenacity import AsyncRetrying, retry_if_exception, stop_after_attempt

        retrying = AsyncRetrying(
            retry=retry_if_exception(self._is_retryable),
            stop=stop_after_attempt(1 + self._retries),
            wait=_backoff,
            reraise=True,
        )
        try:
            response: Response = await retrying(self._negotiate, pending)
        except RequestError as error:
            response = self._outcome(error)
        if pending.question.forbids_reasoning and response.has_reasoning:
            raise EndpointError(
                f"{self.settings['model']!r} reasons before it replies, and these items ask for a "
                "direct answer. Turn reasoning off with --reasoning-effort none, or with the "
                "provider's switch in --extra-body, such as "
                '\'{"chat_template_kwargs": {"enable_thinking": false}}\'',
                cause="reasoning",
            )
        seconds = round(time.monotonic() - pending.start, 3)
        return response.replace(seconds=seconds, attempts=pending.attempts)

    async def _negotiate(self, pending: _Pending) -> Response:
        """Asks until the endpoint takes the request's form, which uses up no retry."""
        question, dropped = pending.question, list[str]()
        while True:
            await self._wait_to_start()
            pending.attempts, pending.start = pending.attempts + 1, time.monotonic()
            form = self._form.without(*dropped)
            try:
                response = await self._post(form, question)
            except RequestError as error:
                self._was_reached |= error.kind != "unreachable"
                self._stop_if_images_refused(question, error)
                if form.adapted_to(error.kind) != form:
                    self._switch(self._form.adapted_to(error.kind), error.kind)
                elif extra := _refused_extra(form, question, error):
                    dropped.append(extra)
                else:
                    raise
                continue
            self._was_reached = self._has_replied = True
            self._accepted.update(form.extras(question), ["images"] if question.has_images else [])
            # What it has taken before was refused for this question alone.
            for extra in set(dropped) - self._accepted:
                self._switch(self._form.without(extra), extra)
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
        """The response to store: with secrets hidden, and without what no later turn needs."""
        item = question.item
        if not (response.tool_calls or item.multi_turn):
            response = response.replace(carried=None)
        hidden = partial(self._address.secrets.hidden, public=item.prompt)
        names = ("reply", "reasoning", "finish_reason", "served_model", "response_id")
        texts = {it: getattr(response, it) for it in (*names, "tool_calls", "carried")}
        return response.replace(**{it: map_texts(text, hidden) for it, text in texts.items()})

    def _switch(self, form: RequestForm, reason: str) -> None:
        if form != self._form and reason in _SWITCHES:
            _log.warning(_SWITCHES[reason])
        self._form = form

    def _stop_if_images_refused(self, question: Question, error: RequestError) -> None:
        if question.has_images and "images" not in self._accepted and error.refuses_images:
            message = self._address.secrets.one_line(error.message)
            raise EndpointError(
                f"{self.settings['model']!r} at {self._address.shown_url} cannot see images: use "
                f"a vision model, or a map in text ({message})",
                cause="images",
            )

    def _is_retryable(self, error: BaseException) -> bool:
        if not isinstance(error, RequestError) or error.kind not in _RETRYABLE:
            return False
        if error.wait > _LONGEST_RETRY_AFTER:
            wait = f"{error.wait:,.0f} s" if error.wait < _YEAR else "over a year"
            raise EndpointError(
                f"{self._address.shown_url} asks for a wait of {wait}; the same command resumes "
                f"the run later ({self._address.secrets.one_line(error.message)})"
            )
        # A rate limit is the account's, so every request waits.
        self._next_start = max(self._next_start, time.monotonic() + error.wait)
        return self._was_reached

    def _outcome(self, error: RequestError) -> Response:
        """What is recorded for the item. Raises where every other item would meet the same."""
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
        """Whether the refused token limit has fitted beside other prompts, on this server."""
        context = re.search(r"context length (?:is|of) (\d{1,12})", refusal)
        limit = self._form.limit
        if context is None or (isinstance(limit, int) and limit >= int(context[1])):
            return False
        return self._has_replied or self.resumes_replies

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
            + ("" if self._form.is_chat else "; or it has no Responses API"),
            "needs-responses": f"{url} serves {model!r} only with --api responses",
            "max-tokens": f"the token limit is too large for {model!r}: lower --max-tokens",
            "unreachable": f"cannot connect to {url}; check the base URL and that the server is up",
            "no-descriptors": NO_DESCRIPTORS,
        }.get(kind)


def _refused_extra(form: RequestForm, question: Question, error: RequestError) -> str | None:
    """The extra to do without: one that the refusal names, or else each in turn."""
    extras = list(form.extras(question)) if error.kind == "rejected" else []
    named = [name for name in extras if re.search(rf"\b{name}", error.message)]
    # Whether requests are kept is not given up on a guess.
    return next(iter(named + [name for name in extras if name != "store"]), None)


def _backoff(state: RetryCallState) -> float:
    """The seconds before a retry. Four after a rate limit with no stated wait pass a minute."""
    from tenacity import wait_exponential, wait_random

    error = state.outcome and state.outcome.exception()
    is_bare_429 = isinstance(error, RequestError) and error.kind == "rate-limit" and not error.wait
    first, growth = (2 * _FIRST_BACKOFF, 4) if is_bare_429 else (_FIRST_BACKOFF, 2)
    wait = wait_exponential(first, _LONGEST_BACKOFF, growth)
    return wait(state) * wait_random(0.8, 1)(state)
