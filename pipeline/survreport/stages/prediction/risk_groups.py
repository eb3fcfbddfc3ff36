"""Observed and predicted risk in four groups, cut at the same predicted risks in every sample."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np

from survreport.arrays import Floats
from survreport.modelling.subjects import origin_of
from survreport.results import Figure, Key, NotEstimable, Output, Panel, Series, at_time, numbers
from survreport.stages.context import Analysis
from survreport.stages.prediction.performance import Performance
from survreport.stages.preliminary.figures import line_on_grid, times_on_grid
from survreport.stages.preliminary.groups import Group
from survreport.stages.recording.disclosure import roughly, shared_grid
from survreport.stages.recording.plotting import series
from survreport.study.limits import FEWEST_SUBJECTS

# Cox's centiles, which lose the least information in four groups.
CENTILES = (0.16, 0.5, 0.84)


def risk_groups(performances: list[Performance], analysis: Analysis) -> Iterator[Output]:
    """The groups are cut in the development rows, by the risk at the last report time."""
    if not (times := performances[0].times):
        return
    last = max(times)
    # Rounded, so that equal covariates fall in one group.
    risks = [performance.assessment.forecast.risk(last).round(12) for performance in performances]
    weights = performances[0].assessment.sample.modeller.cohort.weights
    method: Literal["lower", "inverted_cdf"] = "lower" if weights is None else "inverted_cdf"
    cuts = np.unique(np.quantile(risks[0], CENTILES, method=method, weights=weights))
    cuts = cuts[cuts < risks[0].max()]
    if not len(cuts):
        return
    names, bounds = [f"risk{number}" for number in range(1, len(cuts) + 2)], [0, *map(roughly, cuts), 1]
    yield numbers(Key("risk_group"), {"horizon": times[last]})
    for number, name in enumerate(names):
        yield numbers(Key("risk_group", level=name), {"risk_from": bounds[number], "risk_to": bounds[number + 1]})

    panels = []
    for performance, risk in zip(performances, risks, strict=True):
        marks: list[Series] = []
        membership, times = np.searchsorted(cuts, risk), performance.times
        forecast, horizons = performance.assessment.forecast, performance.assessment.sample.horizons
        expected = np.array([horizons[i].mean_by(forecast.risk(i), membership, len(names)) for i in times])
        cohort = analysis.external if performance.kind == "external" and analysis.external else analysis.cohort
        grid = shared_grid(cohort)
        for number in np.unique(membership):
            group = replace(performance.group(analysis, membership == number), level=names[number])
            at, predicted = np.array(list(times.values())), expected.reshape(-1, len(names))[:, number]
            yield from _group_numbers(group, performance, at, predicted)
            if group.rows.subjects < FEWEST_SUBJECTS:
                continue
            marks.append(line_on_grid(group, origin_of(cohort), times_on_grid(group, grid), group.kind == "km"))
            marks.append(series("points", at, predicted, level=group.level))
        role = "external" if performance.kind == "external" else "development"
        panels.append(Panel("time", "incidence", tuple(marks), role=role))
    yield Figure("risk_groups", tuple(panels))


def _group_numbers(group: Group, performance: Performance, times: Floats, predicted: Floats) -> Iterator[Output]:
    kind = performance.kind
    yield numbers(group.key("risk_group", model=kind), {"n": group.rows.subjects, "events": group.rows.event.sum()})
    for time, expected in zip(times, predicted, strict=True):
        observed, lower, upper = performance.observed(group, time)
        found = {"observed_risk": observed, "lower": lower, "upper": upper, "expected_risk": expected}
        key = group.key("risk_group", at_time(time), kind)
        if group.rows.subjects < FEWEST_SUBJECTS:
            yield numbers(key, dict.fromkeys(found, NotEstimable.FEW_SUBJECTS))
        else:
            yield numbers(key, found, NotEstimable.PAST_FOLLOW_UP)
