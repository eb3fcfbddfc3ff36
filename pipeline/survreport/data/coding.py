"""A table's rows as an unsorted cohort that still has its gaps."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from survreport.arrays import Floats, Ints
from survreport.data.assembly import Reading
from survreport.data.cohort import Cohort
from survreport.data.identifiers import number_groups, repeats
from survreport.data.misreadings.untimed import check_untimed
from survreport.data.outcome import FollowUp, Status, cause_names, merge_causes
from survreport.data.reasons import read_event_kinds, read_reasons
from survreport.data.table import Column, Table
from survreport.data.variables import read_values
from survreport.results.description import VariableInfo
from survreport.study import Study
from survreport.study.units import DAYS_IN

_CUT_OFF, _HORIZON = "Data cut-off", "End of the chosen follow-up"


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
        check_untimed(reading, status, follow_up.time, study.outcome)
    is_stopped = follow_up.cut_off | follow_up.at_horizon
    reason, reasons = _reasons(reading, table, study, follow_up, status, ids)
    values = {}
    for name, info in variables.items():
        column = table.columns.get(study.column(name))
        values[name] = read_values(reading, column, info, study) if column else np.full(len(table), np.nan)
    subject = np.arange(len(table)) if ids is None else _subjects(reading, ids, follow_up.entry is not None)
    cluster, frailty = (_groups(reading, table[name]) if name else None for name in (study.cluster, study.frailty))
    cause, causes = merge_causes(status.cause, cause_names(study, table, status.column))
    described = read_event_kinds(reading, table, study, (cause == 1) & ~is_stopped, ids)
    component, event_kinds = described or (status.component, ())
    return Cohort(
        focus=study.focus,
        time=follow_up.time,
        cause=np.where(is_stopped, 0, cause),
        values=values,
        variables=dict(variables),
        subject=subject,
        line=table.lines,
        entry=follow_up.entry,
        cluster=subject if cluster is None and study.outcome.recurrent else cluster,
        frailty=frailty,
        censoring_reason=reason,
        state_after=np.where(is_stopped, -1, status.state) if study.multistate else None,
        causes=causes,
        censoring_reasons=reasons,
        component=component,
        event_kinds=event_kinds,
        end_day=_end_days(study, follow_up),
    )


def _end_days(study: Study, follow_up: FollowUp) -> Floats | None:
    if follow_up.start is None or not study.monitoring:
        return None
    return follow_up.start + follow_up.time * DAYS_IN[study.outcome.unit] - study.outcome.add_day


def _reasons(
    reading: Reading, table: Table, study: Study, follow_up: FollowUp, status: Status, ids: Column | None
) -> tuple[Ints | None, tuple[str, ...]]:
    has_codes = study.outcome.status or study.outcome.paramcd
    if not (has_codes or study.outcome.censoring_reason):
        return None, ()
    codes = status.column if has_codes else Column("", pa.nulls(len(table), pa.string()), table.lines, table.origin)
    found = read_reasons(reading, table, study, codes, (status.cause == 0) & ~follow_up.at_horizon, ids)
    if not found:
        return None, ()
    reason, reasons = found
    for rows, name in ((follow_up.cut_off, _CUT_OFF), (follow_up.at_horizon, _HORIZON)):
        if rows.any():
            reason, reasons = np.where(rows, len(reasons), reason), (*reasons, name)
    return reason, reasons


def _groups(reading: Reading, column: Column) -> Ints:
    return number_groups(column, reading.missing(), reading.source.exact_ids, reading.faults)


def _subjects(reading: Reading, ids: Column, may_repeat: bool) -> Ints:
    subject = _groups(reading, ids)
    reading.faults += ids.fault(subject < 0, "every row needs an identifier. Fill it in, or remove the row.")
    earlier = repeats(subject)
    if not may_repeat and (earlier >= 0).any():
        reading.faults += ids.fault(
            earlier >= 0,
            f"this subject is also on {ids.origin.place(ids.lines[earlier[earlier >= 0][0]])}. If its rows repeat the "
            "outcome, set `distinct: true`; if endpoints are stacked, choose one with `keep`; if rows are intervals, "
            "give `outcome.entry`; if they are eyes or other related units, name this column under `cluster` in place "
            "of `id`.",
        )
    return subject
