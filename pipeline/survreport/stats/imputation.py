"""Multiple imputation's two halves: drawing missing values by predictive mean matching, and Rubin's rules.

Predictors are (columns, rows). Rubin (1987), Multiple Imputation for Nonresponse in Surveys; van Buuren (2018),
Flexible Imputation of Missing Data, section 3.4.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.stats.inference import Estimate, StudentEstimate

DONORS = 5
# Keeps the regression defined where predictors are collinear, as in R's mice.
RIDGE = 1e-5


def draw_donors(known_x: Floats, known_y: Floats, wanted_x: Floats, random: np.random.Generator) -> Ints:
    """For each wanted row, one of the known rows whose predicted value is nearest to its own.

    The wanted rows are predicted from coefficients drawn from their posterior, so that imputations vary as they should.
    """
    crossed = known_x @ known_x.T
    variance = np.linalg.inv(crossed + np.diag(RIDGE * crossed.diagonal() + 1e-9))
    coefficients = variance @ (known_x @ known_y)
    predicted = coefficients @ known_x
    sigma = math.sqrt(np.sum((known_y - predicted) ** 2) / random.chisquare(max(len(known_y) - len(known_x), 1)))
    drawn = coefficients + sigma * np.linalg.cholesky((variance + variance.T) / 2) @ random.normal(size=len(known_x))
    # Equal predictions stand in random order, and a wanted row may fall anywhere among them.
    shuffled = random.permutation(len(known_y))
    order = shuffled[np.argsort(predicted[shuffled].round(9), kind="stable")]
    ranked = predicted[order].round(9)
    target = drawn @ wanted_x
    window = np.clip(np.searchsorted(ranked, target)[:, None] + np.arange(-DONORS, DONORS), 0, len(ranked) - 1)
    nearest = np.argsort(np.abs(ranked[window] - target[:, None]), axis=1)
    rows = np.arange(len(target))
    chosen = ranked[window[rows, nearest[rows, random.integers(DONORS, size=len(target))]]]
    return order[random.integers(np.searchsorted(ranked, chosen), np.searchsorted(ranked, chosen, side="right"))]


def draw_levels(known_x: Floats, known_codes: Floats, wanted_x: Floats, random: np.random.Generator) -> Floats:
    """A factor's values, as a chain of choices between each level and all later ones."""
    levels = np.unique(known_codes)
    codes = np.full(wanted_x.shape[1], levels[-1])
    undecided = np.arange(wanted_x.shape[1])
    for level in levels[:-1]:
        rest = known_codes >= level
        is_level = known_codes[rest] == level
        hit = is_level[draw_donors(known_x[:, rest], is_level.astype(float), wanted_x[:, undecided], random)]
        codes[undecided[hit]] = level
        undecided = undecided[~hit]
    return codes


@dataclass(frozen=True)
class Pooled(StudentEstimate):
    """With the share of its information that is missing."""

    missing_information: float


def pool(estimates: Sequence[Estimate]) -> Pooled:
    """Rubin's rules, for m ≥ 2 imputations: the variance is W + (1 + 1/m) B, from within and between them."""
    m = len(estimates)
    values = np.array([estimate.value for estimate in estimates])
    within = float(np.mean([estimate.se**2 for estimate in estimates]))
    between = (1 + 1 / m) * float(values.var(ddof=1))
    due_to_missing = between / (within + between) if between else 0.0
    df = (m - 1) / max(due_to_missing, 1e-6) ** 2
    missing_information = due_to_missing + (1 - due_to_missing) * 2 / (df + 3)
    return Pooled(float(values.mean()), math.sqrt(within + between), df, missing_information)
