"""The base of every task."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Literal, cast

from maze_test._options import READER, SEED, OptionSet, describe
from maze_test.errors import InputError, OptionError

if TYPE_CHECKING:
    from maze_test._item import Item, Shortcut
    from maze_test._scene import Scene
    from maze_test._score import Score

Reader = Literal["lenient", "strict"]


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
        head = identifier, self.name, self.revision, seed, self.options
        return _item_class()(*head, *self._make(seed))

    def items(self, n: int, *, seed: int = 0, split: str = "test") -> Iterator[Item]:
        """`n` distinct items of a split (`train`, `validation`, `test` or `all`), lazily."""
        from maze_test._sampling import distinct_items

        return distinct_items(self._content, self.item, n, seed, split)

    @classmethod
    def score(cls, item: Item, reply: str | None, *, reader: Reader = "lenient") -> Score:
        """Score a reply by the item alone, whatever this task's options are."""
        item = as_item(item)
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

    @classmethod
    def _solution(cls, item: Item) -> str | None:
        """The steps to the answer in words, for a task that has no replay to show them."""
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


def as_item(item: Item | Mapping[str, Any]) -> Item:
    """An item, or the item of a stored row."""
    if isinstance(item, _item_class()):
        return item
    return _item_class().from_dict(cast("Mapping[str, Any]", item))


@cache
def _item_class() -> type[Item]:
    from maze_test._item import Item

    return Item
