"""The accelerated failure time models, compared."""

from survreport.render.document import Blocks, Heading, Paragraph, Table, joined, row, table
from survreport.render.facts import Facts
from survreport.render.pieces.phrases import capital, cell, interval, known
from survreport.render.words import words
from survreport.study.families import FAMILIES


def parametric(facts: Facts) -> Blocks:
    if not (summary := facts.get("parametric")):
        return
    say = facts.wording("parametric")
    sentences = [say("fitted", summary, best=family_label(best) if (best := best_family(facts)) else "")]
    for test in facts.find("parametric_test"):
        if test.has("p"):
            against = "constant_hazard" if test.key.model == "exponential" else "generalised_gamma"
            sentences.append(say(against, test, simpler=FAMILIES[test.key.model_name].label))
    sentences.append(say("adaptations", summary, strata=facts.study.strata))
    yield Heading("parametric", say("heading"))
    yield Paragraph(joined(sentences))
    yield _comparison(facts)


def best_family(facts: Facts) -> str:
    """The name of the family with the lowest AIC, if there is one."""
    return next((fit.key.model_name for fit in facts.find("parametric", "best") if fit["best"]), "")


def family_label(name: str) -> str:
    """The generalised gamma is fitted only for comparison, so it has no entry."""
    return FAMILIES[name].label if name in FAMILIES else words()["families"][name]


def _comparison(facts: Facts) -> Table:
    say, best = facts.wording("parametric"), best_family(facts)
    # The table has room for the ratio of the treatment or exposure, if it has just one.
    ratios = facts.find("parametric", "time_ratio", model="weibull", term=facts.focus)
    single = ratios[0].key if len(ratios) == 1 and not facts.modifiers else None
    rows = []
    for fit in facts.find("parametric", "aic"):
        family = fit.key.model_name
        cells = [cell(fit, "loglik"), known(fit, "aic"), cell(fit, "aic_above_best"), known(fit, "scale")]
        if single:
            cells.append(interval(facts.get("parametric", family, single.term, single.level), "time_ratio"))
        rows.append(row(capital(family_label(family)), *cells, style="accent" if family == best else ""))
    note = say("note", single, more_terms=not single or len(facts.terms) != 1)
    return table("parametric", say("caption"), say.each("columns", with_ratio=bool(single)), rows, note)
