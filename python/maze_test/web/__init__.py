"""The playground that `maze-test serve` runs. Private, and so are its addresses under /api."""

from maze_test.web._server import Playground

__all__ = ["Playground"]
