import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import log_loss

from tests.helpers import random_problem


@given(
    st.integers(0, 1000),
    st.integers(2, 5),
    st.sampled_from([0.1, 10.0, math.inf]),
    st.booleans(),
)
def test_gradient_matches_finite_differences(seed, classes, sigma2, with_mean):
    problem = random_problem(seed, classes, sigma2, with_mean, weighted=True)
    weights = np.random.default_rng(seed).normal(size=problem.shape)
    differences = np.zeros(problem.shape)
    for place in np.ndindex(problem.shape):
        nudge = np.zeros(problem.shape)
        nudge[place] = 1e-5
        differences[place] = (
            problem.value(weights + nudge) - problem.value(weights - nudge)
        ) / 2e-5
    np.testing.assert_allclose(problem.gradient(weights), differences, atol=1e-5)


def test_value_is_the_summed_log_loss_and_the_penalty():
    problem = random_problem(0, sigma2=4.0)
    weights = np.random.default_rng(1).normal(size=problem.shape)
    powers = np.exp(problem.design.toarray() @ weights)
    loss = log_loss(problem.labels, powers / powers.sum(axis=1, keepdims=True), normalize=False)
    assert problem.value(weights) == pytest.approx(loss + ((weights - problem.mean) ** 2).sum() / 8)


def test_huge_scores_stay_finite():
    problem = random_problem(0)
    weights = 1e6 * np.random.default_rng(0).normal(size=problem.shape)
    assert np.isfinite(problem.value(weights))
    assert np.isfinite(problem.gradient(weights)).all()
