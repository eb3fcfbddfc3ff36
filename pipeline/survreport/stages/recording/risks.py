"""Absolute effects as results. Estimates arrive as risks, or as time lost to the event, or as mean counts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from survreport.arrays import Flags, Floats
from survreport.data.cohort import Cohort
from survreport.modelling.dependence import few_clusters
from survreport.modelling.estimates import Statistics, missing_information, verdict
from survreport.modelling.subjects import origin_of
from survreport.results import Key, NotEstimable, Numbers, Output, Series, numbers
from survreport.stages.context import Analysis
from survreport.stages.recording.plotting import series
from survreport.stats.curves.kaplan_meier import count_limits, limits
from survreport.stats.imputation.pooling import pool
from survreport.stats.inference import Estimate, for_few_clusters, normal_quantile

DIFFERENCE = ("difference", "difference_se", "difference_lower", "difference_upper")


@dataclass(frozen=True)
class Absolute:
    """An estimate, or why there is none. If only its error is unknown, that is NaN and `why` says why."""

    estimate: Estimate | None
    why: NotEstimable = NotEstimable.UNDEFINED

    def without_error(self, why: NotEstimable) -> "Absolute":
        return Absolute(Estimate(self.estimate.value, np.nan), why) if self.estimate else self


def pooled(found: Sequence[Absolute]) -> Absolute:
    """Over the completed data sets. It lacks an estimate, or an error, if any of them does."""
    estimates = [each.estimate for each in found if each.estimate]
    if len(found) == 1 or len(estimates) < len(found):
        return next((each for each in found if not each.estimate), found[0])
    if doubtful := [each for each in found if each.estimate and np.isnan(each.estimate.se)]:
        return Absolute(Estimate(float(np.mean([each.value for each in estimates])), np.nan), doubtful[0].why)
    return Absolute(pool(estimates))


@dataclass(frozen=True)
class Compared:
    """One level's estimate and, unless it is the reference, its difference from that."""

    own: Absolute
    gap: Absolute | None = None

    @classmethod
    def pooled(cls, found: Sequence["Compared"]) -> "Compared":
        gaps = [each.gap for each in found if each.gap]
        return cls(pooled([each.own for each in found]), pooled(gaps) if gaps else None)


@dataclass(frozen=True, eq=False)
class RiskCurve:
    """A risk at each of some rising times, with its error `known` at a few."""

    times: Floats
    risk: Floats
    known: dict[float, Absolute]

    @classmethod
    def pooled(cls, curves: Sequence["RiskCurve"]) -> "RiskCurve":
        """As far as every data set's curve goes."""
        times = min((each.times for each in curves), key=lambda times: times[-1])
        risk = np.mean([np.interp(times, each.times, each.risk) for each in curves], axis=0)
        shared = [time for time in curves[0].known if all(time in each.known for each in curves)]
        return cls(times, risk, {time: pooled([each.known[time] for each in curves]) for time in shared})

    def drawn(self, analysis: Analysis, *, level: str = "", role: str = "") -> Series:
        errors = [each.estimate for each in self.known.values() if each.estimate and not np.isnan(each.estimate.se)]
        return banded_curve(analysis, self.times, self.risk, errors, level=level, role=role)


def over_clusters(estimate: Estimate, cohort: Cohort, rows: Flags, means: int) -> Absolute:
    """With the small-sample correction for the clusters among these rows, if they are few."""
    return Absolute(for_few_clusters(estimate, few_clusters(cohort, rows), means))


def heights(analysis: Analysis, risk: Floats, se: Floats) -> tuple[Floats, Floats, Floats]:
    """The height of the design's curve, with its limits."""
    settings, curve = analysis.study.settings, analysis.design.curve
    if curve == "mean_count":
        return risk, *count_limits(risk, se, settings.confidence)
    height = 1 - risk if curve == "km" else risk
    lower, upper = limits(height, se, settings.km_interval, settings.confidence)
    return height, np.where(np.isnan(se), np.nan, lower), np.where(np.isnan(se), np.nan, upper)


