"""What shaping in the study file costs, beside reading the same columns and using them as they are."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from cohorts import COVARIATES, simulate, write_study
from measuring import Measured, Row, Setup, call

from survreport.data.inputs import gather
from survreport.data.loading import load
from survreport.study.loading import parse_study

ROWS = 1_000_000
MOST_ADDED = 0.2
CONTINUOUS = {"type": "continuous"}
COMPONENTS = [
    {"label": "Relapse", "time": "relapse_time", "status": "relapse", "event": 1, "censored": 0},
    {"label": "Death", "time": "time", "status": "status", "event": [1, 2], "censored": 0},
]
COMPOSITE = {"outcome": {"unit": "days", "censor_at": "5 years", "first_of": COMPONENTS}}
# Without the composite, its second pair of columns is read as variables.
RELAPSE = {"relapse_time": CONTINUOUS, "relapse": {"type": "categorical", "levels": [0, 1]}}
DERIVED = {
    "x1": CONTINUOUS | {"formula": "log((abs(x1) + 1) / (abs(x3) + 1))"},
    "x2": CONTINUOUS | {"valid": [-1000, 1000], "cap": [-2, 2]},
    "x4": CONTINUOUS | {"quantiles": 4, "reference": 0},
    "region": {"type": "categorical", "groups": {"North": list(range(25)), "South": list(range(25, 50))}},
}


def _median_times(setup: Setup, *studies: tuple[Path, dict]) -> list[float]:
    """In turns, so that a busy machine slows each alike."""
    parsed = [(parse_study(yaml.safe_dump(study), "study"), folder) for folder, study in studies]
    readers = [lambda study=study, folder=folder: load(study, gather(study, folder)) for study, folder in parsed]
    return np.median([[call(read)[0].seconds for read in readers] for _ in range(2 * setup.repeats)], axis=0).tolist()


def _written(setup: Setup, frame: pd.DataFrame) -> tuple[Path, dict]:
    path = write_study(setup.fresh_folder(), frame, candidates=[*COVARIATES, "region"])
    return path.parent, yaml.safe_load(path.read_text())


def rows(setup: Setup) -> Iterator[Row]:
    def beside(work: str, shaped: tuple[Path, dict], plain: tuple[Path, dict]) -> Row:
        ours, theirs = _median_times(setup, shaped, plain)
        return Row(work, Measured(ours), "unshaped", theirs, "adds at most a fifth", ours <= (1 + MOST_ADDED) * theirs)

    frame = simulate(ROWS)[["id", "time", "status", *COVARIATES, "region"]]
    folder, plain = _written(setup, frame.assign(relapse_time=np.ceil(frame.time * 0.8), relapse=frame.id % 4 // 3))
    variables = plain["variables"]
    wide = plain | {"variables": variables | RELAPSE}
    derived = {"variables": variables | DERIVED}
    yield beside("A composite, censored at five years", (folder, plain | COMPOSITE), (folder, wide))
    yield beside("A formula, a cap, quartiles and groups", (folder, plain | derived), (folder, plain))
    yield beside("All of those", (folder, plain | COMPOSITE | derived), (folder, wide))

    twice = frame[: ROWS // 2].loc[lambda half: half.index.repeat(2)]
    expanded = _written(setup, twice.assign(id=np.arange(ROWS)))
    repeated, _ = _written(setup, twice)
    yield beside("`distinct`", (repeated, plain | {"data": plain["data"] | {"distinct": True}}), expanded)
    counted, _ = _written(setup, frame[: ROWS // 2].assign(n=2).drop(columns="id"))
    yield beside("`frequency`", (counted, plain | {"data": {"path": "data.csv", "frequency": "n"}}), expanded)
