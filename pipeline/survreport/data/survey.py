"""What each column of an unknown file seems to hold, for a draft study."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from survreport.data.numbers import read_numbers
from survreport.data.table import Column
from survreport.data.variables import looks_like_identifier, sorted_codes
from survreport.study.codes import DEFAULT_MISSING, Codes, as_number, loose
from survreport.study.days import looks_like_date

Kind = Literal["empty", "identifier", "date", "number", "factor"]
_SAMPLE_ROWS = 100_000
_MOST_NUMBER_CODES = 6
_IDENTIFIER = re.compile(
    r"(^|[\W_])(id|pid|mrn|u?subjid|subject|(patient|subject|record|case)_?(id|no))$", re.IGNORECASE
)


@dataclass(frozen=True)
class Survey:
    name: str
    kind: Kind
    label: str | None
    # For a factor, each code's label. For a column of numbers, the few words that stand among them.
    codes: dict[str, str]
    is_unique: bool


def survey(column: Column) -> Survey:
    missing = Codes(DEFAULT_MISSING)
    column = column.take(np.arange(min(len(column), _SAMPLE_ROWS)))
    texts = [text for text in column.texts if text not in missing]
    is_word = np.isnan(read_numbers(column, missing, [])) & ~column.among(missing)
    words = sorted_codes(column.take(np.flatnonzero(is_word)).texts)
    codes, is_unique = sorted_codes(texts), len(texts) == len(column)
    labels = {loose(code): label for code, label in column.value_labels.items()}

    def found(kind: Kind, shown: list[str]) -> Survey:
        return Survey(
            column.name, kind, column.label, {code: labels.get(loose(code), code) for code in shown}, is_unique
        )

    if not texts:
        return found("empty", [])
    if _IDENTIFIER.search(column.name):
        return found("identifier", [])
    if 2 * sum(map(looks_like_date, texts[:100])) > len(texts[:100]):
        return found("date", [])
    is_coded = len(codes) <= _MOST_NUMBER_CODES or all(loose(code) in labels for code in codes)
    if not is_coded and len(words) <= 3 and all(as_number(word) is None for word in words):
        return found("number", words)
    return found("identifier", []) if looks_like_identifier(len(codes), len(column)) else found("factor", codes)
