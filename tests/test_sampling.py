"""Intervals and paired tests hold their stated rates, whatever the groups and the weights."""

from itertools import product

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from maxent_core.stats.sampling import Sampling
from maxent_core.stats.significance import sign_flip_test

TRIALS = 1000
# The number of groups, their size, and whether sizes and weights vary.
DESIGNS = {
    "independent rows": (300, 1, False, False),
    "weights": (300, 1, False, True),
    "twenty groups": (20, 25, False, False),
    "uneven groups with weights": (60, 8, True, True),
}


def samples(design):
    """Each with a noise for every row, most of which its group shares."""
    count, size, is_uneven, is_weighted = DESIGNS[design]
    rng = np.random.default_rng(0)
    for _ in range(TRIALS):
        sizes = rng.geometric(1 / size, count) if is_uneven else np.full(count, size)
        groups = np.repeat(np.arange(count), sizes)
        weights = 1500 * rng.lognormal(0, 0.6 * is_weighted, len(groups))

        def noise(groups=groups):
            return 0.8 * rng.normal(size=count)[groups] + 0.6 * rng.normal(size=len(groups))

        yield Sampling(weights, groups), noise


def covers(estimates, truth):
    return np.mean([own.low <= truth <= own.high for own in estimates if own])


@pytest.mark.slow
@pytest.mark.parametrize("design", DESIGNS)
def test_intervals_hold_the_truth_in_about_95_of_100_samples(design):
    shares, means, areas = [], [], []
    for sampling, noise in samples(design):
        shares.append(sampling.share(noise() < stats.norm.ppf(0.75)))
        means.append(sampling.mean(expit(noise())))
        is_positive = noise() > 0
        areas.append(sampling.auc(is_positive, noise() + is_positive))
    rates = covers(shares, 0.75), covers(means, 0.5), covers(areas, stats.norm.cdf(0.5**0.5))
    assert rates == pytest.approx([0.95] * 3, abs=0.03)


@pytest.mark.slow
@pytest.mark.parametrize("design", DESIGNS)
def test_equal_models_differ_in_about_5_of_100_samples(design):
    found = [
        sampling.difference((noise() < 0.5).astype(int) - (noise() < 0.5))
        for sampling, noise in samples(design)
    ]
    assert np.mean([own.p_value < 0.05 for own in found]) == pytest.approx(0.05, abs=0.03)
    assert covers(found, 0) == pytest.approx(0.95, abs=0.03)


def test_a_row_to_each_group_and_equal_weights_give_the_textbook_results():
    marked = np.arange(40) < 31
    sampling = Sampling(np.full(40, 7.0), np.arange(40)[::-1])
    wilson = stats.binomtest(31, 40).proportion_ci(method="wilson")
    assert sampling.share(marked).interval == pytest.approx(tuple(wilson))
    assert sampling.difference(2 * marked - 1).p_value == pytest.approx(
        stats.binomtest(31, 40).pvalue
    )


@pytest.mark.parametrize("totals", [[3, -1, 2, 2, 5, -1, 4, 1, 2], [1] * 9 + [-1], [0.3, -0.7, 0]])
def test_flipping_signs_matches_trying_every_flip(totals):
    totals = np.array(totals, float)
    sums = np.array(list(product((-1, 1), repeat=len(totals)))) @ totals
    assert sign_flip_test(totals) == pytest.approx(np.mean(abs(sums) >= abs(totals.sum()) - 1e-9))


def test_the_weighted_auc_is_scikit_learns():
    rng = np.random.default_rng(0)
    is_positive, weights = rng.random(200) < 0.3, rng.random(200)
    scores = (is_positive + rng.normal(size=200)).round(1)
    expected = roc_auc_score(is_positive, scores, sample_weight=weights)
    assert Sampling(weights).auc(is_positive, scores).value == pytest.approx(expected)
