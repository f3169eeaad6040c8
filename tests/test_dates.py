import numpy as np
import pandas as pd
import pytest

from maxent_core import InputError, MaxEntClassifier, train
from tests import formats
from tests.helpers import read
from tests.test_export import assert_same_predictions

DAYS = pd.Series(pd.date_range("2020-01-01", periods=300, freq="5D"))


def signups(written):
    is_inside = DAYS.between("2021-01-01", "2022-12-31")
    return pd.DataFrame(
        {"joined": written, "n": np.arange(300) % 7, "label": is_inside.astype(int)}
    )


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet"])
def test_dates_become_years_and_get_a_curve(name):
    data = read(formats.TABLES[name](signups(DAYS)), name)
    years = DAYS.dt.year + (DAYS.dt.day_of_year - 1) / 365.25
    np.testing.assert_allclose(data.inputs["joined"], years, atol=2 / 365)
    assert any("read as years" in notice for notice in data.notices)
    assert train(data).report.accuracy > 0.9


def test_the_estimator_and_the_exported_predictor_take_dates(tmp_path):
    table = signups(DAYS)
    model = MaxEntClassifier().fit(table[["joined"]], table["label"])
    written = ["2020-03-01", "2021-12-01T23:30:00+02:00", "2023-09-01 08:00", ""]
    rows = pd.DataFrame({"joined": written, "other": 1})
    assert model.model_.predict(rows).labels.tolist()[:3] == ["0", "1", "0"]
    assert_same_predictions(model.model_, rows, tmp_path)


@pytest.mark.parametrize("layout", ["%d/%m/%Y", "%m/%d/%y %H:%M", "%b %d, %Y", "%d.%m.%Y"])
def test_dates_written_otherwise_are_left_out_and_not_memorised(layout):
    data = read(signups(DAYS.dt.strftime(layout)).to_csv(index=False))
    assert data.roles["joined"] == "ignored"
    assert any("2024-02-05" in notice for notice in data.notices)


@pytest.mark.parametrize(
    ("cells", "stray"), [(DAYS.astype(str), "2021-02-30"), (DAYS.dt.day.astype(str), "2021-02-03")]
)
def test_an_impossible_date_and_a_date_among_numbers_are_errors(cells, stray):
    with pytest.raises(InputError, match=f'"{stray}" in row 7'):
        read(signups(cells.mask(cells.index == 5, stray)).to_csv(index=False))
