"""Reading a file that the user named."""

from pathlib import Path

from survreport.errors import InputError


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        if not path.is_file():
            raise InputError(f"{path}: there is no such file. Paths in a study are relative to the study file.")
        if path.stat().st_size > limit:
            raise InputError(f"{path}: the size of this kind of file is limited to {limit:,} bytes.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: the file cannot be read: {error.strerror}.") from None


def decode(content: bytes, name: str, encoding: str | None = None) -> str:
    from charset_normalizer import from_bytes

    encodings = [encoding] if encoding else ["utf_8", "utf_16", "cp1252"]
    text = from_bytes(content, cp_isolation=encodings, enable_fallback=not encoding).best()
    if text is None:
        raise InputError(
            f"{name}: this is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. Save it as UTF-8."
        )
    return str(text)
