"""The one table of what providers' errors mean. Their wording drifts, so a code comes first."""

from __future__ import annotations

import math
import re
import time
from collections.abc import Container, Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Literal, cast, get_args

from maze_test.evaluation._models._records import Cause, Failure, Response

Refusal = Literal[
    # About one prompt.
    "truncated",
    "context",
    "content-filter",
    "rejected",
    # Transient.
    "rate-limit",
    "server",
    # About every request of a run.
    "key",
    "quota",
    "not-found",
    "max-tokens",
    # The same request would be served in another form.
    "needs-stream",
    "needs-responses",
    "needs-max-completion-tokens",
]

_ANY = range(1000)
_INVALID = (400, 422)
_INVALID_OR_RELAYED = (400, 422, 500)
"""A gateway passes on its provider's 400 as a 500, and an error inside a 200 has no status."""
_LIMIT = r"max_(completion_|output_|new_)?tokens"

_TABLE: tuple[tuple[Container[int], str, Refusal], ...] = (
    # Zhipu words its errors in two languages, and sends an empty account a 429.
    (_ANY, r"code\W{1,6}1113\b", "quota"),
    (_ANY, r"code\W{1,6}1261\b", "context"),
    (_ANY, r"code\W{1,6}1301\b", "content-filter"),
    # DashScope gives a limit for each minute the code that OpenAI gives an empty account.
    (_ANY, r"free allocated quota|arrearage", "quota"),
    (_ANY, r"allocated quota exceeded|error-code#token-limit", "rate-limit"),
    (_ANY, r"insufficient_quota|credit balance is too low|exceeded_current_quota", "quota"),
    ((402,), "", "quota"),
    ((429,), "", "rate-limit"),
    # Groq sends 413 for a request past the account's tokens a minute, which is no full context.
    (_ANY, r"rate_limit_(exceeded|error)", "rate-limit"),
    ((401,), "", "key"),
    # A field is refused. Mistral repeats its value, which may hold any of the words below.
    (_INVALID, r"stream_options|extra_forbidden|extra inputs are not", "rejected"),
    ((404,), r"item with id", "rejected"),  # the Responses API, of reasoning that it did not store
    # OpenAI, when reasoning used up the limit.
    (_INVALID_OR_RELAYED, rf"(not|n't) (be )?finish.{{0,80}}({_LIMIT}|output limit)", "truncated"),
    # vLLM and OpenAI; Anthropic; DashScope and DeepSeek. Some also speak of the context.
    (_INVALID, rf"{_LIMIT}.{{0,40}} is too large|{_LIMIT}: \d+ > \d+", "max-tokens"),
    (_INVALID, rf"range of {_LIMIT}", "max-tokens"),
    # vLLM and Groq name the context, which the limit passes by itself.
    (_INVALID, rf"(?<!\+ `){_LIMIT}\W{{1,2}}(\d+ )?(cannot|must) be (greater|less)", "max-tokens"),
    (
        (*_INVALID_OR_RELAYED, 413),  # without these words, 413 is a proxy's limit in bytes
        r"context[ _-]?(length|size|window|limit)|max(imum)?[ _]model[ _]len"
        r"|(prompt|input)( is)? too long|input token count|reduce the length"
        r"|maximum prompt length|`inputs` tokens"
        r"|exceeded model token limit|range of input length",  # Moonshot, DashScope
        "context",
    ),
    (_INVALID_OR_RELAYED, r"content_(filter|policy_violation)|data_?inspection", "content-filter"),
    (
        _INVALID,
        r"non-?stream|only (support|available|work).{0,30}stream|stream\W{1,4}false"
        r"|(enable|requires?|must use) (the )?stream|stream\w*\W{1,4}(mode )?(is required|only)"
        r"|stream\W{1,4}(parameter )?must be (set to )?\W?(true|enabled)",
        "needs-stream",
    ),
    (_INVALID, r"max_completion_tokens", "needs-max-completion-tokens"),
    (
        (400, 404),
        r"(only|use|via|try).{0,60}(v1\\?/responses|responses (api|endpoint))",
        "needs-responses",
    ),
    ((500,), r"invalid_prompt", "rejected"),
    (range(500, 600), "", "server"),
    ((408, 409, 425), "", "server"),
    ((404, 405), "", "not-found"),
    (
        _ANY,
        r"model_not_found|(unknown|invalid|no such|not a valid) model"
        r"|\bmodel\b.{0,200}(not found|not exist)",
        "not-found",
    ),
    ((403,), "", "key"),
    (_ANY, r"(invalid|incorrect)[ _]api[ _]key|api[ _]key (not valid|invalid)", "key"),
)
"""Statuses, a pattern in the body, and the meaning. The first row that fits decides."""

