"""Collects a reply from server-sent events, of chat completions or of the Responses API."""

from __future__ import annotations

import io
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from maze_test.evaluation._models._bodies import (
    MOST_BYTES,
    first_choice,
    parse_json,
    part,
    raise_inner_error,
    read_completion,
    too_large,
)
from maze_test.evaluation._models._refusals import RequestError
from maze_test.evaluation._models._response import Response
from maze_test.replies import read_message

_MOST_STREAMED = 8 * MOST_BYTES
"""Each token comes in an envelope of a few hundred bytes, which is not kept."""
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


class Stream:
    """Feed it the body as it arrives. `on_token` is called for each piece of text."""

    def __init__(self, on_token: Callable[[], object]) -> None:
        self.ended = False
        self._on_token = on_token
        self._received = 0
        self._line, self._data = bytearray(), bytearray()
        self._text, self._reasoning = io.StringIO(), io.StringIO()
        self._finish_reason: object = None
        self._envelope: dict[str, Any] = {}
        self._whole: object = None

    @property
    def has_finished(self) -> bool:
        """Whether the reply is whole, even if the count of its tokens never comes."""
        return bool(self._finish_reason or self._whole)

    def feed(self, chunk: bytes) -> None:
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            self._read_line(bytes(self._line + end).strip())
            self._line.clear()
        self._line += rest
        self._received += len(chunk)
        kept = len(self._line) + len(self._data) + self._text.tell() + self._reasoning.tell()
        if kept > MOST_BYTES or self._received > _MOST_STREAMED:
            raise too_large(MOST_BYTES if kept > MOST_BYTES else _MOST_STREAMED)

    def response(self) -> Response:
        self._read_line(bytes(self._line).strip())
        text, reasoning = self._text.getvalue() or None, self._reasoning.getvalue() or None
        choice = {"message": {"content": None}, "finish_reason": self._finish_reason}
        response = read_completion(self._whole or self._envelope | {"choices": [choice]})
        if response is None or not self.has_finished:
            raise RequestError("connection", "the stream broke off before its finish reason")
        return replace(
            response, reply=response.reply or text, reasoning=response.reasoning or reasoning
        )

    def _read_line(self, line: bytes) -> None:
        line = line.removeprefix(b"\xef\xbb\xbf")
        field, _, value = line.partition(b":")
        if not line and self._data:
            # Going on would score a reply with a hole in it.
            raise RequestError("bad-response", "an event of the stream is not JSON")
        if self.ended or field not in (b"data", b"error"):
            return
        if value.strip() == b"[DONE]":
            self.ended = True
            return
        self._data += value.strip()
        if self._data.endswith(b"}") and (event := parse_json(self._data)) is not None:
            self._data.clear()
            self._read_event({"error": event} if field == b"error" else event)

    def _read_event(self, event: dict[str, Any]) -> None:
        kind = str(event.get("type"))
        if error := event.get("error") or (kind == "error" and event):
            raise_inner_error({"error": error})
        raise_inner_error(event)
        if kind in _LAST_EVENTS:
            self._whole, self.ended = event.get("response"), True
        elif kind.endswith(".delta") and isinstance(piece := event.get("delta"), str):
            self._add(*((None, piece) if "reasoning" in kind else (piece, None)))
        else:
            choice = first_choice(event)
            if isinstance(delta := part(choice, "delta"), dict):
                self._add(*read_message(delta | {"role": "assistant"}))
            self._finish_reason = part(choice, "finish_reason") or self._finish_reason
            self._envelope |= {key: event[key] for key in ("model", "usage") if event.get(key)}

    def _add(self, text: str | None, reasoning: str | None) -> None:
        if self._text.write(text or "") + self._reasoning.write(reasoning or ""):
            self._on_token()
