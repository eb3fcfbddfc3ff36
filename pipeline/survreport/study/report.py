"""The part of the study file that shapes the report. Nothing here changes a number."""

from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator, Field, WithJsonSchema, field_validator

from survreport.study.curves import Curves
from survreport.study.fields import AnyCase, FilePath, Names, OneOrMore, Section, Text
from survreport.study.units import TimeUnit

# The sections that `omit` can name, in the order of the report.
OptionalSection = Literal[
    "monitoring",
    "study",
    "preliminary",
    "main_table",
    "strategy",
    "model",
    "prediction",
    "checks",
    "further",
    "extrapolation",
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
SECTIONS = ("changes", *get_args(OptionalSection), "disclosure")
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


# Such as 14.2.1, S1 or A-3. It is also part of a file's name.
Numeral = Annotated[
    str,
    Field(pattern=r"^[A-Za-z0-9]+([.-][A-Za-z0-9]+)*$", max_length=30),
    WithJsonSchema({"type": ["string", "number"]}),
]
Decimals = Annotated[int, Field(ge=0, le=8)]


class Numbering(Section):
    """The numbers of tables and figures, in every format. Default: 1, 2, 3."""

    tables: Numeral | None = None
    """What stands before each table's own number: `14.2` gives 14.2.1, 14.2.2, and `S` gives S1, S2."""
    figures: Numeral | None = None
    """The same for figures."""
    fixed: dict[str, Numeral] = Field(default_factory=dict)
    """Whole numbers for single tables and figures, by their names: `{table-baseline: 14.1.3}`."""

    @field_validator("fixed")
    @classmethod
    def _are_distinct(cls, fixed: dict[str, str]) -> dict[str, str]:
        holders: dict[tuple[str, str], str] = {}
        for name, number in fixed.items():
            kind = name.partition("-")[0]
            if kind not in ("table", "figure"):
                raise ValueError(f"found '{name}'. A name begins with table- or figure-, as table-baseline does")
            if holders.setdefault((kind, number), name) != name:
                raise ValueError(f"{holders[kind, number]} and {name} are both {number}. Give each its own number")
        return fixed


class Digits(Section):
    """Decimal places, in every format. A number gets more where rounding would contradict its verdict."""

    ratio: Annotated[int, Field(ge=1, le=8)] | None = None
    """Of ratios and their limits. Default: 2, or what suits their size."""
    p: Annotated[int, Field(ge=2, le=8)] | None = None
    """Of p-values. Default: 3 below 0.1, and otherwise 2."""
    percent: Decimals | None = None
    """Of percentages and their differences. Default: 1."""
    time: Decimals | None = None
    """Of times, such as medians. Default: three figures."""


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
    """The page size of the PDF, Word and RTF files."""
    time_unit: TimeUnit | None = None
    """The unit in which time is shown. Default: one that suits the span of follow-up."""
    cutoff: Text | None = None
    """The data cut-off, as RTF and Excel files state it. Default: `outcome.cutoff`."""
    numbering: Numbering = Numbering()
    """The numbers of tables and figures."""
    digits: Digits = Digits()
    """Decimal places."""
    curves: Curves = Curves()
    """How the main curves are drawn."""
    names: Names = ()
    """Labels, or their first words, that are names and so keep their capital within a sentence."""
    omit: Annotated[tuple[OptionalSection, ...], OneOrMore] = ()
    """Sections to leave out."""
    text: OwnText = OwnText()
    """The author's own paragraphs."""
    templates: FilePath | None = None
    """A folder of templates that replace the built-in ones of the same name, relative to the study file."""
