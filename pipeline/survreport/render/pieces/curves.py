"""Observed and standardised curves, and absolute risks by time."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import groupby

from survreport.render.document import Content, Figure, Paragraph, Table, Text, figure, group, joined, row, table
from survreport.render.drawing.curves import draw_curves
from survreport.render.drawing.plot import Plot
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.pieces.curve_plot import curve_plot, stop_of
from survreport.render.pieces.phrases import capital, interval
from survreport.render.words import words

MOST_COUNTED_IN_BRIEF = 5


def observed_curves(facts: Facts, name: str, brief: bool = False, height: float = 140) -> Figure | Paragraph:
    """The curves of the treatment or exposure, or of everyone, with their counts. `brief` keeps to those at risk."""
    say, term = facts.wording("curves"), facts.focus
    panel = next((panel for panel in facts.panels("curves") if panel.term == term), None)
    if panel is None:
        return Paragraph(say("too_few_for_curves"))
    if brief or facts.released:
        counted = ["n_risk"] if len(panel.series) <= MOST_COUNTED_IN_BRIEF else []
    else:
        counted = ["n_risk", "censored", "events", *(["competing"] if facts.competing else [])]
    plot = curve_plot(facts, panel, *facts.panels("censorings"))
    subject = say("observed", as_survival=plot.panel.y == "survival", term=term, in_quartiles=not facts.groups)
    remarks = say(
        "observed_remarks",
        varying=term in facts.varying,
        brief=brief,
        counted=bool(counted),
        crude=facts.study.type == "exposure-effect",
        lacks_groups=len(panel.series) < sum(bool(each["n"]) for each in facts.find("summary", model="", term=term)),
    )
    drawing = partial(draw_curves, plot, facts.find("at_risk", model="", term=term), _count_names(counted), height)
    return figure(name, drawing, joined([subject, _key(facts, plot), remarks]), subject)


def _key(facts: Facts, plot: Plot) -> Text:
    """What the shading and the marks mean, and why a curve stops."""
    drawn = plot.panel.series
    key = facts.wording("curves")(
        "key",
        banded=plot.banded and any(series.lower for series in drawn),
        marked=any(series.mark == "ticks" for series in drawn),
        joined_up=any(series.mark == "line" for series in drawn),
    )
    limits = facts.study.report.curves.x_limits
    return joined([key, where_curves_stop(facts, limits[1] if limits else math.inf, [each.level for each in drawn])])


def where_curves_stop(facts: Facts, last: float = math.inf, levels: Sequence[str] = ()) -> Text:
    """Empty if none of these levels' curves stops before the `last` time shown."""
    summaries = [
        each for each in facts.find("summary", model="", term=facts.focus) if each.key.level in levels or not levels
    ]
    if not any(stop_of(facts, each.key.code) < last for each in summaries):
        return Text()
    uncensored = any(each.has("censored") and not each["censored"] for each in summaries)
    return facts.wording("curves")("stops", facts.study.report.curves.fewest_at_risk, len(summaries) > 1, uncensored)


def standardised_source(facts: Facts) -> str:
    """Where the standardised risks that the report shows come from: the same place as page one's."""
    source = facts.results.answer.risk_source
    return source if f"standardised_{source}" in facts.figures else "final"


def standardised_curves(facts: Facts, name: str, height: float = 140) -> Figure:
    say, source = facts.wording("curves"), standardised_source(facts)
    panel = facts.figures["standardised" if source == "final" else f"standardised_{source}"].panels[0]
    plot = curve_plot(facts, panel)
    subject = say("standardised_subject", as_survival=plot.panel.y == "survival")
    caption = say("standardised", subject, bool(facts.groups), not_proportional=bool(facts.focus_varies), source=source)
    counts = facts.find("at_risk", model="final") or facts.find("at_risk", model="", term=facts.focus)
    drawing = partial(draw_curves, plot, counts, _count_names(["n_risk"] if facts.groups else []), height)
    return figure(name, drawing, joined([caption, _key(facts, plot)]), subject)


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
