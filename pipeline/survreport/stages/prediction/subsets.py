"""A model's performance among some of the subjects: a group of `validation.by`, or a centre that was left out."""

from collections.abc import Generator, Iterator

import numpy as np

from survreport.arrays import Flags
from survreport.data.cohort import Cohort
from survreport.modelling.estimates import Statistics
from survreport.results import Key, NotEstimable, Output, Where, numbers
from survreport.stages.context import Analysis
from survreport.stages.prediction.performance import Performance
from survreport.stages.prediction.records import OVERALL, measure_numbers
from survreport.stages.recording.disclosure import telling_times
from survreport.study.limits import FEWEST_SUBJECTS
from survreport.study.terms import VariableNames


def groups_of(cohort: Cohort, factors: VariableNames) -> dict[Where, Flags]:
    """The rows at each level that has any."""
    groups = {
        Where(name, code): cohort.values[name] == position
        for name in factors
        for position, code in enumerate(cohort.variables[name].levels)
    }
    return {where: rows for where, rows in groups.items() if rows.any()}


def has_enough(cohort: Cohort, rows: Flags) -> bool:
    return int(np.count_nonzero(cohort.event & rows)) >= FEWEST_SUBJECTS


def without_measures(kind: str, where: Where, cohort: Cohort, rows: Flags, why: NotEstimable) -> Output:
    counts: Statistics = {"n": cohort.subjects_in(rows), "events": np.count_nonzero(cohort.event & rows)}
    return numbers(Key("performance", kind, *where), {**counts, **dict.fromkeys(OVERALL, why)})


def subset_numbers(performance: Performance, where: Where, analysis: Analysis) -> Iterator[Output]:
    hidden = telling_times(analysis.cohort, analysis.description.times)
    yield from measure_numbers(performance, Key("performance", performance.kind, *where), analysis, hidden)


def within_groups(whole: Performance, analysis: Analysis) -> Generator[Output, None, dict[Where, Performance]]:
    """Record the measures in each group of `validation.by`, and return those that have enough events for any."""
    cohort, found = whole.assessment.sample.modeller.cohort, {}
    cohorts = [each.sample.modeller.cohort for each in whole.assessments]
    # The development data sets share one sample, and differ in their imputed groups.
    if whole.further and whole.kind != "external":
        cohorts = [each.cohort for each in analysis.final.modeller.completed]
    groups = [groups_of(each, analysis.study.validation.by) for each in cohorts]
    for where, rows in groups[0].items():
        if has_enough(cohort, rows):
            within = [each.take(own[where]) for each, own in zip(whole.assessments, groups, strict=False)]
            found[where] = Performance.pooled(whole.kind, within)
            yield from subset_numbers(found[where], where, analysis)
        else:
            yield without_measures(whole.kind, where, cohort, rows, NotEstimable.FEW_SUBJECTS)
    return found
