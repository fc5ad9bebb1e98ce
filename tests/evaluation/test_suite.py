"""`suite`: a frozen set, run into a folder, ranked by `report` and checked by `verify`."""

import hashlib
import json
import shutil
import subprocess
from itertools import islice
from pathlib import Path

import pytest

from maze_test import OptionError, evaluate, load_task
from maze_test.evaluation import figure, horizon, plan_horizon, read_run, report, suite, verify
from maze_test.evaluation._suites import SuiteFolder
from maze_test.task.registry import task_class
from tests.evaluation.simulated import simulated
from tests.evaluation.support import refusal
from tests.model_server import ModelServer, Reply, failure

PARTS = {
    f"{name} {part.name}": part
    for name in ("core-1", "core-2")
    for part in SuiteFolder("", name, 0, False).parts
}
SLIPS = {"fair": 0.02, "twin": 0.025, "org/A-Long-Name-3.1-405B-Instruct-FP8": 0, "poor": 0.4}
DIGESTS = {
    "core-1 maze-track": "bfb116abf18fc925",
    "core-1 maze-explore": "0b2c2dee75e995b4",
    "core-1 wander": "956360e8288466b8",
    "core-1 pacman-path": "1f0f68de90f3bfdb",
    "core-1 pacman-build": "2f786e40710dbb4e",
    "core-1 pangram": "26a4ff13208d339f",
    "core-2 track-turns": "a5538d7664546dd9",
    "core-2 track-direct": "d0f3dc9e58e3c86e",
    "core-2 track-map": "9e2a2ad6d52960b7",
    "core-2 maze-explore": "16e7971ab885cde2",
    "core-2 pacman-build": "8cddaec7fcca05f8",
    "core-2 pacman-path": "9625d85401200e60",
    "core-2 pangram": "49e84d80b07b3ea6",
}
FLOOR = "maze_test.evaluation._reports._measures.guess_floor"


@pytest.fixture(autouse=True)
def cheap_floor(monkeypatch):
    monkeypatch.setattr(FLOOR, lambda _: {"correct": 0.02, "reward": 0.1})


def items_of(part):
    if part.lengths is None:
        return [item for task in part.tasks for item in task.items(part.n, split=part.split)]
    plan = plan_horizon(part.task, part.options, revision=part.revision, split=part.split)
    return [item for length in (10, 160, 2600) for item in islice(plan.items(length), 20)]


@pytest.mark.parametrize("name", PARTS)
def test_a_suite_never_changes(name):
    part = PARTS[name]
    items = json.dumps([item.to_dict() for item in items_of(part)], sort_keys=True)
    frozen = f"{part.n} {part.lengths} {items}"
    assert hashlib.sha256(frozen.encode()).hexdigest()[:16] == DIGESTS[name]


@pytest.mark.parametrize("name", PARTS)
def test_a_part_leaves_no_option_to_its_default(name):
    part = PARTS[name]
    options = part.tasks[0].options
    unsaid = options.keys() - part.options.keys() - {*(part.vary or [{}])[0]}
    unsaid -= {task_class(part.task).length_option, "legs"} if part.lengths else set()
    assert {options[option] for option in unsaid} <= {None}


def test_core_2_has_the_tasks_defaults_and_the_ninth_rung():
    for name, given in (
        ("maze-explore", {}),
        ("pacman-build", {}),
        ("pacman-path", {"difficulty": 9}),
    ):
        assert PARTS[f"core-2 {name}"].tasks == [load_task(name, **given)]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """The quick form, by four solvers."""
    paths = [str(tmp_path_factory.mktemp("suite")) for _ in SLIPS]
    for path, (name, slip) in zip(paths, SLIPS.items(), strict=True):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(FLOOR, lambda _: {})
            suite(simulated(patch, slip), path, name=name, quick=True, progress=False)
    return paths


