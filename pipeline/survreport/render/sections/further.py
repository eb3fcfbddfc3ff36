"""Further models: refits of the final one, competing risks, frailty, propensity scores and parametric models."""

from survreport.render.document import Blocks, Heading, Paragraph, Section
from survreport.render.facts import Facts
from survreport.render.pieces.figures import in_parts
from survreport.render.pieces.ratios import Column, estimates, model_column, side_by_side
from survreport.render.sections.imputation import imputation
from survreport.render.sections.parametric import parametric
from survreport.render.sections.propensity import propensity
from survreport.render.sections.tipping_point import tipping_point
from survreport.render.words import words

MOST_COLUMNS = 4


def further(facts: Facts) -> Blocks:
    parts = (
        _all_rows,
        tipping_point,
        imputation,
        _competing,
        _frailty,
        propensity,
        parametric,
        left_out,
    )
    if blocks := [block for part in parts for block in part(facts)]:
        yield Section("further", facts.wording("further")("title"), blocks)


def _all_rows(facts: Facts) -> Blocks:
    if "all_rows" not in facts.models:
        return
    say = facts.wording("further")
    yield Heading("all-rows", say("all_rows_heading"))
    yield Paragraph(say("all_rows", refit=facts.get(facts.fit, "all_rows")))
    columns = [
        model_column(facts, say("final_column"), "final"),
        model_column(facts, say("all_rows_column"), "all_rows"),
    ]
    yield side_by_side(facts, "all-rows", say("all_rows_caption"), facts.terms, columns)


def _competing(facts: Facts) -> Blocks:
    causes = facts.find("cause_specific", term="")
    if not (causes and facts.fitted):
        return
    say, event = facts.wording("further"), facts.description.causes[0]
    fine_gray, stratified = facts.get("fine_gray", "final"), facts.get("fine_gray", "stratified")
    effects = estimates(facts, facts.find("fine_gray_effect", "hr", model=facts.fine_gray), "hr")
    yield Heading("competing", say("competing_heading"))
    yield Paragraph(say("competing_risks", fine_gray=bool(fine_gray), effects=effects, stratified=bool(stratified)))
    columns = [model_column(facts, say("cause_specific_column", event), "final")]
    if fine_gray:
        columns.append(Column(say("fine_gray_column", event), "fine_gray", "final", "hr", fine_gray))
    if stratified:
        columns.append(Column(say("stratified_fine_gray_column", event), "fine_gray", "stratified", "hr", stratified))
    for cause in causes:
        heading = say("cause_specific_column", facts.labels.model(cause.key.model))
        columns.append(Column(heading, "cause_specific", cause.key.model, facts.ratio, cause))
    for name, caption, part in in_parts(facts, "table", "competing", say("competing_caption"), columns, MOST_COLUMNS):
        yield side_by_side(facts, name, caption, facts.terms, part)


def _frailty(facts: Facts) -> Blocks:
    if not (frailty := facts.get("frailty", "gamma")):
        return
    say = facts.wording("further")
    yield Heading("frailty", say("frailty_heading"))
    if not frailty.has("theta"):
        yield Paragraph(say("no_frailty", why=frailty["theta"].why))
        return
    yield Paragraph(say("frailty", frailty))
    if facts.terms:
        shared = Column(say("frailty_column"), "frailty", "gamma", "hr", frailty)
        columns = [model_column(facts, say("final_column"), "final"), shared]
        yield side_by_side(facts, "frailty", say("frailty_caption"), facts.terms, columns)


def left_out(facts: Facts) -> Blocks:
    """The analyses that would not be valid for this design, with one sentence for each reason."""
    say, skipped = facts.wording("further"), facts.results.left_out
    if skipped:
        yield Heading("left-out", say("left_out_heading"))
    for features in dict.fromkeys(each.features for each in skipped):
        stages = [each.stage for each in skipped if each.features == features]
        names = [words()["stages"].get(stage, stage.replace("_", " ")) for stage in stages]
        yield Paragraph(say("left_out", names, [words()["features"][feature] for feature in features]))
