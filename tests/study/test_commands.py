import json
import tomllib

import pytest
from typer.testing import CliRunner

import survreport
from inputs import refusal, study_text
from support import EXAMPLES, public_data
from survreport.cli import app
from survreport.runner.examples import examples


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


@pytest.mark.parametrize("name", examples())
def test_each_example_is_copied_whole_and_passes_its_check(name):
    assert name in command("example")
    assert "rows analysed" in command("check", command("example", name).strip())


def test_the_version_is_the_package_s():
    project = tomllib.loads((EXAMPLES.parents[1] / "pyproject.toml").read_text())["project"]
    assert command("--version") == f"survreport {project['version']}\n"


@pytest.mark.parametrize(
    ("typed", "completed"), [("survreport repr", "reproduce"), ("survreport run --fo", "--format")]
)
def test_the_shell_completes_commands_and_options(typed, completed):
    asked = {"_SURVREPORT_COMPLETE": "complete_bash", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    assert CliRunner().invoke(app, env=asked, prog_name="survreport").stdout.split() == [completed]


def test_an_example_never_replaces_a_file(tmp_path):
    survreport.example("trial")
    survreport.example("trial").write_text("mine")
    assert "trial.yaml exists" in refusal(survreport.example, "trial")
    assert (tmp_path / "trial.yaml").read_text() == "mine"
    assert "Did you mean 'trial'?" in refusal(survreport.example, "trail")


def test_check_counts_what_would_be_analysed():
    account = " ".join(str(survreport.check(EXAMPLES / "trial.yaml")).split())
    assert "418 rows read -106 excluded: `keep` on trt (Not randomised) 312 rows analysed 125 with the event" in account


def test_check_lists_only_the_first_variables_of_a_wide_study(tmp_path):
    names = [f"gene{number}" for number in range(60)]
    frame = public_data("gehan").assign(**dict.fromkeys(names, range(42)))
    wide = {
        "title": "Genes",
        "type": "association",
        "outcome": {"time": "time", "unit": "weeks", "status": "cens", "event": [1], "censored": [0]},
        "variables": {name: {"type": "continuous"} for name in names},
        "candidates": names,
        "selection": {"method": "lasso"},
    }
    (tmp_path / "study.yaml").write_text(json.dumps(wide))
    account = str(survreport.check("study.yaml", frame))
    assert account.count("median") == 40
    assert "These are the first 40 of 60 variables." in account


def test_check_cannot_unblind(tmp_path):
    (tmp_path / "study.yaml").write_text(study_text())
    frame = public_data("gehan").assign(id=range(42), age=50, status=lambda rows: rows.cens)
    true, alternating = frame.treat.map({"control": "A", "6-MP": "B"}), ["A"] * 21 + ["B"] * 21
    assert len({str(survreport.check("study.yaml", frame.assign(arm=arm))) for arm in (true, alternating)}) == 1


def test_check_shows_the_shaped_data_and_the_times_in_words(tmp_path):
    parts = [("Recurrence", "rtime", "recur"), ("Death", "dtime", "death")]
    first_of = [
        {"label": label, "time": time, "status": status, "event": 1, "censored": 0} for label, time, status in parts
    ]
    outcome = {"time": None, "status": None, "event": None, "censored": None, "first_of": first_of}
    variables = {
        "arm": {"column": "size", "levels": None, "groups": {"Small": "<=20", "Large": ["20-50", ">50"]}},
        "age": {"formula": "age / 10"},
    }
    study = study_text(data={"id": "pid"}, outcome=outcome, variables=variables, times=["6 months", 730.5, 9])
    (tmp_path / "study.yaml").write_text(study)
    account = " ".join(str(survreport.check("study.yaml", public_data("rotterdam"))).split())
    # R: with(rotterdam, table(recur, death)), table(rotterdam$size) and summary(rotterdam$age).
    assert "1,518 first had: Recurrence 195 first had: Death" in account
    assert "arm: Small (1,387), Large (1,595) age = age / 10: 2.4 to 9, median 5.4" in account
    assert "182.625 days (6 months), 730.5 days (2 years), 9 days (1.3 weeks)" in account


@pytest.mark.parametrize(("times", "remarked"), [([6, 9], True), ([2000], True), (["6 months"], False)])
def test_check_remarks_on_times_that_seem_to_be_in_another_unit(tmp_path, times, remarked):
    (tmp_path / "study.yaml").write_text(study_text(times=times))
    frame = public_data("veteran").assign(id=range(137), arm=lambda rows: rows.trt.map({1: "A", 2: "B"}))
    frame["time"] += 100
    assert ("A bare number under `times` is in days" in str(survreport.check("study.yaml", frame))) == remarked
