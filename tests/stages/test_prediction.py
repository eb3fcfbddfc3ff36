"""Prediction studies, against tests/reference/prediction.R and in simulations."""

import numpy as np
import pandas as pd
import pytest

from r_tables import assert_matches_r, assert_same_numbers
from support import analyse, public_data, values
from survreport.results import NotEstimable
from survreport.stages.choice.association import select_model
from survreport.stages.prediction import PREDICTION
from survreport.stages.prediction.equation import CompetingForecast, Equation, for_calibration
from survreport.stats.absolute_risk.predicted import CoxBaseline

FACTOR, CONTINUOUS = {"type": "categorical"}, {"type": "continuous"}
SIZE = {**FACTOR, "levels": ["<=20", "20-50", ">50"]}
PREDICTION_RESULTS = {"performance", "calibration", "net_benefit", "risk_group", "riley", "shrinkage"}


def build(frame, variables, times, time="time", status="status", outcome=None, resamples=0, **more):
    study = {
        "type": "prediction",
        "outcome": {"time": time, "unit": "days", "status": status, "event": [1], "censored": [0], **(outcome or {})},
        "variables": variables,
        "candidates": [name for name in variables if name not in more.get("strata", ())],
        "validation": {"bootstrap": resamples},
        "times": times,
    }
    return analyse(study | more, frame, (select_model, *PREDICTION))


def breast_cancer(variables, **more):
    validation = {"bootstrap": 2, "data": {"path": "data/gbsg.csv"}}
    return build(public_data("rotterdam"), variables, [1800], "rfstime", "rfs", validation=validation, **more)


def simulated(seed, n, columns, effect=0.0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n, columns))).add_prefix("x")
    event, leaves = rng.exponential(size=n) / np.exp(effect * frame.x0), rng.exponential(2, n)
    return frame.assign(time=np.minimum(event, leaves), status=(event <= leaves) * 1), dict.fromkeys(frame, CONTINUOUS)


def test_every_measure_with_a_spline_frozen_for_external_data():
    results = breast_cancer({"age": {**CONTINUOUS, "spline": 4}, "nodes": CONTINUOUS, "size": SIZE})
    assert_matches_r(results, "prediction", "spline")


def test_strata():
    results = breast_cancer({"age": CONTINUOUS, "nodes": CONTINUOUS, "size": SIZE}, strata=["size"])
    assert_matches_r(results, "prediction", "strata")


@pytest.mark.parametrize("family", ["exponential", "weibull", "loglogistic", "lognormal"])
def test_parametric_families(family):
    assert_matches_r(breast_cancer({"age": CONTINUOUS, "nodes": CONTINUOUS}, model=family), "prediction", family)


MGUS = ({"age": CONTINUOUS, "mspike": CONTINUOUS}, [120], "ptime", "first")
MGUS_CODES = {"event": ["progression"], "competing": ["death"], "censored": ["none"]}


def test_risks_with_competing_events_combine_the_causes():
    # Times are in whole months. CSC takes a month's tied events as one jump, and we take each by itself.
    assert_matches_r(build(public_data("mgus2"), *MGUS, MGUS_CODES, resamples=3), "prediction", "causes", rel=3e-3)


def test_the_measures_with_competing_events(monkeypatch):
    """On risks that R can give exactly: those of a Fine-Gray model."""

    def from_fine_gray(equation, times):
        fit = for_calibration(equation.model.modeller).model(equation.model.terms).fit
        return CompetingForecast(1 - np.exp(-CoxBaseline(fit).cumulative_hazard(fit.predictor, None, times)))

    monkeypatch.setattr(Equation, "own_forecast", from_fine_gray)
    assert_matches_r(build(public_data("mgus2"), *MGUS, MGUS_CODES), "prediction", "competing")


def test_delayed_entry():
    frame = public_data("channing").query("ageentry >= 800")
    results = build(frame, {"gender": FACTOR}, [1000], "age", "death", {"entry": "ageentry"}, resamples=3)
    assert_matches_r(results, "prediction", "entry")


def test_weights_undo_late_entry():
    frame, variables = simulated(1, 30_000, 1, effect=1)
    frame["entry"] = np.maximum(np.random.default_rng(2).uniform(-0.5, 1, len(frame)), 0)
    everyone = values(build(frame, variables, [1]), "performance", "apparent", at="1")
    survivors = build(frame.query("entry < time"), variables, [1], outcome={"entry": "entry"})
    assert values(survivors, "performance", "apparent", at="1") == pytest.approx(everyone, abs=0.015)


