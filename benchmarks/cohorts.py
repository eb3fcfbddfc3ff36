"""A simulated cohort with a column for each feature, and studies on it."""

from pathlib import Path

import numpy as np
import pandas as pd
import yaml

COVARIATES = ["treated", "x1", "x2", "x3", "x4", "x5"]
OUTCOME = {"time": "time", "unit": "days", "status": "status", "event": [1], "censored": [0, 2]}


def simulate(rows: int, noise_columns: int = 0) -> pd.DataFrame:
    """`status` 2 is a competing event. Each centre, of about ten subjects, has a frailty."""
    random = np.random.default_rng(2)
    x, centre = random.normal(size=(5, rows)).round(3), random.integers(max(rows // 10, 2), size=rows)
    treated = random.random(rows) < 1 / (1 + np.exp(1 - 0.5 * x[0]))
    risk = random.gamma(2, 0.5, centre.max() + 1)[centre] * np.exp([0.4, -0.3, 0.2, 0.1, 0] @ x - 0.3 * treated)
    ends = np.array(
        [
            random.uniform(30, 3650, rows),
            3000 * (random.exponential(size=rows) / risk) ** 0.9,
            random.exponential(8000, rows),
        ]
    )
    time = np.ceil(ends.min(axis=0))
    columns = {
        "id": np.arange(rows),
        "time": time,
        "exact": ends.min(axis=0).round(6) + 0.01,
        "status": ends.argmin(axis=0),
    }
    columns |= {
        "entry": np.floor(time * random.uniform(0, 0.5, rows) * random.integers(2, size=rows)),
        "centre": centre,
    }
    columns |= {"treated": treated.astype(int), "region": random.integers(50, size=rows)}
    columns |= {
        f"x{i}": values for i, values in enumerate([*x, *random.normal(size=(noise_columns, rows)).round(3)], 1)
    }
    return pd.DataFrame(columns)


def in_pieces(frame: pd.DataFrame, pieces: int) -> pd.DataFrame:
    """Each subject as (start, stop] rows, between which `x2` drifts."""
    long, piece = frame.loc[frame.index.repeat(pieces)], np.tile(np.arange(pieces), len(frame))
    start, stop = (long.time * piece / pieces).round(3), (long.time * (piece + 1) / pieces).round(3)
    return long.assign(
        entry=start, time=stop, status=long.status * (piece == pieces - 1), x2=(long.x2 + piece / 20).round(3)
    )


def as_a_survey(rows: pd.DataFrame) -> pd.DataFrame:
    """Of 50 strata, with four sampling units in each."""
    random, district = np.random.default_rng(2), np.arange(len(rows)) % 200
    return rows.assign(district=district, region=district // 4, weight=random.uniform(1, 5, len(rows)).round(3))


def with_gaps(rows: pd.DataFrame) -> pd.DataFrame:
    random = np.random.default_rng(2)
    return rows.assign(**{name: rows[name].mask(random.random(len(rows)) < 0.2) for name in ("x1", "x2")})


def with_illness(frame: pd.DataFrame) -> pd.DataFrame:
    """An illness-death history: `status` 2 becomes illness, after which half die."""
    ill = frame[frame.status == 2]
    later = ill.assign(entry=ill.time, time=ill.time + 1 + ill.id % 700, status=ill.id % 2)
    return pd.concat([frame.assign(entry=0.0), later])


def write_study(folder: Path, frame: pd.DataFrame, outcome: dict | None = None, **keys: object) -> Path:
    """An association study of the covariates, unless `keys` say otherwise."""
    frame.to_csv(folder / "data.csv", index=False)
    roles = (
        keys
        if "type" in keys
        else {"type": "association", "candidates": COVARIATES, "selection": {"method": "full"}} | keys
    )
    named = [name for role in ("candidates", "confounders", "strata") for name in roles.get(role, ())]
    variables = {name: {"type": "continuous" if name.startswith("x") else "categorical"} for name in named}
    variables["treated"] = {"type": "categorical", "levels": [0, 1]}
    study = {"title": "Benchmark", "data": {"path": "data.csv", "id": "id"}, "outcome": OUTCOME | (outcome or {})}
    (folder / "study.yaml").write_text(yaml.safe_dump(study | {"variables": variables} | roles, sort_keys=False))
    return folder / "study.yaml"
