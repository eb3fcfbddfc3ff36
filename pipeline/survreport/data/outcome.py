"""Follow-up times and how each ended."""

from dataclasses import dataclass

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.data.assembly import Reading
from survreport.data.dates import read_dates
from survreport.data.numbers import read_numbers
from survreport.data.table import Column, Table
from survreport.data.variables import looks_like_identifier, sorted_codes
from survreport.study import Study
from survreport.study.codes import Codes, as_number, listing, loose
from survreport.study.days import DAY_ZERO, looks_like_date, plain_day
from survreport.study.models import Outcome
from survreport.study.units import DAYS_IN

ADAM_COLUMNS = ("PARAMCD", "AVALU", "EVNTDESC")
_LONGEST_YEARS = 125
_MOST_REASONS = 20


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
        others = [name for unit in DAYS_IN if unit != outcome.unit for name in (unit, unit[:-1])]
        reading.faults += units.fault(units.among(Codes(others)), f"`outcome.unit` is {outcome.unit}. Correct it.")


def _from_dates(reading: Reading, table: Table, outcome: Outcome, start_name: str, end_name: str) -> FollowUp:
    columns, missing, per_unit = [table[start_name], table[end_name]], reading.missing(), DAYS_IN[outcome.unit]
    entry = None
    if outcome.entry and holds_dates(table[outcome.entry], outcome):
        columns.append(table[outcome.entry])
    elif outcome.entry:
        entry = read_numbers(table[outcome.entry], missing, reading.faults)
    dates = read_dates(columns, outcome.date_format, missing, reading.faults)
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


def holds_dates(column: Column, outcome: Outcome) -> bool:
    """Whether a column of times, in a study whose follow-up comes from dates, has dates too."""
    sample = column.take(np.arange(min(len(column), 1000))).texts
    return outcome.date_format in DAY_ZERO or any(looks_like_date(text, outcome.date_format) for text in sample)


def read_status(reading: Reading, column: Column, study: Study) -> Status:
    outcome = study.outcome
    if outcome.paramcd:
        flag = read_numbers(column, reading.missing(), reading.faults)
        problem = "CNSR is 0 for the event, or a whole number above 0 for censoring. Correct it."
        reading.faults += column.fault((flag < 0) | (flag % 1 > 0), problem)
        return Status(np.where(np.isnan(flag), -1, flag == 0), np.full(len(column), -1))
    states = study.multistate.states if study.multistate else {}
    codes = tuple(dict.fromkeys((*states, *outcome.event, *outcome.competing, *outcome.censored)))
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
    return Status(cause[positions], state[positions])


def check_censored_are_known(reading: Reading, status: Column, time: Floats, cause: Ints) -> None:
    """Leaving out just the censored rows would bias every result, and two habits of recording lead to it."""
    if ((cause == 0) & ~np.isnan(time)).any():
        return
    reading.faults += status.fault(
        (cause < 0) & ~np.isnan(time),
        'no row is censored, yet these have no status. If that means censored, list it under `censored`, as in [""]; '
        "if it is unknown, leave the rows out with `keep`.",
    )
    reading.faults += status.fault(
        cause == 0,
        "no censored row has a time or end date. Give each the last time that it was seen without the event.",
    )


def cause_names(study: Study, status: Column) -> tuple[str, ...]:
    codes, states = study.competing_codes, study.multistate.states if study.multistate else {}
    unnamed = "Competing event" if len(codes) == 1 else "Competing event {}"
    return study.outcome.label, *(states.get(code) or _code_name(study, status, code, unnamed) for code in codes)


def read_reasons(reading: Reading, table: Table, study: Study, censored: Flags) -> tuple[Ints, tuple[str, ...]] | None:
    """Why each row is censored, where the data tells reasons apart."""
    outcome = study.outcome
    status = table[outcome.status or "CNSR"]
    described = table.columns.get(outcome.censoring_reason or ("EVNTDESC" if outcome.paramcd else ""))
    for column in filter(None, (described, status)):
        column = column.take(np.flatnonzero(censored))
        codes = sorted_codes(column.texts[: 100 * _MOST_REASONS])
        # Free text can name a subject. A column that the study did not ask for is judged by the censored rows alone.
        rows = len(table) if outcome.censoring_reason or column.name == status.name else len(column)
        if len(codes) > _MOST_REASONS or looks_like_identifier(len(codes), rows):
            if outcome.censoring_reason:
                problem = f"`censoring_reason` takes a column of a few common reasons, at most {_MOST_REASONS}."
                reading.faults += column.fault(np.ones(len(column), bool), problem)
            continue
        if len(codes) < 2 and column.name == status.name:
            break
        missing, unnamed = reading.missing(), "With status code {}" if column.name == status.name else "Reason {}"
        names = ["Not given" if code in missing else _code_name(study, column, code, unnamed) for code in codes]
        reasons = tuple(dict.fromkeys(names))
        positions = np.full(len(table), -1)
        positions[censored] = np.array([reasons.index(name) for name in names], np.intp)[column.positions(Codes(codes))]
        return (positions, reasons) if reasons else None
    return None


def _code_name(study: Study, column: Column, code: str, unnamed: str) -> str:
    labels = {loose(key): label for key, label in (column.value_labels | study.outcome.labels).items()}
    spelt_out = code[:1].upper() + code[1:] if as_number(code) is None else unnamed.format(code)
    return labels.get(loose(code), spelt_out)
