"""R's own files: a data frame from `saveRDS`, or one among those that `save` wrote."""

import struct
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from rdata.parser import RObject, RObjectType, parse_data

from survreport.data.inputs import Input
from survreport.data.readers.header import Wanted, check_rows, header_score, locate
from survreport.data.readers.typed import plain_cells
from survreport.data.table import Column, Origin, Table
from survreport.errors import InputError
from survreport.results.description import DataNote
from survreport.study.codes import listing, quoted
from survreport.study.sources import DataFile

_VECTORS = (RObjectType.LGL, RObjectType.INT, RObjectType.REAL, RObjectType.STR)
_SECONDS_IN = {"secs": 1, "mins": 60, "hours": 3_600, "days": 86_400, "weeks": 604_800}
# The bits with which R marks a string's encoding.
_LATIN_1, _UTF_8 = 1 << 2, 1 << 3


def read_r_data(source: Input, wanted: Wanted, options: DataFile) -> Table:
    is_rda = source.content.startswith(b"RD")
    try:
        parsed = parse_data(source.content, extension=".rda" if is_rda else ".rds")
        encoding = options.encoding or parsed.extra.encoding or "utf-8"
        objects = dict(_pairs(parsed.object)) if is_rda else {"": parsed.object}
        name = _choose_frame(source.name, objects, wanted, options.sheet, encoding)
        origin = Origin(f"{source.name}, data frame {quoted(name)}" if is_rda else source.name)
        return _as_table(objects[name], origin, wanted, encoding, is_chosen=is_rda)
    except UnicodeDecodeError:
        raise InputError(f"{source.name}: its text is not UTF-8. Set `encoding`, often to windows-1252.") from None
    except (
        ValueError,
        LookupError,
        EOFError,
        NotImplementedError,
        AssertionError,
        AttributeError,
        TypeError,
        OverflowError,
        MemoryError,
        RecursionError,
        struct.error,
    ) as error:
        problem = f"cannot be read as an R file ({type(error).__name__}). Save the data frame again, with saveRDS."
        raise InputError(f"{source.name}: {problem}") from None


def _choose_frame(file: str, objects: dict[str, RObject], wanted: Wanted, sheet: str | None, encoding: str) -> str:
    frames = {name: each for name, each in objects.items() if "data.frame" in _attribute(each, "class", encoding)}
    if not frames:
        raise InputError(f"{file}: it holds no data frame. Save one with saveRDS.")
    if sheet and sheet not in frames and "" not in frames:
        raise InputError(f"{file}: there is no data frame {quoted(sheet)}. Set `sheet` to one of {listing(frames)}.")
    scores = {name: header_score(_attribute(each, "names", encoding), wanted)[0] for name, each in frames.items()}
    best = [sheet] if sheet in frames else [name for name in frames if scores[name] == max(scores.values())]
    if len(best) > 1:
        raise InputError(f"{file}: the data could be {listing(best)}. Choose one with `sheet`; `init` takes --sheet.")
    return best[0]


def _as_table(frame: RObject, origin: Origin, wanted: Wanted, encoding: str, is_chosen: bool) -> Table:
    header = _attribute(frame, "names", encoding)
    vectors = {name: frame.value[at] for name, at in locate(origin.file, header, wanted).items()}
    unfit = [name for name, each in vectors.items() if each.info.type not in _VECTORS or "dim" in _attributes(each)]
    if wanted.names is not None and (used := list(filter(wanted.is_used, unfit))):
        problem = "is a list or a matrix, such as a Surv object. Save its parts as columns of their own."
        raise InputError(f"{origin.file}: {listing(used)} {problem}")
    vectors = {name: vector for name, vector in vectors.items() if name not in unfit}
    lines = np.arange(1, 1 + max((len(vector.value) for vector in vectors.values()), default=0))
    check_rows(origin.file, len(lines))
    columns = {name: _as_column(name, vector, lines, origin, encoding) for name, vector in vectors.items()}
    if any(len(column.cells) != len(lines) for column in columns.values()):
        raise ValueError("columns of unequal length")
    return Table(columns, lines, origin, tuple(header), (DataNote("sheet_read", 0, origin.file),) * is_chosen)


def _as_column(name: str, vector: RObject, lines: np.ndarray, origin: Origin, encoding: str) -> Column:
    classes, cells, labels = _attribute(vector, "class", encoding), _cells(vector, encoding), {}
    if "factor" in classes:
        levels = _cells(_attributes(vector)["levels"], encoding)
        cells = levels.take(pa.array(np.ma.asarray(vector.value) - 1))
        labels = {level.strip(): level.strip() for level in levels.to_pylist() if level}
    elif "Date" in classes:
        cells = _microseconds(cells, _SECONDS_IN["days"]).cast(pa.timestamp("us")).cast(pa.date32())
    elif "POSIXct" in classes:
        zone = next(iter(_attribute(vector, "tzone", encoding)), "")
        cells = _microseconds(cells, 1).cast(pa.timestamp("us", zone or None))
    elif "difftime" in classes:
        cells = _microseconds(cells, _SECONDS_IN[_attribute(vector, "units", encoding)[0]]).cast(pa.duration("us"))
    elif coded := _attributes(vector).get("labels"):
        # As the package haven keeps the value labels of SAS, Stata and SPSS.
        codes = _cells(coded, encoding).cast(pa.string()).to_pylist()
        labels = {code: label for code, label in zip(codes, _attribute(coded, "names", encoding), strict=False) if code}
    label = next(iter(_attribute(vector, "label", encoding)), None)
    return Column(name, plain_cells(cells), lines, origin, label, labels)


def _cells(vector: RObject, encoding: str) -> pa.Array:
    if vector.info.type == RObjectType.STR:
        return pa.array([_string(each, encoding) for each in vector.value], pa.string())
    values = np.ma.masked_where(np.isnan(np.ma.getdata(vector.value)), vector.value)
    return pa.array(values.data, mask=np.ma.getmaskarray(values))


def _microseconds(counts: pa.Array, seconds_each: int) -> pa.Array:
    values = counts.cast(pa.float64()).to_numpy(zero_copy_only=False) * seconds_each * 1e6
    known = np.isfinite(values)
    return pa.array(np.rint(np.where(known, values, 0)).astype(np.int64), mask=~known)


def _string(text: RObject, encoding: str) -> str | None:
    if text.value is None:
        return None
    marked = "utf-8" if text.info.gp & _UTF_8 else "cp1252" if text.info.gp & _LATIN_1 else encoding
    return str(text.value.decode(marked))


def _attribute(owner: RObject, name: str, encoding: str) -> list[str]:
    """The texts of an attribute; none if it is absent or no text."""
    found = _attributes(owner).get(name)
    is_text = found is not None and found.info.type == RObjectType.STR
    return [_string(each, encoding) or "" for each in found.value] if found and is_text else []


def _attributes(owner: RObject) -> dict[str, RObject]:
    return dict(_pairs(owner.attributes))


def _pairs(node: RObject | None) -> Iterator[tuple[str, RObject]]:
    """The named items of one of R's linked lists."""
    while node is not None and node.info.type == RObjectType.LIST and node.tag is not None:
        symbol = node.tag.referenced_object or node.tag
        item, node = node.value
        yield symbol.value.value.decode(errors="replace"), item
