"""What to read instead of one hazard ratio, for each term whose hazards are not proportional."""

from collections.abc import Iterable, Iterator

import numpy as np

from survreport.modelling.estimates import Estimated, comparisons, effects, ratio_values
from survreport.modelling.modeller import Model
from survreport.results import Key, Output, numbers
from survreport.stages.context import Analysis
from survreport.stages.recording.models import effect_records, model_records
from survreport.stages.stage import WEIGHTED, stage
from survreport.stats.cox.time_varying import VaryingFits
from survreport.study.terms import in_order, main_effects, variables_of, without


@stage(honours=WEIGHTED)
def remedies(analysis: Analysis) -> Iterator[Output]:
    """Fit early and late hazard ratios, and stratify by failing factors."""
    study = analysis.study
    # A remedy costs a reader little, so it is fitted wherever a term's own test is significant.
    judged_terms = (each for each in analysis.decisions if each.rule == "proportional_hazards" and each.term)
    failed = [
        each.term for each in judged_terms if each.outcome == "failed" or analysis.values(each.evidence)["significant"]
    ]
    if not failed:
        return
    final = analysis.final_cox
    modeller, terms, cohort = final.modeller, main_effects(final.terms), final.cohort

    middle = float(np.median(cohort.time[cohort.event]))
    early = np.count_nonzero(cohort.event & (cohort.time <= middle))
    yield numbers(
        Key("time_split", "final"), {"time": middle, "early_events": early, "late_events": cohort.event.sum() - early}
    )
    for place, estimate in period_ratios(final, in_order(variables_of(failed), terms), middle).items():
        yield numbers(Key("time_split", "final", *place), ratio_values(estimate, study))

    by = tuple(name for name in terms if name in failed and name != study.focus and cohort.variables[name].is_factor)
    if by and by != terms:
        stratified = modeller.variant(strata=(*modeller.strata, *by)).model(without(terms, *by))
        yield from model_records(stratified, "stratified", study, analysis.models["final"].known)
        if study.exposure:
            key = Key("effect", "stratified", study.exposure)
            yield from effect_records(stratified, effects(stratified, study.exposure), key, study)


def period_ratios(model: Model, names: Iterable[str], split: float) -> dict[tuple[str, str, str], Estimated]:
    """Each variable's log ratios by level and period, split in turn, in the model without its interactions."""
    if (terms := main_effects(model.terms)) != model.terms:
        model = model.modeller.model(terms)
    fits, found = VaryingFits(model.fit, np.array([split]), np.array([0.0, 1.0])), {}
    for name in names:
        columns = model.columns_of(name)
        fit = fits.fit(columns)
        for period, late in (("early", 0), ("late", 1)):
            for level, contrast in comparisons(model, name).items():
                found[name, level, period] = fit.estimate(np.concatenate([contrast, late * contrast[columns]]))
    return found
