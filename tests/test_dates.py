import numpy as np
import pandas as pd
import pytest

from maxent_core import InputError, MaxEntClassifier, train
from maxent_core.reading.cells.reading import Reading
from tests import formats
from tests.helpers import noticed, read
from tests.scorers import REASONS, assert_agrees, by_python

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
    assert noticed(data, "dates")
    assert train(data).report.accuracy > 0.9


def test_the_estimator_and_the_exported_predictor_take_dates():
    table = signups(DAYS)
    model = MaxEntClassifier().fit(table[["joined"]], table["label"])
    written = ["2020-03-01", "2021-12-01T23:30:00+02:00", "2023-09-01 08:00", ""]
    rows = pd.DataFrame({"joined": written, "other": 1})
    assert model.model_.predict(rows).labels.tolist()[:3] == ["0", "1", "0"]
    assert_agrees(by_python(model.model_, rows), model.model_.predict(rows, reasons=REASONS))


LAYOUTS = (
    *("%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d.%m.%y", "%m-%d-%Y", "%Y/%m/%d", "%Y.%m.%d"),
    *("%b %d, %Y", "%B %d, %Y", "%d %B %Y", "%d-%b-%y", "%d%b%Y", "%A, %d %B %Y", "%Y年%m月%d日"),
)
CLOCKS = (
    *(" %H:%M:%S", " %I:%M:%S %p", " %H:%M:%S+00", " %H:%M:%S UTC", " %H:%M:%S.%f +0000"),
    *(", %H:%M:%S", "T%H:%M:%SZ", " at %I:%M:%S%p"),
)
MOMENTS = DAYS + pd.to_timedelta(np.arange(300) * 1013 % 86400, "s")


def years(moments):
    return 1970 + (moments - pd.Timestamp(0)).dt.total_seconds() / (365.2425 * 86400)


def joined(written, **options):
    return read(signups(written).to_csv(index=False), **options).inputs["joined"].to_numpy()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_dates_in_any_layout_are_the_same_numbers(layout):
    np.testing.assert_array_equal(joined(DAYS.dt.strftime(layout)), years(DAYS))


@pytest.mark.parametrize(
    "layout",
    [
        *(day + clock for day, clock in zip(("%Y-%m-%d", "%m/%d/%Y") * 4, CLOCKS, strict=True)),
        "%a %b %d %H:%M:%S +0000 %Y",
        "%a, %d %b %Y %H:%M:%S GMT",
    ],
)
def test_a_date_may_have_a_time(layout):
    unpadded = MOMENTS.dt.strftime(layout).str.replace(r" 0(\d:)", r" \1", regex=True)
    np.testing.assert_array_equal(joined(unpadded), years(MOMENTS))


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2024-08", "2024-08-01"),
        ("08/2024", "2024-08-01"),
        ("Sept 2024", "2024-09-01"),
        ("March 3rd, 1850", "1850-03-03"),
        ("2024-03-01T00:30:00+05:30", "2024-02-29 19:00"),
        ("2024-03-01 12:05 am -08", "2024-03-01 08:05"),
    ],
)
def test_one_date_is_parsed_and_shown(written, meant):
    reading = Reading("date")
    assert reading.parse(written) == pytest.approx(
        years(pd.Series([pd.Timestamp(meant)]))[0], 1e-14
    )
    assert reading.show(reading.parse(written)) == meant


def test_the_order_is_asked_for_only_if_every_date_reads_both_ways():
    early = DAYS.where(DAYS.dt.day <= 12, DAYS[0])
    written = early.dt.strftime("%d/%m/%Y")
    with pytest.raises(InputError, match="--date-order dmy, --date-order mdy"):
        joined(written)
    np.testing.assert_array_equal(joined(written, date_order="dmy"), years(early))
    np.testing.assert_array_equal(
        joined(written.mask(DAYS.index == 0, "13/01/2020"))[1:], years(early)[1:]
    )
    with pytest.raises(InputError, match=r'"01/31/2020" in row 2.*day first'):
        joined(DAYS.dt.strftime("%d/%m/%Y").mask(DAYS.index == 0, "01/31/2020"))


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet"])
def test_times_and_durations_are_hours(name):
    since_midnight = MOMENTS - DAYS
    table = signups(MOMENTS.dt.time)
    if name == "a.parquet":
        table["lasted"] = 3 * since_midnight
    data = read(formats.TABLES[name](table), name)
    hours = since_midnight.dt.total_seconds() / 3600
    np.testing.assert_allclose(data.inputs["joined"], hours)
    np.testing.assert_allclose(data.inputs.get("lasted", 3 * hours), 3 * hours)
    assert data.readings["joined"].show(21.5) == "21:30"


@pytest.mark.parametrize("layout", ["{}.{}.10", "{}-{}", "10.0.{}.{}", "20{:02}-{}4"])
def test_versions_ranges_and_seasons_are_no_dates(layout):
    written = [layout.format(n % 9 + 1, n % 4 + 2) for n in range(300)]
    assert read(signups(written).to_csv(index=False)).roles["joined"] == "category"


@pytest.mark.parametrize(
    ("cells", "stray"), [(DAYS.astype(str), "2021-02-30"), (DAYS.dt.day.astype(str), "2021-02-03")]
)
def test_an_impossible_date_and_a_date_among_numbers_are_errors(cells, stray):
    with pytest.raises(InputError, match=f'"{stray}" in row 7'):
        read(signups(cells.mask(cells.index == 5, stray)).to_csv(index=False))
