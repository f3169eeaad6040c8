"""An update from an earlier model follows what has changed, and keeps the rest and the rules."""

import shlex

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from maxent_core import Config, MaxEntClassifier, evaluate, load_dataset, load_model, train
from maxent_core.export.repeating import command
from maxent_core.priors.earlier import model_as_file
from tests.helpers import codes, maxent


def month(rows, seed, first=2.0, split="train"):
    rng = np.random.default_rng(seed)
    x, kind = rng.normal(size=(rows, 3)), rng.choice(list("pq"), rows)
    chance = expit(x @ [first, 1.0, 0.0] + (kind == "p") - 0.5)
    label = np.where(rng.random(rows) < chance, "yes", "no")
    return pd.DataFrame(x.round(4), columns=list("abc")).assign(kind=kind, label=label, split=split)


def updated(model, rows, **settings):
    config = Config(prior_model=model and model_as_file(model), **settings)
    return train(load_dataset(rows), config, curves=False).model


def loss(model, first):
    return evaluate(model, month(3000, 99, first, "test")).scored.log_loss


@pytest.mark.slow
def test_after_many_updates_a_reversed_effect_is_still_learned():
    model = start = updated(None, month(400, 0))
    for seed in range(1, 9):
        model = updated(model, month(400, seed))
    assert loss(model, 2) < loss(start, 2) + 0.005
    for rows in (300, 2000):
        changed = month(rows, 50, first=-2)
        assert loss(updated(model, changed), -2) < loss(updated(None, changed), -2) + 0.02


@pytest.mark.slow
def test_a_few_new_rows_do_not_undo_a_good_model():
    model = updated(None, month(4000, 0))
    losses = [loss(updated(model, month(20, seed)), 2) for seed in (1, 2, 3)]
    assert np.mean(losses) < loss(model, 2) + 0.015


@pytest.mark.slow
def test_updates_of_text_do_not_freeze():
    def texts(seed, words):
        rng = np.random.default_rng(seed)
        labels = rng.integers(0, 2, 80)
        noise = rng.integers(0, 40, (80, 3))
        return [
            f"{words[n]} w{a} w{b} w{c}" for n, (a, b, c) in zip(labels, noise, strict=True)
        ], labels

    model = MaxEntClassifier(char_ngrams="none").fit(*texts(0, ("sick", "fine")))
    for seed in range(1, 6):
        model = MaxEntClassifier(prior_model=model).fit(*texts(seed, ("sick", "fine")))
    model = MaxEntClassifier(prior_model=model).fit(*texts(6, ("fine", "sick")))
    assert model.score(*texts(7, ("fine", "sick"))) > 0.95


RULES = {"rising": "a", "falling": "c", "target_class": "yes", "costs": "4:1", "abstain_below": 0.6}


@pytest.fixture(scope="module")
def ruled():
    return updated(None, month(300, 0), **RULES)


def test_the_rules_carry_over_from_update_to_update(ruled):
    model = updated(updated(ruled, month(300, 1)), month(1000, 2, first=-2))
    assert model.rule == ruled.rule and model.config.falling == ("c",)
    line = month(1, 0).loc[[0] * 30].assign(a=np.linspace(-3, 3, 30))
    assert np.diff(model.predict(line).probabilities[:, 1]).min() > -1e-9
    assert Config().replace(prior_model=model_as_file(ruled)).costs == "4:1"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "changed"),
    [
        ("--costs none", {"costs": ""}),
        ("--threshold 0.3", {"costs": "", "threshold": 0.3}),
        ("--abstain-below 0 --rising none", {"abstain_below": 0, "rising": ()}),
        ("--falling a", {"rising": (), "falling": ("a",)}),
    ],
)
def test_a_rule_can_be_overruled_and_the_run_repeats_so(
    ruled, flags, changed, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.maxent").write_bytes(model_as_file(ruled).read())
    month(100, 1).to_csv("new.csv", index=False)
    expected = ruled.config.replace(**changed)
    words = ["train", "new.csv", "--prior-model", "old.maxent", *flags.split()]
    for _ in range(2):
        assert maxent(*words, "--no-store", "--out", "new.maxent").code == 0
        model = load_model("new.maxent")
        assert model.config.changes_from(expected).keys() == {"prior_model", "start", "prior_mean"}
        words = shlex.split(command(model.origin, model.config))[1:]


@pytest.mark.slow
def test_a_share_to_keep_carries_over_with_or_without_dev_rows(calls):
    rows = calls.rows("train")
    first = calls.subset(np.setdiff1d(np.arange(len(calls)), rows[::2]))
    old = train(first, Config(keep=0.8, char_ngrams=None), curves=False).model
    config = Config(prior_model=model_as_file(old))
    without_dev = train(calls.subset(rows[::2]), config)
    assert without_dev.model.rule.abstain_below == old.rule.abstain_below > 0
    assert "rules-carried" in codes(without_dev.report.notices)
    new = train(calls.subset(np.setdiff1d(np.arange(len(calls)), rows[1::2])), config).model
    assert new.predict(calls.part("dev").inputs).abstain.mean() == pytest.approx(0.2, abs=0.03)


def test_a_comparison_counts_the_off_topic_rows_that_are_no_longer_rejected(calls):
    careful = train(calls, Config(keep=0.8, char_ngrams=None), curves=False).model
    careless = train(calls, Config(char_ngrams=None), curves=False).model
    found = evaluate(careless, calls, against=careful, off_topic="reviews")
    off_topic = found.changes[found.changes["label"] == "(off topic)"]
    rejected = [m.predict(found.data.off_topic).abstain.sum() for m in (careful, careless)]
    assert len(off_topic) == rejected[0] - rejected[1] > 20
    assert set(off_topic["change"]) == {"broke"} and set(off_topic["before"]) == {"(abstains)"}
    assert found.comparison.p_value < 0.05 and not found.comparison.is_better


def test_train_and_evaluate_agree_on_the_earlier_model(ruled):
    data = load_dataset(pd.concat([month(200, 1), month(300, 2, split="test")], ignore_index=True))
    fit = train(data, Config(prior_model=model_as_file(ruled), costs="none"))
    earlier, found = fit.report.against["earlier"], evaluate(fit.model, data, against=ruled)
    assert earlier.accuracy_before == evaluate(ruled, data).accuracy
    assert earlier.broke + earlier.mended == found.changes.index.tolist()
    assert earlier.p_value == found.comparison.p_value
