"""Adapters for verifiers: `classic` for the interface of 0.3, and `tasksets` for that of 0.4.

An id becomes a top-level import, so each id has a small package that leads here.
"""

from maze_test.integrations._verifiers.ids import EnvironmentId, classic_environment, v1_class

__all__ = ["EnvironmentId", "classic_environment", "v1_class"]
