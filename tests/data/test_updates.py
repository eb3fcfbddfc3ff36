import numpy as np
import pandas as pd
import pytest

from inputs import cohort, dataset, merged, notes, refusal, steps
from support import REFERENCE, public_data

NUMBER = {"type": "continuous"}
INTERVALS = "id,arm,age,start,time,status\n1,A,50,0,5,0\n2,B,60,0,7,0\n1,B,51,5,9,1\n"
STATES = {
    "initial": "Well",
    "states": {2: "Ill", 1: "Dead", 3: "Well"},
    "transitions": [["Well", "Ill"], ["Ill", "Well"], ["Ill", "Dead"]],
}


def with_updates(folder, rows, changes, update, **keys):
    (folder / "changes.csv").write_text(changes)
    return dataset(
        folder, rows, **merged({"data": {"updates": [{"path": "changes.csv", "time": "day", **update}]}}, keys)
    )


def intervals(folder, rows=INTERVALS, **keys):
    return cohort(folder, rows, **merged({"outcome": {"entry": "start"}}, keys))


def assert_as_in_r(name, loaded, variables):
    found = loaded.cohort
    start = np.zeros(len(found)) if found.entry is None else found.entry
    weight = np.array(loaded.identifiers.to_pylist(), float)[found.subject] + start + 2 * found.time
    columns = {"tstart": start, "tstop": found.time, "event": found.event} | {n: found.values[n] for n in variables}
    digest = {column: np.nansum(values * weight) for column, values in columns.items()}
    digest |= {"rows": len(found), "missing": sum(np.isnan(found.values[n]).sum() for n in variables)}
    answers = pd.read_csv(REFERENCE / "rows.csv").query("study == @name").set_index("statistic").value
    assert digest == pytest.approx(answers.to_dict(), rel=1e-11)


@pytest.mark.parametrize(("name", "landmark"), [("measured", None), ("landmark", 730)])
def test_measurements_as_in_tmerge(tmp_path, name, landmark):
    visits = public_data("pbcseq_visits")
    visits.loc[::5, "albumin"] = np.nan
    variables = {"bili": NUMBER, "albumin": NUMBER, "visits": NUMBER}
    loaded = with_updates(
        tmp_path,
        public_data("pbcseq"),
        visits.sample(frac=1, random_state=1).to_csv(index=False),
        {"values": ["bili", "albumin"], "count": "visits"},
        outcome={"time": "futime", "event": [2], "censored": [0, 1], "landmark": landmark},
        variables=variables | {"arm": {"column": "sex", "levels": ["f", "m"]}},
    )
    assert_as_in_r(name, loaded, variables)


def test_recurrent_events_as_in_tmerge(tmp_path):
    rows = public_data("cgd")
    followed = rows.groupby("id").last().assign(time=lambda last: last.tstop, status=0)
    variables = {"earlier": NUMBER, "ever": {"type": "categorical", "levels": [0, 1]}}
    loaded = with_updates(
        tmp_path,
        followed,
        rows.query("status == 1").rename(columns={"tstop": "day"}).to_csv(index=False),
        {"status": "status", "count": "earlier", "indicator": "ever"},
        outcome={"recurrent": True},
        variables=variables | {"arm": {"column": "sex", "levels": ["female", "male"]}},
    )
    assert_as_in_r("recurrent", loaded, variables)
    pairs = set(zip(loaded.cohort.cluster, loaded.cohort.subject, strict=True))
    assert len(pairs) == len(set(loaded.cohort.cluster)) == len(followed)


def test_a_value_applies_only_after_its_time(tmp_path):
    rows = "id,arm,age,time,status\n1,A,50,10,1\n2,B,60,20,0\n"
    changes = "id,day,age\n1,4,51\n1,10,99\n2,-3,59\n2,,70\n3,1,70\n"
    found = with_updates(tmp_path, rows, changes, {"values": ["age"]}).cohort
    assert list(zip(found.entry, found.time, found.cause, found.values["age"], strict=True)) == [
        (0, 4, 0, 50),
        (4, 10, 1, 51),
        (0, 20, 0, 59),
    ]
    assert notes(found) == [("unused_updates", 2), ("rows_added", 1)]


def test_updates_may_be_dated(tmp_path):
    rows = "id,arm,age,in,out,status\n1,A,50,2020-01-01,2020-01-11,1\n2,B,60,2020-02-01,2020-02-21,0\n"
    outcome = {"time": None, "start": "in", "end": "out"}
    found = with_updates(tmp_path, rows, "id,day,age\n2,13/02/2020,61\n", {"values": ["age"]}, outcome=outcome).cohort
    assert (found.entry.tolist(), found.time.tolist()) == ([0, 0, 12], [10, 12, 20])


