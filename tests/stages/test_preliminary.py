"""The preliminary investigations, against tests/reference/curves.R and on awkward data."""

import numpy as np
import pandas as pd
import pytest

from r_tables import assert_matches_r, assert_same_numbers, split_rows
from support import analyse, public_data, values
from survreport.results import NotEstimable
from survreport.stages.preliminary import PRELIMINARY

FACTOR, CONTINUOUS = {"type": "categorical"}, {"type": "continuous"}


def outcome(time="time", status="status", **more):
    return {"time": time, "unit": "days", "status": status, "event": [1], "censored": [0], **more}


def trial(arm="arm", levels=("A", "B"), **more):
    variables = {arm: {**FACTOR, "levels": list(levels)}}
    return {"type": "rct", "outcome": outcome(), "variables": variables, "treatment": arm, **more}


def veteran(interval):
    cells = {**FACTOR, "levels": ["squamous", "smallcell", "adeno", "large"]}
    return {
        "type": "exposure-effect",
        "outcome": outcome(),
        "variables": {"celltype": cells, "trt": FACTOR, "prior": FACTOR, "karno": CONTINUOUS},
        "exposure": "celltype",
        "confounders": ["trt", "karno"],
        "times": [30, 100],
        "settings": {"km_interval": interval, "confidence": 0.9, "rmst_time": 150},
    }


def mgus(time="ptime", entry=None, **more):
    codes = {"event": ["progression"], "competing": ["death"], "censored": ["none"]}
    return {
        "type": "exposure-effect",
        "outcome": outcome(time, "first", **codes, **({"entry": entry} if entry else {})),
        "variables": {"sex": {**FACTOR, "levels": ["F", "M"]}, "hgb": CONTINUOUS},
        "exposure": "sex",
        "confounders": ["hgb"],
        "times": [60, 240],
        **more,
    }


def investigate(study, frame):
    return analyse(study, frame, PRELIMINARY)


@pytest.mark.parametrize("interval", ["log-log", "plain"])
def test_each_kind_of_interval(interval):
    assert_matches_r(investigate(veteran(interval), public_data("veteran")), "curves", interval)


def test_log_intervals_tests_and_restricted_means():
    frame = public_data("veteran").assign(site=lambda d: d.trt * 100 + d.prior)
    study = veteran("log") | {"strata": ["site"]}
    study["variables"]["site"] = FACTOR
    assert_matches_r(investigate(study, frame), "curves", "log")


def test_delayed_entry():
    study = trial("gender", [1, 2], outcome=outcome("age", "death", entry="ageentry"), times=[900, 1050])
    assert_matches_r(investigate(study, public_data("channing").query("ageentry >= 800")), "curves", "entry")


def test_a_curve_that_an_early_risk_set_empties_reaches_page_one():
    study = trial("gender", [1, 2], outcome=outcome("age", "death", entry="ageentry"))
    [finding] = investigate(study, public_data("channing")).findings
    assert (finding.check, finding.evidence.level, finding.failed) == ("curve_ends_early", "1", True)


def test_clusters_that_span_the_arms():
    study = trial("trt", [0, 1], outcome=outcome("futime"), cluster="id", times=[12, 48], settings={"rmst_time": 48})
    results = investigate(study, public_data("retinopathy"))
    assert_matches_r(results, "curves", "cluster")
    assert [key.model for key in results.by_key if key.analysis == "group_test"] == ["robust_score"]


def test_competing_events_never_give_one_minus_kaplan_meier():
    results = investigate(mgus(settings={"rmst_time": 240}), public_data("mgus2"))
    assert_matches_r(results, "curves", "competing")
    assert not {"km", "km_difference", "rmst"} & {key.analysis for key in results.by_key}
    assert {panel.y for panel in results.figures["curves"].panels} == {"incidence"}


def test_competing_events_with_entry_or_clusters():
    frame = public_data("mgus2").assign(entry=lambda d: 12 * d.age, exit=lambda d: d.entry + d.ptime)
    assert_matches_r(investigate(mgus("exit", "entry", times=[800, 1000]), frame), "curves", "competing-entry")
    assert_matches_r(investigate(mgus(cluster="dxyr"), frame), "curves", "competing-cluster")


