"""What the commands `question` and `answer` print for one seed."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from maze_test.errors import OptionError

if TYPE_CHECKING:
    from maze_test.task._task import Task


class Printout:
    """The item itself. A task with other texts or JSON for these commands subclasses it."""

    def __init__(self, task: Task, seed: int) -> None:
        self.task, self.seed = task, seed

    @property
    def question(self) -> str:
        return self.task.item(self.seed).prompt

    @property
    def answer(self) -> str:
        return self.task.item(self.seed).answer

    def question_json(self) -> dict[str, Any]:
        return self._json("question", question="prompt")

    def answer_json(self, trace: bool) -> dict[str, Any]:
        if trace:
            raise OptionError(f"{self.task.name} has no trace")
        return self._json("answer", answer="answer", metadata="metadata")

    def _json(self, kind: str, **attributes: str) -> dict[str, Any]:
        item = self.task.item(self.seed)
        shown = {name: name for name in ("id", "task", "revision", "seed", "options")} | attributes
        return {"kind": kind} | {key: getattr(item, name) for key, name in shown.items()}
