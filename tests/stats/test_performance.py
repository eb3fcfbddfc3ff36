import numpy as np
import pytest

from survreport.stats.curves.incidence import Incidence
from survreport.stats.curves.steps import Steps
from survreport.stats.validation import influence, performance
from survreport.stats.validation.concordance import rank_scores
from survreport.stats.validation.sample_size import risk_margin


@pytest.mark.parametrize("block", [3, 2048])
@pytest.mark.parametrize("late_entry", [False, True])
@pytest.mark.parametrize("and_above", [False, True])
def test_risks_by_group_equal_each_groups_own_curve(monkeypatch, block, late_entry, and_above):
    monkeypatch.setattr(performance, "BLOCK", block)
    random = np.random.default_rng(1)
    time = np.sort(np.ceil(random.exponential(50, 300)))
    cause, group = random.integers(3, size=300), random.integers(4, size=300)
    entry = np.floor(time * random.random(300) / 2) * late_entry
    found = performance.Outcomes(time, cause, entry).at(60.0).risks_by(group, 4, and_above=and_above)
    for number, risk in enumerate(found):
        rows = group >= number if and_above else group == number
        steps = Steps.of(time[rows], cause[rows] > 0, entry[rows])
        assert risk == pytest.approx(
            Incidence(steps, cause[rows] == 1, cause[rows] > 0).increments[steps.time <= 60].sum()
        )


def test_the_margin_of_the_overall_risk_allows_for_competing_events():
    # 25 events in 100 years have an upper limit of 35 at z = 2. In the long run the risk is the events' share.
    assert risk_margin(25, 75, 100, horizon=1e6, z=2) == pytest.approx(35 / 110 - 25 / 100)
    assert risk_margin(25, 0, 100, horizon=2, z=2) == pytest.approx(np.exp(-0.5) - np.exp(-0.7))


@pytest.mark.parametrize("late_entry", [False, True])
def test_each_influence_is_the_derivative_in_a_rows_weight(late_entry):
    random = np.random.default_rng(2)
    time = np.sort(np.ceil(random.exponential(12, 60)))
    cause, risk, weights = random.integers(3, size=60), random.random(60).round(1), random.uniform(0.5, 2, 60)
    entry = np.floor(time * random.random(60) / 2) if late_entry else None
    ranks, times = rank_scores(risk), np.array([0.0, 5.0, 14.0])

    def measures(weights):
        outcomes = performance.Outcomes(time, cause, entry, weights=weights)
        averages = influence.Averages(times, len(time))
        for horizon in map(outcomes.at, times):
            found = influence.observed_risk(horizon), influence.auc(horizon, ranks), influence.brier(horizon, risk)
            averages.add(*found)
        uno = influence.uno(horizon, outcomes.comparisons(ranks), ranks)
        return [
            *found,
            uno,
            influence.slope_at(horizon, risk),
            influence.scaled_brier(found[2], found[0]),
            averages.auc,
            averages.brier,
        ]

    exact = measures(weights)
    for row in range(60):
        moved = measures(weights * (1 + 1e-5 * (np.arange(60) == row)))
        slopes = [(after.value - before.value) / 1e-5 for before, after in zip(exact, moved, strict=True)]
        assert slopes == pytest.approx([each.influence[row] for each in exact], abs=2e-5)
