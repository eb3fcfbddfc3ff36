"""Intervals, groups, centres, comparisons, shrinkage and published models, against tests/reference/validation.R."""

import json

import numpy as np
import pandas as pd
import pytest
import yaml

from r_tables import assert_matches_r
from support import EXAMPLES, analyse, prepare, public_data, values
from survreport import InputError
from survreport.results import NotEstimable
from survreport.stages.choice.association import select_model
from survreport.stages.prediction import PREDICTION
from survreport.stages.prediction.published import validate_published
from survreport.stages.prediction.scoring import predictions

CONTINUOUS = {"type": "continuous"}
OUTCOME = {"time": "time", "unit": "years", "status": "status", "event": [1], "censored": [0, 2]}
COMPETING = OUTCOME | {"censored": [0], "competing": [2]}
VARIABLES = {"x": CONTINUOUS, "z": CONTINUOUS, "grade": {"type": "categorical", "levels": ["a", "b", "c"]}}
TRUE_MODEL = {"coefficients": {"x": 0.7, "grade": {"b": 0.2, "c": 0.4}}, "baseline": {1: np.exp(-1.0)}}


def simulated(seed, n=300):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": rng.normal(size=n), "z": rng.normal(size=n), "level": rng.integers(3, size=n)})
    ends = [rng.exponential(3, n), rng.exponential(np.exp(-0.7 * frame.x - 0.2 * frame.level)), rng.exponential(4, n)]
    frame = frame.assign(time=np.min(ends, axis=0), status=np.argmin(ends, axis=0), site=rng.integers(4, size=n))
    return frame.assign(grade=np.array(["a", "b", "c"])[frame.level])


def study_of(**keys):
    return {"type": "prediction", "outcome": OUTCOME, "variables": VARIABLES, "times": [1]} | keys


def built(frame, **keys):
    study = study_of(candidates=["x", "z", "grade"], validation={"bootstrap": 0}) | keys
    return analyse(study, frame, (select_model, *PREDICTION))


def validated(frame, model=TRUE_MODEL, **keys):
    return analyse(study_of(published=json.loads(json.dumps(model)), **keys), frame, (validate_published,))


def failed(results):
    return {finding.check for finding in results.findings if finding.failed}


@pytest.fixture(scope="module")
def example():
    study = yaml.load((EXAMPLES / "prediction.yaml").read_text("utf-8"), yaml.BaseLoader)
    study["validation"]["bootstrap"] = 4
    return analyse(study)


def test_the_example_of_the_guidance(example):
    assert_matches_r(example, "validation", "example")
    # Score's variance has n − 1 where the jackknife's has n.
    assert_matches_r(example, "validation", "intervals", rel=0, abs=2e-4)


def test_hazards_that_are_not_proportional_reach_page_one_only_if_they_harm_the_risks(example):
    assert "proportional_hazards" in failed(example)
    assert example.answer.failed_checks == ()
    rng = np.random.default_rng(1)
    x, luck = rng.normal(size=1000), rng.exponential(size=1000)
    early = np.exp(1.5 * x)
    time = np.where(luck < 0.3 * early, luck / early, 0.3 + luck - 0.3 * early)
    study = study_of(variables={"x": CONTINUOUS}, candidates=["x"], validation={"bootstrap": 0}, times=[0.3])
    waning = analyse(study, pd.DataFrame({"x": x, "time": time, "status": 1}))
    assert "proportional_hazards" in waning.answer.failed_checks


def test_the_published_example_and_its_recalibrations():
    assert_matches_r(analyse(EXAMPLES / "published.yaml", stages=(validate_published,)), "validation", "published")


def test_a_published_model_with_competing_events():
    outcome = {"time": "ptime", "unit": "months", "status": "first", "event": ["progression"], "censored": ["none"]}
    model = {"coefficients": {"age": -0.02, "mspike": 0.9}, "centre": -0.2, "baseline": {120.5: 0.94}}
    keys = {"outcome": outcome | {"competing": ["death"]}, "variables": {"age": CONTINUOUS, "mspike": CONTINUOUS}}
    results = validated(public_data("mgus2"), model, times=[], **keys)
    assert_matches_r(results, "validation", "competing")
    assert_matches_r(results, "validation", "competing_intervals", rel=0, abs=2e-4)


def test_leaving_out_each_centre():
    frame = public_data("rotterdam").assign(period=lambda d: 1 + np.searchsorted([1985, 1988, 1990], d.year))
    keys = {"variables": {"age": CONTINUOUS, "nodes": CONTINUOUS}, "candidates": ["age", "nodes"], "times": [1800]}
    outcome = OUTCOME | {"time": "rfstime", "status": "rfs"}
    results = built(frame, outcome=outcome, validation={"bootstrap": 0, "leave_out": "period"}, **keys)
    assert_matches_r(results, "validation", "centres")


