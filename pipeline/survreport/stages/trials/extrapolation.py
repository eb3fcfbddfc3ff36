"""Each arm's survival beyond follow-up, for an economic model."""

import math
from collections.abc import Iterator, Mapping
from itertools import combinations_with_replacement

import numpy as np
from scipy.special import expit

from survreport.arrays import Floats
from survreport.modelling.dependence import clusters_of, count_clusters, few_clusters
from survreport.modelling.subjects import Subjects
from survreport.results import Feature, Figure, Key, LeftOut, NotEstimable, Output, Panel, at_time, numbers
from survreport.stages.context import Analysis
from survreport.stages.preliminary.groups import Group, Grouping
from survreport.stages.recording.plotting import level_line, series
from survreport.stages.stage import UNWEIGHTED, stage
from survreport.stats.inference import Estimate, for_few_clusters
from survreport.stats.parametric.extrapolation import DISTRIBUTIONS, Extrapolated, extrapolate
from survreport.stats.parametric.royston_parmar import RoystonParmar

CURVE_POINTS = 80
# The distributions that share a panel.
SETS = {
    "standard_models": ("exponential", "weibull", "gompertz", "gamma", "loglogistic", "lognormal"),
    "flexible_models": ("gengamma", "spline1", "spline2", "spline3"),
}
# A hazard is drawn while so many survive, and up to this multiple of the highest that was observed.
LEAST_SURVIVAL, HIGHEST_HAZARD = 1e-4, 4.0
Fits = Mapping[str, Extrapolated]


@stage(honours=UNWEIGHTED - {Feature.COMPETING, Feature.RECURRENT}, asked=lambda study: study.extrapolation)
def extrapolation(analysis: Analysis) -> Iterator[Output]:
    """Fit every distribution to each arm by itself."""
    study, subjects = analysis.study, Subjects(analysis.cohort)
    # An arm's own curve stands for the whole trial only if every stratum allocated alike.
    if analysis.values(Key("allocation", term=analysis.focus)).get("significant"):
        yield LeftOut("extrapolation", (Feature.STRATA,))
        return
    survival: list[Panel] = []
    hazard: list[Panel] = []
    for arm in Grouping.by(analysis.focus, subjects).groups(subjects, study, analysis.design):
        rows, fits = arm.rows, {}
        for name in DISTRIBUTIONS:
            fit = extrapolate(name, rows.time, rows.event, rows.entry, clusters_of(rows))
            if isinstance(fit, NotEstimable):
                yield numbers(
                    arm.key("extrapolation", model=name), dict.fromkeys(("loglik", "aic", "bic", "rmst"), fit)
                )
                continue
            fits[name] = fit
            with np.errstate(all="ignore"):
                found = [*_predictions(analysis, arm, name, fit), *_parameters(analysis, arm, name, fit)]
            yield from found
        yield from _ranks(arm, fits)
        survival += _panels(analysis, arm, fits, "curves")
        hazard += _panels(analysis, arm, fits, "hazard")
    yield from (Figure("extrapolated_survival", tuple(survival)), Figure("extrapolated_hazard", tuple(hazard)))


def _corrected(analysis: Analysis, arm: Group, estimate: Estimate) -> Estimate:
    return for_few_clusters(estimate, count_clusters(arm.rows) if few_clusters(analysis.cohort) else None, means=1)


def _predictions(analysis: Analysis, arm: Group, name: str, fit: Extrapolated) -> Iterator[Output]:
    asked, confidence = analysis.study.extrapolation, analysis.study.settings.confidence
    assert asked

    def with_limits(estimate: Estimate) -> Floats:
        return np.array([estimate.value, *_corrected(analysis, arm, estimate).limits(confidence)])

    mean, lower, upper = asked.horizon * expit(with_limits(fit.logit_mean(asked.horizon)))
    found = {
        "loglik": fit.loglik,
        "parameters": len(fit.estimate),
        "rmst": mean,
        "rmst_lower": lower,
        "rmst_upper": upper,
    }
    yield numbers(arm.key("extrapolation", model=name), found)
    times = sorted({*map(at_time, asked.times or [asked.horizon])})
    for time, estimate in zip(times, fit.log_cumulative_hazard(np.array(times)), strict=True):
        survival, upper, lower = np.exp(-np.exp(with_limits(estimate)))
        yield numbers(arm.key("extrapolation", time, name), {"survival": survival, "lower": lower, "upper": upper})


def _parameters(analysis: Analysis, arm: Group, name: str, fit: Extrapolated) -> Iterator[Output]:
    parameters, covariance = fit.published()
    covariance, names = covariance * _corrected(analysis, arm, Estimate(0, 1)).se ** 2, list(parameters)
    for parameter, variance in zip(names, covariance.diagonal(), strict=True):
        values = {"estimate": parameters[parameter], "se": np.sqrt(variance)}
        yield numbers(arm.key("extrapolation_parameter", parameter, name), values)
    for i, j in combinations_with_replacement(range(len(names)), 2):
        key = arm.key("extrapolation_covariance", f"{names[i]}:{names[j]}", name)
        yield numbers(key, {"covariance": covariance[i, j]})
    if isinstance(fit.distribution, RoystonParmar):
        for number, knot in enumerate(fit.distribution.knots, 1):
            yield numbers(arm.key("extrapolation_knot", str(number), name), {"log_time": knot})


def _ranks(arm: Group, fits: Fits) -> Iterator[Output]:
    """BIC counts subjects, as flexsurv's does."""
    for criterion, penalty in (("aic", 2), ("bic", math.log(arm.rows.subjects))):
        values = {name: penalty * len(fit.estimate) - 2 * fit.loglik for name, fit in fits.items()}
        for name, value in values.items():
            key = arm.key("extrapolation", model=name)
            yield numbers(key, {criterion: value, f"lowest_{criterion}": value == min(values.values())})


def _panels(analysis: Analysis, arm: Group, fits: Fits, figure: str) -> Iterator[Panel]:
    """The fitted curves, over the one that this figure has observed."""
    assert analysis.study.extrapolation
    horizon, is_hazard = analysis.study.extrapolation.horizon, figure == "hazard"
    time = horizon * np.linspace(0.02, 1, CURVE_POINTS) ** 2
    drawn = (panel for panel in (analysis.figures[figure].panels if figure in analysis.figures else ()) if panel.term)
    observed = [(panel.y, line) for panel in drawn for line in panel.series if line.level == arm.level]
    ceiling = HIGHEST_HAZARD * max((max(line.y) for _, line in observed), default=np.inf)
    for title, names in SETS.items():
        lines = [level_line(time, 0)]
        for quantity, line in observed:
            x, y = np.array(line.x), np.array(line.y)
            y = 1 - y if quantity == "incidence" else y
            lines.append(series(line.mark, x[x <= horizon], y[x <= horizon], role="observed_curve"))
        for name in filter(fits.__contains__, names):
            with np.errstate(all="ignore"):
                heights = fits[name].survival(time)
                if is_hazard:
                    rates = fits[name].hazard(time)
                    heights = np.where((heights > LEAST_SURVIVAL) & (rates < ceiling), rates, np.nan)
            lines.append(series("line", time, heights, role=name))
        if any(name in fits for name in names):
            yield Panel("horizon", "hazard" if is_hazard else "survival", tuple(lines), arm.term, arm.level, role=title)
