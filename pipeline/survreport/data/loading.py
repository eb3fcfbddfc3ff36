"""From the bytes of a study's inputs to its cohort, in the order of the flow diagram."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from survreport.arrays import Flags, Ints
from survreport.data import arrow, intervals
from survreport.data.assembly import Reading, why_excluded
from survreport.data.coding import code_rows
from survreport.data.cohort import Cohort, SampledClusters
from survreport.data.columns import columns_of, id_of, read_source, used_columns
from survreport.data.fitness import check_fitness, without_empty_levels
from survreport.data.flow import counted_in_subjects
from survreport.data.follow_up import ROUNDING, read_outcome
from survreport.data.identifiers import match_keys
from survreport.data.inputs import Input, inputs_of
from survreport.data.misreadings.adam import check_adam
from survreport.data.misreadings.rows import check_repeated_subjects, check_uncounted_rows
from survreport.data.ordering import in_order, merge_near_ties
from survreport.data.outcome import FollowUp, causes_by_label
from survreport.data.published import with_published
from survreport.data.sampling import with_sampled_clusters, with_sampling, with_weights_scaled
from survreport.data.shaping.formulas import with_formulas
from survreport.data.shaping.grouping import with_quantile_groups, with_references_first
from survreport.data.shaping.keep import kept
from survreport.data.shaping.rows import check_counts, expanded, without_repeats
from survreport.data.table import Column, Origin, Table
from survreport.data.updates import Changes, UpdateFile, code_updates, read_updates, split_rows
from survreport.data.variables import describe
from survreport.data.withholding import with_levels_withheld
from survreport.errors import InputError
from survreport.results.description import DataNote, ExclusionRule, VariableInfo
from survreport.study import Study
from survreport.study.analyses import within_analysis
from survreport.study.codes import Codes, listing
from survreport.study.sources import Source
from survreport.study.wildcards import with_groupings


@dataclass(frozen=True)
class Dataset:
    # With its wildcards spelt out: the study that the stages see.
    study: Study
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


def load_plan(studies: Mapping[str, Study], inputs: Mapping[str, Input]) -> dict[str, Dataset]:
    datasets = {}
    if len(studies) > 1:
        inputs = {role: replace(each, tables={}) for role, each in inputs.items()}
    for name, study in studies.items():
        with within_analysis(name):
            datasets[name] = load(study, inputs_of(name, inputs))
    return datasets


def load(study: Study, inputs: Mapping[str, Input]) -> Dataset:
    dataset = _load(with_groupings(study), study.data, inputs, "data")
    if study.published:
        study, cohort = with_published(dataset.study, dataset.cohort, inputs)
        dataset = replace(dataset, study=study, cohort=cohort)
    study = dataset.study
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
    frozen = {
        name: development.cohort.variables[name] for name in (*study.modelled, *study.strata, *study.validation.by)
    }
    distinct = study.data.distinct if source.distinct is None else source.distinct
    source = source.model_copy(update={"missing": (*study.data.missing, *source.missing), "distinct": distinct})
    outcome = study.outcome.recorded_as(study.validation.outcome)
    external = _load(study.model_copy(update={"outcome": outcome}), source, inputs, "validation", frozen)
    cohort, meant = external.cohort, development.causes_by_label
    if turned := [label for label, cause in external.causes_by_label.items() if meant.get(label, cause) != cause]:
        raise InputError(
            f"{inputs['validation'].name}: the status labelled {listing(turned)} has another code than in "
            f"{inputs['data'].name}. Give both files the same codes, or name the labels in `outcome`."
        )
    if cohort.subjects < len(cohort) or not cohort.known(frozen).any():
        problem = "validation needs one row for each subject, and some with a value for every variable."
        raise InputError(f"{inputs['validation'].name}: {problem}")
    return replace(cohort, causes=development.cohort.causes)


def _load(
    study: Study, source: Source, inputs: Mapping[str, Input], role: str, frozen: dict[str, VariableInfo] | None = None
) -> Dataset:
    study = study.model_copy(update={"outcome": study.outcome.as_read})
    reading = Reading(source, study.outcome.date_format)
    whole, study = read_source(reading, study, inputs, role, frozen or study.variables)
    names = list(frozen or study.variables)
    table, rows_read, survey = _chosen_rows(reading, study, whole, names)
    table = with_formulas(reading, table, study, names)

    ids = table[id_name] if (id_name := id_of(study, source)) else None
    follow_up, status = read_outcome(reading, table, study)
    files = [
        read_updates(reading, inputs[f"{role}.updates.{number}"], update, study, ids, follow_up)
        for number, update in enumerate(source.updates, 1)
        if ids
    ]
    rows = code_rows(reading, table, study, frozen or _describe(reading, study, table, files), follow_up, status, ids)
    rows = with_sampling(reading, study, table, rows, survey)
    if not (ids or reading.faults or _counts_in(study, source, table)):
        check_uncounted_rows(reading, table, study, rows)
        if source.distinct is None:
            check_repeated_subjects(reading, table, study, rows)
    changes = [code_updates(reading, file, study, rows) for file in files]
    row_of_subject = np.empty(len(rows), np.intp)
    row_of_subject[rows.subject] = np.arange(len(rows))

    rows = _with_outcome(reading, rows, table, study, follow_up)
    rows = _over_time(reading, rows, changes, study, table.origin)
    if study.focus:
        known = rows.known([study.focus])
        reading.exclude("missing_focus", rows.line[~known], study.focus)
        rows = rows.take(known)
    if not len(rows):
        steps = (f"{step.rows:,} ({why_excluded(step)})" for step in reading.exclusions)
        raise InputError(f"{table.origin.file}: no row is left to analyse. Rows excluded: {', '.join(steps)}.")
    exclusions = tuple(reading.exclusions) if frozen else counted_in_subjects(reading, whole, study, rows.variables)
    if not frozen:
        rows = _with_final_levels(reading, rows, study, table.origin.file)

    cohort, former = in_order(with_weights_scaled(rows))
    cohort = replace(cohort, rows_read=rows_read, exclusions=exclusions, notes=tuple(reading.notes))
    by_label = causes_by_label(table[study.outcome.status], status) if study.outcome.status else {}
    return Dataset(study, cohort, None, (ids, row_of_subject[former]) if ids else None, source.exact_ids, by_label)


def _counts_in(study: Study, source: Source, table: Table) -> str | None:
    """The column of frequencies. Validation data that has the study's own is counted by it too."""
    inherited = study.data.frequency if study.data.frequency in table.columns and not source.id else None
    return source.frequency or inherited


