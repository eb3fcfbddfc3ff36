"""A continuous variable as groups, and the level with which a factor's others are compared."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from survreport.arrays import Floats
from survreport.data.cohort import Cohort
from survreport.errors import InputError
from survreport.results.description import VariableInfo
from survreport.study import Study
from survreport.study.codes import Codes, as_number, listing, loose, quoted
from survreport.study.models import Variable


def cut_levels(variable: Variable) -> dict[str, str]:
    cut = [f"{bound:.12g}" for bound in variable.cut]
    bounds = [f"{bound} {variable.unit or ''}".rstrip() for bound in cut]
    codes = [f"<{cut[0]}", *(f"[{low},{high})" for low, high in itertools.pairwise(cut)), f">={cut[-1]}"]
    inner = [f"{low} to under {high}" for low, high in zip(cut, bounds[1:], strict=False)]
    labels = variable.levels.values() if variable.levels else [f"Under {bounds[0]}", *inner, f"{bounds[-1]} or more"]
    return dict(zip(codes, labels, strict=True))


def quantile_levels(variable: Variable, cut: Sequence[float]) -> dict[str, str]:
    digits = next(n for n in range(3, 18) if len({f"{bound:.{n}g}" for bound in cut}) == len(cut))
    shown = [np.format_float_positional(bound, digits, unique=True, fractional=False, trim="-") for bound in cut]
    spans = [f"up to {shown[0]}", *(f"{low} to {high}" for low, high in itertools.pairwise(shown)), f"over {shown[-1]}"]
    unit = f" {variable.unit}" if variable.unit else ""
    labels = (
        variable.levels.values() if variable.levels else [f"Q{n} ({span}{unit})" for n, span in enumerate(spans, 1)]
    )
    return {f"Q{number}": label for number, label in enumerate(labels, 1)}


def interval_of(values: Floats, cut: Sequence[float], closed_on_the_right: bool = False) -> Floats:
    """For each value, how many bounds lie below it. Comparing is quicker than searching among so few."""
    passed = np.zeros(len(values), np.uint8)
    for bound in cut:
        passed += values > bound if closed_on_the_right else values >= bound
    return np.where(np.isnan(values), np.nan, passed)


def group_of(info: VariableInfo, values: Floats) -> Floats:
    """Each value's position among the levels of a variable that has been cut."""
    intervals = interval_of(values, info.cut, info.closed_on_the_right)
    return _recoded(intervals, info.rising) if info.order else intervals


def keeps_measurement(study: Study, name: str) -> bool:
    return bool(study.models and name == study.exposure and study.variables[name].intervals)


def with_quantile_groups(rows: Cohort, study: Study, file: str) -> Cohort:
    """Until the analysed rows are known, such a variable is continuous; and so is one that keeps its measurement."""
    values, variables = dict(rows.values), dict(rows.variables)
    ungrouped = {name: values[name] for name in study.variables if keeps_measurement(study, name)}
    for name, variable in study.variables.items():
        if variable.cut and name in ungrouped:
            values[name] = interval_of(values[name], variable.cut)
            variables[name] = replace(variables[name], type="ordinal", levels=cut_levels(variable), cut=variable.cut)
        if not variable.quantiles or not (known := values[name][rows.known([name])]).size:
            continue
        cut = tuple(np.quantile(known, np.arange(1, variable.quantiles) / variable.quantiles).tolist())
        values[name] = interval_of(values[name], cut, closed_on_the_right=True)
        sizes = np.bincount(np.fmin(values[name], variable.quantiles).astype(np.intp), minlength=variable.quantiles)
        if not sizes[: variable.quantiles].all():
            raise InputError(
                f"{file}: so many rows share a value of {quoted(name)} that one of its {variable.quantiles} "
                "`quantiles` groups would be empty. Ask for fewer, or choose the bounds with `cut`."
            )
        levels = quantile_levels(variable, cut)
        variables[name] = replace(variables[name], type="ordinal", levels=levels, cut=cut, closed_on_the_right=True)
    return replace(rows, values=values, variables=variables, ungrouped=ungrouped)


def with_references_first(rows: Cohort, study: Study, file: str) -> Cohort:
    """Every comparison is with a factor's first level, so `reference` moves one there. `order` keeps its place."""
    values, variables = dict(rows.values), dict(rows.variables)
    for name, info in rows.variables.items():
        typed = study.variables[name].reference
        if typed is None or not info.is_factor:
            continue
        position, codes = _position(info, typed), list(info.levels)
        if position is None or not (values[name] == position).any():
            raise InputError(
                f"{file}: no analysed row is at the `reference` of {quoted(name)}, {quoted(typed)}. "
                f"Choose another; the levels are {listing(info.levels)}."
            )
        if position:
            levels = {code: info.levels[code] for code in (codes[position], *codes)}
            variables[name] = replace(info, levels=levels, order=tuple(codes))
            values[name] = _recoded(values[name], variables[name].rising)
    return replace(rows, values=values, variables=variables)


def _position(info: VariableInfo, typed: str) -> int | None:
    if info.cut:
        return int(group_of(info, np.array([as_number(typed)]))[0])
    by_code, labels = Codes(info.levels).position(typed), list(map(loose, info.levels.values()))
    return labels.index(loose(typed)) if by_code is None and loose(typed) in labels else by_code


def _recoded(positions: Floats, new: Sequence[int]) -> Floats:
    return np.array([*new, np.nan])[np.fmin(positions, len(new)).astype(np.intp)]
