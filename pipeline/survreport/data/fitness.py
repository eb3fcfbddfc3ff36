"""Whether the analysed rows can bear the study, and their levels as the models need them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from survreport.data.assembly import Reading
from survreport.data.cohort import Cohort
from survreport.data.reasons import unknown_reasons
from survreport.data.variables import NOT_A_FACTOR, pattern_value
from survreport.data.withholding import identifying
from survreport.errors import InputError
from survreport.results.description import DataNote, VariableInfo
from survreport.study import Study, limits
from survreport.study.codes import listing, quoted
from survreport.study.combinations import needs_one_row_each
from survreport.study.models import STEPWISE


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
            empty = tuple(code for code in study.variables[name].declared_levels if code not in levels)
            variables[name] = replace(info, levels=levels, empty_levels=empty)
            reading.notes += [DataNote("empty_level", 0, name, info.levels[code]) for code in empty]
    return replace(cohort, values=values, variables=variables)


def check_fitness(cohort: Cohort, study: Study, file: str) -> None:
    if faults := [*_too_little(cohort, study), *_too_much(cohort, study), *_against_the_plan(cohort, study)]:
        raise InputError(*(f"{file}: {fault}" for fault in faults))
    for pattern in study.patterns.values():
        for name, typed in pattern.items():
            pattern_value(cohort.variables[name], typed)


def events_compared(cohort: Cohort, study: Study) -> int:
    """Those of the rows that a trial's primary model can use."""
    return int(np.count_nonzero(cohort.event & cohort.known(study.strata)))


def _against_the_plan(cohort: Cohort, study: Study) -> Iterator[str]:
    if unknown := unknown_reasons(cohort, study):
        found = (
            f"The reasons are {listing(cohort.censoring_reasons)}" if cohort.censoring_reasons else "The data give none"
        )
        yield (
            f"`tipping_point` names {listing(unknown)}, for which nobody was censored. {found}. Correct it, or give "
            "`outcome.censoring_reason`; list a reason that is yet to occur under `outcome.labels`."
        )
    events, earlier = events_compared(cohort, study), study.monitoring.earlier if study.monitoring else ()
    if earlier and earlier[-1] > events:
        yield (
            f"there are {events:,} events, but `monitoring.earlier` has a look at {earlier[-1]:,}. "
            "Correct it, or check the data; looks that are still to come go under `monitoring.at`."
        )


def _too_little(cohort: Cohort, study: Study) -> Iterator[str]:
    empty = [name for name in (*study.modelled, *study.strata) if np.isnan(cohort.values[name]).all()]
    for name in empty:
        yield f"{quoted(name)} is missing in every analysed row. Check its column, or take it out."
    if not (empty or study.imputation or cohort.known(study.in_final_model).any()):
        yield "no row has a value for every variable of the model. Take out those with most gaps."
    if study.focus:
        values, info = cohort.values[study.focus], cohort.variables[study.focus]
        if np.ptp(values) == 0:
            yield f"every analysed row has the same {quoted(study.focus)}, so there is nothing to compare."
        elif info.cut and len(np.unique(values)) <= len(info.cut):
            yield f"`cut` leaves a group of {quoted(study.focus)} without rows. Remove a value, or move it."
    if (centre := study.validation.leave_out) and len(cohort.variables[centre].levels) < 2:
        yield f"all rows have the same {quoted(centre)}, and `validation.leave_out` needs several. Name another column."
    for key, groups in (("cluster", cohort.cluster), ("frailty", cohort.frailty)):
        if groups is not None and groups.max() == 0:
            yield f"all rows are in one group, and `{key}` needs several. Name another column."


def _too_much(cohort: Cohort, study: Study) -> Iterator[str]:
    # Strata can go by numbers, unless a prediction has to look one up.
    looks_up = study.patterns or study.type == "prediction"
    for name in identifying(cohort, study):
        if name not in study.strata or name in study.modelled or looks_up:
            yield (
                f"{quoted(name)} has {len(cohort.variables[name].levels):,} values among {cohort.subjects:,} subjects, "
                f"and a report would show each. {NOT_A_FACTOR}; otherwise declare its `levels`."
            )
    if cohort.subjects < len(cohort):
        yield from (f"subjects have several rows, but {reason}" for reason in needs_one_row_each(study))
    size, most = _model_size(cohort, study), most_parameters(study)
    if size > most:
        remedy = f"Merge some levels{or_a_penalty(study)}"
        yield f"the model has {size:,} coefficients, and the limit is {most:,}. {remedy}."
    elif study.candidates and study.selection_method in STEPWISE:
        events = np.count_nonzero(cohort.event & cohort.known(study.in_final_model))
        # Before the first event nothing is selected.
        if 0 < events < size:
            yield (
                f"the candidates have {size:,} parameters for {events:,} events, so stepwise selection would keep "
                f"noise. List fewer{or_a_penalty(study)}."
            )


def most_parameters(study: Study) -> int:
    return limits.CANDIDATES if study.penalised or study.published else limits.PARAMETERS


def or_a_penalty(study: Study) -> str:
    """The end of a remedy, where a penalty would be one too."""
    return ", or use `selection: {method: lasso}` (docs/prediction.md)" * bool(study.candidates and not study.penalised)


def _model_size(cohort: Cohort, study: Study) -> int:
    widths = {name: _width(cohort.variables[name]) for name in study.modelled}
    pairs = [term.split(":") for term in study.interactions]
    pairs += [[study.focus, name] for name in (*(study.modifiers or ()), *study.subgroups) if study.focus]
    return sum(widths.values()) + sum(widths[first] * widths[second] for first, second in pairs)


def _width(info: VariableInfo) -> int:
    if info.is_factor:
        return len(info.levels) - 1
    return info.spline - 1 if info.spline else info.degree or 1
