"""(start, stop] rows from a baseline row and dated measurements or events, as R's tmerge builds them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.data.assembly import Reading, require
from survreport.data.cohort import Cohort
from survreport.data.follow_up.clock import holds_dates
from survreport.data.follow_up.durations import read_times
from survreport.data.identifiers import match_rows
from survreport.data.inputs import Input
from survreport.data.ordering import merge_near_ties
from survreport.data.outcome import FollowUp, Status, read_status
from survreport.data.readers import read_table
from survreport.data.shaping.formulas import with_formulas
from survreport.data.table import Column, Table
from survreport.data.variables import pattern_value, read_values
from survreport.study import Study
from survreport.study.sources import Update
from survreport.study.units import DAYS_IN


@dataclass(frozen=True)
class UpdateFile:
    """The rows that belong to a kept subject and have a time."""

    update: Update
    table: Table
    baseline_row: Ints
    time: Floats


@dataclass(frozen=True)
class Changes:
    """One file's rows, coded."""

    file: UpdateFile
    subject: Ints
    values: dict[str, Floats]
    status: Status | None


def read_updates(
    reading: Reading, source: Input, update: Update, study: Study, ids: Column, follow_up: FollowUp
) -> UpdateFile:
    by = update.by or reading.source.id or ids.name
    needed = {by: "updates.by", update.time: "updates.time"} | {
        column: "updates.values" for name in update.values for column in study.sources(name)
    }
    needed |= {update.status: "updates.status"} if update.status else {}
    table = read_table(source, needed, update)
    require(table, needed)
    reading.notes += table.notes
    rows = match_rows(table[by], ids, reading.missing(), reading.source.exact_ids)
    if len(rows) and (rows < 0).all():
        problem = f"no value matches a subject in {ids.origin.file}. Check `updates.by`, and how each file writes it."
        reading.faults += table[by].fault(rows < 0, problem)
    table, rows, read = table.where(rows >= 0), rows[rows >= 0], len(table)
    start, per_unit = follow_up.start, DAYS_IN[study.outcome.unit]
    if start is not None and holds_dates(
        reading, table[update.time], study.outcome, lambda: (start[rows], (start + follow_up.time * per_unit)[rows])
    ):
        (days,) = reading.dates([table[update.time]], reading.missing())
        days = days if (start % 1 > 0).any() else np.floor(days)
        # An event's day counts as the outcome's own last day does.
        time = (days - start[rows] + (study.outcome.add_day and bool(update.status))) / per_unit
    else:
        time = read_times(reading, table[update.time], study.outcome.unit)
    timed = ~np.isnan(time)
    reading.note("unused_updates", read - np.count_nonzero(timed), source.name)
    return UpdateFile(
        update, with_formulas(reading, table.where(timed), study, update.values), rows[timed], time[timed]
    )


def code_updates(reading: Reading, file: UpdateFile, study: Study, baseline: Cohort) -> Changes:
    values = {
        name: read_values(reading, file.table[study.column(name)], baseline.variables[name], study)
        for name in file.update.values
    }
    status = read_status(reading, file.table[file.update.status], study) if file.update.status else None
    return Changes(file, baseline.subject[file.baseline_row], values, status)


