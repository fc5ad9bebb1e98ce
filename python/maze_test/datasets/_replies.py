"""Reads replies made elsewhere: rows of `id` and `reply`, or the result of a provider's batch."""

from __future__ import annotations

import json
import logging
import os
import re
from collections.abc import Iterator, Mapping
from itertools import repeat
from typing import Any, NamedTuple

from maze_test.datasets._cells import nested_value
from maze_test.datasets._tables import LONGEST_EXCEL_CELL, read_table
from maze_test.errors import InputError
from maze_test.replies import Message, classify_finish, is_message, read_message, read_response

_ID_COLUMNS = ("custom_id", "id", "item_id", "key")
_REPLY_COLUMNS = (
    *("reply", "response", "completion", "output"),
    *("replies", "responses", "completions", "outputs", "result", "messages"),
)
# These are compared without case or underscores.
_REASON_KEYS = ("finishreason", "finishreasons", "stopreason", "donereason")
_STATUS_KEYS = ("statuscode", "httpstatus", "httpstatuscode", "status")
_ERROR_KEYS = ("error", "errormessage", "exception")
_REASONING_KEYS = ("reasoning", "reasoningcontent")
_NOTHING = frozenset(("", "0", "0.0", "false", "no", "none", "null", "nan", "na", "n/a", "-", "{}"))

_ANSWER_BLOCK = re.compile(r"<answer|\\boxed", re.IGNORECASE)
_TWO_WORDS = re.compile(r"\w[ \t]+\w|[\u4e00-\u9fff]{4}")
# No model begins its reply so, but a saved message or response does.
_SAVED_OBJECT = re.compile(
    r"""[\s\[]*(\{\s*['"]?|[\w.]+\((\[\{')?)(role|content|parts|type|choices|candidates|id|index"""
    r"""|object|model|message|body|status_code|finish_reason)['"]?\s*[:=]"""
)
_CUT = (None, f"a spreadsheet cut the reply at {LONGEST_EXCEL_CELL:,} characters")

_log = logging.getLogger("maze_test")


class Reply(NamedTuple):
    """One response, as far as the file shows it. `error` is an HTTP status, if any, and a text."""

    text: str | None = None
    reasoning: str | None = None
    finish_reason: Any = None
    error: tuple[int | None, str] | None = None
    usage: Any = None
    earlier: tuple[str, ...] = ()
    """What the model said before it, where the file holds a conversation."""


class Entry(NamedTuple):
    """A row of the file. Replies that came in one flat list form one of its `groups`."""

    place: str
    id: str
    groups: list[list[Reply]]
    is_list: bool = False

    def episodes(self) -> list[list[Reply]]:
        """Read the row as episodes, where a list or a conversation is the turns of one."""
        return [
            [turn for reply in group for turn in (*map(Reply, reply.earlier), reply)]
            for group in self.groups
        ]

    def samples(self) -> list[Reply]:
        """Read the row as samples of one question. Refuse a list that may be the answer itself."""
        replies = [reply for group in self.groups for reply in group]
        texts = [reply.text for reply in replies if reply.text and not reply.finish_reason]
        is_prose = any(_ANSWER_BLOCK.search(it) or _TWO_WORDS.search(it) for it in texts)
        if len(texts) > 1 and not is_prose and any(len(group) > 1 for group in self.groups):
            raise InputError(
                f"{self.place} holds a list that may be several samples or one answer: "
                "give each sample a row of its own, or the answer as text"
            )
        return replies


