"""Curves that must rise or fall."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special

from maxent_core import Config, MaxEntClassifier, load_dataset, train
from maxent_core.export.packing import standalone_predictor
from tests.helpers import maxent
from tests.test_learning import AUTO, pairs_of, simulated

# Equal rows can differ in the last bit, by their place in a batch.
ROUNDING = 1e-15


def wavy(columns):
    return (
        1.5 * np.sin(6 * columns.x)
        + columns.x
        + 4 * columns.x * columns.y
        + 3 * columns.y * columns.z
    )


def along(model, row, column, values):
    rows = pd.DataFrame([row] * len(values)).assign(**{column: values})
    return model.predict(rows).probabilities[:, -1]


@pytest.mark.parametrize(
    "config",
    [
        AUTO,
        Config(),
        AUTO.replace(continuous="bucket"),
        Config(continuous="moment", sigma2="inf"),
        AUTO.replace(column=["x=-1,0,0.1,1"], early_stopping=True),
    ],
    ids=["auto", "accurate", "bucket", "moment", "typed"],
)
def test_the_probability_never_falls_for_any_row(config):
    data = simulated(0, wavy)
    model = train(data, config.replace(rising="x", falling="z")).model
    assert not {"x", "z"} & {column for pair in pairs_of(model) for column in pair.split("*")}
    values = np.linspace(-1.1, 1.1, 5001)
    for row in data.inputs.head(3).to_dict("records"):
        assert np.diff(rising := along(model, row, "x", values)).min() >= -ROUNDING
        assert rising[-1] > rising[0] + 0.1
        assert np.diff(along(model, row, "z", values)).max() <= ROUNDING


@pytest.mark.slow
def test_it_holds_beside_text_and_in_the_exported_predictor():
    data = load_dataset("tickets")
    row, hours = data.inputs.iloc[0].to_dict(), np.linspace(0, 24, 400)
    assert np.diff(along(train(data, AUTO).model, row, "hour", hours)).min() < 0
    model = train(data, AUTO.replace(falling="hour", target_class="routine")).model
    exec(standalone_predictor(model), predictor := {})
    urgent = [predictor["predict"](row | {"hour": h})["probabilities"]["urgent"] for h in hours]
    assert np.diff(urgent).min() >= 0
    np.testing.assert_allclose(urgent, along(model, row, "hour", hours), atol=1e-6)


def test_the_fit_is_scipys_constrained_optimum():
    data = simulated(1, wavy, 300)
    fit = train(data, Config(sigma2=5, knots=6, rising="x"))
    features = fit.model.features
    design, block = features.transform(data.inputs).toarray(), features.numbers["x"]
    signs = np.where(data.labels == "yes", 1, -1)
    steps = np.diff(block.basis(np.linspace(1, 2, 400)), axis=0)

    def objective(difference):
        return (
            -special.log_expit(signs * (design @ difference)).sum() + difference @ difference / 20
        )

    rising = {"type": "ineq", "fun": lambda difference: steps @ difference[features.spans[block]]}
    best = optimize.minimize(
        objective, np.zeros(features.width), constraints=rising, tol=1e-9, options={"maxiter": 500}
    )
    free = train(data, Config(sigma2=5, knots=6)).report.objective
    # Ours rules out dips between the points of SciPy's grid too.
    assert free + 5 < best.fun <= fit.report.objective < best.fun * 1.002


def test_the_estimators_last_class_rises():
    data = simulated(0, wavy)
    model = MaxEntClassifier(rising=[0]).fit(
        data.inputs.to_numpy(), np.where(data.labels == "yes", 10, 9)
    )
    chances = model.predict_proba(np.outer(np.linspace(-1, 1, 50), [1, 0, 0]))[:, 1]
    assert np.diff(chances).min() >= 0
    assert np.ptp(chances) > 0.1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("wine --rising alcohol", "only with two classes"),
        ("moons --rising w", "not a number column"),
        ("moons --rising x --falling x", "both rise and fall"),
        ("moons --rising x --class nope", "no class"),
        ("moons --rising x --interaction x*y", "can't be in the pair"),
        ("moons --rising x --preset paper", "--solver lbfgs"),
    ],
)
def test_what_can_not_rise_is_refused(flags, cause):
    refused = maxent("train", *flags.split())
    assert (refused.code, cause in refused.err) == (2, True)


def test_a_direction_that_the_rows_contradict_is_named():
    data = simulated(0, lambda c: 2 * c.x + 2 * c.y, 500)
    first, second = train(data, AUTO.replace(rising="x", falling="y")).report.notices
    assert first.startswith('The chance of "yes" is made to rise with "x". For the other class')
    assert "The rows show the opposite" in second
