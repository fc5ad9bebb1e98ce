"""How a reply may number and wrap a list of records."""

import pytest

from maze_test.replies import CELL, Field, RecordList, read_answer

SHAPE = RecordList([Field("cell", CELL), Field("blocked")], 2, units=["leg"])
KEY = [{"cell": "C4", "blocked": 1}, {"cell": "D6", "blocked": 2}]
FIRST, SECOND = '{"cell": "C4", "blocked": 1}', '{"cell": "D6", "blocked": 2}'


@pytest.mark.parametrize("frame", ["{}", "<answer>{}</answer>"])
@pytest.mark.parametrize(
    "text",
    [
        "Leg 1: cell C4, blocked 1\nLeg 2: cell D6, blocked 2 (1 in leg 1)",
        "Leg 1: cell C4, blocked 1\nLeg 2: cell D6, blocked 2, which is more than leg 1",
        "First leg: C4, 1\nSecond leg: D6, 2",
        "At the end of leg 1: C4, 1\nAt the end of leg 2: D6, 2",
        "| Cell | Leg | Blocked |\n|-|-|-|\n| C4 | 1 | 1 |\n| D6 | 2 | 2 |",
        f'[{{"leg": 1, "state": {FIRST}}}, {{"leg": 2, "state": {SECOND}}}]',
        f'{{"start": [{SECOND}, {SECOND}], "legs": [{FIRST}, {SECOND}]}}',
        '{"1": ["C4", 1], "2": ["D6", 2]}',
        f"{FIRST}\nthen\n{SECOND}",
    ],
)
def test_the_same_records(text, frame):
    assert read_answer(frame.format(text), "", SHAPE).value == KEY


def test_a_number_that_comes_twice_is_a_hedge():
    reply = f'<answer>{{"1": {SECOND}, "1": {FIRST}, "2": {SECOND}}}</answer>'
    assert read_answer(reply, "", SHAPE).value is None
