"""Accelerated failure time models of the final terms, compared with each other and with the observed curves."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from survreport.arrays import Flags, Floats
from survreport.results import Decision, Figure, Key, NotEstimable, Output, Panel, Series, numbers
from survreport.stages.context import Analysis
from survreport.stages.design import without
from survreport.stages.estimates import Statistics, coefficients, ratio_values, test_values
from survreport.stages.model_records import counts
from survreport.stages.modelling import Model, Test, likelihood_ratio
from survreport.stages.plotting import series, spread_evenly
from survreport.stats.curves import kaplan_meier, nelson_aalen
from survreport.stats.fit import Fit
from survreport.stats.generalised_gamma import GeneralisedGamma
from survreport.stats.inference import ChiSquare, Estimate
from survreport.stats.newton import FOR_LIKELIHOOD, maximise
from survreport.stats.parametric import ERRORS, without_zeros
from survreport.stats.predicted import ParametricBaseline
from survreport.study import Study

# These models have no strata, so stratifying factors enter as terms, unless they have more levels than this.
MOST_STRATUM_LEVELS = 30
CURVE_POINTS, CURVE_ROWS = 60, 1000


def parametric_models(analysis: Analysis) -> Iterator[Output]:
    """Fit the exponential, Weibull, log-logistic and log-normal models."""
    study, final = analysis.study, analysis.final
    cohort = final.cohort
    if not (final.usable and final.terms and cohort.time[-1] > 0):
        return
    strata = without(study.strata, *final.terms)
    as_terms = strata if sum(len(cohort.variables[name].levels) for name in strata) <= MOST_STRATUM_LEVELS else ()
    zeros = np.count_nonzero(cohort.time == 0)
    notes = {"zero_times": zeros, "zero_time_as": without_zeros(cohort.time).min(), "strata_as_terms": bool(as_terms)}
    yield numbers(Key("parametric"), counts(cohort) | notes)

    models = {name: final.modeller.variant(family=name, strata=()).model((*final.terms, *as_terms)) for name in ERRORS}
    fitted = dict(models)
    if study.settings.generalised_gamma:
        fitted["generalised_gamma"] = _generalised_gamma(models)
        yield from _shape_records(fitted["generalised_gamma"], models, study)
    for name, model in fitted.items():
        yield from _records(name, model, final, study)
    yield numbers(Key("parametric_test", "exponential"), test_values(_constant_hazard(models), study.settings.alpha))

    aic = {name: model.fit.aic for name, model in fitted.items() if model.usable}
    if aic:
        best = min(aic, key=aic.__getitem__)
        for name in aic:
            yield numbers(Key("parametric", name), {"aic_above_best": aic[name] - aic[best], "best": name == best})
        yield Decision("best_parametric", "", best, Key("parametric", best))
        yield _fitted_curves(study, final, {name: model for name, model in models.items() if model.usable})


def _records(name: str, model: Model, final: Model, study: Study) -> Iterator[Output]:
    fit, estimate = model.fit, model.fit.maximum.estimate
    if isinstance(fit.family, GeneralisedGamma):
        family, estimate = fit.family.fixed, estimate[:-1]
    else:
        family = fit.point.family
    intercept = family.location(estimate) - fit.coef @ fit.columns.centre
    summary: Statistics = {
        "loglik": fit.loglik,
        "aic": fit.aic,
        "scale": family.scale(estimate),
        "intercept": intercept,
    }
    if not model.usable:
        summary = dict.fromkeys(summary, np.nan)
    elif not fit.maximum.regular:
        summary["intercept"] = NotEstimable.INFINITE
    yield numbers(Key("parametric", name), summary, NotEstimable.NOT_CONVERGED)
    for column, (term, level, found) in enumerate(coefficients(model, *final.terms)):
        values = ratio_values(found, study, "time_ratio")
        yield numbers(Key("parametric", name, term, level), {"log_time_ratio": values.pop("coef"), **values})
        if name in ("exponential", "weibull"):
            # The fit's own parameter is the coefficient over the scale: minus the log hazard ratio.
            spread = fit.columns.scale[column]
            log_hr = Estimate(-estimate[column] / spread, np.sqrt(abs(fit.variance[column, column])) / spread)
            hazard = ratio_values(log_hr if isinstance(found, Estimate) else found, study)
            yield numbers(Key("parametric_hr", name, term, level), hazard)


def _last_parameter(model: Model) -> Estimate:
    return Estimate(float(model.fit.maximum.estimate[-1]), float(np.sqrt(abs(model.fit.variance[-1, -1]))))


def _nested(whole: Model, fewer: Model, fixed_at: float) -> Test:
    """Test the one parameter that `fewer` fixes: by likelihood ratio, or by robust Wald where rows are clustered."""
    if whole.cohort.cluster is None or not whole.usable:
        return likelihood_ratio(whole.fit.maximum, fewer.fit.maximum)
    last = _last_parameter(whole)
    return ChiSquare(((last.value - fixed_at) / last.se) ** 2, 1) if last.se else NotEstimable.UNDEFINED


def _constant_hazard(models: dict[str, Model]) -> Test:
    return _nested(models["weibull"], models["exponential"], 1.0)


def _generalised_gamma(models: dict[str, Model]) -> Model:
    shape, nearest = max((1.0, models["weibull"]), (0.0, models["lognormal"]), key=lambda pair: pair[1].fit.loglik)
    fit, family = nearest.fit, GeneralisedGamma(nearest.fit.point.family)
    start = np.append(fit.maximum.estimate, shape)
    solved = maximise(family.objective(fit.columns.x), start, tolerance=FOR_LIKELIHOOD / 100, may_diverge=False)
    maximum = solved.maximum if fit.maximum.regular else replace(solved.maximum, converged=False)
    return replace(nearest, fit=Fit(family, fit.columns, maximum, solved.point, fit.cluster))


def _shape_records(gamma: Model, models: dict[str, Model], study: Study) -> Iterator[Output]:
    if gamma.usable:
        shape = _last_parameter(gamma)
        yield numbers(Key("parametric", "generalised_gamma"), {"shape": shape.value, "shape_se": shape.se})
    for name, fixed_at in (("weibull", 1.0), ("lognormal", 0.0)):
        yield numbers(
            Key("parametric_test", name), test_values(_nested(gamma, models[name], fixed_at), study.settings.alpha)
        )


def _fitted_curves(study: Study, final: Model, models: dict[str, Model]) -> Figure:
    """A panel for each model. With competing events it shows cumulative hazards, which claim no absolute risk."""
    cohort, focus = final.cohort, study.focus or ""
    groups = {"": np.ones(len(cohort), dtype=bool)}
    if focus and cohort.variables[focus].is_factor:
        groups = {code: cohort.values[focus] == i for i, code in enumerate(cohort.variables[focus].levels)}
    hazards = cohort.has_competing or study.outcome.recurrent
    observed: list[Series] = []
    predicted: dict[str, list[Series]] = {name: [] for name in models}
    for level, rows in groups.items():
        if not rows.any():
            continue
        time, entry = cohort.time[rows], None if cohort.entry is None else cohort.entry[rows]
        curve = (nelson_aalen if hazards else kaplan_meier)(time, cohort.event[rows], entry)
        grid = np.linspace(0 if entry is None else entry.min(), time.max(), CURVE_POINTS)
        steps = np.unique([grid[0], *curve.time[spread_evenly(len(curve.time), 2 * CURVE_POINTS)], grid[-1]])
        observed.append(series("step", steps, curve.at(steps), level=level, role="observed"))
        for name, model in models.items():
            hazard = _mean_hazard(model, rows, grid)
            predicted[name].append(
                series("line", grid, hazard if hazards else np.exp(-hazard), level=level, role="fitted")
            )
    quantity, term = "cumulative_hazard" if hazards else "survival", "" if "" in groups else focus
    panels = (Panel("time", quantity, (*observed, *lines), term=term, role=name) for name, lines in predicted.items())
    return Figure("parametric", tuple(panels))


def _mean_hazard(model: Model, group: Flags, grid: Floats) -> Floats:
    """The cumulative hazard that the model expects of a group, step by step among those still at risk."""
    cohort, rows = model.cohort, np.flatnonzero(group)
    rows = rows[spread_evenly(len(rows), CURVE_ROWS)]
    rise = np.diff(ParametricBaseline(model.fit).cumulative_hazard(model.fit.predictor[rows], None, grid), axis=0)
    at_risk = cohort.time[rows] > grid[:-1, None]
    if cohort.entry is not None:
        at_risk &= cohort.entry[rows] < grid[1:, None]
    share_dying = np.sum(-np.expm1(-rise) * at_risk, axis=1) / np.maximum(at_risk.sum(axis=1), 1)
    return np.append(0, -np.cumsum(np.log1p(-np.minimum(share_dying, 1 - 1e-12))))
