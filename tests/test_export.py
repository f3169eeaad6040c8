import functools
import io
import json
import re
import sqlite3
import subprocess
import sys
import unicodedata
from dataclasses import replace
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import psycopg
import pytest

from maxent_core import Config, load_dataset, load_model, save_model, train
from maxent_core.base.errors import InputError
from maxent_core.data import unlabelled
from maxent_core.explain import explain
from maxent_core.export import calling
from maxent_core.export.description import describe_model, described_weights
from maxent_core.export.packing import scorer_source, standalone_module, standalone_predictor
from maxent_core.export.sql import sql_query
from maxent_core.export.sql_dialects import DIALECTS
from maxent_core.model.classifier import OffTopic
from maxent_core.reading.cells.reading import Reading, UnreadableCellError
from maxent_core.reading.cells.spelling import normalise, value_key
from tests.helpers import AWKWARD, maxent, read, training_only
from tests.node import NODE
from tests.scorers import (
    REASONS,
    as_answers,
    assert_agrees,
    by_javascript,
    by_python,
    in_node,
    queried,
)

ROOT = Path(__file__).parent.parent
WORDS = [
    *[
        "bill",
        "Bill?",
        "isn’t",
        "PAID",
        "ＢＩＬＬ",
        "café",
        "İptal",
        "ışık",
        "ΟΔΟΣ",
        "οδός",
        "Straße",
        "ПРИВЕТ",
        "宽带坏了",
        "インターネット",
    ],
    *[
        "สวัสดี",
        "नमस्ते",
        "مرحبا",
        "👍️",
        "👨\u200d👩\u200d👧",
        "𠮷",
        "...",
        "a\u200bb",
        "x´y",
        "ann@mail.org",
        "bob@mail.org",
        "0171",
        "555-0199",
    ],
]
NEW_WORDS = [
    "zzqx",
    "?!",
    "新",
    "cy@mail.org",
    "di@other.net",
    "٠١٢٣٤٥٦٧٨",
    "๑๒๓๔ ๕๖๗",
    "\t",
    "\xa0",
    "\x1f",
]
LEVELS = ["basic", "Plus", "", "MÜNCHEN", "Straße", "Αθήνα", "ｶﾀｶﾅ", "it’s", "o'\n--", "1", "007"]
NEW_LEVELS = ["new", "BASIC", " plus\t", "München", "NA", "?", "1.0", "True", "7", "8"]
# Between them: splines, buckets, moments, typed knots, both kinds of pair, and each decision rule.
SETTINGS = [
    {"interaction": ["x*y", "x*kind", "kind*size"], "abstain_below": 0.6, "costs": "3:1"},
    {
        "interaction": ["y*kind", "x*few"],
        "abstain_below": 0.5,
        "column": ["y=bucket", "few=moment"],
    },
    {"preset": "accurate", "interaction": "all", "column": ["x=-1,0.5,9"], "lowercase": False},
    {"preset": "paper", "continuous": "bucket", "word_ngrams": "2-3", "char_ngrams": "1-3"},
    {"threshold": 0.3, "target_class": "a", "word_ngrams": None, "column": ["y=0,20,50,70"]},
]


def random_rows(rng, size, is_new=False):
    """New rows have unseen values too, and numbers beyond the training range."""

    def drawn(values, count=size):
        return [values[n] for n in rng.integers(len(values), size=count)]

    def spoilt(numbers, *values):
        return np.where(rng.random(size) < 0.2, drawn(values), numbers)

    words, width = WORDS + NEW_WORDS * is_new, 1 + is_new
    rows = pd.DataFrame(
        {
            "text": [" ".join(drawn(words, count)) for count in rng.integers(7, size=size)],
            "x": spoilt(rng.normal(0, width, size), np.nan),
            "y": spoilt(rng.integers(80 * width, size=size), -9, 999, *[np.nan] * is_new),
            "few": rng.integers(4 * width, size=size).astype(float),
            "kind": drawn(LEVELS + NEW_LEVELS * is_new),
            "size": drawn(["s", "m", "l"] + ["xl"] * is_new),
        }
    )
    if is_new:  # a row of which the model knows nothing, unless a blank x counts
        rows.loc[0] = ["zzqx", np.nan, np.nan, np.nan, "new", "xl"]
    return rows


