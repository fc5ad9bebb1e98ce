"""Reads the fields of a maze trial from a reply."""

from collections.abc import Collection, Sequence
from functools import partial

from maze_test.maze._reading._asked_form import read_asked_form
from maze_test.maze._reading._fields import CELL, Asked, Reading, Value
from maze_test.replies import FinalAnswer, final_answer, has_program

__all__ = ["Reading", "read_cell", "read_reply"]

_NAMES = ("state", "result", "results", "values", "状态", "结果")


def read_reply(
    reply: str, prompt: str, asked: Sequence[str], strict: bool, moves: Collection[str] = ()
) -> Reading:
    """The values of the `asked` fields, and the cells after the checkpoints' `moves`.

    Both are in the order of the questions.
    """
    whole = None if strict else partial(_whole_answer, prompt, Asked(asked, moves))
    answer = final_answer(reply, prompt, strict, _NAMES, whole)
    if answer.form in ("abstained", "none"):
        return Reading("abstained" if answer.form == "abstained" else "no-answer", {}, {})
    reading, is_exact = read_asked_form(answer.text, asked)
    if strict or (is_exact and answer.form == "block"):
        return reading
    if is_exact and reading.status == "complete" and not has_program(reply):
        return reading
    # The vocabulary loads only once a reply needs it.
    from maze_test.maze._reading._free_form import read_free_form

    return read_free_form(answer, reply, prompt, Asked(asked, moves))


def read_cell(text: str) -> Value | None:
    """The name of the one cell that a value's text gives, in any of the forms that models use."""
    from maze_test.maze._reading._statements import read_value

    return read_value(CELL, text)


def _whole_answer(prompt: str, asked: Asked, answer: FinalAnswer) -> dict[str, Value] | None:
    from maze_test.maze._reading._free_form import whole_answer

    return whole_answer(answer, prompt, asked)
