"""Drawn curves as a prior."""

import json
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from scipy import special
from sklearn.linear_model import LogisticRegression

from maxent_core import (
    Config,
    InputError,
    evaluate,
    load_dataset,
    load_model,
    refit,
    save_model,
    train,
    write_report,
)
from maxent_core.config.given import GivenFile
from maxent_core.explain import Overview
from maxent_core.export import EXPORTS
from maxent_core.export.sql import sql_query
from tests.helpers import codes, maxent, training_only
from tests.scorers import by_javascript, by_python, queried
from tests.test_learning import pairs_of, simulated

GRID = np.linspace(-1, 1, 81)
ZIGZAG = {-1: 0.0, -0.3: 1.5, -0.25: -1.0, 0.6: 0.5}


def drawn(points, leeway=0.0, column="x", **others):
    return pd.DataFrame(
        {"column": column, "value": list(points), "score": list(points.values()), "leeway": leeway}
        | others
    )


def fitted(data, curves, **settings):
    return train(data, Config(prior_curves=curves, **settings), curves=False)


def log_odds(model, data, column="x", values=GRID, of=-1, against=0):
    """Along one column, from its first value, as the model's answers show them."""
    rows = data.inputs.iloc[[0] * len(values)].assign(**{column: values})
    logs = np.log(model.predict(rows).probabilities)
    return (odds := logs[:, of] - logs[:, against]) - odds[0]


def zigzag(values=GRID):
    return np.interp(values, list(ZIGZAG), list(ZIGZAG.values()))


@pytest.fixture(scope="module")
def data():
    return simulated(0, lambda c: 2 * c.x + c.y + (c.plan == "b"), 1500, "xy", plan=list("abc"))


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"sigma2": 1, "solver": "cg"},
        {"variance_factor": 100, "start": "curves", "falling": "y"},
        {"continuous": "bucket", "early_stopping": True, "calibrate": True},
    ],
    ids=str,
)
def test_with_no_leeway_the_curve_is_the_drawing(data, settings):
    curves = pd.concat([drawn(ZIGZAG), drawn({"A": 5, "b": 4, "new": 7}, column="plan")])
    fit = fitted(data, curves, **settings)
    for model in (fit.model, refit(data, fit)):
        assert log_odds(model, data) == pytest.approx(zigzag(), abs=1e-5)
        plans = log_odds(model, data, "plan", ["a", "b", "new"])
        assert plans == pytest.approx([0, -1, 2], abs=1e-5)
    assert "drawn-values-unseen" in codes(fit.report.notices)


def test_the_leeway_is_the_priors_deviation_in_log_odds():
    """Two categories, each 0.4 around its drawing, are a ridge regression on their difference."""
    data = simulated(0, lambda c: 2.0 * (c.plan == "b"), 80, "", plan=list("ab"))
    model = fitted(data, drawn({"a": 0, "b": 0}, 0.4, "plan")).model
    peer = LogisticRegression(C=2 * 0.4**2, tol=1e-9).fit(data.inputs == "b", data.labels)
    assert log_odds(model, data, "plan", ["a", "b"])[1] == pytest.approx(peer.coef_[0, 0], abs=2e-3)


def test_rows_overrule_a_wrong_drawing_as_far_as_its_leeway_lets_them():
    data = simulated(1, lambda c: 2 * np.sin(2 * c.x), 6000, "xy")

    def distance(leeway):
        model = fitted(data, drawn(ZIGZAG, leeway)).model
        return np.std(log_odds(model, data) - 2 * np.sin(2 * GRID))

    held, firm, loose = map(distance, (0, 0.02, 3))
    assert held > 1.3 and loose < 0.15 and 2 * loose < firm < held - 0.1


def twins(seed, rows):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, rows)
    is_yes = rng.random(rows) < special.expit(3 * x)
    return training_only(np.where(is_yes, "yes", "no"), x=x, y=x + rng.normal(0, 0.2, rows))


def test_the_other_terms_refit_around_a_held_curve_also_in_an_update(tmp_path):
    data, level = twins(0, 3000), drawn({0: 0})
    free = train(data).model
    save_model(free, tmp_path / "free")
    assert abs(log_odds(free, data, "y")[-1]) < 1
    for rows, earlier in ((data, None), (twins(1, 3000), tmp_path / "free")):
        model = fitted(rows, level, prior_model=earlier).model
        assert np.ptp(log_odds(model, data)) < 1e-5 and log_odds(model, data, "y")[-1] > 4


