"""Files that could be misread: each gives the right rows, or a question that names its answer."""

import csv
import io
import json
import unicodedata
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

from maxent_core import (
    Config,
    DataOptions,
    InputError,
    MaxEntClassifier,
    evaluate,
    load_dataset,
    save_model,
    train,
)
from maxent_core.base import spreadsheet
from maxent_core.config.given import GivenFile
from maxent_core.data.splits import fold_numbers
from maxent_core.labelling.pool import Pool
from maxent_core.priors.earlier import model_as_file
from maxent_core.priors.keyword_file import for_classes, read_keywords
from maxent_core.reading.cells.reading import Reading
from maxent_core.reading.readers import read_table
from maxent_core.reading.source import Source
from tests.helpers import maxent, noticed, read

QUICK = Config.preset("accurate").replace(char_ngrams=None)
WORDS = ("red apple", "blue sky", "green leaf")


def texts(*labels, rows=30, start=0):
    """As CSV, with words that tell the labels apart."""
    places = [(n, n % len(labels)) for n in range(start, start + rows)]
    frame = pd.DataFrame([(f"{WORDS[own % 3]} n{n}", labels[own]) for n, own in places])
    return frame.to_csv(index=False, header=["text", "label"])


def source(content, name="other.csv"):
    return Source(name, content.encode())


def asked(call, *arguments, **options):
    """The options that a refusal offers."""
    with pytest.raises(InputError) as refusal:
        call(*arguments, **options)
    return [(cure.name, cure.value) for cure in refusal.value.cures]


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


# A second source's labels

SPELLINGS = [
    (("0", "1"), ("0.0", "1.0")),
    (("0", "1"), ("False", "True")),
    (("no", "yes"), ("No.", "yes.")),
    (("card_lost", "top up"), ("Card lost", "top-up")),
    (("café", "thé"), tuple(unicodedata.normalize("NFD", word) for word in ("CAFÉ", "thé"))),
]


@pytest.mark.slow
@pytest.mark.parametrize(("classes", "others"), SPELLINGS)
def test_every_second_source_is_matched_to_the_known_classes(classes, others):
    first, second = source(texts(*classes), "first.csv"), source(texts(*others, rows=12, start=100))
    for data in (load_dataset(first, test=second), load_dataset([first, second])):
        assert data.labels.tolist() == list(classes) * 21
    model = train(load_dataset(first), QUICK).model
    assert evaluate(model, second).accuracy == 1
    assert evaluate(model, load_dataset(second)).accuracy == 1

    update = train(load_dataset(second), QUICK.replace(prior_model=model_as_file(model)))
    assert (update.model.classes, update.report.accuracy) == (classes, 1)
    assert noticed(update.report, "labels-matched")
    assert evaluate(update.model, second, against=model).accuracy == 1

    keywords = {others[0]: "apple", others[1]: "sky"}
    assert train(load_dataset(first), QUICK.replace(keywords=keywords)).model.classes == classes
    weights = {label: {word: 5} for label, word in keywords.items()}
    report = train(load_dataset(first), QUICK.replace(prior_weights=weights)).report
    assert report.oracle.accuracy["train"] == 1


def test_a_match_that_would_be_a_guess_is_a_question():
    apart = [("no_merge_labels", None)]
    for classes, others in [(("1", "01"), ("1.0", "01")), (("0", "1"), ("no", "yes"))]:
        first, second = source(texts(*classes)), source(texts(*others, start=100))
        assert asked(load_dataset, first, test=second) == apart
        model = train(load_dataset(first), QUICK).model
        assert asked(evaluate, model, second) == apart
        update = QUICK.replace(prior_model=model_as_file(model))
        assert asked(train, load_dataset(second), update) == apart
        kept = load_dataset(first, DataOptions(merge_labels=False), test=second)
        assert set(kept.part("test").labels) == set(others)


def test_signs_keep_labels_apart():
    data = load_dataset(source(texts("C", "1")), test=source(texts("C", "C#", "-1", "C++")))
    assert set(data.labels) == {"C", "1", "C#", "-1", "C++"}


# Side files


