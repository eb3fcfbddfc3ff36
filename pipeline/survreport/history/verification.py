"""Whether an output folder is as its log says: every entry, every file and every signature."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from survreport.history import hashes, latest, signatures
from survreport.history.events import signatures_by_run
from survreport.history.folder import ATTRIBUTES, LATEST, LOCK, MANIFEST, PAGES, PRIVATE, STAGING, Trail, superseded
from survreport.history.formats import Entry, Manifest
from survreport.history.litter import is_litter
from survreport.history.log import HEAD, LOG
from survreport.history.private import HELD, held_runs
from survreport.history.signers import Signers
from survreport.results.run import keys_in_several_roles

# Left by the lock and by version control.
NOT_OF_THE_TRAIL = {LOCK, STAGING, ATTRIBUTES, ".git", ".gitignore"}
MOST_NAMED = 5


@dataclass
class Verification:
    """True if nothing is wrong. `head` is the last entry's hash.

    `left_out` says what could not be checked, and `warnings` what is unaltered and yet must be known.
    """

    entries: int
    head: str
    faults: list[str]
    files: int = 0
    left_out: list[str] = field(default_factory=list)
    signatures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return not self.faults


def verify(trail: Trail, head: str | None = None, allowed_signers: Signers | None = None) -> Verification:
    """`head` is an earlier verification's, kept elsewhere."""
    entries = trail.chain.entries
    found = Verification(len(entries), entries[-1].hash if entries else "", list(trail.chain.faults))
    if head is not None and head.strip().lower() not in {entry.hash for entry in entries}:
        found.faults.append(f"{LOG}: no entry has the hash {head}. The log was cut short or rewritten.")
    if not trail.exists:
        found.faults.append(f"{LOG} and {HEAD} are missing.")
        return found
    _check_files(trail, found)
    _check_signatures(trail, allowed_signers, found)
    found.warnings += (*_rows_outside_private(trail), *_shared_keys(trail))
    return found


def run_faults(trail: Trail, entry: Entry) -> list[str]:
    """What is wrong with one run's folder."""
    folder = f"runs/{entry.run}/"
    expected = {name: sha256 for name, sha256 in _files_of(trail, entry).items() if name.startswith(folder)}
    return _compare(expected, dict(_walk(trail.path(folder), folder)))


def _check_files(trail: Trail, found: Verification) -> None:
    expected: dict[str, str] = {}
    for entry in trail.chain.entries:
        for name in superseded(entry.files):
            expected.pop(name, None)
        expected |= _files_of(trail, entry)
    present = _present(trail)
    _leave_out_private(trail, expected, present, found)
    _leave_out_pages(trail, expected, present, found)
    if litter := sorted(name for name in present.keys() - expected.keys() if is_litter(name)):
        found.left_out.append(f"Other programs' files were passed over: {_some(litter)}.")
    if trail.unfinished:
        found.left_out.append(f"A command was stopped as it stored its entry; the next will move it out of {STAGING}/.")
    # Without its manifest nothing can be said of a run's other files.
    unread = {entry.run for entry in trail.entries("run")} - trail.manifests.keys()
    unknown = tuple(f"{place}runs/{run}/" for run in unread for place in ("", f"{PRIVATE}/"))
    if unread:
        unknown += (f"{PRIVATE}/inputs/",)
        found.left_out.append(f"Without a sound {MANIFEST}, these runs were not checked: {', '.join(sorted(unread))}.")
    present = {name: path for name, path in present.items() if name in expected or not name.startswith(unknown)}
    found.files = len(expected)
    found.faults += _compare(expected, present)


def _leave_out_private(trail: Trail, expected: dict[str, str], present: dict[str, str], found: Verification) -> None:
    """Those of the runs that were made in another copy of the folder."""
    held = held_runs(trail)
    elsewhere = [run for run in trail.manifests if run not in held]
    due = {name for run in held & trail.manifests.keys() for name in trail.manifests[run].private}
    absent = {name for run in elsewhere for name in trail.manifests[run].private} - due - present.keys()
    for name in absent:
        del expected[name]
    if absent and not held:
        found.left_out.append(
            f"{PRIVATE}/ is absent or not yours to read, so its data snapshots and residuals ({len(absent):,} files) "
            "were not checked."
        )
    elif absent:
        found.left_out.append(
            f"This copy never held the files under {PRIVATE}/ of these runs, so those ({len(absent):,}) were not "
            f"checked: {_some(elsewhere)}."
        )


def _leave_out_pages(trail: Trail, expected: dict[str, str], present: dict[str, str], found: Verification) -> None:
    """Those that were moved away, or were open when they should have been replaced. An edited one is a fault."""
    for name in PAGES:
        own = hashes.of_file(Path(present[name])) if name in present else None
        if own != expected.get(name) and (own is None or own in latest.versions(trail, name)):
            state = "missing" if own is None else "out of date"
            found.warnings.append(f"{name} is {state}. It only repeats what the trail holds; the next run renews it.")
            expected.pop(name, None)
            present.pop(name, None)


