import numpy as np
import pandas as pd
import pytest

from inputs import ROWS, assert_is_rows, cohort, dataset, notes, refusal, steps, study
from support import public_data
from survreport.data.inputs import Input
from survreport.data.subjects import read_new_subjects
from survreport.data.variables import pattern_value

SITE = {"variables": {"site": {"type": "categorical"}}}


def with_column(name, *cells):
    return "".join(f"{line},{cell}\n" for line, cell in zip(ROWS.split(), (name, *cells), strict=True))


def many(rows, **columns):
    row = np.arange(rows)
    return pd.DataFrame(
        {"id": row, "arm": np.where(row % 2, "A", "B"), "age": 50, "time": row + 1, "status": row % 3 % 2, **columns}
    )


def test_all_faults_come_together_grouped_by_kind(tmp_path):
    content = "id,arm,age,time,status\n1,C,>89,-1,1\n2,B,<18,2,9\n2,A,0,3,0\n,A,inf,4,0\n"
    faults = refusal(cohort, tmp_path, content, variables={"age": {"transform": "log"}}).splitlines()
    assert sorted(fault.split(": ")[:2] for fault in faults) == [
        ["data.csv, line 2", "column 'arm' has 'C'"],
        ["data.csv, line 2", "column 'time' has '-1'"],
        ["data.csv, line 2, line 3, line 5 (3 rows in all)", "column 'age' has '>89', '<18', 'inf'"],
        ["data.csv, line 3", "column 'status' has '9'"],
        ["data.csv, line 4", "column 'age' has '0'"],
        ["data.csv, line 4", "column 'id' has '2'"],
        ["data.csv, line 5", "column 'id' has an empty cell"],
    ]


def test_each_exclusion_is_counted_in_order(tmp_path):
    content = ROWS + "5,A,1,,1\n6,A,1,5,\n7,,1,5,1\n8,A,99,oops,7\n"
    found = cohort(tmp_path, content, data={"keep": [{"column": "id", "min": 1, "max": 7}]})
    assert steps(found) == [("keep", 1), ("missing_time", 1), ("missing_status", 1), ("missing_focus", 1)]
    assert (found.rows_read, len(found)) == (8, 4)


def test_keep_drops_a_missing_value_and_says_so(tmp_path):
    keys = {"data": {"keep": [{"column": "age", "min": 18}]}, "variables": {"age": {"missing": [999]}}}
    found = cohort(tmp_path, ROWS.replace(",,", ",999,"), **keys)
    assert (steps(found), notes(found)) == ([("keep", 1)], [("missing_in_keep", 1)])


def test_keep_refuses_a_mistyped_code_and_text_in_a_range(tmp_path):
    content = with_column("set", "Full", "Full", "Safety", "Other")
    keep = [{"column": "set", "in": ["Full", "Safty"]}]
    assert "`keep` lists 'Safty', which no row has" in refusal(cohort, tmp_path, content, data={"keep": keep})
    keep = [{"column": "age", "min": 18}]
    assert "'>89': this is not a number" in refusal(cohort, tmp_path, ROWS.replace("70", ">89"), data={"keep": keep})


def test_a_blank_status_needs_a_role_where_nothing_else_is_censored(tmp_path):
    content = ROWS.replace(",0\n", ",\n")
    assert "no row is censored" in refusal(cohort, tmp_path, content)
    assert_is_rows(cohort(tmp_path, content, outcome={"censored": [""]}))


def test_a_declared_level_is_never_missing(tmp_path):
    assert_is_rows(cohort(tmp_path, ROWS.replace(",A,", ",NA,"), variables={"arm": {"levels": ["NA", "B"]}}))


def test_a_missing_code_matches_as_a_number_but_spares_identifiers(tmp_path):
    assert_is_rows(cohort(tmp_path, ROWS.replace(",,", ",3.0,"), data={"missing": [3]}))