@pytest.mark.parametrize(
    "content",
    [
        "Keywords for the router\n\nlabel,keywords\nbill,pay,fee\ntech,wifi\n",
        'Router, version 2,\nlabel,keywords\nbill,"pay, fee"\ntech,wifi\n',
        "Router, version 2\nclass;keywords\nbill;pay, fee\ntech;wifi\n",
        "sep=;\nlabel;keywords\nbill;pay, fee\ntech;wifi\n",
        "sep=;\nbill;pay, fee\ntech;wifi\n",
        "Routing,Routing\nlabel,keywords\nbill,pay\nbill,fee\nlabel,keywords\ntech,wifi\n",
        "label,keywords\nResponse,Open-Ended Response\nbill,pay,fee\ntech,wifi\n",
        "'label','keywords'\n'bill','pay, fee'\n'tech','wifi'\n",
    ],
)
def test_a_keyword_file_is_read_as_any_data_file(content):
    found = read_keywords(GivenFile.of("keywords.csv", content.encode()))
    assert found == {"bill": ("pay", "fee"), "tech": ("wifi",)}


def test_a_keyword_files_own_labels_get_one_spelling():
    keywords = {"cafe\u0301": ("latte",), "Café": ("mocha",), "tea": ("chai",)}
    assert for_classes(keywords, ()) == {"café": ("latte", "mocha"), "tea": ("chai",)}


@pytest.mark.parametrize(
    "content",
    [
        "My weights\n\nfeature,a,b\napple,1.5,\n\nsky,,2.25\n",
        "sep=;\nfeature;a;b\napple;1,5;0\nsky;0;2,25\n",
    ],
)
def test_a_file_of_weights_is_read_as_any_data_file(content):
    config = QUICK.replace(prior_weights=GivenFile.of("w.csv", content.encode()), scale=1)
    model = train(read(texts("a", "b")), config).model
    mean = dict(zip(model.features.names(), model.prior_mean.tolist(), strict=True))
    assert (mean["apple"], mean["sky"]) == ([1.5, 0], [0, 2.25])


# A mark for "no label"


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("y", "classes"),
    [
        ([0, 1, -1], [0, 1]),
        ([0.0, 1.0, -1.0], [0, 1]),
        (np.array(["a", "b", -1], object), ["a", "b"]),
        ([1, -1, None], [-1, 1]),
    ],
)
def test_minus_one_marks_an_unlabelled_row_in_the_estimator(y, classes):
    rows = [f"{WORDS[n % 2]} n{n}" for n in range(12)]
    model = MaxEntClassifier(self_train=True).fit(rows, np.tile(y, 4))
    assert model.classes_.tolist() == classes


def test_minus_one_in_a_file_is_a_question_where_it_may_be_a_mark():
    question = [("missing_label", "-1"), ("missing_label", "blank")]
    among_words, among_numbers = texts("a", "b", "-1"), texts("0", "1", "-1")
    assert asked(read, among_words) == question
    assert asked(train, read(among_numbers), QUICK.replace(self_train=True)) == question
    assert asked(load_dataset, source(texts("0", "1")), test=source(texts("-1"))) == question

    assert "-1" in read(among_words, missing_label="blank").labels
    marked = read(among_numbers.replace(",-1\n", ",-1.0\n", 2), missing_label="-1")
    assert (set(marked.labels), len(marked.unlabelled)) == ({"0", "1"}, 10)
    options = DataOptions(missing_label="-1")
    assert Pool(read_table(source(among_words), options), options).is_open.sum() == 10


# Several labels in one cell


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (("anger", "joy", "anger,joy", "joy, fear", "fear"), {"anger", "joy", "fear"}),
        (("a", "b", "a|b"), {"a", "b"}),
        (("3", "4", "3,4", "4,12"), {"3", "4", "12"}),
        (("Food, drink", "toys", "Food, drink; toys"), {"Food, drink", "toys"}),
        (("['a']", "['b']", "['a', 'b']"), {"a", "b"}),
    ],
)
def test_several_labels_in_a_cell_are_split_or_asked_about(labels, classes):
    assert ("multi_label", "each") in asked(read, texts(*labels))
    assert read(texts(*labels), multi_label="each").labels_in() == classes
    assert set(read(texts(*labels), multi_label="whole").labels) == set(labels)


