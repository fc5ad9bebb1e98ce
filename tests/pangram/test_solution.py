"""Worked solutions. `test_solvable.py` replays them at every pair of bits."""

from dataclasses import replace

import pytest

from maze_test import InputError, load_task
from tests.pangram.replay import replay
from tests.pangram.solver import rotated


def test_an_unstated_direction_is_tried_before_it_is_known():
    task = load_task("pangram", level=4)
    retried = 0
    for item in map(task.item, range(60)):
        tried, retry, _ = task.solution(item).partition("So the other reading holds")
        assert "In every row the plain entry is first" in tried
        assert not retry or tried.endswith(": none\n")
        retried += bool(retry)
    assert 20 < retried < 40


def test_an_unstated_shift_is_found_from_a_heading_of_the_prompt():
    task = load_task("pangram", level=768)
    for item in map(task.item, range(30)):
        first_line = task.solution(item).partition("\n")[0]
        heading, places = first_line.split('"')[1], int(first_line.split()[-1][:-1])
        assert f"\n{heading}:\n" in item.prompt
        assert f"{places} {rotated(heading, -places)}. " in first_line
        assert rotated(heading, -places) == "Sentence"


def test_a_long_table_gives_a_short_solution(tmp_path):
    words = tmp_path / "words.txt"
    words.write_text("walrus\nmarble\n")
    task = load_task("pangram", number=5000, wordlist_file=str(words), source="classic")
    replay(task, task.item(1))
    assert len(task.solution(task.item(1).to_dict())) < 3000


def test_an_item_that_was_edited_has_no_solution():
    task = load_task("pangram")
    with pytest.raises(InputError, match="prompt is not the one"):
        task.solution(replace(task.item(1), prompt=task.item(2).prompt))


def test_a_chinese_item_has_chinese_notes():
    task = load_task("pangram", language="zh")
    item = task.item(1)
    notes = task.score(item, f"<answer>{item.metadata['word']}</answer>").notes
    assert notes == ("这是原词，题目要的是它的代号。",)
