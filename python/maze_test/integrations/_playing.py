"""Plays and scores episodes for the frameworks: by steps, from messages, or from token ids."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from maze_test.errors import GenerationError, OptionError
from maze_test.integrations._settings import SCORING, TRAINING, ItemSet, figures, require_text
from maze_test.task import (
    Episode,
    Item,
    Reader,
    Score,
    Turn,
    as_item,
    require_single_turn,
    truncated_score,
)
from maze_test.task.registry import task_class

_SEEDS = 2**48
_MOST_DRAWS = 24


def play(
    item: Item, replies: Sequence[str | None], reader: Reader, *, truncated: bool = False
) -> Episode:
    """Give the episode after these replies. `truncated` says that the last was cut off."""
    if not item.multi_turn:
        replies = replies[-1:]  # a framework may let the model draft before it answers
    return task_class(item.task).episode(item, reader=reader).replay(replies, truncated=truncated)


def later_messages(
    episode: Episode, replies: Sequence[Any], message: Callable[..., Any]
) -> list[Any]:
    """Give `episode.messages` after the opening, as a framework's own messages.

    A reply that the episode shows whole is taken from `replies`, so that its reasoning goes back
    to the model. `message(role, content)` makes every other message.
    """
    messages = []
    for index, reply, observation in episode.shown_turns:
        messages.append(
            message(role="assistant", content=reply) if index is None else replies[index]
        )
        if observation:
            messages.append(message(role="user", content=observation))
    return messages


def holds_answer(item: Item, reply: str | None) -> bool:
    """Check whether a reply that ended for an unknown reason got as far as an answer."""
    if "</answer>" in (reply or ""):
        return True
    return not item.multi_turn and play(item, [reply], "lenient").score().status == "complete"


def score_reply(
    item: Item, reply: str | None, reader: Reader, *, truncated: bool, thinking: bool
) -> Score:
    """Score a rollout for a trainer's reward function, which sees only one reply."""
    task = task_class(item.task)
    if item.multi_turn:
        require_single_turn(task(item.options, item.revision), "a reward function")
    if truncated:
        return truncated_score(task, item)
    return task.score(item, reply, reader=reader, thinking=thinking)


def decode_reply(tokenizer: Any, ids: Sequence[int], limit: int | None) -> tuple[str, bool]:
    """Decode a reply, and tell whether it was cut off at `limit` tokens.

    Special tokens are kept, since some models mark their thought with them, but for the one that
    ends the turn.
    """
    has_ended = not tokenizer.decode(ids[-1:], skip_special_tokens=True)
    text = tokenizer.decode(ids[:-1] if has_ended else ids, skip_special_tokens=False)
    return text, not has_ended and limit is not None and len(ids) >= limit


class Player:
    """Plays one item after another, and tells its client nothing that the model may not see."""

    def __init__(self, framework: str, task_name: str, given: Mapping[str, object]) -> None:
        self._set = ItemSet.of(task_name, given, TRAINING, SCORING)
        self._framework = framework
        require_text(self._set.task, framework)
        self._episode: Episode | None = None

    @property
    def episode(self) -> Episode:
        if self._episode is None:
            raise OptionError("there is no episode yet: call reset first")
        return self._episode

    def item(self, seed: int | None, draw_below: Callable[[int], int]) -> Item:
        """Make the item of a seed, or with None, of a seed that is drawn."""
        if seed is not None:
            return self._item_of(seed)
        for _ in range(_MOST_DRAWS - 1):
            with suppress(GenerationError):  # a seed that gives none must not stop a training run
                return self._item_of(draw_below(_SEEDS))
        return self._item_of(draw_below(_SEEDS))

    def _item_of(self, seed: int) -> Item:
        """Make the first item of the split that the seed gives, or with `all` the seed's own."""
        if self._set.split == "all":
            return self._set.task.item(seed)
        return next(self._set.task.items(1, seed=seed, split=self._set.split))

    def start(self, item: Item | Mapping[str, Any]) -> str:
        """Begin an episode, and give its opening."""
        item = as_item(item)
        require_text(item, self._framework)
        self._episode = self._set.task.episode(item, reader=self._set.reader)
        return item.prompt

    def step(self, reply: str | None, truncated: bool) -> tuple[Turn, dict[str, Any]]:
        """Play a reply. The last turn also gives the score's figures, but never the key."""
        turn = self.episode.step(reply, truncated=truncated)
        if not turn.done:
            return turn, {}
        score = self.episode.score()
        outcome = {name: getattr(score, name) for name in ("status", "correct", "reward")}
        reward = figures(score)[self._set.measure]
        return turn._replace(reward=reward), outcome | {"metrics": dict(score.metrics)}
