"""Files as Windows, spreadsheets and people write them give the clean file's rows, or a message."""

import pandas as pd
import pytest

from maxent_core import InputError
from tests.helpers import maxent, noticed, read

CLEAN = """text,price,kind,label
the café was closed,1234.5,north,bad
"fine, thank you",-20,south,good
naïve but charming,,north,good
never again,7.25,south,bad
worth the trip,3000,north,good
"""
GERMAN = CLEAN.replace(",", ";").replace("fine;", "fine,")
SAME = {
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "utf-16 tabs": GERMAN.replace(";", "\t").encode("utf-16"),
    "mixed line ends": CLEAN.replace("bad\n", "bad\r").replace("good\n", "good\r\n"),
    "decimal commas": GERMAN.replace("1234.5", "1.234,5")
    .replace("7.25", "7,25")
    .replace("3000", "3.000"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"').replace("3000", '"3,000"'),
    "thousands spaces": CLEAN.replace("1234.5", "1\u00a0234.5").replace("-20", "−20"),
    "currency": CLEAN.replace("7.25", "$7.25").replace("-20", "($20)"),
    "sep line": "sep=;\n" + GERMAN,
    "title": "Survey of May\n\n" + CLEAN,
    "padded title": "Survey of May,,,\n,,,\n" + CLEAN,
    "empty rows": CLEAN.replace("bad\n", "bad\n\n,,,\n  \n"),
    "stray spaces": CLEAN.replace(",", " , ").replace("fine , ", "fine,"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "repeated header": CLEAN.replace("never", "text,price,kind,label\nnever"),
    "question mark": CLEAN.replace(",,", ",?,"),
    "NA": CLEAN.replace(",,", ",NA,"),
    "label case": CLEAN.replace("3000,north,good", "3000,north, Good "),
    "total row": CLEAN + "Total,about 4000,,\n",
}


@pytest.mark.slow
@pytest.mark.parametrize("variant", SAME)
def test_a_variant_gives_the_clean_files_rows(variant):
    clean, data = read(CLEAN), read(SAME[variant])
    assert clean.roles == {"text": "text", "price": "number", "kind": "category", "label": "label"}
    pd.testing.assert_frame_equal(
        data.inputs.reset_index(drop=True), clean.inputs.reset_index(drop=True)
    )
    assert data.fingerprint == clean.fingerprint


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("x;label\n1,234;a\n5,678;b\n", r'"1,234" in row 2.*--decimal'),
        (CLEAN.replace('"', ""), "Row 3 .* has 5 cells where the table has 4"),
        (
            "a,b,c\n" + "x,1,5\ny,2,6\ny,1,7\n" * 4,
            'Which column .* is the label\\? It could be "a", "b", "c"',
        ),
        (b"\x89PNG\r\n\x1a\n" + bytes(200), "not a text file"),
        (b"\x1f\x8b\x08 cut off", "damaged"),
    ],
)
def test_what_is_ambiguous_or_broken_is_named(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_guesses_can_be_overruled():
    assert read("x;label\n1,234;a\n5,678;b\n", decimal="comma").inputs["x"].tolist() == [
        1.234,
        5.678,
    ]
    greek = "text,label\nναι,a\nόχι,b\n".encode("cp1253")
    assert read(greek, encoding="cp1253").inputs["text"].tolist() == ["ναι", "όχι"]
    with pytest.raises(InputError, match="--encoding"):
        read(greek, encoding="utf-8")
    cased = "text,label\none,a\ntwo,A\nthree,b\n"
    assert noticed(read(cased), "labels-merged")
    assert read(cased, merge_labels=False).labels.tolist() == ["a", "A", "b"]


@pytest.mark.parametrize(
    ("first_row", "has_header"),
    [("1.5,2,a", False), ("width,height,kind", True), ("2019,2020,kind", True)],
)
def test_a_header_is_told_from_data(first_row, has_header):
    rows = "".join(f"{n}.5,{n * n},{'ab'[n % 2]}\n" for n in range(12))
    assert len(read(f"{first_row}\n{rows}")) == 13 - has_header


def test_a_prediction_file_may_order_capitalise_and_punctuate_differently(tmp_path):
    (tmp_path / "clean.csv").write_text(CLEAN)
    maxent("train", tmp_path / "clean.csv", "--out", tmp_path / "model")
    other = pd.read_csv(tmp_path / "clean.csv")[["kind", "price", "text"]].rename(columns=str.upper)
    other.to_csv(tmp_path / "other.csv", sep=";", decimal=",", encoding="utf-16")
    clean, changed = (
        maxent("predict", tmp_path / "model", tmp_path / f, "--json").json
        for f in ("clean.csv", "other.csv")
    )
    assert changed == clean


@pytest.mark.parametrize(
    ("labels", "are_alike"),
    [
        (("<=50K", "<=50K."), True),
        (("card arrival", "Card_arrival"), True),
        (("<=50K", ">50K"), False),
        (("C", "C#"), False),
        (("1", "-1"), False),
        (("1-2", "12"), False),
        (("?", "!"), False),
    ],
)
def test_look_alike_labels_stay_apart_and_are_named(labels, are_alike):
    data = read("text,label\n" + "".join(f"some words {n},{labels[n % 2]}\n" for n in range(20)))
    assert set(data.labels) == set(labels)
    named = [n for n in data.notices if n.code == "look-alikes"]
    assert [all(f'"{label}"' in n for label in labels) for n in named] == [True] * are_alike


def test_look_alike_categories_are_named_unless_they_differ_in_case_alone():
    def notices(odd):
        rows = "".join(
            f"{odd if n == 0 else ('basic', 'plus', 'max')[n % 3]},{n % 2}\n" for n in range(30)
        )
        return [n for n in read("plan,label\n" + rows).notices if n.code == "look-alikes"]

    assert ['Values of "plan"' in n and '"basic."' in n for n in notices("basic.")] == [True]
    assert notices("Basic") == []


def test_a_stray_field_in_one_record_changes_nothing():
    lines = [f'{{"text": "some words {n}", "label": "{n % 2}"}}\n' for n in range(20)]
    stray = read("".join(lines).replace("{", '{"note": "check", ', 1), "rows.jsonl")
    assert stray.fingerprint == read("".join(lines), "rows.jsonl").fingerprint
    assert noticed(stray, "column-left-out", '"note"')
