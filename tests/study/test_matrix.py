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
