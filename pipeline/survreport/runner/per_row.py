"""The files under private/ that hold a line for each analysed row."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from survreport.data import arrow
from survreport.data.cohort import Cohort
from survreport.data.loading import Dataset
from survreport.render.subjects_page import Notable, Record
from survreport.results import PerRow
from survreport.study.terms import Level, Term, spelt

FEWEST_LISTED, MOST_LISTED = 10, 200


def write_per_row(values: PerRow, dataset: Dataset, path: Path) -> None:
    """As an Arrow file, which is quick to write and which pandas and R both read."""
    cohort = dataset.cohort
    columns = {"line": arrow.from_numpy(cohort.line)}
    if dataset.identifiers is not None:
        columns["id"] = dataset.identifiers.take(arrow.from_numpy(cohort.subject))
    table = pa.table(columns | {name: arrow.from_numpy(column) for name, column in values.columns.items()})
    with pa.ipc.new_file(str(path), table.schema.with_metadata({"format": "1"})) as file:
        file.write_table(table)


def notable_subjects(
    residuals: PerRow, dataset: Dataset, labels: Sequence[tuple[Term, Level]], outliers: int
) -> Notable:
    """Those with the largest deviance residuals, every outlier among them; and who moves each coefficient most."""
    cohort, ids = dataset.cohort, dataset.identifiers

    def record(row: int, name: str) -> Record:
        identifier = "" if ids is None else ids[int(cohort.subject[row])].as_py()
        return Record(int(cohort.line[row]), identifier, float(residuals.columns[name][row]))

    # Each modelled row of a subject holds that subject's total, so the first stands for them.
    deviance = residuals.columns["deviance"]
    rows = np.flatnonzero(~np.isnan(deviance))
    if cohort.subjects < len(cohort):
        rows = rows[np.unique(cohort.subject[rows], return_index=True)[1]]
    listed = min(max(outliers, FEWEST_LISTED), MOST_LISTED, len(rows))
    rows = rows[np.argpartition(-np.abs(deviance[rows]), listed - 1)[:listed]]
    outlying = sorted((record(row, "deviance") for row in rows.tolist()), key=lambda each: -abs(each.value))
    influential = {}
    for label in labels:
        name = f"dfbeta {' '.join(map(spelt, label))}".strip()
        size = np.nan_to_num(np.abs(residuals.columns[name]))
        if size.any():
            influential[label] = record(int(size.argmax()), name)
    return Notable(outlying, influential)


def write_rows_for_r(cohort: Cohort, names: dict[str, str], path: Path) -> None:
    """The numbers that replicate.R reads: these variables under these names, a factor's levels counted from 1."""
    outcome = {"entry": cohort.entry, "time": cohort.time, "cause": cohort.cause}
    outcome |= {"cluster": cohort.cluster, "frailty": cohort.frailty}
    if cohort.subjects < len(cohort):
        outcome["subject"] = cohort.subject
    outcome["weight"] = cohort.weights
    if cohort.survey and cohort.cluster is not None:
        outcome["sampling_stratum"] = stratum = cohort.survey.strata[cohort.cluster]
        outcome["sampled_clusters"] = np.bincount(cohort.survey.strata)[stratum]
    columns = {name: values for name, values in outcome.items() if values is not None}
    columns |= {names[name]: cohort.values[name] + cohort.variables[name].is_factor for name in names}
    pyarrow.csv.write_csv(pa.table({name: arrow.from_numpy(values) for name, values in columns.items()}), str(path))
