"""New subjects to score: read and checked like a study's rows, with the levels frozen and no outcome."""

from collections.abc import Mapping
from dataclasses import dataclass

from survreport.arrays import Floats, Ints
from survreport.data.assembly import Reading, assemble
from survreport.data.columns import columns_of
from survreport.data.inputs import Input
from survreport.data.readers.header import Wanted
from survreport.data.shaping.formulas import with_formulas
from survreport.data.table import Column
from survreport.data.variables import read_values
from survreport.results.description import VariableInfo
from survreport.study import Study
from survreport.study.sources import Source


@dataclass(frozen=True)
class NewSubjects:
    """In the order of the input. `values` are coded as a cohort's; `ids` is there if the file has `data.id`."""

    values: dict[str, Floats]
    lines: Ints
    ids: Column | None


def read_new_subjects(study: Study, variables: Mapping[str, VariableInfo], source: Input) -> NewSubjects:
    options = study.data.model_dump(include={"missing", "decimal", "encoding", "columns"})
    reading = Reading(Source(**options), study.outcome.date_format)
    # Besides the identifiers, these only help to find the header.
    optional = {*filter(None, [study.id_column]), *study.outcome.ends, *columns_of(study, study.variables)}
    table = assemble(reading, {"data": source}, "data", columns_of(study, variables), Wanted(optional))
    table = with_formulas(reading, table, study, variables)
    values = {name: read_values(reading, table[study.column(name)], info, study) for name, info in variables.items()}
    reading.stop_at_faults()
    return NewSubjects(values, table.lines, table.columns.get(study.id_column or ""))
