"""Each cell of the table in docs/combinations.md is a study that runs, or one that is refused.

Run as a script, it writes that page's tables from the refusals and from the stages' declarations.
"""

import functools
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

sys.path.append(str(Path(__file__).parents[1]))

from inputs import merged, refusal, study, study_text
from support import RUN, analyse, values
from survreport import InputError
from survreport.render.compose import compose
from survreport.render.own_files import OwnFiles
from survreport.results import Feature
from survreport.stages.strategies import PENALISED, PUBLISHED, STRATEGIES

PAGE = Path(__file__).parents[2] / "docs" / "combinations.md"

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
    "propensity": {"propensity": ["stratification", "weighting", "overlap"]},
    "weights": {"weights": "weight"},
    "survey": {"weights": "weight", "survey": {"strata": "region", "cluster": "ward"}},
    "lasso": {"selection": {"method": "lasso"}},
    "imputation": {"imputation": {"datasets": 2}},
}
UPDATES = {"updates": {"values": ["age"]}, "recurrent": {"status": "again"}, "multistate": {"status": "ill"}}


def cells(mark):
    lines = re.search(r"(^\|.*\n)+", PAGE.read_text("utf-8"), re.MULTILINE)[0].splitlines()
    header, _, *rows = (re.findall(r"\| *`?([^|`]*?)`? *(?=\|)", line) for line in lines)
    return [(row[0], other) for row in rows for other, cell in zip(header, row, strict=True) if cell == mark]


def is_accepted(pair):
    try:
        study(**keys_of(pair))
    except InputError:
        return False
    return True


def pairs_table():
    columns = [*TYPES, *FEATURES][:-1]
    yield ["", *(f"`{name}`" for name in columns)]
    for place, name in enumerate(FEATURES, len(TYPES)):
        marks = ["yes" if is_accepted((name, other)) else "no" for other in columns[:place]]
        yield [f"`{name}`", *marks, *[""] * (len(columns) - place)]


def stages_table():
    yield ["Stage", "What it does", "Is not run with"]
    for stage in dict.fromkeys(
        stage for stages in (*STRATEGIES.values(), *PENALISED.values(), PUBLISHED) for stage in stages
    ):
        if unmet := [feature.replace("_", " ") for feature in Feature if feature not in stage.honours]:
            yield [f"`{stage.name}`", stage.work.__doc__.splitlines()[0], ", ".join(unmet)]


def current_page():
    def markdown(header, *rows):
        lines = ["|" + "".join(f" {cell} |" if cell else " |" for cell in row) for row in (header, *rows)]
        return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:], ""])

    tables = iter([markdown(*pairs_table()), markdown(*stages_table())])
    return re.sub(r"(^\|.*\n)+", lambda _: next(tables), PAGE.read_text("utf-8"), flags=re.MULTILINE)


def keys_of(pair):
    kind = next((name for name in pair if name in TYPES), "association" if "lasso" in pair else "exposure-effect")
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
    data = data.assign(weight=1 + data.id % 3, region=data.id % 2)
    data.assign(site=rng.integers(2, size=rows), ward=rng.integers(25, size=rows)).to_csv(
        folder / "data.csv", index=False
    )
    visits = data.assign(day=(entry + time) // 2, age=age + 1, again=1, ill=3).sample(frac=0.5, random_state=1)
    visits.to_csv(folder / "visits.csv", index=False)


def test_the_page_is_current():
    assert PAGE.read_text("utf-8") == current_page(), "Run: python tests/study/test_combinations.py"


@pytest.mark.parametrize("pair", cells("no"), ids="+".join)
def test_a_cell_marked_no_is_refused(pair):
    assert re.search(
        "does not combine with|this is for exposure-effect|have steps of their own", refusal(study, **keys_of(pair))
    )


@pytest.mark.slow
@pytest.mark.parametrize("pair", cells("yes"), ids="+".join)
def test_a_cell_marked_yes_runs(tmp_path, pair):
    write_data(tmp_path)
    (tmp_path / "study.yaml").write_text(study_text(**keys_of(pair)))
    analysis = "aft" if "model" in pair else "penalised" if "lasso" in pair else "cox"
    results = analyse(tmp_path / "study.yaml")
    coef = values(results, analysis, "final", "arm", "B")["coef"]
    # Arm B was given a higher hazard.
    assert coef < 0 if "model" in pair else coef > 0
    assert compose(results, RUN, OwnFiles()).page_one


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8")
