"""Six unsorted rows with a tied pair of events, worked by hand with r = exp(coefficient).

time   6  1  9  6  1  8        At time 1: all six at risk, 3r + 3; one event, x = 1.
event  1  1  1  1  0  0        At time 6: r + 3; two events, x = 1 and x = 0. Efron's second sum is (r + 5) / 2.
x      0  1  0  1  1  0        At time 9: one at risk, which adds nothing.
"""

import math

import numpy as np
import pytest

from survreport.stats.absolute_risk.predicted import CoxBaseline
from survreport.stats.cox.model import Cox, CoxPoint, score_test
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.fitting.columns import standardise
from survreport.stats.fitting.fit import fit_model
from survreport.stats.validation.concordance import harrell

TIME = np.array([6.0, 1, 9, 6, 1, 8])
EVENT = np.array([1, 1, 1, 1, 0, 0], dtype=bool)
X = np.array([[0.0, 1, 0, 1, 1, 0]])


def by_hand(ties, r):
    """The log likelihood, score and information, from each step's denominator and its share with x = 1."""
    last = ((r + 5) / 2, r / (r + 5)) if ties == "efron" else (r + 3, r / (r + 3))
    steps = [(3 * r + 3, r / (r + 1)), (r + 3, r / (r + 3)), last]
    loglik = 2 * math.log(r) - sum(math.log(denominator) for denominator, _ in steps)
    return loglik, 2 - sum(mean for _, mean in steps), sum(mean * (1 - mean) for _, mean in steps)


@pytest.mark.parametrize("ties", ["efron", "breslow"])
def test_the_first_two_iterations(ties):
    sets, coefficient = RiskSets(TIME, EVENT, ties=ties), 0.0
    for _ in range(2):
        point = CoxPoint(sets, X, np.array([coefficient]))
        loglik, score, information = by_hand(ties, math.exp(coefficient))
        assert (point.loglik, point.score[0], point.information[0, 0]) == pytest.approx((loglik, score, information))
        coefficient += score / information


def test_breslows_estimate_solves_its_quadratic():
    fit = fit_model(Cox(RiskSets(TIME, EVENT, ties="breslow")), standardise(X))
    assert fit.coef[0] == pytest.approx(math.log((3 + math.sqrt(33)) / 2))


def test_the_score_test():
    assert score_test(RiskSets(TIME, EVENT, ties="breslow"), X).chisq == pytest.approx(1 / (1 / 4 + 3 / 8))


def test_martingale_residuals_at_zero():
    # Efron's hazard at time 6 is 1/4 + 1/3, of which the two who die then bear 1/4 + 1/6.
    expected = np.array([7, 2, 21, 7, 2, 9]) / 12
    assert CoxPoint(RiskSets(TIME, EVENT), X, np.zeros(1)).expected == pytest.approx(expected)


def test_the_baseline_hazard_of_an_empty_model():
    fit = fit_model(Cox(RiskSets(TIME, EVENT)), standardise(X[:0]))
    assert CoxBaseline(fit).at(np.array([0.5, 1, 7]))[0] == pytest.approx([0, 1 / 6, 1 / 6 + 1 / 4 + 1 / 3])


def test_concordance():
    # The event at 1 beats three and ties two; of those at 6, one beats two and the other ties two.
    assert harrell(RiskSets(TIME, EVENT), X[0]).value == pytest.approx((3 + 1 + 2 + 1) / 9)
