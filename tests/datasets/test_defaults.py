"""The shortest command writes what is safe to train on and to publish, and old folders go on."""

import json
import re
import shutil
from hashlib import sha256
from pathlib import Path

import pytest

from maze_test import OptionError, load_task
from maze_test.cli import main
from maze_test.datasets import _folder, read_items, write_dataset
from tests.datasets.test_folder import interrupt, write
from tests.datasets.toy import files_in

TASK = load_task("maze-track")
BEGUN_BY_0_2 = Path(__file__).parent / "version_1/begun_by_0_2"
COMMANDS = json.loads((BEGUN_BY_0_2 / "commands.json").read_bytes())


@pytest.mark.parametrize(
    ("flags", "split"),
    [
        ([], "test"),
        (["--layout=chat"], "train"),
        (["--layout=sft"], "train"),
        (["--layout=verl"], "train"),
        (["--layout=sft", "--split=test"], "test"),
    ],
)
def test_a_layout_for_training_draws_from_train_and_says_so(tmp_path, capsys, flags, split):
    assert main(["dataset", "-n2", "-o", str(tmp_path / "a.jsonl"), *flags]) == 0
    assert f"(split {split}, seed 0," in capsys.readouterr().err
    assert list(read_items(tmp_path / "a.jsonl")) == list(TASK.items(2, split=split))


@pytest.mark.parametrize("name", ["a.jsonl", "folder"])
def test_a_set_without_answers_has_a_secret_seed(tmp_path, caplog, name):
    settings = {"answers": False, "shard_format": "jsonl" if name == "folder" else None}
    first, second = (write_dataset(TASK, tmp_path / it / name, 2, **settings) for it in "ab")
    assert 10**6 < first.seed != second.seed
    assert re.findall(r"secret seed is (\d+)", caplog.text) == [str(first.seed), str(second.seed)]
    ids = [json.loads(line)["id"] for line in first[0].read_bytes().splitlines()]
    assert ids == [item.id for item in TASK.items(2, seed=first.seed)]
    assert not any(b"%d" % first.seed in data for data in files_in(tmp_path).values())


@pytest.mark.parametrize("on_the_same_account", [True, False])
def test_a_folder_with_a_secret_seed_resumes(tmp_path, caplog, state_folder, on_the_same_account):
    shutil.rmtree(state_folder, ignore_errors=True)
    assert interrupt(tmp_path / "a", _folder.Folder, "_write_shard", 3, answers=False)
    seed = int(re.search(r"secret seed is (\d+)", caplog.text)[1])
    assert not any(b"%d" % seed in data for data in files_in(tmp_path).values())
    if on_the_same_account:
        assert write(tmp_path / "a", answers=False).seed == seed
    else:
        shutil.rmtree(state_folder)
        with pytest.raises(OptionError, match="give the --seed that began it"):
            write(tmp_path / "a", answers=False)
        write(tmp_path / "a", answers=False, seed=seed)
    write(tmp_path / "b", answers=False, seed=seed)
    assert files_in(tmp_path / "a") == files_in(tmp_path / "b")
    assert not files_in(state_folder)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_folder_that_version_0_2_began_resumes_with_the_same_command(tmp_path, name, caplog):
    command, digest = COMMANDS[name]
    shutil.copytree(BEGUN_BY_0_2 / name, tmp_path, dirs_exist_ok=True)
    (first,) = tmp_path.glob("*.jsonl")
    before = first.stat().st_ino
    assert main([*command.split(), "-o", str(tmp_path)]) == 0
    assert first.stat().st_ino == before
    assert "keeps that one's revision" in caplog.text
    rows = b"".join(shard.read_bytes() for shard in sorted(tmp_path.glob("*.jsonl")))
    assert sha256(rows).hexdigest() == digest


def test_a_whole_folder_of_the_old_defaults_says_what_to_give(tmp_path, capsys):
    command = ["dataset", "-n2", "--layout=chat", "--shard-format=jsonl", "-o", str(tmp_path)]
    assert main([*command, "--task=maze", "--split=test"]) == 0
    assert main(command) == 1
    flags = re.search(r"give (.*); or else", capsys.readouterr().err)[1].split()
    assert {"maze", "test"} < set(flags)
    assert main(command + flags) == 0
