"""Gompertz's model of one group: h(t) = exp(a + b t), so H(t) = exp(a) ∫₀ᵗ exp(b s) ds.

A negative b leaves a share who never have the event. Time is divided by its mean, which keeps a and b of one size.
"""

import math
from functools import cached_property

import numpy as np
from scipy.special import hyp1f1

from survreport.arrays import Flags, Floats


def _moment(power: int, slope: float, time: Floats) -> Floats:
    """∫₀ᵗ sᵖ exp(b s) ds, by Kummer's function, which stays exact as b goes to zero."""
    return np.asarray(time ** (power + 1) / (power + 1) * hyp1f1(power + 1, power + 2, slope * time))


class Gompertz:
    def __init__(self, time: Floats, event: Flags, entry: Floats | None) -> None:
        self.unit = float(time.mean())
        self.time, self.event = time / self.unit, event.astype(float)
        self.entry = None if entry is None else entry / self.unit
        self.start = np.array([math.log(event.sum() / self.at_risk(0, 0.0).sum()), 0.0])

    def at_risk(self, power: int, slope: float) -> Floats:
        """The same integral over each row's time at risk."""
        return _moment(power, slope, self.time) - (0 if self.entry is None else _moment(power, slope, self.entry))

    def point(self, estimate: Floats) -> "GompertzPoint":
        return GompertzPoint(self, estimate)

    def cumulative_hazard(self, estimate: Floats, time: Floats) -> Floats:
        return np.asarray(np.exp(estimate[0]) * _moment(0, estimate[1], time / self.unit))

    def published(self, estimate: Floats) -> dict[str, float]:
        return {"shape": estimate[1] / self.unit, "log_rate": estimate[0] - math.log(self.unit)}


class GompertzPoint:
    def __init__(self, model: Gompertz, estimate: Floats) -> None:
        self._model, (level, self._slope) = model, estimate
        self._rate = np.exp(level)
        self._expected = self._rate * np.array([model.at_risk(power, self._slope) for power in (0, 1)])
        log_hazard = level + self._slope * model.time - math.log(model.unit)
        self.loglik = float(model.event @ log_hazard - self._expected[0].sum())
        self.score = self.score_residuals().sum(axis=1)

    @cached_property
    def information(self) -> Floats:
        plain, timed = self._expected.sum(axis=1)
        return np.array([[plain, timed], [timed, self._rate * self._model.at_risk(2, self._slope).sum()]])

    def score_residuals(self) -> Floats:
        return np.asarray(
            self._model.event * np.array([np.ones(len(self._model.time)), self._model.time]) - self._expected
        )
