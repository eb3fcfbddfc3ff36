"""How each check records its verdict."""

from collections.abc import Iterator

from survreport.modelling.estimates import Statistics
from survreport.results import Decision, Finding, Key, NotEstimable, Output, numbers


def judged(check: str, evidence: Key, values: Statistics) -> Iterator[Output]:
    """`values` hold the evidence, its `threshold` and whether it `failed`."""
    yield numbers(evidence, values)
    untestable = isinstance(values.get("p_adjusted"), NotEstimable)
    yield Decision(
        check, evidence.term, "untestable" if untestable else "failed" if values["failed"] else "passed", evidence
    )
    if values["failed"]:
        yield Finding(check, evidence, (evidence.term,) if evidence.term else ())
