"""Firth's penalised Cox estimate, which stays finite for a level without events, and its profile limits.

    l*(β) = l(β) + ½ log det I(β)

A limit is where twice the fall in the profile of l* reaches z².
Firth (1993), Biometrika 80:27; Heinze and Schemper (2001), Biometrics 57:114.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from survreport.arrays import Floats
from survreport.stats.cox.model import CoxPoint
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.fitting.fit import Fit
from survreport.stats.fitting.newton import invert, maximise
from survreport.stats.inference import normal_quantile

MOST_STEPS = 15
# The penalised likelihood is only followed this closely: its curvature is taken from the unpenalised one.
FOR_ESTIMATE = 1e-10
FOR_PROFILE = 1e-7


class _Penalised:
    """The log likelihood plus half the log determinant of the information, with column `held` kept still."""

    def __init__(self, sets: RiskSets, x: Floats, held: int | None, coefficients: Floats) -> None:
        point = CoxPoint(sets, x, coefficients)
        sign, log_determinant = np.linalg.slogdet(point.information)
        self.loglik = point.loglik + log_determinant / 2 if sign > 0 else -math.inf
        self.variance = invert(point.information, np.ones(len(x), dtype=bool))
        self.score = point.score + point.likelihood.trace_gradient(x, self.variance) / 2
        self.information = point.information
        if held is not None:
            self.information[held] = self.information[:, held] = 0


@dataclass(frozen=True)
class Profiled:
    """NaN where the search did not converge."""

    coef: float
    lower: float
    upper: float


class Firth:
    def __init__(self, fit: Fit[CoxPoint]) -> None:
        self._sets = fit.point.likelihood.sets
        self._free = fit.free
        self._scale = fit.columns.scale
        self._x = fit.columns.x[fit.free]
        objective = partial(_Penalised, self._sets, self._x, None)
        self._solved = maximise(objective, np.zeros(len(self._x)), tolerance=FOR_ESTIMATE, may_diverge=False)

    def estimate(self, column: int, confidence: float) -> Profiled:
        if not self._solved.maximum.converged:
            return Profiled(math.nan, math.nan, math.nan)
        held = int(self._free[:column].sum())
        z = normal_quantile(confidence)
        values = self._solved.maximum.estimate[held], self._limit(held, -z), self._limit(held, z)
        return Profiled(*(float(value / self._scale[column]) for value in values))

    def _limit(self, held: int, z: float) -> float:
        """Newton's method on the signed root of the profile deviance, which is close to a straight line."""
        best = self._solved.maximum
        variance = self._solved.point.variance
        objective = partial(_Penalised, self._sets, self._x, held)
        estimate = best.estimate + z * variance[held] / math.sqrt(variance[held, held])
        for _ in range(MOST_STEPS):
            solved = maximise(objective, estimate, tolerance=FOR_PROFILE, may_diverge=False)
            if not solved.maximum.converged:
                break
            signed_root = math.copysign(math.sqrt(2 * max(best.loglik - solved.maximum.loglik, 0)), z)
            estimate = solved.maximum.estimate.copy()
            slope = solved.point.score[held]
            distance = estimate[held] - best.estimate[held]
            # In very small samples the profile may not fall steadily. Each step at most doubles or halves the distance.
            if slope * z < 0:
                growth = (signed_root - z) * signed_root / (slope * distance)
            else:
                growth = math.copysign(1, abs(z) - abs(signed_root))
            estimate[held] += distance * min(max(growth, -0.5), 1)
            if abs(signed_root - z) < 1e-5:
                return float(estimate[held])
        return math.nan
