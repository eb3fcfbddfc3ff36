"""The one place where numbers are rounded. A statistic's declared kind decides how."""

import math
from collections.abc import Mapping
from datetime import date, timedelta

from survreport.render.words import words
from survreport.results import Key, NotEstimable, Results, Value
from survreport.results.declared import declared
from survreport.results.declared.kinds import Kind
from survreport.results.description import HIDDEN_ROWS
from survreport.study.terms import Term
from survreport.study.units import DAYS_IN

MINUS = "−"
DECIMALS = {
    "count": 0,
    "fit": 1,
    "proportion": 1,
    "change": 1,
    "points": 1,
    "statistic": 2,
    "mean_count": 2,
    "index": 3,
    "coefficient": 3,
}
PERCENTAGES = ("proportion", "change")
MOST_DECIMALS = 12
# A record has at most one of these.
THRESHOLDS = ("threshold", "most_gap", "boundary")
FIRST_DAY = date(1970, 1, 1)


class Formatter:
    def __init__(self, results: Results) -> None:
        self.numbers = results.by_key
        self.counts_events = results.design.recurrent
        self.leads_with_means = results.answer.test == "rmst"
        digits = results.study.report.digits
        self.decimals = {"ratio": digits.ratio, "p": digits.p, "time": digits.time}
        self.decimals |= dict.fromkeys((*PERCENTAGES, "points"), digits.percent)
        self.released, self.threshold = results.released, results.study.disclosure.threshold
        self.alpha = results.study.settings.alpha
        self.shown_per_unit = DAYS_IN[results.study.outcome.unit] / DAYS_IN[results.description.shown_unit]

    def display(self, key: Key, statistic: str, record: Mapping[str, Value]) -> str:
        """The text of one number, with enough digits to fall on the same side of its threshold as the number."""
        value = record[statistic]
        if isinstance(value, NotEstimable):
            return self.absent(value)
        declaration, kind = declared(key.analysis, statistic), self.kind_of(key.analysis, statistic)
        if self.released and kind in (Kind.MEASURE, Kind.TIME) and _is_round(shown := value * self.factor(kind), kind):
            # It was made coarse, and further zeros would claim otherwise.
            return _signed(f"{shown:z,.4g}" if abs(shown) < 1000 else f"{shown:z{',' * (kind == Kind.TIME)}.0f}")
        if kind == Kind.MEASURE:
            return self._measure(value, key.term)
        if statistic in THRESHOLDS:
            if value == round(value, 6):
                return plain(100 * value) + "%" if kind in PERCENTAGES else plain(value)
            judged = next((record[name] for name in declaration.judges if name in record), None)
            return self.show(value, kind, judged if isinstance(judged, float) else None)
        for name in THRESHOLDS:
            if isinstance(threshold := record.get(name), float) and statistic in declared(key.analysis, name).judges:
                return self.show(value, kind, math.copysign(threshold, value))
        if kind == Kind.P:
            return self.show(value, kind, self.alpha)
        null = 0.0 if declaration.kind == Kind.LEAD and self.leads_with_means else declaration.null or 0.0
        if isinstance(margin := record.get("margin"), float) and abs(value - margin) < abs(value - null):
            null = margin
        # A limit that is all but zero would take many digits to tell from it, and has no null to be told from.
        is_negligible = kind == Kind.PROPORTION and declaration.null is None and value < 5e-5
        boundary = null if declaration.is_limit and not is_negligible else None
        if self.counts_events and kind == Kind.NUMBER and (declaration.kind != kind or key.analysis == "mean_count"):
            return rounded(value, "mean_count", boundary)
        lower, upper = record.get("lower"), record.get("upper")
        if isinstance(lower, float) and isinstance(upper, float):
            # A narrow interval needs more decimals, or it would seem to have no width.
            decimals = _decimals_for((upper - lower) * self.factor(kind), 1)
            if kind == Kind.RATIO:
                return rounded(value, kind, boundary, decimals, self.decimals[kind])
            if kind == Kind.TIME and declaration.kind == kind and statistic in ("rmst", "rmtl", "lower", "upper"):
                return rounded(value * self.factor(kind), kind, None, decimals, self.decimals[kind])
        return self.show(value, kind, boundary)

    def absent(self, why: NotEstimable) -> str:
        return words()["absent"].get(why, words()["absent"]["default"]).format(threshold=self.threshold)

    def rows(self, rows: int) -> str:
        """A count of the description, which a release may have hidden."""
        return self.absent(NotEstimable.SMALL_COUNT) if rows == HIDDEN_ROWS else rounded(rows, "count")

    def kind_of(self, analysis: str, statistic: str) -> Kind:
        """The declared kind, with a curve's height resolved by the design, and page one's estimate by its test."""
        kind = declared(analysis, statistic).kind
        if kind == Kind.LEAD:
            return Kind.TIME if self.leads_with_means else Kind.RATIO
        if kind in (Kind.HEIGHT, Kind.HEIGHT_DIFFERENCE) and self.counts_events:
            return Kind.NUMBER
        return {Kind.HEIGHT: Kind.PROPORTION, Kind.HEIGHT_DIFFERENCE: Kind.POINTS}.get(kind, kind)

    def show(self, value: float, kind: str, boundary: float | None = None) -> str:
        factor = self.factor(kind)
        return rounded(value * factor, kind, boundary and boundary * factor, chosen=self.decimals.get(kind))

    def factor(self, kind: str) -> float:
        """What turns a quantity from the study's unit of time into the shown one."""
        return {"time": self.shown_per_unit, "rate": 100 / self.shown_per_unit, "points": 100}.get(kind, 1.0)

    def _measure(self, value: float, term: Term) -> str:
        """All values of one variable get the same decimals: three figures of its quartiles, and two of its spread."""
        summary = self.numbers.get(Key("baseline", term=term), {})
        known = {name: found for name, found in summary.items() if isinstance(found, float)}
        size = max(abs(known.get(name, 0)) for name in ("q25", "q75")) or abs(value)
        whole = value.is_integer() and all(known.get(name, 0.0).is_integer() for name in ("min", "q25", "q75", "max"))
        decimals = 0 if whole else max(_decimals_for(size, 3), _decimals_for(known.get("sd", 0), 2))
        # No separator in a calendar year.
        return _signed(f"{value:z{',' * (size >= 10_000)}.{decimals}f}")

    def time(self, time: float) -> str:
        """A chosen time, such as a report time, in the shown unit and without needless zeros."""
        shown = time * self.shown_per_unit
        return plain(round(shown, 1) if abs(shown) >= 0.95 else float(f"{shown:.2g}"))


