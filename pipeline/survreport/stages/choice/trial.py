"""The models of a randomised trial. All are declared; nothing is selected from the data."""

from collections.abc import Iterator

from survreport.modelling.selection import all_terms
from survreport.results import Output
from survreport.stages.context import Analysis
from survreport.stages.recording.models import model_records
from survreport.stages.stage import WEIGHTED, stage


@stage(honours=WEIGHTED, essential=True)
def primary_model(analysis: Analysis) -> Iterator[Output]:
    """Fit the treatment alone."""
    terms = (analysis.focus,)
    yield from model_records(analysis.modeller(terms).model(terms), "final", analysis.study, terms)


@stage(honours=WEIGHTED)
def adjusted_model(analysis: Analysis) -> Iterator[Output]:
    """Adjust for the declared covariates."""
    study = analysis.study
    if study.others:
        known = (analysis.focus, *study.others)
        model = analysis.modeller(known).model((analysis.focus, *all_terms(study)))
        yield from model_records(model, "adjusted", study, known)
