"""Rules for `outcome`: which columns it needs, and the roles of their codes."""

import itertools
import re
from collections.abc import Iterator
from datetime import UTC, datetime

from survreport.study import limits
from survreport.study.codes import Codes, identity, listing, loose, quoted
from survreport.study.days import DAY_ZERO, plain_day
from survreport.study.document import Fault, Place
from survreport.study.fields import each_of
from survreport.study.models import Multistate, Study
from survreport.study.outcome import Component, Outcome, Recording
from survreport.study.rules.unused import unused

_CODES = ("event", "censored", "competing")
_STATUS = ("status", *_CODES)


def outcome_faults(study: Study) -> Iterator[Fault]:
    outcome = study.outcome
    yield from _recording(study, outcome, ("outcome",))
    if outcome.censor_at and outcome.landmark and outcome.censor_at <= outcome.landmark:
        yield ("outcome", "censor_at"), "this counts from time zero, so it must be after `landmark`. Make it later."
    if external := study.validation.outcome:
        place = ("validation", "outcome")
        yield from _recording(study, external, place)
        if not study.validation.data:
            yield place, "this describes the validation data, and there is none. Give `validation.data`."
        if len(external.rivals) != len(outcome.rivals):
            yield place, "this must have the competing events of `outcome`, in their order. List the same."
    if study.multistate:
        yield from _multistate(study.multistate, outcome)


def _recording(study: Study, outcome: Recording, place: Place) -> Iterator[Fault]:
    if outcome.paramcd:
        replaced = ("time", "start", "end", *_STATUS, "all_events", "censored_mark", "first_of")
        yield from unused(outcome, place, replaced, "`paramcd` stands for this, through AVAL and CNSR")
    elif outcome.first_of:
        yield from _composite(outcome, place)
    else:
        yield from _single(outcome, place)
    if not outcome.first_of:
        yield from unused(outcome, place, ("last_seen",), "this is for `first_of`; `time` and `end` take a list")
    yield from _dates(study, outcome, place)
    yield from _one_role_each(outcome, place)
    for code in outcome.labels:
        if not (outcome.paramcd or outcome.censoring_reason or code in Codes((*outcome.censored, *outcome.competing))):
            yield (*place, "labels", code), "this is not a `censored` or `competing` code. Remove it."
    keys = ("time", "start", "end", "entry", "status")
    columns = [(key, loose(name)) for key in keys for name in each_of(getattr(outcome, key))]
    for (first, one), (second, other) in itertools.combinations(columns, 2):
        if one == other:
            yield (*place, second), f"this is the same column as `{first}`. Name another."


def _single(outcome: Recording, place: Place) -> Iterator[Fault]:
    if outcome.time:
        yield from unused(outcome, place, ("start", "end"), "`time` is given too; a row's start is `entry`")
    elif not (outcome.start and outcome.end):
        yield place, "follow-up needs `time`; or both `start` and `end`; or `first_of`; or `paramcd`. Add it."
    if outcome.all_events:
        yield from unused(outcome, place, (*_STATUS, "censored_mark", "blank_end"), "`all_events` leaves no use for it")
    elif outcome.censored_mark:
        yield from unused(outcome, place, _STATUS, "`censored_mark` stands for this")
        if not outcome.time or re.search(r"[\d.,-]", outcome.censored_mark):
            yield (*place, "censored_mark"), 'this is a sign that is no part of a number, such as "+", beside `time`.'
    else:
        yield from _required(outcome, place, "status", "event")


def _required(section: Recording | Component, place: Place, *keys: str) -> Iterator[Fault]:
    for key in keys:
        if not getattr(section, key):
            yield (*place, key), "this is required, as no column's or code's meaning is guessed. Fill it in."


