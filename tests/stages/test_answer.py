"""What the answer claims, which checks qualify it, and what neither depends on."""

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import stats

from support import EXAMPLES, analyse, public_data, values

OUTCOME = {"label": "Death", "time": "time", "unit": "years", "status": "status", "event": [1], "censored": [0]}
FACTOR, NUMBER = {"type": "categorical"}, {"type": "continuous"}
TRIAL = {"type": "rct", "outcome": OUTCOME, "variables": {"a": FACTOR | {"levels": [0, 1]}}, "treatment": "a"}


def followed(log_ratio, seed=1, **columns):
    draws = np.random.default_rng(seed)
    time, end = draws.exponential(3 / np.exp(log_ratio)), draws.uniform(3, 6, len(log_ratio))
    return pd.DataFrame({"time": np.minimum(time, end), "status": (time < end).astype(int), **columns})


def exposure(names, **keys):
    variables = TRIAL["variables"] | dict.fromkeys(names, NUMBER)
    roles = {"exposure": "a", "confounders": names, "modifiers": [], "selection": {"bootstrap": 0}}
    return {"type": "exposure-effect", "outcome": OUTCOME, "variables": variables} | roles | keys


@pytest.fixture(scope="module")
def weakly_confounded():
    draws = np.random.default_rng(3)
    x = draws.normal(size=(5, 2000))
    exposed = (draws.logistic(size=2000) < 0.25 * x.sum(axis=0)).astype(int)
    return followed(0.22 * x.sum(axis=0), a=exposed, **{f"x{i}": column for i, column in enumerate(x)})


WEAK = [f"x{i}" for i in range(5)]


def test_weak_confounders_are_restored_until_the_interval_is_the_full_models(weakly_confounded):
    results = analyse(exposure(WEAK), weakly_confounded)
    assert not any(values(results, "confounding", "one_at_a_time", name)["confounder"] for name in WEAK)
    crude, full = (values(results, "effect", model, "a", "1") for model in ("crude", "full"))
    by_hand = max(abs(np.log(crude[side] / full[side])) for side in ("lower", "upper")) / full["se"]
    assert values(results, "confounding", "together")["gap"] == pytest.approx(by_hand)
    lead = values(results, "answer", "", "a", "1")
    assert max(abs(np.log(lead[side] / full[side])) for side in ("lower", "upper")) <= 0.2 * full["se"]
    assert crude["lower"] > 1
    assert lead["claim"] == 0


def test_the_method_full_keeps_every_confounder_and_adds_no_interaction(weakly_confounded):
    study = exposure(WEAK, selection={"method": "full"}, modifiers=["x0"], settings={"alpha": 0.999})
    results = analyse(study, weakly_confounded)
    assert results.models["final"].terms == ("a", *WEAK)
    assert results.answer.modifiers == ("x0",)


@pytest.mark.parametrize("change", ["order", "unit", "scale"])
def test_the_answer_depends_on_no_order_unit_or_scale(weakly_confounded, change):
    frame = weakly_confounded[:500]
    other, study = {
        "order": (frame.sample(frac=1, random_state=1), exposure(WEAK, times=[2])),
        "unit": (frame.assign(time=12 * frame.time), exposure(WEAK, times=[24], outcome=OUTCOME | {"unit": "months"})),
        "scale": (frame.assign(x0=1000 * frame.x0 + 7), exposure(WEAK, times=[2])),
    }[change]
    one, two = analyse(exposure(WEAK, times=[2]), frame), analyse(study, other)
    assert values(two, "answer", "", "a", "1") == pytest.approx(values(one, "answer", "", "a", "1"))
    assert (two.answer.failed_checks, two.answer.adjusted_for) == (one.answer.failed_checks, one.answer.adjusted_for)


def test_each_arm_is_tested_on_its_own_and_the_first_arms_rows_under_holm():
    arm = np.arange(450) % 3
    frame = followed(np.array([0, -0.1, -0.6])[arm], a=arm)
    results = analyse(TRIAL | {"variables": {"a": FACTOR | {"levels": [0, 1, 2]}}}, frame)

    def by_scipy(code):
        arms = (frame[frame.a == each] for each in (code, 0))
        return stats.logrank(*(stats.CensoredData.right_censored(rows.time, rows.status == 0) for rows in arms))

    weak, strong = (values(results, "answer", "", "a", code) for code in "12")
    assert (weak["z"], strong["z"]) == pytest.approx((by_scipy(1).statistic, by_scipy(2).statistic))
    assert (weak["p_adjusted"], strong["p_adjusted"]) == pytest.approx((by_scipy(1).pvalue, 2 * by_scipy(2).pvalue))
    assert (weak["claim"], strong["claim"]) == (0, -1)


def test_a_cut_exposure_with_a_tiny_reference_group_leads_with_its_overall_test():
    dose = np.append(np.full(6, -1.0), np.arange(600) % 3)
    study = exposure([], variables={"a": NUMBER | {"cut": [0, 1, 2]}})
    results = analyse(study, followed(0.4 * np.where(dose < 0, 1, dose), a=dose))
    assert values(results, "answer", "", "a")["p"] < 1e-5
    assert results.answer.associated == ("a",)
    assert not any(lead.claim for lead in results.answer.leads)


def test_the_final_models_trend_is_adjusted():
    age = np.random.default_rng(1).normal(size=900)
    grade = np.digitize(age + np.random.default_rng(2).normal(size=900), [-0.6, 0.6])
    study = exposure(["age"], variables={"a": {"type": "ordinal", "levels": [0, 1, 2]}, "age": NUMBER})
    results = analyse(study, followed(0.7 * age, seed=5, a=grade, age=age))
    assert values(results, "trend", "", "a", "linear")["p"] < 1e-6
    # Of three levels, the linear contrast is the last less the first, over √2.
    highest = values(results, "cox", "final", "a", "2")
    assert values(results, "trend", "final", "a", "linear")["coef"] == pytest.approx(highest["coef"] / np.sqrt(2))


