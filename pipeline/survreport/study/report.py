"""The part of the study file that shapes the report. Nothing here changes a number."""

from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator

from survreport.study.fields import AnyCase, FilePath, Names, OneOrMore, Section, Text
from survreport.study.units import TimeUnit

# The sections that `omit` can name, in the order of the report.
OptionalSection = Literal[
    "study",
    "preliminary",
    "strategy",
    "model",
    "prediction",
    "checks",
    "further",
    "multistate",
    "analyses",
    "discussion",
    "methods",
    "decisions",
    "details",
    "checklist",
    "provenance",
]
PAGE_ONE = ("answer", "plan_summary", "failed_checks", "main_figure")
SECTIONS = ("changes", *get_args(OptionalSection))
# A description has none of these.
ABOUT_MODELS = ("strategy", "model", "checks", "further", "decisions")


class OwnText(Section):
    """The author's own paragraphs, shown as plain text."""

    question: Text | None = None
    """The question, for page one."""
    background: Text | None = None
    """What opens the description of the study."""
    discussion: Text | None = None
    """What follows the results."""


class Report(Section):
    """How the report looks. No setting hides a failed check."""

    # A line of names with commas is shown as it is, so it needs neither brackets nor quotes.
    authors: Annotated[Names, BeforeValidator(lambda names: str(names) if isinstance(names, str) else names)] = ()
    """Names for the title block."""
    protocol: Text | None = None
    """The protocol number."""
    logo: FilePath | None = None
    """A PNG or JPEG file for the title block, relative to the study file."""
    draft: bool = False
    """Whether to mark each page as a draft."""
    paper: Annotated[Literal["a4", "letter"], AnyCase] = "a4"
    """The page size of the PDF and Word files."""
    time_unit: TimeUnit | None = None
    """The unit in which time is shown. Default: one that suits the span of follow-up."""
    names: Names = ()
    """Labels, or their first words, that are names and so keep their capital within a sentence."""
    omit: Annotated[tuple[OptionalSection, ...], OneOrMore] = ()
    """Sections to leave out."""
    text: OwnText = OwnText()
    """The author's own paragraphs."""
    templates: FilePath | None = None
    """A folder of templates that replace the built-in ones of the same name, relative to the study file."""
