import re

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import yaml
from typer.testing import CliRunner

import survreport
from inputs import ROWS, refusal
from support import EXAMPLES, public_data
from survreport.cli import app

SIZE = 60


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def rows():
    random = np.random.default_rng(1)
    columns = {"days": random.integers(1, 900, SIZE), "dead": random.integers(0, 2, SIZE)}
    return pd.DataFrame(columns | {"age": random.integers(30, 90, SIZE), "coin": random.choice(["x", "y"], SIZE)})


def command(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def filled_in(draft, **answers):
    text = draft.read_text("utf-8")
    for key, answer in answers.items():
        text = re.sub(rf"(?m)^( *){key}: +# TODO.*", rf"\1{key}: {answer}", text)
    draft.write_text(text, "utf-8")
    return draft


def drafted(columns, **answers):
    """The study and cohort of a draft of these columns. The status codes must have been left open."""
    pd.DataFrame(columns).to_csv("data.csv", index=False)
    draft = survreport.init("data.csv")
    assert yaml.safe_load(draft.read_text())["outcome"]["event"] is None
    checked = survreport.check(filled_in(draft, **({"event": 1, "censored": 0} | answers)))
    return checked.study, checked.cohort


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
    rows = ROWS + "".join(f"{i},A,{i + 0.5},{i},1\n" for i in range(5, 30))
    (tmp_path / "data.csv").write_text("Export of 1 May\n\n" + rows.replace("age", "ratio a:b").replace(",", ";"))
    draft = filled_in(tmp_path / command("init", "data.csv").strip(), time="time", unit="days", event=1, censored=0)
    assert survreport.check(draft).study.variables["ratio a_b"].column == "ratio a:b"


def test_a_draft_from_adam_offers_the_endpoints():
    columns = {"USUBJID": [1, 2], "PARAMCD": "OS", "AVAL": [5, 9], "CNSR": [0, 1], "TRTP": ["A", "B"]}
    pd.DataFrame(columns).to_csv("adtte.csv", index=False)
    draft = survreport.init("adtte.csv")
    assert "TODO: one of OS" in draft.read_text()
    assert survreport.check(filled_in(draft, paramcd="OS", unit="days")).study.treatment == "TRTP"


def test_what_was_not_known_at_time_zero_is_no_candidate(rows):
    other = np.random.default_rng(2).permutation
    known = {
        "Marital Status": rows.coin,
        "ER status": other(rows.coin),
        "pack_years": other(rows.age),
        "weight": rows.age + 9,
    }
    known |= {"family_history_death": other(rows.dead)}
    later = {"hospital_expire_flag": other(rows.dead), "Cause of death": other(rows.coin), "LOS": other(rows.age)}
    later |= {"how": rows.dead.map({0: "-", 1: "a"}), "span": rows.days / 7}
    design = {"SDMVPSU": other(rows.dead), "SDMVSTRA": np.arange(SIZE) % 3, "WTMEC2YR": other(rows.days)}
    study, _ = drafted({"LENFOL": rows.days, "FSTAT": rows.dead, **known, **design}, unit="days")
    assert (study.outcome.time, study.outcome.status, study.candidates) == ("LENFOL", "FSTAT", tuple(known))
    assert (study.weights, study.survey.strata, study.survey.cluster) == ("WTMEC2YR", "SDMVSTRA", "SDMVPSU")
    pd.DataFrame({"_t": rows.days, "_d": rows.dead, **known, **later}).to_csv("more.csv", index=False)
    assert yaml.safe_load(survreport.init("more.csv").read_text())["candidates"] == list(known)


def test_a_column_named_weight_is_a_sampling_weight_only_beside_sampling_units(rows):
    frame = pd.DataFrame({"time": rows.days, "dead": rows.dead, "weight": rows.age + 9})
    frame.to_csv("plain.csv", index=False)
    frame.assign(psu=np.arange(SIZE) % 4).to_csv("drawn.csv", index=False)
    plain, drawn = (yaml.safe_load(survreport.init(name).read_text()) for name in ("plain.csv", "drawn.csv"))
    assert (plain["candidates"], plain.get("weights")) == (["weight"], None)
    assert (drawn["candidates"], drawn["weights"], drawn["survey"]) == ([], "weight", {"cluster": "psu"})


def test_stata_after_stset(rows):
    used = np.arange(SIZE) > 4
    stset = {
        "_st": used * 1,
        "_d": rows.dead.where(used),
        "_t": rows.days.where(used),
        "_t0": rows.days.where(used) // 2,
    }
    study, cohort = drafted({"studytime": rows.days, "died": rows.dead, "age": rows.age, **stset}, unit="days")
    assert (study.outcome.time, study.outcome.entry, study.candidates) == ("_t", "_t0", ("age",))
    assert len(cohort) == SIZE - 5


def test_cbioportal(rows):
    columns = {"PATIENT_ID": [f"P-{n}" for n in range(SIZE)], "AGE": rows.age.where(rows.age > 35, "[Not Available]")}
    columns |= {"OS_STATUS": rows.dead.map({0: "0:LIVING", 1: "1:DECEASED"}), "OS_MONTHS": rows.days / 10}
    columns |= {"DFS_STATUS": rows.coin, "DFS_MONTHS": rows.age / 3}
    study, cohort = drafted(columns, event='["1:DECEASED"]', censored='["0:LIVING"]')
    assert (study.data.id, study.outcome.unit, study.candidates) == ("PATIENT_ID", "months", ("AGE",))
    assert cohort.event.sum() == rows.dead.sum()


def test_the_gdc_with_a_row_for_each_treatment(rows):
    columns = {"cases.submitter_id": [f"T-{n}" for n in range(SIZE)], "demographic.age_at_index": rows.age}
    columns |= {"demographic.days_to_death": rows.days.where(rows.dead == 1, "'--")}
    columns |= {"diagnoses.days_to_last_follow_up": rows.days.where(rows.dead == 0, "'--")}
    columns |= {"demographic.vital_status": rows.dead.map({0: "Alive", 1: "Dead"})}
    twice = pd.concat([pd.DataFrame(columns).assign(treatment_type=kind) for kind in ("Radiation", "Drug")])
    study, cohort = drafted(twice, event="Dead", censored="Alive")
    assert study.candidates == ("demographic.age_at_index",)
    assert cohort.time.tolist() == sorted(rows.days)


def test_seer(rows):
    columns = {"Patient ID": range(SIZE), "Marital status at diagnosis": rows.coin}
    columns |= {"Survival months": [f"{days // 10:04}" for days in rows.days[:-1]] + ["Unknown"]}
    columns |= {"Vital status recode (study cutoff used)": rows.dead.map({0: "Alive", 1: "Dead"})}
    columns |= {"COD to site recode": rows.coin[::-1].tolist(), "Survival months flag": rows.coin}
    study, cohort = drafted(columns, event="Dead", censored="Alive")
    assert (study.outcome.unit, study.candidates, len(cohort)) == ("months", ("Marital status at diagnosis",), SIZE - 1)


def test_redcap_with_a_repeated_form(rows):
    main = rows.rename(columns={"days": "fu_days"}).assign(
        record_id=range(SIZE), baseline_complete=rows.dead[::-1].values
    )
    forms = pd.DataFrame({"record_id": range(SIZE), "redcap_repeat_instrument": "labs", "sodium": rows.age + 90})
    study, cohort = drafted(pd.concat([main, forms]))
    assert (study.data.id, study.candidates, len(cohort)) == ("record_id", ("age", "coin"), SIZE)


def test_a_table_of_counts():
    columns = {"arm": list("AAABBB"), "day": [3, 6, 9] * 2, "dead": [1, 1, 0] * 2, "count": [5, 2, 7, 1, 5, 9]}
    study, cohort = drafted(columns)
    assert (study.candidates, len(cohort)) == (("arm",), 29)


def test_an_identifier_that_repeats_stays_in_the_draft(rows):
    message = refusal(drafted, rows.assign(patient_id=np.arange(SIZE) // 2))
    assert "column 'patient_id'" in message and "`cluster`" in message


def test_north_america_is_drafted_as_a_level(rows):
    study, _ = drafted(rows.assign(region=["EU", "NA", "AP"] * 20))
    assert list(study.variables["region"].levels) == ["AP", "EU", "NA"]


@pytest.mark.parametrize(
    ("study_type", "keys"),
    [
        ("rct", {"treatment", "covariates"}),
        ("exposure-effect", {"exposure", "confounders"}),
        ("prediction", {"candidates"}),
    ],
)
def test_a_draft_has_the_keys_of_its_type(tmp_path, rows, study_type, keys):
    rows.assign(arm=["Drug", "Placebo"] * 30).to_csv("data.csv", index=False)
    draft = yaml.safe_load((tmp_path / command("init", "data.csv", "--type", study_type).strip()).read_text())
    assert set(draft) - {"title", "type", "data", "outcome", "variables"} == keys
    assert (draft["type"], draft["variables"]["arm"]["levels"]) == (study_type, ["Placebo", "Drug"])


@pytest.mark.parametrize(("encoding", "name"), [("gbk", "年龄"), ("windows-1251", "возраст")])
def test_text_that_is_not_unicode_names_the_encoding(tmp_path, rows, encoding, name):
    rows.rename(columns={"age": name}).to_csv("data.csv", index=False, encoding=encoding)
    assert "name its `encoding`" in survreport.init("data.csv", "garbled.yaml").read_text("utf-8")
    draft = filled_in(tmp_path / command("init", "data.csv", "--encoding", encoding).strip(), event=1, censored=0)
    assert name in survreport.check(draft).study.candidates
    draft.write_text(re.sub("  encoding:.*", "", draft.read_text("utf-8")), "utf-8")
    assert "set `encoding`" in refusal(survreport.check, draft)
