"""Reads what a chat completions endpoint sends. Few follow OpenAI's shape to the letter."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any, Literal

from maze_test.evaluation._models._response import Cause, Response

Trouble = Cause | Literal["unreachable", "key", "quota", "not-found"]

_PAST_THE_CONTEXT = re.compile(
    r"context[ _-]?(length|size|window|limit)|max(imum)?[ _]model[ _]len"
    r"|(prompt|input)( is)? too long|input token count|reduce the length"
    r"|maximum prompt length|`inputs` tokens",
    re.IGNORECASE,
)
_NO_SUCH_MODEL = re.compile(
    r"model_not_found|(unknown|invalid|no such|not a valid) model"
    r"|\bmodel\b.{0,200}(not found|not exist)",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(r"(invalid|incorrect)[ _]api[ _]key|api[ _]key (not valid|invalid)", re.I)


class Fault(Exception):
    """One try that gave no reply. `wait` is the seconds that the endpoint asked for."""

    def __init__(self, trouble: Trouble, message: str, wait: float = 0.0) -> None:
        self.trouble, self.message, self.wait = trouble, message, wait


def read_completion(body: bytes) -> Response:
    """The reply in a response with status 200."""
    completion = _json(body)
    choices = _part(completion, "choices")
    choice = choices[0] if isinstance(choices, list) and choices else None
    if error := _part(choice, "error") or (choice is None and _part(completion, "error")):
        code = str(_part(error, "code"))
        status = int(code) if re.fullmatch(r"[45]\d\d", code) else 500
        raise Fault(_trouble(status, json.dumps(error)), f"an error with HTTP 200: {_said(error)}")
    finish_reason = _text(_part(choice, "finish_reason"))
    if finish_reason == "content_filter":
        raise Fault("content-filter", "the provider's content filter stopped the reply")
    if finish_reason in ("error", "abort", "insufficient_system_resource"):
        raise Fault("server", f"the reply broke off, with finish reason {finish_reason}")
    message = _part(choice, "message")
    if not isinstance(message, dict) and finish_reason != "length":
        raise Fault("bad-response", f"not a chat completion: {body.decode(errors='replace')}")
    content = _part(message, "content")
    reply = _text(content)
    return Response(
        reply=_text(_part(message, "refusal")) if reply is None else reply,
        reasoning=_text(_part(message, "reasoning_content"))
        or _text(_part(message, "reasoning"))
        or _text(content, "thinking"),
        finish_reason=finish_reason,
        usage=_usage(_part(completion, "usage")),
        served_model=_text(_part(completion, "model")),
    )


def http_fault(status: int, headers: Mapping[str, str], body: bytes) -> Fault:
    text = body.decode(errors="replace")
    message = f"HTTP {status}: {_said(_json(body) or text)}"
    return Fault(_trouble(status, text), message, _retry_after(headers))


def _trouble(status: int, text: str) -> Trouble:
    text = text[:5000]
    if status == 402 or "insufficient_quota" in text:
        return "quota"
    if status == 429:
        return "rate-limit"
    if status == 401:
        return "key"
    if status == 413 or (status in (400, 422, 500) and _PAST_THE_CONTEXT.search(text)):
        return "context"
    if status >= 500 or status in (408, 409, 425):
        return "server"
    if status in (404, 405) or _NO_SUCH_MODEL.search(text):
        return "not-found"
    return "key" if status == 403 or _BAD_KEY.search(text) else "rejected"


def _retry_after(headers: Mapping[str, str]) -> float:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        value = headers.get(name, "").strip()
        if re.fullmatch(r"\d{1,12}(\.\d+)?", value):
            return float(value) * unit
        if date := parsedate_tz(value):
            return max(0.0, mktime_tz(date) - time.time())
    return 0.0


def _json(body: bytes) -> Any:
    try:
        # llama.cpp can end a reply in the middle of a character.
        return json.loads(body.decode("utf-8-sig", errors="replace"), strict=False)
    except (ValueError, RecursionError):
        return None


def _part(container: object, key: str) -> Any:
    return container.get(key) if isinstance(container, dict) else None


def _said(error: Any) -> str:
    """The message inside an error body."""
    if isinstance(error, list) and error:
        error = error[0]
    error = _part(error, "error") or error
    said = _part(error, "message") or _part(error, "detail") or error
    return said if isinstance(said, str) else json.dumps(said, ensure_ascii=False)


def _text(content: object, kind: str = "text") -> str | None:
    """Content is a string, or a list of typed parts."""
    if isinstance(content, list):
        parts = (_part(part, kind) for part in content if _part(part, "type") == kind)
        return "".join(_text(part) or "" for part in parts) or None
    return content if isinstance(content, str) and kind == "text" else None


def _usage(usage: object) -> dict[str, int]:
    counts = {
        "prompt": _part(usage, "prompt_tokens"),
        "completion": _part(usage, "completion_tokens"),
        "reasoning": _part(_part(usage, "completion_tokens_details"), "reasoning_tokens"),
    }
    return {name: n for name, n in counts.items() if type(n) is int and 0 <= n < 2**53}
