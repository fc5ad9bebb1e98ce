"""Runs that releases wrote open, verify and resume. Never write these files again."""

import re
import shutil
from pathlib import Path

import pytest

from maze_test import evaluate, load_task
from maze_test.cli import main
from maze_test.evaluation import read_run, report, suite, verify
from tests.model_server import ModelServer

HERE = Path(__file__).parent
RUN = Path("run.jsonl")


@pytest.fixture(autouse=True)
def in_a_new_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("maze_test.evaluation._reports._measures.guess_floor", lambda _: {})


def test_a_paused_episode_of_format_2_goes_on_at_its_turn():
    shutil.copy(HERE / "5efb689-format-2.jsonl", RUN)
    won, paused = read_run(RUN).results
    assert (won.correct, paused.status, len(paused.turns)) == (True, "error", 1)
    task = load_task("maze-explore", difficulty=0)
    rest = [f"</think>{turn.reply()}" for turn in task.work_out_turns(paused.item)[1:]]
    run = evaluate(lambda _: rest.pop(0), task, n=2, thinking=True, name="m", output=RUN)
    assert (run.results[0], run.results[1].correct, rest) == (won, True, [])
    assert verify(RUN)["ok"]


@pytest.mark.parametrize(
    ("name", "named", "task"),
    [("default", None, "maze"), ("build", "pacman-build", "pacman-build")],
)
@pytest.mark.parametrize("by_command", [False, True])
def test_the_call_that_made_a_run_resumes_it_under_new_defaults(name, named, task, by_command):
    shutil.copy(HERE / f"5efb689-{name}.jsonl", RUN)
    assert verify(RUN)["ok"]
    with ModelServer(lambda _: "?") as server:
        if by_command:
            flags = ["--model", "m", "--base-url", server.base_url, "-n", "2", f"--output={RUN}"]
            assert main(["eval", *flags, *(["--task", named] if named else [])]) == 0
        else:
            evaluate("m", named, n=2, base_url=server.base_url, output=RUN)
    assert len(server.requests) == 1
    assert [(r.item.task, r.item.revision) for r in read_run(RUN).results] == [(task, 1)] * 2
    assert verify(RUN)["ok"]


@pytest.mark.slow
def test_a_folder_of_core_1_verifies_and_resumes_as_what_it_is():
    shutil.copytree(HERE / "5efb689-core-1", "folder")
    assert verify("folder")["ok"]
    last = Path("folder/pangram.jsonl")
    last.write_bytes(last.read_bytes()[:-20])
    asked = []
    summary = suite(
        lambda prompt: asked.append(prompt), "folder", quick=True, name=read_run(last).model
    )
    assert (len(asked), summary["leagues"][0]["suite"]) == (1, "core-1")
    assert verify("folder")["ok"]


def test_a_route_that_a_release_stored_with_no_cause_is_given_one():
    evaluate(lambda _: f"<answer>{'U' * 20}</answer>", "pacman-path", n=2, output=RUN)
    causes = report(RUN)["runs"][0]["likelyCauses"]
    RUN.write_text(re.sub(r'"likelyCauses": \[.*?\]', '"likelyCauses": []', RUN.read_text()))
    assert not any(result.score["likelyCauses"] for result in read_run(RUN).results)
    assert report(RUN)["runs"][0]["likelyCauses"] == causes != {}
