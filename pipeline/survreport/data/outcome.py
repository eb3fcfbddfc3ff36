"""Follow-up times and how each ended."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.data.assembly import Reading
from survreport.data.dates import is_written_as_dates, read_dates
from survreport.data.labels import as_named
from survreport.data.numbers import read_numbers
from survreport.data.table import Column, Table
from survreport.study import Study
from survreport.study.codes import Codes, as_number, listing, loose, quoted
from survreport.study.days import DAY_ZERO, plain_day
from survreport.study.models import Outcome
from survreport.study.units import DAYS_IN

ADAM_COLUMNS = ("PARAMCD", "PARAM", "AVALU", "EVNTDESC")
_LONGEST_YEARS = 125
_UNIT_WORDS = {"days": "d|dy|day", "weeks": "w|wk|week", "months": "m|mo|mon|mth|month", "years": "a|y|yr|year"}
# Missing times are taken for a habit of recording if this many censored rows, and this share of them, lack one.
_FEWEST_UNTIMED, _UNTIMED_SHARE = 5, 0.2


@dataclass(frozen=True)
class FollowUp:
    time: Floats
    entry: Floats | None
    # Where times come from dates: the day on which each clock starts, and whether the cut-off came first.
    start: Floats | None
    cut_off: Flags


@dataclass(frozen=True)
class Status:
    """-1 in `cause` is unknown. `state` is the state that a row leads to, or -1 if it changes nothing."""

    cause: Ints
    state: Ints
    # With its values as the study names them.
    column: Column


def outcome_columns(outcome: Outcome) -> dict[str, str]:
    """The key that names each column."""
    keys = ("time", "start", "end", "entry", "status", "censoring_reason")
    named = {getattr(outcome, key): f"outcome.{key}" for key in keys if getattr(outcome, key)}
    return named | (dict.fromkeys(("PARAMCD", "AVAL", "CNSR"), "outcome.paramcd") if outcome.paramcd else {})


def read_follow_up(reading: Reading, table: Table, outcome: Outcome) -> FollowUp:
    if outcome.start and outcome.end:
        follow_up = _from_dates(reading, table, outcome, outcome.start, outcome.end)
    else:
        column = table[outcome.time or "AVAL"]
        time = read_numbers(column, reading.missing(), reading.faults)
        reading.faults += column.fault(time < 0, "a time cannot be negative. Correct it, or list it under `missing`.")
        entry = read_numbers(table[outcome.entry], reading.missing(), reading.faults) if outcome.entry else None
        follow_up = FollowUp(time, entry, None, np.zeros(len(table), bool))
    if outcome.entry and follow_up.entry is not None:
        problem = "entry cannot be before time zero. Correct it, or list it under `missing`."
        reading.faults += table[outcome.entry].fault(follow_up.entry < 0, problem)
    return follow_up


def check_adam(reading: Reading, table: Table, outcome: Outcome) -> None:
    """An ADTTE file states its endpoint, its unit and the sense of its flag, whether or not `paramcd` is used."""
    if loose(outcome.time or "AVAL") != "aval" or outcome.start or "PARAMCD" not in table.columns:
        return
    endpoints = table["PARAMCD"]
    is_other = endpoints.positions(Codes(endpoints.texts[:1])) < 0
    reading.faults += endpoints.fault(is_other, "the file stacks several endpoints. Choose one with `outcome.paramcd`.")
    if loose(outcome.status or "") == "cnsr" and "0" in Codes(outcome.censored):
        reading.faults.append(
            f"{table.origin.file}: in ADaM, CNSR 0 is the event, not censoring. Use `outcome.paramcd`."
        )
    if units := table.columns.get("AVALU"):
        spelling = re.compile(rf"\b({_UNIT_WORDS[outcome.unit]})s?\b", re.IGNORECASE)
        agrees = units.spread([bool(spelling.search(units.value_labels.get(text, text))) for text in units.texts], bool)
        reading.faults += units.fault(
            ~agrees & ~units.among(reading.missing()),
            f"`outcome.unit` is {outcome.unit}. Correct it, or if this means {outcome.unit}, write it so in the file.",
        )


def _from_dates(reading: Reading, table: Table, outcome: Outcome, start_name: str, end_name: str) -> FollowUp:
    columns, missing, per_unit = [table[start_name], table[end_name]], reading.missing(), DAYS_IN[outcome.unit]
    entry = None
    if outcome.entry and holds_dates(
        reading, table[outcome.entry], outcome, lambda: read_dates(columns, outcome.date_format, missing, [])
    ):
        columns.append(table[outcome.entry])
    elif outcome.entry:
        entry = read_numbers(table[outcome.entry], missing, reading.faults)
    dates = reading.dates(columns, missing)
    # A time of day counts only if every column has one: else a death on the day of admission would precede it.
    if not all((days % 1 > 0).any() for days in dates):
        dates = [np.floor(days) for days in dates]
    start, end, *entered = dates
    problem = f"this is before the date in {start_name!r}. Correct one of them; check the year and `date_format`."
    reading.faults += columns[1].fault(end < start, problem)
    cut_off = np.zeros(len(table), bool)
    if (cutoff := plain_day(outcome.cutoff or "")) is not None:
        cut_off = np.floor(end) > cutoff
        end = np.where(cut_off, cutoff + (end % 1 > 0).any(), end)
    problem = f"this is over {_LONGEST_YEARS} years after {start_name!r}. List a stand-in date under `missing`."
    reading.faults += columns[1].fault(end - start > _LONGEST_YEARS * DAYS_IN["years"], problem)
    return FollowUp((end - start) / per_unit, (entered[0] - start) / per_unit if entered else entry, start, cut_off)


def holds_dates(reading: Reading, column: Column, outcome: Outcome, span: Callable[[], Sequence[Floats]]) -> bool:
    """Whether a column of times, in a study whose follow-up comes from dates, has dates too.

    Where dates are day numbers, it is read in the way that puts it within follow-up, whose ends `span` gives by row.
    """
    is_dated = is_written_as_dates(column, outcome.date_format, reading.missing())
    if is_dated or outcome.date_format not in DAY_ZERO:
        return is_dated
    (start, end), numbers = span(), read_numbers(column, reading.missing(), [])
    known = ~np.isnan(numbers + start + end)
    as_dates, as_times = (
        np.count_nonzero((days > start - DAYS_IN["years"]) & (days < end + DAYS_IN["years"]))
        for days in (numbers + DAY_ZERO[outcome.date_format], start + numbers * DAYS_IN[outcome.unit])
    )
    if 2 * min(as_dates, as_times) >= max(as_dates, as_times):
        reading.faults += column.fault(
            known,
            f"these could be {outcome.unit} since the start or {outcome.date_format} day numbers, and follow-up does "
            "not tell which. Write them as dates, such as 2020-12-31.",
        )
        reading.stop_at_faults()
    return bool(as_dates > as_times)


def read_status(reading: Reading, column: Column, study: Study) -> Status:
    outcome = study.outcome
    if outcome.paramcd:
        flag = read_numbers(column, reading.missing(), reading.faults)
        problem = "CNSR is 0 for the event, or a whole number above 0 for censoring. Correct it."
        reading.faults += column.fault((flag < 0) | (flag % 1 > 0), problem)
        return Status(np.where(np.isnan(flag), -1, flag == 0), np.full(len(column), -1), column)
    states = study.multistate.states if study.multistate else {}
    codes = tuple(dict.fromkeys((*states, *outcome.event, *outcome.competing, *outcome.censored)))
    column = as_named(column, Codes(codes), reading.faults)
    positions = column.positions(Codes(codes))
    reading.faults += column.fault(
        column.unexplained(positions, reading.missing()),
        f"this status has no role; the study has {listing(codes)}. "
        "List it under `event`, `censored` or `competing` in `outcome`, or under `data.missing`.",
    )
    causes = dict.fromkeys(outcome.event, 1) | {code: n for n, code in enumerate(study.competing_codes, 2)}
    names = study.multistate.names if study.multistate else ()
    cause = np.array([*(causes.get(code, 0) for code in codes), -1])
    state = np.array([*(names.index(states[code]) if code in states else -1 for code in codes), -1])
    return Status(cause[positions], state[positions], column)


def causes_by_label(column: Column, status: Status) -> dict[str, int]:
    """What each of the status column's value labels was taken to mean, so that two files can be compared."""
    if not column.value_labels:
        return {}
    labels, causes = map(column.value_labels.get, column.texts), column.by_text(status.cause)
    return {label.casefold(): cause for label, cause in zip(labels, causes, strict=True) if label}


