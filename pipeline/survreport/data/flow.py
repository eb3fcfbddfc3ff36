"""A trial's exclusions as its flow diagram counts them: in subjects, and by arm."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.data.assembly import Reading
from survreport.data.columns import id_of
from survreport.data.table import Table
from survreport.data.variables import read_values
from survreport.results.description import Exclusion, VariableInfo
from survreport.study import Study


def counted_in_subjects(
    reading: Reading, whole: Table, study: Study, variables: Mapping[str, VariableInfo]
) -> tuple[Exclusion, ...]:
    """A subject is lost at the step that takes the last of their rows. `whole` has every row that was read."""
    if not (reading.exclusions and study.flows_in_subjects):
        return tuple(reading.exclusions)
    id_name = id_of(study, reading.source)
    subject = whole[id_name].distinct[1] if id_name else None
    rows_left = None if subject is None else np.bincount(subject)
    arm, steps = _arms(reading, whole, study, variables), []
    for step, lines in zip(reading.exclusions, reading.excluded_lines, strict=True):
        rows: Ints = np.searchsorted(whole.lines, lines)
        if subject is not None and rows_left is not None:
            rows_left -= np.bincount(subject[rows], minlength=len(rows_left))
            touched, first = np.unique(subject[rows], return_index=True)
            rows = rows[first[rows_left[touched] == 0]]
        codes = variables[study.treatment].levels if study.treatment and arm is not None else ()
        by_arm = {code: int(np.count_nonzero(arm[rows] == i)) for i, code in enumerate(codes) if arm is not None}
        steps.append(replace(step, subjects=len(rows), by_arm=by_arm))
    return tuple(steps)


def _arms(reading: Reading, whole: Table, study: Study, variables: Mapping[str, VariableInfo]) -> Floats | None:
    if not (study.treatment and (column := whole.columns.get(study.column(study.treatment)))):
        return None
    # A row that is left out may have any code, so its faults go unheard.
    return read_values(Reading(reading.source), column, variables[study.treatment], study)
