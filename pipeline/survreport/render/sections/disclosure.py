"""In a release: what was done to the numbers, for the data custodian, and which run they come from."""

from collections.abc import Iterator

from survreport.render.document import Block, Blocks, Paragraph, Row, Section, bullets, code, row, table
from survreport.render.facts import Facts
from survreport.render.pieces.phrases import capital
from survreport.render.words import words
from survreport.results.run import ReleaseInfo


def disclosure(facts: Facts) -> Blocks:
    if not (release := facts.run.release):
        return
    say, rule = facts.wording("disclosure"), facts.study.disclosure
    hashes = [row(say("manifest"), code(release.manifest)), row(say("study_file"), code(facts.run.provenance.study))]
    blocks: list[Block] = [
        Paragraph(say("opening"), "opens"),
        bullets(say(name, rule) for name in ("counts", "derived", "curves", "values", "estimates")),
        table("withheld", say("withheld_caption"), say.each("withheld_columns"), _withheld(release), prose=True),
        Paragraph(say("unchecked")),
        Paragraph(say("made", facts.run, facts.study.settings.seed)),
        table("provenance", say("hashes_caption"), say.each("hashes_columns"), hashes, prose=True),
    ]
    yield Section("disclosure", say("title"), blocks, style="appendix")


def _withheld(release: ReleaseInfo) -> Iterator[Row]:
    """By reason. Whatever has no words of its own is in changes.csv."""
    withheld = [each for each in release.alterations if each.change == "withheld"]
    gone = {f"{each.result}.{part}" for each in withheld for part in each.parts}
    for reason, why in words()["why_withheld"].items():
        if names := list(dict.fromkeys(name for part, name in words()[f"withheld_{reason}"].items() if part in gone)):
            yield row(capital("; ".join(names)), why)