def rounded(
    value: float, kind: str, boundary: float | None = None, least_decimals: int = 0, chosen: int | None = None
) -> str:
    """`chosen` are the user's decimals, which replace those that suit the number."""
    if kind == "date":
        return (FIRST_DAY + timedelta(round(value))).isoformat()
    if kind == "flag":
        return words()["flags"]["true" if value else "false"]
    least, most = (0.001, 0.99) if chosen is None else (10.0**-chosen, 1 - 10.0**-chosen)
    if kind == "p" and not least <= value <= most and (boundary is None or least <= boundary <= most):
        return f"<{plain(least)}" if value < least else f">{plain(most)}"
    if kind == "p" and boundary and 1e-10 < boundary < least and value < least:
        least = 10.0 ** math.floor(math.log10(boundary))
        if value < least:
            return f"<{plain(least)}"
        least_decimals = _decimals_for(value, 1)
    if kind == "discrepancy" and value < 0.001:
        return "<0.001"
    # A calibration slope is shown as a ratio, but can be negative.
    if kind == "ratio" and (0 <= value < 0.001 or value > 1000):
        return "<0.001" if value < 1 else ">1,000"
    scale, sign = (100.0, "%") if kind in PERCENTAGES else (1.0, "")
    value *= scale
    decimals = max(_decimals(value, kind), least_decimals) if chosen is None else chosen
    # A small result is not shown as zero, though a rounding error is.
    if (
        kind in ("ratio", "p", "time", "mean_count")
        and not round(value, decimals)
        and (kind == "p" or abs(value) >= 5e-4)
    ):
        decimals = max(decimals, _decimals_for(abs(value), 1))
    if boundary is not None:
        boundary = round(boundary * scale, MOST_DECIMALS)
        while decimals < MOST_DECIMALS and _side(round(value, decimals), boundary) != _side(value, boundary):
            decimals += 1
    return _signed(f"{value:z,.{decimals}f}") + sign


def reason(value: Value) -> str:
    """Why there is no number; empty where there is one."""
    return words()["reasons"][value] if isinstance(value, NotEstimable) else ""


def plain(value: float) -> str:
    """A number that somebody chose, such as a threshold or an axis tick, as they would write it."""
    return _signed(f"{value:z,.10f}".rstrip("0").rstrip("."))


def _is_round(value: float, kind: Kind) -> bool:
    figures = 2 if kind == Kind.TIME else 4
    return math.isclose(value, float(f"{value:.{figures}g}"), rel_tol=1e-10) and not 0 < abs(value) < 0.001


def _decimals(value: float, kind: str) -> int:
    size = abs(value)
    if kind == "p":
        return 3 if size < 0.1 else 2
    if kind == "ratio":
        return 3 if size < 0.1 else 2 if size < 10 else 1 if size < 100 else 0
    if kind == "coefficient" and 0 < size < 0.01:
        return _decimals_for(size, 2)
    if kind in DECIMALS:
        return DECIMALS[kind]
    if kind == "precise":
        return 0 if float(value).is_integer() else _decimals_for(size, 6)
    if kind == "time":
        return 0 if float(value).is_integer() else min(_decimals_for(size, 3), 2)
    return 0 if float(value).is_integer() else _decimals_for(size, 3)


def _decimals_for(size: float, figures: int) -> int:
    return max(0, figures - 1 - math.floor(math.log10(size))) if size > 10.0**-MOST_DECIMALS else 0


def _side(value: float, boundary: float) -> int:
    return (value > boundary) - (value < boundary)


def _signed(text: str) -> str:
    return text.replace("-", MINUS)
