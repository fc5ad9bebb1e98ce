"""The record that a trial, an item, a score and a picture are all made from."""

from __future__ import annotations

from typing import Any, NamedTuple

from maze_test import _core
from maze_test.maze._prompt.writer import Sections, Writer


class Problem(NamedTuple):
    """A walk, and the writer that says what is asked about it."""

    walk: _core.MazeWalk
    writer: Writer
    shown_seed: int | None = None

    def sections(self) -> Sections:
        return self.writer.sections(self.walk, self.shown_seed)

    def question(self) -> str:
        return "\n\n".join(self.sections())

    def key(self) -> str:
        """The answers as a numbered list, in the question's language."""
        return self.writer.answer(self.walk.fields(), self.checkpoints())

    def expected(self) -> dict[str, Any]:
        fields = self.walk.fields()
        return {name: fields[name] for name in self.writer.asked}

    def checkpoints(self) -> dict[str, str]:
        interval = self.writer.setting.checkpoints
        cells = self.walk.checkpoints(interval) if interval else ()
        return {str(interval * number): cell for number, cell in enumerate(cells, 1)}
