"""Dates, in the spellings that people and programs write, as days since 1970."""

import math
import re
from datetime import datetime, timedelta

from survreport.study.codes import narrow

# The date with the day first, the date with the month first, and whether the year has only two digits.
Readings = tuple[float, float, bool]
# The day that each program numbers 0: the end of 1899, the start of 1904, or the start of 1960.
DAY_ZERO = {"excel": -25_569, "excel1900": -25_569, "excel1904": -24_107, "sas": -3_653, "stata": -3_653}
_EPOCH = datetime(1970, 1, 1)
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH = {name[:letters]: number for number, name in enumerate(_MONTHS, 1) for letters in (3, 4, None)}
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+")
_CLOCK = re.compile(
    r"(?:t|:|,?\s+)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*([ap]m)?\s*(?:z|utc|gmt|[+-]\d\d:?(?:\d\d)?)?$"
)
_PART = r"(\d{1,4}|[a-z]{3,9})(?:(?<=\d)(?:st|nd|rd|th))?"
_GAP = r"(?:[-/., ]+|(?<=\d)(?=[a-z])|(?<=[a-z])(?=\d))"
_DATE = re.compile(rf"{_PART}{_GAP}{_PART}{_GAP}{_PART}\.?", re.ASCII)
_COMPACT = re.compile(r"(19\d\d|20\d\d)(\d\d)(\d\d)", re.ASCII)
UNREAD = (math.nan, math.nan, False)


def plain_day(text: str) -> float | None:
    """A date that reads in one way only, as a study's own dates must; None for anything else."""
    *both, is_short = both_ways(text.strip())
    days = {day for day in both if not math.isnan(day)}
    return math.floor(days.pop()) if len(days) == 1 and not is_short else None


def looks_like_date(text: str, spelling: str | None = None) -> bool:
    return not all(map(math.isnan, (as_spelt(text, spelling) if spelling else both_ways(text))[:2]))


def as_spelt(text: str, spelling: str) -> Readings:
    try:
        days = _since_1970(datetime.strptime(narrow(text), spelling))
    except ValueError:
        # A spreadsheet's own date cells stand among the typed ones.
        return both_ways(text) if re.match(r"\d{4}-\d\d-\d\d", text) else UNREAD
    return days, days, "%y" in spelling


def both_ways(text: str) -> Readings:
    text, fraction = _without_clock(_WEEKDAY.sub("", narrow(text).lower()))
    parts = _COMPACT.fullmatch(text) or _DATE.fullmatch(text)
    if not parts:
        return UNREAD
    first, second, year = parts.groups()
    if first.isdigit() and len(first) == 4:
        days = _days(first, second, year) + fraction
        return days, days, False
    day_first, month_first = _days(year, second, first) + fraction, _days(year, first, second) + fraction
    if first.isalpha() or second.isalpha():
        day_first = month_first = month_first if first.isalpha() else day_first
    return day_first, month_first, len(year) == 2


def _without_clock(text: str) -> tuple[str, float]:
    """The date, and the time of day as its fraction. Times are read as the clock showed them, in any zone."""
    clock = _CLOCK.search(text)
    if not clock:
        return text, 0.0
    hour, minute, second, half = clock.groups()
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
    fraction = (hours * 3600 + int(minute) * 60 + float((second or "0").replace(",", "."))) / 86_400
    return text[: clock.start()], fraction if fraction <= 1 and int(minute) < 60 else math.nan


def _days(year: str, month: str, day: str) -> float:
    try:
        # Two digits stand for 1969 to 2068, as in R and POSIX.
        full_year = {4: int(year), 2: 1969 + (int(year) - 69) % 100}.get(len(year), 0)
        return _since_1970(datetime(full_year, _MONTH.get(month) or int(month), int(day)))
    except ValueError:
        return math.nan


def _since_1970(moment: datetime) -> float:
    return (moment.replace(tzinfo=None) - _EPOCH) / timedelta(days=1)
