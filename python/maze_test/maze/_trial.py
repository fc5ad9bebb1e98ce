"""A trial: a walk with its text. Each part is made on first use."""

from __future__ import annotations

from functools import cached_property, partial
from operator import methodcaller
from typing import TYPE_CHECKING, Any, NamedTuple

from maze_test.maze._options import OPTIONS, TEXT_OPTIONS
from maze_test.maze._prompt import Problem, Sections, Setting, writer_for
from maze_test.task import Reader, Task, reply_text
from maze_test.task.options import READER, THINKING

if TYPE_CHECKING:  # imported where they are used, as printing a question needs none of them
    from maze_test.maze._maze import Maze
    from maze_test.maze._scoring import Reading
    from maze_test.maze._walk import Answers, InitialState, Trace, Walk
    from maze_test.task import Diagnosis, Item, Score


class Origin(NamedTuple):
    """What a generated trial came from. The first two decide the third."""

    task: Task
    seed: int
    effective_seed: int


class Trial:
    """A maze, a start and moves, as a question with its key.

    Get one from `generate_trial`, or from `maze_test.maze.build_trial` for your own maze.
    """

    def __init__(self, problem: Problem, source: Origin | Walk) -> None:
        self._problem, self._source = problem, source
        self._question: str | None = None

    @property
    def question(self) -> str:
        """The prompt. It alone determines every asked field."""
        # Before Python 3.12, `cached_property` would make threads wait for each other.
        if self._question is None:
            self._question = self._problem.question()
        return self._question

    @cached_property
    def sections(self) -> Sections:
        return self._problem.sections()

    @property
    def answer(self) -> str:
        """The key to the asked fields, in the question's language."""
        return self._problem.key()

    @property
    def options(self) -> dict[str, Any]:
        """Every option by its keyword: `generate_trial(**trial.options)` gives the trial again."""
        if not isinstance(self._source, Origin):
            setting = self._problem.writer.setting
            revision = {"revision": setting.revision} if setting.revision > 1 else {}
            return {
                option.name: getattr(setting, option.name) for option in TEXT_OPTIONS
            } | revision
        task = self._source.task
        # While there is one revision, the options are the released ones.
        revision = {"revision": task.revision} if task.latest_revision > 1 else {}
        return {"seed": self._source.seed} | task.options | revision

    @property
    def answers(self) -> Answers:
        return self._result.answers

    @property
    def maze(self) -> Maze:
        return self._result.maze

    @property
    def actions(self) -> tuple[str, ...]:
        """The moves, each `up`, `down`, `left` or `right`."""
        return self._result.actions

    @property
    def initial_state(self) -> InitialState:
        return self._result.initial_state

    @property
    def trace(self) -> Trace:
        """One step for each move."""
        return self._result.trace

    def score(
        self, reply: str | None, *, reader: Reader = "lenient", thinking: bool = False
    ) -> Score:
        """Score a reply. `thinking` says that the prompt opened a thought, which it must close."""
        from maze_test.maze._scoring import score_reply

        text, strict = reply_text(reply, THINKING.check(thinking)), READER.check(reader) == "strict"
        key = self._problem.expected(), self._problem.checkpoints()
        diagnose, language = partial(_diagnose_trial, self), self._problem.writer.setting.language
        return score_reply(text, strict, self.question, *key, diagnose, language)

    def to_item(self) -> Item:
        """The trial as an item, to score, draw, evaluate or write to a dataset."""
        if isinstance(self._source, Origin):
            return self._source.task.item(self._source.seed)
        from maze_test.maze._own_item import own_item

        return own_item(self._problem, self._source)

    def to_dict(self, *, trace: bool = False) -> dict[str, Any]:
        """JSON-ready. `trace=True` adds every step under `result`."""
        from maze_test.maze._json import trial_json

        return trial_json(*self._json_parts(), trace)

    @cached_property
    def _result(self) -> Walk:
        from maze_test.maze._maze import Maze
        from maze_test.maze._walk import Walk

        if not isinstance(self._source, Origin):
            return self._source
        origin, layout = self._source, self._problem.walk.layout()
        return Walk(
            self._problem.walk,
            lambda: Maze._of(layout, origin.task.options, origin.effective_seed, origin.seed),
        )

    def _json_parts(self) -> tuple[Problem, Walk, dict[str, Any]]:
        from maze_test.maze._json import options_json

        source = self._source
        declared = source.task.declared_options if isinstance(source, Origin) else OPTIONS
        return self._problem, self._result, options_json(self.options, declared)

    def __reduce__(self) -> tuple[Any, ...]:
        if isinstance(self._source, Origin):
            return methodcaller("_trial", self._source.seed), (self._source.task,)
        return trial_of, (self._source, self._problem.writer.setting)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Trial):
            return NotImplemented
        return (
            self._problem.writer.setting == other._problem.writer.setting
            and self._source == other._source
        )

    def __hash__(self) -> int:
        return hash(self._source)

    def __repr__(self) -> str:
        outline = self._problem.walk.layout().outline()
        shown = {"rows": outline.rows, "cols": outline.cols, "moves": len(self._problem.walk)}
        names = ("seed", "scenario", "complexity", "language")
        known = {name: value for name, value in self.options.items() if name in names}
        return f"Trial({', '.join(f'{name}={value!r}' for name, value in (known | shown).items())})"

    def _repr_svg_(self) -> str | None:
        from maze_test.maze._scene import trial_scene
        from maze_test.task.drawing import notebook_svg

        return notebook_svg(trial_scene(self._problem))


def trial_of(walk: Walk, setting: Setting) -> Trial:
    return Trial(Problem(walk._native, writer_for(setting)), walk)


def _diagnose_trial(trial: Trial, reading: Reading, reply: str) -> Diagnosis:
    from maze_test.maze._diagnosis import diagnose

    return diagnose(trial._problem, reading, reply)
