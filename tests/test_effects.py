import numpy as np
import pandas as pd
import pytest

from maxent_core import Config, load_dataset, train
from maxent_core.base.paths import app_folder
from maxent_core.data.samples import true_curve
from maxent_core.explain import effects
from sample_data import generate


@pytest.fixture(scope="module")
def known():
    return load_dataset("known_curves")


def effect_of(dataset, column, **settings):
    model = train(dataset, Config(**settings)).model
    rows = dataset.inputs.iloc[dataset.rows("train")]
    return effects.column_effect(model, column, rows), model, rows


def error_in_log_odds(effect):
    truth = generate.TRUE_CURVES[effect.column][2](effect.values)
    return np.std(effect.contribution[:, 1] - effect.contribution[:, 0] - truth)


@pytest.mark.parametrize("column", generate.TRUE_CURVES)
def test_a_known_curve_is_recovered(known, column):
    assert error_in_log_odds(effect_of(known, column)[0]) < 0.2
    truth = true_curve(known, column)
    expected = generate.TRUE_CURVES[column][2](truth.index.to_numpy())
    np.testing.assert_allclose(truth["yes"] - truth["no"], expected, atol=1e-3)


def test_one_weight_misses_the_wave(known):
    moment, spline = (effect_of(known, "wave", continuous=c)[0] for c in ("moment", "spline"))
    assert error_in_log_odds(moment) > 0.8
    assert "turns" in effects.describe_effect(spline, "yes")
    assert "turns" not in effects.describe_effect(moment, "yes")


def test_the_weight_function_at_a_knot_is_that_knots_weight(known):
    effect, model, _ = effect_of(known, "hump")
    weights = model.weights[model.features.spans[model.features.numbers["hump"]]]
    np.testing.assert_allclose(
        effect.weight[np.searchsorted(effect.values, effect.knots)], weights, atol=1e-9
    )


def test_the_effect_on_probabilities_is_the_mean_prediction():
    tickets = load_dataset("tickets")
    model, rows = train(tickets).model, tickets.inputs.iloc[:100]
    effect = effects.column_effect(model, "days_waiting", rows)
    for n in (0, 40, -1):
        predicted = model.predict(rows.assign(days_waiting=effect.values[n])).probabilities
        np.testing.assert_allclose(effect.probability[n], predicted.mean(axis=0), atol=1e-6)


def test_outliers_are_left_off_the_axis():
    usual = list(range(1000))
    assert effects.span_to_show(pd.Series(usual)) == (0, 999)
    assert effects.span_to_show(pd.Series(usual + [99_999] * 50)) == (0, 999)
    assert effects.span_to_show(pd.Series([-1e9, *usual]))[0] >= 0


def test_decision_regions_find_the_ring():
    rings = load_dataset("rings")
    regions = effects.decision_regions(train(rings).model, "x", "y", rings.inputs)
    assert [regions.classes[regions.winner[y, x]] for y, x in ((45, 45), (0, 45), (45, -1))] == [
        "inner",
        "outer",
        "outer",
    ]


@pytest.mark.parametrize("generator", generate.GENERATORS)
def test_the_generated_samples_are_what_their_generators_make(generator):
    stored = pd.read_csv(app_folder() / "sample_data" / f"{generator.__name__}.csv")
    pd.testing.assert_frame_equal(stored, generator().reset_index(drop=True), check_dtype=False)
