"""Variances, knots and surfaces that are learned from the rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats
from scipy.sparse import csr_array

from maxent_core import Config, InputError, MaxEntClassifier, load_dataset, load_model, train
from maxent_core.base import limits
from maxent_core.experiments import contenders, knot_study, sweep
from maxent_core.features.categorical import CategoryBlock
from maxent_core.features.design import Design
from maxent_core.model.file import save_model
from maxent_core.smoothing import evidence, learning
from maxent_core.smoothing.smoothness import Group
from maxent_core.solvers.curvature import Curvature
from maxent_core.stats.quadratic import discoveries
from tests.helpers import ACCURATE, maxent, training_only

AUTO = Config.preset("auto")


def simulated(seed, log_odds, rows=1500, numbers="xyz", **others):
    rng = np.random.default_rng(seed)
    columns = {name: rng.uniform(-1, 1, rows) for name in numbers}
    columns |= {name: rng.choice(values, rows) for name, values in others.items()}
    is_yes = rng.random(rows) < special.expit(log_odds(pd.DataFrame(columns)))
    return training_only(np.where(is_yes, "yes", "no"), **columns)


def pairs_of(model):
    return [block.title for block in model.features.blocks if len(block.inputs_used) == 2]


def laplace_evidence(features, labels, variances):
    """With the whole Hessian, and SciPy's fit."""
    classes = labels.max() + 1
    scaled, targets = features * np.sqrt(variances), np.eye(classes)[labels]

    def objective(flat):
        logs = special.log_softmax(scaled @ flat.reshape(-1, classes), axis=1)
        gradient = (scaled.T @ (np.exp(logs) - targets)).ravel() + flat
        return flat @ flat / 2 - np.vdot(logs, targets), gradient

    start = np.zeros(scaled.shape[1] * classes)
    best = optimize.minimize(objective, start, jac=True, method="BFGS", tol=1e-9)
    p = special.softmax(scaled @ best.x.reshape(-1, classes), axis=1)
    spread = p[:, :, None] * (np.eye(classes) - p[:, None, :])
    hessian = np.einsum("ij,ik,icd->jckd", scaled, scaled, spread, optimize=True)
    hessian = hessian.reshape(len(start), -1) + np.eye(len(start))
    return -best.fun - np.linalg.slogdet(hessian)[1] / 2