def split_rows(reading: Reading, baseline: Cohort, files: Sequence[Changes], study: Study) -> Cohort:
    """Each baseline row, split wherever one of its subject's changes falls inside it."""
    entry = np.zeros(len(baseline)) if baseline.entry is None else baseline.entry
    times = merge_near_ties(entry, baseline.time, *(changes.file.time for changes in files))
    # A moment is a subject and a time as one whole number, so that one search finds a subject's latest change.
    clock, ranks = np.unique(np.concatenate(times), return_inverse=True)
    subjects = np.concatenate([baseline.subject, baseline.subject, *(changes.subject for changes in files)])
    enters, exits, *moments = np.split(subjects * len(clock) + ranks, np.cumsum([len(each) for each in times[:-1]]))
    order = np.argsort(enters)
    starts = np.unique(np.concatenate([enters, *moments]))
    parent = order[np.searchsorted(enters[order], starts, side="right") - 1]
    inside = (enters[parent] <= starts) & (starts < exits[parent])
    starts, parent = starts[inside], parent[inside]
    is_last = np.diff(parent, append=-1) != 0
    stops = np.where(is_last, exits[parent], np.roll(starts, -1))
    rows = _ending_only_once(baseline.take(parent), is_last)
    rows = replace(rows, entry=clock[starts % len(clock)], time=clock[stops % len(clock)])
    for changes, when in zip(files, moments, strict=True):
        rows = replace(rows, values=rows.values | _values(reading, rows, changes, when, starts, len(clock), study))
        if changes.status:
            rows = _with_events(reading, rows, changes, when, stops)
    if not study.outcome.landmark:
        reading.note("rows_added", len(rows) - len(baseline))
    return rows


def _ending_only_once(rows: Cohort, is_last: Flags) -> Cohort:
    unended = {"cause": 0, "state_after": -1, "censoring_reason": -1}
    held = {name: values for name in unended if (values := getattr(rows, name)) is not None}
    outcome: dict[str, Any] = {name: np.where(is_last, values, unended[name]) for name, values in held.items()}
    return replace(rows, **outcome)


def _values(
    reading: Reading, rows: Cohort, changes: Changes, when: Ints, starts: Ints, span: int, study: Study
) -> dict[str, Floats]:
    order, update, values = np.argsort(when, kind="stable"), changes.file.update, {}

    def earlier(moments: Ints) -> tuple[Ints, Ints]:
        """For each row, where its subject's moments up to the row's start begin and end."""
        return np.searchsorted(moments, starts - starts % span), np.searchsorted(moments, starts, side="right")

    for name, measured in changes.values.items():
        known = order[~np.isnan(measured[order])]
        clash = np.zeros(len(when), bool)
        clash[known[1:]] = (np.diff(when[known]) == 0) & (np.diff(measured[known]) != 0)
        problem = "the subject has another value at the same time. Keep one of them."
        reading.faults += changes.file.table[study.column(name)].fault(clash, problem)
        first, end = earlier(when[known])
        values[name] = np.where(end > first, np.append(measured[known], np.nan)[end - 1], rows.values[name])
    first, end = earlier(when[order])
    for counter, counts in ((update.indicator, np.minimum(end - first, 1)), (update.count, end - first)):
        if counter:
            coded = [pattern_value(rows.variables[counter], str(n)) for n in range(counts.max(initial=0) + 1)]
            values[counter] = np.array(coded)[counts]
    return values


def _with_events(reading: Reading, rows: Cohort, changes: Changes, when: Ints, stops: Ints) -> Cohort:
    assert changes.status and changes.file.update.status
    cause, state = changes.status.cause, changes.status.state
    row = np.minimum(np.searchsorted(stops, when), len(stops) - 1)
    happens = (cause > 0) | (state >= 0)
    counts = happens & (stops[row] == when)
    reading.note("unused_updates", np.count_nonzero(happens & ~counts), changes.file.table.origin.file)
    old = rows.cause[row] if rows.state_after is None else rows.state_after[row] + 1
    new = cause if rows.state_after is None else state + 1
    clash = counts & ((np.bincount(row[counts], minlength=len(rows))[row] > 1) | ((old > 0) & (old != new)))
    problem = "the subject has another event at the same time. Keep one, or give them their true order."
    reading.faults += changes.file.table[changes.file.update.status].fault(clash, problem)

    changed = {"cause": cause, "state_after": state, "censoring_reason": np.full(len(when), -1)}
    outcome = {name: held.copy() for name in changed if (held := getattr(rows, name)) is not None}
    for name, values in outcome.items():
        values[row[counts]] = changed[name][counts]
    return replace(rows, **outcome)
