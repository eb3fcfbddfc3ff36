"""Each row's influence on the measures of `performance`, the estimated censoring curve included, in O(n log n).

Every measure θ is a function of the shares m_i for which the rows stand. A row with an event at u has
m_i = w_i S(u−) / Y(u), and one that is event-free at t has w_i S(t) / W, where W adds up those rows' weights.
With a_i = ∂θ / ∂ log m_i, the chain rule gives the infinitesimal jackknife:

    ∂θ / ∂ log w_j = a_j − Σ_u A(u) w_j Y_j(u) / Y(u) − A_free w_j / W − Σ_u A_later(u) w_j dM_j(u) / (Y(u) − dN(u))

A(u) adds up the a_i of the events at u, A_free those of the event-free, and A_later(u) all that come after u.
Without entry or weights these are the influence functions of riskRegression::Score: Blanche, Dartigues and
Jacqmin-Gadda (2013), Stat Med 32:5381; Gerds and Schumacher (2006), Biom J 48:1029.
"""

from functools import partial

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.stats.curves.steps import running_total, share
from survreport.stats.fitting.columns import gram
from survreport.stats.fitting.newton import invert, maximise
from survreport.stats.inference import Influenced
from survreport.stats.validation.concordance import count_below
from survreport.stats.validation.performance import Comparisons, Horizon


def observed_risk(horizon: Horizon) -> Influenced:
    by_share = np.zeros(len(horizon.shares))
    by_share[horizon.cases.rows] = horizon.cases.weights
    return Influenced(horizon.observed, _through_shares(horizon, by_share))


def brier(horizon: Horizon, risk: Floats) -> Influenced:
    error = risk.copy()
    error[horizon.cases.rows] -= 1
    by_share = horizon.shares * error**2
    return Influenced(float(by_share.sum()), _through_shares(horizon, by_share))


def scaled_brier(score: Influenced, observed: Influenced) -> Influenced:
    """1 − B / (F (1 − F)), from the Brier score B and the observed risk F."""
    null = observed.value * (1 - observed.value)
    if null <= 0:
        return _undefined(len(score.influence))
    of_null = (1 - 2 * observed.value) * observed.influence
    return Influenced(1 - score.value / null, (score.value * of_null / null - score.influence) / null)


def auc(horizon: Horizon, ranks: Ints) -> Influenced:
    value = horizon.auc(ranks)
    if np.isnan(value):
        return _undefined(len(ranks))
    own = ranks[horizon.cases.rows]
    controls = horizon.controls_by_rank(ranks)
    cases = np.bincount(own, horizon.cases.weights, len(ranks))
    controls_below = np.cumsum(controls) - controls / 2
    cases_above = horizon.observed - np.cumsum(cases) + cases / 2
    # A row's concordant pairs, less the AUC times all its pairs.
    excess = cases_above[ranks] - value * horizon.observed
    excess[horizon.cases.rows] = controls_below[own] - value * controls.sum()
    by_share = horizon.shares * excess / (horizon.observed * controls.sum())
    return Influenced(value, _through_shares(horizon, by_share))


def uno(horizon: Horizon, comparisons: Comparisons, ranks: Ints) -> Influenced:
    """Case i and a row j that outlives it weigh m_i² w_j / w_i. With an earlier competing event k: m_i m_k."""
    value = comparisons.uno(horizon)
    if np.isnan(value):
        return _undefined(len(ranks))
    outcomes, cases, competing = horizon.outcomes, horizon.cases, horizon.competing
    sets, count = outcomes.case_sets, len(cases.rows)
    own = ranks[cases.rows]
    by_pair = cases.weights**2 / outcomes.weights_of(cases.rows)

    # Each row as the survivor: the cases that it outlived, and those of them that rank below it.
    first_slot, past_last_slot = sets.enter_of_all() + 1, (sets.bins.index + 1) >> 1
    outlived, discordant = count_below(sets.leave_of(cases.rows), own, first_slot, past_last_slot, ranks, by_pair)
    direct = (outlived * (1 - value) - discordant) * outcomes.weights_of(slice(None))

    pairs = comparisons.pairs
    with_survivors = (pairs.concordant - value * pairs.comparable)[:count] * by_pair / outcomes.weights_of(cases.rows)
    with_anyone = np.diff((comparisons.concordant - value * comparisons.comparable)[: count + 1])
    direct[cases.rows] -= with_survivors
    by_share = np.zeros(len(ranks))
    by_share[cases.rows] = with_anyone + with_survivors
    if len(competing.rows):
        after = outcomes.steps.stop[competing.rows] + 1
        end = np.full(len(after), len(outcomes.steps) + 1)
        steps = outcomes.steps.stop[cases.rows]
        later, discordant = count_below(steps, own, after, end, ranks[competing.rows], cases.weights)
        by_share[competing.rows] = competing.weights * (later * (1 - value) - discordant)
    return Influenced(value, (direct + _through_shares(horizon, by_share)) / comparisons.comparable[count])


