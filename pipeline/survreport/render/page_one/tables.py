"""Page one's tables for a treatment or an exposure. Each has one population and one adjustment."""

from collections.abc import Callable, Iterator
from functools import partial

from survreport.render.document import Content, Row, Table, Text, joined, row, table
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.pieces.periods import period_headings
from survreport.render.pieces.phrases import DASH, capital, cell, events, interval
from survreport.render.words import words
from survreport.results import At, Step, Where

MOST_MODIFIER_ROWS = 6
# A column's heading, and its cell for a level.
Column = tuple[Text, Callable[[str], Content]]


def ratios_table(facts: Facts) -> Table:
    say, labels, columns = facts.wording("answer_tables"), facts.labels, list(_columns(facts))
    if facts.groups:
        names = {code: labels.level(facts.focus, code) for code in facts.groups}
    else:
        names = {lead.key.code: capital(labels.contrast(facts.focus, lead.key.level)) for lead in facts.answer.leads}
    rows = [row(name, *(cell_of(code) for _, cell_of in columns)) for code, name in names.items()]
    horizon = float(facts.get(*facts.answer.means[0])["horizon"].value) if _shows_means(facts) else None
    # Where the columns are headed by their periods, only the caption can say that the ratios are adjusted.
    caption = say("caption", _shows_risks(facts), facts.is_average and bool(facts.answer.adjusted_for), horizon)
    return table("answer", caption, [labels.term(facts.focus), *(heading for heading, _ in columns)], rows)


def _shows_risks(facts: Facts) -> bool:
    return bool(facts.groups and facts.answer.risk_source) and not (_shows_means(facts) and len(facts.groups) > 2)


def _shows_means(facts: Facts) -> bool:
    return (facts.is_average or facts.answer.test == "rmst") and len(facts.answer.means) > 1


def _columns(facts: Facts) -> Iterator[Column]:
    say, focus, found = facts.wording("answer_tables"), facts.focus, facts.answer
    reference = facts.labels.reference(focus) if facts.groups else None

    def compared(statistic: str, record_of: Callable[[str], Record]) -> Callable[[str], Content]:
        return lambda code: (
            words()["joints"]["reference"] if code == reference else interval(record_of(code), statistic)
        )

    def lead(code: str) -> Record:
        return facts.get("answer", "", focus, code)

    def risk(code: str) -> Record:
        return facts.get("answer_risk", "", focus, code, found.time or "")

    if facts.groups:
        yield say("counts"), lambda code: events(facts.get(facts.fit, "final", focus, code))
    yield say("ratio", bool(found.adjusted_for), facts.is_average), compared("estimate", facts.page_one_ratio)
    if len(found.leads) > 1:
        yield say("holm"), lambda code: cell(lead(code), "p_adjusted")
    if facts.is_average:
        for period, heading in period_headings(facts).items():
            yield heading, compared("hr", partial(_in_period, facts, period))
    if _shows_means(facts) and len(facts.groups) > 2:
        means = {key.level: facts.get(*key) for key in found.means}
        yield say("mean_difference"), compared("difference", lambda code: means.get(code, facts.get(facts.mean)))
    if _shows_risks(facts):
        yield say("risk", found.time), lambda code: interval(risk(code), "risk")
    if _shows_risks(facts) and len(facts.groups) > 2 and not facts.is_average:
        yield say("risk_difference"), compared("difference", risk)
    if found.risk_source == "observed" and facts.curve == "km" and len(facts.groups) == 2 and not facts.is_average:
        yield say("median"), lambda code: interval(facts.get("km", "", focus, code), "median")


def _in_period(facts: Facts, period: At, code: str) -> Record:
    return facts.get("time_split", facts.answer.model, facts.focus, code, period)


def modifiers_table(facts: Facts) -> Table:
    say, rows = facts.wording("answer_tables"), list(_modifier_rows(facts))
    single = facts.answer.leads[0].key.level if len(facts.answer.leads) == 1 else None
    contrast = "" if single is None else facts.labels.contrast(facts.focus, single)
    caption = say("modifiers_caption", contrast, declared=facts.study.modifiers is not None)
    note = say("more_modifiers") if len(rows) > MOST_MODIFIER_ROWS else ""
    headings = say.each("modifiers_columns", corrected=len(facts.answer.modifiers) > 1 or not facts.study.modifiers)
    return table("answer-modifiers", caption, headings, rows[:MOST_MODIFIER_ROWS], note, prose=True)


def _modifier_rows(facts: Facts) -> Iterator[Row]:
    say, labels, leads = facts.wording("answer_tables"), facts.labels, facts.answer.leads
    for name in facts.answer.modifiers:
        test = facts.get("modification", "overall", name)
        for lead in leads:
            found = facts.find("effect", facts.ratio, model=Step("modifier", name), level=lead.key.level)
            places = [(each, each.key.at) for each in found if isinstance(each.key.at, Where)]
            ratios = [say("ratio_at", labels.level(*where), each, facts.ratio) for each, where in places]
            title = labels.with_unit(name)
            if len(leads) > 1:
                title = f"{title}: {labels.contrast(facts.focus, lead.key.level)}"
            p = cell(test, "p_adjusted" if "p_adjusted" in test else "p") if lead is leads[0] else DASH
            yield row(title, joined(ratios, "; "), p)
