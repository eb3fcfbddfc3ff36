"""Signatures by SSH keys, made and checked by OpenSSH's `ssh-keygen`."""

import base64
import hashlib
import shutil
import subprocess
from datetime import datetime
from pathlib import Path

from survreport.errors import InputError
from survreport.history.formats import Entry, Statement

NAMESPACE = "survreport"


def available() -> bool:
    return shutil.which("ssh-keygen") is not None


def names(entry: Entry) -> tuple[str, str]:
    """Where an entry's statement and its signature lie."""
    return f"signatures/{entry.number}.json", f"signatures/{entry.number}.json.sig"


def statement(signing: Entry, manifest: str) -> bytes:
    fields = signing.model_dump(include={"format", "run", "meaning", "time", "user", "reason"})
    return Statement(manifest=manifest, log=signing.previous, **fields).model_dump_json(indent=2).encode() + b"\n"


def sign(content: bytes, key: Path) -> bytes:
    if not available():
        raise InputError("Signing needs ssh-keygen, which is not on the PATH. Install the OpenSSH client.")
    done = _keygen("sign", "-n", NAMESPACE, "-f", key, given=content)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip()
        raise InputError(f"{key}: cannot sign with this key. Give a private SSH key with --key. ssh-keygen: {cause}")
    return done.stdout


def signing_key(content: bytes, signature: Path) -> str | None:
    """The type and fingerprint of the key that signed this content, or None if the signature does not fit it."""
    done = _keygen("check-novalidate", "-n", NAMESPACE, "-s", signature, given=content)
    return None if done.returncode else done.stdout.decode().partition(" with ")[2].strip()


def fingerprint(signature: bytes) -> str:
    """Of the key that a signature carries, as ssh-keygen prints it; empty for a damaged one. Nothing is checked."""
    try:
        # "SSHSIG", a version and the key's length take 6, 4 and 4 bytes (PROTOCOL.sshsig of OpenSSH).
        packed = base64.b64decode(signature.split(b"-----")[2])
    except (ValueError, IndexError):
        return ""
    key = packed[14 : 14 + int.from_bytes(packed[10:14])]
    return f"SHA256:{base64.b64encode(hashlib.sha256(key).digest()).decode().rstrip('=')}"


def signer(content: bytes, signature: Path, allowed_signers: Path, time: datetime) -> str | None:
    """Whom the list names as the holder of the signing key, if it allowed that key to sign runs at that time."""
    # In local time, which alone OpenSSH reads before version 9.1.
    files = "-f", allowed_signers, "-s", signature, f"-Overify-time={time.astimezone():%Y%m%d%H%M%S}"
    for principal in _keygen("find-principals", *files).stdout.decode().splitlines():
        if not _keygen("verify", "-n", NAMESPACE, "-I", principal, *files, given=content).returncode:
            return principal
    return None


def _keygen(*arguments: str | Path, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(["ssh-keygen", "-Y", *arguments], input=given, capture_output=True, check=False)
