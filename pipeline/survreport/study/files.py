"""Reading a file that the user named."""

import math
import os
from pathlib import Path

from survreport.errors import InputError

AnyPath = str | os.PathLike[str]
_NAME_IT = "Save it as UTF-8, or give a data file's `encoding`, such as gbk or windows-1251 (--encoding for `init`)."


def with_home(path: AnyPath) -> str:
    """`~` is the home folder. Path.expanduser would fail on a name such as `~old.csv`."""
    return os.path.expanduser(path)  # noqa: PTH111


def as_path(path: AnyPath) -> Path:
    return Path(with_home(path))


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        if not path.is_file():
            raise InputError(f"{path}: there is no such file. Paths in a study are relative to the study file.")
        if path.stat().st_size > limit:
            raise InputError(f"{path}: the size of this kind of file is limited to {limit:,} bytes.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: the file cannot be read: {error.strerror}.") from None


def decode(content: bytes, name: str) -> str:
    return text_and_encoding(content, name, None)[0]


def text_and_encoding(content: bytes, name: str, encoding: str | None) -> tuple[str, str]:
    from charset_normalizer import from_bytes

    # Its score for how much a text looks like prose is switched off: it takes some UTF-8 tables for Windows-1252.
    encodings = [encoding] if encoding else ["utf_8", "utf_16", "cp1252"]
    text = from_bytes(content, cp_isolation=encodings, steps=1, chunk_size=1, threshold=math.inf).best()
    if text is None:
        raise InputError(f"{name}: this is not {encoding or 'UTF-8, UTF-16 or Windows-1252'} text. {_NAME_IT}")
    return str(text), text.encoding
