"""The study's model against each one under `compare`, on the same subjects."""

from collections.abc import Iterator
from dataclasses import replace

from survreport.modelling.estimates import test_values
from survreport.modelling.modeller import Model
from survreport.results import Key, ModelTerms, Output, Step, at_time, numbers
from survreport.stages.context import Analysis
from survreport.stages.prediction.optimism import Resamples
from survreport.stages.prediction.performance import Performance
from survreport.stages.recording.models import coefficient_records, counts
from survreport.study.terms import without

DIFFERENCES = ("auc", "uno", "brier")


def compared_model(name: str, model: Model, analysis: Analysis) -> Iterator[Output]:
    """Its ratios and, where one of the two models holds the other's terms, the test of the rest."""
    study, own = analysis.study, analysis.final.terms
    key = Key(model.form.analysis, Step("compared", name))
    yield ModelTerms(key.model, model.terms, study.strata, analysis.models["final"].known)
    yield numbers(key, counts(model.cohort))
    yield from coefficient_records(model, key, study)
    smaller, larger = sorted((own, model.terms), key=len)
    # A penalised model is no maximum of the likelihood.
    if set(smaller) < set(larger) and not study.penalised:
        test = model.modeller.test(larger, *without(larger, *smaller))
        yield numbers(Key("comparison", name), test_values(test, study.settings.alpha))


def differences(own: Performance, other: Performance, resamples: Resamples, analysis: Analysis) -> Iterator[Output]:
    """Both are of one kind and one sample, so the rows' influences can be subtracted."""
    sample, confidence = own.assessment.sample, analysis.study.settings.confidence
    for (name, ours), (_, theirs) in zip(own.assessment.influences(), other.assessment.influences(), strict=True):
        i, measure = name
        if i is None or measure not in DIFFERENCES:
            continue
        estimate = replace(sample.estimate(ours - theirs), value=own.number(*name) - other.number(*name))
        if own.kind == "corrected" and resamples.penalised:
            estimate = replace(estimate, se=resamples.error_of_difference(other.compared, name))
        statistics = (f"{measure}_difference{side}" for side in ("", "_lower", "_upper"))
        values = dict(zip(statistics, (estimate.value, *estimate.limits(confidence)), strict=True))
        yield numbers(Key("comparison", other.compared, at=at_time(own.times[i])), values)
