"""ROC, calibration and decision curves, with a panel for each report time in each sample."""

from collections.abc import Iterator

import numpy as np

from survreport.results import Figure, Output, Panel, Series, at_time
from survreport.stages.context import Analysis
from survreport.stages.prediction.records import Performance, observed_risk, treat_all
from survreport.stages.preliminary.figures import visible_steps
from survreport.stages.recording.disclosure import are_several, pool_ends
from survreport.stages.recording.plotting import series

ROC_POINTS = 200


def figures(performances: list[Performance], analysis: Analysis) -> Iterator[Output]:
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
        Panel("risk_threshold", "net_benefit", _decision_curves(shown[-1], i), at=at_time(time), role=role)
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
    """Each group's observed risk with its limits, and a line through the most honest estimates of them."""
    plain, best = shown[0], shown[-1]
    group, predicted = plain.assessment.calibration_groups(plain.assessment.ranks(i)), plain.curve(i, "predicted")
    filled = np.flatnonzero(~np.isnan(predicted) & are_several(np.bincount(group, minlength=len(predicted))))
    risks = [observed_risk(plain.group(analysis, group == number), plain.times[i]) for number in filled]
    observed, lower, upper = np.array(risks).reshape(-1, 3).T
    lower, upper = np.fmin(lower, observed), np.fmax(upper, observed)
    diagonal = np.array([0, np.nanmax([*predicted[filled], *upper, 0.001])])
    return (
        series("guide", diagonal, diagonal),
        series("points", predicted[filled], observed, (lower, upper)),
        series("line", predicted[filled], np.clip(predicted + best.curve(i, "calibration_error"), 0, 1)[filled]),
    )


def _decision_curves(performance: Performance, i: int) -> tuple[Series, ...]:
    """Curves are cut off a little below zero, where acting for nobody is plainly better."""
    sample = performance.assessment.sample
    thresholds, risk = np.append(0, sample.plan.reported[i]), sample.horizons[i].observed
    floor, model = -0.15 * risk, np.append(risk, performance.curve(i, "net_benefit"))
    everyone = np.linspace(0, min(thresholds[-1], (risk - floor) / (1 - floor)), 25)
    return (
        series("line", thresholds, np.where(model < floor, np.nan, model), role="by_model"),
        series("line", everyone, treat_all(risk, everyone), role="everyone"),
        series("guide", thresholds[[0, -1]], np.zeros(2), role="nobody"),
    )
