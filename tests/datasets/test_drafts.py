"""Workers write a folder's shards where they can, and the folder is the same where they cannot."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from maze_test import GenerationError
from maze_test.datasets import _drafts, _formats, _work, write_dataset
from tests.datasets.toy import files_in, toy

# Seeds that give no item make the coordinator take back shards that are written already.
MIX = [toy(contents=5000, label=label, no_item=1) for label in (1, 2, 3)]


def write(folder, shard_format="parquet", task=MIX, **settings):
    settings = {"split": "all", "shard_size": 20, "shard_format": shard_format} | settings
    with ThreadPoolExecutor(2) as threads:
        write_dataset(task, folder, 610, executor=threads, **settings)
    return files_in(folder)


def write_with(monkeypatch, write_draft, *args, **settings):
    """Gives the files, and how often a worker tried to write one."""
    tries = []

    def counted(folder, write):
        tries.append(folder)
        return write_draft(folder, write, len(tries))

    monkeypatch.setattr(_work, "write_draft", counted)
    return write(*args, **settings), len(tries)


def on_a_shared_disk(folder, write, _):
    return _drafts.write_draft(folder, write)


def on_another_machine(folder, write, _):
    return _drafts.write_draft(folder + "-not-here", write)


def from_a_later_worker_elsewhere(folder, write, tries):
    return _drafts.write_draft(folder if tries < 9 else folder + "-not-here", write)


def into_a_copy_of_the_folder(folder, write, _):
    draft = _drafts.write_draft(folder, write)
    os.unlink(draft.path)
    return draft


def cut_short(folder, write, _):
    draft = _drafts.write_draft(folder, write)
    os.truncate(draft.path, draft.size - 1)
    return draft


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("shard_format", ["parquet", "jsonl"])
@pytest.mark.parametrize(
    "failing",
    [on_another_machine, from_a_later_worker_elsewhere, into_a_copy_of_the_folder, cut_short],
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
    monkeypatch.setattr(_formats.Encoding, "is_the_same_here", False)
    assert write_with(monkeypatch, on_a_shared_disk, tmp_path / "other") == (expected, 0)


@pytest.mark.skipif(getattr(os, "geteuid", lambda: 1)() != 0, reason="only root gives files away")
def test_a_draft_of_another_user_is_not_taken(tmp_path):
    draft = _drafts.write_draft(str(tmp_path), lambda file: file.write(b"rows"))
    assert draft.has_arrived()
    os.chown(draft.path, 1234, -1)
    assert not draft.has_arrived()


def test_a_run_that_was_killed_among_its_drafts_resumes(tmp_path, monkeypatch):
    expected = write(tmp_path / "whole")

    def dying(folder, write, tries):
        if tries > 20:
            raise KeyboardInterrupt
        return _drafts.write_draft(folder, write)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        write_with(patch, dying, tmp_path / "a")
    (left := tmp_path / "a/.unfinished/drafts/0123456789abcdef").mkdir(parents=True)
    (left / "fedcba9876543210").write_bytes(b"half a shard")
    assert write(tmp_path / "a") == expected


def test_a_set_that_runs_short_within_a_draft_leaves_nothing(tmp_path):
    with pytest.raises(GenerationError, match="found only 605 distinct items, not 610"):
        write(tmp_path / "a", task=toy(contents=605))
    assert not os.listdir(tmp_path)


def test_a_call_that_outlives_its_run_can_write_nothing(tmp_path):
    with _drafts.drafts_folder(tmp_path) as earlier:
        pass
    with _drafts.drafts_folder(tmp_path), pytest.raises(FileNotFoundError):
        _drafts.write_draft(earlier, print)
    assert not os.listdir(tmp_path)
