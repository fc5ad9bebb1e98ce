"""Plays an item turn by turn. A single question is an episode of one turn."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from maze_test.errors import OptionError
from maze_test.replies import chat_messages
from maze_test.task._item import Item, chat_content
from maze_test.task._score import Score, truncated_score
from maze_test.task.options import HISTORY, READER, THINKING, Reader, reply_text
from maze_test.task.scene import Exchange, Scene

if TYPE_CHECKING:
    from maze_test.task._task import Task

MOST_UNREADABLE_IN_A_ROW = 3


class Turn(NamedTuple):
    """What a reply led to. `reward` is 0 until the last turn, which carries all of it."""

    observation: str
    reward: float
    done: bool


class Game(ABC):
    """The state of one item in play. It follows from the item and the replies alone."""

    @property
    @abstractmethod
    def done(self) -> bool:
        """Whether the task's own rules have ended it."""

    @abstractmethod
    def play(self, reply: str) -> str | None:
        """Act on any text, and return the observation, or None if it has no readable action."""

    @abstractmethod
    def reminder(self) -> str:
        """Say what was expected, as the observation after a reply with no readable action."""

    @abstractmethod
    def score(self) -> Score:
        """Score the replies so far, as if the game ended now."""

    @property
    def marks(self) -> Sequence[bool]:
        """Whether each answer so far was right, where every turn has an answer of its own."""
        return ()

    def history_note(self, history: int) -> str:
        """Return what the opening must add if the model sees only its last `history` turns."""
        return ""

    def summary(self) -> Sequence[tuple[str, str]] | None:
        """Return replies and observations to show in place of the turns so far, or else None."""
        return None

    def scene(self) -> Scene | None:
        """Describe the play so far for the pictures.

        Give one of `turns` for every reply, readable or not. The episode fills in their texts.
        """
        return None


class _Question(Game):
    """The game of a task that asks once. Any reply ends it."""

    def __init__(self, task: type[Task], item: Item, strict: bool) -> None:
        self._task, self._item, self._strict = task, item, strict
        self._reply: str | None = None
        self._score: Score | None = None

    @property
    def done(self) -> bool:
        return self._reply is not None

    def play(self, reply: str) -> str:
        self._reply, self._score = reply, None
        return ""

    def reminder(self) -> str:
        return ""

    def score(self) -> Score:
        if self._score is None:
            self._score = self._task.grade(self._item, self._reply or "", self._strict)
        return self._score

    def scene(self) -> Scene | None:
        return self._task.scene(self._item, self._reply, self._strict)


