"""Whether the analysed rows can bear the study, and their levels as the models need them."""

from dataclasses import replace

import numpy as np

from survreport.data.assembly import Reading
from survreport.data.cohort import Cohort
from survreport.data.variables import is_identifier, pattern_value
from survreport.errors import InputError
from survreport.results.description import DataNote, VariableInfo
from survreport.study import Study, limits
from survreport.study.codes import quoted
from survreport.study.combinations import needs_one_row_each


def without_empty_levels(reading: Reading, cohort: Cohort, study: Study) -> Cohort:
    """As in R, a level that no analysed row has is no part of its factor."""
    values, variables = dict(cohort.values), dict(cohort.variables)
    for name, info in cohort.variables.items():
        if not info.is_factor or info.cut:
            continue
        slots = np.fmin(values[name], len(info.levels)).astype(np.intp)
        present = np.bincount(slots, minlength=len(info.levels) + 1)[:-1] > 0
        if not present.all():
            values[name] = np.append(np.cumsum(present) - 1, np.nan)[slots]
            levels = {code: label for (code, label), kept in zip(info.levels.items(), present, strict=True) if kept}
            variables[name] = replace(info, levels=levels)
            if study.variables[name].levels:
                empty = [label for code, label in info.levels.items() if code not in levels]
                reading.notes += [DataNote("empty_level", 0, name, label) for label in empty]
    return replace(cohort, values=values, variables=variables)


def without_identifiers(cohort: Cohort, study: Study) -> Cohort:
    """Strata such as matched sets get numbers in place of their identifiers."""
    variables = dict(cohort.variables)
    for name in study.strata:
        info = variables[name]
        is_found = not (study.variables[name].levels or info.cut)
        if is_found and is_identifier(study, name, len(info.levels), cohort.subjects):
            numbered = {f"#{n}": f"Stratum {n}" for n in range(1, len(info.levels) + 1)}
            variables[name] = replace(info, levels=numbered)
    return replace(cohort, variables=variables)


def check_fitness(cohort: Cohort, study: Study, file: str) -> None:
    faults = []
    used = (*study.modelled, *study.strata)
    for name in used:
        if np.isnan(cohort.values[name]).all():
            faults.append(f"{quoted(name)} is missing in every analysed row. Check its column, or take it out.")
    compared = (*filter(None, [study.focus]), *study.strata, *(() if study.treatment else study.others))
    if not faults and not cohort.known(compared).any():
        faults.append("no row has a value for every variable of the model. Take out those with most gaps.")
    if study.focus and not faults and np.ptp(cohort.values[study.focus]) == 0:
        faults.append(f"every analysed row has the same {quoted(study.focus)}, so there is nothing to compare.")
    if cohort.subjects < len(cohort):
        faults += [f"subjects have several rows, but {reason}" for reason in needs_one_row_each(study)]
    for key, groups in (("cluster", cohort.cluster), ("frailty", cohort.frailty)):
        if groups is not None and groups.max() == 0:
            faults.append(f"all rows are in one group, and `{key}` needs several. Name another column.")
    if (size := _model_size(cohort, study)) > limits.PARAMETERS:
        faults.append(f"the model has {size:,} coefficients, and the limit is {limits.PARAMETERS}. Merge some levels.")
    if faults:
        raise InputError(*(f"{file}: {fault}" for fault in faults))
    for pattern in study.patterns.values():
        for name, typed in pattern.items():
            pattern_value(cohort.variables[name], typed)


def _model_size(cohort: Cohort, study: Study) -> int:
    widths = {name: _width(cohort.variables[name]) for name in study.modelled}
    pairs = [term.split(":") for term in study.interactions]
    pairs += [[study.focus, name] for name in (*(study.modifiers or ()), *study.subgroups) if study.focus]
    return sum(widths.values()) + sum(widths[first] * widths[second] for first, second in pairs)


def _width(info: VariableInfo) -> int:
    if info.is_factor:
        return len(info.levels) - 1
    return info.spline - 1 if info.spline else info.degree or 1
