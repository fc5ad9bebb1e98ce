"""Reads a model's free text into a final answer, and that into values. Knows no task."""

from maze_test.replies._dressing import undress
from maze_test.replies._final import FinalAnswer, Form, final_answer
from maze_test.replies._single import single_answer

__all__ = ["FinalAnswer", "Form", "final_answer", "single_answer", "undress"]
