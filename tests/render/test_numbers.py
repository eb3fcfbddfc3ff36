import random

import pytest

from survreport.render.numbers import MINUS, plain, rounded
from survreport.render.tables import as_text


@pytest.mark.parametrize(
    ("value", "kind", "text"),
    [
        (1204, "count", "1,204"),
        (1.0588, "ratio", "1.06"),
        (12.34, "ratio", "12.3"),
        (0.0421, "ratio", "0.042"),
        (1e9, "ratio", ">1,000"),
        (1e-9, "ratio", "<0.001"),
        (-0.2, "ratio", "−0.20"),
        (0.0, "p", "<0.001"),
        (0.0312, "p", "0.031"),
        (0.749, "p", "0.75"),
        (1.0, "p", ">0.99"),
        (0.126, "change", "12.6%"),
        (-0.00001, "proportion", "0.0%"),
        (-0.25, "coefficient", "−0.250"),
        (0.00012345, "number", "0.000123"),
        (1, "flag", "yes"),
    ],
)
def test_each_kind_is_rounded_in_its_own_way(value, kind, text):
    assert rounded(value, kind) == text


@pytest.mark.parametrize(
    ("value", "kind", "boundary", "text"),
    [
        (0.04996, "p", 0.05, "0.04996"),
        (0.1004, "p", 0.1, "0.1004"),
        (0.09996, "change", 0.1, "9.996%"),
        (0.1, "change", 0.1, "10.0%"),
        (1.003, "ratio", 1.0, "1.003"),
        (0.0004, "p", 0.0001, "0.0004"),
    ],
)
def test_digits_are_added_until_a_number_is_on_its_side_of_the_threshold(value, kind, boundary, text):
    assert rounded(value, kind, boundary) == text


def test_no_rounded_number_crosses_or_lands_on_its_threshold():
    draws = random.Random(1)
    for _ in range(2000):
        value = 0.05 + draws.choice((-1, 1)) * 10 ** draws.uniform(-10, -1.4)
        shown = float(rounded(value, "p", 0.05))
        assert (shown < 0.05, shown > 0.05) == (value < 0.05, value > 0.05)


def test_chosen_numbers_are_written_plainly():
    assert [plain(value) for value in (100, 0.1, 2500.0, -0.5, 0.1 + 0.2)] == [
        "100",
        "0.1",
        "2,500",
        f"{MINUS}0.5",
        "0.3",
    ]


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1", "-ve"])
def test_a_cell_that_would_open_as_a_formula_is_marked_as_text(cell):
    assert as_text(cell) == f"'{cell}"


@pytest.mark.parametrize("cell", ["-1", "-1.5e-07", "+2", "-1,204.5", "<=20", ">50", "Lev+5FU", "+", "-", "+/-", ""])
def test_other_cells_are_untouched(cell):
    assert as_text(cell) == cell
