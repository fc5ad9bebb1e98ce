"""The records that a trial, an item, a score and a picture are all made from."""

# Without postponed annotations: `NamedTuple` would compile each, which slows the command's start.
from typing import Any, NamedTuple

from maze_test import _core
from maze_test.maze._prompt.writer import Sections, Writer
from maze_test.task import Task


class Origin(NamedTuple):
    """What a generated trial came from."""

    task: Task
    seed: int
    effective_seed: int


class Problem(NamedTuple):
    """A walk, and the writer that says what is asked about it."""

    walk: _core.MazeWalk
    writer: Writer
    shown_seed: int | None = None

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
