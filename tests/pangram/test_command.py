"""`maze-test pangram`, through pipes and in a pseudo-terminal."""

import json
import os
import re
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from maze_test import load_task
from maze_test.cli import main
from maze_test.cli.pangram import llmtest
from tests.command import COMMAND, error_of, json_of, output_of, run

ITEM = load_task("pangram").item(7)
TOKEN = ITEM.metadata["token"]


def test_prints_only_the_prompt_and_never_waits_on_a_pipe():
    command = [*COMMAND, "pangram", "--seed", "7"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.wait(timeout=60) == 0
        assert process.stdout.read().decode() == ITEM.prompt + "\n"


def test_llmtest_is_this_command(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["llmtest", "--seed", "7", "--no-print", "--answer", "wrong"])
    assert llmtest() == 2
    assert capsys.readouterr().out == "Wrong.\n"


def test_a_drawn_seed_is_shown():
    result = run("pangram")
    seed = int(re.fullmatch(r"Seed: (\d+)\n", result.stderr)[1])
    assert result.stdout == load_task("pangram").item(seed).prompt + "\n"


def test_settings(tmp_path):
    words = tmp_path / "words.json"
    words.write_text('["aloe", "oleo", "it\'s"]')
    flags = ["--level", "chaos_words,OUTPUT_SHIFT_EXLCUDE_DETAILS", "--number", 5, "--lang", "zh"]
    result = run("pangram", "--seed", 7, *flags, "--wordlist-file", words, "--verbose")
    task = load_task("pangram", level=513, number=5, language="zh", wordlist_file=["aloe", "oleo"])
    assert result.stdout == task.item(7).prompt + "\n"
    assert result.stderr.count('"it\'s" (entry 3)') == 1
    assert "--seed=7 --revision=1 --level=513" in result.stderr
    assert "Active features: CHAOS_WORDS\n" in result.stderr


@pytest.mark.parametrize(("answer", "status", "verdict"), [(TOKEN, 0, "Right."), ("", 2, "Wrong.")])
def test_answer(answer, status, verdict, capsys):
    assert main(["pangram", "--seed", "7", "--answer", answer]) == status
    assert capsys.readouterr() == (f"{ITEM.prompt}\n\n{verdict}\n", "")


def test_json_holds_no_solution():
    assert json_of("pangram", "--seed", 7)["question"] == ITEM.prompt
    result = run("pangram", "--seed", 7, "--no-print", "--answer", "zzz", "--json")
    assert (result.returncode, json.loads(result.stdout)["correct"]) == (2, False)
    assert TOKEN not in result.stdout


def test_write_never_overwrites(tmp_path):
    path = tmp_path / "puzzle.txt"
    assert output_of("pangram", "--seed", 7, "--write", path, "--no-print") == ""
    assert "never overwrites" in error_of("pangram", "--seed", 8, "--write", path)
    assert path.read_bytes().decode() == ITEM.prompt + "\n"


def test_write_to_a_temporary_file(tmp_path):
    result = run("pangram", "--seed", 7, "--write", env={"TMPDIR": str(tmp_path)})
    path = Path(result.stderr.removeprefix("Wrote the prompt to ").strip())
    assert (path.parent, path.read_text()) == (tmp_path, result.stdout)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--level", "2097152"], "--level must be"),
        (["--level", "256", "--lang", "zh"], "English"),
        (["--wordlist-file", "absent.txt"], "cannot read absent.txt"),
        (["--write", "absent/puzzle.txt"], "absent/puzzle.txt"),
        (["--answer", "x", "--no-answer"], "not allowed with"),
        (["--answer"], "expected one argument"),
        (["-i"], "needs a terminal"),
    ],
)
def test_bad_arguments_exit_1(args, message, capsys):
    assert main(["pangram", *args]) == 1
    assert message in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
def test_a_table_that_does_not_fit_in_memory_is_refused():
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

    largest = ("--number", 10**6, "--level", 2**21 - 1)
    assert "MB of memory" in error_of("pangram", *largest, preexec_fn=cap)


