"""What JSON, ARFF, Parquet, LIBSVM and zip allow, beyond a plain table."""

import io
import json
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from maxent_core import DataOptions, InputError, load_dataset
from maxent_core.reading.source import Source
from tests.formats import zipped
from tests.helpers import noticed, read

BY_CLASS = {"greet": ["hi there", "hello you", "good day"], "bye": ["see you", "so long"]}
EXAMPLES = [(text, label) for label, texts in BY_CLASS.items() for text in texts]
NODES = [{"title": f"node {n}", "output": {"generic": [{"text": "ok"}]}} for n in range(20)]
RECORDS = [{"text": text, "intent": label} for text, label in EXAMPLES]


def intents(name, key, example, **more):
    return [{name: y, key: list(map(example, texts)), **more} for y, texts in BY_CLASS.items()]


def task(text, label):
    chosen = {"result": [{"type": "choices", "value": {"choices": [label]}}], "completed_by": 1}
    return {"data": {"text": text}, "annotations": [chosen], "project": 3}


def examples_of(data):
    [column] = data.inputs
    return list(zip(data.inputs[column], data.labels, strict=True))


NESTED = {
    "assistant": {
        "intents": [
            intent | {"description": f"what to say when you {intent['intent']} a friend of yours"}
            for intent in intents("intent", "examples", lambda text: {"text": text})
        ],
        "dialog_nodes": NODES,
    },
    "patterns": {"intents": intents("tag", "patterns", str, responses=["a", "b", "c", "d"])},
    "top list": intents("name", "utterances", str),
    "deep": {"version": 2, "result": {"total": 5, "items": RECORDS}, "errors": []},
    "beside a longer list": {"nodes": NODES, "rows": RECORDS},
    "with entities": {"rows": [r | {"entities": [{"label": "x"}] * 3} for r in RECORDS]},
    "annotated": [task(*example) for example in EXAMPLES],
    "inner label": [{"text": text, "votes": [{"label": label}]} for text, label in EXAMPLES],
}


@pytest.mark.parametrize("shape", NESTED)
def test_examples_are_found_in_nested_lists(shape):
    assert examples_of(read(json.dumps(NESTED[shape]), "a.json")) == EXAMPLES


@pytest.mark.parametrize(
    "inner", [{"items": [{"category": "x", "n": 1}] * 2}, {"samples": [1, 2]}, {"tags": ["p", "q"]}]
)
def test_the_parts_of_a_row_are_not_taken_for_rows(inner):
    records = [{"size": n + 0.5, **inner, "y": "ab"[n % 2]} for n in range(6)]
    assert read(json.dumps(records), "a.json").labels.tolist() == list("ababab")


def test_lines_of_json_may_hold_the_lists():
    content = "\n".join(map(json.dumps, NESTED["top list"]))
    assert examples_of(read(content, "a.jsonl")) == EXAMPLES


@pytest.mark.parametrize("path", ["groups[].said", "groups.said", "$.groups[*].said[*]"])
def test_a_refusal_names_the_lists_and_one_can_be_chosen(path):
    content = json.dumps({"groups": intents("y", "said", str), "nodes": NODES})
    with pytest.raises(InputError, match=r'"groups\[\]\.said".*--records'):
        read(content, "a.json")
    assert examples_of(read(content, "a.json", records=path, label="y")) == EXAMPLES
    with pytest.raises(InputError, match=r'no list "other".*"groups", "nodes"'):
        read(content, "a.json", records="other")


def test_a_chosen_list_has_the_fields_around_it_and_a_test_file_need_not_have_it():
    options = DataOptions(records="annotations[].result", label="value.choices")
    tasks = Source("a.json", json.dumps(NESTED["annotated"]).encode())
    test = Source("b.csv", b"data.text,value.choices\nhi,greet\n")
    assert examples_of(load_dataset(tasks, options, test=test)) == [*EXAMPLES, ("hi", "greet")]


def arff(declarations, rows):
    attributes = "".join(f"@attribute {line}\n" for line in declarations)
    return read(f"@relation my data\n{attributes}@data\n{rows}", "a.arff")


@pytest.mark.parametrize("kind", ["integer", "INTEGER [0,9]", "real [0.0, 9.9]", "Numeric % cm"])
@pytest.mark.parametrize(
    "rows",
    [
        "3.1,'a, 5%',y\n?,b,n\n",
        "3.1 'a, 5%' y\n?\tb\tn\n",
        '3.1 , "a, 5%" , y % it\'s a note\n% 1,b,y\n?, b, n%note\n',
        "{0 3.1, 1 'a, 5%', 2 y}\n{0 ?,1 b}\n",
    ],
)
def test_arff_as_weka_reads_it(kind, rows):
    data = arff([f"x {kind}", "'the kind' {b 'a, 5%'}", "verdict{n, y}"], rows)
    assert data.inputs.fillna(-1).to_numpy().tolist() == [[3.1, "a, 5%"], [-1, "b"]]
    assert data.labels.tolist() == ["y", "n"]


