"""Dates are years with a fraction, and times are hours, so that their axes read well."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache

SECONDS_A_YEAR = 365.2425 * 86400
# A year of two digits is the latest that it can be, up to this one unless another is named.
LAST_YEAR = 2068
_EPOCH = datetime(1970, 1, 1)
_CLOCK = re.compile(
    r"(?:^|T|,? +(?:at )?)(?P<hour>\d{1,7}):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d)(?:[.,](?P<fraction>\d+))?)?(?: ?(?P<half>[AaPp])\.?[Mm]\b\.?)?"
    r"(?: ?(?:Z|[A-Z]{1,3}T|UTC))?"
    r"(?: ?(?P<sign>[+-])(?P<zone_hour>[01]?\d):?(?P<zone_minute>[0-5]\d)?(?: [A-Z]{3,4})?)?"
    r"(?= |$)"
)
_WEEKDAY_OR_ORDINAL = re.compile(
    r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? |(?<=\d)(st|nd|rd|th)\b"
)
_MONTH = (
    "(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?)\.?"
)
_RECENT = r"(1[89]|2[01])\d\d"
# How a day is written, and the layout of its parts with the day first and with the month first.
_DAY_LAYOUTS = (
    (r"\d{4}([-/.]) ?\d\d?\1 ?\d\d?\.?|\d{4}年\d\d?月\d\d?日", "%Y %m %d", "%Y %m %d"),
    (r"\d\d?([-/.]) ?\d\d?\1 ?\d{4}", "%d %m %Y", "%m %d %Y"),
    # 1.2.10 is a version.
    (r"\d\d?([-/])\d\d?\1\d\d|\d\d\.\d\d\.\d\d", "%d %m %y", "%m %d %y"),
    (rf"{_RECENT}([-/]\d\d?|年\d\d?月)", "%Y %m", "%Y %m"),
    (rf"\d\d?[-/]{_RECENT}", "%m %Y", "%m %Y"),
    (rf"{_MONTH}[ -]\d\d?,?[ -]\d{{4}}", "%b %d %Y", "%b %d %Y"),
    (rf"\d\d?\.?[ /-]?{_MONTH},?[ /-]?\d{{4}}", "%d %b %Y", "%d %b %Y"),
    (rf"\d\d?[ /-]?{_MONTH}[ /-]?\d\d", "%d %b %y", "%d %b %y"),
    (rf"\d{{4}}[ /-]{_MONTH}[ /-]\d\d?", "%Y %b %d", "%Y %b %d"),
    (rf"{_MONTH},?[ -]\d{{4}}", "%b %Y", "%b %Y"),
)


def written_date(text: str, last_year: int = LAST_YEAR) -> dict[str, float]:
    """The date under each order that fits, "dmy" or "mdy". Without an offset, a time is UTC."""
    if len(text) > 80:
        return {}
    time = timedelta()
    if clock := _CLOCK.search(text):
        text, time = text[: clock.start()] + text[clock.end() :], _since_midnight(clock)
    if clock and int(clock["hour"]) > 24:
        return {}
    days = _days(text, last_year).items()
    return {order: 1970 + (day + time).total_seconds() / SECONDS_A_YEAR for order, day in days}


def written_time(text: str) -> float | None:
    """A time of day, or a duration such as 36:30:00 or -0:45."""
    if not (clock := _CLOCK.fullmatch(text.removeprefix("-"))):
        return None
    hours = _since_midnight(clock).total_seconds() / 3600
    return hours % 24 if clock["sign"] else -hours if text[0] == "-" else hours


def date_text(years: float) -> str:
    seconds = round((min(max(years, 2), 9998) - 1970) * SECONDS_A_YEAR)
    moment = _EPOCH + timedelta(seconds=seconds)
    return moment.isoformat(" ").removesuffix(":00").removesuffix(" 00:00")


def time_text(hours: float) -> str:
    minutes, seconds = divmod(round(abs(hours) * 3600), 60)
    sign = "-" if hours < 0 else ""
    return f"{sign}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}".removesuffix(":00")


def _since_midnight(clock: re.Match[str]) -> timedelta:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] in "Pp" else 0)
    offset = 60 * int(clock["zone_hour"] or 0) + int(clock["zone_minute"] or 0)
    minutes = 60 * hour + int(clock["minute"]) + (offset if clock["sign"] == "-" else -offset)
    microseconds = int((clock["fraction"] or "")[:6].ljust(6, "0"))
    return timedelta(0, 60 * minutes + int(clock["second"] or 0), microseconds)


@lru_cache(maxsize=1 << 16)
def _days(text: str, last_year: int) -> dict[str, timedelta]:
    """The time since 1970 began, under each order that fits."""
    text = _WEEKDAY_OR_ORDINAL.sub("", " ".join(text.lower().split()))
    layouts = next((row[1:] for row in _DAY_LAYOUTS if re.fullmatch(row[0], text)), None)
    if layouts is None:
        return {}
    parts = " ".join(re.findall(r"\d+|(?<![a-z])[a-z]{3}", text))
    days = {}
    for order, layout in (("dmy", layouts[0]), ("mdy", layouts[1])):
        with suppress(ValueError):
            day = datetime.strptime(parts, layout)
            if "%y" in layout:
                day = day.replace(year=last_year - (last_year - day.year) % 100)
            days[order] = day - _EPOCH
    return days
