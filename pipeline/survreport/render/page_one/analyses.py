"""A plan's further analyses on page one: the endpoints with their verdicts, and a forest of sensitivity analyses."""

from collections.abc import Iterator, Sequence

from survreport.render.document import Blocks, Content, Figure, Row, Table, Text, joined, row, table, text
from survreport.render.drawing.forest import Row as ForestRow
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.pieces.phrases import DASH, capital, cell, events, interval, listing
from survreport.render.pieces.ratios import forest
from survreport.results.answer import Lead
from survreport.study.plan import PRIMARY, Holm

# Page one has room for so many lines of endpoints and sensitivity analyses: in all, and beside its main figure.
MOST_LINES, MOST_BESIDE_THE_FIGURE = 12, 8
# What a forest's heading, axis and caption take.
FRAME_LINES = 4
MOST_NAMED_IN_FULL = 2


def plan_summary(facts: Facts) -> Blocks:
    if has_endpoints(facts) and _endpoint_lines(facts) <= MOST_LINES:
        yield endpoints_table(facts)
    if has_room_for_all(facts):
        yield from ratio_forest(facts, "sensitivity")


def has_endpoints(facts: Facts) -> bool:
    return bool(facts.focus) and len(_endpoints(facts)) > 1


def left_for_the_section(facts: Facts) -> Blocks:
    if has_endpoints(facts) and _endpoint_lines(facts) > MOST_LINES:
        yield endpoints_table(facts)
    if not has_room_for_all(facts):
        yield from ratio_forest(facts, "sensitivity")


def has_room_for_all(facts: Facts) -> bool:
    return lines_taken(facts) <= MOST_LINES


def lines_on_page_one(facts: Facts) -> int:
    """What has no room there takes none."""
    if has_room_for_all(facts):
        return lines_taken(facts)
    return _endpoint_lines(facts) if _endpoint_lines(facts) <= MOST_LINES else 0


def lines_taken(facts: Facts) -> int:
    ratios = sum(1 for _ in _forest_rows(facts, "sensitivity"))
    return _endpoint_lines(facts) + (ratios and ratios + FRAME_LINES)


def _endpoint_lines(facts: Facts) -> int:
    return sum(len(each.answer.leads) or 1 for each in _endpoints(facts).values()) if has_endpoints(facts) else 0


def named_analyses(facts: Facts, role: str) -> dict[str, Facts]:
    return {name: each for name, each in facts.further.items() if facts.study.analyses[name].role == role}


def _endpoints(facts: Facts) -> dict[str, Facts]:
    """Those that are tested come first, in their order."""
    every = {PRIMARY: facts, **facts.further}
    names = (*facts.study.tested, PRIMARY, *named_analyses(facts, "secondary"))
    return {name: every[name] for name in names if name in every}


def title_of(facts: Facts, name: str) -> str:
    """The entry's own title, or else whatever tells it from the primary analysis."""
    if name == PRIMARY:
        return facts.description.causes[0]
    if title := facts.study.analyses[name].title:
        return title
    own = _marks(facts, facts.further[name])
    is_alone = sum(_marks(facts, each) == own for each in facts.further.values()) == 1
    return own if own and is_alone else capital(name)


def _marks(facts: Facts, other: Facts) -> str:
    pairs = (
        (facts.description.causes[0], other.description.causes[0]),
        (facts.study.population, other.study.population),
    )
    return ", ".join(own for primary, own in pairs if own and own != primary)


def endpoints_table(facts: Facts) -> Table:
    say, study, shown = facts.wording("analyses"), facts.study, _endpoints(facts)
    is_holm = isinstance(study.testing, Holm)
    rows = [line for name, each in shown.items() for line in _endpoint_rows(facts, name, each)]
    single = facts.answer.leads[0].key.level if len(facts.answer.leads) == 1 else None
    caption = say("endpoints_caption", "" if single is None else facts.labels.contrast(facts.focus, single))
    rule = say("under_holm" if is_holm else "in_sequence" if study.tested else "each_alone")
    sides = {each.study.to_test.sides for each in shown.values()}
    one_sided = listing([title_of(facts, name) for name, each in shown.items() if each.study.to_test.sides == 1])
    if any(each.answer.look for each in shown.values()):
        rule = joined([rule, say("by_boundaries")])
    note = joined(
        [rule, say("one_sided", one_sided) if len(sides) > 1 else "", _dagger_note(facts, list(shown.values()))]
    )
    return table(
        "endpoints", caption, say.each("endpoints_columns", sides == {1}), rows, note, prose=True, verdicts=True
    )


