"""Absolute differences between groups: in restricted means, and in their curves at the report times."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from survreport.arrays import Floats
from survreport.modelling.subjects import origin_of
from survreport.results import Finding, Key, NotEstimable, Output, at_time, numbers
from survreport.stages.context import Analysis
from survreport.stages.preliminary.groups import Group
from survreport.stats.inference import Estimate
from survreport.stats.units import unit_totals

UNKNOWN = Estimate(np.nan, np.nan)


def restricted_means(groups: list[Group], analysis: Analysis) -> Iterator[Output]:
    """Mean time alive up to a horizon, or with competing events the mean time lost to the event; and differences."""
    if not groups or groups[0].kind == "mean_count":
        return
    origin = origin_of(analysis.cohort)
    horizon = max(analysis.study.settings.rmst_time or min(group.last for group in groups), origin)
    name, sign, offset = ("rmst", -1, horizon - origin) if groups[0].kind == "km" else ("rmtl", 1, 0)
    means = [_Mean.of(group, sign * np.maximum(horizon - group.steps.time, 0)) for group in groups]
    for group, mean in zip(groups, means, strict=True):
        key = group.key(name, at_time(horizon))
        area = Estimate(offset + mean.value, np.sqrt(mean.variance)) if group.reaches(horizon) else UNKNOWN
        lower, upper = np.clip(area.limits(analysis.study.settings.confidence), 0, horizon - origin)
        found = {name: area.value, "se": area.se, "lower": lower, "upper": upper}
        yield numbers(key, {**found, "horizon": horizon, "origin": origin}, NotEstimable.PAST_FOLLOW_UP)
        if group is not groups[0]:
            yield _difference(
                key, mean, means[0], analysis, known=group.reaches(horizon) and groups[0].reaches(horizon)
            )
        if not group.reaches(horizon):
            yield Finding("rmst_extrapolated", key, (group.term,))


def differences(groups: list[Group], analysis: Analysis) -> Iterator[Output]:
    """Each group's curve less the first group's, at the report times."""
    for time in analysis.description.times if len(groups) > 1 else ():
        sign = -1.0 if groups[0].kind == "km" else 1.0
        values = [_Mean.of(group, np.where(group.steps.time <= time, sign, 0.0)) for group in groups]
        for group, value in zip(groups[1:], values[1:], strict=True):
            key = group.key(f"{group.kind}_difference", at_time(time))
            known = group.reaches(time) and groups[0].reaches(time)
            at_zero = group.all_had_the_event(time) or groups[0].all_had_the_event(time)
            yield _difference(key, value, values[0], analysis, known, at_zero)


@dataclass(frozen=True)
class _Mean:
    """An integral over a group's curve. Greenwood's variance needs no `influence` of each independent unit."""

    value: float
    variance: float
    influence: Floats | None

    @classmethod
    def of(cls, group: Group, integrand: Floats) -> "_Mean":
        incidence = group.incidence()
        if group.kind == "km" and group.rows.cluster is None:
            return cls(incidence.total(integrand), incidence.greenwood_variance(integrand), None)
        influence = unit_totals(group.independent, incidence.influence(integrand))
        return cls(incidence.total(integrand), float(influence @ influence), influence)

    def covariance(self, other: "_Mean") -> float:
        if self.influence is None or other.influence is None:
            return 0.0
        shared = min(len(self.influence), len(other.influence))
        return float(self.influence[:shared] @ other.influence[:shared])


def _difference(
    key: Key, mean: _Mean, reference: _Mean, analysis: Analysis, known: bool, at_zero: bool = False
) -> Output:
    settings = analysis.study.settings
    variance = mean.variance + reference.variance - 2 * mean.covariance(reference)
    gap = Estimate(mean.value - reference.value, np.nan if at_zero else np.sqrt(max(variance, 0)))
    why = NotEstimable.CURVE_AT_ZERO if at_zero else NotEstimable.UNDEFINED
    if not known:
        gap, why = UNKNOWN, NotEstimable.PAST_FOLLOW_UP
    lower, upper = gap.limits(settings.confidence) if gap.se else (np.nan, np.nan)
    found = {"difference": gap.value, "difference_se": gap.se, "difference_lower": lower, "difference_upper": upper}
    return numbers(key, {**found, "p": gap.p, "significant": gap.p < settings.alpha}, why)
