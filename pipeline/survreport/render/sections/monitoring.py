"""The looks of each monitored analysis: their boundaries, the alpha that they spent, and the path so far."""

from collections.abc import Iterator

from survreport.render.document import (
    Block,
    Blocks,
    Heading,
    Paragraph,
    Row,
    Section,
    Text,
    figure,
    group,
    joined,
    row,
    table,
    text,
)
from survreport.render.document.chapters import set_apart
from survreport.render.drawing.panels import draw_panels
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.numbers import plain
from survreport.render.page_one.analyses import title_of
from survreport.render.pieces.declared_test import test_name
from survreport.render.pieces.phrases import cell
from survreport.study.plan import PRIMARY, HwangShihDecani

FIGURE_HEIGHT = 130


def monitoring(facts: Facts) -> Blocks:
    monitored = {name: each for name, each in {PRIMARY: facts, **facts.further}.items() if each.answer.look}
    blocks: list[Block] = []
    for position, (name, own) in enumerate(monitored.items()):
        if facts.further:
            blocks.append(Heading(f"looks-{position + 1}", text(title_of(facts, name))))
        blocks += _looks(own) if own is facts else set_apart(_looks(own), f"-{position + 1}")
    if blocks:
        yield Section("monitoring", facts.wording("monitoring")("title"), blocks)


def spending_plan(facts: Facts) -> Text:
    say, study = facts.wording("monitoring"), facts.study
    assert study.monitoring
    spending = study.monitoring.spending
    gamma = plain(spending.gamma) if isinstance(spending, HwangShihDecani) else ""
    return say("plan", f"{study.monitoring.events:,}", spending, gamma, plain(study.alpha), study.to_test.sides)


def _looks(facts: Facts) -> Blocks:
    say, hypothesis = facts.wording("monitoring"), facts.study.to_test
    *earlier, last = facts.find("monitoring")
    unheeded = (*earlier, last) if facts.answer.tested is False else earlier
    was_unheeded = any(each.has("crossed") and each["crossed"] for each in unheeded)
    yield Paragraph(joined([spending_plan(facts), say("unheeded") if was_unheeded else ""]), "opens")
    from_elsewhere = any("crossed" not in each for each in facts.find("monitoring"))
    note = say("note", test_name(facts), hypothesis, from_elsewhere, bool(facts.find("monitoring_ahead")))
    yield table("looks", say("caption"), say.each("columns", hypothesis.sides), _rows(facts), note)
    if "boundaries" not in facts.figures:
        return
    drawing = draw_panels(facts.labels, facts.panels("boundaries"), height=FIGURE_HEIGHT)
    yield figure("boundaries", drawing, say("figure_caption", bool(facts.find("monitoring_ahead"))), say("figure_alt"))


def _rows(facts: Facts) -> Iterator[Row]:
    say, answer = facts.wording("monitoring"), facts.answer

    def cells(look: Record) -> list[Text]:
        return [
            cell(look, name) for name in ("events", "information", "spent", "nominal_alpha", "boundary", "evidence")
        ]

    for look in facts.find("monitoring"):
        is_this = look.key.at == str(answer.look_number) and not answer.is_follow_up
        name = say("look", look.key.at, bool(look["final"]))
        yield row(name, *cells(look), cell(look, "crossed"), style="accent" if is_this else "")
    if ahead := facts.find("monitoring_ahead"):
        yield group(say("ahead"), bold=False)
        yield from (row(say("look", look.key.at, look is ahead[-1]), *cells(look)[:-1], "", "") for look in ahead)
