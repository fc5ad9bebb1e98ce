"""Fuzzes the reply reader with atheris. `fuzz/run` builds the core with coverage and runs this."""

import json
import sys

import atheris

with atheris.instrument_imports(include=["maze_test"]):
    from tests.replies.hostile import PIECES, check_any_reply, check_valid_json

PROMPT = (
    "An explorer follows the moves below, one after another, and meets traps on the way.\n" * 2
    + "健康值：10\n1. How much health does the explorer have after the last of the moves?\n"
    + 'End with one <answer> block:\n<answer>{"health": <integer>}</answer>\n'
    + "If you cannot work it out, reply <answer>null</answer>.\n"
)
# A byte is a character or a whole piece, so that one mutation adds a tag.
ALPHABET = [*map(chr, range(32, 127)), *PIECES, PROMPT, *PROMPT.splitlines(keepends=True)]


def test_one_input(data: bytes) -> None:
    reply = "".join(ALPHABET[byte % len(ALPHABET)] for byte in data)
    check_any_reply(reply, PROMPT if len(data) % 4 else reply[len(reply) // 3 :])
    try:
        members = json.loads(reply)
    except (ValueError, RecursionError):
        members = {reply[:20]: [reply[20:]]}
    check_valid_json(members)


if __name__ == "__main__":
    atheris.Setup(sys.argv, test_one_input)
    atheris.Fuzz()
