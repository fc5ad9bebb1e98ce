"""The row that each kind of consumer expects for an item, and the way back to the item."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import msgspec

from maze_test.datasets._requests import encodable, request_fields
from maze_test.errors import InputError, OptionError
from maze_test.replies import chat_messages
from maze_test.task import FORMAT_VERSION, Item, Task, chat_content, data_url, require_single_turn
from maze_test.task.options import Choice, Option, Switch
from maze_test.task.registry import task_class

Row = dict[str, Any]
Messages = list[dict[str, Any]]

LAYOUT = Option(
    "layout",
    Choice("default", "chat", "sft", "verl", "openai-batch"),
    "default",
    "which columns each row has",
)
THINK = Option("think", Switch(), False, "with --layout sft, put the steps inside think tags")
_FOR_TRAINING = ("chat", "sft", "verl")
_BLANK = Item("", "", 0, 0, {}, "", "", {})


def compact_json(value: object) -> str:
    """Write JSON with msgspec, unless it would refuse a lone surrogate or make infinity null."""
    try:
        if "null" not in (text := msgspec.json.encode(value).decode()):
            return text
    except (TypeError, ValueError):
        pass
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def default_row(item: Item, options: str | None = None) -> Row:
    """Make an item's row. Every task has the same columns, and what differs is JSON text.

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


def chat_row(item: Item) -> Row:
    """Make a row with TRL's conversational prompt. TRL hands the rest to the reward function."""
    return Layout("chat", images="files" if item.has_images else None).rows(item, None)[0]


def _sft_row(item: Item, messages: Messages, options: str | None = None) -> Row:
    """Make a row of `messages`. Beside a `prompt` column, TRL would look for a `completion`."""
    row = default_row(item, options)
    del row["prompt"]
    return row | {"messages": messages}


def _turn_row(row: Row, turn: int, before: Messages, reply: str) -> Row:
    """Make a turn's row. TRL trains on its `completion`, whose thought every template keeps."""
    completion = [{"role": "assistant", "content": reply}]
    return row | {"prompt": before, "completion": completion, "turn": turn}


def _verl_row(item: Item, images: int, options: str | None) -> Row:
    """Make verl's row. Its reward function sees only `extra_info`, so the whole item is there."""
    return {
        "data_source": f"maze_test/{item.task}",
        "prompt": chat_messages("<image>" * images + item.prompt),
        "ability": "reasoning",
        "reward_model": {"style": "rule", "ground_truth": item.answer},
        "extra_info": default_row(item, options) | {"index": item.seed},
    }


def _worked_conversation(task: type[Task], item: Item, think: bool) -> Messages:
    """Play the whole episode by its worked solution, and end on the assistant's message."""
    *earlier, last = (turn.reply(think=think) for turn in task.work_out_turns(item))
    episode = task.episode(item)
    turns = [(reply, episode.step(reply).observation) for reply in earlier]
    return chat_messages(item.prompt, [*turns, (last, "")])


def _worked_turns(task: type[Task], item: Item, think: bool) -> Iterator[tuple[Messages, str]]:
    """Yield what the model sees before each turn of the worked solution, and its reply."""
    episode = task.episode(item)
    for turn in task.work_out_turns(item):
        yield [*chat_messages(item.prompt), *episode.messages[1:]], turn.reply(think=think)
        episode.step(turn.answer if think else turn.reply())


def _shortens_its_history(task: type[Task], item: Item) -> bool:
    *_, (before, _) = _worked_turns(task, item, think=False)
    return before != _worked_conversation(task, item, think=False)[:-1]


