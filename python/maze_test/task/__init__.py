"""The contract: a `Task` makes `Item`s, plays one as an `Episode`, and gives a `Score`.

The modules `options` and `scene` hold what a task declares and draws with. `registry`,
`sampling` and `audit` serve the tools.
"""

from typing import TYPE_CHECKING

from maze_test._util.lazy import lazy_exports
from maze_test.task._task import Printout, Task, as_item, identity_of, score
from maze_test.task.options import Reader, reply_text

if TYPE_CHECKING:
    from maze_test.task._check import check_task
    from maze_test.task._episode import (
        MOST_UNREADABLE_IN_A_ROW,
        Episode,
        Game,
        Turn,
        require_single_turn,
    )
    from maze_test.task._item import FORMAT_VERSION, Item, Shortcut, Worked, chat_content, data_url
    from maze_test.task._score import Diagnosis, FieldScore, Score, Status, truncated_score

__all__ = [
    "FORMAT_VERSION",
    "MOST_UNREADABLE_IN_A_ROW",
    "Diagnosis",
    "Episode",
    "FieldScore",
    "Game",
    "Item",
    "Printout",
    "Reader",
    "Score",
    "Shortcut",
    "Status",
    "Task",
    "Turn",
    "Worked",
    "as_item",
    "chat_content",
    "check_task",
    "data_url",
    "identity_of",
    "reply_text",
    "require_single_turn",
    "score",
    "truncated_score",
]
# These bring `dataclasses` and the reader, which would double the default command's start.
__getattr__, __dir__ = lazy_exports(globals(), "_item", "_score", "_episode", "_check")
