"""How variables differ between groups, and how they go together."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.linalg import block_diag

from survreport.arrays import Floats
from survreport.stats.inference import ChiSquare, quadratic_test
from survreport.stats.units import Units, bins_of, centred, for_design


def moments(values: Floats, weights: Floats | None) -> tuple[float, float]:
    """The mean and variance. With weights they are the population's, as R's svymean and svyvar give them."""
    mean = float(np.average(values, weights=weights))
    return mean, float(np.average((values - mean) ** 2, weights=weights)) * len(values) / (len(values) - 1)


def quantiles(values: Floats, probabilities: Sequence[float], weights: Floats | None) -> Floats:
    """With weights, the least values at which the distribution reaches each probability, as in R's svyquantile."""
    if weights is None:
        return np.quantile(np.sort(values), probabilities)
    # Just short of it, so that rounding error in the weights cannot decide.
    return np.quantile(values, np.array(probabilities) - 1e-12, weights=weights, method="inverted_cdf")


def standardised_difference(means: Floats, variances: Floats) -> float:
    """The largest difference in means between two groups, in their pooled standard deviations."""
    pooled_sd = np.sqrt((variances[:, None] + variances) / 2)
    gap = np.abs(means[:, None] - means)
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(np.where(gap == 0, 0, gap / pooled_sd).max())


def standardised_difference_of_shares(shares: Floats) -> float:
    """The same for a factor: the Mahalanobis distance between rows of `shares`, (groups, levels).

    Their covariance is the mean of two multinomial ones. Yang and Dalton (2012), SAS Global Forum paper 335.
    With m the mean of two rows and g their gap, it is diag(m) − m m' − g g' / 4. So by the Sherman-Morrison formula the
    squared distance is χ² / (1 − χ² / 4), where χ² = Σ g² / m.
    """

    def distance(one: Floats, other: Floats) -> float:
        if not (one * other).any():
            return np.inf
        seen = one + other > 0
        chisq = np.sum((one - other)[seen] ** 2 / ((one + other)[seen] / 2))
        return float(np.sqrt(chisq / (1 - chisq / 4)))

    return max(distance(one, other) for one, other in combinations(shares, 2))


class Associations:
    """Canonical correlations between variables, each given as one or more columns (here, rows of an array).

    One formula gives Pearson's r for two continuous variables, the correlation ratio for a continuous variable and a
    factor, and Cramér's V and Pearson's chi-square for two factors.
    """

    def __init__(self, variables: Sequence[Floats], weights: Floats | None = None) -> None:
        columns = np.concatenate(variables, dtype=float)
        # Shifting by a value of its own leaves a constant column exactly zero.
        columns -= columns[:, :1].copy()
        columns -= np.average(columns, axis=1, weights=weights, keepdims=True)
        if weights is not None:
            columns *= np.sqrt(weights)
        self._rows = columns.shape[1]
        self._columns = columns
        self._products = columns @ columns.T
        edges = np.cumsum([0, *map(len, variables)])
        self._blocks = [slice(edges[i], edges[i + 1]) for i in range(len(variables))]
        self._whiteners = [_whitener(self._products[block, block]) for block in self._blocks]

    def between(self, one: int, other: int) -> tuple[float, float, int]:
        """The strength, from 0 to 1 and signed for two single columns; the score statistic; its degrees of freedom."""
        products = self._products[self._blocks[one], self._blocks[other]]
        correlations = self._whiteners[one].T @ products @ self._whiteners[other]
        if not correlations.size:
            return np.nan, np.nan, 0
        trace = float(np.sum(correlations**2))
        sign = np.sign(products.item()) if products.size == 1 else 1
        return sign * np.sqrt(trace / min(correlations.shape)), self._rows * trace, correlations.size

    def strongest_pairs(self, least: float) -> list[tuple[int, int]]:
        """Those of at least this strength, the strongest first."""
        whitener = block_diag(*self._whiteners)
        ranks = np.array([each.shape[1] for each in self._whiteners])
        owns = np.repeat(np.eye(len(ranks)), ranks, axis=1)
        traces = np.triu(owns @ (whitener.T @ self._products @ whitener) ** 2 @ owns.T, 1)
        strengths = np.sqrt(traces / np.maximum(np.minimum.outer(ranks, ranks), 1))
        pairs = [(one, other) for one, other in np.argwhere(strengths >= least).tolist()]
        return sorted(pairs, key=lambda pair: -strengths[pair])

    def robust_test(self, one: int, other: int, cluster: Units) -> ChiSquare:
        """The score test that all their covariances are zero, with its variance taken between clusters."""
        first, second = (self._whiteners[i].T @ self._columns[self._blocks[i]] for i in (one, other))
        clusters = bins_of(cluster)
        scores = np.vstack([np.empty((0, clusters.size)), *(clusters.totals(second, column) for column in first)])
        spread = centred(cluster, scores)
        return for_design(quadratic_test(scores.sum(axis=1), spread @ spread.T), cluster)


def _whitener(products: Floats) -> Floats:
    """W such that W' X X' W is the identity, over the directions in which X varies."""
    eigenvalues, eigenvectors = np.linalg.eigh(products)
    varying = eigenvalues > 1e-10 * eigenvalues.max(initial=0)
    return eigenvectors[:, varying] / np.sqrt(eigenvalues[varying])