def test_codes_that_differ_in_case_are_told_apart_only_if_declared(tmp_path):
    content = with_column("site", "AA", "Aa", "aa", "AA")
    assert "only in letter case" in refusal(cohort, tmp_path, content, **SITE)
    for levels, values in ((["AA", "Aa", "aa"], [0, 1, 2, 0]), (["AA"], [0, 0, 0, 0])):
        found = cohort(tmp_path, content, variables={"site": {"type": "categorical", "levels": levels}})
        assert found.values["site"].tolist() == values


def test_undeclared_levels_sort_as_numbers_then_words(tmp_path):
    found = cohort(tmp_path, with_column("site", "10", "b", "9.0", "A"), **SITE)
    assert list(found.variables["site"].levels) == ["9", "10", "A", "b"]


def test_a_level_without_rows_is_left_out(tmp_path):
    found = cohort(tmp_path, variables={"arm": {"levels": ["C", "A", "B"]}})
    assert_is_rows(found)
    assert [(note.kind, note.level) for note in found.notes] == [("empty_level", "C")]


def test_cut_makes_an_ordinal_factor_closed_on_the_left(tmp_path):
    found = cohort(tmp_path, variables={"age": {"cut": [50, 70]}})
    info = found.variables["age"]
    assert (info.type, list(info.levels)) == ("ordinal", ["<50", "[50,70)", ">=70"])
    np.testing.assert_array_equal(found.values["age"], [1, 2, np.nan, 0])
    assert (pattern_value(info, "50"), pattern_value(found.variables["arm"], "b")) == (1, 1)


def test_each_competing_code_is_a_cause(tmp_path):
    content = ROWS.replace("30,1", "30,7").replace("1400,1", "1400,other death")
    found = cohort(tmp_path, content, outcome={"competing": ["other death", 7], "labels": {7: "Transplant"}})
    assert (found.cause.tolist(), found.causes) == ([1, 0, 3, 2], ("Event", "Other death", "Transplant"))


def test_identifiers_spelt_two_ways_are_refused_unless_exact(tmp_path):
    content = ROWS.replace("\n2,", "\n001,")
    assert "has '001': it differs from '1'" in refusal(cohort, tmp_path, content)
    assert dataset(tmp_path, content, data={"exact_ids": True}).identifiers.to_pylist() == ["1", "001", "3", "4"]


@pytest.mark.parametrize("rows", [12, 5000])
def test_an_identifier_as_a_factor_is_refused_without_its_values(tmp_path, rows):
    message = refusal(cohort, tmp_path, many(rows, site=[f"Patient {n}" for n in range(rows)]), **SITE)
    assert f"{rows:,} values" in message
    assert "Patient" not in message


def test_matched_sets_stratify_under_numbers(tmp_path):
    found = cohort(tmp_path, many(400, site=[f"Family {n // 2}" for n in range(400)]), strata=["site"], **SITE)
    assert len(found.variables["site"].levels) == 200
    assert "Family" not in repr(found.variables)


@pytest.mark.parametrize(
    "looking_up",
    [
        {"patterns": {"One": {"arm": "A", "site": "Family 1"}}},
        {"type": "prediction", "treatment": None, "covariates": None, "candidates": ["arm"]},
    ],
)
def test_numbered_strata_are_never_looked_up(tmp_path, looking_up):
    frame = many(400, site=[f"Family {n // 2}" for n in range(400)])
    assert "200 values among 400 subjects" in refusal(cohort, tmp_path, frame, strata=["site"], **SITE, **looking_up)


def test_a_new_subject_at_a_level_without_rows_is_refused(tmp_path):
    keys = {"variables": {"arm": {"levels": ["A", "a", "B"]}}}
    arm = {"arm": cohort(tmp_path, **keys).variables["arm"]}
    said = refusal(read_new_subjects, study(**keys), arm, Input("new.csv", b"id,arm\n1,A\n2,a\n"))
    assert "line 3" in said and "without any row at this level" in said


