"""Absolute effects in a trial: each arm's own curve or, where strata allocate unequally, its curve in the whole mix."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from survreport.arrays import Flags, Floats
from survreport.data.cohort import Cohort
from survreport.modelling.absolute_risk import units_of
from survreport.modelling.dependence import clusters_of
from survreport.modelling.subjects import Subjects, origin_of
from survreport.modelling.units import as_sampled
from survreport.results import Figure, Key, NotEstimable, Output, Panel, Series, at_time, numbers
from survreport.stages.context import Analysis
from survreport.stages.final_model.predicted_curves import BAND_POINTS, axis_of
from survreport.stages.preliminary.groups import Group
from survreport.stages.preliminary.one_group import at_risk_in_model
from survreport.stages.recording.disclosure import shared_grid
from survreport.stages.recording.plotting import spread_evenly
from survreport.stages.recording.risks import Absolute, banded_curve, mean_records, over_clusters, risk_records
from survreport.stages.stage import WEIGHTED, stage
from survreport.stats.curves.incidence import Incidence
from survreport.stats.curves.steps import running_total
from survreport.stats.curves.stratum_mix import StratumMix
from survreport.stats.inference import Estimate
from survreport.stats.units import unit_totals

# Below this p-value, the strata's allocations differ by design and not by chance.
UNEQUAL_ALLOCATION = 0.001


@stage(honours=WEIGHTED)
def trial_risks(analysis: Analysis) -> Iterator[Output]:
    """Estimate each arm's risk and restricted mean, and their differences, in the subjects of the primary model."""
    modeller, treatment = analysis.modeller(()), analysis.focus
    cohort, subjects = modeller.cohort, Subjects(modeller.cohort)
    if not len(cohort):
        return
    arm, mix = cohort.values[treatment].astype(np.intp), None
    # A treatment that changes was not allocated once, so no mix of strata belongs to it.
    if modeller.stratum is not None and not subjects.changes(cohort.values[treatment]):
        counted = np.bincount(subjects.first_rows, cohort.weights_of(subjects.first_rows), len(cohort)).astype(float)
        mix = StratumMix(arm, modeller.stratum, counted)
        test = mix.allocation_test()
        unequal = test.p < UNEQUAL_ALLOCATION
        found = {"chisq": test.chisq, "df": test.df, "p": test.p, "threshold": UNEQUAL_ALLOCATION}
        yield numbers(Key("allocation", term=treatment), found | {"significant": unequal, "share": mix.share_compared})
        mix = mix if unequal else None
    source = "weighted" if mix else "observed"
    levels = list(cohort.variables[treatment].levels)
    compared = np.ones(len(cohort), bool) if mix is None else mix.weights > 0
    arms = [Arm(analysis, cohort, levels[i], compared & (arm == i), mix) for i in np.unique(arm[compared])]
    if not arms:
        return

    for time in analysis.description.times:
        risks = [each.mean(time, (each.times <= time).astype(float), of_curve=True) for each in arms]
        for each, risk in zip(arms, risks, strict=True):
            key = Key("absolute_risk", source, treatment, each.level, at_time(time))
            yield from risk_records(analysis, key, risk.estimate, risk.against(risks[0]))
    if not analysis.design.recurrent:
        horizon = max(analysis.study.settings.rmst_time or min(each.group.last for each in arms), origin_of(cohort))
        means = [each.mean(horizon, np.maximum(horizon - each.times, 0)) for each in arms]
        for each, mean in zip(arms, means, strict=True):
            key = Key("absolute_mean", source, treatment, each.level, at_time(horizon))
            yield from mean_records(analysis, key, mean.estimate, mean.against(means[0]))
    if mix:
        yield from at_risk_in_model(analysis, cohort.take(compared))
        curves = tuple(each.curve() for each in arms)
        yield Figure("standardised_weighted", (Panel("time", axis_of(analysis), curves, term=treatment),))


@dataclass(frozen=True, eq=False)
class Arm:
    analysis: Analysis
    cohort: Cohort
    level: str
    rows: Flags
    mix: StratumMix | None

    @cached_property
    def group(self) -> Group:
        weights = self.cohort.weights
        if self.mix:
            weights = self.mix.weights if weights is None else self.mix.weights * weights
        outcome = replace(self.cohort, values={}, weights=weights)
        return Group(
            self.analysis.focus, self.level, outcome.take(self.rows), self.analysis.study, self.analysis.design
        )

    @cached_property
    def incidence(self) -> Incidence:
        return self.group.incidence()

    @property
    def times(self) -> Floats:
        return self.group.steps.time

    def mean(self, time: float, integrand: Floats, of_curve: bool = False) -> "ArmMean":
        """∫ integrand dF, which needs the arm's curve up to `time`."""
        if not self.group.reaches(time):
            return ArmMean(self, np.nan, np.nan, None, False)
        value = self.incidence.total(integrand)
        exhausted = of_curve and self.group.all_had_the_event(time)
        if self.group.kind == "km" and self.mix is None and clusters_of(self.cohort) is None:
            return ArmMean(self, value, self.incidence.greenwood_variance(integrand), None, exhausted)
        by_row = np.zeros(len(self.cohort))
        by_row[self.rows] = self.incidence.influence(integrand)
        if self.mix:
            by_row += self.mix.through_weights(by_row)
        influence = unit_totals(as_sampled(self.cohort, units_of(self.cohort)), by_row)
        return ArmMean(self, value, float(influence @ influence), influence, exhausted)

    def curve(self) -> Series:
        """On the shared grid: the height of a weighted step would tell that subject's stratum."""
        grid = shared_grid(self.analysis.cohort)
        times = np.unique([origin_of(self.cohort), *grid[grid <= self.group.last]])
        risk = running_total(self.incidence.increments)[np.searchsorted(self.times, times, side="right")]
        band = times[spread_evenly(len(times), BAND_POINTS)]
        known = [self.mean(time, (self.times <= time).astype(float)).estimate.estimate for time in band]
        return banded_curve(self.analysis, times, risk, [each for each in known if each], level=self.level)


@dataclass(frozen=True, eq=False)
class ArmMean:
    """NaN past follow-up. Greenwood's variance needs no `influence`: such arms are independent."""

    arm: Arm
    value: float
    variance: float
    influence: Floats | None
    exhausted: bool

    @property
    def estimate(self) -> Absolute:
        return self._absolute(self.value, self.variance, [self])

    def against(self, reference: "ArmMean") -> Absolute | None:
        if self is reference:
            return None
        variance = self.variance + reference.variance
        if self.influence is not None and reference.influence is not None:
            variance -= 2 * float(self.influence @ reference.influence)
        return self._absolute(self.value - reference.value, variance, [self, reference])

    def _absolute(self, value: float, variance: float, means: list["ArmMean"]) -> Absolute:
        if np.isnan(value):
            return Absolute(None, NotEstimable.PAST_FOLLOW_UP)
        rows = np.logical_or.reduce([mean.arm.rows for mean in means])
        found = over_clusters(Estimate(value, max(variance, 0) ** 0.5), self.arm.cohort, rows, len(means))
        return found.without_error(NotEstimable.CURVE_AT_ZERO) if any(mean.exhausted for mean in means) else found
