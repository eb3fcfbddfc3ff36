"""Knots, competing events and robust tests: against R, against their definitions, and against a known truth."""

import numpy as np
import pytest
from scipy.special import ndtr

from support import r_answers
from survreport.stats.balance.baseline_table import Associations
from survreport.stats.balance.propensity import Balance, match
from survreport.stats.cox.fine_gray import FineGray, FineGrayPoint, SubdistributionSets
from survreport.stats.cox.model import Cox, score_test_at
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.cox.time_varying import TimeScore
from survreport.stats.curves.gray import gray_test
from survreport.stats.curves.incidence import Incidence
from survreport.stats.curves.steps import Steps
from survreport.stats.curves.stratum_mix import StratumMix
from survreport.stats.fitting.columns import standardise
from survreport.stats.fitting.fit import fit_model
from survreport.stats.fitting.forms import spline_knots
from survreport.stats.inference import Estimate, for_few_clusters

ANSWERS = r_answers("designs")
DATA = {name: np.array(values) for name, values in ANSWERS["data"].items()}


def test_knots_are_those_of_rms():
    for sample in ANSWERS["knots"]:
        for count, expected in enumerate(sample["knots"], 3):
            assert spline_knots(np.array(sample["values"], float), count) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("time", ["time", "quarter"])
def test_fine_gray_with_a_censoring_curve_for_each_group(time):
    sets = SubdistributionSets(DATA[time], DATA["cause"], censoring_group=DATA["a"] + 2 * DATA["site"])
    fit = fit_model(FineGray(sets), standardise(np.array([DATA["a"], DATA["x"]])), np.arange(len(sets)))
    assert fit.coef == pytest.approx(ANSWERS["crr"][time]["coef"], rel=1e-7)
    assert np.sqrt(np.diag(fit.covariance)) == pytest.approx(ANSWERS["crr"][time]["se"], rel=1e-2)


def test_a_fine_gray_residual_is_the_scores_derivative_in_that_rows_weight():
    # The paper's ψ is of first order in the censoring hazard, so follow-up ends while many are still at risk.
    time, cause = np.minimum(DATA["time"], 2), DATA["cause"] * (DATA["time"] < 2)

    def point(weights):
        sets = SubdistributionSets(time, cause, None, None, DATA["a"] + 2 * DATA["site"], weights)
        return FineGrayPoint(sets, DATA["x"][None], np.array([0.5]))

    here = point(np.ones(300))
    derivatives = np.array([(point(1 + 1e-6 * row).score - here.score)[0] / 1e-6 for row in np.eye(300)])
    with_psi, without = here.score_residuals()[0], here.likelihood.score_residuals(here.x)[0]
    assert np.linalg.norm(with_psi - derivatives) < 0.15 * np.linalg.norm(without - derivatives)


@pytest.mark.parametrize("entry", [None, DATA["time"] / 3 * (DATA["x"] > 0)])
def test_a_stratified_fine_gray_likelihood_is_the_sum_of_its_strata(entry):
    x, beta = np.array([DATA["a"], DATA["x"]]), np.array([0.2, 0.4])

    def point(rows, strata):
        late = None if entry is None else entry[rows]
        sets = SubdistributionSets(DATA["quarter"][rows], DATA["cause"][rows], late, strata, DATA["a"][rows])
        return FineGrayPoint(sets, x[:, rows], beta)

    whole, sites = point(slice(None), DATA["site"]), [DATA["site"] == site for site in (0, 1)]
    assert whole.loglik == pytest.approx(sum(point(rows, None).loglik for rows in sites))
    for rows in sites:
        assert whole.score_residuals()[:, rows] == pytest.approx(point(rows, None).score_residuals())


@pytest.mark.parametrize("time", ["time", "quarter"])
def test_grays_stratified_test(time):
    sets = RiskSets(DATA[time], DATA["cause"] > 0, strata=DATA["site"])
    test = gray_test(sets, DATA["cause"], DATA["a"] + (DATA["x"] > 1), 3)
    assert (test.chisq, test.df) == (pytest.approx(ANSWERS["gray"][time]), 2)


