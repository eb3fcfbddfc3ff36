"""From measures to results, with their limits."""

from collections.abc import Collection, Iterator

import numpy as np

from survreport.arrays import Floats
from survreport.modelling.estimates import Statistics
from survreport.results import Key, NotEstimable, Output, at_time, numbers
from survreport.stages.context import Analysis
from survreport.stages.prediction.performance import Performance
from survreport.stats.validation.calibration import DISTANCES, distances

OVERALL = ("concordance", "calibration_slope")
AVERAGED = ("mean_auc", "integrated_brier")
AT_EACH_TIME = ("auc", "uno", "brier", "scaled_brier")
BOUNDS = {"calibration_slope": (-np.inf, np.inf), "scaled_brier": (-np.inf, 1)}
# A gain in net benefit counts if it is worth this share of the events.
LEAST_GAIN = 0.01


def performance_numbers(performance: Performance, analysis: Analysis) -> Iterator[Output]:
    """The measures in the whole of a sample, and the numbers behind its curves."""
    key = performance.key
    yield from measure_numbers(performance, key, analysis)
    if performance.optimism and not performance.compared:
        optimism = {name: float(performance.optimism.get((None, name), np.nan)) for name in (*OVERALL, *AVERAGED)}
        yield numbers(Key("performance", "optimism"), optimism)
    for i, time in performance.times.items():
        at = key._replace(at=at_time(time))
        yield from _calibration(performance, at._replace(analysis="calibration"), i)
        yield from _net_benefit(performance, at._replace(analysis="net_benefit"), i)
        yield from _at_declared_thresholds(performance, at._replace(analysis="benefit_at"), i)


def measure_numbers(
    performance: Performance, key: Key, analysis: Analysis, hidden: Collection[float] = ()
) -> Iterator[Output]:
    """At the `hidden` report times, they would tell of a few subjects."""
    sample, confidence = performance.assessment.sample, analysis.study.settings.confidence
    cohort, plan = sample.modeller.cohort, sample.plan
    yield numbers(key, {"n": cohort.subjects, "events": cohort.event.sum()})
    why = NotEstimable.UNDEFINED if cohort.event.any() else NotEstimable.NO_EVENTS
    yield numbers(key, _with_limits(performance, None, OVERALL, confidence), why)
    if plan.from_origin:
        horizon = plan.times[max(len(sample.horizons) - 1, 0)]
        yield numbers(key, _with_limits(performance, None, AVERAGED, confidence) | {"horizon": horizon}, why)
    if log_ratio := performance.errors.get((None, "oe_ratio")):
        yield numbers(key, _named("oe_ratio", *np.exp([log_ratio.value, *log_ratio.limits(confidence)])))

    everyone, positions = performance.group(analysis), {time: i for i, time in performance.times.items()}
    for time in analysis.description.times:
        at = key._replace(at=at_time(time))
        if time in positions and time not in hidden:
            observed = performance.observed(everyone, time)
            why = NotEstimable.UNDEFINED if observed[0] else NotEstimable.NO_EVENTS
            yield numbers(at, _at_time(performance, positions[time], observed, confidence), why)
        else:
            why = NotEstimable.FEW_SUBJECTS if time in positions else NotEstimable.PAST_FOLLOW_UP
            names = (*AT_EACH_TIME, *DISTANCES, "oe_ratio", "observed_risk", "expected_risk")
            yield numbers(at, dict.fromkeys(names, why))


def _named(name: str, value: float, lower: float, upper: float) -> Statistics:
    return {name: value, f"{name}_lower": lower, f"{name}_upper": upper}


def _with_limits(performance: Performance, time: int | None, names: tuple[str, ...], confidence: float) -> Statistics:
    found: Statistics = {}
    for name in names:
        estimate = performance.estimate(time, name)
        # In the development rows the slope is what the fit makes it, and has no interval.
        if name == "calibration_slope" and not performance.in_new_subjects:
            found[name] = estimate.value
        else:
            found |= _named(name, estimate.value, *np.clip(estimate.limits(confidence), *BOUNDS.get(name, (0, 1))))
    return found


def _at_time(performance: Performance, i: int, observed: Floats, confidence: float) -> Statistics:
    expected, ratio = performance.number(i, "expected_risk"), performance.number(i, "oe_ratio")
    found = _with_limits(performance, i, AT_EACH_TIME, confidence)
    found |= {"oe_ratio": ratio, "expected_risk": expected, "observed_risk": observed[0]}
    if performance.in_new_subjects:
        limits = observed[1:] / expected if expected and observed[0] else np.full(2, np.nan)
        found |= _named("oe_ratio", ratio, *limits) | _with_limits(performance, i, ("calibration_slope",), confidence)
    return found | _distances(performance, i, confidence)


def _distances(performance: Performance, i: int, confidence: float) -> Statistics:
    if i not in performance.smooths:
        return dict.fromkeys(DISTANCES, np.nan)
    curve, risk = performance.smooths[i], performance.assessment.forecast.risk(i)
    horizon = performance.assessment.sample.horizons[i]
    shares = None if horizon.counts_equally else horizon.population
    values = distances(curve.observed(risk) - risk, shares)
    lower, upper = curve.distance_limits(risk, shares, confidence, performance.widening(confidence))
    found: Statistics = {}
    for name, *triple in zip(DISTANCES, values, np.minimum(lower, values), np.maximum(upper, values), strict=True):
        found |= _named(name, *triple)
    return found


def _calibration(performance: Performance, key: Key, i: int) -> Iterator[Output]:
    expected = performance.curve(i, "predicted")
    observed = np.clip(expected + performance.curve(i, "calibration_error"), 0, 1)
    for group in np.flatnonzero(~np.isnan(expected)):
        found = {"expected_risk": expected[group], "observed_risk": observed[group]}
        yield numbers(key._replace(level=str(group + 1)), found, NotEstimable.PAST_FOLLOW_UP)


def _net_benefit(performance: Performance, key: Key, i: int) -> Iterator[Output]:
    """At each threshold; then the longest run of them where the model beats acting for everyone, and for nobody."""
    sample = performance.assessment.sample
    thresholds, benefit = sample.plan.reported[i], performance.curve(i, "net_benefit")
    risk = sample.horizons[i].observed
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


def _at_declared_thresholds(performance: Performance, key: Key, i: int) -> Iterator[Output]:
    sample = performance.assessment.sample
    thresholds, horizon = np.array(sample.plan.declared), sample.horizons[i]
    benefit, everyone = performance.curve(i, "benefit_at"), treat_all(horizon.observed, thresholds)
    for j, threshold in enumerate(thresholds):
        acted_on = horizon.population @ (performance.assessment.forecast.risk(i) >= threshold)
        found = {"risk_threshold": threshold, "share": acted_on, "net_benefit": benefit[j], "treat_all": everyone[j]}
        yield numbers(key._replace(level=f"{threshold:.12g}"), found, NotEstimable.PAST_FOLLOW_UP)


def treat_all(risk: float, threshold: Floats) -> Floats:
    """The net benefit of acting for everyone."""
    return (risk - threshold) / (1 - threshold)
