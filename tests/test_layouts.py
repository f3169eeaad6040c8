"""Tables among titles, headers, totals, quotation marks and merged cells."""

import io

import openpyxl
import pandas as pd
import pytest

from maxent_core import DataOptions, InputError, load_dataset
from maxent_core.reading.readers import preview_rows
from maxent_core.reading.source import Source
from tests.helpers import maxent, noticed, read

ROWS = [(("north", "south", "east")[n % 3], n * 7 % 11 + 1.5, "ab"[n % 2]) for n in range(24)]
TEXTS = [(f"some words; number {n}", "ab"[n % 2]) for n in range(8)]


def lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


CLEAN = read("kind,size,label\n" + lines(ROWS))


def workbook(rows, merged=(), title="Sheet"):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.title = title
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("top", "options"),
    [
        ("kind,size,label\nResponse,,Response\n", {}),
        (
            'kind,size,label\nWhere?,How big?,Which?\n"{""ImportId"":1}","{""ImportId"":2}",\n',
            {},
        ),
        ("kind,size,label\nd,c,d\n,,class\n", {}),
        ("kind,size,label\nd,c,d\n,,class\n", {"header_rows": 3}),
        ("kind,size,label\nd,c,d\n,,\n", {"header_rows": 3}),
        ("A title\nkind,size,label\n,cm,\n", {"header_rows": 2}),
        ("Plot,,\nkind,size,label\n", {"header_rows": 2, "skip_rows": 0}),
        ("About,About,Result\nkind,size,label\n", {"skip_rows": 1}),
        ('a;b;"c\n1;2;3\n\nkind,size,label\n', {"skip_rows": 3}),
    ],
)
def test_what_stands_above_the_rows(top, options):
    assert read(top + lines(ROWS), **options).fingerprint == CLEAN.fingerprint


def test_a_name_that_heads_several_columns_is_joined_with_those_below():
    top = "Left,,Right,,Result\nw,h,w,h,\n"
    data = read(
        top + lines((n, n % 3, n % 4, n % 5, n % 2) for n in range(9)),
        header_rows=2,
        label="Result",
    )
    assert list(data.roles) == ["Left w", "Left h", "Right w", "Right h", "Result"]


def test_oranges_header_gives_the_roles():
    top = "grade\tcode\tsize\tnote\nd\td\tc\tc\nclass\t\t\tmeta\n"
    data = read(top + lines(((y, len(k), x, x * 2) for k, x, y in ROWS), "\t"), "a.tab")
    assert data.roles == {"grade": "label", "code": "category", "size": "number", "note": "ignored"}


@pytest.mark.parametrize(
    ("second", "height"),
    [
        ("Region,,Your answer\n", 2),
        ("text,cm,class name\n", 2),
        ("Where,How big,Which\nq1,q2,q3\n", 3),
    ],
)
def test_an_unrecognised_header_row_is_named(tmp_path, second, height):
    (tmp_path / "a.csv").write_text("kind,size,label\n" + second + lines(ROWS))
    assert f"--header-rows {height}" in maxent("data", tmp_path / "a.csv").err
    assert (
        load_dataset(tmp_path / "a.csv", DataOptions(header_rows=height)).fingerprint
        == CLEAN.fingerprint
    )
    assert not noticed(CLEAN, "odd-row")


SUM = sum(size for _, size, _ in ROWS)


@pytest.mark.parametrize(
    "footer",
    [
        f"Total,,{SUM}\n",
        f"GRAND TOTAL:,,{SUM:,.2f}\nSource: the ledger,,\n",
        f"Yhteensä,,{SUM}\n",
        f"a,Total,{SUM}\n",
        f"Total sales,,{SUM}\nAverage,,{SUM / 24:.2f}\n",
        "Total,,999\n",
    ],
)
def test_a_total_row_is_left_out(footer):
    body = "label,kind,size\n" + lines((y, kind, x) for kind, x, y in ROWS)
    data = read(body + footer.replace("Source: the ledger,,", ",Source: the ledger,"))
    assert data.fingerprint == CLEAN.fingerprint
    assert noticed(data, "totals", "26")


def test_footnotes_leave_a_number_column_as_it_is():
    body = "size,kind,label\n" + lines((x, kind, y) for kind, x, y in ROWS)
    data = read(body + "Source: census of 2021,,\n1) Provisional,,\n")
    assert data.inputs["size"].tolist() == CLEAN.inputs["size"].tolist()


