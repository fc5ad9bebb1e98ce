"""What holds of reading a reply, whichever task scores it."""

import json

import pytest

from maze_test import load_task, score

OTHER_ANSWERS = {"pacman-path": "UUL", "pacman-build": "\n####\n#PC#\n####\n", "pangram": "other"}
KEYS = {"pacman-path": "shortest_route", "pacman-build": "board", "pangram": "token"}
ITEMS = {name: load_task(name).item(3) for name in ("maze", *KEYS)}


def answer_of(task):
    return ITEMS[task].answer.removeprefix("<answer>").removesuffix("</answer>")


@pytest.mark.parametrize("task", ITEMS)
@pytest.mark.parametrize("reader", ["lenient", "strict"])
@pytest.mark.parametrize(
    "reply",
    [
        "None",
        "N/A",
        "[masked]",
        "<answer>[masked]</answer>",
        "<answer>...</answer>",
        "no idea",
        "{" * 99,
    ],
)
def test_no_answer(task, reader, reply):
    result = score(ITEMS[task], reply, reader=reader)
    assert (result.status, result.reward) == ("no-answer", 0)


@pytest.mark.parametrize("task", KEYS)
@pytest.mark.parametrize("mark", ["<answer>{}</answer>", "\\boxed{{{}}}", "{}"])
def test_a_choice_of_answers_is_wrong(task, mark):
    right, other = mark.format(answer_of(task)), mark.format(OTHER_ANSWERS[task])
    assert score(ITEMS[task], right).correct
    for reader in ("lenient", "strict"):
        assert not score(ITEMS[task], f"{other}\nor\n{right}", reader=reader).correct


@pytest.mark.parametrize("task", KEYS)
@pytest.mark.parametrize("write", [json.dumps, repr])
@pytest.mark.parametrize("frame", ["{}", "```json\n{}\n```\nDone.", "<answer>{}</answer>"])
def test_an_answer_in_json(task, write, frame):
    item, answer = ITEMS[task], answer_of(task)
    for members in (
        {"why": "up, then left", "moves": 28, "final_answer": answer},
        {"答案": answer},
        {KEYS[task]: answer.strip().split("\n")},
    ):
        reply = frame.format(write(members))
        result = score(item, reply)
        assert result.correct
        assert not result.metrics.get("format")
        assert score(item, reply, reader="strict").reward == 0
    assert score(item, frame.format(write({"answer": None}))).status == "abstained"
    twice = f'{{"answer": {write(OTHER_ANSWERS[task])}, "answer": {write(answer)}}}'
    assert not score(item, frame.format(twice)).correct


@pytest.mark.parametrize("task", KEYS)
@pytest.mark.parametrize("working", ['{"row": 2, "col": 11}', "{'U': (-1, 0), 'D': (1, 0)}"])
def test_an_object_in_the_working_hides_no_answer(task, working):
    assert score(ITEMS[task], f"I note {working}.\n\nAnswer:\n{answer_of(task)}").correct


@pytest.mark.parametrize("task", ITEMS)
def test_an_empty_block_is_no_rival(task):
    assert score(ITEMS[task], f"<answer></answer> or {ITEMS[task].answer}").correct
