"""A row is read as the training rows were, wherever it stands and whoever reads it."""

import ast
import csv
import io
import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maxent_core import Config, DataOptions, InputError, load_dataset, load_model, save_model, train
from maxent_core.export.packing import standalone_predictor
from maxent_core.model.streaming import predict_file
from maxent_core.reading.source import Source
from maxent_core.store.encoding import decode_dataset, encode_dataset
from tests import formats
from tests.helpers import maxent, noticed, read, training_only

COLUMNS = ["text", "amount", "weight", "day", "at", "code"]
# For each column: cells as a file may spell them, each with the value that it means.
CELLS = {
    "text": [
        *(("iptal ışık", "iptal ışık"), ("İPTAL IŞIK", "iptal ışık"), ("", ""), ("404", "404")),
        *((text, text) for text in ('a, "b"; c', "one,1\ntwo", "'tis", "text", "---", "# note")),
    ],
    "amount": [("4.897", 4897), ("4,897", 4.897), ("1.5", 1.5), ("1e-300", 1e-300), ("?", np.nan)],
    "weight": [("12 kg", 12), ("3.500 KG", 3500), ("7", 7), ("", np.nan)],
    "day": [
        ("02/05/2024", "2024-05-02"),
        ("2024-02-05", "2024-02-05"),
        ("Aug 5, 2024", "2024-08-05"),
    ],
    "at": [("21:30", 21.5), ("9:15 am", 9.25), ("", np.nan)],
    "code": [("10001", "10001"), ("10001.0", "10001"), ("501", "00501"), ("NA", ""), ("7", "7")],
}


def csv_text(rows, columns=COLUMNS, separator=","):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([columns, *rows])
    return file.getvalue()


class Predictors:
    """One model, and the ways in which it predicts a file."""

    def __init__(self, model, folder):
        self.path, self.folder = folder / "model", folder
        save_model(model, self.path)
        self.model = load_model(self.path)
        self.code = compile(standalone_predictor(self.model), "predictor.py", "exec")
        self.module = {}
        exec(self.code, self.module)

    def command(self, content, *flags, name="rows.csv"):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return maxent("predict", self.path, self.folder / name, "--json", *flags)

    def page(self, content):
        chunks = predict_file(self.model, Source("rows.csv", content.encode()), DataOptions())
        return [record for chunk in chunks for record in chunk.records()]

    def exported(self, content, name="rows.csv"):
        (self.folder / name).write_bytes(content.encode())
        rows = self.module["file_rows"](self.folder / name, self.module["_model"]()[0])
        return [{"row": n, **self.module["_predict_typed"](row)} for n, row in rows]


def chances(records):
    return np.array([list(record["probabilities"].values()) for record in records])


@pytest.fixture(scope="module")
def german():
    rng = np.random.default_rng(0)
    rows = [
        [
            rng.choice(["iptal ışık", "a b c", "one two", "404 text note"]),
            rng.choice(["100", "4.897", "2", "1.200"]),
            f"{rng.integers(1, 4000)} kg",
            f"{rng.integers(1, 13):02}/{rng.integers(1, 13):02}/2024",
            f"{rng.integers(24)}:30",
            rng.choice(["10001", "00501", ""]),
            rng.choice(list("abc")),
        ]
        for _ in range(120)
    ]
    content = csv_text(rows, [*COLUMNS, "label"])
    return read(content, decimal="comma", date_order="dmy", category="code")


@pytest.fixture(scope="module")
def mixed(german, tmp_path_factory):
    # From the store, as when a run is repeated.
    model = train(decode_dataset(encode_dataset(german)), Config(sigma2=1), curves=False).model
    return Predictors(model, tmp_path_factory.mktemp("mixed"))


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    data = training_only("abab", text=["my pin is blocked", "hello", "pin", "hello there"])
    return Predictors(train(data, curves=False).model, tmp_path_factory.mktemp("texts"))


