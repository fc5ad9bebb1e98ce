"""The one reader of replies. It knows no task.

A task declares the shape of its answer: a `Record` or a `RecordList` of typed `Field`s, `Moves`,
a `Board` or a `Token`. `read_answer` then gives the value of a reply's final answer in three
steps: the core scans the reply into spans, `_answer` chooses among them, and the shape parses the
chosen text. The names outside `__all__` serve the rest of `maze_test`.
"""

# ruff: noqa: F401
from maze_test._core import opens_thought
from maze_test.replies._answer import Answer, read_answer
from maze_test.replies._board import Board
from maze_test.replies._fields import Field
from maze_test.replies._markup import strip_markup, with_plain_breaks
from maze_test.replies._messages import Message, chat_messages, is_message, read_message
from maze_test.replies._record import Record
from maze_test.replies._record_list import RecordList
from maze_test.replies._responses import Choice, Finish, classify_finish, read_response
from maze_test.replies._route import Moves, Route, read_route
from maze_test.replies._steps import TrueStep, WrongLine, first_wrong_line
from maze_test.replies._text import FinalAnswer, final_answer, is_bare
from maze_test.replies._token import Token
from maze_test.replies._values import BOOLEAN, CELL, INTEGER, Cells, one_of

__all__ = [
    "BOOLEAN",
    "CELL",
    "INTEGER",
    "Answer",
    "Board",
    "Field",
    "FinalAnswer",
    "Moves",
    "Record",
    "RecordList",
    "Route",
    "Token",
    "final_answer",
    "is_bare",
    "one_of",
    "read_answer",
    "read_route",
    "strip_markup",
]
