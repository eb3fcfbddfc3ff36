"""From a source's files to one table of the rows that the study keeps."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.data.dates import read_dates
from survreport.data.identifiers import match_rows, number_groups, repeats
from survreport.data.inputs import Input
from survreport.data.misreadings.dates import zones_beside_days
from survreport.data.readers import read_table
from survreport.data.readers.header import Wanted
from survreport.data.shaping.stacking import stacked
from survreport.data.table import Column, Table
from survreport.errors import InputError
from survreport.results.description import DataNote, Exclusion, ExclusionRule, NoteKind
from survreport.study.codes import DEFAULT_MISSING, Codes, as_number, listing, loose, quoted, suggestion
from survreport.study.models import Variable
from survreport.study.sources import Join, Source

_EXCLUDED: dict[ExclusionRule, str] = {
    "other_endpoint": "another endpoint",
    "keep": "`keep` on {column}",
    "repeated_row": "repeats a row of the same subject",
    "after_cutoff": "follow-up starts after the cut-off",
    "after_horizon": "follow-up starts at or after `censor_at`",
    "missing_time": "time is missing",
    "missing_status": "status is missing",
    "missing_cluster": "the cluster or frailty group is missing",
    "zero_length": "follow-up ends where it starts",
    "zero_weight": "the weight is zero",
    "not_at_landmark": "not at risk at the landmark",
    "missing_focus": "{column} is missing",
}


def why_excluded(step: Exclusion) -> str:
    return _EXCLUDED[step.rule].format(column=step.column)


@lru_cache
def _missing_codes(declared: tuple[str, ...]) -> Codes:
    return Codes({loose(code): code for code in (*DEFAULT_MISSING, *declared)}.values())


@dataclass
class Reading:
    """One source while it is read: what is wrong with it so far, and what has happened to its rows."""

    source: Source
    date_format: str | None = None
    # The follow-up dates of all rows, kept or not, which can settle the order of day and month.
    date_columns: Sequence[Column] = ()
    faults: list[str] = field(default_factory=list)
    exclusions: list[Exclusion] = field(default_factory=list)
    excluded_lines: list[Ints] = field(default_factory=list)
    notes: list[DataNote] = field(default_factory=list)
    # Each joined file, and the lines that have no match in it.
    unmatched: list[tuple[str, Ints]] = field(default_factory=list)

    def missing(self, *further: str) -> Codes:
        return _missing_codes((*self.source.missing, *further))

    def missing_in(self, variable: Variable) -> Codes:
        """The codes were taken out of a formula's columns, and its result may well be 99."""
        return Codes(("NaN",)) if variable.formula else self.missing(*variable.missing)

    def dates(self, columns: Sequence[Column], missing: Codes) -> list[Floats]:
        beside = [each for each in self.date_columns if each.origin == columns[0].origin]
        dates = read_dates(columns, self.date_format, missing, self.faults, beside)
        if self.source.url:
            self.faults += zones_beside_days(columns)
        return dates

    def exclude(self, rule: ExclusionRule, lines: Ints, column: str = "", reason: str = "") -> None:
        if len(lines) or rule == "keep":
            self.exclusions.append(Exclusion(rule, len(lines), column, reason))
            self.excluded_lines.append(lines)

    def note(self, kind: NoteKind, rows: int | np.integer, about: str = "") -> None:
        if rows:
            self.notes.append(DataNote(kind, int(rows), about))

    def stop_at_faults(self) -> None:
        if self.faults:
            raise InputError(*dict.fromkeys(self.faults))


def assemble(
    reading: Reading, inputs: Mapping[str, Input], role: str, needed: Mapping[str, str], further: Wanted
) -> Table:
    """The source's table with its joins. `needed` gives the key of the study that names each column."""
    source = reading.source
    needed = {**needed, **{join.by: "join.by" for join in source.join}}
    names = {*needed, *(further.names or ())}
    stack = itertools.takewhile(inputs.__contains__, (f"{role}.{number}" for number in itertools.count(2)))
    files = [inputs[name] for name in (role, *stack)]
    table = stacked([read_table(file, replace(further, names=names), source) for file in files], needed)
    reading.notes += table.notes
    for number, join in enumerate(source.join, 1):
        wanted = Wanted(names - set(table.columns) | {join.by}, further.like)
        other = read_table(inputs[f"{role}.join.{number}"], wanted, join)
        require(table, {join.by: "join.by"})
        require(other, {join.by: "join.by"})
        reading.notes += other.notes
        table = _joined(reading, table, other, join)
    require(table, needed)
    if not len(table):
        raise InputError(f"{table.origin.file}: there are no rows below the header.")
    return table


def require(table: Table, needed: Mapping[str, str]) -> None:
    used = {table[name].name for name in needed if name in table.columns}
    unused = [name for name in table.header if name and name not in used]
    faults = [
        f"{table.origin.file}: there is no column {quoted(name)}, which `{key}` names.{suggestion(name, unused)}"
        for name, key in needed.items()
        if name not in table.columns
    ]
    if faults:
        others = f"{table.origin.file}: its other columns are {listing(unused, 40)}." if unused else ""
        advice = table.advice + table.origin.encoding_advice("".join((*table.header, *needed)))
        if any(as_number(name) is not None for name in table.header):
            advice += " If the file has no header, list the names under `columns`."
        raise InputError(*faults, f"{others} Correct the study or the header.{advice}".strip())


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
