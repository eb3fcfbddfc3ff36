"""The independent units of a robust variance: clusters, or the clusters of a stratified sample.

With T_c the total influence of cluster c, the variance is Σ_c T_c T_c'. In a survey whose stratum h has n_h clusters,
drawn with replacement, it is Σ_h n_h / (n_h − 1) Σ_c (T_c − T̄_h) (T_c − T̄_h)'. A cluster without rows has T_c = 0.
Binder (1992), Biometrika 79:139; Lumley (2010), Complex Surveys, ch. 2–3.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.stats.fitting.columns import Bins
from survreport.stats.inference import ChiSquare, FRatio


@dataclass(frozen=True, eq=False)
class Survey:
    """Each row's `cluster`; and the stratum of every cluster that was sampled, whether or not it has rows here."""

    cluster: Ints
    strata: Ints

    @cached_property
    def sizes(self) -> Ints:
        """n_h, for each cluster."""
        return np.bincount(self.strata)[self.strata]

    @property
    def df(self) -> int:
        """Clusters less strata."""
        return len(self.strata) - int(self.strata.max()) - 1


# Each row's cluster, alone or within a survey.
Units = Ints | Survey


def bins_of(units: Units) -> Bins:
    return Bins(units.cluster, len(units.strata)) if isinstance(units, Survey) else Bins(units)


def centred(units: Units, totals: Floats) -> Floats:
    """From the clusters' totals, (..., clusters), to terms whose sums of products are the variance."""
    if not isinstance(units, Survey):
        return totals
    by_stratum = Bins(units.strata)
    sums = by_stratum.total(totals) if totals.ndim == 1 else by_stratum.totals(totals)
    return (totals - sums[..., units.strata] / units.sizes) * np.sqrt(units.sizes / (units.sizes - 1))


def unit_totals(units: Units, influence: Floats) -> Floats:
    """The same terms, from each row's influence, (rows,) or (estimates, rows)."""
    bins = bins_of(units)
    return centred(units, bins.total(influence) if influence.ndim == 1 else bins.totals(influence))


def for_design(test: ChiSquare, units: Units | None) -> ChiSquare:
    """A survey's joint test of k estimates on d degrees of freedom: χ² (d − k + 1) / (d k) is F on k and d − k + 1.

    Korn and Graubard (1990), Am Stat 44:270. A test of one estimate stays normal, as its interval is.
    """
    if not isinstance(units, Survey) or test.df < 2:
        return test
    left = units.df - test.df + 1
    return FRatio(test.chisq * left / units.df, test.df, left)
