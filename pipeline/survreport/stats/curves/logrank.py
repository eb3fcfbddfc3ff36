"""The log-rank test that groups share one hazard, and Peto and Peto's weighted form.

With Y_k at risk and d_k events in group k at a step, their totals Y and d, and a weight w:

    score     U_k  = Σ w (d_k − Y_k d / Y)
    variance  V_kl = Σ w² d (Y − d) / (Y − 1) × (Y_k / Y) (δ_kl − Y_l / Y)

Strata are steps laid end to end. Mantel (1966), Cancer Chemother Rep 50:163; Peto and Peto (1972), JRSS A 135:185.
"""

from dataclasses import dataclass

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.stats.curves.steps import Steps, share
from survreport.stats.inference import ChiSquare, quadratic_test


@dataclass(frozen=True, eq=False)
class GroupCounts:
    """Y_k and d_k, each (groups, steps)."""

    at_risk: Floats
    events: Floats

    @classmethod
    def of(cls, steps: Steps, event: Flags, group: Ints, groups: int) -> "GroupCounts":
        """Rows whose group is `groups` belong to none."""
        return cls(steps.at_risk_by(group, groups + 1)[:-1], steps.count_by(event, group, groups + 1)[:-1])

    def expected(self) -> Floats:
        """Σ Y_k d / Y: each group's events, if all share one hazard."""
        return self.at_risk @ share(self.events.sum(axis=0), self.at_risk.sum(axis=0))

    def logrank(self, peto: bool = False) -> ChiSquare:
        """Peto and Peto weight each step by the pooled survival just before it, as `survdiff` does with rho = 1."""
        at_risk = self.at_risk.sum(axis=0)
        events = self.events.sum(axis=0)
        hazard = share(events, at_risk)
        weight = np.append(1.0, np.cumprod(1 - hazard))[:-1] if peto else np.ones(len(hazard))
        score = self.events @ weight - self.at_risk @ (weight * hazard)
        hypergeometric = weight**2 * hazard * share(at_risk - events, at_risk - 1)
        between_groups = (self.at_risk * share(hypergeometric, at_risk)) @ self.at_risk.T
        # Each row of V adds up to zero, which gives its diagonal without a subtraction.
        np.fill_diagonal(between_groups, 0)
        variance = np.diag(between_groups.sum(axis=1)) - between_groups
        return quadratic_test(score, variance)
