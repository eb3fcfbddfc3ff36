"""Multi-state models, against tests/reference/multistate.R."""

import numpy as np
import pandas as pd
import pytest

from r_tables import assert_matches_r, assert_same_numbers, split_rows
from support import analyse, public_data, values
from survreport.results import Transition
from survreport.stages.choice.exposure import choose_confounders
from survreport.stages.further.multistate import multistate

MOVES = [["Well", "Ill"], ["Well", "Dead"], ["Ill", "Dead"]]


def illness_and_death():
    mgus = public_data("mgus2")
    ill = mgus[mgus.pstat == 1].assign(onset=lambda d: d.ptime - (d.ptime == d.futime) / 2)
    last = mgus.assign(start=ill.onset, stop=mgus.futime, status=np.where(mgus.death, "dead", "none"))
    return pd.concat([last.fillna({"start": 0}), ill.assign(start=0.0, stop=ill.onset, status="ill")])


def fitted(frame, moves=MOVES, **more):
    outcome = {"entry": "start", "time": "stop", "unit": "months", "status": "status"}
    study = {
        "type": "exposure-effect",
        "data": {"path": "unused.csv", "id": "id"},
        "outcome": {**outcome, "event": ["dead"], "censored": ["none"]},
        "multistate": {"initial": "Well", "states": {"ill": "Ill", "dead": "Dead"}, "transitions": moves},
        "variables": {"sex": {"type": "categorical", "levels": ["F", "M"]}, "age": {"type": "continuous"}},
        "exposure": "sex",
        "confounders": ["age"],
        "forced": ["age"],
        "modifiers": [],
        "times": [60, 240],
    }
    return analyse(study | more, frame, (choose_confounders, multistate))


@pytest.mark.parametrize(("name", "more"), [("subjects", {}), ("clusters", {"cluster": "dxyr"})])
def test_occupation_and_transition_models(name, more):
    assert_matches_r(fitted(illness_and_death(), **more), "multistate", name)


def test_splitting_rows_in_time_changes_nothing():
    frame = illness_and_death()
    whole, split = fitted(frame), fitted(split_rows(frame, "stop", "status", "none"))
    assert_same_numbers(whole, split, only={"state", "occupation", "transition"})
    hazard_ratios = [values(results, "transition_model", "transition:3", "age")["hr"] for results in (whole, split)]
    assert hazard_ratios[0] == pytest.approx(hazard_ratios[1])


def test_a_transition_that_nobody_makes_is_named_and_the_rest_stands():
    frame = illness_and_death()
    results = fitted(frame[(frame.start == 0) | (frame.status == "none")])
    assert [finding.evidence.model for finding in results.findings if finding.check == "transition_without_events"] == [
        Transition(3)
    ]
    assert values(results, "transition_model", "transition:1")["events"] == 115