def clustered(rng, clusters=40, size=10):
    """Arms of whole clusters, with unit exponential times that a copula joins within each."""
    cluster = np.arange(clusters * size) % clusters
    time = -np.log(ndtr((rng.normal(size=len(cluster)) + rng.normal(size=clusters)[cluster]) / np.sqrt(2)))
    return cluster, cluster % 2, time


def test_robust_tests_hold_their_level_with_clusters():
    rng, p = np.random.default_rng(1), []
    for _ in range(300):
        cluster, arm, time = clustered(rng)
        other, end = rng.exponential(2, len(arm)), rng.uniform(0, 6 - 4 * arm)
        cause = np.where(end < np.minimum(time, other), 0, np.where(time < other, 1, 2))
        x, seen = standardise(arm[None]), np.minimum.reduce([time, other, end])
        null = FineGrayPoint(SubdistributionSets(seen, cause, censoring_group=arm), x.x, np.zeros(1))
        point = fit_model(Cox(RiskSets(seen, cause == 1)), x).point
        hazards = TimeScore(point, np.maximum(point.likelihood.sets.slot_time, 0)).test(np.arange(1), cluster)
        association = Associations([arm[None], time[None]]).robust_test(0, 1, cluster)
        p.append([score_test_at(null, cluster).p, hazards.p, association.p])
    assert np.mean(np.array(p) < 0.05, axis=0) == pytest.approx(0.05, abs=0.035)


def test_the_correction_for_few_clusters_by_hand():
    # Student's t with 10 degrees of freedom has its 97.5th centile at 2.228139.
    assert for_few_clusters(Estimate(0, 1), 12).limits(0.95)[1] == pytest.approx(2.228139 * np.sqrt(1.2))
    assert np.isnan(for_few_clusters(Estimate(0, 1), 2).se)


def test_the_influence_on_a_reweighted_arm_is_the_derivative_in_a_subjects_weight():
    def risk(counted):
        mix, arm = StratumMix(DATA["a"], DATA["site"], counted), DATA["a"] == 1
        steps = Steps.of(DATA["quarter"], DATA["cause"] > 0, weights=counted * mix.weights * arm)
        incidence, by_three = Incidence(steps, DATA["cause"] == 1, DATA["cause"] > 0), 1.0 * (steps.time <= 3)
        influence = incidence.influence(by_three)
        return incidence.total(by_three), influence + mix.through_weights(influence)

    value, influence = risk(np.ones(300))
    for row in range(12):
        assert (risk(1 + 1e-6 * np.eye(300)[row])[0] - value) / 1e-6 == pytest.approx(influence[row], abs=1e-7)


def test_the_mix_leaves_out_a_stratum_that_lacks_an_arm():
    mix = StratumMix(np.array([0, 1, 1, 1, 0, 1, 1, 1]), np.array([0, 0, 0, 0, 1, 1, 2, 2]), np.ones(8))
    assert mix.weights == pytest.approx([4, 4 / 3, 4 / 3, 4 / 3, 2, 2, 0, 0])
    assert mix.share_compared == 0.75
    assert (mix.allocation_test().chisq, mix.allocation_test().df) == (pytest.approx(4 / 3), 2)


def test_balance_and_matching_keep_within_strata():
    stratum, exposed = np.repeat([0, 1], 4), np.array([1, 0, 0, 0, 1, 1, 1, 0], bool)
    assert Balance(stratum[None] * 1.0, exposed).under(np.ones(8)) > 1
    assert Balance(stratum[None] * 1.0, exposed, stratum).under(np.ones(8)) == pytest.approx(0)
    rows, partners = match(np.zeros(8), exposed, 0.2, np.arange(8.0), stratum)
    assert sorted(stratum[rows]) == sorted(stratum[partners]) == [0, 1]
