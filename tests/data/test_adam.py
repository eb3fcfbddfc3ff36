import numpy as np
import pandas as pd
import pytest

from inputs import cohort, notes, refusal, steps
from support import analyse, public_data, values

ADTTE = """\
USUBJID,PARAMCD,AVAL,AVALU,CNSR,EVNTDESC,arm
001,OS,10,DAYS,0,Death,A
002,OS,20,DAYS,2,Withdrew,B
003,OS,30,DAYS,1,Alive,A
004,OS,40,DAYS,1,,B
001,PFS,5,DAYS,0,Progression,A
"""
OUTCOME = {"paramcd": "os", "time": None, "status": None, "event": None, "censored": None}


def adam(folder, adtte=ADTTE, adsl="USUBJID,age,arm\n3,63,B\n1,61,B\n2,62,A\n", outcome=OUTCOME):
    (folder / "adsl.csv").write_text(adsl)
    return cohort(folder, adtte, outcome=outcome, data={"id": None, "join": [{"path": "adsl.csv", "by": "USUBJID"}]})


def test_paramcd_stands_for_time_status_and_codes(tmp_path):
    found = adam(tmp_path)
    assert (found.time.tolist(), found.cause.tolist()) == ([10, 20, 30, 40], [1, 0, 0, 0])
    assert steps(found) == [("other_endpoint", 1)]
    assert [found.censoring_reasons[n] for n in found.censoring_reason[1:]] == ["Other", "Other", "Not given"]
    assert found.censoring_reason[0] == -1


def test_a_join_keeps_the_first_files_column_and_counts_unmatched_rows(tmp_path):
    found = adam(tmp_path)
    assert found.values["arm"].tolist() == [0, 1, 0, 1]
    np.testing.assert_array_equal(found.values["age"], [61, 62, 63, np.nan])
    assert notes(found) == [("unmatched_join", 1)]


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"adsl": "USUBJID,age\n001,1\n001,2\n"}, "adsl.csv, line 3: column 'USUBJID' has '001': it repeats"),
        ({"adsl": "USUBJID,age\nX-1,1\n"}, "no value matches one in adsl.csv"),
        ({"adsl": "USUBJID,age\n002,5\n001,old\n"}, "adsl.csv, line 3: column 'age' has 'old'"),
        ({"outcome": OUTCOME | {"paramcd": "DFS"}}, "Its values are 'OS', 'PFS'"),
        ({"outcome": OUTCOME | {"unit": "months"}}, "column 'AVALU' has 'DAYS'"),
        ({"adtte": ADTTE.replace(",2,", ",-1,")}, "line 3: column 'CNSR' has '-1'"),
        ({"outcome": {"time": "AVAL", "status": "CNSR", "event": [0], "censored": [1, 2]}}, "stacks several endpoints"),
        ({"outcome": {"time": "AVAL", "status": "CNSR", "event": [1, 2], "censored": [0]}}, "CNSR 0 is the event"),
    ],
)
def test_a_misreading_is_refused(tmp_path, changes, said):
    assert said in refusal(adam, tmp_path, **changes)


def test_free_text_among_few_censored_rows_is_not_shown(tmp_path):
    adtte = ADTTE + "".join(f"1{n:02},OS,5,DAYS,0,Death,A\n" for n in range(40))
    adtte += "".join(f"2{n:02},OS,5,DAYS,1,Subject 2{n:02} moved,B\n" for n in range(6))
    assert adam(tmp_path, adtte).censoring_reasons == ("With status code 1", "With status code 2")


def reasons(folder, *texts):
    lines = "".join(f"PT-{chr(65 + n)},OS,{n + 1},DAYS,1,{text},{'AB'[n % 2]}\n" for n, text in enumerate(texts))
    found = adam(folder, ADTTE.splitlines(keepends=True)[0] + lines, "USUBJID,age\nPT-A,61\n")
    assert len(found.censoring_reasons) == len(set(found.censoring_reason))
    return [found.censoring_reasons[n] for n in found.censoring_reason]


