"""Study and data: the endpoint, who was analysed, and what the analysis assumes."""

from collections.abc import Iterator

from survreport.render.document import Block, Blocks, Figure, Paragraph, Section, Text, figure, joined
from survreport.render.drawing.flow import draw_flow
from survreport.render.facts import Facts
from survreport.render.pieces.names import column_label, unknowns
from survreport.render.pieces.phrases import own_paragraphs
from survreport.render.sections.baseline import baseline_tables
from survreport.render.sections.shaping import shaping
from survreport.render.words import words
from survreport.results import Where

MOST_GROUPS_IN_FLOW, MOST_ARMS_IN_A_STEP = 12, 6


def study(facts: Facts) -> Blocks:
    say, declared = facts.wording("study"), facts.study
    clustered = declared.cluster or (declared.survey and declared.survey.cluster)
    assumptions = say("assumptions", clustered, declared.frailty, causal=declared.type == "exposure-effect")
    blocks: list[Block] = [
        *own_paragraphs(declared.report.text.background),
        Paragraph(joined(_endpoint(facts))),
        Paragraph(joined([*_analysed(facts), *_data_notes(facts)])),
        *shaping(facts),
        Paragraph(assumptions),
        _flow(facts),
        *baseline_tables(facts),
    ]
    yield Section("study", say("title"), blocks)


def _endpoint(facts: Facts) -> Iterator[Text]:
    say, outcome = facts.wording("study"), facts.study.outcome
    name, *competing = facts.description.causes
    starts_late = facts.description.ticks[0] > 0
    own_name = name if facts.names_endpoint and name != "Event" else ""
    yield say("endpoint", own_name, origin="" if outcome.landmark else outcome.origin)
    if outcome.landmark:
        yield say("landmark", outcome.landmark, outcome.origin)
    yield say("recurrence", declared=outcome.recurrent) if facts.recurrent else say("censoring")
    if competing:
        yield say("competing_events", competing)
    if facts.design.has_entry:
        yield say("entry", starts_late)
    if outcome.cutoff:
        yield say("cutoff", outcome.cutoff)
    if facts.study.cluster:
        yield say("clusters", facts.sample["clusters"])
    if weights := facts.get("weights"):
        yield say("weights", facts.study.weights, weights)
        if facts.study.survey:
            yield say("survey", weights)
    if facts.varying:
        yield say("varying", facts.varying, with_focus=facts.focus in facts.varying)


def _analysed(facts: Facts) -> Iterator[Text]:
    say = facts.wording("study")
    if facts.study.population:
        yield say("population", facts.study.population)
    if excluded := facts.get("excluded_as_unknown"):
        yield say("excluded_as_unknown", unknowns(facts), excluded)
    if incomplete := [each for each in facts.find("missing") if each.key.term and each["missing"]]:
        yield say(
            "missing",
            facts.sample["subjects"],
            facts.get("missing"),
            incomplete,
            facts.study.describes_only_the_leading,
        )
    else:
        yield say("none_missing", facts.sample["subjects"])


def _data_notes(facts: Facts) -> Iterator[str]:
    excluded = {step.rows for step in facts.description.exclusions}
    for note in facts.description.notes:
        # The flow diagram shows those where they are all that a rule excluded.
        in_flow = note.kind == "missing_in_keep" and note.rows in excluded
        if note.kind in words()["data_notes"] and not in_flow:
            about, level = column_label(facts, note.about), facts.labels.level(note.about, note.level)
            yield facts.labels.phrase(
                "data_notes", note.kind, rows=facts.labels.formatter.rows(note.rows), about=about, level=level
            )


def _flow(facts: Facts) -> Figure:
    say, sample = facts.wording("study"), facts.sample
    analysed = [say("flow_analysed", sample)]
    if sample["rows_analysed"].value != sample["subjects"].value:
        analysed.append(say("flow_records", sample))
    analysed.append(say("flow_outcomes", facts.get("summary")))
    source, excluded = [str(say("flow_source", sample))], list(excluded_lines(facts))
    drawing = draw_flow(facts.labels, source, excluded, list(map(str, analysed)), list(_groups(facts)))
    return figure("flow", drawing, say("flow_caption"), say("flow_alt", sample))


def excluded_lines(facts: Facts) -> Iterator[str]:
    """The total, and then each reason."""
    say, in_subjects = facts.wording("study"), "subjects_read" in facts.sample
    if facts.sample["subjects_excluded" if in_subjects else "rows_excluded"]:
        yield str(say("flow_excluded", facts.sample))
    for position, step in enumerate(facts.description.exclusions, 1):
        if count := facts.get("flow", level=str(position))["subjects" if in_subjects else "excluded"]:
            rule = "no_record" if step.rule == "other_endpoint" else step.rule
            reason = step.reason or facts.labels.phrase("exclusions", rule, about=column_label(facts, step.column))
            shown = facts.groups if any(step.by_arm.values()) and len(facts.groups) <= MOST_ARMS_IN_A_STEP else ()
            arms = [facts.get("flow", level=str(position), at=Where(facts.focus, code)) for code in shown]
            yield str(say("flow_step", reason, count, arms))


def _groups(facts: Facts) -> Iterator[list[str]]:
    if len(facts.groups) > MOST_GROUPS_IN_FLOW or facts.focus in facts.varying:
        return
    say = facts.wording("study")
    for code in facts.groups:
        group = facts.get("summary", "", facts.focus, code)
        yield [facts.labels.level(facts.focus, code), str(say("flow_group", group)), str(say("flow_outcomes", group))]
