"""What missing values cost: rows that cannot be analysed at all, and rows that compared models cannot share."""

from collections.abc import Iterator

from survreport.modelling.estimates import effects
from survreport.results import Feature, Finding, Key, Output, numbers
from survreport.stages.context import Analysis
from survreport.stages.recording.models import effect_records, model_records
from survreport.stages.stage import WEIGHTED, stage
from survreport.study.terms import partners_of, variables_of

MOST_LOST = 0.10


@stage(honours=WEIGHTED)
def rows_excluded(analysis: Analysis) -> Iterator[Output]:
    """Count the rows that were excluded for an unknown outcome, treatment, exposure or cluster."""
    cohort, evidence = analysis.cohort, Key("excluded_as_unknown")
    if lost := sum(step.rows for step in cohort.exclusions if step.rule.startswith("missing_")):
        share = lost / (lost + len(cohort))
        yield numbers(evidence, {"lost": lost, "share": share, "threshold": MOST_LOST, "failed": share > MOST_LOST})
        if share > MOST_LOST and analysis.study.type != "rct":
            yield Finding("rows_excluded", evidence)


@stage(honours=WEIGHTED)
def rows_lost(analysis: Analysis) -> Iterator[Output]:
    """Count the subjects that missing values keep out of the final model."""
    cohort, chosen, evidence = analysis.cohort, analysis.models["final"], Key("complete_cases")

    def lost_to(*names: str) -> int:
        return cohort.subjects - cohort.subjects_in(analysis.known(names))

    by_variable = {name: lost for name in (*chosen.known, *chosen.strata) if (lost := lost_to(name))}
    lost = lost_to(*chosen.known, *chosen.strata)
    share = lost / cohort.subjects
    values = {"subjects": cohort.subjects - lost, "lost": lost, "share": share}
    yield numbers(evidence, {**values, "threshold": MOST_LOST, "failed": share > MOST_LOST})
    at_fault = tuple(sorted(by_variable, key=lambda name: -by_variable[name]))
    for name in at_fault:
        yield numbers(
            evidence._replace(term=name), {"lost": by_variable[name], "share": by_variable[name] / cohort.subjects}
        )
    if share > MOST_LOST and analysis.study.type != "rct":
        yield Finding("rows_lost", evidence, at_fault)


@stage(honours=WEIGHTED)
def randomised_missing(analysis: Analysis) -> Iterator[Output]:
    """Count those whom the study meant to analyse, and its primary model lacks. In a trial, one is too many."""
    cohort, evidence = analysis.cohort, Key("randomised_missing")
    # A subject of several rows stays in the analysis without one that takes no time.
    no_time = () if Feature.SEVERAL_ROWS in analysis.design.features else ("zero_length",)
    excluded = sum(step.rows for step in cohort.exclusions if step.rule.startswith("missing_") or step.rule in no_time)
    if lost := excluded + cohort.subjects - analysis.final.cohort.subjects:
        yield numbers(evidence, {"lost": lost, "share": lost / (excluded + cohort.subjects)})
        yield Finding("randomised_missing", evidence)


@stage(honours=WEIGHTED)
def refit_on_all_rows(analysis: Analysis) -> Iterator[Output]:
    """Refit the final model on all the rows that it can use."""
    study, final = analysis.study, analysis.final
    known = variables_of(final.terms)
    rows = analysis.known((*known, *study.strata))
    if not final.terms or rows.sum() == len(final.cohort):
        return
    model = analysis.modeller_like(analysis.models["final"], known).model(final.terms)
    yield from model_records(model, "all_rows", study, known)
    if study.exposure:
        found = effects(model, study.exposure, partners_of(final.terms, study.exposure))
        yield from effect_records(model, found, Key("effect", "all_rows", study.exposure), study)
