"""Computing a run again from its stored inputs, and comparing."""

import csv
import math
import tempfile
from dataclasses import dataclass
from pathlib import Path

from survreport.data.loading import load
from survreport.errors import InputError
from survreport.history.formats import PRIMARY, StoredResults
from survreport.history.provenance import describe, software_edits
from survreport.history.runs import open_run
from survreport.render.tables import write_results_csv
from survreport.results.run import Edit
from survreport.runner.executors import open_executor
from survreport.runner.progress import Progress, Steps
from survreport.runner.stages import analyse
from survreport.study.files import AnyPath, as_path
from survreport.study.loading import parse_study
from survreport.study.resolved import resolved

KEY_COLUMNS = 6


@dataclass(frozen=True)
class Reproduction:
    """True if results.csv came out byte for byte. `numbers` are those that differ, the furthest apart first."""

    identical: bool
    software: tuple[Edit, ...]
    numbers: tuple[Edit, ...]

    def __bool__(self) -> bool:
        return self.identical


def reproduce(run: AnyPath, *, jobs: int | None = None, progress: Progress | None = None) -> Reproduction:
    """Recompute a run from the study and the snapshots that it stored. The output folder is left as it is."""
    run = as_path(run)
    stored = open_run(run)
    content, inputs = stored.read("study.yaml"), stored.inputs()
    if inputs is None:
        raise InputError(f"{run}: its snapshots under private/ are missing or were changed. Use the original folder.")
    study = parse_study(content, "study.yaml")
    if resolved(study) != stored.resolved:
        study = stored.study  # a default has changed since
    dataset = load(study, inputs)
    with open_executor(jobs, rows=len(dataset.cohort)) as executor:
        found = analyse(study, dataset, executor, Steps(progress or Progress())).results()
    with tempfile.TemporaryDirectory() as scratch:
        saved = StoredResults.model_validate_json(StoredResults(analyses={PRIMARY: found}).as_json())
        write_results_csv(saved.analyses[PRIMARY], Path(scratch, "results.csv"))
        now = Path(scratch, "results.csv").read_bytes()
    path = stored.folder / "results.csv"
    then = path.read_bytes() if path.is_file() else b""
    old, new = values_by_key(then), values_by_key(now)
    numbers = [Edit(key, old.get(key), new.get(key)) for key in old | new if old.get(key) != new.get(key)]
    before = stored.manifest.provenance
    software = [e for e in software_edits(before, describe(content, inputs, {})) if e.key not in before.report_files]
    return Reproduction(then == now, tuple(software), tuple(sorted(numbers, key=_distance, reverse=True)))


def values_by_key(content: bytes) -> dict[str, str]:
    """The values of a results.csv, by their key's columns with commas between."""
    rows = list(csv.reader(content.decode(errors="replace").splitlines()))[1:]
    return {",".join(row[:KEY_COLUMNS]): row[KEY_COLUMNS] for row in rows if len(row) > KEY_COLUMNS}


def _distance(edit: Edit) -> float:
    try:
        before, after = float(edit.before or ""), float(edit.after or "")
    except ValueError:
        return math.inf
    return abs(after - before) / (max(abs(before), abs(after)) or 1)
