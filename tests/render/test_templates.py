"""The report's templates word and lay out what they are given. They hold no reasoning."""

from importlib.resources import files

import pytest
from jinja2 import Environment, meta, nodes

from survreport.render.facts import Facts
from survreport.render.sections import BUILDERS
from survreport.study.report import PAGE_ONE, SECTIONS

TEMPLATES = files("survreport.templates")
WORDING = sorted((TEMPLATES / "wording").iterdir(), key=str)
LAYOUT = [*sorted((TEMPLATES / "layout").iterdir(), key=str), TEMPLATES / "macros.html", TEMPLATES / "calculator.html"]
WORDING_FILTERS = {"capitalize", "join", "length", "listing", "lower", "plain", "sentence", "show", "string"}
LAYOUT_FILTERS = {"attributes", "safe", "striptags", "tojson", "trim", "truncate"}
ASSIGNING = (nodes.Assign, nodes.AssignBlock, nodes.With, nodes.ExprStmt)
CALCULATING = (nodes.Add, nodes.Sub, nodes.Mul, nodes.Div, nodes.FloorDiv, nodes.Mod, nodes.Pow, nodes.Slice)


def parsed(file):
    """By a Jinja without extensions, to which `do` is a syntax error."""
    return Environment().parse(file.read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def known_names(example, run_info):
    return set(Facts(example("trial-small"), run_info).jinja.globals)


@pytest.mark.parametrize("file", WORDING + LAYOUT, ids=lambda file: file.name)
def test_no_template_assigns_calculates_or_filters(file):
    tree = parsed(file)
    assert [node.lineno for node in tree.find_all(ASSIGNING + CALCULATING)] == []
    assert [loop.lineno for loop in tree.find_all(nodes.For) if loop.test] == []
    assert {use.name for use in tree.find_all(nodes.Filter)} <= WORDING_FILTERS | LAYOUT_FILTERS
    assert [line for line in file.read_text(encoding="utf-8").splitlines() if len(line) > 120] == []


@pytest.mark.parametrize("file", WORDING, ids=lambda file: file.name)
def test_no_wording_chooses_among_numbers(file):
    tree = parsed(file)
    assert [use.lineno for use in tree.find_all(nodes.Getattr) if use.attr in ("value", "values", "side")] == []
    assert [use.lineno for use in tree.find_all(nodes.Operand) if use.op in ("gt", "gteq", "lt", "lteq")] == []


@pytest.mark.parametrize("file", WORDING, ids=lambda file: file.name)
def test_wording_uses_only_its_facts_and_the_common_words(file, known_names):
    """This also finds a misspelt name in a sentence that no example reaches."""
    tree = parsed(file)
    tree.environment.filters.update(dict.fromkeys(WORDING_FILTERS, str))
    own = {macro.name for macro in tree.find_all(nodes.Macro)}
    assert meta.find_undeclared_variables(tree) - own - known_names == set()
    assert not known_names & {"get", "find", "ratio_of", "study", "decisions", "findings", "figures", "models"}
    assert file.name == "common.jinja" or not own & known_names - set(tree.environment.globals)


def test_every_section_has_a_builder():
    assert sorted(BUILDERS) == sorted([*PAGE_ONE, *SECTIONS])
