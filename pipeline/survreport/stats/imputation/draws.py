"""The draws of substantive-model-compatible imputation: Bartlett, Seaman, White and Carpenter (2015), SMMR 24:462.

A missing x is drawn from f(x | z) × L(outcome | x, z), where z are the other variables and L is the likelihood of the
model that will be fitted. A covariate model offers candidates, the outcome models weigh them, and one is chosen.
Predictors are (columns, rows), and candidates are (candidates, rows with a gap).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.special import log_expit, ndtr, ndtri

from survreport.arrays import Flags, Floats, Ints
from survreport.stats.cox.model import Cox
from survreport.stats.fitting.columns import gram
from survreport.stats.fitting.fit import RowPoint, null_start
from survreport.stats.fitting.logistic import LogisticPoint
from survreport.stats.fitting.newton import invert, maximise
from survreport.stats.parametric.accelerated import Parametric

CANDIDATES = 5
# A flat prior, but for columns that the data cannot tell apart. Each column has a range of one.
PRIOR_SD = 100.0
# The search may stop within a standard error of the peak, since the draw takes the last step.
NEAR_ENOUGH = 0.5
TAIL = 1e-15
# A value with less than this share of the rows has so narrow an interval that its middle will do.
NARROW = 0.005
CELLS_PER_ROW = 4


@dataclass(frozen=True, eq=False)
class Noise:
    """The source of every draw. `units` are the clusters, if rows are not independent."""

    random: np.random.Generator
    rows: int
    units: Ints | None

    def multipliers(self) -> Floats:
        """A standard normal for each unit. Their products with the rows' scores add up to the sandwich's spread."""
        if self.units is None:
            return self.random.standard_normal(self.rows)
        return self.random.standard_normal(self.units.max() + 1)[self.units]

    def choice(self, log_weights: Floats) -> Ints:
        """For each column, a row with a chance in proportion to its weight: the Gumbel-max rule."""
        gumbel = -np.log(self.random.standard_exponential(log_weights.shape))
        return np.argmax(np.where(np.isnan(log_weights), -np.inf, log_weights) + gumbel, axis=0)


class _WithPrior:
    def __init__(self, objective: Callable[[Floats], RowPoint], estimate: Floats) -> None:
        self.point = objective(estimate)
        self.loglik = self.point.loglik - float(estimate @ estimate) / (2 * PRIOR_SD**2)
        self.score = self.point.score - estimate / PRIOR_SD**2

    @cached_property
    def information(self) -> Floats:
        return self.point.information + np.eye(len(self.score)) / PRIOR_SD**2


def draw_parameters(objective: Callable[[Floats], RowPoint], start: Floats, noise: Noise) -> tuple[Floats, Floats]:
    """The estimate, and a draw from its normal distribution with the robust variance, which suits any weights."""
    solved = maximise(partial(_WithPrior, objective), start, tolerance=NEAR_ENOUGH, may_diverge=False)
    maximum, at = solved.maximum, solved.point
    score = at.score + at.point.score_residuals() @ noise.multipliers()
    return maximum.estimate, maximum.estimate + invert(maximum.curvature, maximum.free) @ score


class CoxOutcome:
    """With η raised by δ, a row's log likelihood is δ × event − exp(δ) × its expected events."""

    def __init__(self, family: Cox, width: int) -> None:
        self._family, self._estimate = family, null_start(family, width)

    def draw(self, x: Floats, noise: Noise) -> None:
        """The coefficients; then each jump of the baseline, from its gamma posterior (Kalbfleisch 1978)."""
        sets, objective = self._family.sets, self._family.objective(x)
        self._estimate, self.coefficients = draw_parameters(objective, self._estimate, noise)
        events = np.maximum(sets.slot_events, 1)
        expected = objective(self.coefficients).likelihood.expected_over(noise.random.gamma(events) / events)
        self._expected = np.maximum(expected if sets.weights is None else expected / sets.weights, 0)

    def log_likelihood(self, rows: Ints, shift: Floats) -> Floats:
        return self._family.sets.event[rows] * shift - self._expected[rows] * np.exp(shift)

    def move(self, rows: Ints, shift: Floats) -> None:
        self._expected[rows] *= np.exp(shift)