def test_few_clusters_widen_the_lead_by_students_t():
    row = np.arange(400)
    results = analyse(TRIAL | {"cluster": "ward"}, followed(np.zeros(400), a=row % 2, ward=row % 12))
    fit = values(results, "cox", "final", "a", "1")
    margin = stats.t.ppf(0.975, 10) * fit["se"] * np.sqrt(12 / 10)
    assert values(results, "answer", "", "a", "1")["upper"] == pytest.approx(np.exp(fit["coef"] + margin))


def test_a_confounder_of_whole_clusters_uses_a_degree_of_freedom():
    row, variables = np.arange(400), TRIAL["variables"] | {"beds": {"type": "continuous"}}
    keys = {"type": "exposure-effect", "exposure": "a", "confounders": ["beds"], "selection": {"method": "full"}}
    study = {"outcome": TRIAL["outcome"], "variables": variables, "cluster": "ward", **keys}
    results = analyse(study, followed(np.zeros(400), a=row % 2, ward=row % 12, beds=row % 12))
    fit = values(results, "cox", "final", "a", "1")
    margin = stats.t.ppf(0.975, 9) * fit["se"] * np.sqrt(12 / 9)
    assert values(results, "answer", "", "a", "1")["upper"] == pytest.approx(np.exp(fit["coef"] + margin))


def test_clusters_that_are_unevenly_allocated_are_worth_fewer():
    row = np.arange(400)
    results = analyse(TRIAL | {"cluster": "ward"}, followed(np.zeros(400), a=1 * (row % 40 < 8), ward=row % 40))
    # 8 wards have (x − x̄)² = 0.64 and 32 have 0.04, so K = 6.4² / 3.328 = 12.3.
    fit = values(results, "cox", "final", "a", "1")
    margin = stats.t.ppf(0.975, 10) * fit["se"] * np.sqrt(12 / 10)
    assert values(results, "answer", "", "a", "1")["upper"] == pytest.approx(np.exp(fit["coef"] + margin))


@pytest.mark.parametrize("key", ["cluster", "frailty"])
@pytest.mark.parametrize("with_id", [True, False])
def test_repeated_events_never_enter_a_kaplan_meier_curve(key, with_id):
    study = yaml.safe_load((EXAMPLES / "recurrent.yaml").read_text("utf-8"))
    declared = analyse(study)
    study["outcome"]["recurrent"] = False
    study[key] = study["data"]["id"] if with_id else study["data"].pop("id")
    found = analyse(study)
    assert "km" not in {each.analysis for each in found.by_key}
    counts = [{k: v["mean_count"] for k, v in each.by_key.items() if "mean_count" in v} for each in (found, declared)]
    assert counts[0] == pytest.approx(counts[1])
    assert len(counts[0]) > 2


def failed(study, frame):
    return analyse(study, frame).answer.failed_checks


@pytest.mark.parametrize(("code", "count"), [(9999, 1), (-999, 1), (999, 30)])
def test_stray_codes_fail_a_check_by_name_even_if_their_variable_is_dropped(code, count):
    row = np.arange(400)
    frame = followed(np.zeros(400), a=row % 2, age=np.where(row < count, code, 40 + row % 37))
    results = analyse(exposure(["age"]), frame)
    assert "extreme_value" in results.answer.failed_checks
    assert values(results, "extreme_value", "", "age")["subjects"] == count


def test_a_skewed_measurement_is_no_extreme_value():
    pbc = (
        public_data("pbc")
        .dropna(subset="trt")
        .assign(a=lambda rows: rows.trt - 1, status=lambda rows: rows.status // 2)
    )
    assert "extreme_value" not in failed(exposure(["bili", "copper", "chol", "trig"]), pbc)


def test_a_candidate_that_cannot_be_tested_fails_a_check():
    row = np.arange(300)
    frame = followed(0.1 * (row % 9), age=row % 9, months=12 * (row % 9))
    variables, roles = (
        {"age": NUMBER, "months": NUMBER},
        {"candidates": ["age", "months"], "selection": {"bootstrap": 0}},
    )
    assert "untested_term" in failed({"type": "association", "outcome": OUTCOME, "variables": variables} | roles, frame)


@pytest.mark.parametrize("column", ["time", "status", "a", "site"])
def test_one_randomised_subject_who_is_missing_fails_a_check(column):
    row = np.arange(300)
    frame = followed(np.zeros(300), a=row % 2, site=row % 3).astype(float)
    study = TRIAL | {"variables": TRIAL["variables"] | {"site": FACTOR}, "strata": ["site"]}
    assert failed(study, frame) == ()
    frame.loc[0, column] = np.nan
    assert failed(study, frame) == ("randomised_missing",)


def test_many_events_at_time_zero_fail_a_check():
    frame = followed(np.zeros(300), a=np.arange(300) % 2)
    frame.loc[:19, ["time", "status"]] = 0, 1
    assert "events_at_zero" in failed(TRIAL, frame)


def test_in_a_large_study_a_slight_departure_is_significant_but_does_not_fail():
    arm = np.arange(40_000) % 2
    frame = followed(np.zeros(len(arm)), a=arm)
    frame["time"] **= np.where(arm, 1.05, 1)
    results = analyse(TRIAL, frame)
    assert values(results, "ph_test", "final", "a")["p"] < 0.001
    assert "proportional_hazards" not in results.answer.failed_checks
    assert values(results, "time_split", "final", "a", "1", "late")
