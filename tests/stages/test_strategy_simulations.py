"""Seeded simulations in which the truth is known."""

import numpy as np
import pandas as pd
import pytest

from r_tables import assert_same_numbers, split_rows
from support import analyse, prepare, values
from survreport.modelling.confounding import Confounding
from survreport.modelling.estimates import effects
from survreport.modelling.selection import select
from survreport.results import NotEstimable
from survreport.stages.choice.trial import adjusted_model, primary_model
from survreport.stages.further.imputation import multiple_imputation

OUTCOME = {"time": "time", "unit": "days", "status": "status", "event": [1], "censored": [0]}
OTHERS = ["age", "sex", "site", "noise"]
VARIABLES = {
    "exposed": {"type": "categorical", "levels": [0, 1]},
    "age": {"type": "continuous"},
    "sex": {"type": "categorical", "levels": [0, 1]},
    "site": {"type": "categorical", "levels": [0, 1, 2]},
    "noise": {"type": "continuous"},
}
COMMON = {"outcome": OUTCOME, "variables": VARIABLES, "selection": {"bootstrap": 0}}
EXPOSURE = COMMON | {"type": "exposure-effect", "exposure": "exposed", "confounders": OTHERS}
ASSOCIATION = COMMON | {"type": "association", "candidates": list(VARIABLES)}
TRIAL = {"outcome": OUTCOME, "variables": VARIABLES, "type": "rct", "treatment": "exposed", "covariates": OTHERS}
TRUTH = 0.5


def simulate(seed, n=500, modified_by_sex=0.0):
    """Age is a confounder; sex may be a modifier; site and noise are nothing."""
    random = np.random.default_rng(seed)
    age, sex = random.normal(size=n), random.integers(2, size=n)
    exposed = (random.random(n) < 1 / (1 + np.exp(-age))).astype(int)
    death = random.exponential(100, n) / np.exp(exposed * (TRUTH + modified_by_sex * sex) + 0.6 * age)
    leaves = random.uniform(0, 250, n)
    columns = {
        "exposed": exposed,
        "age": age,
        "sex": sex,
        "site": random.integers(3, size=n),
        "noise": random.normal(size=n),
    }
    return pd.DataFrame(
        {"id": range(n), "time": np.minimum(death, leaves), "status": (death <= leaves).astype(int), **columns}
    )


def seven_steps(frame):
    analysis = prepare(EXPOSURE, frame)
    return Confounding(analysis.modeller(VARIABLES), analysis.study, "exposed")


@pytest.fixture(scope="module")
def studies_without_a_modifier():
    return [seven_steps(simulate(seed)) for seed in range(400)]


def test_a_planted_confounder_is_found(studies_without_a_modifier):
    assert all("age" in steps.confounders for steps in studies_without_a_modifier)
    assert np.mean(["noise" in steps.confounders for steps in studies_without_a_modifier]) < 0.01


def test_false_modifiers_are_found_in_about_one_study_in_twenty(studies_without_a_modifier):
    # Two standard errors above 5%, for 400 studies.
    assert np.mean([bool(steps.modifiers) for steps in studies_without_a_modifier]) < 0.072


def test_the_full_models_intervals_cover_the_truth(studies_without_a_modifier):
    limits = [
        effects(steps.model(tuple(OTHERS)), "exposed")["1", ""].limits(0.95) for steps in studies_without_a_modifier
    ]
    assert np.mean([lower < TRUTH < upper for lower, upper in limits]) == pytest.approx(0.95, abs=0.022)


def test_a_planted_modifier_is_found():
    assert all("sex" in seven_steps(simulate(seed, 1500, modified_by_sex=1.0)).modifiers for seed in range(20))


@pytest.mark.parametrize("method", ["collett", "backward"])
def test_selection_keeps_what_matters_and_what_is_forced(method):
    analysis = prepare(ASSOCIATION | {"forced": ["site"], "selection": {"method": method, "alpha": 0.01}}, simulate(1))
    assert select(analysis.modeller(VARIABLES), analysis.study).terms == ("exposed", "age", "site")


def test_collett_finds_a_variable_that_matters_only_beside_another():
    frame = simulate(2, n=1500)
    # Alone, `noise` says nothing of the outcome. Beside `age` it removes that variable's error.
    frame["age"] += frame["noise"]
    results = analyse(ASSOCIATION | {"selection": {"alpha": 0.01, "bootstrap": 0}}, frame)
    assert [d.outcome for d in results.decisions if d.term == "noise" and d.rule in ("screen", "add")] == [
        "failed",
        "added",
    ]


def test_nothing_selected_is_a_result():
    results = analyse(
        ASSOCIATION | {"candidates": ["noise", "site"], "selection": {"alpha": 0.001, "bootstrap": 10}}, simulate(3)
    )
    assert results.models["final"].terms == ()
    assert values(results, "stability")["failed"] == 0


