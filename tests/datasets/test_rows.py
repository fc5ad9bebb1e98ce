"""The layouts for training and batches, and what any row can hold."""

import json
import math
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maze_test import Item, OptionError, load_task
from maze_test.cli import main
from maze_test.datasets import item_of_row, read_items, write_dataset

TEXTS = st.text(st.characters()) | st.just("\ud83d")
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | TEXTS,
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=5,
)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(TEXTS, VALUES | st.just(math.inf))
def test_any_text_and_metadata_come_back(tmp_path_factory, text, value):
    item = Item("id", "toy", 1, 1, {}, f"Say {text}", text, {"value": value})
    path = tmp_path_factory.getbasetemp() / "any.jsonl"
    write_dataset([item], path, overwrite=True)
    assert json.dumps(next(read_items(path)).to_dict()) == json.dumps(item.to_dict())


def rows_of(tmp_path, task, n, **settings):
    write_dataset(task, tmp_path / "a.jsonl", n, overwrite=True, **settings)
    return [json.loads(line) for line in (tmp_path / "a.jsonl").read_bytes().splitlines()]


def first_row(tmp_path, task, **settings):
    return rows_of(tmp_path, task, 1, **settings)[0]


@pytest.mark.parametrize(
    ("name", "think"), [("maze-track", False), ("maze-track", True), ("maze-explore", False)]
)
def test_sft_is_a_winning_conversation(tmp_path, name, think):
    task = load_task(name)
    row = first_row(tmp_path, task, layout="sft", think=think)
    (item,) = read_items(tmp_path / "a.jsonl")
    assert item == next(task.items(1, split="train"))
    assert "prompt" not in row
    episode = task.episode(item, reader="strict")
    for message in row["messages"][1::2]:
        assert message["content"].startswith("<think>") == think
        episode.step(message["content"])
    assert episode.score().correct
    assert row["messages"][-1]["role"] == "assistant"
    assert row["messages"] == episode.messages[: len(row["messages"])]


@pytest.mark.parametrize(
    "task", [load_task("maze-explore", difficulty=2), load_task("maze-track", turns=True)]
)
def test_each_thought_of_an_episode_ends_a_row_of_its_own(tmp_path, task):
    rows = rows_of(tmp_path, task, 2, layout="sft", think=True)
    items, unread = list(task.items(2, split="train")), iter(rows)
    for item in items:
        episode = task.episode(item, reader="strict")
        for number, worked in enumerate(task.work_out_turns(item), 1):
            row = next(unread)
            assert (item_of_row(row), row["turn"]) == (item, number)
            assert row["prompt"] == episode.messages
            assert row["completion"] == [{"role": "assistant", "content": worked.reply(think=True)}]
            episode.step(worked.answer)
        assert episode.score().correct
    assert next(unread, None) is None
    assert len(rows) > 2
    write_dataset(items, tmp_path / "shards", layout="sft", think=True, shard_size=1)
    assert list(read_items(tmp_path / "a.jsonl")) == list(read_items(tmp_path / "shards")) == items


def test_every_layout_carries_an_image_as_its_consumer_expects(tmp_path):
    task = load_task("pacman-path", map_format="image")
    item = next(task.items(1))
    parts = task.episode(item).messages[0]["content"]
    text = [{"role": "user", "content": item.prompt}]

    def row(**settings):
        found = first_row(tmp_path, task, split="test", seed=0, **settings)
        assert first_row(tmp_path, [item], **settings) == found
        assert found.pop("images") == [parts[0]["image_url"]["url"]]
        return found

    assert row(answers=False) == {"id": item.id, "task": item.task, "prompt": item.prompt}
    assert row(layout="chat")["prompt"] == row(layout="sft")["prompt"] == text
    assert task.score(item, row(layout="sft")["completion"][0]["content"]).correct
    assert row(layout="verl")["prompt"][0]["content"] == f"<image>{item.prompt}"
    assert list(read_items(tmp_path / "a.jsonl")) == [item]
    request = first_row(tmp_path, task, layout="openai-batch", model="m")
    assert request["body"]["messages"] == [{"role": "user", "content": parts}]


def test_a_walk_that_drops_its_old_turns_is_trained_as_it_is_shown(tmp_path):
    task = load_task("maze-track", turns=True, schedule="growing", moves=12)
    rows = rows_of(tmp_path, task, 1, layout="sft")
    episode = task.episode(item_of_row(rows[0]))
    for row in rows:
        assert row["prompt"] == episode.messages
        episode.step(row["completion"][0]["content"])
    assert episode.score().correct


def test_only_layouts_that_can_play_take_a_task_of_many_turns(tmp_path):
    task = load_task("maze-explore")
    for layout in ("verl", "openai-batch"):
        for source in (task, [task.item(1)]):
            with pytest.raises(OptionError, match="many turns"):
                first_row(tmp_path, source, layout=layout)
    assert "metadata" in first_row(tmp_path, task, layout="chat")
    assert set(first_row(tmp_path, task, answers=False)) == {"id", "task", "prompt"}


@pytest.mark.parametrize(
    ("flags", "fields"),
    [
        (["--max-tokens=9", "--temperature=0"], {"max_completion_tokens": 9, "temperature": 0}),
        (['--extra-body={"max_tokens":9}'], {"max_tokens": 9}),
    ],
)
def test_a_batch_request_takes_the_flags_of_eval(capsys, flags, fields):
    assert (
        main(["dataset", "-n1", "--layout=openai-batch", "--model=m", "--system=Hi", *flags]) == 0
    )
    body = json.loads(capsys.readouterr().out)["body"]
    assert body.pop("messages")[0] == {"role": "system", "content": "Hi"}
    assert body == {"model": "m"} | fields


def test_a_prompt_that_shows_its_seed_is_pointed_out(tmp_path, caplog):
    first_row(tmp_path, load_task("maze", show_seed=True), answers=False)
    assert "show their seeds" in caplog.text


def test_vary_tells_one_short_line(capsys):
    assert main(["dataset", "-n4", "--vary", "lang=en,zh", "--paired"]) == 0
    out, err = capsys.readouterr()
    assert err.splitlines() == [
        "Using --task=maze-track --revision=1 with 2 paired settings: language=en,zh",
        "Wrote 4 items (split test, seed 0).",
    ]
    a, b, c, d = (json.loads(line)["seed"] for line in out.splitlines())
    assert a == b != c == d


SCRIPT = """
import functools, os, threading
from maze_test import Task
from maze_test.datasets import read_items, write_dataset

class Mine(Task):
    name = "mine"
    word = functools.cached_property(lambda self: "Say")
    def generate(self, seed):
        os.write(1, b"noise")
        return f"{self.word} {seed}", "", {"pid": os.getpid()}
    def grade(cls, item, reply, strict): ...

for is_sendable in True, False:
    write_dataset(Mine(), "a.jsonl", 5, workers=2, overwrite=True)
    assert {it.metadata["pid"] != os.getpid() for it in read_items("a.jsonl")} == {is_sendable}
    Mine.lock = threading.Lock()
"""


@pytest.mark.slow
def test_a_task_from_a_script_runs_in_workers_if_it_can(tmp_path):
    done = subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count(b"Working in one process") == 1
