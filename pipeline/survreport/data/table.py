"""What every reader gives: columns of unconverted cells that know where they came from."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from survreport.arrays import Flags, Ints
from survreport.data import arrow
from survreport.results.description import DataNote
from survreport.study.codes import Codes, quoted

Mark = Literal["point", "comma"]
_PLACES_SHOWN = 3
_ENCODING_ADVICE = (
    " The file was read as Windows-1252; if its text looks garbled, set `encoding`, such as gbk or windows-1251."
)
_FAILED_FORMULA = r"^#(N/A|NAME\?|(DIV/0|NULL|NUM|REF|VALUE|SPILL|CALC)!)$"


def codes_at(codes: Codes, texts: list[str]) -> Ints:
    """Where each text stands among these codes; -1 if nowhere."""
    return np.array([-1 if position is None else position for position in map(codes.position, texts)], np.intp)


@dataclass(frozen=True)
class Origin:
    file: str
    # What a row's number is called: a line of text, or a row of a binary file.
    word: Literal["line", "row"] = "row"
    semicolons: bool = False
    # The decimal mark by which to read a number that fits both, by the sign that it has.
    marks: dict[str, Mark] = field(default_factory=dict)
    # Stacked files, each with the number after which its own go on.
    parts: tuple[tuple[int, "Origin"], ...] = ()
    # The text is not Unicode, and no `encoding` says what it is.
    taken_as_western: bool = False
    counts_from_1904: bool = False

    def place(self, line: int) -> str:
        """A row as its own file numbers it."""
        if not self.parts:
            return f"{self.word} {line}"
        before, part = next((before, part) for before, part in reversed(self.parts) if before < line)
        return f"{part.place(line - before)} of {part.file}"

    def places(self, lines: Ints) -> str:
        # A row that stands for several subjects comes once for each.
        lines = lines[np.diff(lines, prepend=-1) != 0]
        shown = ", ".join(map(self.place, lines[:_PLACES_SHOWN].tolist()))
        return f"{self.file}, {shown}" + (f" ({len(lines):,} rows in all)" if len(lines) > 1 else "")

    def encoding_advice(self, shown: str) -> str:
        """What to add to a message that shows this text of the file."""
        return _ENCODING_ADVICE if self.taken_as_western and not shown.isascii() else ""


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    # Text, whole numbers or doubles. Dates are ISO text.
    cells: pa.Array
    lines: Ints
    origin: Origin
    label: str | None = None
    value_labels: dict[str, str] = field(default_factory=dict)
    # What a row of units under the header says of it.
    unit: str = ""
    has_time_zone: bool = False

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def is_text(self) -> bool:
        return bool(pa.types.is_string(self.cells.type))

    @cached_property
    def distinct(self) -> tuple[pa.Array, Ints]:
        """The different texts, trimmed, and each row's position among them. A null is the empty text."""
        encoded = self.cells.dictionary_encode(null_encoding="encode")
        texts = pc.utf8_trim_whitespace(encoded.dictionary.cast(pa.string()))
        return pc.coalesce(texts, arrow.from_texts([""])[0]), arrow.to_numpy(encoded.indices, np.intp)

    @cached_property
    def texts(self) -> list[str]:
        return self.distinct[0].to_pylist()

    def spread(self, by_text: object, dtype: type) -> np.ndarray:
        """One value for each row, from one for each of `texts`."""
        return np.asarray(by_text, dtype)[self.distinct[1]]

    def by_text(self, by_row: Ints) -> list[int]:
        """One value for each of `texts`, from rows that agree wherever their texts do."""
        values = np.empty(len(self.texts), np.intp)
        values[self.distinct[1]] = by_row
        return list(values.tolist())

    def positions(self, codes: Codes) -> Ints:
        """Where each row's value stands among these codes; -1 if nowhere."""
        return self.spread(codes_at(codes, self.texts), np.intp)

    def with_labelled(self, codes: Codes) -> Codes:
        """These codes, and those that the file labels with one of them."""
        labelled = [code for code, label in self.value_labels.items() if label in codes and code not in codes]
        return Codes((*codes.codes, *labelled)) if labelled else codes

    def among(self, codes: Codes) -> Flags:
        """The rows whose value or its label is one of these codes."""
        return self.positions(self.with_labelled(codes)) >= 0

    def unexplained(self, positions: Ints, missing: Codes) -> Flags:
        """The rows whose value is neither among the codes that gave these positions nor missing."""
        unmatched = positions < 0
        return unmatched & ~self.among(missing) if unmatched.any() else unmatched

    def failed_formulas(self, missing: Codes) -> list[str]:
        """The fault for a spreadsheet's error cells, in a column that would take any text as a value."""
        failed = self.spread(arrow.flags(pc.match_substring_regex(self.distinct[0], _FAILED_FORMULA)), bool)
        problem = "a spreadsheet's formula failed here. Correct it, or list it in quotes under `missing`."
        return self.fault(failed & ~self.among(missing), problem) if failed.any() else []

    def take(self, rows: Ints) -> "Column":
        return replace(self, cells=arrow.take(self.cells, rows), lines=self.lines[rows])

    def fault(self, rows: Flags, problem: str) -> list[str]:
        """One message for all these rows, with their first lines and values; none if there are no such rows."""
        if not rows.any():
            return []
        positions = np.flatnonzero(rows)
        found = self.take(positions[:1000]).texts
        values = ", ".join(quoted(text) if text else "an empty cell" for text in found[:_PLACES_SHOWN])
        more = " and others" if len(found) > _PLACES_SHOWN else ""
        place = self.origin.places(self.lines[positions])
        return [
            f"{place}: column {quoted(self.name)} has {values}{more}: {problem}{self.origin.encoding_advice(values)}"
        ]


@dataclass(frozen=True, eq=False)
class Table:
    """`columns` goes by the names that the study uses; `header` has every name in the file."""

    columns: dict[str, Column]
    lines: Ints
    origin: Origin
    header: tuple[str, ...]
    # How the file was read, for the report; and what else to say if a column is not found.
    notes: tuple[DataNote, ...] = ()
    advice: str = ""

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    def where(self, rows: Flags) -> "Table":
        return self if rows.all() else self.take(np.flatnonzero(rows))

    def take(self, positions: Ints) -> "Table":
        columns = {name: column.take(positions) for name, column in self.columns.items()}
        return replace(self, columns=columns, lines=self.lines[positions])
