"""The logistic likelihood. `design` is (columns, rows), with its own row of ones."""

from functools import cached_property

import numpy as np
from scipy.special import expit, log_expit

from survreport.arrays import Flags, Floats
from survreport.stats.fitting.columns import gram


class LogisticPoint:
    def __init__(self, design: Floats, outcome: Flags, weights: Floats | float, estimate: Floats) -> None:
        self._design = design
        self._weights = weights
        self.logit = estimate @ design
        self._probability = expit(self.logit)
        self.loglik = float(np.sum(weights * log_expit(np.where(outcome, self.logit, -self.logit))))
        self._residual = weights * (outcome - self._probability)
        self.score = design @ self._residual

    @cached_property
    def information(self) -> Floats:
        return gram(self._design, self._weights * self._probability * (1 - self._probability))

    def score_residuals(self) -> Floats:
        return self._design * self._residual
