"""Text files. Every cell stays text, and every row keeps the number of its line."""

import csv
import io
import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from survreport.arrays import Flags, Ints
from survreport.data import arrow
from survreport.data.inputs import Input
from survreport.data.readers.header import Wanted, check_rows, header_score, is_header, locate, two_row_header
from survreport.data.table import Column, Origin, Table
from survreport.errors import InputError
from survreport.study import limits
from survreport.study.files import text_and_encoding
from survreport.study.sources import DataFile

_SEPARATORS = ",;\t| "
# Rows of labels or units can stand beside the header and have some of its names.
_RIVAL_HEADERS = 10
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|$)")
_BLOCK_BYTES, _BLOCK_BYTES_FOR_A_COLUMN = 1 << 22, 1 << 12
_SAMPLE_ROWS = 20


@dataclass(frozen=True)
class _Layout:
    separator: str
    header: list[str]
    first_line: int
    body: bytes


def read_delimited(source: Input, wanted: Wanted, options: DataFile) -> Table:
    text, encoding = text_and_encoding(source.content, source.name, options.encoding)
    layout = _find_layout(text, source.name, wanted, options.columns)
    del text
    is_western = encoding == "cp1252" and not options.encoding
    origin = Origin(source.name, "line", semicolons=layout.separator == ";", taken_as_western=is_western)
    positions = locate(source.name, layout.header, wanted)
    if not positions or not layout.body:
        lines = np.empty(0, np.intp)
        cells = {position: pa.nulls(0, pa.string()) for position in positions.values()}
    else:
        cells, lines = _read_rows(layout, origin, sorted(set(positions.values())))
    columns = {name: Column(layout.header[at].strip(), cells[at], lines, origin) for name, at in positions.items()}
    return Table(columns, lines, origin, tuple(name.strip() for name in layout.header))


def _find_layout(text: str, file: str, wanted: Wanted, given: tuple[str, ...]) -> _Layout:
    """The header and separator are those that yield the study's names, or as many cells as it has `given` names."""
    ends = [line.end() for line in itertools.islice(_LINE.finditer(text, 0, _BLOCK_BYTES), limits.HEADER_LINES)]
    lines = [text[start:end] for start, end in itertools.pairwise([0, *ends])]
    separator, header, header_end = _find_header(lines, Wanted(given) if given else wanted, _SEPARATORS)
    if wanted.names is None and len(header) < 2:
        separator, header, header_end = _find_header(lines, wanted, f"{separator} ", spaces_by_shape=True)
    if given and not is_header(header, given):
        separator, header, header_end = _separator_for(lines, given, file), list(given), 0
    elif not separator or "\0" in "".join(header):
        raise InputError(
            f"{file}: no line names the columns. Is it empty, not data, or in another `encoding`? "
            "If it has no header, list the names under `columns`."
        )
    elif two_rows := _two_rows(lines, separator, wanted, header_end):
        header, header_end = two_rows
    if header_end and _has_row_names(lines[header_end:], separator, len(header)):
        header = ["", *header]
    tail = text[-_BLOCK_BYTES:]
    end = len(text) - len(tail) + len(tail.rstrip("\r\n\x1a"))
    return _Layout(separator, header, header_end + 1, text[[0, *ends][header_end] : end].encode())


def _separator_for(lines: list[str], given: tuple[str, ...], file: str) -> str:
    """The separator that gives the first rows of a file without a header one cell for each name."""
    widths = {}
    for separator in _SEPARATORS:
        rows = _first_rows([line.strip(" \r\n") + "\n" for line in lines], separator)
        filled = [max(at for at, cell in enumerate(row, 1) if cell) for row in rows]
        widths[separator] = max(filled, default=0)
        if rows and widths[separator] <= len(given) <= min(map(len, rows)):
            return separator
    if len(given) in widths.values():
        return next(separator for separator, width in widths.items() if width == len(given))
    raise InputError(
        f"{file}: `columns` has {len(given)} names, and the first rows have up to {max(widths.values())} cells. "
        "Give one name for each column, in their order."
    )


def _two_rows(lines: list[str], separator: str, wanted: Wanted, header_end: int) -> tuple[list[str], int] | None:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, ends = [], []
    try:
        for row in reader:
            rows.append(row)
            ends.append(reader.line_num)
    except csv.Error:
        return None
    found = two_row_header(rows, wanted, ends.index(header_end)) if header_end in ends else None
    return (found[0], ends[found[1]]) if found else None


def _find_header(
    lines: list[str], wanted: Wanted, separators: str, spaces_by_shape: bool = False
) -> tuple[str, list[str], int]:
    """The separator, the names and the number of the header's last line; no separator if no line has names."""
    best, separator, header, header_end = (0, False, 0), "", [""], 0
    for number, candidate in itertools.product(range(len(lines)), separators):
        if best[0] > 1 and number > header_end + _RIVAL_HEADERS:
            break
        reader = csv.reader(lines[number:], delimiter=candidate, skipinitialspace=True)
        try:
            cells = next(reader, [])
        except csv.Error:
            continue
        score, end = header_score(cells, wanted), number + reader.line_num
        if score <= best or not score[2]:
            continue
        # A title also has spaces, so they separate only where that gives the study's names, or rows as wide.
        widths = {len(row) - len(cells) for row in _first_rows(lines[end:], candidate)} if spaces_by_shape else None
        if candidate != " " or score[0] > 1 or widths in ({0}, {1}):
            best, separator, header, header_end = score, candidate, cells, end
    return separator, header, header_end