@pytest.mark.slow
def test_the_league_ranks_a_bound_as_one_and_calls_no_overlap_different(cli, folders):
    (league,) = json.loads(cli("report", *folders, "--json").stdout)["leagues"]
    best, *alike, worst = league["rows"]
    assert [(row["rank"], row["ranks"]) for row in league["rows"]] == [
        (1, [1, 1]),
        (2, [2, 3]),
        (2, [2, 3]),
        (4, [4, 4]),
    ]
    assert (worst["model"], {row["model"] for row in alike}) == ("poor", {"fair", "twin"})
    headline, direct, seen, *others = best["scores"].values()
    assert (headline["horizon50"]["limit"], direct["guessFloor"]) == ("always-succeeds", 0)
    assert ([*seen["sides"]], seen["difference"]["mean"]) == (["grid", "image"], 0)
    assert {score["guessFloor"] for score in others} == {0.02}
    text = " ".join(cli("report", *folders).stdout.split())
    assert text.startswith(f"50% horizon on track-turns, in moves: {best['model']} at least 1")
    for words in ("2-3 fair", "too small to cite", "model grid image difference", "hit-wall"):
        assert words in text
    assert "their intervals overlap" in report(folders[:2])["findings"][0]
    assert verify(folders)["ok"]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("layout", ["10pt", "12pt", "11pt,twocolumn"])
def test_the_leagues_tables_and_figure_fit_a_paper(cli, folders, layout):
    drawn = figure(folders)
    assert "too few items to cite" in drawn.get_suptitle()
    assert (drawn.get_figwidth(), drawn.get_figheight() < 8) == (6.5, True)
    latex = cli("report", *folders, "--latex").stdout
    Path("t.tex").write_text(
        rf"\documentclass[{layout}]{{article}}\begin{{document}}{latex}\end{{document}}"
    )
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "t.tex"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert (done.returncode, "Overfull" in done.stdout, "too large" in done.stdout) == (
        0,
        False,
        False,
    )


@pytest.mark.slow
@pytest.mark.parametrize("by", ["task", "task,map_format", "map_format,task"])
def test_grouping_does_not_change_a_league(folders, by):
    assert report(folders[0], by)["leagues"] == report(folders[0])["leagues"]


@pytest.mark.slow
def test_runs_beside_a_suite_keep_their_horizons_and_names_of_their_own(cli, folders):
    horizon(str, n=8, name="lone", output="horizon.jsonl", progress=False)
    evaluate(str, load_task("pangram"), n=1, name="fair", output="pangram.jsonl")
    text = " ".join(cli("report", folders[0], "horizon.jsonl").stdout.split())
    assert "80% horizon guess floor maze-track lone 8 " in text
    *in_suite, lone = report([folders[0], "pangram.jsonl"])["labels"]
    assert lone not in in_suite


@pytest.mark.slow
def test_a_folder_that_is_not_the_suite_is_not_ranked_as_it(folders):
    shutil.copytree(folders[3], "mine")
    shutil.copy(Path(folders[1], "track-map.jsonl"), "mine")
    shutil.copy("mine/pacman-build.jsonl", "mine/pacman-path.jsonl")
    Path("mine/pangram.jsonl").unlink()
    (row,) = report("mine")["leagues"][0]["rows"]
    left_out = [name for name, score in row["scores"].items() if score is None]
    assert left_out == ["track-map", "pacman-path", "pangram"]
    failed = [e["differences"][0]["message"] for e in verify("mine")["runs"] if not e["ok"]]
    for words, message in zip(("model", "task", "not been run"), failed, strict=True):
        assert words in message
    Path("mine/suite.json").write_text('{"suite": "core-2", "seed": 0, "quick": false}')
    assert "its n is 20, not 100" in verify("mine")["runs"][0]["differences"][0]["message"]


def test_a_released_folder_reports_verifies_and_resumes_as_core_1_in_a_league_of_its_own():
    shutil.copytree(Path(__file__).parents[1] / "released" / "5efb689-core-1", "old")
    assert verify("old")["ok"]
    Path("old/pangram.jsonl").unlink()
    lines = Path("old/maze-track.jsonl").read_text().splitlines(keepends=True)
    Path("old/maze-track.jsonl").write_text("".join(lines[:-10]))
    asked = []
    suite(lambda prompt: asked.append(prompt) or "?", "old", name="m", quick=True)
    assert (len(asked), verify("old")["ok"]) == (5 + 4, True)
    suite(lambda _: "?", "new", name="m", quick=True)
    data = report(["old", "new"])
    assert [(each["suite"], len(each["rows"])) for each in data["leagues"]] == [
        ("core-1", 1),
        ("core-2", 1),
    ]
    assert data["pairs"] == []
    (row,) = data["leagues"][1]["rows"]
    assert row["scores"]["track-turns"]["horizon50"]["high"] == 1


