"""What was imputed, and the complete cases as a sensitivity analysis. The modeller does the imputing and pooling."""

from collections.abc import Iterator

import numpy as np

from survreport.data.cohort import Cohort
from survreport.modelling.estimates import Statistics, effects, ratio_values, reported
from survreport.results import Key, Output, numbers
from survreport.stages.context import Analysis
from survreport.stages.recording.models import counts, effect_records, model_records
from survreport.stages.stage import ONE_WEIGHTED_ROW_EACH, stage
from survreport.study.limits import FEWEST_SUBJECTS
from survreport.study.terms import VariableNames, partners_of

MOST_PATTERNS = 12


@stage(honours=ONE_WEIGHTED_ROW_EACH, asked=lambda study: study.imputation)
def multiple_imputation(analysis: Analysis) -> Iterator[Output]:
    """Describe the missing values, and fit the complete cases beside the pooled model."""
    study = analysis.study
    assert study.imputation
    if not analysis.cohort.event.any():
        return
    # A trial's primary model has no covariates to impute.
    chosen, imputation = analysis.models.get("adjusted", analysis.models["final"]), analysis.imputation_model
    cohort, key = imputation.cohort, Key("imputation", chosen.name)
    incomplete = np.count_nonzero(~cohort.known(imputation.imputed or study.modelled))
    summary: Statistics = {
        "datasets": study.imputation.datasets,
        "incomplete": incomplete,
        "share": incomplete / (len(cohort) or 1),
    }
    yield numbers(key, {**counts(cohort), **summary})
    if not analysis.design.imputed:
        return
    yield numbers(key, {"sweeps": imputation.sweeps})
    for name in imputation.imputed:
        missing = np.count_nonzero(~cohort.known([name]))
        yield numbers(Key("imputed", term=name), {"missing": missing, "share": missing / len(cohort)})
    yield from _patterns(cohort, imputation.imputed)

    pooled = analysis.model_named(chosen.name)
    for place, _, estimate in reported(pooled, key):
        yield numbers(place, ratio_values(estimate, study, pooled.form.ratio))
    modeller = analysis.modeller_on(cohort.take(cohort.known((*chosen.known, *chosen.strata))), chosen.strata)
    modeller.codings.keep_curves_of(pooled.modeller.codings, chosen.known)
    complete = modeller.model(chosen.terms)
    yield from model_records(complete, "complete_cases", study, chosen.known)
    if study.exposure:
        for name, model in (("imputed", pooled), ("complete_cases", complete)):
            found = effects(model, study.exposure, partners_of(chosen.terms, study.exposure))
            yield from effect_records(model, found, Key("effect", name, study.exposure), study)


def _patterns(cohort: Cohort, names: VariableNames) -> Iterator[Output]:
    """Each set of variables that are missing together, the commonest first. The rare ones are counted as `other`."""
    lacks = np.array([~cohort.known([name]) for name in names])
    packed = np.ascontiguousarray(np.packbits(lacks, axis=0).T)
    _, first, pattern, sizes = np.unique(
        packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True, return_counts=True
    )
    shown = [each for each in np.argsort(-sizes, kind="stable")[:MOST_PATTERNS] if sizes[each] >= FEWEST_SUBJECTS]
    for number, each in enumerate(shown, 1):
        key = Key("missing_pattern", level=str(number))
        yield numbers(key, {**counts(cohort, pattern == each), "share": sizes[each] / len(cohort)})
        for name, is_missing in zip(names, lacks[:, first[each]], strict=True):
            yield numbers(key._replace(term=name), {"lacks": is_missing})
    if (rest := ~np.isin(pattern, shown)).any():
        yield numbers(Key("missing_pattern", level="other"), {**counts(cohort, rest), "share": rest.mean()})
