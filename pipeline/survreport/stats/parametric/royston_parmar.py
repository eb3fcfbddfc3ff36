"""Royston and Parmar's model of one group, on the hazard scale: log H(t) = s(log t), a natural cubic spline.

    s(x) = γ₀ + γ₁ x + Σ_j γ_{j+1} v_j(x)
    v_j(x) = (x − k_j)₊³ − λ_j (x − k_min)₊³ − (1 − λ_j) (x − k_max)₊³,    λ_j = (k_max − k_j) / (k_max − k_min)

A row's log likelihood is δ (s + log s′ − log t) − H(t) + H(entry). The knots are evenly spaced quantiles of the log
event times, from the first to the last. Royston and Parmar (2002), Stat Med 21:2175.
"""

import math
from functools import cached_property

import numpy as np

from survreport.arrays import Flags, Floats


class RoystonParmar:
    """It is fitted in log time less its mean, which moves only γ₀."""

    def __init__(self, inner_knots: int, time: Floats, event: Flags, entry: Floats | None) -> None:
        log_time = np.log(time)
        self.knots: Floats = np.quantile(log_time[event], np.linspace(0, 1, inner_knots + 2))
        self.centre, self.event, self.log_event_times = float(log_time.mean()), event, float(log_time[event].sum())
        self.late = np.empty(0, np.intp) if entry is None else np.flatnonzero(entry > 0)
        self.at_end = self.basis(log_time)
        self.at_entry = self.basis(np.empty(0) if entry is None else np.log(entry[self.late]))
        self.slopes = self.basis(log_time[event], derivative=True)
        # The exponential model, whose hazard is positive everywhere.
        time_at_risk = time.sum() - (0 if entry is None else entry.sum())
        self.start = np.array([math.log(event.sum() / time_at_risk) + self.centre, 1, *[0] * inner_knots])

    def basis(self, x: Floats, derivative: bool = False) -> Floats:
        """(parameters, len(x))."""
        past = np.maximum(x - self.knots[:, None], 0)
        cubes = 3 * past**2 if derivative else past**3
        weight = ((self.knots[-1] - self.knots[1:-1]) / (self.knots[-1] - self.knots[0]))[:, None]
        line = [np.zeros(len(x)), np.ones(len(x))] if derivative else [np.ones(len(x)), x - self.centre]
        return np.vstack([*line, cubes[1:-1] - weight * cubes[0] - (1 - weight) * cubes[-1]])

    def point(self, estimate: Floats) -> "SplinePoint":
        return SplinePoint(self, estimate)

    def cumulative_hazard(self, estimate: Floats, time: Floats) -> Floats:
        return np.asarray(np.exp(estimate @ self.basis(np.log(time))))

    def published(self, estimate: Floats) -> dict[str, float]:
        gammas = [estimate[0] - estimate[1] * self.centre, *estimate[1:]]
        return {f"gamma{position}": gamma for position, gamma in enumerate(gammas)}


class SplinePoint:
    def __init__(self, model: RoystonParmar, estimate: Floats) -> None:
        self._model = model
        log_cumulative, self._slope = estimate @ model.at_end, estimate @ model.slopes
        self._at_end, self._at_entry = np.exp(log_cumulative), np.exp(estimate @ model.at_entry)
        log_hazards = log_cumulative[model.event].sum() + np.log(self._slope).sum() - model.log_event_times
        self.loglik = float(log_hazards - self._at_end.sum() + self._at_entry.sum())
        self.score = (
            model.at_end @ (model.event - self._at_end)
            + model.slopes @ (1 / self._slope)
            + model.at_entry @ self._at_entry
        )

    @cached_property
    def information(self) -> Floats:
        model = self._model
        parts = ((model.at_end, self._at_end), (model.at_entry, -self._at_entry), (model.slopes, self._slope**-2))
        return np.asarray(sum((basis * weight) @ basis.T for basis, weight in parts))

    def score_residuals(self) -> Floats:
        model = self._model
        residuals = model.at_end * (model.event - self._at_end)
        residuals[:, model.event] += model.slopes / self._slope
        residuals[:, model.late] += model.at_entry * self._at_entry
        return np.asarray(residuals)
