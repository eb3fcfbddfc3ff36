"""Multi-state models: the transitions that were seen, who is in which state, and a model of each transition."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from survreport.arrays import Floats
from survreport.data.cohort import Cohort
from survreport.modelling.absolute_risk import units_of
from survreport.modelling.dependence import with_clusters
from survreport.modelling.estimates import effects, test_statistics
from survreport.modelling.subjects import Subjects, origin_of
from survreport.modelling.units import as_sampled
from survreport.results import Figure, Finding, Key, NotEstimable, Output, Panel, State, Transition, at_time, numbers
from survreport.results.figures import STEPS_IN_DETAIL
from survreport.stages.checks.hazards import whole_model_test
from survreport.stages.checks.levels import Departure, judged_together
from survreport.stages.context import Analysis
from survreport.stages.preliminary.figures import visible_steps
from survreport.stages.recording.disclosure import may_step_at_events, shared_grid
from survreport.stages.recording.models import coefficient_records, counts, effect_records
from survreport.stages.recording.plotting import series
from survreport.stages.stage import WEIGHTED, stage
from survreport.stats.curves.kaplan_meier import limits
from survreport.stats.curves.multistate import Occupation
from survreport.stats.curves.steps import Steps
from survreport.study.terms import main_effects, partners_of


@stage(honours=WEIGHTED, asked=lambda study: study.multistate)
def multistate(analysis: Analysis) -> Iterator[Output]:
    """Count the transitions, estimate state occupation, and fit the final terms to each transition."""
    states = analysis.study.multistate
    assert states
    cohort, focus, names = analysis.cohort, analysis.study.focus, states.names
    subjects = Subjects(cohort)
    assert cohort.state_before is not None and cohort.state_after is not None
    for state in range(len(names)):
        ever = (cohort.state_before == state) | (cohort.state_after == state)
        last = cohort.state_after[subjects.last_rows] == state
        seen = {"n": cohort.subjects_in(ever), "last_seen": int(last.sum())}
        yield numbers(Key("state", State(state)), seen)

    groups = {("", ""): cohort}
    # Groups that subjects move between would themselves be states.
    if focus and not subjects.changes(cohort.values[focus]):
        levels = enumerate(cohort.variables[focus].levels)
        groups |= {(focus, level): cohort.take(cohort.values[focus] == position) for position, level in levels}
    panels, grid = [], None if may_step_at_events(cohort) else shared_grid(cohort)
    for (term, level), rows in groups.items():
        occupation = _occupation(rows, len(names))
        yield from _occupation_numbers(Key("occupation", "", term, level), occupation, rows, analysis)
        panels.append(_panel(term, level, occupation, rows, names, grid))
    yield Figure("occupation", tuple(panels))

    departures: dict[Key, Departure] = {}
    for number, (origin, target) in enumerate(states.moves, 1):
        yield from _transition(Transition(number), origin, target, analysis, departures)
    yield from judged_together("transition_hazards", analysis, departures)


def _occupation(rows: Cohort, states: int) -> Occupation:
    before, after = rows.state_before, rows.state_after
    assert before is not None and after is not None
    return Occupation(Steps.of(rows.time, before != after, rows.entry, rows.weights), before, after, states)


def _occupation_numbers(key: Key, occupation: Occupation, rows: Cohort, analysis: Analysis) -> Iterator[Output]:
    settings = analysis.study.settings
    for time in analysis.description.times:
        probability, se = occupation.at(time, as_sampled(rows, units_of(rows)))
        found = np.array([probability, se, *limits(probability, se, settings.km_interval, settings.confidence)])
        for state, column in enumerate((found if time <= rows.time[-1] else found * np.nan).T):
            values = dict(zip(("probability", "se", "lower", "upper"), column, strict=True))
            yield numbers(key._replace(model=State(state), at=at_time(time)), values, NotEstimable.PAST_FOLLOW_UP)


def _panel(
    term: str, level: str, occupation: Occupation, rows: Cohort, names: tuple[str, ...], grid: Floats | None
) -> Panel:
    time = np.concatenate([[origin_of(rows)], occupation.steps.time, rows.time[-1:]])
    curves = []
    for name, probability in zip(names, occupation.probability.T, strict=True):
        heights = np.append(probability, probability[-1])
        shown = visible_steps(time, heights, STEPS_IN_DETAIL)
        if grid is None:
            curves.append(series("step", time[shown], heights[shown], role=name))
        else:
            at = np.append(time[0], grid[(time[0] < grid) & (grid <= time[-1])])
            curves.append(series("line", at, heights[np.searchsorted(time, at, side="right") - 1], role=name))
    return Panel("time", "occupation", tuple(curves), term, level)


def _transition(
    name: Transition, origin: int, target: int, analysis: Analysis, departures: dict[Key, Departure]
) -> Iterator[Output]:
    """Rows in the state of origin are at risk, on the study's one time axis; any other move censors them.

    Its test of proportional hazards joins the `departures`, which are judged together.
    """
    cohort, key = analysis.cohort, Key("transition", name)
    waiting = np.asarray(cohort.state_before == origin)
    moves, at_risk = np.count_nonzero(waiting & (cohort.state_after == target)), cohort.take(waiting)
    person_time = at_risk.person_time
    moving = replace(at_risk, cause=np.asarray(at_risk.state_after == target, np.intp))
    rate = moving.rate if person_time else NotEstimable.NO_ROWS
    yield numbers(key, {"n": at_risk.subjects, "events": moves, "person_time": person_time, "rate": rate})
    final = analysis.final
    rows = np.flatnonzero(final.cohort.state_before == origin)
    complete = final.cohort.take(rows)
    moved = np.asarray(complete.state_after == target)
    if not moved.any():
        yield Finding("transition_without_events", key, failed=False)
    elif final.terms:
        outcome = replace(complete, cause=moved.astype(np.intp), causes=complete.causes[:1])
        model = with_clusters(final.modeller.resampled(rows, outcome)).model(final.terms)
        yield numbers(Key("transition_model", name), counts(outcome))
        yield from coefficient_records(model, Key("transition_model", name), analysis.study)
        test = whole_model_test(model, analysis.study.settings.ph_transform)
        yield numbers(Key("transition_ph_test", name), test_statistics(test))
        departures[Key("transition_ph_test", name)] = Departure.of(test, model)
        # The ratios that can be read: a curve's at its quartiles, and a variable's at each value of its modifiers.
        for term in main_effects(final.terms):
            found = effects(model, term, partners_of(final.terms, term))
            yield from effect_records(model, found, Key("transition_effect", name, term), analysis.study)