@pytest.mark.slow
@settings(max_examples=25)
@given(
    st.lists(st.tuples(*(st.sampled_from(CELLS[c]) for c in COLUMNS)), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
)
def test_a_row_gets_one_answer_alone_or_among_others_in_all_four_ways(mixed, drawn, separator):
    rows = [[written for written, _ in row] for row in drawn]
    meant = pd.DataFrame([[value for _, value in row] for row in drawn], columns=COLUMNS)
    meant["day"] = 1970 + (pd.to_datetime(meant["day"]) - pd.Timestamp(0)).dt.days / 365.2425
    expected = mixed.model.probabilities(mixed.model.features.transform(meant))
    content = csv_text(rows, separator=separator)
    ways = {
        "command": chances(mixed.command(content).json),
        "page": chances(mixed.page(content)),
        "library": mixed.model.predict(pd.DataFrame(rows, columns=COLUMNS)).probabilities,
        "exported": chances(mixed.exported(content)),
        "alone": chances(mixed.page(csv_text([row], separator=separator))[0] for row in rows),
        "exported, alone": chances(
            mixed.module["predict"](dict(zip(COLUMNS, row, strict=True))) for row in rows
        ),
    }
    for way, found in ways.items():
        np.testing.assert_allclose(found, expected, atol=1e-5, err_msg=way)


ROW = ["a b", "4.897", "12 kg", "02/05/2024", "9:30", "10001"]


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("weight", "12 lb", "unit"),
        ("weight", "$12", "unit"),
        ("day", "12/25/2024", "day first"),
        ("day", "45000", "not a date"),
        ("amount", "2024-02-05", "not a finite number"),
        ("amount", "1e999", "not a finite number"),
    ],
)
def test_what_the_model_cannot_read_is_refused_in_every_way(mixed, column, cell, cause):
    row = dict(zip(COLUMNS, ROW, strict=True)) | {column: cell}
    assert cause in mixed.command(csv_text([row.values()])).err
    with pytest.raises(InputError, match=cause):
        mixed.model.predict(pd.DataFrame([row]))
    with pytest.raises(ValueError, match=cause):
        mixed.module["predict"](row)


def test_the_models_reading_can_be_overruled_and_is_named_where_the_file_disagrees(mixed):
    others = [ROW[0], "0.5", *ROW[2:]]
    assert "--decimal point" in mixed.command(csv_text([ROW, others])).err
    overruled = mixed.command(csv_text([ROW]), "--decimal", "point", "--date-order", "mdy").json
    assert (
        overruled
        == mixed.command(csv_text([[ROW[0], "4,897", ROW[2], "2024-02-05", *ROW[4:]]])).json
    )


def test_a_model_that_never_met_a_thousands_mark_assumes_none_among_semicolons(tmp_path):
    data = read("x,label\n" + "".join(f"{n / 4},{'ab'[n > 9]}\n" for n in range(20)))
    plain = Predictors(train(data, curves=False).model, tmp_path)
    expected = chances(plain.page("x\n1.125\n"))[0]
    for rows in ("1,125;a\n", "1.125;a\n", "1,125;a\n0,5;a\n"):
        np.testing.assert_allclose(chances(plain.page(f"x;y\n{rows}"))[0], expected)
    refused = plain.command("x;y\n1.125;a\n0,5;a\n")
    assert (refused.code, "--decimal comma" in refused.err) == (2, True)
    with pytest.raises(ValueError, match="thousands mark"):
        plain.exported("x;y\n1.125;a\n")


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.jsonl"])
def test_a_stored_number_is_itself_whatever_the_models_mark(mixed, name):
    table = pd.DataFrame([ROW], columns=COLUMNS).assign(amount=4.897)
    expected = chances(mixed.page(csv_text([[ROW[0], "4,897", *ROW[2:]]])))
    np.testing.assert_allclose(
        chances(mixed.command(formats.TABLES[name](table), name=name).json), expected
    )
    np.testing.assert_allclose(mixed.model.predict(table).probabilities, expected)


