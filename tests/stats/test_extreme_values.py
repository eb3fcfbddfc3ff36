"""One stray value, such as a code for missing, leaves a finite maximum that every fit must reach."""

import numpy as np
import pytest
from scipy.special import logsumexp

from survreport.stats.balance.propensity import propensity_logit
from survreport.stats.cox.fine_gray import FineGray, SubdistributionSets
from survreport.stats.cox.model import Cox
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.fitting.columns import standardise
from survreport.stats.fitting.fit import fit_model
from survreport.stats.inference import Estimate
from survreport.stats.parametric.accelerated import ERRORS, Parametric

STRAYS = [99, 999, 9999, -9999, 999_999, -99_999_999, 99_999_999]
# The row that holds the stray value, in order of time, and whether it has the event.
PLACES = [([0], True), ([0], False), ([70], True), ([70], False), ([-1], True), ([-1], False), ([0, 1], True)]


def sample(stray, rows, has_event):
    rng = np.random.default_rng(3)
    x = rng.normal(size=(2, 150))
    time = rng.exponential(np.exp(-0.8 * x[0] - 0.4 * x[1]))
    x, time, event = x[:, np.argsort(time)], np.sort(time), rng.random(150) < 0.7
    x[0, rows], event[rows] = stray, has_event
    return x, time, event


def by_definition(coef, x, time, event, entry, strata):
    """The log likelihood and the score, one risk set at a time."""
    loglik, score = 0.0, np.zeros(len(x))
    for i in np.flatnonzero(event):
        others = x[:, (entry < time[i]) & (time >= time[i]) & (strata == strata[i])] - x[:, [i]]
        loglik -= logsumexp(coef @ others)
        score -= others @ np.exp(coef @ others - logsumexp(coef @ others))
    return loglik, score


@pytest.mark.parametrize("design", ["plain", "entry", "strata"])
@pytest.mark.parametrize("stray", STRAYS)
def test_cox_reaches_the_maximum(stray, design):
    for rows, has_event in PLACES:
        x, time, event = sample(stray, rows, has_event)
        entry, strata = time * 0.6 * (design == "entry"), np.arange(150) % 3 * (design == "strata")
        sets = RiskSets(time, event, entry if entry.any() else None, strata if strata.any() else None)
        fit = fit_model(Cox(sets), standardise(x))
        assert fit.maximum.regular and fit.free.all(), (rows, has_event)
        loglik, score = by_definition(fit.coef, x, time, event, entry, strata)
        assert fit.loglik == pytest.approx(loglik, abs=1e-6)
        # The distance from the maximum, in standard errors. A predictor of 10⁸ is itself rounded at 10⁻⁸.
        assert np.sqrt(score @ fit.covariance @ score) < max(1e-5, 1e-12 * abs(stray))


def test_a_stray_value_in_the_first_event_leaves_the_fit_of_the_other_rows():
    x, time, event = sample(9999, [0], True)
    with_it, without = (fit_model(Cox(RiskSets(time[i:], event[i:])), standardise(x[:, i:])) for i in (0, 1))
    assert with_it.coef == pytest.approx(without.coef)
    assert with_it.covariance == pytest.approx(without.covariance)


@pytest.mark.parametrize("stray", STRAYS)
def test_the_other_families_converge(stray):
    for rows, has_event in PLACES:
        x, time, event = sample(stray, rows, has_event)
        cause = np.where(event, 1, 2 * (np.arange(150) % 2))
        families = [FineGray(SubdistributionSets(time, cause)), *(Parametric(name, time, event) for name in ERRORS)]
        for family in families:
            assert isinstance(fit_model(family, standardise(x)).column_estimate(0), Estimate), (rows, has_event, family)
        assert propensity_logit(standardise(x).x, np.arange(150) < 75) is not None
