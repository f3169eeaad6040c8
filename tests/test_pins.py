"""A pinned row is answered so by the weights, with the least change, and through updates."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import logsumexp

from maxent_core import (
    Config,
    DataOptions,
    MaxEntClassifier,
    cross_validate,
    evaluate,
    load_dataset,
    load_model,
    refit,
    train,
)
from maxent_core.base.errors import InputError
from maxent_core.export import EXPORTS
from maxent_core.store.run_store import RunStore
from maxent_core.training.least_change import least_pushes
from maxent_core.whatif.screen import WhatIf
from tests.helpers import maxent, read
from tests.scorers import REASONS, assert_agrees, by_python

PINS = {"do not cancel my service": "billing_question", "zebra quux cancel": "technician_visit"}


def codes(report):
    return {notice.code for notice in report.notices}


def assert_answers(model, rows, labels):
    made = model.predict(rows)
    assert made.labels.tolist() == list(labels) and not made.abstain.any()


@pytest.fixture(scope="module")
def rows():
    calls = load_dataset("call_routing")
    return calls.inputs.assign(label=calls.labels, split=calls.split).iloc[::2]


@pytest.fixture(scope="module")
def data(rows):
    return load_dataset(rows)


def test_the_change_is_the_least_that_a_general_optimiser_finds():
    rng = np.random.default_rng(0)
    x, scores, labels = rng.normal(size=(5, 8)), rng.normal(0, 3, (5, 4)), np.array([0, 1, 2, 3, 0])

    def leads(change):
        now = scores + x @ change.reshape(8, 4)
        own = np.arange(4) == labels[:, None]
        return now[own] - logsumexp(np.where(own, -np.inf, now), axis=1)

    def least(margin):
        limit = {"type": "ineq", "fun": lambda change: leads(change) - margin}
        return minimize(lambda change: change @ change, np.zeros(32), constraints=limit).fun

    pushes, missed = least_pushes(x @ x.T, scores, labels, np.ones(5))
    assert not len(missed) and leads(x.T @ pushes).min() > 0.999
    assert 0 < least(0.999) <= np.square(x.T @ pushes).sum() <= least(1.051)


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"keep": 0.6, "min_count": 2},
        {"sigma2": 1, "abstain_below": 0.95, "start": "tfidf", "prior_mean": "tfidf"},
        {"keywords": "call_routing", "calibrate": True},
    ],
)
def test_the_weights_answer_the_pins_also_after_a_refit_and_in_an_export(data, settings):
    plain, fit = (train(data, Config(**settings, pinned=own), curves=False) for own in (None, PINS))
    assert plain.model.predict([*PINS]).labels[0] == "cancel_service"
    assert "zebra" in fit.model.features.text.word_terms
    for model in (fit.model, refit(data, fit)):
        assert_answers(replace(model, pin_file=None), [*PINS], PINS.values())
    assert fit.report.accuracy == evaluate(fit.model, data).accuracy > plain.report.accuracy - 0.03
    texts = pd.DataFrame({"text": [*PINS]})
    assert_agrees(by_python(fit.model, texts), fit.model.predict(texts, REASONS))


def test_no_export_and_no_shared_screen_holds_a_pinned_text():
    data = load_dataset("call_routing", DataOptions(shots=5))
    fit = train(data, Config(pinned=PINS, sigma2=10))
    written = [write(fit.model) for kind, write in EXPORTS.items() if kind != "curves"]
    written.append(json.dumps(WhatIf(data, fit).screen))
    assert not any("do not cancel my service" in own for own in written)


def test_a_pinned_row_judges_nothing(data):
    test = data.part("test")
    pins = {f" {text.upper()}": test.labels[0] for text in test.inputs["text"].iloc[:3]}
    fit = train(data, config := Config(sigma2=10, pinned=pins))
    assert fit.report.metrics["test"].rows == len(test) - 3
    run = RunStore().run(RunStore().add_run(data, fit.report).id)
    assert "pinned-rows-left-out" in codes(run.report)
    assert run.config.pinned.read() == config.pinned.read()
    other_file = test.inputs.assign(label=test.labels)
    assert {len(evaluate(fit.model, own).scored) for own in (data, other_file)} == {len(test) - 3}
    assert len(cross_validate(data, config, folds=2).scored) == len(data) - 3


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("a b,cancel_service\nc,cancel_service\na b,billing_question", ['"a b" as', "contradict"]),
        ("My Bill,cancel_service\nmy bill,billing_question", ['"My Bill" as', '"my bill" as']),
        ("my bill,refunds", ['"my bill" as "refunds"', "no class"]),
        ("my bill,\nhello,cancel_service", ['"my bill"', "no answer"]),
        ("???,cancel_service", ['"???"', "abstain"]),
    ],
)
def test_pins_that_cannot_hold_are_refused_by_name(data, tmp_path, content, words):
    (tmp_path / "pins.csv").write_text(f"text,label\n{content}\n")
    with pytest.raises(InputError) as refusal:
        train(data, Config(sigma2=10, pinned=tmp_path / "pins.csv"), curves=False)
    assert all(own in refusal.value.message for own in words), refusal.value.message


@pytest.mark.slow
def test_pins_travel_through_updates_and_can_be_listed_and_removed(rows, tmp_path):
    file, model, listed = tmp_path / "rows.csv", tmp_path / "m", tmp_path / "listed.jsonl"
    spelt = pd.DataFrame({"message": [*PINS], "intent": ["Billing Question", "technician_visit"]})
    spelt.assign(customer="ann@mail.org").to_csv(tmp_path / "pins.tsv", sep="\t", index=False)

    def trained(rows, *flags):
        rows.to_csv(file, index=False)
        assert maxent("train", file, "--out", model, "--no-store", *flags).code == 0
        return load_model(model)

    trained(rows.iloc[::2], "--pinned", tmp_path / "pins.tsv")
    against = pd.DataFrame({"text": ["do not keep, cancel my service"] * 9, "split": "train"})
    later = pd.concat([rows.iloc[1::2], against.assign(label="cancel_service")])
    updated = trained(later, "--prior-model", model)
    assert_answers(updated, [*PINS], PINS.values())
    assert updated.pinned.values.tolist() == [[*pin] for pin in PINS.items()]

    maxent("export", model, "--out", listed)
    listed.write_text(listed.read_text().splitlines()[1])
    assert "would be lost" in maxent("export", model, "--out", listed).err
    fewer = train(load_dataset(later), Config(prior_model=model, pinned=listed))
    assert len(fewer.model.pinned) == 1 and "pins-dropped" in codes(fewer.report)
    assert trained(later, "--prior-model", model, "--pinned", "none").pinned is None


@pytest.mark.parametrize("settings", [{"costs": "9:1", "abstain_below": 0.7}, {"rising": "x"}])
def test_a_table_keeps_its_thresholds_and_its_rising_curve(settings):
    rng = np.random.default_rng(0)
    x, kind = rng.normal(size=400).round(3), rng.choice(list("abcdefgh"), 400)
    lines = [f"{a:.3f};{b};{int(a + rng.normal() > 0)}" for a, b in zip(x, kind, strict=True)]
    data = read("\n".join(["x;kind;label", *lines]).replace(".", ","))
    pins = pd.DataFrame({"x": [0.625, -0.5], "kind": ["a", "b"], "label": [0, 1]})
    model = train(data, Config(**settings, pinned=pins), curves=False).model
    assert_answers(model, pins, ["0", "1"])
    assert model.pinned["x"].tolist() == [0.625, -0.5]
    inputs = data.part("train").inputs
    scores = model.features.transform(inputs).dense[:, :-1] @ model.weights[:-1]
    assert model.term_means.scores.sum(axis=0) == pytest.approx(scores.mean(axis=0), abs=1e-4)
    if "rising" in settings:
        along = pd.DataFrame({"x": np.linspace(-3, 3, 500), "kind": "a"})
        assert np.diff(model.predict(along).probabilities[:, 1]).min() >= 0
        with pytest.raises(InputError, match="rise or fall"):
            train(data, Config(**settings, pinned=pins.assign(kind="a")))


def test_a_row_can_be_pinned_as_off_topic(rows):
    reviews = load_dataset("reviews").inputs.iloc[:60].assign(label="other", split="train")
    data = load_dataset(pd.concat([rows, reviews]), DataOptions(off_topic_label="other"))
    pins = {"cancel my service": "other", reviews["text"].iloc[0]: "cancel_service"}
    for keep in (0, 0.95):
        model = train(data, Config(sigma2=100, pinned=pins, keep=keep), curves=False).model
        assert model.predict([*pins]).abstain.tolist() == [True, False]


def test_the_estimator_takes_pins_for_its_own_classes():
    texts, labels = ["good", "very good", "bad", "very bad"], [1, 1, 0, 0]
    fitted = MaxEntClassifier(pinned={"not bad": 1}).fit(texts, labels)
    assert fitted.predict(["not bad", *texts]).tolist() == [1, *labels]
