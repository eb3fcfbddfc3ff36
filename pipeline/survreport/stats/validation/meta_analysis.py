"""Pooling the estimates of several centres, which differ by more than chance.

The variance between centres, τ², is Paule and Mandel's. The mean's interval is Hartung and Knapp's, on K − 1 degrees
of freedom, and that of a new centre's own value is on K − 2: Debray and others (2017), BMJ 356:i6460.
"""

from dataclasses import dataclass

import numpy as np

from survreport.arrays import Floats
from survreport.stats.inference import StudentEstimate

FEWEST_CENTRES = 2
MOST_STEPS = 100


@dataclass(frozen=True)
class Pooled:
    mean: StudentEstimate
    # None with only two centres.
    new_centre: StudentEstimate | None


def pool(values: Floats, errors: Floats) -> Pooled | None:
    known = np.isfinite(values) & np.isfinite(errors) & (errors > 0)
    values, variances = values[known], errors[known] ** 2
    if (centres := len(values)) < FEWEST_CENTRES:
        return None
    between = 0.0
    # Newton's steps on Q(τ²) = K − 1. Q is convex and falls, so they rise to the root.
    for _ in range(MOST_STEPS):
        weights = 1 / (variances + between)
        mean = float(np.average(values, weights=weights))
        squares = (values - mean) ** 2
        excess = weights @ squares - (centres - 1)
        if excess < 1e-10:
            break
        between += float(excess / (weights**2 @ squares))
    # At that root Hartung and Knapp's factor is one. Where τ² is zero it would be less, and is not applied.
    variance = 1 / weights.sum()
    new_centre = StudentEstimate(mean, (variance + between) ** 0.5, centres - 2) if centres > FEWEST_CENTRES else None
    return Pooled(StudentEstimate(mean, variance**0.5, centres - 1), new_centre)
