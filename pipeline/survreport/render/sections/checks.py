"""The checks of the final model, each with its verdict."""

from collections.abc import Sequence

from survreport.render.document import (
    Blocks,
    Heading,
    Paragraph,
    Row,
    Section,
    Text,
    joined,
    row,
    table,
)
from survreport.render.facts import Facts
from survreport.render.numbers import plain
from survreport.render.pieces.figures import schoenfeld
from survreport.render.pieces.phrases import cell, known
from survreport.render.pieces.verdicts import is_slight, outcome_of, verdict
from survreport.render.sections.further_checks import further_checks
from survreport.render.sections.remedies import remedies
from survreport.render.words import words
from survreport.results import Decision


def checks(facts: Facts) -> Blocks:
    # A second fit alone is no check of the model's assumptions.
    checked = facts.decisions("proportional_hazards", "functional_form", "outliers", "influence", "overall_fit")
    if facts.fitted and facts.terms and checked:
        parts = (_proportional_hazards, remedies, _functional_form, further_checks)
        yield Section("checks", facts.wording("checks")("title"), [block for part in parts for block in part(facts)])


def _proportional_hazards(facts: Facts) -> Blocks:
    if not (verdicts := facts.decisions("proportional_hazards")):
        return
    say, robust = facts.wording("checks"), verdicts[0].evidence.model == "robust"
    several = len(verdicts) > 1
    opening = say(
        "hazards",
        failing=facts.not_proportional,
        failed=any(each.outcome == "failed" for each in verdicts),
        suspected=[each.term for each in verdicts if each.term and facts.evidence(each)["significant"]],
        slight=any(is_slight(facts.evidence(each)) for each in verdicts),
        several=several,
    )
    transform = words()["transforms"][facts.study.settings.ph_transform]
    note = say("hazards_note", transform, robust, _rule(facts, verdicts, several), facts.get("time_steps", "final"))
    rows = [_hazards_row(facts, each, robust, several) for each in verdicts]
    yield Heading("proportional-hazards", say("hazards_heading"))
    if harm := facts.get("hazards_harm"):
        opening = joined([opening, say("harm", harm)])
    yield Paragraph(opening, "opens")
    headings = say.each("hazards_columns", robust, several)
    yield table("proportional-hazards", say("hazards_caption"), headings, rows, note, verdicts=True)
    if residuals := facts.figures.get("schoenfeld"):
        shown = [panel for panel in residuals.panels if panel.term in (*facts.not_proportional, facts.focus)]
        yield from schoenfeld(facts, "schoenfeld", shown)


def _hazards_row(facts: Facts, decision: Decision, robust: bool, several: bool) -> Row:
    score, product = (facts.get(test, "final", decision.term) for test in ("ph_test", "time_interaction"))
    name = facts.labels.term(decision.term) if decision.term else facts.wording("checks")("whole_model")
    deciding = facts.evidence(decision)
    cells = [known(score, "chisq"), known(score, "df"), cell(score, "p"), *([cell(deciding, "p")] if robust else [])]
    cells += [*([known(deciding, "p_adjusted")] if several else []), cell(product, "p")]
    return row(name, *cells, verdict(outcome_of(decision, deciding)))


def _rule(facts: Facts, verdicts: Sequence[Decision], corrected: bool) -> Text:
    """How one check's verdicts follow from its p-values."""
    tests = [facts.evidence(each) for each in verdicts]
    level = plain(facts.study.settings.check_alpha)
    return facts.wording("checks")("verdict_rule", tests[0], level, any(map(is_slight, tests)), corrected)


def _functional_form(facts: Facts) -> Blocks:
    if not (verdicts := facts.decisions("functional_form")):
        return
    say, rows, better = facts.wording("checks"), [], {}
    for decision in verdicts:
        other_scale = "untransformed" if facts.labels.variables[decision.evidence.variable].log else "log"
        forms, deciding = ("quadratic", "cubic", other_scale, "spline"), facts.evidence(decision)
        cells = [known(facts.get("functional_form", form, decision.term), "p") for form in forms]
        cells += [known(deciding, "p_adjusted"), verdict(outcome_of(decision, deciding))]
        rows.append(row(facts.labels.term(decision.term), *cells))
        if decision.outcome == "failed":
            best = facts.find("functional_form", "best", term=decision.term)[0]
            better[decision.term] = words()["forms"][best.key.model_name]
    yield Heading("functional-form", say("form_heading"))
    yield Paragraph(say("form", better, slight=any(is_slight(facts.evidence(each)) for each in verdicts)))
    note = joined([say("form_note", robust=bool(facts.study.frailty)), _rule(facts, verdicts, corrected=True)])
    yield table("functional-form", say("form_caption"), say.each("form_columns"), rows, note, verdicts=True)
