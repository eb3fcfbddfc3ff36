"""The final terms with a shared gamma frailty."""

from collections.abc import Iterator

import numpy as np

from survreport.modelling.estimates import ratio_values, reported, verdict
from survreport.results import Finding, Key, NotEstimable, Output, numbers
from survreport.stages.context import Analysis
from survreport.stages.recording.models import counts, level_counts
from survreport.stages.stage import UNWEIGHTED, stage
from survreport.stats.cox.frailty import fit_frailty
from survreport.stats.imputation.pooling import pool_estimates, pool_tests
from survreport.stats.inference import ChiSquare, Estimate
from survreport.study.terms import main_effects


@stage(honours=UNWEIGHTED, asked=lambda study: study.frailty)
def shared_frailty(analysis: Analysis) -> Iterator[Output]:
    """Let the subjects of each group share an unmeasured risk."""
    study, model, key = analysis.study, analysis.final, Key("frailty", "gamma")
    groups = model.cohort.frailty
    if groups is None or not model.usable:
        return
    yield numbers(key, counts(model.cohort) | {"groups": len(np.unique(groups))})
    fits = [(each.fit.loglik, fit_frailty(each.fit, groups)) for each in model.completed() if each.fit.maximum.regular]
    is_regular = len(fits) == (len(model.modeller.completed) if model.is_pooled else 1)
    if not (is_regular and all(found.converged for _, found in fits)):
        yield numbers(key, {"theta": NotEstimable.NOT_CONVERGED if is_regular else NotEstimable.INFINITE})
        return
    test = pool_tests([ChiSquare(max(2 * (found.loglik - without), 0), 1) for without, found in fits])
    assert isinstance(test, ChiSquare)
    # No variance lies below zero, so without frailty half of all studies give a statistic of zero.
    p = test.p / 2 if test.chisq else 1.0
    theta, loglik = np.mean([(found.theta, found.loglik) for _, found in fits], axis=0)
    values = {"theta": theta, "kendall_tau": theta / (theta + 2), "loglik": loglik}
    yield numbers(key, {**values, "chisq": test.chisq, **verdict(p, study.settings.alpha)})
    if p < study.settings.alpha:
        yield Finding("frailty", key, failed=False)
    for name in main_effects(model.terms):
        yield from level_counts(model, key, name)
    for place, contrast, estimate in reported(model, key):
        if isinstance(estimate, Estimate):
            estimate = pool_estimates([Estimate.of(contrast, found.coef, found.covariance) for _, found in fits])
        yield numbers(place, ratio_values(estimate, study))
