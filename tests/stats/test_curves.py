"""The non-parametric estimators against hand algebra, lifelines and their own definitions."""

from functools import reduce

import numpy as np
import pytest

from survreport.stats.balance.baseline_table import standardised_difference, standardised_difference_of_shares
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.curves.gray import gray_test
from survreport.stats.curves.incidence import Incidence
from survreport.stats.curves.kaplan_meier import kaplan_meier, nelson_aalen, quantile
from survreport.stats.curves.life_table import life_table, smoothed_hazard
from survreport.stats.curves.multistate import Occupation
from survreport.stats.curves.steps import Steps

TIME = np.array([9.0, 1, 1, 6, 6, 8, 10])
EVENT = np.array([1, 1, 0, 1, 1, 0, 0], dtype=bool)


def tied_rows(seed, n=60):
    rng = np.random.default_rng(seed)
    entry = rng.integers(0, 3, n).astype(float)
    return entry, entry + rng.integers(1, 12, n), rng.integers(0, 3, n), rng.integers(0, 15, n)


def test_seven_unsorted_rows_by_hand():
    curve = kaplan_meier(TIME, EVENT)
    assert curve.at([0, 1, 6, 9]) == pytest.approx([1, 6 / 7, 18 / 35, 9 / 35])
    assert curve.before([1, 6]) == pytest.approx([1, 6 / 7])
    assert curve.se_at(6) == pytest.approx(18 / 35 * np.sqrt(1 / 42 + 2 / 15))
    assert nelson_aalen(TIME, EVENT).at(9) == pytest.approx(1 / 7 + 2 / 5 + 1 / 2)


def test_curves_agree_with_lifelines():
    from lifelines import KaplanMeierFitter, NelsonAalenFitter

    entry, time, cause, _ = tied_rows(1, 300)
    entry, event, times = entry + 0.5, cause > 0, np.arange(1.0, 12)
    weights = np.random.default_rng(1).integers(1, 4, len(time)).astype(float)
    survival = KaplanMeierFitter().fit(time, event, entry=entry, weights=weights).predict(times)
    hazard = NelsonAalenFitter(nelson_aalen_smoothing=False).fit(time, event, entry=entry).predict(times)
    assert kaplan_meier(time, event, entry, weights).at(times) == pytest.approx(survival.to_numpy(), abs=1e-12)
    assert nelson_aalen(time, event, entry).at(times) == pytest.approx(hazard.to_numpy(), abs=1e-12)


@pytest.mark.parametrize(
    ("risk", "expected"), [([0.2, 0.6, 0.9], 2), ([0.2, 0.5, 0.9], 3), ([0.2, 0.3, 0.5], 7), ([0.1, 0.2, 0.3], np.nan)]
)
def test_median_is_the_midpoint_of_a_stretch_on_one_half(risk, expected):
    assert quantile(np.array([1.0, 2, 4]), np.array(risk), 0.5, last=10) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("first_to_end", [1, 2], ids=["competing", "recurrent with death"])
def test_robust_variance_is_the_sum_of_squared_derivatives_in_cluster_weights(first_to_end):
    entry, time, cause, cluster = tied_rows(2)

    def incidence(weights=None):
        return Incidence(Steps.of(time, cause > 0, entry, weights), cause == 1, cause >= first_to_end)

    def nudged(k, by):
        return np.cumsum(incidence(1 + by * (cluster == k)).increments)

    slopes = np.array([(nudged(k, 1e-5) - nudged(k, -1e-5)) / 2e-5 for k in range(15)])
    assert incidence().curve(time.max(), cluster).se == pytest.approx(np.linalg.norm(slopes, axis=0), abs=1e-7)
    up_to_fifth_step = np.arange(slopes.shape[1]) < 5
    assert np.bincount(cluster, incidence().influence(up_to_fifth_step)) == pytest.approx(slopes[:, 4], abs=1e-7)


def test_competing_risks_are_a_multistate_model():
    entry, time, cause, cluster = tied_rows(3)
    steps = Steps.of(time, cause > 0, entry)
    curve = Incidence(steps, cause == 1, cause > 0).curve(time.max(), cluster)
    occupation = Occupation(steps, np.zeros_like(cause), cause, 3)
    for t in (0, 1, 2, 7, 8):
        probability, se = occupation.at(t, cluster)
        assert (probability[1], se[1]) == pytest.approx((curve.at(t), curve.se_at(t)))


def test_state_occupation_is_a_product_of_transition_matrices():
    entry, time, after, _ = tied_rows(4)
    before = np.random.default_rng(5).integers(0, 3, len(time))

    def step(t):
        at_risk, moves = (entry < t) & (t <= time), np.zeros((3, 3))
        np.add.at(moves, (before[at_risk], np.where(time == t, after, before)[at_risk]), 1)
        return moves / moves.sum(axis=1, keepdims=True)

    occupation = Occupation(Steps.of(time, before != after, entry), before, after, 3)
    assert occupation.at(7, np.arange(len(time)))[0] == pytest.approx(reduce(np.matmul, map(step, range(1, 8)))[0])


def test_grays_test_holds_its_level_with_delayed_entry():
    rng, p = np.random.default_rng(6), []
    for _ in range(400):
        group, time, cause = rng.integers(0, 2, 400), rng.exponential(size=400), rng.integers(1, 3, 400)
        entry, leaves = np.maximum(rng.uniform(-0.5, 0.3 + 0.4 * group), 0), rng.uniform(0.7, 3, 400)
        seen = entry < time
        group, cause, time = group[seen], (cause * (time < leaves))[seen], np.minimum(time, leaves)[seen]
        p.append(gray_test(RiskSets(time, cause > 0, entry[seen]), cause, group, 2).p)
    assert 0.02 < np.mean(np.array(p) < 0.05) < 0.08


def test_life_table_by_hand():
    order = np.argsort(TIME)
    table = life_table(TIME[order], EVENT[order].astype(int), None, np.array([0, 5, np.inf]))
    assert table.effective == pytest.approx([6.5, 4])
    assert table.survival == pytest.approx([11 / 13, 11 / 13 / 4])
    assert table.se[0] == pytest.approx(11 / 13 * np.sqrt(1 / (6.5 * 5.5)))


def test_smoothed_hazard_of_exponential_times_is_flat_from_the_boundary():
    time = np.sort(np.random.default_rng(7).exponential(4, 50_000))
    _, hazard = smoothed_hazard(np.minimum(time, 8), time < 8, None)
    assert hazard == pytest.approx(0.25, rel=0.08)


def test_standardised_differences_by_hand():
    assert standardised_difference(np.array([0.0, 1, 3]), np.array([2.0, 5, 6])) == pytest.approx(1.5)
    shares = np.array([[0.8, 0.2], [0.5, 0.5]])
    assert standardised_difference_of_shares(shares) == pytest.approx(0.3 / np.sqrt((0.16 + 0.25) / 2))


def test_those_who_enter_a_life_table_count_for_what_is_left_of_the_interval():
    time, entry = np.array([4.0, 6, 12, 15]), np.array([1.0, 0, 2, 1])
    table = life_table(time, np.array([1, 0, 1, 0]), entry, np.array([0, 10, np.inf]))
    assert table.effective[0] == pytest.approx(1 + 0.9 + 0.8 + 0.9 - 0.5)
