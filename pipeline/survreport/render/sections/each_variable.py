"""Each confounder or candidate against the outcome, without adjustment."""

import math
from collections.abc import Sequence

from survreport.render.document import Blocks, Content, Heading, Paragraph, Row, Table, Text, figure, joined, row, table
from survreport.render.drawing.matrix import draw_matrix
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.pieces.figures import panels
from survreport.render.pieces.phrases import DASH, cell, listing, term_level
from survreport.render.sections.time_to_event import is_quoted, primary_test
from survreport.render.words import words
from survreport.results import Panel

# The figures of more variables than this go to the appendix.
MOST_DRAWN_IN_TEXT = 16


def other_panels(facts: Facts, name: str = "curves") -> list[Panel]:
    """A figure's panels by each variable but the treatment or exposure."""
    return [panel for panel in facts.panels(name) if panel.term not in ("", facts.focus)]


def each_variable(facts: Facts) -> Blocks:
    grouped = (each.key.variable for each in facts.find("groups") if each["groups"].value)
    names = [name for name in grouped if name != facts.focus]
    if not (names and facts.sample["events"]):
        return
    say, related = facts.wording("each_variable"), bool(facts.find("exposure_association"))
    any_continuous = not all(facts.description.variables[name].is_factor for name in names)
    yield Heading("each-variable", say("heading"))
    yield Paragraph(joined([say("introduction", related, any_continuous), *_caveats(facts, len(names))]))
    yield _table(facts, names, related)
    if len(names) <= MOST_DRAWN_IN_TEXT:
        yield from each_variable_figures(facts)


def each_variable_figures(facts: Facts) -> Blocks:
    say = facts.wording("each_variable")
    yield from panels(facts, "each-variable", other_panels(facts), say("curves_caption"), say("curves_alt"))
    pairs = facts.find("correlation", "strength")
    # Among very many candidates, only the strong pairs were kept.
    if len(pairs) > 1 and len(pairs) == math.comb(len(facts.study.others), 2):
        matrix = draw_matrix(facts.labels, pairs, "strength")
        yield figure("correlations", matrix, say("correlations_caption"), say("correlations_alt"))


def _caveats(facts: Facts, described: int) -> list[Text]:
    say = facts.wording("each_variable")
    eventless = [term_level(facts.labels, each.evidence) for each in facts.findings("level_without_events")]
    drawn = len(other_panels(facts))
    return [
        say("only_some_drawn", drawn) if 0 < drawn < described else Text(),
        say("only_the_leading") if facts.study.penalised and facts.study.describes_only_the_leading else Text(),
        *(say("constant", each.terms) for each in facts.findings("constant_variable")),
        say("without_events", listing(eventless, "or")) if eventless else Text(),
        *(say("correlated", each.terms, facts.evidence(each)) for each in facts.findings("correlated_candidates")),
    ]


def _table(facts: Facts, names: Sequence[str], related: bool) -> Table:
    say = facts.wording("each_variable")
    shapes = {decision.term: decision.outcome for decision in facts.decisions("log_log")}
    rows = [_row(facts, name, words()["log_log"][shapes[name]], related) for name in names]
    note = say("note", primary_test(facts, names[0]), facts.competing and _incidence_test(facts, names[0]), related)
    return table("each-variable", say("caption", related), say.each("columns", related), rows, note)


def _incidence_test(facts: Facts, name: str) -> Record:
    return next(filter(is_quoted, facts.find("group_test", "primary_for_incidence", term=name)))


def _row(facts: Facts, name: str, shape: str, related: bool) -> Row:
    test = primary_test(facts, name)
    cells: list[Content] = [test["chisq"] if test.has("p") else DASH, test["df"], test["p"]]
    if facts.competing:
        cells.append(_incidence_test(facts, name)["p"])
    cells.append(shape)
    if related:
        link = facts.get("exposure_association", term=name)
        cells += [cell(link, "strength"), cell(link, "p")]
    return row(facts.labels.term(name), *cells)
