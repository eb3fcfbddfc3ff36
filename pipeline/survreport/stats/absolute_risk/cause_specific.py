"""Cumulative incidence from a Cox model of each cause, as riskRegression::CSC gives it.

    F(t | x) = ∫₀ᵗ S(u− | x) r₁ dΛ₀₁(u),   S = ∏ (1 − Σ_k r_k dΛ₀k),   r_k = exp(β_k' x)

So that the cost does not grow with the number of events, time is cut into intervals. Where the jumps of Λ₀k in one
add up to h and their squares to q, minus the logarithm of their product limit is a_k = r_k h + r_k² q / 2, to second
order. With A = Σ a_k, the incidence grows by S a₁ (1 − exp(−A)) / A, which keeps it within [0, 1].
Under Efron's rule each tied event is a jump of its own, so rounded times bring no bias.

Benichou and Gail (1990), Biometrics 46:813; Ozenne and others (2017), The R Journal 9(2):440.
"""

import numpy as np

from survreport.arrays import Floats, Ints

INTERVALS = 60
# The risk is 0 or 1 long before this, and its square cannot overflow.
HIGHEST_RELATIVE_RISK = 1e100


def interval_ends(event_times: Floats) -> Floats:
    """Every event time or, if there are too many, quantiles of them: closer towards the end, where few are at risk."""
    distinct = np.unique(event_times)
    if len(distinct) <= INTERVALS:
        return distinct
    still_to_come = np.linspace(1, 0, INTERVALS + 1)[1:] ** 1.5
    return np.unique(distinct[np.round((1 - still_to_come) * (len(distinct) - 1)).astype(np.intp)])


def interval_hazards(jumps: Floats, relative_risks: Floats, strata: Ints | None) -> Floats:
    """a_k, (causes, rows). `jumps` holds one interval's h and q, (2, causes, strata)."""
    total, squares = by_row(jumps, strata)
    return relative_risks * (total + relative_risks * (squares / 2))


def mean_survival_within(hazard: Floats) -> Floats:
    """(1 − exp(−A)) / A: the mean of exp(−u) as u runs from 0 to an interval's hazard A."""
    negative = -np.maximum(hazard, 1e-300)
    return np.expm1(negative) / negative


def cumulative_incidence(jumps: Floats, relative_risks: Floats, strata: Ints | None, wanted: Ints) -> Floats:
    """F at the end of each `wanted` interval, (wanted, rows).

    `jumps` holds h and q, (2, causes, strata, intervals); `relative_risks` is (causes, rows).
    """
    relative_risks = np.minimum(relative_risks, HIGHEST_RELATIVE_RISK)
    survival = np.ones(relative_risks.shape[1])
    incidence = np.zeros(relative_risks.shape[1])
    found = np.empty((len(wanted), len(incidence)))
    for interval in range(int(wanted.max(initial=-1)) + 1):
        hazards = interval_hazards(jumps[..., interval], relative_risks, strata)
        any_cause = hazards.sum(axis=0)
        at_risk = survival * mean_survival_within(any_cause)
        incidence += at_risk * hazards[0]
        survival -= at_risk * any_cause
        found[wanted == interval] = incidence
    return np.minimum(found, 1)


def by_row(by_stratum: Floats, strata: Ints | None) -> Floats:
    """From (..., strata) to what broadcasts against (..., rows)."""
    return by_stratum if strata is None else by_stratum.take(strata, axis=-1)
