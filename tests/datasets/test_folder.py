import os
import shutil
from itertools import count
from pathlib import Path

import pytest

from maze_test import GenerationError, InputError, OptionError, load_task
from maze_test.datasets import _folder, _requests, read_items, write_dataset
from maze_test.task.sampling import mixed_items
from tests.datasets.toy import Toy, files_in, toy

# So few contents that a run which forgot the earlier shards would repeat them.
MIX = [toy(contents=60, label=label) for label in (1, 2)]


def write(folder, **settings):
    defaults = {"task": MIX, "n": 45, "split": "all", "shard_size": 7, "shard_format": "jsonl"}
    return write_dataset(path=folder, workers=1, **(defaults | settings))


def interrupt(folder, owner, name, after, **settings):
    """Write until a function has been called so often. False if the writing ended first."""
    real, calls = getattr(owner, name), count()

    def failing(*args, **keywords):
        if next(calls) == after:
            raise KeyboardInterrupt
        return real(*args, **keywords)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, failing)
        try:
            write(folder, **settings)
        except KeyboardInterrupt:
            return True
    return False


@pytest.fixture
def whole(tmp_path):
    write(tmp_path / "whole")
    return files_in(tmp_path / "whole")


def test_a_folder_has_numbered_shards_and_a_card(whole):
    shards = [f"all-{number:05}-of-00007.jsonl" for number in range(7)]
    assert sorted(whole) == [".maze-test.json", "README.md", *shards]
    assert [whole[name].count(b"\n") for name in shards] == [7] * 6 + [3]
    assert b"| Items | 45 |" in whole["README.md"]


@pytest.mark.slow
@pytest.mark.parametrize("replacing", [False, True])
def test_a_run_stopped_at_any_step_resumes_to_the_same_bytes(tmp_path, whole, replacing):
    for step in count():
        folder = tmp_path / str(step)
        if replacing:
            write(folder, seed=9, n=20)
        if not interrupt(folder, os, "replace", step, overwrite=replacing):
            break
        write(folder, overwrite=replacing)
        assert files_in(folder) == whole
    assert step > 14


def test_resuming_leaves_finished_shards_alone(tmp_path, whole, monkeypatch):
    monkeypatch.setattr("maze_test.datasets._workers._MOST_TIMINGS", 1)  # which makes items too
    folder = tmp_path / "a"
    assert interrupt(folder, _folder.Folder, "_write_shard", 4)
    before = {path: path.stat().st_ino for path in folder.glob("*.jsonl")}
    assert len(before) == 4
    with pytest.raises(InputError, match="only 4 of its 7 shards"):
        next(read_items(folder))
    assert not interrupt(folder, Toy, "generate", 45 - 28 + 2 * len(MIX))
    assert {path: path.stat().st_ino for path in before} == before
    assert files_in(folder) == whole


def test_a_whole_folder_is_left_alone_and_a_damaged_one_mended(tmp_path, whole):
    folder = tmp_path / "whole"
    assert not interrupt(folder, Toy, "generate", 0)
    (folder / "all-00002-of-00007.jsonl").unlink()
    write(folder)
    assert files_in(folder) == whole
    (folder / "all-00004-of-00007.jsonl").write_text("{")
    write(folder)
    assert files_in(folder) == whole


def test_a_shard_damaged_before_resuming_is_written_again(tmp_path, whole):
    assert interrupt(tmp_path / "a", _folder.Folder, "_write_shard", 4)
    (tmp_path / "a/all-00001-of-00007.jsonl").write_text("{")
    write(tmp_path / "a")
    assert files_in(tmp_path / "a") == whole


@pytest.mark.parametrize("stop_after", [2, 1000])
@pytest.mark.parametrize(
    ("change", "named"),
    [({"seed": 1}, "seed"), ({"n": 46}, "n"), ({"task": MIX[::-1]}, "label")],
)
def test_other_settings_are_refused_by_name(tmp_path, stop_after, change, named):
    interrupt(tmp_path, _folder.Folder, "_write_shard", stop_after)
    before = files_in(tmp_path)
    with pytest.raises(OptionError, match=rf"other settings \({named}\)"):
        write(tmp_path, **change)
    assert files_in(tmp_path) == before


def test_overwriting_replaces_only_the_dataset_and_only_on_success(tmp_path, whole):
    folder = tmp_path / "a"
    write(folder, n=50, shard_format="parquet")
    (folder / "replies.jsonl").write_bytes(b"mine")
    before = files_in(folder)
    with pytest.raises(GenerationError):
        write(folder, n=61, overwrite=True)
    assert files_in(folder) == before
    write(folder, overwrite=True)
    assert files_in(folder) == whole | {"replies.jsonl": b"mine"}
    assert len(list(read_items(folder))) == 45


def test_a_strangers_folder_is_kept(tmp_path):
    (tmp_path / "notes").write_bytes(b"# My project")
    with pytest.raises(OptionError, match="not empty"):
        write(tmp_path)
    (tmp_path / "notes").rename(tmp_path / "README.md")
    with pytest.raises(OptionError, match="not a dataset's card"):
        write(tmp_path, overwrite=True)
    assert files_in(tmp_path) == {"README.md": b"# My project"}


