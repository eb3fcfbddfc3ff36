"""The one Newton-Raphson driver behind the Cox, parametric and logistic fits.

Each step is I⁻¹ U, for the score U and the information I, and is halved until the likelihood rises enough (Armijo's
rule). The search ends on the Newton decrement U' I⁻¹ U: twice the log likelihood that the step is expected to add.
Boyd and Vandenberghe (2004), Convex Optimization, section 9.5.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np
from scipy.linalg.lapack import dposv

from survreport.arrays import Flags, Floats

# The decrement at which a search ends.
FOR_ESTIMATES = 1e-16
FOR_LIKELIHOOD = 1e-6
# The information matrix is the dear part, so it is reused while each step cuts the decrement by this factor.
REUSE_INFORMATION = 1e-3
# Near a maximum convergence is quadratic. Towards infinity the decrement only falls by a factor of e, and is
# followed to this share of the log likelihood: any further, and rounding error would reach the finite estimates.
LINEAR_RATE = 0.1
FLAT = 1e-11
# One extreme value slows a search in the same way, but its steps are tiny.
SHORTEST_DIVERGING_STEP = 1e-4
# A column is aliased where earlier ones explain all but this share of its information.
UNEXPLAINED = 1e-10
MOST_STEPS = 100
MOST_HALVINGS = 30
STEPS_BACK = 2


class Point(Protocol):
    """A log likelihood at one value of its parameters."""

    @property
    def loglik(self) -> float: ...

    @property
    def score(self) -> Floats: ...

    @property
    def information(self) -> Floats: ...


P = TypeVar("P", bound=Point)


@dataclass(frozen=True, eq=False)
class Maximum:
    estimate: Floats
    loglik: float
    # False for aliased parameters, which stay at zero.
    free: Flags
    # The information as last computed, close enough to start a neighbouring fit with.
    curvature: Floats
    converged: bool
    # Where the estimate runs to infinity: the variance one step earlier. Whatever is infinite was still growing.
    earlier_variance: Floats | None
    # Where a neighbouring fit may start: the estimate or, if that runs to infinity, a point a little way back.
    restart: Floats

    @property
    def regular(self) -> bool:
        return self.converged and self.earlier_variance is None


@dataclass(frozen=True, eq=False)
class Solved(Generic[P]):
    maximum: Maximum
    point: P


def maximise(
    objective: Callable[[Floats], P],
    start: Floats,
    *,
    tolerance: float = FOR_ESTIMATES,
    curvature: Floats | None = None,
    first: Point | None = None,
    may_diverge: bool = True,
) -> Solved[P]:
    """Climb from `start`, halving any step that overshoots.

    `curvature` stands in for the first information matrix, and `first` for the whole first evaluation.
    """
    # An overshooting step may overflow; its likelihood is then not finite, and the step is halved.
    with np.errstate(all="ignore"):
        point: P | None = None if first else objective(start)
        here: Point = first or point  # type: ignore[assignment]
        current = curvature is None
        information = here.information if curvature is None else curvature
        free, variance = free_and_variance(here, information)
        estimate = step = start
        earlier = variance
        decrement = 0.0
        last_decrement = math.inf
        converged = diverged = False
        for _ in range(MOST_STEPS if math.isfinite(here.loglik) else 0):
            step = variance @ here.score
            decrement = float(step @ here.score)
            if not current and decrement > REUSE_INFORMATION * last_decrement:
                information = here.information
                earlier = variance
                variance = invert(information, free)
                step = variance @ here.score
                decrement = float(step @ here.score)
            linear = decrement > LINEAR_RATE * last_decrement
            flat = may_diverge and linear and FOR_ESTIMATES < decrement < FLAT * (1000 + abs(here.loglik))
            diverged = flat and bool(np.abs(step).max() > SHORTEST_DIVERGING_STEP)
            only_rounding_left = flat and decrement >= last_decrement
            converged = (
                diverged or only_rounding_left or decrement < (FOR_ESTIMATES if linear and may_diverge else tolerance)
            )
            if converged or not (taken := _line_search(objective, estimate, step, here.loglik, decrement)):
                break
            estimate, point = taken
            here = point
            last_decrement = decrement
            current = False
        loglik = here.loglik + decrement / 2
        restart = estimate - STEPS_BACK * step if diverged else estimate
        maximum = Maximum(estimate, loglik, free, information, converged, earlier if diverged else None, restart)
        return Solved(maximum, point or objective(estimate))


def _line_search(
    objective: Callable[[Floats], P], origin: Floats, step: Floats, loglik: float, decrement: float
) -> tuple[Floats, P] | None:
    """Halve the step until it brings half of what it promises, so that it cannot swing to and fro across the peak."""
    rounding = 1e-12 * (1 + abs(loglik))
    for _ in range(MOST_HALVINGS):
        estimate = origin + step
        point = objective(estimate)
        if loglik + decrement / 4 - rounding <= point.loglik < math.inf and math.isfinite(point.score.sum()):
            return estimate, point
        step = step / 2
        decrement /= 2
    return None


def invert(information: Floats, free: Flags) -> Floats:
    """The inverse over the free parameters, with zeros for the schur_complement."""
    selector = np.diag(free.astype(float))
    if not free.all():
        information = np.where(np.outer(free, free), information, np.diag(~free))
    if not free.any():
        return selector
    _, variance, indefinite = dposv(information, selector)
    if not indefinite:
        return np.asarray(variance)
    # Far from the maximum, or with delayed entry, a likelihood may curve upwards. This still points uphill.
    curvatures, axes = np.linalg.eigh(np.nan_to_num(information, posinf=0, neginf=0))
    axes *= free[:, None]
    return (axes / np.maximum(np.abs(curvatures), 1e-14 * np.abs(curvatures).max(initial=1))) @ axes.T


def free_and_variance(at: Point, information: Floats) -> tuple[Flags, Floats]:
    """Which parameters do not depend on earlier ones, and the inverse information over those."""
    own = np.abs(information.diagonal())
    # A column that is constant within each risk set has no information beyond rounding error.
    free = own > 1e-13 * abs(at.loglik)
    variance = invert(information, free)
    if (own * variance.diagonal()).max(initial=0) * UNEXPLAINED < 1:
        return free, variance
    schur_complement = information.copy()
    for i in np.flatnonzero(free):
        free[i] = abs(schur_complement[i, i]) > UNEXPLAINED * own[i]
        if free[i]:
            schur_complement -= np.outer(schur_complement[i], schur_complement[i] / schur_complement[i, i])
    return free, invert(information, free)
