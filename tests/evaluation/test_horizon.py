"""The horizon in one reply and directly: its search, its fit and its bounds."""

import json
import math
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from statsmodels.genmod.families import Binomial, links
from statsmodels.genmod.generalized_linear_model import GLM

from maze_test.evaluation import horizon, read_run, report, verify
from maze_test.evaluation._horizon._fit import Counts, fit_horizon
from tests.evaluation.solvers import MODELS, holds, search, solver, solver_by_map
from tests.evaluation.support import lines_of, refusal
from tests.model_server import ModelServer, Reply, failure

COUNTS = [Counts(20, 28, 2), Counts(57, 22, 8), Counts(160, 17, 23), Counts(450, 3, 27)]
RELEASED = Path(__file__).parents[1] / "released"
STEADY = MODELS["steady"]


@pytest.mark.parametrize("level", [0.5, 0.8])
def test_the_fit_is_statsmodels_binomial_model_with_a_profile_interval(level):
    moves, right, wrong, _ = np.array(COUNTS).T
    counts, family = np.c_[wrong, right], Binomial(links.CLogLog())
    full = GLM(counts, np.c_[np.ones(4), np.log(moves)], family).fit()
    intercept, slope = full.params
    hazard = math.log(-math.log(level))
    fit = fit_horizon(COUNTS, level)
    assert fit.moves == pytest.approx(math.exp((hazard - intercept) / slope), rel=1e-3)
    assert fit.slope == pytest.approx(slope, rel=1e-3)
    for end in (fit.low, fit.high):
        pinned = GLM(counts, np.log(moves / end), family, offset=np.full(4, hazard)).fit()
        assert pinned.deviance - full.deviance == pytest.approx(stats.chi2.ppf(0.95, 1), abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("solving", [solver, solver_by_map])
def test_the_intervals_hold_the_truth_also_where_lengths_share_their_maps(solving):
    truths = np.geomspace(15, 7000, 100)
    found = [search(solving(STEADY, truth, seed))[0] for seed, truth in enumerate(truths)]
    for key, part in (("horizon50", 1), ("horizon80", math.log2(1.25))):
        assert sum(holds(f[key], t * part) for f, t in zip(found, truths, strict=True)) >= 90
    assert all(each["horizon50"]["moves"] for each in found)


def always(ending, start=1, before=None):
    """A model that ends so from a length on. Before it, it is right unless another is given."""
    return lambda moves, seed: (
        ending if moves >= start else before(moves, seed) if before else "right"
    )


@pytest.mark.parametrize(
    ("model", "limit", "lows", "high", "words"),
    [
        (always("wrong"), "never-succeeds", None, 1, "exact match, even at one move"),
        (always("right"), "always-succeeds", (100_000, 100_000), None, "up to 100,000 moves"),
        (always("truncated", 300), "truncation", (230, 299), None, "Raise the limit"),
        (always("truncated"), "truncation", None, None, "Raise the limit"),
        (always("too_long", 300), "context", (230, 299), None, "context is the limit"),
    ],
)
def test_a_limit_is_named_and_gives_a_bound(model, limit, lows, high, words):
    found, _ = search(model, 300)
    bound = found["horizon50"]
    assert (bound["moves"], bound["high"], bound["limit"]) == (None, high, limit)
    assert lows[0] <= bound["low"] <= lows[1] if lows else bound["low"] is None
    assert words in found["notes"][0]


@pytest.mark.parametrize("chance", [0, 0.2])
def test_a_hopeless_model_costs_little_of_the_budget(chance):
    random = np.random.default_rng(0)
    found, asked = search(lambda m, _: "right" if random.random() < chance**m else "wrong", 2000)
    assert (found["horizon50"]["high"], len(asked) <= 50) == (1, True)


@pytest.mark.parametrize("edge", [*range(1, 13), 40, 333, 3000])
def test_the_search_closes_in_on_a_cliff_whatever_luck_lies_beyond_it(edge):
    def model(moves, seed):
        return "right" if moves <= edge or (seed + moves) % 25 == 0 else "wrong"

    found = search(model)[0]["horizon50"]
    assert found["low"] <= edge < found["high"] <= max(found["low"] + 1, 1.15 * found["low"])
    assert found["low"] <= found["moves"] <= found["high"]


def limited(truth, seed):
    """About ten tokens a move, under a limit of 32,000."""
    random, steady = np.random.default_rng([seed, 1]), solver(STEADY, truth, seed)
    return lambda m, _: "truncated" if m * random.lognormal(2.4, 0.3) > 32_000 else steady(m, _)


def test_an_output_limit_near_the_horizon_gives_a_bound_that_holds():
    found = [search(limited(3000, seed))[0]["horizon50"] for seed in range(8)]
    assert {(each["limit"], each["high"]) for each in found} == {("truncation", None)}
    assert all(1000 < each["low"] <= 3000 for each in found)


def test_truncation_well_past_the_horizon_does_not_bend_the_fit():
    found, _ = search(always("truncated", 200, solver(STEADY, 140, 0)), 2000)
    assert found["horizon50"]["moves"] == pytest.approx(140, rel=0.1)
    assert "Tokens ran out from" in found["notes"][0]


@pytest.mark.parametrize("every", [1, 3, 25])
def test_a_model_that_loops_where_it_would_be_wrong_gains_nothing(every):
    def looping(seed):
        steady = solver(STEADY, 100, seed)

        def model(moves, walk):
            ending = steady(moves, walk)
            return "truncated" if ending == "wrong" and (walk + moves) % every == 0 else ending

        return model

    honest = [search(solver(STEADY, 100, seed))[0]["horizon50"] for seed in range(4)]
    looped = [search(looping(seed))[0]["horizon50"] for seed in range(4)]
    assert [each["low"] for each in looped] == [each["low"] for each in honest]
    assert {each["limit"] for each in looped} == {None if every == 25 else "truncation"}


def test_a_horizon_outside_the_lengths_tried_is_a_bound():
    below = search(solver(STEADY, 7, 0), 500, shortest=10)[0]["horizon80"]
    above = search(solver(STEADY, 1400, 0), 500, longest=300)[0]["horizon50"]
    assert below == {"moves": None, "low": None, "high": 10, "limit": "below-range"}
    assert above == {"moves": None, "low": 300, "high": None, "limit": "above-range"}


@pytest.mark.parametrize("budget", [1, 2, 3, 9])
def test_a_tiny_budget_gives_wide_intervals_or_bounds(budget):
    found = [search(solver(STEADY, 70, seed), budget, shortest=10)[0] for seed in range(10)]
    json.dumps(found, allow_nan=False)
    assert sum(holds(each["horizon50"], 70) for each in found) >= 8


def serving(model, made_items):
    def respond(request):
        item = made_items[request.prompt]
        ending = model(item.options["moves"], item.seed)
        if ending == "truncated":
            return Reply(item.answer, "length")
        return item.answer if ending == "right" else "I lost my way."

    return respond


def horizon_args(server, *more, n=60):
    where = ["--model", "m", "--base-url", server.base_url, "-o", "run.jsonl"]
    return ["horizon", "-n", n, "--concurrency", 1, *where, *more]


@pytest.mark.usefixtures("no_guess_floor")
def test_the_command_makes_the_simulated_search_and_says_who_gave_up(cli, made_items):
    with ModelServer(serving(solver(STEADY, 70, 0), made_items)) as server:
        found = json.loads(cli(*horizon_args(server, "--rules", "walls", "--json")).stdout)
        text = cli(*horizon_args(server, "--rules", "walls")).stdout
    assert len({request.prompt for request in server.requests}) == len(server.requests) == 60
    assert {(i.task, i.options["rules"]) for i in made_items.values()} == {("maze-track", "walls")}
    simulated, asked = search(solver(STEADY, 70, 0), 60)
    assert [result.item.options["moves"] for result in read_run("run.jsonl").results] == asked
    assert found["points"] == simulated["points"]
    assert "{moves} [{low} to {high}]".format(**found["horizon50"]) in text
    assert "100% of the failures gave no answer" in text
    assert "gave no answer: m 100%" in report("run.jsonl")["findings"][0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "floors"), [({}, (2, 7)), ({"rules": "warps", "direct": True}, (0, 0))]
)
def test_the_guessers_horizon_stands_beside_the_models(cli, options, floors):
    found = horizon(str, output="run.jsonl", **options)
    assert floors[0] <= found["guessFloor"] <= floors[1]
    assert (found["direct"], found["n"] < 50) == (bool(options), True)
    assert "str below one move" in report("run.jsonl")["findings"][0]


