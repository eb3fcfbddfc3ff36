"""Signatures by SSH keys, made and checked by OpenSSH's `ssh-keygen`."""

import shutil
import subprocess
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
    fields = signing.model_dump(include={"run", "meaning", "time", "user", "reason"})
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


def signer(content: bytes, signature: Path, allowed_signers: Path) -> str | None:
    """Whom the list names as the holder of the signing key, if it allows that key to sign runs."""
    files = "-f", allowed_signers, "-s", signature
    for principal in _keygen("find-principals", *files).stdout.decode().splitlines():
        if not _keygen("verify", "-n", NAMESPACE, "-I", principal, *files, given=content).returncode:
            return principal
    return None


def _keygen(*arguments: str | Path, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(["ssh-keygen", "-Y", *arguments], input=given, capture_output=True, check=False)
