"""Metrics, thresholds and groups, against scikit-learn or a hand count."""

import io
import runpy
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, chi2_contingency
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from maxent_core import (
    Config,
    DataOptions,
    InputError,
    MaxEntClassifier,
    cross_validate,
    evaluate,
    load_dataset,
    load_model,
    refit,
    save_model,
    train,
    write_report,
)
from maxent_core.data.splits import fold_numbers
from maxent_core.evaluation.thresholds import highest_threshold
from maxent_core.experiments.tuning import Goal, tune
from maxent_core.experiments.tuning.judging import score
from maxent_core.stats.sampling import Sampling
from tests.helpers import compare_rows, maxent

COSTLY = Config(costs="5:1", target_class="bad")
WORDS = Config(char_ngrams=None)


def auc(is_positive, scores):
    return Sampling.plain(len(scores)).auc(is_positive, scores)


def loans(rows, seed):
    rng = np.random.default_rng(seed)
    age, sex = rng.integers(18, 80, rows), rng.choice(["f", "m"], rows)
    debt = rng.normal(size=rows).round(2)
    odds = debt * np.where(sex == "f", 5, 1) - 0.8
    label = np.where(odds + rng.logistic(size=rows) > 0, "bad", "good")
    return pd.DataFrame({"age": age, "sex": sex, "debt": debt, "risk": label})


@pytest.fixture(scope="module")
def data():
    return load_dataset(loans(400, 0), DataOptions(label="risk", ignore="sex"))


@pytest.fixture(scope="module")
def fit(data):
    return train(data, COSTLY)


@pytest.fixture
def files(fit, tmp_path):
    save_model(fit.model, tmp_path / "m.maxent")
    loans(300, 1).to_csv(tmp_path / "new.csv", index=False)
    return tmp_path / "m.maxent", tmp_path / "new.csv"


def by_sklearn(rows, chance):
    is_bad, said = rows["risk"] == "bad", chance >= 1 / 6
    return {
        "rows": len(rows),
        "accuracy": metrics.accuracy_score(is_bad, said),
        "macro_f1": metrics.f1_score(is_bad, said, average="macro"),
        "log_loss": metrics.log_loss(is_bad, chance),
        "auc": metrics.roc_auc_score(is_bad, chance),
        "precision": metrics.precision_score(is_bad, said),
        "recall": metrics.recall_score(is_bad, said),
        "cost": (5 * (is_bad & ~said).sum() + (~is_bad & said).sum()) / len(rows),
    }


def test_the_figures_overall_and_by_group_are_scikit_learns(fit, files):
    rows = loans(300, 1)
    chance = fit.model.predict(rows).probabilities[:, 0]
    found = maxent("evaluate", *files, "--by", "SEX", "--json").json
    parts = {None: rows["age"] > 0, "f": rows["sex"] == "f", "m": rows["sex"] == "m"}
    for group, marked in parts.items():
        own, expected = found["groups"].get(group, found), by_sklearn(rows[marked], chance[marked])
        assert {name: own[name] for name in expected} == pytest.approx(expected)
        right = binomtest(round(own["accuracy"] * own["rows"]), own["rows"])
        assert own["accuracy_interval"] == pytest.approx(right.proportion_ci(method="wilson"))


def test_numbers_are_grouped_in_bands_that_hold_what_they_say(fit):
    rows = loans(300, 1).astype({"age": float})
    rows.loc[:4, "age"] = np.nan
    groups = evaluate(fit.model, rows, by="age").to_dict()["groups"]
    assert groups.pop("(blank)")["rows"] == 5
    sizes = [rows["age"].between(*map(float, title.split(" to "))).sum() for title in groups]
    assert sizes == [own["rows"] for own in groups.values()]
    assert (len(sizes), sum(sizes)) == (4, 295)
    assert min(sizes) > 60


@pytest.mark.parametrize(("column", "differs"), [("sex", True), ("age", False)])
def test_groups_are_said_to_differ_as_the_chi_squared_test_says(data, column, differs):
    found = evaluate(train(data).model, loans(1000, 2), by=column)
    groups = found.groups[column].values()
    counts = [(own.correct.sum(), (~own.correct).sum()) for own in groups]
    assert (chi2_contingency(counts, correction=False).pvalue < 0.05) == differs
    assert ("more than noise" in found.describe_groups(column)) == differs


