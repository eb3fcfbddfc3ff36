"""A model from elsewhere, as a saved model; and the study's rows in that model's coding."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
from pydantic import ValidationError

from survreport.arrays import Floats
from survreport.data.cohort import Cohort
from survreport.data.inputs import Input
from survreport.data.shaping.grouping import group_of
from survreport.errors import InputError
from survreport.results.description import VariableInfo
from survreport.results.saved_model import Baseline, Coefficient, Predictor, SavedModel, column_names
from survreport.study import Study
from survreport.study.codes import Codes, listing, loose, quoted
from survreport.study.families import COX, FAMILIES, FINE_GRAY
from survreport.study.prediction import Published
from survreport.study.terms import Term, parse_term, parts_of, spelt, variables_of
from survreport.study.units import converted, in_words


def with_published(study: Study, cohort: Cohort, inputs: Mapping[str, Input]) -> tuple[Study, Cohort]:
    """The study with the model's variables and times, and the cohort with the model itself."""
    assert study.published
    if study.published.path:
        source = inputs["published"].name
        model = _adapted(_read(inputs["published"]), study, cohort, source)
    else:
        source, model = "published", _written_out(study.published, study, cohort)
    model = _at_times(model, study, source)
    variables = {name: predictor.variable for name, predictor in model.predictors.items()}
    values = {name: _recoded(cohort, info, source) for name, info in variables.items()}
    candidates = tuple(dict.fromkeys((*variables_of(model.model_terms), *study.candidates)))
    notes = tuple(
        note for note in cohort.notes if note.kind not in ("no_role", "empty_level") or note.about not in values
    )
    return (
        study.model_copy(update={"candidates": candidates, "strata": model.strata, "times": model.times}),
        replace(
            cohort, values=cohort.values | values, variables=cohort.variables | variables, notes=notes, published=model
        ),
    )


def _written_out(published: Published, study: Study, cohort: Cohort) -> SavedModel:
    given = {parse_term(term): weights for term, weights in published.coefficients.items()}
    predictors = {name: _predictor(study, cohort.variables[name], given.get(name, {})) for name in variables_of(given)}
    times = sorted(published.baseline)
    return SavedModel(
        outcome=cohort.causes[0],
        family=(FINE_GRAY if cohort.has_competing else COX).name,
        link="hazard",
        time_unit=study.outcome.unit,
        times=tuple(times),
        predictors=predictors,
        terms=tuple(published.coefficients),
        intercept=-published.centre,
        coefficients=tuple(each for term, weights in given.items() for each in _weights(predictors, term, weights)),
        strata=(),
        baselines=(Baseline(levels=(), values=tuple(-math.log(published.baseline[time]) for time in times)),),
    )


def _predictor(study: Study, info: VariableInfo, weights: Mapping[str, float]) -> Predictor:
    """The model has every declared level, whether or not these rows do. Its reference is the one without a weight."""
    if not info.is_factor:
        return Predictor(variable=info, knots=tuple((math.log(at) if info.log else at) / info.per for at in info.knots))
    labels = study.variables[info.name].levels or {}
    levels = info.levels | {code: labels.get(code, code) for code in info.empty_levels}
    info = replace(info, levels=levels, empty_levels=(), order=info.order and (*info.order, *info.empty_levels))
    positions = {_position(info, typed): weight for typed, weight in weights.items()}
    unweighted = [at for at in range(len(levels)) if at not in positions]
    zero = [at for at in range(len(levels)) if positions.get(at) == 0]
    return Predictor(variable=info, reference=(unweighted or zero or [0])[0])


def _position(info: VariableInfo, typed: str) -> int | None:
    """A level is named by its code, or else by its label."""
    by_code = Codes(info.levels).position(typed)
    return Codes(info.levels.values()).position(typed) if by_code is None else by_code


