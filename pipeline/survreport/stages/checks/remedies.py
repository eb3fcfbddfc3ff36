"""What to read instead of one hazard ratio, for each term whose hazards are not proportional."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from survreport.modelling.estimates import Estimated, comparisons, effects, estimate_of, ratio_values
from survreport.modelling.modeller import Model
from survreport.results import Key, Output, numbers
from survreport.stages.context import Analysis
from survreport.stages.recording.models import effect_records, model_records
from survreport.stages.stage import WEIGHTED, stage
from survreport.stats.cox.time_varying import VaryingFits
from survreport.stats.imputation.pooling import pool_estimates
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
    # Declared periods are part of the plan, whatever the checks found.
    planned = [study.focus] if study.focus and study.settings.periods and analysis.final.usable else []
    if not (failed or planned):
        return
    final = analysis.final_cox
    modeller, terms, cohort = final.modeller, main_effects(final.terms), final.cohort

    cuts = study.settings.periods or (float(np.median(cohort.time[cohort.event])),)
    events = np.bincount(np.searchsorted(cuts, cohort.time[cohort.event]), minlength=len(cuts) + 1)
    yield numbers(Key("time_split", "final"), {"time": cuts[0], "early_events": events[0], "late_events": events[-1]})
    for position, period in enumerate(period_names(cuts)):
        bounds = {"from": cuts[position - 1]} if position else {}
        bounds |= {"to": cuts[position]} if position < len(cuts) else {}
        yield numbers(Key("period", at=period), bounds | {"events": events[position]})
    for place, estimate in period_ratios(final, in_order(variables_of([*planned, *failed]), terms), cuts).items():
        yield numbers(Key("time_split", "final", *place), ratio_values(estimate, study))

    by = tuple(name for name in terms if name in failed and name != study.focus and cohort.variables[name].is_factor)
    if by and by != terms:
        stratified = modeller.variant(strata=(*modeller.strata, *by)).model(without(terms, *by))
        yield from model_records(stratified, "stratified", study, analysis.models["final"].known)
        if study.exposure:
            key = Key("effect", "stratified", study.exposure)
            yield from effect_records(stratified, effects(stratified, study.exposure), key, study)


def period_names(cuts: Sequence[float]) -> list[str]:
    return ["early", *(f"period_{number}" for number in range(2, len(cuts) + 1)), "late"]


def period_ratios(model: Model, names: Sequence[str], cuts: Sequence[float]) -> dict[tuple[str, str, str], Estimated]:
    """Each variable's log ratios by level and period, split in turn, in the model without its interactions."""
    if (terms := main_effects(model.terms)) != model.terms:
        model = model.modeller.model(terms)
    found = [_period_ratios(each, names, cuts) for each in model.completed()]
    return {place: pool_estimates([each[place] for each in found]) for place in found[0]}


def _period_ratios(model: Model, names: Sequence[str], cuts: Sequence[float]) -> dict[tuple[str, str, str], Estimated]:
    if len(cuts) > 1:
        return _each_period_alone(model, names, cuts)
    fits, found = VaryingFits(model.fit, np.array(cuts), np.array([0.0, 1.0])), {}
    for name in names:
        columns = model.columns_of(name)
        fit = fits.fit(columns)
        for period, late in (("early", 0), ("late", 1)):
            for level, contrast in comparisons(model, name).items():
                found[name, level, period] = fit.estimate(np.concatenate([contrast, late * contrast[columns]]))
    return found


def _each_period_alone(
    model: Model, names: Sequence[str], cuts: Sequence[float]
) -> dict[tuple[str, str, str], Estimated]:
    """A partial likelihood of one period's events is that period's own, since it draws on no other risk sets."""
    cohort, found = model.cohort, {}
    for position, period in enumerate(period_names(cuts)):
        within = replace(cohort, cause=cohort.cause * (np.searchsorted(cuts, cohort.time) == position))
        fitted = model.modeller.variant(cohort=within).model(model.terms)
        for name in names:
            for level, contrast in comparisons(model, name).items():
                found[name, level, period] = estimate_of(fitted, contrast, unique=True)
    return found
