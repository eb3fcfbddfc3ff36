"""A study may name a value by its code or by the file's label for it. A column that fits both ways is refused."""

from dataclasses import replace

import numpy as np

from survreport.data import arrow
from survreport.data.table import Column, codes_at
from survreport.study.codes import Codes, loose, quoted

_LEVELS_SHOWN = 12


def as_named(column: Column, codes: Codes, faults: list[str], *, some: bool = False) -> Column:
    """The column, with the label in place of each value that these codes name by its label.

    If they name only `some` of its values, finding more of them among the codes shows nothing.
    """
    if not column.value_labels:
        return column
    labels = [column.value_labels.get(text, text) for text in column.texts]
    by_code, by_label = codes_at(codes, column.texts), codes_at(codes, labels)
    named = (by_label >= 0) & (by_label != by_code)
    # As after Stata's `encode`, where code 1 may be labelled 0 and code 2 labelled 1.
    clashes = named & ((by_code >= 0) | np.isin(by_label, by_code))
    if not clashes.any():
        texts = [label if is_named else text for text, label, is_named in zip(column.texts, labels, named, strict=True)]
        return _with_texts(column, texts) if named.any() else column
    # The labels of values that no row has count too, so that a part of a file is read as the whole is.
    ways = (
        codes_at(codes, [*column.texts, *column.value_labels]),
        codes_at(codes, [*labels, *column.value_labels.values()]),
    )
    codes_found, labels_found = (len(np.unique(way[way >= 0])) for way in ways)
    if codes_found > labels_found and not some:
        return column
    if codes_found >= labels_found:
        first = int(clashes.argmax())
        faults += column.fault(
            column.spread(clashes, bool),
            f"{quoted(column.texts[first])} is the code for {quoted(labels[first])}, and the study's values fit both "
            "the codes and the labels, which disagree. Save the column with the values meant and no value labels.",
        )
    return replace(_with_texts(column, labels), value_labels={})


def as_levels(
    column: Column, levels: dict[str, str], file_labels: dict[str, str], missing: Codes, faults: list[str]
) -> Column:
    """The column in the codes of these levels, which another file may have settled.

    `levels` has each code's label, and `file_labels` those that the study's own file gave.
    """
    column, codes, names = _relabelled(column, levels, file_labels), Codes(levels), Codes(levels.values())
    labels = {code: label for code, label in column.value_labels.items() if loose(label) != loose(code)}
    if not labels:
        # A file may hold the labels themselves, as an export from a labelled file does.
        is_coded = not file_labels and all(text in codes or text in missing for text in column.texts)
        reverse = {} if is_coded else dict(zip(column.texts, codes_at(names, column.texts), strict=True))
        labels = {text: codes.codes[at] for text, at in reverse.items() if at >= 0 and text not in missing}
        return as_named(replace(column, value_labels=labels), codes, faults) if labels else column

    def agrees(label: str, position: int | None) -> bool:
        if position is None:
            return False
        return loose(names.codes[position]) in (loose(label), loose(f"{label} ({codes.codes[position]})"))

    doubtful = {code: label for code, label in labels.items() if not agrees(label, codes.position(code))}
    earlier_faults = len(faults)
    named = as_named(replace(column, value_labels=doubtful), codes, faults)
    contrary = {
        text: f"the file labels {quoted(text)} as {quoted(label)}, but that level is {quoted(names.codes[at])}"
        for text, at in zip(column.texts, column.by_text(named.positions(codes)), strict=True)
        if (label := doubtful.get(text)) and at >= 0 and not agrees(label, at)
        if label in names or codes.codes[at] in file_labels
    }
    if contrary and len(faults) == earlier_faults:
        faults += column.fault(
            column.spread([text in contrary for text in column.texts], bool),
            f"{next(iter(contrary.values()))}. Give the column the codes and labels of the study or model: "
            f"{', '.join(f'{code} = {label}' for code, label in list(levels.items())[:_LEVELS_SHOWN])}.",
        )
    return named


def _relabelled(column: Column, levels: dict[str, str], file_labels: dict[str, str]) -> Column:
    """The column, with the study's label wherever it has the one that the study's own file gave that level."""
    # A file may give two codes one label. A code then keeps its own level, or else takes the first.
    meant: dict[object, dict[object, str]] = {}
    for level in filter(file_labels.__contains__, levels):
        meant.setdefault(loose(file_labels[level]), {})[loose(level)] = levels[level]
    labels = dict(column.value_labels)
    for code, label in column.value_labels.items():
        if alike := meant.get(loose(label)):
            labels[code] = alike.get(loose(code), next(iter(alike.values())))
    return replace(column, value_labels=labels) if file_labels else column


def _with_texts(column: Column, texts: list[str]) -> Column:
    return replace(column, cells=arrow.take(arrow.from_texts(texts), column.distinct[1]))
