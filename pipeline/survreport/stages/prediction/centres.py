"""Internal-external validation: the model is built without each centre in turn, and tried in that centre."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.special import expit, logit

from survreport.arrays import Flags, Floats
from survreport.modelling.development import Developer
from survreport.modelling.estimates import Statistics
from survreport.modelling.modeller import Modeller
from survreport.results import Key, NotEstimable, Output, at_time, numbers
from survreport.stages.context import Analysis
from survreport.stages.prediction.equation import AnyForecast, Equation, for_calibration
from survreport.stages.prediction.measures import Assessment, Sample
from survreport.stages.prediction.performance import Performance
from survreport.stages.prediction.subsets import groups_of, has_enough, subset_numbers, without_measures
from survreport.stages.prediction.validation import plan_for
from survreport.stages.resampling import share_out
from survreport.stages.stage import ONE_WEIGHTED_ROW_EACH, stage
from survreport.stats.inference import Estimate
from survreport.stats.validation.meta_analysis import pool
from survreport.study import Study

# From the scale on which each measure is pooled back to its own.
BACK: dict[str, Callable[[Floats], Floats]] = {
    "concordance": expit,
    "auc": expit,
    "calibration_slope": np.asarray,
    "oe_ratio": np.exp,
}


@stage(honours=ONE_WEIGHTED_ROW_EACH, asked=lambda study: study.validation.leave_out)
def leave_out_centres(analysis: Analysis) -> Iterator[Output]:
    """Build the model without each centre, try it there, and pool the results."""
    if (risks := analysis.prediction_risks) is None:
        return
    modeller, plan = risks.model.modeller, plan_for(analysis, risks)
    cohort, name = modeller.cohort, analysis.study.validation.leave_out or ""
    centres = groups_of(cohort, (name,))
    tried = {where: rows for where, rows in centres.items() if has_enough(cohort, rows)}
    work = partial(_forecasts, analysis.study, modeller, analysis.shrinkage, plan.times, list(tried.values()))
    forecasts = dict(zip(tried, share_out(analysis, work, len(tried)), strict=True))

    whole, found = Sample(for_calibration(modeller), plan), []
    for where, rows in centres.items():
        if forecast := forecasts.get(where):
            found.append(Performance.of("left_out", Assessment(whole.take(rows), forecast)))
            yield from subset_numbers(found[-1], where, analysis)
        else:
            why = NotEstimable.NOT_CONVERGED if where in tried else NotEstimable.FEW_SUBJECTS
            yield without_measures("left_out", where, cohort, rows, why)

    key = Key("performance", term=name)
    yield numbers(key._replace(model="pooled"), {"centres": len(found)})
    yield from _pooled(analysis, key, "concordance", [_logit(each.estimate(None, "concordance")) for each in found])
    yield from _pooled(analysis, key, "calibration_slope", [each.estimate(None, "calibration_slope") for each in found])
    for i in plan.reported:
        at, reaching = key._replace(at=at_time(plan.times[i])), [each for each in found if i in each.times]
        yield from _pooled(analysis, at, "auc", [_logit(each.estimate(i, "auc")) for each in reaching])
        yield from _pooled(analysis, at, "oe_ratio", [each.log_oe_ratio(analysis, i) for each in reaching])


def _forecasts(
    study: Study, original: Modeller, shrinkage: tuple[float, ...], times: Floats, centres: list[Flags], chunk: range
) -> list[AnyForecast | None]:
    develop, found = Developer(study, original, shrinkage), list[AnyForecast | None]()
    for rows in (centres[number] for number in chunk):
        risks = develop(original.subset(~rows), times)
        found.append(Equation(risks).forecast_for(original, times).take(rows) if risks else None)
    return found


def _logit(share: Estimate) -> Estimate:
    if not 0 < share.value < 1:
        return Estimate(np.nan, np.nan)
    return Estimate(float(logit(share.value)), share.se / (share.value * (1 - share.value)))


def _pooled(analysis: Analysis, key: Key, name: str, estimates: list[Estimate]) -> Iterator[Output]:
    """The mean over centres; and, under `new_centre`, the limits within which another centre's own value would lie."""
    pooled = pool(np.array([each.value for each in estimates]), np.array([each.se for each in estimates]))
    for model, estimate in {"pooled": pooled and pooled.mean, "new_centre": pooled and pooled.new_centre}.items():
        found: Statistics = {name: NotEstimable.UNDEFINED}
        if estimate:
            values = BACK[name](np.array([estimate.value, *estimate.limits(analysis.study.settings.confidence)]))
            found = dict(zip((name, f"{name}_lower", f"{name}_upper"), values, strict=True))
        yield numbers(key._replace(model=model), found)
