import numpy as np
import pytest

from inputs import cohort, refusal, study

NAN = np.nan
ROWS = """id,arm,time,status,x,ph.ecog,class,my col,smoker,born,seen
1,A,1,1,4,1,2,10,Yes,25/12/1990,2000-12-25
2,B,2,0,9,0,3,20,no,01/02/2000,2000-02-11
3,A,3,1,,2,99,30,,,2001-01-01
"""


def values(folder, formula, **keys):
    found = cohort(folder, ROWS, variables={"age": {"formula": formula, **keys}})
    return found.values["age"].tolist()


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("1 + x * 2 - 6 / 3", [7, 17, NAN]),
        ("-x ** 2", [-16, -81, NAN]),
        ("2 * x ^ 0.5 + 1e1", [14, 16, NAN]),
        ("sqrt(x) + abs(-class) + log(exp(ph.ecog))", [5, 6, NAN]),
        ("min(x, 5, `my col`) + max(ph.ecog, 1)", [5, 6, NAN]),
        ("x > 4", [0, 1, NAN]),
        ("x >= 4 and not (class != 2) or ph.ecog == 2", [1, 0, NAN]),
        ("x ** 0", [1, 1, NAN]),
        ('smoker == "yes"', [1, 0, NAN]),
        ("seen - born", [3653, 10, NAN]),
        ('seen + 1 >= "2000-12-26"', [1, 0, 1]),
        ("`MY COL` − 1", [9, 19, 29]),
    ],
)
def test_by_hand(tmp_path, formula, expected):
    np.testing.assert_allclose(values(tmp_path, formula), expected)


def test_missing_codes_are_the_operands_and_not_the_results(tmp_path):
    np.testing.assert_array_equal(values(tmp_path, "class + 97", missing=[99]), [99, 100, NAN])


def test_an_operand_keeps_its_own_variables_codes_and_limits(tmp_path):
    variables = {"age": {"formula": "class + 1"}, "class": {"type": "continuous", "missing": [99]}}
    np.testing.assert_array_equal(cohort(tmp_path, ROWS, variables=variables).values["age"], [3, 4, NAN])


def test_a_comparison_makes_a_factor(tmp_path):
    assert values(tmp_path, "class > 2", type="categorical", levels={0: "Low", 1: "High"}) == [0, 1, 1]


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        ("x / ph.ecog", "line 3: the formula of 'age' has no result where x is '9' and ph.ecog is '0'"),
        ("log(ph.ecog) < 0", "line 3: the formula of 'age' has no result"),
        ("sqrt(x - 5)", "line 2: the formula"),
        ("`my col` ** `my col` ** x", "line 2, line 3 (2 rows in all): the formula"),
        ("smoker + 1", "line 2, line 3 (2 rows in all): column 'smoker' has 'Yes', 'no': this is not a number"),
        ("seen + 1", "gives a date"),
        ("seen * 2", "uses a date as a number"),
        ('x + "a"', "has the text 'a'"),
        ("x.real", "there is no column 'x.real'"),
        ("y + 1", "there is no column 'y', which `variables.age` names"),
    ],
)
def test_a_formula_without_a_result(tmp_path, formula, said):
    assert said in refusal(values, tmp_path, formula)


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        ("open(x)", "there is no function 'open'"),
        ("x[0]", "'[' has no meaning"),
        ("(x).real", "'.' has no meaning"),
        ("x if x else 1", "this is not a formula"),
        ("x = 1", "write == to compare"),
        ("x // 2", "this is not a formula"),
        ("x * 1,5", "decimals take a point"),
        ("log(x, 2)", "takes one argument"),
        ("max(*x, 1)", "this is not a formula"),
        ("1 < x < 3", "two things at a time"),
        ("1 + 2", "no column"),
        ("x ** 1000", "a power is limited to 100"),
        ("x * 9 ** 9 ** 9", "a power is limited to 100"),
        ("x" + " + x" * 1000, "limited to 2,000 characters"),
        ("-" * 1500 + "x", "formula"),
        ("(" * 900 + "x" + ")" * 900, "this is not a formula"),
        ("x" + "+x" * 200, "limited to 100 levels"),
        ("time / 2", "cannot also explain the outcome"),
        ("id > 5", "identifies subjects"),
    ],
    ids=lambda value: value[:20],
)
def test_a_formula_stays_data(formula, said):
    assert said in refusal(study, variables={"age": {"formula": formula}})
