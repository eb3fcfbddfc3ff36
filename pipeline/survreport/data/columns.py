"""Which columns a study takes from a source, and the table that has them."""

from collections.abc import Iterable, Mapping

from survreport.data.assembly import Reading, assemble, require
from survreport.data.fitness import most_parameters, or_a_penalty
from survreport.data.inputs import Input
from survreport.data.misreadings.adam import ADAM_COLUMNS
from survreport.data.misreadings.rows import NAMES_A_COUNT, NAMES_A_SUBJECT
from survreport.data.readers.header import Wanted
from survreport.data.table import Table
from survreport.errors import InputError
from survreport.study import Study
from survreport.study.codes import listing
from survreport.study.sources import Source
from survreport.study.wildcards import names_in_roles, wildcards, with_columns


def id_of(study: Study, source: Source) -> str | None:
    return source.id or ("USUBJID" if study.outcome.paramcd else None)


def columns_of(study: Study, variables: Iterable[str]) -> dict[str, str]:
    """The columns from which these variables come, each with the key that names it."""
    return {column: f"variables.{name}" for name in variables for column in study.sources(name)}


def used_columns(study: Study, source: Source, variables: Iterable[str]) -> dict[str, str]:
    """The columns that the analysed rows rest on. A variable that `updates` gives need have none here."""
    updated = {name for update in source.updates for name in update.variables}
    groups = {id_of(study, source): "id", study.cluster: "cluster", study.frailty: "frailty"}
    needed = columns_of(study, (name for name in variables if name not in updated))
    return (
        needed
        | study.outcome.columns
        | study.sampling_columns
        | {column: key for column, key in groups.items() if column}
    )


def read_source(
    reading: Reading, study: Study, inputs: Mapping[str, Input], role: str, variables: Iterable[str]
) -> tuple[Table, Study]:
    """The table, and the study with the columns that its wildcards match."""
    source, patterns = reading.source, wildcards(study) if role == "data" else {}
    needed = used_columns(study, source, (name for name in variables if name not in patterns))
    needed |= {rule.name: "keep" for rule in source.keep if rule.name not in study.variables}
    needed |= {source.frequency: "frequency"} if source.frequency else {}
    tested = [rule.name for rule in source.keep if rule.name in study.variables]
    measured = [name for update in source.updates for name in update.values]
    optional = {*tested, *columns_of(study, (*tested, *measured)), *ADAM_COLUMNS, *filter(None, [study.data.frequency])}
    # External subjects need not come in clusters, nor be sampled as the study's own were.
    for column in (study.cluster, *study.sampling_columns) if role != "data" else ():
        if column and needed.get(column) in ("cluster", *study.sampling_columns.values()):
            del needed[column]
            optional.add(column)
    aside = () if id_of(study, source) else (NAMES_A_SUBJECT, NAMES_A_COUNT)
    table = assemble(reading, inputs, role, needed, Wanted(optional, list(patterns.values()), aside))
    if role != "data":
        design: dict[str, Iterable[str | None]] = {
            "cluster": [study.cluster],
            "weights": [study.weights],
            "survey": list(study.sampling_columns),
        }
        absent = [key for key, columns in design.items() if not set(columns) <= table.columns.keys()]
        return table, study.model_copy(update=dict.fromkeys(absent))
    study = with_columns(study, table.header)
    if len(study.variables) > (most := most_parameters(study)):
        problem = f"`variables` matches {len(study.variables):,} columns, and the limit is {most:,}."
        raise InputError(f"{table.origin.file}: {problem} Narrow the wildcard{or_a_penalty(study)}.")
    if unmatched := [name for name in dict.fromkeys(names_in_roles(study)) if name not in study.variables]:
        raise InputError(
            f"{table.origin.file}: no column matches {listing(unmatched)}. Correct the study or the header."
        )
    require(table, used_columns(study, source, study.variables) if patterns else {})
    return table, study
