"""Sets of items in standard files."""

from maze_test.datasets._reading import read_items

__all__ = ["read_items"]
