"""The numbers that describe one group's follow-up."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.data.cohort import Cohort
from survreport.modelling.subjects import Subjects, origin_of
from survreport.results import (
    Cause,
    Finding,
    Key,
    ModelName,
    NotEstimable,
    Numbers,
    Output,
    Reason,
    Series,
    at_time,
    numbers,
)
from survreport.results.figures import STEPS_IN_DETAIL
from survreport.stages.context import Analysis
from survreport.stages.preliminary.figures import visible_steps
from survreport.stages.preliminary.groups import Group, Grouping
from survreport.stages.preliminary.sample import QUARTILES
from survreport.stages.recording.disclosure import roughly
from survreport.stages.recording.plotting import series
from survreport.stats.curves.kaplan_meier import TOLERANCE, Curve, quantile
from survreport.stats.curves.life_table import life_table

# A time is well followed while so many are at risk, or no more than this share has been censored.
FEWEST_AT_RISK, MOST_CENSORED = 10, 0.1


def summary(group: Group) -> Iterator[Output]:
    rows, key = group.rows, group.key("summary")
    event_times, censoring_times = rows.time[rows.event], _censoring_times(group)
    person_time, with_event = rows.person_time, rows.subjects_in(rows.event)
    counts = {
        "n": rows.subjects,
        "events": len(event_times),
        "with_event": with_event,
        "event_share": with_event / rows.subjects,
        "censored": len(censoring_times),
        "censored_share": len(censoring_times) / rows.subjects,
        "person_time": person_time,
        "rate": rows.rate,
    }
    yield numbers(key, counts)
    if rows.has_competing:
        competing = np.count_nonzero(rows.cause > 1)
        yield numbers(key, {"competing": competing, "competing_share": competing / rows.subjects})
    yield numbers(key, {"median_event_time": _median(event_times)}, NotEstimable.NO_EVENTS)
    yield numbers(key, {"median_censoring_time": _median(censoring_times)}, NotEstimable.NONE_CENSORED)
    if not group.in_detail:
        return
    shortest = {"min_time": rows.time[0], "min_censored": not rows.cause[rows.time == rows.time[0]].any()}
    yield numbers(key, {**shortest, "max_time": group.last, "max_censored": group.last in censoring_times[-1:]})


def _median(ordered: Floats) -> float:
    return float(ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2 if len(ordered) else np.nan


def _censored_rows(group: Group) -> Ints:
    """Where a subject leaves the group for good without an event, in order of time."""
    subjects = Subjects(group.rows)
    if not subjects.has_several_rows:
        return np.flatnonzero(group.rows.cause == 0)
    return np.sort(subjects.last_rows[group.rows.cause[subjects.last_rows] == 0])


def _censoring_times(group: Group) -> Floats:
    return group.rows.time[_censored_rows(group)]


def censoring(group: Group) -> Iterator[Output]:
    rows = group.rows
    if rows.censoring_reason is not None:
        reasons = rows.censoring_reason[_censored_rows(group)]
        for position in range(len(rows.censoring_reasons)):
            count = np.count_nonzero(reasons == position)
            yield numbers(group.key("censoring", model=Reason(position)), {"n": count, "share": count / rows.subjects})


def at_risk_table(group: Group, analysis: Analysis, model: ModelName = "") -> Iterator[Output]:
    """At each tick, those at risk and those who left before it, so that the counts add up to the group."""
    rows, description = group.rows, analysis.description
    chosen = analysis.study.report.curves.chosen_ticks(analysis.study.outcome.unit, description.shown_unit)
    ticks = np.union1d(description.ticks, chosen)
    left = {"censored": _censoring_times(group), "events": rows.time[rows.event]}
    if rows.has_competing:
        left["competing"] = rows.time[rows.cause > 1]
    for tick, n_risk in zip(ticks, group.at_risk(ticks, origin_of(analysis.cohort)), strict=True):
        gone = {name: np.searchsorted(times, tick) for name, times in left.items()}
        yield numbers(group.key("at_risk", at_time(tick), model), {"n_risk": n_risk, **gone})


def at_risk_in_model(analysis: Analysis, fitted: Cohort) -> Iterator[Output]:
    """The counts under curves that come from the final model's rows, where those are not everyone's."""
    if len(fitted) < len(analysis.cohort) and fitted.variables[analysis.focus].is_factor:
        subjects = Subjects(fitted)
        for group in Grouping.by(analysis.focus, subjects).groups(subjects, analysis.study, analysis.design):
            yield from at_risk_table(group, analysis, "final")


def curve_end(group: Group) -> Iterator[Output]:
    """The last time with enough at risk to draw the curve. Without censoring, all of it is well known."""
    rows, fewest = group.rows, group.study.report.curves.fewest_at_risk
    if rows.entry is None and not len(_censoring_times(group)):
        return
    times = np.unique(rows.time)
    enough = times[group.at_risk(times, -np.inf) >= fewest]
    if len(enough) and enough[-1] < group.last:
        yield numbers(group.key("summary"), {"few_left_at": enough[-1]})


def censor_marks(group: Group) -> Series:
    """At the curve's own height: that of survival, even where the figure shows its complement."""
    times = np.unique(_censoring_times(group))
    times = times[visible_steps(times, group.curve.at(times), STEPS_IN_DETAIL)]
    return series("ticks", times, group.curve.at(times), level=group.level)


