"""Many strata, candidates, states or jobs make neither the results nor the memory grow with them."""

import numpy as np
import pandas as pd
import pytest

from inputs import refusal, study
from support import analyse, values
from survreport.runner import progress
from survreport.runner.executors import most_workers
from survreport.stats.balance.baseline_table import standardised_difference_of_shares

OUTCOME = {"time": "time", "unit": "days", "status": "status", "event": [1], "censored": [0]}


def followed(rows):
    random = np.random.default_rng(1)
    return rows.assign(time=random.exponential(np.exp(-rows.get("x49", 0)), len(rows)), status=1)


def test_a_factors_standardised_difference_is_the_mahalanobis_distance():
    one, other = np.array([0.5, 0.3, 0.2, 0]), np.array([0.2, 0.3, 0.4, 0.1])
    covariance = (np.diag(one + other) - np.outer(one, one) - np.outer(other, other))[1:, 1:] / 2
    expected = np.sqrt((one - other)[1:] @ np.linalg.solve(covariance, (one - other)[1:]))
    assert standardised_difference_of_shares(np.array([one, other])) == pytest.approx(expected)


def test_matched_sets_are_not_listed_one_by_one():
    row = np.arange(600)
    variables = {"arm": {"type": "categorical", "levels": [0, 1]}, "set": {"type": "categorical"}}
    keys = {"type": "rct", "outcome": OUTCOME, "variables": variables, "treatment": "arm", "strata": ["set"]}
    results = analyse(keys, followed(pd.DataFrame({"arm": row % 2, "set": row // 3})))
    assert values(results, "baseline", term="set")["n"] == 600
    assert not [key for key in results.by_key if key.term == "set" and key.level]


def test_of_many_candidates_the_clearest_are_drawn_and_the_strong_correlations_kept():
    rows = pd.DataFrame(np.random.default_rng(2).normal(size=(300, 50))).add_prefix("x")
    rows["x7"] = -rows.x3 + rows.x7 / 4
    keys = {"type": "association", "outcome": OUTCOME, "variables": {"x*": {"type": "continuous"}}}
    results = analyse(keys | {"candidates": ["x*"], "selection": {"bootstrap": 0}}, followed(rows))
    drawn = [panel.term for panel in results.figures["curves"].panels if panel.term]
    assert len(drawn) == 18 and "x49" in drawn
    found = [each["strength"] for key, each in results.by_key.items() if key.analysis == "correlation" and key.term]
    assert found == pytest.approx([rows.x3.corr(rows.x7)])


def test_too_many_states_are_refused():
    states = {"initial": "S", "states": {i: f"S{i}" for i in range(1, 60)}, "transitions": [["S", "S1"]]}
    assert "the limit is 50" in refusal(study, multistate=states)


def test_workers_fit_the_memory():
    assert most_workers(1_000_000) == most_workers(10_000_000) == 2
    assert 2 < most_workers(200_000) < most_workers(500) <= 13


def test_long_work_says_once_how_long_is_left(monkeypatch, capsys):
    clock = iter([0, 0, 5, 30, 60, 300])
    monkeypatch.setattr(progress.time, "perf_counter", lambda: next(clock))
    steps = progress.Steps(progress.Progress())
    with steps("selection_stability"):
        for done in (2, 10, 20):
            steps.advance(done, 110)
    monkeypatch.undo()
    assert capsys.readouterr().err == "Selection stability: about 5 min left.\n"
