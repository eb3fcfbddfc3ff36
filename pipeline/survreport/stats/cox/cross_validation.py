"""Choosing a penalty by cross-validation, and following the path down to it.

A fold's deviance is −2 (ℓ(β) − ℓ₋ₖ(β)), for the β fitted without it, where ℓ is the log partial likelihood of all rows
and ℓ₋ₖ that of the other folds: Verweij and van Houwelingen (1993), Stat Med 12:2305. It is given for each event.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.stats.cox.partial_likelihood import PartialLikelihood
from survreport.stats.cox.penalised import Path, Penalty, advance, start
from survreport.stats.cox.risk_sets import RiskSets

FOLDS = 10
# Each penalty is this share of the last. A lasso among more columns than rows changes fastest, and has glmnet's step.
FINE_STEP, COARSE_STEP = 0.955, 0.83
# The path ends so many steps past its best penalty, or at this share of the largest score.
PATIENCE, LOWEST = 10, 1e-3
# As shares of the largest score.
ALONG_THE_PATH, AT_THE_END = 1e-3, 1e-8


@dataclass(frozen=True, eq=False)
class PenalisedPath:
    """`coefficients` are at the chosen `penalty`; `along` holds those at each of `penalties`, (penalties, columns).

    `deviance` and its `se` are empty where the penalty was given.
    """

    penalty: float
    coefficients: Floats
    converged: bool
    penalties: Floats
    along: Floats
    deviance: Floats
    se: Floats
    folds: int = 0


def assign_folds(units: Ints, event: Flags, random: np.random.Generator) -> Ints:
    """Each row's fold. A unit's rows stay together, and the units with events are shared out evenly."""
    unit = np.unique(units, return_inverse=True)[1]
    has_event = np.bincount(unit, event) > 0
    order = np.lexsort((random.random(len(has_event)), has_event))
    return (np.argsort(order) % FOLDS)[unit]


def follow_path(
    x: Floats, penalty: Penalty, rows: Ints, sets_of: Callable[[Flags], RiskSets], shares: Floats, choice: Ints | float
) -> PenalisedPath:
    """Fit these `rows` of `x`. `choice` is a penalty or each row's fold, and `sets_of` gives some rows' risk sets.

    `shares` holds what each row adds to the number of subjects.
    """
    whole = Path(x, penalty, rows, sets_of(np.ones(len(rows), bool)), shares.sum())
    if not whole.sets.event.any():
        return PenalisedPath(
            np.nan, whole.coefficients, True, np.empty(0), np.empty((0, len(x))), np.empty(0), np.empty(0)
        )
    left_out = [] if isinstance(choice, float) else [choice == fold for fold in np.unique(choice)]
    folds = [Path(x, penalty, rows[~out], sets_of(~out), shares[~out].sum()) for out in left_out if not out.all()]
    start([whole, *folds])
    highest = penalty.highest(whole.score)
    largest_score = max(float(np.abs(whole.score).max(initial=0)), 1e-6)
    step = FINE_STEP if len(x) > len(rows) and penalty.mix else COARSE_STEP
    lowest = choice if isinstance(choice, float) else LOWEST * largest_score

    # Scanning many columns is bound by the speed of memory, and the last solution alone needs full precision.
    rough = x.astype(np.float32) if len(x) > len(rows) else x
    penalties, along, deviances = [], [], []
    strength = last = max(highest, lowest)
    while True:
        advance([whole, *folds], rough, strength, last, ALONG_THE_PATH * largest_score)
        penalties.append(strength)
        along.append(whole.coefficients.copy())
        deviances.append([_deviance(whole, fold) for fold in folds])
        best = int(np.argmin(np.sum(deviances, axis=1))) if folds else len(penalties) - 1
        if strength <= lowest or best + PATIENCE < len(penalties):
            break
        strength, last = max(strength * step, lowest), strength

    final = Path(x, penalty, rows, whole.sets, whole.size)
    final.move_to(along[best])
    # At the head of the path a group is on the very point of entering, and rounding error must not bring it in.
    advance([final], x, penalties[best] * (1 + 1e-9), penalties[best], AT_THE_END * largest_score)
    events = np.array([whole.sets.event_weight[out].sum() for out in left_out])
    deviance, se = _per_event(np.array(deviances), events) if folds else np.empty((2, 0))
    return PenalisedPath(
        penalties[best],
        final.coefficients,
        final.converged,
        np.array(penalties),
        np.array(along),
        deviance,
        se,
        len(folds),
    )


def _deviance(whole: Path, fold: Path) -> float:
    return -2 * (PartialLikelihood(whole.sets, fold.predictor[whole.rows]).loglik - fold.likelihood.loglik)


def _per_event(deviances: Floats, events: Floats) -> Floats:
    """The ratio of the totals of (penalties, folds) to the folds' `events`, and its standard error."""
    mean = deviances.sum(axis=1) / events.sum()
    residuals = deviances - mean[:, None] * events
    folds = len(events)
    return np.array([mean, np.sqrt(np.sum(residuals**2, axis=1) * folds / (folds - 1)) / events.sum()])
