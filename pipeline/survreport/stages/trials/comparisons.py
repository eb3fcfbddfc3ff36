"""A trial's further comparisons of its arms: weighted tests, each pair alone, and the ratios without the strata."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import ndtri

from survreport.arrays import Floats
from survreport.modelling.arms import Evidence, TwoArms
from survreport.modelling.dependence import clustered, clusters_of, corrected, few_clusters
from survreport.modelling.estimates import comparisons, estimate_of, ratio_values
from survreport.modelling.modeller import Modeller
from survreport.results import Feature, Key, Output, numbers
from survreport.stages.context import Analysis
from survreport.stages.recording.models import counts
from survreport.stages.stage import UNWEIGHTED, WEIGHTED, stage
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.curves.weighted_logrank import chance_of_exceeding, fleming_harrington
from survreport.study.plan import Hypothesis


def weighted_name(powers: Sequence[float]) -> str:
    return "_".join(("fh", *(f"{power:g}" for power in powers)))


def _pairs(analysis: Analysis, modeller: Modeller) -> list[TwoArms]:
    """Each arm with the reference; none where there is no model."""
    arms = comparisons(analysis.final, analysis.focus) if analysis.final.usable else {}
    return [TwoArms(modeller, analysis.focus, arm) for arm in arms]


@stage(honours=UNWEIGHTED - {Feature.RECURRENT}, asked=lambda study: study.to_test.powers, essential=True)
def weighted_tests(analysis: Analysis) -> Iterator[Output]:
    """Compute the declared Fleming-Harrington tests of each arm, and MaxCombo's p."""
    hypothesis = analysis.study.to_test
    for pair in _pairs(analysis, analysis.final.modeller):
        rows, key = pair.rows, Key("weighted_logrank", term=analysis.focus, level=pair.arm)
        sets = RiskSets(rows.time, rows.event, rows.entry, rows.strata(pair.modeller.strata), ties=pair.modeller.ties)
        scores = fleming_harrington(sets, pair.treated, hypothesis.powers, clusters_of(rows))
        each_alone = [pair.evidence(z) for z in scores.z.tolist()]
        for (rho, gamma), z, found in zip(hypothesis.powers, scores.z, each_alone, strict=True):
            values = {"rho": rho, "gamma": gamma, "z": z, "p": found.on_the_sides_of(hypothesis).p}
            yield numbers(key._replace(model=weighted_name((rho, gamma))), values)
        if hypothesis.kind == "maxcombo":
            z, p = _maxcombo(each_alone, scores.covariance, hypothesis)
            yield numbers(key._replace(model="maxcombo"), {"z": z, "p": p})


def _maxcombo(tests: list[Evidence], covariance: Floats, hypothesis: Hypothesis) -> tuple[float, float]:
    """The most extreme z, and its p."""
    known = np.flatnonzero([not np.isnan(each.p) for each in tests])
    if not len(known):
        return np.nan, np.nan
    z = np.array([tests[i].z for i in known], dtype=float)
    # The normal deviates with the same p. They differ from z only where few clusters call for Student's t.
    deviates = -np.sign(z) * ndtri([max(tests[i].p / 2, 1e-300) for i in known])
    towards = np.abs(deviates) if hypothesis.sides == 2 else hypothesis.direction * deviates
    p = chance_of_exceeding(float(towards.max()), covariance[np.ix_(known, known)], hypothesis.sides)
    return float(z[towards.argmax()]), p


@stage(honours=WEIGHTED)
def pairwise(analysis: Analysis) -> Iterator[Output]:
    """With several arms, fit and test each against the reference on those two arms' rows alone."""
    if len(analysis.cohort.variables[analysis.focus].levels) < 3:
        return
    for pair in _pairs(analysis, clustered(analysis.final).modeller):
        model, test = pair.modeller.subset(pair.in_either).model((analysis.focus,)), pair.log_rank()
        ratio = estimate_of(model, comparisons(model, analysis.focus)[pair.arm], unique=True)
        values = ratio_values(corrected(ratio, few_clusters(model.cohort)), analysis.study, model.form.ratio)
        shown = {name: values[name] for name in ("coef", "se", model.form.ratio, "lower", "upper")}
        key = Key("pairwise", term=analysis.focus, level=pair.arm)
        yield numbers(key, counts(model.cohort) | shown | {"z": test.z or 0.0, "p": test.p})


@stage(honours=WEIGHTED, asked=lambda study: study.strata)
def unstratified(analysis: Analysis) -> Iterator[Output]:
    """Fit the primary model, and test each arm, as if there were no strata."""
    modeller = clustered(analysis.final).modeller.variant(strata=())
    model, key = modeller.model((analysis.focus,)), Key("cox", "unstratified", analysis.focus)
    for pair in _pairs(analysis, modeller):
        ratio = estimate_of(model, comparisons(model, analysis.focus)[pair.arm])
        values = ratio_values(corrected(ratio, few_clusters(model.cohort)), analysis.study)
        test = pair.log_rank()
        yield numbers(key._replace(level=pair.arm), values)
        yield numbers(Key("unstratified_test", "", analysis.focus, pair.arm), {"z": test.z or 0.0, "p": test.p})
