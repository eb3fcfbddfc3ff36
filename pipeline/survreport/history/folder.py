"""The output folder, which changes only under its lock, and by whole entries.

All that an entry adds is first written to `.staging/`, its private part to `private/.staging/`. The longer log arrives
there last, and its presence commits the entry. Then everything is renamed into place, which needs no free space, and
again the log goes last. So whoever next holds the lock finds a committed entry to finish, or scraps to delete.
"""

import getpass
import os
import platform
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from survreport.errors import InputError
from survreport.history import hashes
from survreport.history.formats import Entry, Head, Kind, Manifest
from survreport.history.litter import is_litter
from survreport.history.log import HEAD, LOG, Chain, read_chain, seal
from survreport.history.upgrade import read_stored
from survreport.report_formats import REPORT_FORMATS

PRIVATE = "private"
STAGING = ".staging"
LOCK = ".lock"
ATTRIBUTES = ".gitattributes"
MANIFEST = "manifest.json"
INDEX = "index.html"
LATEST = {format.latest: format.file for format in REPORT_FORMATS.values() if format.latest}
# They only repeat what the runs and the log hold, so nothing is lost with one that is missing or out of date.
PAGES = (*LATEST, INDEX)
RESERVED = (*PAGES, "runs", "plans", "signatures", "releases", PRIVATE)
_NO_ADDITIONS = "which does not verify with other files in it. Give another place to --out."


class Trail:
    """An output folder as it is at one moment. A committed entry counts even if a kill left it unfinished."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.staging = root / STAGING
        self.private_staging = root / PRIVATE / STAGING

    @property
    def exists(self) -> bool:
        return self.path(LOG).exists() or self.path(HEAD).exists()

    @property
    def unfinished(self) -> bool:
        return (self.staging / LOG).exists()

    def staged(self, name: str) -> Path:
        """Where the file of this name waits for its entry."""
        first, _, rest = name.partition("/")
        return self.private_staging / rest if first == PRIVATE else self.staging / name

    def path(self, name: str) -> Path:
        return self.staged(name) if self.unfinished and self.staged(name).exists() else self.root / name

    def read(self, name: str) -> bytes | None:
        # For a reader without the lock, a staged file may move into place at any moment.
        for path in (self.path(name), self.root / name):
            with suppress(FileNotFoundError, IsADirectoryError, NotADirectoryError):
                return path.read_bytes()
        return None

    @cached_property
    def chain(self) -> Chain:
        return read_chain(self.read(LOG), self.read(HEAD))

    def entries(self, kind: Kind) -> list[Entry]:
        return [entry for entry in self.chain.entries if entry.kind == kind]

    @property
    def current_run(self) -> Entry | None:
        """The run on the newest study and data."""
        return next((entry for entry in reversed(self.entries("run")) if not entry.overtaken), None)

    @property
    def full_runs(self) -> list[Entry]:
        """Those that showed true results: neither open reports nor dry runs."""
        return [entry for entry in self.entries("run") if entry.view == "full"]

    @cached_property
    def manifests(self) -> dict[str, Manifest]:
        """Of each run whose manifest is as the log recorded it, oldest first."""
        found = ((entry.run, self.manifest(entry)) for entry in self.entries("run"))
        return {run: manifest for run, manifest in found if manifest}

    def manifest(self, entry: Entry) -> Manifest | None:
        name = f"runs/{entry.run}/{MANIFEST}"
        content = self.intact(name, entry.files.get(name, ""))
        return None if content is None else read_stored(Manifest, content, self.root / name)

    def intact(self, name: str, sha256: str) -> bytes | None:
        """A file's content, unless it is missing or was changed."""
        content = self.read(name)
        return content if content is not None and hashes.of_bytes(content) == sha256 else None


class Writer(Trail):
    """The trail, for the holder of its lock, who may add one entry."""

    def stage(self, name: str) -> Path:
        path = self.staged(name)
        if name.startswith(f"{PRIVATE}/"):
            self._guard_private()
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def write(self, name: str, content: bytes) -> dict[str, str]:
        self.stage(name).write_bytes(content)
        return {name: hashes.of_bytes(content)}

    def draft(self, kind: Kind, **fields: object) -> Entry:
        """The next entry, by this user at this time."""
        entries = self.chain.entries
        place = {"number": len(entries) + 1, "previous": entries[-1].hash if entries else ""}
        return Entry.model_validate(
            {**place, "kind": kind, "time": datetime.now(UTC), "user": current_user(), **fields}
        )

    def commit(self, draft: Entry, files: dict[str, str]) -> Entry:
        """Add the entry, and with it whatever has been staged."""
        entry, line = seal(draft.model_copy(update={"files": files}))
        self.write(HEAD, Head(entries=entry.number, hash=entry.hash).model_dump_json().encode() + b"\n")
        attributes = (self.read(ATTRIBUTES) or b"").splitlines()
        if b"* -text" not in attributes:
            # Git may otherwise convert line ends, which changes every hash.
            self.write(ATTRIBUTES, b"\n".join([*attributes, b"* -text\n"]))
        longer = self.stage(f"{LOG}.part")
        longer.write_bytes((self.read(LOG) or b"") + line)
        for path in (*self.staging.rglob("*"), *self.private_staging.rglob("*")):
            if path.is_file():
                with path.open("rb+") as file:
                    os.fsync(file.fileno())
        longer.replace(self.staging / LOG)
        return entry

    def settle(self, say: Callable[[str], None]) -> None:
        """Finish a committed entry, and delete what is left of any other."""
        if self.unfinished:
            last_line = (self.staging / LOG).read_bytes().rstrip().rpartition(b"\n")[2]
            entry = read_stored(Entry, last_line, self.staging / LOG)
            _move_into(self.private_staging, self.root / PRIVATE)
            _move_into(self.staging, self.root, but=(LOG, *PAGES))
            for name in PAGES:
                try:
                    if self.staged(name).exists():
                        self.staged(name).replace(self.root / name)
                    elif name in superseded(entry.files):
                        (self.root / name).unlink(missing_ok=True)
                except PermissionError:
                    say(f"{self.root / name} is out of date, as another program holds it. The next run renews it.")
            (self.staging / LOG).replace(self.root / LOG)
        for folder in (self.staging, self.private_staging):
            shutil.rmtree(folder, ignore_errors=True)

    def _guard_private(self) -> None:
        private = self.root / PRIVATE
        # On Windows only this mode sets an access list. Elsewhere chmod also closes a folder that was copied open.
        private.mkdir(mode=0o700, exist_ok=True)
        private.chmod(0o700)
        if self.read(f"{PRIVATE}/.gitignore") != b"*\n":
            (private / ".gitignore").write_bytes(b"*\n")


