"""Runs on a user's own task, on one that grows, and on several settings of one."""

import json
from pathlib import Path

import pytest

from maze_test import InputError, OptionError, evaluate, load_task, register_task
from maze_test.evaluation import horizon, read_run, verify
from maze_test.task.options import Option, Switch
from tests.evaluation.solvers import MODELS, solver
from tests.evaluation.support import lines_of, refusal
from tests.model_server import ModelServer
from tests.task.counting import Counting

RUN = Path("run.jsonl")


def count_on(prompt):
    """Right below a million."""
    number = int("".join(filter(str.isdigit, prompt)))
    return f"<answer>{number + (number < 10**6)}</answer>"


def grow(monkeypatch):
    """A later release of the task, with a second revision and one more option."""
    generate = Counting.generate

    def revised(task, seed):
        prompt, answer, metadata = generate(task, seed)
        return prompt + " Be exact." * (task.revision > 1), answer, metadata

    later = Option("polite", Switch(), False, "say please", later=True)
    monkeypatch.setattr(Counting, "declared_options", Counting.declared_options.with_option(later))
    monkeypatch.setattr(Counting, "latest_revision", 2)
    monkeypatch.setattr(Counting, "generate", revised)


def revisions(path=RUN):
    return [result.item.revision for result in read_run(path).results]


def test_a_resumed_run_keeps_its_revision_unless_another_is_named(monkeypatch):
    assert evaluate(count_on, Counting(), n=1, output=RUN).results[0].correct
    grow(monkeypatch)
    for n, task in enumerate([Counting(), "counting", Counting({"polite": False}, 1)], 2):
        evaluate(count_on, task, n=n, output=RUN)
    assert revisions() == [1] * 4
    assert evaluate(count_on, "counting", n=1).results[0].item.revision == 2
    with pytest.raises(InputError, match="revision was 1 and is now 2"):
        evaluate(count_on, Counting(revision=2), output=RUN)
    with pytest.raises(InputError, match="option polite was not set"):
        evaluate(count_on, Counting({"polite": True}), output=RUN)


@pytest.mark.parametrize("name", ["eval", "horizon"])
def test_so_does_a_resumed_command(cli, monkeypatch, name):
    register_task(Counting)
    with ModelServer(lambda request: count_on(request.prompt)) as server:
        args = [
            name,
            "--task",
            "counting",
            "--model",
            "m",
            "--base-url",
            server.base_url,
            "-o",
            RUN,
        ]
        cli(*args, "-n", 2)
        grow(monkeypatch)
        assert "--revision=1" in cli(*args, "-n", 4, "--polite", "false").stderr
        assert "revision was 1 and is now 2" in refusal(cli(*args, "--revision", 2))
    assert revisions() == [1] * len(server.requests) == [1] * 4


def test_the_function_gives_what_the_command_prints_for_any_length(cli, monkeypatch):
    found = horizon(count_on, Counting({"language": "zh"}), n=40, name="m", output=RUN)
    with ModelServer(lambda request: count_on(request.prompt)) as server:
        where = ["--model", "m", "--base-url", server.base_url, "-o", "other.jsonl", "--json"]
        result = cli("horizon", "--task", "counting", "--lang", "zh", "-n", 40, *where)
    assert json.loads(result.stdout) == found
    assert 5 <= found["horizon50"]["moves"] <= 7
    grow(monkeypatch)
    horizon(count_on, "counting", language="zh", n=41, name="m", output=RUN)
    assert revisions() == [1] * 41


@pytest.mark.usefixtures("no_guess_floor")
def test_on_maze_track_only_the_length_varies_from_one_move_up(made_items):
    steady = solver(MODELS["steady"], 14, 0)

    def model(prompt):
        item = made_items[prompt]
        return item.answer if steady(item.options["moves"], 0) == "right" else "?"

    found = horizon(model, load_task("maze-track", rules="health"), n=100, output=RUN)
    assert found["horizon50"]["low"] <= 14 <= found["horizon50"]["high"]
    items = [result.item for result in read_run(RUN).results]
    fixed = {json.dumps(item.options | {"moves": None}) for item in items}
    assert [json.loads(options)["rules"] for options in fixed] == ["health"]
    firsts = {item.options["moves"]: item.metadata for item in reversed(items)}
    assert verify(RUN)["ok"]
    assert min(firsts) == 1
    assert len({json.dumps(first["grid"]) for first in firsts.values()}) == 1
    assert all(firsts[max(firsts)]["moves"].startswith(f["moves"]) for f in firsts.values())


@pytest.mark.usefixtures("no_guess_floor")
def test_the_shortest_length_is_the_least_that_the_options_allow():
    found = horizon(str, "maze-track", legs=4, n=1)
    assert found["points"][0]["moves"] == 4
    with pytest.raises(OptionError, match="legs"):
        horizon(str, "maze-track", legs=4, min_moves=2)


@pytest.mark.usefixtures("no_guess_floor")
def test_a_released_search_resumes_with_its_files_task(cli):
    RUN.write_bytes((Path(__file__).parent / "format_1" / "horizon.jsonl").read_bytes())
    run = read_run(RUN)
    flags = [f"--{name.replace('_', '-')}={v}" for name, v in run.settings["options"].items()]
    with ModelServer(lambda _: "?") as server:
        where = ["--model", run.model, "--base-url", server.base_url, "-o", RUN]
        result = cli("horizon", *flags, "-n", len(run.results) + 1, *where)
    assert (result.returncode, len(server.requests)) == (0, 1)
    assert "--task=maze " in result.stderr


@pytest.mark.parametrize("paired", [[], ["--paired"]])
@pytest.mark.slow
def test_a_varied_run_asks_the_items_of_the_same_dataset(cli, paired):
    flags = ["--task", "maze-track", "--vary", "language=en,zh", "--vary", "moves=2,20", *paired]
    assert cli("dataset", *flags, "-n", 8, "-o", "items.jsonl").returncode == 0
    with ModelServer(lambda _: "?") as server:
        where = ["--model", "m", "--base-url", server.base_url, "-o", RUN]
        for n in (4, 8):
            assert cli("eval", *flags, "-n", n, *where).returncode == 0
        assert "cannot be resumed" in refusal(cli("eval", *flags[:4], *where))
    run, rows = read_run(RUN), Path("items.jsonl").read_text().splitlines()
    assert [result.item.id for result in run.results] == [json.loads(row)["id"] for row in rows]
    assert len({result.item.seed for result in run.results}) == (2 if paired else 8)
    assert verify(RUN)["ok"]
    assert len(server.requests) == len(lines_of()) == 8


@pytest.mark.parametrize(
    ("task", "keywords", "words"),
    [
        ("maze-track", {"paired": True}, "needs a list of tasks"),
        ([load_task("maze-track"), Counting()], {}, "settings of one task"),
        ([], {}, "settings of one task"),
        (Counting, {}, "a task is a name or"),
    ],
)
def test_what_is_no_task_or_no_pair_is_refused(task, keywords, words):
    with pytest.raises(OptionError, match=words):
        evaluate(str, task, **keywords)
