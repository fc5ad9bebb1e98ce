"""The search for a horizon, its fit and its bounds, on solvers whose truth is known."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from statsmodels.genmod.families import Binomial, links
from statsmodels.genmod.generalized_linear_model import GLM

from maze_test.evaluation import read_run
from maze_test.evaluation._horizon._design import lengths_between, next_lengths
from maze_test.evaluation._horizon._fit import Tally, fit_horizon
from maze_test.evaluation._horizon._summary import LEVELS, Point, horizon_of, horizons, points_of
from tests.evaluation.solvers import Solver, search, search_on_shared_seeds
from tests.evaluation.support import lines_of, refusal
from tests.model_server import ModelServer, Reply, failure

TALLIES = [Tally(20, 28, 2), Tally(57, 22, 8), Tally(160, 17, 23), Tally(450, 3, 27)]


def holds(horizon, truth):
    return (horizon["low"] or 0) <= truth <= (horizon["high"] or math.inf)


@pytest.mark.parametrize("level", LEVELS.values())
def test_the_fit_is_statsmodels_binomial_model_with_a_profile_interval(level):
    moves, right, wrong = np.array(TALLIES).T
    counts, family = np.c_[wrong, right], Binomial(links.CLogLog())
    full = GLM(counts, np.c_[np.ones(4), np.log(moves)], family).fit()
    intercept, slope = full.params
    hazard = math.log(-math.log(level))
    fit = fit_horizon(TALLIES, level)
    assert fit.moves == pytest.approx(math.exp((hazard - intercept) / slope), rel=1e-3)
    assert fit.slope == pytest.approx(slope, rel=1e-3)
    for end in (fit.low, fit.high):
        pinned = GLM(counts, np.log(moves / end), family, offset=np.full(4, hazard)).fit()
        assert pinned.deviance - full.deviance == pytest.approx(stats.chi2.ppf(0.95, 1), abs=0.01)


@pytest.mark.parametrize(("budget", "widest"), [(200, 2), (2000, 1.25)])
def test_over_200_runs_the_intervals_hold_the_truth(budget, widest):
    held, widths = dict.fromkeys(LEVELS, 0), []
    for seed, slip in enumerate(np.geomspace(0.01, 0.0001, 200)):
        solver = Solver(slip, seed)
        found = horizons(search(solver, budget))
        for key, level in LEVELS.items():
            held[key] += found[key]["moves"] is not None and holds(
                found[key], solver.horizon(level)
            )
        widths.append(found["horizon50"]["high"] / found["horizon50"]["low"])
    assert min(held.values()) >= 180, held
    assert np.median(widths) < widest


def test_they_also_hold_it_where_the_lengths_share_their_maps():
    held = dict.fromkeys(LEVELS, 0)
    for seed, slip in enumerate(np.geomspace(0.05, 0.0001, 100)):
        solver = Solver(slip, seed)
        found = horizon_of(search_on_shared_seeds(solver, 200), "moves")
        assert found["horizon50"]["moves"] is not None
        for key, level in LEVELS.items():
            held[key] += holds(found[key], solver.horizon(level))
    assert min(held.values()) >= 90, held


@pytest.mark.parametrize(
    ("solver", "limit", "low", "high", "words"),
    [
        (Solver(0.999), "never-succeeds", None, 10, "No reply was an exact match"),
        (Solver(1e-12), "always-succeeds", 100_000, None, "always right, up to 100,000"),
        (Solver(1e-12, truncated_from=300), "truncation", 230, None, "Truncation is the limit"),
        (Solver(1e-12, truncated_from=1), "truncation", None, 10, "Truncation is the limit"),
        (Solver(1e-12, past_the_context_from=300), "context", 230, None, "context is the limit"),
    ],
)
def test_a_limit_is_named_and_gives_a_bound(solver, limit, low, high, words):
    found = horizons(search(solver, 300))
    bound = {"moves": None, "low": low, "high": high, "limit": limit}
    assert found["horizon50"] == found["horizon80"] == bound
    assert words in found["notes"][0]


def test_a_hopeless_model_costs_little_of_the_budget():
    assert sum(point.scored for point in search(Solver(0.999), 2000)) <= 40


def test_truncation_past_the_horizon_does_not_bend_the_fit():
    solver = Solver(0.005, truncated_from=250)
    found = horizons(search(solver, 2000))
    assert found["horizon50"]["moves"] == pytest.approx(solver.horizon(0.5), rel=0.1)
    assert "Tokens ran out from 320 moves on" in found["notes"][0]


def test_a_horizon_outside_the_lengths_tried_is_a_bound():
    below = horizons(search(Solver(0.1), 500))["horizon80"]
    above = horizons(search(Solver(0.0005), 500, longest=300))["horizon50"]
    assert below == {"moves": None, "low": None, "high": 10, "limit": "below-range"}
    assert above == {"moves": None, "low": 300, "high": None, "limit": "above-range"}


def test_a_few_lucky_results_do_not_put_the_horizon_just_past_the_last_length():
    found = horizons([Point(40, 4), Point(80, 4), Point(300, 172, 28)])
    assert found["horizon50"]["limit"] == found["horizon80"]["limit"] == "above-range"


def test_failures_at_a_wall_do_not_steer_the_search():
    points, lengths = [Point(40, 9, 1), Point(160, 12, 8)], lengths_between(10, 160)
    walled = next_lengths([*points, Point(230, 0, 30, 30)], [*lengths, 230, 320])
    assert walled == next_lengths(points, lengths)


def test_a_model_that_fails_at_a_set_length_has_its_horizon_there():
    found = horizons([Point(80, 20), Point(110, 60), Point(160, 0, 60), Point(230, 0, 20)])
    assert 110 <= found["horizon50"]["low"] <= found["horizon50"]["high"] <= 161


@pytest.mark.parametrize("budget", [1, 2, 3, 9])
def test_a_tiny_budget_gives_wide_intervals_or_bounds(budget):
    solvers = [Solver(0.01, seed) for seed in range(10)]
    found = [horizons(search(solver, budget)) for solver in solvers]
    json.dumps(found, allow_nan=False)
    assert sum(holds(each["horizon50"], solvers[0].horizon(0.5)) for each in found) >= 8


def solving(solver, made_items):
    def respond(request):
        item = made_items[request.prompt]
        outcome = solver.attempt(item.options["moves"])
        if "too_long" in outcome:
            return failure(400, "too big", code="context_length_exceeded")
        if "truncated" in outcome:
            return Reply(item.answer, "length")
        return item.answer if "right" in outcome else "I lost my way."

    return respond


def horizon_args(server, *more, n=60):
    where = ["--model", "m", "--base-url", server.base_url, "-o", "run.jsonl"]
    return ["horizon", "--task", "maze", "-n", n, "--concurrency", 1, *where, *more]


@pytest.mark.usefixtures("no_guess_floor")
def test_the_command_makes_the_simulated_search_with_the_users_options(cli, made_items):
    with ModelServer(solving(Solver(0.01), made_items)) as server:
        found = json.loads(cli(*horizon_args(server, "--complexity", "basic", "--json")).stdout)
        text = cli(*horizon_args(server, "--complexity", "basic")).stdout
    assert len({request.prompt for request in server.requests}) == len(server.requests) == 60
    assert {item.options["complexity"] for item in made_items.values()} == {"basic"}
    assert found == {"model": "m", "n": 60} | horizons(search(Solver(0.01), 60)) | {
        "method": "search",
        "guessFloor": None,
    }
    assert "{moves} [{low} to {high}]".format(**found["horizon50"]) in text


def test_a_cut_search_resumes_and_a_larger_budget_extends_it(cli, made_items):
    with ModelServer(solving(Solver(1e-12, truncated_from=100), made_items)) as server:
        cli(*horizon_args(server, n=30))
        whole = [line["id"] for line in lines_of()]
        data = Path("run.jsonl").read_bytes()
        Path("run.jsonl").write_bytes(data[: len(data) // 3])
        kept = len(lines_of())
        cli(*horizon_args(server, n=20))
        text = cli(*horizon_args(server, n=30)).stdout
        changed = cli(*horizon_args(server, "--lang", "zh"))
    assert [line["id"] for line in lines_of()] == whole
    assert len(server.requests) == 60 - kept
    assert "Truncation is the limit" in text
    assert "option language was not set" in refusal(changed)


def test_a_maze_with_few_layouts_does_not_run_out_of_items(cli, made_items):
    with ModelServer(solving(Solver(0.999), made_items)) as server:
        result = cli(*horizon_args(server, "--rows", 7, "--cols", 7, "--max-moves", 11, n=24))
    assert "No reply was an exact match" in result.stdout
    assert len({request.prompt for request in server.requests}) == 24


def test_errors_are_not_failures_and_are_retried_on_resume(cli, made_items):
    solve = solving(Solver(1e-12), made_items)
    with ModelServer(
        lambda r: solve(r) if len(server.requests) % 3 else failure(500, "")
    ) as server:
        args = horizon_args(server, "--retries", 0, "--max-moves", 40, "--json", n=12)
        first = json.loads(cli(*args).stdout)
        server.respond = solve
        cli(*args)
    assert first["horizon50"]["limit"] == "always-succeeds"
    assert "4 server" in first["notes"][-1]
    assert sum(point.right for point in points_of(read_run("run.jsonl").results)) == 12


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--moves", 50], "horizon chooses the moves"),
        (["--scenario", "success"], "needs the wander scenario"),
        (["--min-moves", 50, "--max-moves", 50], "must be less than"),
        (["--task", "pangram"], "pangram has no length for horizon to vary; these have one: maze"),
        (["--min-moves", 5], "--min-moves must be an integer from 10"),
    ],
)
def test_options_that_leave_nothing_to_search_are_refused(cli, flags, words):
    with ModelServer(str) as server:
        assert words in refusal(cli(*horizon_args(server, *flags)))
    assert server.requests == []
