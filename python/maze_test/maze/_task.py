"""The task `maze`, and the functions that make one of its trials in a call."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any

from maze_test._util.catalogue import form_words
from maze_test.errors import InputError, MazeTestError, OptionError
from maze_test.maze._options import (
    CATALOGUES,
    LADDER,
    OPTIONS,
    OWN_SCENARIO,
    TEXT_OPTIONS,
    move_times,
    over_rung,
    recipe_of,
    resolve,
    with_scenario,
)
from maze_test.maze._prompt import Setting, Writer, field_labels, writer_for
from maze_test.maze._trial import Origin, Trial, TrialPrintout, own_trial
from maze_test.task import Printout, Task
from maze_test.task.options import SEED, describe

if TYPE_CHECKING:  # imported where they are used, as printing a question needs none of them
    from maze_test._core import MazeWalk
    from maze_test.maze._maze import Maze
    from maze_test.maze._scoring import Reading
    from maze_test.maze._walk import InitialState
    from maze_test.task import Diagnosis, Item, Score, Shortcut, Worked
    from maze_test.task.form import Form
    from maze_test.task.scene import Scene

_HASHABLE = frozenset({int, float, str, bool, type(None)})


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
        return writer_for(
            Setting(
                **{option.name: options[option.name] for option in TEXT_OPTIONS},
                complexity=options["complexity"],
                materials=tuple(options["key_materials"]),
                treasure_types=tuple(options["treasure_types"]),
                kinds=frozenset(self._recipe.kinds()),
                revision=self.revision,
                show_seed=options["show_seed"],
            )
        )

    def _trial(self, seed: int) -> Trial:
        walk, effective_seed = self._recipe.generate(seed)
        return Trial(walk, self._writer, Origin(self, seed, effective_seed))

    def _walk_of(self, seed: int) -> MazeWalk:
        return self._recipe.generate(seed)[0]

    @classmethod
    def _trial_of(cls, item: Item) -> Trial:
        """Make an item's trial again, from its seed or its stored maze, and check its key."""
        if item.options.get("scenario") == OWN_SCENARIO:
            from maze_test.maze._own_item import stored_walk

            trial, source = own_trial(*stored_walk(item)), "maze"
        else:
            trial, source = cls(item.options, item.revision)._trial(item.seed), "seed"
        if trial._writer.values(trial._walk) != item.metadata.get("answers"):
            raise InputError(f"the key of item {item.id} is not that of its {source}")
        return trial

    def generate(self, seed: int) -> tuple[str, str, dict[str, Any]]:
        return self._writer.item_parts(self._walk_of(seed), seed)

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
        diagnose = partial(cls._diagnose, item)
        language = CATALOGUES.language_in(item.options)
        return score_reply(reply, strict, item.prompt, expected, checkpoints, diagnose, language)

    @classmethod
    def _diagnose(cls, item: Item, reading: Reading) -> Diagnosis:
        from maze_test.task import Diagnosis

        if not reading.fields and not reading.checkpoints:
            return Diagnosis()
        try:
            trial = cls._trial_of(item)
        except MazeTestError:
            words = CATALOGUES[item.options.get("language")]
            return Diagnosis(notes=(words["diagnosis"]["noTrial"],))
        return trial._diagnose(reading)

    def shortcuts(self, examples: Sequence[Item]) -> dict[str, Shortcut]:
        from maze_test.maze._shortcuts import fit_shortcuts

        return fit_shortcuts(examples, self._walk_of, self.resolved["scenario"] == "wander")

    def leaks(self, examples: Sequence[Item]) -> dict[str, Shortcut]:
        from maze_test.maze._shortcuts import leaks

        return leaks(self._walk_of) if self.resolved["scenario"] == "wander" else {}

    @classmethod
    def work_out(cls, item: Item) -> Worked:
        from maze_test.maze._solution import work_out

        trial = cls._trial_of(item)
        return work_out(trial._walk, trial._writer)

    @classmethod
    def scene(cls, item: Item, reply: str | None, strict: bool) -> Scene:
        from maze_test.maze._scene import trial_scene

        trial = cls._trial_of(item)
        return trial_scene(trial, None if reply is None else cls.grade(item, reply, strict))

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
        return TrialPrintout(self, self._trial(seed))


def generate_trial(options: Mapping[str, Any] | None = None, /, **keywords: Any) -> Trial:
    """Make a maze trial. Options are keywords, or one mapping with the JSON keys.

    The scenario defaults to `success`, which can be guessed; `maze-track` measures a model.
    """
    if options is not None:
        keywords = _flattened(options) | keywords
    seed = keywords.pop("seed", None)
    seed = SEED.default if seed is None else SEED.check(seed)
    make = _cached_task if _HASHABLE.issuperset(map(type, keywords.values())) else _task
    return make(**keywords)._trial(seed)


def generate_question(options: Mapping[str, Any] | None = None, /, **keywords: Any) -> str:
    """Give the question of `generate_trial` with the same options."""
    return generate_trial(options, **keywords).question


def generate_answer(options: Mapping[str, Any] | None = None, /, **keywords: Any) -> str:
    """Give the answer key of `generate_trial` with the same options."""
    return generate_trial(options, **keywords).answer


def _task(revision: int | None = None, **options: Any) -> MazeTask:
    return MazeTask.for_one_trial(options, revision)


_cached_task = lru_cache(maxsize=64, typed=True)(_task)


def _flattened(options: object) -> dict[str, Any]:
    """Turn a mapping into keywords. The JSON of a trial nests some under `mechanisms`."""
    if not isinstance(options, Mapping):
        raise OptionError(
            f"options are keywords or one mapping, not {describe(options)}; try seed=…"
        )
    flat = {str(key): value for key, value in options.items()}
    if isinstance(flat.get("mechanisms"), Mapping):
        flat = {str(key): value for key, value in flat.pop("mechanisms").items()} | flat
        flat.setdefault("revision", 1)  # the JSON names none while there is only one
        times = move_times(flat.get("complexity", ""))
        if flat.pop("movementTime", times) != times:
            raise OptionError(f"movementTime follows from complexity, and must be {times}")
    return flat


def build_trial(
    maze: Maze,
    moves: str | Iterable[str],
    start: InitialState | Mapping[str, Any] | None = None,
    **options: Any,
) -> Trial:
    """Make a question and its key for your own moves.

    `options` are `language`, `style`, `map_format`, `move_format` and `checkpoints`.
    """
    from maze_test.maze._own_item import setting_of
    from maze_test.maze._walk import simulate

    revision = MazeTask(revision=options.pop("revision", None)).revision
    walk = simulate(maze, moves, start)
    return own_trial(walk, setting_of(walk, options, revision))