def test_a_copy_without_hidden_files_still_reads(tmp_path, whole):
    shutil.copytree(tmp_path / "whole", tmp_path / "copy", ignore=shutil.ignore_patterns(".*"))
    assert list(read_items(tmp_path / "copy")) == list(read_items(tmp_path / "whole"))


@pytest.mark.parametrize("settings", [{"answers": False}, {"layout": "openai-batch"}])
def test_a_folder_without_answers_hides_its_seed(tmp_path, settings):
    write(tmp_path, seed=918273645, **settings)
    assert not any(b"918273645" in data for data in files_in(tmp_path).values())


@pytest.mark.parametrize("n", [45, 61])
@pytest.mark.parametrize("earlier", [None, 2, 1000])
def test_a_strangers_shard_is_never_deleted(tmp_path, whole, earlier, n):
    folder = tmp_path / "a"
    folder.mkdir()
    if earlier:
        interrupt(folder, _folder.Folder, "_write_shard", earlier, seed=9, n=30)
    theirs = {"train-00000-of-00001.parquet": b"mine", "all-00000-of-00001.jsonl": b"mine"}
    for name, data in theirs.items():
        (folder / name).write_bytes(data)
    if n == 45:
        write(folder, overwrite=True)
        assert files_in(folder) == whole | theirs
    else:
        with pytest.raises(GenerationError):
            write(folder, n=n, overwrite=True)
        assert theirs.items() <= files_in(folder).items()


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize("name", ["all-00003-of-00007.jsonl", ".unfinished/thesis.tex", ".lock"])
def test_a_clash_of_names_is_refused(tmp_path, name, overwrite):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(OptionError, match="is in the way"):
        write(tmp_path, overwrite=overwrite)
    assert (tmp_path / name).read_bytes() == b"mine"


def test_a_folder_that_version_0_1_left_half_written_resumes(tmp_path):
    folder = tmp_path / "a"
    shutil.copytree(Path(__file__).parent / "version_1/half_written", folder)
    before = {path: path.stat().st_ino for path in folder.glob("*.parquet")}
    tasks = [load_task("pacman-path", rows=7, cols=7, ghosts=ghosts) for ghosts in (1, 2)]
    write_dataset(tasks, folder, 11, seed=5, split="train", shard_size=3, workers=1)
    assert len(before) == 2
    assert {path: path.stat().st_ino for path in before} == before
    assert list(read_items(folder)) == list(mixed_items(tasks, 11, seed=5, split="train"))


def test_pairs_that_a_shard_splits_resume(tmp_path):
    write(tmp_path / "whole", paired=True)
    assert interrupt(tmp_path / "a", _folder.Folder, "_write_shard", 3, paired=True)
    assert len(list(tmp_path.glob("a/*.jsonl"))) == 3
    write(tmp_path / "a", paired=True)
    assert files_in(tmp_path / "a") == files_in(tmp_path / "whole")


@pytest.mark.parametrize("kept", [0, 10, -8])
def test_a_shard_whose_note_is_cut_short_is_written_again(tmp_path, kept):
    write(tmp_path / "whole", paired=True)
    assert interrupt(tmp_path / "a", _folder.Folder, "_write_shard", 3, paired=True)
    note = min(tmp_path.glob("a/.unfinished/*.note"))
    note.write_bytes(note.read_bytes()[:kept])
    shard = tmp_path / "a" / note.stem
    shard.write_bytes(bytes(shard.stat().st_size))
    write(tmp_path / "a", paired=True)
    assert files_in(tmp_path / "a") == files_in(tmp_path / "whole")


def test_batch_files_keep_within_the_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(_requests, "MOST_BYTES", 1000)
    settings = {"layout": "openai-batch", "model": "m"}
    files = write(tmp_path / "a", **settings)
    assert max(file.stat().st_size for file in files) <= 1000
    assert sum(file.read_bytes().count(b"\n") for file in files) == 45
    assert sorted(tmp_path.glob("a/*.jsonl")) == files == write(tmp_path / "a", **settings)


@pytest.mark.parametrize(("limit", "most"), [("MOST_BYTES", 1000), ("MOST_REQUESTS", 15)])
def test_one_batch_file_past_the_limits_is_also_split(tmp_path, monkeypatch, caplog, limit, most):
    settings = {"layout": "openai-batch", "model": "m", "shard_format": None}
    path = tmp_path / "b.jsonl"
    write(path, **settings)
    whole = path.read_bytes()
    assert os.listdir(tmp_path) == ["b.jsonl"]

    monkeypatch.setattr(_requests, limit, most)
    assert write(path, overwrite=True, **settings) == [path]
    pieces = sorted(tmp_path.glob("b-*"))
    texts = [piece.read_bytes() for piece in pieces]
    assert path.read_bytes() == b"".join(texts) == whole
    assert all(text.endswith(b"\n") for text in texts)
    if limit == "MOST_BYTES":
        assert most / 2 < max(map(len, texts)) <= most
    else:
        assert [text.count(b"\n") for text in texts] == [15, 15, 15]
    assert f"upload {pieces[0]} to {pieces[-1].name}" in caplog.text

    path.unlink()
    pieces[1].write_text("mine")
    write(path, **settings)
    assert pieces[1].read_text() == "mine"
    assert f"not split, since {pieces[0]} exists" in caplog.text