def read_replies(path: str | os.PathLike[str], encoding: str | None = None) -> Iterator[Entry]:
    cut = 0
    for place, row in read_table(path, [("id", *_ID_COLUMNS), _REPLY_COLUMNS], encoding):
        ids = (row.get(name) for name in _ID_COLUMNS)
        identifier = next((str(it).strip() for it in ids if it not in (None, "")), "")
        if not identifier:
            raise InputError(f"{place} has no id")
        try:
            entry = Entry(place, identifier, *_read_row(row))
        except InputError as error:
            raise InputError(f"{place} {error}") from None
        except RecursionError:
            raise InputError(f"{place} is nested too deeply") from None
        cut += entry.groups == [[Reply(error=_CUT)]]
        yield entry
    if cut:
        _log.warning(
            "A spreadsheet cut %d of the replies at %s characters, so they are errors and the "
            "figures leave them out: save the replies as JSON Lines.",
            *(cut, f"{LONGEST_EXCEL_CELL:,}"),
        )


def _read_row(row: dict[str, Any]) -> tuple[list[list[Reply]], bool]:
    column = next((name for name in _REPLY_COLUMNS if name in row), None)
    cell = row[column] if column else None
    status, error = _http_status(row), _field(row, _ERROR_KEYS)
    if "request" in row and not _is_something(cell):  # Vertex AI says in `status` what went wrong
        error = error or _field(row, ("status",))
    # Beside an error, a table holds NaN or a placeholder. An answer is that of a later try.
    if (status or 0) >= 300 or (error and not _ANSWER_BLOCK.search(_as_text(cell))):
        return [[Reply(error=(status, _as_text(error or cell)))]], False
    if _is_cut_by_spreadsheet(cell):
        return [[Reply(error=_CUT)]], False
    if column is None and not read_response(row):
        raise InputError(f"has no reply: its keys are {', '.join(row)[:200]}")
    value = _cell_value(cell) if column else row
    groups = _groups(value)
    count = sum(map(len, groups))
    reasons = nested_value(_field(row, _REASON_KEYS) or _known_status(row))
    if isinstance(reasons, list) and len(reasons) != count:
        raise InputError(f"has {count} replies, but {len(reasons)} finish reasons")
    each_reason = iter(reasons) if isinstance(reasons, list) else repeat(reasons)
    reasoning = _field(row, _REASONING_KEYS)

    def completed(reply: Reply) -> Reply:
        reason = next(each_reason)
        return reply._replace(
            finish_reason=reply.finish_reason or reason,
            reasoning=reply.reasoning or (reasoning and str(reasoning)),
        )

    return [list(map(completed, group)) for group in groups], isinstance(value, list)