def test_awkward_candidates_are_named_and_the_rest_stands():
    frame = simulate(4).assign(sex=1, noise=lambda d: 12 * d.age, status=lambda d: d.status * (d.site < 2))
    results = analyse(ASSOCIATION | {"selection": {"method": "full"}}, frame)
    assert values(results, "cox", "final", "noise")["hr"] is NotEstimable.ALIASED
    assert values(results, "cox", "final", "site", "2")["hr"] is NotEstimable.INFINITE
    assert values(results, "cox", "final", "age")["coef"] == pytest.approx(0.6, abs=0.25)
    assert {term for finding in results.findings for term in finding.terms} >= {"sex", "noise", "site"}


def test_lost_rows_are_a_finding_and_the_final_model_is_refitted():
    frame = simulate(5)
    frame.loc[:99, "noise"] = np.nan
    results = analyse(EXPOSURE | {"modifiers": []}, frame)
    assert [finding.terms for finding in results.findings if finding.check == "rows_lost"] == [("noise",)]
    assert (values(results, "cox", "final")["n"], values(results, "cox", "all_rows")["n"]) == (400, 500)


def failed_checks(frame, study=ASSOCIATION):
    return {(finding.check, *finding.terms) for finding in analyse(study, frame).findings if finding.failed}


def test_a_bent_effect_and_a_wrong_distribution_fail_their_checks():
    frame = simulate(6, n=1500)
    assert ("functional_form", "age") in failed_checks(frame.assign(age=np.exp(frame.age)))
    assert ("overall_fit",) in failed_checks(
        frame.assign(time=frame.time + 100), ASSOCIATION | {"model": "exponential"}
    )
    assert ("overall_fit",) not in failed_checks(frame, ASSOCIATION | {"model": "exponential"})


def test_few_clusters_are_a_failed_check():
    frame = simulate(6)
    assert ("few_clusters",) in failed_checks(frame.assign(ward=frame.id % 29), ASSOCIATION | {"cluster": "ward"})
    assert ("few_clusters",) not in failed_checks(frame.assign(ward=frame.id % 30), ASSOCIATION | {"cluster": "ward"})


def conclusions(results):
    return [(decision.rule, decision.term, decision.outcome) for decision in results.decisions]


@pytest.mark.parametrize("study", [EXPOSURE, ASSOCIATION, TRIAL], ids=lambda study: study["type"])
def test_row_order_time_unit_and_scale_change_no_conclusion(study):
    frame = simulate(7, modified_by_sex=1.0)
    results = analyse(study, frame)
    assert_same_numbers(results, analyse(study, frame.sample(frac=1, random_state=1)))
    changed = frame.assign(time=frame.time / 365.25, age=frame.age * 1000, noise=frame.noise / 50)
    assert conclusions(analyse(study | {"outcome": OUTCOME | {"unit": "years"}}, changed)) == conclusions(results)


@pytest.mark.parametrize("family", ["cox", "weibull"])
def test_splitting_rows_changes_no_model(family):
    frame = simulate(8, modified_by_sex=1.0).assign(start=0.0)
    study = EXPOSURE | {
        "data": {"path": "unused.csv", "id": "id"},
        "outcome": OUTCOME | {"entry": "start"},
        "model": family,
    }
    whole, split = analyse(study, frame), analyse(study, split_rows(frame, "time", "status", 0))
    same = {
        "effect",
        "confounding",
        "interaction",
        "ph_test",
        "time_interaction",
        "residuals",
        "standardised",
        "overall_fit",
    }
    assert_same_numbers(whole, split, only=same)
    assert conclusions(whole) == conclusions(split)


def test_imputation_recovers_what_complete_cases_lose():
    estimates = []
    for seed in range(8):
        frame, random = simulate(seed, n=1500), np.random.default_rng(100 + seed)
        # Values go missing at random, given the exposure and the outcome.
        hidden = (frame.exposed == 1) & (frame.status == 1) & (random.random(len(frame)) < 0.55)
        frame.loc[hidden, "age"] = np.nan
        frame.loc[random.random(len(frame)) < 0.1, "site"] = np.nan
        results = analyse(
            TRIAL | {"imputation": {"datasets": 5}}, frame, (primary_model, adjusted_model, multiple_imputation)
        )
        estimates.append(
            [values(results, "cox", name, "exposed", "1")["coef"] for name in ("complete_cases", "adjusted")]
        )
    complete_cases, imputed = np.mean(estimates, axis=0)
    assert abs(complete_cases - TRUTH) > 0.15
    assert imputed == pytest.approx(TRUTH, abs=0.05)
