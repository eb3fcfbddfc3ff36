"""Each dimension that has a limit: at its usual size, at ten times that, and at the limit. All go to HTML."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from cohorts import COVARIATES, simulate, write_study
from measuring import Row, Setup, run_study

ROWS = 2000
TRIAL = {"type": "rct", "treatment": "treated"}
Write = Callable[[Path, int], Path]


def _named(columns: int) -> tuple[pd.DataFrame, list[str]]:
    return simulate(ROWS, columns - 5), [f"x{i + 1}" for i in range(columns)]


def strata(folder: Path, sets: int) -> Path:
    frame = simulate(3 * sets)
    return write_study(folder, frame.assign(matched=frame.id // 3), **TRIAL, strata=["matched"])


def levels(folder: Path, count: int) -> Path:
    frame = simulate(5000)
    keys = {"candidates": [*COVARIATES, "region"], "selection": {"method": "collett"}}
    return write_study(folder, frame.assign(region=frame.id % count), **keys)


def candidates(folder: Path, count: int) -> Path:
    frame, names = _named(count)
    return write_study(folder, frame, type="association", candidates=names)


def confounders(folder: Path, count: int) -> Path:
    frame, names = _named(count)
    return write_study(folder, frame, type="exposure-effect", exposure="treated", confounders=names)


def predictors(folder: Path, count: int) -> Path:
    frame, names = _named(count)
    return write_study(folder, frame, type="prediction", candidates=names)


def unused_columns(folder: Path, count: int) -> Path:
    return write_study(folder, simulate(500, count - 15), **TRIAL)


def report_times(folder: Path, count: int) -> Path:
    keys = {"type": "prediction", "candidates": COVARIATES, "times": np.linspace(60, 3000, count).round().tolist()}
    return write_study(folder, simulate(ROWS), **keys)


def resamples(folder: Path, count: int) -> Path:
    return write_study(
        folder, simulate(ROWS), type="prediction", candidates=COVARIATES, validation={"bootstrap": count}
    )


def imputations(folder: Path, count: int) -> Path:
    frame = simulate(ROWS)
    keys = {"type": "exposure-effect", "exposure": "treated", "confounders": COVARIATES[1:]}
    return write_study(
        folder, frame.assign(x1=frame.x1.where(frame.id % 5 > 0)), **keys, imputation={"datasets": count}
    )


def states(folder: Path, count: int) -> Path:
    """3,000 subjects climb a ladder of stages, and can die on any rung."""
    random, stages = np.random.default_rng(3), count - 1
    climbed = np.minimum(random.geometric(3 / (stages + 3), 3000), stages)
    rows = simulate(3000).loc[lambda people: people.index.repeat(climbed), ["id", "treated"]]
    rung, wait = rows.groupby("id").cumcount(), pd.Series(1 + random.exponential(90, len(rows)).round(2), rows.index)
    time = wait.groupby(level=0).cumsum().round(2)
    is_last = rung.to_numpy() == climbed.repeat(climbed) - 1
    status = np.where(is_last, random.random(len(rows)) < 0.7, rung + 2)
    rows = rows.assign(entry=time.groupby(level=0).shift(fill_value=0.0), time=time, status=status)
    names = [f"Stage {i}" for i in range(stages)]
    moves = [*map(list, pairwise(names)), *([name, "Dead"] for name in names)]
    model = {"initial": names[0], "states": {1: "Dead"} | dict(enumerate(names[1:], 2)), "transitions": moves}
    return write_study(folder, rows, {"entry": "entry", "censored": [0]}, **TRIAL, multistate=model)


SWEEPS: dict[str, tuple[Write, tuple[int, ...]]] = {
    "strata of three": (strata, (100, 3000, 30_000, 100_000)),
    "levels of a candidate": (levels, (10, 100)),
    "candidates": (candidates, (10, 100, 499)),
    "confounders": (confounders, (20, 200)),
    "predictors": (predictors, (10, 100, 499)),
    "columns in the file": (unused_columns, (200, 2000, 20_000)),
    "report times": (report_times, (5, 50)),
    "resamples": (resamples, (200, 2000, 10_000)),
    "imputed data sets": (imputations, (20, 200, 500)),
    "states": (states, (4, 40, 50)),
}


def rows(setup: Setup) -> Iterator[Row]:
    for name, (write, sizes) in SWEEPS.items():
        for size in sizes:
            found = run_study(setup, write(setup.fresh_folder(), size), "html", 1)
            yield Row(
                f"{size:,} {name}", found, f"report {Path(found.output, 'report.html').stat().st_size / 1e6:.1f} MB"
            )
