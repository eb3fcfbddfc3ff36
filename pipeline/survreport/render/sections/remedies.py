"""What to read where hazards are not proportional, or may not be."""

from survreport.render.document import Blocks, Heading, Paragraph, Table, row, table
from survreport.render.facts import Facts
from survreport.render.pieces.periods import period_headings
from survreport.render.pieces.phrases import interval, listing, term_contrast
from survreport.render.pieces.ratios import Column, side_by_side
from survreport.render.sections.parametric import best_family, family_label
from survreport.study.families import FAMILIES
from survreport.study.terms import main_effects, variables_of


def remedies(facts: Facts) -> Blocks:
    if not facts.get("time_split", "final"):
        return
    say, stratified, best = facts.wording("remedies"), facts.models.get("stratified"), best_family(facts)
    split_terms = dict.fromkeys(each.key.term for each in facts.find("time_split", "hr", model="final"))
    failing, declared = variables_of(facts.not_proportional), bool(facts.study.settings.periods)
    yield Heading("remedies", say("heading", bool(failing), declared))
    yield Paragraph(
        say(
            "remedies",
            failing=facts.not_proportional,
            suspected=[term for term in split_terms if term not in failing and not (declared and term == facts.focus)],
            strata=[name for name in stratified.strata if name not in facts.study.strata] if stratified else [],
            means=_table_of_means(facts) if facts.focus_varies else "",
            best=family_label(best) if best and failing else "",
            best_is_proportional=best in FAMILIES and FAMILIES[best].proportional_hazards,
            declared=declared,
        )
    )
    yield _periods(facts)
    if stratified:
        yield _stratified(facts)


def _table_of_means(facts: Facts) -> str:
    """The table of restricted means that are adjusted as the ratio is, if there is one."""
    if facts.trial or not (facts.answer.adjusted_for or facts.study.strata):
        return "table-differences" if facts.find(facts.mean, "difference") else ""
    return "table-standardised-means" if facts.find("standardised_rmst", model="separate") else ""


def _periods(facts: Facts) -> Table:
    say, headings, rows = facts.wording("remedies"), period_headings(facts), []
    for early in facts.find("time_split", "hr", model="final", at="early"):
        ratios = (interval(facts.get(*early.key._replace(at=period)), "hr") for period in headings)
        rows.append(row(term_contrast(facts.labels, early.key), *ratios))
    events = listing([each["events"] for each in facts.find("period")])
    note = say("periods_note", facts.final, events, len(facts.terms) > 1, _interacts(facts, "final"), len(headings) > 2)
    return table("periods", say("periods_caption"), [say("comparison"), *headings.values()], rows, note)


def _stratified(facts: Facts) -> Table:
    say = facts.wording("remedies")
    before, after = say.each("stratified_columns", has_strata=bool(facts.study.strata))
    columns = [Column(after, "cox", "stratified", "hr", facts.get("cox", "stratified"))]
    declared = "overall" if "overall" in facts.models else "final"
    if facts.cox and not _interacts(facts, declared):
        columns.insert(0, Column(before, "cox", declared, "hr", facts.final))
    caption = say("stratified_caption", facts.models["stratified"].strata, interacts=_interacts(facts, "final"))
    return side_by_side(facts, "stratified", caption, facts.models["stratified"].terms, columns)


def _interacts(facts: Facts, model: str) -> bool:
    terms = facts.models[model].terms
    return len(main_effects(terms)) < len(terms)
