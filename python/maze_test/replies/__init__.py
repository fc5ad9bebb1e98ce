"""Finds the final answer in a model's reply. Knows no task."""

from maze_test.replies._final import FinalAnswer, Form, final_answer, undress

__all__ = ["FinalAnswer", "Form", "final_answer", "undress"]