def _height_with_limits(analysis: Analysis, risk: Absolute) -> Floats:
    if not risk.estimate:
        return np.full(3, np.nan)
    # The error that gives a normal interval the width of Student's.
    confidence = analysis.study.settings.confidence
    se = (risk.estimate.limits(confidence)[1] - risk.estimate.value) / normal_quantile(confidence)
    return np.concatenate(heights(analysis, np.array([risk.estimate.value]), np.array([se])))


def height_records(analysis: Analysis, key: Key, risk: Absolute, gap: Absolute | None = None) -> Iterator[Output]:
    """On the scale of the design's curve: survival, cumulative incidence or a mean count."""
    height, lower, upper = _height_with_limits(analysis, risk)
    se = risk.estimate.se if risk.estimate else np.nan
    values = {analysis.design.height: height, "se": se, "lower": lower, "upper": upper}
    yield numbers(key, {**values, **missing_information(risk.estimate)}, risk.why)
    if gap:
        yield _difference(analysis, key, gap, -1 if analysis.design.curve == "km" else 1)


def risk_records(analysis: Analysis, key: Key, risk: Absolute, gap: Absolute | None = None) -> Iterator[Output]:
    """On the scale of the risk, as page one gives it."""
    found = _height_with_limits(analysis, risk)
    found = 1 - found[[0, 2, 1]] if analysis.design.curve == "km" else found
    yield numbers(key, dict(zip(("risk", "lower", "upper"), found, strict=True)), risk.why)
    if gap:
        yield _difference(analysis, key, gap, 1)


def mean_records(analysis: Analysis, key: Key, lost: Absolute, gap: Absolute | None = None) -> Iterator[Output]:
    """Restricted mean survival up to the key's time or, with competing events, the time lost to the event."""
    assert key.time is not None
    origin, name = origin_of(analysis.cohort), analysis.design.mean
    span, sign = key.time - origin, -1 if name == "rmst" else 1
    estimate = lost.estimate or Estimate(np.nan, np.nan)
    found = np.clip([estimate.value, *estimate.limits(analysis.study.settings.confidence)], 0, span)
    mean, lower, upper = span - found[[0, 2, 1]] if name == "rmst" else found
    values = {name: mean, "se": estimate.se, "lower": lower, "upper": upper, "horizon": key.time, "origin": origin}
    yield numbers(key, {**values, **missing_information(estimate)}, lost.why)
    if gap:
        yield _difference(analysis, key, gap, sign)


def _difference(analysis: Analysis, key: Key, gap: Absolute, sign: int) -> Numbers:
    settings = analysis.study.settings
    estimate = gap.estimate or Estimate(np.nan, np.nan)
    lower, upper = sorted(sign * limit for limit in estimate.limits(settings.confidence))
    found = (sign * estimate.value, *((estimate.se, lower, upper) if estimate.se > 0 else [np.nan] * 3))
    values: Statistics = dict(zip(DIFFERENCE, found, strict=True))
    values |= missing_information(estimate, "difference_missing_information")
    return numbers(key, values | verdict(estimate.p, settings.alpha), gap.why)


def banded_curve(
    analysis: Analysis, times: Floats, risk: Floats, known: list[Estimate], *, level: str = "", role: str = ""
) -> Series:
    """A curve whose error is `known` at a few heights. Between them, the variance is close to linear in the height."""
    if not known:
        return series("line", times, heights(analysis, risk, np.zeros(len(risk)))[0], level=level, role=role)
    confidence = analysis.study.settings.confidence
    margins = [estimate.limits(confidence)[1] - estimate.value for estimate in known]
    variances = (np.array(margins) / normal_quantile(confidence)) ** 2
    se = np.sqrt(np.interp(risk, [0, *(estimate.value for estimate in known)], [0, *variances]))
    height, lower, upper = heights(analysis, risk, se)
    return series("line", times, height, None if np.isnan(se).any() else (lower, upper), level=level, role=role)