def test_arff_rows_have_their_weights_and_dates_their_order():
    declarations = ['day date "dd/MM/yyyy"', "y {a,b}"]
    data = arff(
        declarations, "01/02/2024,a,{2}\n02/02/2024,b {0.5}\n{0 03/02/2024}, {3}\n04/02/2024,b\n"
    )
    assert data.weights.tolist() == [2, 0.5, 3, 1]
    assert data.readings["day"].show(data.inputs["day"].iloc[0]) == "2024-02-01"


@pytest.mark.parametrize("rival", ["outcome", "category", "class"])
@pytest.mark.parametrize("kind", ["{0,1}", "numeric"])
def test_arffs_last_attribute_is_the_label(rival, kind):
    rows = "".join(f"{'pqr'[n % 3]},{n}.5,{n % 2}\n" for n in range(12))
    data = arff([f"{rival} {{p,q,r}}", "x real", f"bought {kind}"], rows)
    # A last attribute that is no nominal one yields to a nominal class.
    label, other = (rival, "bought") if (rival, kind) == ("class", "numeric") else ("bought", rival)
    assert data.columns("label") == [label]
    assert noticed(data, "label-guessed", f'"{label}" is taken', f'"{other}"')


@pytest.mark.parametrize(
    ("values", "role"),
    [
        (pa.array([["a", "b"], [], None, ["c"]]), "ignored"),
        (pa.array([[0.5, 1.0]] * 4, pa.list_(pa.float32(), 2)), "ignored"),
        (pa.array([b"\xff\xd8", b"\x89", None, b"\x00"]), "ignored"),
        (pa.array([{"bytes": b"\xff" * 400_000, "path": "a"}] * 4), "ignored"),
        (pa.array([[("k", 1)]] * 4, pa.map_(pa.string(), pa.int8())), "ignored"),
        (pa.array([bytes([200 + n]) * 16 for n in range(4)], pa.binary(16)), "ignored"),
        (pa.nulls(4), "ignored"),
        (pa.array([b"red", b"blue", b"red", b"red"]), "category"),
        (pa.array([True, None, False, True]), "category"),
        (pa.array(["p", "q", None, "q"]).dictionary_encode(), "category"),
        (pa.array([Decimal("1.250"), Decimal(2), None, Decimal(7)]), "number"),
        (pa.array([1.5, 2, 3, 7], pa.float32()).cast(pa.float16()), "number"),
        (pa.array([n * 10**14 for n in range(4)], pa.timestamp("ns", "Europe/Paris")), "number"),
    ],
    ids=lambda value: str(getattr(value, "type", value)),
)
def test_parquet_columns_of_any_type(values, role):
    file = io.BytesIO()
    pq.write_table(pa.table({"odd": values, "text": list("wxyz"), "label": list("abab")}), file)
    assert read(file.getvalue(), "a.parquet").roles["odd"] == role


def test_libsvm_labels_and_values_are_numbers():
    train = Source("a", b"+1 1:1.2e-120\n-1 1:2\n1 1:3E+100\n+1 1:4\n-1.0 1:5\n-1 1:.5\n")
    data = load_dataset(train, test=Source("b", b"1.0 1:1\n"))
    assert data.labels.tolist() == ["+1", "-1", "+1", "+1", "-1", "-1", "+1"]
    assert data.inputs["1"].tolist()[:3] == [1.2e-120, 2, 3e100]
    with pytest.raises(InputError, match=r"Row 2 .* too large"):
        read("1 1:1\n0 1:1e999\n", "a.libsvm")


@pytest.mark.parametrize(
    ("name", "encoding"), [("négatif", "utf-8"), ("负面", "utf-8"), ("négatif", "cp437")]
)
def test_a_zips_folder_names_need_no_flag(name, encoding):
    stand_in = "X" * len(name.encode(encoding))
    archive = zipped({f"{stand_in}/1.txt": "one", "good/2.txt": "two"})
    archive = archive.replace(stand_in.encode(), name.encode(encoding))
    assert set(read(archive, "a.zip").labels) == {name, "good"}


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ("20news-bydate-train", "20news-bydate-test"),
        ("all/Training Set", "all/TestSet"),
        ("seg_train/seg_train", "seg_test/seg_test"),
    ],
)
def test_folders_that_name_a_split_are_no_classes(train, test):
    files = {f"{part}/{y}/1": f"{y} in {part}" for part in (train, test) for y in ("bus", "train")}
    data = read(zipped(files), "a.zip")
    assert (set(data.labels), data.sizes()) == ({"bus", "train"}, {"train": 2, "dev": 0, "test": 2})
