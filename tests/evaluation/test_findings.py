"""What a report leads with, what it warns of, and how it groups and tallies."""

import csv
import io
import json
import math
from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from maze_test import InputError, OptionError, evaluate, load_task
from maze_test.evaluation import horizon, read_run, report, save_run
from maze_test.evaluation._horizon import horizon_ratio
from tests.evaluation.simulated import simulated, with_moves
from tests.evaluation.solvers import MODELS, search, solver
from tests.evaluation.support import ANSWERS, ITEMS, TASK, WRONG, refusal, summary_of

pytestmark = pytest.mark.usefixtures("no_guess_floor")


def with_responses(run, *changes):
    """The run, with these fields of its responses changed in turn."""
    results = zip(run.results, changes, strict=True)
    changed = (replace(r, response=replace(r.response, **change)) for r, change in results)
    return replace(run, results=tuple(changed))


def test_horizon_runs_lead_with_their_horizons_and_never_pool(cli, monkeypatch):
    for name, slip in (("weak", 0.02), ("strong", 0.004)):
        model = simulated(monkeypatch, slip)
        horizon(model, "maze-track", n=80, min_moves=10, name=name, output=f"{name}.jsonl")
    data = report(["weak.jsonl", "strong.jsonl"])
    weak, strong = (run["horizon"]["horizon50"]["moves"] for run in data["runs"])
    ratio = data["pairs"][0]["horizonRatio"]
    assert ratio["ratio"] == weak / strong
    assert ratio["low"] < 0.2 < ratio["high"] < 1
    for form in ("text", "markdown", "latex"):
        text = cli("report", "weak.jsonl", "strong.jsonl", "--format", form).stdout
        assert not any(f"{100 * run['correct']['mean']:.1f}%" in text for run in data["runs"])
        assert "ccuracy" not in text
    (finding,) = data["findings"]
    assert finding.index(f"strong {strong} [") < finding.index(f"weak {weak} [")
    assert f"That of strong is {strong / weak:.2f} [" in finding


@pytest.mark.slow
def test_the_ratios_interval_holds_the_truth():
    held = 0
    for seed, truth in enumerate(np.geomspace(70, 700, 40)):
        models = (solver(MODELS["steady"], truth * times, [seed, times]) for times in (3, 1))
        ratio = horizon_ratio(*(search(model, 100)[0]["horizon50"] for model in models))
        held += ratio["ratio"] is not None and ratio["low"] <= 3 <= ratio["high"]
    assert held >= 36


def test_a_bound_gives_a_bound_and_running_out_of_tokens_gives_none():
    known = {"moves": 100, "low": 80, "high": 125, "limit": None}
    above = {"moves": None, "low": 1000, "high": None, "limit": "always-succeeds"}
    cut_off = {"moves": None, "low": None, "high": None, "limit": "truncation"}
    assert horizon_ratio(above, known) == {"ratio": None, "low": 8, "high": None}
    assert horizon_ratio(known, above) == {"ratio": None, "low": None, "high": 0.125}
    assert horizon_ratio(known, cut_off) == {"ratio": None, "low": None, "high": None}


@pytest.fixture
def crossed(monkeypatch):
    lengths, languages = (100, 10, 30), ("en", "zh")
    tasks = [load_task("maze-track", moves=n, language=lang) for n in lengths for lang in languages]
    return evaluate(simulated(monkeypatch, 0.02), tasks, n=90, paired=True, output="a.jsonl")


def test_several_options_cross(cli, crossed):
    data = json.loads(cli("report", "a.jsonl", "--by", "moves", "--by", "lang", "--json").stdout)
    assert data == report("a.jsonl", ["moves", "lang"]) == report([crossed], "moves,lang")
    (run,) = data["runs"]
    values = [[moves, language] for moves in (10, 30, 100) for language in ("en", "zh")]
    assert [(group["value"], group["n"]) for group in run["groups"]] == [(v, 15) for v in values]
    # The solver slips alike in both languages, which only a paired comparison shows.
    assert [(p["value"], p["minus"], p["correct"]["mean"]) for p in run["groupPairs"]] == [
        ([moves, "zh"], [moves, "en"], 0) for moves in (10, 30, 100)
    ]
    rows = csv.DictReader(io.StringIO(cli("report", "a.jsonl", "--by=moves,lang", "--csv").stdout))
    assert [[row["group.moves"], row["group.lang"]] for row in rows][:2] == [
        ["all"] * 2,
        ["10", "en"],
    ]


