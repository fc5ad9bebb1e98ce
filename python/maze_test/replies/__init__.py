"""Reads a model's free text into a final answer, and that into values. Knows no task."""

from maze_test.replies._dressing import undress
from maze_test.replies._final import FinalAnswer, Form, final_answer, with_open_thought
from maze_test.replies._messages import chat_messages
from maze_test.replies._single import single_answer

__all__ = [
    "FinalAnswer",
    "Form",
    "chat_messages",
    "final_answer",
    "single_answer",
    "undress",
    "with_open_thought",
]
