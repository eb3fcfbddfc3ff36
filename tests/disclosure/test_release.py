"""`survreport release`, as an analyst in a secure environment uses it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import survreport
from custodian import check_curves, check_results, is_allowed, texts_of, worded_counts
from support import analyse, prepare, values
from survreport.disclosure import control
from survreport.history import hashes
from survreport.results import NotEstimable
from trails import STUDY, Trial, call, trial_data

OUTCOME = {"time": "time", "unit": "years", "status": "died", "event": [1], "censored": [0]}
ARM = {"arm": {"type": "categorical", "levels": ["A", "B"]}}


@pytest.fixture
def trial(tmp_path):
    return Trial.start(tmp_path / "trial")


def cohort(size=400, seed=0):
    random = np.random.default_rng(seed)
    arm, age = random.choice(["A", "B"], size), random.normal(60, 10, size).round(2)
    time = random.exponential(4 * np.exp(0.4 * (arm == "B") - 0.03 * (age - 60)))
    end = random.uniform(2, 8, size)
    return pd.DataFrame({"arm": arm, "age": age, "time": np.minimum(time, end).round(3), "died": 1 * (time < end)})


def released_text(trial, frame, **keys):
    trial.write_data(frame).write_study(data={"path": "data.csv"}, outcome=OUTCOME, times=[1, 3], **keys)
    folder = survreport.release(trial.run(), out=trial.folder / "release", formats="html")
    return texts_of(folder)


def test_the_trail_logs_a_release_with_the_hash_of_each_file(trial, capsys):
    run, out = trial.run(reason="For Dr Private"), trial.folder / "release"
    status, printed, _ = call(capsys, "release", trial.out, "--out", out, "--format", "html", "--reason", "Request 12")
    assert (status, printed.strip()) == (0, str(out))
    entry, record = survreport.audit_log(trial.out)[-1], json.loads((out / "release.json").read_text())
    assert (entry.kind, entry.run, entry.reason) == ("release", run.folder.name, "Request 12")
    assert (trial.out / "releases" / "2.json").read_bytes() == (out / "release.json").read_bytes()
    assert record["files"] | {"release.json": hashes.of_file(out / "release.json")} == hashes.of_folder(out)
    assert record["manifest"] == hashes.of_file(run.folder / "manifest.json")
    assert record["manifest"] in texts_of(out)["report.html"] and survreport.verify(trial.out)
    assert "Released for an output check" in (trial.out / "index.html").read_text()
    for path in out.rglob("*.*"):
        assert not any(name.encode() in path.read_bytes() for name in (entry.user, "Dr Private", str(trial.folder)))
    assert "index.html" not in (out / "report.html").read_text()


def test_nothing_tells_of_the_run_before_or_of_who_locked_the_plan(trial):
    survreport.lock(trial.study, out=trial.out, reason="Agreed with Dr Private")
    first = trial.write_data(trial_data().iloc[1:]).run()
    keep = {"keep": [{"column": "id", "not_in": ["PATIENT-7003"]}]}
    trial.write_data(trial_data()).write_study(data=STUDY["data"] | keep).run()
    survreport.lock(trial.study, out=trial.out, reason="Later")
    text = texts_of(survreport.release(trial.out, out=trial.folder / "release", formats="html"))["report.html"]
    assert "deviates from the locked plan: data.keep" in text and "look 2" in text
    assert not any(word in text for word in ("PATIENT", "Private", "@", first.folder.name, "amended"))


def test_the_studys_rule_applies_and_is_no_part_of_the_plan(trial):
    survreport.lock(trial.write_study(variables=ARM, treatment="arm", outcome=OUTCOME).study, out=trial.out)
    rule = {"threshold": 20, "round": 10}
    text = released_text(trial, cohort(), variables=ARM, treatment="arm", disclosure=rule)["report.html"]
    assert "multiples of 10, and those up to 20 are hidden" in text and "disclosure.threshold" not in text
    assert all(count % 10 == 0 and count not in (10, 20) for count in worded_counts(text))


@pytest.mark.parametrize("rule", [{"round": 2}, {"threshold": 0}, {"threshold": 7.5}, {"rounding": 5}])
def test_a_rule_that_would_protect_nothing_is_refused(trial, rule):
    with pytest.raises(survreport.InputError, match="disclosure"):
        trial.write_study(disclosure=rule).run()


def test_a_release_goes_only_to_a_new_or_empty_folder_outside_the_trail(trial):
    run, taken = trial.run(), trial.folder / "taken"
    taken.mkdir()
    (taken / "notes.txt").write_text("mine")
    for out, message in ((taken, "not empty"), (taken / "notes.txt", "not empty"), (trial.out / "x", "within")):
        with pytest.raises(survreport.InputError, match=message):
            survreport.release(run, out=out, formats="html")
    with pytest.raises(survreport.InputError, match="a release is a report"):
        survreport.release(run, out=trial.folder / "new", formats="none")
    assert len(survreport.audit_log(trial.out)) == 1
    (taken / "notes.txt").unlink()
    assert (survreport.release(run, out=taken, formats="html") / "report.html").is_file()
    assert not list(trial.folder.glob(".*"))


def test_a_run_that_was_altered_or_has_no_sound_trail_leaves_no_package(trial):
    run, out = trial.run(), trial.folder / "release"
    alone = shutil.copytree(run.folder, trial.folder / "elsewhere" / "runs" / run.folder.name)
    with pytest.raises(survreport.InputError, match="no audit trail"):
        survreport.release(alone, out=out, formats="html")
    (trial.out / "head.json").write_text("{}")
    with pytest.raises(survreport.InputError, match="damaged"):
        survreport.release(run, out=out, formats="html")
    (run.folder / "results.json").write_text("{}")
    with pytest.raises(survreport.InputError, match="changed since the run"):
        survreport.release(run, out=out, formats="html")
    assert not out.exists() and not list(trial.folder.glob(".*"))


def test_a_run_of_format_1_is_refused_with_the_remedy(tmp_path):
    out = shutil.copytree(Path(__file__).parent.parent / "history" / "format-1", tmp_path / "out")
    with pytest.raises(survreport.InputError, match="Run the study again"):
        survreport.release(out, out=tmp_path / "release", formats="html")
    assert not (tmp_path / "release").exists()


def test_small_counts_are_hidden_wherever_the_report_gives_them(trial):
    frame = cohort().assign(site="North", why=lambda rows: np.where(rows.died, "", "Study ended"))
    frame.loc[:5, "site"] = "Sark hospice"
    frame.loc[frame.index[frame.died == 0][:6], "why"] = "Went to prison"
    frame.loc[10:12, "age"], frame.loc[20:21, "time"], frame.loc[30, "age"] = np.nan, np.nan, 103.37
    variables = ARM | {"site": {"type": "categorical"}, "age": {"type": "continuous", "cap": [20, 100]}}
    trial.write_data(frame).write_study(
        data={"path": "data.csv"},
        outcome=OUTCOME | {"censoring_reason": "why"},
        variables=variables,
        treatment="arm",
        covariates=["site", "age"],
    )
    own = texts_of_report(trial.run(formats="html"))
    texts = texts_of(survreport.release(trial.out, out=trial.folder / "release", formats="html"))
    text, rule = " ".join(texts.values()), prepare(trial.study).study.disclosure
    assert {2, 6} <= set(worded_counts(own)) and "Sark hospice" in own and "Went to prison" in own
    assert all(is_allowed(count, rule) for count in worded_counts(text))
    assert not any(word in text for word in ("Sark", "prison", "103", "No value is missing"))
    assert "≤7 records could not be analysed" in text and "age for ≤7" in text and "≤7 excluded" in text
    assert "Unnamed level 2 vs North | – | hidden" in text


def texts_of_report(run):
    alone = run.folder.parent.parent.with_name("report")
    alone.mkdir()
    shutil.copy(run.paths["report.html"], alone)
    return texts_of(alone)["report.html"]


@pytest.mark.parametrize("events", [0, 5, 12])
def test_an_answer_that_rests_on_few_events_is_hidden(trial, events):
    frame = cohort(60).sort_values("arm")
    frame["died"] = np.isin(np.arange(60), np.linspace(0, 59, events).round()).astype(int)
    variables = ARM | {"older": {"type": "categorical"}}
    frame["older"] = np.resize(["yes", "no"], 60)
    text = released_text(trial, frame, variables=variables, treatment="arm", subgroups=["older"])["report.html"]
    assert ("The answer is hidden" if events else "No events have occurred") in text
    assert "p = " not in text and "p < " not in text


def test_a_hidden_endpoint_of_a_plan_is_hidden_on_page_one(trial):
    frame = cohort().assign(stroke=lambda rows: 1 * (rows.index % 70 == 0))
    analyses = {"stroke": {"role": "secondary", "outcome": {"label": "Stroke", "status": "stroke"}}}
    text = released_text(trial, frame, variables=ARM, treatment="arm", analyses=analyses)["report.html"]
    assert "≤7/400 | – | –" in text and "The answer is hidden" in text and "The hazard ratio was" in text


@pytest.mark.parametrize("knots", [None, [45, 60, 75]])
def test_an_equation_is_released_only_with_declared_knots(trial, knots):
    age = {"type": "continuous"} | ({"knots": knots} if knots else {"spline": 3})
    study = {"type": "prediction", "treatment": None, "candidates": ["arm", "age"], "validation": {"bootstrap": 0}}
    text = released_text(trial, cohort(), variables=ARM | {"age": age}, **study)["report.html"]
    assert ("The knots of age are 45, 60 and 75" in text) == bool(knots)
    assert ("The equation is not in this release" in text) != bool(knots)
    assert "Development range" not in text and "<script" not in (trial.folder / "release/report.html").read_text()


@pytest.mark.parametrize(("size", "decimals"), [(60, 3), (400, 0), (30_000, 3)])
def test_curves_keep_the_rules_and_stay_near_the_truth(size, decimals):
    """With tied times, and where the run's own curve was thinned."""
    frame = cohort(size, seed=size).assign(time=lambda rows: np.ceil(rows.time * 10**decimals) / 10**decimals)
    study = {"type": "description", "outcome": OUTCOME, "variables": ARM, "by": "arm", "times": [3]}
    before = analyse(study, frame)
    after = control({"primary": before}).analyses["primary"]
    check_results(before, after)
    check_curves(after, prepare(study, frame).cohort)
    for arm, subjects in frame.arm.value_counts().items():
        true, shown = (values(each, "km", "", "arm", arm, 3.0)["survival"] for each in (before, after))
        assert abs(shown - true) <= 5 / subjects
    assert min(len(line.x) for line in after.figures["curves"].panels[-1].series) >= {60: 2, 400: 5, 30_000: 40}[size]


def test_a_restricted_mean_needs_a_horizon_that_is_nobodys_time():
    study = {"type": "rct", "outcome": OUTCOME, "variables": ARM, "treatment": "arm"}
    for settings, expected in (({}, set()), ({"rmst_time": 4}, {4.0})):
        after = control({"primary": analyse(study | {"settings": settings}, cohort())}).analyses["primary"]
        assert {key.at for key in after.by_key if key.analysis in ("rmst", "absolute_mean")} == expected
        assert values(after, "summary")["max_time"] is NotEstimable.WITHHELD
