import json
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from scipy import sparse, stats
from sklearn import metrics

from maxent_core import Config, InputError, MaxEntClassifier, load_dataset, save_model, train
from maxent_core.config import OWN_PRIOR_SETTINGS, SETTINGS, as_text
from maxent_core.problem import prepared
from maxent_core.solvers import SOLVERS
from maxent_core.solvers.base import Step
from maxent_core.stats.intervals import wilson_interval
from maxent_core.training import FeatureCache
from tests.helpers import ACCURATE, training_only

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


@pytest.mark.slow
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
    with mock.patch.object(prepared, "fit_features", wraps=prepared.fit_features) as computing:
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
    assert train(data, ACCURATE).model.predict(["same"]).probabilities[0, 0] == pytest.approx(
        0.9, abs=0.01
    )
    balanced = train(data, ACCURATE.replace(class_weight="balanced")).model
    assert balanced.predict(["same"]).probabilities[0, 0] == pytest.approx(0.5)
    halfway = train(data, ACCURATE.replace(class_weight="sqrt")).model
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


@pytest.mark.parametrize("curves", [True, False])
def test_a_diverging_run_is_refused(calls, curves):
    def diverging(problem, start, config):
        yield Step(np.zeros(problem.shape))
        yield Step(np.full(problem.shape, np.nan))

    with (
        mock.patch.dict(SOLVERS, cg=replace(SOLVERS["cg"], steps=diverging)),
        pytest.raises(InputError, match=r"diverged.*--learning-rate"),
    ):
        train(calls, Config(solver="cg"), curves=curves)


@pytest.mark.parametrize(
    "settings",
    [{"solver": "dual", "sigma2": 1e12}, {"solver": "sga", "learning_rate": 1000}],
    ids=["dual", "sga"],
)
def test_a_result_is_never_worse_than_the_start(settings):
    report = train(load_dataset("moons"), Config(max_passes=5, **settings)).report
    assert report.history[-1].objective > 2 * report.history[0].objective
    assert (report.stop, report.kept_step) == ("worse", 0)
    assert report.objective == pytest.approx(report.history[0].objective)
    assert any("untrained start" in notice for notice in report.notices)


@pytest.mark.parametrize("columns", [3, 100])
def test_a_huge_ready_made_feature_is_refused(columns):
    matrix = sparse.csr_array(np.eye(6, columns) * 1e200)
    with pytest.raises(InputError, match=r"1e\+200"):
        MaxEntClassifier().fit(matrix, [0, 1] * 3)


def test_keeping_pass_0_gets_a_notice(calls):
    config = PAPER.replace(prior_mean="ngram", sigma2=30, scale=5, solver="lbfgs")
    fit = train(calls, config)
    assert not fit.model.weights.any()
    assert fit.report.notices[-1].code == "untrained" and fit.report.notices[-1].is_grave


def test_each_setting_that_changes_the_features_says_so():
    data = load_dataset("tickets").subset(np.arange(60))
    data.inputs.iloc[0, data.inputs.columns.get_indexer(["text", "plan"])] = "Upper"
    phoned = data.rows("train")[-1], data.inputs.columns.get_loc("text")
    data.inputs.iloc[phoned] = "call 0171 5550199 or 0171 5550123"
    others = {
        "codes": str(data.inputs["hour"].max()),
        "word_ngrams": "1",
        "char_ngrams": "3",
        "column": "hour=3",
        "interaction": "all",
        "rising": "hour",
        "falling": "hour",
        "target_class": "urgent",
        "costs": "5:1",
        "scale": 2,
    }
    plain = prepared.Prepared(data, Config.preset("accurate")).designs["train"].toarray()
    for name in SETTINGS.keys() - {
        "encoder",
        "encoder_share",
        "encoder_use",
        "encoder_weights",
        "leave_out",  # which acts on the rows, before any feature is made
        "pinned",
        *OWN_PRIOR_SETTINGS,
    }:
        default, choices = getattr(Config, name), SETTINGS[name].choices
        value = others.get(name) or next((c for c in choices if c != default), None)
        if value is None:
            value = (
                not default
                if isinstance(default, bool)
                else default + 1
                if isinstance(default, int)
                else default / 2 or 0.5
            )
        design = (
            prepared.Prepared(data, Config.preset("accurate", **{name: value}))
            .designs["train"]
            .toarray()
        )
        assert np.array_equal(design, plain) != bool(SETTINGS[name].affects), name


@pytest.mark.slow
def test_no_own_prior_gets_the_features_that_were_cached_for_another(tmp_path):
    data, base = load_dataset("reviews"), Config(char_ngrams=None)
    first = data.labels[0]
    save_model(train(data.subset(np.arange(80)), base).model, tmp_path / "earlier.maxent")
    brought = [
        {},
        {"keywords": {first: ["zebra crossing"]}},
        {"keywords": {first: ["quokka"]}},
        {"self_train": True},
        {"self_train": True, "unlabelled": [f"{text} indeed" for text in data.inputs["text"]]},
        {"prior_model": tmp_path / "earlier.maxent"},
        {"prior_weights": {first: {"the": 1.0}}},
    ]
    # Drawn curves are put in after the cached features.
    assert {n for changes in brought for n in changes} == {*OWN_PRIOR_SETTINGS} - {"prior_curves"}
    cache = prepared.FeatureCache(len(brought))
    for changes in brought:
        config = base.replace(**changes)
        cached, fresh = (train(data, config, cache=own, curves=False) for own in (cache, None))
        assert np.array_equal(cached.model.weights, fresh.model.weights)
