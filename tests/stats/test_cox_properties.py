"""The fast kernel against plain loops, and what must not change its answers."""

import numpy as np
import pytest

from survreport.results import NotEstimable
from survreport.stats.cox import time_varying
from survreport.stats.cox.firth import Firth
from survreport.stats.cox.model import Cox, CoxPoint
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.fitting.columns import standardise
from survreport.stats.fitting.fit import fit_model
from survreport.stats.inference import ChiSquare, Estimate, holm
from survreport.stats.validation.concordance import harrell


def simulate(seed, n=120):
    random = np.random.default_rng(seed)
    x = np.array([random.normal(size=n), random.integers(2, size=n), random.integers(3, size=n)], dtype=float)
    time = np.ceil(random.exponential(8, n) / np.exp(0.5 * x[0] - 0.4 * x[1]))
    entry = np.floor(time * random.random(n) * 0.6)
    return time, random.random(n) < 0.7, entry, random.integers(3, size=n), x


def fit(time, event, entry, strata, x, cluster=None):
    return fit_model(Cox(RiskSets(time, event, entry, strata)), standardise(x), cluster)


def plain_loglik(time, event, entry, strata, predictor):
    total = predictor[event].sum()
    for stratum, when in set(zip(strata[event], time[event], strict=True)):
        at_risk = (strata == stratum) & (entry < when) & (time >= when)
        dying = at_risk & event & (time == when)
        gone = np.arange(dying.sum()) / dying.sum()
        total -= np.log(np.exp(predictor[at_risk]).sum() - gone * np.exp(predictor[dying]).sum()).sum()
    return total


@pytest.mark.parametrize("n", [120, 5000])
def test_the_likelihood_equals_a_plain_loop(n):
    time, event, entry, strata, x = simulate(1, n)
    order, coefficients = np.lexsort((~event, time, strata)), np.array([0.3, -0.2, 0.1])
    expected = plain_loglik(time, event, entry, strata, coefficients @ x)
    for rows in (order, np.arange(n)):
        sets = RiskSets(time[rows], event[rows], entry[rows], strata[rows])
        assert CoxPoint(sets, x[:, rows], coefficients).loglik == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("seed", range(3))
def test_concordance_equals_a_count_of_all_pairs(seed):
    time, event, entry, strata, x = simulate(seed)
    score, when = x[0].round(1), time[:, None]
    outlives = (time > when) | ((time == when) & ~event)
    pairs = event[:, None] & outlives & (entry < when) & (strata == strata[:, None])
    expected = ((np.sign(score[:, None] - score) + 1) / 2)[pairs].mean()
    assert harrell(RiskSets(time, event, entry, strata), score).value == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_row_order_time_unit_and_scale_change_nothing(seed):
    time, event, entry, strata, x = simulate(seed)
    rows, scale = np.random.default_rng(seed).permutation(len(time)), np.array([1e6, 1, 1e-7])
    before = fit(time, event, entry, strata, x)
    after = fit(
        time[rows] / 365.25, event[rows], entry[rows] / 365.25, strata[rows], (x[:, rows] + 50) * scale[:, None]
    )
    assert after.coef * scale == pytest.approx(before.coef, rel=1e-7)
    assert after.loglik == pytest.approx(before.loglik, rel=1e-10)


@pytest.mark.parametrize("seed", range(3))
def test_splitting_rows_changes_nothing(seed):
    time, event, entry, strata, x = simulate(seed)
    middle, subject = (entry + time) / 2, np.arange(len(time))
    whole = fit(time, event, entry, strata, x, subject)
    halves = np.append(middle, time), np.append(event & False, event), np.append(entry, middle)
    split = fit(*halves, np.tile(strata, 2), np.tile(x, 2), np.tile(subject, 2))
    assert split.coef == pytest.approx(whole.coef, rel=1e-7)
    assert split.covariance == pytest.approx(whole.covariance, rel=1e-6)


def test_a_stratum_of_tiny_risks_is_not_lost_beside_a_huge_one():
    time, event, _, strata, x = simulate(4)
    sets, coefficients = RiskSets(time, event, strata=strata), np.array([0.3, -0.2, 0.1])
    shifted = CoxPoint(sets, np.vstack([x, strata == 1]), np.append(coefficients, 30))
    assert shifted.score[:3] == pytest.approx(CoxPoint(sets, x, coefficients).score, rel=1e-9)