class Episode:
    """One play of an item. Get one from `task.episode(item)`."""

    def __init__(
        self, task: type[Task], item: Item, history: int | None, reader: Reader, thinking: bool
    ) -> None:
        self.item = item
        self._task = task
        self._history: int | None = None if history is None else HISTORY.check(history)
        self._reader: Reader = READER.check(reader)
        self._thinking: bool = THINKING.check(thinking)
        strict, many = self._reader == "strict", task.is_multi_turn(item.options)
        self._game = task.new_game(item, strict) if many else _Question(task, item, strict)
        self._replies: list[str] = []
        self._observations: list[str] = []
        self._unreadable = 0
        self._truncated = self._done = False

    @property
    def done(self) -> bool:
        return self._done

    @property
    def replies(self) -> list[str]:
        return self._replies.copy()

    @property
    def observations(self) -> list[str]:
        """What followed each reply."""
        return self._observations.copy()

    @property
    def messages(self) -> list[dict[str, Any]]:
        """What to send the model: the opening, then each kept reply and its observation."""
        summary, _, replies, observations = self._shown()
        kept = [*summary, *zip(replies, observations, strict=True)]
        note = self._history and self._game.history_note(self._history)
        prompt = f"{self.item.prompt}\n\n{note}" if note else self.item.prompt
        opening, *later = chat_messages(prompt, kept)
        return [{**opening, "content": chat_content(prompt, self._images)}, *later]

    @cached_property
    def _images(self) -> tuple[bytes, ...]:
        return self._task.images(self.item)

    @property
    def shown_turns(self) -> list[tuple[int | None, str, str]]:
        """The turns in `messages`, each as its index in `replies`, its reply and its observation.

        A turn that the task has shortened has None for its index.
        """
        summary, indices, replies, observations = self._shown()
        shortened = ((None, *turn) for turn in summary)
        return [*shortened, *zip(indices, replies, observations, strict=True)]

    @property
    def marks(self) -> Sequence[bool]:
        """Whether each answer so far was right, where every turn has an answer of its own."""
        return self._game.marks

    def _shown(self) -> tuple[Sequence[tuple[str, str]], range, list[str], list[str]]:
        """Return the game's summary of earlier turns, if any, and the turns shown whole."""
        count = len(self._replies)
        summary = self._game.summary() if self._history is None else None
        kept = (self._history or count) if summary is None else self._unreadable
        first = max(0, count - kept)
        return summary or (), range(first, count), self._replies[first:], self._observations[first:]

    def step(self, reply: str | None, *, truncated: bool = False) -> Turn:
        """Play a reply. One that was cut off at the token limit ends the episode with nothing."""
        if self._done:
            raise OptionError(
                f"the episode ended with reply {len(self._replies)}, so it takes no more"
            )
        reply = reply_text(reply)
        observation = "" if truncated else self._play(reply)
        self._replies.append(reply)
        self._observations.append(observation)
        self._truncated = bool(truncated)
        if truncated or self._game.done or self._unreadable == MOST_UNREADABLE_IN_A_ROW:
            self._done = True
            return Turn(observation, self.score().reward, True)
        return Turn(observation, 0.0, False)

    def replay(self, replies: Sequence[str | None], *, truncated: bool = False) -> Episode:
        """Play stored replies, and return this episode. Those after its end are dropped.

        `truncated` says that the last reply was cut off at the token limit.
        """
        for number, reply in enumerate(replies, 1):
            if not self._done:
                self.step(reply, truncated=truncated and number == len(replies))
        return self

    def _play(self, reply: str) -> str:
        observation = self._game.play(reply_text(reply, True) if self._thinking else reply)
        self._unreadable = self._unreadable + 1 if observation is None else 0
        return self._game.reminder() if observation is None else observation

    def score(self) -> Score:
        """Score the replies so far."""
        if self._truncated:
            return truncated_score(self._task, self.item)
        return self._game.score()._worded_for(self._task, self.item)

    def scene(self) -> Scene | None:
        """Describe the play so far for the pictures, with what is hidden from the model."""
        scene = self._game.scene()
        if scene is None or isinstance(self._game, _Question):
            return scene
        # A reply that was cut off never reached the game, so it gets a turn without moves.
        turns = [*scene.turns, Exchange("", "", scene.turns[-1].moves if scene.turns else 0)]
        told = [
            turn._replace(reply=reply, observation=observation)
            for turn, reply, observation in zip(
                turns, self._replies, self._observations, strict=False
            )
        ]
        return scene._replace(turns=told)

    def _state(self) -> tuple[Any, ...]:
        """Return the arguments from which `_replayed` makes this episode again."""
        settings = self._history, self._reader, self._thinking
        return self._task, self.item, settings, self.replies, self._truncated

    def __reduce__(self) -> tuple[Any, ...]:
        return _replayed, self._state()

    def __deepcopy__(self, memo: object) -> Episode:
        """Replay the episode. The copy shares the item, which nothing changes."""
        return _replayed(*self._state())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Episode) and self._state() == other._state()

    def __repr__(self) -> str:
        return f"Episode(item={self.item.id!r}, turns={len(self._replies)}, done={self._done})"


def _replayed(
    task: type[Task],
    item: Item,
    settings: tuple[int | None, Reader, bool],
    replies: list[str],
    truncated: bool,
) -> Episode:
    return Episode(task, item, *settings).replay(replies, truncated=truncated)


def require_single_turn(task: Task, consumer: str) -> None:
    """Refuse a task of many turns on behalf of a `consumer` that can ask only once."""
    if task.multi_turn:
        raise OptionError(
            f"{consumer} asks only once, and {task.name} with these options takes many turns: "
            "use maze-test eval, or the adapter for Gymnasium, verifiers, Inspect, OpenEnv or "
            "TRL's environment_factory"
        )
