"""Why rows are censored, and what events were, in words that a report may show: none about one subject."""

from collections.abc import Sequence

import numpy as np

from survreport.arrays import Flags, Ints
from survreport.data.assembly import Reading
from survreport.data.cohort import Cohort
from survreport.data.outcome import code_name
from survreport.data.table import Column, Table
from survreport.data.variables import looks_like_identifier, sorted_codes
from survreport.data.withholding import holding_identifiers
from survreport.study import Study
from survreport.study.codes import Codes, as_number, loose
from survreport.study.limits import FEWEST_SUBJECTS

_MOST_REASONS = 20
_SAMPLE_ROWS = 10_000
_POOLED = "Other"


def read_reasons(
    reading: Reading, table: Table, study: Study, status: Column, censored: Flags, ids: Column | None
) -> tuple[Ints, tuple[str, ...]] | None:
    """Why each row is censored, where the data tells reasons apart."""
    outcome = study.outcome
    described = table.columns.get(outcome.censoring_reason or ("EVNTDESC" if outcome.paramcd else ""))
    rows = np.flatnonzero(censored)
    for whole in filter(None, (described, status)):
        column, is_status = whole.take(rows), whole.name == status.name
        codes = sorted_codes(column.texts[: 100 * _MOST_REASONS])
        # A column that the study did not ask for is judged by the censored rows alone.
        size = len(table) if outcome.censoring_reason or is_status else len(column)
        if len(codes) > _MOST_REASONS or looks_like_identifier(len(codes), size):
            if outcome.censoring_reason:
                problem = f"`censoring_reason` takes a column of a few common reasons, at most {_MOST_REASONS}."
                reading.faults += column.fault(np.ones(len(column), bool), problem)
            continue
        if len(codes) < 2 and is_status and not study.tipping_point:
            break
        return _named(reading, study, whole, rows, codes, ids, is_status)
    return None


def read_event_kinds(
    reading: Reading, table: Table, study: Study, event: Flags, ids: Column | None
) -> tuple[Ints, tuple[str, ...]] | None:
    """What each event was, by an ADaM file's EVNTDESC."""
    if not (study.outcome.paramcd and (described := table.columns.get("EVNTDESC"))):
        return None
    rows = np.flatnonzero(event)
    codes = sorted_codes(described.take(rows).texts[: 100 * _MOST_REASONS])
    if len(codes) > _MOST_REASONS or looks_like_identifier(len(codes), len(rows)):
        return None
    return _named(reading, study, described, rows, codes, ids, is_status=False)


def _named(
    reading: Reading, study: Study, whole: Column, rows: Ints, codes: Sequence[str], ids: Column | None, is_status: bool
) -> tuple[Ints, tuple[str, ...]] | None:
    """The names of these rows' codes, and each row's position among them; -1 for the other rows."""
    column = whole.take(rows)
    missing, found = column.with_labelled(reading.missing()), column.positions(Codes(codes))
    names = []
    for position, code in enumerate(codes):
        name = code_name(study, column, code, "With status code {}" if is_status else "Reason {}")
        is_the_studys = is_status or name in study.outcome.labels.values() or _is_named_by_the_plan(study, name, code)
        if code in missing:
            name = "Not given"
        elif not is_the_studys and _is_personal(name, code, rows[found == position], ids):
            name = _POOLED
        names.append(name)
    reasons = tuple(sorted(dict.fromkeys(names), key=lambda name: name == _POOLED))
    positions = np.full(len(whole), -1)
    positions[rows] = np.array([reasons.index(name) for name in names], np.intp)[found]
    return (positions, reasons) if reasons else None


def _is_named_by_the_plan(study: Study, *spellings: str) -> bool:
    reasons = study.tipping_point.reasons if study.tipping_point else ()
    return not set(map(loose, reasons)).isdisjoint(map(loose, spellings))


def _spellings(study: Study, typed: str) -> set[str | float]:
    """The names that a reason can have, if it was typed as its name or as its code."""
    labelled = (label for code, label in study.outcome.labels.items() if loose(code) == loose(typed))
    return set(map(loose, (typed, *labelled, f"With status code {typed}", f"Reason {typed}")))


def positions_of_reasons(cohort: Cohort, study: Study) -> list[int]:
    """Where the tipping point's reasons stand among the cohort's."""
    typed = study.tipping_point.reasons if study.tipping_point else ()
    names = {name for each in typed for name in _spellings(study, each)}
    return [position for position, name in enumerate(cohort.censoring_reasons) if loose(name) in names]


def unknown_reasons(cohort: Cohort, study: Study) -> list[str]:
    """Those of the tipping point that neither the data nor the study's own labels have."""
    known = set(map(loose, (*cohort.censoring_reasons, *study.outcome.labels.values())))
    typed = study.tipping_point.reasons if study.tipping_point else ()
    return [each for each in typed if known.isdisjoint(_spellings(study, each))]


def _is_personal(name: str, code: str, rows: Ints, ids: Column | None) -> bool:
    """Whether a reason, which these rows have, holds an identifier or may be free text about a subject."""
    if name == f"Reason {code}" and as_number(code) is not None:
        return len(code) > 3
    subjects = len(rows) if ids is None else len(ids.take(rows[:_SAMPLE_ROWS]).texts)
    return subjects < FEWEST_SUBJECTS or (ids is not None and bool(holding_identifiers([name], ids, fewest_digits=3)))
