"""Tells a framework's user what its figures cannot show."""

import logging
from functools import cache


@cache
def warn_once(message: str) -> None:
    logging.getLogger("maze_test").warning("maze-test: %s", message)
