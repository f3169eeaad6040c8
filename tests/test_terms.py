"""Each term has its own prior scale, and the solvers reach the optimum of the stated objective."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from scipy import linalg, optimize, special

from maxent_core import Config
from maxent_core.features.terms import Scaling
from maxent_core.problem.prepared import Prepared
from maxent_core.solvers import SOLVERS
from maxent_core.solvers.objective import Problem
from tests.helpers import training_only


@pytest.fixture(scope="module")
def prepared():
    rng = np.random.default_rng(0)
    data = training_only(
        rng.choice(list("abc"), 40),
        text=[" ".join(rng.choice(["ab", "ba", "cab", "c"], 3)) for _ in range(40)],
        size=rng.normal(size=40),
        kind=rng.choice(list("pq"), 40),
    )
    return Prepared(data, Config.preset("accurate", word_ngrams="1", char_ngrams="2", knots=3))


def test_words_and_characters_are_two_terms_and_the_terms_tile_x(prepared):
    terms = list(Scaling.uniform(prepared.features, 1.0).terms)
    assert [term.name for term in terms] == ["(words)", "(characters)", "size", "kind", "(bias)"]
    names = prepared.features.names()
    assert names[terms[0].span] == ["ab", "ba", "c", "cab"]
    assert [name for term in terms for name in names[term.span]] == names


@pytest.mark.parametrize("solver", ["lbfgs", "cg", "dual"])
def test_per_term_scales_reach_scipys_optimum(prepared, solver):
    rng = np.random.default_rng(1)
    scales = [3.0, 0.4, np.tril(rng.normal(size=(3, 3))) + 2 * np.eye(3), 0.1, 5.0]
    scaling, features = Scaling(prepared.features, scales), prepared.designs["train"].toarray()
    labels, mean = prepared.labels["train"], rng.normal(size=(features.shape[1], 3))
    root = linalg.block_diag(*(np.dot(t.scale, np.eye(t.size)) for t in scaling.terms))
    precision = np.linalg.inv(root @ root.T)

    def stated(flat):
        weights = flat.reshape(mean.shape)
        logs = special.log_softmax(features @ weights, axis=1)
        pull = precision @ (weights - mean)
        value = -logs[np.arange(40), labels].sum() + np.vdot(weights - mean, pull) / 2
        return value, (features.T @ (np.exp(logs) - np.eye(3)[labels]) + pull).ravel()

    optimum = optimize.minimize(stated, mean.ravel(), jac=True, method="BFGS", tol=1e-9)
    design = scaling.design(prepared.train.inputs)
    problem = Problem(design, labels, np.ones(40), 3, 1.0, scaling.scaled(mean))
    *_, last = islice(SOLVERS[solver].steps(problem, None, Config(tol=1e-12)), 400)
    np.testing.assert_allclose(scaling.weights(last.weights).ravel(), optimum.x, atol=1e-4)
    assert last.objective == pytest.approx(optimum.fun, rel=1e-7)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_scaled_design_is_x_times_the_scales_with_repeats_and_blanks(dtype):
    rng = np.random.default_rng(2)
    sizes = rng.choice([np.nan, -0.0, 0.0, 1.0, 2.5, 7.0, 9.0], 60)
    data = training_only(rng.choice(list("ab"), 60), size=sizes, other=rng.normal(size=60))
    features = Prepared(data, Config(knots=3, sigma2=1)).features
    directions = rng.normal(size=(features.blocks[0].width, 2))
    design = Scaling(features, [directions, 0.5, 3.0]).design(data.inputs, dtype=dtype)
    root = linalg.block_diag(directions, 0.5 * np.eye(features.blocks[1].width), 3.0)
    expected = features.transform(data.inputs).toarray() @ root
    assert design.dense.dtype == dtype
    np.testing.assert_allclose(design.toarray(), expected, atol=1e-5)


@pytest.mark.parametrize("has_text", [True, False])
@pytest.mark.parametrize("shift", [0.0, 0.1])
def test_two_classes_score_as_xw_whether_or_not_their_weights_mirror(prepared, has_text, shift):
    design = prepared.designs["train"].astype(float)
    design = design if has_text else replace(design, sparse=design.sparse[:, :0])
    weights = np.outer(np.random.default_rng(3).normal(size=design.width), [1, -1])
    weights[-1, 1] += shift
    np.testing.assert_allclose(design.scores(weights), design.toarray() @ weights)