def curve_values(group: Group, analysis: Analysis) -> Iterator[Output]:
    """The curve's quartiles, and its values at the report times."""
    times, curve, censorings = np.array(analysis.description.times), group.curve, _censoring_times(group)
    if group.kind != "mean_count":
        yield quartiles(group)
    for time, n_risk in zip(times, group.at_risk(times, origin_of(analysis.cohort)), strict=True):
        key, hazard = group.key(group.kind, at_time(time)), group.cumulative_hazard
        lost = np.searchsorted(censorings, time) / group.rows.subjects
        sure = n_risk >= FEWEST_AT_RISK or (lost <= MOST_CENSORED and group.rows.entry is None and group.reaches(time))
        yield numbers(key, {"n_risk": n_risk, "well_followed": sure})
        yield _value_at(key, group.design.height, group, curve, time)
        cumulative = np.array([hazard.at(time), hazard.se_at(time)]) if time <= group.last else (np.nan, np.nan)
        yield numbers(key, {"cumhaz": cumulative[0], "cumhaz_se": cumulative[1]}, NotEstimable.PAST_FOLLOW_UP)
    if group.rows.entry is not None:
        yield from _emptied_early(group)


def competing_values(group: Group, analysis: Analysis) -> Iterator[Output]:
    """The cumulative incidence of each competing cause, at the report times."""
    for cause in range(2, len(group.rows.causes) + 1) if group.kind == "cif" else ():
        key, curve = group.key("competing_cif", model=Cause(cause)), group.competing_curves[cause]
        yield numbers(key, {"events": np.count_nonzero(group.rows.cause == cause)})
        for time in analysis.description.times:
            yield _value_at(key._replace(at=at_time(time)), "cif", group, curve, time)


def _emptied_early(group: Group) -> Iterator[Output]:
    """If the first few entrants all have the event, the curve ends there, whatever befalls those who enter later."""
    emptied, key = group.steps.time[group.incidence().free[1:] == 0], group.key(group.kind)
    if len(emptied) and emptied[0] < group.last:
        yield numbers(key, {"emptied_at": emptied[0] if group.in_detail else roughly(emptied[0], 2)})
        yield Finding("curve_ends_early", key, (group.term,) if group.term else (), group.in_detail)


def _value_at(key: Key, name: str, group: Group, curve: Curve, time: float) -> Output:
    if not group.reaches(time):
        return numbers(key, dict.fromkeys((name, "se", "lower", "upper"), NotEstimable.PAST_FOLLOW_UP))
    estimate, se = curve.at([time]), curve.se_at([time])
    lower, upper = group.limits(estimate, se)
    return numbers(key, {name: estimate[0], "se": se[0], "lower": lower[0], "upper": upper[0]})


def quartiles(group: Group) -> Numbers:
    curve = group.curve
    lower, upper = group.limits(curve.estimate, curve.se)
    risks = (1 - curve.estimate, 1 - lower, 1 - upper) if group.kind == "km" else (curve.estimate, upper, lower)
    found = {
        name + limit: quantile(curve.time, risk, probability, group.last)
        for name, probability in QUARTILES.items()
        if group.in_detail or name == "median"
        for limit, risk in zip(("", "_lower", "_upper"), risks, strict=True)
    }
    for name, probability in QUARTILES.items():
        ends_on_it = len(curve.time) and abs(risks[0][-1] - probability) < TOLERANCE
        if name in found and ends_on_it and curve.time[np.argmax(risks[0] > probability - TOLERANCE)] < group.last:
            found[f"{name}_midway"] = True
    return numbers(group.key(group.kind), found, NotEstimable.NOT_REACHED)


def life_tables(group: Group, analysis: Analysis) -> Iterator[Output]:
    """The actuarial table between the ticks of the time axis; each row is keyed by its start."""
    if group.kind == "mean_count" or analysis.design.weighted:
        return
    rows = group.rows
    edges = np.unique([origin_of(analysis.cohort), *analysis.description.ticks, np.inf])
    columns = asdict(life_table(rows.time, rows.cause, rows.entry, edges, rows.cluster))
    unwanted = ("survival", "se") if rows.has_competing else ("competing", "incidence")
    for i, start in enumerate(edges[:-1][edges[:-1] <= group.last]):
        values = {name: column[i] for name, column in columns.items() if name not in unwanted}
        end = min(edges[i + 1], analysis.cohort.time[-1])
        # Follow-up that is stopped on a tick leaves an interval of no length.
        if end > start or columns["risk"][i] > 0:
            yield numbers(group.key("life_table", at_time(start)), {"end": end, **values})