@pytest.mark.parametrize(
    ("changes", "update", "said"),
    [
        ("id,day,age\n1,4,51\n1,4,52\n", {"values": ["age"]}, "changes.csv, line 3: column 'age' has '52'"),
        ("id,day,age\n1,4,old\n", {"values": ["age"]}, "changes.csv, line 2: column 'age' has 'old'"),
        ("id,day,age\nX,4,51\n", {"values": ["age"]}, "no value matches a subject"),
        ("id,day,what\n1,4,1\n", {"status": "what"}, "Set `outcome.recurrent: true`"),
        ("id,day,what\n2,4,1\n2,4,1\n", {"status": "what"}, "another event at the same time"),
    ],
)
def test_faulty_updates_are_refused(tmp_path, changes, update, said):
    assert said in refusal(
        with_updates, tmp_path, "id,arm,age,time,status\n1,A,50,10,1\n2,B,60,20,0\n", changes, update
    )


def test_intervals_share_their_subject(tmp_path):
    found = intervals(tmp_path, INTERVALS + "3,A,1,4,4,0\n")
    assert (found.subjects, steps(found)) == (2, [("zero_length", 1)])
    assert found.subject[0] == found.subject[2]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("2,B,60,6,8,0", "line 5: this interval overlaps the same subject's on line 3"),
        ("1,B,51,9,12,0", "line 5: this subject is followed after an event on line 4"),
        ("3,B,51,9,8,0", "line 5: column 'start' has '9': entry is after the end"),
        ("3,B,51,-1,8,0", "line 5: column 'start' has '-1'"),
    ],
)
def test_faulty_intervals_are_refused(tmp_path, row, said):
    assert said in refusal(intervals, tmp_path, INTERVALS + row)


@pytest.mark.parametrize("keys", [{"outcome": {"recurrent": True}}, {"cluster": "id"}, {"frailty": "id"}])
def test_rows_after_an_event_need_their_dependence_named(tmp_path, keys):
    assert len(intervals(tmp_path, INTERVALS + "1,B,51,9,12,0", **keys)) == 4


def test_imputation_refuses_repeated_rows_and_points_to_a_landmark(tmp_path):
    assert "`outcome.landmark`" in refusal(intervals, tmp_path, imputation={})


def test_a_landmark_restarts_the_clock_and_stops_at_a_gap(tmp_path):
    rows = INTERVALS + "2,B,61,8,20,1\n3,A,70,0,2,1\n4,A,70,3,9,1\n"
    found = intervals(tmp_path, rows, outcome={"landmark": 2})
    assert list(zip(found.time, found.cause, found.values["age"], strict=True)) == [(5, 0, 60), (7, 1, 50)]
    assert (found.entry, steps(found), notes(found)) == (None, [("not_at_landmark", 2)], [("rows_merged", 2)])


def test_states_carry_over_from_row_to_row(tmp_path):
    rows = (
        "id,arm,age,start,time,status\n1,A,1,0,1,2\n1,A,1,1,2,0\n1,A,1,2,3,3\n1,A,1,3,4,2\n1,A,1,4,5,1\n2,B,1,0,6,0\n"
    )
    found = intervals(tmp_path, rows, multistate=STATES)
    assert found.state_before.tolist() == [0, 1, 1, 0, 1, 0]
    assert found.state_after.tolist() == [1, 1, 0, 1, 2, 0]
    assert found.cause.tolist() == [0, 0, 0, 0, 1, 0]
    assert "line 7: follow-up goes on in 'Dead'" in refusal(
        intervals, tmp_path, rows.replace("2,B,1,0", "1,B,1,5"), multistate=STATES
    )


def test_an_undeclared_transition_is_refused(tmp_path):
    assert "line 4: the move from 'Well' to 'Dead'" in refusal(intervals, tmp_path, multistate=STATES)


def test_a_move_that_takes_no_time_is_not_dropped(tmp_path):
    assert "line 5: column 'status' has '2'" in refusal(
        intervals, tmp_path, INTERVALS + "1,A,50,5,5,2", multistate=STATES
    )


@pytest.mark.parametrize("unknown", ["1,A,1,1,,2", "1,A,1,,,2", "1,A,1,1,2,"])
def test_a_gap_that_later_states_depend_on_is_refused(tmp_path, unknown):
    rows = f"id,arm,age,start,time,status\n1,A,1,0,1,0\n{unknown}\n2,B,1,0,6,0\n"
    assert "line 3: column 'status'" in refusal(intervals, tmp_path, rows + "1,A,1,2,3,0\n", multistate=STATES)
    if ",,," not in unknown:
        assert len(intervals(tmp_path, rows, multistate=STATES)) == 2


def test_names_are_seen_to_identify_however_many_rows_each_has(tmp_path):
    rows = "id,arm,age,start,time,status,name\n"
    rows += "".join(f"{n},{'AB'[n % 2]},1,{day},{day + 1},0,P{n}\n" for n in range(8) for day in range(9))
    assert "8 values among 8 subjects" in refusal(
        intervals, tmp_path, rows, variables={"name": {"type": "categorical"}}
    )


def test_a_state_that_cannot_lead_to_the_event_competes_with_it(tmp_path):
    states = {
        "initial": "Well",
        "states": {2: "Moved", 1: "Dead"},
        "transitions": [["Well", "Moved"], ["Well", "Dead"]],
    }
    found = intervals(tmp_path, INTERVALS.replace("7,0", "7,2"), multistate=states)
    assert (found.cause.tolist(), found.causes) == ([0, 2, 1], ("Event", "Moved"))
