"""The one reader of replies. It knows no task.

A task declares the shape of its answer: a `Record` or a `RecordList` of typed `Field`s, `Moves`,
a `Board` or a `Token`. `read_answer` then gives the value of a reply's final answer. The names
outside `__all__` serve the rest of this package.
"""

from maze_test._core import opens_thought as opens_thought
from maze_test._core import words_after_thought
from maze_test.replies._answer import Answer, FinalAnswer, final_answer, is_bare, read_answer
from maze_test.replies._board import Board
from maze_test.replies._fields import Field
from maze_test.replies._finish import Finish as Finish
from maze_test.replies._finish import classify_finish as classify_finish
from maze_test.replies._markup import strip_markup
from maze_test.replies._messages import Message as Message
from maze_test.replies._messages import chat_messages as chat_messages
from maze_test.replies._messages import is_message as is_message
from maze_test.replies._messages import read_message as read_message
from maze_test.replies._records import Record, RecordList
from maze_test.replies._responses import Choice as Choice
from maze_test.replies._responses import read_response as read_response
from maze_test.replies._route import Moves, Route, read_route
from maze_test.replies._steps import TrueStep as TrueStep
from maze_test.replies._steps import WrongLine as WrongLine
from maze_test.replies._steps import first_wrong_line as first_wrong_line
from maze_test.replies._token import Token
from maze_test.replies._values import BOOLEAN, CELL, INTEGER, one_of
from maze_test.replies._values import Cells as Cells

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

with_open_thought = words_after_thought
