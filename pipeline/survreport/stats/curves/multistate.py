"""The probability of being in each state over time: the Aalen-Johansen estimator for any set of transitions.

    p(t) = p(0) ∏_{u ≤ t} (I + dA(u))

dA[j, k] is the share of those in state j who move to k, and each of its rows adds up to zero.
Aalen and Johansen (1978), Scand J Stat 5:141. It estimates p(t) without the Markov assumption too:
Datta and Satten (2001), Stat Probab Lett 55:403.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.stats.curves.steps import Steps, share
from survreport.stats.units import Units, unit_totals


@dataclass(frozen=True, eq=False)
class Occupation:
    """Each row is spent in the state `before` and ends in the state `after`. Everyone starts in state 0."""

    steps: Steps
    before: Ints
    after: Ints
    states: int

    @cached_property
    def _at_risk(self) -> Floats:
        """(steps, states)."""
        return self.steps.at_risk_by(self.before, self.states).T

    @cached_property
    def _hazards(self) -> Floats:
        """dA, (steps, states, states)."""
        transition = self.before * self.states + self.after
        moves = self.steps.count_by(self.before != self.after, transition, self.states**2)
        hazards = share(moves.T.reshape(-1, self.states, self.states), self._at_risk[:, :, None])
        return hazards - np.eye(self.states) * hazards.sum(axis=2, keepdims=True)

    @cached_property
    def probability(self) -> Floats:
        """p at the outset and then after each step, (steps + 1, states)."""
        return _running_product(np.eye(self.states) + self._hazards)[:, 0]

    def at(self, time: float, cluster: Units) -> tuple[Floats, Floats]:
        """p(t), with the infinitesimal jackknife's standard error.

        A row in state j has the influence ∫₀ᵗ p_j(u−) / Y_j(u) Σ_k dM_jk(u) (P_k(u, t) − P_j(u, t)), where P_k(u, t)
        is the chance of each state at t for a subject in state k at u.
        """
        steps = int(np.searchsorted(self.steps.time, time, side="right"))
        hazards = self._hazards[:steps]
        # P(u, t) is a product from the right, so it is built from the transposes in reverse.
        reversed_transposes = (np.eye(self.states) + hazards)[:0:-1].swapaxes(1, 2)
        onward = _running_product(reversed_transposes)[::-1].swapaxes(1, 2)
        per_subject = share(self.probability[:steps], self._at_risk[:steps])

        compensator = np.zeros((steps + 1, self.states, self.states))
        np.cumsum(per_subject[:, :, None] * (hazards @ onward), axis=0, out=compensator[1:])
        start = np.minimum(self.steps.start, steps)
        stop = np.minimum(self.steps.stop, steps)
        influence = compensator[start, self.before] - compensator[stop, self.before]

        moved = np.flatnonzero((self.before != self.after) & (self.steps.stop <= steps))
        step = stop[moved] - 1
        origin = self.before[moved]
        target = self.after[moved]
        influence[moved] += per_subject[step, origin, None] * (onward[step, target] - onward[step, origin])
        weights = 1.0 if self.steps.weights is None else self.steps.weights
        return self.probability[steps], np.linalg.norm(unit_totals(cluster, influence.T * weights), axis=1)


def _running_product(matrices: Floats) -> Floats:
    """The identity, then the product of the first one, two, three... matrices. Pairing neighbours halves the job."""
    products = np.empty((len(matrices) + 1, *matrices.shape[1:]))
    products[::2] = (
        _running_product(matrices[:-1:2] @ matrices[1::2]) if len(matrices) > 1 else np.eye(matrices.shape[1])
    )
    products[1::2] = products[:-1:2] @ matrices[::2]
    return products
