"""The list of allowed signers, as people save it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from survreport.errors import InputError
from survreport.study.files import decode, read_bytes

MOST_BYTES = 10_000_000
_LINE = re.compile(r"\S.*\s(ssh|ecdsa|sk|rsa)-\S+\s+AAAA")
_FORM = "`name@example.org ssh-ed25519 AAAA…`"


@dataclass(frozen=True)
class Signers:
    """`copy` is the user's `file` as ssh-keygen can read it."""

    file: Path
    copy: Path


@contextmanager
def opened(file: Path) -> Iterator[Signers]:
    """ssh-keygen passes over what it cannot read, which would make an honest signature look forbidden."""
    if not file.is_file():
        raise InputError(f"{file}: there is no such file. Give a list of allowed signers, with lines such as {_FORM}.")
    lines = [line.strip() for line in decode(read_bytes(file, MOST_BYTES), str(file)).splitlines()]
    listed = {number: line for number, line in enumerate(lines, 1) if line and not line.startswith("#")}
    if not listed:
        raise InputError(f"{file}: this lists no signer. Add a line such as {_FORM} for each.")
    for number, line in listed.items():
        if not _LINE.match(line):
            raise InputError(f"{file}, line {number}: this is not a name and then a public key, as {_FORM}.")
    with TemporaryDirectory() as scratch:
        copy = Path(scratch, "signers")
        copy.write_bytes("\n".join([*listed.values(), ""]).encode())
        yield Signers(file, copy)