def test_subtotals_and_a_total_of_the_labels_are_left_out():
    parts = [[(y, x) for _, x, y in ROWS if y == label] for label in "ab"]
    rows = [row for p in parts for row in (*p, (f"{p[0][0]} Total", sum(x for _, x in p)))]
    assert sorted(read("label,size\n" + lines([*rows, ("Total", SUM)])).labels) == sorted("ab" * 12)
    counted = [(f"r{n}", x, n % 2) for n, (_, x, _) in enumerate(ROWS)]
    assert set(read("id,size,sold\n" + lines([*counted, ("Total", SUM, 12)])).labels) == {"0", "1"}


@pytest.mark.parametrize(
    "content",
    [
        "label,size\n" + lines([("total", 1), ("partial", 2), ("partial", 1), ("total", 3)] * 3),
        "label,size\n" + lines([*((y, x) for _, x, y in ROWS), ("average", 2)]),
        "text,label\n"
        + lines([*((text, n % 2) for n, (text, _) in enumerate(TEXTS)), ("total", 1)]),
        "label,size\n" + lines([*((y, x) for _, x, y in ROWS), ("total", 12)]),
        "size,label\n1,a\n2,b\n3,c\n",
    ],
)
def test_a_class_or_text_called_total_stays(content):
    assert len(read(content)) == content.count("\n") - 1


@pytest.mark.parametrize(
    ("content", "options", "notice"),
    [
        ("text;label\n" + "".join(f"'{t}';{y}\n" for t, y in TEXTS), {}, "single-quotes"),
        ("'text','label'\n" + "".join(f"'{t}','{y}'\n" for t, y in TEXTS), {}, "single-quotes"),
        ("text,label\n" + "".join(f"'{t}',{y}\n" for t, y in TEXTS), {"quote": "single"}, ""),
        ("text;label\n" + "".join(f'"{t}";{y}\n' for t, y in TEXTS), {"separator": ";"}, ""),
        ("text;label\n" + "".join(f'"{t}" ;{y}\n' for t, y in TEXTS), {}, "stray-quotes"),
        (
            '"text" "label"\n' + "".join(f'"r{t[-1]}" "{t}" "{y}"\n' for t, y in TEXTS),
            {},
            "row-names",
        ),
        ("text,label\n" + lines((n, *row) for n, row in enumerate(TEXTS, 1)), {}, "row-names"),
    ],
)
def test_other_quoting(content, options, notice):
    data = read(content, **options)
    assert data.fingerprint == read("text,label\n" + lines(TEXTS)).fingerprint
    assert not notice or noticed(data, notice)


@pytest.mark.parametrize(
    ("line", "text"),
    [
        (r'"say \"hi\", then go"', 'say "hi", then go'),
        ('"one, "two" three"', 'one, "two" three'),
        ('"Hi" is what I said', '"Hi" is what I said'),
        ('"never closed', '"never closed'),
    ],
)
def test_a_line_that_was_mended_is_counted(line, text):
    data = read(f"text,label\n{lines(TEXTS)}{line},a\n{lines(TEXTS)}")
    assert (len(data), data.inputs["text"][10]) == (17, text)
    assert noticed(data, "stray-quotes", "1 line", "row 10", "--quote none")


def test_quoting_can_be_overruled():
    content = f'text,label\n{lines(TEXTS)}"one,a\ntwo",b\n'
    assert read(content).inputs["text"].tolist()[-2:] == ['"one', 'two"']
    assert read(content, quote="double").inputs["text"].iloc[-1] == "one,a\ntwo"
    assert (
        read(f'text,label\n{lines(TEXTS)}"so",a\n', quote="none").inputs["text"].iloc[-1] == '"so"'
    )
    assert not noticed(read(f"text,label\n{lines(TEXTS)}'tis the dogs',a\n"), "single-quotes")


@pytest.mark.parametrize("separator", ",\t")
def test_a_cell_too_many_in_every_row_is_not_taken_for_row_names(separator):
    rows = [("text", "label"), *((f"hello {n}", "world", n % 2) for n in range(9))]
    with pytest.raises(InputError, match="has 3 cells"):
        read(lines(rows, separator))


