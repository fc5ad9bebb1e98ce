"""What a framework's user asks for: a task with its options, which items, and how to score."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from maze_test.task import Item, Reader, Task
from maze_test.task.options import READER, REVISION, SEED, Choice, Integer, Option, OptionSet
from maze_test.task.registry import task_class
from maze_test.task.sampling import SPLIT

MEASURE = Option(
    "measure",
    Choice("reward", "correct", "progress"),
    "reward",
    "correct makes the reward all or nothing, and progress how far the reply got",
)
SETTINGS = OptionSet(
    Option("num_samples", Integer(1, 10**10), 100, "the number of items"),
    Option("seed", SEED.kind, 0, "the same seed and options give the same items"),
    SPLIT,
    REVISION,
    READER,
    MEASURE,
)


@dataclass(frozen=True)
class ItemSet:
    task: Task
    num_samples: int
    seed: int
    split: str
    reader: Reader
    measure: str

    @classmethod
    def of(cls, task_name: str, given: Mapping[str, object]) -> ItemSet:
        task, settings = checked_settings(task_name, given, SETTINGS)
        return cls(task, **settings)

    def __iter__(self) -> Iterator[Item]:
        return self.task.items(self.num_samples, seed=self.seed, split=self.split)


def checked_settings(
    task_name: str, given: Mapping[str, object], own: OptionSet
) -> tuple[Task, dict[str, Any]]:
    """The task and an adapter's `own` settings, given as values or as a command line's text."""
    task_type = task_class(task_name)
    declared = OptionSet(*own, *task_type.declared_options)
    values = own.defaults() | declared.check(
        {
            name: declared[name].parse(value, name) if isinstance(value, str) else value
            for name, value in given.items()
        }
    )
    settings = {option.name: values.pop(option.name) for option in own}
    return task_type(values, settings.pop("revision")), settings


def options_of(task_name: str) -> OptionSet:
    return OptionSet(*SETTINGS, *task_class(task_name).declared_options)


def identifier(task_name: str) -> str:
    """A task's name as frameworks spell their own."""
    return task_name.replace("-", "_")


def item_details(item: Item) -> dict[str, Any]:
    """An item less its prompt and answer, which frameworks keep in places of their own."""
    details = item.to_dict()
    del details["prompt"], details["answer"]
    return details


def item_from(details: Mapping[str, Any], prompt: object, answer: object) -> Item:
    return Item.from_dict({**details, "prompt": prompt, "answer": answer})
