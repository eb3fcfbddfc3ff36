"""Weights and surveys, against tests/reference/weights.R and by their properties."""

import numpy as np
import pytest

from r_tables import assert_matches_r, assert_same_numbers, split_rows
from support import analyse, prepare, public_data, values
from survreport import InputError
from survreport.stages.choice.exposure import choose_confounders
from survreport.stages.final_model.standardised import standardised_curves
from survreport.stages.preliminary import PRELIMINARY

PEOPLE = public_data("survey").assign(kept=lambda d: ((d.age >= 40) & ~((d.psu == 1) & (d.stratum <= 3))).astype(int))
OLD = PEOPLE[PEOPLE.age >= 68].head(300)
OUTCOME = {"time": "years", "unit": "years", "status": "died", "event": [1], "censored": [0]}
STUDY = {
    "type": "exposure-effect",
    "outcome": OUTCOME,
    "variables": {
        "activity": {"type": "categorical", "levels": ["none", "some", "regular"]},
        "age": {"type": "continuous"},
        "sex": {"type": "categorical"},
        "smoking": {"type": "categorical"},
    },
    "exposure": "activity",
    "confounders": ["age", "sex"],
    "modifiers": [],
    "selection": {"method": "full"},
    "weights": "weight",
    "times": [10],
}
KEPT = {"data": {"path": "unused.csv", "id": "id", "keep": [{"column": "kept", "min": 1}]}}
SURVEY = {"survey": {"strata": "stratum", "cluster": "psu"}}
ESTIMATING = (*PRELIMINARY, choose_confounders, standardised_curves)


@pytest.mark.parametrize(
    ("name", "keys", "stages"),
    [
        ("weights", {}, ESTIMATING),
        ("survey", SURVEY, ESTIMATING),
        ("survey-strata", SURVEY | {"strata": ["smoking"]}, [choose_confounders]),
        ("survey-weibull", SURVEY | {"model": "weibull"}, [choose_confounders]),
    ],
)
def test_against_r(name, keys, stages):
    people = PEOPLE.assign(kept=PEOPLE.kept * (PEOPLE.years > 0)) if "model" in keys else PEOPLE
    assert_matches_r(analyse(STUDY | KEPT | keys, people, stages), "weights", name)


def test_a_case_cohort_sample_gives_lin_and_yings_estimate():
    study = STUDY | {"exposure": "histol", "confounders": ["age"], "times": [365]}
    study["outcome"] = OUTCOME | {"time": "edrel", "unit": "days", "status": "rel"}
    study["variables"] = {"histol": {"type": "categorical", "levels": [1, 2]}, "age": {"type": "continuous"}}
    assert_matches_r(analyse(study, public_data("nwtco"), [choose_confounders]), "weights", "case-cohort")


def test_the_scale_of_the_weights_and_the_order_of_the_rows_change_nothing():
    study = STUDY | {"survey": {"strata": "sex"}, "selection": {"bootstrap": 3}}
    scaled = OLD.assign(weight=OLD.weight / 4096).iloc[::-1]
    assert_same_numbers(analyse(study, OLD), analyse(study, scaled))


@pytest.mark.parametrize("competing", [False, True])
def test_whole_weights_give_the_estimates_of_the_expanded_file(competing):
    rows = OLD.assign(weight=1 + OLD.id % 3, years=np.ceil(OLD.years), died=OLD.died * (1 + (OLD.id % 5 == 0)))
    outcome = OUTCOME | ({"competing": [2]} if competing else {"event": [1, 2]})
    study = STUDY | {"settings": {"ties": "breslow"}, "outcome": outcome}
    weighted = analyse(study, rows)
    del study["weights"]
    copies = rows.loc[rows.index.repeat(rows.weight)]
    expanded = analyse(study, copies.assign(id=range(len(copies))))
    estimates = {"coef", "survival", "cif", "rmst", "rmtl", "difference", "risk", "rate", "mean", "concordance"}
    compared = set()
    for key, statistic, value in weighted.rows():
        # The quartile groups, the median event time and the most influential subject are those of the sample.
        of_sample = key.level in ("q1", "q2", "q3", "q4") or key.analysis == "time_split"
        if statistic in estimates and not of_sample and key.model != "without_most_influential":
            assert value == pytest.approx(expanded.by_key[key][statistic], rel=1e-6, abs=1e-9), (key, statistic)
            compared.add(key.analysis)
    assert {"cox", "standardised", "baseline", "answer_risk", "fine_gray" if competing else "km"} <= compared


def test_weights_may_change_within_a_subject_and_splitting_rows_changes_nothing():
    study = STUDY | {"data": {"path": "unused.csv", "id": "id"}, "outcome": OUTCOME | {"entry": "start"}}
    whole = OLD[OLD.years > 0].assign(start=0.0)
    split = split_rows(whole, "years", "died", 0)
    changing = split.assign(weight=split.weight * np.where(split.start > 0, 1 + split.id % 2, 1))
    fits = [analyse(study, rows, [choose_confounders]) for rows in (whole, split, changing)]
    one, same, other = (values(fit, "cox", "final", "age") for fit in fits)
    assert same == pytest.approx(one)
    assert other["coef"] != pytest.approx(one["coef"], rel=1e-3)


def test_a_zero_weight_is_a_counted_exclusion():
    cohort = prepare(STUDY, OLD.assign(weight=OLD.weight * (np.arange(300) >= 7))).cohort
    assert len(cohort) == 293
    assert [(step.rule, step.rows) for step in cohort.exclusions if step.rows] == [("zero_weight", 7)]


@pytest.mark.parametrize("weight", [-1, np.nan, np.inf, "heavy"])
def test_a_weight_that_is_no_weight_is_refused(weight):
    with pytest.raises(InputError, match="weight"):
        prepare(STUDY, OLD.assign(weight=[weight, *OLD.weight[1:]]))


def test_a_stratum_of_one_cluster_is_refused_with_the_remedy():
    with pytest.raises(InputError, match=r"only one cluster.*Merge it"):
        prepare(STUDY | SURVEY, PEOPLE[PEOPLE.kept == 1])
