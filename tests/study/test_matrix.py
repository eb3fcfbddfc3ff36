import pytest

from inputs import refusal, study_text
from survreport.study.loading import parse_study
from survreport.study.matrix import expand

ADULTS = {"column": "age", "min": 18}


def variants(matrix, **changes):
    return expand(study_text(matrix=matrix, **changes).encode(), "study.yaml")


def test_a_study_without_a_matrix_is_itself():
    assert expand(study_text().encode(), "study.yaml") == {"": study_text().encode()}


def test_every_combination_is_a_whole_study():
    matrix = {
        "endpoint": {"OS": {}, "PFS/DFS": {"outcome": {"time": "pfs", "event": ["010"]}}},
        "population": {"all": {}, "over 65": {"data": {"keep": [{"column": "age", "min": 65}]}}},
    }
    studies = variants(matrix, data={"keep": [ADULTS]})
    assert list(studies) == ["os-all", "os-over_65", "pfs_dfs-all", "pfs_dfs-over_65"]
    last = parse_study(studies["pfs_dfs-over_65"], "study.yaml")
    assert last.title == "Test (PFS/DFS, over 65)"
    assert (last.outcome.time, last.outcome.event, last.outcome.status) == ("pfs", ("010",), "status")
    assert [rule.min for rule in last.data.keep] == ["18", "65"]


def test_a_fault_has_the_line_of_its_alternative():
    text = study_text() + "matrix:\n  model:\n    good: {}\n    bad: {model: gompertz}\n"
    message = refusal(expand, text.encode(), "study.yaml")
    assert f"line {len(text.splitlines())}: model: found 'gompertz'" in message
    assert "'bad'" in message


@pytest.mark.parametrize(
    ("matrix", "said"),
    [
        ({"endpoint": ["OS", "PFS"]}, "named alternatives"),
        ({"endpoint": {"a b": {}, "A/B": {}}}, "two studies would be named 'a_b'"),
        ({axis: {str(n): {} for n in range(11)} for axis in "abc"}, "1,331 studies, and the limit is 1,000"),
    ],
)
def test_a_faulty_matrix(matrix, said):
    assert said in refusal(variants, matrix)


def test_signs_keep_alternatives_apart():
    names = {"<65": "lt_65", ">=65": "ge_65", "ER+": "er_plus", "ER-": "er_minus", "ER-/PR+": "er_minus_pr_plus"}
    names |= {"20-50": "20_50", "I - II": "i_ii"}
    assert list(variants({"group": {name: {} for name in names}})) == list(names.values())


def test_long_names_differ_and_depend_on_no_other():
    first, second = ("patients who completed the induction phase " + end for end in ("early", "late"))
    both = list(variants({"group": {first: {}, second: {}}}))
    assert len(both) == 2 and both[1:] == list(variants({"group": {second: {}}}))


def test_single_rules_add_up_and_a_single_join_is_replaced():
    data = {"keep": ADULTS, "join": {"path": "a.xlsx", "by": "id", "sheet": "A"}}
    change = {"keep": {"column": "age", "max": 64}, "join": {"path": "b.csv", "by": "id"}}
    source = parse_study(variants({"age": {"young": {"data": change}}}, data=data)["young"], "study.yaml").data
    assert [rule.bounds for rule in source.keep] == [["18"], ["64"]]
    assert [(join.path, join.sheet) for join in source.join] == [("b.csv", None)]


def test_a_quoted_code_stays_one_code():
    text = study_text() + "matrix: {gaps: {coded: {data: {missing: '888, 999'}}}}"
    assert parse_study(expand(text.encode(), "study.yaml")["coded"], "study.yaml").data.missing == ("888, 999",)
