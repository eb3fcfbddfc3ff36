"""A finished run, read back from its folder."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from survreport.data.inputs import Input
from survreport.errors import InputError
from survreport.history import hashes, snapshots
from survreport.history.folder import MANIFEST, STAGING, Trail
from survreport.history.formats import Entry, Manifest, StoredResults, StoredStudy
from survreport.history.upgrade import Stored, read_stored
from survreport.results import Results
from survreport.results.saved_model import SavedModel, model_file
from survreport.study import Study
from survreport.study.plan import PRIMARY
from survreport.study.resolved import Resolved, as_study

STUDY = "study.json"


@dataclass(frozen=True)
class StoredRun:
    folder: Path
    manifest: Manifest

    @property
    def trail(self) -> Trail:
        root = self.folder.resolve().parent.parent
        return Trail(root.parent if root.name == STAGING else root)

    @cached_property
    def analyses(self) -> dict[str, Results]:
        return self._document(StoredResults, "results.json").analyses

    @property
    def results(self) -> Results:
        return self.analyses[PRIMARY]

    @cached_property
    def saved_model(self) -> SavedModel | None:
        return self.model()

    def model(self, recalibrated: str | None = None) -> SavedModel | None:
        name = model_file(recalibrated)
        return self._document(SavedModel, name) if name in self.manifest.outputs else None

    @cached_property
    def resolved(self) -> Resolved:
        """The study, with the defaults that it had."""
        return self._document(StoredStudy, "results.json" if self.manifest.format == 1 else STUDY).study

    @cached_property
    def study(self) -> Study:
        return as_study(self.resolved)

    def _document(self, kind: type[Stored], name: str) -> Stored:
        return read_stored(kind, self.read(name), self.folder / name)

    def read(self, name: str) -> bytes:
        """One of the run's files, as the run wrote it."""
        if not self.holds(name):
            raise InputError(f"{self.folder / name}: missing, or changed since the run. Restore it from a backup.")
        return (self.folder / name).read_bytes()

    def holds(self, name: str) -> bool:
        path = self.folder / name
        return path.is_file() and hashes.of_file(path) == self.manifest.outputs.get(name)

    def inputs(self) -> dict[str, Input] | None:
        return snapshots.restore(self.trail, self.manifest.provenance)


def last_run(trail: Trail) -> StoredRun | None:
    """None if there is no run yet, or if the last one's manifest is not sound."""
    return _stored(trail, trail.current_run)


def last_full_run(trail: Trail) -> StoredRun | None:
    return _stored(trail, next((entry for entry in reversed(trail.full_runs) if not entry.overtaken), None))


def _stored(trail: Trail, entry: Entry | None) -> StoredRun | None:
    manifest = trail.manifest(entry) if entry else None
    return StoredRun(trail.path(f"runs/{manifest.run}"), manifest) if manifest else None


def open_run(path: Path) -> StoredRun:
    """The run in this folder. An output folder stands for its last run."""
    if (path / MANIFEST).is_file():
        return StoredRun(path, read_stored(Manifest, (path / MANIFEST).read_bytes(), path / MANIFEST))
    if run := last_run(Trail(path)):
        return run
    raise InputError(f"{path}: no run here. Give a folder under runs/, or an output folder for its last run.")
