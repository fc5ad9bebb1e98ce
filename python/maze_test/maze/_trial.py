"""A trial: a walk with its text. Each part is made on first use."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from maze_test import _core
from maze_test.maze._options import TEXT_OPTIONS
from maze_test.maze._text import Sections, Setting, Writer, writer_for
from maze_test.task import Reader, reply_text
from maze_test.task.options import READER

if TYPE_CHECKING:  # imported where they are used, as printing a question needs none of them
    from maze_test.maze._maze import Maze
    from maze_test.maze._state import Answers, InitialState
    from maze_test.maze._task import MazeTask
    from maze_test.maze._walk import Trace, Walk
    from maze_test.task import Score


class Origin(NamedTuple):
    """What a generated trial came from."""

    task: MazeTask
    seed: int
    effective_seed: int


class Trial:
    """A maze, a start and moves, as a question with its key.

    Get one from `generate_trial`, or from `maze_test.maze.build_trial` for your own maze.
    """

    def __init__(self, walk: _core.MazeWalk, writer: Writer, source: Origin | Walk) -> None:
        self._walk, self._writer, self._source = walk, writer, source

    @cached_property
    def question(self) -> str:
        """The prompt. It alone determines every asked field."""
        return "\n\n".join(self._write())

    @cached_property
    def sections(self) -> Sections:
        return self._write()

    @cached_property
    def answer(self) -> str:
        """The key to the asked fields, in the question's language."""
        return self._writer.answer(self._walk.fields(), self._checkpoints())

    @property
    def options(self) -> dict[str, Any]:
        """Every option by its keyword: `generate_trial(**trial.options)` gives the trial again."""
        if isinstance(self._source, Origin):
            return {"seed": self._source.seed} | self._source.task.options
        return {option.name: getattr(self._writer.setting, option.name) for option in TEXT_OPTIONS}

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

    def score(self, reply: str | None, *, reader: Reader = "lenient") -> Score:
        from maze_test.maze._scoring import score_trial

        return score_trial(self, reply_text(reply), READER.check(reader) == "strict")

    def to_dict(self, *, trace: bool = False) -> dict[str, Any]:
        """JSON-ready. `trace=True` adds every step under `result`."""
        from maze_test.maze._json import trial_json

        return trial_json(self, trace)

    @cached_property
    def _result(self) -> Walk:
        from maze_test.maze._maze import Maze
        from maze_test.maze._walk import Walk

        if not isinstance(self._source, Origin):
            return self._source
        task, seed, effective_seed = self._source
        layout = self._walk.layout()
        return Walk(self._walk, lambda: Maze._of(layout, task.options, effective_seed, seed))

    def _write(self) -> Sections:
        source = self._source
        shown = isinstance(source, Origin) and source.task.resolved["show_seed"]
        return self._writer.sections(self._walk, self.options["seed"] if shown else None)

    def _expected(self) -> dict[str, Any]:
        fields = self._walk.fields()
        return {name: fields[name] for name in self._writer.asked}

    def _checkpoints(self) -> dict[str, str]:
        interval = self._writer.setting.checkpoints
        cells = self._walk.checkpoints(interval) if interval else ()
        return {str(interval * number): cell for number, cell in enumerate(cells, 1)}

    def __reduce__(self) -> tuple[Any, ...]:
        if isinstance(self._source, Origin):
            return self._source.task._trial, (self._source.seed,)
        return trial_of, (self._source, self._writer.setting)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Trial):
            return NotImplemented
        return self._writer.setting == other._writer.setting and self._source == other._source

    def __hash__(self) -> int:
        return hash(self._source)

    def __repr__(self) -> str:
        rows, cols, *_ = self._walk.layout().outline()
        shown = {"rows": rows, "cols": cols, "moves": len(self._walk)}
        names = ("seed", "scenario", "complexity", "language")
        known = {name: value for name, value in self.options.items() if name in names}
        return f"Trial({', '.join(f'{name}={value!r}' for name, value in (known | shown).items())})"

    def _repr_svg_(self) -> str | None:
        from maze_test.maze._scene import trial_scene
        from maze_test.pictures._notebook import scene_svg

        return scene_svg(trial_scene(self))


def trial_of(walk: Walk, setting: Setting) -> Trial:
    return Trial(walk._native, writer_for(setting), walk)
