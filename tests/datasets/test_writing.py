import json
import os
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pyarrow.parquet as pq
import pytest

from maze_test import GenerationError, MazeTestError, OptionError
from maze_test.datasets import _formats, read_items, write_dataset
from tests.datasets.toy import contents_of, files_in, toy

AWKWARD = [toy(contents=3000, label=label, no_content=10, no_item=10) for label in (1, 2, 3)]
"""Their candidates repeat, within and across the tasks, and fail in both ways."""


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet", "A.PARQUET", "new/folder", "v1.0/"])
@pytest.mark.parametrize("n", [0, 1, 25])
def test_a_dataset_holds_what_items_gives(tmp_path, name, n):
    path = f"{tmp_path}/{name}"
    files = write_dataset(toy(), path, n, seed=7, split="train", shard_size=10, workers=1)
    assert list(read_items(path)) == list(toy().items(n, seed=7, split="train"))
    assert len(files) == (3 if os.path.isdir(path) and n == 25 else 1)


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet", "shards"])
def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    write_dataset(toy(), f"~/{name}", 3, workers=1)
    assert os.listdir() == ["home"]
    assert list(read_items(f"~/{name}")) == list(toy().items(3))


@pytest.mark.slow
def test_the_bytes_do_not_depend_on_who_works(tmp_path, monkeypatch):
    monkeypatch.setattr(_formats, "ROW_GROUP_BYTES", 100_000)

    def written(folder, **who):
        for name in ("a.jsonl", "a.parquet", "shards"):
            write_dataset(AWKWARD, tmp_path / folder / name, 250, shard_size=100, **who)
        return files_in(tmp_path / folder)

    alone = written("alone", workers=1)
    assert pq.ParquetFile(tmp_path / "alone/a.parquet").num_row_groups == 4
    assert written("three", workers=3) == alone
    with ThreadPoolExecutor(2) as threads:
        assert written("threads", executor=threads) == alone
    with ProcessPoolExecutor(2, get_context("spawn")) as processes:
        assert written("spawned", executor=processes) == alone


def test_a_mix_is_even_and_distinct_at_every_length(tmp_path):
    write_dataset(AWKWARD, tmp_path / "long.jsonl", 240, workers=1)
    write_dataset(AWKWARD, tmp_path / "short.jsonl", 100, workers=1)
    items = list(read_items(tmp_path / "long.jsonl"))
    assert [item.options["label"] for item in items] == [1, 2, 3] * 80
    assert len(set(contents_of(items))) == 240
    assert list(read_items(tmp_path / "short.jsonl")) == items[:100]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.parquet", "folder"])
def test_too_few_is_the_same_error_with_workers_and_leaves_nothing(tmp_path, name):
    for workers in (1, 2):
        with pytest.raises(GenerationError, match="found only 40 distinct items, not 50"):
            write_dataset(
                toy(contents=40), tmp_path / name, 50, split="all", shard_size=9, workers=workers
            )
        assert not os.listdir(tmp_path)


@pytest.mark.slow
def test_a_worker_that_dies_is_a_clear_error(tmp_path):
    with pytest.raises(MazeTestError, match="a worker process ended"):
        write_dataset(toy(crash=1), tmp_path / "a.jsonl", 5000, split="all", workers=2)
    assert not os.listdir(tmp_path)


