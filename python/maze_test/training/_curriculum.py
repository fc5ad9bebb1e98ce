"""Follows a model up a task's ladder by the rule of RLVE, and down again where it was lucky."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from random import Random
from typing import Any

from maze_test.errors import GenerationError, InputError, OptionError
from maze_test.task import Item, Score, Task, as_item
from maze_test.task.options import REVISION, SEED, Integer, Number, Option, describe
from maze_test.task.registry import task_class
from maze_test.task.sampling import COUNT, Stream

_WINDOW = Option("window", Integer(1, 10**6), 4, "how many of the top rungs are drawn from")
_PROMPTS = Option("prompts", Integer(1, 10**9), 8, "the prompts that decide on a step")
_SAMPLES = Option("samples", Integer(1, 10**9), 1, "the replies that each prompt gets")
_THRESHOLD = Option("threshold", Number(0, 1), 0.9, "the accuracy that earns a step up")
_CREDIT = Option("score", Number(0, 1), None, "how right a reply was")

_SLACK = 0.1
"""How far under the threshold the rung below the top may fall, so that one slip costs no step."""
_REPEATS_WHEN_RUN_OUT = 200
_MOST_CANDIDATES = 3_000


@dataclass
class _Cursor:
    """How far a rung's candidates have been used, and the content that they gave."""

    position: int = 0
    seen: set[int] = field(default_factory=set)

    def to_dict(self) -> dict[str, Any]:
        # In hexadecimal, since many readers of JSON round a 64-bit number.
        return {"position": self.position, "seen": list(map(hex, sorted(self.seen)))}

    @classmethod
    def read(cls, stored: Mapping[str, Any]) -> _Cursor:
        return cls(SEED.kind.check(stored["position"]), {int(text, 16) for text in stored["seen"]})


@dataclass
class _Accuracy:
    """The replies on one rung since the last decision."""

    results: int = 0
    right: float = 0.0

    def reaches(self, least: float) -> bool:
        # In floats, 7 / 10 is less than 0.8 - 0.1.
        return round(self.right / self.results - least, 9) >= 0

    @classmethod
    def read(cls, stored: Mapping[str, Any]) -> _Accuracy:
        results = SEED.kind.check(stored["results"])
        return cls(results, Number(0, results).check(stored["right"]))


