from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import bootstrap

from maxent_core import Config, InputError, MaxEntClassifier, load_dataset, train
from maxent_core.experiments.tuning import ONLY_SIGMA2, Goal, candidates, judging, search, tune
from maxent_core.explain.overview import Overview
from maxent_core.training import FeatureCache
from tests.helpers import ACCURATE, maxent, scored


@pytest.mark.slow
def test_it_finds_the_interaction_that_no_sum_of_curves_can_learn():
    result = maxent("tune", "quadrants", "--preset=accurate", "--json").json
    assert result["config"]["interaction"] == ["all"]
    assert (
        result["accuracy"]
        > 0.85
        > 0.65
        > maxent("train", "quadrants", "--preset=accurate", "--json").json["accuracy"]
    )
    assert any("What mattered: interaction" in sentence for sentence in result["sentences"])


@pytest.mark.slow
def test_a_search_from_auto_keeps_its_surface_and_leaves_sigma2_alone():
    result = maxent("tune", "quadrants", "--json").json
    assert (result["config"]["interaction"], result["accuracy"] > 0.85) == (["auto"], True)
    assert not any("σ²" in trial["choice"] for trial in result["trials"])


def test_an_interactions_surface_has_the_sign_of_the_truth():
    data = load_dataset("quadrants")
    [term, *_] = Overview(
        train(data, ACCURATE.replace(interaction=["y*x"])).model, data.inputs
    ).terms
    corners = term.pair.score("same")[[0, 0, -1, -1], [0, -1, 0, -1]]
    assert np.sign(corners).tolist() == [1, -1, -1, 1]
    with pytest.raises(InputError, match="not two number columns"):
        train(data, ACCURATE.replace(interaction=["x*z"]))


@pytest.mark.slow
def test_the_test_rows_have_no_say():
    data = load_dataset("moons")
    scrambled = np.where(data.split == "test", "other", data.labels).astype(object)
    first, second = (tune(each) for each in (data, replace(data, labels=scrambled)))
    assert [(t.config, t.gain, t.is_kept) for t in first.trials] == [
        (t.config, t.gain, t.is_kept) for t in second.trials
    ]


@pytest.mark.slow
def test_a_gain_within_noise_is_not_kept():
    trials = tune(load_dataset("known_curves")).trials[1:]
    noisy = [trial for trial in trials if 0 < trial.gain <= trial.error]
    assert noisy
    assert not any(trial.is_kept for trial in noisy)


@pytest.mark.slow
def test_a_close_call_is_settled_on_further_rows(monkeypatch):
    monkeypatch.setattr(judging, "_FIRST_ROWS", 300)
    data = load_dataset("known_curves")
    start, *trials = tune(data).trials
    again = [trial for trial in trials if trial.rows > start.rows]
    assert {trial.rows for trial in again} == {len(data) - len(data.rows("test"))}
    assert any(not trial.is_kept for trial in again)
    assert all(t in again or t.gain > 3 * t.error for t in trials if t.is_kept)


def test_a_trial_that_overruns_the_budget_is_cut_off(monkeypatch, calls):
    now, looks = [0.0], []
    monkeypatch.setattr(search, "perf_counter", lambda: now[0])

    def watch(tuning):
        # The clock jumps in the middle of the second trial.
        looks.append(len(tuning.trials))
        now[0] = 1000.0 * (looks.count(1) > 4)

    tuning = tune(calls, workers=1, watch=watch)
    assert (len(tuning.trials), tuning.is_finished) == (1, True)
    assert {"contrast", "σ²"} <= set(tuning.skipped)


def test_a_stopped_search_ends_with_the_best_so_far():
    def has_a_winner(tuning):
        return any(trial.is_kept for trial in tuning.trials[1:])

    tuning = tune(load_dataset("quadrants"), ACCURATE, watch=has_a_winner)
    assert tuning.is_finished
    assert tuning.trials[-1].choice == tuning.best.choice != "start"
    assert "knots" in tuning.skipped


@pytest.mark.slow
def test_given_flags_stay_fixed_and_auto_tunes_sigma2_alone(calls):
    result = maxent("tune", "rings", "--knots", 2, "--metric", "log_loss", "--json").json
    assert result["config"]["knots"] == 2
    auto = maxent("train", "wine", "--sigma2", "auto", "--json").json
    assert {trial["choice"] for trial in auto["trials"]} == {"start", "σ²"}
    assert tune(calls, Config(sigma2=0.01), ONLY_SIGMA2).config.sigma2 >= 10
    model = MaxEntClassifier(sigma2="auto").fit(calls.inputs["text"], calls.labels)
    assert model.report_.metrics["train"].rows == len(calls)


def test_the_budget_ends_the_search(calls):
    tuning = tune(calls, goal=Goal(seconds=1e-6))
    assert (len(tuning.trials), tuning.config, tuning.skipped[0]) == (1, Config(), "σ²")


@pytest.mark.parametrize(
    ("name", "settings"),
    [("tickets", {"prior_mean": "tfidf", "solver": "dual"}), ("known_curves", {})],
)
def test_a_warm_start_begins_lower_and_ends_at_the_same_optimum(name, settings):
    data, cache, config = load_dataset(name), FeatureCache(), ACCURATE.replace(tol=1e-6, **settings)
    earlier = train(data, config.replace(sigma2=30), cache=cache)
    cold, warm = (train(data, config, cache=cache, after=after).report for after in (None, earlier))
    assert warm.history[0].objective < earlier.report.objective < cold.history[0].objective
    assert warm.objective == pytest.approx(cold.objective, rel=2e-6)


@pytest.mark.parametrize(
    ("present", "gains", "tried"),
    [
        (10, {100: 1, 1000: 2}, [100, 1000]),
        (10, {100: 0, 1000: 2}, [100, 1000]),
        (10, {100: -1, 1: 1, 0.1: -1}, [100, 1, 0.1]),
        (100, {1000: 0, 10: -1}, [1000, 10]),
        (40, {}, [0.1, 1, 10, 100, 1000]),
    ],
)
def test_a_ladder_is_climbed_until_a_rung_loses(present, gains, tried):
    attempted = []

    def attempt(changes):
        attempted.append(changes["sigma2"])
        return gains.get(changes["sigma2"], -1)

    ladder = candidates._ladder("σ²", "sigma2", 0.1, 1, 10, 100, 1000)
    ladder.explore(Config(sigma2=present), attempt)
    assert attempted == tried


def test_the_error_of_a_gain_in_accuracy_is_that_of_resampled_pairs():
    rng = np.random.default_rng(0)
    old = rng.random(400) < 0.3
    new = np.where(rng.random(400) < 0.2, rng.random(400) < 0.1, old)
    outcomes = (scored(~wrong) for wrong in (old, new))
    resampled = bootstrap((old, new), lambda a, b: a.mean() - b.mean(), paired=True, rng=rng)
    expected = old.mean() - new.mean(), resampled.standard_error
    assert judging.gain(*outcomes, "accuracy") == pytest.approx(expected, rel=0.03)


def test_on_text_it_finds_a_signal_that_only_the_case_carries():
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(["card", "lost", "my", "help", "now"], 4)) for _ in range(60)]
    rows = {"text": texts + [t.upper() for t in texts], "label": ["calm"] * 60 + ["loud"] * 60}
    found = tune(load_dataset(pd.DataFrame(rows)), goal=Goal(folds=2)).config
    assert (found.lowercase, found.tol) == (False, Config.tol)
