"""A trial's plan: ten analyses beside one of them, and extrapolation beside flexsurv."""

import json
import math
from collections.abc import Iterator
from pathlib import Path

import yaml
from cohorts import COVARIATES, simulate, write_study
from measuring import HERE, Measured, Row, Setup, against, call, median_of, process, run_study

from survreport.data.inputs import gather
from survreport.data.loading import load
from survreport.results import Key
from survreport.runner.executors import Inline, one_blas_thread
from survreport.stages.context import Analysis
from survreport.stages.trials.extrapolation import extrapolation
from survreport.study.loading import load_study

MOST_TIMES_ONE = 3
TRIAL = {"type": "rct", "treatment": "treated"}
HORIZON = {"horizon": 10_000, "times": [3000, 6000]}


def plan(folder: Path, rows: int, further: bool) -> Path:
    """With `further`, three secondary endpoints and six sensitivity analyses."""
    path = write_study(folder, simulate(rows), **TRIAL, covariates=COVARIATES[1:])
    study = yaml.safe_load(path.read_text())
    study["variables"] |= {name: {"type": "continuous"} for name in COVARIATES[1:]}
    endpoints = {"other": {"event": [2], "censored": [0, 1]}, "any": {"event": [1, 2], "censored": [0]}}
    endpoints["early"] = {"censor_at": 1000}
    analyses = {name: {"role": "secondary", "outcome": {"label": name, **keys}} for name, keys in endpoints.items()}
    for least in range(1, 7):
        analyses[f"from-{least}"] = {"role": "sensitivity", "data": {"keep": {"column": "region", "min": least}}}
    path.write_text(yaml.safe_dump(study | ({"analyses": analyses} if further else {}), sort_keys=False))
    return path


def ten_analyses(setup: Setup) -> Iterator[Row]:
    for rows in (1000, 100_000):
        one, ten = (run_study(setup, plan(setup.fresh_folder(), rows, further), "html") for further in (False, True))
        work, target = f"Ten analyses, {rows:,} rows, to HTML", f"at most {MOST_TIMES_ONE}× its time"
        met = ten.seconds <= MOST_TIMES_ONE * one.seconds
        yield Row(work, ten, f"One of them {one.seconds:.2f} s", None, target, met)


def extrapolations(setup: Setup) -> Iterator[Row]:
    """Ten models of each arm, with their means and survival. flexsurv is spared the intervals, which it simulates."""
    for rows in (1000, 10_000):
        path = write_study(setup.fresh_folder(), simulate(rows), **TRIAL, extrapolation=HORIZON)
        ours = median_of(setup.repeats, lambda path=path: _extrapolate(path))
        peers = process(setup.rscript, HERE / "further_models.R", "extrapolation", path.with_name("data.csv"))
        [(peer, (seconds, answer))] = json.loads(peers.output).items()
        agrees = math.isclose(float(ours.output), answer, rel_tol=0.005)
        yield against(f"Extrapolation, {rows:,} rows", ours, peer, seconds, 10, agrees)


def _extrapolate(path: Path) -> Measured:
    study = load_study(path)
    analysis = Analysis(study, load(study, gather(study, path.parent)).cohort, Inline())
    with one_blas_thread():
        measured, _ = call(lambda: analysis.record(extrapolation(analysis)))
    return Measured(measured.seconds, str(analysis.numbers[Key("extrapolation", "spline3", "treated", "1")]["rmst"]))


def rows(setup: Setup) -> Iterator[Row]:
    yield from ten_analyses(setup)
    yield from extrapolations(setup)
