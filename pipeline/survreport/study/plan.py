"""The parts of the study file that make it an analysis plan: further analyses, and their order of testing."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Discriminator, Tag

from survreport.study.fields import AnyCase, Names, Section, Text

# The name of the study's own analysis.
PRIMARY = "primary"
Role = Literal["secondary", "sensitivity", "negative-control"]


class FurtherAnalysis(Section):
    """Each named entry changes the study by any of its keys, as a `matrix` alternative does. `null` removes a key."""

    model_config = ConfigDict(extra="allow")

    role: Annotated[Role, AnyCase]
    """Another endpoint; the same question under other assumptions; or an outcome that cannot be affected."""
    title: Text | None = None
    """Its name in the report. Default: its outcome's label or its population, where that is its own."""


class Holm(Section):
    """In place of a fixed sequence, analyses that share one level."""

    holm: Names
    """Their names."""


def _has_keys(value: Any) -> str:
    return WITH_KEYS if isinstance(value, dict | Section) else PLAIN


# A key that takes either form is judged by the one that it has. These tags are no part of a fault's place.
WITH_KEYS, PLAIN = "[with keys]", "[plain]"
ByForm = Discriminator(_has_keys)
Testing = Annotated[Annotated[Names, Tag(PLAIN)] | Annotated[Holm, Tag(WITH_KEYS)], ByForm]
