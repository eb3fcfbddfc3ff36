"""Scoring new subjects with the model that a prediction study saved."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from survreport.arrays import Flags
from survreport.data.inputs import as_input
from survreport.data.subjects import read_new_subjects
from survreport.errors import InputError
from survreport.history.folder import check_is_outside_trails
from survreport.history.runs import open_run
from survreport.render.tables import FORMULA, as_text
from survreport.results.keys import at_text
from survreport.results.saved_model import SavedModel
from survreport.runner.whole_files import replacing
from survreport.runner.withheld_levels import as_in_the_data
from survreport.stages.prediction.scoring import Caveat, predictions
from survreport.study.codes import quoted
from survreport.study.files import AnyPath, as_path

if TYPE_CHECKING:
    from pandas import DataFrame

_SUFFIXES = (".csv", ".txt", "")
# The header just as `_write` leaves it. With any other, somebody has worked on the file.
_OWN_HEADER = re.compile(rb'("([^"]|"")*",)?("survival_[^"]+",)+("risk_[^"]+",)+"note"(,"line")?\r?\n')
_LONGEST_HEADER = 10_000
_RANGE_NOTES = {
    "negative": "no prediction: {} is negative, unlike any value in",
    "far_out_of_range": "no prediction: {} is far outside",
    "out_of_range": "extrapolated: {} is outside",
}


@dataclass(frozen=True)
class Scored:
    """`counts` says how many rows each note applies to."""

    table: pa.Table
    counts: dict[str, int]


def predict(
    run: AnyPath, data: "AnyPath | DataFrame", out: AnyPath | None = None, recalibrated: str | None = None
) -> "DataFrame":
    """Score each row of `data` with the model of a run, or of an output folder's last run.

    The result has `survival_<time>` and `risk_<time>` for each report time, and a `note` on any row that has no
    prediction or a doubtful one. It keeps the order of the rows, and the index of a DataFrame. `out` also saves it.
    A run that validated a published model has it `recalibrated` too, in its "baseline" or also in its "slope".
    """
    data = as_path(data) if isinstance(data, str | os.PathLike) else data
    frame = score(as_path(run), data, None if out is None else as_path(out), recalibrated).table.to_pandas()
    return frame if isinstance(data, Path) else frame.set_axis(data.index)


def score(run: Path, data: "Path | DataFrame", out: Path | None, recalibrated: str | None = None) -> Scored:
    stored = open_run(run)
    study, saved = stored.results.study, stored.saved_model
    if saved is None:
        cause = "could fit no model: see its report" if study.type == "prediction" else f"has `type: {study.type}`"
        raise InputError(f"{run}: only a prediction study saves a model, and this run {cause}.")
    if recalibrated is not None and (saved := stored.model(recalibrated)) is None:
        offered = " or ".join(f"`{name}`" for name in stored.results.recalibrated)
        remedy = f"Give {offered}" if offered else "A study with `published` saves one"
        raise InputError(f"{run}: this run has no model with a recalibrated {quoted(recalibrated)}. {remedy}.")
    if out is not None:
        _check_destination(out, stored.folder)
    variables = {name: predictor.variable for name, predictor in saved.predictors.items()}
    subjects = read_new_subjects(study, as_in_the_data(variables, stored), as_input(data))
    found = predictions(saved, subjects.values, len(subjects.lines))

    columns = {} if subjects.ids is None else {study.id_column: subjects.ids.cells}
    for name, values in {"survival": 1 - found.risk, "risk": found.risk}.items():
        for time, column in zip(saved.times, values, strict=True):
            columns[f"{name}_{at_text(time)}"] = pa.array(column, mask=np.isnan(column))
    notes = dict(_notes(saved, found.caveats, study.range_comes_from))
    table = pa.table(columns).append_column("note", _joined(notes, len(subjects.lines)))
    if subjects.ids is None and isinstance(data, Path):
        # A file's empty rows are skipped, so position alone could pair a prediction with the wrong subject.
        table = table.append_column("line", pa.array(subjects.lines))
    if out is not None:
        _write(table, out)
    return Scored(table, {note: int(rows.sum()) for note, rows in notes.items()})


def _notes(saved: SavedModel, caveats: list[Caveat], range_comes_from: str) -> Iterator[tuple[str, Flags]]:
    for caveat in caveats:
        if isinstance(caveat.about, int):
            time = f"{at_text(saved.times[caveat.about])} {saved.time_unit}"
            note = f"not estimable at {time}: outside the follow-up of the development data"
        elif caveat.limit == "new_stratum":
            note = "no prediction: the development data had nobody in this stratum"
        elif caveat.limit == "missing":
            note = f"no prediction: {caveat.about} is missing"
        elif span := saved.predictors[caveat.about].range:
            problem = _RANGE_NOTES[caveat.limit].format(caveat.about)
            note = f"{problem} the {range_comes_from} range, {span[0]:g} to {span[1]:g}"
        else:
            note = f"no prediction: the development data had no events at this level of {caveat.about}"
        yield note, caveat.rows


def _joined(notes: dict[str, Flags], rows: int) -> pa.Array:
    """Each row's notes as one text. Only the combinations that occur are spelt out."""
    texts, combination = [""], np.zeros(rows, np.intp)
    for note, applies in notes.items():
        extended, position = np.unique(combination[applies], return_inverse=True)
        combination[applies] = len(texts) + position
        texts += [f"{texts[earlier]}; {note}" if earlier else note for earlier in extended]
    return pa.array(texts, pa.large_string()).take(combination)


def _check_destination(out: Path, run: Path) -> None:
    check_is_outside_trails(out)
    if out.resolve().is_relative_to(run.resolve()):
        raise InputError(f"{out}: a run must not be altered, nor hold subjects' rows. Give --out a file elsewhere.")
    if out.is_dir() or not out.resolve().parent.is_dir():
        raise InputError(f"{out}: give --out the name of a file in a folder that exists.")
    if out.suffix.lower() not in _SUFFIXES:
        raise InputError(
            f"{out}: predictions are written as CSV, not {out.suffix}. Give --out a name that ends in .csv."
        )
    if out.exists() and not _is_replaceable(out):
        raise InputError(f"{out}: this is not a file that `predict` wrote, and would be lost. Give --out a new name.")


def _is_replaceable(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        header = file.readline(_LONGEST_HEADER)
    return not header or bool(_OWN_HEADER.fullmatch(header))


def _write(table: pa.Table, out: Path) -> None:
    """Whole or not at all, and with no identifier that a spreadsheet would take for a formula."""
    first = table.column(0)
    if pa.types.is_string(first.type) and pc.any(pc.match_substring_regex(first, f"^({FORMULA.pattern})")).as_py():
        table = table.set_column(0, table.field(0), pa.array([text and as_text(text) for text in first.to_pylist()]))
    with replacing(out) as draft:
        csv.write_csv(table.rename_columns(list(map(as_text, table.column_names))), draft)
