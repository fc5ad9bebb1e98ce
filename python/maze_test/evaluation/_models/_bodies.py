"""Reads the body that an endpoint sends. Few follow OpenAI's shape to the letter."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from maze_test.evaluation._models._refusals import RequestError, asked_wait, classify_refusal
from maze_test.evaluation._models._response import Response, finish_failure
from maze_test.replies import read_response

MOST_BYTES = 32 * 2**20
"""Of one reply. It is millions of tokens, so more means a server that never stops."""

_USAGE = {
    "prompt": ("prompt_tokens", "input_tokens"),
    "completion": ("completion_tokens", "output_tokens"),
    "reasoning": (
        "completion_tokens_details.reasoning_tokens",
        "output_tokens_details.reasoning_tokens",
    ),
}
_CACHED = (
    "prompt_tokens_details.cached_tokens",
    "input_tokens_details.cached_tokens",
    "prompt_cache_hit_tokens",
    "cached_tokens",
)
_CACHED_BY_ANTHROPIC = ("cache_read_input_tokens", "cache_creation_input_tokens")


def read_body(body: bytes) -> Response:
    """The reply in a whole body with status 200."""
    if (response := read_completion(parse_json(body))) is None:
        raise RequestError("bad-response", f"not a completion: {body.decode(errors='replace')}")
    return response


def read_completion(completion: object) -> Response | None:
    """The reply in a chat completion or an object of the Responses API, if it is either."""
    raise_inner_error(completion)
    if not (choices := read_response(completion)):
        return None
    text, reasoning, finish_reason = choices[0]
    if failure := finish_failure(finish_reason):
        raise RequestError(failure.cause, failure.message)
    model = part(completion, "model")
    usage = read_usage(part(completion, "usage"))
    return Response(text, reasoning, finish_reason, usage, model if type(model) is str else None)


def raise_inner_error(completion: object) -> None:
    """Gateways and streams send an error after status 200."""
    choice = first_choice(completion)
    if error := part(choice, "error") or (choice is None and part(completion, "error")):
        code, text = str(part(error, "code")), json.dumps(error)
        refusal = classify_refusal(int(code) if re.fullmatch(r"[45]\d\d", code) else 500, text)
        message = f"an error with HTTP 200: {_message_of(error)}"
        raise RequestError(refusal, message, asked_wait({}, text))


def http_error(status: int, headers: Mapping[str, str], body: bytes) -> RequestError:
    text = body.decode(errors="replace")
    message = f"HTTP {status}: {_message_of(parse_json(body) or text)}"
    return RequestError(classify_refusal(status, text), message, asked_wait(headers, text))


def too_large(limit: int) -> RequestError:
    return RequestError("too-large", f"the response passed the limit of {limit // 2**20} MiB")


def parse_json(body: bytes | bytearray) -> Any:
    try:
        # llama.cpp can end a reply in the middle of a character.
        return json.loads(body.decode("utf-8-sig", errors="replace"), strict=False)
    except (ValueError, RecursionError):
        return None


def part(container: Any, path: str) -> Any:
    for key in path.split("."):
        container = container.get(key) if isinstance(container, dict) else None
    return container


def first_choice(completion: object) -> Any:
    choices = part(completion, "choices")
    return choices[0] if isinstance(choices, list) and choices else None


def _message_of(error: Any) -> str:
    if isinstance(error, list) and error:
        error = error[0]
    error = part(error, "error") or error
    message = part(error, "message") or part(error, "detail") or error
    return message if isinstance(message, str) else json.dumps(message, ensure_ascii=False)


def read_usage(usage: object) -> dict[str, int]:
    def counts(paths: tuple[str, ...]) -> list[int]:
        found = (part(usage, path) for path in paths)
        return [count for count in found if type(count) is int and 0 <= count < 2**53]

    read = {name: found[0] for name, paths in _USAGE.items() if (found := counts(paths))}
    cached = max([*counts(_CACHED), sum(counts(_CACHED_BY_ANTHROPIC))])
    return read | ({"cached": cached} if cached else {})
