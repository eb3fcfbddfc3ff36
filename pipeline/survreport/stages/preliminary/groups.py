"""The groups that a variable divides the cohort into, and each group's curves."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.data.cohort import Cohort
from survreport.modelling.subjects import Subjects
from survreport.modelling.units import as_sampled
from survreport.results import At, Design, Key, ModelName
from survreport.stats.curves.incidence import Incidence
from survreport.stats.curves.kaplan_meier import (
    ROUNDING_ERROR,
    Curve,
    count_limits,
    limits,
    product_limit,
    summed_hazard,
)
from survreport.stats.curves.steps import Steps
from survreport.stats.units import Units
from survreport.study import Study


@dataclass(frozen=True, eq=False)
class Grouping:
    """`code` is each row's position in `levels`, or their number where the variable is missing.

    A continuous variable has up to four levels, each closed on the right by one of its quartiles, `cuts`.
    """

    term: str
    levels: tuple[str, ...]
    code: Ints
    cuts: tuple[float, ...] = ()

    @classmethod
    def everyone(cls, cohort: Cohort) -> "Grouping":
        return cls("", ("",), np.zeros(len(cohort), np.intp))

    @classmethod
    def by(cls, term: str, subjects: Subjects) -> "Grouping":
        values, variable = subjects.cohort.values[term], subjects.cohort.variables[term]
        missing = np.isnan(values)
        if variable.is_factor:
            return cls(term, tuple(variable.levels), np.where(missing, len(variable.levels), values).astype(np.intp))
        at_outset = values[subjects.first_rows]
        known = np.sort(at_outset[~np.isnan(at_outset)])
        quartiles = np.unique(np.quantile(known, [0.25, 0.5, 0.75])) if len(known) else ()
        cuts = tuple(float(cut) for cut in quartiles if (values > cut).any())
        code = missing * (len(cuts) + 1)
        for cut in cuts:
            code += values > cut
        return cls(term, tuple(f"q{i + 1}" for i in range(len(cuts) + 1)), code, cuts)

    def groups(self, subjects: Subjects, study: Study, design: Design) -> Iterator["Group"]:
        """The groups that have rows."""
        spells = subjects.spells({self.term: self.code.astype(float)})
        outcome = replace(spells, values={})
        for position, level in enumerate(self.levels):
            if len(rows := np.flatnonzero(spells.values[self.term] == position)):
                yield Group(self.term, level, outcome.take(rows), study, design)


@dataclass(frozen=True, eq=False)
class Group:
    """The follow-up of one level of a variable, or of the whole sample."""

    term: str
    level: str
    rows: Cohort
    study: Study
    design: Design

    def key(self, analysis: str, at: At = "", model: ModelName = "") -> Key:
        return Key(analysis, model, self.term, self.level, at)

    @property
    def kind(self) -> str:
        """The curve that describes this outcome truly; it names the analysis in results."""
        return self.design.curve

    @property
    def in_detail(self) -> bool:
        """Whether single subjects' times may be shown: in the whole sample, and by treatment or exposure."""
        return self.term in ("", self.study.focus)

    @property
    def last(self) -> float:
        return float(self.rows.time[-1])

    @property
    def clusters(self) -> Units | None:
        return as_sampled(self.rows, self.rows.cluster)

    @property
    def independent(self) -> Units:
        """The units that are independent of each other."""
        return self.rows.subject if self.clusters is None else self.clusters

    @cached_property
    def steps(self) -> Steps:
        return Steps.of(self.rows.time, self.rows.cause > 0, self.rows.entry, self.rows.weights)

    def incidence(self, cause: int = 1) -> Incidence:
        ends = self.rows.cause > (1 if self.design.recurrent else 0)
        return Incidence(self.steps, self.rows.cause == cause, ends)

    @cached_property
    def curve(self) -> Curve:
        if self.kind == "km":
            return product_limit(self.steps, self.rows.event, self.last, self.clusters)
        return self.incidence().curve(self.last, self.independent)

    @cached_property
    def competing_curves(self) -> dict[int, Curve]:
        causes = range(2, len(self.rows.causes) + 1)
        return {cause: self.incidence(cause).curve(self.last, self.independent) for cause in causes}

    @cached_property
    def cumulative_hazard(self) -> Curve:
        return summed_hazard(self.steps, self.rows.event, self.last, self.clusters)

    def limits(self, estimate: Floats, se: Floats) -> tuple[Floats, Floats]:
        settings = self.study.settings
        if self.kind == "mean_count":
            return count_limits(estimate, se, settings.confidence)
        return limits(estimate, se, settings.km_interval, settings.confidence)

    def reaches(self, time: float) -> bool:
        """Whether the curve is known at this time: within follow-up, or because nobody is left to have the event."""
        return time <= self.last or self.incidence().free[-1] < ROUNDING_ERROR

    def all_had_the_event(self, time: float) -> bool:
        """Whether survival has reached zero, or the incidence one. The standard error then says nothing."""
        risk = self.incidence().total((self.steps.time <= time).astype(float))
        return self.kind != "mean_count" and risk > 1 - ROUNDING_ERROR

    def at_risk(self, times: Floats, origin: float) -> Ints:
        """Those with entry < t <= time. At the origin of the time axis, those who enter then count too."""
        remaining = len(self.rows) - np.searchsorted(self.rows.time, times)
        if self.rows.entry is None:
            return remaining
        entered_before = np.where(times == origin, np.nextafter(origin, np.inf), times)
        entered = np.searchsorted(np.sort(self.rows.entry), entered_before)
        return remaining - (len(self.rows) - entered)
