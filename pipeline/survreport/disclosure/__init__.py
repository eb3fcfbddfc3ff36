"""Disclosure control: one pass over a run's results, which gives new ones that may leave a secure environment."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from survreport.disclosure.description import is_unanswered, released_answer, released_description, released_model
from survreport.disclosure.figures import released_figures
from survreport.disclosure.prediction import has_usable_equation
from survreport.disclosure.rounding import Rounding
from survreport.disclosure.rules import RULES, treatment_of
from survreport.disclosure.source import Source
from survreport.disclosure.sums import Sum, sums_of, without_exact_counts
from survreport.disclosure.treatments import at_risk, count, withheld
from survreport.results import Key, NotEstimable, Numbers, Results
from survreport.results.records import NOT_RELEASED
from survreport.results.run import Alteration, Change
from survreport.study.plan import PRIMARY


@dataclass(frozen=True)
class Release:
    analyses: dict[str, Results]
    alterations: tuple[Alteration, ...]


def control(analyses: Mapping[str, Results]) -> Release:
    """Every analysis of a plan is rounded alike, by the primary one's rule."""
    rule = analyses[PRIMARY].study.disclosure
    rounding = Rounding(rule.threshold, rule.round)
    rounding = without_exact_counts(
        rounding, [each for results in analyses.values() for each in _sums(results, rounding)]
    )
    unanswered = {name for name, each in analyses.items() if name != PRIMARY and is_unanswered(Source(each, rounding))}
    released = {name: _released(Source(results, rounding, unanswered)) for name, results in analyses.items()}
    changed: dict[tuple[str, Change], dict[str, None]] = defaultdict(dict)
    for name, results in analyses.items():
        for result, change, part in _alterations(results, released[name]):
            changed[result, change][part] = None
    return Release(released, tuple(Alteration(*what, tuple(filter(None, parts))) for what, parts in changed.items()))


def _sums(results: Results, rounding: Rounding) -> list[Sum]:
    source, counts = Source(results, rounding), defaultdict[Key, dict[str, int]](dict)
    for key, name, value in results.rows():
        is_count = treatment_of(key.analysis, name) in (count, at_risk)
        if is_count and isinstance(value, float) and value.is_integer() and RULES[key.analysis].keeps(source, key):
            counts[key][name] = int(value)
    return sums_of(counts, results)


def _released(source: Source) -> Results:
    original = source.results
    numbers = {
        key: {name: (treatment_of(key.analysis, name) or withheld).apply(source, key, name) for name in values}
        for key, values in original.by_key.items()
        if key.analysis in RULES and RULES[key.analysis].keeps(source, key)
    }
    figures = {figure.name: figure for figure in released_figures(source)}
    description = released_description(source, figures.values())
    model = original.saved_model if has_usable_equation(source) else None
    return Results(
        study=original.study,
        description=description,
        design=original.design,
        numbers=tuple(Numbers(key, values) for key, values in numbers.items()),
        model_terms=original.model_terms,
        decisions=tuple(
            each for each in original.decisions if each.evidence in numbers or not source.record(each.evidence)
        ),
        # A failed check stays on page one, whatever became of its evidence.
        findings=tuple(each for each in original.findings if each.failed or each.evidence in numbers),
        figures=figures,
        saved_model=released_model(model, description) if model else None,
        recalibrated={name: released_model(each, description) for name, each in original.recalibrated.items() if model},
        left_out=original.left_out,
        answer=released_answer(source, numbers, figures),
        released=True,
    )


def _alterations(before: Results, after: Results) -> Iterator[tuple[str, Change, str]]:
    for key, name, value in before.rows():
        shown = after.by_key.get(key, {}).get(name, NotEstimable.WITHHELD)
        treatment = treatment_of(key.analysis, name) or withheld
        if shown in NOT_RELEASED:
            yield key.analysis, "withheld" if shown is NotEstimable.WITHHELD else "hidden", name
        elif treatment.change and isinstance(value, float):
            yield key.analysis, treatment.change, name
    for name in before.figures:
        yield "figure", "recomputed" if name in after.figures else "withheld", name
    old, new = before.description, after.description
    for name in (name for name, variable in old.variables.items() if variable.levels != new.variables[name].levels):
        yield "levels", "renamed", name
    if old.censoring_reasons != new.censoring_reasons:
        yield "levels", "renamed", "censoring_reason"
    for note in old.notes:
        is_kept = any(each.kind == note.kind for each in new.notes)
        if note.rows or not is_kept:
            yield "note", "rounded" if is_kept else "withheld", note.kind
