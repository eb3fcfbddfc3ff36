"""A fitted model of any family, in the units of its original columns.

The model's variance is I⁻¹. The robust one is the sandwich Σ_c D_c D_c', where D_c = I⁻¹ U_c is the influence of
cluster c and U_c the total of its rows' score residuals: Lin and Wei (1989), JASA 84:1074.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Protocol, TypeVar

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.results import NotEstimable
from survreport.stats.fitting.columns import Columns
from survreport.stats.fitting.newton import Maximum, Point, invert, maximise
from survreport.stats.inference import ChiSquare, Estimate, quadratic_test
from survreport.stats.units import Units, for_design, unit_totals

# The variance of an infinite estimate grows by a factor of e at each step, until only rounding error is left.
STILL_GROWING = 1.5
NO_INFORMATION = 1e8


class RowPoint(Point, Protocol):
    """A likelihood that is a sum over rows."""

    def score_residuals(self) -> Floats: ...


P = TypeVar("P", bound=RowPoint, covariant=True)


class Family(Protocol[P]):
    """Outcome data and a likelihood. Its parameters are one for each column, then any ancillary ones."""

    @property
    def ancillary_start(self) -> Floats: ...

    def objective(self, x: Floats) -> Callable[[Floats], P]: ...

    def coefficients(self, estimate: Floats) -> tuple[Floats, Floats]:
        """The coefficient of each column, and their derivatives in the parameters."""
        ...


@dataclass(frozen=True, eq=False)
class Fit(Generic[P]):
    """With `cluster`, every variance is the robust one."""

    family: Family[P]
    columns: Columns
    maximum: Maximum
    point: P
    cluster: Units | None = None

    @property
    def loglik(self) -> float:
        return self.maximum.loglik

    @property
    def free(self) -> Flags:
        """Which columns are not aliased."""
        return self.maximum.free[: len(self.columns)]

    @property
    def aic(self) -> float:
        return 2 * (int(self.maximum.free.sum()) - self.loglik)

    @cached_property
    def coef(self) -> Floats:
        return self.family.coefficients(self.maximum.estimate)[0] / self.columns.scale

    @cached_property
    def predictor(self) -> Floats:
        """Each row's linear predictor, about the mean of the rows."""
        return (self.coef * self.columns.scale) @ self.columns.x

    @cached_property
    def _jacobian(self) -> Floats:
        return self.family.coefficients(self.maximum.estimate)[1] / self.columns.scale[:, None]

    @cached_property
    def model_variance(self) -> Floats:
        """The inverse information, in the family's own parameters."""
        return invert(self.point.information, self.maximum.free)

    @cached_property
    def variance(self) -> Floats:
        """The variance in use, in the family's own parameters."""
        if self.cluster is None:
            return self.model_variance
        influence = self.model_variance @ unit_totals(self.cluster, self.point.score_residuals())
        return influence @ influence.T

    @cached_property
    def covariance(self) -> Floats:
        return self._jacobian @ self.variance @ self._jacobian.T

    def dfbeta(self, score_residuals: Floats) -> Floats:
        """How far each row, or group of rows, with these residuals moves each coefficient."""
        return (self._jacobian @ self.model_variance) @ score_residuals

    def estimate(self, contrast: Floats, *, unique: bool = False) -> Estimate | NotEstimable:
        """A weighted sum of coefficients. If `unique`, it must not depend on which aliased columns were dropped."""
        if not self.maximum.converged:
            return NotEstimable.NOT_CONVERGED
        direction = contrast @ self._jacobian
        if self._confounded(direction) if unique else contrast[~self.free].any():
            return NotEstimable.ALIASED
        if (earlier := self.maximum.earlier_variance) is not None:
            bound = min(STILL_GROWING * direction @ earlier @ direction, NO_INFORMATION * direction @ direction)
            if direction @ self.model_variance @ direction > bound:
                return NotEstimable.INFINITE
        return Estimate(float(contrast @ self.coef), abs(float(direction @ self.variance @ direction)) ** 0.5)

    def _confounded(self, direction: Floats) -> bool:
        """Whether a contrast c fails the condition for being estimable, c I⁻ I = c."""
        undetermined = direction - direction @ self.model_variance @ self.point.information
        return bool(np.abs(undetermined[~self.maximum.free]).max(initial=0) >= 1e-6 * np.abs(direction).max())

    def column_estimate(self, column: int) -> Estimate | NotEstimable:
        return self.estimate(np.eye(1, len(self.columns), column)[0])

    def wald(self, columns: Ints) -> ChiSquare | NotEstimable:
        """Test that these columns' coefficients are zero. Wald's test says nothing of an infinite estimate."""
        if not self.maximum.converged:
            return NotEstimable.NOT_CONVERGED
        estimates = {int(column): self.column_estimate(column) for column in columns}
        finite = [column for column, estimate in estimates.items() if isinstance(estimate, Estimate)]
        if not finite:
            return NotEstimable.INFINITE if NotEstimable.INFINITE in estimates.values() else NotEstimable.ALIASED
        test = self._joint_test(np.array(finite))
        return test if test.df else NotEstimable.UNDEFINED

    def _joint_test(self, columns: Ints) -> ChiSquare:
        return for_design(quadratic_test(self.coef[columns], self.covariance[np.ix_(columns, columns)]), self.cluster)


def null_start(family: Family[P], width: int) -> Floats:
    return np.concatenate([np.zeros(width), family.ancillary_start])


def fit_model(family: Family[P], columns: Columns, cluster: Units | None = None, start: Floats | None = None) -> Fit[P]:
    solved = maximise(family.objective(columns.x), null_start(family, len(columns)) if start is None else start)
    return Fit(family, columns, solved.maximum, solved.point, cluster)


@dataclass(frozen=True, eq=False)
class _Ancillary:
    """A likelihood as a function of the parameters that follow the first `held`."""

    whole: Point
    held: int

    @property
    def loglik(self) -> float:
        return self.whole.loglik

    @property
    def score(self) -> Floats:
        return self.whole.score[self.held :]

    @property
    def information(self) -> Floats:
        return self.whole.information[self.held :, self.held :]


def fit_baseline(family: Family[P], columns: Columns, held: Floats) -> Fit[P]:
    """The columns' parameters are `held`, and only the baseline is fitted. Such a fit's variances mean nothing."""
    objective = family.objective(columns.x)
    estimate, converged = held, True
    if len(family.ancillary_start):
        rest = maximise(lambda rest: _Ancillary(objective(np.append(held, rest)), len(held)), family.ancillary_start)
        estimate, converged = np.append(held, rest.maximum.estimate), rest.maximum.converged
    point, free = objective(estimate), np.ones(len(estimate), bool)
    return Fit(
        family, columns, Maximum(estimate, point.loglik, free, np.empty((0, 0)), converged, None, estimate), point
    )
