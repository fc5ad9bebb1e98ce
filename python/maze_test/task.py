"""The one contract: a `Task` makes `Item`s, and turns a reply to one into a `Score`.

Code that runs before a maze question is printed imports `_task` alone: `Item` and `Score` load
`dataclasses`, which would slow that command's start.
"""

from maze_test._item import FORMAT_VERSION, Item, Shortcut
from maze_test._score import Diagnosis, FieldScore, Score, Status
from maze_test._task import Reader, Task, reply_text

__all__ = [
    "FORMAT_VERSION",
    "Diagnosis",
    "FieldScore",
    "Item",
    "Reader",
    "Score",
    "Shortcut",
    "Status",
    "Task",
    "reply_text",
]
