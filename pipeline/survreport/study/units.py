"""Units of time, and round times within a span."""

import math
import re
from typing import Literal

TimeUnit = Literal["minutes", "hours", "days", "weeks", "months", "years"]
DAYS_IN: dict[TimeUnit, float] = {
    "minutes": 1 / 1440,
    "hours": 1 / 24,
    "days": 1.0,
    "weeks": 7.0,
    "months": 30.4375,
    "years": 365.25,
}
# Each may also end in s. A lone m could be minutes or months, so it is neither.
_SPELLINGS: dict[TimeUnit, str] = {
    "minutes": "min|minute",
    "hours": "h|hr|hour",
    "days": "d|dy|day",
    "weeks": "w|wk|week",
    "months": "mo|mon|mth|month",
    "years": "y|yr|year",
}


def unit_named(word: str) -> TimeUnit | None:
    word = word.strip().lower()
    return next((unit for unit, spellings in _SPELLINGS.items() if re.fullmatch(f"({spellings})s?", word)), None)


def converted(time: float, unit: TimeUnit, to: TimeUnit) -> float:
    """Rounded, so that 36 months is 3 years to the last digit."""
    return float(f"{time * DAYS_IN[unit] / DAYS_IN[to]:.14g}")


def in_words(time: float, unit: TimeUnit) -> str:
    """`182.625 days (6 months)`: with the greatest unit of which it is a whole number, or else one that suits it."""

    def said(number: float, of: TimeUnit) -> str:
        return f"{number:.7g} {of.removesuffix('s') if number == 1 else of}"

    greater = [each for each in reversed(DAYS_IN) if DAYS_IN[each] > DAYS_IN[unit]]
    others = {each: converted(time, unit, each) for each in greater}
    whole = (each for each, number in others.items() if number >= 1 and number % 1 == 0)
    other = next(whole, None) or next((each for each, number in others.items() if round(number, 1) >= 1), None)
    return said(time, unit) + (f" ({said(round(others[other], 1), other)})" if other else "")


def unit_for_span(span: float, unit: TimeUnit) -> TimeUnit:
    """The unit in which a span of follow-up, given in `unit`, reads best."""
    days = span * DAYS_IN[unit]
    if days > 4 * DAYS_IN["years"]:
        return "years"
    if days > DAYS_IN["years"]:
        return "months"
    if DAYS_IN[unit] < 1 and days < 7:
        return unit if span <= 240 else "hours"
    return "days" if days < 60 or DAYS_IN[unit] < 1 else unit


def round_times(first: float, last: float, unit: TimeUnit, shown: TimeUnit, most: int) -> tuple[float, ...]:
    """At most `most` equal steps within [first, last], given in `unit`, that are round numbers in `shown`."""
    if last <= first:
        return (first,)
    per_shown = DAYS_IN[shown] / DAYS_IN[unit]
    least = (last - first) / per_shown / most
    decade = 10.0 ** math.floor(math.log10(least))
    steps = [decade * multiple for multiple in (1, 2, 5, 10)]
    if shown == "months" and 1 < least <= 24:
        steps = [2, 3, 6, 12, 24]
    step = per_shown * next(step for step in steps if step >= least)
    return tuple(float(f"{i * step:.12g}") for i in range(math.ceil(first / step), math.floor(last / step) + 1))
