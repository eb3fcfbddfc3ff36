"""Each check of the final model with its verdict, and the remedies where hazards are not proportional."""

from collections.abc import Iterator

from survreport.render.document import Blocks, Heading, Paragraph, Row, Section, Span, Table, Text, row, table, text
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.pieces.figures import schoenfeld
from survreport.render.pieces.phrases import cell, interval, known, term_contrast
from survreport.render.pieces.ratios import Column, side_by_side
from survreport.render.sections.parametric import best_family, family_label
from survreport.render.words import words
from survreport.results import Decision
from survreport.results.declared import typical
from survreport.study.families import FAMILIES
from survreport.study.terms import main_effects

FURTHER_CHECKS = ("outliers", "influence", "overall_fit", "second_fit")


def checks(facts: Facts) -> Blocks:
    # A second fit alone is no check of the model's assumptions.
    if facts.fitted and facts.terms and facts.decisions("proportional_hazards", "functional_form", *FURTHER_CHECKS[:3]):
        parts = (_proportional_hazards, _remedies, _functional_form, _further_checks)
        yield Section("checks", facts.wording("checks")("title"), [block for part in parts for block in part(facts)])


def _verdict(outcome: str) -> Text:
    word = text(words()["outcomes"][outcome])
    return text(Span("strong", word, {"class": "flag"})) if outcome == "failed" else word


def _proportional_hazards(facts: Facts) -> Blocks:
    if not (verdicts := facts.decisions("proportional_hazards")):
        return
    say, rows = facts.wording("checks"), []
    for decision in verdicts:
        score, product = (facts.get(test, "final", decision.term) for test in ("ph_test", "time_interaction"))
        name = facts.labels.term(decision.term) if decision.term else say("whole_model")
        cells = [known(score, "chisq"), known(score, "df"), cell(score, "p"), cell(product, "p")]
        rows.append(row(name, *cells, _verdict(decision.outcome)))
    failed = any(decision.outcome == "failed" for decision in verdicts)
    transform = words()["transforms"][facts.study.settings.ph_transform]
    note = say("hazards_note", transform, robust=facts.design.clustered, steps=facts.get("time_steps", "final"))
    yield Heading("proportional-hazards", say("hazards_heading"))
    yield Paragraph(say("hazards", facts.not_proportional, failed, several=len(verdicts) > 1), "opens")
    yield table("proportional-hazards", say("hazards_caption"), say.each("hazards_columns"), rows, note)
    if residuals := facts.figures.get("schoenfeld"):
        shown = [panel for panel in residuals.panels if panel.term in (*facts.not_proportional, facts.focus)]
        yield from schoenfeld(facts, "schoenfeld", shown)


def _remedies(facts: Facts) -> Blocks:
    if not (split := facts.get("time_split", "final")):
        return
    say, stratified, best = facts.wording("checks"), facts.models.get("stratified"), best_family(facts)
    yield Heading("remedies", say("remedies_heading"))
    yield Paragraph(
        say(
            "remedies",
            failing=facts.not_proportional,
            strata=[name for name in stratified.strata if name not in facts.study.strata] if stratified else [],
            with_mean=bool(facts.focus_varies and facts.find(facts.mean, "difference")),
            best=family_label(best) if best else "",
            best_is_proportional=best in FAMILIES and FAMILIES[best].proportional_hazards,
        )
    )
    yield _periods(facts, split)
    if stratified:
        yield _stratified(facts)


def _periods(facts: Facts, split: Record) -> Table:
    say, rows = facts.wording("checks"), []
    for early in facts.find("time_split", "hr", at="early"):
        late = facts.get(*early.key._replace(at="late"))
        rows.append(row(term_contrast(facts.labels, early.key), interval(early, "hr"), interval(late, "hr")))
    note = say("periods_note", facts.final, split, several=len(facts.terms) > 1, interacts=_interacts(facts, "final"))
    return table("periods", say("periods_caption"), say.each("periods_columns", split), rows, note)


def _stratified(facts: Facts) -> Table:
    say = facts.wording("checks")
    before, after = say.each("stratified_columns", has_strata=bool(facts.study.strata))
    columns = [Column(after, "cox", "stratified", "hr", facts.get("cox", "stratified"))]
    declared = "overall" if "overall" in facts.models else "final"
    if facts.cox and not _interacts(facts, declared):
        columns.insert(0, Column(before, "cox", declared, "hr", facts.final))
    caption = say("stratified_caption", interacts=_interacts(facts, "final"))
    return side_by_side(facts, "stratified", caption, facts.models["stratified"].terms, columns)


def _interacts(facts: Facts, model: str) -> bool:
    terms = facts.models[model].terms
    return len(main_effects(terms)) < len(terms)


def _functional_form(facts: Facts) -> Blocks:
    if not (verdicts := facts.decisions("functional_form")):
        return
    say, rows, better = facts.wording("checks"), [], {}
    for decision in verdicts:
        other_scale = "untransformed" if facts.labels.variables[decision.evidence.variable].log else "log"
        forms = ("quadratic", "cubic", other_scale, "spline", "final")
        cells = [known(facts.get("functional_form", form, decision.term), "p") for form in forms]
        rows.append(row(facts.labels.term(decision.term), *cells, _verdict(decision.outcome)))
        if decision.outcome == "failed":
            best = facts.find("functional_form", "best", term=decision.term)[0]
            better[decision.term] = words()["forms"][best.key.model_name]
    yield Heading("functional-form", say("form_heading"))
    yield Paragraph(say("form", better))
    yield table("functional-form", say("form_caption"), say.each("form_columns"), rows, say("form_note"))


def _further_checks(facts: Facts) -> Blocks:
    say = facts.wording("checks")
    yield Heading("residuals", say("further_heading"))
    yield table("residuals", say("further_caption"), say.each("further_columns"), _further_rows(facts), prose=True)
    if "deviance" in facts.figures:
        yield Paragraph(say("where_subjects_are_listed"))


def _further_rows(facts: Facts) -> Iterator[Row]:
    say = facts.wording("checks")
    for decision in facts.decisions(*FURTHER_CHECKS):
        outcome = decision.outcome if decision.outcome in ("passed", "failed") else "skipped"
        yield row(words()["rules"][decision.rule], _evidence(facts, decision), _verdict(outcome))
    if size := facts.get("sample_size", "final"):
        cells = say.each("enough_events", size, several=size["parameters"].value != 1)
        yield row(*cells, _verdict("failed" if size["failed"] else "passed"))
    if strata := facts.get("strata", "final"):
        yield row(*say.each("sparse_strata", strata), _verdict("failed" if strata["failed"] else "passed"))


def _evidence(facts: Facts, decision: Decision) -> Text:
    say, found, failed = facts.wording("checks"), facts.evidence(decision), decision.outcome == "failed"
    if decision.rule == "second_fit" and found["skipped"]:
        return say("second_fit_skipped", why=words()["second_fit_skipped"][decision.outcome])
    if decision.rule != "influence":
        return say(decision.rule, found, failed)
    term, level = found.key.term, found.key.level
    without = facts.ratio_of(facts.fit, "without_most_influential", term, level)
    # A curved term has no one ratio to quote.
    if facts.ratio not in without or facts.get(typical(facts.fit), "final", term, "q25"):
        return say("influence", found, failed)
    whole = facts.ratio_of(facts.fit, "final", term, level)[facts.ratio]
    return say("influence", found, failed, without=interval(without, facts.ratio), whole=whole)