def _weights(predictors: dict[str, Predictor], term: Term, weights: Mapping[str, float]) -> Iterator[Coefficient]:
    def name_of(variable: str, typed: str) -> str:
        info = predictors[variable].variable
        return typed if (position := _position(info, typed)) is None else list(info.levels)[position]

    columns = {":".join(filter(None, parts_of(level))): level for level in column_names(predictors, term)}
    named = [name for name in parts_of(term) if column_names(predictors, name) != ("",)]
    found = {}
    for typed, weight in weights.items():
        sides = typed.split(":", len(named) - 1)
        name = ":".join(map(name_of, named, sides)) if named and typed else typed
        # One number is enough for a factor of two levels.
        found[next(iter(columns)) if not typed and len(columns) == 1 else name] = weight
    extra = [name for name, weight in found.items() if name not in columns and weight]
    if extra or len(found) < len(weights) or any(name not in found for name in columns):
        wanted = "one number" if list(columns) == [""] else f"a number for each of {listing(columns)}, and no other"
        raise InputError(f"published.coefficients: {quoted(spelt(term))} takes {wanted}. Correct it.")
    for name, level in columns.items():
        yield Coefficient(term=spelt(term), level=spelt(level), value=found[name])


def _read(file: Input) -> SavedModel:
    try:
        model = SavedModel.model_validate_json(file.content)
    except ValidationError:
        model = None
    if model is None or not _is_whole(model):
        raise InputError(f"{file.name}: this is not a model.json as a run saves it. Name one under `published`.")
    return model


def _is_whole(model: SavedModel) -> bool:
    """Whether its parts fit each other, as they might not after an edit by hand."""
    predictors, times = model.predictors, len(model.times)
    if predictors.keys() != {*variables_of(model.model_terms), *model.strata}:
        return False
    columns = [(spelt(term), spelt(level)) for term in model.model_terms for level in column_names(predictors, term)]
    strata = [predictors[name].variable.levels for name in model.strata]
    shapes = {
        (len(table), len(row)) for cause in model.causes for table in (cause.jumps, cause.squares) for row in table
    }
    numbers = [model.intercept, *model.times, *(each.value for each in model.coefficients)]
    return all(
        (
            [(each.term, each.level) for each in model.coefficients] == columns,
            all(name == each.variable.name for name, each in predictors.items()),
            all(map(math.isfinite, numbers)) and list(model.times) == sorted(set(model.times)),
            model.baselines and (model.link in ("hazard", "causes") or model.family in FAMILIES),
            all(len(each.values) == times and len(each.levels) == len(strata) for each in model.baselines),
            all(value is None or 0 <= value < math.inf for each in model.baselines for value in each.values),
            all(code in levels for each in model.baselines for code, levels in zip(each.levels, strata, strict=False)),
            model.link != "causes"
            or (
                len(model.intervals) == times
                and shapes == {(len(model.baselines), max(model.intervals))}
                and all(len(cause.coefficients) == len(columns) for cause in model.causes)
            ),
        )
    )


def _adapted(model: SavedModel, study: Study, cohort: Cohort, source: str) -> SavedModel:
    """The model keeps its coding, and takes from the study its unit of time and how each variable is read."""
    if absent := [name for name in model.predictors if name not in cohort.variables]:
        raise InputError(f"{source}: the model uses {listing(absent)}. Declare each under `variables`, by that name.")
    if study.strata and study.strata != model.strata:
        raise InputError(f"{source}: the model brings its own strata. Remove `strata`, or use `validation.by`.")
    if model.causes:
        _check_causes(model, cohort, source)
    predictors = {}
    for name, predictor in model.predictors.items():
        own, info = cohort.variables[name], predictor.variable
        groups = own.groups if own.is_factor else {}
        if not groups and not set(map(loose, own.levels)) <= set(map(loose, info.levels)):
            groups = info.groups
        info = replace(info, formula=own.formula, groups=groups, file_labels=own.file_labels)
        predictors[name] = predictor.model_copy(update={"variable": info})
    times = tuple(converted(time, model.time_unit, study.outcome.unit) for time in model.times)
    return model.model_copy(
        update={"format": 2, "predictors": predictors, "times": times, "time_unit": study.outcome.unit}
    )


