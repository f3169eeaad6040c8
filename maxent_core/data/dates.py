"""Dates written year first are numbers: years with a fraction, so that their axes read well."""

import pandas as pd

from maxent_core.base.arrays import Floats

YEAR_FIRST = r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?"
SECONDS_A_YEAR = 365.2425 * 86400
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_OTHERWISE = (
    rf"(\d\d?[./-]\d\d?[./-](\d\d){{1,2}}|\d{{4}}[./-]\d\d?[./-]\d\d?"
    rf"|{_MONTH} \d\d?,? \d{{4}}|\d\d?[ -]{_MONTH}[ -](\d\d){{1,2}})(,? \d\d?:\d\d.*)?"
)
_SAMPLE_ROWS = 1000


def _mostly(values: pd.Series, pattern: str) -> bool:
    sample = values.iloc[:: len(values) // _SAMPLE_ROWS + 1]
    return sample.str.strip().str.fullmatch(pattern).sum() > len(sample) / 2


def are_dates(values: pd.Series) -> bool:
    """Of a column's filled cells. One date among numbers is a spreadsheet's accident."""
    return _mostly(values, YEAR_FIRST)


def are_other_dates(values: pd.Series) -> bool:
    """Such as 02/05/2024, whose day and month another file may have the other way round."""
    return _mostly(values, _OTHERWISE)


def as_years(cells: pd.Series) -> Floats:
    """NaN for what is no date. A time without a zone counts as UTC."""
    cells = cells.str.strip()
    written = cells.where(cells.str.fullmatch(YEAR_FIRST))
    times = pd.to_datetime(written, format="ISO8601", utc=True, errors="coerce").dt.as_unit("us")
    seconds = (times - pd.Timestamp(0, tz="UTC").as_unit("us")).dt.total_seconds()
    return 1970 + seconds.to_numpy(float) / SECONDS_A_YEAR
