"""What each column of an unknown file seems to hold, for a draft study."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.data.misreadings.codes import is_na_a_code
from survreport.data.misreadings.rows import NAMES_A_SUBJECT
from survreport.data.numbers import read_numbers
from survreport.data.table import Column
from survreport.data.variables import looks_like_identifier, sorted_codes
from survreport.study.codes import Codes, as_number, loose
from survreport.study.days import looks_like_date

Kind = Literal["empty", "identifier", "date", "number", "factor"]
_MOST_NUMBER_CODES = 6


@dataclass(frozen=True, eq=False)
class Survey:
    name: str
    kind: Kind
    # For a factor, each code's label. For a column of numbers, the few words that stand among them.
    codes: dict[str, str]
    column: Column = field(repr=False)
    # For each row: a number that is the same for the same text, or -1 if it is missing; and its value, or NaN.
    cells: Ints = field(repr=False)
    numbers: Floats = field(repr=False)

    @property
    def label(self) -> str | None:
        return self.column.label

    @property
    def is_unique(self) -> bool:
        return bool(self.cells.min() >= 0 and np.bincount(self.cells).max() == 1)

    @property
    def is_numeric(self) -> bool:
        return self.kind == "number" or (self.kind == "factor" and None not in map(as_number, self.codes))


def survey(column: Column, missing: Codes) -> Survey:
    if is_na_a_code(column):
        missing = Codes(code for code in missing.codes if code != "NA")
    texts = [text for text in column.texts if text not in missing]
    numbers, is_missing = read_numbers(column, missing, []), column.among(missing)
    words = sorted_codes(column.take(np.flatnonzero(np.isnan(numbers) & ~is_missing)).texts)
    codes = sorted_codes(texts)
    labels = {loose(code): label for code, label in column.value_labels.items()}

    def found(kind: Kind, shown: list[str]) -> Survey:
        labelled = {code: labels.get(loose(code), code) for code in shown}
        return Survey(column.name, kind, labelled, column, np.where(is_missing, -1, column.distinct[1]), numbers)

    if not texts:
        return found("empty", [])
    if NAMES_A_SUBJECT.search(column.name) and not (len(codes) <= _MOST_NUMBER_CODES and len(column) > 20 * len(codes)):
        return found("identifier", [])
    if 2 * sum(map(looks_like_date, texts[:100])) > len(texts[:100]):
        return found("date", [])
    is_coded = len(codes) <= _MOST_NUMBER_CODES or all(loose(code) in labels for code in codes)
    if not is_coded and len(words) <= 3 and all(as_number(word) is None for word in words):
        return found("number", words)
    if looks_like_identifier(len(codes), len(column)) and not all(loose(code) in labels for code in codes):
        return found("identifier", [])
    # The file's own order, as of an R factor, has the reference first.
    order = {code: position for position, code in enumerate(labels)}
    return found("factor", sorted(codes, key=lambda code: order.get(loose(code), len(order))))
