"""The methods say what was done, and the descriptive tables are labelled for their design."""

import numpy as np
import pandas as pd
import pytest

from support import analyse

OUTCOME = {"label": "Death", "time": "time", "unit": "months", "status": "status", "event": [1], "censored": [0]}
COMPETING = OUTCOME | {"competing": [2], "labels": {2: "Transplant"}}
ARM = {"type": "categorical", "label": "Arm", "levels": {0: "Control", 1: "Active"}}
SITE, AGE = {"type": "categorical", "label": "Site"}, {"type": "continuous", "label": "Age"}
TRIAL = {"type": "rct", "outcome": OUTCOME, "variables": {"arm": ARM}, "treatment": "arm"}
STRATIFIED = TRIAL | {"variables": {"arm": ARM, "site": SITE}, "strata": ["site"]}
EXPOSURE = {
    "type": "exposure-effect",
    "outcome": OUTCOME,
    "variables": {"arm": ARM, "age": AGE},
    "exposure": "arm",
    "confounders": ["age"],
    "selection": {"bootstrap": 0},
}


def subjects(causes=1, size=240):
    draws = np.random.default_rng(3)
    age, rows = draws.normal(60, 8, size), np.arange(size)
    time, limit = draws.exponential(20 * np.exp((60 - age) / 20)), draws.uniform(10, 40, size)
    status = (time < limit) * draws.integers(1, causes + 1, size)
    columns = {"arm": rows % 2, "site": rows // 2 % 3, "ward": rows // 12, "age": age}
    return pd.DataFrame({"time": np.minimum(time, limit), "status": status, **columns})


@pytest.fixture
def parts_of(page_of, text_of):
    """The text of each part of a report, by its id."""

    def parts(results):
        page = page_of(results)
        # A table comes with its note.
        return lambda id: text_of(page.xpath(f"//section[@id='{id}'] | //table[@id='{id}']/../..")[0])

    return parts


def test_a_trial_states_its_population_and_no_origin_that_it_was_not_given(parts_of):
    study = parts_of(analyse(TRIAL | {"population": "Intention to treat"}, subjects()))("study")
    assert "The population analysed is “Intention to treat”." in study
    assert "randomisation" not in study


def test_each_arm_has_its_declared_test_in_the_table_and_the_methods(parts_of, example):
    part = parts_of(example("trial-three-arms"))
    assert "With Holm’s correction, p" in part("table-time-to-event")
    assert "of each arm against the first" in part("methods")


def test_frailty_groups_are_clusters_for_the_declared_test(parts_of):
    part = parts_of(analyse(TRIAL | {"frailty": "ward"}, subjects()))
    assert "Robust score test, p" in part("table-time-to-event")
    assert "the answer rests on a test that allows for the frailty groups" in part("preliminary")
    assert "treated the frailty groups as clusters" in part("methods")
    assert "K = 20" in part("methods")


def test_unequal_allocation_is_named_beside_the_crude_differences(parts_of):
    frame = subjects()
    frame["arm"] = (np.arange(len(frame)) % 7 < np.where(frame.site == 0, 6, 2)).astype(int)
    part = parts_of(analyse(STRATIFIED, frame))
    assert "not weighted for the strata’s unequal allocation" in part("table-differences")
    assert "weighted to the whole trial’s mix" in part("methods")


def test_competing_events_in_strata(parts_of):
    part = parts_of(analyse(STRATIFIED | {"outcome": COMPETING}, subjects(causes=2)))
    assert "Gray’s stratified test" in part("preliminary")
    assert "Gray’s test" not in part("preliminary") + part("methods")
    assert "a censoring curve for each arm in each stratum" in part("methods")
    assert "Range of times to an event of any kind" in part("table-time-to-event")
    assert "Cumulative incidence at its end Control 0 to " in part("table-life-table")


def test_an_exposures_methods_follow_its_selection(parts_of):
    selected = parts_of(analyse(EXPOSURE, subjects()))("methods")
    assert "differed by no more than 0.2 standard errors" in selected
    assert "a separate baseline for each level" in selected
    assert "The checks shared a level of 0.05" in selected
    full = parts_of(analyse(EXPOSURE | {"selection": {"method": "full", "bootstrap": 0}}, subjects()))("methods")
    assert "adjusted for, without selection" in full
    assert "restored" not in full
    assert "do not allow for the selection" not in full


def test_recurrent_events_count_the_subjects_affected(page_of, example):
    canvases = []
    page_of(example("recurrent"), canvases=canvases)
    drawn = {text.text for canvas in canvases for text in canvas.texts}
    # In survival::cgd, 44 of the 128 subjects have the 76 infections.
    assert "76 events in 44 subjects" in drawn
    affected = next(panel for panel in example("recurrent").figures["follow_up"].panels if panel.role == "some_events")
    assert sum(affected.series[0].y) == pytest.approx(44, abs=0.1)


def test_a_median_on_the_curves_last_step_has_a_footnote(parts_of):
    frame = pd.DataFrame({"time": [5, 10, 60, 100, 1, 2, 3, 4], "status": [1, 1, 0, 0, 1, 1, 1, 1]})
    frame["arm"] = [0] * 4 + [1] * 4
    assert "midway between the curve’s arrival there" in parts_of(analyse(TRIAL, frame))("table-time-to-event")
    assert "midway" not in parts_of(analyse(TRIAL, frame.assign(status=1)))("table-time-to-event")


def test_a_competing_risk_model_has_a_weight_for_each_cause(parts_of):
    study = {"type": "prediction", "outcome": COMPETING, "variables": {"age": AGE}, "candidates": ["age"]}
    part = parts_of(analyse(study | {"validation": {"bootstrap": 0}}, subjects(causes=2)))
    assert "Weight: Death Weight: Transplant" in part("table-equation")
    assert "Fine–Gray" not in part("using")
    assert "combined a cause-specific Cox model for each kind of event" in part("methods")


def test_a_difference_from_a_curve_at_zero_says_why_it_has_no_test(parts_of):
    frame = subjects()
    frame.loc[frame.arm == 1, ["time", "status"]] = np.column_stack([np.linspace(1, 9, 120), np.ones(120)])
    assert "everyone in a group has had the event" in parts_of(analyse(TRIAL | {"times": [10]}, frame))(
        "table-differences"
    )


def test_an_association_studys_candidates_share_one_level(parts_of, example):
    assert "was significant under Holm’s correction for all the candidates" in parts_of(example("association"))(
        "methods"
    )


def test_a_selection_that_keeps_everything_does_not_call_its_intervals_too_narrow(parts_of):
    study = {"type": "association", "outcome": OUTCOME, "selection": {"bootstrap": 0}}
    part = parts_of(analyse(study | {"variables": {"age": AGE}, "candidates": ["age"]}, subjects()))
    assert "The selection kept the one candidate." in part("answer")
    assert "too narrow" not in part("answer") + part("model")
    # The Peto–Peto test of a candidate is in results.csv alone.
    assert "Groups were compared by the log-rank test." in part("methods")
    part = parts_of(
        analyse(study | {"variables": {"age": AGE, "site": SITE}, "candidates": ["age", "site"]}, subjects())
    )
    assert "keeps 1 of 2 candidates" in part("answer")
    assert "too narrow" in part("model")


def test_a_time_ratio_with_competing_events_is_called_cause_specific(parts_of):
    study = {"type": "association", "outcome": COMPETING, "variables": {"age": AGE}, "candidates": ["age"]}
    answer = parts_of(analyse(study | {"model": "weibull", "selection": {"method": "full"}}, subjects(2)))("answer")
    assert "The cause-specific time to death was shorter with higher age." in answer
    assert "Its cause-specific time ratio was" in answer
    assert "counts competing events as censoring" in answer


def test_ratios_headed_by_their_periods_are_said_to_be_adjusted(parts_of, example):
    assert "Adjusted hazard ratios and absolute results" in parts_of(example("case-cohort"))("answer")


def test_a_prediction_says_in_which_data_its_models_were_compared(parts_of, example):
    part = parts_of(example("prediction"))
    assert "In the external data, against the model “Without the marker”, the AUC" in part("answer")
    assert "The knots of progesterone receptor are" in part("using")


def test_the_candidates_tests_say_that_they_ignore_a_frailty(parts_of, example):
    assert "These tests take the subjects to be independent." in parts_of(example("frailty"))("table-selection")
