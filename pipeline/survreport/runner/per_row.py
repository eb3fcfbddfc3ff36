"""The files under private/ that hold a line for each analysed row."""

from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from survreport.data import arrow
from survreport.data.cohort import Cohort
from survreport.data.loading import Dataset
from survreport.results import PerRow


def write_per_row(values: PerRow, dataset: Dataset, path: Path) -> None:
    """As an Arrow file, which is quick to write and which pandas and R both read."""
    cohort = dataset.cohort
    columns = {"line": arrow.from_numpy(cohort.line)}
    if dataset.identifiers is not None:
        columns["id"] = dataset.identifiers.take(arrow.from_numpy(cohort.subject))
    table = pa.table(columns | {name: arrow.from_numpy(column) for name, column in values.columns.items()})
    with pa.ipc.new_file(str(path), table.schema.with_metadata({"format": "1"})) as file:
        file.write_table(table)


def write_rows_for_r(cohort: Cohort, names: dict[str, str], path: Path) -> None:
    """The numbers that replicate.R reads: these variables under these names, a factor's levels counted from 1."""
    outcome = {"entry": cohort.entry, "time": cohort.time, "cause": cohort.cause, "cluster": cohort.cluster}
    columns = {name: values for name, values in outcome.items() if values is not None}
    columns |= {names[name]: cohort.values[name] + cohort.variables[name].is_factor for name in names}
    pyarrow.csv.write_csv(pa.table({name: arrow.from_numpy(values) for name, values in columns.items()}), str(path))