@dataclass(frozen=True)
class Layout:
    """A layout with its settings, checked. `sent` holds the options of a request."""

    name: str = "default"
    answers: bool = True
    model: str | None = None
    think: bool = False
    sent: Mapping[str, Any] = field(default_factory=dict)
    by_turn: bool = False
    """Whether sft has a row for each turn, in place of one for the whole conversation."""
    images: Literal["files", "urls"] | None = None
    """The form of the column `images`, if there is one. JSON has no bytes, so it gets data URLs."""
    token_limit_field: str = "max_completion_tokens"
    """OpenAI's reasoning models refuse `max_tokens`, and a batch cannot try again."""

    def __post_init__(self) -> None:
        if self.name in ("sft", "verl") and not self.answers:
            raise OptionError(f"the {self.name} layout needs the answers, which it trains on")
        if self.think and self.name != "sft":
            raise OptionError("only the sft layout has steps to put inside think tags")
        if not self.is_batch and (self.model is not None or self.sent):
            given = next(iter(self.sent), "model").replace("_", "-")
            raise OptionError(f"only the openai-batch layout holds requests, and takes --{given}")
        _ = self._request_fields

    @property
    def request_options(self) -> dict[str, Any]:
        """`sent`, under the names that a request gives them."""
        renamed = {"max_tokens": self.token_limit_field}
        return {renamed.get(name, name): value for name, value in self.sent.items()}

    @cached_property
    def _request_fields(self) -> dict[str, Any]:
        return request_fields(self.model or None, self.request_options)

    @property
    def default_split(self) -> str:
        return "train" if self.name in _FOR_TRAINING else "test"

    @property
    def is_batch(self) -> bool:
        return self.name == "openai-batch"

    @property
    def shows_answers(self) -> bool:
        return self.answers and not self.is_batch

    def fitted_to(self, tasks: Iterable[Task], has_images: bool, is_json: bool) -> Layout:
        """Choose the one shape of row that serves all these tasks, or refuse them."""
        # With images, TRL can spare the user's turns only in a row of prompt and completion.
        by_turn = self.name == "sft" and has_images
        for task in tasks if self.name not in ("default", "chat") else ():
            if self.name != "sft":
                require_single_turn(task, f"the {self.name} layout")
            elif task.multi_turn and not by_turn:
                example = task.items(1, split="all")
                by_turn = self.think or _shortens_its_history(type(task), next(example))
        if not has_images:
            return replace(self, by_turn=by_turn)
        return replace(self, by_turn=by_turn, images="urls" if is_json else "files")

    def rows(self, item: Item, task: type[Task] | None, options: str | None = None) -> list[Row]:
        """Make an item's rows. `task` is by default the one registered under the item's name."""
        images = (task.images(item) if task else item.images) if self.images else ()
        if self.by_turn:
            row = default_row(item, options)
            turns = _worked_turns(task or task_class(item.task), item, self.think)
            rows = [_turn_row(row, number, *turn) for number, turn in enumerate(turns, 1)]
        else:
            rows = [self.row(item, task, options, images)]
        if not self.images or self.is_batch:
            return rows
        column = {"images": [self._image(png) for png in images]}
        return [row | column for row in rows]

    def row(
        self,
        item: Item,
        task: type[Task] | None = None,
        options: str | None = None,
        images: Sequence[bytes] = (),
    ) -> Row:
        """Make an item's one row, without the column `images`."""
        if self.is_batch:
            return self._request(item, images)
        if self.name == "verl":
            return _verl_row(item, len(images), options)
        if self.name == "sft":
            messages = _worked_conversation(task or task_class(item.task), item, self.think)
            return _sft_row(item, messages, options)
        row = default_row(item, options)
        if self.name == "chat":
            row["prompt"] = chat_messages(item.prompt)
        return row if self.answers else {name: row[name] for name in ("id", "task", "prompt")}

    def blank_row(self) -> Row:
        """Make a row that shows the columns and their types."""
        if self.by_turn:
            row = _turn_row(default_row(_BLANK), 0, chat_messages(""), "")
        else:
            row = _sft_row(_BLANK, chat_messages("")) if self.name == "sft" else self.row(_BLANK)
        return row | {"images": [{"bytes": b"", "path": ""}]} if self.images else row

    def _image(self, png: bytes) -> object:
        return {"bytes": png, "path": None} if self.images == "files" else data_url(png)

    def _request(self, item: Item, images: Sequence[bytes]) -> Row:
        messages: Messages = chat_messages("", system=encodable(self.sent.get("system", "")))
        messages[-1]["content"] = chat_content(encodable(item.prompt), images)
        body = self._request_fields | {"messages": messages}
        return {"custom_id": item.id, "method": "POST", "url": "/v1/chat/completions", "body": body}


def item_of_row(row: Mapping[str, Any]) -> Item:
    """Read the item in a row of any layout with answers, or in a verl row's `extra_info`."""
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
        # Observations follow it in the row of a turn. Elsewhere examples may come before it.
        row = {**row, "prompt": _user_texts(prompt)[0 if "turn" in row else -1]}
    return Item.from_dict(row)


def _user_texts(messages: Any) -> list[Any]:
    with suppress(TypeError, LookupError):
        if texts := [_text(it["content"]) for it in messages if it["role"] == "user"]:
            return texts
    raise InputError("the prompt is neither text nor messages with one from the user")


def _text(content: Any) -> Any:
    """Read a message's text, which beside images is one of a list of parts."""
    if not isinstance(content, list):
        return content
    return "".join(part["text"] for part in content if part["type"] == "text")
