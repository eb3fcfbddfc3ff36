"""Which keys belong to which type of study, and which variables can hold which roles."""

from collections.abc import Iterator
from typing import Any

from survreport.study.codes import Codes, as_number, listing, loose, quoted, suggestion
from survreport.study.document import Fault
from survreport.study.models import Study, StudyType
from survreport.study.terms import in_order

_SELECTING: tuple[StudyType, ...] = ("association", "prediction")
_MODELLING: tuple[StudyType, ...] = ("rct", "exposure-effect", *_SELECTING)
_OF_MODELS = ("interactions", "strata", "frailty", "multistate", "imputation", "patterns", "model")
# Any other key applies to every type.
TYPES_OF_KEY: dict[str, tuple[StudyType, ...]] = {
    "treatment": ("rct",),
    "by": ("description",),
    "covariates": ("rct", "description"),
    "subgroups": ("rct", "exposure-effect"),
    "models": ("exposure-effect",),
    "hypothesis": ("rct",),
    "monitoring": ("rct",),
    "tipping_point": ("rct",),
    "extrapolation": ("rct",),
    "settings.stratify_subgroups": ("rct",),
    "exposure": ("exposure-effect",),
    "confounders": ("exposure-effect",),
    "modifiers": ("exposure-effect",),
    "mediators": ("exposure-effect",),
    "propensity": ("exposure-effect",),
    "candidates": _SELECTING,
    "forced": ("exposure-effect", *_SELECTING),
    "selection": ("exposure-effect", *_SELECTING),
    "selection.method": ("exposure-effect", *_SELECTING),
    "selection.alpha": _SELECTING,
    "testing": ("rct", "exposure-effect"),
    "selection.penalty": _SELECTING,
    "selection.mix": _SELECTING,
    **dict.fromkeys(("validation", "compare", "shrink", "published"), ("prediction",)),
    "settings.change_in_estimate": ("exposure-effect",),
    "settings.rmst_time": ("rct", "exposure-effect", "description"),
    **dict.fromkeys(_OF_MODELS, _MODELLING),
}
ROLE_LISTS = ("covariates", "subgroups", "confounders", "candidates", "forced", "modifiers", "mediators", "strata")
_ADJUSTING = ("confounders", "candidates", "forced", "modifiers", "interactions")


def role_faults(study: Study) -> Iterator[Fault]:
    """In stages, since each takes the ones before it as sound."""
    for check in (_keys, _names, _conflicts, _patterns):
        if faults := list(check(study)):
            yield from faults
            return


def _is_given(study: Study, key: str) -> bool:
    section: Any = study
    for step in key.split("."):
        if step not in section.model_fields_set:
            return False
        section = getattr(section, step)
    return True


def _keys(study: Study) -> Iterator[Fault]:
    for key, types in TYPES_OF_KEY.items():
        if study.type not in types and _is_given(study, key):
            problem = f"this is for {' or '.join(types)} studies, and `type` is {study.type}. Remove it or change type."
            yield tuple(key.split(".")), problem
    for key in ("treatment", "exposure"):
        if study.type in TYPES_OF_KEY[key] and not study.focus:
            yield (key,), f"this is required where `type` is {study.type}. Name one of the variables."
    if not (study.fits_models or study.by) and study.settings.rmst_time:
        yield ("settings", "rmst_time"), "restricted means compare groups. Give `by`, or remove this."
    if study.type in _SELECTING and not (study.others or study.published):
        yield ("candidates",), f"this is required where `type` is {study.type}. List some of the variables."
    if study.exposure and study.selection.method not in (None, "full"):
        yield ("selection", "method"), "an exposure's confounders have steps of their own. Remove this, or use `full`."
    if study.selection_method == "full":
        for key in ("alpha", "bootstrap"):
            if _is_given(study, f"selection.{key}") and getattr(study.selection, key):
                yield ("selection", key), "the method `full` selects nothing. Remove this, or change the method."


def _roles(study: Study) -> dict[str, tuple[str, ...]]:
    roles: dict[str, tuple[str, ...]] = {
        key: (name,) for key in ("treatment", "exposure", "by") if (name := getattr(study, key))
    }
    roles |= {key: getattr(study, key) or () for key in ROLE_LISTS}
    return roles | {
        "interactions": study.interacting,
        "models": study.in_declared_models,
        "imputation.auxiliary": study.auxiliary,
    }


