"""How much worse the treated who left early must have fared for a trial's verdict to turn."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from survreport.arrays import Floats, Ints
from survreport.data.cohort import Cohort
from survreport.data.reasons import positions_of_reasons
from survreport.modelling.arms import Evidence
from survreport.modelling.estimates import Estimated, ratio_values
from survreport.modelling.log_rank import log_rank_z
from survreport.modelling.modeller import Model
from survreport.results import Feature, Key, NotEstimable, Output, Results, Value, known, numbers
from survreport.stages.answer.revising import changed
from survreport.stages.context import Analysis
from survreport.stages.stage import ONE_ROW_EACH, stage
from survreport.stats.cox.imputed_times import draw
from survreport.stats.cox.model import Cox
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.fitting.fit import fit_model
from survreport.stats.imputation.pooling import pool_estimates
from survreport.stats.inference import Estimate

FACTORS = (1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 7, 10, 20, 100)


@stage(honours=ONE_ROW_EACH - {Feature.CLUSTERS}, asked=lambda study: study.tipping_point)
def tipping_point(analysis: Analysis) -> Iterator[Output]:
    """Impute those subjects' event times at each factor, and pool the ratio and the declared test by Rubin's rules."""
    study, model, hypothesis = analysis.study, analysis.final, analysis.study.to_test
    cohort, arms = model.cohort, list(model.cohort.variables[analysis.focus].levels)
    assert study.tipping_point
    if not (model.usable and model.fit.free.all()):
        return
    key = Key("tipping_point", "", analysis.focus, arms[1])
    left_early = np.isin(
        cohort.censoring_reason if cohort.censoring_reason is not None else -1, positions_of_reasons(cohort, study)
    )
    imputed = np.flatnonzero(left_early & (cohort.cause == 0) & (cohort.values[analysis.focus] == 1))
    is_raised = (hypothesis.direction or np.sign(model.fit.coef[0])) <= 0
    yield numbers(key, {"subjects": len(imputed), "imputations": study.tipping_point.imputations, "raised": is_raised})
    if not len(imputed):
        return
    multipliers = np.array(FACTORS, float) ** (1 if is_raised else -1)
    random, found = np.random.default_rng(study.settings.seed), []
    for done in range(study.tipping_point.imputations):
        analysis.on_progress(done, study.tipping_point.imputations)
        found.append([_analysed(analysis, model, each) for each in _completed(model, imputed, multipliers, random)])
    for factor, results in zip(FACTORS, zip(*found, strict=True), strict=True):
        ratio, test = (pool_estimates(each) for each in zip(*results, strict=True))
        z = test.value / test.se if isinstance(test, Estimate) else math.nan
        p = Evidence.of(z, Estimate(z, 1).p).on_the_sides_of(hypothesis).p
        shown = {name: value for name, value in ratio_values(ratio, study).items() if name in ("hr", "lower", "upper")}
        yield numbers(key._replace(at=f"{factor:g}"), {"factor": factor, **shown, "z": z, "p": p})


def _completed(model: Model, imputed: Ints, multipliers: Floats, random: np.random.Generator) -> Iterator[Cohort]:
    """One imputation at each factor. A competing event, at its own unchanged hazard, may come first."""
    cohort, strata, columns = model.cohort, model.modeller.stratum, model.fit.columns
    own = draw(cohort.time, cohort.event, cohort.entry, strata, columns, imputed, random)
    end = np.full(len(imputed), cohort.time[-1])
    if cohort.has_competing:
        end = np.minimum(
            end, draw(cohort.time, cohort.cause > 1, cohort.entry, strata, columns, imputed, random).times(1)
        )
    for multiplier in multipliers:
        time, cause, event_time = cohort.time.copy(), cohort.cause.copy(), own.times(multiplier)
        time[imputed], cause[imputed] = np.minimum(event_time, end), event_time <= end
        yield replace(cohort, time=time, cause=cause)


def _analysed(analysis: Analysis, model: Model, rows: Cohort) -> tuple[Estimated, Estimated]:
    """The log ratio, and what the declared test compares with zero."""
    modeller, hypothesis = model.modeller, analysis.study.to_test
    sets = RiskSets(rows.time, rows.event, rows.entry, modeller.stratum, ties=modeller.ties)
    start = model.fit.maximum.estimate * model.fit.maximum.regular
    ratio = fit_model(Cox(sets), model.fit.columns, start=start).column_estimate(0)
    if hypothesis.kind == "logrank" and not hypothesis.margin:
        return ratio, Estimate(log_rank_z(rows, rows.values[analysis.focus] == 1, modeller.strata, modeller.ties), 1)
    if isinstance(ratio, NotEstimable):
        return ratio, ratio
    return ratio, Estimate(ratio.value - math.log(hypothesis.margin or 1), ratio.se)


def with_turning_factor(results: Results) -> Results:
    """Once the verdict and its level are settled: the factors at which it holds, and the one at which it turns."""
    rows = {key: values for key, values in results.by_key.items() if key.analysis == "tipping_point"}
    if not (rows and results.answer.leads):
        return results
    (key, summary), *by_factor = rows.items()
    lead, answer = results.answer.leads[0], results.by_key[results.answer.leads[0].key]
    if not lead.succeeds or results.answer.is_follow_up:
        return changed(results, {key: {"factor": NotEstimable.NO_VERDICT}})
    # Under Holm's correction, the part of the level that this analysis was given.
    share = known(answer, "p") / known(answer, "p_adjusted") if known(answer, "p_adjusted") > 0 else 1
    level = known(answer, "threshold") * share
    critical = -float(ndtri(level / results.study.to_test.sides))
    room = np.array([known(values, "z") * (-1 if summary["raised"] else 1) - critical for _, values in by_factor])
    changes: dict[Key, dict[str, Value]] = {
        at: {"threshold": level, "holds": float(each >= 0)} for (at, _), each in zip(by_factor, room, strict=True)
    }
    return changed(results, changes | {key: {"factor": _turning(room)}})


def _turning(room: Floats) -> Value:
    """`room` is how far z is past its critical value at each factor. It is close to linear in the log factor."""
    if np.isnan(room).any():
        return NotEstimable.UNDEFINED
    if not (room < 0).any():
        return NotEstimable.NEVER_TURNS
    first = int(np.argmax(room < 0))
    pair = [first, max(first - 1, 0)]
    return float(np.exp(np.interp(0, room[pair], np.log(FACTORS)[pair])))