def test_the_auc_counts_ties_by_half_and_its_interval_holds_the_truth():
    rng, held = np.random.default_rng(0), []
    is_positive = np.arange(120) < 30
    for _ in range(400):
        scores = rng.normal(size=120) + is_positive
        found = auc(is_positive, scores)
        held.append(found.low < 0.76025 < found.high)  # Φ(1 / √2)
    assert 0.92 < np.mean(held) < 0.98
    tied = scores.round()
    assert auc(is_positive, tied).value == pytest.approx(metrics.roc_auc_score(is_positive, tied))
    assert auc(is_positive, is_positive * 1.0).low < 0.95
    assert auc(is_positive[:30], scores[:30]) is None


def test_training_and_tuning_measure_the_same_auc(data, fit):
    test = data.subset(data.rows("test"))
    chance = fit.model.predict(test.inputs).probabilities[:, 0]
    expected = pytest.approx(metrics.roc_auc_score(test.labels == "bad", chance))
    assert (fit.report.auc.value, score(fit.report.scored["test"], "auc")) == (expected, expected)
    assert fit.report.accuracy == np.mean((chance >= 1 / 6) == (test.labels == "bad"))
    with pytest.raises(InputError, match="AUC is for two classes"):
        tune(load_dataset("wine"), goal=Goal("auc"))


def test_every_way_of_predicting_honours_the_threshold(fit, files, tmp_path):
    rows, (model, new) = loans(300, 1), files
    chance = fit.model.predict(rows).probabilities[:, 0]
    expected = np.where(chance >= 1 / 6, "bad", "good").tolist()
    assert ((chance >= 1 / 6) & (chance < 0.5)).sum() > 30
    assert load_model(model).predict(rows).labels.tolist() == expected
    written = pd.read_csv(io.StringIO(maxent("predict", model, new, "--runner-up").out))
    assert written["label"].tolist() == expected
    own = np.where(chance >= 1 / 6, chance, 1 - chance)
    assert np.allclose(written[["probability", "margin"]].T, [own, 2 * own - 1])
    assert (written["runner_up"] != written["label"]).all()
    maxent("export", model, "--out", tmp_path / "predictor.py")
    predict = runpy.run_path(str(tmp_path / "predictor.py"))["predict"]
    assert [predict(row)["label"] for row in rows.to_dict("records")] == expected


def test_the_estimators_positive_class_is_its_last():
    rows = loans(200, 0)
    X, y = rows[["debt"]], np.where(rows["risk"] == "bad", 10, 9)
    classifier = MaxEntClassifier(sigma2=1, costs=(5, 1)).fit(X, y)
    assert (classifier.predict(X) == 9 + (classifier.predict_proba(X)[:, 1] >= 1 / 6)).all()
    with pytest.raises(InputError, match="for two classes"):
        MaxEntClassifier(threshold=0.2).fit(X, np.arange(200) % 3)


def test_no_test_row_has_a_say_in_the_model_or_its_thresholds(data):
    config, is_test = COSTLY.replace(calibrate=True, keep=0.9), data.split == "test"
    inputs = data.inputs.assign(debt=np.where(is_test, 0.0, data.inputs["debt"]))
    spoilt = replace(data, inputs=inputs, labels=np.where(is_test, "bad", data.labels))
    first, second = train(data, config).model, train(spoilt, config).model
    assert (first.config, first.temperature) == (second.config, second.temperature)
    assert np.array_equal(first.weights, second.weights)
    assert first.config.abstain_below > 0.5


def test_the_abstain_threshold_is_the_highest_that_keeps_the_share():
    certainty = np.arange(1, 100) / 100
    assert 0.09 < highest_threshold(certainty, np.ones(len(certainty)), 0.9) <= 0.1
    assert 0 < highest_threshold(certainty, np.ones(len(certainty)), 1) <= 0.01
    assert 0.5 < highest_threshold(np.array([0.5, 1, 1, 1, 1]), np.ones(5), 0.6) < 1


