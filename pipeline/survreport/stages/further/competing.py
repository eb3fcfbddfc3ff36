"""The final terms under competing events: a cause-specific model for each other cause, and the Fine-Gray model."""

from collections.abc import Iterator

from survreport.data.cohort import Cohort
from survreport.modelling.absolute_risk import model_of_cause, whole_follow_up
from survreport.modelling.dependence import clustered, few_clusters, with_clusters
from survreport.modelling.estimates import effects, test_statistics
from survreport.modelling.modeller import Model, Modeller
from survreport.results import Cause, Finding, Key, Output, numbers
from survreport.stages.checks.levels import Departure, judged_together
from survreport.stages.context import Analysis
from survreport.stages.recording.models import coefficient_records, counts, effect_records
from survreport.stages.stage import WEIGHTED, stage
from survreport.study.families import FINE_GRAY
from survreport.study.terms import VariableNames, partners_of, terms_with

# In the model without strata, each censoring curve costs a pass over all the event times.
MOST_CENSORING_STRATA = 100


@stage(honours=WEIGHTED, asked=lambda study: study.competing_codes)
def competing_models(analysis: Analysis) -> Iterator[Output]:
    """Model each competing cause, and the cumulative incidence of the event."""
    final = analysis.final
    cohort = final.cohort
    if not (cohort.has_competing and final.terms):
        return
    departures = {}
    for number in range(2, len(cohort.causes) + 1):
        model = clustered(model_of_cause(final, number))
        yield from _records(analysis, model, Key("cause_specific", Cause(number)))
        if focus := analysis.study.focus:
            key = Key("competing_test", Cause(number), focus)
            test = model.modeller.test(model.terms, *terms_with(model.terms, focus))
            yield numbers(key, test_statistics(test))
            departures[key] = Departure.of(test, model, focus, few_clusters(cohort))
    yield from judged_together("competing_event", analysis, departures)
    if (subjects := whole_follow_up(final)) is None:
        yield Finding("no_absolute_risk", Key("sample"), failed=False)
        return
    strata = final.modeller.strata
    if strata:
        yield from _records(analysis, fine_gray(analysis, subjects, strata), Key("fine_gray", "stratified"))
    # The model of cmprsk::crr has no strata, so a stratified study gives both.
    yield from _records(analysis, fine_gray(analysis, subjects, ()), Key("fine_gray", "final"))


def fine_gray(analysis: Analysis, subjects: Cohort, strata: VariableNames) -> Model:
    """The final terms, with a censoring curve for each level of the treatment or exposure in each stratum."""
    final, focus = analysis.final, analysis.study.focus
    if len(subjects) == len(final.cohort):
        modeller = final.modeller.variant(family=FINE_GRAY, strata=strata)
    else:
        modeller = Modeller(subjects, FINE_GRAY, final.modeller.ties, strata)
        modeller.codings = final.modeller.codings
    modeller = with_clusters(modeller)
    censoring_by: VariableNames = (focus,) if focus and subjects.variables[focus].is_factor else ()
    stratum = final.modeller.stratum
    if not strata and stratum is not None and stratum.max() < MOST_CENSORING_STRATA:
        censoring_by += final.modeller.strata
    for each in (modeller, *modeller.completed):
        each.censoring_by = censoring_by
    return modeller.model(final.terms)


def _records(analysis: Analysis, model: Model, key: Key) -> Iterator[Output]:
    study = analysis.study
    yield numbers(key, counts(model.cohort))
    yield from coefficient_records(model, key, study)
    if study.focus:
        found = effects(model, study.focus, partners_of(model.terms, study.focus))
        yield from effect_records(model, found, Key(f"{key.analysis}_effect", key.model, study.focus), study)