def test_a_run_that_varies_the_length_gets_a_horizon_that_counts_each_seed_once(crossed):
    whole = summary_of(crossed)
    english, chinese = summary_of(crossed, "language")["groups"]
    assert "differ in language" in whole["notes"][-1]
    assert english["horizon"]["horizon50"] == chinese["horizon"]["horizon50"]
    # The Chinese rows only repeat the English ones, so they must not narrow any interval.
    both, one = (part["horizon"]["horizon50"] for part in (whole, english))
    assert both["moves"] == one["moves"]
    assert math.log(both["high"] / both["low"]) > 0.9 * math.log(one["high"] / one["low"])
    assert whole["correct"] == pytest.approx(english["correct"])


def test_difficulty_and_unset_options_are_recovered(cli):
    tasks = [load_task("maze-track", difficulty=rung, language="zh") for rung in (3, 0)]
    run = evaluate(str, [*tasks, load_task("maze-track", moves=17)], n=6)
    assert [(g["value"], g["n"]) for g in summary_of(run, "difficulty")["groups"]] == [
        (0, 2),
        (3, 2),
        (None, 2),
    ]
    with pytest.raises(OptionError, match="no item has the options of a difficulty"):
        summary_of(evaluate(str, load_task("maze-track", moves=17), n=1), "difficulty")


def test_failures_are_tallied_by_kind_and_place(cli):
    task = load_task("maze-track", moves=50)
    items = list(task.items(30))

    def slipped(item, at):
        moves = item.metadata["moves"]
        return task.solution(
            with_moves(item, moves[:at] + "UD"[moves[at] == "U"] + moves[at + 1 :])
        )

    replies = [slipped(item, 44) for item in items[:27]]
    replies += ["I give up.", items[0].answer, items[29].answer]
    by_prompt = {item.prompt: reply for item, reply in zip(items, replies, strict=True)}
    run = evaluate(by_prompt.get, items=items, output="a.jsonl")
    scores = [task.score(item, reply) for item, reply in zip(items, replies, strict=True)]
    planted = [score for score in scores[:27] if not score.correct]
    failures = summary_of(run)["failures"]
    assert (failures["n"], failures["noAnswer"], failures["unexplained"]) == (
        len(planted) + 2,
        1,
        1,
    )
    assert sum(failures["byKind"].values()) + failures["several"] == len(planted) > 15
    assert failures["byPlace"]["80-100%"] == len(planted)
    text = " ".join(cli("report", "a.jsonl").stdout.split())
    assert "unexplained 1 gave no answer 1" in text
    assert f"80-100% {len(planted)}" in text


def test_an_episode_gives_accuracy_by_turn_and_pairs_with_one_reply(cli, monkeypatch):
    model = simulated(monkeypatch, 0.03)
    runs = [
        evaluate(
            model, load_task("maze-track", moves=40, turns=turns), n=20, output=f"{turns}.jsonl"
        )
        for turns in (True, False)
    ]
    data = report(runs)
    played, whole = data["runs"]
    assert (played["turns"], whole["turns"], whole["byTurn"]) == ({"mean": 4, "max": 4}, None, None)
    assert [turn["correct"]["mean"] for turn in played["byTurn"]] == [*whole["fields"].values()]
    assert (data["pairs"][0]["n"], data["pairs"][0]["reward"]["mean"]) == (20, 0)
    assert data["labels"] == ["model (turns=true)", "model (turns=false)"]
    assert "0 of 20 scores changed" in cli("score", "--run", "True.jsonl", "-o", "new.jsonl").stderr
    assert read_run("new.jsonl").results == runs[0].results


