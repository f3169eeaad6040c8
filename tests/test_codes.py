"""Codes among numbers: finding them, overruling them, and keeping them off the curve."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

from maxent_core import Config, InputError, MaxEntClassifier, load_model, plots, save_model, train
from maxent_core.config import as_text
from maxent_core.config.resolving import resolve
from maxent_core.explain.effects import describe_effect
from maxent_core.explain.overview import Overview
from maxent_core.explain.regions import decision_regions
from maxent_core.features.codes import column_codes, found_codes
from tests.helpers import codes, maxent, read, training_only

ROWS = 600
AMOUNTS = {
    "ages": lambda rng: np.clip(rng.normal(45, 14, ROWS), 18, 88).round(),
    "1 to 5": lambda rng: rng.integers(1, 6, ROWS),
    "1 to 7": lambda rng: rng.integers(1, 8, ROWS),
    "yes or no": lambda rng: rng.integers(1, 3, ROWS),
    "counts": lambda rng: rng.poisson(1.5, ROWS),
    "days": lambda rng: rng.integers(0, 400, ROWS),
    "incomes": lambda rng: rng.lognormal(10, 0.8, ROWS).round(),
    "incomes and zeros": lambda rng: rng.lognormal(10, 0.8, ROWS) * (rng.random(ROWS) < 0.6),
    "shares": lambda rng: rng.random(ROWS),
    "temperatures": lambda rng: rng.normal(8, 9, ROWS).round(1),
    "whole degrees": lambda rng: rng.normal(9, 4, ROWS).round(),
    "even from -1": lambda rng: rng.integers(-1, 30, ROWS),
    "counts less one": lambda rng: rng.poisson(2, ROWS) - 1,
    "-2 to 2": lambda rng: rng.integers(-2, 3, ROWS),
    "-3 to 3 without 0": lambda rng: rng.choice([-3, -2, -1, 1, 2, 3], ROWS),
    "scaled": lambda rng: rng.choice([-1, 0.5, 1], ROWS),
    "clipped": lambda rng: np.clip(rng.normal(0.5, 0.8, ROWS), -1, 1),
    "capped at 99": lambda rng: np.minimum(rng.normal(90, 8, ROWS).round(), 99),
    "cylinders": lambda rng: rng.choice([3, 4, 5, 6, 8], ROWS),
    "odd to 9": lambda rng: rng.choice([1, 3, 5, 7, 9], ROWS),
    "prices": lambda rng: rng.choice([99, 199, 299, 499, 699, 999], ROWS),
    "terms": lambda rng: rng.choice([6, 12, 24, 36, 60, 120], ROWS),
    "long tail": lambda rng: (rng.pareto(1, ROWS) * 3).round(),
}


def table(**columns):
    rows = len(next(iter(columns.values())))
    return training_only("a" * rows, **{n: np.array(own, float) for n, own in columns.items()})


@pytest.mark.parametrize(
    ("kind", "planted"),
    [
        ("ages", [999]),
        ("ages", [99]),
        ("ages", [-1, 998, 999]),
        ("1 to 5", [99]),
        ("1 to 5", [8, 9]),
        ("1 to 5", [-1]),
        ("1 to 5", [77, 88, 99]),
        ("1 to 7", [9]),
        ("yes or no", [7, 9]),
        ("counts", [-9, -8, -7]),
        ("days", [-1]),
        ("days", [365243]),
        ("incomes", [-999, 9999999]),
        ("incomes and zeros", [-1]),
        ("shares", [-1]),
        ("temperatures", [-99.9]),
        ("temperatures", [-9999, 999.9]),
    ],
)
def test_codes_are_found(kind, planted):
    for seed in range(5):
        amounts = AMOUNTS[kind](np.random.default_rng(seed))
        column = np.r_[amounts, np.repeat(planted, 30), np.nan]
        assert found_codes(table(x=column)) == {"x": tuple(planted)}


@pytest.mark.parametrize("kind", AMOUNTS)
def test_amounts_are_no_codes(kind):
    rng = np.random.default_rng(0)
    for rows in (20, 100, ROWS):
        columns = {f"x{n}": AMOUNTS[kind](rng)[:rows] for n in range(20)}
        assert not any(found_codes(table(**columns)).values())


@pytest.mark.parametrize("column", [[5] * 9, [np.nan] * 9, [-9, 0] * 50, [-1e308, 0, 1, 1e308] * 9])
def test_degenerate_columns_have_none(column):
    assert found_codes(table(x=column)) == {"x": ()}


def test_a_rare_code_is_found_only_where_another_column_shows_it():
    rng = np.random.default_rng(0)
    rare, signed = np.r_[rng.poisson(2, 199), -8], np.r_[np.arange(199) % 30 - 7, -8]
    assert found_codes(table(rare=rare)) == {"rare": ()}
    found = found_codes(table(rare=rare, signed=signed, common=np.r_[rare[:150], [-8] * 50]))
    assert found == {"rare": (-8,), "signed": (), "common": (-8,)}


def test_a_counted_row_counts_as_its_copies():
    rows = table(x=[1, 2, 3, 4, 5, 99])
    assert found_codes(rows) == {"x": ()}
    assert found_codes(replace(rows, counts=np.full(6, 20.0))) == {"x": (99,)}


@pytest.mark.parametrize(
    ("given", "a", "b"),
    [
        ("auto", (-9,), (99,)),
        ("none", (), ()),
        ("-9, 3", (-9, 3), (-9, 3)),
        ([-9, 3], (-9, 3), (-9, 3)),
        (0, (0,), (0,)),
        ("a=none", (), (99,)),
        (["none", "b=auto"], (), (99,)),
        ({"a": [0, -9], "b": None}, (-9, 0), ()),
    ],
)
def test_settings_overrule_what_is_found(given, a, b):
    config, rows = Config(codes=given), table(a=[-9, 0, 1, 2, 3] * 20, b=[99, 1, 2, 3, 4] * 20)
    assert column_codes(rows, config) == {"a": a, "b": b}
    assert Config.from_dict(config.to_dict()) == config == Config(codes=as_text(config.codes))


@pytest.mark.parametrize("given", ["often", "x=nan", ",".join(map(str, range(13))), "nowhere=9"])
def test_bad_codes_are_refused(given):
    with pytest.raises(InputError, match="--codes"):
        train(training_only("abab", x=np.arange(4.0)), Config(codes=given))


def test_settings_from_before_codes_and_masking_have_neither():
    stored = {n: value for n, value in Config().to_dict().items() if n not in ("codes", "mask")}
    assert Config.from_dict(stored) == Config(codes="none", mask=False)
    assert Config.from_dict({"preset": "auto", "seed": 1}) == Config(seed=1)
    assert resolve(Config(), ["category"]) == resolve(Config.from_dict(stored), ["category"])


def loans(seed=0, code=-9):
    """Risk falls with the months from 0 to 8, and forty rows with a code have none."""
    rng = np.random.default_rng(seed)
    months = np.r_[rng.integers(0, 9, 500), [code] * 40]
    is_bad = (rng.random(540) < 0.9 - 0.1 * months) & (months != code)
    columns = {"months": months, "debt": rng.random(540).round(2), "split": "train"}
    return pd.DataFrame(columns | {"label": np.where(is_bad, "late", "good")})


def risk(model, months):
    return model.predict(pd.DataFrame({"months": months, "debt": 0.5})).probabilities[:, 1]


@pytest.mark.parametrize("settings", [{}, {"sigma2": 10, "codes": "auto"}, {"column": "months=4"}])
def test_a_code_is_free_of_the_curve_and_its_direction(settings, tmp_path):
    fit = train(read(loans().to_csv(index=False)), Config(falling="months", **settings))
    assert "codes-found" in codes(fit.report.notices)
    assert fit.model.features.numbers["months"].knots()[0] == 0
    save_model(fit.model, tmp_path / "model")
    coded, below, *curve = risk(load_model(tmp_path / "model"), [-9, -5, *range(9)])
    assert coded < 0.06
    assert below == curve[0] == pytest.approx(0.9, abs=0.06)
    assert (np.diff(curve) <= 0).all()
    rows = pd.DataFrame({"months": [-9.0, -5.0]})
    assert [own.tolist() for _, own in fit.model.features.numbers["months"].flags(rows)] == [
        [False, True],
        [False, False],
    ]


@pytest.mark.parametrize("preset", ["auto", "accurate"])
def test_the_number_chosen_for_a_code_changes_nothing_even_in_pairs(preset):
    def risks(code):
        rows = loans(code=code)
        model = MaxEntClassifier(preset=preset, codes="auto", interaction="months*debt")
        inputs = rows[["months", "debt"]]
        return model.fit(inputs, rows["label"]).predict_proba(inputs)

    np.testing.assert_allclose(risks(-9), risks(999), atol=1e-4)


def test_test_rows_show_no_codes():
    rows = loans().assign(split=["train"] * 500 + ["test"] * 40)
    assert not train(read(rows.to_csv(index=False))).model.features.numbers["months"].codes


def test_an_update_keeps_codes_and_names_those_that_its_model_lacks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    loans(0).to_csv("old.csv", index=False)
    later = read(loans(1).query("months != -9").to_csv(index=False))
    maxent("train", "old.csv", "--codes", "-9", "--codes", "debt=none", "--out", "coded.maxent")
    maxent("train", "old.csv", "--codes", "none", "--out", "plain.maxent")
    updated = train(later, Config(prior_model="coded.maxent")).model
    assert [block.codes for block in updated.features.numbers.values()] == [(-9,), ()]
    assert risk(updated, [-9]) < 0.06
    fit = train(read(loans(1).to_csv(index=False)), Config(prior_model="plain.maxent"))
    assert "codes-on-curve" in codes(fit.report.notices)


def test_effects_show_a_code_apart_from_the_curve():
    rows = read(loans().to_csv(index=False))
    overview = Overview(model := train(rows, Config(interaction="none")).model, rows)
    term = overview.terms[0]
    record, effect = overview.record(term, "late"), overview.effect(term)
    assert (min(record["x"]), max(record["x"])) == (0, 8)
    [code] = record["codes"]
    assert (code["value"], code["rows"]) == (-9, 40)
    coded, at_zero = logit(risk(model, [-9, 0]))
    assert code["score"] - record["score"][0] == pytest.approx(coded - at_zero, abs=1e-4)
    assert code["low"] < code["score"] < code["high"] < 0
    assert "the code -9" in describe_effect(effect, "late")
    assert plots.effect_plot(effect).layout.xaxis2.ticktext == ("-9",)
    assert decision_regions(model, "months", "debt", rows).xs.min() == 0