def _first_rows(lines: list[str], separator: str) -> list[list[str]]:
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        return list(itertools.islice(filter(any, rows), _SAMPLE_ROWS))
    except csv.Error:
        return []


def _has_row_names(lines: list[str], separator: str, width: int) -> bool:
    """R's write.table starts each row with its name, and gives that column no cell in the header."""
    rows = _first_rows(lines, separator)
    if {len(row) for row in rows} != {width + 1} or not any(row[-1].strip() for row in rows):
        return False
    # A value split in every row looks the same, unless the name is quoted as R does it or tabs separate.
    is_marked = separator == "\t" or re.match(r'"\d+"' if separator == "," else '"', lines[0])
    return bool(is_marked) and len({row[0] for row in rows}) == len(rows)


def _read_rows(layout: _Layout, origin: Origin, positions: list[int]) -> tuple[dict[int, pa.Array], Ints]:
    count = 1 + max(layout.body.count(b"\n"), layout.body.count(b"\r") if b"\r" in layout.body else 0)
    check_rows(origin.file, count)
    try:
        cells = _parse(layout, positions)
    except pa.ArrowInvalid:
        return _read_irregular(layout, origin, positions)
    last_line = layout.body[layout.body.rfind(b"\n") + 1 :]
    if len(cells[positions[0]]) != count or last_line.count(b'"') % 2 or _has_space_before_quote(layout):
        return _read_irregular(layout, origin, positions)
    lines = np.arange(count, dtype=np.intp) + layout.first_line
    if _blank(cells.values(), count).any():
        filled = np.flatnonzero(~_blank(_parse(layout, range(len(layout.header))).values(), count))
        return {position: arrow.take(column, filled) for position, column in cells.items()}, lines[filled]
    return cells, lines


def _has_space_before_quote(layout: _Layout) -> bool:
    return b'"' in layout.body and b" " in layout.body and f'{layout.separator} "'.encode() in layout.body


def _parse(layout: _Layout, positions: Iterable[int]) -> dict[int, pa.Array]:
    names = [str(position) for position in positions]
    # Each block makes an array for every column, so a wide file's blocks are large.
    block = max(_BLOCK_BYTES, _BLOCK_BYTES_FOR_A_COLUMN * len(names))
    table = pyarrow.csv.read_csv(
        arrow.reader(layout.body),
        pyarrow.csv.ReadOptions(column_names=[str(n) for n in range(len(layout.header))], block_size=block),
        pyarrow.csv.ParseOptions(
            delimiter=layout.separator, newlines_in_values=b'"' in layout.body, ignore_empty_lines=False
        ),
        pyarrow.csv.ConvertOptions(
            include_columns=names,
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )
    return {
        int(name): cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
        for name, cells in zip(names, table.columns, strict=True)
    }


def _blank(columns: Iterable[pa.Array], count: int) -> Flags:
    blank = np.ones(count, bool)
    for cells in columns:
        if blank.any():
            blank &= arrow.flags(cells.is_null()) | arrow.flags(pc.utf8_is_space(cells))
    return blank


def _read_irregular(layout: _Layout, origin: Origin, positions: list[int]) -> tuple[dict[int, pa.Array], Ints]:
    """Row by row, for a file whose lines are not each one full row: slower, but it can name the lines at fault."""
    text = io.StringIO(layout.body.decode(), newline="")
    reader = csv.reader(text, delimiter=layout.separator, skipinitialspace=True, strict=True)
    named = max(position for position, name in enumerate(layout.header) if name.strip()) + 1
    columns: dict[int, list[str]] = {position: [] for position in positions}
    lines, ragged, line, width = [], [], layout.first_line, None
    try:
        for cells in reader:
            if "".join(cells).strip():
                # Trailing separators are harmless only if every row has them: else a value may have been split.
                if len(cells) >= named and not "".join(cells[len(layout.header) :]).strip():
                    width = width or len(cells)
                if len(cells) == width:
                    lines.append(line)
                    for position, column in columns.items():
                        column.append(cells[position])
                else:
                    ragged.append((line, len(cells)))
            line = layout.first_line + reader.line_num
    except csv.Error:
        raise InputError(
            f"{origin.file}, line {line}: a quotation mark is not closed, or text follows the closing one. "
            "If the file was cut off, export it again; otherwise mend the quotes."
        ) from None
    if ragged:
        found = ragged[0][1]
        raise InputError(
            f"{origin.places(np.array(ragged)[:, 0])}: found {found} cell{'s' * (found != 1)} where "
            + (f"the other rows have {width}. " if width else f"the header has {len(layout.header)}. ")
            + "If the file was cut off, export it again. Otherwise name every column, put quotes around values that "
            "hold the separator, and remove lines that are not data."
        )
    return {position: arrow.from_texts(column) for position, column in columns.items()}, np.array(lines, np.intp)
