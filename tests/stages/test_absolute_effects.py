"""Absolute effects under each feature of a design, in studies whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, ndtr

from support import analyse, values
from survreport.results import NotEstimable
from survreport.stages.choice.exposure import choose_confounders
from survreport.stages.choice.trial import primary_model
from survreport.stages.final_model.standardised import standardised_curves
from survreport.stages.final_model.trial_risks import trial_risks
from survreport.stages.further.competing import competing_models
from survreport.stages.further.propensity import propensity_scores
from survreport.stages.preliminary.by_group import survival_by_group

FACTOR = {"type": "categorical", "levels": [0, 1]}
OUTCOME = {"time": "time", "unit": "years", "status": "status", "event": [1], "censored": [0]}
TRIAL = {"type": "rct", "treatment": "a", "variables": {"a": FACTOR, "site": FACTOR}, "times": [2], "outcome": OUTCOME}
EXPOSURE = {
    "type": "exposure-effect",
    "exposure": "a",
    "confounders": ["x"],
    "modifiers": [],
    "selection": {"method": "full", "bootstrap": 0},
    "variables": {"a": FACTOR, "site": FACTOR, "x": {"type": "continuous"}},
    "times": [2],
    "outcome": OUTCOME,
    "settings": {"rmst_time": 2},
}
OF_TRIAL, OF_EXPOSURE = (primary_model, trial_risks), (choose_confounders, standardised_curves)


def world(rng, n, features, observed=True):
    """The exposure does nothing. Sites, if any, differ in exposure and hazard; clusters are exposed whole."""
    site = rng.integers(2, size=n)
    shift = (site - 0.5) * ("strata" in features)
    x, group, luck = rng.normal(size=n), np.arange(n) % 20, rng.normal(size=n)
    a = (rng.random(n) < expit(0.6 * x * observed + 2 * shift)).astype(int)
    if "clusters" in features:
        a, luck = group % 2, 0.9 * luck + np.sqrt(0.19) * rng.normal(size=20)[group]
    rate, other_rate = 0.25 * np.exp(0.7 * x + 1.2 * shift), 0.3 * ("competing" in features)
    first = -np.log(ndtr(luck)) / rate
    other = rng.exponential(1 / other_rate, n) if other_rate else np.inf
    end = np.minimum(rng.uniform(3, 6, n), rng.exponential(20 - 16 * a))
    time = np.minimum(np.minimum(first, other), end)
    frame = pd.DataFrame({"a": a, "x": x, "site": site, "group": group, "time": time})
    frame["status"] = np.select([time == first, time == end], [1, 0], 2)
    frame["truth"] = rate / (rate + other_rate) * -np.expm1(-2 * (rate + other_rate))
    frame["entry"] = np.maximum(rng.uniform(-1, 2, n), 0) * ("entry" in features)
    return frame


def study_of(base, features):
    outcome = OUTCOME | ({"competing": [2]} if "competing" in features else {})
    outcome |= {"entry": "entry"} if "entry" in features else {}
    keys = {"strata": ["site"]} if "strata" in features else {}
    return base | keys | {"outcome": outcome} | ({"cluster": "group"} if "clusters" in features else {})


def draws(base, features, n, runs):
    """For each run: the unexposed's risk with its limits, and the limits of the differences in risk and in mean."""
    rng, observed, found = np.random.default_rng(7), base is EXPOSURE, []
    source = (
        "separate" if observed else "weighted" if "strata" in features and "clusters" not in features else "observed"
    )
    for _ in range(runs):
        frame = world(rng, n, features, observed).query("entry < time")
        study = study_of(base, features) | {"settings": {"rmst_time": 2}}
        results = analyse(study, frame, OF_EXPOSURE if observed else OF_TRIAL)
        risk = values(results, "absolute_risk", source, "a", "0", "2")
        gaps = [values(results, name, source, "a", "1", "2") for name in ("absolute_risk", "absolute_mean")]
        found.append(
            [[risk["lower"], risk["upper"]], *([gap["difference_lower"], gap["difference_upper"]] for gap in gaps)]
        )
    return np.array(found), np.array([world(rng, 400_000, features).truth.mean(), 0, 0])


DESIGNS = ["strata", "entry", "competing", "strata entry competing"]


@pytest.mark.parametrize("features", DESIGNS)
@pytest.mark.parametrize("base", [TRIAL, EXPOSURE], ids=["trial", "exposure"])
def test_a_large_study_finds_the_truth(base, features):
    [limits], truth = draws(base, features, 30_000, 1)
    # Within one whole width of the interval, which is four standard errors.
    assert (np.abs(limits.mean(axis=1) - truth) < np.ptp(limits, axis=1)).all()
    assert np.ptp(limits[0]) < 0.03


@pytest.mark.slow
@pytest.mark.parametrize("features", [*DESIGNS, "clusters", "clusters strata entry competing"])
@pytest.mark.parametrize("base", [TRIAL, EXPOSURE], ids=["trial", "exposure"])
def test_intervals_cover_the_truth(base, features):
    limits, truth = draws(base, features, 800, 200)
    missed = np.mean((limits[:, :, 0] > truth) | (limits[:, :, 1] < truth), axis=0)
    widths = np.ptp(limits, axis=2).mean(axis=0) / (2 * 1.96 * limits.mean(axis=2).std(axis=0))
    print(features, missed, widths)
    assert (missed < 0.05 + 3 * np.sqrt(0.05 * 0.95 / 200)).all()
    assert (widths < 1.3).all()


