"""The one contract: a `Task` makes `Item`s, and turns a reply to one into a `Score`."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

from maze_test._options import READER, SEED, OptionSet, describe
from maze_test.errors import InputError, OptionError

if TYPE_CHECKING:
    from maze_test._scene import Scene

FORMAT_VERSION = 1
"""The version of a stored item. A reader opens this one and every earlier one."""

Status = Literal["complete", "partial", "abstained", "no-answer", "truncated", "error"]
Reader = Literal["lenient", "strict"]
Shortcut = Callable[["Item"], str]
"""Replies to an item without doing its work, from what its prompt shows."""


@dataclass(frozen=True)
class Item:
    """One question with its key. `answer` is a reply that is wholly right."""

    id: str
    task: str
    revision: int
    seed: int
    options: dict[str, Any] = field(hash=False)
    prompt: str
    answer: str
    metadata: dict[str, Any] = field(hash=False)

    def to_dict(self) -> dict[str, Any]:
        """A JSON-ready copy, which is enough to score a reply."""
        nested = json.loads(json.dumps({"options": self.options, "metadata": self.metadata}))
        return {name: nested.get(name, getattr(self, name)) for name in _STORED_TYPES}

    @classmethod
    def from_dict(cls, row: Mapping[str, Any]) -> Item:
        """Read what `to_dict` gave, or a row of a dataset."""
        if not hasattr(row, "keys"):
            raise InputError(f"an item is a mapping, not {describe(row)}")
        version = _stored_value("format_version", row.get("format_version", FORMAT_VERSION))
        if not 1 <= version <= FORMAT_VERSION:
            raise InputError(
                f"the item has format version {describe(version)}, and this maze-test reads "
                f"up to {FORMAT_VERSION}: upgrade maze-test"
            )
        if missing := [name for name in _STORED_TYPES if name not in row]:
            raise InputError(f"not a whole item: it lacks {', '.join(missing)}")
        return cls(**{name: _stored_value(name, row[name]) for name in _STORED_TYPES})

    def __repr__(self) -> str:
        return f"Item(id={self.id!r}, task={self.task!r}, seed={self.seed}, options={self.options})"

    def _repr_svg_(self) -> str | None:
        from maze_test.pictures._notebook import item_svg

        return item_svg(self)


_STORED_TYPES: dict[str, type] = {
    "id": str,
    "task": str,
    "revision": int,
    "seed": int,
    "options": dict,
    "prompt": str,
    "answer": str,
    "metadata": dict,
}


def _stored_value(name: str, value: Any) -> Any:
    """Tables keep mappings as JSON text, and may give numbers as text or as NumPy's."""
    wanted = _STORED_TYPES.get(name, int)
    try:
        if wanted is int:
            return SEED.kind.check(SEED.kind.parse(value) if isinstance(value, str) else value)
        if wanted is dict and isinstance(value, str):
            value = json.loads(value)
        if isinstance(value, wanted):
            return value
    except (ValueError, RecursionError):
        pass
    raise InputError(f"the item's {name} cannot be read: {describe(value)}")


class FieldScore(NamedTuple):
    """One asked field. `given` is None where the reply lacks it."""

    expected: Any
    given: Any
    right: bool


class Diagnosis(NamedTuple):
    """Where and why a reply went wrong. `first_error` is JSON-ready; `notes` are sentences."""

    first_error: dict[str, Any] | None = None
    likely_causes: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Score:
    """What a reply earned. `notes` say in words what failed."""

    status: Status
    correct: bool
    reward: float
    metrics: dict[str, float] = field(default_factory=dict, hash=False)
    fields: dict[str, FieldScore] = field(default_factory=dict, hash=False, repr=False)
    notes: tuple[str, ...] = ()
    _diagnose: Callable[[], Diagnosis] = field(default=Diagnosis, compare=False, repr=False)
    """Runs on first use, since it may simulate the trial many times. It must pickle."""

    @cached_property
    def _diagnosis(self) -> Diagnosis:
        return self._diagnose()

    @property
    def first_error(self) -> dict[str, Any] | None:
        """The stretch between the last right checkpoint and the first wrong one."""
        return self._diagnosis.first_error

    @property
    def likely_causes(self) -> list[str]:
        """Each single misreading of the rules that reproduces the wrong reply exactly."""
        return list(self._diagnosis.likely_causes)

    def explain(self) -> str:
        """The verdict and its reasons, in words."""
        verdict = "Correct" if self.correct else "Not correct"
        lines = [f"{verdict}: reward {self.reward:.3f}, status {self.status}."]
        for name, (expected, given, right) in self.fields.items():
            if not right and self.status in ("complete", "partial"):
                got = "nothing" if given is None else json.dumps(given, ensure_ascii=False)
                lines.append(f"{name}: expected {json.dumps(expected)}, got {got}.")
        return "\n".join([*lines, *self.notes, *self._diagnosis.notes])

    def to_dict(self, *, diagnose: bool = True) -> dict[str, Any]:
        """JSON-ready. `diagnose=False` skips the work of `firstError` and `likelyCauses`."""
        result: dict[str, Any] = {
            "status": self.status,
            "correct": self.correct,
            "reward": self.reward,
            "metrics": dict(self.metrics),
            "fields": {name: scored._asdict() for name, scored in self.fields.items()},
            "notes": list(self.notes),
        }
        if diagnose:
            result |= {"firstError": self.first_error, "likelyCauses": self.likely_causes}
        return result


