"""The first of several events, each with its own columns."""

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.data.assembly import Reading
from survreport.data.follow_up.clock import Clock
from survreport.data.labels import as_named
from survreport.data.outcome import Status
from survreport.data.table import Table
from survreport.study.codes import Codes, listing
from survreport.study.fields import each_of
from survreport.study.outcome import Component, Outcome


def first_of(reading: Reading, table: Table, outcome: Outcome, clock: Clock) -> tuple[Floats, Status]:
    """When each row ends, on the clock, and how."""
    size = len(table)
    last_seen = clock.first_known(each_of(outcome.last_seen)) if outcome.last_seen else None
    event_end, first = np.full(size, np.inf), np.full(size, -1)
    # Until when nothing had happened, as far as the components that have a time tell.
    free_until = np.full(size, np.nan)
    is_untimed, doubts = np.zeros(size, bool), []
    for position, component in enumerate(outcome.first_of):
        end = clock.first_known(component.ends)
        is_blank = np.isnan(end)
        happened, is_unknown = _happened(reading, table, component) if component.status else (~is_blank, None)
        is_earlier = happened & (end < event_end)
        np.copyto(event_end, end, where=is_earlier)
        np.copyto(first, position, where=is_earlier)
        if is_blank.any():
            np.copyto(first, position, where=happened & is_blank & (first < 0))
            is_untimed |= happened & is_blank
            end = end if last_seen is None else np.where(is_blank, last_seen, end)
        np.fmin(free_until, end, out=free_until)
        if is_unknown is not None and is_unknown.any():
            doubts.append((is_unknown, clock.first_known(component.ends)))
    end = np.where(first >= 0, event_end, free_until)
    end[is_untimed] = np.nan
    cause = _causes(outcome)[first]
    for is_unknown, own_end in doubts:
        # An unknown status matters unless another event came before that component's time.
        cause[is_unknown & ~(event_end < own_end)] = -1
    pointed_to = table[(outcome.statuses or outcome.ends)[0]]
    return end, Status(cause, np.broadcast_to(-1, size), pointed_to, first)


def _causes(outcome: Outcome) -> Ints:
    """The cause of each component, and last that of none."""
    rivals = outcome.rivals
    return np.array([*(2 + rivals.index(each.label) if each.competing else 1 for each in outcome.first_of), 0])


def _happened(reading: Reading, table: Table, component: Component) -> tuple[Flags, Flags]:
    """The rows in which it happened, and those in which that is unknown."""
    codes = (*component.event, *component.censored)
    column = as_named(table[component.status or ""], Codes(codes), reading.faults)
    positions = column.positions(Codes(codes))
    reading.faults += column.fault(
        column.unexplained(positions, reading.missing()),
        f"this status has no role; the component has {listing(codes)}. "
        "List it under that component's `event` or `censored`, or under `data.missing`.",
    )
    happened, is_unknown = (positions >= 0) & (positions < len(component.event)), positions < 0
    if (happened | is_unknown).all():
        reading.faults += column.fault(
            is_unknown,
            "no row says that it did not happen, yet these have no status. If that is what they mean, list it under "
            'the component\'s `censored`, as in [""]; if it is unknown, leave the rows out with `keep`.',
        )
    return happened, is_unknown