@pytest.mark.parametrize(("truth", "found"), [(1, 0), (2, 2), (4, 4), (24, 24), (1000, 128)])
def test_the_guessers_horizon_is_found_wherever_it_lies(monkeypatch, truth, found):
    def floor(task):
        return {"correct": 0.5 ** (task.options["moves"] / truth)}

    monkeypatch.setattr("maze_test.evaluation._reports._measures.guess_floor", floor)
    assert horizon(str, n=1, progress=False)["guessFloor"] == found


@pytest.mark.usefixtures("no_guess_floor")
def test_a_cut_search_resumes_and_a_larger_budget_extends_it(cli, made_items):
    with ModelServer(serving(always("truncated", 10), made_items)) as server:
        cli(*horizon_args(server, n=30))
        whole = [line["id"] for line in lines_of()]
        data = Path("run.jsonl").read_bytes()
        Path("run.jsonl").write_bytes(data[: len(data) // 3])
        kept = len(lines_of())
        cli(*horizon_args(server, n=20))
        assert "budget" in cli(*horizon_args(server, "--max-total-tokens", 22 * 15, n=30)).stderr
        planned = json.loads(cli(*horizon_args(server, "--dry-run", "--json", n=30)).stdout)
        text = cli(*horizon_args(server, n=30)).stdout
        changed = cli(*horizon_args(server, "--lang", "zh"))
    assert (planned["done"], planned["requests"]) == (22, 8)
    assert [line["id"] for line in lines_of()] == whole
    assert len(server.requests) == 60 - kept
    assert "Truncation is the limit" in text
    assert "option language was not set" in refusal(changed)


@pytest.mark.usefixtures("no_guess_floor")
def test_a_released_search_in_turns_stays_a_search_by_the_rule_that_made_it():
    shutil.copy(RELEASED / "5efb689-horizon-turns.jsonl", "run.jsonl")
    assert verify("run.jsonl")["ok"]
    options = {"turns": True, "rules": "walls", "rows": 4, "cols": 4}
    found = horizon(lambda _: "No idea.", n=32, name="m", output="run.jsonl", **options)
    assert (found["method"], found["n"]) == ("search", 32)
    assert {point["moves"] for point in found["points"]} <= {
        1,
        2,
        3,
        5,
        7,
        10,
        14,
        20,
        28,
        40,
        57,
        80,
        110,
    }
    assert verify("run.jsonl")["ok"]


@pytest.mark.usefixtures("no_guess_floor")
def test_a_maze_with_few_layouts_does_not_run_out_of_items(cli, made_items):
    flags = ["--task", "maze", "--rows", 7, "--cols", 7, "--max-moves", 11]
    with ModelServer(serving(always("wrong"), made_items)) as server:
        result = cli(*horizon_args(server, *flags, n=24))
    assert "No reply was an exact match" in result.stdout
    assert len({request.prompt for request in server.requests}) == 24


@pytest.mark.usefixtures("no_guess_floor")
def test_errors_are_not_failures_and_are_retried_on_resume(cli, made_items):
    solve = serving(always("right"), made_items)
    with ModelServer(
        lambda r: solve(r) if len(server.requests) % 3 else failure(500, "")
    ) as server:
        args = horizon_args(server, "--retries", 0, "--max-moves", 40, "--json", n=12)
        first = json.loads(cli(*args).stdout)
        server.respond = solve
        cli(*args)
    assert first["horizon50"]["limit"] == "always-succeeds"
    assert "4 server" in first["notes"][-1]
    assert sum(result.correct for result in read_run("run.jsonl").results) == 12


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--moves", 50], "horizon chooses the moves"),
        (["--task", "maze", "--scenario", "success"], "needs the wander scenario"),
        (["--min-moves", 50, "--max-moves", 50], "must be less than"),
        (["--task", "pangram"], "pangram has no length for horizon to vary; these have one: maze"),
        (["--turns", "--min-moves", 5], "leave out --min-moves"),
        (["--turns", "--legs", 4], "leave out legs"),
        (["--task", "maze", "--min-moves", 5], "--min-moves must be an integer from 10"),
    ],
)
def test_options_that_leave_nothing_to_search_are_refused(cli, flags, words):
    with ModelServer(str) as server:
        assert words in refusal(cli(*horizon_args(server, *flags)))
    assert server.requests == []


@pytest.mark.usefixtures("no_guess_floor")
def test_a_direct_horizon_says_that_working_is_why_it_failed():
    found = horizon(lambda _: "To B2 first. <answer>A1</answer>", rules="warps", direct=True, n=20)
    assert "20 of 20 replies showed working" in " ".join(found["notes"])