def test_a_models_runs_with_and_without_reasoning_are_told_apart():
    tasks = [load_task("maze-track", legs=1, direct=direct) for direct in (True, False)]
    data = report([evaluate(str, task, n=1, name="m") for task in tasks])
    assert data["labels"] == ["m (direct=true)", "m (default)"]


def test_effort_counts_wrong_replies_too_and_cost_needs_a_price(cli):
    calls = count()
    run = evaluate(lambda p: WRONG if next(calls) % 2 else ANSWERS[p], TASK, n=4, name="org/a=1")
    used = {"usage": {"prompt": 300, "completion": 100, "reasoning": 60}, "seconds": 1.5}
    save_run(with_responses(run, *[used] * 4), "a.jsonl")
    (priced,) = json.loads(cli("report", "a.jsonl", "--price", "org/a=1=2,10", "--json").stdout)[
        "runs"
    ]
    assert priced["cost"] == pytest.approx(4 * (300 * 2 + 100 * 10) / 1e6)
    each = {"tokens": 800, "completionTokens": 200, "seconds": 3, "cost": priced["cost"] / 2}
    assert priced["perExactMatch"] == pytest.approx(each)
    assert report("a.jsonl", prices=(2, 10))["runs"] == [priced]
    assert report("a.jsonl")["runs"][0]["perExactMatch"]["cost"] is None
    assert "800 200 3.00 0.00320 0.00640" in " ".join(
        cli("report", "a.jsonl", "--price=2,10").stdout.split()
    )
    for price, words in (("2", "two numbers"), ("nan,1", "two numbers"), ("b=1,1", "has no run")):
        assert words in refusal(cli("report", "a.jsonl", "--price", price))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"finish_reason": "MAX_TOKENS"}, "Exact match over the 3 that finished is 100.0%"),
        ({"reply": None, "reasoning": ITEMS[0].answer}, "only reasoning"),
        ({"finish_reason": "tired"}, "unknown finish reason (1 tired)"),
    ],
)
def test_a_note_says_when_not_to_trust_a_figure(change, words):
    run = evaluate(ANSWERS.get, TASK, n=4)
    assert summary_of(run)["notes"] == []
    summary = summary_of(with_responses(run, change, {}, {}, {}))
    assert words in summary["notes"][-1]
    assert summary["correct"]["mean"] == (1 if "tired" in words else 0.75)


def test_a_cut_prompt_that_an_earlier_release_scored_is_noted():
    run = evaluate(lambda _: "I see no map.", load_task("maze", moves=3000), n=1)
    (note,) = summary_of(with_responses(run, {"usage": {"prompt": 2050}}))["notes"]
    assert "its context cut the prompt" in note
    assert summary_of(with_responses(run, {"usage": {"prompt": 11_111}}))["notes"] == []


def test_an_earlier_run_gets_progress():
    run = evaluate(ANSWERS.get, TASK, n=2)
    old = tuple(replace(result, score=result.score | {"metrics": {}}) for result in run.results)
    summary = summary_of(replace(run, results=old))
    assert summary["metrics"]["progress"] == summary["progress"]["mean"] == 1
    assert summary["progress"]["low"] == pytest.approx(proportion_confint(2, 2, method="beta")[0])


def test_what_is_no_run_is_refused():
    with pytest.raises(OptionError, match="a run is a Run, a run file or a folder, not 3"):
        report([3])
    with pytest.raises(InputError, match=r"cannot read a\.jsonl"):
        report("a.jsonl")


def test_a_horizon_beyond_every_length_tried_is_not_put_behind_one_that_was_placed(monkeypatch):
    tasks = [load_task("maze-track", moves=moves) for moves in (10, 30, 100)]
    runs = [
        evaluate(simulated(monkeypatch, slip), tasks, n=90, name=name)
        for name, slip in (("fair", 0.007), ("perfect", 0))
    ]
    horizons, accuracies = report(runs)["findings"]
    assert "in moves: perfect at least 100; fair 1" in horizons
    assert "perfect leads fair" in accuracies
