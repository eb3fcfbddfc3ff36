"""Page one says what the numbers say, in studies of every shape."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from support import analyse, values
from survreport.render.facts import Facts
from survreport.results import Feature, LeftOut, NotEstimable
from survreport.results.declared import CHECKS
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
        (-0.8, "cox", "The hazard of death was lower with active than with control."),
        (0.8, "cox", "The hazard of death was higher with active than with control."),
        (0.0, "cox", "There was no clear evidence of a difference between active and control."),
        (-0.8, "weibull", "The time to death was longer with active than with control."),
    ],
)
def test_the_direction_is_put_into_words(answer, log_ratio, model, sentence):
    assert sentence in answer(analyse({**TRIAL, "model": model}, two_arms(log_ratio)))


def test_crossing_curves_qualify_the_declared_answer(answer, example):
    text = answer(example("trial-crossing"))
    assert "was lower with surgery than with medical care, on average over follow-up." in text
    assert "an average of ratios that change over time" in text
    assert "after that" in text
    assert "restricted mean" in text


def test_the_test_decides_and_page_one_says_where_the_interval_disagrees(answer):
    frame = two_arms(-0.3)
    p = values(analyse(TRIAL, frame), "group_test", "logrank", "arm")["p"]
    assert p < 0.04
    text = answer(analyse(TRIAL | {"settings": {"alpha": p * 0.9}}, frame))
    assert "There was no clear evidence of a difference" in text
    assert "The interval excludes 1, but the test decides" in text
    text = answer(analyse(TRIAL | {"settings": {"confidence": 1 - p / 10}}, frame))
    assert "The hazard of death was lower" in text
    assert "The interval includes 1, but the test decides" in text


def test_page_one_names_the_population_and_never_implies_that_all_were_analysed(answer):
    frame = two_arms(0).assign(eligible=np.arange(400) % 5 > 0)
    some = {"data": {"path": "unused.csv", "keep": [{"column": "eligible", "in": [True]}]}}
    assert "Analysed. 400 subjects" in answer(analyse(TRIAL, frame))
    assert "Analysed. A subset of the data" in answer(analyse(TRIAL | some, frame))
    assert "Analysed. Per protocol: 320" in answer(analyse(TRIAL | some | {"population": "Per protocol"}, frame))


def test_every_check_has_words(example, run_info):
    macros = vars(Facts(example("trial-small"), run_info).jinja.get_template("wording/failed_checks.jinja").module)
    assert [check for check in CHECKS if check not in macros] == []


def test_an_arm_without_events_gets_firths_estimate(answer):
    frame = two_arms(0, 60)
    frame.loc[frame.arm == 1, "status"] = 0
    text = answer(analyse(TRIAL, frame))
    assert "The hazard of death was lower with active than with control. The log-rank test gave p < 0.001." in text
    assert "Firth’s penalised estimate (Active vs Control)" in text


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


def exposure_study(exposure, frame, **more):
    variables = {"dose": {"label": "Dose", **exposure}, "age": {"type": "continuous", "label": "Age"}}
    roles = {"exposure": "dose", "confounders": ["age"], "modifiers": [], "selection": {"bootstrap": 0}}
    return analyse({"type": "exposure-effect", "outcome": OUTCOME, "variables": variables} | roles | more, frame)


def test_subjects_without_an_exposure_reach_page_one(answer):
    row = np.arange(200)
    frame = simulated(np.zeros(200), dose=np.where(row < 50, np.nan, row % 2), age=row % 9)
    text = answer(exposure_study({"type": "categorical", "levels": [0, 1]}, frame))
    assert "50 records (25.0%) could not be analysed, because dose was unknown" in text


def test_a_level_of_one_subject_is_flagged_and_has_no_standardised_risk(answer):
    row = np.arange(400)
    frame = simulated(0.3 * (row % 2) * (row % 9 - 4), dose=row % 2, age=row % 9)
    frame.loc[0, ["dose", "time", "status"]] = 2, 5, 1
    results = exposure_study({"type": "categorical", "levels": [0, 1, 2]}, frame, modifiers=["age"], times=[12])
    assert "Few events in a group: 1 for dose (2)" in answer(results)
    risks = [values(results, "standardised", "final", "dose", code, "12")["survival"] for code in "012"]
    assert [type(risk) for risk in risks] == [float, float, NotEstimable]


def test_a_step_too_small_to_show_is_joined_by_the_quartiles(answer):
    dose = np.arange(401) * 5
    results = exposure_study({"type": "continuous"}, simulated(dose / 2000, dose=dose, age=dose % 9))
    ratio = values(results, "effect", "overall", "dose")["hr"] ** 1000
    assert f"upper quartile (1500) against its lower (500), the hazard ratio was {ratio:.2f}" in answer(results)


def test_a_variable_in_an_interaction_is_shown_at_the_others_median(answer):
    row = np.arange(410)
    frame = simulated(-0.02 * (row % 2) * (40 + row % 41), arm=row % 2, age=40 + row % 41)
    variables = TRIAL["variables"] | {"age": {"type": "continuous", "label": "Age"}}
    roles = {"candidates": ["arm", "age"], "interactions": ["arm:age"], "selection": {"method": "full"}}
    results = analyse({"type": "association", "outcome": OUTCOME, "variables": variables} | roles, frame)
    alone, product = (values(results, "cox", "final", *key)["coef"] for key in (("arm", "1"), ("arm:age", "1:")))
    assert f"Its hazard ratio was {np.exp(alone + 60 * product):.2f}" in answer(results)
    assert "with age at its median" in answer(results)


def test_a_time_dependent_exposure_is_named_as_one(answer, example):
    assert "each subject counts in their present group" in answer(example("time-dependent"))


def test_harm_through_a_competing_event_reaches_page_one(answer):
    frame = two_arms(1.0, 600)
    frame.loc[(frame.status == 1) & (frame.index % 6 > 2 - 2 * frame.arm), "status"] = 2
    outcome = OUTCOME | {"label": "Relapse", "competing": [2], "labels": {2: "Death"}}
    text = answer(analyse(TRIAL | {"outcome": outcome}, frame))
    assert "Arm is associated with the competing event of death" in text
    assert "For the competing event of death, the risk by" in text


def test_with_competing_events_the_answer_names_the_cause_specific_hazard(answer, example):
    assert "between sex and the cause-specific hazard of progression" in answer(example("competing-risks"))


def test_frailty_groups_are_clusters_for_the_declared_test(answer):
    centre = np.arange(1000) % 20
    frame = simulated(np.sin(centre * 2.3) - 0.2 * (centre % 2), arm=centre % 2, centre=centre)
    text = answer(analyse(TRIAL | {"frailty": "centre"}, frame))
    assert "no clear evidence of a difference between active and control" in text
    assert "robust score test" in text
    assert "Exploratory. Groups differ in their risk" in text


def test_influence_is_judged_on_the_refit():
    dose = np.arange(200) % 10.0
    frame = simulated(0.2 * dose, dose=dose, age=np.arange(200) % 7)
    frame.loc[0, ["dose", "time", "status"]] = 80, 4, 1
    both = [exposure_study({"type": "continuous"}, rows, confounders=[]) for rows in (frame, frame[1:])]
    whole, without = (values(results, "cox", "final", "dose") for results in both)
    moved = abs(without["coef"] - whole["coef"]) / whole["se"]
    assert values(both[0], "influence", "final", "dose")["dfbetas_max"] == pytest.approx(moved, rel=1e-5)


def test_a_last_day_that_everyone_reached_is_the_time_of_the_answer(answer):
    frame = pd.DataFrame({"time": np.minimum(1 + np.arange(60) // 2, 28), "arm": np.arange(60) % 2})
    text = answer(analyse(TRIAL | {"times": [14, 28]}, frame.assign(status=(frame.time < 28).astype(int))))
    assert "By 28 months, the risk of death was 90.0%" in text


def test_overall_survival_is_worded_as_survival_and_death(page_of, text_of):
    results = analyse(TRIAL | {"outcome": OUTCOME | {"label": "Overall survival"}}, two_arms(-0.8))
    shown = text_of(page_of(results, canvases=(canvases := [])).body)
    assert "The hazard of death was lower" in shown
    assert "Survival" in {each.text for each in canvases[0].texts}
    assert "event-free" not in shown.lower()


def test_recurrent_events_are_not_shown_as_a_fraction_of_the_subjects(page_of, text_of, example):
    results = example("recurrent")
    counts, shown = values(results, "cox", "final"), text_of(page_of(results).body)
    assert f"Events (subjects) {counts['events']:.0f} ({counts['subjects']:.0f})" in shown
    assert "events/subjects" not in shown.lower()


def test_a_confounders_change_stands_once_beside_the_comparison_that_it_moves(page_of):
    row = np.arange(600)
    age = row % 7 + 4 * (row % 3 == 2)
    frame = simulated(0.3 * age, dose=row % 3, age=age)
    page_of(exposure_study({"type": "categorical", "levels": [0, 1, 2]}, frame), canvases=(canvases := []))
    forest = next(canvas.texts for canvas in canvases if "+ Age" in [each.text for each in canvas.texts])
    rows = [each.y for each in forest if each.text == "+ Age"]
    assert [each.y for each in forest if each.text.endswith("%")] == rows[1:]


def test_an_analysis_that_was_left_out_is_named_with_its_reason(page_of, text_of, example):
    results = example("trial-small").model_copy(update={"left_out": (LeftOut("patterns", (Feature.RECURRENT,)),)})
    assert "the declared patterns, whose method does not allow for recurrent events." in text_of(page_of(results).body)
