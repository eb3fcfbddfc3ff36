"""Observed and standardised curves, and absolute risks by time."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

from survreport.render.document import Content, Figure, Table, Text, figure, group, joined, row, table
from survreport.render.drawing.curves import draw_curves
from survreport.render.drawing.plot import MOST_BANDS
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.pieces.phrases import capital, interval
from survreport.render.words import words

MOST_COUNTED_IN_BRIEF = 5


def observed_curves(facts: Facts, name: str, brief: bool = False, height: float = 140) -> Figure:
    """The curves of the treatment or exposure, or of everyone, with their counts. `brief` keeps to those at risk."""
    say, term = facts.wording("curves"), facts.focus
    panel = next(panel for panel in facts.figures["curves"].panels if panel.term == term)
    if brief:
        counted = ["n_risk"] if len(panel.series) <= MOST_COUNTED_IN_BRIEF else []
    else:
        counted = ["n_risk", "censored", "events", *(["competing"] if facts.competing else [])]
    subject = say("observed", as_survival=panel.y == "survival", term=term, in_quartiles=not facts.groups)
    remarks = say(
        "observed_remarks",
        varying=term in facts.varying,
        banded=len(panel.series) <= MOST_BANDS,
        brief=brief,
        counted=bool(counted),
        crude=facts.study.type == "exposure-effect",
    )
    drawing = partial(draw_curves, facts.labels, panel, facts.find("at_risk", term=term), _count_names(counted), height)
    return figure(name, drawing, joined([subject, remarks]), subject)


def standardised_source(facts: Facts) -> str:
    """Where the standardised risks that the report shows come from: the same place as page one's."""
    source = facts.results.answer.risk_source
    return source if f"standardised_{source}" in facts.figures else "final"


def standardised_curves(facts: Facts, name: str, height: float = 140) -> Figure:
    say, source = facts.wording("curves"), standardised_source(facts)
    panel = facts.figures["standardised" if source == "final" else f"standardised_{source}"].panels[0]
    caption = say(
        "standardised",
        by_level=bool(facts.groups),
        banded=len(panel.series) <= MOST_BANDS and bool(panel.series[0].lower),
        not_proportional=bool(facts.focus_varies),
        source=source,
    )
    counts, rows = facts.find("at_risk", term=facts.focus), _count_names(["n_risk"] if facts.groups else [])
    return figure(
        name, partial(draw_curves, facts.labels, panel, counts, rows, height), caption, say("standardised_subject")
    )


def by_time(facts: Facts, name: str, caption: Text, records: Sequence[Record], note: Content = "") -> Table:
    """Absolute risks: a group of rows for each level or pattern, and a row for each time."""
    say = facts.wording("curves")
    compared = bool(records[-1].key.term) and "difference" in records[-1]
    rows = []
    for (term, level), times in groupby(records, lambda each: (each.key.term, each.key.level)):
        rows.append(group(capital(facts.labels.level(term, level)) if term else level))
        for each in times:
            cells: list[Content] = [interval(each, facts.height)]
            if compared:
                cells.append(interval(each, "difference") if "difference" in each else words()["joints"]["reference"])
            rows.append(row(say("at", each.key.at), *cells, style="indent"))
    return table(name, caption, say.each("by_time_columns", compared), rows, note)


def _count_names(statistics: Sequence[str]) -> dict[str, str]:
    return {statistic: words()["counts"][statistic] for statistic in statistics}
