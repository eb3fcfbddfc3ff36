"""Counts that add up, and how they are rounded so that none can be worked out from the rest.

Rounding leaves each count within a span. Where a sum's spans only just meet, they give every count in it exactly: a
total of 15 over parts of 10, 10 and ≤7 can only be 8 + 8 + 1 = 17. One count then goes to its other multiple.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from survreport.disclosure.rounding import Rounding
from survreport.errors import InputError
from survreport.results import Key, Results, State, Transition, Where
from survreport.study.terms import spelt

Group = frozenset[Where]
Counts = Mapping[Key, Mapping[str, int]]
# Statistics of one record that add up to some other count of the same group.
PARTITIONS = (
    ("events", "competing", "censored"),
    ("events", "censored"),
    ("n", "missing"),
    ("missing", "known"),
    ("rows_analysed", "rows_excluded"),
    ("subjects", "subjects_excluded"),
    ("excluded", "remaining"),
    ("early_events", "late_events"),
)
LEFT_OUT = ("lost", "missing", "incomplete")
EVERYONE: Group = frozenset()
# Within a table's sums, any room at all means that whole numbers can differ too.
ROOM = 0.01


class Count(NamedTuple):
    """A number of some group's subjects or events. It is the same count in each record that has it."""

    value: int
    group: Group
    # Tells apart the parts of one sum that only happen to be equal.
    twin: int = 0


class Sum(NamedTuple):
    total: Count
    parts: tuple[Count, ...]


def sums_of(counts: Counts, results: Results) -> list[Sum]:
    """Each sum of these counts whose total is among them too."""
    shown = {Count(value, _group(key, results)) for key, found in counts.items() for value in found.values() if value}
    candidates = (*_within_records(counts, results), *_across_records(counts, results), *_left_out(counts, shown))
    candidates += tuple(_moves(counts, results))
    return list(dict.fromkeys(each for each in candidates if each.total in shown and each.parts != (each.total,)))


def without_exact_counts(rounding: Rounding, sums: Sequence[Sum]) -> Rounding:
    """With the fewest and largest counts moved that leave each count some room within its span.

    An integer program in the counts x, and a flag m for each of their values: the sums hold, and
    low + m·(low′ − low) < x < high + m·(high′ − high), where a prime marks the span of the other multiple.
    """
    # A zero in a small group is shown as a small count, so the parts of a small total say nothing.
    if not (sums := [each for each in sums if not rounding.is_small(each.total.value)]):
        return rounding
    counts = list(dict.fromkeys(count for each in sums for count in (each.total, *each.parts)))
    values, value_of = np.unique([count.value for count in counts], return_inverse=True)
    all_moved = replace(rounding, moved=frozenset(value for value in values.tolist() if value % rounding.base))
    own, other = (np.array([each.span(count.value) for count in counts]).T for each in (rounding, all_moved))
    size, shape = len(counts), (len(counts), len(values))
    lows, highs = (sparse.csr_array((shift, (np.arange(size), value_of)), shape=shape) for shift in other - own)
    is_flag = np.arange(size + len(values)) >= size
    solved = milp(
        np.append(np.zeros(size), 1 + 1 / values),
        integrality=is_flag,
        bounds=Bounds(0, np.where(is_flag, 1, np.inf)),
        constraints=[
            LinearConstraint(_equations(sums, counts, len(is_flag)), 0, 0),
            LinearConstraint(sparse.hstack([sparse.identity(size), -lows]), own[0] + ROOM),
            LinearConstraint(sparse.hstack([sparse.identity(size), -highs]), ub=own[1] - ROOM),
        ],
    )
    if not solved.success:
        raise InputError(
            f"Rounded to multiples of {rounding.base}, some counts of this run would follow from their sums. "
            "Give the study a larger `disclosure.round`, and run it again."
        )
    return replace(rounding, moved=frozenset(values[solved.x[size:] > 0.5].tolist()))


def _equations(sums: Sequence[Sum], counts: Sequence[Count], columns: int) -> sparse.csr_array:
    """A row for each sum: its parts less its total."""
    column, rows = {count: position for position, count in enumerate(counts)}, sparse.lil_array((len(sums), columns))
    for row, (total, parts) in enumerate(sums):
        rows[row, column[total]] -= 1
        for part in parts:
            rows[row, column[part]] += 1
    return rows.tocsr()


def _group(key: Key, results: Results) -> Group:
    """The levels of variables to which a record keeps."""
    at = [key.at] if isinstance(key.at, Where) else []
    has_level = key.level and key.term in results.description.variables
    return frozenset([*at, Where(spelt(key.term), spelt(key.level))] if has_level else at)


def _sum(parts: Iterable[Count], group: Group) -> Sum:
    present: list[Count] = []
    alike = Counter[Count]()
    for part in (part for part in parts if part.value):
        present.append(part._replace(twin=alike[part]))
        alike[part] += 1
    return Sum(Count(sum(part.value for part in present), group), tuple(present))


def _within_records(counts: Counts, results: Results) -> Iterator[Sum]:
    for key, found in counts.items():
        group = _group(key, results)
        for names in PARTITIONS:
            if all(name in found for name in names):
                yield _sum((Count(found[name], group) for name in names), group)


def _across_records(counts: Counts, results: Results) -> Iterator[Sum]:
    """Over a term's levels, over the levels or periods in `at`, and over reasons, causes or states."""
    families: dict[tuple[object, ...], list[Count]] = defaultdict(list)
    for key, found in counts.items():
        summed_over = {
            "level": key.level and key._replace(level=""),
            "at": isinstance(key.at, Where) and key._replace(at=key.at.variable),
            "period": key.analysis == "period" and key._replace(at=""),
            "model": not isinstance(key.model, str) and key._replace(model=type(key.model).__name__),
        }
        for part, rest in summed_over.items():
            for name, value in found.items() if rest else ():
                families[part, rest, name].append(Count(value, _group(key, results)))
    for parts in families.values():
        yield _sum(parts, frozenset.intersection(*(part.group for part in parts)))


def _left_out(counts: Counts, shown: set[Count]) -> Iterator[Sum]:
    """Those who are left out of a model, and those who are in it."""
    subjects = counts.get(Key("sample"), {}).get("subjects", 0)
    for key, found in counts.items():
        for lost in (found[name] for name in LEFT_OUT if name in found and not key.at):
            if (kept := Count(subjects - lost, EVERYONE)) in shown:
                yield _sum((Count(lost, EVERYONE), kept), EVERYONE)


def _moves(counts: Counts, results: Results) -> Iterator[Sum]:
    """Those who were ever in a state moved into it; and they moved on, or were last seen there."""
    states = results.study.multistate
    moves = list(enumerate(states.moves if states else (), 1))

    def count(key: Key, name: str) -> Count:
        return Count(counts.get(key, {}).get(name, 0), EVERYONE)

    for state in range(len(results.description.states)):
        leaving, entering = (
            [count(Key("transition", Transition(number)), "events") for number, ends in moves if ends[side] == state]
            for side in (0, 1)
        )
        yield _sum(entering, EVERYONE)
        yield _sum([*leaving, count(Key("state", State(state)), "last_seen")], EVERYONE)
