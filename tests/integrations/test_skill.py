"""The agent skill: its layout, and its commands, run in order as an agent would run them."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from maze_test import load_task
from maze_test.cli import main
from maze_test.integrations import skill_folder
from tests.command import error_of, json_of, output_of
from tests.integrations import mix
from tests.manual import FENCE
from tests.model_server import MODEL, ModelServer, Reply

SOURCE = skill_folder()
TEXT = (SOURCE / "SKILL.md").read_text(encoding="utf-8")


def test_the_path_command():
    assert output_of("path", "skill").strip() == str(SOURCE)
    assert (Path(json_of("path", "lm-eval")["path"]) / "maze.yaml").is_file()
    assert "lm-eval or skill" in error_of("path")
    assert "did you mean skill" in error_of("path", "skills")


def test_the_front_matter_meets_the_agent_skills_specification():
    lines = re.match(r"---\n(.*?)\n---\n", TEXT, re.DOTALL)[1].splitlines()
    fields = dict(line.split(": ") for line in lines)  # a second colon would break the YAML
    assert list(fields) == ["name", "description", "license", "compatibility"]
    assert fields["name"] == SOURCE.name
    assert 0 < len(fields["description"]) <= 1024
    assert 0 < len(fields["compatibility"]) <= 500


@pytest.mark.parametrize("level", [0, 1])
@pytest.mark.parametrize("task", mix.OPTIONS)
def test_each_difficulty_gives_a_set(task, level, capsys):
    flags = re.search(rf"^\| `{task}` \|.*\| `(.*)` \| `(.*)` \|$", TEXT, re.MULTILINE).groups()
    assert main(["dataset", "--task", task, *flags[level].split(), "-n20", "--workers=1"]) == 0
    rows = capsys.readouterr().out
    assert len({json.loads(row)["prompt"] for row in rows.splitlines()}) == 20


@pytest.fixture
def step(tmp_path):
    """Runs the commands under a heading. Each block gets a new shell, as an agent's does."""
    if sys.platform == "win32":
        pytest.skip("the commands are for a POSIX shell")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def run(heading, **env):
        section = TEXT.split(f"# {heading}")[1].split("\n## ")[0]
        return "".join(
            subprocess.check_output(
                ["sh", "-euc", code], cwd=tmp_path, env={"PATH": path} | env, encoding="utf-8"
            )
            for _, _, code in FENCE.findall(section)
        )

    return run


@pytest.mark.slow
def test_an_examination_by_hand(step, tmp_path):
    step("Test a model")
    assert "guess floor" in step("1.")
    seen = step("2.") + "".join(file.read_text() for file in tmp_path.glob("*.jsonl"))
    seed = int((tmp_path / "seed.txt").read_text())
    items = list(load_task("maze-track", difficulty=9).items(20, seed=seed))
    for secret in (seed, *(item.seed for item in items), *(item.metadata for item in items)):
        assert json.dumps(secret, separators=(",", ":")) not in seen
    questions = map(json.loads, (tmp_path / "questions.jsonl").read_text().splitlines())
    assert list(questions) == [{"id": i.id, "task": i.task, "prompt": i.prompt} for i in items]

    replied, cut_off, failed = map(json.loads, re.findall(r'`(\{"id".*\})`', TEXT))
    lines = [
        *(replied | {"reply": item.answer} for item in items[:8]),
        *[replied | {"reply": items[0].answer}] * 4,
        *[replied | {"reply": "<answer>null</answer>"}] * 3,
        cut_off | {"reply": items[15].answer},
        *[failed] * 4,
    ]
    rows = (json.dumps(line | {"id": item.id}) for line, item in zip(lines, items, strict=True))
    (tmp_path / "replies.jsonl").write_text("\n".join(rows))
    report = step("4.")
    for figure in ("16 of 20", "correct: 0.5000", "12 complete", "1 truncated", "4 error"):
        assert figure in report


@pytest.mark.slow
def test_an_examination_through_an_endpoint(step, tmp_path):
    (tmp_path / "options.txt").write_text("--task maze-track --difficulty 9")
    items = mix.items_of("maze-track", 20, difficulty=9)
    replies = mix.mixed_replies(items)
    with mix.serving(replies) as server:
        report = step("With an endpoint", MODEL=MODEL, BASE_URL=server.base_url, OPENAI_API_KEY="-")
    assert len(server.requests) == len(items)
    assert "floor" in report
    assert "run.jsonl: verified" in report
    for figure in mix.mean_figures(items, replies, sees_finish_reason=True).values():
        assert f"{figure:.1%}" in report or f"{figure:.3f}" in report


@pytest.mark.slow
def test_the_suite_is_run_and_verified(step, tmp_path):
    with ModelServer(lambda request: Reply("<answer>null</answer>")) as server:
        told = step("For a result", MODEL=MODEL, BASE_URL=server.base_url, OPENAI_API_KEY="-")
    assert server.requests
    assert told.count(": verified") >= len(list((tmp_path / "quick").glob("*.jsonl"))) > 1
