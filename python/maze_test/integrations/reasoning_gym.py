"""Every task as a reasoning-gym dataset, `maze_test_<task>`, with a curriculum."""

from __future__ import annotations

import json
from array import array
from collections.abc import Mapping
from dataclasses import field, make_dataclass, replace
from functools import cache
from operator import attrgetter
from threading import Lock
from typing import Any, ClassVar

from maze_test._util.extras import require_extra
from maze_test.integrations._settings import (
    SETTINGS,
    TRAINING,
    ItemSet,
    figures,
    identifier,
    item_details,
    item_from,
    options_of,
    require_text,
)
from maze_test.task import Item, Reader, Score, require_single_turn, score
from maze_test.task.registry import task_class, task_classes

require_extra("reasoning-gym", "The reasoning-gym adapter", "reasoning_gym")

from reasoning_gym.coaching import BaseCurriculum, ScalarAttributeDefinition  # noqa: E402
from reasoning_gym.dataset import ProceduralDataset  # noqa: E402
from reasoning_gym.factory import DATASETS, register_dataset  # noqa: E402

__all__ = ["register"]

_SIZE = SETTINGS["num_samples"]
_ENDLESS = 10**10


def register() -> list[str]:
    """Add the tasks to reasoning-gym and return their names. Calling it again does no harm."""
    classes = {_dataset_name(name): _classes(name) for name in task_classes()}
    for name, (config, curriculum) in classes.items():
        if DATASETS.get(name) != (_Dataset, config):
            register_dataset(name, _Dataset, config, curriculum)
    return list(classes)


class _Config:
    """The base of a dataclass with a field for each of one task's options. None is the default."""

    task_name: ClassVar[str]
    size: int

    def item_set(self) -> ItemSet:
        given = dict(vars(self))
        given[_SIZE.name] = _SIZE.check(given.pop("size"), "size")
        return ItemSet.of(self.task_name, given, TRAINING)

    def validate(self) -> None:
        self.item_set()


class _Dataset(ProceduralDataset):
    def __init__(self, config: _Config) -> None:
        self._set = config.item_set()
        require_single_turn(self._set.task, "reasoning-gym")
        require_text(self._set.task, "reasoning-gym")
        super().__init__(config, seed=self._set.seed, size=self._set.num_samples)
        # A composite reads past a part's size when a curriculum made that part's config.
        self._unseen = iter(replace(self._set, num_samples=_ENDLESS))
        self._seeds = array("Q")
        self._lock = Lock()

    def __getitem__(self, idx: int) -> dict[str, Any]:
        index = range(len(self))[idx] if idx < 0 else idx
        item = self._item(index)
        source = {
            "source_dataset": _dataset_name(item.task),
            "source_index": index,
            "difficulty": {"difficulty": self._set.task.difficulty},
        }
        # One string, because trainers put the metadata of many datasets into one table.
        metadata = source | {"item": json.dumps(item_details(item))}
        return {"question": item.prompt, "answer": item.answer, "metadata": metadata}

    def _item(self, index: int) -> Item:
        """Make an item. Whether it is new depends on all before it, so their seeds come first."""
        with self._lock:
            try:
                while len(self._seeds) <= index:
                    item = next(self._unseen)
                    self._seeds.append(item.seed)
                    if len(self._seeds) > index:
                        return item
            except BaseException:  # an error or Ctrl-C ends a generator for good
                self._unseen = iter(replace(self._set, num_samples=_ENDLESS))
                del self._seeds[:]
                raise
            seed = self._seeds[index]
        return self._set.task.item(seed)

    def score_answer(self, answer: str | None, entry: Mapping[str, Any]) -> float:
        item = item_from(json.loads(entry["metadata"]["item"]), entry["question"], entry["answer"])
        return figures(_score_reply_or_block(item, answer, self._set.reader))[self._set.measure]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.config,)


def _score_reply_or_block(item: Item, text: str | None, reader: Reader) -> Score:
    """Score a whole reply, or the inside of its `<answer>` block, which reasoning-gym passes."""
    readings = [score(item, text, reader=reader)]
    if text and "<answer" not in text.lower():
        block = f"<answer>\n{text}\n</answer>"
        if score(item, block, reader="strict").reward:
            readings.append(score(item, block, reader=reader))
    return max(readings, key=attrgetter("reward"))


class _Curriculum(BaseCurriculum):
    config: ClassVar[type[_Config]]

    def __init__(self) -> None:
        super().__init__(type(self).__name__, self.config)
        if ladder := task_class(self.config.task_name).ladder:
            self._define_attributes(
                ScalarAttributeDefinition(
                    name="difficulty",
                    field_name="difficulty",
                    levels=list(range(len(ladder))),
                    description="the rung of the task's ladder",
                )
            )


def _dataset_name(task_name: str) -> str:
    return f"maze_test_{identifier(task_name)}"


@cache
def _classes(task_name: str) -> tuple[type[_Config], type[_Curriculum]]:
    """Make the config and the curriculum that reasoning-gym needs for each dataset."""
    names = [option.name for option in options_of(task_name) if option is not _SIZE]
    fields = [
        *((name, Any, field(default=None)) for name in names),
        ("size", int, field(default=500)),
    ]
    title = task_name.title().replace("-", "")
    config = make_dataclass(
        f"{title}Config", fields, bases=(_Config,), namespace={"task_name": task_name}
    )
    curriculum = type(f"{title}Curriculum", (_Curriculum,), {"config": config})
    for made in (config, curriculum):  # pickle looks a class up by its module and name
        made.__module__ = __name__
        globals()[made.__name__] = made
    return config, curriculum


# A process that unpickles a dataset looks its classes up without registering them.
for _name in task_classes():
    _classes(_name)