def test_a_file_of_off_topic_rows_is_counted_and_never_trained_on(calls, tmp_path):
    off_topic = load_dataset("reviews").inputs["text"].iloc[:60]
    (tmp_path / "off.txt").write_text("\n".join(off_topic))
    common = ("--keep", "70%", "--json", "--no-store", "--out", tmp_path / "m")
    by_file = maxent("train", "call_routing", "--off-topic", tmp_path / "off.txt", *common).json
    model = load_model(tmp_path / "m")
    rejected = model.predict(off_topic).abstain.mean()
    assert by_file["off_topic_rejected"] == rejected > 0.2 and model.off_topic_label is None
    assert np.array_equal(model.weights, train(calls).model.weights)
    assert 0.7 <= 1 - model.predict(calls.inputs.iloc[calls.rows("dev")]).abstain.mean() < 0.73


def test_a_refitted_model_is_that_of_all_rows_with_the_first_ones_calibration(data):
    judged = train(data, COSTLY.replace(calibrate=True, keep=0.9))
    model = refit(data, judged)
    whole = train(replace(data, split=np.full(len(data), "train", object))).model
    assert np.array_equal(model.weights, whole.weights)
    assert (model.config, model.temperature) == (judged.model.config, judged.model.temperature)
    assert "flatter" in evaluate(model, data).warnings[0]


def test_a_refit_stops_as_early_as_the_fit_did(calls):
    judged = train(calls, Config.preset("paper", solver="lbfgs", sigma2="inf"))
    whole = replace(calls, split=np.full(len(calls), "train", object))
    same_passes = judged.model.config.replace(
        early_stopping=False, max_passes=judged.report.kept_step
    )
    model = refit(calls, judged)
    assert model.training_rows == len(calls)
    assert np.allclose(model.weights, train(whole, same_passes).model.weights, atol=1e-4)


def test_the_command_refits_or_says_what_it_left_out(tmp_path):
    flags = ("train", "moons", "--sigma2", 1, "--no-store", "--json", "--out", tmp_path / "m")
    plain = maxent(*flags)
    assert "not trained on 180 of the 600 labelled rows" in plain.err
    assert maxent(*flags, "--refit").json["accuracy"] == plain.json["accuracy"]
    assert load_model(tmp_path / "m").training_rows == 600
    assert "model = refit(data, fit)" in maxent("export", tmp_path / "m", "--format", "script").out


def test_folds_agree_with_scikit_learns_on_the_same_folds(data):
    config = Config(continuous="moment", knot_placement="even", sigma2="inf", tol=1e-9)
    found = cross_validate(data, config, 4)
    folds = PredefinedSplit(fold_numbers(data.labels, None, 4, 0))
    peer = LogisticRegression(C=1e9, tol=1e-9, max_iter=1000)
    chances = cross_val_predict(peer, data.inputs, data.labels, cv=folds, method="predict_proba")
    assert found.metrics.rows == 400
    # A value beyond a fold's range is clamped here, and not there.
    assert found.metrics.log_loss == pytest.approx(metrics.log_loss(data.labels, chances), abs=2e-3)
    assert found.auc == pytest.approx(metrics.roc_auc_score(data.labels, chances[:, 1]), abs=2e-3)


def test_changed_answers_are_those_of_a_hand_count():
    before, after = np.array([[1, 1, 0, 0, 0, 0], [1, 0, 1, 1, 1, 0]], bool)
    changes = compare_rows(before, after)
    assert (changes.broke, changes.mended) == ([1], [2, 3, 4])
    assert changes.p_value == pytest.approx(binomtest(1, 4).pvalue)
    assert (
        "3 wrong answers became right and 1 right answer became wrong. That is within noise"
        in changes.describe()
    )
    assert compare_rows(before, before).p_value == 1


