"""From a source's files to one table of the rows that the study keeps."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.data.dates import read_dates
from survreport.data.identifiers import match_rows, number_groups, repeats
from survreport.data.inputs import Input
from survreport.data.labels import as_named
from survreport.data.numbers import read_numbers
from survreport.data.readers import read_table
from survreport.data.table import Column, Table
from survreport.errors import InputError
from survreport.results.description import DataNote, Exclusion, ExclusionRule, NoteKind
from survreport.study.codes import DEFAULT_MISSING, Codes, as_number, listing, loose, quoted, suggestion
from survreport.study.days import plain_day
from survreport.study.sources import Join, Keep, Source

_EXCLUDED: dict[ExclusionRule, str] = {
    "other_endpoint": "another endpoint",
    "keep": "`keep` on {column}",
    "after_cutoff": "follow-up starts after the cut-off",
    "missing_time": "time is missing",
    "missing_status": "status is missing",
    "missing_cluster": "the cluster or frailty group is missing",
    "zero_length": "follow-up ends where it starts",
    "not_at_landmark": "not at risk at the landmark",
    "missing_focus": "{column} is missing",
}


def why_excluded(step: Exclusion) -> str:
    return _EXCLUDED[step.rule].format(column=step.column)


@dataclass
class Reading:
    """One source while it is read: what is wrong with it so far, and what has happened to its rows."""

    source: Source
    date_format: str | None = None
    # The follow-up dates of all rows, kept or not, which can settle the order of day and month.
    date_columns: Sequence[Column] = ()
    faults: list[str] = field(default_factory=list)
    exclusions: list[Exclusion] = field(default_factory=list)
    notes: list[DataNote] = field(default_factory=list)
    # Each joined file, and the lines that have no match in it.
    unmatched: list[tuple[str, Ints]] = field(default_factory=list)

    def missing(self, *further: str) -> Codes:
        return Codes({loose(code): code for code in (*DEFAULT_MISSING, *self.source.missing, *further)}.values())

    def dates(self, columns: Sequence[Column], missing: Codes) -> list[Floats]:
        beside = [each for each in self.date_columns if each.origin == columns[0].origin]
        return read_dates(columns, self.date_format, missing, self.faults, beside)

    def exclude(self, rule: ExclusionRule, rows: Flags, column: str = "", reason: str = "") -> None:
        if rows.any() or rule == "keep":
            self.exclusions.append(Exclusion(rule, int(np.count_nonzero(rows)), column, reason))

    def note(self, kind: NoteKind, rows: int | np.integer, about: str = "") -> None:
        if rows:
            self.notes.append(DataNote(kind, int(rows), about))

    def stop_at_faults(self) -> None:
        if self.faults:
            raise InputError(*dict.fromkeys(self.faults))


def assemble(
    reading: Reading, inputs: Mapping[str, Input], role: str, needed: Mapping[str, str], optional: Collection[str] = ()
) -> Table:
    """The source's table with its joins. `needed` gives the key of the study that names each column."""
    source = reading.source
    needed = {**needed, **{rule.column: "keep" for rule in source.keep}, **{join.by: "join.by" for join in source.join}}
    wanted = {*needed, *optional}
    table = read_table(inputs[role], wanted, source)
    for number, join in enumerate(source.join, 1):
        other = read_table(inputs[f"{role}.join.{number}"], wanted - set(table.columns) | {join.by}, join)
        require(table, {join.by: "join.by"})
        require(other, {join.by: "join.by"})
        table = _joined(reading, table, other, join)
    require(table, needed)
    if not len(table):
        raise InputError(f"{table.origin.file}: there are no rows below the header.")
    return table


def require(table: Table, needed: Mapping[str, str]) -> None:
    unused = [name for name in table.header if name and name not in {column.name for column in table.columns.values()}]
    faults = [
        f"{table.origin.file}: there is no column {quoted(name)}, which `{key}` names.{suggestion(name, unused)}"
        for name, key in needed.items()
        if name not in table.columns
    ]
    if faults:
        others = f"{table.origin.file}: its other columns are {listing(unused, 40)}." if unused else ""
        raise InputError(*faults, f"{others} Correct the study or the header.".strip())


def _joined(reading: Reading, table: Table, other: Table, join: Join) -> Table:
    key, missing, exact = other[join.by], reading.missing(), reading.source.exact_ids
    repeated = repeats(number_groups(key, missing, exact, reading.faults)) >= 0
    reading.faults += key.fault(repeated, "it repeats, so the join would multiply rows. Keep one row for each.")
    rows = match_rows(table[join.by], key, missing, exact)
    if len(rows) and (rows < 0).all():
        problem = f"no value matches one in {other.origin.file}. Check `join.by`, and how each file writes it."
        reading.faults += table[join.by].fault(rows < 0, problem)
    reading.stop_at_faults()
    reading.unmatched.append((other.origin.file, table.lines[rows < 0]))
    added = {name: column.take(rows) for name, column in other.columns.items()}
    return replace(table, columns=added | table.columns, header=tuple(dict.fromkeys(table.header + other.header)))


def apply_keep(reading: Reading, table: Table, rule: Keep, missing: Codes, counted_as: ExclusionRule = "keep") -> Table:
    column = table[rule.column]
    passes, known = np.ones(len(table), bool), np.ones(len(table), bool)
    if rule.among is not None:
        passes, known = _is_listed(reading, column, rule.among, missing, "keep" if counted_as == "keep" else "paramcd")
    if rule.bounds:
        if rule.is_dated:
            values = np.floor(reading.dates([column], missing)[0])
        else:
            values = read_numbers(column, missing, reading.faults)
        parse = plain_day if rule.is_dated else as_number
        known &= ~np.isnan(values)
        passes &= values >= (-np.inf if rule.min is None else parse(rule.min))
        passes &= values <= (np.inf if rule.max is None else parse(rule.max))
    if not passes.any():
        reading.stop_at_faults()
        raise InputError(f"{table.origin.file}: no row passes the `keep` rule on {quoted(rule.column)}. Widen it.")
    reading.exclude(counted_as, ~passes, rule.column, rule.reason or "")
    reading.note("missing_in_keep", np.count_nonzero(~passes & ~known), rule.column)
    return table.where(passes)


def _is_listed(
    reading: Reading, column: Column, codes: tuple[str, ...], missing: Codes, key: str
) -> tuple[Flags, Flags]:
    column = as_named(column, Codes(codes), reading.faults, some=True)
    positions = column.positions(Codes(codes))
    passes, known = positions >= 0, ~column.among(missing)
    seen = np.bincount(positions + 1, minlength=len(codes) + 1)[1:]
    # A code that matches nothing, while other values are dropped, is likely a slip for one of them.
    if not seen.all() and (known & ~passes).any():
        absent = listing(code for code, count in zip(codes, seen, strict=True) if not count)
        reading.faults.append(
            f"{column.origin.file}: `{key}` lists {absent}, which no row has in column {quoted(column.name)}. "
            f"Its values are {listing(sorted(set(column.texts)))}. Correct or remove the code."
        )
    return passes, known
