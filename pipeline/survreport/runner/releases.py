"""Making a package of a run for a data custodian's output check."""

import shutil
import uuid
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from survreport.disclosure import control
from survreport.errors import InputError
from survreport.history import hashes
from survreport.history.events import count_looks
from survreport.history.folder import MANIFEST, check_is_outside_trails, writing
from survreport.history.formats import Entry, ReleaseRecord
from survreport.history.plan import plan_of_run
from survreport.history.runs import StoredRun, open_run
from survreport.render.own_files import OwnFiles
from survreport.render.release_files import write_release_files
from survreport.render.report import write_report
from survreport.results.run import Alteration, Edit, LockedPlan, Provenance, ReleaseInfo, RunInfo
from survreport.runner.executors import Inline
from survreport.runner.index import commit_with_index
from survreport.runner.looks import changed_after_a_look, logged_looks
from survreport.runner.progress import Progress
from survreport.runner.request import choose_formats
from survreport.study.files import AnyPath, as_path
from survreport.study.plan import PRIMARY

RECORD = "release.json"
OF_THE_RUN = Alteration("run", "withheld", ("user", "reason", "inputs", "platform", "changes"))


def release(run: AnyPath, *, out: AnyPath, formats: str | Iterable[str] | None = None, reason: str = "") -> Path:
    """Write a run's report, tables and figures under the study's `disclosure` rules, and log it. Returns `out`.

    Raises InputError unless `out` is a new or empty folder outside every output folder.
    """
    progress, folder = Progress(), as_path(out)
    chosen, stored = choose_formats(formats, progress), open_run(as_path(run))
    if not chosen:
        raise InputError("--format is none, but a release is a report. Give one format or more.")
    _check_is_free(folder)
    made = _entry_of(stored, as_path(run))
    found = control(stored.analyses)
    alterations = (*found.alterations, OF_THE_RUN)
    info = _circumstances(stored, made, alterations)
    draft = folder.resolve().with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.mkdir(parents=True)
        further = {name: results for name, results in found.analyses.items() if name != PRIMARY}
        write_report(found.analyses[PRIMARY], info, draft, chosen, Inline(), OwnFiles(), further)
        write_release_files(found.analyses, alterations, draft)
        _log(stored, made, draft, reason, progress)
        # It appears only once it is in the log.
        if folder.is_dir():
            for path in draft.iterdir():
                shutil.move(path, folder)
        else:
            draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return folder


def _check_is_free(folder: Path) -> None:
    check_is_outside_trails(folder)
    if folder.is_file() or any(folder.glob("*")):
        raise InputError(f"{folder}: is not empty. Give a new folder, so that nothing unchecked goes with the release.")


def _entry_of(stored: StoredRun, given: Path) -> Entry:
    run = stored.manifest.run
    made = next((entry for entry in stored.trail.entries("run") if entry.run == run), None)
    if made is None:
        raise InputError(f"{given}: no audit trail lists this run. Give it in the output folder where it was made.")
    if made.holds_rows:
        raise InputError(
            f"{given}: survreport 0.1.0 made this run, whose results can hold identifiers and lack what a release "
            "needs. Run the study again, and release the new run."
        )
    if stored.trail.manifest(made) != stored.manifest:
        raise InputError(f"{given}: its {MANIFEST} was changed since the run. Restore it from a backup.")
    return made


def _manifest_hash(made: Entry) -> str:
    return made.files[f"runs/{made.run}/{MANIFEST}"]


def _circumstances(stored: StoredRun, made: Entry, alterations: tuple[Alteration, ...]) -> RunInfo:
    """Without names, reasons, files or the run before, from which a run may differ by one subject."""
    manifest, trail = stored.manifest, stored.trail
    earlier = (each for each in trail.manifests.values() if each.time < manifest.time)
    studies = {name: results.study for name, results in stored.analyses.items()}
    version = {"survreport": manifest.provenance.versions["survreport"]}
    return RunInfo(
        manifest.run,
        manifest.time,
        user="",
        reason="",
        provenance=Provenance(manifest.provenance.study, {}, {}, "", "", version),
        looks=count_looks(earlier, manifest.provenance.input_hashes, manifest.cohort) if made.view == "full" else 0,
        plan=_anonymous(plan_of_run(trail, made, stored.study)),
        view=made.view,
        changed_after_a_look=_keys(changed_after_a_look(studies, logged_looks(trail, before=made))),
        release=ReleaseInfo(_manifest_hash(made), alterations),
    )


def _keys(edits: Iterable[Edit]) -> tuple[Edit, ...]:
    """A key's values may hold a path, a host or an identifier."""
    return tuple(Edit(edit.key, None, None) for edit in edits)


def _anonymous(plan: LockedPlan | None) -> LockedPlan | None:
    if plan is None:
        return None
    amendments = tuple(replace(each, user="", reason="", edits=_keys(each.edits)) for each in plan.amendments)
    return replace(plan, user="", reason="", deviations=_keys(plan.deviations), amendments=amendments)


def _log(stored: StoredRun, made: Entry, folder: Path, reason: str, progress: Progress) -> None:
    """The package and the trail each get the record, which holds the hash of every other file."""
    rule = stored.results.study.disclosure
    record = ReleaseRecord(
        run=made.run, manifest=_manifest_hash(made), **rule.model_dump(), files=hashes.of_folder(folder)
    )
    content = record.model_dump_json(indent=1).encode() + b"\n"
    (folder / RECORD).write_bytes(content)
    with writing(stored.trail.root, progress.say) as writer:
        entry = writer.draft("release", run=made.run, reason=reason)
        commit_with_index(writer, entry, writer.write(f"releases/{entry.number}.json", content))