class Task(ABC):
    """A task with its options fixed. Get one from `load_task`.

    Members with a leading underscore are for the package's own tasks, commands and adapters.
    """

    name: ClassVar[str]
    _declared: ClassVar[OptionSet]
    _latest_revision: ClassVar[int] = 1
    _weights: ClassVar[Mapping[str, float]] = {}
    """The metrics whose weighted sum is the reward, where it is such a sum."""
    _curriculum: ClassVar[Mapping[str, Sequence[Any]]] = {}
    """Options that make the task harder, each with its values from easy to hard."""
    _reply_flags: ClassVar[tuple[str, ...]] = ()
    """Other names that `maze-test score` takes for `--reply`."""

    def __init__(self, options: Mapping[str, object], revision: int | None = None) -> None:
        if "seed" in options:
            raise OptionError("a task has no seed: pass it to task.item() or task.items()")
        if revision is None:
            revision = self._latest_revision
        if isinstance(revision, bool) or revision not in range(1, self._latest_revision + 1):
            raise OptionError(
                f"{self.name} has no revision {describe(revision)}: "
                f"the latest in this maze-test is {self._latest_revision}"
            )
        self.revision = int(revision)
        self._options = self._resolve(self._declared.check(options))
        self._identity = json.dumps([self.name, self.revision, self._options], sort_keys=True)

    @property
    def options(self) -> dict[str, Any]:
        """Every option by its keyword, fully resolved."""
        return {
            name: list(value) if type(value) is list else value
            for name, value in self._options.items()
        }

    def item(self, seed: int) -> Item:
        """The item of this seed."""
        from hashlib import blake2b  # loads OpenSSL, which the default command never needs

        seed = SEED.check(seed)
        identifier = blake2b(f"{self._identity}{seed}".encode(), digest_size=16).hexdigest()
        return Item(identifier, self.name, self.revision, seed, self.options, *self._make(seed))

    def items(self, n: int, *, seed: int = 0, split: str = "test") -> Iterator[Item]:
        """`n` distinct items of a split (`train`, `validation`, `test` or `all`), lazily."""
        from maze_test._sampling import distinct_items

        return distinct_items(self._content, self.item, n, seed, split)

    @classmethod
    def score(cls, item: Item, reply: str | None, *, reader: Reader = "lenient") -> Score:
        """Score a reply by the item alone, whatever this task's options are."""
        if not isinstance(item, Item):
            item = Item.from_dict(item)
        if item.task != cls.name:
            raise OptionError(f"the item belongs to the task {describe(item.task)}, not {cls.name}")
        if item.revision > cls._latest_revision:
            raise InputError(f"{cls.name} revision {item.revision} needs a newer maze-test")
        return cls._score(item, reply_text(reply), READER.check(reader) == "strict")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Task) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._options, self.revision)

    def __repr__(self) -> str:
        options = "".join(f", {name}={describe(value)}" for name, value in self._options.items())
        return f"load_task({self.name!r}, revision={self.revision}{options})"

    # What each task supplies.

    @classmethod
    def _resolve(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Fill in checked options and refuse bad combinations. Resolving again changes nothing."""
        return cls._declared.defaults() | given

    @abstractmethod
    def _make(self, seed: int) -> tuple[str, str, dict[str, Any]]:
        """The prompt, the reference reply and the JSON-ready metadata."""

    @abstractmethod
    def _content(self, seed: int) -> bytes | None:
        """What no two items or splits may share, made as cheaply as can be and in no language.

        None, for every seed, where the content is a short fixed list.
        """

    @classmethod
    @abstractmethod
    def _score(cls, item: Item, reply: str, strict: bool) -> Score:
        """Never raises on a reply. Every score has the same metric names."""

    @abstractmethod
    def _shortcuts(self, examples: Sequence[Item]) -> dict[str, Shortcut]:
        """The guessers that `audit` tries, fitted on `examples`."""

    @classmethod
    def _scene(cls, item: Item, reply: str | None, strict: bool) -> Scene | None:
        """What the pictures draw, with the reply's mistakes. None where there is no map."""
        return None

    # How commands on one trial see a task.

    @classmethod
    def _for_one_trial(cls, options: Mapping[str, object], revision: int | None = None) -> Task:
        return cls(options, revision)

    def _question_text(self, seed: int) -> str:
        return self.item(seed).prompt

    def _answer_text(self, seed: int) -> str:
        return self.item(seed).answer

    def _question_json(self, seed: int) -> dict[str, Any]:
        item = self.item(seed)
        return _json_header(item, "question") | {"question": item.prompt}

    def _answer_json(self, seed: int, trace: bool) -> dict[str, Any]:
        if trace:
            raise OptionError(f"{self.name} has no trace")
        item = self.item(seed)
        return _json_header(item, "answer") | {"answer": item.answer, "metadata": item.metadata}


def _json_header(item: Item, kind: str) -> dict[str, Any]:
    names = ("id", "task", "revision", "seed", "options")
    return {"kind": kind} | {name: getattr(item, name) for name in names}


def reply_text(reply: object) -> str:
    """A reply as text. Endpoints give None for a reply with no content."""
    if reply is None:
        return ""
    if not isinstance(reply, str):
        raise OptionError(f"a reply is text, not {type(reply).__name__}")
    return reply
