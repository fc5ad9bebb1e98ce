"""`maze-track`: a small map, a walk of any length, and the state after each leg of it."""

from maze_test.track._task import TrackTask

__all__ = ["TrackTask"]
