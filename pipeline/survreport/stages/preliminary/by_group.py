"""Survival in the whole sample, and in the groups of each variable."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from survreport.modelling.subjects import Subjects, origin_of
from survreport.results import (
    Feature,
    Figure,
    Finding,
    Key,
    LeftOut,
    NotEstimable,
    Numbers,
    Output,
    Panel,
    at_time,
    numbers,
)
from survreport.stages.context import Analysis
from survreport.stages.preliminary.differences import differences, restricted_means
from survreport.stages.preliminary.figures import QUANTITY, events_are_rare, panels, panels_on_grid
from survreport.stages.preliminary.group_tests import GroupTests
from survreport.stages.preliminary.groups import Group, Grouping
from survreport.stages.preliminary.log_log import judge_log_log
from survreport.stages.preliminary.one_group import (
    at_risk_table,
    censor_marks,
    censoring,
    competing_values,
    curve_end,
    curve_values,
    life_tables,
    summary,
)
from survreport.stages.recording.disclosure import may_step_at_events, round_range, shared_grid, telling_times
from survreport.stages.stage import WEIGHTED, stage
from survreport.study.limits import FEWEST_SUBJECTS
from survreport.study.terms import Term

# Curves are drawn by so many other variables: those that go most clearly with the outcome.
MOST_DRAWN = 18
# What is told of a group of a few subjects. All else would give their times.
COUNTS = ("n", "events", "with_event", "event_share", "censored", "censored_share", "competing", "competing_share")


@stage(honours=WEIGHTED)
def survival_by_group(analysis: Analysis) -> Iterator[Output]:
    """Summarise, plot and compare survival overall and by each variable; in a trial, by treatment."""
    study, subjects = analysis.study, Subjects(analysis.cohort)
    terms = (*filter(None, [study.focus]), *(() if study.type in ("rct", "description") else study.others))
    [everyone] = Grouping.everyone(analysis.cohort).groups(subjects, study, analysis.design)
    tests, rare = GroupTests(analysis), events_are_rare(everyone)
    figures: dict[str, list[Panel]] = defaultdict(list)
    grid, origin = shared_grid(analysis.cohort), origin_of(analysis.cohort)
    telling = set(map(at_time, telling_times(analysis.cohort, analysis.description.times)))

    def describe(groups: list[Group]) -> Iterator[Output]:
        in_detail = groups[0].in_detail
        yield from _in_detail(groups, analysis) if in_detail else _in_outline(groups, analysis, telling)
        steps = None if may_step_at_events(analysis.cohort) else grid
        for name, panel in panels(groups, rare, steps) if in_detail else panels_on_grid(groups, origin, grid, rare):
            figures[name].append(panel)
        if study.report.curves.censor_marks and steps is None and groups[0].term == (study.focus or ""):
            marks = tuple(map(censor_marks, groups))
            figures["censorings"].append(Panel("time", QUANTITY[groups[0].kind], marks, groups[0].term))

    if analysis.design.weighted and not analysis.design.recurrent:
        yield LeftOut("life_tables", (Feature.WEIGHTS,))
    yield from describe([everyone])
    evidence: dict[Term, float] = {}
    for term in terms:
        grouping = Grouping.by(term, subjects)
        groups = list(grouping.groups(subjects, study, analysis.design))
        yield from _levels(grouping, groups, subjects)
        if groups:
            yield from describe(groups)
        found = list(tests.of(grouping))
        yield from found
        if term != study.focus:
            evidence[term] = _primary_p(found)
        if study.fits_models:
            yield from judge_log_log(term, groups, study.settings.alpha)
        if term == study.focus and analysis.cohort.variables[term].is_factor:
            yield from restricted_means(groups, analysis)
            yield from differences(groups, analysis)
    undrawn = set(sorted(evidence, key=evidence.__getitem__)[MOST_DRAWN:])
    for name, drawn in figures.items():
        yield Figure(name, tuple(panel for panel in drawn if panel.term not in undrawn))


def _primary_p(tests: list[Output]) -> float:
    p = next(each.values["p"] for each in tests if isinstance(each, Numbers) and each.values.get("primary"))
    return p if isinstance(p, float) else 1.0


def _in_detail(groups: list[Group], analysis: Analysis) -> Iterator[Output]:
    for group in groups:
        yield from summary(group)
        yield from curve_values(group, analysis)
        yield from life_tables(group, analysis)
        yield from censoring(group)
        yield from competing_values(group, analysis)
        yield from at_risk_table(group, analysis)
        yield from curve_end(group)


def _in_outline(groups: list[Group], analysis: Analysis, telling: set[float]) -> Iterator[Output]:
    """The groups of another variable than the treatment or exposure. `telling` are report times to leave out."""
    few = [group for group in groups if group.rows.subjects < FEWEST_SUBJECTS]
    # The time at risk of everyone, less that of all the other groups, would be that of the few.
    others = sorted((group for group in groups if group not in few), key=lambda group: group.rows.subjects)
    cover = others[:1] if 0 < sum(group.rows.subjects for group in few) < FEWEST_SUBJECTS else []
    for group in groups:
        for output in (*summary(group), *curve_values(group, analysis)):
            if not isinstance(output, Numbers):
                yield from () if group in few else (output,)
                continue
            hidden = {"person_time", "rate"} if group in cover else set()
            if group in few or output.key.at in telling:
                hidden = set(output.values).difference(COUNTS)
            withheld = dict.fromkeys(hidden.intersection(output.values), NotEstimable.FEW_SUBJECTS)
            yield Numbers(output.key, output.values | withheld)


def _levels(grouping: Grouping, groups: list[Group], subjects: Subjects) -> Iterator[Output]:
    """Record the bounds of quartile groups, and whatever in a variable's levels limits the analysis."""
    term, cuts, cohort = grouping.term, grouping.cuts, subjects.cohort
    variable, values, key = cohort.variables[term], cohort.values[term], Key("groups", term=term)
    changes = subjects.changes(values)
    yield numbers(key, {"groups": len(groups), "time_varying": changes})
    if changes:
        yield Finding("time_varying", key, (term,), failed=False)
    if not np.fmin.reduce(values) < np.fmax.reduce(values):
        yield Finding("constant_variable", key, (term,), failed=False)
    if not variable.is_factor:
        known = values[~np.isnan(values)]
        lowest, highest = round_range(known.min(), known.max()) if len(known) else (np.nan, np.nan)
        bounds = (lowest, *cuts, highest)
        for level, (low, high) in zip(grouping.levels, pairwise(bounds), strict=True):
            yield numbers(Key("quartile_group", "", term, level), {"from": low, "to": high})
        return
    for group in groups:
        if cohort.event.any() and not group.rows.event.any():
            yield Finding("level_without_events", group.key("summary"), (term,), failed=False)
