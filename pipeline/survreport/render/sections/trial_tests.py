"""A trial's further tests of its arms: the weighted log-rank tests, and each pair of arms alone."""

from survreport.render.document import Blocks, Heading, Paragraph, Row, group, row, table
from survreport.render.facts import Facts
from survreport.render.pieces.declared_test import log_rank_name
from survreport.render.pieces.phrases import by_level, cell, events, interval


def weighted_tests(facts: Facts) -> Blocks:
    if not (tests := by_level(facts.find("weighted_logrank"))):
        return
    say, hypothesis = facts.wording("hypothesis"), facts.study.to_test
    rows: list[Row] = []
    for arm, own in tests.items():
        rows.append(group(facts.labels.contrast(facts.focus, arm)))
        for each in own:
            name = say("powers", each) if "rho" in each else say("maxcombo")
            rows.append(row(name, cell(each, "z"), cell(each, "p"), style="indent"))
    yield Heading("weighted-tests", say("weighted_heading"))
    yield Paragraph(say("weighted", hypothesis.kind == "maxcombo"), "opens")
    caption, headings = say("weighted_caption", facts.study.strata), say.each("weighted_columns", hypothesis.sides)
    yield table("weighted-tests", caption, headings, rows)


def pairwise(facts: Facts) -> Blocks:
    if not (pairs := facts.find("pairwise")):
        return
    say = facts.wording("hypothesis")
    rows = (
        row(facts.labels.contrast(facts.focus, each.key.level), events(each), interval(each, facts.ratio), each["p"])
        for each in pairs
    )
    yield Heading("pairwise", say("pairwise_heading"))
    headings = say.each("pairwise_columns", log_rank_name(facts))
    yield table("pairwise", say("pairwise_caption", facts.study.strata), headings, rows)
