"""An item, and the form in which it is stored."""

from __future__ import annotations

import json
from binascii import b2a_base64
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from maze_test.errors import InputError, MazeTestError
from maze_test.task.options import SEED, asks_for_images, describe
from maze_test.task.registry import task_class

FORMAT_VERSION = 1
"""The version of a stored item. A reader opens this one and every earlier one."""

Shortcut = Callable[["Item"], str | list[str]]
"""Replies to an item without doing its work, from what is shown. A list has a reply a turn."""


@dataclass(frozen=True, init=False)
class Item:
    """One question with its key. `answer` is a reply that is an exact match."""

    id: str
    task: str
    revision: int
    seed: int
    options: dict[str, Any] = field(hash=False)
    prompt: str
    answer: str
    metadata: dict[str, Any] = field(hash=False)

    def __init__(
        self,
        id: str,
        task: str,
        revision: int,
        seed: int,
        options: dict[str, Any],
        prompt: str,
        answer: str,
        metadata: dict[str, Any],
    ) -> None:
        # A frozen dataclass's own constructor would take a sixth of a small item's time.
        held = self.__dict__
        held["id"], held["task"], held["revision"], held["seed"] = id, task, revision, seed
        held["options"], held["prompt"], held["answer"] = options, prompt, answer
        held["metadata"] = metadata

    @property
    def multi_turn(self) -> bool:
        """Whether its episode can take more than one reply."""
        return task_class(self.task).is_multi_turn(self.options)

    @property
    def has_images(self) -> bool:
        return asks_for_images(self.options)

    @property
    def images(self) -> tuple[bytes, ...]:
        """The PNG files that go with the prompt. They are not stored, but drawn at each call."""
        return task_class(self.task).images(self) if self.has_images else ()

    def to_dict(self) -> dict[str, Any]:
        """Return a JSON-ready copy, which is enough to score a reply."""
        nested = json.loads(json.dumps({"options": self.options, "metadata": self.metadata}))
        return {name: nested.get(name, getattr(self, name)) for name in _STORED_TYPES}

    @classmethod
    def from_dict(cls, row: Mapping[str, Any]) -> Item:
        """Read what `to_dict` gave, or a row of a dataset."""
        if not hasattr(row, "keys"):
            raise InputError(f"an item is a mapping, not {describe(row)}")
        version = _stored_value("format_version", row.get("format_version", FORMAT_VERSION))
        if not 1 <= version <= FORMAT_VERSION:
            raise InputError(
                f"the item has format version {describe(version)}, and this maze-test reads "
                f"up to {FORMAT_VERSION}: upgrade maze-test"
            )
        if missing := [name for name in _STORED_TYPES if name not in row]:
            raise InputError(f"not a whole item: it lacks {', '.join(missing)}")
        return cls(**{name: _stored_value(name, row[name]) for name in _STORED_TYPES})

    def __repr__(self) -> str:
        return f"Item(id={self.id!r}, task={self.task!r}, seed={self.seed}, options={self.options})"

    def _repr_svg_(self) -> str | None:
        from maze_test.task.drawing import check_size, notebook_svg

        try:
            check_size(self.options)
            return notebook_svg(task_class(self.task).scene(self, None, False))
        except MazeTestError:  # an item that is too large, edited, or of a newer version
            return None


def data_url(image: bytes, kind: str = "png") -> str:
    """Encode an image's file as a `data:` URL."""
    return f"data:image/{kind};base64,{b2a_base64(image, newline=False).decode()}"


def chat_content(prompt: str, images: Sequence[bytes]) -> str | list[dict[str, Any]]:
    """Build the content of a user's message in OpenAI's chat format, with any images first."""
    if not images:
        return prompt
    parts = [{"type": "image_url", "image_url": {"url": data_url(png)}} for png in images]
    return [*parts, {"type": "text", "text": prompt}]


class Worked(NamedTuple):
    """The steps that lead to an answer, in the item's language, and the answer block."""

    steps: str
    answer: str

    def reply(self, *, think: bool = False) -> str:
        """Join the steps and the answer into one reply. `think` puts the steps in think tags."""
        if think:
            return f"<think>\n{self.steps}\n</think>\n\n{self.answer}"
        return f"{self.steps}\n\n{self.answer}" if self.steps else self.answer


_STORED_TYPES: dict[str, type] = {
    "id": str,
    "task": str,
    "revision": int,
    "seed": int,
    "options": dict,
    "prompt": str,
    "answer": str,
    "metadata": dict,
}


def _stored_value(name: str, value: Any) -> Any:
    """Read one value of a row. Tables keep mappings as JSON, and numbers as text or NumPy's."""
    wanted = _STORED_TYPES.get(name, int)
    try:
        if wanted is int:
            return SEED.kind.check(SEED.kind.parse(value) if isinstance(value, str) else value)
        if wanted is dict and isinstance(value, str):
            value = json.loads(value)
        if isinstance(value, wanted):
            return value
    except (ValueError, RecursionError):
        pass
    raise InputError(f"the item's {name} cannot be read: {describe(value)}")
