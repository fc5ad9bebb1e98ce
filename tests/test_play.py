"""`maze-test play`, through a pipe and at a terminal."""

import json
import math
import os
import re
import signal
import struct
import subprocess
from contextlib import suppress

import pytest
from wcwidth import wcswidth

from maze_test import list_tasks, load_task
from tests.command import COMMAND, json_of, output_of, run

ARROWS = {"U": b"\x1b[A", "D": b"\x1bOB", "R": b"\x1b[1;5C", "L": b"\x1b[D"}


@pytest.mark.parametrize("name", list_tasks())
def test_any_task_is_played_through_a_pipe(name):
    task = type(load_task(name)).for_one_trial({})
    answers = [turn.answer for turn in task.work_out_turns(task.item(4))]
    played = json_of("play", "--task", name, "--seed", 4, stdin="\n".join(answers))
    assert played["done"]
    assert played["score"]["correct"]
    assert [turn["reply"] for turn in played["turns"]] == answers


def test_stopping_early_scores_what_was_played():
    item = load_task("maze-explore").item(1)
    shown = output_of("play", stdin=f"\n{item.metadata['route'][:3].lower()}\n")
    assert shown.startswith(item.prompt)
    assert "Play stopped after move 3" in shown


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_pipe_may_come_from_windows(encoding):
    piped = "向上\r\nR\r\n".encode(encoding)
    result = subprocess.run([*COMMAND, "play", "--json"], input=piped, capture_output=True)
    assert [turn["reply"] for turn in json.loads(result.stdout)["turns"]] == ["向上", "R"]


def test_an_image_is_written_where_the_player_is_told(tmp_path):
    item = load_task("maze-track", map_format="image").item(1)
    done = run("play", "--task=maze-track", "--map-format=image", stdin=item.answer, cwd=tmp_path)
    (picture,) = tmp_path.iterdir()
    assert str(picture) in done.stderr
    assert (picture.read_bytes(),) == item.images


@pytest.mark.parametrize("language", ["en", "zh"])
def test_each_view_takes_the_place_of_the_last(language):
    termios, fcntl = pytest.importorskip("termios"), pytest.importorskip("fcntl")
    keyboard, terminal = os.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 30, 0, 0))
    task = load_task("maze-explore", language=language)
    episode, shown = task.episode(task.item(2)), b""
    command = [*COMMAND, "play", "--seed=2", "--lang", language]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with subprocess.Popen(command, env=os.environ | {"TERM": "xterm", "COLUMNS": ""}, **streams):
        os.close(terminal)
        while b"arrow keys" not in shown:
            shown += os.read(keyboard, 4096)
        os.write(keyboard, ARROWS["R"] + ARROWS["L"] + b"q")
        with suppress(OSError):  # the terminal closes with the game
            while more := os.read(keyboard, 4096):
                shown += more
    os.close(keyboard)
    *views, last = re.split(r"\r\x1b\[(\d+)A\x1b\[J", shown.decode().replace("\r\n", "\n"))
    first, second = episode.step("R").observation, episode.step("L").observation
    rows = sum(math.ceil(wcswidth(line) / 30) for line in first.split("\n")) + 1
    assert views[2:] == [f"{first}\n\n", str(rows)]
    assert last.startswith(second)
    assert ("You are in a maze, and can see\nonly the" in views[0]) == (language == "en")


@pytest.mark.parametrize("ending", ["goal", "q", signal.SIGINT, signal.SIGTERM])
def test_arrow_keys_play_and_the_terminal_is_restored(ending):
    termios = pytest.importorskip("termios")
    keyboard, terminal = os.openpty()
    before = termios.tcgetattr(terminal)
    route = load_task("maze-explore", difficulty=1).item(2).metadata["route"]
    command = [*COMMAND, "play", "--difficulty", "1", "--seed", "2", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, stdin=terminal, encoding="utf-8", **pipes) as child:
        assert any("arrow keys" in line for line in child.stderr)
        if isinstance(ending, str):
            moves = route if ending == "goal" else route[:2]
            os.write(keyboard, b"x\x1b\x1b[5~" + b"".join(map(ARROWS.get, moves)) + b"q")
            played = json.loads(child.communicate(timeout=60)[0])
            assert (len(played["turns"]), played["done"]) == (len(moves), ending == "goal")
        else:
            child.send_signal(ending)
            assert child.wait(timeout=60) == 130
    assert termios.tcgetattr(terminal) == before
    os.close(keyboard)
    os.close(terminal)
