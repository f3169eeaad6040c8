import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import special

from maxent_core import Config, load_dataset, plots, train
from maxent_core.base.paths import app_folder
from maxent_core.data.samples import true_curve
from maxent_core.experiments import knot_study
from maxent_core.explain import effect_wording, effects
from maxent_core.explain.distribution import Distributions
from maxent_core.explain.overview import Overview
from maxent_core.explain.regions import decision_regions
from sample_data import generate
from tests.helpers import maxent, training_only
from tests.test_learning import AUTO, simulated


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


@pytest.mark.parametrize(
    "config",
    [
        Config(interaction="all"),
        AUTO.replace(interaction=["hour*days_waiting", "days_waiting*plan"]),
    ],
    ids=["product", "surfaces"],
)
def test_the_effect_on_probabilities_is_the_mean_prediction(config):
    tickets = load_dataset("tickets")
    model, rows = train(tickets, config).model, tickets.inputs.iloc[:100]
    effect = effects.column_effect(model, "days_waiting", rows)
    for n in (0, 40, -1):
        predicted = model.predict(rows.assign(days_waiting=effect.values[n])).probabilities
        np.testing.assert_allclose(effect.probability[n], predicted.mean(axis=0), atol=1e-6)


TRUTHS = {"x": lambda x: 1.2 * np.sin(3 * x), "y": lambda y: 2 * y**2, "z": lambda z: 0 * z}


@pytest.mark.slow
@pytest.mark.parametrize("rows", [400, 3000])
def test_bands_hold_known_curves_and_noise_is_seldom_called_real(rows):
    held, is_real = {name: [] for name in TRUTHS}, {name: [] for name in TRUTHS}
    for seed in range(30):
        data = simulated(seed, lambda c: sum(f(c[name]) for name, f in TRUTHS.items()), rows)
        overview = Overview(train(data, AUTO, curves=False).model, data.inputs)
        for term in (term for term in overview.terms if not term.pair):
            effect, truth = overview.effect(term), TRUTHS[term.term]
            centred = truth(effect.values) - truth(data.inputs[term.term]).mean()
            low, high = effect.band("yes")
            held[term.term].append(np.mean((low <= centred) & (centred <= high)))
            is_real[term.term].append(term.beyond_noise)
    assert 0.88 <= np.mean(held["x"]) <= 0.99
    assert 0.88 <= np.mean(held["y"]) <= 0.99
    assert np.mean(is_real["z"]) <= 0.1 < 0.9 <= np.mean(is_real["x"])


@pytest.mark.slow
def test_bands_hold_known_curves_of_three_classes():
    held = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        x = rng.uniform(-1, 1, 1000)

        def scores(x):
            own = np.column_stack([np.sin(3 * x), x**2, -x])
            return own - own.mean(axis=1, keepdims=True)

        labels = (scores(x) + rng.gumbel(size=(1000, 3))).argmax(axis=1).astype(str)
        data = training_only(labels, x=x)
        effect = effects.column_effect(train(data, AUTO).model, "x", data.inputs)
        for label, truth in zip(
            "012", (scores(effect.values) - scores(x).mean(axis=0)).T, strict=True
        ):
            low, high = effect.band(label)
            held.append(np.mean((low <= truth) & (truth <= high)))
    assert 0.88 <= np.mean(held) <= 0.99


def test_a_categorys_interval_is_that_of_the_odds_ratio():
    counts = {("p", "yes"): 300, ("p", "no"): 100, ("Q", "yes"): 150, ("Q", "no"): 250}
    kinds, labels = zip(*(key for key, n in counts.items() for _ in range(n)), strict=True)
    data = training_only(labels, kind=list(kinds))
    effect = effects.column_effect(train(data, Config(sigma2=1e4)).model, "kind", data.inputs)
    # Both values are half of the rows, so each lies half of the log odds ratio from their mean.
    half = (special.logit(0.75) - special.logit(0.375)) / 2
    error = np.sqrt(sum(1 / n for n in counts.values())) / 2
    assert effect.values == ["p", "Q"]
    np.testing.assert_allclose(effect.score("yes"), [half, -half], rtol=1e-3)
    np.testing.assert_allclose(effect.band("yes")[1] - effect.score("yes"), 1.96 * error, rtol=1e-3)
    assert (
        effects.describe_effect(effect, "yes")
        == 'The odds of yes are 5 times as high for "p" as for "Q".'
    )


@pytest.mark.parametrize("config", [AUTO, Config()], ids=["auto", "accurate"])
def test_noise_beside_real_columns_is_not_said_to_turn(public_data, config):
    credit = load_dataset(public_data / "formats" / "credit_g.arff")
    train_rows, said = credit.subset(credit.rows("train")), []
    for seed in range(10):
        noise = np.random.default_rng(seed).normal(size=len(train_rows))
        data = replace(
            train_rows,
            inputs=train_rows.inputs.assign(noise=noise),
            roles=credit.roles | {"noise": "number"},
        )
        effect = effects.column_effect(train(data, config).model, "noise", data.inputs)
        said.append(effects.describe_effect(effect, "good"))
    assert sum("within noise" in sentence for sentence in said) >= 9