@pytest.mark.slow
def test_the_command_keeps_to_a_budget_resumes_and_refuses_to_mix(cli, monkeypatch):
    solver = simulated(monkeypatch, 0.2)
    with ModelServer(lambda request: solver(request.messages)) as server:
        args = ["suite", "--quick", "--seed", 7, "--model", "m", "--base-url", server.base_url]
        args += ["--max-tokens", 99, "--concurrency", 1, "-o", "out/m"]
        planned = json.loads(cli(*args, "--dry-run", "--json").stdout)
        assert (server.requests, Path("out").exists()) == ([], False)
        for requests in (5, 70):
            stopped = cli(*args, "--max-total-tokens", 15 * requests)
            assert (stopped.returncode, len(server.requests)) == (0, requests)
        assert "unfinished" in refusal(cli("verify", "out/m"))
        finished = json.loads(cli(*args, "--json").stdout)
        asked = len(server.requests)
        before = {file: file.read_bytes() for file in Path("out/m").iterdir()}
        assert "the seed 7" in refusal(cli(*args, "--seed", 8))
        assert "model was" in refusal(cli(*args, "--quick", "false", "--model", "other"))
        assert {file: file.read_bytes() for file in Path("out/m").iterdir()} == before
        assert json.loads(cli(*args, "--dry-run", "--json").stdout)["requests"] == 0
    runs = [read_run(run["file"]) for run in finished["runs"]]
    assert asked == sum(len(r.responses) for run in runs for r in (*run.results, *run.under_way))
    assert [part["n"] for part in planned["parts"]] == [run["n"] for run in finished["runs"]]
    assert {(run.settings["seed"], run.settings["maxTokens"]) for run in runs} == {(7, 99)}
    assert finished == report("out/m")
    assert cli("verify", "out/m").returncode == 0


def test_a_model_that_must_reason_and_cannot_see_leaves_those_parts_out(cli):
    def respond(request):
        if not isinstance(request.messages[0]["content"], str):
            return failure(500, "image input is not supported")
        return Reply("<answer>null</answer>", reasoning="Hm.")

    with ModelServer(respond) as server:
        args = ["suite", "--quick", "--model", "m", "--base-url", server.base_url, "-o", "out"]
        result, asked = cli(*args), len(server.requests)
        assert (result.returncode, cli(*args).returncode, len(server.requests)) == (0, 0, asked)
    assert "track-direct is left out: the model must reason." in result.stdout
    assert "track-map is left out: the model takes no images." in result.stdout
    checked = verify("out")
    assert (checked["ok"], len(checked["runs"])) == (True, 5)
    assert "that the model cannot take track-map" in checked["runs"][0]["unproven"]
    manifest = Path("out/suite.json")
    manifest.write_text(manifest.read_text().replace("track-map", "pangram"))
    assert "suite.json is not as" in refusal(cli("verify", "out"))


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
        (["--dry-run", "--suite", "core-2", "-o", "full"], "holds core-1"),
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


@pytest.mark.slow
def test_the_full_form_extends_the_quick_one_and_hopeless_horizons_end_early():
    def for_text(asked):
        opening = asked if isinstance(asked, str) else asked[0]["content"]
        return f"No idea about {opening.split()[0]}."

    suite(for_text, "out", quick=True)
    data = suite(for_text, "out")
    (row,) = data["leagues"][0]["rows"]
    assert (row["quick"], row["notes"]) == (
        False,
        ["The part track-map is left out: the model takes no images."],
    )
    assert [run["n"] for run in data["runs"]] == [20, 32, 50, 100, 100, 100]
    assert verify("out")["ok"]


@pytest.mark.slow
@pytest.mark.parametrize(("status", "is_left_out"), [(429, False), (503, False), (400, True)])
def test_only_a_refusal_of_every_image_leaves_that_part_out(status, is_left_out):
    def respond(request):
        has_image = not isinstance(request.messages[0]["content"], str)
        return failure(status, "No.") if has_image else "<answer>null</answer>"

    with ModelServer(respond) as server:
        suite("m", "out", quick=True, base_url=server.base_url, retries=0, progress=False)
    assert ("track-map" in Path("out/suite.json").read_text()) == is_left_out
