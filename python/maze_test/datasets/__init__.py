"""Sets of items in standard files, and the scoring of replies to them."""

from typing import TYPE_CHECKING

from maze_test._util.lazy import lazy_exports

if TYPE_CHECKING:
    from maze_test.datasets._layouts import LAYOUT, THINK, chat_row, default_row, item_of_row
    from maze_test.datasets._reading import read_items
    from maze_test.datasets._requests import MODEL, SENT, Text, encodable, request_fields
    from maze_test.datasets._scoring import Tally, score_files
    from maze_test.datasets._writing import (
        SHARD_FORMAT,
        SHARD_SIZE,
        STDOUT,
        WORKERS,
        write_dataset,
    )

# For users: `read_items` and `write_dataset`. The rest serve the command and the adapters.
__all__ = [
    "LAYOUT",
    "MODEL",
    "SENT",
    "SHARD_FORMAT",
    "SHARD_SIZE",
    "STDOUT",
    "THINK",
    "WORKERS",
    "Tally",
    "Text",
    "chat_row",
    "default_row",
    "encodable",
    "item_of_row",
    "read_items",
    "request_fields",
    "score_files",
    "write_dataset",
]
__getattr__, __dir__ = lazy_exports(
    globals(),
    {
        "_layouts": ("LAYOUT", "THINK", "chat_row", "default_row", "item_of_row"),
        "_reading": ("read_items",),
        "_requests": ("MODEL", "SENT", "Text", "encodable", "request_fields"),
        "_scoring": ("Tally", "score_files"),
        "_writing": (
            "SHARD_FORMAT",
            "SHARD_SIZE",
            "STDOUT",
            "WORKERS",
            "write_dataset",
        ),
    },
)
