"""What a framework's user asks for, and the figures that the framework gets back."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from maze_test.errors import OptionError
from maze_test.task import Item, Reader, Score, Task
from maze_test.task.options import READER, REVISION, SEED, Choice, Integer, Option, OptionSet
from maze_test.task.registry import task_class
from maze_test.task.sampling import SPLIT

MEASURE = Option(
    "measure",
    Choice("reward", "correct", "progress"),
    None,
    "progress is how far a reply got, correct is all or nothing, and reward is partial credit",
)
SCORING = OptionSet(SPLIT, REVISION, READER, MEASURE)
SETTINGS = OptionSet(
    Option("num_samples", Integer(1, 10**10), 100, "the number of items"),
    Option("seed", SEED.kind, 0, "the same seed and options give the same items"),
    *SCORING,
)

TRAINING = {"split": "train", "reader": "strict", "measure": "progress"}
"""The defaults wherever the figure can train a model."""
MEASURING = {"split": "test", "reader": "lenient", "measure": "correct"}
"""The defaults of a framework that only measures."""


@dataclass(frozen=True)
class ItemSet:
    """The items that an adapter serves, and how it scores them."""

    task: Task
    num_samples: int
    seed: int
    split: str
    reader: Reader
    measure: str

    @classmethod
    def of(
        cls,
        task_name: str,
        given: Mapping[str, object],
        defaults: Mapping[str, object],
        allowed: OptionSet = SETTINGS,
    ) -> ItemSet:
        """Check the task's options and the `allowed` settings, as values or a command's text."""
        task_type = task_class(task_name)
        declared = OptionSet(*allowed, *task_type.declared_options)
        parsed = {
            name: declared[name].parse(value, name) if isinstance(value, str) else value
            for name, value in given.items()
        }
        values: dict[str, Any] = {**SETTINGS.defaults(), **defaults, **declared.check(parsed)}
        settings = {option.name: values.pop(option.name) for option in SETTINGS}
        return cls(task_type(values, settings.pop("revision")), **settings)

    def __iter__(self) -> Iterator[Item]:
        return self.task.items(self.num_samples, seed=self.seed, split=self.split)


def require_text(source: Task | Item, framework: str) -> None:
    """Refuse images on behalf of a `framework` that carries only text."""
    if source.has_images:
        raise OptionError(
            f"{framework} carries only text, so it cannot take map_format=image: "
            "use maze-test eval, or the adapter for Inspect, verifiers, TRL or verl"
        )


def options_of(task_name: str) -> OptionSet:
    """List everything that can be set for a task in an adapter."""
    return OptionSet(*SETTINGS, *task_class(task_name).declared_options)


def identifier(task_name: str) -> str:
    """Spell a task's name as frameworks spell their own."""
    return task_name.replace("-", "_")


def item_details(item: Item) -> dict[str, Any]:
    """Give an item without its prompt and answer, which frameworks keep in places of their own."""
    details = item.to_dict()
    del details["prompt"], details["answer"]
    return details


def item_from(details: Mapping[str, Any], prompt: object, answer: object) -> Item:
    """Put together the item that `item_details` took apart."""
    return Item.from_dict({**details, "prompt": prompt, "answer": answer})


def figures(score: Score) -> dict[str, float]:
    """Give the task's own metrics, and the three figures that every framework reports."""
    return score.metrics | {
        "correct": float(score.correct),
        "reward": score.reward,
        "completion": float(score.status == "complete"),
    }


def reported_figures(score: Score, measure: str) -> dict[str, float]:
    """Give the figures that all tasks share, led by the `measure`."""
    values = figures(score)
    return {name: values[name] for name in (measure, "correct", "reward", "completion")}


def reward_weights(task: type[Task], measure: str) -> Mapping[str, float]:
    """Give the `figures`, with their weights, that add up to the `measure`."""
    return task.reward_weights if measure == "reward" and task.reward_weights else {measure: 1.0}


@cache
def warn_once(message: str) -> None:
    """Tell a framework's user what its figures cannot show."""
    logging.getLogger("maze_test").warning("maze-test: %s", message)
