"""The records that a trial, an item, a score and a picture are all made from."""

from __future__ import annotations

from typing import Any

from maze_test import _core
from maze_test.maze._prompt.writer import Sections, Writer
from maze_test.task import Task


class Origin:
    """What a generated trial came from. The first two decide the third."""

    __slots__ = ("effective_seed", "seed", "task")

    def __init__(self, task: Task, seed: int, effective_seed: int) -> None:
        self.task, self.seed, self.effective_seed = task, seed, effective_seed

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Origin) and (self.task, self.seed) == (other.task, other.seed)

    def __hash__(self) -> int:
        return hash((self.task, self.seed))


class Problem:
    """A walk, and the writer that says what is asked about it."""

    __slots__ = ("shown_seed", "walk", "writer")

    def __init__(self, walk: _core.MazeWalk, writer: Writer, shown_seed: int | None = None) -> None:
        self.walk, self.writer, self.shown_seed = walk, writer, shown_seed

    def sections(self) -> Sections:
        return self.writer.sections(self.walk, self.shown_seed)

    def question(self) -> str:
        return self.writer.question(self.walk, self.shown_seed)

    def key(self) -> str:
        return self.writer.key(self.walk, self.checkpoints())

    def expected(self) -> dict[str, Any]:
        return self.writer.values(self.walk)

    def item_parts(self) -> tuple[str, str, dict[str, Any]]:
        """An item's prompt, answer and metadata."""
        checkpoints = self.checkpoints()
        metadata = {"answers": self.expected(), "moveCount": len(self.walk)}
        if checkpoints:
            metadata["checkpoints"] = checkpoints
        return self.question(), self.writer.reply(self.walk, checkpoints), metadata

    def checkpoints(self) -> dict[str, str]:
        interval = self.writer.setting.checkpoints
        if not interval:
            return {}
        cells = self.walk.checkpoints(interval)
        return {str(interval * number): cell for number, cell in enumerate(cells, 1)}
