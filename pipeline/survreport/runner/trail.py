"""The commands that work on an audit trail: history, verify, diff, lock and sign."""

from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import get_args

from survreport.errors import InputError
from survreport.history import hashes, signatures, signers, verification
from survreport.history.events import events
from survreport.history.folder import MANIFEST, Trail, reading, writing
from survreport.history.formats import Entry, Meaning
from survreport.history.plan import last_lock, plan_edits, plan_name, read_plan, stage_plan
from survreport.history.runs import open_run
from survreport.history.verification import Verification, run_faults
from survreport.results.run import Changes, Event
from survreport.runner.index import commit_with_index
from survreport.runner.places import OUTPUTS, named, own_folder
from survreport.runner.progress import Progress
from survreport.study import Study
from survreport.study.files import AnyPath, as_path
from survreport.study.loading import parse_study, read_study
from survreport.study.matrix import expand
from survreport.study.resolved import resolved

say = Progress().say


def audit_log(folder: AnyPath) -> list[Event]:
    """The entries of an output folder's log, oldest first."""
    with reading(_output_folder(folder), say) as trail:
        if trail.chain.faults:
            say(f"The log is damaged, so this list may be wrong. See `survreport verify {trail.root}`.")
        return events(trail, trail.chain.entries, trail.manifests)


def verify(folder: AnyPath, *, head: str | None = None, allowed_signers: AnyPath | None = None) -> Verification:
    """Check an output folder against its log. The answer is true if nothing was altered."""
    listed = nullcontext() if allowed_signers is None else signers.opened(as_path(allowed_signers))
    with listed as allowed, reading(_output_folder(folder), say) as trail:
        return verification.verify(trail, head, allowed)


def diff(before: AnyPath, after: AnyPath) -> Changes:
    """What changed from one run to another."""
    from survreport.history.changes import compare, stored_dataset  # needs NumPy

    earlier, later = open_run(as_path(before)), open_run(as_path(after))
    if hidden := next((run for run in (earlier, later) if run.manifest.view != "full"), None):
        raise InputError(f"{hidden.folder}: this is an open report or a dry run, with no results. Give a full run.")
    study, manifest = later.study, later.manifest
    return compare(
        earlier, study, later.analyses, manifest.provenance, manifest.summary, lambda: stored_dataset(later, study)
    )


def lock(study: AnyPath | Iterable[AnyPath], *, out: AnyPath | None = None, reason: str = "") -> list[Path]:
    """Fix the analysis plan, or each plan of a batch or matrix. No data is read. Returns the stored plans.

    `out` means what it does to `run` or, for a matrix or several studies, to `batch`.
    """
    studies, plans = named(study), {}
    for name, path in studies.items():
        for variant, plan in expand(read_study(path), path.name).items():
            in_batch = variant or len(studies) > 1
            root = as_path(out or OUTPUTS) / name / variant if in_batch else own_folder(path, out)
            plans[root] = plan, parse_study(plan, path.name)
    for root, (plan, parsed) in plans.items():
        earlier = last_lock(Trail(root))
        if earlier and not reason.strip() and not _is_locked(Trail(root), earlier, plan, parsed):
            raise InputError(f"{root}: a plan was locked on {earlier.time:%Y-%m-%d}. To amend it, give a --reason.")
    return [root / _lock_plan(root, plan, parsed, reason) for root, (plan, parsed) in plans.items()]


def sign(run: AnyPath, *, key: AnyPath, meaning: str, reason: str = "") -> Path:
    """Sign a run with an SSH key, as its author, for review or for approval. Returns the signature's file."""
    if meaning not in get_args(Meaning):
        raise InputError(f"--meaning is {meaning!r}. Give one of {', '.join(get_args(Meaning))}.")
    run = as_path(run)
    stored = open_run(run)
    root = stored.trail.root
    if stored.manifest.run not in {entry.run for entry in stored.trail.entries("run")}:
        raise InputError(f"{run}: no audit trail lists this run. Sign it in the output folder where it was made.")
    with writing(root, say) as writer:
        made = next(entry for entry in writer.entries("run") if entry.run == stored.manifest.run)
        if faults := run_faults(writer, made):
            raise InputError(f"{run}: this run was altered, and cannot be signed. Restore it from a backup.", *faults)
        draft = writer.draft("signature", run=made.run, meaning=meaning, reason=reason)
        statement = signatures.statement(draft, made.files[f"runs/{made.run}/{MANIFEST}"])
        statement_name, signature_name = signatures.names(draft)
        files = writer.write(statement_name, statement)
        files |= writer.write(signature_name, signatures.sign(statement, as_path(key)))
        commit_with_index(writer, draft, files)
    return root / signature_name


def _output_folder(folder: AnyPath) -> Path:
    """A run stands for the output folder that it is in."""
    path = as_path(folder)
    return path.resolve().parent.parent if (path / MANIFEST).is_file() and not Trail(path).exists else path


def _is_locked(trail: Trail, lock: Entry, plan: bytes, study: Study) -> bool:
    """The same file is another plan once a default has changed."""
    return lock.study == hashes.of_bytes(plan) and not plan_edits(read_plan(trail, lock), resolved(study))


def _lock_plan(root: Path, plan: bytes, study: Study, reason: str) -> str:
    with writing(root, say) as writer:
        entry = last_lock(writer)
        if entry is None or not _is_locked(writer, entry, plan, study):
            entry = writer.draft("lock", study=hashes.of_bytes(plan), reason=reason)
            commit_with_index(writer, entry, stage_plan(writer, entry, plan, study))
        return plan_name(entry)