def awkward_table(classes):
    rng = np.random.default_rng(0)
    x, rows = rng.lognormal(size=600).round(3), np.arange(600)
    table = pd.DataFrame(
        {
            "=x": np.select([rows % 9 == 0, rows % 11 == 0], [-9, np.nan], x),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rows % 300, "D"),
            "plan": rng.choice(["-a", "é, b", "", "1.50"], 600),
            "shop": rng.choice([f"s{n}" for n in range(70)], 600),
        }
    )
    score = np.log(x) + 2 * (rows % 9 == 0) + (table.plan == "") + rows % 300 / 200
    return table.assign(label=pd.qcut(score + rng.logistic(size=600), classes, labels=False))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("classes", "flags"), [(2, []), (3, []), (2, ["--continuous=bucket", "--class=0"])]
)
def test_exported_curves_come_back_as_they_were(classes, flags, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = awkward_table(classes)
    table.to_csv("all.csv", index=False)
    # Rows with other labels could only make other curves.
    table.assign(label=table.label[::-1].to_numpy()).to_csv("other.csv", index=False)
    flags = [*flags, "--category=shop", "--no-store", "--out"]
    maxent("train", "all.csv", *flags, "first")
    maxent("export", "first", "--format=curves", "--out=first.csv")
    ran = maxent("train", "other.csv", "--prior-curves=first.csv", *flags, "second")
    assert ran.code == 0, ran.err
    first, second = (
        pd.read_csv(StringIO(EXPORTS["curves"](load_model(name))), keep_default_na=False)
        for name in ("first", "second")
    )
    assert first.drop(columns="score").equals(second.drop(columns="score"))
    by_curve = [first[name] for name in ("column", "class") if name in first]
    assert (first.score - second.score).groupby(by_curve).agg(np.ptp).max() < 1e-4
    assert first.score.std() > 0.2


def test_with_more_classes_a_drawing_is_one_class_against_the_others():
    data = load_dataset("wine")
    column, (low, high) = "alcohol", np.quantile(data.inputs["alcohol"], [0, 1])
    curves, classes = drawn({low: 0, high: 3}, column=column), sorted(set(data.labels))
    with pytest.raises(InputError, match="whose score"):
        fitted(data, curves)
    fit = fitted(data, curves.assign(**{"class": classes[1]}), interaction=())
    ends = [log_odds(fit.model, data, column, [low, high], of)[1] for of in (1, 2)]
    assert ends == pytest.approx([3, 0], abs=1e-5)
    assert "classes-undrawn" in codes(fit.report.notices)


def test_a_rule_wins_over_a_loose_drawing_and_refuses_a_held_one(data):
    with pytest.raises(InputError, match="against the rule"):
        fitted(data, drawn(ZIGZAG), rising="x")
    fit = fitted(data, drawn(ZIGZAG, 0.05), rising="x")
    assert "drawing-ruled" in codes(fit.report.notices)
    assert np.diff(log_odds(fit.model, data)).min() >= 0
    step = {-1: 0, 0: 0, 0.5: -2, 1: -2}
    held = fitted(data, drawn(step), falling="x")
    expected = np.interp(GRID, list(step), list(step.values()))
    assert log_odds(held.model, data) == pytest.approx(expected, abs=1e-5)
    assert log_odds(held.model, data, "y")[-1] > 0.5
    assert "drawing-ruled" not in codes(held.report.notices)


def test_pairs_stay_and_are_named():
    fit = fitted(simulated(0, lambda c: 6 * c.x * c.y, 600, "xy"), drawn(ZIGZAG))
    assert pairs_of(fit.model) == ["x*y"] and "drawn-in-pair" in codes(fit.report.notices)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("column,value,score\nx,1,2", "need the columns"),
        ("column,value,score,leeway\n", "no (points|rows)"),
        ("column,value,score,leeway\nq,1,2,0", "no number or category column"),
        ("column,value,score,leeway\nx,1,2,0\nx,tall,2,0", 'Row 3 .* "tall"'),
        ("column,value,score,leeway\nx,1,,0", "needs a score"),
        ("column,value,score,leeway\nx,1,2,-1", "needs a leeway"),
        ("column,value,score,leeway\nx,0,2,0\nx,1,2,0\nx,0,3,0", "a second score"),
        ("column,value,score,leeway\nx,,2,0", "only blanks"),
        ("column,value,score,leeway\nplan,a,2,0", "at least two"),
        ("column,value,score,leeway\nplan,p,2,0\nplan,q,1,0", "none of its values"),
        ("column,value,score,leeway,class\nx,1,2,0,maybe", "the classes are"),
    ],
)
def test_a_bad_file_is_refused(data, content, words):
    with pytest.raises(InputError, match=words) as refused:
        fitted(data, GivenFile.of("bad.csv", content.encode()), sigma2=1)
    assert refused.value.cures[0].name == "prior_curves"


