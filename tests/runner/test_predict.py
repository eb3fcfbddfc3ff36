"""Scoring new subjects with a saved model."""

import json
import subprocess
import sys

import pandas as pd
import pytest

import survreport
from support import EXAMPLES, public_data
from survreport.results.saved_model import SavedModel

STUDY = """
title: Test
type: prediction
data: {path: unused.csv, id: pid}
outcome: {time: rfstime, unit: days, status: rfs, event: [1], censored: [0]}
variables:
  age: {type: continuous}
  size: {type: categorical, levels: ["<=20", 20-50, ">50", unmeasured]}
  meno: {type: categorical}
  hormon: {type: categorical}
candidates: [age, size]
strata: [meno, hormon]
validation: {bootstrap: 0}
patterns:
  One: {age: 60, size: 20-50, meno: 1, hormon: 0}
times: [1000, 6000]
"""
HEADER = "pid,age,size,meno,hormon\n"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prediction")
    (folder / "study.yaml").write_text(STUDY)
    frame = public_data("rotterdam").query("meno == 1 or hormon == 0")
    frame.loc[frame.index[frame.rfs == 0][:5], "size"] = "unmeasured"
    return survreport.run(folder / "study.yaml", frame, out=folder / "out", formats="none", jobs=1)


@pytest.fixture
def score(run, tmp_path):
    def scored(text):
        (tmp_path / "new.csv").write_text(text)
        return survreport.predict(run.folder, tmp_path / "new.csv", tmp_path / "risks.csv")

    return scored


def test_the_model_is_saved_as_versioned_json(run):
    text = run.paths["model.json"].read_text()
    assert json.loads(text)["format"] == 2
    assert SavedModel.model_validate_json(text).terms == ("age", "size")


def test_a_prediction_equals_the_reports_curve_for_that_pattern(run, score):
    in_report = run.results.query("analysis == 'prediction' and at == '1000' and statistic == 'survival'").value.item()
    assert score(HEADER + "a,60,20-50,1,0\n").survival_1000.item() == pytest.approx(in_report, rel=1e-10)


@pytest.mark.parametrize(
    ("row", "scored", "note"),
    [
        ("60,>50,1,0", [True, True], ""),
        (",>50,1,0", [False, False], "no prediction: age is missing"),
        ("60,>50,,0", [False, False], "no prediction: meno is missing"),
        ("99,>50,1,0", [True, True], "extrapolated: age is outside the development range, 20 to 90"),
        (
            "60,unmeasured,1,0",
            [False, False],
            "no prediction: the development data had no events at this level of size",
        ),
        ("60,>50,0,1", [False, False], "no prediction: the development data had nobody in this stratum"),
        ("60,>50,1,1", [True, False], "not estimable at 6000 days: outside the follow-up of the development data"),
    ],
)
def test_a_row_without_a_sound_prediction_says_why(score, row, scored, note):
    found = score(f"{HEADER}a,50,<=20,0,0\nb,{row}\n").set_index("pid")
    assert found.loc["b", ["survival_1000", "survival_6000"]].notna().tolist() == scored
    assert found.note.tolist() == ["", note]


def test_an_unknown_level_names_its_line_and_nothing_is_written(score, tmp_path):
    with pytest.raises(survreport.InputError, match=r"new\.csv, line 3.*size.*huge"):
        score(HEADER + "a,60,>50,1,0\nb,60,huge,1,0\n")
    assert [path.name for path in tmp_path.iterdir()] == ["new.csv"]


def test_a_file_as_a_spreadsheet_saves_it_gives_the_same_risks(score):
    clean = score(HEADER + "a,60.5,>50,1,0\n")
    pd.testing.assert_frame_equal(score("Clinic list\n\nPID;Age;Size;Meno;Hormon\na;60,5;>50;1;0\n"), clean)


def test_a_frame_keeps_its_order_and_index(run):
    frame = public_data("gbsg").sample(50, random_state=1)
    forward, backward = (survreport.predict(run.folder, rows) for rows in (frame, frame[::-1]))
    assert forward.pid.equals(frame.pid)
    pd.testing.assert_frame_equal(forward, backward[::-1])


