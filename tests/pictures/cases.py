"""Items and replies that the tests of pictures share."""

import json

from maze_test import load_task

HOSTILE = '</textarea></pre></script><script>alert(1)</script><img src=x onerror="alert(2)"><!--'
ESCAPES = "\x1b[2J\x1b]0;title\x07\x9b31m\u202e"
WANDER = {"scenario": "wander", "complexity": "advanced", "moves": 200, "checkpoints": 20}
BOARD = [
    "#######",
    "#P...C#",
    "#.#G#.#",
    "#..O..#",
    "#######",
]


def flags(options):
    return [f"--{name}={value}" for name, value in options.items()]


def wander(seed=42, **options):
    return load_task("maze", **WANDER | options).item(seed)


def on_board():
    return load_task("pacman-path", board=BOARD).item(0)


def block(answer):
    return f"<answer>{answer if isinstance(answer, str) else json.dumps(answer)}</answer>"


def wrong_reply(item, at="80", cell="A1", **fields):
    """The right reply, but for one checkpoint and these fields."""
    checkpoints = item.metadata["checkpoints"] | {at: cell}
    return block(item.metadata["answers"] | fields | {"checkpoints": checkpoints})
