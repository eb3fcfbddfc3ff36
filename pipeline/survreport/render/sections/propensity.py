"""The exposure's ratio by each propensity score method, and how well each balanced the confounders."""

from survreport.render.document import Blocks, Heading, Paragraph, Table, figure, row, table
from survreport.render.drawing.balance import Row as BalanceRow
from survreport.render.drawing.balance import draw_balance
from survreport.render.facts import Facts
from survreport.render.pieces.curves import by_time
from survreport.render.pieces.figures import in_parts, panels
from survreport.render.pieces.phrases import DASH, events, interval, term_level
from survreport.render.words import words

MOST_BALANCE_ROWS = 40


def propensity(facts: Facts) -> Blocks:
    if not (overlap := facts.get("overlap")):
        return
    say = facts.wording("propensity")
    yield Heading("propensity", say("heading"))
    if not overlap.has("outside_share"):
        yield Paragraph(say("no_score"))
        return
    unbalanced = [method for method in facts.study.propensity if facts.get("balance", method)["failed"]]
    exposed = facts.labels.level(facts.focus, facts.groups[1])
    by_chance = [
        each.key.model
        for each in facts.find("balance", "imbalanced")
        if each["imbalanced"] and not each["failed"] and each.key.model != "before"
    ]
    yield Paragraph(say("score", exposed, overlap, unbalanced, by_chance))
    yield _estimates(facts)
    scores = facts.panels("overlap")
    yield from panels(facts, "overlap", scores, say("overlap_caption"), say("overlap_alt"), min(len(scores), 4))
    yield from _balance(facts)
    yield from _curves(facts)


def _curves(facts: Facts) -> Blocks:
    if not (drawn := facts.panels("propensity_curves")):
        return
    say = facts.wording("propensity")
    yield Paragraph(say("curves"))
    for method in (panel.role for panel in drawn):
        caption = say("risks_caption", words()["roles"][method].lower())
        yield by_time(facts, f"{method}-risks", caption, facts.find("propensity_km", model=method))
    yield from panels(facts, "propensity-curves", drawn, say("curves_caption"), say("curves_alt"))


def _estimates(facts: Facts) -> Table:
    say, exposed = facts.wording("propensity"), facts.groups[1]
    rows = [
        row(*say.each("regression_row"), events(facts.final), interval(each, "hr"), DASH)
        for each in facts.find("effect", "hr", model="overall" if facts.cox else "overall_cox")
    ]
    for method in facts.study.propensity:
        counts = events(facts.get("propensity", method))
        ratio = interval(facts.get("propensity", method, facts.focus, exposed), "hr")
        balance = facts.get("balance", method)["largest_smd"]
        rows.append(row(words()["roles"][method], words()["estimands"][method], counts, ratio, balance))
    note = say(
        "note",
        before=facts.get("balance", "before"),
        weighted=[(words()["roles"][each.key.model_name], each) for each in facts.find("propensity", "effective_n")],
        estimands=facts.study.propensity,
        matched=facts.get("propensity", "matching"),
    )
    caption = say("caption", comparison=facts.labels.contrast(facts.focus, exposed))
    return table("propensity", caption, say.each("columns"), rows, note)


def _balance(facts: Facts) -> Blocks:
    say, threshold = facts.wording("propensity"), facts.get("balance", "before")["threshold"]
    keys = [each.key for each in facts.find("balance", "smd", model="before")]
    rows = [
        BalanceRow(
            label=str(term_level(facts.labels, key)),
            records=facts.find("balance", "smd", term=key.term, level=key.level),
        )
        for key in keys
    ]
    for name, caption, part in in_parts(facts, "figure", "balance", say("balance_caption"), rows, MOST_BALANCE_ROWS):
        yield figure(name, draw_balance(facts.labels, part, threshold), caption, say("balance_alt"))
