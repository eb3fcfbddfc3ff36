"""A monitored trial through its audit trail: the example's plan, from dry run to follow-up."""

import json
import math
import re
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
import yaml
from lxml import html

import survreport
from inputs import merged, refusal, study, study_text
from support import EXAMPLES, public_data
from survreport.stats.sequential import Demand, boundaries, spent_by

PLAN = yaml.load((EXAMPLES / "trial-plan.yaml").read_text("utf-8"), yaml.BaseLoader)
# The primary endpoint has 200, 301 and 400 events at the three planned looks.
BEFORE, FIRST, BETWEEN, SECOND, FINAL, LATER = (
    "2022-07-31",
    "2022-10-08",
    "2022-12-31",
    "2023-02-19",
    "2023-09-29",
    "2024-12-31",
)
ALONE = {"analyses": None, "testing": None, "covariates": None, "subgroups": None}
UNSCHEDULED = ALONE | {"monitoring": {"at": None}}


def write(folder, cutoff, changes=None, name="study"):
    whole = merged(PLAN, {"data": {"path": str(EXAMPLES / "data/adtte.csv")}, "outcome": {"cutoff": cutoff}})
    (folder / f"{name}.yaml").write_text(yaml.safe_dump(merged(whole, changes or {}), sort_keys=False))
    return folder / f"{name}.yaml"


def run(folder, cutoff, changes=None, formats="none", **options):
    return survreport.run(write(folder, cutoff, changes), out=folder / "out", formats=formats, jobs=1, **options)


def column(done, analysis, statistic, by="at"):
    rows = done.results.query("analysis == @analysis and statistic == @statistic")
    return dict(zip(rows[by], rows.value, strict=True))


def text_of(done, section="answer"):
    return " ".join("".join(html.parse(done.folder / "report.html").xpath(f"//*[@id='{section}']//text()")).split())


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trial")
    runs = {"dry": run(folder, FINAL, dry_run=True, formats="html")}
    survreport.lock(write(folder, BEFORE), out=folder / "out")
    for cutoff in (BEFORE, FIRST, BETWEEN, SECOND, FINAL, LATER):
        runs[cutoff] = run(folder, cutoff, formats="none" if cutoff in (BETWEEN, SECOND) else "html")
    return runs


def test_only_planned_looks_compare_the_arms(trial):
    for cutoff, next_look in ((BEFORE, 200), (BETWEEN, 300)):
        assert set(trial[cutoff].results.term) <= {"", "AGE", "SEX", "ECOG"}
        assert column(trial[cutoff], "progress", "next_look") == {"": next_look}
    assert column(trial[FINAL], "monitoring", "events") == {"1": 200, "2": 301, "3": 400}


@pytest.mark.parametrize("is_dated", [True, False])
def test_the_next_look_is_projected(tmp_path, is_dated):
    """There is an event every tenth day, and 70 subjects are still followed on day 300."""
    days = pd.Series([*range(10, 301, 10), *[300] * 70])
    start = pd.Timestamp("2020-01-01")
    rows = pd.DataFrame({"id": days.index, "age": 60, "time": days, "status": [1] * 30 + [0] * 70, "from": start})
    dates = {"time": None, "start": "from", "end": "to"} if is_dated else {}
    (tmp_path / "study.yaml").write_text(study_text(outcome=dates, monitoring={"events": 90, "at": [44]}))
    rows["to"] = start + pd.to_timedelta(days, "D")
    done = survreport.run(tmp_path / "study.yaml", rows, out=tmp_path / "out", formats="none", jobs=1, blind=True)
    if is_dated:
        assert pd.Timestamp(column(done, "progress", "expected_date")[""], unit="D") == start + pd.Timedelta(days=440)
    else:
        assert column(done, "progress", "expected_wait")[""] == pytest.approx(-math.log(1 - 14 / 70) * days.sum() / 30)


def test_the_trail_gives_the_boundaries_of_the_same_looks_declared(trial, tmp_path):
    declared = run(tmp_path, FINAL, ALONE | {"monitoring": {"earlier": [200, 301]}})
    assert column(trial[FINAL], "monitoring", "boundary") == pytest.approx(column(declared, "monitoring", "boundary"))
    assert column(trial[FINAL], "monitoring", "spent")["3"] == pytest.approx(0.025)


