"""The checks of a prediction model. It is judged by its calibration and its discrimination."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from survreport.results import Decision, Finding, Key, Output, at_time, numbers
from survreport.stages.context import Analysis
from survreport.stages.prediction.measures import CONCORDANCE, SLOPE
from survreport.stages.prediction.performance import Performance
from survreport.stages.stage import ONE_WEIGHTED_ROW_EACH, stage
from survreport.stats.inference import holm
from survreport.stats.validation.sample_size import TARGET_SHRINKAGE

# An external slope or ratio fails if it is this far from one, beyond chance.
TOLERATED_MISCALIBRATION = 0.1
# A penalty that predicts best often shrinks a little too much. Beyond this slope the risks mislead.
STEEPEST_SLOPE = 1.25
# The standard deviation of the error in the log hazard at which risks are wrong by about that much on average.
TOLERATED_HAZARD_ERROR = 0.125


def verdicts(performances: list[Performance], analysis: Analysis) -> Iterator[Output]:
    by_kind = {performance.kind: performance for performance in performances}
    # A shrunk model has been cured of its overfitting, by the factor that is already recorded.
    if (corrected := by_kind.get("corrected")) and not analysis.study.shrink:
        factor, key = corrected.number(*SLOPE), Key("shrinkage")
        yield numbers(key, {"factor": factor, "threshold": TARGET_SHRINKAGE})
        if not math.isnan(factor):
            yield from _judged("overfitting", key, key, factor < TARGET_SHRINKAGE)
        if analysis.study.penalised and factor > STEEPEST_SLOPE and "external" not in by_kind:
            yield Finding("shrunk_too_far", key)
    if external := by_kind.get("external"):
        yield from _calibration(external, analysis)
    elif corrected and analysis.models["final"].terms:
        lower, _ = corrected.estimate(*CONCORDANCE).limits(analysis.study.settings.confidence)
        if not math.isnan(lower):
            yield from _judged("no_discrimination", corrected.key, corrected.key, lower <= 0.5)


def _calibration(external: Performance, analysis: Analysis) -> Iterator[Output]:
    """The slope takes half of `check_alpha`, and the report times share the other half."""
    level, plan = analysis.study.settings.check_alpha / 2, external.assessment.sample.plan
    slope, test = external.estimate(*SLOPE), Key("calibration_test", "external")
    if math.isfinite(p := replace(slope, value=slope.value - 1).p):
        failed = p < level and abs(slope.value - 1) > TOLERATED_MISCALIBRATION
        yield numbers(test, {"p": p, "threshold": level, "failed": failed})
        yield from _judged("external_slope", test, external.key, failed)

    if unreached := [plan.times[i] for i in plan.reported if i not in external.times]:
        yield Finding("external_too_short", external.key._replace(at=at_time(unreached[0])))
    of_times = {i: p for i in external.times if math.isfinite(p := external.log_oe_ratio(analysis, i).p)}
    for (i, p), adjusted in zip(of_times.items(), holm(list(of_times.values())), strict=True):
        at = at_time(external.times[i])
        failed = adjusted < level and abs(external.number(i, "oe_ratio") - 1) > TOLERATED_MISCALIBRATION
        yield numbers(test._replace(at=at), {"p": p, "p_adjusted": adjusted, "threshold": level, "failed": failed})
        yield from _judged("external_risk", test._replace(at=at), external.key._replace(at=at), failed)


def _judged(check: str, test: Key, measure: Key, failed: bool) -> Iterator[Output]:
    yield Decision(check, "", "failed" if failed else "passed", test)
    if failed:
        yield Finding(check, measure)


@stage(honours=ONE_WEIGHTED_ROW_EACH)
def hazards_harm(analysis: Analysis) -> Iterator[Output]:
    """Where hazards are not proportional, find how far that puts the score from the best one for each report time.

    The final terms are fitted again to the events up to that time. With χ² for the gain in likelihood, less what chance
    would give, √(χ² / events) is the standard deviation of the score's error there.
    """
    if not any(finding.check == "proportional_hazards" for finding in analysis.findings):
        return
    model, sizes = analysis.final_cox.first, {}
    cohort, fit = model.cohort, model.fit
    for time in analysis.description.times:
        censored = model.modeller.variant(cohort=replace(cohort, cause=cohort.cause * (cohort.time <= time)))
        if events := np.count_nonzero(censored.cohort.event):
            gain = (
                censored.model(model.terms).fit.loglik - censored.model_at(model.terms, fit.maximum.estimate).fit.loglik
            )
            by_chance = np.count_nonzero(fit.free) * (1 - events / np.count_nonzero(cohort.event))
            sizes[time] = math.sqrt(max(2 * gain - by_chance, 0) / events)
            yield numbers(Key("hazards_harm", at=at_time(time)), {"size": sizes[time]})
    size = max(sizes.values(), default=0.0)
    found = {"size": size, "threshold": TOLERATED_HAZARD_ERROR, "failed": size > TOLERATED_HAZARD_ERROR}
    yield numbers(Key("hazards_harm"), found)