def superseded(files: dict[str, str]) -> list[str]:
    """A new report in any format retires latest.* in the others, so that all show one run."""
    return [name for name in LATEST if name not in files] if LATEST.keys() & files.keys() else []


def check_is_outside_trails(path: Path) -> None:
    for folder in path.resolve().parents:
        if _holds_trail(folder):
            raise InputError(f"{path}: this is within the output folder {folder}, {_NO_ADDITIONS}")


def check_can_start(root: Path) -> None:
    """No trail begins within another, around a study's or a matrix's, or among the user's own studies."""
    if Trail(root).exists:
        return
    check_is_outside_trails(root)
    if root.resolve() == Path.cwd() and any(root.glob("*.y*ml")):
        raise InputError(f"{root}: this is the folder that you work in. It would be an output folder, {_NO_ADDITIONS}")
    for log in (*root.glob(f"[!.]*/{LOG}"), *root.glob(f"[!.]*/*/{LOG}")):
        if _holds_trail(log.parent):
            raise InputError(
                f"{root}: this holds the output folder {log.parent}, and would be one itself, {_NO_ADDITIONS}"
            )


def _holds_trail(folder: Path) -> bool:
    """Other programs keep a file of the log's name too."""
    return (folder / LOG).is_file() and (folder / HEAD).is_file()


@contextmanager
def reading(root: Path, say: Callable[[str], None]) -> Iterator[Trail]:
    """An existing trail, which no run changes meanwhile. A read-only copy is read without the lock."""
    # All that `rm -r DIR/*` leaves is the lock and the attributes.
    emptied = (root / LOCK).exists() and (root / ATTRIBUTES).exists()
    if not (Trail(root).exists or (root / "runs").exists() or emptied):
        raise InputError(f"{root}: no {LOG} here. Give a folder that `survreport run` wrote to (its --out).")
    if os.access(root, os.W_OK):
        with _lock(root, say):
            yield Trail(root)
    else:
        yield Trail(root)


@contextmanager
def writing(root: Path, say: Callable[[str], None]) -> Iterator[Writer]:
    """The trail, made if need be. A damaged log is never extended, for that would hide the damage."""
    check_can_start(root)
    root.mkdir(parents=True, exist_ok=True)
    with _lock(root, say):
        writer = Writer(root)
        try:
            writer.settle(say)
        except PermissionError as error:
            raise InputError(f"{_held(error)} Close it, and try again.") from None
        if writer.chain.faults:
            remedy = "Restore the folder from a backup, or choose another with --out."
            raise InputError(f"{root}: the audit trail is damaged. {remedy}", *writer.chain.faults)
        if not writer.exists and (taken := [name for name in RESERVED if _occupied(root / name)]):
            raise InputError(f"{root}: holds {', '.join(taken)}, but no {LOG}. Choose another folder with --out.")
        try:
            yield writer
        finally:
            try:
                writer.settle(say)
            except PermissionError as error:
                say(f"{_held(error)} The entry is stored, and the next command will put it in place.")


def _held(error: PermissionError) -> str:
    return f"{error.filename2 or error.filename}: cannot be replaced. Another program may have it open."


@contextmanager
def _lock(root: Path, say: Callable[[str], None]) -> Iterator[None]:
    lock = FileLock(root / LOCK)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        say(f"Waiting for another command to finish with {root}.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _occupied(path: Path) -> bool:
    return path.is_file() or any(not is_litter(inner.name) for inner in path.glob("[!.]*"))


def _move_into(source: Path, target: Path, but: tuple[str, ...] = ()) -> None:
    for path in sorted(source.glob("*"), key=Path.is_file):
        if path.is_dir() and (target / path.name).is_dir():
            _move_into(path, target / path.name)
        elif path.name not in but:
            path.replace(target / path.name)


def current_user() -> str:
    try:
        name = getpass.getuser()
    except (KeyError, OSError):  # a container's user may have a number alone
        name = f"uid {os.getuid()}"
    return f"{name}@{platform.node()}"
