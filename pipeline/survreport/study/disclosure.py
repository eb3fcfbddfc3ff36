"""The rules of disclosure control that `survreport release` applies. They change nothing in a run."""

from typing import Annotated

from pydantic import Field

from survreport.study.fields import Section


class Disclosure(Section):
    """What a data custodian allows out."""

    threshold: Annotated[int, Field(ge=1, le=1000)] = 7
    """Counts from 1 up to this are hidden."""
    round: Annotated[int, Field(ge=5, le=1000)] = 5
    """Every other count is rounded to a multiple of this. A finer step would let sums give the counts away."""
