"""Fewer columns: the choice, the path, and columns or pairs that are switched off."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from maxent_core import (
    Config,
    DataOptions,
    InputError,
    MaxEntClassifier,
    column_path,
    evaluate,
    load_dataset,
    load_model,
    refit,
    train,
)
from maxent_core.priors.earlier import model_as_file
from tests.dashboard import restart
from tests.helpers import maxent, training_only


def table(rows=900, seed=0):
    """Only a, b and kind matter, in that order. `copy` says nearly as much as a."""
    rng = np.random.default_rng(seed)
    cells = pd.DataFrame(rng.normal(size=(rows, 5)), columns=["n1", "b", "n2", "a", "n3"])
    cells["copy"], cells["kind"] = cells.a + 0.4 * rng.normal(size=rows), rng.choice([*"xyz"], rows)
    score = 2.5 * cells.a + 1.5 * cells.b + 1.8 * (cells.kind == "x")
    return cells.round(3).assign(label=np.where(rng.random(rows) < expit(score), "yes", "no"))


@pytest.fixture(scope="module")
def data():
    return load_dataset(table())


def columns_of(data, config):
    return set(train(data, config).model.features.roles)


def test_the_order_is_that_of_refitting_every_candidate():
    rng = np.random.default_rng(3)
    x = rng.normal(size=(1500, 6)) @ (np.eye(6) + 0.5 * rng.normal(size=(6, 6)))
    scores = x @ (rng.normal(size=(6, 3)) * np.geomspace(0.6, 0.1, 6)[:, None])
    y = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    chosen = []

    def loss(column):
        own = x[:, [*chosen, column]]
        return log_loss(y, LogisticRegression(C=100).fit(own, y).predict_proba(own))

    for _ in range(4):
        chosen.append(min(set(range(6)) - set(chosen), key=loss))
        lines = {"sigma2": 100, "continuous": "moment", "knot_placement": "even"}
        fitted = MaxEntClassifier(most_columns=len(chosen), **lines).fit(x, y)
        assert np.flatnonzero(fitted.feature_importances_).tolist() == sorted(chosen)
    assert fitted.get_feature_names_out().tolist() == [f"x{n}" for n in sorted(chosen)]
    others = np.where(np.isin(range(6), chosen), x, 0)
    assert np.array_equal(fitted.predict_proba(x), fitted.predict_proba(others))


@pytest.mark.parametrize("preset", ["auto", "accurate"])
def test_a_small_model_is_the_one_that_ignores_the_other_columns(data, preset):
    small = train(data, Config.preset(preset, most_columns=3))
    fewer = load_dataset(table(), DataOptions(ignore=["n1", "n2", "n3", "copy"]))
    plain = train(replace(fewer, split=data.split), Config.preset(preset))
    assert small.model.features.roles == plain.model.features.roles
    np.testing.assert_allclose(small.model.weights, plain.model.weights)
    assert small.report.fingerprint == data.fingerprint
    assert evaluate(small, data).accuracy == small.report.accuracy


def test_the_path_marks_the_columns_that_matter_and_no_held_out_row_has_a_say(data):
    path = column_path(data)
    assert path.smallest == 3
    assert [own for (own,) in path.frame()["added"][:3]] == ["a", "b", "kind"]
    spoilt = replace(data, labels=np.where(data.split == "train", data.labels, data.labels[::-1]))
    assert column_path(spoilt).to_dict() == path.to_dict()


@pytest.mark.slow
def test_the_path_finds_no_quality_in_noise():
    rng, areas = np.random.default_rng(0), []
    for _ in range(5):
        cells = {f"n{n}": rng.normal(size=200) for n in range(40)}
        data = training_only(rng.choice(["no", "yes"], 200), **cells)
        areas.append(column_path(data, Config(interaction="none")).frame()["auc"])
    assert np.mean(areas, axis=0).max() < 0.55


def test_two_columns_that_act_only_together_are_found_and_their_pair_can_be_switched_off():
    cells, rng = table(), np.random.default_rng(1)
    score = 4 * cells.n1 * cells.n3 + 0.4 * cells.a
    data = load_dataset(cells.assign(label=rng.random(len(cells)) < expit(score)))
    assert columns_of(data, Config(most_columns=2)) == {"n1", "n3"}
    for config in (
        Config(leave_out="n3*n1"),
        Config(sigma2=1, interaction="all", leave_out="n1*n3"),
    ):
        terms = [block.title for block in train(data, config).model.features.blocks]
        assert "n1*n3" not in terms and {"n1", "n3"} <= set(terms)


def test_a_text_stays_and_a_column_that_only_repeats_it_is_not_chosen():
    cells = table()
    words = np.where(cells.a > 0.6, "high", np.where(cells.a < -0.6, "low", "middling"))
    notes = [f"the reading was {word} on day {n}" for n, word in enumerate(words)]
    data = load_dataset(cells.assign(note=notes), DataOptions(text="note"))
    assert columns_of(data, Config(most_columns=2)) == {"note", "b"}
    assert column_path(data).frame()["added"][:2].tolist() == [["note"], ["b"]]


def test_rules_go_with_their_columns_and_a_named_pair_stays(data):
    config = Config(most_columns=3, rising=["a", "n1"], column="n2=4", codes="n3=9")
    fit = train(data, config)
    assert set(fit.model.features.roles) == {"a", "b", "kind"}
    assert [n.code for n in fit.report.notices if "n1" in n] == ["rule-unused"]
    update = train(load_dataset(table(seed=1)), Config(prior_model=model_as_file(fit.model)))
    assert update.model.config.rising == ("a",)

    paired = Config(most_columns=3, interaction="n1*n2")
    assert columns_of(data, paired) == {"a", "n1", "n2"}
    assert columns_of(data, paired.replace(leave_out=["n1", "a"])) == {"copy", "b", "kind"}
    for bad in ({"most_columns": 1}, {"leave_out": "nothing"}, {"leave_out": [*data.inputs]}):
        with pytest.raises(InputError) as refusal:
            train(data, paired.replace(**bad))
        assert refusal.value.cures[0].name in bad


def test_a_refit_keeps_the_columns_that_were_judged(data):
    is_held = data.split != "train"
    inputs = data.inputs.assign(n1=np.where(is_held, (data.labels == "yes") * 9 - 4.5, 0.0))
    data = replace(data, inputs=inputs)
    fit = train(data, Config(most_columns=2))
    assert set(refit(data, fit).features.roles) == set(fit.model.features.roles) == {"a", "b"}


def test_the_command_shows_the_path_and_its_model_asks_for_its_own_columns(tmp_path):
    files = [tmp_path / name for name in ("all.csv", "few.csv", "m.maxent", "m.sql")]
    table().to_csv(files[0], index=False)
    table(seed=2)[["b", "a", "label"]].to_csv(files[1], index=False)
    found = maxent("train", files[0], "--most-columns", 2, "--out", files[2], "--json").json
    assert found["column_path"]["smallest"] == 3
    assert maxent("evaluate", files[2], files[1], "--json").json["auc"] > 0.85
    assert maxent("predict", files[2], files[1]).code == 0
    assert maxent("export", files[2], "--out", files[3], "--table", "t").code == 0
    assert '"copy"' not in files[3].read_text() and load_model(files[2]).readings.keys() == {*"ab"}


@pytest.mark.parametrize(("name", "least"), [("fico", 0.793), ("churn", 0.92)])
def test_eight_columns_of_a_real_table_are_enough(public, name, least):
    fit = train(public(f"medium/{name}"), Config(most_columns=8))
    assert len(fit.model.features.roles) == 8 and fit.report.auc.value >= least


@pytest.mark.slow
def test_the_overview_takes_the_marked_model_and_switches_a_column_off(dashboard):
    dashboard("data").upload("t.csv", table().to_csv(index=False))
    board = dashboard("splines").unfold("fewer_columns").press("use_fewest")
    assert board.session.config().most_columns == 3 and "of all columns" in board.words
    board.press("off_0")
    assert board.session.config().leave_out == ("a",) and "before this change" in board.words
    for page, tab in (("splines", "Curves"), ("splines", "Pairs"), ("inspect_model", "Explain")):
        settings = {"most_columns": "3", "leave_out": "a", "tab": tab}
        assert not dashboard(page, **board.app.query_params | settings).errors
    assert board.set("switched_off", list(table().columns[:-1])).errors
    assert not board.set("switched_off", []).errors


@pytest.mark.slow
def test_the_overviews_path_is_kept_over_a_restart(dashboard, monkeypatch):
    board = dashboard("splines", data="wine")
    [told] = [line for line in board.words.splitlines() if "held-out training rows" in line]
    restart()
    monkeypatch.setattr("pages.ui.views.splines.columns.column_path", None)
    board = dashboard("splines", data="wine")
    assert told in board.words and not board.errors
