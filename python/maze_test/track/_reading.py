"""Reads a list of states from a reply."""

from __future__ import annotations

from functools import partial

from maze_test import _core
from maze_test.replies import FinalAnswer, final_answer
from maze_test.track._asked_form import Reading, json_objects, strict_state
from maze_test.track._stored import State

_NAMES = ("state", "states", "list", "result", "状态", "结果")


def read_states(
    reply: str, prompt: str, fields: tuple[str, ...], legs: int, strict: bool, alone: bool = False
) -> Reading:
    """`alone` says that the asked form is one state, and not a list."""
    whole = None if strict else partial(_whole_answer, prompt, fields, legs)
    answer = final_answer(reply, prompt, strict, _NAMES, whole)
    if answer.form in ("abstained", "none"):
        return Reading([], abstains=answer.form == "abstained")
    if answer.form == "block":
        text = f"[{answer.text}]" if alone else answer.text
        if states := _core.track_exact_states(text, len(fields) - 1):
            return Reading(states)
        if strict:
            return Reading([strict_state(members, fields) for members in json_objects(text)])
    # The vocabulary loads only once a reply needs it.
    from maze_test.track._free_form import read_free_form

    return read_free_form(answer, reply, prompt, fields, legs)


def _whole_answer(
    prompt: str, fields: tuple[str, ...], legs: int, answer: FinalAnswer
) -> list[State] | None:
    """The states of an answer that gives every field for every leg."""
    from maze_test.track._free_form import read_free_form

    reading = read_free_form(answer, answer.text, prompt, fields, legs)
    is_whole = [len(state) for state in reading.states] == [len(fields)] * legs
    return reading.states if is_whole and not reading.is_choice else None
