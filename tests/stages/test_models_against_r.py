import numpy as np
import pytest

from r_tables import assert_matches_r
from support import analyse, public_data, r_answers, values
from survreport.results import NotEstimable
from survreport.stats.balance.propensity import match
from survreport.stats.imputation.pooling import pool
from survreport.stats.inference import Estimate

CONTINUOUS = {"type": "continuous"}
NO_SELECTION = {"type": "association", "selection": {"method": "full"}}
# R's general optimisers stop sooner than its Newton fits, and take their variances by differences.
OPTIMISER = 2e-3


def factor(*levels):
    return {"type": "categorical", "levels": list(levels)}


def outcome(time, status, event=1, censored=0, **more):
    return {"time": time, "unit": "days", "status": status, "event": [event], "censored": [censored], **more}


def trial(**settings):
    study = {
        "type": "rct",
        "outcome": outcome("time", "status"),
        "variables": {
            "karno": CONTINUOUS | {"cut": [60]},
            "prior": factor(0, 10),
            "age": CONTINUOUS,
            "trt": factor(1, 2),
        },
        "treatment": "karno",
        "strata": ["prior"],
        "covariates": ["age"],
        "subgroups": ["trt"],
        "settings": settings,
    }
    return analyse(study, public_data("veteran"))


def test_a_stratified_trial_with_its_remedies_and_parametric_fits():
    assert_matches_r(trial(), "models", "trial")


@pytest.mark.parametrize("transform", ["km", "rank", "log", "identity"])
def test_each_transform_of_time(transform):
    assert_matches_r(trial(ph_transform=transform), "models", f"trial-{transform}")


def test_curved_forms_interactions_and_trends():
    variables = {
        "age": CONTINUOUS | {"spline": 4},
        "nodes": CONTINUOUS | {"degree": 2},
        "size": {"type": "ordinal", "levels": ["<=20", "20-50", ">50"]},
        "grade": factor(2, 3),
        "year": CONTINUOUS,
    }
    study = {"outcome": outcome("dtime", "death"), "variables": variables, "candidates": list(variables)}
    results = analyse(NO_SELECTION | study | {"interactions": ["size:grade"]}, public_data("rotterdam")[2:2700:3])
    assert_matches_r(results, "models", "shapes")


def test_every_model_compares_a_curve_at_the_final_models_quartiles():
    variables = {"age": CONTINUOUS | {"degree": 2}, "pgr": CONTINUOUS}
    data = public_data("rotterdam")[::4]
    data = data.assign(pgr=data.pid.where(data.age < 65) % 2)
    study = {"outcome": outcome("dtime", "death"), "variables": variables, "candidates": ["pgr"], "forced": ["age"]}
    more = {"frailty": "year", "selection": {"alpha": 0.001, "bootstrap": 0}}
    results = analyse({"type": "association"} | study | more, data)
    ages = data.age[data.pgr.notna()]
    median, upper = ages.quantile([0.5, 0.75]) - ages.mean()
    for analysis, model in (("cox", "all_rows"), ("frailty", "gamma")):
        linear, quadratic = (
            values(results, analysis, model, "age", power)["coef"] for power in ("linear", "quadratic")
        )
        by_hand = linear * (upper - median) + quadratic * (upper**2 - median**2)
        assert values(results, f"{analysis}_typical", model, "age", "q75")["coef"] == pytest.approx(by_hand)


def rotterdam_exposure(exposure, confounders, **more):
    variables = {exposure: factor(0, 1)} | dict.fromkeys([*confounders, *more.get("mediators", [])], CONTINUOUS)
    study = {"type": "exposure-effect", "outcome": outcome("dtime", "death"), "variables": variables, "times": [1826]}
    roles = {"exposure": exposure, "confounders": confounders, "selection": {"bootstrap": 0}}
    return analyse(study | roles | more, public_data("rotterdam"))


def test_an_exposure_with_a_modifier_and_a_mediator():
    results = rotterdam_exposure("chemo", ["age", "nodes"], modifiers=["nodes"], mediators=["hormon"])
    assert_matches_r(results, "models", "exposure")


def test_propensity_scores():
    results = rotterdam_exposure(
        "hormon", ["age", "nodes", "pgr"], modifiers=[], propensity=["stratification", "weighting", "matching"]
    )
    assert_matches_r(results, "models", "propensity")
    assert (
        values(results, "balance", "matching")["largest_smd"] < values(results, "balance", "before")["largest_smd"] / 3
    )


def test_matching_makes_the_pairs_of_matchit():
    answers = r_answers("matching")
    logit = np.array(answers["logit"])
    pairs = match(logit, np.array(answers["exposed"]) == 1, 0.2 * logit.std(ddof=1), np.zeros(len(logit)))
    assert sorted(np.column_stack(pairs).tolist()) == answers["pairs"]


def heart(**more):
    study = {
        "data": {"path": "data/heart.csv", "id": "id"},
        "outcome": outcome("stop", "event", entry="start"),
        "variables": {"age": CONTINUOUS, "transplant": factor(0, 1), "surgery": factor(0, 1)},
        "candidates": ["age", "transplant"],
        "times": [50, 400],
    }
    return analyse(NO_SELECTION | study | more)


