"""What a study would analyse. No outcome is set against any variable, so a blinded trial stays blind."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from survreport.data.assembly import why_excluded
from survreport.data.cohort import Cohort
from survreport.data.inputs import gather_plan
from survreport.data.loading import load_plan
from survreport.render.own_files import OwnFiles
from survreport.results.description import NoteKind, VariableInfo
from survreport.runner.request import read_report_files
from survreport.study import Study
from survreport.study.files import as_path
from survreport.study.loading import parse_plan, read_study
from survreport.study.matrix import expand
from survreport.study.plan import PRIMARY
from survreport.study.units import in_words

if TYPE_CHECKING:
    from pandas import DataFrame

_LEVELS_SHOWN, _VARIABLES_SHOWN = 20, 40
_EARLY = 0.1
_NOTES: dict[NoteKind, str] = {
    "sheet_read": "Read from {about}.",
    "units_row": "The row under the header of {about} gives units, and is no subject.",
    "file_stacked": "Rows from {about}: {rows:,}.",
    "rows_counted": "Rows of the file, each read as the number of subjects in {about}: {rows:,}.",
    "unmatched_join": "Rows with no match in {about}: {rows:,}. Its columns are missing for them.",
    "missing_in_keep": "Rows that `keep` excluded because {about} is missing: {rows:,}.",
    "time_from_column": "Rows whose follow-up ends in {about}: {rows:,}.",
    "followed_to_cutoff": "Rows without an end date, followed to the cut-off: {rows:,}.",
    "censored_at_cutoff": "Rows censored at the cut-off: {rows:,}.",
    "censored_at_horizon": "Rows censored at `censor_at`: {rows:,}.",
    "values_capped": "Values of {about} that `cap` changed: {rows:,}.",
    "unused_updates": "Rows of {about} with no kept subject, or no time within follow-up: {rows:,}.",
    "rows_added": "Rows added by splitting follow-up at the updates: {rows:,}.",
    "rows_merged": "Rows merged into their subject's one row at the landmark: {rows:,}.",
    "empty_level": "No analysed row has the level {level} of {about}, so it is left out.",
    "no_role": "{about} is declared but has no role, so it is in no model.",
}


@dataclass(frozen=True)
class Check:
    """A study that passed its checks. Printing it gives the account."""

    study: Study
    cohort: Cohort = field(repr=False)
    external: Cohort | None = field(repr=False)
    analyses: dict[str, "Check"] = field(default_factory=dict, repr=False)

    def __repr__(self) -> str:
        lines = [self.study.title, "", *_account(self.study, self.cohort)]
        if self.external:
            lines += ["", "Validation data", "", *_account(self._recorded_outside, self.external)]
        for name, each in self.analyses.items():
            lines += ["", f"The analysis {name}", "", *_account(each.study, each.cohort)]
        return "\n".join(lines)

    @property
    def _recorded_outside(self) -> Study:
        return self.study.model_copy(update={"outcome": self.study.outcome.recorded_as(self.study.validation.outcome)})


def check(study: Path | str, data: "Path | str | DataFrame | None" = None) -> Check:
    """Validate a study and its data, or raise InputError with all the faults."""
    path = as_path(study)
    return _check(read_study(path), path, data)


def check_each(path: Path, data: Path | None) -> Iterator[Check]:
    """The study, or each study of its matrix."""
    for content in expand(read_study(path), path.name).values():
        yield _check(content, path, data)


def _check(content: bytes, path: Path, data: "Path | str | DataFrame | None") -> Check:
    studies = parse_plan(content, path.name)
    OwnFiles.checked(read_report_files(studies[PRIMARY], path.parent))
    datasets = load_plan(studies, gather_plan(studies, path.parent, data))
    dataset = datasets.pop(PRIMARY)
    further = {name: Check(each.study, each.cohort, each.external) for name, each in datasets.items()}
    return Check(dataset.study, dataset.cohort, dataset.external, further)


def _account(study: Study, cohort: Cohort) -> Iterator[str]:
    def count(number: int, what: str) -> str:
        return f"{number:>10,}  {what}"

    yield count(cohort.rows_read, "rows read")
    for step in cohort.exclusions:
        reason = f" ({step.reason})" if step.reason else ""
        yield count(-step.rows, f"excluded: {why_excluded(step)}{reason}")
    subjects = f", of {cohort.subjects:,} subjects" if cohort.subjects < len(cohort) else ""
    yield count(len(cohort), f"rows analysed{subjects}")
    yield ""
    ends = np.bincount(cohort.cause, minlength=len(cohort.causes) + 1)
    yield count(ends[1], f"with the event: {cohort.causes[0]}")
    yield from (f"{'':12}{rows:>6,}  first had: {label}" for label, rows in _components(study, cohort))
    yield from (
        count(rows, f"with a competing event: {name}") for rows, name in zip(ends[2:], cohort.causes[1:], strict=True)
    )
    yield count(ends[0], "without an event")
    yield f"{'':12}Times run from {cohort.time[0]:,.6g} to {cohort.time[-1]:,.6g} {study.outcome.unit}."
    if study.times:
        yield f"{'':12}The report times are {', '.join(in_words(time, study.outcome.unit) for time in study.times)}."
    yield ""
    for name, info in islice(cohort.variables.items(), _VARIABLES_SHOWN):
        known = cohort.values[name][cohort.known([name])]
        gaps = f"; {len(cohort) - len(known):,} missing" if len(known) < len(cohort) else ""
        yield f"{name}{f' = {info.formula}' if info.formula else ''}: {_spread(info, known)}{gaps}"
    if len(cohort.variables) > _VARIABLES_SHOWN:
        yield f"These are the first {_VARIABLES_SHOWN} of {len(cohort.variables):,} variables."
    complete = np.count_nonzero(cohort.known((*study.in_final_model, *study.others)))
    notes = [_NOTES[note.kind].format_map(vars(note)) for note in cohort.notes]
    if complete < len(cohort) and study.fits_models:
        model = "adjusted model" if study.treatment else "models that are compared"
        notes.append(f"Rows with every variable, for the {model}: {complete:,}.")
    notes += _doubtful_times(study, cohort)
    if notes:
        yield from ("", *notes)


def _components(study: Study, cohort: Cohort) -> Iterator[tuple[str, int]]:
    for position, component in enumerate(study.outcome.first_of if cohort.component is not None else ()):
        if not component.competing:
            yield component.label, int(np.count_nonzero(cohort.event & (cohort.component == position)))


def _doubtful_times(study: Study, cohort: Cohort) -> Iterator[str]:
    if not study.times:
        return
    unit, last = study.outcome.unit, max(study.times)
    remedy = f"A bare number under `times` is in {unit}; a time may name its unit, as `6 months`."
    if last > cohort.time[-1]:
        yield f"The report time {in_words(last, unit)} is past all follow-up. {remedy}"
    elif last < _EARLY * np.median(cohort.time):
        yield f"Every report time is in the first tenth of a typical subject's follow-up. {remedy}"


def _spread(info: VariableInfo, known: np.ndarray) -> str:
    if not len(known):
        return "no values"
    if not info.is_factor:
        return f"{known.min():.4g} to {known.max():.4g}, median {np.median(known):.4g}"
    if len(info.levels) > _LEVELS_SHOWN:
        return f"{len(info.levels):,} levels"
    counts = np.bincount(known.astype(np.intp), minlength=len(info.levels))
    labels = list(info.levels.values())
    # A reference that is not the lowest level is marked, since it is otherwise the first.
    return ", ".join(
        f"{labels[at]} ({counts[at]:,}{'; reference' * (bool(info.order) and not at)})" for at in info.rising
    )