class Terminal:
    """The command, with a pseudo-terminal for its input and its messages."""

    def __init__(self, *args, stdout=None):
        self.screen = ""
        self._read_up_to = 0
        self._ours, theirs = pytest.importorskip("pty").openpty()
        self.process = subprocess.Popen(
            [*COMMAND, "pangram", *args], stdin=theirs, stdout=stdout or theirs, stderr=theirs
        )
        os.close(theirs)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._ours)

    def _read(self):
        assert select.select([self._ours], [], [], 60)[0], self.screen
        try:
            data = os.read(self._ours, 2097152)
        except OSError:  # Linux's word for a closed terminal
            data = b""
        self.screen = (self.screen + data.decode(errors="replace")).replace("\r\n", "\n")
        return data

    def at(self, question, typed=b""):
        while question not in self.screen[self._read_up_to :]:
            assert self._read(), self.screen
        self._read_up_to = len(self.screen)
        os.write(self._ours, typed if isinstance(typed, bytes) else f"{typed}\n".encode())

    def end(self):
        while self._read():
            pass
        assert "Traceback" not in self.screen
        return self.process.wait()


@pytest.mark.parametrize(("typed", "status"), [(TOKEN, 0), ("zzz", 2), ("", 2), (b"\xff\n", 2)])
def test_a_terminal_is_asked_before_it_sees_the_solution(typed, status):
    with Terminal("--seed", "7") as terminal:
        terminal.at("Your answer")
        assert terminal.screen.startswith(ITEM.prompt + "\n\nYour answer")
        assert "Decoded" not in terminal.screen
        terminal.at("", typed)
        assert terminal.end() == status
    assert ITEM.metadata["sentence"].replace(ITEM.metadata["word"], "___") in terminal.screen
    assert re.search(f"Word: +{ITEM.metadata['word']}\nIts token: +{TOKEN}\n$", terminal.screen)


def test_a_redirected_prompt_never_holds_the_solution(tmp_path):
    path = tmp_path / "puzzle.txt"
    with path.open("w") as file, Terminal("--seed", "7", stdout=file) as terminal:
        terminal.at("Your answer", TOKEN)
        assert terminal.end() == 0
    assert path.read_text() == ITEM.prompt + "\n"


def test_no_answer_asks_nothing():
    with Terminal("--seed", "7", "--no-answer") as terminal:
        assert terminal.end() == 0
    assert terminal.screen == ITEM.prompt + "\n"


def test_interactive_asks_again_after_a_bad_setting(tmp_path):
    words = tmp_path / "words.txt"
    words.write_text("aloe\noleo\n")
    item = load_task("pangram", level=17, wordlist_file=words).item(12)
    with Terminal("-i") as terminal:
        terminal.at("seed [", "twelve")
        terminal.at("seed [", 12)
        terminal.at("level [", "chaos_words,16")
        terminal.at("number [", "")
        terminal.at("wordlist-file [", tmp_path / "absent.txt")
        terminal.at("wordlist-file [", words)
        terminal.at("Your answer", item.metadata["token"])
        assert terminal.end() == 0
    for text in ("seed must be an integer", "HARD_SCHEMA", "cannot read", item.prompt, "Right."):
        assert text in terminal.screen


@pytest.mark.parametrize(("args", "question", "status"), [(["-i"], "seed [", 1), ([], "Your", 0)])
def test_ctrl_d_ends_without_the_solution(args, question, status):
    with Terminal(*args) as terminal:
        terminal.at(question, b"\x04")
        assert terminal.end() == status
    assert "Decoded" not in terminal.screen


def test_ctrl_c_stops_the_largest_puzzle():
    with Terminal("--number", "1000000", "--level", "65535") as terminal:
        terminal.at("Seed:")
        time.sleep(0.1)
        terminal.process.send_signal(signal.SIGINT)
        assert terminal.end() == 130