def test_recurrent_events_give_a_mean_count():
    frame = public_data("kidney").assign(stop=lambda d: d.groupby("id").time.cumsum(), start=lambda d: d.stop - d.time)
    study = trial("sex", [1, 2], outcome=outcome("stop", entry="start", recurrent=True), times=[100, 400])
    results = investigate(study | {"data": {"path": "unused.csv", "id": "id"}}, frame)
    assert_matches_r(results, "curves", "recurrent")
    assert values(results, "summary")["n"] == 38
    assert "km" not in {key.analysis for key in results.by_key}


@pytest.mark.parametrize("competing", [False, True])
def test_splitting_rows_in_time_changes_nothing(competing):
    frame = public_data("mgus2").head(400).assign(start=0.0)
    study = mgus(entry="start", data={"path": "unused.csv", "id": "id"})
    if not competing:
        study["outcome"] = outcome("ptime", "first", entry="start", event=["progression", "death"], censored=["none"])
    whole, split = (investigate(study, rows) for rows in (frame, split_rows(frame, "ptime", "first", "none")))
    assert_same_numbers(whole, split, apart_from={"sample"})


def two_arms(time_a, time_b, status=1):
    arms = ["A"] * len(time_a) + ["B"] * len(time_b)
    return pd.DataFrame({"arm": arms, "time": np.concatenate([time_a, time_b]), "status": status})


def test_counts_under_the_axis_add_up():
    results = investigate(trial(), two_arms([1, 2, 4, 4], [2, 3, 8], [1, 0, 1, 0, 1, 1, 0]))
    assert values(results, "at_risk", at="4") == {"n_risk": 3, "censored": 1, "events": 3}
    assert {sum(found.values()) for key, found in results.by_key.items() if key[:3] == ("at_risk", "", "")} == {7}


def test_a_trial_without_events_says_so():
    results = investigate(trial(), two_arms([1, 2], [3, 4], status=0))
    assert {finding.check for finding in results.findings} == {"no_events"}
    assert values(results, "group_test", "logrank", "arm")["p"] is NotEstimable.NO_EVENTS


@pytest.mark.parametrize(("shape", "scale", "verdict"), [(1, 1.6, "parallel"), (2.2, 1, "crossing")])
def test_log_log_verdict(shape, scale, verdict):
    rng = np.random.default_rng(1)
    results = investigate(trial(), two_arms(rng.exponential(size=300), scale * rng.weibull(shape, 300)))
    assert [decision.outcome for decision in results.decisions] == [verdict]


def test_baseline_table_agrees_with_pandas():
    frame = public_data("lung").assign(status=lambda d: d.status - 1).rename(columns={"wt.loss": "loss"})
    study = trial("sex", [1, 2], covariates=["loss"])
    study["variables"]["loss"] = CONTINUOUS
    results, by_sex = investigate(study, frame), frame.groupby("sex").loss
    women = values(results, "baseline", term="loss", at="sex=2")
    assert (women["n"], women["q75"], women["sd"]) == pytest.approx(
        by_sex.describe().loc[2, ["count", "75%", "std"]].tolist()
    )
    smd = abs(by_sex.mean().diff()[2]) / np.sqrt(by_sex.var().mean())
    assert values(results, "baseline", term="loss")["smd"] == pytest.approx(smd)
    assert values(results, "missing", term="loss")["missing"] == frame.loss.isna().sum()


def test_candidates_get_quartile_groups_and_correlations():
    frame = public_data("veteran").assign(twin=lambda d: -d.karno - d.age / 10, same=1)
    variables = dict.fromkeys(("karno", "twin", "same"), CONTINUOUS)
    study = {"type": "association", "outcome": outcome(), "variables": variables, "candidates": list(variables)}
    results = investigate(study, frame)
    assert values(results, "quartile_group", term="karno", level="q2") == {"from": 40, "to": 60}
    assert values(results, "summary", term="karno", level="q2")["n"] == frame.karno.between(40, 60, "right").sum()
    assert values(results, "correlation", term="karno:twin")["strength"] == pytest.approx(frame.karno.corr(frame.twin))
    found = {finding.check: finding.terms for finding in results.findings}
    assert found == {"constant_variable": ("same",), "correlated_candidates": ("karno", "twin")}


def test_figures_do_not_grow_with_the_data():
    rng = np.random.default_rng(1)
    results = investigate(trial(), two_arms(rng.exponential(size=20_000), rng.exponential(size=20_000)))
    drawn = [series for figure in results.figures.values() for panel in figure.panels for series in panel.series]
    assert max(len(series.x) for series in drawn) <= 400
    curve = results.figures["curves"].panels[0].series[0]
    assert curve.y == pytest.approx(np.exp(-np.array(curve.x)), abs=0.01)