@pytest.mark.slow
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(("count", "strength"), [(900, 1), (200, 8)], ids=["noisy", "clear"])
def test_the_updates_end_at_the_maximum_of_the_laplace_evidence(
    classes, count, strength, monkeypatch
):
    monkeypatch.setattr(evidence, "_PULL_TO_KIND", 0)
    monkeypatch.setattr(evidence, "_skew_share", lambda overall: 1)
    rng = np.random.default_rng(3)
    first, second = rng.integers(0, 6, (2, count))
    scores = (
        0.7 * rng.normal(size=(6, classes))[first] + 0.25 * rng.normal(size=(6, classes))[second]
    )
    labels = (strength * scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    data = training_only(labels.astype(str), a=first.astype(str), b=second.astype(str))
    groups = {CategoryBlock.fit(data.inputs, c, True): (Group("category", None, 1),) for c in "ab"}
    rows = evidence.Rows(data, labels, np.ones(count), classes)

    def settled(**how):
        prior = evidence.update_variances(evidence.TablePrior(groups), rows, 12, **how)
        return np.array([group.variance for [group] in prior.groups.values()])

    features = np.column_stack([np.eye(6)[first], np.eye(6)[second], np.ones(count)])

    def loss(logs):
        variances = np.append(np.repeat(np.exp(logs), 6), evidence.BIAS_SCALE**2)
        return -laplace_evidence(features, labels, variances)

    best = optimize.minimize(
        loss, [-1, -1], method="Nelder-Mead", options={"xatol": 0.01, "fatol": 1e-3}
    )
    ours, unskewed = settled(), settled(for_screening=True)
    shortfall, unskewed_shortfall = (loss(np.log(own)) - best.fun for own in (ours, unskewed))
    # A Hessian for each class is exact for two, and close for more unless they are told apart well.
    if classes == 2 or strength == 1:
        np.testing.assert_allclose(ours, np.exp(best.x), rtol=0.02, atol=0.003)
        assert shortfall < 0.002 < 1 < loss([0, 0]) - best.fun
    assert shortfall < unskewed_shortfall / 10


def test_a_curve_gets_as_many_knots_as_it_needs():
    data = simulated(0, lambda c: 3 * (abs(c.x - 0.3) < 0.04) + 2 * c.y, 6000)
    fit = train(data, AUTO)
    sizes = {name: block.size for name, block in fit.model.features.numbers.items()}
    assert sizes == {"x": 64, "y": 13, "z": 13}
    spike = fit.model.predict(pd.DataFrame({"x": [0.3, 0.5], "y": 0, "z": 0})).probabilities[:, 1]
    np.testing.assert_allclose(spike, [0.95, 0.5], atol=0.08)
    assert fit.report.variances[-1]["z"] < fit.report.variances[-1]["y"] / 30


@pytest.mark.parametrize("seed", [0, 1, 42])
def test_a_long_table_simulated_from_a_usual_seed_gets_its_true_variances(seed):
    """Its first column must not steer the sample of rows that the Hessian is estimated from."""
    data = simulated(seed, lambda c: 2 * c.x + 2 * c.y, 20_000)
    variances = train(data, AUTO, curves=False).report.variances[-1]
    # Each of the two classes has half of the log odds, and the prior allows for both.
    assert [variances["x"], variances["y"]] == pytest.approx([2 / 3, 2 / 3], rel=0.2)
    assert variances["z"] < 0.01


def test_the_pairs_that_earn_a_surface_get_one_categories_too():
    data = simulated(1, lambda c: 4 * c.x * c.y + 2 * c.z * (c.kind == "p"), kind=list("pqr"))
    assert set(pairs_of(train(data, AUTO).model)) == {"x*y", "z*kind"}
    assert pairs_of(train(data, AUTO.replace(interaction="kind * x")).model) == ["x*kind"]
    assert pairs_of(train(data, AUTO.replace(column=["x=bucket"])).model) == ["z*kind"]
    for changes in ({"interaction": "none"}, {"continuous": "bucket"}, {"variances": "single"}):
        assert pairs_of(train(data, AUTO.replace(**changes)).model) == []


@pytest.mark.slow
def test_a_sum_of_curves_seldom_gets_a_surface():
    models = (train(simulated(s, lambda c: c.x + c.y**2, 400), AUTO).model for s in range(20))
    assert sum(bool(pairs_of(model)) for model in models) <= 4


def test_discoveries_are_benjamini_and_hochbergs():
    p_values = np.random.default_rng(0).random(50) ** 4
    expected = stats.false_discovery_control(p_values) <= 0.1
    np.testing.assert_array_equal(discoveries(p_values, 0.1), expected)


@pytest.mark.slow
def test_a_comparison_of_treatments_finds_no_pairs():
    data = simulated(0, lambda c: c.x, 50)
    plans = [knot_study.plan(data, AUTO), sweep.plan(AUTO, {"continuous": "moment,spline"})]
    configs = [
        *(cell.config for plan in plans for cell in plan.cells),
        *knot_study.treatments(AUTO, "x").values(),
        *contenders.parse(AUTO, ["continuous=moment", "continuous=spline"]).values(),
    ]
    assert {(c.interaction, c.variances) for c in configs} == {((), "learned")}
    said = maxent("compare", "rings", "--treatments", "--sigma2", 10, "--folds", 4).out
    assert "4 folds" in said
    assert "spline is better than moment" in said


def test_typed_knots_and_a_fixed_k_are_kept_and_still_learned():
    data = simulated(2, lambda c: 4 * np.abs(c.x - 0.5) + c.y)
    fit = train(data, AUTO.replace(knots=5, column=["x=-1,0.4,0.5,0.6,1"]))
    blocks = fit.model.features.numbers
    np.testing.assert_allclose(blocks["x"].knots(), [-1, 0.4, 0.5, 0.6, 1])
    assert blocks["y"].size == 5
    made = fit.model.predict(pd.DataFrame({"x": [-0.5, 0.5], "y": 0, "z": 0})).probabilities[:, 1]
    np.testing.assert_allclose(made, special.expit([4, 0]), atol=0.08)


def test_a_weighted_row_equals_a_repeated_one():
    data = simulated(4, lambda c: 5 * c.x * c.y + c.z, 300, kind=list("pq"))
    counts = np.random.default_rng(0).integers(1, 4, 300)
    weighted = train(replace(data, counts=counts.astype(float)), AUTO).model
    repeated = train(data.subset(np.repeat(np.arange(300), counts)), AUTO).model
    assert pairs_of(weighted) == pairs_of(repeated) != []
    made = [model.predict(data.inputs).probabilities for model in (weighted, repeated)]
    np.testing.assert_allclose(*made, atol=0.01)


def test_test_and_dev_rows_have_no_say():
    data = load_dataset("moons")
    blind = train(data.subset(data.rows("train")), AUTO).model
    np.testing.assert_array_equal(train(data, AUTO).model.weights, blind.weights)


@pytest.mark.parametrize("solver", ["auto", "cg", "dual"])
def test_the_reported_figures_are_the_saved_models(tmp_path, solver):
    data = load_dataset("tickets")
    fit = train(data, AUTO.replace(solver=solver, interaction="hour*plan", prior_mean="tfidf"))
    save_model(fit.model, tmp_path / "m")
    model, test = load_model(tmp_path / "m"), data.subset(data.rows("test"))
    made = model.predict(test.inputs)
    own = made.probabilities[np.arange(len(test)), np.searchsorted(model.classes, test.labels)]
    assert fit.report.metrics["test"].log_loss == pytest.approx(-np.log(own).mean(), rel=1e-4)
    assert (fit.report.stop, pairs_of(model)) == ("converged", ["hour*plan"])


@pytest.mark.slow
def test_auto_is_the_default_unless_a_sigma2_is_given(calls):
    def preset(*flags):
        return maxent("train", "moons", *flags, "--json").json["config"]["preset"]

    assert [preset(), preset("--sigma2", 3), preset("--sigma2", "auto")] == [
        "auto",
        *["accurate"] * 2,
    ]
    moons = load_dataset("moons")
    assert MaxEntClassifier().fit(moons.inputs, moons.labels).report_.variances
    assert not MaxEntClassifier(sigma2=3).fit(moons.inputs, moons.labels).report_.variances
    assert {c.config.variances for c in sweep.plan(AUTO, {"sigma2": "1,2"}).cells} == {"single"}
    for data, config in ((calls, AUTO), (moons, AUTO.replace(variances="single"))):
        np.testing.assert_array_equal(
            train(data, config).model.weights, train(data, ACCURATE).model.weights
        )


def test_the_classic_solvers_take_one_sigma2_and_say_so():
    result = maxent(
        "train", "moons", "--solver", "gis", "--continuous", "bucket", "--max-passes", 5, "--json"
    ).json
    assert result["variances"] is None
    assert any("--variances has no effect" in notice for notice in result["notices"])
    with pytest.raises(InputError, match="finite σ²"):
        train(load_dataset("tickets"), AUTO.replace(sigma2="inf"))


def test_wide_and_long_tables_degrade_with_a_notice(monkeypatch):
    monkeypatch.setattr(learning, "_MOST_COLUMNS", 100)
    monkeypatch.setattr(learning, "_MOST_ROWS", 300)
    data = simulated(0, lambda c: 5 * c.n0, 500, [f"n{n}" for n in range(60)])
    report = train(data, AUTO).report
    said = " ".join(report.notices)
    assert all(words in said for words in ("straight line", "50 strongest", "from 300 of its 500"))
    assert max(report.variances[-1], key=report.variances[-1].get) == "n0"


def test_surfaces_stay_within_the_limit_on_a_matrix(monkeypatch):
    monkeypatch.setattr(limits, "MATRIX_CELLS", replace(limits.MATRIX_CELLS, most=20_000 * 48))
    fit = train(simulated(0, lambda c: 4 * (c.x * c.y + c.y * c.z + c.x * c.z)), AUTO)
    assert fit.model.features.width <= 48
    assert any("3 pairs of columns seemed to act together" in n for n in fit.report.notices)


@pytest.mark.parametrize(
    "config",
    [AUTO, Config(), AUTO.replace(continuous="moment")],
    ids=["auto", "accurate", "moment"],
)
def test_awkward_columns_give_a_finite_model(config):
    rng = np.random.default_rng(0)
    order = rng.permutation(200)
    data = training_only(
        np.where(order < 100, "a", "b"),
        tiny=order * 1e-320,
        huge=np.where(order % 2, 1.7e308, -1.7e308) / (1 + order % 7),
        blank=np.full(200, np.nan),
        constant=np.ones(200),
        once=np.where(order == 0, 1.0, np.nan),
        many=[f"v{n % 90}" for n in order],
        same=["s"] * 200,
    )
    fit = train(data, config.replace(interaction="all"))
    assert np.isfinite(fit.model.weights).all()
    assert np.mean(fit.model.predict(data.inputs).labels == data.labels) > 0.95


@pytest.mark.parametrize("shape", [(30, 80), (80, 30)], ids=["short", "tall"])
def test_a_hessian_gives_what_its_plain_inverse_does(shape):
    rng = np.random.default_rng(0)
    features, probabilities = rng.normal(size=shape), rng.dirichlet([1, 1], shape[0])
    curvature = Curvature(Design(csr_array((shape[0], 0)), features), np.ones(shape[0]), 1000)
    curvature.refresh(probabilities)

    def hessian(first):
        return features.T * (2 * first * (1 - first)) @ features + np.eye(shape[1])

    def log_size(step):
        odds = special.logit(probabilities[:, 0]) + 2 * features @ step
        return np.linalg.slogdet(hessian(special.expit(odds)))[1] / 2

    inverse = np.linalg.inv(hessian(probabilities[:, 0]))
    slope = optimize.approx_fprime(np.zeros(shape[1]), log_size, 1e-7)
    np.testing.assert_allclose(curvature.skew(probabilities)[:, 0], inverse @ slope / -2, atol=1e-5)
    np.testing.assert_allclose(curvature.freedom()[:, 0], 1 - inverse.diagonal())
    curvature.release_rows()
    np.testing.assert_allclose(curvature.covariances(slice(3, 9))[0], inverse[3:9, 3:9])


@pytest.mark.parametrize(("classes", "closely"), [(5, False), (5, True), (2, True)])
def test_a_hessian_sampled_from_many_rows_misses_no_direction(classes, closely):
    rng, rows, columns = np.random.default_rng(0), 40_000, 300
    features = rng.normal(size=(rows, columns))
    probabilities = rng.dirichlet(np.full(classes, 20), rows)
    curvature = Curvature(Design(csr_array((rows, 0)), features), np.ones(rows), 200)
    curvature.refresh(probabilities, closely)

    own = probabilities[:, 0] * (1 - probabilities[:, 0]) * classes / (classes - 1)
    hessian = features.T * own @ features + np.eye(columns)
    stretches = np.linalg.eigvals(curvature.covariances(slice(0, columns))[0] @ hessian).real
    assert 0.3 < stretches.min() < stretches.max() < 6
