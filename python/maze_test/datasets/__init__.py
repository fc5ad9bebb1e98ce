"""Sets of items in standard files, and files of replies to them.

`__all__` is the public interface. The other names serve the commands, evaluation and the adapters.
"""

# ruff: noqa: F401
from maze_test.datasets._folder import earlier_default_task
from maze_test.datasets._layouts import LAYOUT, THINK, chat_row, default_row, item_of_row
from maze_test.datasets._reading import read_items
from maze_test.datasets._replies import Entry, Reply, read_replies
from maze_test.datasets._requests import MODEL, SENT, Text, encodable, request_fields
from maze_test.datasets._writing import (
    SHARD_FORMAT,
    SHARD_SIZE,
    STDOUT,
    WORKERS,
    Written,
    write_dataset,
)

__all__ = ["read_items", "write_dataset"]