@pytest.mark.parametrize("batch_rows", [1, 50_000])
@pytest.mark.parametrize("late_entry", [False, True])
def test_a_time_varying_fit_equals_the_fit_on_expanded_rows(monkeypatch, batch_rows, late_entry):
    monkeypatch.setattr(time_varying, "BATCH_ROWS", batch_rows)
    time, event, entry, strata, x = (values[..., np.argsort(simulate(5)[0])] for values in simulate(5))
    entry, subject, edges, g = (
        entry * late_entry,
        np.arange(len(time)),
        np.array([0, 3, 7, np.inf]),
        np.array([0, 1, 3.0]),
    )
    base = fit(time, event, entry if late_entry else None, strata, x, subject)
    found = time_varying.VaryingFits(base, edges[1:-1], g).fit(np.array([0]))
    period, rows = np.nonzero((time > edges[:-1, None]) & (entry < edges[1:, None]))
    stop, start = np.minimum(time[rows], edges[period + 1]), np.maximum(entry[rows], edges[period])
    wide = np.vstack([x[:, rows], x[0, rows] * g[period]])
    expected = fit(stop, event[rows] & (stop == time[rows]), start, strata[rows], wide, rows)
    assert found.coef == pytest.approx(expected.coef, rel=1e-6)
    assert found.covariance == pytest.approx(expected.covariance, rel=1e-6)


def test_columns_that_add_nothing_are_aliased_and_the_rest_stands():
    time, event, entry, strata, x = simulate(6)
    found = fit(
        time, event, entry, strata, np.vstack([x[0], np.full(len(time), 0.1), x[1], 3 * x[0] - x[1], strata, x[2]])
    )
    assert found.free.tolist() == [True, False, True, False, False, True]
    assert found.coef[found.free] == pytest.approx(fit(time, event, entry, strata, x).coef)
    assert found.column_estimate(3) is NotEstimable.ALIASED


@pytest.mark.parametrize("n", [120, 20_000])
@pytest.mark.parametrize("late_entry", [False, True])
def test_a_reference_without_events_leaves_the_other_comparisons(n, late_entry):
    time, event, entry, strata, x = simulate(7, n)
    entry, others = entry * late_entry, x[2] > 0
    found = fit(time, event & others, entry, strata, np.array([x[0], x[2] == 1, x[2] == 2]))
    expected = fit(time[others], event[others], entry[others], strata[others], np.array([x[0], x[2] == 2])[:, others])
    assert found.column_estimate(1) is found.column_estimate(2) is NotEstimable.INFINITE
    for contrast, column in (([1, 0, 0], 0), ([0, -1, 1], 1)):
        ours, theirs = found.estimate(np.array(contrast)), expected.column_estimate(column)
        assert (ours.value, ours.se) == pytest.approx((theirs.value, theirs.se), rel=1e-5)


def test_one_wild_value_is_neither_aliased_nor_infinite():
    time, event, entry, strata, x = simulate(8)
    wild = np.flatnonzero(~event)[0]
    x[0, wild] = -99_999
    found, rest = fit(time, event, entry, strata, x), np.arange(len(time)) != wild
    assert isinstance(found.column_estimate(0), Estimate)
    assert found.coef == pytest.approx(
        fit(time[rest], event[rest], entry[rest], strata[rest], x[:, rest]).coef, rel=1e-5
    )


def test_perfect_separation_gives_no_estimate():
    time = np.arange(1.0, 41)
    assert isinstance(fit(time, time > 0, None, None, time[None]).column_estimate(0), NotEstimable)


def test_tiny_p_values_keep_their_order():
    # With two degrees of freedom, p is exactly exp(-chisq / 2).
    assert ChiSquare(5000, 2).log_p == pytest.approx(-2500)
    assert ChiSquare(5000, 1).log_p < ChiSquare(5000, 3).log_p < ChiSquare(1000, 1).log_p


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_firths_estimate_from_a_single_event():
    # The one event, in a group of one against three: the penalised likelihood is (1 - p)^1.5 p^0.5, so p = 1/4.
    time, x = np.array([1.0, 2, 3, 4]), np.array([[0.0, 1, 1, 1]])
    found = Firth(fit(time, time == 1, None, None, x)).estimate(0, 0.95)
    assert found.coef == pytest.approx(np.log(1 / 9), rel=1e-4)
    assert found.lower < found.coef < found.upper
