"""The answer of a prediction study: how well the model tells subjects apart, and whether its risks are right."""

from collections.abc import Iterator

from survreport.render.document import Blocks, Paragraph, Table, Text, joined, row, table
from survreport.render.facts import Facts
from survreport.render.page_one.shared import design_remarks
from survreport.render.pieces.phrases import cell, interval
from survreport.render.pieces.validation import last_time_validated
from survreport.render.sections.calculator import has_calculator
from survreport.render.sections.prediction_comparison import against
from survreport.render.words import words

MOST_TERMS_NAMED, MOST_TIMES, MOST_COMPARED = 10, 4, 2


def prediction(facts: Facts) -> Blocks:
    say = facts.wording("prediction_answer")
    lead = next((lead for lead in facts.answer.leads if lead.measure == "concordance"), None)
    if lead is None:
        yield Paragraph(say("nobody_scored" if facts.study.published else "no_model"), style="lead")
        return
    kind = lead.key.model_name
    if facts.terms:
        at_time = facts.get("performance", kind, at=last_time_validated(facts))
        with_risks = kind == "external" and at_time.has("oe_ratio")
        yield Paragraph(say("performance", facts.get(*lead.key), kind, at_time if with_risks else None), style="lead")
    else:
        yield Paragraph(say("no_terms", stratified=bool(facts.study.strata)), style="lead")
    yield Paragraph(joined([*_origin(facts, kind), *_further(facts, kind), *design_remarks(facts)]))
    if facts.terms and (saved := facts.results.saved_model):
        yield Paragraph(
            say("how_to_use", has_calculator(saved) and not facts.released, bool(facts.results.recalibrated))
        )
    yield _at_times(facts, kind)


def _origin(facts: Facts, kind: str) -> Iterator[Text]:
    say, study, built = facts.wording("prediction_answer"), facts.study, facts.get("performance", "apparent")
    names = facts.listed(facts.terms) if len(facts.terms) <= MOST_TERMS_NAMED else say("many", f"{len(facts.terms):,}")
    if study.published:
        yield say("published", names)
        return
    yield say("built", built, names)
    if study.penalised:
        method = words()["penalties"][study.selection_method]
        yield say("penalised", method, facts.get("penalty", "final"), selects=bool(study.mix))
    if study.shrink and facts.terms:
        yield say("shrunk", facts.get("shrinkage"))
    if facts.terms:
        yield say(kind, built, facts.get("performance", "corrected"))


def _further(facts: Facts, kind: str) -> Iterator[Text]:
    centre = facts.study.validation.leave_out
    if centre and (pooled := facts.get("performance", "pooled", centre)).has("concordance"):
        yield facts.wording("prediction_answer")("left_out", centre, pooled)
    yield from (against(facts, name, kind) for name in list(facts.study.compare)[:MOST_COMPARED])


def _at_times(facts: Facts, kind: str) -> Table:
    say, rows = facts.wording("prediction_answer"), []
    # A correction for optimism leaves the mean prediction as it was.
    with_predicted = kind != "corrected"
    for each in facts.find("performance", "auc", model=kind, term="")[-MOST_TIMES:]:
        predicted = [cell(each, "expected_risk")] if with_predicted else []
        measures = [interval(each, name) for name in ("oe_ratio", "auc", "brier")]
        rows.append(row(facts.labels.when(each.key.at), *predicted, cell(each, "observed_risk"), *measures))
    return table("answer", say("caption", kind), say.each("columns", with_predicted), rows)
