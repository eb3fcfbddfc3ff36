"""Accelerated failure time models of the final terms, compared with each other and with the observed curves."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from survreport.arrays import Flags, Floats
from survreport.data.cohort import Cohort
from survreport.modelling.estimates import Statistics, ratio_values, reported, test_values
from survreport.modelling.modeller import Model, Test, likelihood_ratio
from survreport.results import (
    Decision,
    Feature,
    Figure,
    Key,
    LeftOut,
    Mark,
    NotEstimable,
    Output,
    Panel,
    Series,
    numbers,
)
from survreport.stages.context import Analysis
from survreport.stages.recording.disclosure import are_several, may_step_at_events, roughly, shared_grid
from survreport.stages.recording.models import counts
from survreport.stages.recording.plotting import series, spread_evenly
from survreport.stages.stage import UNWEIGHTED, stage
from survreport.stats.absolute_risk.predicted import ParametricBaseline
from survreport.stats.curves.kaplan_meier import kaplan_meier, nelson_aalen
from survreport.stats.fitting.fit import Fit
from survreport.stats.fitting.newton import FOR_LIKELIHOOD, Maximum, maximise
from survreport.stats.inference import ChiSquare, Estimate
from survreport.stats.parametric.accelerated import without_zeros
from survreport.stats.parametric.generalised_gamma import GeneralisedGamma
from survreport.study import Study
from survreport.study.families import FAMILIES
from survreport.study.terms import without

# These models have no strata, so stratifying factors enter as terms, unless they have more levels than this.
MOST_STRATUM_LEVELS = 30
CURVE_POINTS, CURVE_ROWS = 60, 1000
# The generalised gamma's shape in its two special cases.
SHAPES = {"weibull": 1.0, "lognormal": 0.0}


@dataclass(frozen=True, eq=False)
class _Summary:
    maximum: Maximum
    aic: float
    last: Estimate

    @classmethod
    def of(cls, model: Model) -> "_Summary":
        fit = model.fit
        return cls(fit.maximum, fit.aic, Estimate(fit.maximum.estimate[-1], abs(fit.variance[-1, -1]) ** 0.5))


@stage(honours=UNWEIGHTED)
def parametric_models(analysis: Analysis) -> Iterator[Output]:
    """Fit the exponential, Weibull, log-logistic and log-normal models."""
    study, final = analysis.study, analysis.final
    cohort = final.cohort
    if not (final.usable and final.terms and cohort.time[-1] > 0):
        return
    # Values that were imputed under one family would favour it over the others.
    if final.is_pooled:
        yield LeftOut("parametric_models", (Feature.IMPUTATION,))
        return
    strata = without(study.strata, *final.terms)
    as_terms = strata if sum(len(cohort.variables[name].levels) for name in strata) <= MOST_STRATUM_LEVELS else ()
    # Only an allocation that is alike in every stratum makes a comparison without the strata fair.
    allocation = analysis.values(Key("allocation", term=study.treatment or ""))
    if strata and not as_terms and allocation.get("significant", True):
        yield LeftOut("parametric_models", (Feature.STRATA,))
        return
    zeros = np.count_nonzero(cohort.time == 0)
    notes = {"zero_times": zeros, "zero_time_as": without_zeros(cohort.time).min(), "strata_as_terms": bool(as_terms)}
    yield numbers(Key("parametric"), counts(cohort) | notes)

    modellers = {
        name: final.modeller.variant(family=family, strata=()) for name, family in FAMILIES.items() if family.parametric
    }
    terms, observed, clustered = (
        (*final.terms, *as_terms),
        _Observed(analysis, cohort),
        cohort.cluster is not None,
    )
    # Each fit holds copies of the data, so only a summary of it is kept.
    fitted: dict[str, _Summary] = {}
    panels = []
    for name, modeller in modellers.items():
        model = modeller.model(terms)
        fitted[name] = _Summary.of(model)
        yield from _records(name, model, final, study)
        if model.usable:
            panels.append(observed.beside(model))
        del model
    tests = {"exponential": _nested(fitted["weibull"], fitted["exponential"], 1.0, clustered)}
    if study.settings.generalised_gamma:
        nearest = max(SHAPES, key=lambda name: fitted[name].maximum.loglik)
        model = _generalised_gamma(modellers[nearest].model(terms), SHAPES[nearest])
        gamma = fitted["generalised_gamma"] = _Summary.of(model)
        yield from _records("generalised_gamma", model, final, study)
        if model.usable:
            yield numbers(
                Key("parametric", "generalised_gamma"), {"shape": gamma.last.value, "shape_se": gamma.last.se}
            )
        tests |= {name: _nested(gamma, fitted[name], shape, clustered) for name, shape in SHAPES.items()}
    for name, test in tests.items():
        yield numbers(Key("parametric_test", name), test_values(test, study.settings.alpha))

    aic = {name: summary.aic for name, summary in fitted.items() if summary.maximum.converged}
    if aic:
        best = min(aic, key=aic.__getitem__)
        for name in aic:
            yield numbers(Key("parametric", name), {"aic_above_best": aic[name] - aic[best], "best": name == best})
        yield Decision("best_parametric", "", best, Key("parametric", best))
        yield Figure("parametric", tuple(panels))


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
    for key, _, found in reported(model, Key("parametric", name), *final.terms):
        values = ratio_values(found, study, "time_ratio")
        yield numbers(key, {"log_time_ratio": values.pop("coef"), **values})
    if name in FAMILIES and FAMILIES[name].proportional_hazards:
        # The fit's own parameters are the coefficients over the scale: minus the log hazard ratios.
        width = len(fit.columns)
        for key, contrast, found in reported(model, Key("parametric_hr", name), *final.terms):
            log_hr = Estimate.of(-contrast / fit.columns.scale, estimate[:width], fit.variance[:width, :width])
            yield numbers(key, ratio_values(log_hr if isinstance(found, Estimate) else found, study))


def _nested(whole: _Summary, fewer: _Summary, fixed_at: float, clustered: bool) -> Test:
    """Test the last parameter, which `fewer` fixes: by likelihood ratio, or by robust Wald where rows are clustered."""
    if not (clustered and whole.maximum.converged):
        return likelihood_ratio(whole.maximum, fewer.maximum)
    last = whole.last
    return ChiSquare(((last.value - fixed_at) / last.se) ** 2, 1) if last.se else NotEstimable.UNDEFINED


def _generalised_gamma(special_case: Model, shape: float) -> Model:
    fit, family = special_case.fit, GeneralisedGamma(special_case.fit.point.family)
    start = np.append(fit.maximum.estimate, shape)
    solved = maximise(family.objective(fit.columns.x), start, tolerance=FOR_LIKELIHOOD / 100, may_diverge=False)
    maximum = solved.maximum if fit.maximum.regular else replace(solved.maximum, converged=False)
    return replace(special_case, fit=Fit(family, fit.columns, maximum, solved.point, fit.cluster))


class _Observed:
    """Each group's curve. With competing or recurrent events it is the cumulative hazard, which claims no risk."""

    def __init__(self, analysis: Analysis, cohort: Cohort) -> None:
        study, design, everyone = analysis.study, analysis.design, analysis.cohort
        self.term = study.focus if study.focus and cohort.variables[study.focus].is_factor else ""
        self.hazards = design.curve != "km"
        groups = {"": np.ones(len(cohort), dtype=bool)}
        if self.term:
            groups = {code: cohort.values[self.term] == i for i, code in enumerate(cohort.variables[self.term].levels)}
        self.groups = {level: rows for level, rows in groups.items() if rows.any()}
        self.grids: dict[str, Floats] = {}
        self.curves: list[Series] = []
        for level, rows in self.groups.items():
            time, entry = cohort.time[rows], None if cohort.entry is None else cohort.entry[rows]
            curve = (nelson_aalen if self.hazards else kaplan_meier)(time, cohort.event[rows], entry)
            grid = self.grids[level] = np.linspace(0 if entry is None else entry.min(), time.max(), CURVE_POINTS)
            steps = np.unique([grid[0], *curve.time[spread_evenly(len(curve.time), 2 * CURVE_POINTS)], grid[-1]])
            mark: Mark = "step"
            if len(cohort) < len(everyone) or not may_step_at_events(everyone):
                # The steps that the main curve has and this one lacks would tell whose values are missing.
                shared = shared_grid(everyone)
                mark, steps = "line", np.append(grid[0], shared[shared <= grid[-1]])
            self.curves.append(series(mark, steps, curve.at(steps), level=level, role="observed"))

    def beside(self, model: Model) -> Panel:
        marks = list(self.curves)
        for level, grid in self.grids.items():
            hazard = _mean_hazard(model, self.groups[level], grid)
            marks.append(series("line", grid, hazard if self.hazards else np.exp(-hazard), level=level, role="fitted"))
        quantity = "cumulative_hazard" if self.hazards else "survival"
        return Panel("time", quantity, tuple(marks), term=self.term, role=model.modeller.family.name)


def _mean_hazard(model: Model, group: Flags, grid: Floats) -> Floats:
    """The cumulative hazard that the model expects of a group, step by step among those still at risk."""
    cohort, rows = model.cohort, np.flatnonzero(group)
    rows = rows[spread_evenly(len(rows), CURVE_ROWS)]
    rise = np.diff(ParametricBaseline(model.fit).cumulative_hazard(model.fit.predictor[rows], None, grid), axis=0)
    at_risk = cohort.time[rows] > grid[:-1, None]
    if cohort.entry is not None:
        at_risk &= cohort.entry[rows] < grid[1:, None]
    share_dying = np.sum(-np.expm1(-rise) * at_risk, axis=1) / np.maximum(at_risk.sum(axis=1), 1)
    hazard = np.append(0, -np.cumsum(np.log1p(-np.minimum(share_dying, 1 - 1e-12))))
    # Finer values, or the course of the last few subjects, would tell the risk scores of those who leave.
    followed = are_several((cohort.time[rows] >= grid[:, None]).sum(axis=1))
    return np.where(followed, [roughly(value) for value in hazard], np.nan)
