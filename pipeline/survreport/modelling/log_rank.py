"""The log-rank test of one arm against another, in the form that the design requires."""

import numpy as np

from survreport.arrays import Flags
from survreport.data.cohort import Cohort
from survreport.modelling.dependence import clusters_of
from survreport.modelling.units import as_sampled
from survreport.stats.cox.model import score_test
from survreport.stats.cox.risk_sets import RiskSets, Ties
from survreport.stats.curves.logrank import GroupCounts
from survreport.stats.curves.steps import Steps
from survreport.stats.fitting.columns import standardise
from survreport.study.terms import VariableNames


def log_rank_z(rows: Cohort, treated: Flags, strata: VariableNames, ties: Ties) -> float:
    """Negative where the treated have fewer events than expected; NaN where the arms never meet in a risk set.

    `rows` are those of the two arms. With clusters it is the robust score test.
    """
    if not rows.event.any():
        return np.nan
    sets = RiskSets(rows.time, rows.event, rows.entry, rows.strata(strata), rows.weights, ties)
    counts = GroupCounts.of(Steps.of_sets(sets), rows.event, treated.astype(np.intp), 2)
    clusters = as_sampled(rows, clusters_of(rows))
    test = (
        counts.logrank() if clusters is None else score_test(sets, standardise(treated[None].astype(float)).x, clusters)
    )
    excess = counts.events[1].sum() - counts.expected()[1]
    return float(np.copysign(np.sqrt(test.chisq), excess)) if test.df else np.nan
