import contextlib
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import dump_svmlight_file

from maxent_core import DataOptions, InputError, load_dataset
from maxent_core.reading.readers import read_table
from maxent_core.reading.source import Source
from tests import formats
from tests.helpers import maxent, noticed, read

SINGLE_LABEL = [
    *(
        "cooking_single_label.txt",
        "helpdesk_nlu.yml",
        "massive_zh_dev.jsonl",
        "github_issues.jsonl",
    ),
    *("penguins.json", "chatbot_corpus.json", "imdb_labelled.txt", "credit_g.arff", "nfr.arff"),
    *("heart_scale.libsvm", "crx.data", "student_por.csv", "raisin.xlsx"),
]


@pytest.fixture(scope="module")
def expected(public_data):
    return json.loads((public_data / "formats" / "expected.json").read_text())


@pytest.mark.parametrize("name", SINGLE_LABEL)
def test_real_samples_give_their_rows_and_class_counts(public_data, expected, name):
    facts = expected[name]
    label = [] if facts["label_column"] is None else ["--label", facts["label_column"]]
    found = maxent("data", public_data / "formats" / name, *label, "--json").json
    assert (found["rows"], found["classes"]) == (facts["rows"], facts["class_counts"])
    roles = found["columns"]
    if facts["text_column"] is not None:
        assert [column for column in roles if roles[column] == "text"] == [
            str(facts["text_column"])
        ]
    assert all(roles[str(column)] == "number" for column in facts.get("numeric_columns", ()))


def test_columns_that_restate_the_label_are_no_features(public_data):
    data = load_dataset(
        public_data / "formats" / "massive_zh_dev.jsonl", DataOptions(label="label_text")
    )
    assert list(data.inputs) == ["text"]


def test_rows_with_several_labels_get_a_choice(public_data, expected):
    path, facts = (
        public_data / "formats" / "cooking_multilabel.txt",
        expected["cooking_multilabel.txt"],
    )
    assert set(expected) == {*SINGLE_LABEL, path.name}
    refused, several = maxent("data", path), facts["rows_with_several_labels"]
    assert (refused.code, f"several labels on {several} rows" in refused.err) == (2, True)
    first, dropped = (
        maxent("data", path, "--multi-label", c, "--json").json for c in ("first", "drop")
    )
    assert (first["rows"], len(first["classes"])) == (1000, facts["distinct_first_labels"])
    assert dropped["rows"] == 1000 - several


def tables(letters):
    text = st.text(letters, max_size=20).map(lambda middle: f"x{middle}y")
    size = st.integers(-(10**8), 10**8).map(lambda n: n + 0.25)
    rows = st.lists(
        st.tuples(text, size, st.sampled_from(["1", "2", "03"])), min_size=1, max_size=12
    )
    firm = [("x", 0.5, "1"), ("y", 1.5, "2")]
    return rows.map(lambda drawn: pd.DataFrame(firm + drawn, columns=["text", "size", "label"]))


@pytest.mark.slow
@pytest.mark.parametrize("name", formats.TABLES)
@settings(max_examples=12)
@given(frame=tables("ab é机,;|\t\n\"'%{#"))
def test_random_tables_come_back(name, frame):
    frame.loc[len(frame)] = ["blank size", np.nan, "2"]
    content = formats.TABLES[name](frame)
    data = read(content, name, number=("size",))
    assert data.labels.tolist() == frame["label"].tolist()
    assert data.inputs["text"].tolist() == frame["text"].tolist()
    np.testing.assert_array_equal(data.inputs["size"], frame["size"].astype(float))


@pytest.mark.slow
@pytest.mark.parametrize("name", formats.CORPORA)
@settings(max_examples=12)
@given(frame=tables("ab é机,;:|\"'%#"))
def test_random_corpora_come_back(name, frame):
    data = read(formats.CORPORA[name](frame), name)
    assert sorted(zip(data.inputs["text"], data.labels, strict=True)) == sorted(
        zip(frame["text"], frame["label"], strict=True)
    )


