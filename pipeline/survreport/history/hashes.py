"""SHA-256, the one hash of the trail, and the JSON text that is hashed."""

import hashlib
import json
from pathlib import Path

from survreport.history.litter import is_litter


def of_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def of_folder(folder: Path) -> dict[str, str]:
    """The hash of each file, by its path within the folder."""
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path.parent.name != "__pycache__")
    names = {path.relative_to(folder).as_posix(): path for path in files}
    return {name: of_file(path) for name, path in names.items() if not is_litter(name)}


def of_json(value: object) -> str:
    return of_bytes(canonical(value))


def canonical(value: object) -> bytes:
    """One spelling for each value: sorted keys, no spaces, ASCII."""
    return json.dumps(value, sort_keys=True, separators=(",", ":")).encode()
