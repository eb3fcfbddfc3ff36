"""The kinds of number, and the groups of statistics that many analyses share."""

from dataclasses import dataclass, replace
from enum import StrEnum


class Kind(StrEnum):
    """What a number is, which decides how it is shown. The examples are as render/numbers.py shows them."""

    COUNT = "count"  # 1,204
    FLAG = "flag"  # yes
    P = "p"  # 0.049, <0.001
    RATIO = "ratio"  # 1.06
    PROPORTION = "proportion"  # 12.6%
    CHANGE = "change"  # 12.6%, which may pass 100%
    POINTS = "points"  # 12.6, a difference of percentages
    INDEX = "index"  # 0.712
    STATISTIC = "statistic"  # 3.84
    COEFFICIENT = "coefficient"  # 0.057
    FIT = "fit"  # −1,204.6
    NUMBER = "number"  # three figures
    PRECISE = "precise"  # six figures, for an equation
    DISCREPANCY = "discrepancy"  # 0.00412, <0.001
    TIME = "time"  # in the shown unit
    DATE = "date"  # 2027-03-01, from a number of days since 1970
    RATE = "rate"  # per 100 of the shown unit
    MEASURE = "measure"  # a value of the key's variable
    HEIGHT = "height"  # of the design's curve: a proportion, or a mean count of events
    HEIGHT_DIFFERENCE = "height_difference"
    LEAD = "lead"  # page one's estimate: a ratio or, where the declared test is of restricted means, a time


@dataclass(frozen=True)
class Statistic:
    kind: Kind
    # The value that means no effect.
    null: float | None = None
    is_limit: bool = False
    # Whether it can be one subject's own value, such as a longest time.
    one_subject: bool = False
    # For a threshold: the statistics that are compared with it.
    judges: tuple[str, ...] = ()


Statistics = dict[str, Statistic]

COUNT, FLAG, P = Statistic(Kind.COUNT), Statistic(Kind.FLAG), Statistic(Kind.P)
PROPORTION, CHANGE, POINTS = Statistic(Kind.PROPORTION), Statistic(Kind.CHANGE), Statistic(Kind.POINTS, null=0)
RATIO, COEFFICIENT = Statistic(Kind.RATIO, null=1), Statistic(Kind.COEFFICIENT, null=0)
INDEX, STATISTIC, FIT = Statistic(Kind.INDEX), Statistic(Kind.STATISTIC), Statistic(Kind.FIT)
NUMBER, PRECISE, DISCREPANCY = Statistic(Kind.NUMBER), Statistic(Kind.PRECISE), Statistic(Kind.DISCREPANCY)
TIME, TIME_DIFFERENCE, RATE = Statistic(Kind.TIME), Statistic(Kind.TIME, null=0), Statistic(Kind.RATE)
MEASURE, HEIGHT = Statistic(Kind.MEASURE), Statistic(Kind.HEIGHT)
HEIGHT_DIFFERENCE = Statistic(Kind.HEIGHT_DIFFERENCE, null=0)
LEAD, DATE = Statistic(Kind.LEAD, null=1), Statistic(Kind.DATE)


def each(statistic: Statistic, names: str) -> Statistics:
    return dict.fromkeys(names.split(), statistic)


def of_one_subject(statistic: Statistic) -> Statistic:
    return replace(statistic, one_subject=True)


def limits(statistic: Statistic, prefix: str = "") -> Statistics:
    return each(replace(statistic, is_limit=True), f"{prefix}lower {prefix}upper")


def with_limits(name: str, statistic: Statistic) -> Statistics:
    """An estimate whose limits bear its name, as `median_lower` does."""
    return {name: statistic} | limits(statistic, f"{name}_")


def estimate(name: str, statistic: Statistic) -> Statistics:
    """The one estimate of a record, with `se`, `lower` and `upper`."""
    return {name: statistic, "se": Statistic(statistic.kind)} | limits(statistic)


def threshold(statistic: Statistic, judged: str, name: str = "threshold") -> Statistics:
    """Some statistics, and the `threshold` that they are compared with."""
    return each(statistic, judged) | {name: Statistic(statistic.kind, judges=tuple(judged.split()))}


def difference(statistic: Statistic) -> Statistics:
    """Any record of one may be pooled over imputations, and then gives the fractions of missing information."""
    pooled = each(PROPORTION, "missing_information difference_missing_information")
    return with_limits("difference", statistic) | {"difference_se": Statistic(statistic.kind)} | VERDICT | pooled


VERDICT = threshold(P, "p p_adjusted") | each(FLAG, "significant failed")
TEST = {"chisq": STATISTIC, "df": COUNT} | VERDICT
COUNTS = each(COUNT, "n subjects events")
# A log ratio and the ratio itself, with the counts of its level.
RATIOS = each(COEFFICIENT, "coef se") | each(RATIO, "hr time_ratio") | limits(RATIO) | VERDICT | COUNTS
RATIOS |= {"reference": FLAG, "missing_information": PROPORTION}
