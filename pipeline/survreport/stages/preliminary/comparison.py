"""How the groups of one variable differ: tests, absolute differences, and the log(-log S) plot's verdict."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.results import Decision, Finding, Key, NotEstimable, Output, at_time, numbers
from survreport.stages.context import Analysis
from survreport.stages.preliminary.groups import Group, Grouping
from survreport.stages.subjects import origin_of
from survreport.stats.columns import Bins, standardise
from survreport.stats.cox import score_test
from survreport.stats.inference import ChiSquare, Estimate, normal_quantile
from survreport.stats.logrank import GroupCounts
from survreport.stats.risk_sets import RiskSets
from survreport.stats.steps import Steps

FEWEST_EVENTS_TO_JUDGE = 10


@dataclass(frozen=True)
class GroupTests:
    """Tests of any grouping of the cohort, on risk sets that all groupings share."""

    analysis: Analysis

    @cached_property
    def steps(self) -> Steps:
        cohort = self.analysis.cohort
        return Steps.of(cohort.time, cohort.cause > 0, cohort.entry)

    @cached_property
    def strata(self) -> Ints:
        """Rows with an unknown stratum hold -1."""
        cohort, names = self.analysis.cohort, self.analysis.study.strata
        strata, known = np.full(len(cohort), -1), cohort.known(names)
        strata[known] = cohort.take(known).strata(names)
        return strata

    @cached_property
    def stratified_steps(self) -> Steps:
        cohort = self.analysis.cohort
        return Steps.of_sets(RiskSets(cohort.time, cohort.event, cohort.entry, self.strata + 1))

    def of(self, grouping: Grouping) -> Iterator[Output]:
        """The test marked `primary` is the one that suits the design, and that the report quotes."""
        study, cohort = self.analysis.study, self.analysis.cohort
        code, size = grouping.code, len(grouping.levels)
        counts = GroupCounts.of(self.steps, cohort.event, code, size)
        stratify = bool(study.strata) and grouping.term not in study.strata
        in_strata = np.where(self.strata < 0, size, code) if stratify else code
        tests = {}
        if cohort.has_competing and not study.outcome.recurrent:
            tests["gray"] = counts.gray(self.steps.count_by(cohort.cause > 1, code, size + 1)[:-1])
        if cohort.cluster is not None:
            tests["robust_score"] = self._robust_score(code, size, None)
            if stratify:
                tests["stratified_robust_score"] = self._robust_score(in_strata, size, self.strata)
        else:
            tests |= {"peto": counts.logrank(peto=True), "logrank": counts.logrank()}
            if stratify:
                within = GroupCounts.of(self.stratified_steps, cohort.event, in_strata, size)
                tests["stratified"] = within.logrank()

        why = NotEstimable.UNDEFINED if np.count_nonzero(counts.at_risk.any(axis=1)) > 1 else NotEstimable.ONE_GROUP
        why = why if counts.events.any() else NotEstimable.NO_EVENTS
        for name, test in tests.items():
            found = {"chisq": test.chisq if test.df else np.nan, "df": test.df, "p": test.p}
            verdicts = {"significant": test.p < study.settings.alpha, "primary": name == list(tests)[-1]}
            yield numbers(Key("group_test", name, grouping.term), found | verdicts, why)
        for level, observed, expected in zip(
            grouping.levels, counts.events.sum(axis=1), counts.expected(), strict=True
        ):
            yield numbers(
                Key("expected_events", "", grouping.term, level), {"observed": observed, "expected": expected}
            )

    def _robust_score(self, code: Ints, size: int, strata: Ints | None) -> ChiSquare:
        known = code < size
        rows = self.analysis.cohort.take(known)
        if not rows.event.any():
            return ChiSquare(np.nan, 0)
        within = None if strata is None else strata[known]
        sets = RiskSets(rows.time, rows.event, rows.entry, within, ties=self.analysis.study.settings.ties)
        return score_test(sets, standardise(code[known] == np.arange(1, size)[:, None]).x, rows.cluster)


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
        area = Estimate(offset + mean.value, np.sqrt(mean.variance))
        lower, upper = np.clip(area.limits(analysis.study.settings.confidence), 0, horizon - origin)
        found = {name: area.value, "se": area.se, "lower": lower, "upper": upper}
        yield numbers(key, {**found, "horizon": horizon, "origin": origin})
        if group is not groups[0]:
            yield _difference(key, mean, means[0], analysis)
        if not group.reaches(horizon):
            yield Finding("rmst_extrapolated", key, (group.term,))


def differences(groups: list[Group], analysis: Analysis) -> Iterator[Output]:
    """Each group's curve less the first group's, at the report times."""
    for time in analysis.description.times if len(groups) > 1 else ():
        sign = -1.0 if groups[0].kind == "km" else 1.0
        values = [_Mean.of(group, np.where(group.steps.time <= time, sign, 0.0)) for group in groups]
        for group, value in zip(groups[1:], values[1:], strict=True):
            key = group.key(f"{group.kind}_difference", at_time(time))
            yield _difference(key, value, values[0], analysis, known=group.reaches(time) and groups[0].reaches(time))


@dataclass(frozen=True)
class _Mean:
    """The mean of a payoff at the event time. Greenwood's variance needs no `influence` of each independent unit."""

    value: float
    variance: float
    influence: Floats | None

    @classmethod
    def of(cls, group: Group, payoff: Floats) -> "_Mean":
        incidence = group.incidence()
        if group.kind == "km" and group.rows.cluster is None:
            return cls(incidence.total(payoff), incidence.greenwood_variance(payoff), None)
        influence = Bins(group.independent).total(incidence.influence(payoff))
        return cls(incidence.total(payoff), float(influence @ influence), influence)

    def covariance(self, other: "_Mean") -> float:
        if self.influence is None or other.influence is None:
            return 0.0
        shared = min(len(self.influence), len(other.influence))
        return float(self.influence[:shared] @ other.influence[:shared])


