"""`suite`: a frozen set, run into a folder, ranked by `report` and checked by `verify`."""

import hashlib
import json
import shutil
from itertools import islice
from pathlib import Path

import pytest

from maze_test import OptionError, load_task
from maze_test.evaluation import figure, plan_horizon, read_run, report, suite, verify
from maze_test.evaluation._suites import SuiteFolder
from maze_test.task.registry import task_class
from tests.evaluation.simulated import simulated
from tests.evaluation.support import refusal
from tests.model_server import ModelServer, failure

PARTS = SuiteFolder("", "core-1", 0, False).parts
SLIPS = {"fair": 0.01, "good": 0.001, "poor": 0.05}
DIGESTS = {
    "maze-track": "bfb116abf18fc925",
    "maze-explore": "0b2c2dee75e995b4",
    "wander": "956360e8288466b8",
    "pacman-path": "1f0f68de90f3bfdb",
    "pacman-build": "2f786e40710dbb4e",
    "pangram": "26a4ff13208d339f",
}


@pytest.fixture(autouse=True)
def cheap_floor(monkeypatch):
    floor = {"correct": 0.02, "reward": 0.1}
    monkeypatch.setattr("maze_test.evaluation._reports._measures.guess_floor", lambda _: floor)


def items_of(part):
    if part.lengths is None:
        task = load_task(part.task, revision=part.revision, **part.options)
        return list(task.items(part.n, split=part.split))
    search = plan_horizon(part.task, part.options, revision=part.revision, split=part.split)
    return [item for length in (10, 160, 2600) for item in islice(search.items(length), 20)]


@pytest.mark.parametrize("part", PARTS, ids=lambda part: part.name)
def test_core_1_never_changes(part):
    items = json.dumps([item.to_dict() for item in items_of(part)], sort_keys=True)
    frozen = f"{part.n} {part.lengths} {items}"
    assert hashlib.sha256(frozen.encode()).hexdigest()[:16] == DIGESTS[part.name]


@pytest.mark.parametrize("part", PARTS, ids=lambda part: part.name)
def test_a_part_leaves_no_option_to_its_default(part):
    unsaid = load_task(part.task, **part.options).options.keys() - part.options.keys()
    unsaid -= {task_class(part.task).length_option} if part.lengths else set()
    assert {load_task(part.task, **part.options).options[name] for name in unsaid} <= {None}


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """The quick form, by three solvers."""
    top = tmp_path_factory.mktemp("suites")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("maze_test.evaluation._reports._measures.guess_floor", lambda _: {})
        for name, slip in SLIPS.items():
            suite(simulated(patch, slip), top / name, name=name, quick=True)
    return [str(top / name) for name in SLIPS]


def test_the_league_ranks_solvers_as_they_are_and_gives_each_floor(cli, folders):
    (league,) = json.loads(cli("report", *folders, "--json").stdout)["leagues"]
    assert [(row["rank"], row["model"]) for row in league["rows"]] == [
        (1, "good"),
        (1, "fair"),
        (2, "poor"),
    ]
    headline, *others = league["rows"][0]["scores"].values()
    assert league["parts"][0] == "maze-track"
    assert (headline["guessFloor"], {score["guessFloor"] for score in others}) == (4, {0.02})
    text = cli("report", *folders).stdout
    assert text.startswith("50% horizon on maze-track, in moves: good ")
    assert "guess floor 2.0% 2.0% 2.0% 2.0% 2.0%" in " ".join(text.split())
    assert "too small to cite" in text
    drawn = figure(folders)
    assert "too few items to cite" in drawn.get_suptitle()
    ends = [row["scores"]["maze-track"]["horizon50"]["high"] for row in league["rows"]]
    assert drawn.axes[0].get_xlim()[1] >= max(filter(None, ends))
    assert verify(folders)["ok"]


