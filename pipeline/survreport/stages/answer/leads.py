"""Page one's ratios: their intervals, and the claim that each one's test allows."""

import math
from collections.abc import Generator, Mapping
from typing import TypeVar

import numpy as np

from survreport.modelling.arms import Evidence
from survreport.modelling.dependence import clusters_of, corrected, corrected_p, correction
from survreport.modelling.estimates import Estimated, Statistics, comparisons, estimate_of, ratio_values
from survreport.modelling.modeller import Model
from survreport.results import Key, Output, numbers
from survreport.results.answer import Answer, DeclaredTest, Lead
from survreport.stages.context import Analysis
from survreport.stats.inference import ChiSquare, Estimate, holm
from survreport.study.terms import Term, Terms

T = TypeVar("T")
SHOWN = ("estimate", "lower", "upper", "missing_information")
# Yields page one's rows, and returns what they amount to.
Deciding = Generator[Output, None, Answer]


def ratios_of(model: Model, name: str) -> dict[str, Estimated]:
    """A variable's log ratios by level, with the correction for few clusters."""
    cohort, coding, ratios = model.cohort, model.modeller.codings.coding(name), {}
    for level, contrast in comparisons(model, name).items():
        compared = None
        if coding.info.is_factor and clusters_of(cohort) is not None:
            compared = np.isin(cohort.values[name], (coding.reference, list(coding.info.levels).index(level)))
        ratios[level] = corrected(estimate_of(model, contrast), correction(model, name, compared))
    return ratios


def wald_evidence(model: Model, ratio: Estimated) -> Evidence:
    if not isinstance(ratio, Estimate):
        return Evidence()
    return Evidence(ratio.p, model.form.direction * int(np.sign(ratio.value)))


def wald_test(model: Model) -> DeclaredTest:
    return "robust_wald" if model.modeller.robust else "wald"


def term_p(model: Model, terms: Terms, *tested: Term) -> float:
    """The p of some terms together, in a model of `terms` on this model's rows."""
    test = model.modeller.test(terms, *tested)
    return corrected_p(test, correction(model, tested[0])) if isinstance(test, ChiSquare) else math.nan


def adjusted_by_holm(p: Mapping[T, float]) -> dict[T, float]:
    """A comparison that cannot be tested still counts among those that were planned."""
    adjusted = holm([1.0 if math.isnan(each) else each for each in p.values()])
    return {name: math.nan if math.isnan(p[name]) else each for name, each in zip(p, adjusted, strict=True)}


def leads_of(
    analysis: Analysis,
    source: Key,
    ratios: Mapping[str, Estimated],
    evidence: Mapping[str, Evidence],
    may_claim: bool = True,
) -> Generator[Output, None, tuple[Lead, ...]]:
    """A row for each level of the source's term. Several comparisons share the level, under Holm's correction."""
    settings = analysis.study.settings
    adjusted, leads = adjusted_by_holm({level: each.p for level, each in evidence.items()}), []
    for level, ratio in ratios.items():
        found, key = evidence[level], Key("answer", term=source.term, level=level)
        claim = found.direction if may_claim and adjusted[level] < settings.alpha else 0
        shown = ratio_values(ratio, analysis.study, "estimate")
        values: Statistics = {name: shown[name] for name in SHOWN if name in shown}
        values |= {"p": found.p, "p_adjusted": adjusted[level]} if len(ratios) > 1 else {"p": found.p}
        row = numbers(key, values | {"threshold": settings.alpha, "claim": claim})
        yield row
        estimate, lower, upper = (row.values[name] for name in ("estimate", "lower", "upper"))
        leads.append(Lead(key, source._replace(level=level), analysis.design.measure, estimate, lower, upper, claim))
    return tuple(leads)
