"""From measures to results: their limits, and the verdicts that page one shows."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from survreport.arrays import Flags, Floats
from survreport.modelling.estimates import Statistics
from survreport.results import Finding, Key, NotEstimable, Output, at_time, numbers
from survreport.stages.context import Analysis
from survreport.stages.prediction.measures import Assessment, Measures
from survreport.stages.preliminary.groups import Group
from survreport.stats.inference import Estimate
from survreport.stats.validation.sample_size import TARGET_SHRINKAGE

SLOPE = (None, "calibration_slope")
OVERALL = ("concordance", "calibration_slope", "mean_auc", "integrated_brier")
AT_EACH_TIME = ("auc", "uno", "brier", "scaled_brier", "oe_ratio")
# An external slope or ratio fails if it is this far from one, and its interval excludes one.
TOLERATED_MISCALIBRATION = 0.1
# A gain in net benefit counts if it is worth this share of the events.
LEAST_GAIN = 0.01


@dataclass(frozen=True, eq=False)
class Performance:
    """`kind` is apparent, corrected or external. A corrected interval is the apparent one, moved by the optimism."""

    kind: str
    assessment: Assessment
    measures: Measures
    errors: dict[str, float]
    optimism: Measures = field(default_factory=dict)

    @classmethod
    def of(cls, kind: str, assessment: Assessment) -> "Performance":
        slope = assessment.slope()
        slope = slope if isinstance(slope, Estimate) else Estimate(np.nan, np.nan)
        errors = {"concordance": assessment.concordance().se, "calibration_slope": slope.se}
        return cls(kind, assessment, assessment.measures() | {SLOPE: slope.value}, errors)

    def corrected(self, optimism: Measures) -> "Performance":
        measures = {name: value - optimism.get(name, np.nan) for name, value in self.measures.items()}
        # The groups of the calibration curve stay where they are; what is corrected is their error.
        measures |= {name: value for name, value in self.measures.items() if name[1] in ("predicted", "expected_risk")}
        return replace(self, kind="corrected", measures=measures, optimism=optimism)

    @property
    def times(self) -> dict[int, float]:
        """The report times that the sample reaches, by their position in the plan."""
        sample = self.assessment.sample
        return {i: float(sample.plan.times[i]) for i in sample.plan.reported if i < len(sample.horizons)}

    def number(self, time: int | None, name: str) -> float:
        return float(self.measures.get((time, name), np.nan))

    def curve(self, time: int, name: str) -> Floats:
        return np.asarray(self.measures[time, name])

    def group(self, analysis: Analysis, rows: Flags | None = None) -> Group:
        outcome = replace(self.assessment.sample.modeller.cohort, values={})
        return Group("", "", outcome if rows is None else outcome.take(rows), analysis.study, analysis.design)


def observed_risk(group: Group, time: float) -> Floats:
    """The risk by this time, with its lower and upper limit."""
    if not group.reaches(time):
        return np.full(3, np.nan)
    estimate = group.curve.at([time])
    found = np.concatenate([estimate, *group.limits(estimate, group.curve.se_at([time]))])
    return 1 - found[[0, 2, 1]] if group.kind == "km" else found


def performance_numbers(performance: Performance, analysis: Analysis) -> Iterator[Output]:
    kind, sample = performance.kind, performance.assessment.sample
    cohort, key = sample.modeller.cohort, Key("performance", kind)
    horizon = sample.plan.times[max(len(sample.horizons) - 1, 0)]
    yield numbers(key, {"n": cohort.subjects, "events": cohort.event.sum(), "horizon": horizon})
    why = NotEstimable.UNDEFINED if cohort.event.any() else NotEstimable.NO_EVENTS
    yield numbers(key, {name: performance.number(None, name) for name in OVERALL}, why)
    for name, se in performance.errors.items():
        # In the development rows the slope is one, or close to it, by construction, and has no interval.
        if name == "concordance" or kind == "external":
            limits = Estimate(performance.number(None, name), se).limits(analysis.study.settings.confidence)
            lower, upper = np.clip(limits, 0, 1) if name == "concordance" else limits
            yield numbers(key, {f"{name}_lower": lower, f"{name}_upper": upper}, why)
    if performance.optimism:
        optimism = {name: float(performance.optimism.get((None, name), np.nan)) for name in OVERALL}
        yield numbers(Key("performance", "optimism"), optimism)

    everyone, positions = performance.group(analysis), {time: i for i, time in performance.times.items()}
    for time in analysis.description.times:
        key = Key("performance", kind, at=at_time(time))
        if time in positions:
            yield from _at_time(performance, key, positions[time], observed_risk(everyone, time))
        else:
            names = (*AT_EACH_TIME, "observed_risk", "expected_risk")
            yield numbers(key, dict.fromkeys(names, NotEstimable.PAST_FOLLOW_UP))


def _at_time(performance: Performance, key: Key, i: int, observed: Floats) -> Iterator[Output]:
    why = NotEstimable.UNDEFINED if observed[0] else NotEstimable.NO_EVENTS
    found: Statistics = {name: performance.number(i, name) for name in (*AT_EACH_TIME, "expected_risk")}
    yield numbers(key, found | {"observed_risk": observed[0]}, why)
    if performance.kind == "external":
        lower, upper = _ratio_limits(performance, i, observed)
        yield numbers(key, {"oe_ratio_lower": lower, "oe_ratio_upper": upper}, why)
    yield from _calibration(performance, key._replace(analysis="calibration"), i)
    yield from _net_benefit(performance, key._replace(analysis="net_benefit"), i, observed[0])


def _calibration(performance: Performance, key: Key, i: int) -> Iterator[Output]:
    expected = performance.curve(i, "predicted")
    observed = np.clip(expected + performance.curve(i, "calibration_error"), 0, 1)
    for group in np.flatnonzero(~np.isnan(expected)):
        found = {"expected_risk": expected[group], "observed_risk": observed[group]}
        yield numbers(key._replace(level=str(group + 1)), found, NotEstimable.PAST_FOLLOW_UP)


def _net_benefit(performance: Performance, key: Key, i: int, risk: float) -> Iterator[Output]:
    """At each threshold; then the longest run of them where the model beats acting for everyone, and for nobody."""
    thresholds, benefit = performance.assessment.sample.plan.reported[i], performance.curve(i, "net_benefit")
    everyone = treat_all(risk, thresholds)
    for j, threshold in enumerate(thresholds):
        found = {"risk_threshold": threshold, "net_benefit": benefit[j], "treat_all": everyone[j]}
        yield numbers(key._replace(level=f"{threshold:g}"), found, NotEstimable.PAST_FOLLOW_UP)
    better = benefit > np.maximum(everyone, 0) + LEAST_GAIN * risk
    runs = np.flatnonzero(np.diff(better, prepend=False, append=False)).reshape(-1, 2)
    yield numbers(key, {"useful": better.any()})
    if better.any():
        start, stop = runs[np.argmax(np.diff(runs))]
        yield numbers(key, {"risk_from": thresholds[start], "risk_to": thresholds[stop - 1]})


def treat_all(risk: float, threshold: Floats) -> Floats:
    """The net benefit of acting for everyone."""
    return (risk - threshold) / (1 - threshold)


def _ratio_limits(performance: Performance, i: int, observed: Floats) -> Floats:
    expected = performance.number(i, "expected_risk")
    return observed[1:] / expected if expected and observed[0] else np.full(2, np.nan)


def verdicts(performances: list[Performance], analysis: Analysis) -> Iterator[Output]:
    by_kind = {performance.kind: performance for performance in performances}
    if corrected := by_kind.get("corrected"):
        factor = corrected.number(*SLOPE)
        yield numbers(Key("shrinkage"), {"factor": factor, "threshold": TARGET_SHRINKAGE})
        if factor < TARGET_SHRINKAGE:
            yield Finding("overfitting", Key("shrinkage"))
    if external := by_kind.get("external"):
        slope = Estimate(external.number(*SLOPE), external.errors["calibration_slope"])
        if _miscalibrated(slope.value, *slope.limits(analysis.study.settings.confidence)):
            yield Finding("external_slope", Key("performance", "external"))
        if unreached := sorted(set(by_kind["apparent"].times.values()) - set(external.times.values())):
            yield Finding("external_too_short", Key("performance", "external", at=at_time(unreached[0])))
        everyone = external.group(analysis)
        for i, time in external.times.items():
            lower, upper = _ratio_limits(external, i, observed_risk(everyone, time))
            if _miscalibrated(external.number(i, "oe_ratio"), lower, upper):
                yield Finding("external_risk", Key("performance", "external", at=at_time(time)))


def _miscalibrated(ratio: float, lower: float, upper: float) -> bool:
    return abs(ratio - 1) > TOLERATED_MISCALIBRATION and (lower > 1 or upper < 1)