class ParametricOutcome:
    """With the predictor raised by δ, a row's standardised log times of exit and entry each fall by δ."""

    def __init__(self, family: Parametric, width: int) -> None:
        self._family, self._estimate = family, null_start(family, width)

    def draw(self, x: Floats, noise: Noise) -> None:
        family, objective = self._family, self._family.objective(x)
        self._estimate, drawn = draw_parameters(objective, self._estimate, noise)
        self.coefficients = drawn[: len(x)]
        self._exit, of_late = np.split(objective(drawn).z, [x.shape[1]])
        self._entry = np.full(x.shape[1], -np.inf)
        self._entry[family.late] = of_late

    def log_likelihood(self, rows: Ints, shift: Floats) -> Floats:
        at_exit = self._family.error(self._exit[rows] - shift)
        before_entry = self._family.error(self._entry[rows] - shift).cumulative if len(self._family.late) else 0
        return np.where(self._family.event[rows] > 0, at_exit.log_hazard, 0) - at_exit.cumulative + before_entry

    def move(self, rows: Ints, shift: Floats) -> None:
        self._exit[rows] -= shift
        self._entry[rows] -= shift


class Measurement:
    """A linear regression of normal scores, so that a skewed or bounded variable keeps its shape.

    Each of the `size` observed values owns an interval of a latent normal variable, as wide as its share of the
    completed rows: Hoff (2007), Ann Appl Stat 1:265. Only observed values are ever imputed.
    """

    def __init__(self, size: int, weights: Floats) -> None:
        self._size, self._weights = size, weights
        self._mean, self._sd = np.zeros(len(weights)), 1.0

    def candidates(self, x: Floats, position: Ints, gap: Ints, noise: Noise) -> tuple[Ints, Floats]:
        """Positions among the observed values, and the log of their prior weights.

        The present value is one of them, which makes the choice exact however few there are.
        """
        shares = np.bincount(position, self._weights, self._size) / self._weights.sum()
        edges = np.minimum(np.append(0, shares.cumsum()), 1)
        self._draw_regression(x, self._latent(edges, position, noise), noise)
        drawn = ndtr(self._mean[gap] + self._sd * noise.random.standard_normal((CANDIDATES, len(gap))))
        # A table of the quantile function, since a search for each candidate would take most of the time.
        cells = np.diff(np.round(edges * CELLS_PER_ROW * len(position)).astype(np.intp))
        table = np.repeat(np.arange(self._size), cells)
        offered = np.vstack([position[gap], table.take((drawn * len(table)).astype(np.intp), mode="clip")])
        return offered, np.zeros(offered.shape)

    def _latent(self, edges: Floats, position: Ints, noise: Noise) -> Floats:
        """Each row's normal score. Where many share a value, it is drawn from the regression within their interval."""
        latent = ndtri(np.clip((edges[:-1] + edges[1:]) / 2, TAIL, 1 - TAIL))[position]
        tied, cuts = np.flatnonzero((np.diff(edges) >= NARROW)[position]), ndtri(edges)
        lower, upper, mean = cuts[position[tied]], cuts[position[tied] + 1], self._mean[tied]
        below, above = ndtr((lower - mean) / self._sd), ndtr((upper - mean) / self._sd)
        within = np.clip(below + (above - below) * noise.random.random(len(tied)), TAIL, 1 - TAIL)
        latent[tied] = np.clip(mean + self._sd * ndtri(within), lower, upper)
        return np.asarray(latent, float)

    def _draw_regression(self, x: Floats, latent: Floats, noise: Noise) -> None:
        weights = self._weights
        variance = np.linalg.inv(gram(x, weights) + np.eye(len(x)) / PRIOR_SD**2)
        coefficients = variance @ (x @ (weights * latent))
        residual = latent - coefficients @ x
        self._mean = (coefficients + variance @ (x @ (weights * residual * noise.multipliers()))) @ x
        squares = np.average(residual**2, weights=weights) * len(latent)
        self._sd = max(float(np.sqrt(squares / noise.random.chisquare(max(len(latent) - len(x), 1)))), 1e-6)


class Factor:
    """A chain of logistic regressions, each of one level against all later ones. Every level is a candidate."""

    def __init__(self, size: int, weights: Floats) -> None:
        self._size, self._weights = size, weights
        self._estimates: dict[int, Floats] = {}

    def candidates(self, x: Floats, position: Ints, gap: Ints, noise: Noise) -> tuple[Ints, Floats]:
        log_prior = np.zeros((self._size, len(gap)))
        for level in range(self._size - 1):
            is_level: Flags = position == level
            objective = partial(LogisticPoint, x, is_level, self._weights * (position >= level))
            start = self._estimates.get(level, np.zeros(len(x)))
            self._estimates[level], drawn = draw_parameters(objective, start, noise)
            logit = drawn @ x[:, gap]
            log_prior[level] += log_expit(logit)
            log_prior[level + 1 :] += log_expit(-logit)
        return np.broadcast_to(np.arange(self._size)[:, None], log_prior.shape), log_prior
