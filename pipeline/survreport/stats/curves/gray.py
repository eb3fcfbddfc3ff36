"""Gray's test that groups share one cumulative incidence, with the tie corrections of `cmprsk::cuminc`.

For group k, with Y_k at risk, survival from any cause S_k and cumulative incidence F_k:

    h_k = Y_k / S_k(t−)          its size, had nobody had an event
    R_k = h_k (1 − F_k(t−))      its part of the subdistribution's risk set
    U_k = Σ (d_k − R_k d / R)    its score

Scores and variances add up over strata. Arrays are (groups, slots). Gray (1988), Ann Stat 16:1141.
"""

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.curves.steps import Steps, share
from survreport.stats.inference import ChiSquare, quadratic_test


def gray_test(sets: RiskSets, cause: Ints, group: Ints, groups: int) -> ChiSquare:
    """`sets` has a slot for each event of any cause. Rows whose group is `groups` belong to none."""
    steps = Steps.of_sets(sets)
    at_risk = _by_slot(steps.at_risk_by(group, groups + 1))
    events = _by_slot(steps.count_by(cause == 1, group, groups + 1))
    competing = _by_slot(steps.count_by(cause > 1, group, groups + 1))
    all_events = events.sum(axis=0)

    survival = sets.product_limit(share(events + competing, at_risk))
    survival_before = sets.just_before(survival)
    incidence_before = sets.just_before(sets.cumulative(survival_before * share(events, at_risk)))
    h = share(at_risk, survival_before)
    risk_set = h * (1 - incidence_before)
    score = events.sum(axis=1) - risk_set @ share(all_events, risk_set.sum(axis=0))

    # The incidence that the groups share under the null hypothesis, and its subdistribution hazard.
    all_h = h.sum(axis=0)
    null_increment = share(all_events, all_h)
    null_free = 1 - sets.cumulative(null_increment)
    null_hazard = share(null_increment, sets.just_before(null_free))
    last_slot = (sets.closings - 1)[sets.slot_stratum]

    variance = np.zeros((groups, groups))
    for k in range(groups):
        # How an event in group k moves every group's score: at once, and through the risk sets that follow.
        at_once = -h * share(h[k], all_h)
        at_once[k] += h[k]
        so_far = sets.cumulative(at_once * null_hazard)
        later = so_far.take(last_slot, axis=1) - so_far
        ratio = share(null_free, survival[k])
        by_event = at_once + (1 - ratio) * later
        by_competing = ratio * later
        event_variance = _tie_factor(all_events, all_h * survival_before[k]) * share(null_increment, h[k])
        competing_variance = _tie_factor(competing[k], at_risk[k]) * share(competing[k], h[k] ** 2)
        variance += (by_event * event_variance) @ by_event.T
        variance += (by_competing * competing_variance) @ by_competing.T
    return quadratic_test(score, variance)


def _by_slot(by_step: Floats) -> Floats:
    """Add the first opening slot, and drop the rows that belong to no group."""
    return np.hstack([np.zeros((len(by_step) - 1, 1)), by_step[:-1]])


def _tie_factor(events: Floats, at_risk: Floats) -> Floats:
    return 1 - share(np.maximum(events - 1, 0), at_risk - 1)