def test_predicted_curves_with_entry_times_and_strata():
    results = heart(strata=["surgery"], patterns={"one": {"age": 3, "transplant": 1, "surgery": 0}})
    assert_matches_r(results, "models", "entry")


def test_parametric_fits_with_entry_times():
    assert_matches_r(heart(), "models", "entry-parametric", rel=OPTIMISER)


def lung(**more):
    variables = {"sex": factor(1, 2), "age": CONTINUOUS, "ph.ecog": CONTINUOUS}
    study = {"type": "association", "outcome": outcome("time", "status", 2, 1), "variables": variables, "times": [365]}
    roles = {"candidates": list(variables), "selection": {"method": "backward", "alpha": 0.01, "bootstrap": 4}}
    return analyse(study | roles | more, public_data("lung").dropna(subset=["inst", "ph.ecog"]))


@pytest.mark.parametrize("family", ["weibull", "lognormal", "loglogistic", "exponential"])
def test_a_parametric_strategy(family):
    results = lung(model=family, patterns={"one": {"sex": 2, "ph.ecog": 1, "age": 60}})
    assert_matches_r(results, "models", family)


def test_a_parametric_strategy_with_clusters():
    assert_matches_r(lung(model="weibull", cluster="inst"), "models", "weibull-cluster")


def test_the_generalised_gamma_and_weibull_hazard_ratios():
    assert_matches_r(lung(settings={"generalised_gamma": True}), "models", "gamma", rel=OPTIMISER)


def test_frailty():
    variables = {"age": CONTINUOUS, "sex": factor(1, 2)}
    study = {
        "outcome": outcome("time", "status"),
        "variables": variables,
        "candidates": list(variables),
        "frailty": "id",
    }
    assert_matches_r(analyse(NO_SELECTION | study, public_data("kidney")), "models", "frailty", rel=OPTIMISER)


MGUS = {"variables": {"sex": factor("F", "M"), "age": CONTINUOUS}, "times": [120]}


def test_competing_risks_and_their_absolute_risks():
    study = {
        "type": "exposure-effect",
        "outcome": outcome("ptime", "first", "progression", "none", competing=["death"]),
        "exposure": "sex",
        "confounders": ["age"],
        "forced": ["age"],
        "modifiers": [],
        "selection": {"bootstrap": 0},
        "patterns": {"one": {"sex": "M", "age": 70}},
    }
    results = analyse(MGUS | study, public_data("mgus2"))
    assert_matches_r(results, "models", "competing")
    # With several censoring curves crr's errors differ slightly; tests/stats holds ours to the jackknife.
    assert_matches_r(results, "models", "censoring-groups", rel=3e-3)
    # Times are in whole months. CSC takes a month's tied events as one jump, and we take each by itself.
    assert_matches_r(results, "models", "causes", rel=3e-3)


def test_fine_gray_with_late_entry_and_strata():
    frame = public_data("mgus2")[:400].assign(stop=lambda d: d.ptime + d.id / 1000)
    frame["start"] = (frame.id % 3 == 0) * frame.stop / 3.1
    ends = outcome("stop", "first", "progression", "none", competing=["death"], entry="start")
    study = MGUS | NO_SELECTION | {"outcome": ends, "candidates": ["age"], "strata": ["sex"]}
    assert_matches_r(analyse(study, frame), "models", "competing-entry")


def test_firths_estimate_beside_a_covariate():
    frame = public_data("gehan").assign(cens=lambda d: d.cens * (d.treat == "control"))
    variables = {"treat": factor("control", "6-MP"), "pair": CONTINUOUS}
    roles = {"type": "rct", "treatment": "treat", "covariates": ["pair"]}
    results = analyse(roles | {"outcome": outcome("time", "cens"), "variables": variables}, frame)
    assert values(results, "cox", "adjusted", "treat", "6-MP")["hr"] is NotEstimable.INFINITE
    assert_matches_r(results, "models", "firth", rel=1e-5)


def test_rubins_rules():
    pooled = pool([Estimate(0.2, 0.1), Estimate(0.35, 0.12), Estimate(0.27, 0.11), Estimate(0.4, 0.09)])
    found = {"qbar": pooled.value, "t": pooled.se**2, "df": pooled.df, "fmi": pooled.missing_information}
    assert found == pytest.approx(r_answers("pooling"))


def test_recurrent_events_are_predicted_as_counts():
    study = {
        "type": "exposure-effect",
        "data": {"path": "data/cgd.csv", "id": "id"},
        "outcome": outcome("tstop", "status", entry="tstart", recurrent=True),
        "variables": {"treat": factor("placebo", "rIFN-g"), "age": CONTINUOUS},
        "patterns": {"Young": {"treat": "placebo", "age": 5}},
        "times": [300],
    }
    roles = {"exposure": "treat", "forced": ["age"], "modifiers": [], "selection": {"bootstrap": 0}}
    assert_matches_r(analyse(study | roles), "models", "counts")
