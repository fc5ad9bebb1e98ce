"""The row that each kind of consumer expects for an item, and the way back to the item."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from maze_test import _core
from maze_test.datasets._requests import encodable, request_fields
from maze_test.errors import InputError, OptionError
from maze_test.replies import chat_messages
from maze_test.task import FORMAT_VERSION, Item, Task, require_single_turn
from maze_test.task.options import Choice, Option, Switch
from maze_test.task.registry import task_class

Row = dict[str, Any]

LAYOUT = Option(
    "layout",
    Choice("default", "chat", "sft", "verl", "openai-batch"),
    "default",
    "which columns each row has",
)
THINK = Option("think", Switch(), False, "with --layout sft, put the steps inside think tags")
_encode_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
_BLANK = Item("", "", 0, 0, {}, "", "", {})


def compact_json(value: object) -> str:
    return _core.compact_json(value) or _encode_json(value)


def default_row(item: Item, options: str | None = None) -> Row:
    """The same columns for every task: what differs between tasks is JSON text.

    `options` is that of the item's options, for a caller that has many items with the same.
    """
    return {
        "id": item.id,
        "task": item.task,
        "revision": item.revision,
        "seed": item.seed,
        "options": options or compact_json(item.options),
        "prompt": item.prompt,
        "answer": item.answer,
        "metadata": compact_json(item.metadata),
        "format_version": FORMAT_VERSION,
    }


def chat_row(item: Item, options: str | None = None) -> Row:
    """TRL's conversational prompt. It hands the other columns to the reward function."""
    return default_row(item, options) | {"prompt": chat_messages(item.prompt)}


def sft_row(item: Item, messages: list[dict[str, str]], options: str | None = None) -> Row:
    """It has no `prompt` column, beside which TRL would look for a `completion`."""
    row = default_row(item, options)
    del row["prompt"]
    return row | {"messages": messages}


def verl_row(item: Item, options: str | None = None) -> Row:
    """verl shows a reward function `extra_info` but no prompt, so the whole item is there."""
    return {
        "data_source": f"maze_test/{item.task}",
        "prompt": chat_messages(item.prompt),
        "ability": "reasoning",
        "reward_model": {"style": "rule", "ground_truth": item.answer},
        "extra_info": default_row(item, options) | {"index": item.seed},
    }


def worked_conversation(task: type[Task], item: Item, think: bool) -> list[dict[str, str]]:
    """The whole episode as its worked solution plays it, ending on the assistant."""
    *earlier, last = (turn.reply(think=think) for turn in task.work_out_turns(item))
    episode = task.episode(item)
    turns = [(reply, episode.step(reply).observation) for reply in earlier]
    return chat_messages(item.prompt, [*turns, (last, "")])


@dataclass(frozen=True)
class Layout:
    """A layout with its settings, checked. `sent` holds the options of a request."""

    name: str = "default"
    answers: bool = True
    model: str | None = None
    think: bool = False
    sent: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.name in ("sft", "verl") and not self.answers:
            raise OptionError(f"the {self.name} layout needs the answers, which it trains on")
        if self.think and self.name != "sft":
            raise OptionError("only the sft layout has steps to put inside think tags")
        if self.name != "openai-batch" and (self.model is not None or self.sent):
            given = next(iter(self.sent), "model").replace("_", "-")
            raise OptionError(f"only the openai-batch layout holds requests, and takes --{given}")
        _ = self._request_fields

    @cached_property
    def _request_fields(self) -> dict[str, Any]:
        return request_fields(self.model or None, self.sent)

    @property
    def shows_answers(self) -> bool:
        return self.answers and self.name != "openai-batch"

    @property
    def asks_once(self) -> bool:
        return self.name in ("verl", "openai-batch")

    def check_task(self, task: Task) -> None:
        if self.asks_once:
            require_single_turn(task, f"the {self.name} layout")

    def row(self, item: Item, task: type[Task] | None = None, options: str | None = None) -> Row:
        """`task` is by default the one registered under the item's name."""
        if self.name == "openai-batch":
            return self._request(item)
        if self.name == "verl":
            return verl_row(item, options)
        if self.name == "sft":
            messages = worked_conversation(task or task_class(item.task), item, self.think)
            return sft_row(item, messages, options)
        row = chat_row(item, options) if self.name == "chat" else default_row(item, options)
        return row if self.answers else {name: row[name] for name in ("id", "task", "prompt")}

    def blank_row(self) -> Row:
        """A row that shows the columns and their types."""
        return sft_row(_BLANK, chat_messages("")) if self.name == "sft" else self.row(_BLANK)

    def _request(self, item: Item) -> Row:
        system = encodable(self.sent.get("system", ""))
        messages = chat_messages(encodable(item.prompt), system=system)
        body = self._request_fields | {"messages": messages}
        return {"custom_id": item.id, "method": "POST", "url": "/v1/chat/completions", "body": body}


def item_of_row(row: Mapping[str, Any]) -> Item:
    """The item in a row of any layout with answers, or in a verl row's `extra_info`."""
    if isinstance(row.get("extra_info"), Mapping):
        row = row["extra_info"]
    if "answer" not in row and ("custom_id" in row or {"id", "task", "prompt"} <= set(row)):
        raise InputError(
            "the row has no answer: write the same set again in the default layout, "
            "without --no-answers, and use that"
        )
    prompt = row.get("prompt")
    if prompt is None and row.get("messages") is not None:
        row = {**row, "prompt": _user_texts(row["messages"])[0]}  # observations follow it
    elif prompt is not None and not isinstance(prompt, str):
        row = {**row, "prompt": _user_texts(prompt)[-1]}  # examples may come before it
    return Item.from_dict(row)


def _user_texts(messages: Any) -> list[Any]:
    with suppress(TypeError, LookupError):
        if texts := [message["content"] for message in messages if message["role"] == "user"]:
            return texts
    raise InputError("the prompt is neither text nor messages with one from the user")
