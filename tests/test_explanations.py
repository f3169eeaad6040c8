import functools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from maxent_core import Config, load_dataset, load_model, refit, save_model, train
from maxent_core.base.errors import InputError
from maxent_core.experiments.label_check import suspect_rows
from maxent_core.explain import contributions, weights
from maxent_core.explain.contributions import explain
from maxent_core.explain.performance import Performance
from maxent_core.model import Predictions
from maxent_core.plots import inspection
from tests.helpers import maxent, training_only

MODELS = {
    "weighted text": ("call_routing", Config(prior_mean="tfidf")),
    "counted text": (
        "call_routing",
        Config.preset("paper", prior_mean="ngram", word_ngrams="1-3", char_ngrams="1-3"),
    ),
    "table": ("known_curves", Config(interaction="all", column=["wave=bucket"])),
    "mixed": ("tickets", Config(prior_mean="tfidf", interaction="all")),
}
TEXTS = st.lists(
    st.sampled_from(["my", "bill", "Bill?", "isn't", "机票", "👍"]) | st.text(max_size=6),
    max_size=9,
).map(" ".join)
CELLS = {
    "text": TEXTS,
    "number": st.none() | st.floats(-50, 250),
    "category": st.sampled_from(["basic", "", "new"]),
}


@functools.cache
def data_of(name):
    return load_dataset(MODELS[name][0])


@functools.cache
def model_of(name):
    return train(data_of(name), MODELS[name][1]).model


@pytest.mark.slow
@pytest.mark.parametrize("name", MODELS)
@given(data=st.data())
def test_contributions_sum_to_the_score_and_prior_plus_learned_to_the_contribution(name, data):
    model = model_of(name)
    row = {column: data.draw(CELLS[role]) for column, role in model.features.roles.items()}
    background = data.draw(st.sampled_from([None, 50]))
    found = explain(model, row, background and data_of(name).inputs[:background])
    scores = found.contributions.sum(axis=0)
    np.testing.assert_allclose(
        np.exp(scores - np.logaddexp.reduce(scores)), found.prediction.probabilities[0], atol=1e-9
    )
    typed = pd.DataFrame([row]).astype(
        {c: float for c, role in model.features.roles.items() if role == "number"}
    )
    features = model.features.transform(typed).toarray()[0]
    features /= model.temperature
    np.testing.assert_allclose(scores, features @ model.weights, atol=1e-8)
    np.testing.assert_allclose(found.prior + found.learned, found.contributions, atol=1e-10)
    mean = 0 * model.weights if model.prior_mean is None else model.prior_mean
    np.testing.assert_allclose(found.prior.sum(axis=0), features @ mean, atol=1e-8)


def test_against_a_background_a_columns_contributions_average_to_nothing():
    rows = data_of("table").inputs[:20]
    found = [explain(model_of("table"), row, rows).contributions[:4] for _, row in rows.iterrows()]
    np.testing.assert_allclose(np.mean(found, axis=0), 0, atol=1e-9)
    assert np.std(found) > 0.1


def mean_scores(model, rows, weights):
    values = rows.row_weights @ model.features.transform(rows.inputs).toarray()
    values /= rows.row_weights.sum()
    return [values[span] @ weights[span] for span in model.features.spans.values()]


@pytest.mark.slow
@pytest.mark.parametrize(
    "config",
    [
        Config(interaction=["hour*plan"], class_weight="balanced"),
        Config(prior_mean="tfidf", scale="joint"),
        Config.preset("accurate", prior_mean="tfidf", interaction="all"),
    ],
)
def test_a_model_keeps_its_terms_weighted_means_also_when_refitted_or_updated(config, tmp_path):
    data = data_of("mixed")
    data = replace(data, weights=np.where(data.inputs["hour"] > 12, 5.0, 1.0))
    fit = train(data, config, curves=False)
    save_model(fit.model, tmp_path / "m")
    later = replace(data, inputs=data.inputs.assign(hour=data.inputs["hour"] / 2))
    updated = train(later, Config(prior_model=tmp_path / "m"), curves=False).model
    for model, rows in (
        (load_model(tmp_path / "m"), data.part("train")),
        (refit(data, fit), data),
        (updated, later.part("train")),
    ):
        means = model.term_means
        np.testing.assert_allclose(means.scores, mean_scores(model, rows, model.weights), atol=1e-5)
        if model.prior_mean is not None:
            expected = mean_scores(model, rows, model.prior_mean)
            np.testing.assert_allclose(means.prior, expected, atol=1e-5)


