"""Each lesson's claim, against the numbers that it shows."""

import math
from urllib.parse import parse_qsl

import numpy as np
import pytest
from scipy import optimize, special

from maxent_core import train
from maxent_core.lessons import constraints, contours, counting, curves, priors, splits
from maxent_core.plots import lessons as figures
from maxent_core.plots.splines import effect_curves
from pages.ui.session.settings import Settings
from pages.ui.views.learn.lessons import LESSONS


@pytest.mark.parametrize("count", [1, 2, 3])
def test_the_model_is_the_flattest_that_meets_the_constraints(count):
    calls = np.array(list(constraints.CALLS.values()))
    sizes = calls.sum(axis=1, keepdims=True)
    features = np.array([[1, 0, 0], [1, 1, 0], [1, 0, 1], [1, 1, 1]])[:, :count]

    def misses(flat):
        p = flat.reshape(calls.shape)
        return np.r_[p.sum(axis=1) - 1, (features.T @ (p * sizes - calls))[:, 1:].ravel()]

    flattest = optimize.minimize(
        lambda flat: -(sizes * special.entr(flat.reshape(calls.shape))).sum(),
        np.full(calls.size, 1 / 3),
        bounds=[(1e-6, 1)] * calls.size,
        constraints={"type": "eq", "fun": misses},
        tol=1e-10,
    )
    found = constraints.constrain(count, constraints.MOST_PASSES)
    np.testing.assert_allclose(found.probabilities.to_numpy().ravel(), flattest.x, atol=1e-3)
    assert found.largest_miss < 0.01 < 1 < constraints.constrain(count, 0).largest_miss
    assert found.entropy < constraints.constrain(count - 1, constraints.MOST_PASSES).entropy


def test_starts_meet_only_with_a_prior_and_enough_passes():
    assert contours.descend(1.0, 10).distance > 1
    assert contours.descend(1.0, contours.MOST_PASSES).distance < 0.1
    free = contours.descend(math.inf, contours.MOST_PASSES)
    assert free.distance > 1
    assert np.ptp(free.objectives) < 0.01
    assert "nothing will ever join them" in free.describe()


def test_sigma2_moves_the_optimum_from_the_mean_to_the_data():
    mean = (-1.5, 0.5)
    optima = np.array([contours.optimum(sigma2, mean) for sigma2 in (1e-4, 0.1, 1, 1e4)])
    np.testing.assert_allclose(optima[0], mean, atol=0.01)
    assert optima[-1].sum() == pytest.approx(math.log(17 / 3), abs=0.01)
    assert (np.diff(optima.sum(axis=1)) > 0).all()
    np.testing.assert_allclose(optima[:, 0] - optima[:, 1], -2, atol=1e-3)


def test_the_weights_follow_from_the_visible_numbers():
    table = counting.count("tfidf", 1).table
    assert table.loc["bill", ["in billing", "IDF"]].tolist() == [2, pytest.approx(math.log(3))]
    weighted = table["in fault"] * table["IDF"]
    np.testing.assert_allclose(
        table["for fault"], weighted * table["IDF"] / np.linalg.norm(weighted)
    )


@pytest.mark.parametrize("oracle", ["tfidf", "ngram"])
def test_scaling_changes_the_likelihood_and_no_decision(oracle):
    small, large = counting.count(oracle, 0.25), counting.count(oracle, 8)
    assert small.accuracy == large.accuracy == pytest.approx(5 / 6)
    assert small.best_k == large.best_k
    ks = np.linspace(0.01, 8, 800)
    assert ks[np.argmax([small.likelihood(k) for k in ks])] == pytest.approx(small.best_k, abs=0.01)
    assert (np.diff([small.likelihood(k, "train") for k in ks]) >= 0).all()
    trained = train(counting.dataset(), counting.settings(oracle, 8).replace(max_passes=0))
    assert large.likelihood(8) == pytest.approx(-trained.report.metrics["dev"].log_loss, rel=1e-4)


