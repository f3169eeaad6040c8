"""One measure of importance, and effects that count weights and the temperature as the fit does."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, special
from sklearn.metrics import roc_auc_score

from maxent_core import Config, MaxEntClassifier, evaluate, load_dataset, train
from maxent_core.base.errors import InputError
from maxent_core.explain.distribution import Distributions
from maxent_core.explain.effects import Effect, column_effect
from maxent_core.explain.importance import column_importances
from maxent_core.explain.overview import Overview
from maxent_core.explain.regions import decision_regions
from maxent_core.reports.review import review
from tests.test_learning import simulated


def log_odds(model, rows):
    return special.logit(model.predict(rows).probabilities[:, 1])


def mean_size(scores):
    return np.abs(scores - scores.mean()).mean()


def test_the_report_the_overview_and_the_columns_rank_alike():
    wine = load_dataset("wine")
    model = train(wine).model
    terms = Overview(model, wine).terms
    said = re.search(r"vary most with (.*?)\. ", review(evaluate(model, wine)))[1]
    assert re.split(", | and ", said) == [term.term for term in terms[:3]]
    totals = pd.Series(0.0, list(model.features.roles))
    for term in terms:
        totals[term.block.inputs_used] += term.importance / len(term.block.inputs_used)
    np.testing.assert_allclose(column_importances(model, wine), totals / totals.sum())


def test_a_sparse_features_importance_is_the_mean_size_of_its_score():
    rng = np.random.default_rng(0)
    rows = rng.normal(1, 1, (200, 4)) * (rng.random((200, 4)) < [0.1, 0.5, 0.9, 1])
    labels = rows @ [3, 1, -1, 0] + rng.logistic(size=200) > 0
    model = MaxEntClassifier().fit(sparse.csr_array(rows), labels)
    weights = model.model_.weights[:-1] @ [-1, 1]
    sizes = np.array([mean_size(column) for column in (rows * weights).T])
    np.testing.assert_allclose(model.feature_importances_, sizes / sizes.sum(), rtol=1e-5)


def effects_in(model, rows, weights=None):
    overview, found = Overview(model, rows, weights), {}
    for term in overview.terms:
        effect = overview.effect(term)
        found[term.term] = [term.importance, term.freedom, term.p_value, effect.score("yes")]
        found[term.term].append(effect.probability if isinstance(effect, Effect) else effect.rows)
        found[term.term] += [] if term.pair else effect.band("yes")
    return found


def assert_same(found, expected):
    assert list(found) == list(expected)
    for name, own in expected.items():
        for first, second in zip(found[name], own, strict=True):
            np.testing.assert_allclose(first, second, rtol=1e-5, atol=1e-8, err_msg=name)


@pytest.fixture(scope="module")
def counted():
    """The counts depend on the columns, so that leaving them out would move every figure."""
    data = simulated(0, lambda c: 2 * c.x * (1 + c.y) + (c.kind == "a"), 300, "xy", kind=[*"abc"])
    is_common = (data.inputs.x > 0.5) | (data.inputs.kind == "b")
    inputs = data.inputs.assign(y=data.inputs.y.mask(np.arange(300) % 9 == 0))
    data = replace(data, inputs=inputs, counts=np.where(is_common, 9.0, 1.0))
    copied = replace(data.subset(np.repeat(np.arange(300), data.counts.astype(int))), counts=None)
    return data, copied, train(data, Config(interaction=["x*y", "x*kind"])).model


def test_counted_rows_give_the_effects_of_copied_rows(counted):
    data, copied, model = counted
    expected = effects_in(model, copied.inputs)
    assert_same(effects_in(model, data), expected)
    assert_same(effects_in(model, data.inputs, data.counts), expected)
    assert effects_in(model, data.inputs)["x"][0] != pytest.approx(expected["x"][0], rel=0.02)
    blanks = column_effect(model, "y", data).blank.rows
    assert blanks == copied.inputs.y.isna().sum()
    np.testing.assert_allclose(*(column_importances(model, rows) for rows in (data, copied)))
    maps = (decision_regions(model, "x", "y", rows).confidence for rows in (data, copied))
    np.testing.assert_allclose(*maps)
    first, second = (Distributions.of({"own": model}, rows, "x", "yes") for rows in (data, copied))
    assert first.titles == second.titles
    np.testing.assert_allclose(first.expected["own"], second.expected["own"])


def test_relative_weights_give_the_scores_of_copied_rows_at_any_scale(counted):
    data, copied, model = counted
    small, large = (replace(data, counts=None, weights=data.counts * k) for k in (0.01, 1000))
    found, expected = effects_in(model, small), effects_in(model, copied)
    assert_same(effects_in(model, large), found)
    for name in ("x", "y"):
        assert_same({name: found[name]}, {name: expected[name]})
    assert found["kind"][0] == pytest.approx(expected["kind"][0])
    effective = data.counts.sum() ** 2 / np.square(data.counts).sum()
    assert column_effect(model, "kind", large).rows.sum() == pytest.approx(effective, abs=2)


@pytest.mark.parametrize(
    "weights", [np.ones(3), -np.ones(300), np.zeros(300), np.full(300, np.nan)]
)
def test_weights_that_cannot_be_those_of_the_rows_are_refused(counted, weights):
    data, _, model = counted
    with pytest.raises(InputError):
        Overview(model, data.inputs, weights)


def test_survey_weights_give_the_model_of_weights_near_one():
    data = simulated(1, lambda c: 2 * c.x, 600)
    near_one = np.random.default_rng(1).uniform(0.8, 1.2, 600)
    small, large = (train(replace(data, weights=near_one * k)).model for k in (1, 1500))
    np.testing.assert_allclose(large.weights, small.weights, atol=1e-6)
    assert [t.term for t in Overview(large, data).terms if t.beyond_noise] == ["x"]


def test_balancing_a_rare_class_invents_no_structure():
    data, new = (simulated(seed, lambda c: 5 * c.x - 8.5, 15_000, "xyzw") for seed in (0, 1))
    assert 0.002 < np.mean(data.labels == "yes") < 0.004
    plain, balanced = (train(data, Config(class_weight=w)).model for w in ("none", "balanced"))
    assert balanced.features.width == plain.features.width < 100
    before, after = (roc_auc_score(new.labels, log_odds(m, new.inputs)) for m in (plain, balanced))
    assert after > before - 0.01 > 0.85
    assert [t.term for t in Overview(balanced, data).terms if t.beyond_noise] == ["x"]


def test_effects_beside_a_text_are_those_of_the_calibrated_probabilities():
    tickets = load_dataset("tickets")
    model, rows = train(tickets, Config(interaction=())).model, tickets.part("train").inputs
    assert abs(model.temperature - 1) > 0.1
    overview, row = Overview(model, tickets), rows.iloc[0].to_dict()
    for term in overview.terms:
        effect = overview.effect(term)
        along = log_odds(model, pd.DataFrame(row | {term.term: effect.values}))
        over_rows = log_odds(model, pd.DataFrame(row | {term.term: rows[term.term]}))
        centre = over_rows[rows[term.term].notna()].mean()
        np.testing.assert_allclose(effect.score("urgent"), along - centre, atol=1e-4)
        assert term.importance == pytest.approx(mean_size(over_rows), rel=1e-3)
        raw = column_effect(replace(model, temperature=1.0), term.term, tickets)
        np.testing.assert_allclose(effect.error, raw.error / model.temperature)