def _names(study: Study) -> Iterator[Fault]:
    for key, names in _roles(study).items():
        for name in names:
            if name not in study.variables:
                yield (
                    tuple(key.split(".")),
                    f"{quoted(name)} is not declared.{suggestion(name, study.variables)} Add it to `variables`.",
                )
    pairs = [frozenset(term.split(":")) for term in study.interactions]
    for term, pair in zip(study.interactions, pairs, strict=True):
        if term.count(":") != 1 or len(pair) != 2 or pairs.count(pair) > 1:
            yield ("interactions",), f'found {quoted(term)}; expected two different variables, once, as "age:sex".'


def _conflicts(study: Study) -> Iterator[Fault]:
    roles = _roles(study)
    focus = "treatment" if study.treatment else "by" if study.by else "exposure"
    instead = "subgroups" if study.treatment else "modifiers"
    reasons = {(focus, key): "It is in every comparison already: remove it here." for key in roles if key != focus}
    reasons[focus, "strata"] = "A stratifying variable has no estimate: remove it here."
    reasons[focus, "interactions"] = f"List the other variable under `{instead}`."
    reasons |= {
        (key, "mediators"): "A mediator is not adjusted for: choose one role." for key in (*_ADJUSTING, "strata")
    }
    reasons |= {(key, "strata"): "A stratifying variable has no estimate: choose one role." for key in _ADJUSTING}
    reasons["strata", "models"] = "Every model is stratified by it already: remove it here."
    for (first, second), reason in reasons.items():
        for name in in_order(roles[second], roles.get(first, ())):
            yield tuple(second.split(".")), f"{quoted(name)} is also under `{first}`. {reason}"
    for key in ("treatment", "by", "subgroups", "strata"):
        for name in roles.get(key, ()):
            if not study.variables[name].is_factor:
                yield (
                    (key,),
                    f"{quoted(name)} is continuous, and this takes a factor. Give it `cut`, or change its type.",
                )
    if study.focus and study.fits_models:
        yield from _focus(study, study.focus)


def _focus(study: Study, name: str) -> Iterator[Fault]:
    variable = study.variables[name]
    if variable.type != "continuous" and len(variable.declared_levels) < 2:
        yield (
            ("variables", name, "levels"),
            "a treatment or exposure needs two or more, the reference first. List them.",
        )
    if not variable.is_factor and study.settings.rmst_time:
        yield ("settings", "rmst_time"), "restricted means compare groups. Give the exposure `cut`, or remove this."
    for other in dict.fromkeys((*study.others, *study.in_declared_models)):
        if other != name and study.column(other) == study.column(name):
            yield ("variables", other), f"this is the column of {quoted(name)}, which cannot adjust itself. Remove it."


def _patterns(study: Study) -> Iterator[Fault]:
    needed = study.in_final_model
    for title, pattern in study.patterns.items():
        if absent := [name for name in needed if name not in pattern]:
            yield ("patterns", title), f"there is no value for {listing(absent)}, which the model may need. Add it."
        for name, typed in pattern.items():
            if name not in needed:
                yield (
                    ("patterns", title, name),
                    f"the final model cannot have this.{suggestion(name, needed)} Remove it.",
                )
            elif expected := _expected(study, name, typed):
                yield ("patterns", title, name), f"found {quoted(typed)}; expected {expected}."


def _expected(study: Study, name: str, typed: str) -> str | None:
    variable, number = study.variables[name], as_number(typed)
    if variable.groups:
        named = Codes((*variable.groups, *(code for codes in variable.groups.values() for code in codes)))
        return None if typed in named else f"one of the groups {listing(variable.groups)}"
    if variable.type != "continuous":
        is_level = (
            not variable.levels
            or typed in Codes(variable.levels)
            or loose(typed) in map(loose, variable.levels.values())
        )
        return None if is_level else f"one of the levels {listing(variable.levels or ())}"
    if number is None:
        return "a number"
    if variable.valid and not variable.valid[0] <= number <= variable.valid[-1]:
        return "a number within `valid`"
    capped = max(number, variable.cap[0]) if variable.cap else number
    return "a number above zero, for its logarithm" if variable.transform and capped <= 0 else None
