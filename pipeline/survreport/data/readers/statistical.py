"""SAS, Stata and SPSS files, with their labels. Special and user-defined missing values are missing."""

import io
import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyreadstat

from survreport.data import arrow
from survreport.data.inputs import Input
from survreport.data.readers.header import Wanted, check_rows, locate
from survreport.data.readers.typed import plain_cells
from survreport.data.table import Column, Origin, Table
from survreport.errors import InputError

_PROGRAMS = {"xport": "SAS", "sas7bdat": "SAS", "dta": "Stata", "sav": "SPSS"}
# The display formats that mark a number as a date, or as a date with its time. The library knows only the commonest.
_SAS_DATES = (
    r"(DATE|DDMMYY[A-Z]?|MMDDYY[A-Z]?|YYMMDD[A-Z]?|MMYY[A-Z]?|YYMM[A-Z]?|YYMON|MONYY|YYQR?[A-Z]?|JULIAN|WORDDAT[EX]"
    r"|WEEKDAT[EX]|NLDATE[A-Z]*|[BE]8601DA|IS8601DA|[A-Z]{3}DF(DD|DE|MY|WDX|WKX))\d*\.?\d*"
)
_SAS_MOMENTS = r"(DATETIME|DATEAMPM|MDYAMPM|DTDATE|DTMONYY|DTWKDATX|NLDATM[A-Z]*|[BE]8601D[NTXZ]|IS8601D[NTZ])\d*\.?\d*"
_DATE_FORMATS = {
    "xport": (_SAS_DATES, _SAS_MOMENTS),
    "sas7bdat": (_SAS_DATES, _SAS_MOMENTS),
    "dta": (r"%-?t?d.*", r"%-?t[cC].*"),
    "sav": (r"([AEJS]?DATE|MOYR|QYR|WKYR)\d*", r"(DATETIME|YMDHMS)[\d.]*"),
}
_XPORT_RECORD = 80
_XPORT_ROWS = re.compile(rb"HEADER RECORD\*{7}OBS(?:V8| {2}) {3}HEADER RECORD")


def read_statistical(source: Input, wanted: Wanted, kind: str, encoding: str | None) -> Table:
    def read(**options: Any) -> tuple[dict[str, Any], Any]:
        try:
            return getattr(pyreadstat, f"read_{kind}")(
                io.BytesIO(source.content), output_format="dict", encoding=encoding, **options
            )
        except UnicodeDecodeError:
            raise InputError(f"{source.name}: its text is not UTF-8. Set `encoding`, often to windows-1252.") from None
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
            problem = f"cannot be read as a {_PROGRAMS[kind]} file ({error}). If it was cut off, export it again."
            raise InputError(f"{source.name}: {problem}") from None

    _, layout = read(metadataonly=True)
    header, origin = [name or "" for name in layout.column_names], Origin(source.name)
    check_rows(source.name, layout.number_rows or 0)
    if kind == "xport":
        _check_whole(source, sum(layout.variable_storage_width.values()))
    names = {name: header[position] for name, position in locate(source.name, header, wanted).items()}
    shown = {each for each in layout.original_variable_types.values() if each}
    dates, moments = ([each for each in shown if re.fullmatch(pattern, each)] for pattern in _DATE_FORMATS[kind])
    formats = {"extra_date_formats": dates, "extra_datetime_formats": moments}
    values, details = read(usecols=list(set(names.values())), **formats) if names else ({}, layout)
    lines = np.arange(1, 1 + max(map(len, values.values()), default=0))
    columns = {}
    for name, stored in names.items():
        is_single = details.readstat_variable_types[stored] == "float"
        cells = pa.array(
            values[stored], pa.float32() if is_single and _are_numbers(values[stored]) else None, from_pandas=True
        )
        if kind == "dta":
            cells = _periods_as_dates(cells, details.original_variable_types[stored] or "")
        labels = {_code(code): label for code, label in details.variable_value_labels.get(stored, {}).items() if label}
        label = details.column_names_to_labels.get(stored)
        columns[name] = Column(stored, plain_cells(cells), lines, origin, label, labels)
    return Table(columns, lines, origin, tuple(header))


def _are_numbers(values: Any) -> bool:
    """A column with a date format comes as dates."""
    return isinstance(next((value for value in values if value is not None), 0.0), float)


def _periods_as_dates(cells: pa.Array, display_format: str) -> pa.Array:
    """Stata counts weeks, months, quarters or half-years from 1960. Each becomes its first day."""
    if not (period := re.match("%-?t([wmqh])", display_format)):
        return cells
    counts = arrow.to_numpy(cells, np.float64, np.nan)
    whole = np.floor(np.nan_to_num(counts)).astype(np.int64)
    if period[1] == "w":
        days = (np.datetime64("1960") + whole // 52).astype("M8[D]") + whole % 52 * 7
    else:
        days = (np.datetime64("1960-01") + whole * {"m": 1, "q": 3, "h": 6}[period[1]]).astype("M8[D]")
    return pa.array(days, mask=np.isnan(counts))


def _code(value: str | float) -> str:
    return value.strip() if isinstance(value, str) else f"{value:.15g}"


def _check_whole(source: Input, row_bytes: int) -> None:
    """A transport file has no count of rows, but it ends with a whole row, padded with spaces to a whole record."""
    starts = [found.start() + _XPORT_RECORD for found in _XPORT_ROWS.finditer(source.content)]
    if len(starts) > 1:
        raise InputError(f"{source.name}: the file holds {len(starts)} data sets. Export the one to analyse alone.")
    size = len(source.content)
    left_over = source.content[size - (size - starts[0]) % row_bytes :] if starts and row_bytes else b"?"
    if size % _XPORT_RECORD or len(left_over) >= _XPORT_RECORD or left_over.strip(b" "):
        raise InputError(f"{source.name}: the file is cut off in the middle of a row. Export or copy it again.")
