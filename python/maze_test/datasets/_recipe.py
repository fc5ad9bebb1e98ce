"""Everything that decides the bytes of a dataset."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from maze_test.datasets._formats import Encoded, FileFormat, encode
from maze_test.datasets._layouts import Layout
from maze_test.task import Task
from maze_test.task.sampling import Stream


@dataclass(frozen=True)
class Recipe:
    """Row `i` is an item of `tasks[i % len(tasks)]`."""

    tasks: tuple[Task, ...]
    n: int
    seed: int
    split: str
    layout: Layout
    file_format: FileFormat

    def streams(self) -> list[Stream[Encoded]]:
        return [
            Stream(
                task.content,
                partial(_make, task, self.layout, self.file_format),
                self.seed,
                self.split,
                lane,
            )
            for lane, task in enumerate(self.tasks)
        ]


def _make(task: Task, layout: Layout, file_format: FileFormat, seed: int) -> Encoded:
    return encode(task.item(seed), layout, file_format)
