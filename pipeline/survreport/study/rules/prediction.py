"""Rules for how a model is chosen, validated and compared, and for one that comes from elsewhere."""

from collections.abc import Iterator

from survreport.study.codes import quoted, suggestion
from survreport.study.document import Fault, Place
from survreport.study.models import Study
from survreport.study.prediction import Published
from survreport.study.rules.unused import unused
from survreport.study.terms import parse_term, parts_of

_NOTHING_IS_FITTED = "a published model is validated as it is, on the study's own data"


def prediction_faults(study: Study) -> Iterator[Fault]:
    yield from _selection(study)
    yield from _groupings(study)
    for name, terms in study.compare.items():
        if not name.strip():
            yield ("compare",), "each model needs a name, as {Basic: [age, size]}."
        for term in terms:
            yield from _term(study, term, ("compare", name))
    if study.published:
        yield from _published(study, study.published)


def _selection(study: Study) -> Iterator[Fault]:
    selection, place = study.selection, ("selection",)
    if study.penalised:
        yield from unused(selection, place, ("alpha",), "a penalty takes the place of tests; glmnet's alpha is `mix`")
        yield from unused(study, (), ("shrink",), "a penalty shrinks the model already")
        if not set(study.others).difference(study.forced, study.interacting):
            yield ("candidates",), "every variable is forced or interacts, so none is penalised. List some others."
        if study.patterns and study.type != "prediction":
            yield ("patterns",), "a penalised model's risks need validation. Use `type: prediction`."
    else:
        yield from unused(selection, place, ("penalty",), "this is for `lasso`, `ridge` and `elastic-net`")
    if selection.method == "ridge" and selection.bootstrap:
        yield (*place, "bootstrap"), "ridge keeps every variable. Remove this, or change the method."
    if selection.method != "elastic-net":
        yield from unused(selection, place, ("mix",), "this is for `elastic-net`")


def _groupings(study: Study) -> Iterator[Fault]:
    validation = study.validation
    for name in validation.groupings:
        if name in study.variables and not study.variables[name].is_factor:
            place = ("validation", "by" if name in validation.by else "leave_out")
            yield place, f"{quoted(name)} is continuous, and this takes a factor. Declare another with `cut`."
        elif name not in study.variables and name in (*study.outcome.columns, study.id_column):
            yield ("validation",), f"the column {quoted(name)} makes no groups of subjects. Name another."
    if validation.leave_out in (*study.needed, *study.strata):
        problem = "a centre that is left out has no coefficient or baseline of its own. Take it out of the model."
        yield ("validation", "leave_out"), problem


def _term(study: Study, term: str, place: Place) -> Iterator[Fault]:
    names = parts_of(parse_term(term))
    if len(set(names)) < len(names):
        yield place, f'found {quoted(term)}; expected two different variables, as "age:sex".'
    for name in names:
        if name not in study.variables:
            yield place, f"{quoted(name)} is not declared.{suggestion(name, study.variables)} Add it to `variables`."
        elif name in study.strata:
            yield place, f"{quoted(name)} is under `strata`, so every model has it already. Remove it here."


def _published(study: Study, published: Published) -> Iterator[Fault]:
    place = ("published",)
    yield from unused(study, (), ("forced", "interactions", "compare", "shrink"), _NOTHING_IS_FITTED)
    yield from unused(study.validation, ("validation",), ("data", "outcome", "leave_out"), _NOTHING_IS_FITTED)
    if "bootstrap" in study.validation.model_fields_set and study.validation.bootstrap:
        yield ("validation", "bootstrap"), "a published model has no optimism in these data. Remove it."
    if study.selection_method != "full":
        yield ("selection",), f"{_NOTHING_IS_FITTED}. Remove it."
    if published.path:
        yield from unused(published, place, ("coefficients", "centre", "baseline"), "the file gives the whole model")
        return
    yield from unused(study, (), ("strata",), "the model has one baseline; `validation.by` validates it in groups")
    for key, example in (("coefficients", "{age: 0.02}"), ("baseline", "{5 years: 0.8}")):
        if not getattr(published, key):
            yield (*place, key), f"this is required. Add it, as {example}."
    survival = [published.baseline[time] for time in sorted(published.baseline)]
    if survival != sorted(survival, reverse=True):
        yield (*place, "baseline"), "it rises with time, but is the chance of not having had the event. Correct it."
    for term in published.coefficients:
        yield from _term(study, term, (*place, "coefficients", term))
        for name in filter(study.variables.__contains__, parts_of(parse_term(term))):
            yield from _fixed_coding(study, name)


def _fixed_coding(study: Study, name: str) -> Iterator[Fault]:
    """Nothing in a published model's columns may be learned from the rows that validate it."""
    variable, place = study.variables[name], ("variables", name)
    if variable.quantiles:
        yield (*place, "quantiles"), "these data's quantiles are not the published model's. Give its own as `cut`."
    if variable.spline and not variable.knots:
        yield (*place, "spline"), "these data's knots are not the published model's. Give its own as `knots`."
    if variable.type != "continuous" and not variable.declared_levels:
        yield (*place, "levels"), "a published model's factor needs all its levels, the reference too. List them."
