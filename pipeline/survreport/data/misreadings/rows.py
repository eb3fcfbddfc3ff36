"""Rows that would be counted as one subject each, and are not."""

import re

import numpy as np

from survreport.arrays import Ints
from survreport.data.assembly import Reading
from survreport.data.cohort import Cohort
from survreport.data.identifiers import number_groups, repeats
from survreport.data.numbers import read_numbers
from survreport.data.table import Column, Table
from survreport.study import Study
from survreport.study.codes import loose, quoted

_WHO = "patient|pat|pt|subject|subj|participant|person|individual|record|case|animal|mouse"
NAMES_A_SUBJECT = re.compile(
    rf"(^|[\W_])(id|pid|eid|mrn|seqn|u?subjid|({_WHO})[\W_]?(id|identifier|no|num|number|code|barcode))\.?$"
    r"|^(patient|subject|participant)$",
    re.IGNORECASE,
)
_COUNTED = "subjects|patients|people|persons|individuals|animals|mice|rats|flies|worms|units|cases"
_SURELY_COUNTS = rf"_?freq|(n|no|num|number|count)[\W_]*(of)?[\W_]*({_COUNTED})"
NAMES_A_COUNT = re.compile(
    rf"^({_SURELY_COUNTS}|{_COUNTED}|frequency|counts?|n|num|number|qty|quantity)$", re.IGNORECASE
)
_ROWS_SEEN = 50_000
# The share of a subject's further rows that repeat its outcome, above which they are copies.
_COPIES = 0.9
# Matching with replacement repeats a few subjects on purpose, under `cluster`.
_MOST_REPEATED_IN_CLUSTERS = 1 / 3


def check_repeated_subjects(reading: Reading, table: Table, study: Study, rows: Cohort) -> None:
    """For a study without `id`. Two eyes of a patient often differ in their outcome; two visits never do."""
    declared = [name for name in (study.cluster, study.frailty) if name]
    seen = np.arange(min(len(rows), _ROWS_SEEN))
    outcome = _numbered(rows.time[seen], rows.cause[seen], *([] if rows.entry is None else [rows.entry[seen]]))
    # Many rows share the commonest outcome by chance, as when all survivors are censored on day 28.
    is_common = outcome == np.bincount(outcome).argmax()
    is_timed = ~np.isnan(rows.time[seen])
    for name in dict.fromkeys((*filter(NAMES_A_SUBJECT.search, table.columns), *declared)):
        column = table[name].take(seen)
        earlier = repeats(number_groups(column, reading.missing(), exact=True, faults=[]))
        telling = (earlier >= 0) & is_timed & ~(is_common & is_common[earlier])
        copies = (earlier >= 0) & (outcome == outcome[earlier])
        is_meant = declared and copies.mean() < _MOST_REPEATED_IN_CLUSTERS
        if telling.any() and copies[telling].mean() >= _COPIES and not is_meant:
            reading.faults += column.fault(
                copies,
                "an earlier row has this identifier, with the same time and status, so each subject would count once "
                f"for each of its rows. To merge them, set `id: {column.name}` and `distinct: true` under `data`; "
                "if they are different subjects, set `distinct: false`.",
            )
            return


def check_uncounted_rows(reading: Reading, table: Table, study: Study, rows: Cohort) -> None:
    """For a study without `id` or `frequency`. A table of counts has each outcome and group once."""
    for name in filter(NAMES_A_COUNT.search, table.columns):
        own = [each for each in rows.variables if loose(study.column(each)) == loose(name)]
        others = [each for each in rows.variables if each not in own]
        is_measured = any(study.variables[each].unit or each == study.focus for each in own)
        if (
            is_measured
            or name in study.outcome.columns
            or len(rows) > _ROWS_SEEN
            or not _are_counts(reading, table[name])
        ):
            continue
        if not all(rows.variables[each].is_factor for each in others):
            continue
        timed = rows.time[~np.isnan(rows.time)]
        is_tabled = (
            re.fullmatch(_SURELY_COUNTS, name, re.IGNORECASE) or not others or len(set(timed)) <= 0.75 * len(timed)
        )
        if is_tabled and _numbered(rows.time, rows.cause, *(rows.values[each] for each in others)).max() + 1 == len(
            rows
        ):
            reading.faults.append(
                f"{table.origin.file}: column {quoted(table[name].name)} seems to count the subjects of each row, and "
                f"each row would count as one. Set `frequency: {table[name].name}` under `data`, and take it out of "
                "`variables`. If it measures something, declare it as a variable with a `unit`."
            )


def _are_counts(reading: Reading, column: Column) -> bool:
    """Whole numbers, some above 1, that do not just number the rows."""
    counts = read_numbers(column, reading.missing(), [])
    is_numbering = np.array_equal(np.unique(counts), counts) or len(np.unique(counts)) == len(counts) == counts.max()
    return bool(((counts >= 0) & (counts % 1 == 0)).all() and counts.max() > 1 and not is_numbering)


def _numbered(*columns: np.ndarray) -> Ints:
    """A number for each combination of values."""
    combined = np.zeros(len(columns[0]), np.intp)
    for values in columns:
        combined = np.unique(combined * len(values) + np.unique(values, return_inverse=True)[1], return_inverse=True)[1]
    return combined
