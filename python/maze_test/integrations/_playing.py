"""Plays episodes for the frameworks, whether they hold the replies or ask for a step at a time."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from maze_test.errors import GenerationError, OptionError
from maze_test.integrations._item_set import MEASURE, checked_settings
from maze_test.integrations._scoring import measured
from maze_test.task import Episode, Item, Reader, Score, Task, Turn, as_item
from maze_test.task.options import READER, REVISION, SEED, Option, OptionSet
from maze_test.task.registry import task_class
from maze_test.task.sampling import SPLIT

_SETTINGS = OptionSet(Option("split", SPLIT.kind, "all", SPLIT.help), REVISION, READER, MEASURE)
_SEEDS = 2**48
_MOST_DRAWS = 24


def start_episode(item: Item, reader: Reader) -> Episode:
    return task_class(item.task).episode(item, reader=reader)


def score_conversation(
    item: Item, replies: Sequence[str | None], reader: Reader, *, truncated: bool
) -> Score:
    """The score of the model's replies, the last of which may have been cut off."""
    task = task_class(item.task)
    if not task.is_multi_turn(item.options):
        replies = replies[-1:]  # a framework may let the model draft before it answers
    episode = task.episode(item, reader=reader)
    for number, reply in enumerate(replies, 1):
        if not episode.done:
            episode.step(reply, truncated=truncated and number == len(replies))
    return episode.score()


class Player:
    """Plays one item after another, and tells its client nothing that the model may not see."""

    def __init__(self, task: Task, settings: Mapping[str, Any]) -> None:
        self.task, self._settings = task, settings
        self._episode: Episode | None = None

    @classmethod
    def of(cls, task_name: str, given: Mapping[str, object]) -> Player:
        return cls(*checked_settings(task_name, given, _SETTINGS))

    def fresh(self) -> Player:
        return Player(self.task, self._settings)

    def item(self, seed: int) -> Item:
        """The seed's own item, or with one split, the first of the set that the seed gives."""
        if (split := self._settings["split"]) == "all":
            return self.task.item(SEED.check(seed))
        return next(self.task.items(1, seed=seed, split=split))

    def drawn_item(self, draw_below: Callable[[int], int]) -> Item:
        """The item of a random seed. One that gives none must not stop a training run."""
        for _ in range(_MOST_DRAWS - 1):
            with suppress(GenerationError):
                return self.item(draw_below(_SEEDS))
        return self.item(draw_below(_SEEDS))

    def start(self, item: Item | Mapping[str, Any]) -> str:
        self._episode = self.task.episode(as_item(item), reader=self._settings["reader"])
        return self._episode.item.prompt

    def step(self, reply: str | None, truncated: bool) -> tuple[Turn, dict[str, Any]]:
        """The turn, and once it is the last, the score without the key that it holds."""
        if self._episode is None:
            raise OptionError("there is no episode to step in: call reset first")
        turn = self._episode.step(reply, truncated=truncated)
        if not turn.done:
            return turn, {}
        score = self._episode.score()
        outcome = {name: getattr(score, name) for name in ("status", "correct", "reward")}
        reward = measured(score, self._settings["measure"])
        return turn._replace(reward=reward), outcome | {"metrics": dict(score.metrics)}
