"""Reads what an endpoint sends. Few follow OpenAI's shape to the letter."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from maze_test.evaluation._models._records import Failure, Response
from maze_test.evaluation._models._refusals import RequestError, asked_wait, classify_refusal
from maze_test.replies import classify_finish, read_message, read_response

MOST_BYTES = 32 * 2**20
"""Of one reply. It is millions of tokens, so more means a server that never stops."""

_REASONING_FIELDS = (
    "reasoning_content",  # DeepSeek, Moonshot, Zhipu, llama.cpp
    "reasoning",  # Ollama, vLLM, Groq
    "reasoning_details",  # OpenRouter
    "thinking_blocks",  # LiteLLM
    "extra_content",  # Gemini's signatures
)
_COUNTS = {
    "prompt": ("prompt_tokens", "input_tokens", "promptTokenCount", "prompt_token_count"),
    "completion": (
        *("completion_tokens", "output_tokens"),
        *("candidatesTokenCount", "candidates_token_count"),
    ),
    "reasoning": (
        "completion_tokens_details.reasoning_tokens",
        "output_tokens_details.reasoning_tokens",
        *("reasoning_tokens", "thoughtsTokenCount", "thoughts_token_count"),
    ),
    "total": ("total_tokens", "totalTokenCount", "total_token_count"),
    "cached": (
        "prompt_tokens_details.cached_tokens",
        "input_tokens_details.cached_tokens",
        *("prompt_cache_hit_tokens", "cached_tokens", "cachedContentTokenCount"),
    ),
}
_CACHED_BY_ANTHROPIC = ("cache_read_input_tokens", "cache_creation_input_tokens")
_WHOLE_ANSWER = re.compile(r"</answer>\W*$", re.IGNORECASE)
_THOUGHT_IN_TEXT = re.compile(r"<think(?:ing)?>\s{0,9}[^\s<]|[^\s>]\s{0,9}</think")
_JSON = json.JSONDecoder(strict=False, parse_constant=lambda _: None)  # NaN could not be sent back


def response_of(
    text: str | None,
    reasoning: str | None,
    finish_reason: str | None,
    usage: object,
    limit: object = None,
) -> Response:
    """Make the `Response` of a provider's reply. `limit` is the most tokens that were asked for."""
    counts = _read_usage(usage)
    spent = counts.get("completion", 0)
    # Some servers call a reply finished where the limit ended it. xAI's limit spares reasoning.
    is_at_limit = bool(limit) and limit in (spent, spent - counts.get("reasoning", 0))
    if is_at_limit and classify_finish(finish_reason) == "finished":
        # llama.cpp's Responses API says `completed` of every reply.
        is_whole = finish_reason != "completed" and _WHOLE_ANSWER.search((text or "")[-200:])
        finish_reason = finish_reason if is_whole else "length"
    return Response(text, reasoning, finish_reason, counts, error=finish_failure(finish_reason))


def finish_failure(reason: str | None) -> Failure | None:
    """Give the failure that a finish reason stands for, if the provider ended the reply."""
    finish = classify_finish(reason)
    if finish == "content-filter":
        return Failure(finish, f"the provider's content filter stopped the reply ({reason})")
    if finish == "transient":
        return Failure("server", f"the reply broke off, with finish reason {reason}")
    return None


def _read_usage(usage: object) -> dict[str, int]:
    """Read the counts under our names. `completion` includes `reasoning`, as OpenAI's does."""

    def counts(paths: tuple[str, ...]) -> list[int]:
        found = (part(usage, path) for path in paths)
        return [count for count in found if type(count) is int and 0 <= count < 2**50]

    read = {name: max(found) for name, paths in _COUNTS.items() if (found := counts(paths))}
    cached = max(read.pop("cached", 0), sum(counts(_CACHED_BY_ANTHROPIC)))
    completion, reasoning = read.get("completion", 0), read.get("reasoning")
    total = read.pop("total", 0)
    rest = total - read.get("prompt", total) - completion
    if reasoning is None and rest > 0 and rest != cached and "completion" in read:
        read["reasoning"] = reasoning = rest  # Gemini shows its thoughts only in the total
    if reasoning and (rest in (reasoning, reasoning + cached) or reasoning > completion):
        read["completion"] = completion + reasoning
    return read | ({"cached": cached} if cached else {})