def test_a_folder_that_is_not_the_suite_is_not_ranked_as_it(folders):
    shutil.copytree(folders[2], "mine")
    shutil.copy(Path(folders[1], "wander.jsonl"), "mine")
    shutil.copy("mine/pacman-build.jsonl", "mine/pacman-path.jsonl")
    Path("mine/pangram.jsonl").unlink()
    (row,) = report("mine")["leagues"][0]["rows"]
    left_out = [name for name, score in row["scores"].items() if score is None]
    assert left_out == ["wander", "pacman-path", "pangram"]
    failed = [
        entry["differences"][0]["message"] for entry in verify("mine")["runs"] if not entry["ok"]
    ]
    assert [
        words in message
        for words, message in zip(("model", "task", "not been run"), failed, strict=True)
    ] == [True] * 3
    Path("mine/suite.json").write_text('{"suite": "core-1", "seed": 0, "quick": false}')
    assert "its n is 16, not 300" in verify("mine")["runs"][0]["differences"][0]["message"]


def test_the_command_resumes_and_refuses_to_mix(cli, monkeypatch):
    solver = simulated(monkeypatch, 0.01)

    def respond(request):
        messages = request.body["messages"]
        return solver(messages) if len(server.requests) != 20 else failure(401, "bad key")

    with ModelServer(respond) as server:
        args = ["suite", "--quick", "--seed", 7, "--model", "m", "--base-url", server.base_url]
        args += ["--max-tokens", 99, "--concurrency", 1, "-o", "out/m"]
        planned = json.loads(cli(*args, "--dry-run", "--json").stdout)
        assert (server.requests, Path("out").exists()) == ([], False)
        refusal(cli(*args))
        assert "unfinished" in refusal(cli("verify", "out/m"))
        finished = json.loads(cli(*args, "--json").stdout)
        asked = len(server.requests)
        before = {file: file.read_bytes() for file in Path("out/m").iterdir()}
        assert "the seed 7" in refusal(cli(*args, "--seed", 8))
        assert "model was" in refusal(cli(*args, "--quick", "false", "--model", "other"))
        assert {file: file.read_bytes() for file in Path("out/m").iterdir()} == before
        assert json.loads(cli(*args, "--dry-run", "--json").stdout)["requests"] == 0
    runs = [read_run(run["file"]) for run in finished["runs"]]
    assert asked == 1 + sum(len(result.responses) for run in runs for result in run.results)
    assert [part["n"] for part in planned["parts"]] == [len(run.results) for run in runs]
    assert {(run.settings["seed"], run.settings["maxTokens"]) for run in runs} == {(7, 99)}
    assert finished == report("out/m")
    assert cli("verify", "out/m").returncode == 0


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["-o", "x"], "--model NAME"),
        (["--model", "m"], "-o DIR"),
        (["--dry-run", "-n", 5], "frozen, so it takes no -n"),
        (["--dry-run", "--task=maze"], "--task"),
        (["--dry-run", "--suite", "core-9"], "one of core-1"),
        (["--dry-run", "-o", "file"], "kept in a folder"),
        (["--dry-run", "-o", "damaged"], "suite.json is not as"),
        (["--dry-run", "--quick", "-o", "full"], "holds the full suite"),
    ],
)
def test_bad_input_gets_a_message(cli, flags, words):
    Path("file").touch()
    Path("damaged").mkdir()
    Path("damaged/suite.json").write_text("[")
    SuiteFolder("full", "core-1", 0, False).save()
    Path("full/wander.jsonl").touch()
    assert words in refusal(cli("suite", *flags))


def test_python_refuses_an_unknown_keyword():
    with pytest.raises(OptionError, match="did you mean max_tokens"):
        suite(str, "out", max_token=5)


def test_the_full_form_extends_the_quick_one_and_a_hopeless_search_ends_early():
    asked = []

    def lost(prompt):
        asked.append(prompt)
        return "No idea."

    suite(lost, "out", quick=True)
    data = suite(lost, "out")
    (row,) = data["leagues"][0]["rows"]
    assert (row["quick"], row["notes"]) == (False, [])
    assert row["scores"]["maze-track"]["horizon50"]["limit"] == "never-succeeds"
    searched, *others = (run["n"] for run in data["runs"])
    assert (searched < 50, others) == (True, [part.n for part in PARTS[1:]])
    assert len(asked) == searched + sum(others) + 2 * others[0]  # an episode takes three replies
    assert verify("out")["ok"]
