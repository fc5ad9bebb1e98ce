"""Reads replies made elsewhere: rows of `id` and `reply`, or the result of an OpenAI batch."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from maze_test.datasets._records import read_records
from maze_test.errors import InputError

_ID_COLUMNS = ("custom_id", "id", "item_id")
_REPLY_COLUMNS = ("reply", "response", "completion", "output")
_RESPONSE_KEYS = frozenset(("status_code", "body", "choices", "output", "error"))
# The model's own role has many names: assistant, model, ai.
_OTHER_ROLES = frozenset(("user", "human", "system", "developer", "tool", "function"))
_NO_ERROR = frozenset(("", "0", "false", "no", "none", "null", "nan", "na", "n/a", "-"))


class Reply(NamedTuple):
    """With a `failure`, there is nothing to score."""

    text: str = ""
    failure: Literal["truncated", "error"] | None = None


def read_replies(path: str | os.PathLike[str]) -> Iterator[tuple[str, list[Reply]]]:
    """Each row's id and replies. A request for several samples has several."""
    for place, row in read_records(path, [("id", *_ID_COLUMNS), _REPLY_COLUMNS]):
        key = next((name for name in _ID_COLUMNS if row.get(name) is not None), None)
        identifier = str(row[key]).strip() if key else ""
        if not identifier:
            raise InputError(f"{place} has no id")
        column = next((name for name in _REPLY_COLUMNS if name in row), None)
        value = row[column] if column else None
        if column != "reply" and isinstance(value, dict) and not _RESPONSE_KEYS.isdisjoint(value):
            try:
                yield identifier, _replies_in_response(value)
            except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
                raise InputError(f"{place} is not the result of an OpenAI batch") from None
        elif not value and _is_error(row.get("error")):
            yield identifier, [Reply(failure="error")]
        elif column is None:
            raise InputError(f"{place} has no reply: its keys are {', '.join(row)[:200]}")
        else:
            yield identifier, [_reply(value, row.get("finish_reason"))]


def _word(value: object) -> str:
    return str(value).strip().lower()


def _is_error(cell: object) -> bool:
    """Tables have many spellings of "no error", and an empty reply without one must count 0."""
    return bool(cell) and _word(cell) not in _NO_ERROR


def _replies_in_response(response: dict[str, Any]) -> list[Reply]:
    body = response.get("body", response) or {}
    if float(response.get("status_code") or 200) != 200 or body.get("error"):
        return [Reply(failure="error")]
    if "output" in body:  # the Responses endpoint
        reason = (body.get("incomplete_details") or {}).get("reason")
        messages = [part for part in body["output"] if part["type"] == "message"]
        return [_reply(messages[-1]["content"] if messages else None, reason)]
    return [
        _reply(choice.get("message", choice.get("text")), choice.get("finish_reason"))
        for choice in body.get("choices") or ()
    ] or [Reply(failure="error")]


def _reply(value: object, finish_reason: object) -> Reply:
    if _word(finish_reason) in ("length", "max_tokens", "max_output_tokens"):
        return Reply(failure="truncated")
    return Reply(_text(value))


def _text(value: object) -> str:
    """The text of a message, a conversation or a list of parts. Other JSON is itself the answer."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, dict) and ("role" in value or "content" in value):
        return "" if _word(value.get("role")) in _OTHER_ROLES else _text(value.get("content"))
    if isinstance(value, list) and value and all(isinstance(part, dict) for part in value):
        if all("role" in part for part in value):
            return _text(value[-1])
        if all("type" in part for part in value):
            texts = (part for part in value if part["type"] in ("text", "output_text"))
            return "".join(_text(part.get("text")) for part in texts)
    return json.dumps(value, ensure_ascii=False, default=str)