def test_a_secondary_endpoint_waits_for_the_primary_and_has_its_own_boundary(trial):
    own = {each: pd.read_csv(trial[each].folder / "analyses/survival/results.csv") for each in (SECOND, FINAL)}
    assert own[SECOND].query("statistic == 'crossed'").value.tolist() == [0, 1]
    assert column(trial[SECOND], "answer", "claim", "model") == {"": 0, "survival": 0, "per-protocol": 0}
    assert column(trial[FINAL], "answer", "claim", "model") == {"": -1, "survival": -1, "per-protocol": 0}
    expected = boundaries([Demand(n, spent_by("pocock", n / 260, 0.025, 1)) for n in (88, 135, 211)], 1)[-1]
    assert column(trial[FINAL], "answer", "threshold", "model")["survival"] == pytest.approx(expected.nominal_alpha)


def test_the_final_report_tells_the_new_verdicts_and_who_left_each_population(trial):
    assert text_of(trial[FINAL], "table-flips").count("The hypothesis") == 2
    assert "Major protocol deviation: 23 (Placebo 10, Active 13)" in text_of(trial[FINAL], "analyses")


def test_later_data_are_follow_up(trial):
    assert column(trial[LATER], "monitoring", "events") == column(trial[FINAL], "monitoring", "events")
    assert column(trial[LATER], "answer", "follow_up", "model") == {"": 1, "survival": 1}
    assert "follow-up, and claim nothing new" in text_of(trial[LATER])


def test_a_dry_run_is_marked_and_leaves_no_trace(trial):
    assert "DRY RUN" in text_of(trial["dry"])
    for name in ("tables", "figures"):
        assert "DUMMY ALLOCATION" in (trial["dry"].folder / name / "DRY-RUN.txt").read_text("utf-8")
        assert not (trial[FINAL].folder / name / "DRY-RUN.txt").exists()
    assert column(trial["dry"], "summary", "n", "level")["Active"] == 260
    assert column(trial["dry"], "answer", "z", "model")[""] != column(trial[FINAL], "answer", "z", "model")[""]
    assert "at interim look 1" in text_of(trial[FIRST])
    changes = text_of(trial[FIRST], "changes")
    assert "Compared with run" not in changes
    assert "before any run" in changes
    assert "no deviation" in text_of(trial[FINAL], "changes")
    assert "deviates" not in text_of(trial[FINAL])


def test_what_a_locked_plan_did_not_ask_for_is_supplementary(trial):
    assert "Weibull" in text_of(trial["dry"], "methods")
    assert "Weibull" not in text_of(trial[FINAL], "methods")
    assert "supplementary" in text_of(trial[FINAL], "parametric")


@pytest.mark.parametrize("name", ["dry", BEFORE, LATER])
def test_each_kind_of_run_is_reproduced(trial, name):
    assert survreport.reproduce(trial[name], jobs=1).identical


def test_the_trail_verifies(trial):
    assert survreport.verify(trial[FINAL])


def test_a_blind_run_holds_nothing_by_arm(tmp_path):
    """It is the same whatever the allocation, and needs none. An entry that keeps one arm must not give it away."""
    one_arm = {"role": "secondary", "data": {"keep": [{"column": "TRTP", "in": ["Active"]}]}}
    changes, rows = {"analyses": {"one": one_arm}}, public_data("adtte")
    done = run(tmp_path, FINAL, changes, formats="html,docx,rtf,xlsx", blind=True)
    for path in (tmp_path / "out").rglob("*"):
        is_the_study = path.name in ("study.yaml", "study.json")
        if path.is_file() and "private" not in path.parts and not is_the_study:
            parts = (
                map(zipfile.ZipFile(path).read, zipfile.ZipFile(path).namelist())
                if zipfile.is_zipfile(path)
                else [path.read_bytes()]
            )
            content = re.sub(rb"base64,[\w+/=]+", b"", b"".join(parts))
            if path.name == "results.json":
                analyses = json.loads(content)["analyses"].values()
                content = json.dumps([each | {"study": None} for each in analyses]).encode()
            assert not re.search(rb"Placebo|Active\b|TRTP", content), path
    for other in (rows.assign(TRTP=rows.TRTP.to_numpy()[::-1]), rows.drop(columns="TRTP")):
        again = survreport.run(write(tmp_path, FINAL, changes), other, out=tmp_path / "b", formats="none", blind=True)
        for name in ("results.json", "results.csv"):
            assert (again.folder / name).read_bytes() == (done.folder / name).read_bytes()


def test_a_blind_run_is_no_look_and_does_not_stand_for_a_full_one(tmp_path):
    run(tmp_path, FIRST, UNSCHEDULED, blind=True)
    assert run(tmp_path, FIRST, UNSCHEDULED, blind=True, if_changed=True).skipped
    assert not run(tmp_path, FIRST, UNSCHEDULED, if_changed=True).skipped
    run(tmp_path, BETWEEN, UNSCHEDULED, blind=True)
    assert column(run(tmp_path, SECOND, UNSCHEDULED), "monitoring", "events") == {"1": 200, "2": 301}


