"""What a stage returns: numbers, decisions, findings and the terms of its models."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, SupportsFloat

from survreport.results.keys import Key, ModelName
from survreport.study.terms import Term, Terms

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class NotEstimable(StrEnum):
    """Why there is no number. The templates hold the words for each reason."""

    UNDEFINED = "undefined"
    NO_ROWS = "no_rows"
    NO_EVENTS = "no_events"
    NONE_CENSORED = "none_censored"
    ONE_GROUP = "one_group"
    NOT_REACHED = "not_reached"
    PAST_FOLLOW_UP = "past_follow_up"
    CURVE_AT_ZERO = "curve_at_zero"
    INFINITE = "infinite"
    ALIASED = "aliased"
    NOT_CONVERGED = "not_converged"
    FEW_SUBJECTS = "few_subjects"
    FOLLOW_UP = "follow_up"
    NO_VERDICT = "no_verdict"
    NEVER_TURNS = "never_turns"
    TOO_FEW_EVENTS = "too_few_events"
    # In a release alone: a count up to the threshold; a number that rests on one; a time after a curve was stopped;
    # and a number of a kind that is never released.
    SMALL_COUNT = "small_count"
    HIDDEN = "hidden"
    CURVE_STOPPED = "curve_stopped"
    WITHHELD = "withheld"


NOT_RELEASED = (NotEstimable.SMALL_COUNT, NotEstimable.HIDDEN, NotEstimable.CURVE_STOPPED, NotEstimable.WITHHELD)
Value = float | NotEstimable


@dataclass(frozen=True)
class Numbers:
    """The statistics that share one key. Yes and no are 1 and 0."""

    key: Key
    values: dict[str, Value]


def numbers(
    key: Key, values: Mapping[str, SupportsFloat | NotEstimable], why: NotEstimable = NotEstimable.UNDEFINED
) -> Numbers:
    """Record statistics; any that is not finite is not estimable, for the reason `why`."""

    def as_value(value: SupportsFloat | NotEstimable) -> Value:
        if isinstance(value, NotEstimable):
            return value
        return float(value) if math.isfinite(value) else why

    return Numbers(key, {name: as_value(value) for name, value in values.items()})


def known(values: Mapping[str, Value], statistic: str) -> float:
    """NaN where it was not recorded, or is not estimable."""
    value = values.get(statistic)
    return value if isinstance(value, float) else math.nan


@dataclass(frozen=True)
class Decision:
    """One rule applied to one term. The numbers under `evidence` hold the test and its `threshold`."""

    rule: str
    term: Term
    outcome: str
    evidence: Key


@dataclass(frozen=True)
class Finding:
    """A failed check, which page one must show, or a caveat, which its section shows."""

    check: str
    evidence: Key
    terms: Terms = ()
    failed: bool = True


@dataclass(frozen=True)
class ModelTerms:
    """Enough to fit a named model again: its terms and strata, on the rows where all of `known` are known."""

    name: ModelName
    terms: Terms
    strata: tuple[str, ...]
    known: tuple[str, ...]


@dataclass(frozen=True)
class PerRow:
    """Values for each row of the cohort, such as residuals. They are stored under private/ alone."""

    name: str
    columns: "dict[str, NDArray[np.float32]]"
