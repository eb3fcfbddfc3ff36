"""ROC, calibration and decision curves, with a panel for each report time in each sample."""

from collections.abc import Iterator

import numpy as np

from survreport.results import Figure, Output, Panel, Series, at_time
from survreport.stages.context import Analysis
from survreport.stages.prediction.performance import Performance
from survreport.stages.prediction.records import treat_all
from survreport.stages.preliminary.figures import visible_steps
from survreport.stages.recording.disclosure import (
    are_several,
    inner_range,
    pool_ends,
    pooled_histogram,
    roughly,
    round_range,
)
from survreport.stages.recording.plotting import series
from survreport.stats.inference import normal_quantile

ROC_POINTS, SMOOTH_POINTS, BINS = 200, 60, 40


def figures(performances: list[Performance], compared: list[Performance], analysis: Analysis) -> Iterator[Output]:
    """The corrected curves share the panels of the apparent ones."""
    samples = {
        "development": [performance for performance in performances if performance.kind != "external"],
        "external": [performance for performance in performances if performance.kind == "external"],
    }
    places = [(role, shown, i, time) for role, shown in samples.items() if shown for i, time in shown[0].times.items()]
    if not places:
        return
    calibration = [
        Panel("predicted_risk", "observed_risk", _calibration(shown, i, analysis), at=at_time(time), role=role)
        for role, shown, i, time in places
    ]
    yield Figure("calibration", tuple(calibration))
    decisions = [
        Panel("risk_threshold", "net_benefit", _decision_curves(shown[-1], compared, i), at=at_time(time), role=role)
        for role, shown, i, time in places
    ]
    yield Figure("decision_curve", tuple(decisions))
    diagonal = series("guide", np.arange(2.0), np.arange(2.0))
    roc = [
        Panel("false_positives", "true_positives", (diagonal, *_roc(samples, i)), at=at_time(time))
        for i, time in performances[0].times.items()
    ]
    yield Figure("roc", tuple(roc))


def _roc(samples: dict[str, list[Performance]], i: int) -> Iterator[Series]:
    for role, shown in samples.items():
        if shown and not np.isnan(shown[0].number(i, "auc")):
            assessment = shown[0].assessment
            horizon, ranks = assessment.sample.horizons[i], assessment.ranks(i)
            false, true = horizon.roc(ranks)
            # A step for each case would tell their rank by risk, and by its height their time.
            cases = np.bincount(ranks[horizon.cases.rows], minlength=len(ranks))[::-1]
            corners = np.unique([0, *(1 + pool_ends(cases)[:-1]), len(false) - 1])
            kept = corners[visible_steps(false[corners], true[corners], ROC_POINTS)]
            yield series("line", false[kept], true[kept], role=role)


def _calibration(shown: list[Performance], i: int, analysis: Analysis) -> tuple[Series, ...]:
    """The most honest smooth curve with its band, each group's observed risk, and the spread of the predictions."""
    plain, best = shown[0], shown[-1]
    risk, horizon = plain.assessment.forecast.risk(i), plain.assessment.sample.horizons[i]
    group, predicted = plain.assessment.calibration_groups(plain.assessment.ranks(i)), plain.curve(i, "predicted")
    filled = np.flatnonzero(~np.isnan(predicted) & are_several(np.bincount(group, minlength=len(predicted))))
    risks = [plain.observed(plain.group(analysis, group == number), plain.times[i]) for number in filled]
    observed, lower, upper = np.array(risks).reshape(-1, 3).T
    optimism = (plain.curve(i, "calibration_error") - best.curve(i, "calibration_error"))[filled]
    observed, *limits = np.clip([observed, np.fmin(lower, observed), np.fmax(upper, observed)] - optimism, 0, 1)
    marks = [series("points", predicted[filled], observed, (limits[0], limits[1]))]

    # The outermost predictions are single subjects', and the curve knows little of them.
    low, high = (roughly(end, 2) for end in inner_range(np.clip(risk, *np.quantile(risk, [0.005, 0.995]))))
    if i in best.smooths and high > low:
        grid, confidence = np.linspace(low, high, SMOOTH_POINTS), analysis.study.settings.confidence
        band = best.smooths[i].band(grid, normal_quantile(confidence) * best.widening(confidence))
        marks.append(series("line", grid, best.smooths[i].observed(grid), band))
    top = min(round_range(0, max([high, 0.001, *(value for mark in marks for value in (*mark.x, *mark.upper))]))[1], 1)
    edges = np.linspace(0, top, BINS + 1)
    if (heights := pooled_histogram(risk, edges, horizon.population)).any():
        marks.insert(0, series("distribution", (edges[:-1] + edges[1:]) / 2, heights.round(3)))
    return series("guide", edges[[0, -1]], edges[[0, -1]]), *marks


def _decision_curves(performance: Performance, compared: list[Performance], i: int) -> tuple[Series, ...]:
    """Curves are cut off a little below zero, where acting for nobody is plainly better."""
    sample = performance.assessment.sample
    thresholds, risk = np.append(0, sample.plan.reported[i]), sample.horizons[i].observed
    floor = -0.15 * risk
    everyone = np.linspace(0, min(thresholds[-1], (risk - floor) / (1 - floor)), 25)

    def curve(model: Performance, role: str) -> Series:
        benefit = np.append(risk, model.curve(i, "net_benefit"))
        return series("line", thresholds, np.where(benefit < floor, np.nan, benefit), role=role)

    others = [curve(other, other.compared) for other in compared if other.kind == performance.kind]
    return (
        curve(performance, "own_model" if others else "by_model"),
        series("line", everyone, treat_all(risk, everyone), role="everyone"),
        *others,
        series("guide", thresholds[[0, -1]], np.zeros(2), role="nobody"),
    )
