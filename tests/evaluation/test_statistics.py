"""The intervals of a report, against statsmodels, SciPy and simulation."""

from itertools import combinations
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.proportion import proportion_confint

from maze_test.evaluation._statistics import clustered_mean, paired_difference, pass_at_k


def ends(estimate):
    return estimate["low"], estimate["high"]


def coverage(draw, estimator, truth, runs=300):
    random = np.random.default_rng(0)
    intervals = (ends(estimator(draw(random).tolist())) for _ in range(runs))
    return fmean(low <= truth <= high for low, high in intervals)


@pytest.mark.parametrize(("right", "n"), [(0, 1), (1, 1), (0, 20), (1, 20), (7, 20), (200, 200)])
def test_one_sample_an_item_gives_the_exact_binomial_interval(right, n):
    estimate = clustered_mean([[1.0]] * right + [[0.0]] * (n - right))
    assert estimate["mean"] == right / n
    assert ends(estimate) == pytest.approx(proportion_confint(right, n, method="beta"))


def test_copies_of_a_sample_add_no_certainty():
    once = [[1.0]] * 12 + [[0.0]] * 18
    assert clustered_mean([values * 16 for values in once]) == pytest.approx(clustered_mean(once))


@pytest.mark.parametrize("right_or_wrong", [True, False])
def test_uneven_clusters_give_the_cluster_robust_interval(right_or_wrong):
    random = np.random.default_rng(1)
    items = np.repeat(np.arange(500), random.integers(1, 9, 500))
    chances = random.beta(2, 2, 500)[items]
    values = random.binomial(1, chances) if right_or_wrong else random.binomial(9, chances) / 9
    fit = OLS(values, np.ones(len(values))).fit(cov_type="cluster", cov_kwds={"groups": items})
    estimate = clustered_mean([values[items == item].tolist() for item in range(500)])
    assert estimate["mean"] == pytest.approx(fit.params[0])
    assert ends(estimate) == pytest.approx(tuple(fit.conf_int()[0]), abs=0.001)


@pytest.mark.parametrize(("a", "b"), [(0.5, 0.5), (0.1, 2), (50, 50)])
def test_the_clustered_interval_holds_the_truth(a, b):
    def draw(random):
        return random.binomial(1, random.beta(a, b, (30, 1)), (30, 8))

    assert coverage(draw, clustered_mean, a / (a + b)) >= 0.93


def test_intervals_allow_for_a_rare_failure_that_a_run_may_not_meet():
    def draw(random):
        return random.uniform(0.9, 1, (40, 1)) * (random.random((40, 1)) > 0.03)

    assert coverage(draw, clustered_mean, 0.95 * 0.97) >= 0.93
    assert coverage(lambda random: draw(random)[:, 0] - 1, paired_difference, -0.0785) >= 0.93


def test_the_paired_difference_has_students_interval():
    first, second = np.random.default_rng(2).random((2, 80))
    expected = stats.ttest_rel(first, second).confidence_interval()
    assert ends(paired_difference((first - second).tolist())) == pytest.approx(tuple(expected))


def test_runs_that_agree_on_a_few_items_may_still_differ():
    unseen = proportion_confint(0, 10, method="beta")[1]
    assert ends(paired_difference([0.0] * 10)) == pytest.approx((-unseen, unseen))


@given(st.lists(st.lists(st.floats(0, 1), min_size=1, max_size=4), min_size=1, max_size=6))
def test_an_interval_holds_its_mean_and_stays_in_range(by_item):
    estimate = clustered_mean(by_item)
    assert 0 <= estimate["low"] <= estimate["mean"] <= estimate["high"] <= 1
    difference = paired_difference([values[0] - values[-1] for values in by_item])
    assert -1 <= difference["low"] <= difference["mean"] <= difference["high"] <= 1


@pytest.mark.parametrize("k", [1, 2, 4, 5])
def test_pass_at_k_is_the_share_of_subsets_with_a_right_sample(k):
    by_item = [[0, 0, 0, 0, 0], [1, 0, 0, 0, 0], [1, 1, 0, 1, 0], [1, 1, 1, 1, 1], [0, 1]]
    shares = [fmean(map(any, combinations(values, k))) for values in by_item if len(values) >= k]
    assert pass_at_k(by_item, k) == pytest.approx(fmean(shares))