def _rows_outside_private(trail: Trail) -> Iterator[str]:
    if runs := [entry.run for entry in trail.chain.entries if entry.holds_rows]:
        yield (
            "Do NOT share these runs, nor this folder with them in it. Release 0.1.0 wrote values of single subjects "
            f"outside {PRIVATE}/, in results.json, the figures and the reports: {', '.join(runs)}."
        )
        reported = [entry for entry in trail.entries("run") if LATEST.keys() & entry.files.keys()]
        if reported and reported[-1].holds_rows:
            yield "Do NOT share latest.*, which is the report of such a run."


def _shared_keys(trail: Trail) -> Iterator[str]:
    for run, signed in signatures_by_run(trail, trail.chain.entries).items():
        for key, meanings in keys_in_several_roles(signed).items():
            yield f"{run}: one key signed in several roles ({', '.join(meanings)}): {key}."


def _some(names: list[str]) -> str:
    return ", ".join(names[:MOST_NAMED]) + (f" and {len(names) - MOST_NAMED:,} more" if names[MOST_NAMED:] else "")


def _files_of(trail: Trail, entry: Entry) -> dict[str, str]:
    manifest: Manifest | None = trail.manifests.get(entry.run) if entry.kind == "run" else None
    if manifest is None:
        return entry.files
    return entry.files | manifest.private | {f"runs/{entry.run}/{n}": own for n, own in manifest.outputs.items()}


def _present(trail: Trail) -> dict[str, str]:
    present = dict(_walk(trail.root, ""))
    if trail.unfinished:
        for name in superseded(trail.chain.entries[-1].files if trail.chain.entries else {}):
            present.pop(name, None)
        for name, path in (*_walk(trail.staging, ""), *_walk(trail.private_staging, f"{PRIVATE}/")):
            # An entry replaces only pages, which lie at the top, so nothing staged can stand in for a run's file.
            if name not in present or "/" not in name:
                present[name] = path
    return {name: path for name, path in present.items() if name not in (LOG, HEAD, HELD)}


def _walk(folder: Path | str, prefix: str) -> Iterator[tuple[str, str]]:
    """Each file's name in the trail, and its path."""
    if os.access(folder, os.R_OK):
        with os.scandir(folder) as items:
            for item in items:
                if item.name in NOT_OF_THE_TRAIL:
                    continue
                if item.is_dir():
                    yield from _walk(item.path, f"{prefix}{item.name}/")
                elif item.is_file():
                    yield prefix + item.name, item.path


def _compare(expected: dict[str, str], present: dict[str, str]) -> list[str]:
    def changed(names: list[str]) -> list[str]:
        return [name for name in names if hashes.of_file(Path(present[name])) != expected[name]]

    both = [name for name in expected if name in present]
    shares = os.cpu_count() or 1
    with ThreadPoolExecutor(shares) as threads:
        differing = [name for part in threads.map(changed, (both[i::shares] for i in range(shares))) for name in part]
    faults = [f"{name} was changed." for name in differing]
    faults += [f"{name} is missing." for name in expected if name not in present]
    faults += [f"{name} was added." for name in present if name not in expected and not is_litter(name)]
    return sorted(faults)


def _check_signatures(trail: Trail, allowed_signers: Signers | None, found: Verification) -> None:
    signings = trail.entries("signature")
    if signings and not signatures.available():
        missing = "ssh-keygen is not on the PATH, so the signatures were not checked."
        (found.faults if allowed_signers else found.left_out).append(missing)
        return
    manifests = {run.run: run.files.get(f"runs/{run.run}/{MANIFEST}", "") for run in trail.entries("run")}
    for entry in signings:
        # Made anew from the log, so that a signature fails if the log tells another story than was signed.
        statement = signatures.statement(entry, manifests.get(entry.run, ""))
        name = signatures.names(entry)[1]
        key = signatures.signing_key(statement, trail.path(name))
        if key is None:
            found.faults.append(f"{name}: the signature does not fit run {entry.run} and the log before it.")
            continue
        signer: str | None = entry.user
        if allowed_signers:
            signer = signatures.signer(statement, trail.path(name), allowed_signers.copy, entry.time)
            if signer is None:
                day = f"{entry.time:%Y-%m-%d}"
                found.faults.append(f"{name}: made with {key}, which {allowed_signers.file} does not allow on {day}.")
                continue
        found.signatures.append(f"{entry.run}: {entry.meaning}, by {signer}, {entry.time:%Y-%m-%d %H:%M} UTC, {key}")
    if signings and not allowed_signers:
        found.left_out.append("Who holds each signing key was not checked. Give --allowed-signers to check it.")
