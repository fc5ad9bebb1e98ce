"""The layouts for training and batches, and the encoders beneath all rows."""

import io
import json
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_test import OptionError, load_task
from maze_test.datasets import read_items, write_dataset
from maze_test.datasets._arrow import Tables
from maze_test.datasets._layouts import compact_json, verl_row
from maze_test.datasets._parquet import compress, join
from tests.command import run
from tests.datasets.toy import toy

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: (
        st.lists(inner) | st.tuples(inner) | st.dictionaries(st.text() | st.none(), inner)
    ),
)


@given(VALUES)
def test_json_is_pythons_own(value):
    assert compact_json(value) == json.dumps(value, ensure_ascii=False, separators=(",", ":"))


TURNS = st.lists(st.fixed_dictionaries({"role": st.text(), "content": st.text()}), max_size=3)
INFO = st.fixed_dictionaries({"seed": st.integers(0, 2**63 - 1), "answer": st.text()})


@given(st.lists(st.fixed_dictionaries({"id": st.text(), "turns": TURNS, "info": INFO}), max_size=4))
def test_a_table_is_pyarrows_own(rows):
    blank = {"id": "", "turns": [{"role": "", "content": ""}], "info": {"seed": 0, "answer": ""}}
    tables, batches = Tables(blank), [rows, rows[1:], rows[::-1] * 50, []]
    tables.of(rows[::-1])  # its memory is reused; that of the next ones must not be
    for batch, table in zip(batches, [tables.of(iter(it)) for it in batches], strict=True):
        table.validate(full=True)
        assert table.equals(pa.Table.from_pylist(batch, pa.Table.from_pylist([blank]).schema))


@pytest.mark.parametrize("count", [1, 14, 15, 140])
def test_joined_row_groups_are_those_of_one_writer(count):
    rows = [verl_row(item) for item in toy().items(count)]
    parts = [compress(rows[at : at + 4], 1, rows[0]) for at in range(0, count, 4)]
    join(joined := io.BytesIO(), parts)
    join(alone := io.BytesIO(), [compress(rows, 1, rows[0])])
    assert joined.getvalue() == alone.getvalue()
    assert pq.read_table(pa.BufferReader(joined.getvalue())).to_pylist() == rows


def first_row(tmp_path, task, **settings):
    write_dataset(task, tmp_path / "a.jsonl", 1, overwrite=True, **settings)
    return json.loads((tmp_path / "a.jsonl").read_bytes())


@pytest.mark.parametrize("think", [False, True])
@pytest.mark.parametrize("name", ["maze-track", "maze-explore"])
def test_sft_is_a_winning_conversation(tmp_path, name, think):
    task = load_task(name)
    row = first_row(tmp_path, task, layout="sft", think=think)
    (item,) = read_items(tmp_path / "a.jsonl")
    assert item == next(task.items(1))
    assert "prompt" not in row
    episode = task.episode(item, reader="strict")
    for message in row["messages"][1::2]:
        assert message["content"].startswith("<think>") == think
        episode.step(message["content"])
    assert episode.score().correct
    assert row["messages"][-1]["role"] == "assistant"
    assert row["messages"] == episode.messages[: len(row["messages"])]


def test_only_layouts_that_can_play_take_a_task_of_many_turns(tmp_path):
    task = load_task("maze-explore")
    for layout in ("verl", "openai-batch"):
        for source in (task, [task.item(1)]):
            with pytest.raises(OptionError, match="many turns"):
                first_row(tmp_path, source, layout=layout)
    assert "metadata" in first_row(tmp_path, task, layout="chat")
    assert set(first_row(tmp_path, task, answers=False)) == {"id", "task", "prompt"}


def test_a_batch_request_takes_the_flags_of_eval():
    flags = (
        "--model=m",
        "--system=Hi",
        "--max-tokens=9",
        "--temperature=0",
        '--extra-body={"a":1}',
    )
    done = run("dataset", "-n1", "--layout=openai-batch", "--show-seed", *flags)
    body = json.loads(done.stdout)["body"]
    assert body.pop("messages")[0] == {"role": "system", "content": "Hi"}
    assert body == {"model": "m", "max_tokens": 9, "temperature": 0, "a": 1}
    assert "show their seeds" in done.stderr


def test_vary_tells_one_short_line():
    done = run("dataset", "--task=maze-track", "-n4", "--vary", "lang=en,zh", "--paired")
    assert (
        done.stderr
        == "Using --task=maze-track --revision=1 with 2 paired settings: language=en,zh\n"
    )
    a, b, c, d = (json.loads(line)["seed"] for line in done.stdout.splitlines())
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


def test_a_task_from_a_script_runs_in_workers_if_it_can(tmp_path):
    done = subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count(b"Working in one process") == 1
