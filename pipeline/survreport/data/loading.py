"""From the bytes of a study's inputs to its cohort, in the order of the flow diagram."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from survreport.arrays import Flags, Ints
from survreport.data import arrow, intervals
from survreport.data.assembly import Reading, apply_keep, assemble, why_excluded
from survreport.data.coding import code_rows
from survreport.data.cohort import Cohort
from survreport.data.fitness import check_fitness, without_empty_levels
from survreport.data.identifiers import match_keys
from survreport.data.inputs import Input
from survreport.data.ordering import in_order, merge_near_ties
from survreport.data.outcome import (
    ADAM_COLUMNS,
    causes_by_label,
    check_adam,
    outcome_columns,
    read_follow_up,
    read_status,
)
from survreport.data.table import Column, Origin, Table
from survreport.data.updates import Changes, UpdateFile, code_updates, read_updates, split_rows
from survreport.data.variables import describe
from survreport.data.withholding import with_levels_withheld
from survreport.errors import InputError
from survreport.results.description import DataNote, ExclusionRule, VariableInfo
from survreport.study import Study
from survreport.study.codes import Codes, listing, loose
from survreport.study.sources import Keep, Source


@dataclass(frozen=True)
class Dataset:
    cohort: Cohort
    external: Cohort | None = None
    # The column of identifiers, and a row of it for each subject.
    _ids: tuple[Column, Ints] | None = None
    _exact_ids: bool = False
    # The cause that each of the status column's value labels stands for.
    causes_by_label: dict[str, int] = field(default_factory=dict)

    @cached_property
    def identifiers(self) -> pa.Array | None:
        """Each subject's identifier as text, by the subject's number."""
        return self._by_subject(lambda column: column.distinct[0])

    @cached_property
    def match_keys(self) -> pa.Array | None:
        """The identifiers as they are matched with another file's."""
        return self._by_subject(lambda column: match_keys(column, Codes(()), self._exact_ids))

    def _by_subject(self, by_text: Callable[[Column], pa.Array]) -> pa.Array | None:
        if self._ids is None:
            return None
        column, rows = self._ids
        return arrow.take(by_text(column), column.distinct[1][rows])


def load(study: Study, inputs: Mapping[str, Input]) -> Dataset:
    dataset = _load(study, study.data, inputs, "data")
    check_fitness(dataset.cohort, study, inputs["data"].name)
    source = study.validation.data
    external = _load_external(study, source, inputs, dataset) if source else None
    ids = dataset._ids[0].take(dataset._ids[1]) if dataset._ids else None
    cohort = with_levels_withheld(dataset.cohort, study, ids)
    if external:
        variables = {name: cohort.variables[name] for name in external.variables}
        external = replace(external, variables=variables, withheld=cohort.withheld)
    # Arrow would otherwise hold on to the memory in which the text was parsed.
    pa.default_memory_pool().release_unused()
    return replace(dataset, cohort=cohort, external=external)


def _load_external(study: Study, source: Source, inputs: Mapping[str, Input], development: Dataset) -> Cohort:
    frozen = {name: development.cohort.variables[name] for name in (*study.modelled, *study.strata)}
    source = source.model_copy(update={"missing": (*study.data.missing, *source.missing)})
    external = _load(study.model_copy(update={"cluster": None}), source, inputs, "validation", frozen)
    cohort, meant = external.cohort, development.causes_by_label
    if turned := [label for label, cause in external.causes_by_label.items() if meant.get(label, cause) != cause]:
        raise InputError(
            f"{inputs['validation'].name}: the status labelled {listing(turned)} has another code than in "
            f"{inputs['data'].name}. Give both files the same codes, or name the labels in `outcome`."
        )
    if cohort.subjects < len(cohort) or not cohort.known(frozen).any():
        problem = "validation needs one row for each subject, and some with a value for every variable."
        raise InputError(f"{inputs['validation'].name}: {problem}")
    return cohort


def _load(
    study: Study, source: Source, inputs: Mapping[str, Input], role: str, frozen: dict[str, VariableInfo] | None = None
) -> Dataset:
    reading = Reading(source, study.outcome.date_format)
    id_name = source.id or ("USUBJID" if study.outcome.paramcd else None)
    whole = _read(reading, study, inputs, role, id_name, list(frozen or study.variables))
    reading.date_columns = [whole[name] for name in (study.outcome.start, study.outcome.end) if name]
    table = _kept(reading, study, whole)

    ids = table[id_name] if id_name else None
    follow_up = read_follow_up(reading, table, study.outcome)
    files = [
        read_updates(reading, inputs[f"{role}.updates.{number}"], update, study, ids, follow_up)
        for number, update in enumerate(source.updates, 1)
        if ids
    ]
    variables, status_column = frozen or _describe(reading, study, table, files), table[study.outcome.status or "CNSR"]
    status = read_status(reading, status_column, study)
    rows = code_rows(reading, table, study, variables, follow_up, status, ids)
    changes = [code_updates(reading, file, study, rows) for file in files]
    row_of_subject = np.empty(len(rows), np.intp)
    row_of_subject[rows.subject] = np.arange(len(rows))

    rows = _with_outcome(reading, rows, table, study, follow_up.cut_off)
    rows = _over_time(reading, rows, changes, study, table.origin)
    if study.focus:
        known = rows.known([study.focus])
        reading.exclude("missing_focus", ~known, study.focus)
        rows = rows.take(known)
    if not len(rows):
        steps = (f"{step.rows:,} ({why_excluded(step)})" for step in reading.exclusions)
        raise InputError(f"{table.origin.file}: no row is left to analyse. Rows excluded: {', '.join(steps)}.")
    if not frozen:
        rows = without_empty_levels(reading, rows, study)
        roles = {*study.modelled, *study.strata}
        reading.notes += [DataNote("no_role", 0, name) for name in study.variables if name not in roles]

    cohort, former = in_order(rows)
    cohort = replace(cohort, rows_read=len(whole), exclusions=tuple(reading.exclusions), notes=tuple(reading.notes))
    by_label = causes_by_label(status_column, status)
    return Dataset(cohort, None, (ids, row_of_subject[former]) if ids else None, source.exact_ids, by_label)


