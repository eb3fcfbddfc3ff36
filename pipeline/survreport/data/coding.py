"""A table's rows as an unsorted cohort that still has its gaps."""

from collections.abc import Mapping

import numpy as np

from survreport.arrays import Ints
from survreport.data.assembly import Reading
from survreport.data.cohort import Cohort
from survreport.data.identifiers import number_groups, repeats
from survreport.data.outcome import FollowUp, Status, cause_names, check_censored_are_known
from survreport.data.reasons import read_reasons
from survreport.data.table import Column, Table
from survreport.data.variables import read_values
from survreport.results.description import VariableInfo
from survreport.study import Study

_CUT_OFF = "Data cut-off"


def code_rows(
    reading: Reading,
    table: Table,
    study: Study,
    variables: Mapping[str, VariableInfo],
    follow_up: FollowUp,
    status: Status,
    ids: Column | None,
) -> Cohort:
    """An unknown cause, cluster or frailty group is -1, and an unknown time is NaN."""
    if not reading.faults:
        check_censored_are_known(reading, status, follow_up.time, study.outcome)
    reason, reasons = read_reasons(reading, table, study, status.column, status.cause == 0, ids) or (None, ())
    if reason is not None and follow_up.cut_off.any():
        reason, reasons = np.where(follow_up.cut_off, len(reasons), reason), (*reasons, _CUT_OFF)
    values = {}
    for name, info in variables.items():
        column = table.columns.get(study.column(name))
        values[name] = read_values(reading, column, info, study) if column else np.full(len(table), np.nan)
    subject = np.arange(len(table)) if ids is None else _subjects(reading, ids, follow_up.entry is not None)
    cluster, frailty = (_groups(reading, table[name]) if name else None for name in (study.cluster, study.frailty))
    return Cohort(
        time=follow_up.time,
        cause=np.where(follow_up.cut_off, 0, status.cause),
        values=values,
        variables=dict(variables),
        subject=subject,
        line=table.lines,
        entry=follow_up.entry,
        cluster=subject if cluster is None and study.outcome.recurrent else cluster,
        frailty=frailty,
        censoring_reason=reason,
        state_after=np.where(follow_up.cut_off, -1, status.state) if study.multistate else None,
        causes=cause_names(study, table, status.column),
        censoring_reasons=reasons,
    )


def _groups(reading: Reading, column: Column) -> Ints:
    return number_groups(column, reading.missing(), reading.source.exact_ids, reading.faults)


def _subjects(reading: Reading, ids: Column, may_repeat: bool) -> Ints:
    subject = _groups(reading, ids)
    reading.faults += ids.fault(subject < 0, "every row needs an identifier. Fill it in, or remove the row.")
    earlier = repeats(subject)
    if not may_repeat and (earlier >= 0).any():
        reading.faults += ids.fault(
            earlier >= 0,
            f"this subject is also on {ids.origin.word} {ids.lines[earlier[earlier >= 0][0]]}. If endpoints are "
            "stacked, choose one with `keep`; if rows are intervals, give `outcome.entry`; if they are eyes or "
            "other related units, name this column under `cluster` in place of `id`.",
        )
    return subject
