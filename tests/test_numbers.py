"""Numbers with marks and units, and columns that only look like them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maxent_core import InputError
from maxent_core.data.columns import parse_numbers
from maxent_core.reading.cells.reading import Reading, UnreadableCellError
from tests import formats
from tests.helpers import noticed, read

AMOUNTS = [(n * 7919 % 1000) * 681 + 0.25 * (n % 4) for n in range(1, 41)]


def column(cells, separator=",", **options):
    table = pd.DataFrame({"x": cells, "n": np.arange(len(cells)) % 3})
    table["label"] = np.arange(len(cells)) % 2
    return read(table.to_csv(index=False, sep=separator), **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    "layout",
    [
        *("₹{:,.2f}", "CHF {:.2f}", "R$ {:,.2f}", "{:.2f} kr", " $  {:,.2f} ", "Rs.{:.2f}"),
        *("US${:.2f}", "{:.2f}zł", "{:.2f} руб.", "{:.2f}元", "R{:.2f}", "Ksh {:.2f}", "{:.2f}°C"),
        *("{:.2f} m²", "{:.2f} km/h", "{:.2f}kg", "{:.2f} days", "?{:.2f}", "\ufffd{:.2f}"),
        *(
            sign.encode().decode(page) + "{:.2f}"
            for sign in "€£₹"
            for page in ("cp1252", "cp1251", "mac-roman", "latin-1")
        ),
    ],
)
def test_what_the_whole_column_shares_is_its_unit(layout):
    assert column([layout.format(x) for x in AMOUNTS]).inputs["x"].tolist() == AMOUNTS


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["₹6,73,266", "₹1,00,00,000.50", "₹999"], [673266, 10000000.5, 999]),
        ([" $-   ", " $ (1,200.50)", "-$3", "$-4", " $-   "], [0, -1200.5, -3, -4, 0]),
        (["1.200,50 €", "- €", "-3,5 €"], [1200.5, 0, -3.5]),
        (["CHF 1'200.–", "CHF -3.50", "CHF 7"], [1200, -3.5, 7]),
        (["1 day", "2 days", "0", "14 Days"], [1, 2, 0, 14]),
        (["12 kr", "40 kr", "12 kr"], [12, 40, 12]),
        (["1e-300", "4.9e-324", "1.2e-400", "1E+200"], [1e-300, 5e-324, 0, 1e200]),
    ],
)
def test_amounts_as_accountants_write_them(cells, values):
    assert column(cells).inputs["x"].tolist() == values


@pytest.mark.parametrize(
    "layout", ["A{}", "T-{}", "Room {}", "E{}.9", "user_{}", "{}-star", "{}th", "<{}", "P 0{}"]
)
def test_codes_are_no_amounts(layout):
    assert column([layout.format(n % 13 + 4) for n in range(60)]).roles["x"] == "category"


def test_numbers_at_the_ends_of_the_range_pass_the_health_check():
    for cells in ([f"1e-{300 + n % 24}" for n in range(60)], ["-1.7e308", "1.7e308", "1"] * 20):
        assert column(cells).inputs["x"].tolist() == list(map(float, cells))


def test_units_that_differ_are_not_taken_for_one():
    assert column([f"{n % 15} {'kg' if n % 3 else 'g'}" for n in range(60)]).roles["x"] != "number"
    assert noticed(column([f"{'$€'[n % 2]}{n}.5" for n in range(30)]), "mixed-units", '"$", "€"')


@pytest.mark.parametrize(
    ("cells", "separator", "value", "other"),
    [
        (["6,733", "12", "1,200"], "\t", 6733, "comma"),
        (["1.346", "685", "273"], ",", 1.346, "comma"),
        (["$1.346", "$685", "$273"], "|", 1.346, "comma"),
    ],
)
def test_a_mark_that_nothing_settles_gets_a_notice(cells, separator, value, other):
    data = column(cells, separator)
    assert data.inputs["x"].iloc[0] == value
    assert noticed(data, "decimal-mark", f'"{cells[0]}" in row 2 is {value}', f"--decimal {other}")
    assert not noticed(column([*cells, "0.5"], separator), "decimal-mark")
    assert not noticed(column(cells, separator, decimal="point"), "decimal-mark")


def test_each_column_may_have_its_own_mark():
    data = read("a\tb\tlabel\n1,5\t1.5\tp\n2,500\t2,500\tq\n")
    assert data.inputs.to_numpy().tolist() == [[1.5, 1.5], [2.5, 2500]]


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.jsonl", "a.arff", "a.libsvm"])
def test_no_mark_applies_to_a_number_that_the_file_stores_as_one(name):
    table = formats.SMALL.assign(size=[4.897, -1.125, 100.0, 7.0])
    for options in ({}, {"decimal": "comma"}):
        data = read(formats.ALL[name](table), name, **options)
        assert data.inputs[data.columns("number")[0]].tolist() == table["size"].tolist()
        assert not noticed(data, "decimal-mark")


@pytest.mark.parametrize("rows", [8, 400])
@pytest.mark.parametrize("odd", ["A/5 {}", "PC {}", "{}-B", "2021-03-0{}"])
def test_a_column_with_many_other_values_is_no_number_column(rows, odd):
    cells = [odd.format(n % 9 + 1) if n % 4 == 0 else str(n * 37 % 101) for n in range(rows)]
    data = column(cells)
    assert data.roles["x"] in ("category", "ignored")
    assert noticed(data, "mixed-column") or noticed(data, "column-left-out")


@pytest.mark.parametrize(
    ("rows", "strays"), [(5, ["abc"]), (20, ["none yet", "tbd"]), (200, ["1O"] * 4)]
)
def test_a_few_stray_words_stay_an_error(rows, strays):
    with pytest.raises(InputError, match=f'"{strays[0]}" in row {rows + 2}'):
        column([*(f"{n}.5" for n in range(rows)), *strays])


@pytest.mark.slow
@settings(max_examples=300)
@given(
    st.text("0123456789.,-+e ", min_size=1, max_size=7).map(str.strip),
    st.sampled_from(["point", "comma", None]),
)
def test_converting_a_column_at_once_gives_what_each_cell_gives(text, decimal):
    reading, cells = Reading("number", decimal), pd.Series([text], dtype="str")
    try:
        alone = reading.parse(text)
    except UnreadableCellError:
        with pytest.raises(InputError):
            parse_numbers(cells, reading)
    else:
        np.testing.assert_array_equal(parse_numbers(cells, reading), [alone])