def test_a_test_file_is_read_as_the_training_file_was(tmp_path):
    (tmp_path / "a.csv").write_text('x,day,label\n"1,5",25/12/2024,a\n"2,5",01/12/2024,b\n')
    test = Source("b.csv", b"x,day,label\n4.897,02/05/2024,a\n")
    data = load_dataset(tmp_path / "a.csv", test=test)
    assert data.inputs["x"].iloc[-1] == 4897
    assert data.readings["day"].show(data.inputs["day"].iloc[-1]) == "2024-05-02"


@pytest.mark.parametrize(
    ("levels", "spelling", "meant"),
    [
        (["True", "False"], "1", "True"),
        (["1", "0"], False, "0"),
        ([1, 0], "TRUE", 1),
        (["2.50", "3"], 2.5, "2.50"),
        (["None", "gold"], np.nan, "None"),
        (["01", "1"], "01", "01"),
        (["01", "1"], "1.0", "never seen"),
        (["9007199254740993", "1"], "9007199254740992", "never seen"),
    ],
)
def test_a_category_matches_another_spelling_of_its_value(levels, spelling, meant):
    model = train(training_only("ab", kind=levels), curves=False).model
    made = model.predict(pd.DataFrame({"kind": pd.Series([spelling, meant], dtype=object)}))
    np.testing.assert_array_equal(*made.probabilities)
    assert bool(made.flags[0]) == (meant == "never seen")


@pytest.mark.parametrize(
    "labels", [("1", "1.0"), ("pos", "pos\u200b"), ("a", "\u2060a"), ("True", "1")]
)
def test_labels_that_are_one_value_get_the_look_alike_notice(labels):
    data = read("text,label\n" + "".join(f"some words {n},{labels[n % 2]}\n" for n in range(20)))
    assert set(data.labels) == set(labels)
    assert noticed(data, "look-alikes")


@pytest.mark.parametrize(
    ("small", "capitals"),
    [
        ("iptal ışık", "İptal IŞIK"),
        ("straße", "STRASSE"),
        ("καλός δρόμος", "ΚΑΛΟΣ ΔΡΟΜΟΣ"),
        ("ёлка", "ЁЛКА"),
    ],
)
@pytest.mark.parametrize("column", ["text", "kind"])
def test_capitals_get_the_answer_of_small_letters(small, capitals, column):
    model = train(training_only("ab", **{column: [small, "other"]}), curves=False).model
    made = model.predict([small, capitals])
    np.testing.assert_array_equal(*made.probabilities)
    assert not made.abstain.any()


def test_a_released_model_spells_and_reads_as_it_did():
    model = load_model(Path(__file__).parent / "fixtures" / "f39724f" / "mixed.maxent")
    assert {block.case for block in model.features.blocks if hasattr(block, "case")} == {"lower"}
    data = training_only("ab", text=["straße", "other"])
    block = replace(train(data).model.features.text, case="lower", word_terms=["other", "straße"])
    assert block.informs(block.transform(pd.DataFrame({"text": ["Straße"]}))).all()
    content = b"text;plan;hour;days_waiting\nhi;basic;1,5;3.000\nhi;basic;1,5;3000\n"
    [chunk] = predict_file(model, Source("a.csv", content), DataOptions())
    np.testing.assert_array_equal(*chunk.predictions.probabilities)


LINES = ["hello, my pin is blocked", "", "# hello", "text", "---", '"pin" there', " ", "label", ""]


@pytest.mark.parametrize("name", ["rows.csv", "rows.txt"])
def test_every_line_gets_an_answer_with_its_number(texts, name):
    lines = [*LINES[:-1], "pin " * 40_000, ""]
    content = "text\n" + "".join(f"{line}\n" for line in lines)
    for records in (texts.command(content, name=name).json, texts.exported(content, name)):
        assert [record["row"] for record in records] == list(range(2, len(lines) + 2))
        np.testing.assert_allclose(
            chances(records), texts.model.predict(lines).probabilities, atol=1e-5
        )


