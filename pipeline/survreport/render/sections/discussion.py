"""The author's own discussion."""

from survreport.render.document import Blocks, Section
from survreport.render.facts import Facts
from survreport.render.pieces.phrases import own_paragraphs


def discussion(facts: Facts) -> Blocks:
    if paragraphs := own_paragraphs(facts.study.report.text.discussion):
        yield Section("discussion", facts.wording("discussion")("title"), [*paragraphs])
