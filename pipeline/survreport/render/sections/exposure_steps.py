"""How an exposure's confounders and modifiers were chosen."""

from collections.abc import Iterator, Sequence

from survreport.render.document import Blocks, Heading, Paragraph, Table, Text, bullets, joined, row, table
from survreport.render.drawing.forest import Row as ForestRow
from survreport.render.facts import Facts
from survreport.render.lookup import Record
from survreport.render.pieces.phrases import DASH, capital, cell, interval, known
from survreport.render.pieces.ratios import comparison, estimates, forest, most_changed
from survreport.render.words import words
from survreport.results import Step


def exposure_steps(facts: Facts) -> Blocks:
    crude = facts.find("effect", facts.ratio, model="crude")
    if not facts.selects:
        yield Paragraph(facts.wording("exposure_steps")("only_describing"))
    yield from _confounders(facts, crude)
    yield from _modifiers(facts)
    yield from _kept(facts, several=len(crude) != 1)


def _confounders(facts: Facts, crude: Sequence[Record]) -> Blocks:
    say, several = facts.wording("exposure_steps"), len(crude) != 1
    tried = facts.find("confounding", model="one_at_a_time")
    yield Heading("confounders", say("confounders_heading"))
    yield Paragraph(say("step_1", estimates(facts, crude), facts.final))
    yield Paragraph(
        say(
            "steps_2_and_3",
            several=several,
            threshold=tried[0]["threshold"],
            per_deviation=bool(facts.find("effect", model="crude", level="")),
            confounders=[each.key.term for each in tried if each["confounder"]],
            forced=facts.study.forced,
        )
    )
    if crude:
        caption = say("forest_caption", only_comparison="" if several else comparison(facts, crude[0]))
        yield from forest(facts, "confounders", list(_forest_rows(facts, crude)), say.each("forest_columns"), caption)


def _forest_rows(facts: Facts, crude: Sequence[Record]) -> Iterator[ForestRow]:
    several = len(crude) > 1
    most_moved = {name: most_changed(facts, crude, facts.fit, Step("adjusted", name)) for name in facts.study.others}
    for alone in crude:
        if several:
            yield ForestRow(label=capital(comparison(facts, alone)), heading=True)
        label = words()["model_names"]["crude"]
        yield ForestRow(label=label, accent=True, indent=several, record=alone, cells=[interval(alone, facts.ratio)])
        for name in facts.study.others:
            adjusted = facts.get(facts.fit, Step("adjusted", name), facts.focus, alone.key.level)
            change = facts.get("confounding", "one_at_a_time", name)["change"]
            cells = [interval(adjusted, facts.ratio), change if alone is most_moved[name] else ""]
            yield ForestRow(label=f"+ {facts.labels.term(name)}", indent=several, record=adjusted, cells=cells)


def _modifiers(facts: Facts) -> Blocks:
    say, holm = facts.wording("exposure_steps"), bool(facts.get("confounding")["holm"])
    yield Heading("modifiers", say("modifiers_heading"))
    if facts.find("interaction", model=""):
        found = [each.term for each in facts.decisions("modifier") if each.outcome == "modifier"]
        yield Paragraph(say("step_4", holm, found, on_page_one=bool(facts.answer.modifiers)))
        yield _interactions(facts, holm)
    else:
        yield Paragraph(say("step_4_without_tests"))


def _interactions(facts: Facts, holm: bool) -> Table:
    say, rows = facts.wording("exposure_steps"), []
    for decision in facts.decisions("modifier"):
        test = facts.evidence(decision)
        corrected = [cell(test, "p_adjusted") if test.has("p") else DASH] if holm else []
        cells = [known(test, "chisq"), known(test, "df"), cell(test, "p"), *corrected]
        rows.append(row(facts.labels.term(decision.term), *cells, words()["outcomes"][decision.outcome]))
    return table(
        "interactions", say("interactions_caption"), say.each("interactions_columns", holm), rows, verdicts=True
    )


def _kept(facts: Facts, several: bool) -> Blocks:
    say, stability = facts.wording("exposure_steps"), facts.get("stability")
    yield Heading("chosen", say("kept_heading"))
    yield Paragraph(
        say(
            "steps_5_to_7",
            working=facts.models["provisional"].terms[1:],
            offered=bool(facts.find("confounding", model="add_back")),
            added=[each.term for each in facts.decisions("add_back") if each.outcome == "added"],
        )
    )
    yield Paragraph(joined([_step_8(facts), say("stability", stability) if stability.has("same_share") else ""]))
    yield bullets(_fate(facts, name, several) for name in facts.study.others)
    if any(_usually_kept(facts, name) for name in facts.study.others if name not in facts.terms):
        yield Paragraph(say("left_out_but_usually_kept"))
    yield Paragraph(say("mediator_warning"))


def _usually_kept(facts: Facts, name: str) -> bool:
    resampled = facts.get("stability", term=name)
    return resampled.has("share") and float(resampled["share"].value) > 0.5


def _step_8(facts: Facts) -> Text:
    say, together = facts.wording("exposure_steps"), facts.get("confounding", "together")
    if not any(each.outcome in ("left_out", "untestable") for each in facts.decisions("add_back")):
        return say("step_8_without_need")
    if not together.has("gap"):
        return say("step_8_without_gap", together)
    return say("step_8", together, [each.term for each in facts.decisions("together")], facts.selects)


def _fate(facts: Facts, name: str, several: bool) -> Text:
    """Whether one variable was kept, and why."""
    say, study = facts.wording("exposure_steps"), facts.study
    alone, back = facts.get("confounding", "one_at_a_time", name), facts.get("confounding", "add_back", name)
    chosen, resampled = facts.get("selection", "final", name), facts.get("stability", term=name)
    if name in study.forced or name in study.interacting or not facts.selects:
        reason = say("declared", several, alone if alone.has("change") else None)
    elif not alone.has("change"):
        reason = say("unjudged", alone)
    elif alone["confounder"]:
        reason = say("large_change", several, alone)
    elif back.has("change"):
        reason = say("two_changes", several, alone, back)
    else:
        reason = say("small_change", several, alone)
    return say(
        "fate",
        name,
        kept=bool(chosen["selected"]),
        reason=reason,
        restored=bool(chosen["restored"]),
        interaction=facts.get("interaction", term=name) if chosen["modifier"] else None,
        holm=bool(facts.get("confounding")["holm"]),
        resampled=resampled if resampled.has("share") and name not in study.forced else None,
        as_modifier=bool(chosen["modifier"]) and resampled.has("modifier_share"),
    )
