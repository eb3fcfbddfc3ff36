"""The answer of a prediction study."""

from survreport.render.document import Blocks, Paragraph, Table, joined, row, table
from survreport.render.facts import Facts
from survreport.render.page_one.shared import design_remarks
from survreport.render.pieces.phrases import cell, interval

MOST_TERMS_NAMED, MOST_TIMES = 10, 4


def prediction(facts: Facts) -> Blocks:
    say = facts.wording("prediction_answer")
    lead = next((lead for lead in facts.answer.leads if lead.measure == "concordance"), None)
    if lead is None:
        yield Paragraph(say("no_model"), style="lead")
        return
    kind, built = lead.key.model_name, facts.get("performance", "apparent")
    if facts.terms:
        yield Paragraph(say("performance", facts.get(*lead.key), kind), style="lead")
    else:
        yield Paragraph(say("no_terms", stratified=bool(facts.study.strata)), style="lead")
    names = facts.listed(facts.terms) if len(facts.terms) <= MOST_TERMS_NAMED else say("many", len(facts.terms))
    sentences = [say("built", built, names), say(kind, built, facts.get("performance", "corrected"))]
    yield Paragraph(joined([*sentences, *design_remarks(facts), say("how_to_use") if facts.terms else ""]))
    yield _at_times(facts, kind)


def _at_times(facts: Facts, kind: str) -> Table:
    say, rows = facts.wording("prediction_answer"), []
    # A correction for optimism leaves the mean prediction as it was.
    with_predicted = kind != "corrected"
    for each in facts.find("performance", "auc", model=kind)[-MOST_TIMES:]:
        predicted = [cell(each, "expected_risk")] if with_predicted else []
        measures = [interval(each, name) for name in ("oe_ratio", "auc", "brier")]
        rows.append(row(facts.labels.when(each.key.at), *predicted, cell(each, "observed_risk"), *measures))
    return table("answer", say("caption", kind), say.each("columns", with_predicted), rows)
