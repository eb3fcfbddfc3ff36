"""One group's survival curve beyond its follow-up, by each of the distributions that economic models use.

Their parameters are published as R's flexsurv estimates them: Jackson (2016), J Stat Softw 70(8). The choice of
distributions follows the NICE Decision Support Unit's technical support documents 14 and 21.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Protocol

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.results import NotEstimable
from survreport.stats.fitting.columns import Bins
from survreport.stats.fitting.fit import RowPoint
from survreport.stats.fitting.newton import invert, maximise
from survreport.stats.inference import Estimate
from survreport.stats.parametric.accelerated import Parametric, without_zeros
from survreport.stats.parametric.generalised_gamma import GammaPoint, log_gamma
from survreport.stats.parametric.gompertz import Gompertz
from survreport.stats.parametric.royston_parmar import RoystonParmar

# The gamma families' scores are partly numerical, and so cannot reach the driver's usual tolerance.
TOLERANCE = 1e-9
# The step of central differences. It reaches past the shapes near zero that are taken for the log-normal.
STEP = 3e-4
# The mean is a Gauss-Legendre sum over panels that shrink towards time zero, where a curve can be steep.
PANEL_EDGES = np.append(0, np.geomspace(1e-6, 1, 40))
NODES, NODE_WEIGHTS = np.polynomial.legendre.leggauss(6)


class Distribution(Protocol):
    """A likelihood of one group's rows, in the parameters in which it is best fitted."""

    @property
    def start(self) -> Floats: ...

    def point(self, estimate: Floats) -> RowPoint: ...

    def cumulative_hazard(self, estimate: Floats, time: Floats) -> Floats: ...

    def published(self, estimate: Floats) -> dict[str, float]: ...


# From the location μ and the logarithm of the scale σ.
Publisher = Callable[[float, float], dict[str, float]]


class Accelerated:
    """A family of study/families.py, with no covariate."""

    def __init__(self, name: str, publish: Publisher, time: Floats, event: Flags, entry: Floats | None) -> None:
        self.family, self._publish = Parametric(name, time, event, entry), publish
        self.no_columns = np.empty((0, len(time)))
        self.start = self.family.ancillary_start
        self._objective = self.family.objective(self.no_columns)

    def point(self, estimate: Floats) -> RowPoint:
        return self._objective(estimate)

    def standardised(self, estimate: Floats, time: Floats) -> Floats:
        return np.asarray((np.log(time) - self.family.location(estimate)) / self.family.scale(estimate))

    def cumulative_hazard(self, estimate: Floats, time: Floats) -> Floats:
        return self.family.error(self.standardised(estimate, time)).cumulative

    def published(self, estimate: Floats) -> dict[str, float]:
        return self._publish(self.family.location(estimate), math.log(self.family.scale(estimate)))


class GeneralisedGamma:
    """The Weibull's parameters and then the shape Q. It starts from the better of its two special cases."""

    def __init__(self, time: Floats, event: Flags, entry: Floats | None) -> None:
        self._rows = time, event, entry
        self.fixed = Accelerated("weibull", lambda mu, log_sigma: {"mu": mu, "log_sigma": log_sigma}, *self._rows)
        self._design = self.fixed.family.design(self.fixed.no_columns)

    @property
    def start(self) -> Floats:
        special = {1.0: self.fixed, 0.0: DISTRIBUTIONS["lognormal"](*self._rows)}
        fits = {shape: maximise(each.point, each.start, tolerance=1e-3).maximum for shape, each in special.items()}
        shape = max(fits, key=lambda shape: fits[shape].loglik)
        return np.append(fits[shape].estimate, shape)

    def point(self, estimate: Floats) -> GammaPoint:
        return GammaPoint(self.fixed.family, self._design, estimate)

    def cumulative_hazard(self, estimate: Floats, time: Floats) -> Floats:
        return log_gamma(float(estimate[-1]), self.fixed.standardised(estimate[:-1], time)).cumulative

    def published(self, estimate: Floats) -> dict[str, float]:
        return self.fixed.published(estimate[:-1]) | {"Q": estimate[-1]}


class Gamma:
    """The generalised gamma with Q = σ. Its shape is then σ⁻², and its rate exp(−μ) σ⁻²."""

    def __init__(self, time: Floats, event: Flags, entry: Floats | None) -> None:
        self._general = GeneralisedGamma(time, event, entry)
        self.start = self._general.fixed.start

    def point(self, estimate: Floats) -> "_ConstrainedPoint":
        return _ConstrainedPoint(self._general.point(np.append(estimate, 1 / estimate[1])), 1 / estimate[1])

    def cumulative_hazard(self, estimate: Floats, time: Floats) -> Floats:
        return self._general.cumulative_hazard(np.append(estimate, 1 / estimate[1]), time)

    def published(self, estimate: Floats) -> dict[str, float]:
        mu, log_sigma = self._general.fixed.published(estimate).values()
        return {"log_shape": -2 * log_sigma, "log_rate": -mu - 2 * log_sigma}


