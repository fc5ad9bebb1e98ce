"""`horizon --turns`: walks that go on leg by leg until most have gone wrong."""

import json
import math
import random
from pathlib import Path

import numpy as np
import pytest
from statsmodels.duration.survfunc import SurvfuncRight

from maze_test.evaluation import figure, horizon, read_run, report, verify
from maze_test.evaluation._horizon import Attempt, survival_summary
from tests.evaluation.simulated import walker
from tests.evaluation.solvers import LEG_ENDS, MODELS, holds, survival
from tests.evaluation.support import lines_of
from tests.model_server import ModelServer, Reply, failure

pytestmark = pytest.mark.usefixtures("no_guess_floor")
RUN = Path("run.jsonl")


def steady(seed):
    return random.Random(seed).expovariate(math.log(2) / 12)


def in_turns(model, **keywords):
    return horizon(model, turns=True, progress=False, **{"max_moves": 200, "n": 30} | keywords)


def problem():
    return verify(RUN)["runs"][0]["differences"][0]["kind"]


@pytest.mark.slow
@pytest.mark.parametrize("name", MODELS)
def test_the_interval_holds_the_truth_from_5_to_20_000_moves_at_little_cost(name):
    truths = np.geomspace(5, 20_000, 100).round()
    runs = [survival(MODELS[name], truth, seed) for seed, truth in enumerate(truths)]
    found = [summary["horizon50"] for summary, _ in runs]
    assert all(each["moves"] for each in found)
    assert sum(map(holds, found, truths)) >= 90
    cost = np.mean([sum(lengths) for _, lengths in runs] / truths)
    width = np.median([math.log(each["high"] / each["low"]) for each in found])
    assert name != "steady" or cost * width**2 <= 28


def test_a_cliff_is_placed_within_its_leg_whatever_fell_before_it():
    found, _ = survival(lambda random, n: random.exponential(4, n).clip(max=1), 300, 0)
    leg = np.searchsorted(LEG_ENDS, 300)
    assert [found["horizon50"][end] for end in ("low", "high")] == [*LEG_ENDS[leg - 1 : leg + 1]]


def test_the_walks_stop_when_just_35_percent_survive_however_that_is_rounded(monkeypatch):
    slips, given = iter([1, 1, 1, 1, 2, 3, 3, 3, 4, 4, 5, 7, 8]), {}
    model = walker(
        monkeypatch, lambda seed: given.get(seed) or given.setdefault(seed, next(slips, 99))
    )
    in_turns(model, n=20, output=RUN)
    assert [len(walk.turns) for walk in read_run(RUN).under_way] == [8] * 7
    assert verify(RUN)["ok"]


def test_the_curve_is_kaplan_and_meiers():
    ends = LEG_ENDS[:20].tolist()
    walks = [Attempt(n, ends[n % 20], "wrong" if n % 3 else "right") for n in range(100)]
    points = survival_summary(walks, ends)["points"]
    theirs = SurvfuncRight([w.moves for w in walks], [w.outcome == "wrong" for w in walks])
    assert [p["correct"]["mean"] for p in points] == pytest.approx(theirs.surv_prob[: len(points)])
    assert points[-1]["correct"]["mean"] <= 0.35 < points[-2]["correct"]["mean"]


@pytest.mark.parametrize(("every", "limit"), [(1, "truncation"), (2, "truncation"), (40, None)])
def test_cut_off_legs_give_a_bound_unless_they_change_nothing_and_never_a_gain(every, limit):
    honest, cut = (
        survival(MODELS["steady"], 300, 1, ending=ending)[0]["horizon50"]
        for ending in (lambda _: "wrong", lambda walk: "wrong" if walk % every else "truncated")
    )
    assert (cut["limit"], cut["low"]) == (limit, honest["low"])
    assert cut["moves"] in (None, honest["moves"])


def test_the_command_asks_each_leg_once_with_a_short_history_and_stops_together(cli, monkeypatch):
    model = walker(monkeypatch, steady)
    with ModelServer(lambda request: model(request.body["messages"])) as server:
        args = ["horizon", "--turns", "-n", 30, "--max-moves", 200, "-o", RUN, "--model", "m"]
        args += ["--base-url", server.base_url]
        most = json.loads(cli(*args, "--dry-run", "--json").stdout)
        found = json.loads(cli(*args, "--json").stdout)
        text = cli(*args).stdout
        assert json.loads(cli(*args, "--dry-run", "--json").stdout)["requests"] == 0
    assert most["requests"] == most["worstCase"]["requests"] / 3 == 30 * sum(LEG_ENDS <= 200)
    largest = max(len(json.dumps(request.messages)) for request in server.requests)
    assert most["promptTokens"]["max"] == pytest.approx(largest / 3, rel=0.2)
    assert len(server.requests) == sum(point["n"] for point in found["points"])
    assert max(len(request.body["messages"]) for request in server.requests) == 3
    assert (found["method"], found["n"], holds(found["horizon50"], 12)) == ("survival", 30, True)
    assert "{moves} [{low} to {high}]".format(**found["horizon50"]) in text
    run, stop = read_run(RUN), found["points"][-1]["moves"]
    assert all(steady(walk.item.seed) <= stop for walk in run.results)
    assert 0 < sum(steady(walk.item.seed) > stop for walk in run.under_way) == 30 - len(run.results)
    (summary,) = report(RUN)["runs"]
    assert summary["tokens"]["completion"] == 5 * len(server.requests)
    assert summary["failures"]["n"] == len(run.results)
    assert verify(RUN)["ok"]
    (axes,) = figure(RUN).axes
    assert [point["correct"]["mean"] for point in found["points"]] == [*axes.lines[0].get_ydata()]


