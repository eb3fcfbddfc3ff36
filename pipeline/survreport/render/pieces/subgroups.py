"""The ratio of the treatment or exposure within each subgroup, as a forest plot for each comparison."""

from collections.abc import Iterator

from survreport.render.document import BREAK, Blocks, Figure, Heading, Paragraph, Table, Text, group, row, table, text
from survreport.render.drawing.canvas import widest, wrap
from survreport.render.drawing.forest import Row as ForestRow
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.pieces.figures import in_parts
from survreport.render.pieces.phrases import events, interval, known, listing
from survreport.render.pieces.ratios import forest
from survreport.results import Where

# The plots of more comparisons than this go into the appendix.
MOST_ARMS_IN_TEXT = 2
MOST_ARMS_ABREAST = 4
HEADING_WIDTH, WIDEST_HEADING = 68.0, 85.0


def subgroup_results(facts: Facts) -> Blocks:
    if not (facts.study.subgroups and _comparisons(facts)):
        return
    say, verdicts = facts.wording("subgroups"), facts.decisions("subgroup")
    several = sum(each.outcome != "untestable" for each in verdicts) > 1

    def tested(outcome: str) -> list[Text]:
        return [say("tested", each.term, facts.evidence(each), several) for each in verdicts if each.outcome == outcome]

    has_gaps = any(not each.has(facts.ratio) for each in facts.find("subgroup", facts.ratio))
    yield Heading("subgroups", say("heading"))
    yield Paragraph(
        say(
            "verdicts",
            differing=listing(tested("differs")),
            consistent=listing(tested("consistent"), "or"),
            untestable=listing([facts.label(each.term) for each in verdicts if each.outcome == "untestable"], "or"),
            robust_with_gaps=has_gaps and bool(facts.design.clustered or facts.study.frailty),
            several=several,
        )
    )
    yield from subgroup_forests(facts, in_text=True)


def _comparisons(facts: Facts) -> list[Record]:
    """In all subjects. Of many ordered levels, the last comes first."""
    if facts.trial:
        return facts.effects
    empty = facts.labels.variables[facts.focus].empty_levels
    found = [each for each in facts.find("effect", facts.ratio, model="overall") if each.key.level not in empty]
    return [found[-1], *found[:-1]] if len(found) > MOST_ARMS_IN_TEXT and _is_ordered(facts) else found


def _is_ordered(facts: Facts) -> bool:
    return not facts.trial and facts.labels.variables[facts.focus].type == "ordinal"


def subgroup_forests(facts: Facts, in_text: bool) -> Iterator[Figure]:
    """Those of the text, or those of the appendix."""
    say, labels, comparisons = facts.wording("subgroups"), facts.labels, _comparisons(facts)
    shown_in_text = len(comparisons) if len(comparisons) <= MOST_ARMS_IN_TEXT else int(_is_ordered(facts))
    stratified = facts.study.strata, facts.study.settings.stratify_subgroups
    for position, overall in enumerate(comparisons, 1):
        if (position <= shown_in_text) != in_text:
            continue
        pair = [overall.key.code, labels.reference(facts.focus)] if facts.groups else []
        # The side below 1 favours the arm, unless a larger ratio means a lower risk.
        favoured = pair[:: facts.design.family.form.direction] if facts.trial else []
        counted = _arm_headings(facts, *pair) if pair else [say("counts")]
        contrast = labels.contrast(facts.focus, overall.key.level)
        yield from forest(
            facts,
            "subgroups" if position == 1 else f"subgroups-arm-{position}",
            list(_rows(facts, overall, pair)),
            [*counted, *say.each("columns")],
            say("caption", contrast, len(comparisons) > 1, *stratified, adjusted=bool(facts.answer.adjusted_for)),
            before=len(counted),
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
    """The arms' own names, on as many lines as they need. A long word widens the columns before it is broken."""
    arms = [facts.labels.level(facts.focus, code) for code in codes]
    width = min(max(HEADING_WIDTH, widest(" ".join(arms).split())), WIDEST_HEADING)
    names = [wrap(arm, width) for arm in arms]
    return [text(*(part for line in lines for part in (line, BREAK))) for lines in names]


def _rows(facts: Facts, overall: Record, pair: list[str]) -> Iterator[ForestRow]:
    """`pair` holds the two levels that are compared, if the exposure has levels."""
    labels, level = facts.labels, overall.key.level
    cells = [events(facts.get(facts.fit, "final", facts.focus, code)) for code in pair] or [events(facts.final)]
    if not facts.study.settings.stratify_subgroups:
        overall = facts.get("cox", "unstratified", facts.focus, level) or overall
    cells.append(interval(overall, facts.ratio))
    yield ForestRow(label=str(facts.wording("subgroups")("everyone")), accent=True, record=overall, cells=cells)
    for name in facts.study.subgroups:
        test = facts.get("interaction", "" if facts.trial else "subgroups", name)
        yield ForestRow(label=labels.term(name), heading=True, cells=[*[""] * len(cells), known(test, "p")])
        for code in labels.variables[name].levels:
            at = Where(name, code)
            counted = [facts.get("subgroup", "", facts.focus, each, at) for each in pair]
            ratio = facts.get("subgroup", "", facts.focus, level, at)
            own = [*map(events, counted or [facts.get("subgroup", at=at)]), interval(ratio, facts.ratio)]
            yield ForestRow(label=labels.level(name, code), indent=True, record=ratio, cells=own)
