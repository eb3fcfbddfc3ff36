import io

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from inputs import ROWS, assert_is_rows, cohort, dataset, refusal, study
from survreport.data.inputs import Input
from survreport.data.subjects import read_new_subjects
from survreport.data.variables import pattern_value

SEX = {"variables": {"sex": {"type": "categorical"}}}


def labelled(folder, name="data.dta", **columns):
    """The bytes of ROWS as a Stata file, with these columns, each given as its codes and their labels."""
    frame = pd.read_csv(io.StringIO(ROWS)).assign(**{column: codes for column, (codes, _) in columns.items()})
    labels = {column: labels for column, (_, labels) in columns.items()}
    pyreadstat.write_dta(frame, folder / name, variable_value_labels=labels)
    return (folder / name).read_bytes()


def stage(folder, codes, labels, **keys):
    found = cohort(folder, labelled(folder, stage=(codes, labels)), variables={"stage": {"type": "ordinal", **keys}})
    return (found.variables | found.withheld)["stage"].levels, found.values["stage"].tolist()


def test_a_status_is_matched_by_its_labels_where_only_they_fit(tmp_path):
    assert_is_rows(cohort(tmp_path, labelled(tmp_path, status=([2, 1, 2, 2], {1: "0", 2: "1"}))))


def test_levels_are_matched_one_way_for_the_whole_column(tmp_path):
    encoded = ([1, 2, 3, 1], {1: "2", 2: "3", 3: "4"})
    assert stage(tmp_path, *encoded, levels=[2, 3, 4]) == ({"2": "2", "3": "3", "4": "4"}, [0, 1, 2, 0])
    assert stage(tmp_path, *encoded, levels=[1, 2, 3]) == ({"1": "2", "2": "3", "3": "4"}, [0, 1, 2, 0])


def test_codes_and_labels_that_both_fit_are_refused(tmp_path):
    swapped = ([1, 2, 2, 1], {1: "2", 2: "1"})
    assert "fit both the codes and the labels" in refusal(stage, tmp_path, *swapped, levels=[1, 2])
    for keys in ({}, {"levels": {1: 2, 2: 1}}):
        assert stage(tmp_path, *swapped, **keys) == ({"1": "2", "2": "1"}, [0, 1, 1, 0])
    content = labelled(tmp_path, itt=([1, 2, 2, 2], {1: "0", 2: "1"}))
    assert "fit both" in refusal(cohort, tmp_path, content, data={"keep": [{"column": "itt", "in": [1]}]})


def test_a_measurement_labelled_with_another_number_is_refused(tmp_path):
    content = labelled(tmp_path, age=([2, 3, 2, 1], {1: "48", 2: "61", 3: "70"}))
    assert "column 'age' has '2', '3', '1': the file labels it with another" in refusal(cohort, tmp_path, content)


@pytest.mark.parametrize("levels", [{}, {"levels": [1, 2]}, {"levels": ["No", "Yes"]}])
def test_a_missing_code_may_be_given_by_its_label(tmp_path, levels):
    smokes = ([1, 2, 9, 1], {1: "No", 2: "Yes", 9: "Unknown"})
    found, values = stage(tmp_path, *smokes, **levels, missing=["unknown"])
    assert list(found.values()) == ["No", "Yes"]
    np.testing.assert_array_equal(values, [0, 1, np.nan, 0])


def test_a_missing_measurement_may_be_given_by_its_label(tmp_path):
    content = labelled(tmp_path, age=([61.5, 70, 98, 48.25], {98: "No answer"}))
    assert_is_rows(cohort(tmp_path, content, data={"missing": ["No answer"]}))


def scored(folder, content, labels=("F", "M")):
    development = labelled(folder, sex=([1, 2, 1, 2], dict(enumerate(labels, 1))))
    sex = cohort(folder, development, **SEX).variables["sex"]
    return read_new_subjects(study(**SEX), {"sex": sex}, Input("new", content)).values["sex"].tolist()


@pytest.mark.parametrize("labels", [{1: "M"}, {1: "Male", 2: "Female"}])
def test_new_subjects_whose_labels_contradict_the_model_are_refused(tmp_path, labels):
    said = refusal(scored, tmp_path, labelled(tmp_path, sex=([1, 1, 1, 1], labels)))
    assert f"the file labels '1' as '{labels[1]}', but that level is 'F'" in said


