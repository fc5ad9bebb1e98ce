"""Plays an item in turns. Each leg is a message, and no reply is told whether it was right."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from maze_test.replies import read_answer
from maze_test.task import Game, Item, Score, Status
from maze_test.task.scene import Scene
from maze_test.track._options import is_growing
from maze_test.track._prompt import turn_answer, writer_for
from maze_test.track._scoring import score_states, shape_of
from maze_test.track._stored import State, stored_states, stored_track


class LegByLeg(Game):
    def __init__(self, item: Item, strict: bool) -> None:
        self._item, self._strict = item, strict
        self._track, self._key = stored_track(item), stored_states(item)
        self._writer, self._fields = writer_for(item.options), tuple(self._key[0])
        self._given: list[State] = []
        self._replies: list[str] = []
        self._legs_by_turn: list[int] = []
        self._marks: list[bool] = []
        self._is_growing = is_growing(item.options)

    @property
    def done(self) -> bool:
        return len(self._given) == len(self._key) or self._has_failed

    @property
    def _has_failed(self) -> bool:
        """A growing walk ends at its first wrong leg, since no later one could earn anything."""
        return self._is_growing and self._marks[-1:] == [False]

    @property
    def marks(self) -> Sequence[bool]:
        return self._marks

    def summary(self) -> list[tuple[str, str]] | None:
        """Keep the last answer, which holds the state, and the legs in which a potion may act."""
        if not self._is_growing:
            return None
        numbers, answered = self._item.metadata["numbers"], len(self._given)
        lasting = max(numbers.get("poisonMoves", 0), numbers.get("speedMoves", 0))
        first = max(answered - 1, 0)
        _, moves_made = self._track.leg(first)
        while first and moves_made - self._track.leg(first)[1] < lasting:
            first -= 1
        return [(turn_answer(self._given[leg]), self._after(leg)) for leg in range(first, answered)]

    def _after(self, leg: int) -> str:
        """Write what follows the answer to a leg, counted from 0."""
        is_last = self.done and leg + 1 == len(self._given)
        return "" if is_last else self._writer.leg(self._track, leg + 1)

    def play(self, reply: str) -> str | None:
        leg = len(self._given) + 1
        shape = shape_of(self._fields, leg, only_last=True)
        states = read_answer(reply, self._item.prompt, shape, self._strict).value
        self._legs_by_turn.append(leg if states else leg - 1)
        if not states:
            return None
        self._given += states
        self._replies.append(reply)
        self._marks.append(states == [self._key[leg - 1]])
        return self._after(leg - 1)

    def reminder(self) -> str:
        return self._writer.reminder(self._track, len(self._given))

    def score(self) -> Score:
        given, replies = list(self._given), "\n".join(self._replies)
        status: Status = "complete" if given else "no-answer"
        score = score_states(self._item, self._key, given, replies, status)
        # The legs after a mistake were never asked, so the answers lack nothing.
        is_whole = self._has_failed and len(self._given[-1]) == len(self._fields)
        return replace(score, status="complete") if is_whole else score

    def scene(self) -> Scene:
        from maze_test.track._scene import episode_scene

        return episode_scene(self._item, self.score() if self._given else None, self._legs_by_turn)
