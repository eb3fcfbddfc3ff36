"""A prediction study's answer: its most honest estimate of concordance, and then the model's ratios."""

from dataclasses import replace

from survreport.results import Key, NotEstimable
from survreport.results.answer import Lead
from survreport.stages.answer.association import association_answer
from survreport.stages.answer.leads import Deciding
from survreport.stages.context import Analysis

MOST_HONEST_FIRST = ("external", "corrected", "apparent")


def prediction_answer(analysis: Analysis) -> Deciding:
    found = yield from association_answer(analysis)
    for kind in MOST_HONEST_FIRST:
        key = Key("performance", kind)
        if "concordance" in (values := analysis.values(key)):
            lower, upper = (values.get(f"concordance_{side}", NotEstimable.UNDEFINED) for side in ("lower", "upper"))
            return replace(
                found, leads=(Lead(key, key, "concordance", values["concordance"], lower, upper), *found.leads)
            )
    return found
