"""A trial, which is a walk with its question and key, and the trial's JSON.

The JSON has the keys of `ziioai/maze-test`, and a few more.
"""

from __future__ import annotations

from functools import cached_property
from operator import methodcaller
from typing import TYPE_CHECKING, Any, NamedTuple

from maze_test.errors import OptionError
from maze_test.maze._options import MECHANISMS, OPTIONS, TEXT_OPTIONS, mechanisms_json
from maze_test.maze._prompt import Sections, Setting, Writer, writer_for
from maze_test.task import Printout, Reader, Task, reply_text
from maze_test.task.options import READER, THINKING, camel_case

if TYPE_CHECKING:  # imported where they are used, as printing a question needs none of them
    from maze_test._core import MazeWalk
    from maze_test.maze._maze import Maze
    from maze_test.maze._scoring import Reading
    from maze_test.maze._walk import Answers, InitialState, Trace, Walk
    from maze_test.task import Diagnosis, Item, Score

_SCHEMA = "maze-test-trial@2"
_BEFORE_MECHANISMS = ("seed", "rows", "cols", "braid", "doors", "chests", "traps", "potions")
_AFTER_MECHANISMS = ("scenario", "language", "style", "min_distance", "max_attempts")
_JSON_KEYS = {option.name: option.json_key for option in OPTIONS}
# Each step lists the id of every piece used so far, and weighs as much as 200 ids without them.
_STEP_COST = 200
_TRACE_BUDGET = 20_000_000


class Origin(NamedTuple):
    """What a generated trial came from. The first two decide the third."""

    task: Task
    seed: int
    effective_seed: int


class Trial:
    """A maze, a start and moves, as a question with its key. Each part is made on first use.

    Get one from `generate_trial`, or from `maze_test.maze.build_trial` for your own maze.
    """

    def __init__(self, walk: MazeWalk, writer: Writer, source: Origin | Walk) -> None:
        """The `source` of a trial on a user's own maze is what `simulate` gave."""
        self._walk, self._writer, self._source = walk, writer, source
        self._seed = source.seed if isinstance(source, Origin) else 0
        self._question: str | None = None

    @property
    def question(self) -> str:
        """The prompt. It alone determines every asked field."""
        # Before Python 3.12, `cached_property` would make threads wait for each other.
        if self._question is None:
            self._question = self._writer.question(self._walk, self._seed)
        return self._question

    @cached_property
    def sections(self) -> Sections:
        return Sections(*self._writer.question(self._walk, self._seed, "\0").split("\0"))

    @property
    def answer(self) -> str:
        """The key to the asked fields, in the question's language."""
        return self._writer.key(self._walk)

    @property
    def options(self) -> dict[str, Any]:
        """Every option by its keyword: `generate_trial(**trial.options)` gives the trial again."""
        setting = self._writer.setting
        if isinstance(self._source, Origin):
            options = {"seed": self._seed} | self._source.task.options
            # While there is one revision, the options are the released ones.
            names_revision = self._source.task.latest_revision > 1
        else:
            options = {option.name: getattr(setting, option.name) for option in TEXT_OPTIONS}
            names_revision = setting.revision > 1
        return options | {"revision": setting.revision} if names_revision else options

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
        writer = self._writer
        key = writer.values(self._walk), writer.checkpoints(self._walk)
        language = writer.setting.language
        return score_reply(text, strict, self.question, *key, self._diagnose, language)

    def to_item(self) -> Item:
        """Give the trial as an item, to score, draw, evaluate or write to a dataset."""
        if isinstance(self._source, Origin):
            return self._source.task.item(self._seed)
        from maze_test.maze._own_item import own_item

        return own_item(self._source, self._writer)

    def to_dict(self, *, trace: bool = False) -> dict[str, Any]:
        """Give all of the trial, ready for JSON. `trace=True` adds every step under `result`."""
        start = self.initial_state.to_dict()
        if not self._writer.setting.materials:
            del start["keysByMaterial"]
        return {
            "schemaVersion": _SCHEMA,
            "options": _options_json(self.options),
            "maze": self.maze.to_dict(),
            "initialState": start,
            "actions": list(self.actions),
            "sections": self.sections._asdict(),
            "question": self.question,
            "answer": self.answer,
            "result": {
                "state": self._result.state.to_dict(),
                **(_trace_json(self) if trace else {}),
                "answers": self.answers.to_dict(),
                **_checkpoints_json(self),
            },
        }

    @cached_property
    def _result(self) -> Walk:
        from maze_test.maze._maze import maze_of
        from maze_test.maze._walk import Walk

        if not isinstance(self._source, Origin):
            return self._source
        (task, seed, effective_seed), layout = self._source, self._walk.layout()
        return Walk(self._walk, lambda: maze_of(layout, task.options, effective_seed, seed))

    def _diagnose(self, reading: Reading) -> Diagnosis:
        from maze_test.maze._diagnosis import diagnose

        return diagnose(self._walk, self._writer, reading)

    def __reduce__(self) -> tuple[Any, ...]:
        if isinstance(self._source, Origin):
            return methodcaller("_trial", self._seed), (self._source.task,)
        return own_trial, (self._source, self._writer.setting)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Trial):
            return NotImplemented
        return self._writer.setting == other._writer.setting and self._source == other._source

    def __hash__(self) -> int:
        return hash(self._source)

    def __repr__(self) -> str:
        layout = self._walk.layout()
        shown = {"rows": layout.rows, "cols": layout.cols, "moves": len(self._walk)}
        names = ("seed", "scenario", "complexity", "language")
        known = {name: value for name, value in self.options.items() if name in names}
        return f"Trial({', '.join(f'{name}={value!r}' for name, value in (known | shown).items())})"

    def _repr_svg_(self) -> str | None:
        from maze_test.maze._scene import trial_scene
        from maze_test.task.drawing import notebook_svg

        return notebook_svg(trial_scene(self))


