"""How events accumulate in one group: absolute risk, allowing for competing events, or a mean count if they recur.

    F(t) = ∫₀ᵗ S(u−) dΛ(u)

Λ is the hazard of the event, and S the product-limit estimate of not yet having had an event that ends the risk.
Notation and shapes are as in `steps`.

Aalen and Johansen (1978), Scand J Stat 5:141. For counts that death can end, Ghosh and Lin (2000), Biometrics 56:554.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from survreport.arrays import Flags, Floats
from survreport.stats.curves.kaplan_meier import Curve
from survreport.stats.curves.steps import InfluenceTerm, Steps, share
from survreport.stats.units import Units


@dataclass(frozen=True, eq=False)
class Incidence:
    """The Aalen-Johansen estimator of `event`, where the rows in `ends` leave a subject unable to have it.

    If the event alone ends the risk, this is one minus Kaplan-Meier. If it does not, this is the mean count of
    events: Nelson-Aalen's, or Ghosh and Lin's where death intervenes.
    """

    steps: Steps
    event: Flags
    ends: Flags

    @cached_property
    def free(self) -> Floats:
        """S at the outset, then after each step, (m + 1,)."""
        return np.append(1.0, np.cumprod(1 - self.steps.hazard(self.ends)))

    @cached_property
    def increments(self) -> Floats:
        """dF, (m,)."""
        return self.free[:-1] * self.steps.hazard(self.event)

    @cached_property
    def _jump_per_event(self) -> Floats:
        """S(t−) / Y(t)."""
        return share(self.free[:-1], self.steps.at_risk)

    @cached_property
    def _per_survivor(self) -> Floats:
        """1 / (Y(t) − the number whose risk ends at t)."""
        return share(1.0, self.steps.survivors(self.ends))

    def curve(self, last: float, cluster: Units) -> Curve:
        """With the infinitesimal jackknife's standard error, as R gives for multi-state curves.

        Row i's influence on F(t) is ∫₀ᵗ S(u−) / Y dM_i − ∫₀ᵗ (F(t) − F(u)) / (Y − dN_ends) dM_i,ends.
        """
        incidence = np.cumsum(self.increments)
        terms = [
            InfluenceTerm([(self.event, self._jump_per_event), (self.ends, incidence * self._per_survivor)]),
            InfluenceTerm([(self.ends, self._per_survivor)], factor=-incidence),
        ]
        return Curve(self.steps.time, incidence, np.sqrt(self.steps.robust_variance(terms, cluster)), 0.0, last)

    def total(self, integrand: Floats) -> float:
        """∫ h dF. With h(u) = 1(u ≤ t) it is F(t); with h(u) = max(τ − u, 0), the area under F up to τ."""
        return float(integrand @ self.increments)

    def influence(self, integrand: Floats) -> Floats:
        """Each row's influence on `total`, (n,): through the event's hazard, and through S."""
        through_hazard = self.steps.martingale_integral(self.event, integrand * self._jump_per_event)
        through_survival = self.steps.martingale_integral(self.ends, self._after(integrand) * self._per_survivor)
        return through_hazard - through_survival

    def greenwood_variance(self, integrand: Floats) -> float:
        """Greenwood's variance of `total`, for independent subjects where the event alone ends the risk."""
        derivative = integrand * self.free[1:] - self._after(integrand)
        return float(derivative**2 @ (self.steps.hazard(self.event) * self._per_survivor))

    def _after(self, integrand: Floats) -> Floats:
        """∫ h dF over the steps after each."""
        terms = integrand * self.increments
        return np.cumsum(terms[::-1])[::-1] - terms
