"""Sets of items in standard files, and files of replies to them.

`__all__` is the public interface. The other names serve the commands, evaluation and the adapters.
"""

from maze_test.datasets._folder import earlier_default_task as earlier_default_task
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
from maze_test.datasets._writing import Written as Written
from maze_test.datasets._writing import write_dataset

__all__ = ["read_items", "write_dataset"]
