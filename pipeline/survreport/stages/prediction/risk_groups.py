"""Observed and predicted risk in four groups, cut at the same predicted risks in every sample."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from survreport.results import Figure, Key, NotEstimable, Output, Panel, at_time, numbers
from survreport.stages.context import Analysis
from survreport.stages.plotting import series
from survreport.stages.prediction.records import Performance, observed_risk
from survreport.stages.preliminary.figures import STEPS_IN_SMALL, step_series

# Cox's centiles, which lose the least information in four groups.
CENTILES = (0.16, 0.5, 0.84)


def risk_groups(performances: list[Performance], analysis: Analysis) -> Iterator[Output]:
    """The groups are cut in the development rows, by the risk at the last report time."""
    if not (times := performances[0].times):
        return
    last = max(times)
    # Rounded, so that equal covariates fall in one group.
    risks = [performance.assessment.forecast.risk(last).round(12) for performance in performances]
    cuts = np.unique(np.quantile(risks[0], CENTILES, method="lower"))
    cuts = cuts[cuts < risks[0].max()]
    if not len(cuts):
        return
    names, bounds = [f"risk{number}" for number in range(1, len(cuts) + 2)], [0, *cuts, 1]
    yield numbers(Key("risk_group"), {"horizon": times[last]})
    for number, name in enumerate(names):
        yield numbers(Key("risk_group", level=name), {"risk_from": bounds[number], "risk_to": bounds[number + 1]})

    panels = []
    for performance, risk in zip(performances, risks, strict=True):
        marks, membership = [], np.searchsorted(cuts, risk)
        forecast, horizons = performance.assessment.forecast, performance.assessment.sample.horizons
        expected = {i: horizons[i].mean_by(forecast.risk(i), membership, len(names)) for i in performance.times}
        for number in np.unique(membership):
            group, key = (
                performance.group(analysis, membership == number),
                Key("risk_group", performance.kind, level=names[number]),
            )
            yield numbers(key, {"n": group.rows.subjects, "events": group.rows.event.sum()})
            for i, time in performance.times.items():
                observed, lower, upper = observed_risk(group, time)
                found = {
                    "observed_risk": observed,
                    "lower": lower,
                    "upper": upper,
                    "expected_risk": expected[i][number],
                }
                yield numbers(key._replace(at=at_time(time)), found, NotEstimable.PAST_FOLLOW_UP)
            curve = step_series(group, group.curve, 2 * STEPS_IN_SMALL, upward=group.kind == "km")
            predicted = np.array([(time, expected[i][number]) for i, time in performance.times.items()]).reshape(-1, 2)
            marks += [replace(curve, level=key.level), series("points", *predicted.T, level=key.level)]
        role = "external" if performance.kind == "external" else "development"
        panels.append(Panel("time", "incidence", tuple(marks), role=role))
    yield Figure("risk_groups", tuple(panels))