@pytest.mark.parametrize("name", MODELS)
def test_the_reasons_are_the_explanations_parts_that_speak_for_the_answer(name):
    model, data = model_of(name), data_of(name)
    rows, training = data.inputs[:4], data.part("train").inputs
    for (_, row), reasons in zip(rows.iterrows(), model.predict(rows, 99).reasons, strict=True):
        for background in (None, training):
            parts = explain(model, row, background).frame()[:-1].groupby("part")["total"].sum()
            expected = parts[parts > 1e-4].sort_values(ascending=False)
            found = [reason for reason in reasons if reason["score"] > 1e-4]
            assert [own["score"] for own in found] == pytest.approx(expected.tolist(), abs=1e-5)
            named = [part.partition(" = ")[0].replace(" × ", "*") for part in expected.index]
            assert {own["term"] for own in found} == set(named)


def test_a_reason_is_what_sets_a_row_apart_and_not_what_every_row_has():
    rng = np.random.default_rng(0)
    late, noise = rng.random(400) < 0.1, rng.normal(size=400)
    rows = {"country": ["uk"] * 400, "noise": noise, "payment": np.where(late, "late", "on time")}
    model = train(training_only(np.where(late, "refuse", "accept"), **rows)).model
    made = model.predict({"country": "uk", "noise": 0.0, "payment": "late"}, reasons=3)
    assert (made.labels[0], made.reasons[0][0]["term"]) == ("refuse", "payment")
    assert "country" not in made.frame()["reasons"][0]
    with pytest.raises(InputError, match="0 or more"):
        model.predict(rows, reasons=-1)


def test_the_command_adds_reasons_only_when_asked(tmp_path):
    save_model(model := model_of("mixed"), tmp_path / "m")
    (rows := data_of("mixed").inputs[:5]).to_csv(tmp_path / "rows.csv", index=False)
    command = "predict", tmp_path / "m", tmp_path / "rows.csv"
    records = maxent(*command, "--reasons", 2, "--json").json
    assert [record["reasons"] for record in records] == model.predict(rows, 2).reasons
    assert all(len(record["reasons"]) == 2 for record in records)
    assert maxent(*command, "--reasons", 2).out.startswith(
        "row,label,probability,abstain,flags,reasons"
    )
    assert "reasons" not in maxent(*command, "--json").json[0]


def test_character_ngrams_are_credited_to_their_word():
    data = training_only("ab", text=["refunded", "slowness"])
    model = train(data, Config(word_ngrams=None)).model
    table = explain(model, "zzz refunding qqq").frame("a", "b").set_index("part")["total"]
    assert table.index.tolist() == ["zzz", "refunding", "qqq", "(bias)"]
    assert (table["zzz"], table["qqq"]) == (0, 0)
    assert table["refunding"] > 1


def test_the_strongest_features_can_be_searched():
    model = model_of("weighted text")
    assert (
        "cancel"
        in weights.class_weights(model, "cancel_service", letters=False)["feature"][:3].tolist()
    )
    found = weights.class_weights(model, "cancel_service", "CANCEL")
    assert found["feature"].str.contains("cancel").all()
    np.testing.assert_allclose(found["prior"] + found["learned"], found["weight"], atol=1e-6)


def test_errors_match_scikit_learn(calls):
    found = Performance.of(model_of("weighted text"), calls)
    pair = (found.rows.labels, found.predicted)
    np.testing.assert_array_equal(found.confusion, metrics.confusion_matrix(*pair))
    expected = np.transpose(metrics.precision_recall_fscore_support(*pair)[:3])
    np.testing.assert_allclose(
        found.per_class().sort_index()[["precision", "recall", "F1"]], expected
    )
    label, predicted, rows = found.confused_pairs().iloc[0]
    assert (
        rows
        == len(found.cell(label, predicted))
        == (found.confusion * (1 - np.eye(12))).max().max()
    )