def _composite(outcome: Recording, place: Place) -> Iterator[Fault]:
    replaced = ("time", "end", *_STATUS, "all_events", "censored_mark")
    yield from unused(outcome, place, replaced, "each component of `first_of` has its own")
    timing, other = ("end", "time") if outcome.start else ("time", "end")
    labels = [loose(component.label) for component in outcome.first_of]
    for position, component in enumerate(outcome.first_of):
        within = (*place, "first_of", position)
        if getattr(component, other) or not getattr(component, timing):
            yield within, "each component needs its `time`; or, with `outcome.start`, its `end`. Give just that one."
        if component.status:
            yield from _required(component, within, "event")
            yield from _one_role_each(component, within)
        else:
            yield from unused(component, within, ("event", "censored"), "codes need a `status` column")
        if labels.index(labels[position]) != position:
            yield (*within, "label"), "another component has this label. Give each its own."
    if all(component.competing for component in outcome.first_of):
        yield (*place, "first_of"), "every component competes, so none is the event. Take `competing` from one."
    if not (outcome.last_seen or outcome.blank_end or any(component.status for component in outcome.first_of)):
        yield (*place, "last_seen"), "no component has a `status`, so this must say how long the others were followed."


def _dates(study: Study, outcome: Recording, place: Place) -> Iterator[Fault]:
    is_dated = outcome.start or (outcome.paramcd and outcome.cutoff)
    if not is_dated:
        why = "this needs follow-up from `start` and `end` dates"
        yield from unused(outcome, place, ("cutoff", "add_day", "blank_end"), why)
    elif outcome.blank_end and not outcome.cutoff:
        yield (*place, "blank_end"), "this follows rows to the cut-off, so give `cutoff` too."
    if outcome.cutoff and plain_day(outcome.cutoff) is None:
        yield (*place, "cutoff"), f"found {quoted(outcome.cutoff)}; expected a date as 2020-12-31."
    if outcome.date_format and not _is_date_format(outcome.date_format):
        expected = 'a day, month and year, as "%d/%m/%Y" or "%d%b%y"; or excel, excel1904, sas or stata'
        yield (*place, "date_format"), f"found {quoted(outcome.date_format)}; expected {expected}."
    has_formula = any(variable.formula for variable in study.variables.values())
    if not (is_dated or has_formula or any(rule.is_dated for rule in study.data.keep)):
        yield from unused(outcome, place, ("date_format",), "no dates are read without `start` and `end`")


def _is_date_format(spelling: str) -> bool:
    day = datetime(2003, 11, 25, tzinfo=UTC)
    try:
        return spelling in DAY_ZERO or datetime.strptime(day.strftime(spelling), spelling).date() == day.date()
    except (ValueError, re.error):
        return False


def _one_role_each(section: Recording | Component, place: Place) -> Iterator[Fault]:
    roles = _CODES if isinstance(section, Recording) else ("event", "censored")
    for first, second in itertools.combinations(roles, 2):
        taken = set(map(identity, getattr(section, first)))
        for code in getattr(section, second):
            if identity(code) in taken:
                yield (*place, second), f"{quoted(code)} is also under `{first}`. Give each code one role."


def _multistate(multistate: Multistate, outcome: Outcome) -> Iterator[Fault]:
    place, names = ("multistate", "transitions"), multistate.names
    if len(names) > limits.STATES:
        yield ("multistate", "states"), f"there are {len(names):,}, and the limit is {limits.STATES}. Merge some."
        return
    why = "states need a `status` column"
    yield from unused(outcome, ("outcome",), ("all_events", "censored_mark"), why)
    unknown = [name for move in multistate.transitions for name in move if name not in names]
    if unknown:
        yield place, f"{listing(dict.fromkeys(unknown))} is not a state. Use the names {listing(names)}."
        return
    for origin, target in multistate.transitions:
        if origin == target:
            yield place, f"{quoted(origin)} leads to itself. Remove this, or use `outcome.recurrent` instead."
    for name in names:
        if name not in multistate.reachable(multistate.initial):
            yield place, f"none leads from {quoted(multistate.initial)} to {quoted(name)}. Add one."
    for code in (*outcome.event, *outcome.competing):
        if code not in multistate.states:
            yield ("multistate", "states"), f"the outcome's code {quoted(code)} leads to no state. Add it."
        elif len(multistate.reachable(multistate.states[code])) > 1:
            yield (
                ("outcome", "event" if code in outcome.event else "competing"),
                f"subjects move on from {quoted(multistate.states[code])}, so it does not end follow-up. Name a "
                "final state; every transition gets its own model anyway.",
            )
    for code in outcome.censored:
        if code in multistate.states:
            yield ("outcome", "censored"), f"{quoted(code)} also leads to a state. Give each code one role."
