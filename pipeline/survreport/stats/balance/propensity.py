"""Propensity scores: the logistic model, matching on its logit, and the balance that results."""

from functools import cached_property, partial

import numpy as np
from scipy.special import expit, log_expit

from survreport.arrays import Flags, Floats, Ints
from survreport.stats.fitting.columns import gram
from survreport.stats.fitting.newton import maximise


class _Logistic:
    def __init__(self, design: Floats, outcome: Flags, estimate: Floats) -> None:
        self._design, self.logit = design, estimate @ design
        self._probability = expit(self.logit)
        self.loglik = float(log_expit(np.where(outcome, self.logit, -self.logit)).sum())
        self.score = design @ (outcome - self._probability)

    @cached_property
    def information(self) -> Floats:
        return gram(self._design, self._probability * (1 - self._probability))


def propensity_logit(x: Floats, exposed: Flags) -> Floats | None:
    """The log odds of exposure for each row, or None where the fit does not converge."""
    design = np.vstack([np.ones(len(exposed)), x])
    solved = maximise(partial(_Logistic, design, exposed), np.zeros(len(design)))
    # Rounded, so that equal covariates give one score.
    return solved.point.logit.round(11) if solved.maximum.converged else None


def stabilised_weights(logit: Floats, exposed: Flags) -> Floats:
    share = exposed.mean()
    return np.where(exposed, share, 1 - share) / expit(np.where(exposed, logit, -logit))


def match(logit: Floats, exposed: Flags, caliper: float, tiebreak: Floats) -> tuple[Ints, Ints]:
    """Give each exposed row, highest score first, the nearest unused unexposed row within the caliper."""
    order = np.lexsort((tiebreak, -logit))
    treated, controls = order[exposed[order]], order[~exposed[order]]
    scores, pairs = logit[controls].tolist(), []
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
    """Standardised differences of columns between exposed and unexposed, always over the spread before adjustment."""

    def __init__(self, x: Floats, exposed: Flags) -> None:
        self._x, self._exposed = x, exposed
        self._spread = np.sqrt((x[:, exposed].var(axis=1) + x[:, ~exposed].var(axis=1)) / 2)

    def under(self, weights: Floats) -> Floats:
        sides = weights * self._exposed, weights * ~self._exposed
        with np.errstate(all="ignore"):
            return self._x @ (sides[0] / sides[0].sum() - sides[1] / sides[1].sum()) / self._spread
