"""What a trainer needs beyond items and rewards."""

from maze_test.training._curriculum import Curriculum

__all__ = ["Curriculum"]
