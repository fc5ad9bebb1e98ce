"""Sets of items in standard files, and files of replies to them.

`__all__` is the public interface. The other names serve the commands, evaluation and the adapters.
"""

from typing import TYPE_CHECKING

from maze_test._util.lazy import lazy_exports

if TYPE_CHECKING:
    from maze_test.datasets._layouts import LAYOUT as LAYOUT
    from maze_test.datasets._layouts import THINK as THINK
    from maze_test.datasets._layouts import chat_row as chat_row
    from maze_test.datasets._layouts import default_row as default_row
    from maze_test.datasets._layouts import item_of_row as item_of_row
    from maze_test.datasets._reading import read_items
    from maze_test.datasets._replies import Entry as Entry
    from maze_test.datasets._replies import Reply as Reply
    from maze_test.datasets._replies import read_replies as read_replies
    from maze_test.datasets._requests import MODEL as MODEL
    from maze_test.datasets._requests import SENT as SENT
    from maze_test.datasets._requests import Text as Text
    from maze_test.datasets._requests import encodable as encodable
    from maze_test.datasets._requests import request_fields as request_fields
    from maze_test.datasets._writing import SHARD_FORMAT as SHARD_FORMAT
    from maze_test.datasets._writing import SHARD_SIZE as SHARD_SIZE
    from maze_test.datasets._writing import STDOUT as STDOUT
    from maze_test.datasets._writing import WORKERS as WORKERS
    from maze_test.datasets._writing import write_dataset

__all__ = ["read_items", "write_dataset"]
__getattr__, __dir__ = lazy_exports(
    globals(),
    {
        "_layouts": ("LAYOUT", "THINK", "chat_row", "default_row", "item_of_row"),
        "_reading": ("read_items",),
        "_replies": ("Entry", "Reply", "read_replies"),
        "_requests": ("MODEL", "SENT", "Text", "encodable", "request_fields"),
        "_writing": ("SHARD_FORMAT", "SHARD_SIZE", "STDOUT", "WORKERS", "write_dataset"),
    },
)