def read_completion(completion: Any, limit: object, tools: bool, direct: bool = False) -> Response:
    """Read the reply in a chat completion or an object of the Responses API.

    With `tools`, the reply is the text that the first tool call holds, if there is a call. Where
    the answer must be `direct`, whatever else the message holds is working, so it stays.
    """
    raise_inner_error(completion)
    if not (choices := read_response(completion)):
        shown = json.dumps(completion, ensure_ascii=False)
        raise RequestError("bad-response", f"not a completion: {shown}")
    text, reasoning, finish_reason = choices[0]
    if choice := first_choice(completion):
        calls, carried = _chat_parts(part(choice, "message"), reasoning, tools)
    else:
        calls, carried = _responses_parts(_objects(part(completion, "output")))
    if direct and not reasoning and _THOUGHT_IN_TEXT.search(text or ""):
        reasoning = text  # a server with no reasoning parser leaves the thought in the reply
    if tools and calls and (not direct or _is_bare_call(text)):
        text = _text_argument(calls[0])
    model, identifier = (part(completion, key) for key in ("model", "id"))
    return response_of(text, reasoning, finish_reason, part(completion, "usage"), limit).replace(
        served_model=model if type(model) is str else None,
        response_id=identifier if type(identifier) is str else None,
        tool_calls=calls or None,
        carried=carried or None,
    )


def _chat_parts(
    message: object, reasoning: str | None, tools: bool
) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """Read a message's tool calls, and the fields that later turns send back."""
    calls, content = _objects(part(message, "tool_calls")), part(message, "content")
    carried = {
        name: None if value == reasoning else value
        for name in _REASONING_FIELDS
        if (value := part(message, name))
    }
    # Mistral's reasoning is among the parts of the content. Beside a call, that is not the reply.
    if read_message({"content": _objects(content)}).reasoning or (tools and calls and content):
        carried["content"] = content
    return calls, carried


def _responses_parts(output: list[dict[str, Any]]) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """Read the same from the Responses API, with its calls in the form of chat completions."""
    calls = [
        {
            "id": entry.get("call_id"),
            "type": "function",
            "function": {"name": entry.get("name"), "arguments": entry.get("arguments")},
        }
        for entry in output
        if entry.get("type") == "function_call"
    ]
    has_reasoning = any(entry.get("type") == "reasoning" for entry in output)
    return calls, {"output": output} if has_reasoning else {}


def _is_bare_call(said: str | None) -> bool:
    """Check whether all that a message says is one call's `text`."""
    arguments = parse_json(said or "")
    return isinstance(arguments, dict) and arguments.keys() == {"text"}


def _text_argument(call: dict[str, Any]) -> str:
    """Read the call's `text`. Arguments in any other form are left for the reader to judge."""
    arguments = part(call, "function.arguments") or ""
    parsed = parse_json(arguments) if isinstance(arguments, str) else arguments
    text = parsed.get("text", arguments) if isinstance(parsed, dict) else arguments
    return read_message(text).text or ""


def raise_inner_error(completion: object) -> None:
    """Raise the error that a body holds, since gateways and streams send one after status 200."""
    choice = first_choice(completion)
    if error := part(choice, "error") or (choice is None and part(completion, "error")):
        code, text = str(part(error, "code")), json.dumps(error)
        refusal = classify_refusal(int(code) if re.fullmatch(r"[45]\d\d", code) else 500, text)
        message = f"an error with HTTP 200: {_message_of(error)}"
        raise RequestError(refusal, message, asked_wait({}, text))


def http_error(status: int, headers: Mapping[str, str], body: bytes) -> RequestError:
    text = body.decode(errors="replace")
    message = f"HTTP {status}: {_message_of(parse_json(text) or text)}"
    return RequestError(classify_refusal(status, text), message, asked_wait(headers, text))


def too_large(limit: int) -> RequestError:
    return RequestError("too-large", f"the response passed the limit of {limit // 2**20} MiB")


def _message_of(error: Any) -> str:
    if isinstance(error, list) and error:
        error = error[0]
    error = part(error, "error") or error
    message = part(error, "message") or part(error, "detail") or error
    return message if isinstance(message, str) else json.dumps(message, ensure_ascii=False)


def parse_body(body: bytearray) -> object:
    text = body.decode(errors="replace")  # llama.cpp can end a reply in the middle of a character
    if (completion := parse_json(text)) is None:
        raise RequestError("bad-response", f"not a completion: {text}")
    return completion


def parse_json(text: str) -> Any:
    """Parse JSON leniently, or give None."""
    try:
        return _JSON.decode(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return None


def part(container: Any, path: str) -> Any:
    """Follow a dotted path of keys, or give None where the JSON has another shape."""
    for key in path.split("."):
        container = container.get(key) if isinstance(container, dict) else None
    return container


def first_choice(completion: object) -> Any:
    choices = part(completion, "choices")
    return choices[0] if isinstance(choices, list) and choices else None


def _objects(value: object) -> list[dict[str, Any]]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []
