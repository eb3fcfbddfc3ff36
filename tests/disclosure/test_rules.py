"""Nothing that a run can record reaches a release without a decision; and the rounding, by hand."""

import ast
import dataclasses
import itertools
import re
import typing
from pathlib import Path

import numpy as np
import pytest

import survreport.stages
from support import EXAMPLES, analyse, values
from survreport.disclosure import control, description, figures, rules
from survreport.disclosure.heights import Heights, Risk
from survreport.disclosure.rounding import Rounding, without_last_digits
from survreport.disclosure.sums import Count, Sum, without_exact_counts
from survreport.render.page_one.failed_checks import TOLD_WHEN_HIDDEN
from survreport.render.words import words
from survreport.results import Figure, NotEstimable, Results
from survreport.results.declared import ANALYSES, CHECKS
from survreport.results.description import NoteKind
from survreport.study.models import Settings

DEFAULT = Rounding(7, 5)


def fields_of(kind):
    return set(getattr(kind, "model_fields", None) or (field.name for field in dataclasses.fields(kind)))


def test_every_declared_statistic_has_a_treatment():
    """Give each new one a rule in disclosure/rules.py. Until then a release withholds it."""
    pairs = ((analysis, name) for analysis, statistics in ANALYSES.items() for name in statistics)
    assert [pair for pair in pairs if rules.treatment_of(*pair) is None] == []
    assert rules.RULES.keys() <= ANALYSES.keys()


def test_every_figure_that_a_stage_names_has_a_treatment():
    """Name each new one in disclosure/figures.py."""
    trees = (ast.parse(path.read_text()) for path in Path(survreport.stages.__file__).parent.rglob("*.py"))
    calls = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call))
    names = {call.args[0].value for call in calls if re.match(r"Figure\('", ast.unparse(call))}
    assert len(names) > 5 and names - {*figures.REDRAWN, *figures.WITHHELD} == set()


def test_every_field_and_note_of_the_description_has_a_treatment():
    """Name each new one in disclosure/description.py."""
    for kind, kept in description.KEPT.items():
        assert fields_of(kind) == {*kept.split(), *description.TREATED[kind].split()}, kind
    assert set(typing.get_args(NoteKind)) == {*description.KEPT_NOTES, *description.WITHHELD_NOTES}
    passed_on = "study design model_terms left_out decisions findings"
    treated = "description numbers figures saved_model recalibrated answer released"
    assert fields_of(Results) == {*passed_on.split(), *treated.split()}


def test_every_failed_check_has_words_for_when_its_numbers_are_hidden():
    assert set(CHECKS) - {*TOLD_WHEN_HIDDEN, *words()["failures"]} == set()


def test_what_has_no_rule_is_withheld(monkeypatch):
    results = analyse(EXAMPLES / "trial-crossing.yaml")
    results = results.model_copy(update={"figures": {"new": Figure("new", results.figures["curves"].panels)}})
    monkeypatch.delitem(rules.RULES, "group_test")
    monkeypatch.setitem(rules.RULES, "summary", rules.Rule())
    release = control({"primary": results})
    released = release.analyses["primary"]
    assert not released.figures and not any(key.analysis == "group_test" for key in released.by_key)
    assert values(released, "summary")["event_share"] is NotEstimable.WITHHELD
    withheld = {(each.result, part) for each in release.alterations if each.change == "withheld" for part in each.parts}
    assert {("figure", "new"), ("group_test", "p"), ("summary", "event_share")} <= withheld


@pytest.mark.parametrize(
    ("rounding", "shown"),
    [
        (DEFAULT, {0: 0, 8: 10, 12: 10, 13: 15, 1002: 1000}),
        (Rounding(10, 5), {11: 15, 17: 15, 18: 20}),
        (Rounding(9, 10), {10: 10, 14: 10, 15: 20, 25: 30}),
    ],
)
def test_no_rounded_count_is_at_or_under_the_threshold(rounding, shown):
    assert {count: rounding.rounded(count) for count in shown} == shown
    for count in range(rounding.threshold + 1, 60):
        alike = [
            other for other in range(rounding.threshold + 1, 99) if rounding.rounded(other) == rounding.rounded(count)
        ]
        assert rounding.span(count) == (alike[0], alike[-1])


def test_a_sum_never_gives_a_count_exactly():
    """By listing every three counts that would be shown alike. Without a move, 8 + 8 + 1 = 17 is the only one."""
    spans = {"small": range(1, 8), 10: range(8, 13)} | {
        shown: range(shown - 2, shown + 3) for shown in range(15, 80, 5)
    }
    moves = 0
    for parts in itertools.combinations_with_replacement([1, 4, 7, 8, 12, 13, 17, 18, 22], 3):
        if sum(parts) <= 7:
            continue
        counts = [Count(value, frozenset([position])) for position, value in enumerate([sum(parts), *parts])]
        rounding = without_exact_counts(DEFAULT, [Sum(counts[0], tuple(counts[1:]))])
        total, *shown = (spans[rounding.rounded(each.value) if each.value > 7 else "small"] for each in counts)
        fitting = np.array([(sum(each), *each) for each in itertools.product(*shown) if sum(each) in total])
        assert (np.ptp(fitting, axis=0) > 0).all(), parts
        moves += bool(rounding.moved)
    assert moves


def test_a_height_and_its_interval_come_from_the_rounded_counts():
    """23 of 52 become 25 of 50, whose plain interval is 0.5 ± 1.96 × √(0.25/50)."""
    heights = Heights(DEFAULT, Settings(km_interval="plain"), "km", 52)
    for events, size in itertools.product((23, 27), (48, 52)):
        risk, margin = events / size, 1.959964 * (events * (size - events) / size**3) ** 0.5
        shown = dataclasses.replace(heights, size=size).released(Risk(risk, risk - margin, risk + margin))
        assert shown[:3] == pytest.approx((0.5, 0.5 - 0.138590, 0.5 + 0.138590), abs=1e-6)


def test_an_estimate_without_its_last_digits_reads_as_it_did():
    for value in np.random.default_rng(1).lognormal(size=2000).tolist():
        assert f"{without_last_digits(value, 4):.3g}" == f"{value:.3g}"
    assert without_last_digits(0.0499999, 4) == 0.049995 and without_last_digits(1.0, 4) == 1
