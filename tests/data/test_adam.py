import numpy as np
import pytest

from inputs import cohort, notes, refusal, steps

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
    assert [found.censoring_reasons[n] for n in found.censoring_reason[1:]] == ["Withdrew", "Alive", "Not given"]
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
