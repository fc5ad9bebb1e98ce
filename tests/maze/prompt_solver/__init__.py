"""Answers a maze question from its text alone, to show that the text determines the key.

Nothing here imports maze_test: shared code would hide a fact that the question leaves out.
"""

from .reading import read_question
from .text import PromptError, UnstatedRuleError
from .walk import Walk

__all__ = ["PromptError", "UnstatedRuleError", "solve"]


def solve(prompt: str) -> dict:
    """The fields that the prompt asks for, in its order."""
    question = read_question(prompt)
    walk = Walk(question)
    cells = [walk.move(step) for step in question.moves]
    values = walk.report() | {"checkpoints": {str(n): cells[n - 1] for n in question.checkpoints}}
    if unknown := [key for key in question.asked if key not in values]:
        raise PromptError(f"unknown fields: {unknown}")
    return {key: values[key] for key in question.asked}