def test_calibration_error_and_coverage_match_a_hand_worked_case():
    rows = training_only("aaaa", x=range(4))
    chances = np.array([[0.9, 0.1], [0.1, 0.9], [0.55, 0.45], [0.55, 0.45]])
    never, chosen = np.zeros(4, bool), chances.argmax(axis=1)
    made = Predictions(
        ("a", "b"), chances, never, [[]] * 4, chosen, never, chances.max(axis=1), np.ones(4)
    )
    found = Performance.given(rows, made)
    assert found.calibration_error == pytest.approx((0.4 + 0.45) / 2)
    assert found.coverage().set_index("threshold").loc[0.6].tolist() == [0.5, 0.5]


def test_the_temperature_is_the_best_on_dev_and_changes_no_decision(calls):
    plain, calibrated = (train(calls, Config(sigma2=1, calibrate=on)) for on in (False, True))
    dev = calls.subset(calls.rows("dev"))
    scores = np.log(plain.model.predict(dev.inputs).probabilities)

    def loss(temperature):
        powers = np.exp(scores / temperature)
        return metrics.log_loss(dev.labels, powers / powers.sum(axis=1, keepdims=True))

    assert calibrated.model.temperature == pytest.approx(
        min(np.arange(0.1, 1, 0.005), key=loss), abs=0.005
    )
    assert calibrated.report.accuracy == plain.report.accuracy
    assert calibrated.report.metrics["dev"].log_loss == pytest.approx(
        loss(calibrated.model.temperature), rel=1e-5
    )


@pytest.mark.parametrize(
    "config", [Config(keep=0.95), Config(calibrate=False)], ids=["keep", "raw"]
)
def test_certainty_tells_clinc_from_what_is_out_of_scope(public, public_data, config):
    model, data = train(public("clinc150"), config, curves=False).model, public("clinc150")
    outside = pd.read_csv(public_data / "clinc150_oos.csv.gz").query("split == 'test'")
    inside, outside = (
        model.predict(rows).certainty for rows in (data.inputs[data.split == "test"], outside)
    )
    assert (
        metrics.roc_auc_score([1] * len(inside) + [0] * len(outside), [*inside, *outside]) >= 0.95
    )


@pytest.mark.parametrize("name", ["clinc150", "banking77"])
def test_after_calibration_the_error_is_small(public, name):
    model = train(public(name), Config(calibrate=True), curves=False).model
    assert Performance.of(model, public(name)).calibration_error <= 0.03


def test_changed_labels_are_the_most_suspect(public):
    data, rng = public("banking77"), np.random.default_rng(0)
    changed = rng.choice(data.rows("train"), len(data.rows("train")) // 20, replace=False)
    classes, codes = np.unique(data.labels, return_inverse=True)
    codes[changed] = (codes[changed] + rng.integers(1, len(classes), len(changed))) % len(classes)
    suspects = suspect_rows(replace(data, labels=classes[codes]))
    assert suspects.index[:300].isin(data.inputs.index[changed]).mean() >= 0.95


def test_a_head_start_is_not_quoted_as_if_it_were_a_part_of_the_row():
    values = np.arange(100.0)
    dataset = training_only(["rare" if v % 10 == 0 else "usual" for v in values], x=values)
    model = train(dataset, Config(continuous="moment")).model
    explanation = contributions.explain(model, {"x": 70.0}, dataset.inputs)
    sentence = contributions.describe(explanation, "usual", "rare")
    assert "has a head start of 2.2" in sentence
    assert "(average row)" not in sentence


def test_the_confusion_matrix_prints_whole_counts():
    dataset = training_only("a" * 1453 + "b" * 20, x=[0.0] * 1453 + [1.0] * 20)
    performance = Performance.of(train(dataset).model, dataset, "train")
    assert inspection.confusion_matrix(performance, "ab").data[0].text == ("1,453", "20")