@pytest.mark.parametrize(
    ("frame", "changes", "said"),
    [
        (many(6, age=np.nan), {}, "'age' is missing in every analysed row"),
        (many(6, arm="A"), {}, "nothing to compare"),
        (
            many(6, age=range(6)),
            {"treatment": "age", "covariates": [], "variables": {"age": {"cut": [3, 9]}}},
            "without rows",
        ),
        (many(6, site=1), {"cluster": "site"}, "all rows are in one group"),
        (many(6, time=np.nan, status=1), {}, "no row is left"),
        (many(6, arm=None), {}, "Rows excluded: 6 (arm is missing)."),
        (
            many(900, site=np.arange(900) % 30, ward=np.arange(900) % 31),
            {
                "variables": {"site": {"type": "categorical"}, "ward": {"type": "categorical"}},
                "interactions": ["site:ward"],
            },
            "931 coefficients, and the limit is 500",
        ),
    ],
)
def test_rows_that_cannot_bear_the_study_are_refused(tmp_path, frame, changes, said):
    assert said in refusal(cohort, tmp_path, frame, **changes)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_near_ties_merge_in_any_unit(tmp_path, unit):
    frame = many(4, time=np.array([0.1 + 0.2, 0.3, 0.30001, 0.7]) * unit, start=np.array([0, 0, 0, 0.1 + 0.2]) * unit)
    found = cohort(tmp_path, frame, outcome={"entry": "start"})
    assert found.time[0] == found.time[1] == found.entry[3] < found.time[2]
    assert found.cause[:2].tolist() == [1, 0]


@pytest.mark.parametrize("seed", range(3))
def test_neither_row_order_nor_the_names_of_subjects_change_the_cohort(tmp_path, seed):
    rng = np.random.default_rng(seed)
    frame = public_data("cgd").assign(arm=lambda rows: np.where(rows.treat == "placebo", "A", "B"), age=1)
    frame = frame.assign(site=frame.id % 40, time=frame.tstop)
    shuffled = frame.sample(frac=1, random_state=rng)
    shuffled["id"] = [f"S{number}" for number in rng.permutation(200)[shuffled.id]]
    first, second = (cohort(tmp_path, rows, outcome={"entry": "tstart"}, cluster="site") for rows in (frame, shuffled))
    for name in ("time", "cause", "entry", "subject", "cluster"):
        np.testing.assert_array_equal(getattr(first, name), getattr(second, name))
    np.testing.assert_array_equal(first.values["arm"], second.values["arm"])
    assert (np.diff(first.time) >= 0).all()


def test_validation_data_takes_the_development_levels_and_missing_codes(tmp_path):
    roles = {"type": "prediction", "treatment": None, "covariates": None, "candidates": ["arm", "age"]}
    changes = {
        "data": {"missing": [-9]},
        "variables": {"arm": {"levels": None}},
        "validation": {"data": {"path": "new.csv"}},
    }
    (tmp_path / "new.csv").write_text("arm,age,time,status\nB,-9,1,1\nB,50,2,0\n")
    external = dataset(tmp_path, **roles, **changes).external
    assert external.values["arm"].tolist() == [1, 1]
    np.testing.assert_array_equal(external.values["age"], [np.nan, 50])
    (tmp_path / "new.csv").write_text("arm,age,time,status\nC,50,1,1\n")
    assert "new.csv, line 2: column 'arm' has 'C'" in refusal(dataset, tmp_path, **roles, **changes)


def test_new_subjects_keep_their_order_and_need_no_outcome(tmp_path):
    variables = cohort(tmp_path).variables
    subjects = read_new_subjects(study(), variables, Input("new.csv", b"ID;Age;Arm\n9;70,5;b\n7;NA;A\n"))
    assert (subjects.values["arm"].tolist(), subjects.lines.tolist()) == ([1, 0], [2, 3])
    assert subjects.ids.texts == ["9", "7"]
    np.testing.assert_array_equal(subjects.values["age"], [70.5, np.nan])
    assert "line 2" in refusal(read_new_subjects, study(), variables, Input("new.csv", b"age,arm\n1,C\n"))
