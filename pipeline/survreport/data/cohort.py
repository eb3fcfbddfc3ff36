"""The analysed rows, coded and checked: all that the stages see of the data."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.results.description import DataNote, Exclusion, VariableInfo
from survreport.results.saved_model import SavedModel


@dataclass(frozen=True, eq=False)
class SampledClusters:
    """The stratum of each cluster of a survey, by its number. Those with no analysed row are there too."""

    strata: Ints


@dataclass(frozen=True, eq=False)
class Cohort:
    """Rows are sorted by time, events first, then by their content, so no result depends on the file's order.

    Times that differ only by rounding error are already one time.
    """

    time: Floats
    # 0 is censored, 1 the event of interest, and 2 onwards the competing causes; `causes` names them from 1.
    cause: Ints
    # A factor's value is its level's position, and any other is in the file's own unit. Missing is NaN.
    values: dict[str, Floats]
    variables: dict[str, VariableInfo]
    # Rows of one subject share a number. Without `data.id` each row is a subject.
    subject: Ints
    # Where each row stands in its source.
    line: Ints
    # The treatment or exposure, if there is one.
    focus: str | None = None
    entry: Floats | None = None
    # Set by `cluster` or `survey`; or to the subject, where events recur or rows have weights.
    cluster: Ints | None = None
    frailty: Ints | None = None
    # Sampling or inverse-probability weights, scaled to a mean of one in the analysed rows.
    weights: Floats | None = None
    # The same as the file has them, which other rows cannot change. Only the trail reads these.
    given_weights: Floats | None = None
    survey: SampledClusters | None = None
    # For a censored row, its position in `censoring_reasons`; otherwise -1.
    censoring_reason: Ints | None = None
    # The component of `first_of` that came first, or a position in `event_kinds`. It counts only where not censored.
    component: Ints | None = None
    # The state held during each row and the one after it: 0 is the initial state, then the declared ones in order.
    state_before: Ints | None = None
    state_after: Ints | None = None
    # In a monitored trial with dates: the day, since 1970, on which the row's follow-up ends.
    end_day: Floats | None = None
    # The measurement behind a grouped exposure, for the main table's trend and curve.
    ungrouped: dict[str, Floats] = field(default_factory=dict)
    causes: tuple[str, ...] = ("Event",)
    censoring_reasons: tuple[str, ...] = ()
    # What an ADaM file calls its events.
    event_kinds: tuple[str, ...] = ()
    # Each factor with levels that were numbered because they may identify, as the data has it. For private/ alone.
    withheld: dict[str, VariableInfo] = field(default_factory=dict, repr=False)
    rows_read: int = 0
    exclusions: tuple[Exclusion, ...] = ()
    notes: tuple[DataNote, ...] = ()
    # A model from elsewhere that these rows are to validate. Its variables are coded as it codes them.
    published: SavedModel | None = field(default=None, repr=False)
    # Whether the run also saves curves of other subjects, or of other groups, with which these could be joined.
    is_beside_another: bool = False

    def __len__(self) -> int:
        return len(self.time)

    @cached_property
    def event(self) -> Flags:
        return self.cause == 1

    @cached_property
    def subjects(self) -> int:
        return int(np.count_nonzero(np.bincount(self.subject)))

    def subjects_in(self, rows: Flags) -> int:
        return int(np.count_nonzero(np.bincount(self.subject[rows])))

    @property
    def person_time(self) -> float:
        return float(self.time.sum() - (0 if self.entry is None else self.entry.sum()))

    @property
    def rate(self) -> float:
        """Events for each unit of time at risk, both weighted if the rows are."""
        events, time = float(np.count_nonzero(self.event)), self.person_time
        if self.weights is not None:
            events = float(self.weights @ self.event)
            time = float(self.weights @ (self.time if self.entry is None else self.time - self.entry))
        return events / time if time else np.nan

    def weights_of(self, rows: Flags | Ints) -> Floats | None:
        return None if self.weights is None else self.weights[rows]

    @property
    def has_competing(self) -> bool:
        return len(self.causes) > 1

    def known(self, names: Iterable[str]) -> Flags:
        """Which rows have a value for every one of these variables."""
        complete = np.ones(len(self), dtype=bool)
        for name in names:
            complete &= ~np.isnan(self.values[name])
        return complete

    def take(self, rows: Flags | Ints) -> "Cohort":
        """These rows. The order holds as long as positions do not descend."""
        if rows.dtype == bool:
            if rows.all():
                return self
            rows = np.flatnonzero(rows)
        held = {each.name: getattr(self, each.name) for each in fields(self)}
        taken: dict[str, Any] = {name: value[rows] for name, value in held.items() if isinstance(value, np.ndarray)}
        for columns in ("values", "ungrouped"):
            taken[columns] = {name: value[rows] for name, value in held[columns].items()}
        return replace(self, **taken)

    def strata(self, names: Iterable[str]) -> Ints | None:
        """One number, from 0 without gaps, for each combination of these factors. All must be known."""
        combined = None
        for name in names:
            codes = self.values[name].astype(np.intp)
            if combined is not None:
                codes += combined * len(self.variables[name].levels)
            combined = (np.cumsum(np.bincount(codes) > 0) - 1)[codes]
        return combined


def match_strata(factors: Iterable[VariableInfo], seen: Mapping[str, Floats], asked: Mapping[str, Floats]) -> Ints:
    """For each `asked` row, the number that `Cohort.strata` gives its combination in the `seen` rows; else -1."""
    sizes = {factor.name: len(factor.levels) for factor in factors}
    known, wanted = (
        np.ravel_multi_index([values[name].astype(np.intp) for name in sizes], list(sizes.values()))
        for values in (seen, asked)
    )
    known = np.unique(known)
    found = np.minimum(np.searchsorted(known, wanted), len(known) - 1)
    return np.where(known[found] == wanted, found, -1)
