"""Counts that add up, and how they are rounded so that none can be worked out from the rest.

Rounding leaves each count within a span. Where a sum's spans only just meet, they give every count in it exactly: a
total of 15 over parts of 10, 10 and ≤7 can only be 8 + 8 + 1 = 17. One count then goes to its other multiple.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from survreport.disclosure.rounding import Rounding
from survreport.results import Key, Results, Where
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


class Count(NamedTuple):
    """A number of some group's subjects or events. It is the same count in each record that has it."""

    value: int
    group: Group


class Sum(NamedTuple):
    total: Count
    parts: tuple[Count, ...]


def sums_of(counts: Counts, results: Results) -> list[Sum]:
    """Each sum of these counts whose total is among them too."""
    shown = {Count(value, _group(key, results)) for key, found in counts.items() for value in found.values() if value}
    candidates = (*_within_records(counts, results), *_across_records(counts, results), *_left_out(counts, shown))
    return list(dict.fromkeys(each for each in candidates if each.total in shown and each.parts != (each.total,)))


def without_exact_counts(rounding: Rounding, sums: Sequence[Sum]) -> Rounding:
    """Moves one count at a time: that which leaves the fewest known exactly, and of those the largest."""
    # A zero in a small group is shown as a small count, so the parts of a small total say nothing.
    sums = [each for each in sums if not rounding.is_small(each.total.value)]
    while exact := _exact(sums, rounding):
        linked = [each for each in sums if exact & {each.total, *each.parts}]
        values = {count.value for each in linked for count in (each.total, *each.parts)} - rounding.moved
        movable = sorted(value for value in values if value % rounding.base and value > rounding.least)
        if not movable:
            break
        options = (replace(rounding, moved=rounding.moved | {value}) for value in reversed(movable))
        rounding = min(options, key=lambda option: len(_exact(linked, option)))
    return rounding


def _group(key: Key, results: Results) -> Group:
    """The levels of variables to which a record keeps."""
    at = [key.at] if isinstance(key.at, Where) else []
    has_level = key.level and key.term in results.description.variables
    return frozenset([*at, Where(spelt(key.term), spelt(key.level))] if has_level else at)


def _sum(parts: Iterable[Count], group: Group) -> Sum:
    present = tuple(part for part in parts if part.value)
    return Sum(Count(sum(part.value for part in present), group), present)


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


def _exact(sums: Sequence[Sum], rounding: Rounding) -> set[Count]:
    """Narrows each span by the others of its sums, until none changes. Spans that do not meet would betray a move."""
    spans = {count: rounding.span(count.value) for each in sums for count in (each.total, *each.parts)}
    narrowed, exact = True, set()
    while narrowed:
        narrowed = False
        for total, parts in sums:
            lowest, highest = (sum(spans[part][side] for part in parts) for side in (0, 1))
            above, below = spans[total][1] - lowest, highest - spans[total][0]
            if min(above, below) < 0:
                exact |= {total, *parts}
                continue
            bounds = [
                (total, lowest, highest),
                *((each, spans[each][1] - below, spans[each][0] + above) for each in parts),
            ]
            for count, low, high in bounds:
                span = max(spans[count][0], low), min(spans[count][1], high)
                if span[0] <= span[1] and span != spans[count]:
                    spans[count], narrowed = span, True
    return exact | {count for count, (low, high) in spans.items() if low == high}
