"""Bins, cells, smooths and grids rest on several subjects, whatever the data."""

import numpy as np
import pandas as pd
import pytest

from support import analyse, prepare, values
from survreport.modelling.subjects import subject_shares
from survreport.results import NotEstimable, Panel
from survreport.stages.preliminary import PRELIMINARY
from survreport.stages.recording.disclosure import pooled_histogram, round_range, shared_grid
from survreport.stages.recording.plotting import Scatter, smooth

SEEDS = range(12)
OUTCOME = {"time": "time", "unit": "days", "status": "status", "event": [1], "censored": [0]}


def association(**keys):
    variables = {"group": {"type": "categorical"}}
    return {"type": "association", "outcome": OUTCOME, "variables": variables, "candidates": ["group"], **keys}


@pytest.mark.parametrize("seed", SEEDS)
def test_each_cell_holds_five_subjects_however_many_rows_they_have(seed):
    random = np.random.default_rng(seed)
    subject = np.repeat(np.arange(size := random.integers(60, 900)), random.integers(1, 8, size))
    x, y = random.lognormal(size=size)[subject], random.standard_t(3, size)[subject]
    density = Scatter(x, y, subject_shares(subject)).panels(Panel("term", "martingale", ()))[0].series[0]
    assert density.count
    for across, up in zip(density.x, density.y, strict=True):
        inside = (abs(x - across) <= 0.5001 * density.cell[0]) & (abs(y - up) <= 0.5001 * density.cell[1])
        assert len(set(subject[inside])) >= 5


def test_a_smooth_cannot_tell_neighbours_apart():
    x, y = np.arange(20.0), np.random.default_rng(0).normal(size=20)
    shuffled = y.reshape(4, 5)[:, ::-1].ravel()
    assert smooth(x, y, np.ones(20), 2)[1] == pytest.approx(smooth(x, shuffled, np.ones(20), 2)[1])


def test_sparse_bars_are_levelled():
    found = np.repeat([0.5, 2.5, 3.5, 4.5, 5.5, 9.5], [1, 6, 1, 1, 6, 1])
    assert pooled_histogram(found, np.arange(11.0), np.ones(16)).tolist() == [0, 0, 7, 3, 3, 3, 0, 0, 0, 0]
    assert not pooled_histogram(found[:4], np.arange(11.0), np.ones(4)).any()


@pytest.mark.parametrize(
    ("ends", "rounded"),
    [((26.278, 78.439), (25, 80)), ((0.37, 28.4), (0.3, 30)), ((0, 34), (0, 34)), ((-1.234, 5.67), (-1.5, 6))],
)
def test_a_range_is_rounded_outwards(ends, rounded):
    assert round_range(*ends) == rounded


@pytest.mark.parametrize("seed", SEEDS)
def test_each_step_of_each_curve_holds_five_events(seed):
    random = np.random.default_rng(seed)
    size = random.integers(80, 400)
    frame = pd.DataFrame({"time": random.integers(1, 300, size), "status": (random.random(size) < 0.7).astype(int)})
    frame["group"] = random.choice(["A", "B", "C"], size, p=[0.6, 0.3, 0.1])
    grid = shared_grid(prepare(association(), frame).cohort)
    figures = analyse(association(), frame, PRELIMINARY).figures
    for name in ("curves", "cumulative_hazard", "log_log"):
        for curve in next(panel for panel in figures[name].panels if panel.term).series:
            rows, times = frame[frame.group == curve.level], [time for time in curve.x if time]
            assert set(times) <= set(grid) and (rows.time >= times[-1]).sum() >= 5
            assert (np.diff(np.searchsorted(np.sort(rows.time[rows.status == 1]), [0, *times], "right")) >= 5).all()


def test_report_times_that_one_event_parts_do_not_tell_its_group():
    frame = pd.DataFrame({"time": np.arange(1, 61), "status": 1, "group": np.resize(["A", "B"], 60)})
    results = analyse(association(times=[20, 21, 40, 60]), frame, PRELIMINARY)
    shown = [values(results, "km", "", "group", "B", at)["survival"] for at in ("20", "21", "40", "60")]
    assert shown == [pytest.approx(2 / 3), NotEstimable.FEW_SUBJECTS, pytest.approx(1 / 3), NotEstimable.FEW_SUBJECTS]
    assert values(results, "km", at="21")["survival"] == pytest.approx(39 / 60)


def test_the_mean_of_a_few_subjects_is_neither_given_nor_left_to_subtraction():
    frame = pd.DataFrame({"time": np.arange(1, 22), "status": 1, "arm": ["A"] * 20 + ["B"], "age": np.arange(40, 61)})
    variables = {"arm": {"type": "categorical", "levels": ["A", "B"]}, "age": {"type": "continuous"}}
    study = {"type": "rct", "outcome": OUTCOME, "variables": variables, "treatment": "arm", "covariates": ["age"]}
    results = analyse(study, frame, PRELIMINARY)
    means = [values(results, "baseline", term="age", at=at)["mean"] for at in ("", "arm=A", "arm=B")]
    assert means == [NotEstimable.FEW_SUBJECTS, 49.5, NotEstimable.FEW_SUBJECTS]