@pytest.mark.parametrize(
    "labels", [("Smith, Ann", "Jones, Bo"), ("sport|golf", "sport|judo", "news"), ("a", "b", "a/b")]
)
def test_a_label_with_a_mark_in_it_stays_whole(labels):
    data = read(texts(*labels))
    assert set(data.labels) == set(labels)
    assert evaluate(train(data, QUICK).model, source(texts(*labels, start=90))).accuracy == 1


# Columns that are no inputs


def test_a_tools_bookkeeping_is_left_out():
    rows = pd.read_csv(io.StringIO(texts("a", "b"))).assign(price=np.arange(30) % 7 + 0.5)
    times = {"created_at": pd.date_range("2024-01-01", periods=30), "lead_time": rows.price * 3}
    for more in (
        {"annotator": [1, 2, 3] * 10},
        {"_input_hash": [1, 2, 3] * 10, "_view": times["lead_time"]},
    ):
        data = load_dataset(rows.assign(**times, **more))
        assert (list(data.inputs), bool(noticed(data, "bookkeeping"))) == (["text", "price"], True)
    assert "lead_time" in load_dataset(rows.assign(**times)).inputs
    kept = load_dataset(rows.assign(**times, annotator=1), DataOptions(number="lead_time"))
    assert "lead_time" in kept.inputs

    tasks = [
        {
            "data": {"text": text},
            "annotations": [{"result": [{"value": {"choices": [label]}}]}],
            "total_annotations": 1 + n % 3,
            "meta": {"batch": n % 4},
        }
        for n, text, label, _ in rows.itertuples()
    ]
    assert list(read(json.dumps(tasks), "tasks.json").inputs) == ["data.text"]


@pytest.mark.parametrize(
    ("suffix", "content"), [(".json", '{"name": "x1"}'), (".csv", "a,b\n1,2"), ("", '[{"a": 1}]')]
)
def test_folders_of_data_files_are_no_classes(suffix, content):
    names = (f"{folder}/{n}{suffix}" for folder in ("intents", "entities") for n in range(3))
    export = zipped({name: content.replace("1", str(n)) for n, name in enumerate(names)})
    assert asked(read, export, "bot.zip") == [("format", "zip")]
    assert set(read(export, "bot.zip", format="zip").labels) == {"intents", "entities"}


# Groups


def visits(owner="customer_id", owners=40, seed=0):
    """Each owner has near-equal rows, and a label that a coin chose."""
    rng = np.random.default_rng(seed)
    ids = np.repeat(np.arange(owners), 10)
    x = rng.normal(size=owners)[ids] + rng.normal(0, 0.001, len(ids))
    return pd.DataFrame({owner: ids, "x": x, "label": rng.choice(["a", "b"], owners)[ids]})


@pytest.mark.parametrize("owner", ["customer_id", "PatientID", "speaker", "user_no", "id"])
@pytest.mark.parametrize("is_ignored", [False, True])
def test_a_repeated_id_is_the_group(owner, is_ignored):
    rows = visits(owner)
    data = load_dataset(rows, DataOptions(ignore=[owner] if is_ignored else []))
    assert (list(data.inputs), data.is_grouped) == (["x"], True)
    assert noticed(data, "group-guessed", owner)
    assert pd.Series(data.split).groupby(rows[owner]).nunique().max() == 1


def test_new_rows_are_grouped_as_the_training_rows_were():
    old, new = visits(), visits(seed=1).eval("customer_id = customer_id + 100")
    for given in (old, source(old.to_csv(index=False))):
        rows = evaluate(train(load_dataset(given), QUICK).model, new).performance.rows
        assert (rows.is_grouped, len(set(rows.groups))) == (True, 40)
    assert len(set(load_dataset(old, test=new).part("test").groups)) == 40


