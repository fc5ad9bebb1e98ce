"""The maze task, as the registry serves it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from maze_test._task import Task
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

if TYPE_CHECKING:
    from maze_test._scene import Scene
    from maze_test.task import Item, Score, Shortcut


class MazeTask(Task):
    name = "maze"
    _declared = OPTIONS
    _curriculum: ClassVar = {"moves": (10, 20, 50, 100, 200, 500, 1000)}

    def __init__(self, options: Mapping[str, object], revision: int | None = None) -> None:
        super().__init__(options, revision)
        self._recipe = recipe_of(self._options)
        self._recipe.check()

    @classmethod
    def _resolve(cls, given: dict[str, Any]) -> dict[str, Any]:
        return resolve(given)

    @classmethod
    def _for_one_trial(cls, options: Mapping[str, object], revision: int | None = None) -> MazeTask:
        return cls(with_scenario(OPTIONS.check(options), "success"), revision)

    @cached_property
    def _writer(self) -> Writer:
        options = self._options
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

    def _make(self, seed: int) -> tuple[str, str, dict[str, Any]]:
        trial = self._trial(seed)
        expected, checkpoints = trial._expected(), trial._checkpoints()
        metadata = {"answers": expected, "moveCount": len(trial._walk)}
        if checkpoints:
            metadata["checkpoints"] = checkpoints
            return trial.question, answer_block(expected | {"checkpoints": checkpoints}), metadata
        return trial.question, answer_block(expected), metadata

    def _content(self, seed: int) -> bytes:
        return self._recipe.walls(seed)

    @classmethod
    def _score(cls, item: Item, reply: str, strict: bool) -> Score:
        from maze_test.maze._scoring import score_item

        return score_item(item, reply, strict, cls)

    def _shortcuts(self, examples: Sequence[Item]) -> dict[str, Shortcut]:
        from maze_test.maze._shortcuts import fit_shortcuts

        return fit_shortcuts(examples, lambda seed: self._trial(seed)._walk)

    @classmethod
    def _scene(cls, item: Item, reply: str | None, strict: bool) -> Scene:
        from maze_test.maze._scene import item_scene

        return item_scene(cls(item.options, item.revision)._trial(item.seed), item, reply, strict)

    def _question_text(self, seed: int) -> str:
        return self._trial(seed).question

    def _answer_text(self, seed: int) -> str:
        return self._trial(seed).answer

    def _question_json(self, seed: int) -> dict[str, Any]:
        from maze_test.maze._json import question_json

        return question_json(self._trial(seed))

    def _answer_json(self, seed: int, trace: bool) -> dict[str, Any]:
        from maze_test.maze._json import answer_json

        return answer_json(self._trial(seed), trace)