def test_an_existing_file_is_kept_unless_it_is_replaced_whole(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text("mine")
    with pytest.raises(OptionError, match="--overwrite"):
        write_dataset(toy(), path, 3, workers=1)
    with pytest.raises(GenerationError):
        write_dataset(toy(contents=2), path, 3, split="all", workers=1, overwrite=True)
    assert files_in(tmp_path) == {"a.jsonl": b"mine"}
    write_dataset(toy(), path, 3, workers=1, overwrite=True)
    assert len(list(read_items(path))) == 3


def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    path = tmp_path / "a.jsonl"

    class Meddling(ThreadPoolExecutor):
        def submit(self, *args):
            path.write_text("mine")
            return super().submit(*args)

    with Meddling(1) as executor, pytest.raises(OptionError, match="exists"):
        write_dataset(toy(), path, 3, executor=executor)
    assert files_in(tmp_path) == {"a.jsonl": b"mine"}


@pytest.mark.skipif(os.name != "posix", reason="needs links and named pipes")
def test_a_link_is_followed_and_a_pipe_is_not_replaced(tmp_path):
    (tmp_path / "link.jsonl").symlink_to("real.jsonl")
    write_dataset(toy(), tmp_path / "link.jsonl", 2, workers=1)
    assert len(list(read_items(tmp_path / "real.jsonl"))) == 2
    os.mkfifo(tmp_path / "pipe.jsonl")
    with pytest.raises(OptionError, match="not a plain file"):
        write_dataset(toy(), tmp_path / "pipe.jsonl", 2, workers=1, overwrite=True)


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
@pytest.mark.parametrize("layout", ["default", "chat", "verl"])
def test_every_layout_with_answers_gives_its_items_back(tmp_path, name, layout):
    write_dataset(toy(), tmp_path / name, 3, layout=layout, split="test")
    assert list(read_items(tmp_path / name)) == list(toy().items(3))


def test_the_rows_of_each_layout(tmp_path):
    drawn = {"seed": 0, "split": "test"}

    def row(**settings):
        write_dataset(toy(), tmp_path / "a.jsonl", 1, overwrite=True, **drawn, **settings)
        return json.loads((tmp_path / "a.jsonl").read_bytes())

    item = next(toy().items(1))
    messages = [{"role": "user", "content": item.prompt}]
    default = row()
    nested = {name: json.loads(default[name]) for name in ("options", "metadata")}
    assert default | nested == item.to_dict() | {"format_version": 1}
    assert row(answers=False) == {"id": item.id, "task": "toy", "prompt": item.prompt}
    assert row(layout="chat") == default | {"prompt": messages}
    assert row(layout="chat", answers=False) == {"id": item.id, "task": "toy", "prompt": messages}
    assert row(layout="verl") == {
        "data_source": "maze_test/toy",
        "prompt": messages,
        "ability": "reasoning",
        "reward_model": {"style": "rule", "ground_truth": item.answer},
        "extra_info": default | {"index": item.seed},
    }
    assert row(layout="openai-batch", model="m") == {
        "custom_id": item.id,
        "method": "POST",
        "url": "/v1/chat/completions",
        "body": {"model": "m", "messages": messages},
    }


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("a.csv", {}, "cannot write a .csv file"),
        ("a.parquet", {"layout": "openai-batch"}, "JSON Lines"),
        ("a.jsonl", {"layout": "verl", "answers": False}, "needs the answers"),
        ("a.jsonl", {"layout": "trl"}, "layout must be"),
        ("a.jsonl", {"model": "m"}, "openai-batch"),
        ("a.jsonl", {"shard_format": "parquet"}, "only for a folder"),
        ("a.jsonl", {"workers": 0}, "workers must be"),
        ("a.jsonl", {"workers": 2, "scheduler": "unused://"}, "not both"),
        ("a.jsonl", {"executor": 4}, "executor must be"),
        ("a.jsonl", {"task": "maze"}, "load_task"),
        ("a.jsonl", {"task": []}, "load_task"),
        ("folder", {"n": 10**10, "shard_size": 1}, "--shard-size"),
    ],
)
def test_bad_requests_are_refused_before_anything_is_written(tmp_path, name, settings, cause):
    with pytest.raises(OptionError, match=cause):
        write_dataset(**({"task": toy(), "path": tmp_path / name, "n": 1} | settings))
    assert not os.listdir(tmp_path)


def test_a_name_that_is_no_place_for_a_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").touch()
    with pytest.raises(OptionError, match="write to a local path"):
        write_dataset(toy(), "store://sets/a.jsonl", 1)
    with pytest.raises(OptionError, match="mine is a file"):
        write_dataset(toy(), "mine/sets/a.jsonl", 1)
    assert os.listdir(tmp_path) == ["mine"]