@pytest.mark.parametrize("labels", [{1: "F", 2: "M"}, {1: "Women", 2: "Men"}])
def test_the_files_labels_still_count_where_the_study_has_its_own(tmp_path, labels):
    own = {"variables": {"sex": {"type": "categorical", "levels": {1: "Women", 2: "Men"}}}}
    development = labelled(tmp_path, sex=([1, 2, 1, 2], labels))
    sex = cohort(tmp_path, development, **own).variables["sex"]

    def read(content):
        return read_new_subjects(study(**own), {"sex": sex}, Input("new", content)).values["sex"].tolist()

    assert read(development) == read(b"sex\n1\n2\n1\n2\n") == [0, 1, 0, 1]
    assert "but that level is 'Women'" in refusal(read, labelled(tmp_path, sex=([1, 1, 1, 1], {1: "M"})))


def test_new_subjects_may_have_the_codes_or_the_labels(tmp_path):
    assert scored(tmp_path, labelled(tmp_path, sex=([2, 2, 1, 2], {1: "f", 2: "m"}))) == [1, 1, 0, 1]
    assert scored(tmp_path, b"id,sex\n1,2\n2,1\n") == scored(tmp_path, b"id,sex\n1,M\n2,F\n") == [1, 0]
    assert scored(tmp_path, b"id,sex\n1,1\n2,0\n", ("0", "1")) == [1, 0]
    assert "fit both" in refusal(scored, tmp_path, b"id,sex\n1,1\n", ("0", "1"))


def test_validation_data_whose_labels_contradict_the_model_is_refused(tmp_path):
    labelled(tmp_path, "new.dta", sex=([1, 2, 1, 2], {1: "M", 2: "F"}))
    content = labelled(tmp_path, sex=([1, 2, 1, 2], {1: "F", 2: "M"}))
    roles = {"type": "prediction", "treatment": None, "covariates": None, "candidates": ["sex"]}
    said = refusal(dataset, tmp_path, content, validation={"data": {"path": "new.dta"}}, **roles, **SEX)
    assert said.startswith("new.dta, row 1") and "1 = F, 2 = M" in said


def test_validation_data_whose_status_labels_are_reversed_is_refused(tmp_path):
    labelled(tmp_path, "new.dta", status=([1, 0, 1, 0], {0: "Dead", 1: "Alive"}))
    content = labelled(tmp_path, status=([1, 0, 1, 0], {0: "Alive", 1: "Dead"}))
    roles = {"type": "prediction", "treatment": None, "covariates": None, "candidates": ["arm"]}
    assert "has another code" in refusal(dataset, tmp_path, content, validation={"data": {"path": "new.dta"}}, **roles)


def test_a_keep_rule_that_fits_codes_and_labels_is_refused(tmp_path):
    content = labelled(tmp_path, ecog=([1, 2, 3, 4], {1: "0", 2: "1", 3: "2", 4: "3"}))
    assert "fit both" in refusal(cohort, tmp_path, content, data={"keep": [{"column": "ecog", "in": [3, 4]}]})


def test_a_pattern_may_name_a_label_unless_it_is_a_code_too(tmp_path):
    content = labelled(tmp_path, sex=([1, 2, 3, 3], {1: "F", 2: "1", 3: "M"}))
    sex = cohort(tmp_path, content, **SEX).variables["sex"]
    assert (pattern_value(sex, "m"), pattern_value(sex, "3")) == (2, 2)
    assert "the label of another" in refusal(pattern_value, sex, "1")


@pytest.mark.parametrize(
    ("unit", "start", "end", "days"), [("m", 720, 722, 60), ("q", 240, 241, 91), ("w", 3120, 3173, 373)]
)
def test_statas_periods_are_dates(tmp_path, unit, start, end, days):
    frame = pd.read_csv(io.StringIO(ROWS)).assign(first=start, last=end)
    pyreadstat.write_dta(frame, tmp_path / "data.dta", variable_format=dict.fromkeys(("first", "last"), f"%t{unit}"))
    outcome = {"time": None, "start": "first", "end": "last"}
    assert set(cohort(tmp_path, (tmp_path / "data.dta").read_bytes(), outcome=outcome).time) == {days}