class _BinaryPoint:
    """The weighted log likelihood of a case, with a chance of 1 − exp(−u), for u = exp(θ'x)."""

    def __init__(self, x: Floats, is_case: Flags, weights: Floats, estimate: Floats) -> None:
        u = np.exp(np.clip(estimate @ x, -100, 6))
        chance = -np.expm1(-u)
        of_case = u * np.exp(-u) / chance
        self.loglik = float(weights @ np.where(is_case, np.log(chance), -u))
        self.by_row = x * (weights * np.where(is_case, of_case, -u))
        self.score = self.by_row.sum(axis=1)
        self.information = gram(x, weights * np.where(is_case, of_case * (u / chance - 1), u))


def slope_at(horizon: Horizon, score: Floats) -> Influenced:
    """The calibration slope of log(−log(1 − risk)), from who is a case at this time and who a control.

    It needs no model of the times before, so a true risk has a slope of one even where events compete.
    """
    rows = len(score)
    if not 0 < horizon.observed < 1 - 1e-9 or np.ptp(score) < 1e-9:
        return _undefined(rows)
    is_case = np.zeros(rows, bool)
    is_case[horizon.cases.rows] = True
    x = np.vstack([np.ones(rows), score - score.mean()])
    start = np.array([np.log(-np.log1p(-horizon.observed)), 0])
    solved = maximise(partial(_BinaryPoint, x, is_case, rows * horizon.shares), start)
    if not (solved.maximum.regular and solved.maximum.free.all()):
        return _undefined(rows)
    by_share = invert(solved.point.information, solved.maximum.free)[1] @ solved.point.by_row
    return Influenced(float(solved.maximum.estimate[1]), _through_shares(horizon, by_share))


class Averages:
    """The AUC and the Brier score averaged over `times`, which are added one by one.

    Each AUC is weighted by the risk gained since the time before. The Brier scores follow the trapezoid rule.
    """

    def __init__(self, times: Floats, rows: int) -> None:
        widths = np.diff(times) / (2 * np.ptp(times)) if len(times) > 1 else np.empty(0)
        self._trapezoid = iter(np.append(widths, 0) + np.append(0, widths))
        self.brier = self._last_risk = self._gained = self._weighted_auc = Influenced(0.0, np.zeros(rows))

    def add(self, risk: Influenced, auc: Influenced, brier: Influenced) -> None:
        weight = next(self._trapezoid)
        self.brier = _plus(self.brier, weight * brier.value, weight * brier.influence)
        gain, self._last_risk = risk - self._last_risk, risk
        if not np.isnan(auc.value):
            self._gained = _plus(self._gained, gain.value, gain.influence)
            of_product = gain.value * auc.influence + auc.value * gain.influence
            self._weighted_auc = _plus(self._weighted_auc, gain.value * auc.value, of_product)

    @property
    def auc(self) -> Influenced:
        total, gained = self._weighted_auc, self._gained
        if not gained.value:
            return _undefined(len(total.influence))
        value = total.value / gained.value
        return Influenced(value, (total.influence - value * gained.influence) / gained.value)


def _plus(total: Influenced, value: float, influence: Floats) -> Influenced:
    return Influenced(total.value + value, total.influence + influence)


def _through_shares(horizon: Horizon, by_share: Floats) -> Floats:
    """From each a_i to each row's influence."""
    outcomes, steps = horizon.outcomes, horizon.outcomes.steps
    ends = outcomes.cause > 0
    ended = np.flatnonzero(ends[: horizon.rows_ended])
    at_step = np.bincount(steps.stop[ended] - 1, by_share[ended], len(steps)).astype(float)
    of_event_free = by_share[horizon.event_free].sum()
    later = at_step.sum() + of_event_free - np.cumsum(at_step)
    later[horizon.steps_passed :] = 0

    through_at_risk = running_total(at_step / steps.at_risk)
    influence = by_share - (through_at_risk[steps.stop] - through_at_risk[steps.start]) * outcomes.weights_of(
        slice(None)
    )
    survivors = steps.at_risk - steps.count(ends)
    influence -= steps.martingale_integral(ends, share(later, survivors * (survivors > 1e-9 * steps.at_risk)))
    if of_event_free:
        free = horizon.shares[horizon.event_free]
        influence[horizon.event_free] -= of_event_free * free / free.sum()
    return influence


def _undefined(rows: int) -> Influenced:
    return Influenced(np.nan, np.zeros(rows))
