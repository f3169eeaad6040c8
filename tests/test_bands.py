"""Bands and verdicts where the prior, a setting or the rows' groups could mislead them."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import special

from benchmarks.bands import bump
from maxent_core import Config, load_dataset, load_model, train
from maxent_core.explain.effects import column_effect, describe_effect
from maxent_core.explain.overview import Overview
from maxent_core.priors.earlier import model_as_file
from tests.helpers import maxent, training_only
from tests.test_learning import simulated


def model_of(data, config=None):
    return train(data, config, curves=False).model


def share_held(model, data, column, truth):
    effect = column_effect(model, column, data)
    centred = truth(effect.values) - truth(data.inputs[column]).mean()
    low, high = effect.band("yes")
    return np.mean((low <= centred) & (centred <= high))


@pytest.mark.slow
def test_bands_hold_a_narrow_bump():
    def truth(x):
        return bump((x + 1) / 2)

    samples = [simulated(seed, lambda c: truth(c.x), 1500, "x") for seed in range(15)]
    assert 0.9 <= np.mean([share_held(model_of(d), d, "x", truth) for d in samples]) <= 0.99


@pytest.mark.slow
def test_bands_allow_for_groups_whose_label_is_a_coin():
    found = []
    for seed in range(10):
        rng, groups = np.random.default_rng(seed), np.repeat(np.arange(40), 25)
        x = rng.random(40)[groups] + rng.normal(0, 0.001, 1000)
        data = training_only(rng.choice(["no", "yes"], 40)[groups], x=x)
        model, grouped = model_of(data), replace(data, groups=groups, is_grouped=True)
        is_real = [column_effect(model, "x", rows).beyond_noise for rows in (data, grouped)]
        found.append([*is_real, share_held(model, grouped, "x", np.zeros_like)])
    as_independent, as_grouped, held = np.mean(found, axis=0)
    assert as_grouped <= 0.1 < 0.8 <= as_independent
    assert held >= 0.9


def test_groups_that_share_nothing_leave_the_bands_alone():
    data = simulated(0, lambda c: c.x, 1000, "x")
    model, grouped = model_of(data), replace(data, groups=np.arange(1000) // 25, is_grouped=True)
    errors = (column_effect(model, "x", rows).error for rows in (data, grouped))
    np.testing.assert_allclose(*errors, rtol=0.05)


def wave(x):
    return 1.2 * np.sin(3 * x)


@pytest.mark.parametrize("factor", [0.01, 100])
def test_bands_hold_under_a_variance_factor(factor):
    samples = [simulated(seed, lambda c: wave(c.x), 800, "x") for seed in range(6)]
    models = [model_of(data, Config(variance_factor=factor)) for data in samples]
    assert (
        np.mean([share_held(m, d, "x", wave) for m, d in zip(models, samples, strict=True)]) > 0.9
    )


@pytest.mark.slow
def test_an_updates_bands_hold_and_its_noise_stays_noise():
    found = []
    for seed in range(8):
        old, new = (simulated(seed + n, lambda c: wave(c.x), 600, "xz") for n in (0, 100))
        model = model_of(new, Config(prior_model=model_as_file(model_of(old))))
        is_real = [column_effect(model, column, new).beyond_noise for column in "xz"]
        found.append([*is_real, share_held(model, new, "x", wave)])
    real, noise, held = np.mean(found, axis=0)
    assert (real, noise <= 1 / 8, held >= 0.9) == (1, True, True)


@pytest.fixture(scope="module")
def line_and_bowl():
    return simulated(0, lambda c: 1.5 * c.x + 3 * c.y**2 - 1, 2000)


@pytest.mark.parametrize(
    ("settings", "hidden"),
    [
        ({"falling": ["x", "z"]}, "x"),
        ({"column": ["x=5,6,7,8", "z=5,6,7,8"]}, "x"),
        ({"continuous": "moment"}, "y"),
        ({"column": ["y=bucket:2"]}, "y"),
    ],
)
def test_an_effect_that_a_setting_hides_is_not_called_noise(line_and_bowl, settings, hidden):
    model = model_of(line_and_bowl, Config(**settings))
    terms = {term.term: term for term in Overview(model, line_and_bowl).terms}
    assert terms[hidden].verdict == "hidden by a setting"
    assert terms["z"].verdict == "within noise"
    for rows in (line_and_bowl, line_and_bowl.inputs):
        assert "within noise" not in describe_effect(column_effect(model, hidden, rows), "yes")


def test_a_tight_prior_is_named_and_makes_no_line_turn(line_and_bowl):
    tight, loose = (
        column_effect(
            model_of(line_and_bowl, Config.preset("accurate").replace(sigma2=s)), "x", line_and_bowl
        )
        for s in (0.01, 100)
    )
    assert tight.restraint.is_shrunk and loose.restraint is None
    assert "turns" not in describe_effect(tight, "yes")


def test_terms_within_noise_are_said_to_matter_together_only_if_they_do():
    noise = simulated(0, lambda c: 2 * c.x, 300, "xyzw")
    for data, do_they in ((load_dataset("breast_cancer"), True), (noise, False)):
        assert ("do matter together" in Overview(model_of(data), data).describe()) == do_they


@pytest.mark.parametrize("settings", [{"continuous": "moment"}, {"column": ["x=moment"]}])
def test_a_moment_is_straight_in_the_columns_units_in_auto_only(line_and_bowl, settings):
    data = training_only(line_and_bowl.labels, x=np.exp(2 * line_and_bowl.inputs.x))

    def steps(preset):
        model = model_of(data, Config.preset(preset).replace(**settings))
        return np.diff(
            special.logit(model.predict(data.inputs[:5].assign(x=range(1, 6))).probabilities[:, 1])
        )

    assert np.ptp(steps("auto")) < 1e-6 < 0.1 < np.ptp(steps("accurate"))


def test_the_report_beside_a_refit_draws_the_saved_model(tmp_path):
    report, saved = tmp_path / "report.html", tmp_path / "model.maxent"
    maxent("train", "known_curves", "--refit", "--out", str(saved), "--report", str(report))
    data = load_dataset("known_curves")
    shipped, judged = (
        describe_effect(column_effect(model, "slope", data), "yes")
        for model in (load_model(saved), model_of(data))
    )
    assert shipped in report.read_text() and judged not in report.read_text()
