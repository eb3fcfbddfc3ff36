"""The probability of being in each state over time: the Aalen-Johansen estimator for any set of transitions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.stats.curves.steps import Steps, share
from survreport.stats.fitting.columns import Bins


@dataclass(frozen=True, eq=False)
class Occupation:
    """Each row is spent in the state `before` and ends in the state `after`. Everyone starts in state 0."""

    steps: Steps
    before: Ints
    after: Ints
    states: int

    @cached_property
    def _at_risk(self) -> Floats:
        return self.steps.at_risk_by(self.before, self.states).T

    @cached_property
    def _rates(self) -> Floats:
        """For each step, the share that moves from each state to each other; every row adds up to zero."""
        moves = self.steps.count_by(self.before != self.after, self.before * self.states + self.after, self.states**2)
        rates = share(moves.T.reshape(-1, self.states, self.states), self._at_risk[:, :, None])
        return rates - np.eye(self.states) * rates.sum(axis=2, keepdims=True)

    @cached_property
    def probability(self) -> Floats:
        """A column for each state, and a row for the outset and then for each step."""
        return _running_product(np.eye(self.states) + self._rates)[:, 0]

    def at(self, time: float, cluster: Ints) -> tuple[Floats, Floats]:
        """The probability of each state, with the infinitesimal jackknife's standard error."""
        done = int(np.searchsorted(self.steps.time, time, side="right"))
        rates = self._rates[:done]
        # From each state after each step, where a subject is at `time`.
        onward = _running_product((np.eye(self.states) + rates)[:0:-1].swapaxes(1, 2))[::-1].swapaxes(1, 2)
        per_head = share(self.probability[:done], self._at_risk[:done])
        expected = np.zeros((done + 1, self.states, self.states))
        np.cumsum(per_head[:, :, None] * (rates @ onward), axis=0, out=expected[1:])
        start, stop = np.minimum(self.steps.start, done), np.minimum(self.steps.stop, done)
        influence = expected[start, self.before] - expected[stop, self.before]
        moved = np.flatnonzero((self.before != self.after) & (self.steps.stop <= done))
        step, left, entered = stop[moved] - 1, self.before[moved], self.after[moved]
        influence[moved] += per_head[step, left, None] * (onward[step, entered] - onward[step, left])
        return self.probability[done], np.linalg.norm(Bins(cluster).totals(influence.T), axis=1)


def _running_product(matrices: Floats) -> Floats:
    """The identity, then the product of the first one, two, three... matrices. Pairing neighbours halves the job."""
    products = np.empty((len(matrices) + 1, *matrices.shape[1:]))
    products[::2] = (
        _running_product(matrices[:-1:2] @ matrices[1::2]) if len(matrices) > 1 else np.eye(matrices.shape[1])
    )
    products[1::2] = products[:-1:2] @ matrices[::2]
    return products