@functools.cache
def random_model(seed, with_text):
    rng, settings = np.random.default_rng(seed), SETTINGS[seed]
    rows = random_rows(rng, 400)
    if seed % 2:
        rows["x"] = rows["x"].fillna(0)
    score = np.sin(2 * rows["x"].fillna(1)) * np.sign(rows["y"] - 40) + 2 * (rows["y"] == -9)
    score += rows["text"].str.contains("bill") + rows["kind"].str.len() % 3 + rng.normal(size=400)
    labels = pd.qcut(score, 2 + seed % 2 * 2, labels=False).map("abcd".__getitem__)
    data = training_only(labels, **(rows if with_text else rows.drop(columns="text")))
    config = Config.from_dict({"codes": "y=-9,999"} | settings)
    return replace(train(data, config, curves=False).model, temperature=0.8)


def assert_files_agree(model, rows, folder):
    made = model.predict(rows, REASONS)
    assert_agrees(by_javascript(model, rows, folder), made)
    assert_agrees(by_python(model, rows), made)


def assert_query_agrees(model, rows, dialect, table="rows"):
    found = queried(dialect, sql_query(model, table, dialect, REASONS), rows, table)
    assert found.columns[: rows.shape[1] + 1].tolist() == [*rows, "predicted_label"]
    assert_agrees(as_answers(found), model.predict(rows, REASONS))