def test_an_id_that_is_no_group():
    rows = visits()
    assert not load_dataset(rows, DataOptions(group="none")).is_grouped
    assert not load_dataset(rows, DataOptions(category="customer_id")).is_grouped
    assert not load_dataset(rows, test=visits(seed=1)).is_grouped
    assert not load_dataset(visits("plan_id", 6)).is_grouped
    assert not load_dataset(rows.assign(label=rows.customer_id // 1 + 100)).is_grouped


def test_of_two_repeated_ids_the_wider_is_the_group_or_the_user_is_asked():
    rows = visits()
    assert noticed(load_dataset(rows.assign(order_id=rows.index // 2)), "group-guessed", "customer")
    answers = [value for _, value in asked(load_dataset, rows.assign(item_id=rows.index % 13))]
    assert answers == ["customer_id", "item_id", "none"]


def test_with_time_and_groups_the_test_rows_come_after_the_training_rows():
    days = np.arange(300)
    rows = pd.DataFrame({"day": days, "x": days * 7 % 11, "label": days % 2})
    options = DataOptions(split_by_time="day", group="who")
    data = load_dataset(rows.assign(who=(days + days % 3 * 6) // 10), options)
    assert data.part("train").inputs.index.max() < data.inputs.index[data.split != "train"].min()
    assert not set(data.part("train").groups) & set(data.part("test").groups)
    assert noticed(data, "early-rows")
    for who in (days % 5, days % 40):
        assert ("split_by_time", None) in asked(load_dataset, rows.assign(who=who), options)


@pytest.mark.parametrize("sizes", [(30, 10, 5, 5), (97, 1, 1, 1), (50, 40, 3, 2, 1)])
@pytest.mark.parametrize("seed", range(3))
def test_uneven_groups_fill_every_fold(sizes, seed):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    folds = fold_numbers(np.arange(len(groups)) % 2, groups, 4, seed)
    assert set(folds) == {0, 1, 2, 3}
    assert pd.Series(folds).groupby(groups).nunique().max() == 1


@pytest.mark.parametrize(
    ("inside", "outside", "is_grave"),
    [
        (["late", "rude", "lost"], [""], True),
        (["late", "", "lost"], [""], True),
        ([12.5, 3.0, 40.0], [np.nan], True),
        ([f"it was very late indeed, by {n} days" for n in range(50)], [""], True),
        ([np.nan], [1.5, 2.5, 9.0], True),
        ([12.5, 3.0, 40.0], [0.0], False),
        (["cancelled"], ["open", "shut"], False),
    ],
)
def test_a_column_that_gives_one_class_away(inside, outside, is_grave):
    rng = np.random.default_rng(0)
    labels = rng.choice(["negative", "neutral", "positive"], 300)
    reason = np.where(labels == "negative", rng.choice(inside, 300), rng.choice(outside, 300))
    rows = pd.DataFrame({"reason": reason, "shuffled": rng.permutation(reason), "label": labels})
    data = load_dataset(rows)
    assert noticed(data, "leak", '"reason"', '"negative"').is_grave is is_grave
    assert not noticed(data, "leak", '"shuffled"')


# Workbooks and frames


def workbook(rows, *replacements):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(content)
    with zipfile.ZipFile(content) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    for old, new in replacements:
        assert any(old in member for member in members.values())
        members = {name: member.replace(old, new) for name, member in members.items()}
    return zipped(members)


def test_a_workbooks_escapes_are_its_characters():
    rows = [["text", "label"], ["one_x000D_\ntwo", "a_x000D_"], ["x_x0009_y", "a"], ["z", "b"]]
    data = read(workbook(rows), "a.xlsx")
    assert data.inputs["text"].tolist() == ["one\r\ntwo", "x\ty", "z"]
    assert data.labels.tolist() == ["a", "a", "b"]


def test_formulas_stored_as_zero_are_uncalculated_only_in_a_marked_workbook():
    rows = [["size", "label"], [1, "a"], [0, "b"], ["=A2-1", "a"], [2, "b"]]
    zero = ("</f><v />", "</f><v>0</v>")
    if b"<v></v>" in zipfile.ZipFile(io.BytesIO(workbook(rows))).read("xl/worksheets/sheet1.xml"):
        zero = ("</f><v></v>", zero[1])  # as lxml writes it
    marked = read(workbook(rows, zero), "a.xlsx")
    assert marked.inputs["size"].fillna(-1).tolist() == [1, 0, -1, 2]
    assert noticed(marked, "uncalculated", "A4").is_grave
    saved = read(workbook(rows, zero, (' fullCalcOnLoad="1"', "")), "a.xlsx")
    assert saved.inputs["size"].tolist() == [1, 0, 0, 2]


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([5, 9, 5, 1] * 5),
        pd.Index([5, 9, 5, 1] * 5, name="batch"),
        pd.MultiIndex.from_product([range(4), list("pqrst")]),
    ],
)
def test_an_index_in_parquet_is_no_input(index):
    frame = pd.DataFrame({"x": np.arange(20) % 7 + 0.5, "label": ["a", "b"] * 10}, index)
    assert list(read(frame.to_parquet(), "a.parquet").inputs) == ["x"]


def test_the_widest_whole_numbers_of_polars_are_numbers():
    values = [-3, None, 2**70, 8, 1, 5]
    frame = pl.DataFrame({"x": pl.Series(values, dtype=pl.Int128), "label": list("ababab")})
    assert np.array_equal(load_dataset(frame).inputs["x"], np.array(values, float), equal_nan=True)
    model = MaxEntClassifier().fit(frame.select("x"), frame["label"]).model_
    assert model.features.roles == {"x": "number"}


def test_negative_durations_are_numbers():
    hours = [-1.5, 0.25, -30, 2, -0.5, 7]
    frame = pd.DataFrame({"late": pd.to_timedelta(hours, "h"), "label": list("ababab")})
    for data in (load_dataset(frame), read(frame.to_parquet(), "a.parquet")):
        assert data.inputs["late"].tolist() == hours
    assert MaxEntClassifier().fit(frame[["late"]], frame["label"]).model_.readings["late"].is_timed


@pytest.mark.parametrize("layout", ["%d/%m/%y", "%d-%b-%y", "%d.%m.%y 10:30"])
def test_a_two_digit_year_in_the_future_is_a_question(layout):
    def born(*years):
        days = pd.to_datetime([f"{year}-04-23" for year in years]).strftime(layout)
        return pd.DataFrame({"born": days, "label": list("abab")})

    old = born(1955, 1968, 1985, 2001)
    assert {name for name, _ in asked(load_dataset, old)} == {"last_year"}
    for last_year, first in ((2020, 1955), (2068, 2055)):
        data = load_dataset(old, DataOptions(last_year=last_year))
        assert data.inputs["born"].astype(int).tolist() == [first, first + 13, 1985, 2001]
    # New rows take the century around the training rows.
    reading = load_dataset(born(1970, 1975, 1985, 2001)).readings["born"]
    assert int(Reading.from_dict(reading.to_dict()).parse(old["born"][0])) == 1955


# Spreadsheets of ours

RISKY = [
    "x;=3+3",
    "x; +A1",
    "x\t@SUM(1)",
    "x,=1",
    "\t=1",
    "one\n=2",
    'x;"=1"',
    "x\r=1",
    "'=x",
    "x,'=1",
    "=é",
]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_no_cell_is_a_formula_whatever_separator_a_spreadsheet_expects(separator):
    frame = pd.DataFrame({"n": range(len(RISKY)), "text": RISKY})
    written = spreadsheet.to_csv(frame, separator=separator).encode().decode("utf-8-sig")
    for expected in ",;\t":
        rows = list(csv.reader(io.StringIO(written, newline=""), delimiter=expected))
        assert not [cell for row in rows for cell in row if cell.strip().startswith(tuple("=+@"))]
        if expected == separator:
            assert [spreadsheet.as_typed(text) for _, text in rows[1:]] == RISKY


def test_a_written_file_is_marked_as_utf_8_if_it_needs_to_be(tmp_path):
    rows, model, out = (tmp_path / name for name in ("rows.csv", "m.maxent", "out.csv"))
    rows.write_text(texts("a", "b") + "crème,a\n", "utf-8")
    save_model(train(load_dataset(rows), QUICK).model, model)
    assert maxent("predict", model, rows, "--with-input", "--out", out).code == 0
    assert (
        out.read_bytes().count(b"\xef\xbb\xbf") == out.read_bytes().startswith(b"\xef\xbb\xbf") == 1
    )
    assert maxent("predict", model, rows, "--out", out).code == 0
    assert out.read_bytes().isascii()
    assert "\ufeff" not in maxent("predict", model, rows, "--with-input").out
