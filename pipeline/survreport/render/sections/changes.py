"""What changed since the run before, repeated looks at a trial, and the locked plan."""

from collections.abc import Sequence

from survreport.render.document import Block, Blocks, Heading, Paragraph, Section, Table, Text, row, table
from survreport.render.document.reading import read_blocks
from survreport.render.facts import Facts
from survreport.render.history_pages import changes_markup
from survreport.results.run import Edit, LockedPlan


def changes(facts: Facts) -> Blocks:
    say, run = facts.wording("changes"), facts.run
    blocks: list[Block] = []
    if run.changes:
        # The same words as those of `survreport diff`.
        blocks += read_blocks(changes_markup(run.changes), {}, with_sections=False)
        if run.reason:
            blocks.insert(1, Paragraph(say("reason", run.reason)))
    if facts.unguarded_looks:
        blocks.append(Paragraph(say("looks", run.looks)))
    if edits := run.changed_after_a_look:
        blocks.append(
            _edits(facts, "after-a-look", say("after_a_look_caption"), say.each("after_a_look_columns"), edits)
        )
    if run.plan:
        if run.changes:
            blocks.append(Heading("locked-plan", say("plan_heading")))
        blocks += _plan(facts, run.plan)
    if blocks:
        yield Section("changes", say("plan_heading" if run.plan and not run.changes else "title"), blocks)


def _plan(facts: Facts, plan: LockedPlan) -> Blocks:
    say = facts.wording("changes")
    yield Paragraph(say("locked", plan))
    if plan.deviations:
        yield _edits(facts, "deviations", say("deviations_caption"), say.each("deviations_columns"), plan.deviations)
    for number, amendment in enumerate(plan.amendments, 1):
        caption, headings = say("amendment_caption", amendment), say.each("amendment_columns")
        yield Paragraph(say("amended", amendment))
        yield _edits(facts, f"amendment-{number}", caption, headings, amendment.edits)


def _edits(facts: Facts, name: str, caption: Text, headings: Sequence[Text], edits: Sequence[Edit]) -> Table:
    absent = facts.wording("changes")("not_given")
    rows = (row(edit.key, edit.before or absent, edit.after or absent) for edit in edits)
    return table(name, caption, headings, rows, prose=True)