def test_a_pair_is_ranked_and_drawn_only_where_there_are_rows():
    data = simulated(0, lambda c: 3 * c.y * c.z + 3 * np.abs(c.x), 3000)
    gain, loss = data.inputs.x.clip(0), -data.inputs.x.clip(None, 0)
    data = training_only(data.labels, gain=gain, loss=loss, y=data.inputs.y, z=data.inputs.z)
    overview = Overview(train(data, Config(interaction="all")).model, data.inputs)
    pairs = {term.term: term for term in overview.terms if term.pair}
    assert next(iter(pairs)) == "y*z"
    assert pairs["gain*loss"].importance < pairs["y*z"].importance / 20
    assert np.isnan(pairs["gain*loss"].pair.score("yes")[1:, 1:]).all()


def test_a_moment_matches_the_mean_and_a_spline_the_shape(known):
    rows = known.subset(known.rows("train"))
    configs = knot_study.treatments(AUTO, "wave")
    models = {name: train(known, config).model for name, config in configs.items()}
    found = Distributions.of(models, rows, "wave", "yes")
    assert found.observed.sum() == (rows.labels == "yes").sum()
    assert (found.misses("moment"), found.misses("spline")) == (True, False)
    assert found.misplaced("moment") > 3 * found.misplaced("spline")


def test_the_command_gives_every_term_with_its_band():
    terms = maxent("effects", "known_curves", "--class", "no", "--json").json
    assert [(t["term"], t["beyond_noise"]) for t in terms][-1] == ("noise", False)
    slope = next(term for term in terms if term["term"] == "slope")
    truth = -generate.TRUE_CURVES["slope"][2](np.array(slope["x"]))
    assert np.std(slope["score"] - truth) < 0.1
    assert all(
        a < b < c for a, b, c in zip(slope["low"], slope["score"], slope["high"], strict=True)
    )
    assert "uncertainty of its weights" in maxent("effects", "tickets").out
    assert maxent("effects", "reviews").code == 2


def test_a_blanks_own_effect_is_told():
    rng = np.random.default_rng(0)
    is_blank = rng.random(2000) < 0.3
    labels = np.where(rng.random(2000) < np.where(is_blank, 0.9, 0.15), "yes", "no")
    data = training_only(labels, score=np.where(is_blank, np.nan, rng.random(2000)))
    effect = effects.column_effect(train(data, AUTO).model, "score", data.inputs)
    (low,), (high,) = effect.blank.band("yes")
    assert low < special.logit(0.9) - special.logit(0.15) < high < low + 1
    assert "as high for a blank as for an average value" in effects.describe_effect(effect, "yes")


def test_columns_that_hide_each_other_are_named():
    said = maxent("effects", "breast_cancer").out
    assert "do matter together" in said
    assert re.search(r"mean radius .* within noise, but mean (area|perimeter) may hide it", said)


@pytest.mark.parametrize(
    ("label", "way", "back"), [("yes", "rises", "falls"), ("no", "falls", "rises")]
)
def test_a_turn_that_can_be_seen_but_is_within_its_band_is_not_passed_over(label, way, back):
    score = np.array([-2, -1, 0, 1, 0.6, 0.2]) * (1 if label == "yes" else -1)
    trend = f"For {label}, the curve {way} as x grows. "
    said = effect_wording.shape("x", label, score, score - 0.5, score + 0.5)
    assert said == f"{trend}It also {back} in places, but that may be noise. "
    assert effect_wording.shape("x", label, score[:4], score[:4] - 0.5, score[:4] + 0.5) == trend
    assert "turns around" in effect_wording.shape("x", label, score, score - 0.1, score + 0.1)


def test_outliers_are_left_off_the_axis():
    usual = list(range(1000))
    assert effects.span_to_show(pd.Series(usual)) == (0, 999)
    assert effects.span_to_show(pd.Series(usual + [99_999] * 50)) == (0, 999)
    assert effects.span_to_show(pd.Series([-1e9, *usual]))[0] >= 0


def test_decision_regions_find_the_ring():
    rings = load_dataset("rings")
    regions = decision_regions(train(rings).model, "x", "y", rings.inputs)
    assert [regions.classes[regions.winner[y, x]] for y, x in ((45, 45), (0, 45), (45, -1))] == [
        "inner",
        "outer",
        "outer",
    ]


@pytest.mark.parametrize("generator", generate.GENERATORS)
def test_the_generated_samples_are_what_their_generators_make(generator):
    stored = pd.read_csv(app_folder() / "sample_data" / f"{generator.__name__}.csv")
    pd.testing.assert_frame_equal(stored, generator().reset_index(drop=True), check_dtype=False)


def test_a_huge_band_is_cut_off_so_that_the_curve_keeps_its_height():
    data = load_dataset("wine")
    model, rows = train(data, Config(sigma2=1e4, knots=20)).model, data.part("train").inputs
    effect, label = effects.column_effect(model, "hue", rows), model.classes[0]
    low, high = plots.effect_curves({"spline": effect}, [label], rows["hue"]).layout.yaxis2.range
    curve, band = effect.score(label), np.concatenate(effect.band(label))
    assert band.min() < low < curve.min() and curve.max() < high < band.max()
