"""The sentences of the methods that say how the main model was chosen and fitted."""

from collections.abc import Iterator

from survreport.render.document import Text
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.numbers import plain
from survreport.render.pieces.declared_test import log_rank_name, test_name
from survreport.render.pieces.dose_response import curve_record
from survreport.render.sections.monitoring import spending_plan
from survreport.render.words import words

Sentences = Iterator[Text]


def model_methods(facts: Facts) -> Sentences:
    say, study = facts.wording("model_methods"), facts.study
    if not study.fits_models:
        return
    if study.published:
        yield say("published", bool(facts.results.recalibrated), "slope" in facts.results.recalibrated)
        return
    if penalty := facts.get("penalty", "final"):
        yield from _penalised(facts, penalty)
        return
    if not facts.fitted:
        yield say("no_model")
        return
    clustered = bool(study.cluster) if study.weights else facts.design.clustered
    yield say("regression", study.settings.ties, study.strata, clustered, by_subject=not study.cluster)
    if study.weights:
        yield say("survey" if study.survey else "weights")
    yield from (_trial if facts.trial else _exposure if facts.focus else _selection)(facts)
    yield from _dependence(facts)
    if stability := facts.get("stability"):
        yield say("stability", stability)
    if facts.selects:
        yield say("after_selection")
    yield from _codings(facts)
    if facts.get("missing")["missing"] and not facts.imputation:
        yield say("missing_values")
    if any(each.has("hr") for each in facts.find("firth")):
        yield say("firth")


def _penalised(facts: Facts, penalty: Record) -> Sentences:
    say, study = facts.wording("model_methods"), facts.study
    name, chosen = words()["penalties"][study.selection_method], not study.selection.penalty
    mix = plain(study.mix) if study.selection.method == "elastic-net" else ""
    yield facts.wording("penalised")("methods", name, penalty, mix, chosen, study.strata, study.settings.ties)
    if study.weights:
        yield say("weighted_penalised")
    if study.forced:
        yield facts.wording("penalised")("unpenalised", study.forced)
    if stability := facts.get("stability"):
        yield say("stability", stability)
    yield from _codings(facts)
    if facts.get("missing")["missing"]:
        yield say("complete_candidates")


def _trial(facts: Facts) -> Sentences:
    say, adjusted = facts.wording("model_methods"), facts.models.get("adjusted")
    yield say("primary_model", covariates=adjusted.terms[1:] if adjusted else ())
    if facts.answer.test:
        yield say("declared_test", test_name(facts), several=len(facts.answer.leads) > 1)
    if facts.answer.test and facts.study.has_hypothesis:
        hypothesis, alpha = facts.study.to_test, plain(facts.study.alpha)
        margin = plain(hypothesis.margin) if hypothesis.margin else ""
        yield facts.wording("hypothesis")("methods", hypothesis, alpha, margin, log_rank_name(facts))
    if facts.answer.look:
        yield from (spending_plan(facts), facts.wording("monitoring")("methods"))
    if facts.study.subgroups:
        yield say("subgroups", facts.study.subgroups, bool(facts.study.strata), facts.study.settings.stratify_subgroups)


def _exposure(facts: Facts) -> Sentences:
    say, study, answer = facts.wording("model_methods"), facts.study, facts.results.answer
    if study.others:
        yield say("confounders", study.others)
        yield from _confounder_selection(facts)
    if facts.decisions("modifier"):
        yield say("modifiers", study.modifiers)
    if answer.test:
        yield say("exposure_test", answer.test == "robust_wald", several=len(answer.leads) > 1)
    if facts.get("summary", "models"):
        has_trend, by_median = bool(facts.find("trend", level="score")), bool(facts.find("per_sd"))
        yield facts.wording("main_table")("methods", list(study.models), has_trend, by_median)
    if curve := curve_record(facts):
        yield facts.wording("dose_response")("methods", curve, grouped=bool(facts.groups))
    if study.subgroups:
        yield say("subgroups", study.subgroups, bool(study.strata), keeps_strata=True)
    if facts.find("effect", "e_value"):
        yield say("e_value")


def _confounder_selection(facts: Facts) -> Sentences:
    say, study = facts.wording("model_methods"), facts.study
    if study.selection.method == "full":
        yield say("all_kept", study.others)
        return
    yield say("change_in_estimate", study.others, facts.get("confounding", "one_at_a_time", study.others[0]))
    if study.forced:
        yield say("forced", study.forced)
    if together := facts.get("confounding", "together"):
        restored = [each.term for each in facts.decisions("together")]
        yield say("together", plain(float(together["most_gap"].value)), restored)


def _selection(facts: Facts) -> Sentences:
    say, study, answer = facts.wording("model_methods"), facts.study, facts.results.answer
    if facts.selects:
        yield say("selection", study.others, say(study.selection_method), study.selection.alpha, study.forced)
    else:
        yield say("no_selection", facts.terms)
    if study.type == "association" and answer.test and facts.terms:
        yield say("associated", answer.test == "robust_wald", several=len(study.others) > 1)


def _dependence(facts: Facts) -> Sentences:
    say, answer = facts.wording("model_methods"), facts.results.answer
    if answer.test and facts.study.frailty and not facts.design.clustered:
        yield say("frailty_as_clusters")
    if answer.few_clusters:
        yield say("few_clusters", answer.few_clusters)


def _codings(facts: Facts) -> Sentences:
    say = facts.wording("model_methods")
    modelled = set(facts.study.modelled)
    if facts.study.describes_only_the_leading:
        modelled = {each.key.variable for each in facts.find("baseline")}
    variables = [variable for name, variable in facts.description.variables.items() if name in modelled]
    if logged := [variable.name for variable in variables if variable.log]:
        yield say("logged", logged)
    for variable in variables:
        if variable.knots:
            yield say("spline_at", variable, list(map(plain, variable.knots)))
        elif variable.spline:
            yield say("spline", variable)
        elif variable.degree:
            yield say("polynomial", variable)
        elif groups := facts.study.variables[variable.name].quantiles:
            yield say("quantiles", variable, groups)
        elif variable.cut:
            yield say("cut", variable, list(map(plain, variable.cut)))
