"""Subjects with several rows: the checks on their (start, stop] intervals, their states, and the landmark."""

from dataclasses import replace

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.data.assembly import Reading
from survreport.data.cohort import Cohort
from survreport.data.table import Column, Origin
from survreport.study import Study
from survreport.study.codes import quoted
from survreport.study.models import Multistate


def checked(reading: Reading, rows: Cohort, study: Study, origin: Origin) -> Cohort:
    """The rows by subject and then by time, as the other functions here need them. Stops at any fault so far."""
    if rows.entry is not None and rows.subjects < len(rows):
        rows = rows.take(np.lexsort((rows.time, rows.subject)))
        _check_intervals(reading, rows, study, origin)
    reading.stop_at_faults()
    return rows


def with_subjects_of_groups(rows: Cohort) -> Cohort:
    """Without `data.id`, a `cluster` or `frailty` column may still be the subject, whose rows follow each other.

    It is where no group's rows overlap, and some row starts at the very time of the event before it.
    """
    groups = rows.frailty if rows.cluster is None else rows.cluster
    if groups is None or rows.entry is None:
        return rows
    ordered = replace(rows, subject=groups, values={}).take(np.lexsort((rows.time, groups)))
    assert ordered.entry is not None
    follows, earlier_end = _follows(ordered), np.roll(ordered.time, 1)
    resumes = follows & (ordered.entry == earlier_end) & np.roll(ordered.event, 1)
    overlaps = follows & (ordered.entry < earlier_end)
    return replace(rows, subject=groups) if resumes.any() and not overlaps.any() else rows


def _check_intervals(reading: Reading, rows: Cohort, study: Study, origin: Origin) -> None:
    assert rows.entry is not None
    follows = _follows(rows)

    def refuse(faulty: Flags, problem: str) -> None:
        pairs = np.sort([rows.line[faulty], np.roll(rows.line, 1)[faulty]], axis=0)
        if pairs.size:
            earlier = origin.place(pairs[0, pairs[1].argmin()])
            reading.faults.append(f"{origin.places(np.unique(pairs[1]))}: {problem.replace('{earlier}', earlier)}")

    overlaps = follows & (rows.entry < np.roll(rows.time, 1))
    refuse(
        overlaps,
        f"this interval overlaps the same subject's on {{earlier}}. Correct {quoted(study.outcome.entry or '')} or "
        "the time, or choose one endpoint with `keep`.",
    )
    before = np.where(follows & ~overlaps, np.roll(rows.cause, 1), 0)
    if study.multistate or study.cluster or study.frailty:
        return
    refuse(before > 1, "this subject is followed after a competing event on {earlier}. Remove the later rows.")
    if not study.outcome.recurrent:
        refuse(
            before == 1,
            "this subject is followed after an event on {earlier}. "
            "Set `outcome.recurrent: true` if the event can recur; otherwise remove the later rows.",
        )


def lost_moves(rows: Cohort, status: Column, entry: Floats, zero_length: Flags) -> list[str]:
    """The faults of rows that would be excluded, though their subject's later states depend on them."""
    assert rows.state_after is not None
    moves, reached, last = rows.state_after >= 0, np.fmax(entry, rows.time), np.full(len(rows), -np.inf)
    np.fmax.at(last, rows.subject, reached)
    goes_on = last[rows.subject] > np.fmax(reached, -np.inf)
    return status.fault(
        moves & zero_length & (rows.time == entry),
        "this move takes no time, and leaving it out would change the later states. Give it a later time.",
    ) + status.fault(
        goes_on & ((moves & np.isnan(entry + rows.time)) | (rows.cause < 0)),
        "this row lacks a time or a status, and leaving it out could change the later states. "
        "Fill it in, or remove the subject's later rows.",
    )


def with_states(reading: Reading, rows: Cohort, multistate: Multistate, origin: Origin) -> Cohort:
    """`rows.state_after` comes as the state that each row leads to, or -1."""
    assert rows.state_after is not None
    follows, moves = _follows(rows), rows.state_after >= 0
    last_known = np.maximum.accumulate(np.where(moves | ~follows, np.arange(len(rows)), 0))
    after = np.maximum(rows.state_after, 0)[last_known]
    before = np.where(follows, np.roll(after, 1), 0)
    names, allowed = multistate.names, np.zeros((len(multistate.names),) * 2, bool)
    allowed[tuple(zip(*multistate.moves, strict=True))] = True
    final = ~np.isin(before, [state for state, _ in multistate.moves])
    undeclared = moves & ~allowed[before, after] & ~final
    for state, target in np.unique([before[undeclared], after[undeclared]], axis=1).T:
        lines = np.unique(rows.line[undeclared & (before == state) & (after == target)])
        reading.faults.append(
            f"{origin.places(lines)}: the move from {quoted(names[state])} to {quoted(names[target])} is not among "
            "`multistate.transitions`. Declare it, or correct the status: a row that changes no state is censored."
        )
    for state in np.unique(before[final]):
        reading.faults.append(
            f"{origin.places(np.unique(rows.line[final & (before == state)]))}: follow-up goes on in "
            f"{quoted(names[state])}, which no transition leaves. Declare one, or remove the rows."
        )
    return replace(rows, state_before=before, state_after=after)


def at_landmark(reading: Reading, rows: Cohort, landmark: float) -> Cohort:
    """One row for each subject at risk just after the landmark: the values then, and the outcome from then on."""
    entry = np.zeros(len(rows)) if rows.entry is None else rows.entry
    at_risk = np.flatnonzero((entry <= landmark) & (rows.time > landmark))
    goes_on = np.roll(_follows(rows), -1) & (np.roll(entry, -1) == rows.time) & (rows.cause == 0)
    ends: Ints = np.flatnonzero(~goes_on)
    last = ends[np.searchsorted(ends, at_risk)]
    stays = np.isin(rows.subject, rows.subject[at_risk])
    # Counted in rows of the source, which `updates` may have split since.
    source_rows = np.unique(rows.line * (rows.subject.max(initial=0) + 1) + rows.subject, return_index=True)[1]
    reading.exclude("not_at_landmark", rows.line[source_rows][~stays[source_rows]])
    reading.note("rows_merged", np.count_nonzero(stays[source_rows]) - len(at_risk))
    component = None if rows.component is None else rows.component[last]
    reason = None if rows.censoring_reason is None else rows.censoring_reason[last]
    ended = replace(rows.take(at_risk), cause=rows.cause[last], censoring_reason=reason, component=component)
    return replace(ended, time=rows.time[last] - landmark, entry=None)


def _follows(rows: Cohort) -> Flags:
    """Which rows have the same subject as the row before."""
    return np.diff(rows.subject, prepend=-1) == 0
