"""Each arm's median time to the event within each subgroup."""

from collections.abc import Iterator
from dataclasses import replace

from survreport.modelling.subjects import Subjects
from survreport.results import Key, NotEstimable, Output, Where, numbers
from survreport.stages.context import Analysis
from survreport.stages.preliminary.groups import Grouping
from survreport.stages.preliminary.one_group import quartiles
from survreport.stages.stage import WEIGHTED, stage
from survreport.study.limits import FEWEST_SUBJECTS

MEDIAN = ("median", "median_lower", "median_upper")


@stage(honours=WEIGHTED, asked=lambda study: study.subgroups)
def subgroup_medians(analysis: Analysis) -> Iterator[Output]:
    """Estimate each arm's median within each subgroup. That of a few subjects would give away their times."""
    study, cohort, treatment = analysis.study, analysis.cohort, analysis.focus
    for name in () if analysis.design.recurrent else study.subgroups:
        for position, code in enumerate(cohort.variables[name].levels):
            rows = replace(cohort, values={treatment: cohort.values[treatment]}).take(cohort.values[name] == position)
            if not len(rows):
                continue
            subjects = Subjects(rows)
            for arm in Grouping.by(treatment, subjects).groups(subjects, study, analysis.design):
                found = quartiles(arm).values
                if arm.rows.subjects < FEWEST_SUBJECTS:
                    found = dict.fromkeys(MEDIAN, NotEstimable.FEW_SUBJECTS)
                key = Key("subgroup", "", treatment, arm.level, Where(name, code))
                yield numbers(
                    key, {statistic: found[statistic] for statistic in (*MEDIAN, "median_midway") if statistic in found}
                )
