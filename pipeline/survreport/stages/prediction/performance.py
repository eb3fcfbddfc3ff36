"""One model's measures in one sample, with their errors; and the same, corrected for optimism."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from survreport.arrays import Flags, Floats
from survreport.results import Key, Step
from survreport.stages.context import Analysis
from survreport.stages.prediction.measures import CONCORDANCE, SLOPE, Assessment, Measures, Name
from survreport.stages.preliminary.groups import Group
from survreport.stats.imputation.pooling import pool
from survreport.stats.inference import Estimate, Influenced, normal_quantile
from survreport.stats.validation.calibration import CalibrationCurve

# These stay as they are under a correction: the groups of the calibration curve keep their place, and lose their error.
UNCORRECTED = ("predicted", "expected_risk")


def mean_where_defined(values: Floats) -> Floats | float:
    """Over the resamples, or the completed data sets, in which a measure is defined."""
    with np.errstate(invalid="ignore"):
        mean: Floats = np.nansum(values, axis=0) / np.sum(~np.isnan(values), axis=0)
    return mean


@dataclass(frozen=True)
class Optimism:
    """What is taken off each apparent measure. Without an error of its own, a measure keeps the apparent one."""

    amounts: Measures
    errors: dict[Name, float] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Performance:
    """`kind` is apparent, corrected, external or left_out. `compared` names any model but the study's own."""

    kind: str
    assessment: Assessment
    measures: Measures
    errors: dict[Name, Estimate]
    smooths: dict[int, CalibrationCurve]
    compared: str = ""
    optimism: Measures = field(default_factory=dict)
    # Where measures are pooled: the assessments in the completed data sets after the first.
    further: tuple[Assessment, ...] = ()

    @property
    def assessments(self) -> tuple[Assessment, ...]:
        return (self.assessment, *self.further)

    @classmethod
    def pooled(cls, kind: str, assessments: Sequence[Assessment], compared: str = "") -> "Performance":
        """Over the completed data sets, by Rubin's rules."""
        first, *others = found = [cls.of(kind, each, compared) for each in assessments]
        if not others:
            return first
        measures = {
            name: mean_where_defined(np.array([each.measures[name] for each in found if name in each.measures]))
            for name in first.measures
        }
        errors = {name: pool([each.estimate(*name) for each in found]) for name in first.errors}
        smooths = {
            i: CalibrationCurve.pooled([each.smooths[i] for each in found], first.assessment.forecast.risk(i))
            for i in first.smooths
            if all(i in each.smooths for each in found)
        }
        return replace(first, measures=measures, errors=dict(errors), smooths=smooths, further=tuple(assessments[1:]))

    @classmethod
    def of(cls, kind: str, assessment: Assessment, compared: str = "") -> "Performance":
        errors = {name: assessment.sample.estimate(found) for name, found in assessment.influences()}
        errors[CONCORDANCE] = assessment.concordance()
        slopes: dict[Name, Estimate] = {SLOPE: assessment.slope()}
        if kind != "apparent":
            slopes |= {(i, "calibration_slope"): assessment.slope(i) for i in assessment.reported}
        measures = assessment.measures() | {name: slope.value for name, slope in slopes.items()}
        smooths = {i: curve for i in assessment.reported if (curve := assessment.smooth(i))}
        return cls(kind, assessment, measures, errors | slopes, smooths, compared)

    def corrected(self, optimism: Optimism) -> "Performance":
        amounts = optimism.amounts
        measures = {
            name: value if name[1] in UNCORRECTED else value - amounts.get(name, np.nan)
            for name, value in self.measures.items()
        }
        errors = {name: replace(each, se=optimism.errors.get(name, each.se)) for name, each in self.errors.items()}
        smooths = {}
        for i, curve in self.smooths.items():
            predicted = self.curve(i, "predicted")
            amount = np.broadcast_to(amounts.get((i, "calibration_error"), np.nan), predicted.shape)
            if (known := np.isfinite(predicted + amount)).any():
                smooths[i] = curve.lowered(predicted[known], amount[known])
        return replace(self, kind="corrected", measures=measures, errors=errors, smooths=smooths, optimism=amounts)

    def with_expected_events(self, expected: Floats) -> "Performance":
        """Observed over expected events up to the last report time, given each row's cumulative hazard by then."""
        sample = self.assessment.sample
        cohort, horizon = sample.modeller.cohort, sample.plan.times[-1]
        by_row = np.array([cohort.event & (cohort.time <= horizon), expected]) * sample.outcomes.weights_of(slice(None))
        if not (totals := by_row.sum(axis=1)).all():
            return self
        log_ratio = Influenced(np.log(totals[0] / totals[1]), by_row[0] / totals[0] - by_row[1] / totals[1])
        name = (None, "oe_ratio")
        measures = self.measures | {name: np.exp(log_ratio.value)}
        return replace(self, measures=measures, errors=self.errors | {name: sample.estimate(log_ratio)})

    @property
    def key(self) -> Key:
        return Key("performance", Step(self.kind, self.compared) if self.compared else self.kind)

    @property
    def in_new_subjects(self) -> bool:
        return self.kind not in ("apparent", "corrected")

    @cached_property
    def times(self) -> dict[int, float]:
        """The report times that the sample reaches, by their position in the plan."""
        return {i: float(self.assessment.sample.plan.times[i]) for i in self.assessment.reported}

    def number(self, time: int | None, name: str) -> float:
        return float(self.measures.get((time, name), np.nan))

    def estimate(self, time: int | None, name: str) -> Estimate:
        """A corrected measure's interval is moved with it."""
        return replace(self.errors.get((time, name), Estimate(np.nan, np.nan)), value=self.number(time, name))

    def curve(self, time: int, name: str) -> Floats:
        return np.asarray(self.measures[time, name])

    def widening(self, confidence: float) -> float:
        """How much wider an interval is for the fewness of the clusters."""
        return self.assessment.sample.widened(Estimate(0, 1)).limits(confidence)[1] / normal_quantile(confidence)

    def group(self, analysis: Analysis, rows: Flags | None = None) -> Group:
        outcome = replace(self.assessment.sample.modeller.cohort, values={})
        return Group("", "", outcome if rows is None else outcome.take(rows), analysis.study, analysis.design)

    def observed(self, group: Group, time: float) -> Floats:
        """The risk in some of the sample's rows by this time, with its lower and upper limit."""
        if not group.reaches(time):
            return np.full(3, np.nan)
        estimate = group.curve.at([time])
        se = group.curve.se_at([time]) * self.widening(group.study.settings.confidence)
        found = np.concatenate([estimate, *group.limits(estimate, se)])
        return 1 - found[[0, 2, 1]] if group.kind == "km" else found

    def log_oe_ratio(self, analysis: Analysis, time: int) -> Estimate:
        """With the error of the observed risk alone, as its limits have."""
        risk = self.assessment.sample.horizons[time].observed
        if not (ratio := self.number(time, "oe_ratio")) > 0:
            return Estimate(np.nan, np.nan)
        se = float(self.group(analysis).curve.se_at([self.times[time]])[0])
        return self.assessment.sample.widened(Estimate(np.log(ratio), se / risk))
