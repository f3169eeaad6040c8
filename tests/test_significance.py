"""The verdicts, against SciPy and in seeded simulations where no setting is truly better."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from maxent_core.experiments.cross_validation import compare_on_folds
from maxent_core.experiments.learning_curve import compare_on_draws
from maxent_core.experiments.verdicts import verdict
from maxent_core.stats.sampling import Sampling
from maxent_core.stats.significance import compare_repeats, holm, sign_test
from tests.helpers import compare_rows

TRIALS = 1000
# 5%, and two standard errors of the simulation.
AT_MOST = 0.05 + 2 * (0.05 * 0.95 / TRIALS) ** 0.5


def claims_a_winner(difference, adjusted=None):
    sentence = verdict("A", "B", difference, adjusted)
    return "is better than" in sentence or "is worse than" in sentence


def as_run(correct, folds=None):
    metrics = SimpleNamespace(accuracy=correct.mean())
    outcomes = SimpleNamespace(correct=correct, sampling=Sampling.plain(len(correct)))
    report = SimpleNamespace(metrics={"test": metrics}, scored={"test": outcomes})
    return SimpleNamespace(report=report, draw=SimpleNamespace(folds=folds))


def examples(rng, rows, second_signal=0.6):
    labels = rng.permutation(rows) % 2
    return rng.normal(size=(rows, 2, 4)) + labels[:, None, None] * np.array(
        [[0.6], [second_signal]]
    ), labels


def right_by_setting(train, test):
    """Two nearest-centroid learners, each on its own columns."""
    zero, one = (train[0][train[1] == label].mean(axis=0) for label in (0, 1))
    predicted = ((test[0] - (zero + one) / 2) * (one - zero)).sum(axis=2) > 0
    return (predicted == test[1][:, None]).T


def cross_validated(rng, second_signal=0.6):
    features, labels = examples(rng, 150, second_signal)
    results = []
    for _ in range(2):
        folds = rng.permutation(150) % 5
        for held in (folds == fold for fold in range(5)):
            results.append(
                right_by_setting((features[~held], labels[~held]), (features[held], labels[held]))
            )
    return [[as_run(result[setting], 5) for result in results] for setting in (0, 1)]


@given(st.integers(0, 500), st.integers(1, 500))
def test_the_sign_test_matches_scipy(wins, losses):
    assert sign_test(wins, losses) == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)


def test_no_disagreement_is_no_evidence():
    assert sign_test(0, 0) == 1
    assert "are level" in verdict("A", "B", compare_rows(np.ones(9, bool), np.ones(9, bool)))


def test_without_overlap_the_t_test_matches_scipy():
    first, second = np.random.default_rng(0).random((2, 10))
    ours, theirs = compare_repeats(first, second), stats.ttest_rel(second, first)
    assert (ours.p_value, ours.low, ours.high) == pytest.approx(
        (theirs.pvalue, *theirs.confidence_interval())
    )


def test_holm_matches_a_hand_worked_case():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


@given(st.integers(0, 30), st.integers(0, 30), st.integers(1, 900))
def test_the_interval_and_the_verdict_agree(wins, losses, ties):
    counts = [wins, losses, ties]
    difference = compare_rows(np.repeat([0, 1, 1], counts), np.repeat([1, 0, 1], counts))
    assert claims_a_winner(difference) == (not difference.low <= 0 <= difference.high)


def test_the_interval_covers_a_true_difference():
    rng = np.random.default_rng(0)
    gains = rng.choice([1, -1, 0], (TRIALS, 500), p=[0.04, 0.02, 0.94])
    found = [compare_rows(row < 0, row > 0) for row in gains]
    assert np.mean([not d.low <= 0.02 <= d.high for d in found]) <= AT_MOST


@pytest.mark.slow
def test_equal_models_seldom_get_a_winner_on_one_split_or_among_many():
    rng = np.random.default_rng(0)
    single, among_many = [], []
    for _ in range(TRIALS):
        first, *others = rng.random((5, 900)) < rng.beta(8, 1, 900)
        differences = [compare_rows(first, other) for other in others]
        single.append(claims_a_winner(differences[0]))
        among_many.append(
            any(map(claims_a_winner, differences, holm([d.p_value for d in differences])))
        )
    assert 0.01 < np.mean(single) <= AT_MOST
    assert 0.01 < np.mean(among_many) <= AT_MOST


def test_equal_settings_seldom_get_a_winner_on_folds():
    rng = np.random.default_rng(0)
    trials = [cross_validated(rng) for _ in range(TRIALS)]
    assert np.mean([claims_a_winner(compare_on_folds(*trial)) for trial in trials]) <= AT_MOST
    # The simulation can tell: a test that ignores the overlap fails it.
    accuracies = (
        [[run.report.metrics["test"].accuracy for run in runs] for runs in trial]
        for trial in trials
    )
    assert np.mean([claims_a_winner(compare_repeats(*pair)) for pair in accuracies]) > 2 * AT_MOST


def test_a_better_setting_is_found_on_folds():
    rng = np.random.default_rng(0)
    assert (
        np.mean([claims_a_winner(compare_on_folds(*cross_validated(rng, 1.5))) for _ in range(50)])
        > 0.8
    )


def test_equal_settings_seldom_get_a_winner_on_learning_curves():
    rng = np.random.default_rng(0)
    claims = []
    for _ in range(TRIALS):
        test = examples(rng, 300)
        draws = [right_by_setting(examples(rng, 10), test) for _ in range(5)]
        claims.append(
            claims_a_winner(compare_on_draws(*([as_run(d[s]) for d in draws] for s in (0, 1))))
        )
    assert np.mean(claims) <= AT_MOST
