"""A declared variable, completed from the data, and its cells as numbers."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.data.assembly import Reading
from survreport.data.labels import as_levels, as_named
from survreport.data.misreadings.codes import na_as_a_code
from survreport.data.numbers import outside_valid, read_numbers
from survreport.data.shaping.grouping import cut_levels, group_of, keeps_measurement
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
    made = VariableInfo(name, label, variable.type, formula=variable.formula, valid=variable.valid, cap=variable.cap)
    if variable.cut and not keeps_measurement(study, name):
        return replace(made, type="ordinal", levels=cut_levels(variable), unit=variable.unit, cut=variable.cut)
    if variable.type == "continuous":
        return replace(
            made,
            unit=variable.unit,
            per=variable.per,
            degree=variable.degree,
            knots=variable.knots,
            log=variable.transform == "log",
            spline=len(variable.knots) or variable.spline,
            reference=None if variable.intervals else as_number(variable.reference or ""),
        )
    faults += [fault for column in columns for fault in na_as_a_code(column, variable, study.data.missing)]
    if variable.groups:
        members = [code for codes in variable.groups.values() for code in codes]
        named = [as_named(column, Codes(members), []) for column in columns]
        by_code = {loose(code): text for column in named for code, text in column.value_labels.items()}
        labelled = {code: text for code in members if loose(text := by_code.get(loose(code), code)) != loose(code)}
        groups = dict(variable.groups)
        return replace(made, levels={group: group for group in groups}, groups=groups, file_labels=labelled)
    if variable.levels:
        # Levels that name the labels must not take the labels of the codes that they resemble.
        columns = [as_named(column, Codes(variable.levels), []) for column in columns]
    value_labels = {code: text for column in columns for code, text in column.value_labels.items()}
    declared = variable.levels or {code: code for code in _found_levels(study, name, columns, missing, faults)}
    file_labels = {loose(code): text for code, text in value_labels.items()}
    levels = {code: text if text != code else file_labels.get(loose(code), code) for code, text in declared.items()}
    found = {code: text for code in levels if loose(text := file_labels.get(loose(code), code)) != loose(code)}
    return replace(made, levels=_told_apart(levels), file_labels=found)


def read_values(reading: Reading, column: Column, info: VariableInfo, study: Study) -> Floats:
    variable, faults = study.variables[info.name], reading.faults
    missing = reading.missing_in(variable)
    if info.is_factor and not info.cut:
        positions = (_group_positions if info.groups else _level_positions)(column, info, missing, faults)
        faults += column.fault(
            positions >= len(info.levels),
            "the model was built without any row at this level, so it predicts nothing there. Leave these rows out.",
        )
        return np.where(positions < 0, np.nan, positions)
    values = read_numbers(column, missing, faults)
    faults += outside_valid(column, values, info.valid)
    if info.cap:
        reading.note("values_capped", np.count_nonzero((values < info.cap[0]) | (values > info.cap[1])), info.name)
        np.clip(values, info.cap[0], info.cap[1], out=values)
    if info.log:
        problem = "`transform: log` needs values above zero. Correct it, list it under `missing`, or drop the log."
        faults += column.fault(values <= 0, problem)
    return group_of(info, values) if info.cut else values


def _level_positions(column: Column, info: VariableInfo, missing: Codes, faults: list[str]) -> Ints:
    levels = info.levels | {code: code for code in info.empty_levels}
    column = as_levels(column, levels, info.file_labels, missing, faults)
    positions = column.positions(Codes(levels))
    faults += column.fault(
        column.unexplained(positions, missing),
        f"this is not a level of {quoted(info.name)}, which has {listing(info.levels)}. "
        "Correct it, add it to `levels`, list it under `missing`, or leave its rows out with `keep`.",
    )
    return positions


def _group_positions(column: Column, info: VariableInfo, missing: Codes, faults: list[str]) -> Ints:
    members = _members(info)
    levels = {code: info.file_labels.get(code, code) for code in members}
    column = as_levels(column, levels, info.file_labels, missing, faults)
    positions = column.positions(Codes(members))
    faults += column.fault(
        column.unexplained(positions, missing),
        f"this is in no group of {quoted(info.name)}, whose codes are {listing(members)}. "
        "Correct it, add it to `groups`, list it under `missing`, or leave its rows out with `keep`.",
    )
    return np.array([*members.values(), -1])[positions]


def _members(info: VariableInfo) -> dict[str, int]:
    """The position of each code's group. A group's name stands for it too, unless that could be another code."""
    position = {group: at for at, group in enumerate((*info.levels, *info.empty_levels))}
    members = {code: position[group] for group, codes in info.groups.items() for code in codes}
    taken = set(map(loose, (*members, *info.file_labels.values())))
    return members | {
        group: at for group, at in position.items() if loose(group) not in taken and as_number(group) is None
    }


def pattern_value(info: VariableInfo, typed: str) -> float:
    """A value as a study types it, as the cohort holds it: a level's position, a group of `cut`, or the number."""
    position, number = Codes(info.levels).position(typed), as_number(typed)
    if position is None:
        holders = (at for at, group in enumerate(info.levels) if typed in Codes(info.groups.get(group, ())))
        position = next(holders, None)
    if number is not None and info.cap:
        number = min(max(number, info.cap[0]), info.cap[1])
    by_label = next((i for i, label in enumerate(info.levels.values()) if loose(label) == loose(typed)), None)
    if position is None:
        position = by_label
    elif by_label not in (None, position) and info.file_labels:
        raise InputError(
            f"patterns: {quoted(typed)} is the code of one level of {info.name} and the label of another. "
            f"Declare its levels by their labels, as [{', '.join(info.levels.values())}]."
        )
    if info.cut and number is not None:
        return float(group_of(info, np.array([number]))[0])
    if info.is_factor and position is not None:
        return float(position)
    if not info.is_factor and number is not None:
        return number
    raise InputError(
        f"patterns: {quoted(typed)} is not among the analysed levels of {info.name}: {listing(info.levels)}."
    )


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
