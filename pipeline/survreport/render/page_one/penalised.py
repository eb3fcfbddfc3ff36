"""The answer of an association study with a penalty: what was kept, and how steadily. It claims no association."""

from survreport.render.document import Blocks, Paragraph, joined
from survreport.render.facts import Facts
from survreport.render.page_one.shared import design_remarks
from survreport.render.sections.penalised import by_size, coefficient_table
from survreport.render.words import words

MOST_NAMED, MOST_TABULATED = 3, 6


def penalised_answer(facts: Facts) -> Blocks:
    say, study, penalty = facts.wording("penalised"), facts.study, facts.get("penalty", "final")
    method, ranked = words()["penalties"][study.selection_method], by_size(facts)
    yield Paragraph(say("lead", method, penalty, ranked[:MOST_NAMED], selects=bool(study.mix)), style="lead")
    remarks = [say("no_claim", bool(study.mix)) if ranked else "", *design_remarks(facts)]
    remarks += [facts.wording("association")("cause_specific")] * facts.competing
    yield Paragraph(joined(remarks))
    if ranked:
        yield coefficient_table(facts, "answer", ranked[:MOST_TABULATED])
