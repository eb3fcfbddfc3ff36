"""The one Newton driver behind the Cox, parametric and logistic fits."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np
from scipy.linalg.lapack import dposv

from survreport.arrays import Flags, Floats

# A step's `gain` is score' V score: twice the log likelihood that it is expected to add.
FOR_ESTIMATES = 1e-16
FOR_LIKELIHOOD = 1e-6
# The information matrix is the dear part, so it is reused while each step cuts the gain by this factor.
STILL_CURRENT = 1e-3
# Near a maximum the gain collapses. Towards infinity it only falls by a factor of e, and is followed
# to this share of the log likelihood: any further, and rounding error would reach the finite estimates.
CREEPING, FLAT = 0.1, 1e-11
# A column is aliased where earlier ones explain all but this share of its information.
UNEXPLAINED = 1e-10
MOST_STEPS, MOST_HALVINGS, STEPS_BACK = 100, 30, 2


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
        estimate, step, earlier = start, start, variance
        gain, last_gain, converged, diverged = 0.0, math.inf, False, False
        for _ in range(MOST_STEPS if math.isfinite(here.loglik) else 0):
            step = variance @ here.score
            gain = float(step @ here.score)
            if not current and gain > STILL_CURRENT * last_gain:
                information, earlier = here.information, variance
                variance = invert(information, free)
                step = variance @ here.score
                gain = float(step @ here.score)
            creeping = gain > CREEPING * last_gain
            diverged = may_diverge and creeping and FOR_ESTIMATES < gain < FLAT * (1000 + abs(here.loglik))
            converged = diverged or gain < (FOR_ESTIMATES if creeping and may_diverge else tolerance)
            if converged or not (taken := _climb(objective, estimate, step, here.loglik, gain)):
                break
            estimate, point = taken
            here, last_gain, current = point, gain, False
        ending = (earlier, estimate - STEPS_BACK * step) if diverged else (None, estimate)
        maximum = Maximum(estimate, here.loglik + gain / 2, free, information, converged, *ending)
        return Solved(maximum, point or objective(estimate))


def _climb(
    objective: Callable[[Floats], P], origin: Floats, step: Floats, loglik: float, gain: float
) -> tuple[Floats, P] | None:
    """Halve the step until it brings half of what it promises, so that it cannot swing to and fro across the peak."""
    rounding = 1e-12 * (1 + abs(loglik))
    for _ in range(MOST_HALVINGS):
        estimate = origin + step
        point = objective(estimate)
        if loglik + gain / 4 - rounding <= point.loglik < math.inf and math.isfinite(point.score.sum()):
            return estimate, point
        step, gain = step / 2, gain / 2
    return None


def invert(information: Floats, free: Flags) -> Floats:
    """The inverse over the free parameters, with zeros for the rest."""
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
    rest = information.copy()
    for i in np.flatnonzero(free):
        free[i] = abs(rest[i, i]) > UNEXPLAINED * own[i]
        if free[i]:
            rest -= np.outer(rest[i], rest[i] / rest[i, i])
    return free, invert(information, free)
