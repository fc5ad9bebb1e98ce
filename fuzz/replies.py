"""Fuzzes the reply reader with atheris. `fuzz/run` builds the core with coverage and runs this."""

import json
import string
import sys
import time

import atheris

with atheris.instrument_imports(include=["maze_test"]):
    from maze_test import load_task, score
    from tests.replies.hostile import MAZE, NEEDED, PIECES, check_any_reply, check_valid_json

SLOWEST = 2
"""Seconds, with the coverage counters that make Python several times slower."""
ROUTE = load_task("pacman-path").item(1)
PROMPT = (
    "An explorer follows the moves below, one after another, and meets traps on the way.\n" * 2
    + "健康值：10\n1. How much health does the explorer have after the last of the moves?\n"
    + 'End with one <answer> block:\n<answer>{"health": <integer>}</answer>\n'
    + "If you cannot work it out, reply <answer>null</answer>.\n"
)
# A byte is a character or a whole piece, so that one mutation adds a tag.
ALPHABET = [
    *string.ascii_letters,
    *string.digits,
    *"!%*;^_~",
    *PIECES,
    PROMPT,
    *PROMPT.splitlines(keepends=True),
]


def check_time(reply: str) -> None:
    """A reply that is stretched to 50 KB is still read in well under a second by each shape."""
    third = len(reply) // 3
    middle = reply[third : len(reply) - third]
    long = reply[:third] + middle * (50_000 // len(middle)) + reply[len(reply) - third :]
    for item in (MAZE, ROUTE, *(it for it, _ in NEEDED)):
        start = time.process_time()
        score(item, long)
        assert time.process_time() - start < SLOWEST, (item.task, reply)


def test_one_input(data: bytes) -> None:
    reply = "".join(ALPHABET[byte % len(ALPHABET)] for byte in data)
    check_any_reply(reply, PROMPT if len(data) % 4 else reply[len(reply) // 3 :])
    if reply and sum(data) % 50 == 0:
        check_time(reply)
    try:
        members = json.loads(reply)
    except (ValueError, RecursionError):
        members = {reply[:20]: [reply[20:]]}
    check_valid_json(members)


if __name__ == "__main__":
    atheris.Setup(sys.argv, test_one_input)
    atheris.Fuzz()