def _read(
    reading: Reading, study: Study, inputs: Mapping[str, Input], role: str, id_name: str | None, names: Sequence[str]
) -> Table:
    updates = reading.source.updates
    updated = {name for update in updates for name in update.variables}
    needed = {study.column(name): f"variables.{name}" for name in names if name not in updated}
    groups = {id_name: "id", study.cluster: "cluster", study.frailty: "frailty"}
    needed |= outcome_columns(study.outcome) | {column: key for column, key in groups.items() if column}
    optional = [study.column(name) for update in updates for name in update.values]
    return assemble(reading, inputs, role, needed, [*optional, *ADAM_COLUMNS])


def _kept(reading: Reading, study: Study, table: Table) -> Table:
    if study.outcome.paramcd:
        endpoint = Keep.model_validate({"column": "PARAMCD", "in": [study.outcome.paramcd]})
        table = apply_keep(reading, table, endpoint, reading.missing(), "other_endpoint")
    for file, lines in reading.unmatched:
        reading.note("unmatched_join", np.count_nonzero(np.isin(lines, table.lines)), file)
    for rule in reading.source.keep:
        alike = [each for name, each in study.variables.items() if loose(study.column(name)) == loose(rule.column)]
        table = apply_keep(reading, table, rule, reading.missing(*(code for each in alike for code in each.missing)))
    check_adam(reading, table, study.outcome)
    return table


def _describe(reading: Reading, study: Study, table: Table, files: Sequence[UpdateFile]) -> dict[str, VariableInfo]:
    variables = {}
    for name, variable in study.variables.items():
        tables = [file.table for file in files if name in file.update.values] + [table]
        columns = [each[study.column(name)] for each in tables if study.column(name) in each.columns]
        variables[name] = describe(study, name, columns, reading.missing(*variable.missing), reading.faults)
    return variables


def _with_outcome(reading: Reading, rows: Cohort, table: Table, study: Study, cut_off: Flags) -> Cohort:
    """The rows that have a known outcome and some time at risk."""
    if rows.entry is None:
        rows = replace(rows, time=merge_near_ties(rows.time)[0])
        entry = np.zeros(len(rows))
    else:
        entry, time = merge_near_ties(rows.entry, rows.time)
        rows = replace(rows, entry=entry, time=time)
        problem = "entry is after the end of follow-up. Correct one of them, or leave the row out with `keep`."
        reading.faults += table[study.outcome.entry or ""].fault((entry > time) & (time >= 0) & ~cut_off, problem)
    groups = [each < 0 for each in (rows.cluster, rows.frailty) if each is not None]
    steps: dict[ExclusionRule, Flags] = {
        "after_cutoff": cut_off & (rows.time < entry),
        "missing_time": np.isnan(rows.time) | np.isnan(entry),
        "missing_status": rows.cause < 0,
        "missing_cluster": np.any(groups, axis=0) | (rows.subject < 0),
        "zero_length": (rows.time <= entry) & (rows.entry is not None or bool(reading.source.updates)),
    }
    if rows.state_after is not None:
        reading.faults += intervals.lost_moves(rows, table[study.outcome.status or ""], entry, steps["zero_length"])
    stays = np.ones(len(rows), bool)
    for rule, fails in steps.items():
        reading.exclude(rule, stays & fails)
        stays &= ~fails
    reading.note("censored_at_cutoff", np.count_nonzero(cut_off & stays))
    return rows.take(stays)


def _over_time(reading: Reading, rows: Cohort, changes: Sequence[Changes], study: Study, origin: Origin) -> Cohort:
    if not study.id_column:
        rows = intervals.with_subjects_of_groups(rows)
    rows = intervals.checked(reading, rows, study, origin)
    if changes and len(rows):
        rows = intervals.checked(reading, split_rows(reading, rows, changes, study), study, origin)
    if study.multistate:
        rows = intervals.with_states(reading, rows, study.multistate, origin)
        reading.stop_at_faults()
    return intervals.at_landmark(reading, rows, study.outcome.landmark) if study.outcome.landmark else rows
