"""Propensity scores, e(x) = P(exposed | x): the logistic model, matching on its logit, and the balance that results.

`x` is (columns, rows). Rosenbaum and Rubin (1983), Biometrika 70:41; Austin (2011), Multivariate Behav Res 46:399.
"""

from functools import partial

import numpy as np
from scipy.special import expit

from survreport.arrays import Flags, Floats, Ints
from survreport.stats.curves.steps import share
from survreport.stats.fitting.columns import Bins
from survreport.stats.fitting.logistic import LogisticPoint
from survreport.stats.fitting.newton import maximise


def propensity_logit(x: Floats, exposed: Flags, weights: Floats | float = 1.0) -> Floats | None:
    """The log odds of exposure for each row, or None where the fit does not converge."""
    design = np.vstack([np.ones(len(exposed)), x])
    solved = maximise(partial(LogisticPoint, design, exposed, weights), np.zeros(len(design)))
    # Rounded, so that equal covariates give one score.
    return solved.point.logit.round(11) if solved.maximum.converged else None


def stabilised_weights(logit: Floats, exposed: Flags, weights: Floats | None = None) -> Floats:
    """P(exposed) / e(x) for the exposed, and P(unexposed) / (1 − e(x)) for the rest."""
    prevalence = np.average(exposed, weights=weights)
    return np.where(exposed, prevalence, 1 - prevalence) / expit(np.where(exposed, logit, -logit))


def overlap_weights(logit: Floats, exposed: Flags) -> Floats:
    """1 − e(x) for the exposed, and e(x) for the rest: Li, Morgan and Zaslavsky (2018), JASA 113:390."""
    return expit(np.where(exposed, -logit, logit))


def match(
    logit: Floats, exposed: Flags, caliper: float, tiebreak: Floats, strata: Ints | None = None
) -> tuple[Ints, Ints]:
    """Give each exposed row, highest score first, the nearest unused unexposed row of its stratum in the caliper."""
    if strata is not None:
        # Strata are set further apart than any caliper reaches.
        logit = logit + strata * (np.ptp(logit) + caliper + 1)
    order = np.lexsort((tiebreak, -logit))
    treated = order[exposed[order]]
    controls = order[~exposed[order]]
    scores = logit[controls].tolist()
    pairs = []
    # Scores fall as we go, so the unused controls above the current one form a stack, and those below a queue.
    above: list[int] = []
    below = 0
    for row, score in zip(treated.tolist(), logit[treated].tolist(), strict=True):
        while below < len(scores) and scores[below] >= score:
            above.append(below)
            below += 1
        up = scores[above[-1]] - score if above else np.inf
        down = score - scores[below] if below < len(scores) else np.inf
        if min(up, down) > caliper:
            continue
        pairs.append((row, above.pop() if up <= down else below))
        below += up > down
    rows, partners = np.array(pairs, dtype=np.intp).reshape(-1, 2).T
    return rows, controls[partners]


class Balance:
    """Standardised differences of columns between exposed and unexposed, always over the spread before adjustment.

    With strata, the difference is taken within each, and averaged with the weights n₁ n₀ / (n₁ + n₀): roughly the
    information that each gives to a stratified model.
    """

    def __init__(self, x: Floats, exposed: Flags, strata: Ints | None = None, weights: Floats | None = None) -> None:
        self._x = x
        stratum = np.zeros(len(exposed), np.intp) if strata is None else strata
        self._cells = Bins(2 * stratum + exposed, 2 * int(stratum.max()) + 2)
        variances = [_variances(x[:, side], None if weights is None else weights[side]) for side in (exposed, ~exposed)]
        self._pooled_sd = np.sqrt(np.mean(variances, axis=0))

    def under(self, weights: Floats) -> Floats:
        """One difference for each column."""
        sizes = self._cells.total(weights).reshape(-1, 2)
        # A cell's mean is its total over its size, which leaves the other side's share of the stratum as the factor.
        other_side = share(sizes[:, ::-1], sizes.sum(axis=1, keepdims=True))
        contrast = weights * (other_side * [-1, 1]).ravel()[self._cells.index]
        with np.errstate(all="ignore"):
            return self._x @ contrast / (sizes[:, 0] @ other_side[:, 0]) / self._pooled_sd


def _variances(x: Floats, weights: Floats | None) -> Floats:
    deviations = x - np.average(x, axis=1, weights=weights, keepdims=True)
    return np.average(deviations**2, axis=1, weights=weights)