def _difference(key: Key, mean: _Mean, reference: _Mean, analysis: Analysis, known: bool = True) -> Output:
    settings = analysis.study.settings
    variance = mean.variance + reference.variance - 2 * mean.covariance(reference)
    gap = Estimate(mean.value - reference.value, np.sqrt(max(variance, 0)))
    if not known:
        gap = Estimate(np.nan, np.nan)
    lower, upper = gap.limits(settings.confidence) if gap.se else (np.nan, np.nan)
    found = {"difference": gap.value, "difference_se": gap.se, "difference_lower": lower, "difference_upper": upper}
    why = NotEstimable.UNDEFINED if known else NotEstimable.PAST_FOLLOW_UP
    return numbers(key, {**found, "p": gap.p, "significant": gap.p < settings.alpha}, why)


def judge_log_log(term: str, groups: list[Group], alpha: float) -> Iterator[Output]:
    """Judge whether the gap between each group's log cumulative hazard and the first's is the same early and late.

    The group whose gap drifts most, in standard errors, gives the verdict; the threshold allows for their number.
    """
    key = Key("log_log", term=term)
    judged = [group for group in groups if np.count_nonzero(group.rows.event) >= FEWEST_EVENTS_TO_JUDGE]
    drifts = [(*drift, group) for group in judged[1:] if (drift := _drift(group, judged[0]))]
    if not drifts:
        yield numbers(key, {"z": NotEstimable.UNDEFINED})
        yield Decision("log_log", term, "undetermined", key)
        return
    z, (early, late), (early_gap, late_gap), group = max(drifts, key=lambda drift: drift[0])
    threshold, key = normal_quantile(1 - alpha / len(drifts)), key._replace(level=group.level)
    gaps = {"early_time": early, "late_time": late, "early_gap": early_gap, "late_gap": late_gap}
    yield numbers(key, {"z": z, "threshold": threshold, **gaps})
    shape = "crossing" if early_gap * late_gap < 0 else "converging" if abs(late_gap) < abs(early_gap) else "diverging"
    yield Decision("log_log", term, shape if z > threshold else "parallel", key)


def _drift(group: Group, reference: Group) -> tuple[float, Floats, Floats] | None:
    """The z of the change in the gap, the two times at which it is measured, and the gap at each."""
    event_times = [one.rows.time[one.rows.event] for one in (group, reference)]
    early = max(np.quantile(np.concatenate(event_times), 0.2, method="lower"), *(times[0] for times in event_times))
    late = min(np.quantile(np.concatenate(event_times), 0.95, method="lower"), group.last, reference.last)
    if late <= early:
        return None
    times = np.array([early, late])
    hazards = np.array([one.cumulative_hazard.at(times) for one in (group, reference)])
    variances = np.array([one.cumulative_hazard.se_at(times) for one in (group, reference)]) ** 2
    # The cumulative hazard grows by independent increments.
    variance = np.sum(variances / hazards**2) - 2 * np.sum(variances[:, 0] / hazards.prod(axis=1))
    gap = np.log(hazards[0] / hazards[1])
    return (float(abs(gap[1] - gap[0]) / np.sqrt(variance)), times, gap) if variance > 0 else None
