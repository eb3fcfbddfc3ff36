"""The treatment's ratio within each subgroup, as a forest plot for each arm."""

from collections.abc import Iterator

from survreport.render.document import BREAK, Figure, Table, Text, group, row, table, text
from survreport.render.drawing.canvas import widest, wrap
from survreport.render.drawing.forest import Row as ForestRow
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.pieces.figures import in_parts
from survreport.render.pieces.phrases import events, interval, known
from survreport.render.pieces.ratios import forest
from survreport.results import Where

# The plots of more comparisons than this go into the appendix.
MOST_ARMS_IN_TEXT = 2
MOST_ARMS_ABREAST = 4
HEADING_WIDTH, MOST_HEADING_LINES = 68.0, 3


def subgroup_forests(facts: Facts) -> Iterator[Figure]:
    say, labels = facts.wording("subgroups"), facts.labels
    stratified = facts.study.strata, facts.study.settings.stratify_subgroups
    for position, overall in enumerate(facts.effects, 1):
        arm, control = overall.key.code, facts.groups[0]
        # The side below 1 favours the arm, unless a larger ratio means a lower risk.
        favoured = [arm, control][:: facts.design.family.form.direction]
        yield from forest(
            facts,
            "subgroups" if position == 1 else f"subgroups-arm-{position}",
            list(_rows(facts, overall)),
            [*_arm_headings(facts, arm, control), *say.each("columns")],
            say("caption", labels.contrast(facts.focus, arm), len(facts.effects) > 1, *stratified),
            before=2,
            sides=[say("side", labels.level(facts.focus, code)) for code in favoured],
        )


def subgroup_medians(facts: Facts) -> Iterator[Table]:
    if not any(each.has("median") for each in facts.find("subgroup", "median")):
        return
    say, labels = facts.wording("subgroups"), facts.labels
    caption = say("medians_caption")
    for name, own_caption, arms in in_parts(
        facts, "table", "subgroup-medians", caption, facts.groups, MOST_ARMS_ABREAST
    ):
        rows = []
        for term in facts.study.subgroups:
            rows.append(group(labels.term(term), bold=False))
            for code in labels.variables[term].levels:
                medians = (facts.get("subgroup", "", facts.focus, arm, Where(term, code)) for arm in arms)
                rows.append(
                    row(labels.level(term, code), *(interval(each, "median") for each in medians), style="indent")
                )
        yield table(name, own_caption, [say("subgroup"), *(labels.level(facts.focus, arm) for arm in arms)], rows)


def _arm_headings(facts: Facts, *codes: str) -> list[Text]:
    """The arms' own names, if they fit."""
    arms = [facts.labels.level(facts.focus, code) for code in codes]
    names = [wrap(arm, HEADING_WIDTH) for arm in arms]
    if max(map(len, names)) > MOST_HEADING_LINES or widest(" ".join(arms).split()) > HEADING_WIDTH:
        return facts.wording("subgroups").each("unnamed_arms")
    return [text(*(part for line in lines for part in (line, BREAK))) for lines in names]


def _rows(facts: Facts, overall: Record) -> Iterator[ForestRow]:
    labels, control = facts.labels, facts.groups[0]
    cells = [events(overall), events(facts.get(facts.fit, "final", facts.focus, control))]
    if not facts.study.settings.stratify_subgroups:
        overall = facts.get("cox", "unstratified", facts.focus, overall.key.level) or overall
    cells.append(interval(overall, facts.ratio))
    yield ForestRow(label=str(facts.wording("subgroups")("everyone")), accent=True, record=overall, cells=cells)
    for name in facts.study.subgroups:
        test = facts.get("interaction", term=name)
        yield ForestRow(label=labels.term(name), heading=True, cells=["", "", "", known(test, "p")])
        for code in labels.variables[name].levels:
            treated = facts.get("subgroup", "", facts.focus, overall.key.level, Where(name, code))
            untreated = facts.get("subgroup", "", facts.focus, control, Where(name, code))
            cells = [events(treated), events(untreated), interval(treated, facts.ratio)]
            yield ForestRow(label=labels.level(name, code), indent=True, record=treated, cells=cells)
