"""The command with a standard stream closed or broken, or with no room on the disk."""

import json
import os
import subprocess
import sys

import pytest

resource = pytest.importorskip("resource")
DATASET = ("dataset", "-n", "5", "--workers", "1")


def run(*args, **settings):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [sys.executable, "-m", "maze_test", *map(str, args)]
    return subprocess.run(command, check=False, timeout=60, **streams | settings)


@pytest.fixture
def broken_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


def test_a_file_is_written_though_nobody_reads_the_messages(tmp_path, broken_pipe):
    done = run(*DATASET, "-o", tmp_path / "a.jsonl", stdout=broken_pipe, stderr=broken_pipe)
    assert done.returncode == 0
    assert len((tmp_path / "a.jsonl").read_bytes().splitlines()) == 5
    assert run("--rows", "2", stderr=broken_pipe).returncode == 1


def test_no_message_lands_in_the_rows_when_stderr_is_closed():
    done = run("dataset", "-n", "5", "--workers", "2", preexec_fn=lambda: os.close(2))
    assert done.returncode == 0
    assert [json.loads(line)["task"] for line in done.stdout.splitlines()] == ["maze-track"] * 5


def test_a_closed_stdout_fails_only_a_command_that_prints(tmp_path):
    assert run(*DATASET, "-o", tmp_path / "a.jsonl", preexec_fn=lambda: os.close(1)).returncode == 0
    done = run("question", preexec_fn=lambda: os.close(1))
    assert done.returncode == 1
    assert done.stderr == b"maze-test: cannot write to standard output: it is closed\n"


def test_a_picture_that_does_not_fit_leaves_the_old_one(tmp_path):
    (tmp_path / "a.svg").write_text("old")
    done = run(
        *("show", "-o", tmp_path / "a.svg"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert done.returncode == 1
    assert b"a.svg: File too large" in done.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.svg": "old"}