_LONGEST_READ = 5000
_CONTEXT_AND_LIMIT = re.compile(
    r"context length (?:is|of) (\d{1,12}).*?\b(\d{1,12}) "
    r"(?:output tokens|(?:tokens )?(?:in|for) the (?:completion|output))"
)
_NO_IMAGES = re.compile(
    r"mmproj|image_url|input_image|content\W.{0,40}\bstr(ing)?\b"
    r"|(support|accept|allow|enabled|capab|not a).{0,60}(image|vision|multi-?modal)"
    r"|(image|vision|multi-?modal).{0,60}(support|accept|allow|enabled|capab|be provided)",
    re.IGNORECASE,
)


class RequestError(Exception):
    """One try that gave nothing to score.

    `wait` is the seconds that the endpoint asked for, and `response` what it sent of a reply.
    """

    def __init__(
        self,
        kind: Refusal | Cause | Literal["unreachable", "too-large"],
        message: str,
        wait: float = 0.0,
        response: Response | None = None,
    ) -> None:
        self.kind, self.message, self.wait, self.response = kind, message, wait, response

    @property
    def refuses_images(self) -> bool:
        """Whether it refuses a request's image, as llama.cpp does by 500 and OpenRouter by 404."""
        may_mean_it = self.kind in ("rejected", "server", "not-found")
        return may_mean_it and bool(_NO_IMAGES.search(self.message[:_LONGEST_READ]))

    def recorded(self, message: str) -> Response:
        """Give what a run stores, with `message` in place of words that may hold a secret."""
        if self.kind == "truncated":
            return Response(finish_reason="length")
        other = "bad-response" if self.kind == "too-large" else "rejected"
        cause = cast("Cause", self.kind if self.kind in get_args(Cause) else other)
        return (self.response or Response()).replace(error=Failure(cause, message))


def classify_refusal(status: int | None, text: str) -> Refusal:
    """Tell what an error's HTTP status and body mean. Without a status, only the words decide."""
    status, text = status or 400, text[:_LONGEST_READ]
    if (sizes := _CONTEXT_AND_LIMIT.search(text)) and int(sizes[2]) >= int(sizes[1]):
        return "max-tokens"
    for statuses, pattern, refusal in _TABLE:
        if status in statuses and re.search(pattern, text, re.IGNORECASE):
            return refusal
    return "rejected"


def refused(status: int | None, text: str) -> Response:
    """Give what a run stores for an error that is read from a file of replies."""
    return RequestError(classify_refusal(status, text), text).recorded(text[:500])


def asked_wait(headers: Mapping[str, str], text: str) -> float:
    """Read the seconds to wait from the headers or from Gemini's details in the body."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        value = headers.get(name, "").strip()
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
            return float(value) * unit
        try:
            if date := parsedate_tz(value):
                return max(0.0, mktime_tz(date) - time.time())
        except (ValueError, OverflowError):  # a year that the calendar does not have
            return math.inf
    delay = re.search(r"retry_?delay\W{1,8}([0-9]+(\.[0-9]+)?)s", text, re.IGNORECASE)
    return float(delay[1]) if delay else 0.0
