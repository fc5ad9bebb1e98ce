"""Sets of items in standard files."""

from maze_test.datasets._reading import read_items
from maze_test.datasets._writing import write_dataset

__all__ = ["read_items", "write_dataset"]