def _chosen_rows(
    reading: Reading, study: Study, table: Table, variables: Sequence[str]
) -> tuple[Table, int, SampledClusters | None]:
    """The rows that the study keeps, one for each subject or interval; from how many; and a survey's clusters."""
    source, outcome = reading.source, study.outcome
    reading.date_columns = [table[name] for name in (outcome.start, *outcome.ends) if name and outcome.start]
    if counts := _counts_in(study, source, table):
        table = expanded(reading, table, counts)
    table, survey = with_sampled_clusters(reading, study, table)
    rows_read, table = len(table), kept(reading, study, table)
    if counts:
        check_counts(reading, table[counts])
    check_adam(reading, table, outcome)
    if source.distinct and (id_name := id_of(study, source)):
        measured = columns_of(study, (name for update in source.updates for name in update.values))
        used = {*used_columns(study, source, variables), *measured} - {id_name}
        table = without_repeats(reading, table, id_name, outcome.entry, filter(used.__contains__, table.columns))
    return table, rows_read, survey


def _with_final_levels(reading: Reading, rows: Cohort, study: Study, file: str) -> Cohort:
    """What only the analysed rows can settle. It stays fixed for validation data and for new subjects."""
    rows = without_empty_levels(reading, with_quantile_groups(rows, study, file), study)
    roles = {*study.modelled, *study.strata, *study.auxiliary, *study.validation.groupings}
    reading.notes += [DataNote("no_role", 0, name) for name in study.variables if name not in roles]
    return with_references_first(rows, study, file)


def _describe(reading: Reading, study: Study, table: Table, files: Sequence[UpdateFile]) -> dict[str, VariableInfo]:
    variables = {}
    for name, variable in study.variables.items():
        tables = [file.table for file in files if name in file.update.values] + [table]
        columns = [each[study.column(name)] for each in tables if study.column(name) in each.columns]
        variables[name] = describe(study, name, columns, reading.missing_in(variable), reading.faults)
    return variables


def _with_outcome(reading: Reading, rows: Cohort, table: Table, study: Study, follow_up: FollowUp) -> Cohort:
    """The rows that have a known outcome and some time at risk."""
    cut_off, horizon = follow_up.cut_off, study.outcome.censor_at or np.inf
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
        "after_horizon": entry >= horizon * (1 - ROUNDING),
        "missing_time": np.isnan(rows.time) | np.isnan(entry),
        "missing_status": rows.cause < 0,
        "missing_cluster": np.any(groups, axis=0) | (rows.subject < 0),
        "zero_length": (rows.time <= entry) & (rows.entry is not None or bool(reading.source.updates)),
    }
    if rows.weights is not None:
        steps = {"zero_weight": rows.weights == 0, **steps}
    if rows.state_after is not None:
        reading.faults += intervals.lost_moves(rows, table[study.outcome.status or ""], entry, steps["zero_length"])
    stays = np.ones(len(rows), bool)
    for rule, fails in steps.items():
        reading.exclude(rule, rows.line[stays & fails])
        stays &= ~fails
    reading.note("censored_at_cutoff", np.count_nonzero(cut_off & stays))
    reading.note("censored_at_horizon", np.count_nonzero(follow_up.at_horizon & stays))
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