def test_centres_that_are_the_clusters_have_intervals_of_their_own_subjects():
    frame, validation = simulated(1), {"bootstrap": 0, "leave_out": "site"}
    frame.loc[frame.index[:3], "site"] = 9
    keys = {
        "validation": validation,
        "variables": VARIABLES | {"site": {"type": "categorical", "levels": [0, 1, 2, 3, 9]}},
    }
    plain, clustered = built(frame, **keys), built(frame, cluster="site", **keys)
    own = [values(each, "performance", "left_out", "site", "0")["concordance_lower"] for each in (plain, clustered)]
    assert own[0] == pytest.approx(own[1])
    assert values(plain, "performance", "left_out", "site", "9")["concordance"] is NotEstimable.FEW_SUBJECTS
    assert values(plain, "performance", "pooled", "site")["centres"] == 4


def test_shrinkage_by_the_formula():
    frame = public_data("lung").assign(status=lambda d: (d.status == d.status.max()) * 1)
    names = ["age", "wt.loss", "ph.karno"]
    results = built(frame, variables=dict.fromkeys(names, CONTINUOUS), candidates=names, times=[365], shrink=True)
    assert_matches_r(results, "validation", "shrunk")


@pytest.mark.parametrize("model", ["cox", "weibull"])
def test_the_bootstraps_factor_shrinks_a_model_to_a_corrected_slope_of_one(model):
    keys = {"validation": {"bootstrap": 20}, "model": model}
    plain, shrunk = (built(simulated(2, 80), shrink=shrink, **keys) for shrink in (False, True))
    factor = values(plain, "performance", "corrected")["calibration_slope"]
    assert factor < 0.95
    assert values(shrunk, "equation", term="x")["weight"] == pytest.approx(
        factor * values(plain, "equation", term="x")["weight"]
    )
    assert values(shrunk, "performance", "corrected")["calibration_slope"] == pytest.approx(1)
    assert values(shrunk, "performance", "apparent", at="1")["oe_ratio"] == pytest.approx(1, abs=0.08)


def test_a_compared_model_has_the_rows_and_resamples_of_the_studys_own():
    frame, validation = simulated(3), {"bootstrap": 5}
    frame.loc[:20, "z"] = np.nan
    both = built(frame, candidates=["x"], compare={"Wider": ["x", "z"]}, validation=validation)
    wider = built(frame, candidates=["x", "z"], validation=validation)
    theirs = values(wider, "performance", "corrected", at="1")
    assert values(both, "performance", "corrected:Wider", at="1") == pytest.approx(theirs)
    ours = values(both, "performance", "corrected", at="1")
    assert values(both, "comparison", "Wider", at="1")["auc_difference"] == pytest.approx(ours["auc"] - theirs["auc"])
    assert values(both, "comparison", "Wider")["df"] == 1


def test_a_group_that_holds_everyone_repeats_the_whole():
    results = built(simulated(4).assign(all="x"), validation={"bootstrap": 5, "by": ["all"]})
    for kind in ("apparent", "corrected"):
        whole = values(results, "performance", kind, at="1")
        assert values(results, "performance", kind, "all", "x", "1") == pytest.approx(whole)


@pytest.mark.parametrize("outcome", [OUTCOME, COMPETING, COMPETING | {"entry": "entry"}])
def test_a_weight_of_two_is_two_subjects_in_one_cluster(outcome):
    frame = simulated(5).assign(
        w=lambda d: 1 + d.site % 2, id=lambda d: d.index, entry=lambda d: d.time * (d.z > 1) / 2
    )
    keys = {"outcome": outcome, "settings": {"ties": "breslow"}}
    copies = frame.loc[frame.index.repeat(frame.w)].assign(row=lambda d: np.arange(len(d)))
    weighted = validated(frame, weights="w", **keys)
    repeated = validated(copies, cluster="id", data={"path": "unused.csv", "id": "row"}, **keys)
    for at in ("", "1"):
        found, expected = (values(each, "performance", "external", at=at) for each in (weighted, repeated))
        # A spline's knots are quantiles of the rows, whatever their weights.
        names = [name for name in found if not name.startswith(("n", "events", "ici", "e50", "e90"))]
        assert [found[name] for name in names] == pytest.approx([expected[name] for name in names])


def test_row_order_and_the_unit_of_time_change_no_measure():
    frame = simulated(6)
    days = frame[::-1].assign(time=frame.time * 365.25)
    in_days = validated(
        days, TRUE_MODEL | {"baseline": {"1 year": np.exp(-1.0)}}, outcome=OUTCOME | {"unit": "days"}, times=[]
    )
    assert values(in_days, "performance", "external", at="365.25") == pytest.approx(
        values(validated(frame), "performance", "external", at="1")
    )


