"""The sentences of the methods that say how the main model was chosen and fitted."""

from collections.abc import Iterator

from survreport.render.document import Text
from survreport.render.facts import Facts
from survreport.render.numbers import plain

Sentences = Iterator[Text]


def model_methods(facts: Facts) -> Sentences:
    say, study = facts.wording("model_methods"), facts.study
    if not facts.fitted:
        yield say("no_model")
        return
    yield say("regression", study.settings.ties, study.strata, facts.design.clustered, by_subject=not study.cluster)
    yield from (_trial if facts.trial else _exposure if facts.focus else _selection)(facts)
    if stability := facts.get("stability"):
        yield say("stability", stability)
    if facts.selects:
        yield say("after_selection")
    yield from _codings(facts)
    if facts.get("missing")["missing"]:
        yield say("missing_values")
    if any(each.has("hr") for each in facts.find("firth")):
        yield say("firth")


def _trial(facts: Facts) -> Sentences:
    say, adjusted = facts.wording("model_methods"), facts.models.get("adjusted")
    yield say("primary_model", covariates=adjusted.terms[1:] if adjusted else ())
    if facts.study.subgroups:
        yield say("subgroups", facts.study.subgroups)


def _exposure(facts: Facts) -> Sentences:
    say, study = facts.wording("model_methods"), facts.study
    if study.others:
        yield say("confounders", study.others)
        yield say("change_in_estimate", study.others, facts.get("confounding", "one_at_a_time", study.others[0]))
        if study.forced:
            yield say("forced", study.forced)
        if facts.decisions("modifier"):
            yield say("modifiers", study.modifiers)
    if facts.find("standardised") and (len(facts.terms) > 1 or not facts.groups):
        yield say("standardised")
    yield say("e_value")


def _selection(facts: Facts) -> Sentences:
    say, study = facts.wording("model_methods"), facts.study
    if facts.selects:
        yield say("selection", study.others, say(study.selection_method), study.selection.alpha, study.forced)
    else:
        yield say("no_selection", facts.terms)


def _codings(facts: Facts) -> Sentences:
    say = facts.wording("model_methods")
    variables = [variable for name, variable in facts.description.variables.items() if name in facts.study.modelled]
    if logged := [variable.name for variable in variables if variable.log]:
        yield say("logged", logged)
    for variable in variables:
        if variable.spline:
            yield say("spline", variable)
        elif variable.degree:
            yield say("polynomial", variable)
        elif variable.cut:
            yield say("cut", variable, list(map(plain, variable.cut)))