def test_a_file_is_read_as_people_save_it(data):
    """With semicolons, decimal commas, one leeway for all points, and a value twice for a step."""
    content = "Score;Column;Value;Leeway\n0;X;-1;0\n\n0,5;X;0,125;\n2;X;0,125;\n2;X;1;\n"
    model = fitted(data, GivenFile.of("mine.csv", content.encode())).model
    found = log_odds(model, data, values=[-1, 0.12499, 0.125, 1])
    assert found == pytest.approx([0, 0.5, 2, 2], abs=1e-4)


def test_drawings_travel_through_updates_until_they_are_overruled(data, tmp_path):
    def updated(earlier, name, seed, **settings):
        rows = simulated(seed, lambda c: 2 * c.x + c.y, 60, "xy", plan=list("abcd"))
        fit = train(rows, Config(prior_model=tmp_path / earlier, **settings), curves=False)
        save_model(fit.model, tmp_path / name)
        return load_model(tmp_path / name)

    curves = pd.concat([drawn(ZIGZAG, note="policy 7"), drawn({-1: 2, 1: -2}, 2, "y")])
    save_model(first := fitted(data, curves).model, tmp_path / "1")
    updated("1", "2", 1)
    third = updated("2", "3", 2, sigma2=0.01)
    assert log_odds(third, data) == pytest.approx(zigzag(), abs=1e-5)
    assert b"policy 7" in third.config.prior_curves.read()
    # The first rows overruled the drawing of y, and a few new ones don't bring it back.
    assert log_odds(third, data, "y") == pytest.approx(log_odds(first, data, "y"), abs=0.4)

    redrawn = updated("2", "4", 3, prior_curves=drawn({-1: 0, 1: 1}), rising="x")
    assert log_odds(redrawn, data) == pytest.approx((GRID + 1) / 2, abs=1e-5)
    released = updated("2", "5", 3, prior_curves="none")
    assert np.abs(log_odds(released, data) - zigzag()).max() > 0.01
    assert released.config.prior_curves is None
    for model, flag in ((third, False), (redrawn, True), (released, True)):
        config = model.config.replace(prior_model=tmp_path / "2")
        assert ("prior_curves" in config.as_typed()[1]) == flag


def test_exports_and_the_report_have_the_drawing(data, tmp_path):
    curves = pd.concat(
        [
            drawn(ZIGZAG | {np.nan: 2}, note="<b>policy</b> 7"),
            drawn({"a": 1, "b": -1}, 0.01, "plan"),
            drawn({-1: -1, 1: 1}, 1, "y"),
        ]
    )
    save_model(fitted(data, curves).model, tmp_path / "model")
    model, rows = load_model(tmp_path / "model"), data.inputs.iloc[:40].copy()
    rows.loc[:3, "x"] = [np.nan, -0.3, 5, -5]
    made = model.predict(rows)
    for exported in (by_python(model, rows), by_javascript(model, rows, tmp_path)):
        found = [answer["probabilities"]["yes"] for answer in exported]
        assert found == pytest.approx(made.probabilities[:, 1], abs=1e-5)
    queried_rows = queried("sqlite", sql_query(model, "rows"), rows)
    assert queried_rows["probability"].tolist() == pytest.approx(made.confidence, abs=1e-5)

    overview = Overview(model, data)
    assert {term.verdict for term in overview.terms if not term.pair} == {"drawn by the user"}
    disagree = {term.term for term in overview.terms if term.restraint and term.restraint.hides}
    assert disagree == {"x", "plan"}
    json.dumps([overview.record(term, "yes") for term in overview.terms], allow_nan=False)
    for name in ("report.html", "report.md"):
        write_report(evaluate(model, data), tmp_path / name)
        report = (tmp_path / name).read_text().split("Curves that the user drew")[1]
        assert "policy" in report and "<b>policy" not in report and "held as drawn" in report