@pytest.fixture(scope="module")
def trained(public):
    @functools.cache
    def model_and_rows(name):
        data = public(name)
        return train(data, curves=False).model, data.inputs[data.split == "test"]

    return model_and_rows


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(len(SETTINGS)))
def test_the_files_agree_on_random_models_and_odd_rows(seed, tmp_path):
    model, rows = random_model(seed, True), random_rows(np.random.default_rng(99), 200, True)
    assert model.features.numbers["y"].codes
    assert_files_agree(model, rows, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("seed", range(len(SETTINGS)))
def test_the_query_agrees_on_random_models_and_odd_rows(seed, dialect):
    rows = random_rows(np.random.default_rng(99), 200, True).drop(columns="text")
    assert_query_agrees(random_model(seed, False), rows, dialect)


@pytest.mark.slow
@pytest.mark.parametrize("form", ["files", *DIALECTS])
@pytest.mark.parametrize("seed", [0, 1, 3, 4])
def test_all_agree_on_a_model_that_knows_off_topic_rows(seed, form, tmp_path):
    plain, rows = random_model(seed, False), random_rows(np.random.default_rng(99), 200, True)
    weights = np.random.default_rng(0).normal(0, 0.5, len(plain.weights))
    model = replace(plain, off_topic=OffTopic("other", weights.astype(plain.weights.dtype), 0.4))
    assert plain.predict(rows).abstain.sum() + 5 < model.predict(rows).abstain.sum() < 195
    if form == "files":
        assert_files_agree(model, rows, tmp_path)
    else:
        assert_query_agrees(model, rows.drop(columns="text"), form)


@pytest.mark.parametrize("name", ["banking77", "massive_zh", "clothing", "adult"])
def test_the_files_agree_on_all_test_rows_of_public_data(trained, tmp_path, name):
    assert_files_agree(*trained(name), tmp_path)


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("name", ["adult", "medium/fico", "medium/segmentation"])
def test_the_query_agrees_on_all_test_rows_of_public_data(trained, name, dialect):
    assert_query_agrees(*trained(name), dialect)


@pytest.mark.slow
def test_a_texts_reasons_have_the_same_digits_in_javascript_so_near_ties_fall_alike(
    calls, tmp_path
):
    model = train(calls).model
    theirs = [answer["reasons"] for answer in by_javascript(model, calls.inputs, tmp_path)]
    assert theirs == model.predict(calls.inputs, REASONS).reasons


def test_the_files_agree_on_an_updated_model_and_on_sparse_cells(tmp_path):
    rng = np.random.default_rng(0)
    save_model(random_model(0, True), tmp_path / "earlier")
    more = training_only(rng.choice(list("ab"), 60), **random_rows(rng, 60, True))
    model = train(more, Config(prior_model=tmp_path / "earlier"), curves=False).model
    assert model.features.text.earlier_words
    assert_files_agree(model, random_rows(rng, 50, True), tmp_path)

    lines = [f"{n % 2} {n % 2 + 1}:{n / 9:.2f} {n % 5 + 3}:1 {n + 5000}:1" for n in range(240)]
    model = train(read("\n".join(lines), "rows.libsvm"), curves=False).model
    (column,) = model.features.roles
    assert_files_agree(model, pd.DataFrame({column: ["1:2 4:1 5:-3", "99:1", "", "2:0"]}), tmp_path)


def test_a_rows_terms_sum_to_its_score_and_its_words_are_found_in_place(tmp_path):
    model = random_model(1, True)
    row = {
        "text": " ＢＩＬＬ  isn’t 👍️𠮷 cy@mail.org",
        "x": 0.3,
        "y": -9,
        "few": 2,
        "kind": "1",
        "size": "",
    }
    found = in_node(tmp_path, standalone_module(model), "model.explain(given)", row)
    chances = dict(zip(model.classes, model.predict(row).probabilities[0], strict=True))
    log_odds = np.log(chances[found["label"]] / chances[found["against"]])
    scores = [*(term["score"] for term in found["terms"]), found["baseline"]]
    assert sum(scores) == pytest.approx(log_odds, abs=1e-5)
    assert scores == pytest.approx(explain(model, row).frame()["total"].tolist(), abs=1e-5)
    units = row["text"].encode("utf-16-le")
    typed = [units[2 * t["start"] : 2 * t["end"]].decode("utf-16-le") for t in found["terms"][:7]]
    assert typed == ["ＢＩＬＬ", "isn", "’", "t", "👍", "𠮷", "cy@mail.org"]


def test_the_scorer_takes_other_weights_for_the_same_features(tmp_path):
    data = load_dataset("tickets")
    first, second = (train(data, Config.preset("accurate", sigma2=s)).model for s in (0.1, 30))
    rows = data.inputs[:20].fillna(1)
    given = [describe_model(first), described_weights(second), rows.to_dict("records")]
    scorer = "model.createScorer(given[0]).withWeights(given[1])"
    each = f"given[2].map((row) => {scorer}.predict(row, {{ reasons: {REASONS} }}))"
    assert_agrees(in_node(tmp_path, scorer_source(), each, given), second.predict(rows, REASONS))


def in_cells_module(folder, expression, given):
    source = (ROOT / "maxent_core" / "export" / "cells.mjs").read_text("utf-8")
    return in_node(folder, source, expression, given)


def test_javascript_spells_every_character_and_value_as_the_library_does(tmp_path):
    known = [c for c in map(chr, range(0x20000)) if unicodedata.category(c) not in ("Cn", "Cs")]
    texts = [f"A{c}" for c in known if c.lower() != c.upper() or normalise(c, "keep") != c]
    found = in_cells_module(tmp_path, 'given.map((text) => model.normalise(text, "fold"))', texts)
    assert found == [normalise(text, "fold") for text in texts]

    values = [
        "1",
        "01",
        "1.0",
        "1,0",
        "+1",
        "10e-1",
        "True",
        "١",
        "0",
        "-0",
        "false",
        ".5",
        "0.50",
        "1e5",
        "100000",
        "NA",
        "?",
        "a",
        "A",
        "-1",
    ]
    values += ["", "9007199254740993", "9007199254740992", "2024-01-02", "2024-01-02 00:00:00"]
    keys = in_cells_module(tmp_path, "given.map(model.valueKey)", values)
    assert list(map(keys.index, keys)) == [
        [*map(value_key, values)].index(value_key(v)) for v in values
    ]


def test_javascript_reads_numbers_dates_and_times_as_the_library_does(tmp_path):
    rng = np.random.default_rng(0)
    digits = [
        "1",
        "12",
        "1,234",
        "1.234",
        "1 234,5",
        "12,34,567",
        "1'000.5",
        ".5",
        "1e3",
        "１２",
        "٣",
    ]
    around = [
        "",
        "",
        "",
        "-",
        "−",
        "+",
        "(",
        ")",
        "$",
        "%",
        " kg",
        "Rs.",
        " days",
        "€ ",
        ".-",
        "m2",
    ]
    days = ["2024-02-05", "5/2/24", "13.02.1999", "31/02/2024", "Aug 5th, 2024", "Mon, 5 Sept 69"]
    days += [
        "2024年2月",
        "2/2024",
        "2024 May 3",
        "march 2020",
        "1.2.10",
        "0000-01-01",
        "2024.5",
        "",
    ]
    clocks = [
        "",
        "",
        " 9:30",
        "T21:30:15.25Z",
        " at 12:05 am",
        " 7:00 +02:00",
        "36:30:00",
        "1:00-5",
    ]
    cells = ["true", "N/A", "$ -", "inf", "1e999", "A-5", "9:30", "-1:30", "23/04/55"]
    cells += ["".join(rng.choice(own) for own in (around, digits, around)) for _ in range(500)]
    cells += [day + clock for day in days for clock in clocks]
    readings = [Reading("number", "point"), Reading("number", "comma", ("kg", "day", "rs"))]
    readings += [Reading("date", "point", date_order=order) for order in ("dmy", "mdy", None)]
    readings += [Reading("date", last_year=2020)]
    readings += [Reading("time"), Reading(decimal="point", has_fractions=True)]

    def parsed(cell, reading):
        try:
            return None if np.isnan(number := reading.parse(cell)) else number
        except UnreadableCellError as error:
            return str(error)

    each = """given[0].flatMap((reading) => given[1].map((cell) => {
        try { return model.readCell(cell, { name: "x", reading }); }
        catch (error) { return error.message.replace(/.*", which |\\.$/g, ""); }
    }))"""
    found = in_cells_module(tmp_path, each, [[own.to_dict() for own in readings], cells])
    pairs = [(cell, reading) for reading in readings for cell in cells]
    expected = {pair: parsed(*pair) for pair in pairs}
    assert dict(zip(pairs, found, strict=True)) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_query_reads_text_cells_dates_and_times_and_stops_at_what_it_cannot_read(dialect):
    lines = [
        f"{n * 7 % 31},2024-{n % 12 + 1:02}-15,{n % 24}:15,{'ab'[n % 12 < 5]}" for n in range(90)
    ]
    model = train(read("amount,day,at,label\n" + "\n".join(lines)), Config.preset("accurate")).model
    rows = pd.DataFrame(
        {
            "amount": [" 12.5", "", "NA", "1e1", "true"],
            "day": ["2024-05-31", "2024-06-01 12:00:00", "2024-06-01T23:00:00-05:00", "", None],
            "at": ["9:30", "21:45:30", "", "00:10", None],
        }
    )
    assert_query_agrees(model, rows, dialect)
    for column, cell in (("amount", "12 kg"), ("day", "02/05/2024"), ("at", "noon")):
        with pytest.raises((sqlite3.Error, duckdb.Error, psycopg.Error), match=f"{column} needs a"):
            queried(dialect, sql_query(model, "rows", dialect), rows.assign(**{column: cell}))


@functools.cache
def awkward_model():
    labels = [*AWKWARD, '"""\nraise SystemExit(9)\n"""', "__proto__", "</script>\u2028", "\\"]
    columns = {'a"\\': np.arange(len(labels), dtype=float), "b'\n-- {0}": labels}
    columns |= {"é" * 31: labels[::-1], "probability of": labels, "terms": labels[1:] + labels[:1]}
    model = train(training_only(labels, **columns), Config.preset("accurate")).model
    return model, pd.DataFrame(columns).sample(frac=1, random_state=0)


def test_users_text_stays_text_in_the_files(tmp_path):
    model, rows = awkward_model()
    assert "</script" not in standalone_module(model)
    assert_files_agree(model, rows, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("table", ["cells", "terms", "my \"t'able"])
@pytest.mark.parametrize("dialect", DIALECTS)
def test_users_text_stays_text_in_the_query(dialect, table):
    assert_query_agrees(*awkward_model(), dialect, table)


def test_the_python_file_runs_alone_and_names_a_missing_column(tmp_path):
    save_model(model := random_model(0, True), tmp_path / "model")
    assert maxent("export", tmp_path / "model", "--out", tmp_path / "predictor.py").code == 0

    def run(rows):
        """Under -I -S, Python sees no installed package."""
        rows.to_csv(tmp_path / "rows.csv", index=False)
        command = [sys.executable, "-I", "-S", "predictor.py", "rows.csv", f"--reasons={REASONS}"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    rows = random_rows(np.random.default_rng(1), 20, True)
    assert_agrees([*map(json.loads, run(rows).stdout.splitlines())], model.predict(rows, REASONS))
    refused = run(rows.drop(columns="x"))
    assert (refused.returncode, "no column 'x'" in refused.stderr) == (2, True)


def test_the_lines_that_the_page_shows_call_the_files(tmp_path):
    model, rows = awkward_model()
    (tmp_path / "predictor.py").write_text(standalone_predictor(model), "utf-8")
    (tmp_path / "model.mjs").write_text(standalone_module(model), "utf-8")
    for command in (
        [sys.executable, "-S", "-c", calling.python_lines(model, rows)],
        [NODE, "--input-type=module", "--eval", calling.javascript_lines(model, rows)],
    ):
        printed = subprocess.check_output(command, cwd=tmp_path, encoding="utf-8")
        assert str(model.predict(rows, 1).reasons[0][0]["score"]) in printed


def test_the_command_writes_each_kind_again_and_refuses_what_sql_cannot_run(tmp_path):
    save_model(random_model(0, False), table := tmp_path / "table")
    save_model(random_model(0, True), text := tmp_path / "text")
    for name, *flags in (
        ["m.mjs"],
        ["m.sql", "--table", "s.t"],
        ["m.csv", "--format", "curves"],
    ) * 2:
        assert maxent("export", table, "--out", tmp_path / name, *flags).code == 0
    assert '"s"."t"' in (tmp_path / "m.sql").read_text("utf-8")
    drawn = tmp_path / "m.csv"
    drawn.write_text(drawn.read_text("utf-8").replace(",0\n", ",0.5\n", 1), "utf-8")
    for cause, *arguments in (
        ("only numbers and categories", text, "--table", "t"),
        ("--table", table, "--format", "sql"),
        ("--dialect", table, "--table", "t", "--dialect", "oracle"),
        ("are for SQL", table, "--format", "python", "--reasons", 2),
        ("would be lost", table, "--format", "curves", "--out", drawn),
    ):
        refused = maxent("export", *arguments)
        assert (refused.code, cause in refused.err) == (2, True)


def test_a_model_without_its_means_is_exported_and_says_what_it_lacks(tmp_path):
    model = load_model(ROOT / "tests" / "fixtures" / "v2" / "table.maxent")
    row = {name: 1 if role == "number" else "" for name, role in model.features.roles.items()}
    tried = (
        "(() => { try { model.predict(given, { reasons: 1 }) } catch (e) { return e.message } })()"
    )
    label, refusal = in_node(
        tmp_path, standalone_module(model), f"[model.predict(given).label, {tried}]", row
    )
    assert (label, "Train it again" in refusal) == (model.predict(row).labels[0], True)
    for ask in (lambda: model.predict(row, 1), lambda: sql_query(model, "t", reasons=1)):
        with pytest.raises(InputError, match="Train it again"):
            ask()


@pytest.mark.parametrize("continuous", ["spline", "bucket"])
def test_the_curves_are_a_lookup_table_of_the_models_log_odds(tmp_path, continuous):
    rng = np.random.default_rng(0)
    rows = random_rows(rng, 500)[["x", "y", "kind"]]
    score = np.sin(2 * rows["x"].fillna(1)) + (rows["y"] == -9) + rng.normal(size=500)
    config = Config(codes="y=-9,999", continuous=continuous, knots=8, interaction=())
    model = train(training_only(np.where(score > 0, "b", "a"), **rows), config).model
    save_model(model := replace(model, temperature=0.7), tmp_path / "m")
    curves = pd.read_csv(io.StringIO(maxent("export", tmp_path / "m", "--format", "curves").out))
    assert curves.columns.tolist() == ["column", "value", "score", "leeway"]

    def looked_up(column):
        own = curves[curves["column"] == column].set_index("value")["score"]
        if column == "kind":
            return own.rename(lambda v: v if v == v else "")[
                [normalise(v, "fold") for v in rows[column]]
            ]
        own = own.rename(float).sort_index()
        curve = own[own.index.notna()]
        return np.where(
            rows[column].isna(), own.get(np.nan), np.interp(rows[column], curve.index, curve)
        )

    terms = np.array([looked_up(column) for column in rows], float)
    chances = model.predict(rows).probabilities
    assert np.ptp(np.log(chances[:, 1] / chances[:, 0]) - terms.sum(axis=0)) < 0.01
    assert terms.mean(axis=1) == pytest.approx([0, 0, 0], abs=0.003)
    listed = {own["term"]: own["span"] for own in maxent("effects", tmp_path / "m", "--json").json}
    assert listed == pytest.approx(
        curves.groupby("column")["score"].agg(np.ptp).to_dict(), abs=1e-5
    )


def test_effects_lists_every_term_of_a_saved_model(tmp_path):
    save_model(model := random_model(1, True), tmp_path / "m")
    listed = maxent("effects", tmp_path / "m", "--class", "b")
    assert {b.title for b in model.features.blocks} <= set(re.findall(r"\n(\S+)", listed.out))
    assert "score of b" in listed.out
    assert maxent("effects", tmp_path / "m", "--sigma2", 3).code == 2


def test_the_weights_and_the_script(tmp_path, capsys):
    trained = maxent(
        "train", "tickets", "--sigma2", 3, "--abstain-below", 0.7, "--out", tmp_path / "m", "--json"
    ).json
    model = load_model(tmp_path / "m")
    assert model.config.abstain_below == 0.7
    table = pd.read_csv(io.StringIO(maxent("export", tmp_path / "m", "--format", "csv").out))
    np.testing.assert_allclose(table[["routine", "urgent"]], model.weights, rtol=1e-6)
    assert {"plan = basic", "(bias)", "days_waiting missing"} <= set(table["feature"])
    exec(maxent("export", tmp_path / "m", "--format", "script").out, {})
    assert float(capsys.readouterr().out) == trained["accuracy"]


def test_a_rows_prediction_does_not_depend_on_its_neighbours(tmp_path, monkeypatch):
    maxent("train", "tickets", "--out", tmp_path / "m")
    rows = load_dataset("tickets").inputs[:40]
    rows.to_csv(tmp_path / "all.csv", index=False)
    rows[::-1].to_csv(tmp_path / "reversed.csv", index=False)
    together = maxent("predict", tmp_path / "m", tmp_path / "all.csv", "--json").json
    monkeypatch.setattr(unlabelled, "_CHUNK_ROWS", 1)
    alone = maxent("predict", tmp_path / "m", tmp_path / "reversed.csv", "--json").json[::-1]
    for first, second in zip(together, alone, strict=True):
        assert first == second | {
            "row": first["row"],
            "probabilities": pytest.approx(second["probabilities"], abs=1e-12),
        }
