"""A cohort's independent units, as the variances take them."""

from typing import overload

from survreport.arrays import Ints
from survreport.data.cohort import Cohort
from survreport.stats.units import Survey, Units


@overload
def as_sampled(cohort: Cohort, clusters: Ints) -> Units: ...
@overload
def as_sampled(cohort: Cohort, clusters: Ints | None) -> Units | None: ...
def as_sampled(cohort: Cohort, clusters: Ints | None) -> Units | None:
    """These clusters of the cohort's rows, within the strata of its survey if it is one."""
    return Survey(clusters, cohort.survey.strata) if cohort.survey and clusters is not None else clusters
