"""Several analyses in one run, and what they may claim together."""

import numpy as np
import pandas as pd
import pytest
import yaml
from lxml import html

import survreport
from inputs import refusal, study, study_text
from survreport.study.loading import parse_plan

STUDY = {
    "title": "A trial",
    "type": "rct",
    "data": {"path": "data.csv"},
    "outcome": {"label": "Death", "time": "strong", "unit": "years", "all_events": True},
    "variables": {"arm": {"type": "categorical", "levels": ["A", "B"]}},
    "treatment": "arm",
}


def endpoint(column, role="secondary"):
    return {"role": role, "outcome": {"label": column.title(), "time": column}}


def run(folder, formats="none", **keys):
    """Each arm has the same quantiles of an exponential time, stretched in B by a known factor."""
    times = -np.log((np.arange(40) + 0.5) / 40)
    columns = {name: np.append(times, times * k) for name, k in {"strong": 3, "weak": 1.62, "none": 1.01}.items()}
    pd.DataFrame({"arm": np.repeat(["A", "B"], 40), "site": np.arange(80) % 4, **columns}).to_csv(folder / "data.csv")
    (folder / "study.yaml").write_text(yaml.safe_dump(STUDY | keys, sort_keys=False))
    return survreport.run(folder / "study.yaml", out=folder / "out", formats=formats, jobs=1)


def answers(done, statistic):
    rows = done.results.query("analysis == 'answer' and statistic == @statistic")
    return dict(zip(rows.model, rows.value, strict=True))


def test_a_sequence_claims_nothing_after_its_first_failure(tmp_path):
    analyses = {
        "second": endpoint("none"),
        "third": endpoint("strong"),
        "outside": endpoint("weak"),
        "some": {"role": "sensitivity", "population": "Three sites", "data": {"keep": {"column": "site", "max": 2}}},
    }
    done = run(tmp_path, "html", analyses=analyses, testing=["primary", "second", "third"])
    assert answers(done, "tested") == {"": 1, "second": 1, "third": 0, "outside": 0}
    assert answers(done, "claim") == {"": -1, "second": 0, "third": 0, "outside": 0, "some": -1}
    assert answers(done, "p")["third"] == answers(done, "p")[""]
    own = pd.read_csv(done.folder / "analyses/some/results.csv")
    assert own.query("analysis == 'sample' and statistic == 'subjects'").value.item() == 60
    page = html.parse(done.folder / "report.html")
    verdicts = [row[-1].text_content() for row in page.xpath("//*[@id='answer']//*[@id='table-endpoints']/tbody/tr")]
    assert verdicts == ["Events came less often", "No clear evidence", "Not tested", "Not tested"]
    ids = page.xpath("//@id")
    assert len(ids) == len(set(ids))
    assert "figure-sensitivity" in ids
    assert survreport.reproduce(done, jobs=1).identical


def test_holm_withdraws_a_claim_that_would_stand_alone(tmp_path):
    analyses = {"weak": endpoint("weak"), "none": endpoint("none")}
    done = run(tmp_path, analyses=analyses, testing={"holm": ["primary", "weak", "none"]})
    p = answers(done, "p")
    assert 0.025 < p["weak"] < 0.05
    assert answers(done, "p_adjusted") == pytest.approx({"": 3 * p[""], "weak": 2 * p["weak"], "none": p["none"]})
    assert answers(done, "claim") == {"": -1, "weak": 0, "none": 0}


@pytest.mark.parametrize(("column", "fails"), [("strong", True), ("none", False)])
def test_a_negative_control_with_an_association_fails_a_check(tmp_path, column, fails):
    done = run(tmp_path, "html", analyses={"control": endpoint(column, "negative-control")})
    assert bool(html.parse(done.folder / "report.html").xpath("//*[@data-check='negative_control']")) == fails


def test_an_analysis_may_have_a_file_of_its_own(tmp_path):
    pd.DataFrame({"arm": ["A", "B"] * 6, "strong": np.arange(1, 13)}).to_csv(tmp_path / "other.csv")
    done = run(tmp_path, analyses={"other": {"role": "sensitivity", "data": {"path": "other.csv"}}})
    (tmp_path / "other.csv").unlink()
    assert "sample,,,,,subjects,12," in (done.folder / "analyses/other/results.csv").read_text()
    assert survreport.reproduce(done, jobs=1).identical


def test_an_entry_adds_rules_or_gives_them_whole_and_can_remove_a_key():
    rule, other = {"column": "age", "min": 18}, {"column": "age", "max": 65}
    analyses = {
        "more": {"role": "sensitivity", "data": {"keep": [other]}},
        "own": {"role": "sensitivity", "data": {"keep_only": [other]}, "population": "REMOVED"},
    }
    text = study_text(data={"keep": [rule]}, population="Adults", analyses=analyses).replace("REMOVED", "null")
    studies = parse_plan(text, "study.yaml")
    assert [(len(each.data.keep), each.population) for each in studies.values()] == [
        (1, "Adults"),
        (2, "Adults"),
        (1, None),
    ]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"testing": ["primary", "deth"]}, "'deth' names no analysis"),
        ({"testing": {"holm": ["primary", "deth"]}}, "'deth' names no analysis"),
        ({"testing": {"hochberg": ["primary"]}}, "testing.hochberg: unknown key"),
        ({"testing": ["death", "primary"], "analyses": {"death": endpoint("t")}}, "starts with `primary`"),
        ({"analyses": {"Primary": endpoint("t")}}, "this name is taken"),
        ({"analyses": {"../up": endpoint("t")}}, "at most 40 letters"),
        ({"analyses": {"a": {"role": "secondary"}}}, "changes nothing"),
        ({"analyses": {"a": {"role": "secondary", "type": "association"}}}, "holds for the whole file"),
        ({"analyses": {"a": {"role": "secondary", "outcom": {}}}}, "(In the analysis 'a'.)"),
    ],
)
def test_a_plan_that_cannot_be_honoured_is_refused(keys, message):
    assert message in refusal(study, **keys)
