"""Deciding a study's design."""

from survreport.data.cohort import Cohort
from survreport.modelling.imputation import imputed_variables
from survreport.modelling.subjects import Subjects
from survreport.results import Design, Feature
from survreport.study import Study


def design_of(study: Study, cohort: Cohort) -> Design:
    present = {
        Feature.STRATA: bool(study.strata),
        Feature.CLUSTERS: cohort.cluster is not None,
        Feature.ENTRY: cohort.entry is not None,
        Feature.SEVERAL_ROWS: cohort.subjects < len(cohort),
        Feature.COMPETING: cohort.has_competing,
        Feature.RECURRENT: study.outcome.recurrent or _followed_after_an_event(cohort),
        Feature.MULTISTATE: study.multistate is not None,
        Feature.WEIGHTS: cohort.weights is not None,
        Feature.IMPUTATION: bool(imputed_variables(study, cohort)),
    }
    return Design(study.model, tuple(feature for feature in Feature if present[feature]))


def _followed_after_an_event(cohort: Cohort) -> bool:
    """`cluster` and `frailty` allow that. Such events are recurrent, and must not enter a Kaplan-Meier curve."""
    subjects = Subjects(cohort)
    return subjects.has_several_rows and cohort.event.sum() > cohort.event[subjects.last_rows].sum()