@pytest.mark.parametrize("gap", ["\t", " "])
def test_a_quoted_fasttext_example_may_span_lines(gap):
    content = f'__label__a{gap}"one\n\ntwo ""2"""\n__label__b{gap}5" disk\n__label__a{gap}three\n'
    assert read(content, "a.txt").inputs["text"].tolist() == ['one\n\ntwo "2"', '5" disk', "three"]


def test_a_merged_value_fills_its_range():
    rows = [["Survey"], ["label", "text", "before", "after"]]
    rows += [
        [y if n % 4 == 0 else None, t, n % 3, n % 5]
        for n, (t, y) in enumerate(sorted(TEXTS, key=lambda r: r[1]))
    ]
    merged = ["A1:D1", "A3:A6", "A7:A10", "C5:D6", "A11:D11"]
    data = read(workbook([*rows, [None]], merged), "a.xlsx")
    assert data.labels.tolist() == list("aaaabbbb")
    assert data.inputs.loc[[5, 6], ["before", "after"]].to_numpy().tolist() == [[2, 2], [2, 2]]


def test_a_formula_without_a_result_is_named():
    rows = [["size", "label"], *([n + 0.5, f'=IF(A{n + 2}>2,"a","b")'] for n in range(6))]
    with pytest.raises(InputError, match=r"6 uncalculated formulas.*B2"):
        read(workbook(rows), "a.xlsx")
    assert noticed(
        read(workbook([["size", "label"], [1, "a"], [2, "b"], ["=A2", "a"]]), "a.xlsx"),
        "uncalculated",
        "A4",
    )


def test_the_chosen_sheet_is_not_demanded_of_the_test_workbook():
    train, test = (
        Source("a.xlsx", workbook([("kind", "size", "label"), *ROWS], title=t))
        for t in ("May", "Other")
    )
    assert load_dataset(train, DataOptions(sheet="May"), test=test).sizes()["test"] == 24


def test_the_preview_shows_rows_that_cannot_be_read_as_a_table():
    shown = preview_rows(Source("a.csv", b"a,b\r\n\r\n1,2,3\r\n"), DataOptions(), 3)
    assert shown["line"].to_dict() == {1: "a,b", 2: "", 3: "1,2,3"}
    sheet = preview_rows(Source("a.xlsx", workbook([["title"], [], ["a", 1]])), DataOptions())
    assert sheet.loc[3].to_dict() == {"A": "a", "B": "1"}


@pytest.mark.parametrize(
    ("column", "good", "bad"),
    [
        ("answer", "accept", "reject"),
        ("review", "Approved", "skipped"),
        ("is_correct", True, False),
    ],
)
def test_a_verdict_is_noticed_and_can_choose_the_rows(column, good, bad):
    table = pd.DataFrame(TEXTS, columns=["text", "label"]).assign(
        **{column: [good] * 6 + [bad] * 2}
    )
    content = table.to_json(orient="records", lines=True)
    assert noticed(read(content, "a.jsonl"), "verdict", f"--where {column}={good}")
    assert "answer" not in read(content, "a.jsonl").inputs
    kept = read(content, "a.jsonl", where=f"{column}={str(good).lower()}")
    assert kept.fingerprint == read("text,label\n" + lines(TEXTS[:6])).fingerprint


def test_conditions_on_one_column_widen_and_on_several_narrow():
    content = "kind,size,label\n" + lines(ROWS)
    assert len(read(content, where=("kind=north", "kind=east"))) == 16
    sizes = tuple(f"size={x}0" for _, x, _ in ROWS[:4])
    expected = [row for row in ROWS if row[0] == "north" and f"size={row[1]}0" in sizes]
    assert len(read(content, where=("kind=north", *sizes))) == len(expected)
    with pytest.raises(InputError, match=r'"west" in column "kind".*"north"'):
        read(content, where="kind=west")
    with pytest.raises(InputError, match="--where must be a column and a value"):
        read(content, where="kind")


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", [["data"], ["train"], ["tune"], ["compare", "--sweep=knots=3,4"]], ids=lambda c: c[0]
)
@pytest.mark.parametrize("last", ["region", "category"])
def test_a_guessed_label_and_its_rivals_are_named(tmp_path, command, last):
    (tmp_path / "a.csv").write_text(f"churn,size,{last}\n" + lines(row[::-1] for row in ROWS * 3))
    workers = ["--workers", 1] if command[0] in ("tune", "compare") else []
    said = maxent(command[0], tmp_path / "a.csv", *command[1:], *workers).err
    assert f'"{last}" is taken as the label. It could also be "churn"' in said
