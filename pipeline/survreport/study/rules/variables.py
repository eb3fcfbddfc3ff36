"""Rules for one variable: where it comes from, and which of its keys go together."""

import itertools
from collections.abc import Callable, Iterable, Iterator

from survreport.study.codes import Codes, as_number, identity, listing, loose, quoted
from survreport.study.document import Fault, Place
from survreport.study.formulas import parse_formula
from survreport.study.models import Study, Variable
from survreport.study.rules.unused import unused

_CURVES = ("degree", "spline", "knots")
_OF_A_SLOPE = ("per", "transform", *_CURVES)


def variable_faults(study: Study, name: str, variable: Variable) -> Iterator[Fault]:
    place = ("variables", name)
    if not name.strip() or ":" in name or "=" in name:
        yield place, "a variable's name cannot be empty or have : or = in it. Rename it, and give its `column`."
    yield from _source(study, name, variable, place)
    if variable.type != "continuous":
        yield from _factor(variable, place, study.most_levels(name))
    else:
        yield from _continuous(variable, place)
    if variable.levels is not None:
        yield from _levels(variable.levels, (*place, "levels"), study.most_levels(name))


def _source(study: Study, name: str, variable: Variable, place: Place) -> Iterator[Fault]:
    if variable.formula:
        yield from unused(variable, place, ("column",), "`formula` names the columns")
        try:
            parse_formula(variable.formula)
        except ValueError as error:
            yield (*place, "formula"), f"{error}."
            return
    sources, outcome = set(map(loose, study.sources(name))), study.outcome
    for column in (*outcome.ends, *outcome.statuses):
        if loose(column) in sources:
            key = outcome.columns[column]
            yield place, f"the column {quoted(column)} is `{key}`, so it cannot also explain the outcome. Remove it."
    if study.id_column and loose(study.id_column) in sources and (variable.type == "continuous" or variable.formula):
        yield place, "this column identifies subjects, and a report would show its values. Remove it."
    if study.data.frequency and loose(study.data.frequency) in sources:
        yield place, "this column is `data.frequency`, which counts subjects and describes none. Remove it."


def _factor(variable: Variable, place: Place, most: int) -> Iterator[Fault]:
    yield from unused(variable, place, (*_OF_A_SLOPE, "cut", "quantiles", "cap", "valid"), "this is for `continuous`")
    if variable.groups:
        yield from unused(variable, place, ("levels",), "`groups` are the levels")
        yield from _groups(variable.groups, (*place, "groups"), most)
    named = (*variable.declared_levels, *(variable.levels or {}).values())
    if variable.reference is not None and named and variable.reference not in Codes(dict.fromkeys(named)):
        yield (*place, "reference"), f"expected one of the levels {listing(variable.declared_levels)}."


def _groups(groups: dict[str, tuple[str, ...]], place: Place, most: int) -> Iterator[Fault]:
    yield from _levels({label: label for label in groups}, place, most)
    holder: dict[object, str] = {}
    for label, codes in groups.items():
        if not (codes and label.strip()):
            yield place, "each group needs a name and its codes, as {Early: [1, 2]}."
        for code in codes:
            if (first := holder.setdefault(identity(code), label)) != label:
                yield place, f"{quoted(code)} is in both {quoted(first)} and {quoted(label)}. Put it in one."


def _continuous(variable: Variable, place: Place) -> Iterator[Fault]:
    yield from unused(variable, place, ("groups",), "this is for a factor; `cut` groups numbers")
    for key in ("cut", "knots", "cap", "valid"):
        values = getattr(variable, key)
        if key in ("cap", "valid") and len(values) not in (0, 2):
            yield (*place, key), "expected the least and the greatest value, as [0, 120]."
        elif any(low >= high for low, high in itertools.pairwise(values)):
            yield (*place, key), "the values must rise. Put them in order."
    if variable.intervals:
        key = "cut" if variable.cut else "quantiles"
        others = (*_OF_A_SLOPE, "quantiles") if variable.cut else _OF_A_SLOPE
        yield from unused(variable, place, others, f"`{key}` makes groups instead")
        if variable.levels is not None and len(variable.levels) != variable.intervals:
            yield (*place, "levels"), f"`{key}` makes {variable.intervals} groups. Give one name for each."
    else:
        yield from unused(variable, place, ("levels",), "a continuous variable has levels only with `cut`")
        yield from _curve(variable, place)
    if variable.reference is not None:
        yield from _reference(variable, as_number(variable.reference), (*place, "reference"))


def _curve(variable: Variable, place: Place) -> Iterator[Fault]:
    if variable.degree and (variable.spline or variable.knots):
        yield (*place, "spline" if variable.spline else "knots"), "`degree` is given too. Choose one shape."
    if not variable.knots:
        return
    if not 3 <= len(variable.knots) <= 7 or variable.spline not in (None, len(variable.knots)):
        yield (*place, "knots"), "a spline has 3 to 7 knots, and as many as `spline` says. Correct the list."
    if variable.transform and variable.knots[0] <= 0:
        yield (*place, "knots"), "knots are in the variable's own unit, and a logarithm needs them above zero."


def _reference(variable: Variable, value: float | None, place: Place) -> Iterator[Fault]:
    if not (variable.intervals or any(getattr(variable, key) for key in _CURVES)):
        yield place, "a straight line's ratio is the same from any value. Remove this, or give a curve or groups."
    elif value is None:
        yield place, "expected a number: a value of the variable."
    elif variable.transform and value <= 0:
        yield place, "expected a number above zero, for its logarithm."
    elif any(bounds and not bounds[0] <= value <= bounds[-1] for bounds in (variable.valid, variable.cap)):
        yield place, "expected a number within `valid` and `cap`."


def _levels(levels: dict[str, str], place: Place, most: int) -> Iterator[Fault]:
    if not 0 < len(levels) <= most:
        yield place, f"there are {len(levels):,}, and the limit is 1 to {most:,}. Correct the list."
    for first, second in _equal(levels, identity):
        yield place, f"{quoted(first)} and {quoted(second)} are one code. List it once."
    for first, second in _equal(levels, levels.__getitem__):
        yield (
            place,
            f"{quoted(first)} and {quoted(second)} share a label. Give each its own, or merge them with `groups`.",
        )


def _equal(codes: Iterable[str], key: Callable[[str], object]) -> Iterator[tuple[str, str]]:
    seen: dict[object, str] = {}
    for code in codes:
        if (first := seen.setdefault(key(code), code)) != code:
            yield first, code
