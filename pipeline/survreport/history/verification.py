"""Whether an output folder is as its log says: every entry, every file and every signature."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from survreport.history import hashes, signatures
from survreport.history.folder import ATTRIBUTES, LOCK, MANIFEST, PRIVATE, STAGING, Trail, superseded
from survreport.history.formats import Entry, Manifest
from survreport.history.log import HEAD, LOG

# Left by the lock, by version control and by file browsers.
NOT_OF_THE_TRAIL = {LOCK, STAGING, ATTRIBUTES, ".git", ".gitignore", ".DS_Store", "Thumbs.db"}


@dataclass
class Verification:
    """True if nothing is wrong. `left_out` says what could not be checked; `head` is the last entry's hash."""

    entries: int
    head: str
    faults: list[str]
    files: int = 0
    left_out: list[str] = field(default_factory=list)
    signatures: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return not self.faults


def verify(trail: Trail, head: str | None = None, allowed_signers: Path | None = None) -> Verification:
    """`head` is an earlier verification's, kept elsewhere."""
    entries = trail.chain.entries
    found = Verification(len(entries), entries[-1].hash if entries else "", list(trail.chain.faults))
    if head is not None and head.strip().lower() not in {entry.hash for entry in entries}:
        found.faults.append(f"{LOG}: no entry has the hash {head}. The log was cut short or rewritten.")
    if not trail.exists and any(trail.root.glob("runs/*")):
        found.faults.append(f"{LOG} and {HEAD} are missing.")
        return found
    _check_files(trail, found)
    _check_signatures(trail, allowed_signers, found)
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
    if not os.access(trail.root / PRIVATE, os.R_OK) and (private := [n for n in expected if n.startswith(PRIVATE)]):
        found.left_out.append(
            f"{PRIVATE}/ is absent or not yours to read, so its data snapshots and residuals ({len(private):,} files) "
            "were not checked."
        )
        for name in private:
            del expected[name]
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
    return {name: path for name, path in present.items() if name not in (LOG, HEAD)}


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
    faults += [f"{name} was added." for name in present if name not in expected]
    return sorted(faults)


def _check_signatures(trail: Trail, allowed_signers: Path | None, found: Verification) -> None:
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
        signer = signatures.signer(statement, trail.path(name), allowed_signers) if allowed_signers else entry.user
        if signer is None:
            found.faults.append(f"{name}: made with {key}, which {allowed_signers} does not allow.")
            continue
        found.signatures.append(f"{entry.run}: {entry.meaning}, by {signer}, {entry.time:%Y-%m-%d %H:%M} UTC, {key}")
    if signings and not allowed_signers:
        found.left_out.append("Who holds each signing key was not checked. Give --allowed-signers to check it.")