def test_a_wrong_model_fails_and_its_recalibrations_mend_it():
    wrong = {"coefficients": {"x": 1.4}, "baseline": {1: 0.7}}
    results = validated(simulated(7, 2000), wrong)
    assert failed(results) == {"external_slope", "external_risk"}
    assert failed(validated(simulated(7, 2000))) == set()
    errors = [values(results, "performance", model, at="1")["ici"] for model in ("external", "recalibrated_slope")]
    assert errors[0] > 0.1
    assert errors[1] < 0.02


@pytest.mark.parametrize("keys", [{}, {"model": "lognormal"}, {"outcome": COMPETING}, {"strata": ["grade"]}])
def test_a_saved_model_validates_as_it_did_in_its_own_study(tmp_path, keys):
    elsewhere = simulated(9)
    elsewhere.to_csv(tmp_path / "elsewhere.csv", index=False)
    variables = VARIABLES | {"x": CONTINUOUS | {"spline": 3, "per": 2}, "z": CONTINUOUS | {"cut": [0]}}
    candidates = [name for name in variables if name not in keys.get("strata", ())]
    validation = {"bootstrap": 0, "data": {"path": str(tmp_path / "elsewhere.csv")}}
    own = built(simulated(8), variables=variables, candidates=candidates, validation=validation, **keys)
    (tmp_path / "model.json").write_text(own.saved_model.model_dump_json())

    # The variables are declared plainly, and the factor's levels in another order.
    plain = VARIABLES | {"grade": {"type": "categorical", "levels": ["c", "a", "b"]}}
    again = validated(elsewhere, str(tmp_path / "model.json"), variables=plain, outcome=keys.get("outcome", OUTCOME))
    assert values(again, "performance", "external", at="1") == pytest.approx(
        values(own, "performance", "external", at="1")
    )

    # In the rows that built it, a model needs no recalibration.
    home = validated(simulated(8), str(tmp_path / "model.json"), outcome=keys.get("outcome", OUTCOME))
    rows = {"x": np.array([-1.0, 1.0]), "z": np.array([0.0, 1.0]), "grade": np.array([0.0, 2.0])}
    assert list(home.recalibrated) == ["baseline", "slope"]
    for model in home.recalibrated.values():
        assert predictions(model, rows, 2).risk == pytest.approx(predictions(own.saved_model, rows, 2).risk, rel=1e-3)


def test_a_written_model_scores_a_level_that_these_rows_lack_and_a_product():
    model = {
        "coefficients": {"grade": {"a": -0.2, "c": 0.3}, "x:grade": {"a": 0.1, "c": 0.5}},
        "centre": 1,
        "baseline": {1: 0.5},
    }
    saved = validated(simulated(1).query("grade != 'c'"), model).saved_model
    risk = predictions(saved, {"x": np.full(3, 2.0), "grade": np.arange(3.0)}, 3).risk[0]
    assert risk == pytest.approx(1 - 0.5 ** np.exp(np.array([-0.2 + 0.2, 0, 0.3 + 1]) - 1))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"published": TRUE_MODEL | {"coefficients": {"grade": {"b": 1}}}}, "a number for each of 'b', 'c'"),
        ({"published": TRUE_MODEL | {"coefficients": {"grade": {"a": 1, "b": 1, "c": 1}}}}, "and no other"),
        ({"published": TRUE_MODEL | {"coefficients": {"x": {"b": 1}}}}, "takes one number"),
        ({"published": TRUE_MODEL | {"coefficients": {"y": 1}}}, "'y' is not declared"),
        ({"published": TRUE_MODEL | {"baseline": {1: 0.2, 2: 0.4}}}, "it rises with time"),
        ({"published": TRUE_MODEL, "times": [2]}, "gives risks only at 1 year"),
        ({"published": TRUE_MODEL, "variables": VARIABLES | {"x": CONTINUOUS | {"spline": 3}}}, "its own as `knots`"),
        ({"published": TRUE_MODEL, "shrink": True}, "validated as it is"),
        ({"published": "data/gbsg.csv"}, "not a model.json"),
        ({"candidates": ["x"], "compare": {"Other": ["y"]}}, "'y' is not declared"),
        ({"candidates": ["x"], "validation": {"by": ["z"]}}, "this takes a factor"),
        ({"candidates": ["grade"], "validation": {"leave_out": "grade"}}, "Take it out of the model"),
        ({"candidates": ["x"], "validation": {"leave_out": "hospital"}}, "hospital"),
    ],
)
def test_refusals(keys, message):
    with pytest.raises(InputError, match=message):
        prepare(study_of(**keys), simulated(1))