def _check_causes(model: SavedModel, cohort: Cohort, source: str) -> None:
    names = [cause.outcome for cause in model.causes]
    theirs, ours = list(map(loose, names)), list(map(loose, cohort.causes))
    if len(theirs) != len(ours) or any(name in ours and ours.index(name) != at for at, name in enumerate(theirs)):
        raise InputError(
            f"{source}: the model's risks allow for the competing events {listing(names[1:])}. "
            "List the same under `outcome.competing`, in that order."
        )


def _at_times(model: SavedModel, study: Study, source: str) -> SavedModel:
    """At the study's report times, which are by default all at which the model gives a risk."""
    known = [at for at in range(len(model.times)) if any(each.values[at] is not None for each in model.baselines)]
    wanted = sorted(set(study.times)) or [model.times[at] for at in known]
    # Five years may be written as 1,826 days, or come to 1,826.25.
    kept = [next((at for at in known if math.isclose(model.times[at], time, rel_tol=1e-3)), -1) for time in wanted]
    if -1 in kept or not kept:
        offered = ", ".join(in_words(model.times[at], model.time_unit) for at in known) or "no time"
        raise InputError(
            f"{source}: the model gives risks only at {offered}. Choose `times` among those, or remove it."
        )
    baselines = (each.model_copy(update={"values": tuple(each.values[at] for at in kept)}) for each in model.baselines)
    intervals = tuple(model.intervals[at] for at in kept) if model.causes else ()
    causes = (
        cause.model_copy(
            update={part: tuple(row[: max(intervals)] for row in getattr(cause, part)) for part in ("jumps", "squares")}
        )
        for cause in model.causes
    )
    changes = {"times": tuple(wanted), "baselines": tuple(baselines), "intervals": intervals, "causes": tuple(causes)}
    return model.model_copy(update=changes)


def _recoded(cohort: Cohort, info: VariableInfo, source: str) -> Floats:
    own, values, name = cohort.variables[info.name], cohort.values[info.name], quoted(info.name)
    if own.is_factor and info.is_factor and own.cut == info.cut:
        return _in_levels_of(info, own, values, source)
    if own.is_factor or (info.is_factor and not info.cut):
        kind = "categorical" if info.is_factor and not info.cut else "continuous, without `cut`"
        raise InputError(f"{source}: {name} is not of the model's kind. Declare it as {kind}.")
    if own.unit and info.unit and loose(own.unit) != loose(info.unit):
        raise InputError(
            f"{source}: the model has {name} in {info.unit}, and the study in {own.unit}. "
            "Convert it with `formula`, and give it the model's `unit`."
        )
    values = np.clip(values, info.cap[0], info.cap[1]) if info.cap else values
    if info.log and (values <= 0).any():
        raise InputError(f"{source}: the model takes the logarithm of {name}. Leave out its zeros with `keep`.")
    return np.where(np.isnan(values), np.nan, group_of(info, values)) if info.cut else values


def _in_levels_of(info: VariableInfo, own: VariableInfo, values: Floats, source: str) -> Floats:
    members = {code: at for at, group in enumerate(info.levels) for code in info.groups.get(group, ())}
    codes, labels, grouped = Codes(info.levels), Codes(info.levels.values()), Codes(members)
    positions = []
    for code, label in own.levels.items():
        position = codes.position(code)
        if position is None and (member := grouped.position(code)) is not None:
            position = list(members.values())[member]
        if position is None or (label != code and labels.position(label) not in (None, position)):
            known = listing(f"{each}: {text}" if each != text else each for each, text in info.levels.items())
            raise InputError(
                f"{source}: the level {quoted(code)} of {quoted(info.name)} is not as in the model, which has {known}. "
                "Give the model's codes with `groups`, or leave its rows out with `keep`."
            )
        positions.append(position)
    return np.array([*positions, np.nan])[np.fmin(values, len(positions)).astype(np.intp)]
