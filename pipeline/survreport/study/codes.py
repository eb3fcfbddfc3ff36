"""When a name or code in the study is the same as one in the data."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

DEFAULT_MISSING = ("", "NA", "N/A", "NaN", "NULL", ".")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?", re.ASCII)
_DECIMAL_COMMA = re.compile(r"[+-]?(\d+,(\d{1,2}|\d{4,})|0,\d+)", re.ASCII)
# Word processors and spreadsheets put the curled and long forms in place of what was typed.
_TYPED = str.maketrans("‘’“”–−", "''\"\"--", "\ufeff\u200b")
_FULL_WIDTH = {wide: wide - 0xFEE0 for wide in range(ord("！"), ord("～") + 1)}


def narrow(text: str) -> str:
    """With ASCII in place of the full-width digits and signs that East Asian keyboards type."""
    return text if text.isascii() else text.translate(_FULL_WIDTH)


def as_number(text: str) -> float | None:
    if _NUMBER.fullmatch(text):
        return float(text)
    text = narrow(text).strip().lower().translate(_TYPED)
    if _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    return float(text) if _NUMBER.fullmatch(text) else None


def loose(text: str) -> str | float:
    """What is left of a code without its letter case, stray spaces and way of writing a number."""
    # Most are plain names, of which a file may have thousands.
    if text.isidentifier() and text.isascii():
        return text.lower()
    number = as_number(text)
    if number is not None:
        return number
    return " ".join(unicodedata.normalize("NFKC", text).translate(_TYPED).casefold().split())


def identity(code: str) -> str | float:
    """Codes that differ in letter case can be told apart; 1 and 1.0 cannot."""
    number = as_number(code)
    return code.strip() if number is None else number


class Codes:
    """Finds a text among some codes: loosely, except between codes that would then be equal."""

    def __init__(self, codes: Iterable[str]) -> None:
        self.codes = tuple(codes)
        keys = [loose(code) for code in self.codes]
        shared = Counter(keys)
        self._exact = {code.strip(): position for position, code in enumerate(self.codes)}
        self._loose = {key: position for position, key in enumerate(keys) if shared[key] == 1}

    @cached_property
    def numbers(self) -> tuple[float, ...]:
        """Those of the codes that are numbers."""
        return tuple(number for number in map(as_number, self.codes) if number is not None)

    def position(self, text: str) -> int | None:
        exact = self._exact.get(text.strip())
        return self._loose.get(loose(text)) if exact is None else exact

    def __contains__(self, text: str) -> bool:
        return self.position(text) is not None


def quoted(text: str) -> str:
    """A value as a message shows it: short, and without control characters."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listing(texts: Iterable[str], most: int = 12) -> str:
    every = list(texts)
    shown = ", ".join(quoted(text) for text in every[:most])
    return shown if len(every) <= most else f"{shown} and {len(every) - most:,} more"


def suggestion(text: str, choices: Iterable[str]) -> str:
    """A question that offers the nearest choice, with a space before it; empty if none is near."""
    folded = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(text.casefold()[:100], folded, n=1)
    return f" Did you mean {quoted(folded[nearest[0]])}?" if nearest else ""
