"""Reads responses and messages into text, and text into a final answer and values.

It knows no task.
"""

from maze_test.replies._dressing import undress
from maze_test.replies._final import FinalAnswer, Form, final_answer, with_open_thought
from maze_test.replies._finish import Finish, classify_finish
from maze_test.replies._messages import Message, chat_messages, is_message, read_message
from maze_test.replies._responses import Choice, read_response
from maze_test.replies._single import single_answer

__all__ = [
    "Choice",
    "FinalAnswer",
    "Finish",
    "Form",
    "Message",
    "chat_messages",
    "classify_finish",
    "final_answer",
    "is_message",
    "read_message",
    "read_response",
    "single_answer",
    "undress",
    "with_open_thought",
]
