"""The final terms with a shared gamma frailty."""

from collections.abc import Iterator

import numpy as np

from survreport.modelling.estimates import ratio_values, reported, verdict
from survreport.results import Finding, Key, NotEstimable, Output, numbers
from survreport.stages.context import Analysis
from survreport.stages.recording.models import counts, level_counts
from survreport.stages.stage import UNWEIGHTED, stage
from survreport.stats.cox.frailty import fit_frailty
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
        yield Finding("frailty", key, failed=False)
    for name in main_effects(model.terms):
        yield from level_counts(model, key, name)
    for place, contrast, estimate in reported(model, key):
        if isinstance(estimate, Estimate):
            estimate = Estimate.of(contrast, found.coef, found.covariance)
        yield numbers(place, ratio_values(estimate, study))