def check_censored_are_known(reading: Reading, status: Status, time: Floats, outcome: Outcome) -> None:
    """Leaving out just the censored rows would bias every result, and two habits of recording lead to it."""
    untimed, censored, ended = np.isnan(time), status.cause == 0, status.cause > 0
    lost, total = np.count_nonzero(censored & untimed), np.count_nonzero(censored)
    if lost == total:
        reading.faults += status.column.fault(
            (status.cause < 0) & ~untimed,
            "no row is censored, yet these have no status. If that means censored, list it under `censored`, "
            'as in [""]; if it is unknown, leave the rows out with `keep`.',
        )
    is_substantial = lost >= max(_FEWEST_UNTIMED, _UNTIMED_SHARE * total)
    if lost == total or (is_substantial and ended.any() and 5 * untimed[ended].mean() <= lost / total):
        reading.faults += status.column.fault(
            censored & untimed,
            f"{lost:,} of {total:,} censored rows have no follow-up time, against {untimed[ended].sum():,} of "
            f"{ended.sum():,} with an event, so leaving them out would overstate the risk. Give each, "
            f"in {quoted(outcome.end or outcome.time or 'AVAL')}, the last time that it was seen without the event; "
            "if they were never followed, leave them out with `keep`.",
        )


def cause_names(study: Study, table: Table, status: Column) -> tuple[str, ...]:
    codes, states = study.competing_codes, study.multistate.states if study.multistate else {}
    unnamed = "Competing event" if len(codes) == 1 else "Competing event {}"
    name = study.outcome.label
    if study.outcome.paramcd and "label" not in study.outcome.model_fields_set:
        described = table.columns["PARAM"].texts if "PARAM" in table.columns else []
        name = described[0] if len(described) == 1 and described[0] else study.outcome.paramcd
    return name, *(states.get(code) or code_name(study, status, code, unnamed) for code in codes)


def code_name(study: Study, column: Column, code: str, unnamed: str) -> str:
    labels = {loose(key): label for key, label in (column.value_labels | study.outcome.labels).items()}
    spelt_out = code[:1].upper() + code[1:] if as_number(code) is None else unnamed.format(code)
    return labels.get(loose(code), spelt_out)
