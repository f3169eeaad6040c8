import json
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from maxent_core import Config, InputError, train
from maxent_core.config import SETTINGS, as_text
from maxent_core.solvers import SOLVERS
from maxent_core.stats.intervals import wilson_interval
from maxent_core.training import FeatureCache, preparing
from tests.helpers import training_only

PAPER = Config.preset("paper")


def without_dev(dataset):
    return dataset.subset(np.flatnonzero(dataset.split != "dev"))


@pytest.mark.parametrize("solver", SOLVERS)
def test_progress_starts_at_step_zero_and_the_seed_fixes_the_result(calls, solver):
    config = PAPER.replace(solver=solver, early_stopping=False, max_passes=3)
    first, again = train(calls, config), train(calls, config, curves=False)
    start = first.report.history[0]
    assert (start.step, start.train_loss) == (0, pytest.approx(np.log(12)))
    assert first.report.history[-1].objective < start.objective
    np.testing.assert_array_equal(first.model.weights, again.model.weights)


def test_another_seed_gives_another_path(calls):
    assert (
        train(calls, PAPER).report.objective != train(calls, PAPER.replace(seed=1)).report.objective
    )


def test_early_stopping_returns_the_best_weights(calls):
    fit = train(calls, PAPER.replace(learning_rate=0.5))
    report = fit.report
    losses = [point.dev_loss for point in report.history]
    assert (report.stop, report.kept_step, report.passes) == (
        "early",
        np.argmin(losses),
        np.argmin(losses) + 3,
    )
    dev = calls.subset(calls.rows("dev"))
    made = fit.model.predict(dev.inputs)
    assert metrics.log_loss(dev.labels, made.probabilities, labels=made.classes) == pytest.approx(
        min(losses), rel=1e-5
    )


def test_dev_rows_are_set_aside_only_when_needed(calls):
    data = without_dev(calls)
    assert "dev" not in train(data).report.metrics
    report = train(data, PAPER).report
    assert report.metrics["dev"].rows == pytest.approx(len(data.rows("train")) / 10, abs=5)
    assert any("set aside" in notice for notice in report.notices)


def test_test_rows_have_no_say(calls):
    config = PAPER.replace(start="tfidf", prior_mean="tfidf", scale="heldout")
    blind = train(calls.subset(np.flatnonzero(calls.split != "test")), config)
    assert blind.report.accuracy is None
    np.testing.assert_array_equal(train(calls, config).model.weights, blind.model.weights)


@pytest.mark.parametrize("solver", ["auto", "lbfgs", "cg"])
def test_a_default_fit_ends_within_a_thousandth_of_the_optimum(calls, solver):
    optimum = train(calls, Config(solver="lbfgs", tol=1e-8), curves=False).report.objective
    report = train(calls, Config(solver=solver)).report
    assert report.stop == "converged"
    assert optimum * (1 - 1e-5) <= report.objective <= optimum * 1.001


def test_the_start_changes_the_path_and_the_mean_the_optimum(calls):
    base = PAPER.replace(solver="auto", early_stopping=False, tol=1e-6, sigma2=1, max_passes=1000)
    flat, started, pulled = (
        train(calls, base.replace(**s)) for s in ({}, {"start": "tfidf"}, {"prior_mean": "tfidf"})
    )
    assert started.report.history[0].train_accuracy == started.report.oracle.accuracy["train"]
    np.testing.assert_allclose(started.model.weights, flat.model.weights, atol=0.01)
    assert np.abs(pulled.model.weights - flat.model.weights).max() > 0.5


def test_a_watcher_can_stop_training(calls):
    report = train(calls, PAPER, watch=lambda progress: len(progress.history) == 3).report
    assert (report.stop, report.passes) == ("stopped", 2)


def test_features_are_computed_once_per_data_and_feature_settings(calls):
    cache = FeatureCache()
    with mock.patch.object(preparing, "fit_features", wraps=preparing.fit_features) as computing:
        for change in ({}, {"sigma2": 3}, {"start": "ngram"}, {"knots": 3}, {"solver": "cg"}):
            train(replace(calls), PAPER.replace(**change), cache=cache)
        assert computing.call_count == 1
        train(calls, PAPER.replace(min_count=2), cache=cache)
        assert computing.call_count == 2


def test_metrics_match_scikit_learn_with_unknown_labels_too(calls):
    labels = calls.labels.copy()
    labels[calls.rows("test")[:4]] = ["new", "new", "newer", "new"]
    data = replace(calls, labels=labels)
    fit, test = train(data), data.subset(data.rows("test"))
    made, ours = fit.model.predict(test.inputs), fit.report.metrics["test"]
    assert ours.accuracy == metrics.accuracy_score(test.labels, made.labels)
    assert ours.macro_f1 == pytest.approx(
        metrics.f1_score(test.labels, made.labels, average="macro")
    )
    known = metrics.log_loss(test.labels[4:], made.probabilities[4:], labels=made.classes)
    assert ours.log_loss == pytest.approx(known)


@pytest.mark.parametrize(("right", "rows"), [(0, 10), (7, 10), (840, 893), (5, 5)])
def test_the_interval_is_wilsons(right, rows):
    expected = stats.binomtest(right, rows).proportion_ci(method="wilson")
    assert wilson_interval(right / rows, rows) == pytest.approx(tuple(expected))


def test_balanced_classes_count_the_same():
    data = training_only("a" * 18 + "b" * 2, text=["same"] * 20)
    assert train(data).model.predict(["same"]).probabilities[0, 0] == pytest.approx(0.9, abs=0.01)
    balanced = train(data, Config(class_weight="balanced")).model
    assert balanced.predict(["same"]).probabilities[0, 0] == pytest.approx(0.5)
    halfway = train(data, Config(class_weight="sqrt")).model
    assert halfway.predict(["same"]).probabilities[0, 0] == pytest.approx(3 / 4, abs=0.01)


@pytest.mark.parametrize("sigma2", [1e-12, 1e-3, 1e12])
@pytest.mark.parametrize("solver", SOLVERS)
def test_extreme_priors_give_finite_weights(calls, solver, sigma2):
    config = PAPER.replace(solver=solver, sigma2=sigma2, prior_mean="tfidf", max_passes=4)
    assert np.isfinite(train(calls, config).model.weights).all()


def test_every_setting_survives_text_and_json():
    config = PAPER.replace(
        sigma2="inf", scale=2.5, column=["a=b=bucket:1,2.5", "c=4:even"], word_ngrams="2-3"
    )
    assert Config.from_dict(json.loads(json.dumps(config.to_dict(), allow_nan=False))) == config
    assert Config(**{name: as_text(getattr(config, name)) for name in SETTINGS}) == config


@pytest.mark.parametrize(
    "settings",
    [
        {"sigma2": 0},
        {"sigma2": "nan"},
        {"scale": -1},
        {"knots": 1},
        {"word_ngrams": "3-1"},
        {"sigma": 1},
        {"start": "tfidf", "prior_mean": "ngram"},
    ],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError):
        Config.from_dict(settings)
