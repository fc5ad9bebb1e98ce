"""The row that each kind of consumer expects for an item, and the way back to the item."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from maze_test.errors import InputError, OptionError
from maze_test.task import FORMAT_VERSION, Item
from maze_test.task.options import Choice, Option

Row = dict[str, Any]

LAYOUT = Option(
    "layout", Choice("default", "chat", "verl", "openai-batch"), "default", "the shape of a row"
)
compact_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def default_row(item: Item) -> Row:
    """The same columns for every task: what differs between tasks is JSON text."""
    return {
        "id": item.id,
        "task": item.task,
        "revision": item.revision,
        "seed": item.seed,
        "options": compact_json(item.options),
        "prompt": item.prompt,
        "answer": item.answer,
        "metadata": compact_json(item.metadata),
        "format_version": FORMAT_VERSION,
    }


def chat_row(item: Item) -> Row:
    """TRL's conversational prompt. It hands the other columns to the reward function."""
    return default_row(item) | {"prompt": _messages(item)}


def verl_row(item: Item) -> Row:
    """verl shows a reward function `extra_info` but no prompt, so the whole item is there."""
    return {
        "data_source": f"maze_test/{item.task}",
        "prompt": _messages(item),
        "ability": "reasoning",
        "reward_model": {"style": "rule", "ground_truth": item.answer},
        "extra_info": default_row(item) | {"index": item.seed},
    }


def openai_batch_row(item: Item, model: str | None) -> Row:
    body = ({"model": model} if model else {}) | {"messages": _messages(item)}
    return {"custom_id": item.id, "method": "POST", "url": "/v1/chat/completions", "body": body}


def _messages(item: Item) -> list[dict[str, str]]:
    return [{"role": "user", "content": item.prompt}]


@dataclass(frozen=True)
class Layout:
    """A layout with its settings, checked."""

    name: str = "default"
    answers: bool = True
    model: str | None = None

    def __post_init__(self) -> None:
        if self.name == "verl" and not self.answers:
            raise OptionError("the verl layout needs the answers, which its rewards come from")
        if self.model is not None and self.name != "openai-batch":
            raise OptionError("only the openai-batch layout names a model")

    def row(self, item: Item) -> Row:
        if self.name == "openai-batch":
            return openai_batch_row(item, self.model)
        if self.name == "verl":
            return verl_row(item)
        row = chat_row(item) if self.name == "chat" else default_row(item)
        return row if self.answers else {name: row[name] for name in ("id", "task", "prompt")}


def item_of_row(row: Mapping[str, Any]) -> Item:
    """The item in a default, chat or verl row, or in a verl row's `extra_info`."""
    if isinstance(row.get("extra_info"), Mapping):
        row = row["extra_info"]
    if "answer" not in row and ("custom_id" in row or {"id", "task", "prompt"} <= set(row)):
        raise InputError(
            "the row has no answer: write the same set again in the default layout, "
            "without --no-answers, and use that"
        )
    prompt = row.get("prompt")
    if prompt is not None and not isinstance(prompt, str):
        row = {**row, "prompt": _user_text(prompt)}
    return Item.from_dict(row)


def _user_text(messages: Any) -> Any:
    """The last user's message, so that a system prompt may be put before it."""
    try:
        return [message["content"] for message in messages if message["role"] == "user"][-1]
    except (TypeError, LookupError):
        raise InputError("the prompt is neither text nor messages with one from the user") from None
