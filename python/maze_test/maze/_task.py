"""The maze task, as the registry serves it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from maze_test.maze._fields import answer_block
from maze_test.maze._options import (
    OPTIONS,
    TEXT_OPTIONS,
    has_medicine_rooms,
    recipe_of,
    resolve,
    with_scenario,
)
from maze_test.maze._text import Setting, Writer, writer_for
from maze_test.maze._trial import Origin, Trial
from maze_test.task import Printout, Task

if TYPE_CHECKING:
    from maze_test.task import Item, Score, Shortcut
    from maze_test.task.scene import Scene


class MazeTask(Task):
    name = "maze"
    declared_options = OPTIONS
    length_option = "moves"
    curriculum_axes: ClassVar = {"moves": (10, 20, 50, 100, 200, 500, 1000)}

    def __init__(
        self, options: Mapping[str, object] | None = None, revision: int | None = None
    ) -> None:
        super().__init__(options, revision)
        self._recipe = recipe_of(self.resolved)
        self._recipe.check()

    @classmethod
    def resolve_options(cls, given: dict[str, Any]) -> dict[str, Any]:
        return resolve(given)

    @classmethod
    def for_one_trial(cls, options: Mapping[str, object], revision: int | None = None) -> MazeTask:
        return cls(with_scenario(cls.check_options(options), "success"), revision)

    @cached_property
    def _writer(self) -> Writer:
        options = self.resolved
        counts = {"door": "doors", "chest": "chests", "trap": "traps"}
        kinds = {kind for kind, count in counts.items() if options[count]}
        if self._recipe.key_count():
            kinds.add("key")
        potions = ["medicine"] if has_medicine_rooms(options) else options["potion_kinds"]
        return writer_for(
            Setting(
                **{option.name: options[option.name] for option in TEXT_OPTIONS},
                complexity=options["complexity"],
                materials=tuple(options["key_materials"]),
                treasure_types=tuple(options["treasure_types"]),
                kinds=frozenset(kinds.union(potions[: options["potions"]])),
            )
        )

    def _trial(self, seed: int) -> Trial:
        walk, effective_seed = self._recipe.generate(seed)
        return Trial(walk, self._writer, Origin(self, seed, effective_seed))

    def generate(self, seed: int) -> tuple[str, str, dict[str, Any]]:
        trial = self._trial(seed)
        expected, checkpoints = trial._expected(), trial._checkpoints()
        metadata = {"answers": expected, "moveCount": len(trial._walk)}
        if checkpoints:
            metadata["checkpoints"] = checkpoints
            return trial.question, answer_block(expected | {"checkpoints": checkpoints}), metadata
        return trial.question, answer_block(expected), metadata

    def content(self, seed: int) -> bytes:
        return self._recipe.walls(seed)

    @classmethod
    def grade(cls, item: Item, reply: str, strict: bool) -> Score:
        from maze_test.maze._scoring import score_item

        return score_item(item, reply, strict, cls)

    def shortcuts(self, examples: Sequence[Item]) -> dict[str, Shortcut]:
        from maze_test.maze._shortcuts import fit_shortcuts

        return fit_shortcuts(examples, lambda seed: self._trial(seed)._walk)

    @classmethod
    def scene(cls, item: Item, reply: str | None, strict: bool) -> Scene:
        from maze_test.maze._scene import item_scene

        return item_scene(cls(item.options, item.revision)._trial(item.seed), item, reply, strict)

    def printout(self, seed: int) -> Printout:
        return _TrialPrintout(self, seed)


class _TrialPrintout(Printout):
    """The classic trial's own texts and JSON."""

    def __init__(self, task: MazeTask, seed: int) -> None:
        super().__init__(task, seed)
        self._trial = task._trial(seed)

    @property
    def question(self) -> str:
        return self._trial.question

    @property
    def answer(self) -> str:
        return self._trial.answer

    def question_json(self) -> dict[str, Any]:
        from maze_test.maze._json import question_json

        return question_json(self._trial)

    def answer_json(self, trace: bool) -> dict[str, Any]:
        from maze_test.maze._json import answer_json

        return answer_json(self._trial, trace)
