"""A task in a package of its own gets every command, with no edit to ours."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from maze_test.datasets import read_items
from tests.command import error_of, json_of, output_of

TOY = ("--task", "toy-grid")
SOLVER = """
import re, maze_test, toy_grid
def solver(prompt):
    moves = re.search("Moves: (.*)", prompt)[1]
    cell = toy_grid.walk(5, moves[:40])[-1]
    return f"<answer>{toy_grid.cell_name(cell) if len(moves) <= 40 else 'Z9'}</answer>"
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    uv = shutil.which("uv", path=Path(sys.executable).parent) or shutil.which("uv")
    assert uv, "scripts/setup installs uv"
    install = [uv, "pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--offline"]
    package = Path(__file__).with_name("toy-grid")
    subprocess.run([*install, "--python", sys.executable, "--target", folder, package], check=True)
    return folder


@pytest.fixture(autouse=True)
def installed(site, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.chdir(tmp_path)


def python(code):
    return subprocess.check_output([sys.executable, "-c", code], encoding="utf-8")


def test_it_is_listed_and_keeps_the_contract():
    listed = python(
        "import maze_test; maze_test.task.check_task(maze_test.load_task('toy-grid'))\n"
        "print(*maze_test.list_tasks())"
    )
    assert listed.split()[-1] == "toy-grid"


def test_question_answer_score_and_audit():
    trial = (*TOY, "--difficulty", 0, "--seed", 3)
    assert json_of("question", *trial)["options"] == {"side": 5, "steps": 6}
    solution = output_of("answer", *trial, "--solution")
    assert len(solution.splitlines()) == 8
    assert json_of("score", *trial, "--reader", "strict", "--reply", "-", stdin=solution)["correct"]
    assert 0 < json_of("audit", *TOY, "-n", 200)["guessFloor"]["correct"] < 0.3
    assert "--task toy-grid" in error_of("question", "--side", 3)


def test_pictures():
    assert "S" in output_of("show", *TOY)
    for name, mark in {"a.svg": b"<svg", "a.png": b"PNG", "a.html": b"mountReplay"}.items():
        output_of("show", *TOY, "-o", name)
        assert mark in Path(name).read_bytes()


def test_worker_processes_write_the_same_dataset():
    for workers in (1, 2):
        flags = ("-n", 3000, "--layout", "sft", "--workers", workers)
        output_of("dataset", *TOY, *flags, "-o", f"{workers}.jsonl")
    assert Path("1.jsonl").read_bytes() == Path("2.jsonl").read_bytes()
    assert {item.task for item in read_items("2.jsonl")} == {"toy-grid"}


def test_evaluate_report_verify_and_horizon():
    found = python(
        f"{SOLVER}\nimport json, maze_test.evaluation as evaluation\n"
        "evaluation.evaluate(solver, 'toy-grid', n=6, output='run.jsonl')\n"
        "print(json.dumps(evaluation.horizon(solver, 'toy-grid')))"
    )
    assert json_of("report", "run.jsonl")["runs"][0]["correct"]["mean"] == 1
    output_of("verify", "run.jsonl")
    assert 25 < json.loads(found)["horizon50"]["moves"] < 60


@pytest.mark.parametrize(
    ("target", "named"),
    [
        ("absent:Task", "cannot be loaded from absent:Task"),
        ("json:loads", "subclass of Task"),
        ("toy_grid:ToyGrid", "its name is toy-grid"),
    ],
)
def test_a_broken_plugin_is_named_and_spoils_no_other_task(site, monkeypatch, target, named):
    Path("broken-1.dist-info").mkdir()
    Path("broken-1.dist-info/METADATA").write_text("Name: broken\nVersion: 1\n")
    Path("broken-1.dist-info/entry_points.txt").write_text(f"[maze_test.tasks]\nbad = {target}\n")
    assert named in error_of("question", "--task", "bad")
    assert output_of("question", *TOY)
    assert "unknown option '--nonsense'" in error_of("question", "--nonsense")
