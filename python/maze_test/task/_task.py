"""The base of every task."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, ClassVar, cast

from maze_test._core import ItemIds
from maze_test.errors import InputError, OptionError
from maze_test.task.options import (
    READER,
    SEED,
    THINKING,
    OptionSet,
    Reader,
    asks_for_images,
    describe,
    difficulty_option,
    reply_text,
)
from maze_test.task.registry import task_class

if TYPE_CHECKING:
    from maze_test.task._episode import Episode, Game
    from maze_test.task._item import Item, Shortcut, Worked
    from maze_test.task._score import Score
    from maze_test.task.form import Form
    from maze_test.task.scene import Scene


class Task(ABC):
    """A task with its options fixed. Get one from `load_task`.

    A new task sets `name` and `declared_options`, and writes `generate` and `grade`. The other
    hooks are optional.
    """

    name: ClassVar[str]
    declared_options: ClassVar[OptionSet] = OptionSet()
    latest_revision: ClassVar[int] = 1
    """Raise it to correct wrong items. The hooks read `revision` to keep making the old ones."""
    revised_defaults: ClassVar[Mapping[int, Mapping[str, Any]]] = {}
    """The defaults that each revision changes, by its number. A row raises `latest_revision`."""
    ladder: ClassVar[Sequence[Mapping[str, Any]]] = ()
    """The options that each `difficulty` stands for, from easy to hard."""
    length_option: ClassVar[str | None] = None
    """The integer option that `horizon` varies."""
    survival_options: ClassVar[Mapping[str, Any]] = {}
    """The options under which an episode ends at its first mistake, and has `turn_ends`."""
    reward_weights: ClassVar[Mapping[str, float]] = {}
    """The metrics whose weighted sum is the reward, where it is such a sum."""
    reply_flags: ClassVar[tuple[str, ...]] = ()
    """Other names that `maze-test score` takes for `--reply`."""

    def __init_subclass__(cls, **settings: Any) -> None:
        super().__init_subclass__(**settings)
        cls.latest_revision = max([cls.latest_revision, *cls.revised_defaults])
        if cls.ladder:
            cls.declared_options = cls.declared_options.with_option(difficulty_option(cls.ladder))

    def __init__(
        self, options: Mapping[str, object] | None = None, revision: int | None = None
    ) -> None:
        if options and "seed" in options:
            raise OptionError("a task has no seed: pass it to task.item() or task.items()")
        self.follows_latest = revision is None
        """Whether no revision was named, so that a resumed run may take that of its file."""
        if revision is None:
            revision = self.latest_revision
        if isinstance(revision, bool) or revision not in range(1, self.latest_revision + 1):
            raise OptionError(
                f"{self.name} has no revision {describe(revision)}: "
                f"the latest in this maze-test is {self.latest_revision}"
            )
        self.revision = int(revision)
        self._given = self.check_options(options or {})
        revised = self.defaults_at(self.revision)
        self.resolved: dict[str, Any] = self.resolve_options(revised | self._given)
        """Every option, for the hooks to read. Unlike `options`, it has the unset later ones."""
        # An option whose default the revision changes is always stored, or it would be reset.
        self._stored = self.declared_options.stored(self.resolved, keep=revised)
        self._list_options = [name for name, value in self._stored.items() if type(value) is list]
        self._identity = json.dumps([self.name, self.revision, self._stored], sort_keys=True)
        self._item_ids = ItemIds(self._identity)

    @property
    def options(self) -> dict[str, Any]:
        """The options by keyword, fully resolved. One added later is left out while unset."""
        options = self._stored.copy()
        for name in self._list_options:
            options[name] = options[name].copy()
        return options

    @property
    def multi_turn(self) -> bool:
        """Whether an episode can take more than one reply."""
        return self.is_multi_turn(self._stored)

    @property
    def has_images(self) -> bool:
        """Whether the items come with images, which they do under `map_format="image"`."""
        return asks_for_images(self._stored)

    @cached_property
    def difficulty(self) -> int | None:
        """The rung of the ladder that these options are, in whichever language and format."""
        mine = self.declared_options.without_wording(self._stored)
        rungs = _rungs(type(self), self.revision)
        return rungs.index(mine) if mine in rungs else None

    @classmethod
    def defaults_at(cls, revision: int) -> dict[str, Any]:
        """Return the defaults that differ at this revision from those that the options declare."""
        rows = (row for number, row in sorted(cls.revised_defaults.items()) if number <= revision)
        return {name: value for row in rows for name, value in row.items()}

    def at_revision(self, revision: int) -> Task:
        """Make the task that the same given options name at a revision, under its defaults."""
        return type(self)(self._given, revision)

    def item(self, seed: int) -> Item:
        """Generate the item of this seed."""
        seed = SEED.check(seed)
        prompt, answer, metadata = self.generate(seed)
        return _item_class()(
            self._item_ids.of(seed),
            self.name,
            self.revision,
            seed,
            self.options,
            prompt,
            answer,
            metadata,
        )

    def item_id(self, seed: int) -> str:
        """Hash the task's name, revision and options with the seed, without making the item."""
        return self._item_ids.of(SEED.check(seed))

    def items(self, n: int, *, seed: int = 0, split: str = "test") -> Iterator[Item]:
        """Yield `n` distinct items of a split: `train`, `validation`, `test` or `all`."""
        from maze_test.task.sampling import mixed_items

        return mixed_items([self], n, seed=seed, split=split)

    @classmethod
    def score(
        cls,
        item: Item | Mapping[str, Any],
        reply: str | Sequence[str | None] | None,
        *,
        reader: Reader = "lenient",
        thinking: bool = False,
    ) -> Score:
        """Score a reply, or an episode's replies, by the item alone.

        `thinking` says that the prompt opened a thought, which a reply must close to count.
        """
        if isinstance(reply, (list, tuple)):
            episode = cls.episode(item, reader=reader, thinking=thinking)
            for text in reply:
                episode.step(text)
            return episode.score()
        # Trainers call this for every rollout, so the usual arguments skip their checks.
        if type(reply) is not str or thinking is not False:
            reply = reply_text(reply, THINKING.check(thinking))
        if reader not in ("lenient", "strict"):
            reader = READER.check(reader)
        item = cls._checked_item(item)
        return cls.grade(item, reply, reader == "strict")._worded_for(cls, item)

    @classmethod
    def episode(
        cls,
        item: Item | Mapping[str, Any],
        *,
        history: int | None = None,
        reader: Reader = "lenient",
        thinking: bool = False,
    ) -> Episode:
        """Start to play an item. `history` keeps only that many turns after the opening."""
        from maze_test.task._episode import Episode

        return Episode(cls, cls._checked_item(item), history, reader, thinking)

    @classmethod
    def solution(cls, item: Item | Mapping[str, Any]) -> str:
        """Write a reply that works the item out step by step and ends in the answer block."""
        return cls.work_out(cls._checked_item(item)).reply()

    @classmethod
    def images(cls, item: Item | Mapping[str, Any]) -> tuple[bytes, ...]:
        """Draw the PNG files that go with an item's prompt, if it has any."""
        item = cls._checked_item(item)
        return cls.draw(item) if item.has_images else ()

    @classmethod
    def _checked_item(cls, item: Item | Mapping[str, Any]) -> Item:
        """Read an item or a stored row, and refuse one of another task or a newer revision."""
        item = as_item(item)
        if item.task != cls.name:
            raise OptionError(f"the item belongs to the task {describe(item.task)}, not {cls.name}")
        if item.revision > cls.latest_revision:
            raise InputError(f"{cls.name} revision {item.revision} needs a newer maze-test")
        return item

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Task) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._stored, self.revision)

    def __repr__(self) -> str:
        options = "".join(f", {name}={describe(value)}" for name, value in self._stored.items())
        return f"load_task({self.name!r}, revision={self.revision}{options})"

    # The hooks that every task writes.

    @abstractmethod
    def generate(self, seed: int) -> tuple[str, str, dict[str, Any]]:
        """Return the prompt, a right reply, and the JSON-ready metadata that `grade` needs."""

    @classmethod
    @abstractmethod
    def grade(cls, item: Item, reply: str, strict: bool) -> Score:
        """Score a reply. This never raises on one, and always gives the same metric names."""

    # Optional hooks.

    @classmethod
    def check_options(cls, options: Mapping[str, object]) -> dict[str, Any]:
        """Check the given options, and replace `difficulty` by those that it stands for."""
        given = cls.declared_options.check(options)
        if not cls.ladder or "difficulty" not in given:
            return given
        return cls.declared_options.check(cls.ladder[given.pop("difficulty")]) | given

    @classmethod
    def resolve_options(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Fill in checked options and refuse bad combinations. Resolving again changes nothing."""
        return cls.declared_options.defaults() | given

    @classmethod
    def horizon_options(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Add to the user's options any more that must stay fixed while the length varies."""
        return given

    @property
    def caveat(self) -> str | None:
        """One line that the commands show at a terminal, such as that a setting can be guessed."""
        return None

    @property
    def forbids_reasoning(self) -> bool:
        """Whether a model must answer at once, so that hidden reasoning would void its score."""
        return False

    def content(self, seed: int) -> bytes | None:
        """Return what no two items or splits may share, best made cheaply and in no language.

        Return None for every seed where the items repeat a short fixed list.
        """
        prompt, _, metadata = self.generate(seed)
        # Items whose maps are images can share a prompt.
        return (json.dumps([prompt, metadata]) if self.has_images else prompt).encode()

    def shortcuts(self, examples: Sequence[Item]) -> dict[str, Shortcut]:
        """Fit the guessers that set the guess floor on `examples`. Each skips the work."""
        from statistics import mode

        commonest = mode(example.answer for example in examples)
        return {"constant": lambda item: commonest}

    @property
    def floor_argument(self) -> str | None:
        """Why the guess floor holds by construction. None if it is only the best shortcut known."""
        return None

    def leaks(self, examples: Sequence[Item]) -> dict[str, Shortcut]:
        """Return solvers that skip a step or a part of the prompt, but still take real work."""
        return {}

    @classmethod
    def work_out(cls, item: Item) -> Worked:
        """Write the steps from the prompt to a right answer."""
        from maze_test.task._item import Worked

        return Worked("", item.answer)

    @classmethod
    def scene(cls, item: Item, reply: str | None, strict: bool) -> Scene | None:
        """Describe the map for the pictures, with the reply's mistakes. None means no map."""
        return None

    @classmethod
    def draw(cls, item: Item) -> tuple[bytes, ...]:
        """Draw the PNG files of an item with `map_format="image"`: its scene, without the route."""
        from maze_test.task.drawing import image_of

        scene = cls.scene(item, None, False)
        return (image_of(scene),) if scene else ()

    @classmethod
    def form(cls, language: str) -> Form:
        """Give the playground its labels in a language, a way of answering, and caps on size."""
        from maze_test.task.form import Form

        return Form()

    # Hooks of a task of many turns.

    @classmethod
    def is_multi_turn(cls, options: Mapping[str, Any]) -> bool:
        """Tell whether items with these `options` are played through `new_game`."""
        return False

    @classmethod
    def new_game(cls, item: Item, strict: bool) -> Game:
        """Set up the item's state before the first reply."""
        raise OptionError(f"{cls.name} is played in one turn")

    def turn_ends(self) -> Sequence[int]:
        """List the length reached after each turn, if longer items start with the same turns."""
        return ()

    @classmethod
    def work_out_turns(cls, item: Item) -> Sequence[Worked]:
        """Write a right reply for each turn, reasoned from what has been shown by then."""
        return [cls.work_out(item)]

    @classmethod
    def most_actions(cls, item: Item) -> int:
        """Count the most replies with a readable action that an episode can take."""
        return len(cls.work_out_turns(item))

    # Hooks for the commands on one item, by which the classic maze keeps its defaults and texts.

    @classmethod
    def for_one_trial(cls, options: Mapping[str, object], revision: int | None = None) -> Task:
        """Make the task for a command on one item, whose defaults may differ from `load_task`'s."""
        return cls(options, revision)

    def printout(self, seed: int) -> Printout:
        return Printout(self, seed)


class Printout:
    """Holds what `maze-test question` and `answer` print for one seed, as text and as JSON.

    This one prints the item. A task with other texts or JSON for these commands subclasses it.
    """

    def __init__(self, task: Task, seed: int) -> None:
        self.task, self.seed = task, seed

    @property
    def question(self) -> str:
        return self.task.item(self.seed).prompt

    @property
    def answer(self) -> str:
        return self.task.item(self.seed).answer

    def question_json(self) -> dict[str, Any]:
        item = self.task.item(self.seed)
        return {"kind": "question", **identity_of(item), "question": item.prompt}

    def answer_json(self, trace: bool) -> dict[str, Any]:
        if trace:
            raise OptionError(f"{self.task.name} has no trace")
        item = self.task.item(self.seed)
        key = {"answer": item.answer, "metadata": item.metadata}
        return {"kind": "answer", **identity_of(item), **key}


def identity_of(item: Item) -> dict[str, Any]:
    """Return the keys that name an item in a command's JSON, and give nothing of it away."""
    return {name: getattr(item, name) for name in ("id", "task", "revision", "seed", "options")}


def score(
    item: Item | Mapping[str, Any],
    reply: str | Sequence[str | None] | None,
    *,
    reader: Reader = "lenient",
    thinking: bool = False,
) -> Score:
    """Score a reply, or an episode's replies, to an item of any task or to a stored row of one."""
    item = as_item(item)
    return task_class(item.task).score(item, reply, reader=reader, thinking=thinking)


def as_item(item: Item | Mapping[str, Any]) -> Item:
    """Return an item as it is, or read it from a stored row."""
    if isinstance(item, _item_class()):
        return item
    return _item_class().from_dict(cast("Mapping[str, Any]", item))


@cache
def _item_class() -> type[Item]:
    """Import `Item` on first use, since `dataclasses` would slow the default command's start."""
    from maze_test.task._item import Item

    return Item


@cache
def _rungs(task: type[Task], revision: int) -> list[dict[str, Any]]:
    """Resolve each rung of the ladder to the options that `difficulty` compares."""
    rungs = (task(rung, revision) for rung in task.ladder)
    return [task.declared_options.without_wording(rung._stored) for rung in rungs]
