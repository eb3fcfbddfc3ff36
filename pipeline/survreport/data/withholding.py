"""Which of the levels found in the data an output may name. The others get numbers."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from survreport.data import arrow
from survreport.data.cohort import Cohort
from survreport.data.table import Column
from survreport.data.variables import looks_like_identifier, pattern_value
from survreport.study import Study, limits
from survreport.study.codes import as_number, loose

# Strata that are smaller than this on average are taken for matched sets, which are often named after a member.
_MATCHED_SET = 10
_FEW_LEVELS = 5


def is_plain_code(text: str) -> bool:
    """One letter or a short number, such as a grade, says nothing of anybody."""
    return len(text) == 1 or bool(re.fullmatch(r"-?\d{1,2}(\.\d)?", text))


def holding_identifiers(texts: Iterable[str], ids: Column, fewest_digits: int) -> set[str]:
    """The texts in which a word is some subject's identifier. A number of fewer digits is taken for an amount."""
    words = {}
    for text in texts:
        found = {text.lower(), *re.findall(r"\w(?:[\w/.-]*\w)?", text.lower())}
        words[text] = {word for word in found if len(word) >= (2 if as_number(word) is None else fewest_digits)}
    if not (wanted := sorted(set().union(*words.values()))):
        return set()
    known = pc.utf8_lower(ids.cells.cast(pa.string()))
    matched = set(known.filter(pc.is_in(known, arrow.from_texts(wanted))).unique().to_pylist())
    return {text for text, found in words.items() if found & matched}


def identifying(cohort: Cohort, study: Study) -> Iterator[str]:
    """The factors whose levels came from the data and look like the subjects' identifiers."""
    for name in _found_factors(study):
        is_id = loose(study.column(name)) == loose(study.id_column or "")
        if is_id or looks_like_identifier(len(cohort.variables[name].levels), cohort.subjects):
            yield name


def with_levels_withheld(cohort: Cohort, study: Study, ids: Column | None) -> Cohort:
    """`ids` has a cell for each subject, by the subject's number. The rows and their values stay as they are."""
    variables, withheld = dict(cohort.variables), {}
    for name in _found_factors(study):
        info = variables[name]
        if _names_groups_of_subjects(cohort, study, name, ids):
            noun = "Stratum" if name in study.strata else "Group"
            hidden = set(info.levels)
        else:
            noun, hidden = "Unnamed level", _personal_levels(cohort, name, ids)
        # The study file is shared, and has these already.
        typed = (pattern_value(info, pattern[name]) for pattern in study.patterns.values() if name in pattern)
        hidden -= {list(info.levels)[int(position)] for position in typed}
        if not hidden:
            continue
        levels: dict[str, str] = {}
        numbers = (number for number in range(1, 2 * len(info.levels) + 1) if f"#{number}" not in info.levels)
        for code, label in info.levels.items():
            number = next(numbers) if code in hidden else 0
            levels[f"#{number}" if number else code] = f"{noun} {number}" if number else label
        file_labels = {code: label for code, label in info.file_labels.items() if code in levels}
        shown_as = dict(zip(info.levels, levels, strict=True))
        order = tuple(shown_as[code] for code in info.order)
        variables[name], withheld[name] = replace(info, levels=levels, file_labels=file_labels, order=order), info
    return replace(cohort, variables=variables, withheld=withheld)


def _found_factors(study: Study) -> list[str]:
    return [name for name, each in study.variables.items() if not (each.type == "continuous" or each.declared_levels)]


def _names_groups_of_subjects(cohort: Cohort, study: Study, name: str, ids: Column | None) -> bool:
    """Whether the factor as a whole is one of identifiers: of subjects, clusters or matched sets."""
    codes = list(cohort.variables[name].levels)
    columns = {
        loose(column)
        for column in (study.id_column, study.cluster, study.frailty, study.survey and study.survey.cluster)
        if column
    }
    if loose(study.column(name)) in columns or looks_like_identifier(len(codes), cohort.subjects):
        return True
    if len(codes) <= _FEW_LEVELS:
        return False
    if name not in study.modelled and cohort.subjects < _MATCHED_SET * len(codes):
        return True
    if ids is None:
        return False
    # A dose or a site may happen to be some subject's number, but most are not that of one of their own subjects.
    rows = np.flatnonzero(cohort.known([name]))
    position = pc.index_in(ids.take(cohort.subject[rows]).cells.cast(pa.string()), arrow.from_texts(codes))
    level = cohort.values[name][rows]
    return 2 * len(np.unique(level[arrow.to_numpy(position, np.intp, -1) == level])) > len(codes)


def _personal_levels(cohort: Cohort, name: str, ids: Column | None) -> set[str]:
    """The levels that only a few subjects share, or whose words hold an identifier."""
    levels, rows = cohort.variables[name].levels, cohort.known([name])
    level = cohort.values[name][rows].astype(np.intp)
    if cohort.subjects < len(cohort):
        level = np.unique(cohort.subject[rows] * len(levels) + level) % len(levels)
    subjects = dict(zip(levels, np.bincount(level, minlength=len(levels)), strict=True))
    texts = {code: {text for text in (code, label) if not is_plain_code(text)} for code, label in levels.items()}
    personal = holding_identifiers(set().union(*texts.values()), ids, fewest_digits=5) if ids else set()
    rare = {code for code in levels if texts[code] and subjects[code] < limits.FEWEST_SUBJECTS}
    return rare | {code for code in levels if texts[code] & personal}
