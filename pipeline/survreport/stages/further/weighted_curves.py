"""The curves of two groups that weights have made alike, and their difference. The weights are taken as known."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from survreport.arrays import Flags, Floats
from survreport.data.cohort import Cohort
from survreport.modelling.absolute_risk import units_of
from survreport.modelling.subjects import origin_of
from survreport.modelling.units import as_sampled
from survreport.results import Key, NotEstimable, at_time
from survreport.stages.context import Analysis
from survreport.stages.recording.disclosure import shared_grid
from survreport.stages.recording.plotting import spread_evenly
from survreport.stages.recording.risks import Absolute, Compared, RiskCurve, over_clusters
from survreport.stats.curves.incidence import Incidence
from survreport.stats.curves.steps import Steps
from survreport.stats.inference import Influenced
from survreport.stats.units import unit_totals
from survreport.study.limits import FEWEST_SUBJECTS

BAND_POINTS = 10


@dataclass(frozen=True, eq=False)
class _Group:
    cohort: Cohort
    rows: Flags

    @cached_property
    def incidence(self) -> Incidence:
        own = self.cohort.take(self.rows)
        return Incidence(Steps.of(own.time, own.cause > 0, own.entry, own.weights), own.event, own.cause > 0)

    @cached_property
    def last(self) -> float:
        return float(self.cohort.time[self.rows][-1])

    def risk(self, time: float) -> Influenced:
        by_then, influence = (self.incidence.steps.time <= time).astype(float), np.zeros(len(self.cohort))
        influence[self.rows] = self.incidence.influence(by_then)
        units = as_sampled(self.cohort, units_of(self.cohort))
        return Influenced(self.incidence.total(by_then), unit_totals(units, influence))

    def estimate(self, time: float, reference: "_Group | None" = None) -> Absolute:
        """The risk by this time, or its difference from the reference's."""
        groups = [self, *filter(None, [reference])]
        if any(time > group.last for group in groups):
            return Absolute(None, NotEstimable.PAST_FOLLOW_UP)
        risks = [group.risk(time) for group in groups]
        value = risks[0] - risks[1] if reference else risks[0]
        found = over_clusters(value.estimate, self.cohort, self.rows | groups[-1].rows, len(groups))
        if any(np.isclose(risk.value, 1) for risk in risks):
            return found.without_error(NotEstimable.CURVE_AT_ZERO)
        return found if all(risk.value for risk in risks) else found.without_error(NotEstimable.NO_EVENTS)

    def curve(self, grid: Floats) -> RiskCurve:
        """It stops where few are left."""
        times = np.append(origin_of(self.cohort), grid[grid <= self.cohort.time[self.rows][-FEWEST_SUBJECTS:][0]])
        steps = np.searchsorted(self.incidence.steps.time, times, side="right")
        risk = np.append(0, np.cumsum(self.incidence.increments))[steps]
        return RiskCurve(
            times, risk, {time: self.estimate(time) for time in times[spread_evenly(len(times), BAND_POINTS)]}
        )


def weighted_curves(analysis: Analysis, cohort: Cohort, key: Key) -> tuple[dict[Key, Compared], dict[Key, RiskCurve]]:
    """By the levels of the key's variable. Curves keep to the shared grid, for a step's height would tell a weight."""
    codes, grid = cohort.variables[key.variable].levels, shared_grid(analysis.cohort)
    groups = {code: _Group(cohort, cohort.values[key.variable] == i) for i, code in enumerate(codes)}
    reference, risks = next(iter(groups.values())), {}
    for code, group in groups.items():
        for time in analysis.description.times:
            gap = None if group is reference else group.estimate(time, reference)
            risks[key._replace(level=code, at=at_time(time))] = Compared(group.estimate(time), gap)
    return risks, {key._replace(level=code): group.curve(grid) for code, group in groups.items()}
