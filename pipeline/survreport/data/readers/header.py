"""Which row names the columns, and which columns the study means."""

from collections.abc import Collection, Sequence

from survreport.errors import InputError
from survreport.study import limits
from survreport.study.codes import Codes, as_number, loose, quoted


def header_score(cells: Sequence[str], wanted: Collection[str] | None) -> tuple[int, bool, int]:
    """Higher for a likelier header: it has the study's names, is no comment, and is full of words."""
    names = {loose(cell) for cell in cells if cell.strip() and as_number(cell) is None}
    matches = sum(loose(name) in names for name in wanted or ())
    return matches, len(cells) > 1 and not cells[0].startswith("#"), len(names)


def locate(file: str, header: Sequence[str], wanted: Collection[str] | None) -> dict[str, int]:
    """The position of each wanted column that the header has."""
    if len(header) > limits.COLUMNS:
        raise InputError(f"{file}: there are {len(header):,} columns, and the limit is {limits.COLUMNS:,}.")
    header = [name.strip() for name in header]
    names = Codes(header)
    alike: dict[str | float, list[int]] = {}
    for number, name in enumerate(header):
        alike.setdefault(loose(name), []).append(number)
    found, faults = {}, []
    for name in dict.fromkeys(filter(None, header) if wanted is None else wanted):
        position, rivals = names.position(name), alike.get(loose(name), [])
        if position is not None and sum(header[rival] == header[position] for rival in rivals) == 1:
            found[name] = position
        elif rivals:
            numbers = " and ".join(str(rival + 1) for rival in rivals[:5])
            faults.append(f"{file}: columns {numbers} of the header are each named {quoted(name)}. Rename all but one.")
    if faults:
        raise InputError(*faults)
    return found


def check_rows(file: str, rows: int) -> None:
    if rows > limits.ROWS:
        raise InputError(f"{file}: there are {rows:,} rows, and the limit is {limits.ROWS:,}.")
