"""`report --plot` and `--latex`."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from maze_test import evaluate, load_task
from maze_test.evaluation import figure, report
from tests.evaluation.simulated import simulated
from tests.evaluation.support import ANSWERS, TASK, refusal

HOSTILE = '_a$b$ \\input{x} 50% & #1 <i>~^|--"[x]*'


@pytest.fixture(autouse=True)
def floor_by_length(monkeypatch):
    def floor(task):
        return dict.fromkeys(("correct", "reward"), 2 / task.options.get("moves", 100))

    monkeypatch.setattr("maze_test.evaluation._reports._measures.guess_floor", floor)


@pytest.fixture
def runs(monkeypatch):
    tasks = [load_task("maze-track", moves=moves) for moves in (10, 40, 160)]
    return [
        evaluate(simulated(monkeypatch, slip), tasks, n=45, name=name, output=f"{at}.jsonl")
        for at, (name, slip) in enumerate([("small", 0.03), (HOSTILE, 0.008)])
    ]


def lines_of(axes):
    return [(list(line.get_xdata()), list(line.get_ydata())) for line in axes.lines]


def legend_of(axes):
    return [text.get_text().replace("\n", " ") for text in axes.figure.legends[0].get_texts()]


def test_models_share_one_pair_of_axes_with_intervals_and_the_floor(runs):
    (axes,) = figure(runs, "moves").axes
    assert (axes.get_xscale(), legend_of(axes)) == ("log", ["small", HOSTILE, "guess floor"])
    assert ([10, 40, 160], pytest.approx([0.2, 0.05, 0.0125])) in lines_of(axes)
    for run, intervals in zip(report(runs, "moves")["runs"], axes.collections, strict=True):
        estimates = [group["correct"] for group in run["groups"]]
        assert ([10, 40, 160], [each["mean"] for each in estimates]) in lines_of(axes)
        drawn = [list(segment[:, 1]) for segment in intervals.get_segments()]
        assert drawn == [[each["low"], each["high"]] for each in estimates]
    assert len({line.get_marker() for line in axes.lines} - {"None", "none"}) >= 2


def test_without_by_the_horizon_curves_are_drawn(runs):
    (axes,) = figure(runs).axes
    for run, label in zip(report(runs)["runs"], legend_of(axes)[:-1], strict=True):
        assert label.startswith(f"{run['model']}: {run['horizon']['horizon50']['moves']} [")
        curve = run["horizon"]["curve"]
        assert tuple([at[key] for at in curve] for key in ("moves", "correct")) in lines_of(axes)


@pytest.mark.parametrize(
    ("task", "by", "values"),
    [("maze-track", "moves", (8, 4)), ("maze", "moves", (80, 10)), ("maze", "difficulty", (1, 4))],
)
def test_one_models_runs_of_each_value_make_one_series(task, by, values):
    runs = [evaluate(str, load_task(task, **{by: value}), n=2, name="m") for value in values]
    (axes,) = figure(runs, by, measure="reward").axes
    assert (legend_of(axes), axes.get_ylabel()) == (["m", "guess floor"], "reward")
    assert (sorted(values), [0, 0]) in lines_of(axes)


@pytest.mark.parametrize(
    ("option", "asked"), [({"language": "zh"}, {}), ({}, {"reader": "strict"})]
)
def test_runs_that_differ_in_more_than_the_axis_are_not_joined(option, asked):
    first = evaluate(str, load_task("maze-track", moves=4), n=2, name="m")
    second = evaluate(str, load_task("maze-track", moves=8, **option), n=2, name="m", **asked)
    (axes,) = figure([first, second], "moves").axes
    assert len(legend_of(axes)) == 3


@pytest.mark.slow
def test_each_format_is_what_its_name_says_and_repeats_exactly(cli, runs):
    for name in ("f.svg", "f.PDF", "f.png"):
        assert cli("report", "0.jsonl", "1.jsonl", "--by", "task", "--plot", name).returncode == 0
    assert HOSTILE in [text.text for text in ElementTree.parse("f.svg").findall(".//{*}text")]
    assert Image.open("f.png").info["dpi"] == pytest.approx((300, 300), abs=0.01)
    pdf = Path("f.PDF").read_bytes()
    assert pdf.startswith(b"%PDF")
    assert b"/Type3" not in pdf
    report(runs, "task", plot="f.PDF")
    assert Path("f.PDF").read_bytes() == pdf


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--plot", "a.jsonl"], "writes .svg, .pdf or .png"),
        (["--plot", "run.pdf"], "exists and is not a figure"),
        (["--plot", "nowhere/f.pdf"], "No such file"),
        (["--plot", "f.pdf", "--by", "ghost"], "did you mean ghosts"),
        (["--plot", "f.pdf", "--html", "a.jsonl"], "not a page"),
    ],
)
def test_bad_input_loses_nothing(cli, flags, words):
    evaluate(ANSWERS.get, TASK, n=1, output="a.jsonl")
    shutil.copy("a.jsonl", "run.pdf")
    Path("f.pdf").write_bytes(b"%PDF earlier")
    before = {file: file.read_bytes() for file in Path().iterdir()}
    assert words in refusal(cli("report", "a.jsonl", *flags))
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


@pytest.mark.parametrize(
    "command",
    [
        ["report", "a.jsonl", "--plot", "f.svg"],
        ["report", "a.jsonl", "--html", "f.svg"],
        ["score", "--run", "a.jsonl", "-o", "b.jsonl"],
    ],
)
def test_a_full_disk_leaves_the_old_file_and_no_half_of_a_new_one(cli, monkeypatch, command):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    evaluate(ANSWERS.get, TASK, n=1, output="a.jsonl")
    Path("f.svg").write_text("<svg/>")
    monkeypatch.setattr(os, "fsync", full)
    assert f"{command[-1]}: No space left" in refusal(cli(*command))
    assert (sorted(os.listdir()), Path("f.svg").read_text()) == (["a.jsonl", "f.svg"], "<svg/>")


def test_a_missing_extra_or_score_gets_a_message(cli, monkeypatch):
    evaluate(lambda _: 1 / 0, TASK, n=1, output="a.jsonl")
    assert "nothing to plot" in refusal(cli("report", "a.jsonl", "--plot", "f.svg"))
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert '"maze-test[eval]"' in refusal(cli("report", "a.jsonl", "--plot", "f.svg"))


def test_a_name_stays_text_in_latex(cli, runs):
    latex = cli("report", "0.jsonl", "1.jsonl", "--latex").stdout
    assert r"\_a\$b\$ \textbackslash{}input\{x\} 50\% \&" in latex
    assert ".jsonl" not in latex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles_without_a_package(cli, runs):
    latex = cli("report", "0.jsonl", "1.jsonl", "--by", "moves", "--latex").stdout
    Path("t.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{latex}\end{{document}}")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "t.tex"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
