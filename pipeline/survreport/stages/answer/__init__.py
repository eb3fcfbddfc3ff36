"""The last stage: deciding what page one says. The declared analysis leads, and its declared test decides."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from survreport.modelling.dependence import needs_refit
from survreport.results import Key, Output, numbers
from survreport.results.answer import Answer, MainFigure
from survreport.results.declared import CHECKS
from survreport.stages.answer.absolute import with_absolute_results
from survreport.stages.answer.association import association_answer
from survreport.stages.answer.exposure import exposure_answer
from survreport.stages.answer.leads import Deciding
from survreport.stages.answer.prediction import matters, prediction_answer, with_performance
from survreport.stages.answer.refit import as_page_one_shows_them
from survreport.stages.answer.trial import trial_answer
from survreport.stages.context import Analysis
from survreport.stages.stage import WEIGHTED, stage
from survreport.study.models import StudyType

ANSWERS: dict[StudyType, Callable[[Analysis], Deciding]] = {
    "rct": trial_answer,
    "exposure-effect": exposure_answer,
    "association": association_answer,
    "prediction": prediction_answer,
}


@stage(honours=WEIGHTED, essential=True)
def answer(analysis: Analysis) -> Iterator[Output]:
    """Decide the lead, its claim, the absolute results beside it, and the checks that qualify it."""
    if not analysis.cohort.event.any():
        found = Answer("no_events")
    elif not analysis.study.fits_models:
        found = Answer("described")
    elif analysis.study.published:
        found = with_performance(Answer("answered"), analysis)
    elif not analysis.final.usable or (analysis.study.penalised and not analysis.penalised.converged):
        found = Answer("not_fitted")
    elif analysis.study.penalised:
        # What a penalty keeps is no claim of an association.
        found = with_performance(Answer("answered"), analysis)
    else:
        found = yield from ANSWERS[analysis.study.type](analysis)
        if needs_refit(analysis.final.cohort):
            yield from as_page_one_shows_them(analysis)
            found = replace(found, model="answer")
    found = yield from with_absolute_results(found, analysis)
    failures = [finding for finding in analysis.findings if finding.failed and matters(finding, analysis)]
    failed = tuple(check for check in CHECKS if any(finding.check == check for finding in failures))
    averages = tuple(term for each in failures if each.check == "proportional_hazards" for term in each.terms)
    yield numbers(Key("answer"), {"failed_checks": len(failed)})
    yield replace(found, averages=averages, failed_checks=failed, figure=_figure(found, analysis))


def _figure(found: Answer, analysis: Analysis) -> MainFigure:
    """Crude curves never stand beside an adjusted ratio."""
    if found.status != "answered" or not analysis.models["final"].terms:
        return "curves"
    if analysis.study.type == "prediction" and "calibration" in analysis.figures:
        return "calibration"
    if analysis.study.penalised or analysis.study.published:
        return "curves"
    if not analysis.study.focus:
        return "forest"
    if "dose_response" in analysis.figures and not analysis.cohort.variables[analysis.focus].is_factor:
        return "dose_response"
    is_adjusted = analysis.study.exposure and (found.adjusted_for or analysis.study.strata)
    if is_adjusted:
        return "standardised" if "standardised" in analysis.figures else "forest"
    return "standardised" if found.risk_source == "weighted" else "curves"
