"""From the outcome's columns, however they record it, to one time and one status for each row."""

from dataclasses import replace

import numpy as np

from survreport.arrays import Flags, Floats
from survreport.data.assembly import Reading
from survreport.data.follow_up.clock import Clock, read_clock
from survreport.data.follow_up.composite import first_of
from survreport.data.follow_up.durations import without_mark
from survreport.data.misreadings.dates import far_stand_ins
from survreport.data.outcome import FollowUp, Status, read_status
from survreport.data.table import Table
from survreport.study import Study
from survreport.study.codes import listing, quoted
from survreport.study.days import plain_day
from survreport.study.outcome import Outcome
from survreport.study.units import DAYS_IN

_LONGEST_YEARS = 125
# A time that passes the horizon by this share of it or less differs only by rounding.
ROUNDING = 1e-10


def read_outcome(reading: Reading, table: Table, study: Study) -> tuple[FollowUp, Status]:
    outcome = study.outcome
    clock, end, status = _endings(reading, table, study)
    nowhere = np.zeros(len(table), bool)
    if clock.start is None:
        reading.faults += clock.fault(
            end < 0, end, "a time cannot be negative. Correct it, or list it under `missing`."
        )
        follow_up = FollowUp(end, clock.entry, None, nowhere, nowhere)
    else:
        time, cut_off = _since_start(reading, outcome, clock, end, status.cause == 0)
        follow_up = FollowUp(time, clock.entry, clock.start, cut_off, nowhere)
    if outcome.entry and clock.entry is not None:
        problem = "entry cannot be before time zero. Correct it, or list it under `missing`."
        reading.faults += table[outcome.entry].fault(clock.entry < 0, problem)
    return _until(follow_up, outcome.censor_at) if outcome.censor_at else follow_up, status


def _endings(reading: Reading, table: Table, study: Study) -> tuple[Clock, Floats, Status]:
    outcome, marks = study.outcome, {}
    if outcome.censored_mark:
        bare = {name: without_mark(table[name], outcome.censored_mark) for name in outcome.ends}
        table = replace(table, columns=table.columns | {name: column for name, (column, _) in bare.items()})
        marks = {name: is_marked for name, (_, is_marked) in bare.items()}
    clock = read_clock(reading, table, outcome)
    if outcome.first_of:
        return clock, *first_of(reading, table, outcome, clock)
    is_censored, is_open = np.zeros(len(table), bool), np.ones(len(table), bool)
    for name in outcome.ends if marks or len(outcome.ends) > 1 else ():
        is_source = is_open & ~np.isnan(clock.ends[name])
        is_censored |= is_source & marks.get(name, False)
        is_open &= ~is_source
        reading.note("time_from_column", np.count_nonzero(is_source) * (len(outcome.ends) > 1), name)
    end = clock.first_known(outcome.ends)
    if outcome.statuses:
        return clock, end, read_status(reading, table[outcome.statuses[0]], study)
    if outcome.censored_mark and not is_censored.any():
        reading.faults.append(
            f"{table.origin.file}: no time in {listing(outcome.ends)} has the `censored_mark` "
            f"{quoted(outcome.censored_mark)}. Correct it; if everyone had the event, set `all_events: true` instead."
        )
    return clock, end, Status(np.where(is_censored, 0, 1), np.broadcast_to(-1, len(table)), table[outcome.ends[0]])


def _since_start(
    reading: Reading, outcome: Outcome, clock: Clock, end: Floats, censored: Flags
) -> tuple[Floats, Flags]:
    """The times from dates, and the rows that the cut-off ends."""
    start, named = clock.start, quoted(outcome.start or "")
    assert start is not None
    problem = f"this is before the date in {named}. Correct one of them; check the year and `date_format`."
    reading.faults += clock.fault(end < start, end, problem)
    cut_off = np.zeros(len(end), bool)
    if (cutoff := plain_day(outcome.cutoff or "")) is not None:
        is_open = censored & np.isnan(end) & bool(outcome.blank_end)
        reading.note("followed_to_cutoff", np.count_nonzero(is_open & (start <= cutoff)))
        cut_off = (np.floor(end) > cutoff) | is_open
        end = np.where(cut_off, cutoff + (end % 1 > 0).any(), end)
    reading.faults += clock.fault(
        far_stand_ins(start, end) | (end - start > _LONGEST_YEARS * DAYS_IN["years"]),
        end,
        f"this is far after the other dates, or over {_LONGEST_YEARS} years after {named}. List a stand-in date "
        "under `missing`; if it means still followed, set `cutoff` to the date of the data.",
    )
    days = end - start
    if outcome.add_day:
        days += days >= 0
    return days / DAYS_IN[outcome.unit], cut_off


def _until(follow_up: FollowUp, horizon: float) -> FollowUp:
    """Rows that enter at the horizon or later keep their times, and are excluded afterwards."""
    at_horizon = follow_up.time > horizon * (1 + ROUNDING)
    if follow_up.entry is not None:
        at_horizon &= ~(follow_up.entry >= horizon * (1 - ROUNDING))
    time = np.where(at_horizon, horizon, follow_up.time)
    return replace(follow_up, time=time, cut_off=follow_up.cut_off & ~at_horizon, at_horizon=at_horizon)