def test_blank_rows_get_answers_in_other_files_too(texts, mixed):
    table = pd.DataFrame({"text": [None, "pin", None, "hello"]})
    for name, content in (
        ("a.xlsx", formats.TABLES["a.xlsx"](table)),
        ("a.txt", '\n"pin\n\nhello"\n'),
        ("a.json", json.dumps([None, "pin", None, "hello"])),
    ):
        assert [r["abstain"] for r in texts.command(content, name=name).json] == [True, False] * 2
    content = csv_text([ROW, [""] * 6, ROW])
    assert (
        [r["row"] for r in mixed.page(content)]
        == [r["row"] for r in mixed.exported(content)]
        == [2, 3, 4]
    )


def test_the_text_may_have_another_name(texts):
    content = "id,body\n1,pin\n"
    assert "(--text)" in texts.command(content).err
    assert texts.command(content, "--text", "body").json[0]["label"] == "a"


@pytest.mark.parametrize("first", ["0,1", "1,0", "1,", "5,2"])
def test_the_first_row_of_a_file_without_a_header_is_an_example(tmp_path, first):
    data = read("".join(f"{n % 3},{n % 5},{'ab'[n % 2]}\n" for n in range(30)))
    predictors = Predictors(train(data, curves=False).model, tmp_path)
    for rest in ("", "2,3,a\n" * 3):
        assert predictors.page(f"{first},a\n{rest}")[0]["row"] == 1


@pytest.mark.parametrize(
    "content",
    [
        csv_text([["", "Response", "", "", "", "Response"], ROW]),
        csv_text([[*ROW, "more"]]),
        csv_text([ROW]).replace("a b", "'a, b'"),
        "A title\n" + csv_text([ROW]),
    ],
)
def test_the_exported_predictor_refuses_where_it_cannot_be_sure(mixed, content):
    with pytest.raises(ValueError, match=r"Try maxent predict|no column"):
        mixed.exported(content)


def test_the_modules_in_an_exported_predictor_share_no_name_and_suit_older_pythons(mixed):
    tree = ast.parse(standalone_predictor(mixed.model), feature_version=(3, 9))
    names = [getattr(node, "name", None) for node in tree.body]
    names += [node.targets[0].id for node in tree.body if isinstance(node, ast.Assign)]
    assert [name for name, count in Counter(filter(None, names)).items() if count > 1] == []


def test_a_percentage_is_the_same_in_a_workbook_and_in_csv(tmp_path):
    shares = np.random.default_rng(0).integers(0, 1000, 60) / 1000
    book = openpyxl.Workbook()
    book.active.append(["discount", "label"])
    for share in shares:
        book.active.append([share, "high" if share > 0.5 else "low"])
        book.active.cell(book.active.max_row, 1).number_format = "0.0%"
    book.save(workbook := tmp_path / "rows.xlsx")
    lines = "".join(f"{share:.1%},{'high' if share > 0.5 else 'low'}\n" for share in shares)
    (text := tmp_path / "rows.csv").write_text(f"discount,label\n{lines}")
    for trained_on in (workbook, text):
        maxent("train", trained_on, "--out", tmp_path / "model")
        first, second = (
            [
                row["probabilities"]["high"]
                for row in maxent("predict", tmp_path / "model", file, "--json").json
            ]
            for file in (workbook, text)
        )
        assert first == pytest.approx(second)
        assert np.ptp(first) > 0.9


def test_a_model_predicts_its_own_training_file_with_its_row_of_totals(tmp_path):
    rows = "".join(f"{n + 1:02}.03.2024;{n * n};{'ab'[n > 12]}\n" for n in range(25))
    (data := tmp_path / "rows.csv").write_text(f"day;amount;label\n{rows}Summe;4900;\n")
    maxent("train", data, "--out", tmp_path / "model")
    predicted = maxent("predict", tmp_path / "model", data, "--json")
    assert len(predicted.json) == 26
    assert "1 row of totals: 27" in predicted.err
