"""Standardised risks against R, and their influence against numerical derivatives."""

import numpy as np
import pytest

from support import r_answers
from survreport.stats.absolute_risk import standardised
from survreport.stats.absolute_risk.cause_specific import cumulative_incidence, interval_ends
from survreport.stats.absolute_risk.population import followed_until, latest_early_entry
from survreport.stats.absolute_risk.predicted import CoxBaseline
from survreport.stats.absolute_risk.standardised import Population, Standardisation
from survreport.stats.cox.model import Cox
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.fitting.columns import standardise
from survreport.stats.fitting.fit import fit_model

ANSWERS = r_answers("designs")
DATA = {name: np.array(values) for name, values in ANSWERS["data"].items()}
ROWS, TIMES = np.arange(300), np.array([1.0, 3])
COLUMNS = standardise(np.array([DATA["a"], DATA["x"]]))
EVENTS = {"one": [DATA["cause"] > 0], "two": [DATA["cause"] == 1, DATA["cause"] == 2]}


def scaled(a, x):
    return (np.array(np.broadcast_arrays(a, x)) - COLUMNS.centre[:, None]) / COLUMNS.scale[:, None]


def fits(causes, time, columns=COLUMNS, **design):
    return [fit_model(Cox(RiskSets(DATA[time], event, **design)), columns) for event in EVENTS[causes]]


# With two causes, riskRegression takes every event time, and not 60 intervals. Its errors are of first
# order, as ours are; the test of derivatives below holds ours more closely.
@pytest.mark.parametrize(("causes", "of_risk", "of_error"), [("one", 1e-8, 1e-6), ("two", 3e-4, 3e-2)])
def test_risks_and_errors_are_those_of_ate(causes, of_risk, of_error):
    models, expected = Standardisation(fits(causes, "time", strata=DATA["site"]), ROWS), ANSWERS["ate"][causes]
    unexposed, exposed = (models.risk(Population(scaled(a, DATA["x"]), DATA["site"], ROWS), TIMES) for a in (0, 1))
    assert [risk.value for risk in unexposed + exposed] == pytest.approx(expected["risk"], abs=of_risk)
    assert [risk.estimate.se for risk in unexposed + exposed] == pytest.approx(expected["se"], rel=of_error)
    differences = [(one - other).estimate.se for one, other in zip(exposed, unexposed, strict=True)]
    assert differences == pytest.approx(expected["difference_se"], rel=of_error)


def test_restricted_means_with_a_baseline_for_each_level():
    columns = standardise(DATA["x"][None])
    models = Standardisation(fits("one", "time", columns, strata=DATA["a"]), ROWS)
    found = [4 - models.time_lost(Population(columns.x, np.full(300, level)), 0, 4).value for level in (0, 1)]
    assert found == pytest.approx(ANSWERS["rmst"], rel=1e-6)


def test_incidence_of_single_subjects_is_that_of_csc():
    models, x = fits("two", "time"), scaled(1, [-1, 2])
    ends = np.union1d(interval_ends(DATA["time"][DATA["cause"] > 0]), TIMES)
    jumps = np.stack([CoxBaseline(fit).jumps(ends) for fit in models], axis=1)
    relative_risks = np.exp([fit.maximum.estimate @ x for fit in models])
    found = cumulative_incidence(jumps, relative_risks, None, np.searchsorted(ends, TIMES))
    assert found == pytest.approx(np.array(ANSWERS["incidence"]), abs=5e-4)
    mean = Standardisation(models, ROWS).risk(Population(x), TIMES)
    assert [risk.value for risk in mean] == pytest.approx(found.mean(axis=1))


def test_incidence_on_rounded_times_is_unbiased():
    rng, n = np.random.default_rng(2), 200_000
    x = rng.integers(2, size=n)
    first, other = rng.exponential(1 / (0.2 * 2.0**x)), rng.exponential(1 / 0.3, n)
    time, columns = np.ceil(4 * np.minimum(first, other)) / 4, standardise(x[None])
    models = [fit_model(Cox(RiskSets(time, event)), columns) for event in (first < other, first > other)]
    [risk] = Standardisation(models, np.arange(n)).risk(Population(columns.x[:, x == 1][:, :1]), np.array([3.0]))
    assert risk.value == pytest.approx(0.4 / 0.7 * (1 - np.exp(-2.1)), abs=3 * risk.estimate.se)


@pytest.mark.parametrize("causes", EVENTS)
@pytest.mark.parametrize("time", ["quarter", "time"])
def test_a_clusters_influence_is_the_derivative_in_its_weight(causes, time):
    cluster, entry = ROWS % 25, DATA["time"] / 2 * (ROWS % 3 == 0)

    def means(weights):
        models = Standardisation(fits(causes, time, entry=entry, strata=DATA["site"], weights=weights), cluster)
        everyone = Population(scaled(1, DATA["x"]), DATA["site"], cluster, weights)
        counts = models.mean_count(everyone, TIMES) if causes == "one" else []
        return [*models.risk(everyone, TIMES), *counts, models.time_lost(everyone, 0, 3.9)]

    # The influence is of first order in an interval's hazard where it holds several event times, or two causes.
    weights, tolerance = 1.0 + ROWS % 2, 1e-4 if (causes, time) == ("one", "quarter") else 1e-2
    for unit in range(4):
        nudged = means(weights * (1 + 1e-5 * (cluster == unit)))
        for mean, moved in zip(means(weights), nudged, strict=True):
            derivative = (moved.value - mean.value) / 1e-5
            assert derivative == pytest.approx(mean.influence[unit], abs=tolerance * mean.estimate.se)


@pytest.mark.parametrize(("causes", "tolerance"), [("one", 1e-7), ("two", 1e-5)])
def test_pooling_like_rows_changes_next_to_nothing(causes, tolerance, monkeypatch):
    models = Standardisation(fits(causes, "time", strata=DATA["site"]), ROWS)
    rows = np.arange(6000) % 300
    everyone = Population(scaled(1, np.random.default_rng(1).normal(size=6000)), DATA["site"][rows], rows)
    exact = [*models.risk(everyone, TIMES), models.time_lost(everyone, 0, 3)]
    monkeypatch.setattr(standardised, "MOST_UNPOOLED", 0)
    for one, pooled in zip(exact, [*models.risk(everyone, TIMES), models.time_lost(everyone, 0, 3)], strict=True):
        assert 0 < abs(one.value - pooled.value) < tolerance
        assert pooled.estimate.se == pytest.approx(one.estimate.se, rel=1e-3)


def test_early_entrants_came_before_a_twentieth_had_the_event():
    time, entry = np.arange(1.0, 201), np.append(np.zeros(100), np.arange(100) + 0.5)
    # Each event is matched by an entry, so 101 are at risk: survival is 0.951 after five events and 0.942 after six.
    assert latest_early_entry(time, np.ones(200, bool), entry, entry) == 5.5


def test_a_population_is_followed_until_a_twentieth_of_it_is_lost():
    time, strata, shares = np.array([1.0, 2, 3, 4, 5]), np.arange(5), np.array([0.04, 0.3, 0.3, 0.36, 0])
    assert followed_until(time, np.array([1, 0, 1, 1, 1], bool), strata, shares) == 3
    assert followed_until(time, np.zeros(5, bool), strata, shares) == 4