def test_on_noise_the_corrected_concordance_falls_most_of_the_way_to_one_half():
    gains = []
    for seed in range(4):
        results = build(*simulated(seed, 200, 20), [1], resamples=30)
        gains.append([values(results, "performance", kind)["concordance"] - 0.5 for kind in ("apparent", "corrected")])
        assert {"overfitting", "sample_too_small"} <= {finding.check for finding in results.findings}
    apparent, corrected = np.mean(gains, axis=0)
    assert apparent > 0.08
    assert corrected < apparent / 3


def test_the_bootstrap_repeats_the_selection():
    results = build(*simulated(1, 200, 6, effect=1), [1], resamples=30, selection={"method": "backward"})
    shares = [values(results, "stability", term=f"x{i}")["share"] for i in range(6)]
    assert shares[0] == 1
    assert 0 < np.mean(shares[1:]) < 0.5


def test_resamples_without_events_are_counted():
    frame, variables = simulated(1, 40, 1)
    results = build(frame.assign(status=(frame.time.rank() == 5) * 1), variables, [1], resamples=30)
    assert 3 < values(results, "validation", "corrected")["failed"] < 20
    assert "resamples_failed" in {finding.check for finding in results.findings if finding.failed}


def test_an_empty_model_predicts_the_overall_risk():
    results = build(*simulated(3, 200, 2), [1], resamples=10, selection={"method": "backward", "alpha": 1e-6})
    assert results.saved_model.terms == ()
    assert values(results, "performance", "corrected")["concordance"] == 0.5
    assert values(results, "performance", "apparent", at="1")["oe_ratio"] == pytest.approx(1, abs=0.01)


def test_a_time_past_follow_up_is_not_estimable():
    results = build(*simulated(1, 100, 2), [1, 500], resamples=3)
    assert values(results, "performance", "corrected", at="500")["auc"] is NotEstimable.PAST_FOLLOW_UP
    assert results.saved_model.baselines[0].values[1] is None


def test_follow_up_that_is_cut_at_the_report_time_loses_nothing():
    frame, variables = simulated(1, 200, 2, effect=1)
    cut = [
        frame.assign(time=frame.time.clip(upper=end), status=frame.status * (frame.time <= 1)) for end in (1, 1 + 1e-6)
    ]
    at_the_time, just_after = (values(build(rows, variables, [1]), "performance", "apparent", at="1") for rows in cut)
    assert at_the_time == pytest.approx(just_after)


def test_a_model_that_fails_elsewhere_says_so_on_page_one(tmp_path):
    elsewhere, _ = simulated(2, 1000, 1, effect=0.3)
    elsewhere.assign(time=elsewhere.time / 2).to_csv(tmp_path / "elsewhere.csv", index=False)
    validation = {"bootstrap": 0, "data": {"path": str(tmp_path / "elsewhere.csv")}}
    results = build(*simulated(1, 1000, 1, effect=1), [0.5], validation=validation)
    assert {finding.check for finding in results.findings if finding.failed} == {"external_slope", "external_risk"}


def test_row_order_and_a_predictors_scale_change_nothing():
    frame, variables = simulated(1, 150, 2, effect=0.7)
    changed = frame[::-1].assign(x1=lambda d: 1000 * d.x1 + 50)
    results = (build(rows, variables, [1], resamples=5) for rows in (frame, changed))
    assert_same_numbers(*results, only=PREDICTION_RESULTS)


def test_external_intervals_allow_for_clusters_if_the_file_has_them(tmp_path):
    frame, variables = simulated(1, 300, 1, effect=1)
    frame["centre"] = frame.index
    copies = pd.concat([frame] * 3).assign(id=np.arange(900))

    def widths(external):
        external.to_csv(tmp_path / "external.csv", index=False)
        validation = {"bootstrap": 0, "data": {"path": str(tmp_path / "external.csv"), "id": "id"}}
        results = build(frame, variables, [1], cluster="centre", validation=validation, settings={"ties": "breslow"})
        found = values(results, "performance", "external") | values(results, "performance", "external", at="1")
        names = ("concordance", "calibration_slope", "oe_ratio")
        return np.array([found[f"{name}_upper"] - found[f"{name}_lower"] for name in names])

    once = widths(copies[:300])
    assert widths(copies) == pytest.approx(once)
    assert widths(copies.drop(columns="centre")) == pytest.approx(once / np.sqrt(3), rel=0.15)
