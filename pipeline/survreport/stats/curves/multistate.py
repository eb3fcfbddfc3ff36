"""The probability of being in each state over time: the Aalen-Johansen estimator for any set of transitions.

    p(t) = p(0) ∏_{u ≤ t} (I + dA(u))

dA[j, k] is the share of those in state j who move to k, and each of its rows adds up to zero.
Aalen and Johansen (1978), Scand J Stat 5:141. It estimates p(t) without the Markov assumption too:
Datta and Satten (2001), Stat Probab Lett 55:403.

Few of the entries of dA are not zero, so the product is taken on a graph. Its nodes are the moments (j, u) at which
someone leaves state j, and the end of each state. From (j, u), a share dA[j, k] passes to k's first node after u, and
the rest to j's. With W holding those shares, I − W is triangular in the order of time, and each product is one solve.
"""

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.stats.curves.steps import Steps, share
from survreport.stats.units import Units, unit_totals

ROUNDING_ERROR = 1e-12


class Occupation:
    """Each row is spent in the state `before` and ends in the state `after`. Everyone starts in state 0."""

    def __init__(self, steps: Steps, before: Ints, after: Ints, states: int) -> None:
        self.steps, self._before, self._states = steps, before, states
        self._end = len(steps.time)
        self._weights = np.ones(len(before)) if steps.weights is None else steps.weights

        # One entry for each row that ends in a move.
        self._movers = np.flatnonzero(before != after)
        self._step = steps.stop[self._movers] - 1
        self._origin, self._target = before[self._movers], after[self._movers]
        at_risk = steps.at_risk_by(before, states)[self._origin, self._step]
        self._hazard = share(self._weights[self._movers], at_risk)

        # Nodes are numbered by state, and then by step.
        ends = self._code(np.arange(states), self._end)
        self._nodes = np.union1d(self._code(self._origin, self._step), ends)
        self._ends = np.searchsorted(self._nodes, ends)
        self._leaves = self._first_node(self._origin, self._step)
        self._arrives = self._first_node(self._target, self._step + 1)

        outset = (np.arange(len(self._nodes)) == 0).astype(float)
        present = self._solve(np.ones(len(self._movers), bool), outset, forwards=True)
        # p_j(u−) / Y_j(u) of each move.
        self._per_subject = share(present[self._leaves], at_risk)
        # p at the outset and then after each step, (steps + 1, states).
        self.probability = self._accumulate(present[self._leaves] * self._hazard)

    def at(self, time: float, cluster: Units) -> tuple[Floats, Floats]:
        """p(t), with the infinitesimal jackknife's standard error.

        A row in state j has the influence ∫₀ᵗ p_j(u−) / Y_j(u) Σ_k dM_jk(u) (P_k(u, t) − P_j(u, t)), where P_k(u, t)
        is the chance of each state at t for a subject in state k at u.
        """
        steps = int(np.searchsorted(self.steps.time, time, side="right"))
        in_time = self._step < steps
        outcomes = np.zeros((len(self._nodes), self._states))
        outcomes[self._ends, np.arange(self._states)] = 1
        onward = self._solve(in_time, outcomes, forwards=False)
        jumps = (in_time * self._per_subject)[:, None] * (onward[self._arrives] - onward[self._leaves + 1])

        compensator = np.zeros_like(outcomes)
        np.add.at(compensator, self._leaves + 1, self._hazard[:, None] * jumps)
        np.cumsum(compensator, axis=0, out=compensator)
        start, stop = (self._first_node(self._before, step) for step in (self.steps.start, self.steps.stop))
        influence = compensator[start] - compensator[stop]
        influence[self._movers] += jumps
        se = np.linalg.norm(unit_totals(cluster, influence.T * self._weights), axis=1)
        return self.probability[steps], np.where(se < ROUNDING_ERROR, 0, se)

    def _code(self, state: Ints, step: Ints | int) -> Ints:
        return state * (self._end + 1) + step

    def _first_node(self, state: Ints, step: Ints) -> Ints:
        """Of each state, at or after this step."""
        return np.searchsorted(self._nodes, self._code(state, step))

    def _solve(self, moves: Flags, given: Floats, *, forwards: bool) -> Floats:
        """With W of these moves: (I − W')⁻¹ carries `given` forwards in time, and (I − W)⁻¹ backwards."""
        from scipy.sparse import csr_array, eye_array
        from scipy.sparse.linalg import spsolve_triangular

        size, hazard = len(self._nodes), moves * self._hazard
        inner = np.setdiff1d(np.arange(size), self._ends, assume_unique=True)
        staying = 1 - np.bincount(self._leaves, hazard, size)[inner]
        in_order = np.argsort(self._nodes % (self._end + 1), kind="stable")
        rank = np.argsort(in_order).astype(np.int32)
        edges = rank[np.append(inner, self._leaves)], rank[np.append(inner + 1, self._arrives)]
        shares = csr_array((np.append(staying, hazard), edges[::-1] if forwards else edges), (size, size))
        return spsolve_triangular(eye_array(size, format="csr") - shares, given[in_order], lower=forwards)[rank]

    def _accumulate(self, flows: Floats) -> Floats:
        changes = np.zeros((self._end + 1, self._states))
        changes[0, 0] = 1
        np.add.at(changes, (self._step + 1, self._origin), -flows)
        np.add.at(changes, (self._step + 1, self._target), flows)
        probability = np.cumsum(changes, axis=0)
        # A state that has emptied must hold exactly nothing, and one with everyone exactly all.
        whole = probability.round()
        return np.where(np.abs(probability - whole) < ROUNDING_ERROR, np.abs(whole), probability)