class Curriculum:
    """Draws `train` items evenly from the top `window` rungs reached so far.

    It decides after each `prompts` prompts of `samples` replies on the top rung. It goes up one
    rung if their accuracy is at least `threshold`, and else down one if the accuracy on the rung
    below was more than 0.1 under it. `options` are the task's: `difficulty` is the rung to start
    on, and any other holds on every rung.
    """

    def __init__(
        self,
        name: str,
        seed: int = 0,
        *,
        window: int = _WINDOW.default,
        prompts: int = _PROMPTS.default,
        samples: int = _SAMPLES.default,
        threshold: float = _THRESHOLD.default,
        revision: int | None = None,
        **options: Any,
    ) -> None:
        kind = task_class(name)
        if not kind.ladder:
            raise OptionError(f"{kind.name} has no difficulty ladder, so it has no curriculum")
        given = kind.declared_options.check(options)
        self._difficulty: int = given.pop("difficulty", 0)
        self._drawn, self._top, self._below = 0, _Accuracy(), _Accuracy()
        self._follows_latest = revision is None
        self._rungs = [_rung(kind, rung, given, revision) for rung in range(len(kind.ladder))]
        self._cursors: dict[int, _Cursor] = {}
        self._settings: dict[str, Any] = {
            "task": kind.name,
            "revision": self._rungs[0].revision,
            "options": given,
            "seed": SEED.check(seed),
        }
        self.window: int = _WINDOW.check(window)
        self.prompts: int = _PROMPTS.check(prompts)
        self.samples: int = _SAMPLES.check(samples)
        self.threshold: float = _THRESHOLD.check(threshold)

    @property
    def difficulty(self) -> int:
        """The top rung that it draws from."""
        return self._difficulty

    def sample(self, n: int = 1) -> list[Item]:
        """The next `n` items. A rung repeats its content only once it has run out."""
        return [self._draw() for _ in range(COUNT.check(n))]

    def update(self, item: Item | Mapping[str, Any], score: Score | float) -> None:
        """Count one reply: its `Score`, of which `correct` is used, or a number from 0 to 1."""
        item, credit, name = as_item(item), _credit(score), self._settings["task"]
        if item.task != name:
            raise OptionError(f"the item belongs to the task {describe(item.task)}, not {name}")
        if credit is None:
            return
        for rung, accuracy in (self._difficulty, self._top), (self._difficulty - 1, self._below):
            if rung >= 0 and item.id == self._rungs[rung].item_id(item.seed):
                accuracy.results += 1
                accuracy.right += credit
        if self._top.results >= self.prompts * self.samples:
            self._difficulty = min(max(self._difficulty + self._step(), 0), len(self._rungs) - 1)
            self._top, self._below = _Accuracy(), _Accuracy()

    def state_dict(self) -> dict[str, Any]:
        """All that it remembers, JSON-ready."""
        return {
            "settings": self._settings.copy(),
            "difficulty": self._difficulty,
            "drawn": self._drawn,
            **asdict(self._top),
            "below": asdict(self._below),
            "rungs": {str(rung): cursor.to_dict() for rung, cursor in self._cursors.items()},
        }

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Go on from the `state_dict` of a curriculum of the same task, options and seed.

        A curriculum that was given no `revision` takes the state's.
        """
        settings = self._settings.copy()
        try:
            if self._follows_latest:
                settings["revision"] = REVISION.kind.check(state["settings"]["revision"])
            changed = [key for key, it in settings.items() if state["settings"][key] != it]
            difficulty = Integer(0, len(self._rungs) - 1).check(state["difficulty"])
            drawn, top = SEED.kind.check(state["drawn"]), _Accuracy.read(state)
            below = _Accuracy.read(state.get("below", asdict(_Accuracy())))  # new in 0.3
            cursors = {int(rung): _Cursor.read(it) for rung, it in state["rungs"].items()}
        except (AttributeError, KeyError, TypeError, ValueError):
            raise InputError(f"not a state of this curriculum: {describe(state)}") from None
        for key in changed:
            was, now = describe(state["settings"][key]), describe(settings[key])
            raise InputError(f"the state's {key} is {was}, but this curriculum's is {now}")
        self._rungs = [task.at_revision(settings["revision"]) for task in self._rungs]
        self._settings, self._cursors = settings, cursors
        self._difficulty, self._drawn, self._top, self._below = difficulty, drawn, top, below

    def _step(self) -> int:
        """Decide on 1, 0 or -1. A learner fails only the top rung, a guesser also the one below."""
        if self._top.reaches(self.threshold):
            return 1
        evidence = self._below if self._below.results else self._top
        return 0 if evidence.reaches(self.threshold - _SLACK) else -1

    def _draw(self) -> Item:
        seed, top = self._settings["seed"], self.difficulty
        rungs = range(max(0, top - self.window + 1), top + 1)
        # Python promises the same numbers in later versions for `random` alone.
        rung = rungs[int(Random(f"{seed}/{self._drawn}").random() * len(rungs))]
        task = self._rungs[rung]
        stream = Stream((task,), seed, "train", number=rung)
        item = _next_item(stream, self._cursors.setdefault(rung, _Cursor()))
        self._drawn += 1
        return item

    def _rule(self) -> tuple[int, int, int, float]:
        return self.window, self.prompts, self.samples, self.threshold

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Curriculum):
            return NotImplemented
        return (self._rule(), self.state_dict()) == (other._rule(), other.state_dict())

    def __repr__(self) -> str:
        name, seed = self._settings["task"], self._settings["seed"]
        given = {"difficulty": self.difficulty} | self._settings["options"]
        options = "".join(f", {key}={describe(value)}" for key, value in given.items())
        return f"Curriculum({name!r}, seed={seed}{options})"


def _rung(kind: type[Task], rung: int, given: dict[str, Any], revision: int | None) -> Task:
    """Make a rung's task. All are made at the start, so a bad option stops no run halfway."""
    try:
        return kind(given | {"difficulty": rung}, revision)
    except OptionError as error:
        raise OptionError(f"at difficulty {rung}, {error}") from None


def _credit(score: object) -> float | None:
    """Give what a reply counts for, or None if its request failed, which says nothing."""
    if isinstance(score, Score):
        return None if score.status == "error" else float(score.correct)
    if getattr(score, "shape", None) == ():  # a NumPy or PyTorch scalar
        score = score.item()  # type: ignore[attr-defined]
    return float(score if isinstance(score, bool) else _CREDIT.check(score))


def _next_item(stream: Stream, cursor: _Cursor) -> Item:
    """Make the stream's next unseen item. A long run of repeats means that it has run out."""
    repeats, failure = 0, None
    for _ in range(_MOST_CANDIDATES):
        position, cursor.position = cursor.position, cursor.position + 1
        candidate, _, error = stream.survey(range(position, position + 1))
        if not candidate:
            failure = error or failure
            continue
        _, seed, fingerprint = candidate
        if fingerprint in cursor.seen:
            repeats += 1
            if repeats < _REPEATS_WHEN_RUN_OUT:
                continue
            cursor.seen.clear()
        try:
            (item,) = stream.items(seed)
        except GenerationError as refusal:
            failure = refusal
            continue
        cursor.seen.add(fingerprint)
        return item
    why = f": {failure}" if failure else ""
    raise GenerationError(f"no seed of {_MOST_CANDIDATES:,} gave an item in the train split{why}")
