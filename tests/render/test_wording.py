"""Page one says what the numbers say, in studies of every shape."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from support import analyse
from survreport.results.run import Edit, LockedPlan

OUTCOME = {"label": "Death", "time": "time", "unit": "months", "status": "status", "event": [1], "censored": [0]}
TRIAL = {
    "type": "rct",
    "outcome": OUTCOME,
    "variables": {"arm": {"type": "categorical", "label": "Arm", "levels": {0: "Control", 1: "Active"}}},
    "treatment": "arm",
}


def simulated(log_ratio, **columns):
    draws = np.random.default_rng(1)
    time, limit = draws.exponential(20 / np.exp(log_ratio)), draws.uniform(10, 40, len(log_ratio))
    return pd.DataFrame({"time": np.minimum(time, limit), "status": (time < limit).astype(int), **columns})


def two_arms(log_ratio, subjects=400):
    arm = np.arange(subjects) % 2
    return simulated(log_ratio * arm, arm=arm)


@pytest.fixture
def answer(page_of, text_of):
    return lambda results, **options: text_of(page_of(results, **options).get_element_by_id("answer"))


@pytest.mark.parametrize(
    ("log_ratio", "model", "sentence"),
    [
        (-0.8, "cox", "The hazard of death was lower with Active than with Control."),
        (0.8, "cox", "The hazard of death was higher with Active than with Control."),
        (0.0, "cox", "There was no clear evidence of a difference between Active and Control."),
        (-0.8, "weibull", "The time to death was longer with Active than with Control."),
    ],
)
def test_the_direction_is_put_into_words(answer, log_ratio, model, sentence):
    assert sentence in answer(analyse({**TRIAL, "model": model}, two_arms(log_ratio)))


def test_crossing_curves_change_the_answer(answer, example):
    text = answer(example("trial-crossing"))
    assert "one hazard ratio would mislead" in text
    assert "after that" in text
    assert "restricted mean" in text
    assert "was lower with" not in text


def test_an_arm_without_events_gets_firths_estimate(answer):
    frame = two_arms(0, 60)
    frame.loc[frame.arm == 1, "status"] = 0
    text = answer(analyse(TRIAL, frame))
    assert "The hazard ratio cannot be estimated. Firth’s penalised estimate for Active vs Control" in text


def test_no_events_yet_is_an_answer(answer):
    assert "No events have occurred yet" in answer(analyse(TRIAL, two_arms(0, 12).assign(status=0)))


def test_an_empty_model_is_an_answer(answer):
    study = {
        "type": "association",
        "outcome": OUTCOME,
        "variables": {"noise": {"type": "continuous"}},
        "candidates": ["noise"],
        "selection": {"alpha": 0.001, "bootstrap": 0},
    }
    assert "No candidate was selected" in answer(analyse(study, simulated(np.zeros(80), noise=np.arange(80) % 7)))


def test_repeated_looks_and_deviations_reach_page_one(answer, example, run_info):
    plan = LockedPlan(run_info.time, "analyst", "", 0, 0, (Edit("settings.ties", "efron", "breslow"),))
    text = answer(example("trial"), run=replace(run_info, looks=3, plan=plan))
    assert "This is look 3 at accumulating data" in text
    assert "deviates from the locked plan" in text


def test_eight_arms_with_long_labels_keep_figures_legible_and_the_answer_on_one_page(
    page_of, text_faults, write, pdf_pages
):
    levels = {i: f"Dose {i} {'given by slow infusion ' * 3}"[:60] for i in range(7)} | {7: "北海道と東北地方" * 4}
    variables = {"arm": {"type": "categorical", "label": "W" * 60, "levels": levels}, "site": {"type": "categorical"}}
    arm = np.arange(400) % 8
    results = analyse(
        {**TRIAL, "variables": variables, "subgroups": ["site"]},
        simulated(-0.2 * arm, arm=arm, site=np.arange(400) % 3),
    )
    page_of(results, canvases=(canvases := []))
    assert [fault for canvas in canvases for fault in text_faults(canvas)] == []
    assert pdf_pages(write(results, "pdf"))[1].startswith("Contents")
