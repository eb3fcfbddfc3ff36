"""The periods within which hazard ratios are given."""

from survreport.render.document import Content, Text
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.results import At


def period_spans(facts: Facts) -> dict[At, Text]:
    """Each period's span within a sentence."""
    say = facts.wording("remedies")

    def bound(period: Record, side: str) -> Content:
        if side not in period:
            return ""
        return facts.labels.when(float(period[side].value)) if period.has(side) else period[side]

    return {each.key.at: say("span", bound(each, "from"), bound(each, "to")) for each in facts.find("period")}


def period_headings(facts: Facts) -> dict[At, Text]:
    return {period: facts.wording("remedies")("span_heading", span) for period, span in period_spans(facts).items()}
