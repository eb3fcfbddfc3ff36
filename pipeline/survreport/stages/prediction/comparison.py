"""The study's model against each one under `compare`, on the same subjects."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice

import numpy as np

from survreport.modelling.absolute_risk import Risks
from survreport.modelling.estimates import test_values
from survreport.modelling.modeller import Model
from survreport.results import Key, ModelName, ModelTerms, Output, Step, at_time, numbers
from survreport.stages.context import Analysis
from survreport.stages.prediction.measures import Assessment
from survreport.stages.prediction.optimism import Resamples
from survreport.stages.prediction.performance import Performance
from survreport.stages.recording.models import coefficient_records, counts
from survreport.stats.imputation.pooling import pool
from survreport.stats.inference import Estimate
from survreport.study.terms import without

DIFFERENCES = ("auc", "uno", "brier")


def compared_model(name: str, model: Model, analysis: Analysis) -> Iterator[Output]:
    """Its ratios and, where one of the two models holds the other's terms, the test of the rest."""
    study, own = analysis.study, analysis.final.terms
    key = Key(model.form.analysis, Step("compared", name))
    yield ModelTerms(key.model, model.terms, study.strata, analysis.models["final"].known)
    yield numbers(key, counts(model.cohort))
    yield from coefficient_records(model, key, study)
    yield from _survival_at_zero(model, key.model, analysis)
    smaller, larger = sorted((own, model.terms), key=len)
    # A penalised model is no maximum of the likelihood.
    if set(smaller) < set(larger) and not study.penalised:
        test = model.modeller.test(larger, *without(larger, *smaller))
        yield numbers(Key("comparison", name), test_values(test, study.settings.alpha))


def _survival_at_zero(model: Model, name: ModelName, analysis: Analysis) -> Iterator[Output]:
    """With its ratios, this gives a Cox model's risks. It is left out where no one baseline would."""
    design, times = analysis.design, np.array(analysis.description.times)
    if not model.usable or design.family.parametric or design.competing or design.imputed or analysis.study.strata:
        return
    hazard = Risks(model, times).baseline.cumulative_hazard(
        np.array([-model.fit.coef @ model.fit.columns.centre]), None, times
    )
    for time, survival in zip(times, np.exp(-hazard[:, 0]), strict=True):
        if time <= model.cohort.time[-1]:
            yield numbers(Key("compared_baseline", name, at=at_time(time)), {"baseline_survival": survival})


def differences(own: Performance, other: Performance, resamples: Resamples, analysis: Analysis) -> Iterator[Output]:
    """Both are of one kind and one sample, so the rows' influences can be subtracted."""
    confidence, count = analysis.study.settings.confidence, max(len(own.assessments), len(other.assessments))
    # A model without imputed variables is the same in every data set.
    found = list(islice(map(_differences, cycle(own.assessments), cycle(other.assessments)), count))
    for name in found[0]:
        i, measure = name
        estimate = pool([each[name] for each in found]) if count > 1 else found[0][name]
        estimate = replace(estimate, value=own.number(*name) - other.number(*name))
        if own.kind == "corrected" and resamples.penalised:
            estimate = replace(estimate, se=resamples.error_of_difference(other.compared, name))
        statistics = (f"{measure}_difference{side}" for side in ("", "_lower", "_upper"))
        values = dict(zip(statistics, (estimate.value, *estimate.limits(confidence)), strict=True))
        yield numbers(Key("comparison", other.compared, at=at_time(own.times[i])), values)


def _differences(own: Assessment, other: Assessment) -> dict[tuple[int, str], Estimate]:
    pairs = zip(own.influences(), other.influences(), strict=True)
    return {
        (i, measure): own.sample.estimate(ours - theirs)
        for ((i, measure), ours), (_, theirs) in pairs
        if i is not None and measure in DIFFERENCES
    }
