"""The maze task, as the registry serves it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from maze_test._util.catalogue import form_words
from maze_test.errors import InputError, MazeTestError, OptionError
from maze_test.maze._fields import field_labels
from maze_test.maze._options import (
    CATALOGUES,
    LADDER,
    OPTIONS,
    OWN_SCENARIO,
    TEXT_OPTIONS,
    has_medicine_rooms,
    over_rung,
    recipe_of,
    resolve,
    with_scenario,
)
from maze_test.maze._prompt import Problem, Setting, Writer, writer_for
from maze_test.maze._trial import Origin, Trial
from maze_test.task import Printout, Task

if TYPE_CHECKING:
    from maze_test._core import MazeWalk
    from maze_test.maze._scoring import Reading
    from maze_test.task import Diagnosis, Item, Score, Shortcut, Worked
    from maze_test.task.form import Form
    from maze_test.task.scene import Scene


class MazeTask(Task):
    name = "maze"
    declared_options = OPTIONS
    ladder = LADDER
    length_option = "moves"

    def __init__(
        self, options: Mapping[str, object] | None = None, revision: int | None = None
    ) -> None:
        super().__init__(options, revision)
        self._recipe = recipe_of(self.resolved, self.revision)
        self._recipe.check()

    @classmethod
    def check_options(cls, options: Mapping[str, object]) -> dict[str, Any]:
        if isinstance(scenario := options.get("scenario"), str) and scenario == OWN_SCENARIO:
            raise OptionError("a maze of your own comes from build_trial, and no options give it")
        given = cls.declared_options.check(options)
        return over_rung(given, given.pop("difficulty")) if "difficulty" in given else given

    @classmethod
    def resolve_options(cls, given: dict[str, Any]) -> dict[str, Any]:
        return resolve(cls.declared_options, given)

    @classmethod
    def horizon_options(cls, given: dict[str, Any]) -> dict[str, Any]:
        if given.get("scenario", "wander") != "wander":
            raise OptionError("horizon needs the wander scenario, the only one with a set length")
        return given | {"scenario": "wander"}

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
                revision=self.revision,
            )
        )

    def _trial(self, seed: int) -> Trial:
        walk, effective_seed = self._recipe.generate(seed)
        return Trial(self._problem(walk, seed), Origin(self, seed, effective_seed))

    def _problem(self, walk: MazeWalk, seed: int) -> Problem:
        return Problem(walk, self._writer, seed if self.resolved["show_seed"] else None)

    @classmethod
    def _problem_of(cls, item: Item) -> Problem:
        """A generated item holds no map, so it is made again, and must have the stored key."""
        if item.options.get("scenario") == OWN_SCENARIO:
            from maze_test.maze._own_item import own_problem

            problem, source = own_problem(item), "maze"
        else:
            problem, source = cls(item.options, item.revision)._trial(item.seed)._problem, "seed"
        if problem.expected() != item.metadata.get("answers"):
            raise InputError(f"the key of item {item.id} is not that of its {source}")
        return problem

    def generate(self, seed: int) -> tuple[str, str, dict[str, Any]]:
        return self._problem(self._walk_of(seed), seed).item_parts()

    def content(self, seed: int) -> bytes:
        return self._recipe.walls(seed)

    @classmethod
    def form(cls, language: str) -> Form:
        from maze_test.task.form import Form

        words = form_words(__file__, cls.name, language)
        return Form(
            **words | {"names": field_labels(language) | words["names"]},
            entry="blanks",
            highest={"rows": 201, "cols": 201, "moves": 10_000},
        )

    @classmethod
    def grade(cls, item: Item, reply: str, strict: bool) -> Score:
        from maze_test.maze._scoring import score_reply

        expected, checkpoints = item.metadata.get("answers"), item.metadata.get("checkpoints") or {}
        if not expected or not isinstance(expected, dict) or not isinstance(checkpoints, dict):
            raise InputError(f"the metadata of item {item.id} holds no answers to score against")
        diagnose = partial(_diagnose_item, cls, item)
        language = CATALOGUES.language_in(item.options)
        return score_reply(reply, strict, item.prompt, expected, checkpoints, diagnose, language)

    def shortcuts(self, examples: Sequence[Item]) -> dict[str, Shortcut]:
        from maze_test.maze._shortcuts import fit_shortcuts

        return fit_shortcuts(examples, self._walk_of, self.resolved["scenario"] == "wander")

    def leaks(self, examples: Sequence[Item]) -> dict[str, Shortcut]:
        from maze_test.maze._shortcuts import leaks

        return leaks(self._walk_of) if self.resolved["scenario"] == "wander" else {}

    def _walk_of(self, seed: int) -> MazeWalk:
        return self._recipe.generate(seed)[0]

    @classmethod
    def work_out(cls, item: Item) -> Worked:
        from maze_test.maze._solution import worked_steps
        from maze_test.task import Worked

        problem = cls._problem_of(item)
        answer = problem.writer.reply(problem.walk, problem.checkpoints())
        return Worked(worked_steps(problem), answer)

    @classmethod
    def scene(cls, item: Item, reply: str | None, strict: bool) -> Scene:
        from maze_test.maze._scene import trial_scene

        problem = cls._problem_of(item)
        return trial_scene(problem, None if reply is None else cls.grade(item, reply, strict))

    @property
    def caveat(self) -> str | None:
        scenario = self.resolved["scenario"]
        if scenario == "wander":
            return None
        return (
            f"The scenario {scenario} can be guessed without the map; "
            "to measure a model, use --task maze-track."
        )

    def printout(self, seed: int) -> Printout:
        return _TrialPrintout(self, seed)


def _diagnose_item(task: type[MazeTask], item: Item, reading: Reading, reply: str) -> Diagnosis:
    from maze_test.maze._diagnosis import diagnose
    from maze_test.task import Diagnosis

    if not reading.given and not reading.checkpoints:
        return Diagnosis()
    try:
        problem = task._problem_of(item)
    except MazeTestError:
        words = CATALOGUES[item.options.get("language")]
        return Diagnosis(notes=(words["diagnosis"]["noTrial"],))
    return diagnose(problem, reading, reply)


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

        return question_json(*self._trial._json_parts())

    def answer_json(self, trace: bool) -> dict[str, Any]:
        from maze_test.maze._json import answer_json

        return answer_json(*self._trial._json_parts(), trace)