@settings(max_examples=12)
@given(frame=tables("a"))
def test_random_libsvm_comes_back(frame):
    data = read(formats.NUMBERS["a.libsvm"](frame), "data")
    assert (data.inputs["1"].tolist(), data.labels.tolist()) == (
        frame["size"].tolist(),
        frame["label"].tolist(),
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", formats.ALL)
@settings(max_examples=40)
@given(data=st.data())
def test_damaged_bytes_are_read_or_get_our_own_error(name, data):
    content = bytearray(formats.ALL[name](formats.SMALL))
    noise = st.binary(max_size=4) | st.sampled_from(
        [b'"', b"\n", b",", b"[", b"{}", b":", b"\0", b"null"]
    )
    for _ in range(data.draw(st.integers(1, 3))):
        place = data.draw(st.integers(0, len(content)))
        content[place : place + data.draw(st.sampled_from([0, 1, 3, 20, 10**6]))] = data.draw(noise)
    with contextlib.suppress(InputError):
        assert len(set(read(bytes(content), name).labels)) >= 2


KEYS = st.sampled_from(["text", "label", "train", "columns", "data", "examples", "0"])
ANY_JSON = st.recursive(
    st.sampled_from([None, True, 1, 0, 2.5, "a", "b c", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner),
    max_leaves=12,
)


@settings(max_examples=100)
@given(ANY_JSON)
def test_any_json_gives_cells_or_our_own_error(value):
    try:
        table = read_table(Source("a.json", json.dumps(value).encode()), DataOptions())
    except InputError as error:
        assert "a.json" in str(error)
    else:
        assert all(cell.encode().decode() == cell for cell in table.cells.to_numpy().flat)


@pytest.mark.slow
@settings(max_examples=60)
@given(extras=st.lists(ANY_JSON, min_size=4, max_size=4), about=st.none() | ANY_JSON)
def test_records_are_read_whatever_else_the_json_holds(extras, about):
    rows = formats.SMALL[["text", "label"]].to_dict("records")
    records = [row | {"extra": extra} for row, extra in zip(rows, extras, strict=True)]
    document = records if about is None else {"about": about, "sentences": records}
    data = read(json.dumps(document), "a.json")
    assert data.labels.tolist() == formats.SMALL["label"].tolist()
    assert data.inputs["text"].tolist() == formats.SMALL["text"].tolist()


@pytest.mark.parametrize("name", sorted(set(formats.ALL) - {"columns.json", "split.json"}))
def test_a_file_is_known_by_its_content_without_its_suffix(name):
    assert sorted(read(formats.ALL[name](formats.SMALL), "pasted rows").labels) == list("1122")


def test_a_workbooks_largest_sheet_is_read_unless_another_is_named(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes about the data"])
    for title, rows in (("Small", 2), ("Large", 6)):
        sheet = book.create_sheet(title)
        for row in (
            ["A title"],
            [],
            [None, "size", "label"],
            *([None, n + 0.125, n % 2] for n in range(rows)),
        ):
            sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    data = load_dataset(tmp_path / "book.xlsx")
    assert (len(data), set(data.labels), data.inputs["size"].iloc[1]) == (6, {"0", "1"}, 1.125)
    assert noticed(data, "sheet", '"Small"')
    assert len(load_dataset(tmp_path / "book.xlsx", DataOptions(sheet="small"))) == 2
    with pytest.raises(InputError, match='no sheet "Other"'):
        load_dataset(tmp_path / "book.xlsx", DataOptions(sheet="Other"))


def test_a_folder_may_have_a_level_of_splits_and_litter(tmp_path):
    files = [
        "train/pos/1.txt",
        "train/neg/2.txt",
        "test/pos/3.txt",
        "README.md",
        "train/pos/.DS_Store",
    ]
    for name in files:
        (tmp_path / "corpus" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "corpus" / name).write_text(f"the text of {name}")
    data = load_dataset(tmp_path / "corpus")
    assert (data.sizes(), list(data.inputs)) == ({"train": 2, "dev": 0, "test": 1}, ["text"])
    assert noticed(data, "files-skipped", "README.md")


def test_an_archive_writes_nothing(tmp_path, monkeypatch):
    (tmp_path / "inside").mkdir()
    monkeypatch.chdir(tmp_path / "inside")
    archive = formats.zipped({"../a/escaped.txt": "one", "../b/escaped.txt": "two"})
    assert read(archive, "a.zip").labels.tolist() == ["a", "b"]
    assert list(tmp_path.rglob("*")) == [tmp_path / "inside"]


def test_rasa_markup_is_no_part_of_the_text():
    lines = ["[low](priority) please", 'it is [urgent]{"entity": "priority"}']
    content = "nlu:\n- intent: yes\n  examples: |\n" + "".join(f"    - {line}\n" for line in lines)
    data = read(
        content
        + "- synonym: x\n  examples: |\n    - y\n- intent: no\n  examples:\n  - text: never\n",
        "n.yml",
    )
    assert data.inputs["text"].tolist() == ["low please", "it is urgent", "never"]
    assert data.labels.tolist() == ["yes", "yes", "no"]


@pytest.mark.parametrize("width", [5, 3000])
def test_libsvm_files_train_and_predict_whichever_indices_they_mention(tmp_path, width):
    rng = np.random.default_rng(0)
    features = rng.random((200, width)) * (rng.random((200, width)) < 4 / width)
    features[:, 0] = labels = rng.integers(0, 2, 200)
    dump_svmlight_file(
        features + np.eye(1, width) * rng.random((200, 1)) / 9,
        labels,
        str(tmp_path / "data"),
        zero_based=False,
    )
    assert (
        maxent("train", tmp_path / "data", "--out", tmp_path / "model", "--json").json["accuracy"]
        > 0.9
    )
    (tmp_path / "new").write_text("0 1:1.05\n0 1:0.02 99999:4\n")
    assert [
        r["label"] for r in maxent("predict", tmp_path / "model", tmp_path / "new", "--json").json
    ] == ["1", "0"]