def test_runs_on_the_same_events_are_one_look_and_a_deleted_run_is_still_one(tmp_path):
    path = write(tmp_path, FIRST, UNSCHEDULED)
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(lambda _: survreport.run(path, out=tmp_path / "out", formats="none", jobs=1), range(2)))
    assert [column(each, "monitoring", "events") for each in runs] == [{"1": 200}] * 2
    shutil.rmtree(tmp_path / "out" / "runs")
    assert column(run(tmp_path, SECOND, UNSCHEDULED), "monitoring", "events") == {"1": 200, "2": 301}
    assert "looks must grow" in refusal(run, tmp_path, BETWEEN, UNSCHEDULED)


def test_a_run_that_fails_spends_nothing(tmp_path, monkeypatch):
    run(tmp_path, FIRST, UNSCHEDULED)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("survreport.render.report.write_report", lambda *_: 1 / 0)
        run(tmp_path, BETWEEN, UNSCHEDULED, formats="html")
    assert column(run(tmp_path, SECOND, UNSCHEDULED), "monitoring", "events") == {"1": 200, "2": 301}


def test_a_change_after_a_look_is_a_deviation_and_moves_no_past_boundary(tmp_path):
    run(tmp_path, BEFORE, ALONE | {"monitoring": None})
    first = run(tmp_path, FIRST, UNSCHEDULED)
    assert len(column(first, "monitoring", "events")) == 2
    second = run(tmp_path, SECOND, merged(UNSCHEDULED, {"monitoring": {"spending": "pocock"}}), "html")
    assert column(second, "monitoring", "boundary")["2"] == column(first, "monitoring", "boundary")["2"]
    assert re.search("deviates from the plan of an earlier look.*monitoring.spending", text_of(second))


def test_nothing_is_claimed_after_a_final_look_that_failed(tmp_path):
    stopped = merged(UNSCHEDULED, {"monitoring": {"final": True}})
    assert column(run(tmp_path, FIRST, stopped), "monitoring", "boundary") == {"1": pytest.approx(1.959964)}
    later = run(tmp_path, FINAL, UNSCHEDULED)
    assert column(later, "answer", "p")[""] < 0.001
    assert (column(later, "answer", "met"), column(later, "answer", "claim")) == ({"": 0}, {"": 0})


@pytest.mark.parametrize(
    ("hypothesis", "verdict"),
    [
        ({"sides": 2, "alpha": 0.05, "benefit": "higher"}, (1, 0, -1)),
        ({"benefit": "higher"}, (0, 0, 0)),
        ({"margin": 1.2, "alpha": 0.0001}, (1, 1, 0)),
        ({"margin": 1.2}, (1, 1, -1)),
    ],
)
def test_a_crossing_counts_only_on_the_hypothesiss_side(tmp_path, hypothesis, verdict):
    done = run(tmp_path, FINAL, UNSCHEDULED | {"hypothesis": hypothesis})
    found = (
        column(done, "monitoring", "crossed")["1"],
        *(column(done, "answer", each)[""] for each in ("met", "claim")),
    )
    assert found == verdict


def test_check_refuses_an_earlier_look_with_more_events(tmp_path):
    path = write(tmp_path, FIRST, {"monitoring": {"earlier": [250]}})
    assert "there are 200 events, but `monitoring.earlier` has a look at 250" in refusal(survreport.check, path)


def test_a_treatment_that_was_not_allocated_cannot_be_hidden(tmp_path):
    dose = {"treatment": "dose", "variables": {"dose": {"type": "continuous", "column": "AVAL", "quantiles": 2}}}
    assert "allocated once" in refusal(run, tmp_path, FIRST, ALONE | dose, dry_run=True)


OTHER = {"role": "secondary", "outcome": {"time": "other"}}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"hypothesis": {"test": "maxcombo"}}, "log-rank and Wald tests only"),
        ({"cluster": "site"}, "does not combine with `cluster`"),
        ({"weights": "w"}, "does not combine with `weights`"),
        ({"variables": {"arm": {"levels": ["A", "B", "C"]}}}, "a boundary is for one comparison"),
        ({"monitoring": {"at": [50, 150]}}, "planned at 100 events"),
        ({"monitoring": {"earlier": [50, 50]}}, "must rise"),
        ({"analyses": {"b": OTHER}, "testing": ["primary", "b"]}, "Give it its own `monitoring`"),
        ({"analyses": {"b": OTHER}, "testing": {"holm": ["primary", "b"]}}, "give a fixed sequence"),
    ],
)
def test_monitoring_that_cannot_be_honoured_is_refused(keys, message):
    assert message in refusal(study, **merged({"monitoring": {"events": 100}}, keys))