class _ConstrainedPoint:
    """By the chain rule, where the third parameter is σ and the second is 1 / σ."""

    def __init__(self, general: GammaPoint, sigma: float) -> None:
        self._general, self._sigma = general, sigma
        self._chain = np.array([[1, 0, 0], [0, 1, -(sigma**2)]])
        self.loglik = general.loglik
        self.score: Floats = self._chain @ general.score

    @cached_property
    def information(self) -> Floats:
        curvature = np.diag([0, 2 * self._sigma**3 * self._general.score[-1]])
        return np.asarray(self._chain @ self._general.information @ self._chain.T - curvature)

    def score_residuals(self) -> Floats:
        return np.asarray(self._chain @ self._general.score_residuals())


def _shape_and_scale(mu: float, log_sigma: float) -> dict[str, float]:
    return {"log_shape": -log_sigma, "log_scale": mu}


DISTRIBUTIONS: dict[str, Callable[[Floats, Flags, Floats | None], Distribution]] = {
    "exponential": partial(Accelerated, "exponential", lambda mu, log_sigma: {"log_rate": -mu}),
    "weibull": partial(Accelerated, "weibull", _shape_and_scale),
    "gompertz": Gompertz,
    "gamma": Gamma,
    "loglogistic": partial(Accelerated, "loglogistic", _shape_and_scale),
    "lognormal": partial(Accelerated, "lognormal", lambda mu, log_sigma: {"meanlog": mu, "log_sdlog": log_sigma}),
    "gengamma": GeneralisedGamma,
    **{f"spline{knots}": partial(RoystonParmar, knots) for knots in (1, 2, 3)},
}


@dataclass(frozen=True, eq=False)
class Extrapolated:
    """Standard errors are by the delta method, on scales that keep each interval within what is possible."""

    distribution: Distribution
    estimate: Floats
    variance: Floats
    loglik: float

    def survival(self, time: Floats) -> Floats:
        return np.exp(-self.distribution.cumulative_hazard(self.estimate, time))

    def hazard(self, time: Floats) -> Floats:
        before, after = (
            self.distribution.cumulative_hazard(self.estimate, time * (1 + side)) for side in (-STEP, STEP)
        )
        return (after - before) / (2 * STEP * time)

    def log_cumulative_hazard(self, time: Floats) -> list[Estimate]:
        values, covariance = self._delta(lambda at: np.log(self.distribution.cumulative_hazard(at, time)))
        return list(map(Estimate, values.tolist(), np.sqrt(covariance.diagonal()).tolist()))

    def logit_mean(self, horizon: float) -> Estimate:
        """The logit of the restricted mean's share of the horizon."""
        half_widths = np.diff(PANEL_EDGES)[:, None] / 2
        time = horizon * (PANEL_EDGES[:-1, None] + half_widths * (1 + NODES)).ravel()
        weights = (half_widths * NODE_WEIGHTS).ravel()

        def logit(at: Floats) -> Floats:
            cumulative = self.distribution.cumulative_hazard(at, time)
            return np.log([(weights @ np.exp(-cumulative)) / (weights @ -np.expm1(-cumulative))])

        value, variance = self._delta(logit)
        return Estimate(value.item(), float(np.sqrt(variance.item())))

    def published(self) -> tuple[dict[str, float], Floats]:
        """The parameters by their names, and their covariance."""
        covariance = self._delta(lambda at: np.array(list(self.distribution.published(at).values())))[1]
        return self.distribution.published(self.estimate), covariance

    def _delta(self, function: Callable[[Floats], Floats]) -> tuple[Floats, Floats]:
        """The function's values and their covariance, from its slopes along the principal axes of the estimate."""
        variances, axes = np.linalg.eigh(self.variance)
        sd = np.sqrt(np.maximum(variances, 0))
        changes = [function(self.estimate + step) - function(self.estimate - step) for step in STEP * axes.T]
        slopes = sd[:, None] * np.array(changes) / (2 * STEP)
        return function(self.estimate), slopes.T @ slopes


def extrapolate(
    name: str, time: Floats, event: Flags, entry: Floats | None = None, cluster: Ints | None = None
) -> Extrapolated | NotEstimable:
    """With `cluster`, the variance is the sandwich's."""
    if not event.any():
        return NotEstimable.NO_EVENTS
    time = without_zeros(time)
    with np.errstate(all="ignore"):
        distribution = DISTRIBUTIONS[name](time, event, entry)
        start = distribution.start
    knots = distribution.knots if isinstance(distribution, RoystonParmar) else np.empty(0)
    if len(np.unique(time[event])) < len(start) or len(np.unique(knots)) < len(knots):
        return NotEstimable.TOO_FEW_EVENTS
    solved = maximise(distribution.point, start, tolerance=TOLERANCE, may_diverge=False)
    information = solved.point.information
    if not (solved.maximum.converged and solved.maximum.free.all() and np.linalg.eigvalsh(information)[0] > 0):
        return NotEstimable.NOT_CONVERGED
    variance = invert(information, solved.maximum.free)
    if cluster is not None:
        influence = variance @ Bins(cluster).totals(solved.point.score_residuals())
        variance = influence @ influence.T
    return Extrapolated(distribution, solved.maximum.estimate, variance, solved.point.loglik)
