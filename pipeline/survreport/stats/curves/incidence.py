"""How events accumulate in one group: absolute risk, allowing for competing events, or a mean count if they recur."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.stats.curves.kaplan_meier import Curve
from survreport.stats.curves.steps import Steps, Surprise, share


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
        """The probability of being able to have the event: at the outset, then after each step."""
        return np.append(1.0, np.cumprod(1 - self.steps.hazard(self.ends)))

    @cached_property
    def increments(self) -> Floats:
        return self.free[:-1] * self.steps.hazard(self.event)

    @cached_property
    def _per_head(self) -> Floats:
        return share(self.free[:-1], self.steps.at_risk)

    @cached_property
    def _per_survivor(self) -> Floats:
        return share(1.0, self.steps.at_risk - self.steps.count(self.ends))

    def curve(self, last: float, cluster: Ints) -> Curve:
        """With the infinitesimal jackknife's standard error, as R gives for multi-state curves."""
        total = np.cumsum(self.increments)
        parts = [
            Surprise([(self.event, self._per_head), (self.ends, total * self._per_survivor)]),
            Surprise([(self.ends, self._per_survivor)], -total),
        ]
        return Curve(self.steps.time, total, np.sqrt(self.steps.robust_variance(parts, cluster)), 0.0, last)

    def total(self, payoff: Floats) -> float:
        """The mean payoff, where an event at each step pays `payoff`.

        Paying 1 up to a time gives the curve there; paying the time left to a horizon gives the area under the curve.
        """
        return float(payoff @ self.increments)

    def influence(self, payoff: Floats) -> Floats:
        """Each row's influence on `total`."""
        gained = self.steps.surprise(self.event, payoff * self._per_head)
        return gained - self.steps.surprise(self.ends, self._still_to_come(payoff) * self._per_survivor)

    def greenwood_variance(self, payoff: Floats) -> float:
        """The variance of `total` for independent subjects, where the event alone ends the risk."""
        at_stake = payoff * self.free[1:] - self._still_to_come(payoff)
        return float(at_stake**2 @ (self.steps.hazard(self.event) * self._per_survivor))

    def _still_to_come(self, payoff: Floats) -> Floats:
        paid = payoff * self.increments
        return np.cumsum(paid[::-1])[::-1] - paid
