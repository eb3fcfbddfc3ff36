"""The final terms with a shared gamma frailty."""

from collections.abc import Iterator

import numpy as np

from survreport.results import Finding, Key, NotEstimable, Output, numbers
from survreport.stages.context import Analysis
from survreport.stages.estimates import ratio_values, reported, verdict
from survreport.stages.model_records import counts, level_counts
from survreport.stats.cox.frailty import fit_frailty
from survreport.stats.inference import ChiSquare, Estimate


def shared_frailty(analysis: Analysis) -> Iterator[Output]:
    """Let the subjects of each group share an unmeasured risk."""
    study, model, key = analysis.study, analysis.final, Key("frailty", "gamma")
    groups = model.cohort.frailty
    if groups is None or not model.usable:
        return
    yield numbers(key, counts(model.cohort) | {"groups": len(np.unique(groups))})
    found = fit_frailty(model.fit, groups) if model.fit.maximum.regular else None
    if not (found and found.converged):
        yield numbers(key, {"theta": NotEstimable.NOT_CONVERGED if found else NotEstimable.INFINITE})
        return
    test = ChiSquare(2 * (found.loglik - model.fit.loglik), 1)
    # No variance lies below zero, so without frailty half of all studies give a statistic of zero.
    p = test.p / 2 if test.chisq else 1.0
    values = {"theta": found.theta, "kendall_tau": found.theta / (found.theta + 2), "loglik": found.loglik}
    yield numbers(key, {**values, "chisq": test.chisq, **verdict(p, study.settings.alpha)})
    if p < study.settings.alpha:
        yield Finding("frailty", key)
    for term in model.terms:
        if ":" not in term:
            yield from level_counts(model, key._replace(term=term))
    for place, contrast, estimate in reported(model, key):
        if isinstance(estimate, Estimate):
            estimate = Estimate.of(contrast, found.coef, found.covariance)
        yield numbers(place, ratio_values(estimate, study))
