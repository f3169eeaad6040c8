"""Many short columns are worked on as one long one, which must change nothing."""

from unittest import mock

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from maxent_core import InputError
from maxent_core.data.columns import parse_numbers
from maxent_core.data.readings import _shown_marks
from maxent_core.reading import stacking
from maxent_core.reading.cells.numbers import written_number
from maxent_core.reading.cells.reading import Reading
from maxent_core.reading.kinds import bare_number_columns, survey
from tests.helpers import read

CELLS = st.sampled_from(
    [
        *("1", "20", " 3 ", "-0.5", "+2.25", "1.234", "0.123", "1234.567", "1e3", "1e999", "inf"),
        *("2,5", "1,234", "1.234,5", "$1,234.50", "7 kg", ".5", "5.", "１２", "", "NA", "-", "x"),
    ]
)
COLUMNS = st.lists(st.lists(CELLS, min_size=4, max_size=4), min_size=1, max_size=4)


def frame(columns):
    return pd.DataFrame({f"c{n}": cells for n, cells in enumerate(columns)}, dtype="str")


@given(COLUMNS)
def test_bare_number_columns_are_those_that_a_survey_finds_so(columns):
    cells = frame(columns)
    for name in bare_number_columns(dict(cells.items())):
        found = survey(cells[name])
        assert (found.holds, found.units, found.is_quantities) == ("number", (), True)
        assert found.fits.all()


def test_blanks_and_spaces_leave_a_column_bare():
    cells = frame([[" 1.5", "NA"], ["", "?"], ["1", "x"], ["2,5", "3"]])
    assert bare_number_columns(dict(cells.items())) == {"c0", "c3"}


@given(st.lists(CELLS, min_size=1, max_size=4))
def test_a_column_shows_the_mark_that_its_cells_need_one_by_one(cells):
    numbers = [written_number(cell) for cell in cells if cell != "5."]
    needed = {min(number.values) for number in numbers if number and len(number.values) == 1}
    shown = _shown_marks(frame([[cell.strip() for cell in cells]]))
    assert shown == {"c0": min(needed) if len(needed) == 1 else None}


@settings(max_examples=15)
@given(COLUMNS)
def test_a_table_reads_the_same_column_by_column_and_cell_by_cell(columns):
    content = frame(columns).assign(label=list("abab")).to_csv(index=False, sep="\t")

    def outcome():
        try:
            data = read(content)
        except InputError as error:
            return str(error)
        return data.roles, data.readings, data.notices, data.fingerprint

    with mock.patch.object(stacking, "_STACKED_CELLS", 0):
        apart = outcome()
    with mock.patch.object(stacking, "_WORTH_SHAPES", 1):
        assert outcome() == apart


def test_numbers_read_at_once_are_pythons_own():
    cells = [
        "+1.5",
        "-.5",
        "5.",
        "1e-320",
        "0.1000000000000000055",
        "9007199254740993",
        "-0",
        "2E3",
    ]
    read_at_once = parse_numbers(pd.Series(cells * 300, dtype="str"), Reading(decimal="point"))
    assert read_at_once.tolist() == [float(cell) for cell in cells] * 300
