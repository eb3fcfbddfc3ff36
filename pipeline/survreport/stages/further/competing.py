"""The final terms under competing events: a cause-specific model for each other cause, and the Fine-Gray model."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from survreport.modelling.absolute_risk import risk_model
from survreport.modelling.estimates import effects, test_values
from survreport.modelling.modeller import Model
from survreport.results import Cause, Finding, Key, Output, numbers
from survreport.stages.context import Analysis
from survreport.stages.recording.models import coefficient_records, counts, effect_records
from survreport.stages.recording.verdicts import judged
from survreport.stages.stage import UNWEIGHTED, stage
from survreport.study.terms import partners_of, terms_with


@stage(honours=UNWEIGHTED, asked=lambda study: study.competing_codes)
def competing_models(analysis: Analysis) -> Iterator[Output]:
    """Model each competing cause, and the cumulative incidence of the event."""
    final = analysis.final
    cohort = final.cohort
    if not (cohort.has_competing and final.terms):
        return
    for number in range(2, len(cohort.causes) + 1):
        of_this_cause = replace(cohort, cause=(cohort.cause == number).astype(np.intp))
        model = final.modeller.variant(cohort=of_this_cause).model(final.terms)
        yield from _records(analysis, model, Key("cause_specific", Cause(number)))
        if focus := analysis.study.focus:
            test = model.modeller.test(model.terms, *terms_with(model.terms, focus))
            values = test_values(test, analysis.study.settings.alpha, "failed")
            yield from judged("competing_event", Key("competing_test", Cause(number), focus), values)
    risks = analysis.final_risks
    subdistribution = risks.model if risks else risk_model(final)
    if not subdistribution:
        yield Finding("no_absolute_risk", Key("sample"), failed=False)
        return
    if subdistribution.modeller.strata:
        # Absolute risks need the strata. The model of cmprsk::crr has none, so both are given.
        yield from _records(analysis, subdistribution, Key("fine_gray", "stratified"))
        subdistribution = subdistribution.modeller.variant(strata=()).model(final.terms)
    yield from _records(analysis, subdistribution, Key("fine_gray", "final"))


def _records(analysis: Analysis, model: Model, key: Key) -> Iterator[Output]:
    study = analysis.study
    yield numbers(key, counts(model.cohort))
    yield from coefficient_records(model, key, study)
    if study.focus:
        found = effects(model, study.focus, partners_of(model.terms, study.focus))
        yield from effect_records(model, found, Key(f"{key.analysis}_effect", key.model, study.focus), study)