def test_two_models_with_other_columns_are_compared_and_limits_set_the_status(fit, files, tmp_path):
    rows, old = loans(300, 1), MaxEntClassifier(sigma2=1)
    old.fit(loans(100, 3)[["sex", "debt"]], loans(100, 3)["risk"]).save(tmp_path / "old")
    was_right = old.predict(rows[["sex", "debt"]]) == rows["risk"]
    is_right = fit.model.predict(rows).labels == rows["risk"]
    broke = (rows.index[was_right & ~is_right] + 2).tolist()
    compare = ("evaluate", *files, "--against", tmp_path / "old")
    found = maxent(*compare, "--json", "--changes", tmp_path / "changes.csv").json
    assert (found["broke"], found["mended"]) == (len(broke), (is_right & ~was_right).sum())
    listed = pd.read_csv(tmp_path / "changes.csv")
    assert listed["row"][listed["change"] == "broke"].tolist() == broke
    limits = {
        ("--max-broken", len(broke)): 0,
        ("--max-broken", len(broke) - 1): 1,
        ("--min-accuracy", is_right.mean()): 0,
        ("--min-accuracy", "99%"): 1,
        ("--min-accuracy", 90): 2,
    }
    assert {limit: maxent(*compare, *limit).code for limit in limits} == limits


def test_a_data_set_is_read_with_the_columns_of_the_model_that_is_judged(data, tmp_path):
    rows = loans(200, 3)
    other = MaxEntClassifier().fit(rows[["sex", "debt"]], rows["risk"])
    found, test = evaluate(other, data, by="age"), loans(400, 0).iloc[data.rows("test")]
    assert found.accuracy == other.score(test[["sex", "debt"]], test["risk"])
    with pytest.raises(InputError, match=r'no column "x".*\(--against\)'):
        evaluate(other, data, against=train(load_dataset("moons")).model)
    write_report(found, tmp_path / "report.html")
    assert "It reads 2 columns: sex as category" in (tmp_path / "report.html").read_text("utf-8")


def test_a_models_own_file_is_judged_on_its_test_rows_whatever_it_is_called(tmp_path):
    loans(200, 0).to_csv(tmp_path / "a.csv", index=False)
    flags = ("--label", "risk", "--seed", 3, "--sigma2", 1, "--no-store", "--json")
    trained = maxent("train", tmp_path / "a.csv", *flags, "--out", tmp_path / "m").json
    judge = ("evaluate", tmp_path / "m", (tmp_path / "a.csv").rename(tmp_path / "b.csv"), "--json")
    found = maxent(*judge).json
    assert (found["rows"], found["split"]) == (trained["rows"]["test"], "test")
    assert found["log_loss"] == pytest.approx(trained["log_loss"])
    assert maxent(*judge, "--split", "all").json["rows"] == 200


def test_new_labels_may_be_spelt_otherwise_or_unknown_or_blank(fit):
    rows = loans(50, 1).rename(columns={"risk": "truth"})
    right = fit.model.predict(rows).labels == rows["truth"]
    rows["truth"] = ["unheard of", "", *rows["truth"][2:].str.upper()]
    found = evaluate(fit.model, rows)
    assert (len(found.scored), found.accuracy) == (49, right[2:].sum() / 49)
    assert found.notices[-1].code == "unknown-labels" and "unheard of" in found.notices[-1]
    with pytest.raises(InputError, match="Labels are needed"):
        evaluate(fit.model, rows.drop(columns="truth")).table()


@pytest.mark.slow
@pytest.mark.parametrize(
    "piped",
    [
        "cancel it, please\nmy bill, again\n",
        'text\n"cancel it,\nplease"\nmy bill\n',
        "id,Text\n1,cancel it\n2,my bill\n",
        '{"text": "cancel it"}\n{"text": "my bill"}\n',
    ],
)
def test_predict_reads_standard_input(calls, piped, tmp_path, monkeypatch):
    model = train(calls.subset(np.arange(0, len(calls), 2)), WORDS).model
    save_model(model, tmp_path / "m")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped.encode())))
    answers = maxent("predict", tmp_path / "m", "-", "--json", "--runner-up").json
    assert (len(answers), answers[0]["label"]) == (2, "cancel_service")
    first, second, *_ = sorted(answers[1]["probabilities"].items(), key=lambda own: -own[1])
    assert answers[1]["runner_up"] == second[0]
    assert answers[1]["margin"] == pytest.approx(first[1] - second[1])
