"""`maze-test play`, through a pipe and at a terminal."""

import json
import os
import signal
import subprocess

import pytest

from maze_test import list_tasks, load_task
from tests.command import COMMAND, json_of, output_of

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
