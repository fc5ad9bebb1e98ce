"""Puts a stream of server-sent events together into the response that it stands for.

The `openai` client's stream has no limit on size and fails on half a character. Its accumulator
doubles a call's `id` that is sent twice, merges OpenRouter's encrypted reasoning into one entry,
and cannot follow Mistral's content from parts to text.
"""

from __future__ import annotations

from collections.abc import Callable
from io import StringIO
from typing import Any

from maze_test.evaluation._models._refusals import RequestError
from maze_test.evaluation._models._responses import (
    MOST_BYTES,
    first_choice,
    parse_json,
    part,
    raise_inner_error,
    too_large,
)
from maze_test.replies import classify_finish

_MOST_STREAMED = 8 * MOST_BYTES
"""Each token comes in an envelope of a few hundred bytes, which is not kept."""
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")
_LABELS = ("role", "type", "id", "name", "format")
"""Servers repeat these in each fragment, where every other text is continued."""
_BYTES_AN_ENTRY = 100


class EventStream:
    """Reads a body that is fed to it as it arrives. `on_token` is called for each piece of text."""

    def __init__(self, on_token: Callable[[], object]) -> None:
        self.ended = False
        self._on_token = on_token
        self._received = self._kept = 0
        self._line, self._data = bytearray(), bytearray()
        self._completion: dict[str, Any] = {}
        self._message: dict[str, Any] = {}
        self._finish_reason: object = None
        self._output: list[object] = []
        self._response: dict[str, Any] | None = None

    @property
    def has_finished(self) -> bool:
        """Whether the reply is whole, even if the count of its tokens never comes."""
        return bool(self._finish_reason or self._response)

    def feed(self, chunk: bytes) -> None:
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            self._read_line(bytes(self._line + end).strip())
            self._line.clear()
        self._line += rest
        self._received += len(chunk)
        kept = len(self._line) + len(self._data) + self._kept
        if kept > MOST_BYTES or self._received > _MOST_STREAMED:
            raise too_large(MOST_BYTES if kept > MOST_BYTES else _MOST_STREAMED)

    def whole(self) -> dict[str, Any]:
        """Give what the endpoint would have sent without a stream."""
        self._read_line(bytes(self._line).strip())
        if not self.has_finished:
            raise RequestError("connection", "the stream broke off before its finish reason")
        message = {"content": None} | _joined(self._message)
        if self._response is None:
            choice = {"message": message, "finish_reason": self._finish_reason}
            return self._completion | {"choices": [choice]}
        # Some gateways leave the output out of the last event.
        output = self._response.get("output") or self._output or [message | {"type": "message"}]
        return self._response | {"output": output}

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
        text = self._data.decode(errors="replace") if self._data.endswith(b"}") else ""
        if (event := parse_json(text)) is not None:
            self._data.clear()
            self._read_event({"error": event} if field == b"error" else event)

    def _read_event(self, event: dict[str, Any]) -> None:
        kind = str(event.get("type"))
        if error := event.get("error") or (kind == "error" and event):
            raise_inner_error({"error": error})
        raise_inner_error(event)
        if kind in _LAST_EVENTS and isinstance(event.get("response"), dict):
            self._response, self.ended = event["response"], True
        elif kind == "response.output_item.done":
            self._output.append(event.get("item"))
            self._kept += len(str(event))
        elif kind.endswith(".delta"):
            self._add({"reasoning" if "reasoning" in kind else "content": event.get("delta")})
        else:
            choice = first_choice(event)
            self._add(part(choice, "delta"))
            reason = part(choice, "finish_reason")
            # A gateway's own closing `stop` must not hide that the reply was cut off or filtered.
            if reason and classify_finish(self._finish_reason) in ("finished", "unknown"):
                self._finish_reason = reason
            self._completion |= {it: event[it] for it in ("id", "model", "usage") if event.get(it)}

    def _add(self, delta: object) -> None:
        before = self._kept
        if isinstance(delta, dict):
            self._merged(self._message, delta)
        if self._kept > before:
            self._on_token()

    def _merged(self, whole: Any, fragment: Any) -> Any:
        """Add a fragment to `whole`, in place where that can be, and count the bytes kept."""
        if fragment is None or fragment in ("", []):
            return whole
        if isinstance(fragment, dict):
            whole = whole if isinstance(whole, dict) else {}
            for key, value in fragment.items():
                self._kept += 0 if key in whole else _BYTES_AN_ENTRY + len(key)
                if key in _LABELS:
                    whole[key] = whole.get(key) or value
                else:
                    whole[key] = self._merged(whole.get(key), value)
            return whole
        if isinstance(fragment, list) or isinstance(whole, list):
            entries = _as_parts(whole)
            for entry in _as_parts(fragment):
                if continued := _continued(entries, entry):
                    self._merged(continued, entry)
                else:
                    self._kept += _BYTES_AN_ENTRY
                    entries.append(self._merged(None, entry))
            return entries
        if not isinstance(fragment, str):
            return fragment
        text = whole if isinstance(whole, StringIO) else StringIO()
        self._kept += text.write(fragment)
        return text


def _as_parts(value: object) -> list[Any]:
    """Give content as a list of parts. Mistral's is one while it reasons, and then plain text."""
    if isinstance(value, str | StringIO):
        return [{"type": "text", "text": value}]
    return value if isinstance(value, list) else []


def _continued(entries: list[Any], fragment: object) -> dict[str, Any] | None:
    """Find the entry of a list that a fragment goes on with, such as a tool call."""
    if not isinstance(fragment, dict) or "data" in fragment:  # encrypted reasoning comes whole
        return None
    if "index" not in fragment and part(fragment, "function.name"):  # and so do Gemini's calls
        return None
    same = (it for it in reversed(entries[-64:]) if part(it, "index") == fragment.get("index"))
    last = next(same, None)
    if not isinstance(last, dict):
        return None
    differs = any(
        last.get(key) and fragment.get(key) and last[key] != fragment[key] for key in _LABELS
    )
    return None if differs else last


def _joined(value: Any) -> Any:
    """Turn the buffers in which texts were gathered into strings."""
    if isinstance(value, dict):
        return {key: _joined(member) for key, member in value.items()}
    if isinstance(value, list):
        return list(map(_joined, value))
    return value.getvalue() if isinstance(value, StringIO) else value
