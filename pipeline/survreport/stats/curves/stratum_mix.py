"""Weights that give each arm of a trial the whole trial's mix of strata.

A subject of arm a in stratum s has the weight n_s / n_as: one over the chance of that allocation, as it turned out.
Xie and Liu (2005), Stat Med 24:3089.
"""

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.stats.curves.steps import share
from survreport.stats.inference import ChiSquare


class StratumMix:
    """`counted` is what each row adds to the numbers of subjects: its weight in a subject's first row, and else 0."""

    def __init__(self, arm: Ints, stratum: Ints, counted: Floats) -> None:
        arms = int(arm.max()) + 1
        self._stratum = stratum
        self._cell = stratum * arms + arm
        self._counted = counted
        # n_as, (strata, arms).
        self._sizes = np.bincount(self._cell, counted, (int(stratum.max()) + 1) * arms).astype(float).reshape(-1, arms)
        self._stratum_sizes = self._sizes.sum(axis=1)
        # No weight can make up for a stratum that lacks an arm, so it is left out of all of them.
        complete = (self._sizes[:, self._sizes.any(axis=0)] > 0).all(axis=1)
        self.share_compared = float(self._stratum_sizes @ complete / self._stratum_sizes.sum())
        self.weights = share((self._stratum_sizes * complete)[:, None], self._sizes).ravel()[self._cell]

    def allocation_test(self) -> ChiSquare:
        """Pearson's test that every stratum allocates alike."""
        arm_sizes = self._sizes.sum(axis=0)
        expected = np.outer(self._stratum_sizes, arm_sizes) / arm_sizes.sum()
        df = (np.count_nonzero(self._stratum_sizes) - 1) * (np.count_nonzero(arm_sizes) - 1)
        # Unequal weights leave fewer subjects in effect: Kish's design effect.
        effective = self._counted.sum() / (self._counted @ self._counted)
        return ChiSquare(float(effective * share((self._sizes - expected) ** 2, expected).sum()), int(df))

    def through_weights(self, influence: Floats) -> Floats:
        """What each row adds to an estimate by changing the weights, given the `influence` of each with them fixed.

        That influence is also the derivative in the row's log weight, and log weight is log n_s − log n_as.
        """
        by_cell = np.bincount(self._cell, influence, self._sizes.size).astype(float).reshape(self._sizes.shape)
        through_stratum = share(by_cell.sum(axis=1), self._stratum_sizes)[self._stratum]
        through_cell = share(by_cell, self._sizes).ravel()[self._cell]
        return self._counted * (through_stratum - through_cell)