def test_a_balanced_trial_gives_its_own_curves():
    frame = world(np.random.default_rng(1), 300, "", observed=False)
    results = analyse(TRIAL | {"strata": ["site"]}, frame, (survival_by_group, *OF_TRIAL))
    risk, curve = values(results, "absolute_risk", "observed", "a", "1", "2"), values(results, "km", "", "a", "1", "2")
    gap = values(results, "km_difference", "", "a", "1", "2")
    assert [risk["risk"], risk["lower"]] == pytest.approx([1 - curve["survival"], 1 - curve["upper"]])
    assert risk["difference_lower"] == pytest.approx(-gap["difference_upper"])


def test_what_cannot_be_known_is_not_estimable():
    frame = pd.DataFrame({"a": [0] * 6 + [1] * 6, "time": [*np.arange(1, 7) / 4, *np.arange(1, 7) / 2], "site": 0})
    frame["status"] = [1] * 6 + [1, 0] * 3
    study = TRIAL | {"variables": {"a": FACTOR}, "settings": {"rmst_time": 4}}
    results = analyse(study, frame, (survival_by_group, *OF_TRIAL))
    for key in (("km_difference", ""), ("absolute_risk", "observed")):
        gap = values(results, *key, "a", "1", "2")
        assert abs(gap["difference"]) == pytest.approx(5 / 6 * 3 / 4)
        assert gap["difference_lower"] is gap["p"] is NotEstimable.CURVE_AT_ZERO
    for key in (("rmst", ""), ("absolute_mean", "observed")):
        assert values(results, *key, "a", "0", "4")["rmst"] == pytest.approx(3.5 / 4)
        mean = values(results, *key, "a", "1", "4")
        assert mean["rmst"] is mean["difference"] is NotEstimable.PAST_FOLLOW_UP


def test_the_final_model_serves_where_a_level_lacks_the_follow_up():
    frame = world(np.random.default_rng(2), 400, "")
    short = (frame.a == 1) & (frame.time > 1.5)
    frame.loc[short, ["time", "status"]] = 1.5, 0
    results = analyse(EXPOSURE, frame, OF_EXPOSURE)
    for name, statistic in (("standardised", "survival"), ("standardised_rmst", "rmst")):
        assert values(results, name, "separate", "a", "1", "2")[statistic] is NotEstimable.PAST_FOLLOW_UP
        assert values(results, name, "final", "a", "1", "2")[statistic] > 0


def test_two_codes_with_one_label_are_one_cause():
    frame = world(np.random.default_rng(3), 300, "competing")
    split = frame.assign(status=frame.status.where((frame.status < 2) | (frame.site == 0), 3))
    stages = (survival_by_group, *OF_EXPOSURE, competing_models)
    one = analyse(EXPOSURE | {"outcome": OUTCOME | {"competing": [2], "labels": {2: "Other"}}}, frame, stages)
    labels = {"competing": [2, 3], "labels": {2: "Other", 3: "Other"}}
    two = analyse(EXPOSURE | {"outcome": OUTCOME | labels}, split, stages)
    assert two.description.causes == one.description.causes
    assert values(two, "cause_specific", "Other", "x") == pytest.approx(values(one, "cause_specific", "Other", "x"))


def test_propensity_scores_allow_for_the_strata():
    frame = world(np.random.default_rng(4), 20_000, "strata")
    frame["x"] += 2 * frame.site
    methods = ["weighting", "matching"]
    study = study_of(EXPOSURE, "strata") | {"propensity": methods}
    results = analyse(study, frame, (choose_confounders, propensity_scores))
    for method in methods:
        found = values(results, "propensity", method, "a", "1")
        assert abs(found["coef"]) < 3 * found["se"]
        assert values(results, "balance", method)["failed"] == 0


def test_copies_of_a_subject_in_one_cluster_add_no_information():
    frame = world(np.random.default_rng(5), 200, "entry").query("entry < time").assign(group=lambda rows: rows.index)
    study = study_of(TRIAL, "clusters entry") | {"settings": {"ties": "breslow"}}
    study["data"] = {"path": "unused.csv", "id": "id"}
    copied = (pd.concat([frame] * copies).assign(id=np.arange(len(frame) * copies)) for copies in (1, 3))
    once, thrice = (analyse(study, rows, (survival_by_group,)) for rows in copied)
    for record in once.numbers:
        if record.key.analysis in ("km", "life_table", "rmst", "km_difference", "group_test"):
            for name in record.values.keys() & {"se", "difference_se", "median_lower", "chisq"}:
                assert thrice.by_key[record.key][name] == pytest.approx(record.values[name]), record.key


def test_a_robust_test_takes_the_place_of_grays():
    frame = world(np.random.default_rng(6), 400, "clusters competing", observed=False)
    results = analyse(study_of(TRIAL, "clusters competing strata"), frame, (survival_by_group,))
    tests = {
        each.key.model: each.values.get("primary_for_incidence")
        for each in results.numbers
        if each.key.analysis == "group_test"
    }
    assert tests == {
        "gray_robust": 0,
        "gray_robust_stratified": 1,
        "robust_score": None,
        "stratified_robust_score": None,
    }
