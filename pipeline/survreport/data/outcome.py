"""Follow-up times and how each ended, and the status codes that say so."""

from dataclasses import dataclass

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.data.assembly import Reading
from survreport.data.labels import as_named
from survreport.data.numbers import read_numbers
from survreport.data.table import Column, Table
from survreport.study import Study
from survreport.study.codes import Codes, as_number, listing, loose


@dataclass(frozen=True)
class FollowUp:
    time: Floats
    entry: Floats | None
    # Where times come from dates: the day on which each clock starts.
    start: Floats | None
    # The rows that the data cut-off ended first, and those that `censor_at` did.
    cut_off: Flags
    at_horizon: Flags


@dataclass(frozen=True)
class Status:
    """-1 in `cause` is unknown. `state` is the state that a row leads to, or -1 if it changes nothing."""

    cause: Ints
    state: Ints
    # With its values as the study names them. Where there is no one status column, the column that faults point to.
    column: Column
    # For a composite, the position of the component that came first; -1 if none happened.
    component: Ints | None = None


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


def cause_names(study: Study, table: Table, status: Column) -> tuple[str, ...]:
    codes, states = study.competing_codes, study.multistate.states if study.multistate else {}
    unnamed = "Competing event" if len(codes) == 1 else "Competing event {}"
    name = study.outcome.label
    if study.outcome.paramcd and "label" not in study.outcome.model_fields_set:
        described = table.columns["PARAM"].texts if "PARAM" in table.columns else []
        name = described[0] if len(described) == 1 and described[0] else study.outcome.paramcd
    return name, *(states.get(code) or code_name(study, status, code, unnamed) for code in codes)


def merge_causes(cause: Ints, names: tuple[str, ...]) -> tuple[Ints, tuple[str, ...]]:
    """Competing codes that share a label are one cause. An unknown cause stays -1."""
    event, *competing = names
    distinct = list(dict.fromkeys(competing))
    renumbered = np.array([0, 1, *(2 + distinct.index(name) for name in competing), -1])
    return renumbered[cause], (event, *distinct)


def code_name(study: Study, column: Column, code: str, unnamed: str) -> str:
    labels = {loose(key): label for key, label in (column.value_labels | study.outcome.labels).items()}
    spelt_out = code[:1].upper() + code[1:] if as_number(code) is None else unnamed.format(code)
    return labels.get(loose(code), spelt_out)
