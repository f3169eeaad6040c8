import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, sparse, special
from sklearn.linear_model import LogisticRegression

from maxent_core import Config
from maxent_core.features.design import Design
from maxent_core.solvers import SOLVERS, dual_kernels, kernels, sga_kernels
from maxent_core.solvers.compiling import make_ready
from maxent_core.solvers.dual_twins import Twins
from maxent_core.solvers.objective import Problem
from tests.helpers import random_problem

# Passes, and how near the weights must then be. The slow ones converge like 1/t at best.
EFFORT = {
    "lbfgs": (300, 1e-7),
    "cg": (500, 1e-7),
    "dual": (300, 1e-5),
    "gis": (12000, 1e-4),
    "sga": (3000, 0.02),
}


def solve(name, problem, start=None, tol=1e-12):
    steps = SOLVERS[name].steps(problem, start, Config(solver=name, tol=tol))
    *_, last = islice(steps, EFFORT[name][0])
    return last.weights


def scipy_optimum(problem):
    def value_and_gradient(flat):
        weights = flat.reshape(problem.shape)
        return problem.value(weights), problem.gradient(weights).ravel()

    start = np.zeros(problem.shape).ravel()
    near = optimize.minimize(value_and_gradient, start, jac=True, method="L-BFGS-B").x
    return optimize.root(lambda flat: value_and_gradient(flat)[1], near, tol=1e-13).x.reshape(
        problem.shape
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", SOLVERS)
@pytest.mark.parametrize(("classes", "with_mean"), [(2, True), (3, False), (11, True)])
def test_every_solver_reaches_the_same_optimum(name, classes, with_mean):
    problem = random_problem(classes, classes, with_mean=with_mean, weighted=True)
    start = np.random.default_rng(0).normal(size=problem.shape)
    optimum, weights = scipy_optimum(problem), solve(name, problem, start)
    np.testing.assert_allclose(weights, optimum, atol=EFFORT[name][1])
    assert problem.value(weights) == pytest.approx(problem.value(optimum), rel=1e-4)


def test_equal_rows_with_different_labels_do_not_slow_the_dual_down():
    rng = np.random.default_rng(0)
    distinct = Design(sparse.csr_array(rng.poisson(0.3, (20, 200)) / 8), np.full((20, 1), 0.2))
    design, labels = distinct.rows(rng.integers(0, 20, 60)), rng.integers(0, 3, 60)
    problem = Problem(design, labels, rng.uniform(0.5, 2, 60), 3, 1e4)
    *_, last = islice(SOLVERS["dual"].steps(problem, None, Config(tol=1e-12)), 10)
    best = problem.value(solve("lbfgs", problem))
    assert problem.value(last.weights) == pytest.approx(best, rel=1e-4)
    assert last.gap < 1e-4 * best


def test_rows_that_differ_by_less_than_rounding_are_no_twins():
    rows = sparse.csr_array(np.array([[1e12, 0], [1e12, 1], [1e12, 0]], np.float32))
    twins = Twins(Design(rows, np.ones((3, 1), np.float32)), np.ones(3))
    assert (twins.leaders.tolist(), twins.weights.tolist()) == ([0, 1], [2, 1, 0])


@pytest.mark.parametrize("classes", [2, 4])
def test_with_a_zero_mean_the_optimum_is_scikit_learns(classes):
    problem = random_problem(5, classes, sigma2=3.0, with_mean=False)
    features = problem.design.toarray()
    strength = problem.sigma2 * (2 if classes == 2 else 1)
    peer = LogisticRegression(C=strength, fit_intercept=False, solver="newton-cholesky", tol=1e-14)
    expected = peer.fit(features, problem.labels).predict_proba(features)
    ours = special.softmax(features @ solve("lbfgs", problem), axis=1)
    np.testing.assert_allclose(ours, expected, atol=1e-8)


@pytest.mark.parametrize("name", ["dual", "lbfgs", "cg", "gis"])
@pytest.mark.parametrize("sigma2", [0.01, 1.0, 100.0])
def test_the_gap_never_understates_the_distance_to_the_optimum(name, sigma2):
    problem = random_problem(2, 5, sigma2, weighted=True)
    best = problem.value(scipy_optimum(problem))
    steps = islice(SOLVERS[name].steps(problem, None, Config()), 40)
    checked = [(problem.value(s.weights.astype(float)), s.objective, s.gap) for s in steps if s.gap]
    assert checked
    for value, reported, gap in checked:
        assert reported == pytest.approx(value, rel=1e-4)
        assert value - best <= gap + 1e-6 * best


@given(
    st.integers(0, 10_000), st.sampled_from([1e-6, 0.1, 30.0, 1e4]), st.sampled_from([0.1, 3, 40])
)
def test_a_dual_update_solves_its_equation(seed, q, spread):
    rng = np.random.default_rng(seed)
    scores = spread * rng.normal(size=16)
    targets = scores + q * rng.dirichlet(np.full(16, 0.1))

    def shares(mu):
        return special.wrightomega(targets - mu + np.log(q)) / q

    mu = optimize.brentq(lambda mu: shares(mu).sum() - 1, targets.max() - q - 1, targets.max() + 10)
    found, scratch = np.empty(16), (np.empty(17, np.uint32), np.empty(16))
    dual_kernels.best_response(targets, q, special.logsumexp(scores), 1e-7, *scratch, found)
    np.testing.assert_allclose(found, shares(mu), atol=1e-6)


def test_the_single_precision_softmax_matches_scipy():
    scores = np.linspace(-100, 30, 400, dtype=np.float32)
    probabilities = np.empty_like(scores)
    total = kernels.softmax_into(scores, probabilities)
    assert total == pytest.approx(special.logsumexp(scores.astype(float)), abs=1e-5)
    np.testing.assert_allclose(probabilities, special.softmax(scores.astype(float)), 2e-5, 1e-17)


def test_a_pass_of_sga_equals_the_plain_updates():
    problem = random_problem(3)
    config = Config(solver="sga", early_stopping=True, tol=1e-9, seed=4)
    *_, step = islice(SOLVERS["sga"].steps(problem, None, config), 2)
    features, weights = problem.design.toarray(), np.zeros(problem.shape)
    for i in np.random.default_rng(4).permutation(len(features)):
        residual = np.eye(3)[problem.labels[i]] - special.softmax(features[i] @ weights)
        weights += 0.1 * np.outer(features[i], residual)
        weights = problem.mean + (weights - problem.mean) / (
            1 + 0.1 / (len(features) * problem.sigma2)
        )
    np.testing.assert_allclose(step.weights, weights, atol=1e-10)


@pytest.mark.parametrize(("name", "loops"), [("dual", dual_kernels), ("sga", sga_kernels)])
def test_python_goes_on_while_a_compiled_loop_runs(name, loops):
    """With no forced switches, this thread can wake during the sweep only if that frees the GIL."""
    rng = np.random.default_rng(0)
    rows = sparse.random_array((20_000, 500), density=0.05, format="csr", rng=rng)
    labels = rng.integers(0, 50, 20_000)
    problem = Problem(Design(rows, np.ones((20_000, 1))), labels, np.ones(20_000), 50, 1.0)
    make_ready(config := Config(solver=name))
    sweep, state, seen = loops.sweep, ["outside"], set()

    def marked(*arguments):
        state[0] = "inside"
        sweep(*arguments)
        state[0] = "outside"

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        with mock.patch.object(loops, "sweep", marked), ThreadPoolExecutor(1) as pool:
            solving = pool.submit(list, islice(SOLVERS[name].steps(problem, None, config), 4))
            while not solving.done():
                seen.add(state[0])
                time.sleep(1e-4)
    finally:
        sys.setswitchinterval(interval)
    assert len(solving.result()) == 4
    assert "inside" in seen
