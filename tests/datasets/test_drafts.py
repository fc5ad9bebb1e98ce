"""Workers write a folder's shards where they can, and the folder is the same where they cannot."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from maze_test import GenerationError
from maze_test._util.disk import new_file
from maze_test.datasets import _coordinator, _formats, write_dataset
from tests.datasets.toy import files_in, toy

# Seeds that give no item make the coordinator take back shards that are written already.
MIX = [toy(contents=5000, label=label, no_item=1) for label in (1, 2, 3)]


def write(folder, shard_format="parquet", task=MIX, **settings):
    settings = {"split": "all", "shard_size": 20, "shard_format": shard_format} | settings
    with ThreadPoolExecutor(2) as threads:
        write_dataset(task, folder, 610, executor=threads, **settings)
    return files_in(folder)


def write_with(monkeypatch, after_writing, *args, **settings):
    """Gives the files, and how often a worker wrote one."""
    tries = []

    @contextmanager
    def counted(path):
        tries.append(path)
        with new_file(path) as file:
            yield file
        after_writing(path, len(tries))

    monkeypatch.setattr(_coordinator, "new_file", counted)
    return write(*args, **settings), len(tries)


def on_a_shared_disk(path, tries):
    pass


def on_another_machine(path, tries):
    raise FileNotFoundError(path)


def from_a_later_worker_elsewhere(path, tries):
    if tries > 8:
        raise FileNotFoundError(path)


def into_a_copy_of_the_folder(path, tries):
    os.unlink(path)


def cut_short(path, tries):
    os.truncate(path, 10)


@pytest.mark.parametrize(
    ("failing", "shard_format", "paired"),
    [
        (on_another_machine, "parquet", False),
        (from_a_later_worker_elsewhere, "parquet", True),
        (from_a_later_worker_elsewhere, "jsonl", False),
        (into_a_copy_of_the_folder, "jsonl", True),
        (cut_short, "parquet", False),
    ],
)
def test_the_files_do_not_depend_on_who_writes_them(
    tmp_path, monkeypatch, failing, shard_format, paired
):
    shared, drafts = write_with(
        monkeypatch, on_a_shared_disk, tmp_path / "shared", shard_format, paired=paired
    )
    assert drafts >= 20
    assert len(shared) == 31 + 2
    sent, tries = write_with(monkeypatch, failing, tmp_path / "sent", shard_format, paired=paired)
    assert tries
    assert sent == shared


def test_a_worker_with_another_pyarrow_writes_no_shard(tmp_path, monkeypatch):
    expected = write(tmp_path / "same")
    monkeypatch.setattr(_formats.Encoder, "is_the_same_here", False)
    assert write_with(monkeypatch, on_a_shared_disk, tmp_path / "other") == (expected, 0)


@pytest.mark.skipif(getattr(os, "geteuid", lambda: 1)() != 0, reason="only root gives files away")
def test_a_draft_of_another_user_is_not_taken(tmp_path, monkeypatch):
    assert write_with(monkeypatch, lambda path, _: os.chown(path, 1234, -1), tmp_path)[1]
    assert {path.stat().st_uid for path in tmp_path.iterdir()} == {0}


def test_a_run_that_was_killed_among_its_drafts_resumes(tmp_path, monkeypatch):
    expected = write(tmp_path / "whole")

    def dying(path, tries):
        if tries > 20:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        write_with(patch, dying, tmp_path / "a")
    (left := tmp_path / "a/.unfinished/drafts/0123456789abcdef").mkdir(parents=True)
    (left / "fedcba9876543210").write_bytes(b"half a shard")
    assert write(tmp_path / "a") == expected


def test_a_set_that_runs_short_within_a_draft_leaves_nothing(tmp_path):
    with pytest.raises(GenerationError, match="found only 605 distinct items, not 610"):
        write(tmp_path / "a", task=toy(contents=605))
    assert not os.listdir(tmp_path)
