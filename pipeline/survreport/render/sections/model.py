"""The final model: its terms, its estimates beside other models', its curved terms and its predictions."""

from survreport.render.document import Blocks, Heading, Paragraph, Section, Text, joined, row, table
from survreport.render.facts import Facts
from survreport.render.pieces.curves import by_time
from survreport.render.pieces.figures import panels
from survreport.render.pieces.phrases import interval, term_contrast
from survreport.render.pieces.ratios import Column, model_column, model_forest, side_by_side
from survreport.render.sections.exposure_model import exposure_model
from survreport.render.sections.penalised import penalised_model
from survreport.render.sections.trial_model import trial_model
from survreport.render.words import words
from survreport.results import Step
from survreport.study.terms import partners_of

MOST_TERMS_NAMED = 10
MODELS_SHOWN = ("final", "adjusted", "full", "subgroup")


def model(facts: Facts) -> Blocks:
    if facts.get("penalty", "final"):
        yield Section("model", facts.wording("model")("title"), list(penalised_model(facts)))
    if not facts.fitted:
        return
    estimates = trial_model if facts.trial else exposure_model if facts.focus else _association_model
    blocks = [block for part in (_opening, estimates, _firth, _shapes, _patterns) for block in part(facts)]
    yield Section("model", facts.wording("model")("title"), blocks)


def _opening(facts: Facts) -> Blocks:
    say, final = facts.wording("model"), facts.final
    if not facts.terms:
        yield Paragraph(say("empty", final))
        return
    few = len(facts.terms) <= MOST_TERMS_NAMED
    sentences = [say("opening", final, facts.terms, few, facts.study.strata, _causes_together(facts))]
    if facts.study.shrink:
        sentences.append(say("before_shrinkage"))
    # The model that predicts then has another concordance than the event's hazard alone.
    if final.has("concordance") and not _causes_together(facts):
        sentences.append(say("concordance", final, with_error=final.has("concordance_se")))
    if facts.selection_mattered:
        sentences.append(say("after_selection"))
    if (ignores_groups := bool(facts.study.frailty) and not facts.design.clustered) or facts.answer.few_clusters:
        sentences.append(say("unlike_page_one", ignores_groups))
    yield Paragraph(joined(sentences))


def _causes_together(facts: Facts) -> bool:
    return facts.competing and facts.study.type == "prediction"


def _association_model(facts: Facts) -> Blocks:
    say, study = facts.wording("model"), facts.study
    alone, final, full = say.each("association_columns")
    columns = [Column(alone, facts.fit, "univariable", facts.ratio, facts.final)]
    if facts.terms:
        columns.append(model_column(facts, final, "final", with_p=True))
    if facts.terms and _causes_together(facts):
        columns = [model_column(facts, say("of_cause", facts.description.causes[0]), "final")]
        for cause in facts.find("cause_specific", term=""):
            heading = say("of_cause", facts.labels.model(cause.key.model))
            columns.append(Column(heading, "cause_specific", cause.key.model, facts.ratio, cause))
    elif "full" in facts.models:
        columns.append(model_column(facts, full, "full"))
    note = say("few_events", size) if (size := facts.few_events("full")) else ""
    terms = facts.terms if facts.terms and _causes_together(facts) else [*study.others, *study.products]
    yield side_by_side(facts, "estimates", say("caption"), terms, columns, note)
    if facts.terms and (facts.main_figure != "forest" or facts.leading != facts.ranked):
        yield from model_forest(facts, "final", facts.ranked, say("forest_caption", _causes_together(facts)))
    if compared := [name for name in study.compare if Step("compared", name) in facts.models]:
        columns = [model_column(facts, name, Step("compared", name)) for name in compared]
        terms = list(dict.fromkeys(term for each in columns for term in facts.models[each.model].terms))
        found = {name: facts.find("compared_baseline", model=Step("compared", name)) for name in compared}
        baselines = [say("compared_baseline", name, times) for name, times in found.items() if times]
        yield side_by_side(
            facts, "compared-estimates", say("compared_caption", len(compared)), terms, columns, joined(baselines)
        )


def _firth(facts: Facts) -> Blocks:
    say, labels = facts.wording("model"), facts.labels
    rows = []
    for each in facts.find("firth"):
        if each.has("hr") and each.key.model in MODELS_SHOWN:
            where = labels.when(each.key.at) if each.key.at else words()["model_names"][each.key.model_name]
            rows.append(row(term_contrast(labels, each.key), where, interval(each, "hr")))
    if rows:
        yield Paragraph(say("firth"))
        yield table("firth", say("firth_caption"), say.each("firth_columns"), rows)


def _shapes(facts: Facts) -> Blocks:
    say, shown = facts.wording("model"), facts.focus if facts.main_figure == "dose_response" else None
    shapes = [panel for panel in facts.panels("shape") if panel.term != shown]
    ordered = [each.key.variable for each in facts.find("trend", model="final", level="quadratic")]
    if not (shapes or ordered):
        return
    yield Heading("shapes", say("shapes_heading", curved=bool(shapes), trends=bool(ordered)))
    tests = [test for test in facts.find("shape", "chisq") if test.has("p") and test.key.term != shown]
    curved = [say("curvature", test.key.term, test) for test in tests]
    yield Paragraph(joined([*curved, *(_trend(facts, term) for term in ordered)]))
    if shapes:
        names = [name for name in facts.description.variables if any(panel.term == name for panel in shapes)]
        caption = say("shapes_caption", [(name, facts.labels.curve_reference(name)) for name in names])
        yield from panels(facts, "shapes", shapes, caption, say("shapes_alt"))


def _trend(facts: Facts, term: str) -> Text:
    linear = facts.get("trend", "final", term, "linear")
    if not linear.has("p"):
        return Text()
    higher = {
        name: test for name in ("quadratic", "cubic") if (test := facts.get("trend", "final", term, name)).has("p")
    }
    rising, interacts = float(linear["coef"].value) > 0, bool(partners_of(facts.terms, term))
    return facts.wording("model")("trend", term, linear, rising, higher, interacts)


def _patterns(facts: Facts) -> Blocks:
    if not (predicted := facts.find("prediction", model="final")):
        return
    say, patterns = facts.wording("model"), facts.study.patterns
    names = list(dict.fromkeys(each.key.code for each in predicted))
    unused = [variable for variable in patterns[names[0]] if variable not in (*facts.terms, *facts.study.strata)]
    used = {name: [pair for pair in patterns[name].items() if pair[0] not in unused] for name in names}
    yield Heading("patterns", say("patterns_heading"))
    yield by_time(facts, "patterns", say("patterns_caption"), predicted, say("patterns_note", used, unused))
    if curves := facts.figures.get("patterns"):
        yield from panels(facts, "patterns", curves.panels, say("pattern_curves"), say("pattern_curves_alt"))
