"""The curve along a measured exposure: its figure, and what it shows in a sentence or two."""

from collections.abc import Iterator

from survreport.render.document import Figure, Paragraph, Text, figure
from survreport.render.drawing.panels import draw_panels
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.pieces.phrases import listing


def curve_record(facts: Facts, level: str = "") -> Record:
    return facts.get("dose_response", "overall", facts.focus, level)


def dose_response_figure(facts: Facts, name: str, height: float = 140) -> Figure | Paragraph:
    if "dose_response" not in facts.figures:
        return Paragraph(facts.wording("curves")("too_few_for_curves"))
    say, unit = facts.wording("dose_response"), facts.labels.variables[facts.focus].unit
    caption = say("caption", curve_record(facts), unit, adjusted=bool(facts.answer.adjusted_for))
    return figure(name, draw_panels(facts.labels, facts.panels("dose_response"), height=height), caption, say("alt"))


def shape_of_the_curve(facts: Facts, is_associated: bool) -> Iterator[Text]:
    """The overall test decides whether any range is named."""
    say, unit = facts.wording("dose_response"), facts.labels.variables[facts.focus].unit
    ranges = facts.find("dose_range")
    more, fewer = (
        listing([say("span", each, unit) for each in ranges if each["claim"].value == side]) for side in (1, -1)
    )
    if is_associated:
        yield say("where", curve_record(facts), unit, more, fewer)
    if (nonlinear := curve_record(facts, "nonlinear")).has("p"):
        yield say("nonlinear", nonlinear)
