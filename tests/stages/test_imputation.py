"""Imputation as the analysis: its pooling against tests/reference/imputation.R, and its draws against known truths."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from r_tables import assert_same_numbers
from support import analyse, prepare, public_data, r_answers, values
from survreport.modelling.estimates import coefficients
from survreport.modelling.pooled import PooledModeller
from survreport.results import Feature, LeftOut
from survreport.runner.executors import open_executor
from survreport.stages.choice.association import select_model
from survreport.stages.choice.exposure import choose_confounders
from survreport.stages.prediction.scoring import predictions
from survreport.stages.prediction.validation import validate
from survreport.stats.imputation.pooling import pool_tests
from survreport.stats.inference import ChiSquare

NUMBER, FACTOR = {"type": "continuous"}, {"type": "categorical", "levels": [0, 1]}
OUTCOME = {"time": "time", "unit": "years", "status": "status", "event": [1], "censored": [0]}
STUDY = {
    "type": "exposure-effect",
    "outcome": OUTCOME,
    "variables": {"a": FACTOR, "x": NUMBER, "z": FACTOR},
    "exposure": "a",
    "confounders": ["x", "z"],
    "modifiers": [],
    "selection": {"method": "full"},
    "imputation": {"datasets": 4},
    "times": [2],
}


def cohort(n, square=0.0, product=0.0, skewed=False, lognormal=False):
    """The exposure does nothing where x is zero. Events come at a rate of 0.2 exp(0.5 x + 0.5 z + ...)."""
    random = np.random.default_rng(1)
    z = random.integers(2, size=n)
    x = random.exponential(0.7 + 0.6 * z) if skewed else random.normal(z - 0.5)
    a = (random.logistic(x - x.mean()) > 0).astype(int)
    luck = random.lognormal(0, 0.5, n) if lognormal else random.exponential(size=n)
    time, end = luck / (0.2 * np.exp(0.5 * x + 0.5 * z + square * x**2 + product * a * x)), random.uniform(2, 6, n)
    return pd.DataFrame({"a": a, "x": x, "z": z, "time": np.minimum(time, end), "status": (time < end).astype(int)})


def with_gaps(rows, *names):
    """At random, given the exposure and the event."""
    random, chance = np.random.default_rng(2), np.where(rows.status.eq(1) & rows.a.eq(1), 0.6, 0.2)
    return rows.assign(**{name: rows[name].mask(random.random(len(rows)) < chance) for name in names})


def test_estimates_and_tests_are_pooled_as_in_mice():
    r, names = r_answers("imputation"), ("age", "meal.cal", "wt.loss")
    lung = public_data("lung")
    study = {"type": "association", "candidates": names, "variables": dict.fromkeys(names, NUMBER)}
    study["outcome"] = OUTCOME | {"unit": "days", "event": [2], "censored": [1]}
    analysis = prepare(study, lung)
    rows = analysis.cohort.line - analysis.cohort.line.min()
    completed = [{name: np.array(column, float)[rows] for name, column in each.items()} for each in r["completed"]]
    cohorts = [replace(analysis.cohort, values=analysis.cohort.values | each) for each in completed]
    modeller = PooledModeller([analysis.modeller_on(each, ()) for each in cohorts], frozenset(names[1:]))
    found = [estimate for *_, estimate in coefficients(modeller.model(names))]
    assert [each.value for each in found] == pytest.approx(r["coef"], rel=1e-6)
    assert [each.se for each in found] == pytest.approx(r["se"], rel=1e-6)
    assert [each.missing_information for each in found] == pytest.approx(r["missing_information"], rel=1e-4)
    assert modeller.test(names, "meal.cal").p == pytest.approx(found[1].p)
    assert modeller.test(names, *names[1:]).p == pytest.approx(r["d1_p"], rel=1e-6)
    assert pool_tests([ChiSquare(chisq, 2) for chisq in r["chisq"]]).p == pytest.approx(r["d2_p"], rel=1e-6)


@pytest.mark.parametrize(
    ("world", "keys", "gaps", "term", "level"),
    [
        ({"square": 0.4}, {"variables": STUDY["variables"] | {"x": NUMBER | {"degree": 2}}}, "x", "x", "quadratic"),
        ({}, {"interactions": ["x:z"]}, "z", "z", "1"),
        ({"skewed": True}, {}, "xz", "x", ""),
        ({"lognormal": True}, {"model": "lognormal"}, "x", "x", ""),
    ],
    ids=["square", "factor", "skewed", "lognormal"],
)
def test_imputed_estimates_are_those_of_the_whole_data(world, keys, gaps, term, level):
    rows, study, fit = cohort(4000, **world), STUDY | keys, "aft" if "model" in keys else "cox"
    whole, imputed = (analyse(study, each, [choose_confounders]) for each in (rows, with_gaps(rows, *gaps)))
    for key in ((fit, "final", term, level), (fit, "final", "a", "1")):
        assert values(imputed, *key)["coef"] == pytest.approx(
            values(whole, *key)["coef"], abs=2 * values(whole, *key)["se"]
        )


def test_a_declared_interaction_is_not_imputed_away():
    study = STUDY | {"modifiers": ["x"], "selection": {"bootstrap": 0}}
    results = analyse(study, with_gaps(cohort(4000, product=0.6), "x"), [choose_confounders])
    assert values(results, "cox", "final", "a:x", "1:")["coef"] == pytest.approx(0.6, abs=0.1)


@pytest.fixture(scope="module")
def everything():
    study = STUDY | {"propensity": ["weighting"], "patterns": {"Typical": {"a": 0, "x": 0, "z": 0}}}
    rows = cohort(1200)
    return study, rows, analyse(study, rows), analyse(study, with_gaps(rows, "x"))


def test_imputing_complete_data_changes_nothing(everything):
    study, rows, asked, _ = everything
    plain = {key: value for key, value in study.items() if key != "imputation"}
    assert_same_numbers(asked, analyse(plain, rows), apart_from=("imputation",))


def test_the_pooled_result_is_the_answer_and_the_complete_cases_stand_beside_it(everything):
    *_, whole, imputed = everything
    assert values(imputed, "cox", "complete_cases", "a", "1")["upper"] < 1
    assert values(imputed, "answer", "", "a", "1")["claim"] == 0
    assert values(imputed, "cox", "final")["n"] == 1200
    for key, name, within in (
        (("answer", "", "a", "1"), "estimate", 0.1),
        (("propensity", "weighting", "a", "1"), "hr", 0.1),
        (("propensity_km", "weighting", "a", "1", 2), "difference", 0.03),
        (("standardised", "separate", "a", "1", 2), "difference", 0.03),
        (("prediction", "final", "", "Typical", 2), "survival", 0.03),
    ):
        assert values(imputed, *key)[name] == pytest.approx(values(whole, *key)[name], abs=within)
        assert 0 < values(imputed, *key)["missing_information"] < 0.9
    assert values(imputed, "cox", "final", "x")["se"] > values(whole, "cox", "final", "x")["se"]
    assert "rows_lost" not in imputed.answer.failed_checks
    assert imputed.left_out == (LeftOut("parametric_models", (Feature.IMPUTATION,)),)


def test_patterns_of_missing_values_are_counted_and_rare_ones_pooled():
    rows = cohort(200)
    rows.loc[:29, "x"], rows.loc[27:39, "z"] = np.nan, np.nan
    results = analyse(STUDY, rows)
    assert [values(results, "missing_pattern", level=name)["subjects"] for name in ("1", "2", "3", "other")] == [
        160,
        27,
        10,
        3,
    ]
    assert [values(results, "missing_pattern", "", name, "2")["lacks"] for name in "xz"] == [1, 0]


def test_an_auxiliary_variable_restores_information():
    rows = cohort(600)
    rows = with_gaps(rows.assign(proxy=rows.x + np.random.default_rng(3).normal(0, 0.1, 600)), "x")
    study = STUDY | {"variables": STUDY["variables"] | {"proxy": NUMBER}}
    alone, helped = (
        values(analyse(study | {"imputation": {"auxiliary": names}}, rows, [choose_confounders]), "cox", "final", "x")
        for names in ([], ["proxy"])
    )
    assert helped["missing_information"] < 0.1 < alone["missing_information"]


def test_only_observed_values_are_imputed_whatever_the_order_of_rows_or_the_executor():
    rows = with_gaps(cohort(200, skewed=True), "x", "z")
    here, there = prepare(STUDY, rows), prepare(STUDY, rows.iloc[::-1].assign(time=rows.time * 12))
    with open_executor(2) as there.executor:
        found = [[each.cohort.values["x"] for each in analysis.modeller("x").completed] for analysis in (here, there)]
    np.testing.assert_array_equal(*found)
    assert np.isin(found[0], rows.x).all()


@pytest.mark.parametrize("competing", [False, True])
def test_a_prediction_model_is_pooled_validated_and_handed_over(tmp_path, competing):
    rows = cohort(1500)
    rows = rows.assign(status=rows.status * (1 + competing * (rows.index % 4 == 0)))
    rows.to_csv(tmp_path / "new.csv", index=False)
    study = {key: STUDY[key] for key in ("variables", "imputation", "times")} | {"type": "prediction"}
    study |= {"candidates": ["a", "x", "z"], "outcome": OUTCOME | ({"competing": [2]} if competing else {})}
    study["validation"] = {"bootstrap": 4, "data": {"path": str(tmp_path / "new.csv")}, "by": ["z"]}
    whole, imputed = (analyse(study, each) for each in (rows, with_gaps(rows, "x", "z")))
    for kind in ("apparent", "corrected", "external"):
        found, wanted = (values(each, "performance", kind) for each in (imputed, whole))
        assert found["n"] == 1500
        assert found["concordance"] == pytest.approx(wanted["concordance"], abs=0.02)
    wider, narrower = (values(each, "performance", "apparent") for each in (imputed, whole))
    assert wider["concordance_upper"] - wider["concordance"] > narrower["concordance_upper"] - narrower["concordance"]

    saved = imputed.saved_model
    pooled = [values(imputed, "cox", "final", each.term, each.level)["coef"] for each in saved.coefficients]
    assert [each.value for each in saved.coefficients] == pytest.approx(pooled)
    risks = predictions(saved, {name: rows[name].to_numpy(float) for name in "axz"}, len(rows)).risk
    external = values(imputed, "performance", "external", at=2)
    assert risks.mean() == pytest.approx(external["expected_risk"], rel=2e-3 if competing else 1e-9)
    assert external["oe_ratio"] == pytest.approx(1, abs=0.04)


def test_external_data_are_imputed_too(tmp_path):
    rows, found = cohort(1500), []
    study = {key: STUDY[key] for key in ("variables", "imputation", "times", "outcome")} | {"type": "prediction"}
    study |= {
        "candidates": ["a", "x", "z"],
        "validation": {"bootstrap": 0, "data": {"path": str(tmp_path / "new.csv")}, "by": ["z"]},
    }
    for external in (rows, with_gaps(rows, "x", "z")):
        external.to_csv(tmp_path / "new.csv", index=False)
        found.append(analyse(study, rows, [select_model, validate]))
    whole, imputed = (values(each, "performance", "external", at=2) for each in found)
    assert values(found[1], "validation", "external")["left_out"] == 0
    for name in ("oe_ratio", "auc"):
        assert imputed[name] == pytest.approx(whole[name], abs=0.025)


def test_no_subject_need_be_complete():
    rows = cohort(300)
    results = analyse(STUDY, rows.assign(x=rows.x.where(rows.index % 2 == 0), z=rows.z.where(rows.index % 2 == 1)))
    assert (values(results, "cox", "final")["n"], values(results, "cox", "complete_cases")["n"]) == (300, 0)
