"""Supplementary tables and figures: follow-up, the models' fits and coefficients, and residual plots."""

from collections.abc import Iterator
from itertools import groupby

from survreport.render.document import Blocks, Heading, Paragraph, Row, Section, Table, group, joined, row, table
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.pieces.figures import panels, schoenfeld
from survreport.render.pieces.phrases import by_level, capital, events, interval, known, term_contrast
from survreport.render.pieces.ratios import Column, comparison, most_changed, side_by_side
from survreport.render.pieces.subgroups import subgroup_forests
from survreport.render.sections.descriptive_details import descriptive_details
from survreport.render.sections.parametric import family_label
from survreport.render.words import words
from survreport.results import Step
from survreport.study.families import FAMILIES
from survreport.study.terms import variables_of


def details(facts: Facts) -> Blocks:
    blocks = [*descriptive_details(facts), *_models(facts), *_residual_plots(facts)]
    if blocks:
        yield Section("details", facts.wording("details")("title"), blocks, style="appendix")


def _models(facts: Facts) -> Blocks:
    if facts.fitted:
        yield Heading("model-details", facts.wording("details")("models_heading"))
        for part in (_added_back, _subgroups, _fits, _coefficients, _parametric):
            yield from part(facts)


def _added_back(facts: Facts) -> Iterator[Table]:
    say, rows = facts.wording("details"), []
    offered = facts.find("confounding", model="add_back")
    working = facts.find("effect", facts.ratio, model="provisional")
    most_moved = {
        each.key: most_changed(facts, working, "effect", Step("add_back", each.key.variable)) for each in offered
    }
    for effect in working:
        rows.append(group(capital(comparison(facts, effect))))
        rows.append(row(say("working_model"), interval(effect, facts.ratio), "", style="indent"))
        for each in offered:
            added = facts.get(*effect.key._replace(model=Step("add_back", each.key.variable)))
            name = say("with_variable", each.key.term)
            change = each["change"] if effect is most_moved[each.key] else ""
            rows.append(row(name, interval(added, facts.ratio), change, style="indent"))
    if offered:
        yield table("added-back", say("added_back_caption", len(working) > 1), say.each("added_back_columns"), rows)


def _subgroups(facts: Facts) -> Blocks:
    if not (facts.study.subgroups and facts.effects):
        return
    say, rows = facts.wording("details"), []
    for arm, subgroups in by_level(facts.find("subgroup", facts.ratio)).items():
        rows.append(group(facts.labels.contrast(facts.focus, arm)))
        for each in subgroups:
            counts = events(facts.get("subgroup", at=each.key.at))
            rows.append(row(facts.labels.when(each.key.at), counts, interval(each, facts.ratio), style="indent"))
    caption = say("subgroups_caption", facts.study.strata, facts.study.settings.stratify_subgroups)
    yield table("subgroups", caption, say.each("subgroups_columns"), rows)
    yield from subgroup_forests(facts, in_text=False)


def _fits(facts: Facts) -> Iterator[Table]:
    say = facts.wording("details")
    same_as_final = [*["overall"] * (not facts.modifiers), *["crude", "full"] * (not facts.study.others)]
    rows = [_fit_row(facts, fit) for fit in facts.find(facts.fit, "loglik") if fit.key.model not in same_as_final]
    note = say("fits_note", facts.design.clustered)
    yield table("fits", say("fits_caption"), say.each("fits_columns"), rows, note)


def _fit_row(facts: Facts, fit: Record) -> Row:
    model = fit.key.model_name
    name = facts.wording("details")("primary") if facts.trial and model == "final" else words()["model_names"][model]
    if model == "full" and not facts.focus:
        name = facts.wording("details")("all_candidates")
    tests = (known(fit, statistic) for statistic in ("lrt", "wald", "score", "concordance"))
    likelihood = () if facts.released else (fit["loglik"], known(fit, "aic"))
    return row(name, events(fit), fit["df"], *likelihood, *tests)


def _coefficients(facts: Facts) -> Iterator[Table]:
    say, rows = facts.wording("details"), []
    logged = [name for name, variable in facts.description.variables.items() if variable.is_shown_doubled]
    for each in facts.find(facts.fit, "coef", model="final"):
        influence = known(facts.get(*each.key._replace(analysis="residuals")), "dfbeta_max")
        name = say("logarithm", each.key.term) if each.key.term in logged else term_contrast(facts.labels, each.key)
        rows.append(row(name, each["coef"], known(each, "se"), known(each, "p"), *[influence] * (not facts.released)))
    splines = groupby(facts.find("knot", model="final"), lambda knot: knot.key.term)
    notes = [say("knots", term, [knot["value"] for knot in own]) for term, own in splines]
    notes += [say("natural_logarithms")] * bool(set(logged) & set(variables_of(facts.terms)))
    if rows:
        yield table("coefficients", say("coefficients_caption"), say.each("coefficients_columns"), rows, joined(notes))


def _parametric(facts: Facts) -> Blocks:
    if not (counts := facts.get("parametric")):
        return
    say = facts.wording("details")
    fitted = [fit.key.model_name for fit in facts.find("parametric", "aic")]
    headings = {name: capital(family_label(name)) for name in fitted}
    # A single ratio already stands in the section on parametric models.
    if len(facts.terms) > 1 or len(facts.effects) != 1:
        columns = [Column(headings[name], "parametric", name, "time_ratio", counts) for name in fitted]
        yield side_by_side(facts, "time-ratios", say("time_ratios_caption"), facts.terms, columns)
    proportional = [name for name in fitted if name in FAMILIES and FAMILIES[name].proportional_hazards]
    columns = [Column(headings[name], "parametric_hr", name, "hr", counts) for name in proportional]
    yield side_by_side(facts, "parametric-hazards", say("parametric_hazards_caption"), facts.terms, columns)
    by_group = any(series.level for panel in facts.panels("parametric") for series in panel.series)
    caption = say("parametric_caption", as_survival=facts.curve == "km", by_group=by_group)
    yield from panels(facts, "parametric", facts.panels("parametric"), caption, say("parametric_alt"), columns=4)


def _residual_plots(facts: Facts) -> Blocks:
    if "deviance" not in facts.figures:
        return
    say, shown_with_checks = facts.wording("details"), (*facts.not_proportional, facts.focus)
    yield Heading("residual-plots", say("residuals_heading"))
    yield Paragraph(say("residuals"))
    others = [panel for panel in facts.panels("schoenfeld") if panel.term not in shown_with_checks]
    yield from schoenfeld(facts, "other-schoenfeld", others)
    for name in ("martingale", "deviance", "influence", "cox_snell"):
        shown, caption = facts.panels(name), say(f"{name}_caption")
        # A variable's two martingale panels stand side by side.
        columns = 4 if len(shown) == 4 or (name == "martingale" and len(shown) > 4) else 0
        yield from panels(facts, name.replace("_", "-"), shown, caption, say(f"{name}_alt"), columns)
