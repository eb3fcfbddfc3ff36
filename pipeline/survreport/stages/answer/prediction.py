"""A prediction study's answer: its most honest estimate of concordance, and then the model's ratios."""

from dataclasses import replace

from survreport.results import Finding, Key, NotEstimable
from survreport.results.answer import Answer, Lead
from survreport.stages.answer.association import association_answer
from survreport.stages.answer.leads import Deciding
from survreport.stages.context import Analysis

MOST_HONEST_FIRST = ("external", "corrected", "apparent")


def prediction_answer(analysis: Analysis) -> Deciding:
    found = yield from association_answer(analysis)
    return with_performance(found, analysis)


def matters(finding: Finding, analysis: Analysis) -> bool:
    """A prediction model's hazards need not be proportional, unless that harms its predictions."""
    return finding.check != "proportional_hazards" or bool(analysis.values(Key("hazards_harm")).get("failed", True))


def with_performance(found: Answer, analysis: Analysis) -> Answer:
    for kind in MOST_HONEST_FIRST:
        key = Key("performance", kind)
        if "concordance" in (values := analysis.values(key)):
            lower, upper = (values.get(f"concordance_{side}", NotEstimable.UNDEFINED) for side in ("lower", "upper"))
            return replace(
                found, leads=(Lead(key, key, "concordance", values["concordance"], lower, upper), *found.leads)
            )
    return found
