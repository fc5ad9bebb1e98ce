"""`turns=True`: each leg comes in a message of its own, and no reply is told if it was right."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from maze_test.task import Game, Item, Score, Worked
from maze_test.track._asked_form import Reading
from maze_test.track._prompt import writer_for
from maze_test.track._reading import read_states
from maze_test.track._scoring import score_reading
from maze_test.track._stored import State, stored_states, stored_track

if TYPE_CHECKING:
    from maze_test.task.scene import Scene


class LegByLeg(Game):
    def __init__(self, item: Item, strict: bool) -> None:
        self._item, self._strict = item, strict
        self._track, self._key = stored_track(item), stored_states(item)
        self._writer, self._fields = writer_for(item.options), tuple(self._key[0])
        self._given: list[State] = []
        self._replies: list[str] = []
        self._legs_by_turn: list[int] = []

    @property
    def done(self) -> bool:
        return len(self._given) == len(self._key)

    def play(self, reply: str) -> str | None:
        leg = len(self._given) + 1
        reading = read_states(reply, self._item.prompt, self._fields, leg, self._strict, alone=True)
        states = [state for state in reading.states if state]
        # A list of all the legs so far ends in this one. Any other list is no one state.
        is_history = not self._strict and len(states) == leg
        is_readable = not reading.is_choice and (len(states) == 1 or is_history)
        self._legs_by_turn.append(leg if is_readable else leg - 1)
        if not is_readable:
            return None
        self._given.append(states[-1])
        self._replies.append(reply)
        return "" if self.done else self._writer.leg(self._track, leg)

    def reminder(self) -> str:
        return self._writer.reminder(self._track, len(self._given))

    def score(self) -> Score:
        reading = Reading(list(self._given))
        return score_reading(self._item, self._key, reading, "\n".join(self._replies))

    def scene(self) -> Scene:
        from maze_test.track._scene import episode_scene

        return episode_scene(self._item, self.score() if self._given else None, self._legs_by_turn)


def worked_turns(item: Item) -> list[Worked]:
    track = stored_track(item)
    legs = zip(writer_for(item.options).steps(track), track.states(), strict=True)
    return [Worked(steps, turn_answer(state)) for steps, state in legs]


def turn_answer(state: State) -> str:
    return f"<answer>{json.dumps(state)}</answer>"
