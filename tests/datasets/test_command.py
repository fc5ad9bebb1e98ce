import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

from maze_test import Item, load_task
from maze_test.datasets import read_items
from tests.command import error_of, json_of, output_of, run
from tests.datasets.running import started, wait_until
from tests.datasets.toy import files_in

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, limits or a terminal")
PACMAN = ("dataset", "--task", "pacman-path")
ENDLESS = (*PACMAN, "-n", 10**8, "--split", "train", "--workers", 2)


def workers_of(command):
    return [it for it in psutil.Process(command.pid).children() if "--pipe" in it.cmdline()]


def test_rows_go_to_standard_output_by_default():
    lines = output_of(*PACMAN, "-n", 3, "--lang", "zh", env={"LC_ALL": "C"}).splitlines()
    items = [Item.from_dict(json.loads(line)) for line in lines]
    assert items == list(load_task("pacman-path", lang="zh").items(3))


def test_json_describes_what_was_written(tmp_path):
    path = tmp_path / "a.jsonl"
    summary = json_of(*PACMAN, "-n", 4, "--seed", 5, "--workers", 1, "-o", path)
    assert (summary["n"], summary["seed"], summary["split"]) == (4, 5, "test")
    assert (summary["files"], summary["bytes"]) == ([str(path)], path.stat().st_size)
    assert "--overwrite" in error_of(*PACMAN, "-o", path)


def test_several_options_vary_in_every_combination(tmp_path):
    path = tmp_path / "a.jsonl"
    output_of(*PACMAN, "-n", 8, "--vary", "ghosts=1, 2", "--vary", "lang=en,zh", "-o", path)
    mix = [(item.options["ghosts"], item.options["language"]) for item in read_items(path)]
    assert mix == [(1, "en"), (1, "zh"), (2, "en"), (2, "zh")] * 2


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--vary", "ghosts"], "OPTION=A,B"),
        (["--vary", "ghost=1,2"], "did you mean ghosts"),
        (["--vary", "seed=1,2"], "a set for each seed"),
        (["--vary", "ghosts=1,x"], "--vary ghosts must be"),
        (["--vary", "ghosts=1,2", "--ghosts", "1"], "given twice"),
    ],
)
def test_a_bad_vary_is_named(flags, cause):
    assert cause in error_of(*PACMAN, *flags)


def test_the_command_says_where_splits_do_not_apply():
    result = run("dataset", "--task", "pacman-build", "--revision", 1, "-n", 5)
    assert result.stderr.count("splits and distinctness do not apply") == 1
    assert len(result.stdout.splitlines()) == 5


@pytest.mark.slow
def test_a_closed_pipe_ends_quietly():
    with started(*ENDLESS, stdout=subprocess.PIPE) as command:
        command.stdout.readline()
        command.stdout.close()
        assert command.wait(30) == 0
        assert len(command.stderr.read().splitlines()) == 1


@posix
@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet", "folder"])
def test_a_disk_that_fills_is_a_clear_error(tmp_path, name):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    flags = ("-n", 1000, "--split", "all", "-o", tmp_path / name)
    message = error_of(*PACMAN, *flags, preexec_fn=limit, env={"PYTHONDONTWRITEBYTECODE": "1"})
    _, last = message.splitlines()
    assert last.startswith(f"maze-test: {tmp_path / name}")
    assert last.endswith("File too large")
    assert not os.listdir(tmp_path)


@posix
@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_stopped_run_leaves_no_output_and_no_workers(tmp_path, name):
    path, draft = tmp_path / "a.jsonl", tmp_path / ".a.jsonl.partial"
    with started(*ENDLESS, "-o", path, start_new_session=True) as command:
        wait_until(lambda: draft.exists() and draft.stat().st_size)
        assert len(workers_of(command)) == 2
        if name == "SIGKILL":
            assert "another process is writing" in error_of(*PACMAN, "-o", path)
        # A terminal signals the whole group. A killed coordinator leaves its workers alive.
        (os.kill if name == "SIGKILL" else os.killpg)(command.pid, getattr(signal, name))
        # The workers share this pipe, so it closes only when they have ended too.
        messages = command.communicate(timeout=30)[1].splitlines()[1:]
    assert not path.exists()
    if name == "SIGKILL":
        assert messages == []
        output_of(*PACMAN, "-n", 1, "-o", path)
        assert os.listdir(tmp_path) == ["a.jsonl"]
    else:
        assert (command.returncode, messages) == (130, ["maze-test: interrupted"])
        assert not os.listdir(tmp_path)


@posix
@pytest.mark.slow
def test_a_worker_killed_while_its_result_waits_ends_the_run():
    with started(*ENDLESS, stdout=subprocess.PIPE, errors="replace") as command:
        command.stdout.buffer.read(20_000_000)
        command.send_signal(signal.SIGSTOP)  # so that whatever a worker sends is left half read
        workers = workers_of(command)
        wait_until(lambda: all(it.cpu_percent(0.1) == 0 for it in workers))
        for worker in workers:
            worker.kill()
        command.send_signal(signal.SIGCONT)
        messages = command.communicate(timeout=30)[1].splitlines()[1:]
    assert command.returncode == 1
    assert len(messages) == 1
    assert "a worker process ended" in messages[0]


@pytest.mark.slow
def test_a_killed_folder_resumes_with_other_workers(tmp_path):
    flags = (*PACMAN, "-n", 1500, "--split", "train", "--shard-size", 50, "-o")
    with started(*flags, tmp_path / "a", "--workers", 2):
        wait_until(lambda: len(list(tmp_path.glob("a/*.parquet"))) >= 2)
    assert not (tmp_path / "a/README.md").exists()
    output_of(*flags, tmp_path / "a", "--workers", 3)
    output_of(*flags, tmp_path / "b", "--workers", 1)
    assert files_in(tmp_path / "a") == files_in(tmp_path / "b")


@posix
def test_a_terminal_gets_a_progress_bar(tmp_path):
    import fcntl
    import pty
    import struct
    import termios

    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
    with started(*PACMAN, "-n", 50, "-o", tmp_path / "a.jsonl", stderr=theirs) as command:
        assert command.wait(60) == 0
    assert b"0/50" in os.read(ours, 100_000)
    os.close(ours)
    os.close(theirs)
    assert "0/50" not in run(*PACMAN, "-n", 50).stderr


@pytest.mark.slow
def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "script.py").write_text(
        "from maze_test import load_task\n"
        "from maze_test.datasets import write_dataset\n"
        "print(*write_dataset(load_task('pacman-path'), 'a.jsonl', 20, workers=2))\n"
    )
    result = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True)
    assert (result.stdout.split(), result.stderr) == ([b"a.jsonl"], b"")
