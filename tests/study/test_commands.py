import re

import pandas as pd
import pyreadstat
import pytest
from typer.testing import CliRunner

import survreport
from inputs import ROWS, refusal, study_text
from support import EXAMPLES, public_data
from survreport.cli import app
from survreport.runner.examples import examples


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def filled_in(draft, **answers):
    text = draft.read_text("utf-8")
    for key, answer in answers.items():
        text = re.sub(rf"(?m)^  {key}: +# TODO.*", f"  {key}: {answer}", text)
    draft.write_text(text, "utf-8")
    return draft


@pytest.mark.parametrize("name", examples())
def test_each_example_is_copied_whole_and_passes_its_check(name):
    assert name in command("example")
    assert "rows analysed" in command("check", command("example", name).strip())


def test_an_example_never_replaces_a_file(tmp_path):
    survreport.example("trial")
    survreport.example("trial").write_text("mine")
    assert "trial.yaml exists" in refusal(survreport.example, "trial")
    assert (tmp_path / "trial.yaml").read_text() == "mine"
    assert "Did you mean 'trial'?" in refusal(survreport.example, "trail")


def test_check_counts_what_would_be_analysed():
    account = " ".join(str(survreport.check(EXAMPLES / "trial.yaml")).split())
    assert "418 rows read -106 excluded: `keep` on trt (Not randomised) 312 rows analysed 125 with the event" in account


def test_check_cannot_unblind(tmp_path):
    (tmp_path / "study.yaml").write_text(study_text())
    frame = public_data("gehan").assign(id=range(42), age=50, status=lambda rows: rows.cens)
    true, alternating = frame.treat.map({"control": "A", "6-MP": "B"}), ["A"] * 21 + ["B"] * 21
    assert len({str(survreport.check("study.yaml", frame.assign(arm=arm))) for arm in (true, alternating)}) == 1


def test_a_draft_lists_the_status_codes_and_leaves_their_roles_open():
    draft = survreport.init(EXAMPLES / "data" / "pbc.csv")
    assert "# The codes in status are [0, 1, 2]." in draft.read_text()
    assert [line.split(": ")[1] for line in refusal(survreport.check, draft).splitlines()] == [
        "outcome.event",
        "outcome.censored",
        "outcome.unit",
    ]
    checked = survreport.check(filled_in(draft, unit="days", event="[2]", censored="[0, 1]"))
    assert (checked.study.data.id, checked.study.outcome.time, checked.cohort.event.sum()) == ("id", "time", 161)
    assert (checked.study.variables["bili"].type, checked.study.variables["edema"].type) == (
        "continuous",
        "categorical",
    )
    assert "protime" in checked.study.candidates
    assert "exists" in refusal(survreport.init, EXAMPLES / "data" / "pbc.csv")


def test_a_draft_has_the_files_labels_and_no_identifiers(tmp_path):
    frame = public_data("gehan").assign(sex=[1, 2] * 21, name=[f"Patient {n}" for n in range(42)])
    labels = {
        "column_labels": {"sex": 'Sex: "at birth" #1'},
        "variable_value_labels": {"sex": {1: "Male", 2: "Not, male"}},
    }
    pyreadstat.write_sav(frame, tmp_path / "trial.sav", **labels)
    draft = filled_in(survreport.init("trial.sav", "plans/draft.yaml"), unit="weeks", event=1, censored=0)
    sex = survreport.check(draft).study.variables["sex"]
    assert (sex.label, sex.levels) == ('Sex: "at birth" #1', {"1": "Male", "2": "Not, male"})
    assert "Patient" not in draft.read_text()


def test_a_draft_from_an_untidy_file(tmp_path):
    (tmp_path / "data.csv").write_text("Export of 1 May\n\n" + ROWS.replace("age", "ratio a:b").replace(",", ";"))
    draft = filled_in(tmp_path / command("init", "data.csv").strip(), time="time", unit="days", event=1, censored=0)
    assert survreport.check(draft).study.variables["ratio a_b"].column == "ratio a:b"


def test_a_draft_from_adam_offers_the_endpoints():
    columns = {"USUBJID": [1, 2], "PARAMCD": "OS", "AVAL": [5, 9], "CNSR": [0, 1], "TRTP": ["A", "B"]}
    pd.DataFrame(columns).to_csv("adtte.csv", index=False)
    draft = survreport.init("adtte.csv")
    assert "TODO: one of OS" in draft.read_text()
    assert survreport.check(filled_in(draft, paramcd="OS", unit="days")).study.candidates == ("TRTP",)