def _is_cut_by_spreadsheet(cell: object) -> bool:
    """Check for Excel's longest cell. It counts an emoji as two, and its libraries as one."""
    if not isinstance(cell, str) or not LONGEST_EXCEL_CELL // 2 <= len(cell) <= LONGEST_EXCEL_CELL:
        return False
    return LONGEST_EXCEL_CELL in (len(cell), len(cell.encode("utf-16-le", "replace")) // 2)


def _cell_value(cell: object) -> object:
    """Open a cell that is clearly a saved object. A model may write JSON or brackets too."""
    if not isinstance(cell, str):
        return None if cell != cell else cell  # NaN
    value = nested_value(cell)
    if isinstance(value, str):
        if _SAVED_OBJECT.match(cell) and not re.search(r"[\]})]\s*\n\s*[\w<]", cell):
            raise InputError(
                "holds a saved message or response that cannot be read back, perhaps because a "
                "spreadsheet cut it short: save the replies as JSON Lines"
            )
        return cell
    entries = value if isinstance(value, list) else [value]
    if entries and all(map(_is_saved, entries)):
        return value
    has_block = isinstance(value, list) and _ANSWER_BLOCK.search(cell)
    return value if has_block or (cell.startswith("['") and _TWO_WORDS.search(cell)) else cell


def _is_saved(value: object) -> bool:
    if isinstance(value, list):
        return bool(value) and all(map(_is_saved, value))
    return isinstance(value, Mapping) and (
        is_message([value])
        or read_response(value) is not None
        or bool(_field(value, (*_REASON_KEYS, "statuscode", "error", "message")))
        or bool(_ANSWER_BLOCK.search(_as_text(value)))
    )


def _groups(value: Any) -> list[list[Reply]]:
    if not _is_several(value):
        return [[reply] for reply in _replies(value)]
    if any(isinstance(entry, list) for entry in value):
        return [group for entry in value for group in _groups(entry)]
    return [[reply for entry in value for reply in _replies(entry)]]


def _is_several(value: object) -> bool:
    """Check for a list of whole replies, as against the messages or the parts of one."""
    if not isinstance(value, list) or not value:
        return False
    has_own_ends = all(isinstance(it, Mapping) and _field(it, _REASON_KEYS) for it in value)
    return has_own_ends or not is_message(value)


def _replies(value: object) -> list[Reply]:
    if isinstance(value, Mapping):
        return _read_object(value)
    if not isinstance(value, list):
        return [Reply(*read_message(value))]
    turns = [read_message(it) for it in value if it.get("role") or it.get("from")]
    said = [turn.text or "" for turn in turns if turn != Message()]
    if len(said) == len(value) > 1:
        raise InputError(
            "holds messages of the model alone, which may be samples or one reply: "
            "give a list of texts, or each sample a row of its own"
        )
    return [Reply(*read_message(value or None), earlier=tuple(said[:-1]))]


def _read_object(value: Mapping[str, Any]) -> list[Reply]:
    """Read a batch's envelope, a response, a choice, a message, or else an answer as JSON."""
    status, error, kind = _http_status(value), _field(value, ("error",)), value.get("type")
    choices = read_response(value)
    if (status or 0) >= 300 or (error and not choices) or kind in ("canceled", "expired"):
        return [Reply(error=(status, _as_text(error or value)))]
    if choices:
        usage = _field(value, ("usage", "usagemetadata"))
        return [Reply(*choice, usage=usage) for choice in choices]
    if inner := value.get("body") or (kind == "succeeded" and value.get("message")):
        if isinstance(inner := nested_value(inner), Mapping):
            return _read_object(inner)
        return [Reply(error=(status, _as_text(inner)))]
    about = value.get("response_metadata") or value.get("meta_info") or value  # LangChain, SGLang
    reason = _field(about, _REASON_KEYS) if isinstance(about, Mapping) else None
    message = value.get("message") if is_message(value.get("message")) else value
    if is_message(message) or isinstance(value.get("text"), str):
        return [Reply(*read_message([message]), reason)]
    if classify_finish(reason) not in ("finished", "unknown"):
        return [Reply(finish_reason=reason)]
    if reason or _ANSWER_BLOCK.search(_as_text(value)):
        keys = ", ".join(map(str, value))[:200]
        raise InputError(
            f"holds a response of an unknown shape, with the keys {keys}: "
            "put the reply's text in its place"
        )
    if choices is not None or status:
        return [Reply(error=(status, "the response holds no reply"))]
    return [Reply(_as_text(value))]


def _field(record: Mapping[Any, Any], keys: tuple[str, ...]) -> Any:
    """Find the first of `keys` that holds something. Tables have many spellings of nothing."""
    named = {str(name).lower().replace("_", ""): value for name, value in record.items()}
    return next((named[key] for key in keys if _is_something(named.get(key))), None)


def _is_something(value: object) -> bool:
    if isinstance(value, Mapping):  # Parquet fills a struct that is absent
        return any(map(_is_something, value.values()))
    return bool(value) and str(value).strip().lower().strip("<>") not in _NOTHING


def _http_status(record: Mapping[Any, Any]) -> int | None:
    found = re.match(r"\s*([1-5]\d\d)(?!\d)", str(_field(record, _STATUS_KEYS)))
    return int(found[1]) if found else None


def _known_status(row: Mapping[str, Any]) -> object:
    """Take the column `status` for a finish reason if it says `incomplete`, `failed` or such."""
    status = row.get("status")
    return status if isinstance(status, str) and classify_finish(status) != "unknown" else None


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
