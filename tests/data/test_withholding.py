"""Levels that the data supplies are numbered where they may identify."""

import numpy as np
import pandas as pd
import pytest

from inputs import cohort

ROWS = pd.DataFrame({"id": 7000 + np.arange(120), "arm": np.resize(["A", "B"], 120), "age": 50 + np.arange(120) % 9})
ROWS = ROWS.assign(time=1 + np.arange(120), status=1)


def levels(folder, column, declared=None, **keys):
    variables = {"group": {"type": "categorical"} | ({"levels": declared} if declared else {})}
    keys = {"covariates": ["age", "group"]} | keys
    return cohort(folder, ROWS.assign(group=column), variables=variables, **keys).variables["group"].levels


@pytest.mark.parametrize(("subjects", "shown"), [(1, "Unnamed level 1"), (4, "Unnamed level 1"), (5, "sailor")])
def test_a_label_needs_five_subjects(tmp_path, subjects, shown):
    assert list(levels(tmp_path, ["sailor"] * subjects + ["clerk"] * (120 - subjects)).values()) == ["clerk", shown]


def test_a_declared_level_and_a_grade_keep_their_names(tmp_path):
    assert list(levels(tmp_path, ["sailor"] + ["clerk"] * 119, ["clerk", "sailor"])) == ["clerk", "sailor"]
    assert list(levels(tmp_path, [3] + [0] * 119)) == ["0", "3"]


@pytest.mark.parametrize("size", [3, 5, 15])
def test_sets_named_after_a_member_are_numbered(tmp_path, size):
    found = levels(tmp_path, ROWS.id[::size].repeat(size).to_numpy(), covariates=["age"], strata=["group"])
    assert list(found.values()) == [f"Stratum {number + 1}" for number in range(120 // size)]


def test_sites_whose_numbers_some_subjects_have_too_keep_them(tmp_path):
    assert list(levels(tmp_path, np.repeat(7001 + np.arange(6), 20))) == [str(7001 + site) for site in range(6)]


@pytest.mark.parametrize("role", ["cluster", "frailty"])
def test_a_factor_that_also_groups_rows_is_numbered(tmp_path, role):
    found = levels(tmp_path, np.repeat(["Ward", "Young", "Zhou"], 40), **{role: "group"})
    assert list(found.values()) == ["Group 1", "Group 2", "Group 3"]
