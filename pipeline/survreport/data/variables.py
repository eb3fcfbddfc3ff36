"""A declared variable, completed from the data, and its cells as numbers."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np

from survreport.arrays import Floats
from survreport.data.assembly import Reading
from survreport.data.labels import as_levels, as_named
from survreport.data.numbers import read_numbers
from survreport.data.table import Column
from survreport.errors import InputError
from survreport.results.description import VariableInfo
from survreport.study import Study, limits
from survreport.study.codes import Codes, as_number, listing, loose, quoted

NOT_A_FACTOR = "If it identifies, name it under `data.id`, `cluster` or `frailty`; if it measures, make it `continuous`"


def describe(study: Study, name: str, columns: Sequence[Column], missing: Codes, faults: list[str]) -> VariableInfo:
    """`columns` are all that hold the variable: the baseline file's, and that of a file of measurements."""
    variable = study.variables[name]
    label = variable.label or next((column.label for column in columns if column.label), name)
    if variable.cut:
        labels = variable.levels.values() if variable.levels else _cut_labels(variable.cut, variable.unit)
        groups = dict(zip(_cut_codes(variable.cut), labels, strict=True))
        return VariableInfo(name, label, "ordinal", groups, variable.unit, cut=variable.cut)
    if variable.type == "continuous":
        shape = variable.model_dump(include={"unit", "per", "degree", "spline"})
        return VariableInfo(name, label, "continuous", log=variable.transform == "log", **shape)
    if variable.levels:
        # Levels that name the labels must not take the labels of the codes that they resemble.
        columns = [as_named(column, Codes(variable.levels), []) for column in columns]
    value_labels = {code: text for column in columns for code, text in column.value_labels.items()}
    declared = variable.levels or {code: code for code in _found_levels(study, name, columns, missing, faults)}
    file_labels = {loose(code): text for code, text in value_labels.items()}
    levels = {code: text if text != code else file_labels.get(loose(code), code) for code, text in declared.items()}
    found = {code: text for code in levels if loose(text := file_labels.get(loose(code), code)) != loose(code)}
    return VariableInfo(name, label, variable.type, _told_apart(levels), file_labels=found)


def read_values(reading: Reading, column: Column, info: VariableInfo, study: Study) -> Floats:
    variable, faults = study.variables[info.name], reading.faults
    missing = reading.missing(*variable.missing)
    if info.is_factor and not info.cut:
        levels = info.levels | {code: code for code in info.empty_levels}
        column = as_levels(column, levels, info.file_labels, missing, faults)
        positions = column.positions(Codes(levels))
        faults += column.fault(
            column.unexplained(positions, missing),
            f"this is not a level of {quoted(info.name)}, which has {listing(info.levels)}. "
            "Correct it, add it to `levels`, list it under `missing`, or leave its rows out with `keep`.",
        )
        faults += column.fault(
            positions >= len(info.levels),
            "the model was built without any row at this level, so it predicts nothing there. Leave these rows out.",
        )
        return np.where(positions < 0, np.nan, positions)
    values = read_numbers(column, missing, faults)
    if info.log:
        problem = "`transform: log` needs values above zero. Correct it, list it under `missing`, or drop the log."
        faults += column.fault(values <= 0, problem)
    return _grouped(values, info.cut) if info.cut else values


def pattern_value(info: VariableInfo, typed: str) -> float:
    """A value as a study types it, as the cohort holds it: a level's position, a group of `cut`, or the number."""
    position, number = Codes(info.levels).position(typed), as_number(typed)
    by_label = next((i for i, label in enumerate(info.levels.values()) if loose(label) == loose(typed)), None)
    if position is None:
        position = by_label
    elif by_label not in (None, position) and info.file_labels:
        raise InputError(
            f"patterns: {quoted(typed)} is the code of one level of {info.name} and the label of another. "
            f"Declare its levels by their labels, as [{', '.join(info.levels.values())}]."
        )
    if info.cut and number is not None:
        return float(_grouped(np.array([number]), info.cut)[0])
    if info.is_factor and position is not None:
        return float(position)
    if not info.is_factor and number is not None:
        return number
    raise InputError(
        f"patterns: {quoted(typed)} is not among the analysed levels of {info.name}: {listing(info.levels)}."
    )


def _cut_codes(cut: Sequence[float]) -> list[str]:
    inner = [f"[{low:.12g},{high:.12g})" for low, high in itertools.pairwise(cut)]
    return [f"<{cut[0]:.12g}", *inner, f">={cut[-1]:.12g}"]


def _cut_labels(cut: Sequence[float], unit: str | None) -> list[str]:
    bounds = [f"{bound:.12g} {unit or ''}".rstrip() for bound in cut]
    inner = [f"{low:.12g} to under {high}" for low, high in zip(cut, bounds[1:], strict=False)]
    return [f"Under {bounds[0]}", *inner, f"{bounds[-1]} or more"]


def _grouped(values: Floats, cut: Sequence[float]) -> Floats:
    return np.where(np.isnan(values), np.nan, np.searchsorted(cut, values, side="right"))


def sorted_codes(texts: Iterable[str]) -> list[str]:
    """One spelling of each code: numbers in their order, then words in theirs."""
    keys = {loose(text): text for text in sorted(texts, key=lambda text: (len(text), text), reverse=True)}
    numbers = sorted(key for key in keys if isinstance(key, float))
    words = sorted(key for key in keys if isinstance(key, str))
    return [f"{number:.15g}" for number in numbers] + [keys[word] for word in words]


def looks_like_identifier(levels: int, rows: int) -> bool:
    return levels > limits.LEVELS or (levels > 5 and 3 * levels > rows)


def _found_levels(study: Study, name: str, columns: Sequence[Column], missing: Codes, faults: list[str]) -> list[str]:
    column, most = columns[0], study.most_levels(name)
    # Counted before the texts are looked at, so that a million identifiers are refused at once.
    count = max(len(each.distinct[0]) for each in columns)
    texts = {text for each in columns for text in _known_texts(each, missing, faults)} if count <= 2 * most else set()
    levels = sorted_codes(texts)
    if count > 2 * most or len(levels) > most:
        raise InputError(
            *faults,
            f"{column.origin.file}: {quoted(name)} has {len(levels) or count:,} values, and the limit is {most:,} "
            f"levels. {NOT_A_FACTOR}.",
        )
    faults += [fault for each in columns for fault in each.failed_formulas(missing)]
    respelt = {text for text in texts.difference(levels) if as_number(text) is None}
    faults += column.fault(
        column.spread([text in respelt for text in column.texts], bool),
        "another value differs from it only in letter case or spaces. Declare `levels`, to say if they are one.",
    )
    order = {loose(code): position for position, code in enumerate(column.value_labels)}
    return sorted(levels, key=lambda code: order[loose(code)]) if set(map(loose, levels)) <= set(order) else levels


def _known_texts(column: Column, missing: Codes, faults: list[str]) -> list[str]:
    absent = as_named(column, missing, faults).positions(missing) >= 0
    return column.take(np.flatnonzero(~absent)).texts if absent.any() else column.texts


def _told_apart(levels: dict[str, str]) -> dict[str, str]:
    """A file may give two codes one label."""
    if len(set(levels.values())) == len(levels):
        return levels
    labels = list(levels.values())
    return {code: label if labels.count(label) == 1 else f"{label} ({code})" for code, label in levels.items()}
