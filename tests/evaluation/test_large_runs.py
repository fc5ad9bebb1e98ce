"""A large run keeps its long texts out of memory, and behaves as a small one does."""

import copy
import dataclasses
import pickle
import tempfile
import tracemalloc
from pathlib import Path

import pytest

from maze_test import evaluate
from maze_test.evaluation import _spool, read_run
from tests.evaluation.support import ANSWERS, ITEMS, TASK

RUN = Path("run.jsonl")


@pytest.fixture
def small(monkeypatch):
    """A run held as it is. Every later one counts as large."""
    run = evaluate(ANSWERS.get, TASK, n=4, samples=2, output=RUN)
    monkeypatch.setattr(_spool, "_MOST_IN_MEMORY", 0)
    return run


def test_its_records_pass_for_plain_ones_and_outlive_the_file(small):
    large = read_run(RUN)
    RUN.write_text("gone")
    assert large == small == pickle.loads(pickle.dumps(large)) == copy.deepcopy(large)
    ours, plain = large.results[0], small.results[0]
    assert (repr(ours), hash(ours)) == (repr(plain), hash(plain))
    assert dataclasses.asdict(ours) == dataclasses.asdict(plain)
    assert dataclasses.replace(ours.item, seed=1) == dataclasses.replace(plain.item, seed=1)
    assert TASK.score(ours.item, ours.reply).correct


def test_it_resumes_also_without_a_temporary_folder(small, monkeypatch):
    assert evaluate(ANSWERS.get, TASK, n=5, samples=2, output=RUN).results[:8] == small.results
    monkeypatch.setattr(tempfile, "tempdir", "missing")
    assert read_run(RUN).results[:8] == small.results


def test_neither_prompts_nor_replies_stay_in_memory(monkeypatch):
    monkeypatch.setattr(_spool, "_MOST_IN_MEMORY", 2**20)
    items = [dataclasses.replace(item, prompt=item.prompt + " " * 150_000) for item in ITEMS]
    evaluate(lambda prompt: prompt, items=items, output=RUN)
    tracemalloc.start()
    run = read_run(RUN)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < RUN.stat().st_size / 5
    assert run.results[-1].reply == run.results[-1].item.prompt == items[-1].prompt
