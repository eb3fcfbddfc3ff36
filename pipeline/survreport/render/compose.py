"""Puts the sections together, in their order, as one numbered document."""

from collections.abc import Mapping
from functools import cache

from survreport.render.document import Block, Document, outline, resting_on
from survreport.render.facts import Facts
from survreport.render.own_files import OwnFiles
from survreport.render.own_sections import OwnSections
from survreport.render.sections import BUILDERS
from survreport.render.words import words
from survreport.results import Results
from survreport.results.run import RunInfo
from survreport.study.report import ABOUT_MODELS, PAGE_ONE, SECTIONS


def compose(results: Results, run: RunInfo, own: OwnFiles, further: Mapping[str, Results] | None = None) -> Document:
    facts, study = Facts(results, run, own.wording, further), results.study
    own_sections = cache(lambda: OwnSections(facts, own.templates))

    def part(name: str) -> list[Block]:
        if (file := f"sections/{name}.html") in own.templates:
            return own_sections().blocks(file, with_sections=name in SECTIONS)
        return list(BUILDERS[name](facts))

    say, omitted = facts.wording("title"), (*study.report.omit, *(() if study.fits_models else ABOUT_MODELS))
    if facts.is_open:
        omitted = (*omitted, "checklist", "discussion")
    document = Document(
        study.title,
        say("kicker", study_type="rct" if facts.is_open else study.type),
        say("byline", authors=study.report.authors, protocol=study.report.protocol, date=run.time),
        own.logo,
        page_one=[block for name in PAGE_ONE for block in part(name)],
        body=[block for name in SECTIONS if name not in omitted for block in part(name)],
        stamp=_stamp(facts),
    )
    resting_on(facts.basis, [*document.page_one, *document.body])
    outline.complete(document, study.report.numbering)
    return document


def _stamp(facts: Facts) -> str:
    looks = [each.answer.look for each in (facts, *facts.further.values()) if not each.answer.is_follow_up]
    first = next(filter(None, looks), None)
    kind = "interim" if facts.run.view == "full" and first and not first.final else facts.run.view
    stamps = (words()["stamps"].get(kind), facts.study.report.draft and words()["outline"]["draft"])
    return " · ".join(stamp for stamp in stamps if stamp)