def _endpoint_rows(facts: Facts, name: str, own: Facts) -> Iterator[Row]:
    say, leads = own.wording("analyses"), own.answer.leads
    title = text(title_of(facts, name), _dagger(facts, own))
    if not leads:
        yield row(title, events(own.sample), DASH, DASH, say("no_result"))
    for lead in leads:
        record = own.get(*lead.key)
        label = text(title, ": ", own.labels.contrast(own.focus, lead.key.level)) if len(leads) > 1 else title
        p = cell(record, "p_adjusted" if "p_adjusted" in record else "p")
        yield row(label, events(_counts(own)), _estimate(facts, own, lead), p, _verdict(own, lead))


def _estimate(facts: Facts, own: Facts, lead: Lead) -> Text:
    """One of another kind than the column's is named."""
    say, found = own.wording("analyses"), interval(own.get(*lead.key), "estimate")
    if lead.is_difference:
        return say("difference_in_means", found)
    return found if own.ratio == facts.ratio else say("other_ratio", found)


def _verdict(facts: Facts, lead: Lead) -> Text:
    say = facts.wording("analyses")
    if facts.answer.tested is False:
        return say("not_tested")
    if facts.answer.look and not facts.answer.look.concludes:
        return say("not_yet")
    if lead.met is not None:
        earlier_look = facts.answer.look_number if facts.answer.is_follow_up else 0
        return say("verdict", lead.met, bool(facts.study.to_test.margin), bool(lead.claim), earlier_look)
    return say("claimed", more_often=lead.claim > 0) if lead.claim else say("not_claimed")


def _counts(facts: Facts) -> Record:
    return facts.final or facts.sample


def _dagger(facts: Facts, own: Facts) -> str:
    return " †" if own is not facts and own.answer.failed_checks else ""


def _dagger_note(facts: Facts, shown: Sequence[Facts]) -> Content:
    return facts.wording("analyses")("dagger") if any(_dagger(facts, each) for each in shown) else ""


def ratio_forest(facts: Facts, role: str) -> Iterator[Figure]:
    """The analyses of one role, under the primary one's ratios."""
    if rows := list(_forest_rows(facts, role)):
        say, shown = facts.wording("analyses"), list(named_analyses(facts, role).values())
        caption = joined([say("forest_caption", role), _dagger_note(facts, shown)])
        yield from forest(facts, role, rows, say.each("forest_columns"), caption, before=1)


def _forest_rows(facts: Facts, role: str) -> Iterator[ForestRow]:
    # A time ratio runs the other way, and so cannot share an axis with hazard ratios.
    shown = {name: each for name, each in named_analyses(facts, role).items() if each.ratio == facts.ratio}
    if not (shown and facts.focus):
        return
    for name, own in {PRIMARY: facts, **shown}.items():
        title = str(facts.wording("analyses")("primary")) if own is facts else title_of(facts, name)
        title += _dagger(facts, own)
        if not own.answer.leads:
            yield ForestRow(label=title, cells=[events(own.sample), DASH])
        # Many comparisons stand under their analysis, which is then named once.
        if is_grouped := len(own.answer.leads) > MOST_NAMED_IN_FULL:
            yield ForestRow(label=title, heading=True, cells=[events(_counts(own))])
        for lead in own.answer.leads:
            ratio = own.ratio_of_lead(lead)
            contrast = own.labels.contrast(own.focus, lead.key.level)
            is_plain = len(own.answer.leads) == 1 and _contrasts(own) == _contrasts(facts)
            cells = [Text() if is_grouped else events(_counts(own)), interval(ratio, own.ratio)]
            label = contrast if is_grouped else title if is_plain else f"{title}: {contrast}"
            yield ForestRow(label=label, indent=is_grouped, record=ratio, accent=own is facts, cells=cells)


def _contrasts(facts: Facts) -> list[str]:
    return [facts.labels.contrast(facts.focus, lead.key.level) for lead in facts.answer.leads]