def test_an_identifier_never_becomes_a_formula(score, tmp_path):
    score(HEADER + "=1+1,60,>50,1,0\n")
    assert pd.read_csv(tmp_path / "risks.csv").pid.item() == "'=1+1"


def test_neither_the_data_nor_the_run_is_overwritten(run, tmp_path):
    data = tmp_path / "new.csv"
    data.write_text(HEADER + "a,60,>50,1,0\n")
    for out in (data, run.paths["results.csv"], tmp_path / "absent" / "risks.csv"):
        with pytest.raises(survreport.InputError, match="--out"):
            survreport.predict(run.folder, data, out)


def test_only_earlier_predictions_are_replaced(run, tmp_path):
    frame, out = public_data("gbsg"), tmp_path / "risks.csv"
    for rows in (frame, frame.drop(columns="pid"), frame[:3]):
        survreport.predict(run, rows, out)
    assert len(pd.read_csv(out)) == 3
    for own in (frame, pd.read_csv(out).assign(seen="yes")):
        own.to_csv(out, index=False)
        with pytest.raises(survreport.InputError, match="would be lost"):
            survreport.predict(run, frame, out)
        assert list(pd.read_csv(out)) == list(own)


@pytest.mark.parametrize("name", ["risks.dta", "risks.xlsx", "risks.tsv", "risks.csv.gz"])
def test_csv_never_goes_under_another_suffix(run, tmp_path, name):
    with pytest.raises(survreport.InputError, match="written as CSV"):
        survreport.predict(run, public_data("gbsg"), tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_only_a_prediction_study_can_score(trial):
    with pytest.raises(survreport.InputError, match="only a prediction study"):
        survreport.predict(trial.run().folder, public_data("gbsg"))


def test_the_command(run, tmp_path):
    call = ["predict", run.folder.parent.parent, EXAMPLES / "data" / "gbsg.csv", "--out", tmp_path / "risks.csv"]
    subprocess.run([sys.executable, "-c", "from survreport.cli import main; main()", *call], check=True)
    expected = survreport.predict(run.folder, public_data("gbsg")).survival_1000
    assert pd.read_csv(tmp_path / "risks.csv").survival_1000.tolist() == pytest.approx(expected.tolist(), nan_ok=True)


def test_with_competing_events_a_prediction_equals_the_reports_curve(tmp_path):
    study = STUDY.replace("time: rfstime", "competing: [2], time: rfstime").replace(", unmeasured", "")
    (tmp_path / "study.yaml").write_text(study.replace("6000", "3000"))
    frame = public_data("rotterdam").assign(rfs=lambda rows: rows.rfs * (1 + (rows.pid % 3 == 0)))
    run = survreport.run(tmp_path / "study.yaml", frame, out=tmp_path / "out", formats="none", jobs=1)
    new = pd.DataFrame({"pid": [1, 2], "age": [60, None], "size": "20-50", "meno": 1, "hormon": 0})
    found = survreport.predict(run.folder, new)[["risk_1000", "risk_3000"]]
    in_report = run.results.query("analysis == 'prediction' and statistic == 'cif'").value
    assert list(found.iloc[0]) == pytest.approx(list(in_report), rel=1e-10)
    assert found.iloc[1].isna().all()


def test_variables_that_a_pattern_named_are_read_from_new_data(tmp_path):
    study = STUDY.partition("variables:")[0] + 'variables: {"gene_*": {type: continuous}}\ncandidates: ["gene_*"]\n'
    (tmp_path / "study.yaml").write_text(study + "validation: {bootstrap: 0}\ntimes: [1000]\n")
    frame = public_data("gbsg").rename(columns={"pgr": "gene_a", "er": "gene_b"})
    run = survreport.run(tmp_path / "study.yaml", frame, out=tmp_path / "out", formats="none", jobs=1)
    assert survreport.predict(run, frame[:3]).risk_1000.between(0, 1).all()