@pytest.mark.parametrize(
    ("text", "subjects"),
    [
        ("Subject PT-0003 withdrew consent on 2021-03-03", 1),
        ("Moved to Leeds with daughter Anna", 1),
        ("Withdrew_0003", 1),
        ("Pregnancy", 4),
        ("Left on day 312", 1),
        ("20210303", 1),
        ("Site closed on 3 March", 4),
        ("Household of PT-B moved", 6),
    ],
)
def test_a_reason_about_one_subject_is_pooled(tmp_path, text, subjects):
    shown = [*["Alive at cut-off 30JUN2024"] * 5, *["Vivant"] * 5, *["Lost to follow-up"] * 5]
    assert reasons(tmp_path, *shown, *[text] * subjects) == shown + ["Other"] * subjects


@pytest.mark.parametrize("unit", ["MONTH(S)", "mo", "Wks", "yr", "HOURS"])
def test_another_unit_is_refused_in_any_spelling(tmp_path, unit):
    assert f"column 'AVALU' has '{unit}'" in refusal(adam, tmp_path, ADTTE.replace("DAYS", unit))


@pytest.mark.parametrize("unit", ["DAY(S)", "d", "Study days", ""])
def test_the_same_unit_passes_in_any_spelling(tmp_path, unit):
    assert adam(tmp_path, ADTTE.replace("DAYS", unit)).time.tolist() == [10, 20, 30, 40]


def test_unmatched_rows_of_other_endpoints_are_not_counted(tmp_path):
    assert notes(adam(tmp_path, ADTTE + "004,PFS,5,DAYS,0,Progression,B\n")) == [("unmatched_join", 1)]


def test_the_endpoint_is_named_by_its_param_unless_the_study_names_it(tmp_path):
    named = ADTTE.replace("AVALU", "AVALU,PARAM").replace("DAYS", "DAYS,Overall Survival")
    assert adam(tmp_path, named, outcome=OUTCOME | {"label": None}).causes == ("Overall Survival",)
    assert adam(tmp_path, outcome=OUTCOME | {"label": None}).causes == ("os",)
    assert adam(tmp_path, named, outcome=OUTCOME | {"label": "Death"}).causes == ("Death",)


def test_a_cut_is_counted_in_subjects_by_arm_and_by_kind_of_event():
    rows, cutoff = public_data("adtte").iloc[3:], "2022-07-31"
    keys = {
        "type": "rct",
        "treatment": "TRTP",
        "variables": {"TRTP": {"type": "categorical", "levels": ["Placebo", "Active"]}},
    }
    keys |= {"outcome": {"paramcd": "PFS", "unit": "days", "cutoff": cutoff}}
    results = analyse(keys | {"data": {"path": "adtte.csv", "keep": {"column": "PPROTFL", "in": ["Y"]}}}, rows)
    own = rows.query("PARAMCD == 'PFS'")
    assert values(results, "sample")["subjects_read"] == 520
    assert values(results, "flow", level="1")["subjects"] == 3
    for arm, of_arm in own.groupby("TRTP"):
        kept = of_arm.query("PPROTFL == 'Y'")
        lost = [values(results, "flow", level=step, at=f"TRTP={arm}")["subjects"] for step in "23"]
        assert lost == [len(of_arm) - len(kept), (cutoff < kept.STARTDT).sum()]
        for kind, events in kept.query("CNSR == 0 and ADT <= @cutoff").groupby("EVNTDESC"):
            assert values(results, "component", level=kind, at=f"TRTP={arm}")["events"] == len(events)
        kept = kept[cutoff >= kept.STARTDT]
        days = (pd.to_datetime(kept.ADT.clip(upper=cutoff)) - pd.to_datetime(kept.STARTDT)).dt.days + 1
        assert values(results, "summary", "", "TRTP", arm)["person_time"] == days.sum()
