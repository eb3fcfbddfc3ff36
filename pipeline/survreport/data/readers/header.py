"""Which row names the columns, and which columns the study means."""

import itertools
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from survreport.errors import InputError
from survreport.study import limits
from survreport.study.codes import Codes, as_number, loose, quoted


@dataclass(frozen=True)
class Wanted:
    """The columns to read: those with these names, or all for None, and those that fit a pattern."""

    names: Collection[str] | None
    like: Sequence[re.Pattern[str]] = ()
    # Columns that are only looked over, for signs of a misreading. Nothing in them is a fault.
    aside: Sequence[re.Pattern[str]] = ()

    def is_used(self, name: str) -> bool:
        return self.names is None or name in self.names or any(pattern.search(name) for pattern in self.like)


def header_score(cells: Sequence[str], wanted: Wanted) -> tuple[int, bool, int]:
    """Higher for a likelier header: it has the study's names, is no comment, and is full of words."""
    names = {name for name in map(loose, filter(str.strip, set(cells))) if isinstance(name, str)}
    matches = sum(loose(name) in names for name in wanted.names or ())
    return matches, len(cells) > 1 and not cells[0].startswith("#"), len(names)


def is_header(cells: Sequence[str], names: Sequence[str]) -> bool:
    """Whether a file, whose columns the study names, has a header after all."""
    named = sum(loose(cell) in map(loose, names) for cell in cells)
    return named >= min(2, len(cells)) and all(as_number(cell) is None for cell in cells)


def two_row_header(rows: Sequence[Sequence[str]], wanted: Wanted, found: int) -> tuple[list[str], int] | None:
    """The names from two rows, and the lower row's position, if they serve better than the one row `found`."""
    if wanted.names is None:
        uppers = [
            upper for upper in (found - 1, found) if 0 <= upper < len(rows) - 2 and _spans(*rows[upper : upper + 3])
        ]
        return (_two_part_names(rows[uppers[0]], rows[uppers[0] + 1]), uppers[0] + 1) if uppers else None
    if not any("/" in name for name in wanted.names):
        return None
    pairs = [_two_part_names(upper, lower) for upper, lower in itertools.pairwise(rows)]
    matches = [header_score(names, wanted)[0] for names in pairs]
    if max(matches, default=0) <= header_score(rows[found], wanted)[0]:
        return None
    return pairs[matches.index(max(matches))], matches.index(max(matches)) + 1


def _spans(upper: Sequence[str], lower: Sequence[str], first_row: Sequence[str]) -> bool:
    """Whether some names of `upper` stand over several of `lower`, with numbers only below both."""
    cells = [(above.strip(), below.strip()) for above, below in zip(upper, lower, strict=False)]
    spanning = sum(bool(a and b and not next_a and next_b) for (a, b), (next_a, next_b) in itertools.pairwise(cells))
    has_numbers = [any(as_number(cell) is not None for cell in row) for row in (upper, lower, first_row)]
    # A title is one name, and a header has several.
    return spanning > 0 and sum(bool(above) for above, _ in cells) > 1 and has_numbers == [False, False, True]


def _two_part_names(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    """An upper name holds for the columns to its right, for as long as they have only a lower one."""
    names, spanning = [], ""
    for above, below in itertools.zip_longest(map(str.strip, upper), map(str.strip, lower), fillvalue=""):
        spanning = (above or spanning) if below and below != above else ""
        names.append(f"{spanning} / {below}" if spanning else above or below)
    return names


def locate(file: str, header: Sequence[str], wanted: Wanted) -> dict[str, int]:
    """The position of each wanted column that the header has."""
    if len(header) > limits.COLUMNS:
        raise InputError(f"{file}: there are {len(header):,} columns, and the limit is {limits.COLUMNS:,}.")
    header = [name.strip() for name in header]
    names = Codes(header)
    alike: dict[str | float, list[int]] = {}
    for number, name in enumerate(header):
        alike.setdefault(loose(name), []).append(number)
    found, faults = {}, []
    for name in dict.fromkeys((*(wanted.names or ()), *filter(wanted.is_used, filter(None, header)))):
        position, rivals = names.position(name), alike.get(loose(name), [])
        if position is not None and sum(header[rival] == header[position] for rival in rivals) == 1:
            found[name] = position
        elif rivals:
            numbers = " and ".join(str(rival + 1) for rival in rivals[:5])
            faults.append(f"{file}: columns {numbers} of the header are each named {quoted(name)}. Rename all but one.")
    if faults:
        raise InputError(*faults)
    taken = set(found.values())
    aside = (
        at for at, name in enumerate(header) if at not in taken and any(each.search(name) for each in wanted.aside)
    )
    return {header[at]: at for at in aside} | found


def check_rows(file: str, rows: int) -> None:
    if rows > limits.ROWS:
        raise InputError(f"{file}: there are {rows:,} rows, and the limit is {limits.ROWS:,}.")
