"""Shaped data, from the study file to the numbers and the report."""

import math

import numpy as np
import pandas as pd
import pytest

import survreport
from inputs import study_text
from support import analyse, values

OUTCOME = {"time": "time", "unit": "days", "status": "status", "event": [1], "censored": [0]}
VARIABLES = {"arm": {"type": "categorical", "levels": ["A", "B"]}, "dose": {"type": "continuous"}}
ROLES = {
    "rct": {"treatment": "arm", "covariates": ["dose"]},
    "exposure-effect": {"exposure": "arm", "confounders": ["dose"], "selection": {"bootstrap": 4}},
    "association": {"candidates": ["arm", "dose"], "selection": {"bootstrap": 4}},
    "prediction": {"candidates": ["arm", "dose"], "validation": {"bootstrap": 4}},
    "description": {"by": "arm", "covariates": ["dose"]},
}
NOT_A_TRIAL = {"treatment": None, "covariates": None, "variables": {"age": None}, "data": {"id": None}}


def cages(seed, size=40):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame({"arm": random.choice(["A", "B"], size), "dose": random.uniform(1, 9, size).round(1)})
    time = np.ceil(random.exponential(60 / rows.dose))
    return rows.assign(time=time, status=random.integers(4, size=size).clip(0, 1), animals=random.integers(0, 6, size))


def numeric(statistics):
    return {name: value for name, value in statistics.items() if isinstance(value, float)}


def report_of(folder, rows, **keys):
    (folder / "study.yaml").write_text(study_text(**NOT_A_TRIAL | keys))
    run = survreport.run(folder / "study.yaml", rows, out=folder / "out", formats="html", jobs=1)
    return run, " ".join((run.folder / "report.html").read_text("utf-8").split())


@pytest.mark.parametrize("study_type", ROLES)
def test_a_frequency_column_gives_every_number_of_the_expanded_file(study_type):
    counted = cages(len(study_type))
    expanded = counted.loc[counted.index.repeat(counted.animals)].drop(columns="animals").reset_index(drop=True)
    study = {"type": study_type, "outcome": OUTCOME, "variables": VARIABLES, "times": [10], **ROLES[study_type]}
    found = analyse(study | {"data": {"path": "unused.csv", "frequency": "animals"}}, counted).by_key
    expected = analyse(study, expanded).by_key
    assert len(expected) > 30
    for key, statistics in expected.items():
        if key.analysis != "flow":
            assert numeric(found[key]) == pytest.approx(numeric(statistics), rel=1e-7, abs=1e-9), key


def test_a_description_by_hand_with_events_by_component(tmp_path):
    rows = pd.DataFrame(
        {"relapsed": [2, 9, 4, 9, 7], "relapse": [1, 0, 1, 0, 1], "died": [5, 3, 4, 9, 9], "death": [1, 1, 1, 0, 0]}
    )
    codes = {"event": [1], "censored": [0]}
    parts = [
        {"label": "Relapse", "time": "relapsed", "status": "relapse", **codes},
        {"label": "Death", "time": "died", "status": "death", **codes},
    ]
    outcome = dict.fromkeys(("time", "status", "event", "censored")) | {"first_of": parts, "censor_at": 6}
    run, page = report_of(tmp_path, rows, type="description", variables=None, outcome=outcome, times=[4])
    found = run.results.query("analysis == 'component' and statistic == 'events'")
    # The relapse on day 4 is listed before that day's death, and the one on day 7 is past the horizon.
    assert dict(zip(found.level, found.value, strict=True)) == {"Relapse": 2, "Death": 1}
    assert run.results.query("analysis == 'km' and statistic == 'survival'").value.tolist() == pytest.approx([2 / 5])
    assert not run.results.analysis.str.contains("cox").any()
    assert "Follow-up ended at the earliest of relapse" in page and "which censored 2 records" in page


def test_a_logarithms_ratio_is_shown_for_a_doubling_and_its_coefficient_stays(tmp_path):
    rows = cages(1, 120).drop(columns="animals")
    keys = {"type": "exposure-effect", "exposure": "dose", "confounders": ["arm"], "selection": {"bootstrap": 0}}
    in_doublings = analyse({"outcome": OUTCOME, "variables": VARIABLES, **keys}, rows.assign(dose=np.log2(rows.dose)))
    expected = values(in_doublings, "cox", "final", "dose")

    logged = {"age": None, "dose": {"type": "continuous", "transform": "log"}}
    run, page = report_of(tmp_path, rows, variables=logged, **keys)
    of_dose = run.results.query("analysis in ('cox', 'cox_doubling') and model == 'final' and term == 'dose'")
    found = of_dose.set_index(["analysis", "statistic"]).value.sort_index()
    assert found["cox", "coef"] == pytest.approx(expected["coef"] / math.log(2))
    assert [found["cox_doubling", name] for name in ("hr", "lower")] == pytest.approx(
        [expected["hr"], expected["lower"]]
    )
    assert run.estimates.estimate.tolist() == pytest.approx([expected["hr"]])
    assert f"{expected['hr']:.2f}" in page and "doubling" in page and f"{found['cox', 'hr']:.2f} (" not in page
