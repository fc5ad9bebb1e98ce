"""Adapters for verifiers: `classic` for the interface of 0.3, and `tasksets` for that of 0.4.

An id becomes a top-level import, so the packages `pacman_maze` and `maze_test_env` lead here.
"""