@pytest.mark.slow
def test_however_it_is_stopped_and_extended_it_ends_as_one_run_would(monkeypatch):
    model, asked = walker(monkeypatch, steady), []

    def counted(messages):
        asked.append(json.dumps(messages))
        return model(messages)

    counted.__name__ = model.__name__

    whole = in_turns(model)
    short = in_turns(counted, output=RUN, n=22, max_moves=4)
    assert (short["horizon50"]["limit"], verify(RUN)["ok"]) == ("above-range", True)
    assert "A larger --max-moves or -n extends the run" in short["notes"][0]
    stopped = in_turns(counted, output=RUN, max_total_tokens=70_000)
    assert (problem(), "Unfinished" in " ".join(stopped["notes"])) == ("unfinished", True)
    assert in_turns(counted, output=RUN) == whole
    assert len({*asked}) == len(asked)
    data = RUN.read_bytes()
    for end in (len(data) - 1, len(data) * 2 // 3, data.rindex(b'{"kind": "result"')):
        RUN.write_bytes(data[:end])
        assert in_turns(model, output=RUN) == whole
        assert verify(RUN)["ok"]


@pytest.mark.slow
def test_a_servers_error_censors_a_walk_until_it_is_asked_again(monkeypatch):
    model = walker(monkeypatch, steady)

    def flaky(request):
        is_due = len(server.requests) % 25 == 0
        return failure(500, "") if is_due else model(request.body["messages"])

    with ModelServer(flaky) as server:
        where = {"base_url": server.base_url, "retries": 0, "output": RUN}
        first = in_turns("model", **where)
        errors = sum(result.score is None for result in read_run(RUN).results)
        assert first["failures"]["n"] == len(read_run(RUN).results) - errors
        assert (errors > 3, problem()) == (True, "unfinished")
        server.respond = lambda request: model(request.body["messages"])
        assert in_turns("model", **where) == in_turns(model)
    assert verify(RUN)["ok"]


@pytest.mark.parametrize(
    ("slip", "requests", "words"),
    [('<answer>{"cell": "Z99"}</answer>', 20, "one move"), ("No idea.", 60, "gave no answer")],
)
def test_a_hopeless_model_is_below_one_move_after_a_few_requests(
    monkeypatch, slip, requests, words
):
    found = in_turns(walker(monkeypatch, lambda _: 0, slip), n=100, output=RUN)
    assert found["horizon50"] == {"moves": None, "low": None, "high": 1, "limit": "never-succeeds"}
    assert (len(lines_of(kind="turn")), words in found["notes"][-1]) == (requests, True)
    assert "in turns, in moves: model below one move." in report(RUN)["findings"][0]
    assert verify(RUN)["ok"]


def test_a_reply_at_the_token_limit_gives_a_bound(monkeypatch):
    model = walker(monkeypatch, lambda _: 6, Reply("Let me see", "length"))
    with ModelServer(lambda request: model(request.body["messages"])) as server:
        found = in_turns("m", n=10, base_url=server.base_url)
    assert found["horizon50"] == {"moves": None, "low": 5, "high": None, "limit": "truncation"}


@pytest.mark.parametrize(
    "is_dropped",
    [
        lambda line, lost: line is lost,
        lambda line, lost: line is lost or line.get("turn") == lost["turns"],
        lambda line, lost: True,
    ],
    ids=["its result", "its mistake", "the whole walk"],
)
def test_verify_misses_no_part_of_a_failed_walk(monkeypatch, is_dropped):
    in_turns(walker(monkeypatch, steady), output=RUN)
    lines = [*map(json.loads, RUN.read_text().splitlines())]
    lost = [line for line in lines if line["kind"] == "result"][-1]
    kept = [x for x in lines if x.get("index") != lost["index"] or not is_dropped(x, lost)]
    RUN.write_text("".join(f"{json.dumps(line)}\n" for line in kept))
    assert problem() == "unfinished"


def test_verify_trusts_neither_the_seed_nor_a_survivors_key(monkeypatch):
    in_turns(walker(monkeypatch, steady), output=RUN)
    honest, survivor = RUN.read_text(), read_run(RUN).under_way[0].item
    RUN.write_text(honest.replace('"seed": 0', '"seed": 1', 1))
    assert problem() == "item"
    RUN.write_text(honest.replace(json.dumps(survivor.answer), '"other"'))
    assert problem() == "item"


def test_a_copy_that_is_read_otherwise_ends_the_walks_that_were_under_way(cli, monkeypatch):
    in_turns(walker(monkeypatch, lambda seed: 4 if seed % 5 else 99), n=20, output=RUN)
    assert read_run(RUN).under_way
    cli("score", "--run", RUN, "--thinking", "-o", "copy.jsonl")
    assert [result.status for result in read_run("copy.jsonl").results] == ["no-answer"] * 20
    assert verify("copy.jsonl")["ok"]


def test_a_ratio_of_two_kinds_of_horizon_names_both(cli):
    in_turns(lambda _: "", n=20, output=RUN)
    horizon(lambda _: "", n=20, progress=False, output="search.jsonl")
    assert "maze-track in turns against maze-track " in cli("report", RUN, "search.jsonl").stdout
