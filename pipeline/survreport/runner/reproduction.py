"""Computing a run again from its stored inputs, and comparing."""

import csv
import math
import tempfile
from dataclasses import dataclass
from pathlib import Path

from survreport.data.blinding import load_as
from survreport.data.inputs import Input
from survreport.errors import InputError
from survreport.history.formats import FORMAT, Manifest, StoredResults
from survreport.history.methods import ChangedMethod, changed_since
from survreport.history.provenance import describe, software_edits
from survreport.history.runs import open_run
from survreport.render.tables import write_all_results
from survreport.results import Results
from survreport.results.run import Edit
from survreport.runner.executors import open_executor
from survreport.runner.progress import Progress, Steps
from survreport.runner.stages import analyse_plan
from survreport.study import Study
from survreport.study.files import AnyPath, as_path
from survreport.study.loading import parse_plan
from survreport.study.plan import PRIMARY
from survreport.study.resolved import as_study, resolved

KEY_COLUMNS = 6
# Between releases sums are taken in another order, and fits stop at another last step.
TOLERANCE, NEGLIGIBLE = 1e-6, 1e-9


@dataclass(frozen=True)
class Reproduction:
    """True if results.csv came out byte for byte or, for a run of an earlier format, if each of its numbers came back.

    `numbers` are those that differ, the furthest apart first. `methods` has those among them that a change of
    method explains, under that method. `altered` says that the stored results.csv is not as the run wrote it.
    """

    identical: bool
    software: tuple[Edit, ...]
    numbers: tuple[Edit, ...]
    methods: dict[str, list[Edit]]
    altered: bool
    earlier_format: bool

    @property
    def unexplained(self) -> list[Edit]:
        explained = {edit for edits in self.methods.values() for edit in edits}
        return [edit for edit in self.numbers if edit not in explained]

    def __bool__(self) -> bool:
        return self.identical or (self.earlier_format and not self.numbers and not self.altered)


def reproduce(run: AnyPath, *, jobs: int | None = None, progress: Progress | None = None) -> Reproduction:
    """Recompute a run from the study and the snapshots that it stored. The output folder is left as it is."""
    run = as_path(run)
    stored = open_run(run)
    content, inputs = stored.read("study.yaml"), stored.inputs()
    if inputs is None:
        raise InputError(f"{run}: its snapshots under private/ are missing or were changed. Use the original folder.")
    studies = parse_plan(content, "study.yaml")
    if resolved(studies[PRIMARY]) != stored.resolved:  # a default has changed since
        if stored.manifest.view == "full":
            studies = {name: as_study(resolved(each.study)) for name, each in stored.analyses.items()}
        studies[PRIMARY] = stored.study
    analyses = _compute(studies, inputs, stored.manifest, jobs, progress or Progress())
    results = analyses[PRIMARY]
    names = ["results.csv", *(f"analyses/{name}/results.csv" for name in analyses if name != PRIMARY)]
    with tempfile.TemporaryDirectory() as scratch:
        write_all_results(analyses, Path(scratch))
        now = {name: Path(scratch, name).read_bytes() for name in names}
    then = {name: path.read_bytes() if (path := stored.folder / name).is_file() else b"" for name in names}
    earlier_format, altered = stored.manifest.format < FORMAT, not all(map(stored.holds, names))
    numbers = _differences(_values(then), _values(now), earlier_format)
    methods = changed_since(stored.manifest.format, stored.results, results) if earlier_format and not altered else []
    before = stored.manifest.provenance
    software = [e for e in software_edits(before, describe(content, inputs, {})) if e.key not in before.report_files]
    return Reproduction(then == now, tuple(software), numbers, _by_method(numbers, methods), altered, earlier_format)


def _compute(
    studies: dict[str, Study], inputs: dict[str, Input], manifest: Manifest, jobs: int | None, progress: Progress
) -> dict[str, Results]:
    """As they would be read back from results.json."""
    datasets = load_as(manifest.view, studies, inputs)
    with open_executor(jobs, rows=len(datasets[PRIMARY].cohort)) as executor:
        outcome = analyse_plan(datasets, executor, Steps(progress))
    found = StoredResults(analyses=outcome.judged(manifest.view, manifest.earlier_looks))
    return StoredResults.model_validate_json(found.as_json()).analyses


def _differences(old: dict[str, str], new: dict[str, str], earlier_format: bool) -> tuple[Edit, ...]:
    edits = [Edit(key, old.get(key), new.get(key)) for key in old | new if old.get(key) != new.get(key)]
    if earlier_format:
        edits = [edit for edit in edits if edit.before is not None and not _is_rounding(edit)]
    return tuple(sorted(edits, key=_distance, reverse=True))


def _is_rounding(edit: Edit) -> bool:
    try:
        return math.isclose(float(edit.before or ""), float(edit.after or ""), rel_tol=TOLERANCE, abs_tol=NEGLIGIBLE)
    except ValueError:
        return False


def _by_method(numbers: tuple[Edit, ...], methods: list[ChangedMethod]) -> dict[str, list[Edit]]:
    explained: dict[str, list[Edit]] = {}
    for edit in numbers:
        analysis = edit.key.partition(",")[0]
        if method := next((each for each in methods if each.explains(analysis, not edit.after)), None):
            explained.setdefault(method.name, []).append(edit)
    return explained


def _values(files: dict[str, bytes]) -> dict[str, str]:
    """A further analysis's keys start with its folder."""
    return {
        name.removesuffix("results.csv") + key: value
        for name, content in files.items()
        for key, value in values_by_key(content).items()
    }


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