def test_the_markers_of_the_scale_lie_on_the_curve_that_the_sentence_is_about():
    found = counting.count("tfidf", 2)
    new, _, best, own = figures.scaling(found).data
    assert own.y[0] == pytest.approx(np.interp(2, new.x, new.y))
    assert best.y[0] == pytest.approx(max(new.y), abs=0.01)
    assert f"is {own.y[0]:.2f} at k = 2, and is best at k = {best.x[0]:.1f}" in found.describe()


@pytest.mark.slow
def test_the_figure_of_noise_and_its_sentence_have_one_sign():
    rival = "σ² = 0.1"
    own = splits.differences()[rival][0]
    assert max(figures.by_split(splits.differences()[rival], 0, rival).data[1].y) < 0
    assert f"{rival} is worse than σ² = 100" in splits.describe(rival, 0)
    assert f"interval {100 * own.low:.2f} to {100 * own.high:.2f}" in splits.describe(rival, 0)


@pytest.mark.slow
def test_a_sound_prior_helps_most_with_few_examples_and_a_bad_one_hurts():
    opening, sound, bad, _ = priors.PRIORS
    gains = [priors.gain(opening, shots) for shots in priors.SHOTS]
    assert gains == sorted(gains, reverse=True)
    assert priors.gain(sound, 2) < priors.gain(sound, 10)
    assert priors.gain(sound, 10) > 2 * max(priors.gain(sound, 50), 0.02)
    assert max(priors.gain(bad, shots) for shots in priors.SHOTS) < 0
    assert priors.gain("keywords", 2) > 2 * max(priors.gain("keywords", 50), 0.05)


def test_more_weights_follow_the_true_curve_better():
    moment, bucket, spline = (curves.fit(name, 8) for name in ("moment", "bucket", "spline"))
    assert moment.miss > bucket.miss > spline.miss
    assert spline.accuracy > moment.accuracy + 0.05


def test_a_small_lead_changes_sides_with_the_split_and_a_real_one_does_not():
    close, far = splits.differences().values()
    assert min(d.value for d in close) < 0 < max(d.value for d in close)
    assert sum(d.p_value < 0.05 for d in close) <= 1
    assert all(d.value < 0 and d.p_value < 0.05 for d in far)


@pytest.mark.slow
@pytest.mark.parametrize("title", list(LESSONS)[:-1])
def test_each_lesson_opens_its_settings_in_the_full_tool(dashboard, title):
    board = dashboard("learn", tab=title)
    assert board.app.text[0].value.endswith(".")
    assert board.press("open_lesson").session.data.opened_from == "a lesson"
    if title == "6 Splines":
        assert board.widget("number_column").value == curves.COLUMN
    if title == "7 Noise":
        baseline = Settings.from_address(dict(parse_qsl(board.session.choices["baseline"])))
        assert (baseline.config(), board.session.config().sigma2) == (splits.FIRST, 10)
    assert not board.errors
    assert board.app.subheader[0].value in ("Train", "Splines")


def test_the_lesson_on_labelling_leads_to_practice(dashboard):
    board = dashboard("learn", tab="9 Labelling")
    assert board.press("practise").session.labelling.practice


def test_a_lesson_leads_to_the_next(dashboard):
    board = dashboard("learn", tab="2 The start").press("next_lesson")
    assert "The data wants the weights" in board.words


def test_the_axes_of_a_single_weight_are_not_zoomed_in_on_nothing():
    found = curves.fit("moment", 8)
    figure = effect_curves({"moment": found.effect}, [curves.LABEL], found.numbers, found.truth)
    [weight] = [t.y for t in figure.data if t.name == "moment" and t.yaxis == "y"]
    assert len(set(weight)) == 1
    assert max(figure.layout.yaxis2.tickvals) > 1  # they span the true curve too