def own_trial(walk: Walk, setting: Setting) -> Trial:
    return Trial(walk._native, writer_for(setting), walk)


class TrialPrintout(Printout):
    """Gives the commands on one seed the trial's own key and JSON, in place of the item's."""

    def __init__(self, task: Task, trial: Trial) -> None:
        super().__init__(task, trial._seed)
        self._trial = trial

    @property
    def question(self) -> str:
        return self._trial.question

    @property
    def answer(self) -> str:
        return self._trial.answer

    def question_json(self) -> dict[str, Any]:
        trial, header = self._trial, self._header("question")
        header["maze"]["metrics"] = trial.maze.metrics.to_dict()
        return header | {"sections": trial.sections._asdict(), "question": trial.question}

    def answer_json(self, trace: bool) -> dict[str, Any]:
        trial = self._trial
        return self._header("answer") | {
            "answers": trial.answers.to_dict(),
            "actionCount": len(trial.trace),
            "answer": trial.answer,
            **_checkpoints_json(trial),
            **(_trace_json(trial) if trace else {}),
        }

    def _header(self, kind: str) -> dict[str, Any]:
        maze, options = self._trial.maze, _options_json(self._trial.options)
        named = {"id": maze._id, "requestedSeed": maze.requested_seed, "effectiveSeed": maze.seed}
        return {"schemaVersion": _SCHEMA, "kind": kind, "options": options, "maze": named}


def _options_json(options: dict[str, Any]) -> dict[str, Any]:
    def keyed(*names: str) -> dict[str, Any]:
        return {_JSON_KEYS.get(name, camel_case(name)): options[name] for name in names}

    if "seed" not in options:  # a user's own maze has only the options of its text
        return keyed(*options)
    return {
        **keyed(*_BEFORE_MECHANISMS),
        "mechanisms": mechanisms_json(options),
        **keyed(*_AFTER_MECHANISMS),
        **keyed(*(name for name in options if name not in MECHANISMS)),
    }


def _checkpoints_json(trial: Trial) -> dict[str, Any]:
    cells = trial._writer.checkpoints(trial._walk)
    return {"checkpoints": cells} if cells else {}


def _trace_json(trial: Trial) -> dict[str, Any]:
    most = _TRACE_BUDGET // (_STEP_COST + len(trial._walk.uses()))
    if len(trial.trace) > most:
        raise OptionError(
            f"a trace of {len(trial.trace):,} moves is too large for JSON, where the limit with "
            f"this many objects is {most:,}; in Python, trial.trace gives any step of it"
        )
    return {"trace": [step.to_dict() for step in trial.trace]}
