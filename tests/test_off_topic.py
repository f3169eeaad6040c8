"""Off-topic rows are trained on as "none of these", and the answer for them is an abstention."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from maxent_core import (
    Config,
    DataOptions,
    cross_validate,
    evaluate,
    load_dataset,
    load_model,
    refit,
    save_model,
    train,
)
from maxent_core.evaluation.thresholds import highest_threshold
from maxent_core.priors.earlier import model_as_file
from maxent_core.store.run_store import RunStore
from tests.helpers import maxent
from tests.test_export import assert_files_agree

OTHER = DataOptions(off_topic_label="other")


@pytest.fixture(scope="module")
def rows():
    calls, reviews = load_dataset("call_routing"), load_dataset("reviews")
    real = calls.inputs.assign(label=calls.labels, split=calls.split).iloc[::3]
    off_topic = reviews.inputs.assign(label="Other", split=reviews.split).iloc[:200]
    return pd.concat([real, off_topic], ignore_index=True)


@pytest.fixture(scope="module")
def data(rows):
    return load_dataset(rows, OTHER)


@pytest.fixture(scope="module")
def fit(data):
    return train(data, Config(sigma2=100))


def test_the_model_is_that_of_one_more_class_which_it_never_answers(rows, data, fit):
    plain = train(load_dataset(rows), Config(sigma2=100)).model.predict(rows)
    made, is_real = fit.model.predict(rows), np.array(plain.classes) != "Other"
    assert made.classes == fit.report.classes == tuple(sorted(set(data.labels)))
    assert fit.model.off_topic.lift == 0  # since these rows are off topic often enough
    joint = made.probabilities * made.on_topic[:, None]
    assert joint == pytest.approx(plain.probabilities[:, is_real], abs=0.02)
    assert (made.abstain == (made.is_unknown | (made.on_topic < 0.5))).all()
    assert fit.report.metrics["train"].rows == data.sizes()["train"]
    assert fit.report.history[-1].dev_accuracy == fit.report.metrics["dev"].accuracy


def test_a_few_rows_count_as_if_a_quarter_were_off_topic(rows):
    data = load_dataset(rows.iloc[:-185], OTHER)
    model = train(data, Config(sigma2=100), curves=False).model
    plain = replace(model, off_topic=replace(model.off_topic, lift=0))
    odds = [1 / own.predict(data.off_topic).on_topic - 1 for own in (model, plain)]
    trained = len(data.labelled_off_topic.rows("train")) / data.sizes()["train"]
    assert odds[0] / odds[1] == pytest.approx(1 / 3 / trained)


def test_an_update_may_bring_only_off_topic_rows(rows, data):
    earlier = train(replace(data, labelled_off_topic=None), Config(sigma2=100)).model
    only = load_dataset(rows[rows["label"] == "Other"], replace(OTHER, labels_optional=True))
    model = train(only, Config(prior_model=model_as_file(earlier))).model
    assert model.predict(only.off_topic).abstain.mean() > 0.8
    assert model.predict(data.part("train").inputs).abstain.mean() < 0.1


def test_only_rows_that_were_not_trained_on_are_judged(rows, data, fit):
    is_held_out = (rows["label"] == "Other") & (rows["split"] != "train")
    assert len(evaluate(fit.model, data).rejected) == is_held_out.sum()
    # As another file, which says nothing of splits or of the label.
    found = evaluate(fit.model, rows.drop(columns="split").iloc[::-1])
    assert 20 < len(found.rejected) <= is_held_out.sum()
    assert "unknown-labels" not in {notice.code for notice in found.notices}
    whole = refit(data, fit)
    assert evaluate(whole, data).rejected is None
    before, after = (own.predict(data.off_topic).on_topic.mean() for own in (fit.model, whole))
    assert after < before / 2


def test_some_are_held_out_if_all_are_marked_for_training(rows, tmp_path):
    rows.assign(split=rows["split"].where(rows["label"] != "Other", "train")).to_csv(
        file := tmp_path / "rows.csv", index=False
    )
    found = maxent("train", file, "--off-topic-label", "other", "--json", "--out", tmp_path / "m")
    model, stored = load_model(tmp_path / "m"), RunStore()
    data = stored.dataset(stored.run(found.json["run"]).data_key)
    assert data.fingerprint == model.trained_on.fingerprint and len(data.off_topic) == 40
    assert found.json["off_topic_rejected"] == model.predict(data.off_topic).abstain.mean() > 0.7


def test_rows_without_a_known_word_cannot_bring_the_threshold_to_zero():
    assert 0.29 < highest_threshold(np.array([0, 0, 0.3, 0.8, 0.9]), np.ones(5), 0.95) <= 0.3


@pytest.mark.slow
@pytest.mark.parametrize("has_more", [False, True])
def test_an_update_goes_on_rejecting_them(rows, data, fit, tmp_path, has_more):
    save_model(fit.model, tmp_path / "m")
    calls, reviews = load_dataset("call_routing"), load_dataset("reviews")
    more = calls.inputs.assign(label=calls.labels).iloc[1::3]
    if has_more:  # and nobody names their label again
        more = pd.concat([more, reviews.inputs.assign(label="other").iloc[200:260]])
    later, config = load_dataset(more), Config(prior_model=tmp_path / "m")
    model = train(later, config).model
    assert model.classes == fit.model.classes
    before, after = (own.predict(data.off_topic).abstain.mean() for own in (fit.model, model))
    assert after > before - 0.1 > 0.7
    assert (evaluate(model, later).rejected is not None) == has_more
    assert (cross_validate(later, config, folds=2).scored.labels >= 0).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"preset": "paper", "start": "tfidf", "prior_mean": "tfidf"},
        {"prior_mean": "ngram", "start": "ngram", "scale": "joint", "weighting": "counts"},
        {"keywords": "call_routing", "calibrate": True, "class_weight": "balanced"},
    ],
)
def test_they_are_learned_beside_any_prior(data, settings):
    fit = train(data, Config.from_dict(settings | {"keep": 0.9}))
    found = evaluate(fit.model, data)
    assert found.rejected.mean() > 0.8 and found.accuracy == fit.report.accuracy
    assert "Other" not in {note.label for note in fit.report.keywords}


@pytest.mark.slow
def test_a_table_of_two_classes_keeps_its_costs_and_its_monotone_curves():
    moons, rng = load_dataset("moons"), np.random.default_rng(0)
    far = pd.DataFrame(rng.normal(6, 0.5, (80, 2)), columns=moons.inputs.columns)
    rows = pd.concat([moons.inputs.assign(label=moons.labels), far.assign(label="other")])
    data = load_dataset(rows, OTHER)
    model = train(data, Config(costs="3:1")).model
    assert model.predict(data.off_topic).abstain.all()
    assert not replace(model, off_topic=None).predict(data.off_topic).abstain.any()
    report = train(data, Config(rising=far.columns[0], interaction="none")).report
    assert "off-topic-unlearned" in {notice.code for notice in report.notices}


@pytest.fixture(scope="module")
def barred():
    calls = load_dataset("call_routing")
    return calls, train(calls, Config(keep=0.9, sigma2=10, calibrate=True))


def test_without_off_topic_rows_a_share_to_keep_sets_a_bar_that_rejects_more(barred):
    calls, fit = barred
    real, others = (
        fit.model.predict(d.inputs) for d in (calls.part("dev"), load_dataset("reviews"))
    )
    assert (~real.abstain).mean() == pytest.approx(0.9, abs=0.03)
    assert (real.on_topic >= 0.5).mean() == pytest.approx(0.9, abs=0.03)
    by_probability = others.confidence < np.quantile(real.confidence, real.abstain.mean())
    assert others.abstain.mean() > by_probability.mean()
    assert fit.model.labels == fit.model.classes


def test_the_bar_lasts_through_a_file_an_export_a_refit_a_pin_and_an_update(barred, tmp_path):
    calls, fit = barred
    texts = load_dataset("reviews").inputs[:60]
    made = fit.model.predict(texts)
    save_model(fit.model, tmp_path / "barred.maxent")
    assert load_model(tmp_path / "barred.maxent").predict(texts).on_topic == pytest.approx(
        made.on_topic
    )
    assert_files_agree(fit.model, texts, tmp_path)
    assert refit(calls, fit).predict(texts).on_topic.mean() == pytest.approx(
        made.on_topic.mean(), abs=0.15
    )

    doubted = texts["text"][np.argmin(made.on_topic)]
    pinned = train(calls, fit.report.config.replace(pinned={doubted: made.classes[0]})).model
    assert not pinned.predict(doubted).abstain[0]

    few = calls.subset(np.concatenate([calls.rows("train")[:20], calls.rows("dev")[:3]]))
    updated = train(few, Config(prior_model=model_as_file(fit.model))).model
    assert updated.classes == updated.labels == fit.model.classes
    assert updated.predict(texts).on_topic.mean() == pytest.approx(made.on_topic.mean(), abs=0.15)
