"""Each cell of the table in docs/combinations.md is a study that runs, or one that is refused."""

import functools
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from inputs import merged, refusal, study, study_text
from support import analyse, values

NOT_A_TRIAL = {"treatment": None, "covariates": None}
EXPOSURE = {"type": "exposure-effect", "exposure": "arm", "confounders": ["age"], "selection": {"bootstrap": 3}}
TYPES = {
    "rct": {},
    "exposure-effect": NOT_A_TRIAL | EXPOSURE,
    "association": NOT_A_TRIAL | {"type": "association", "candidates": ["arm", "age"], "selection": {"bootstrap": 3}},
    "prediction": NOT_A_TRIAL | {"type": "prediction", "candidates": ["arm", "age"], "validation": {"bootstrap": 3}},
}
STATES = {
    "initial": "Well",
    "states": {3: "Ill", 1: "Dead"},
    "transitions": [["Well", "Ill"], ["Well", "Dead"], ["Ill", "Dead"]],
}
FEATURES = {
    "strata": {"strata": ["site"], "variables": {"site": {"type": "categorical"}}},
    "entry": {"outcome": {"entry": "entry"}},
    "cluster": {"cluster": "ward"},
    "competing": {"outcome": {"status": "cause", "competing": [2]}},
    "frailty": {"frailty": "ward"},
    "model": {"model": "weibull"},
    "updates": {},
    "landmark": {"outcome": {"landmark": 30}},
    "recurrent": {"outcome": {"recurrent": True}},
    "multistate": {"multistate": STATES},
    "propensity": {"propensity": ["stratification", "weighting", "matching"]},
    "imputation": {"imputation": {"datasets": 2}},
}
UPDATES = {"updates": {"values": ["age"]}, "recurrent": {"status": "again"}, "multistate": {"status": "ill"}}


def cells(mark):
    page = (Path(__file__).parents[2] / "docs" / "combinations.md").read_text("utf-8")
    header, _, *rows = (re.findall(r"\| *`?([^|`]*?)`? *(?=\|)", line) for line in page.splitlines() if line[:1] == "|")
    return [(row[0], other) for row in rows for other, cell in zip(header, row, strict=True) if cell == mark]


def keys_of(pair):
    kind = next((name for name in pair if name in TYPES), "exposure-effect")
    updates = [{"path": "visits.csv", "time": "day", **UPDATES[name]} for name in pair if name in UPDATES]
    keys = TYPES[kind] | functools.reduce(
        merged, (FEATURES.get(name, {}) for name in pair), {"data": {"updates": updates}}
    )
    if {"multistate", "competing"} <= set(pair):
        moved = {"states": {2: "Moved"}, "transitions": [*STATES["transitions"], ["Well", "Moved"], ["Ill", "Moved"]]}
        keys["multistate"] = merged(STATES, moved)
    return keys


def write_data(folder, rows=200):
    rng = np.random.default_rng(1)
    arm, age, entry = rng.integers(2, size=rows), rng.normal(60, 10, rows), rng.integers(20, size=rows)
    time = entry + 2 + rng.exponential(200 * np.exp(-arm - (age - 60) / 20)).round()
    cause = rng.choice(3, rows, p=[0.2, 0.6, 0.2])
    data = pd.DataFrame({"id": range(rows), "arm": np.array(["A", "B"])[arm], "entry": entry, "time": time})
    data = data.assign(age=np.where(rng.random(rows) < 0.05, np.nan, age), cause=cause, status=cause % 2)
    data.assign(site=rng.integers(2, size=rows), ward=rng.integers(25, size=rows)).to_csv(
        folder / "data.csv", index=False
    )
    visits = data.assign(day=(entry + time) // 2, age=age + 1, again=1, ill=3).sample(frac=0.5, random_state=1)
    visits.to_csv(folder / "visits.csv", index=False)


def test_the_table_has_every_pair():
    pairs = {frozenset(pair) for pair in cells("yes") + cells("no")}
    assert pairs == {frozenset((first, second)) for first in FEATURES for second in TYPES | FEATURES if first != second}


@pytest.mark.parametrize("pair", cells("no"), ids="+".join)
def test_a_cell_marked_no_is_refused(pair):
    assert re.search("does not combine with|this is for exposure-effect", refusal(study, **keys_of(pair)))


@pytest.mark.slow
@pytest.mark.parametrize("pair", cells("yes"), ids="+".join)
def test_a_cell_marked_yes_runs(tmp_path, pair):
    write_data(tmp_path)
    (tmp_path / "study.yaml").write_text(study_text(**keys_of(pair)))
    ratio = ("aft", "time_ratio") if "model" in pair else ("cox", "hr")
    estimate = values(analyse(tmp_path / "study.yaml"), ratio[0], "final", "arm", "B")[ratio[1]]
    # Arm B was given a higher hazard.
    assert estimate < 1 if "model" in pair else estimate > 1
