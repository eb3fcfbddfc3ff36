"""Whether the development sample could support the candidates."""

from collections.abc import Iterator

import numpy as np

from survreport.modelling.modeller import Test
from survreport.modelling.selection import all_terms
from survreport.modelling.subjects import origin_of
from survreport.results import Finding, Key, Output, numbers
from survreport.stages.context import Analysis
from survreport.stages.stage import ONE_ROW_EACH, stage
from survreport.stats.inference import ChiSquare, normal_quantile
from survreport.stats.validation.sample_size import (
    TARGET_SHRINKAGE,
    TOLERATED_OPTIMISM,
    TOLERATED_RISK_MARGIN,
    Riley,
    risk_margin,
)


def heuristic_shrinkage(test: Test) -> float:
    """Van Houwelingen's factor, from the test of all the candidates together."""
    return max(1 - test.df / test.chisq, 0) if isinstance(test, ChiSquare) and test.chisq else 0.0


@stage(honours=ONE_ROW_EACH)
def sample_size(analysis: Analysis) -> Iterator[Output]:
    """Apply Riley's criteria, counting the parameters of every candidate, whether or not it was kept."""
    modeller, terms = analysis.final.modeller, all_terms(analysis.study)
    cohort = modeller.cohort
    subjects, events, person_time = cohort.subjects, int(cohort.event.sum()), cohort.person_time
    test = modeller.test(terms, *terms)
    if not isinstance(test, ChiSquare) or not person_time:
        return
    # It also turns the apparent R² into the one to expect in new subjects.
    heuristic = heuristic_shrinkage(test)
    yield numbers(Key("shrinkage"), {"heuristic": heuristic})
    riley = Riley(test.df, heuristic * -np.expm1(-test.chisq / subjects), events / subjects)

    needs = {
        "shrinkage": (riley.subjects_for_shrinkage, TARGET_SHRINKAGE),
        "optimism": (riley.subjects_for_optimism, TOLERATED_OPTIMISM),
    }
    for criterion, (needed, target) in needs.items():
        found = {"needed": needed, "target": target, "met": subjects >= needed}
        yield numbers(Key("riley", criterion), found)
    horizon = min(analysis.description.times[-1], cohort.time[-1])
    z = normal_quantile(analysis.study.settings.confidence)
    margin = risk_margin(events, int(np.sum(cohort.cause > 1)), person_time, max(horizon - origin_of(cohort), 0), z)
    precise = margin <= TOLERATED_RISK_MARGIN
    precision = {"margin": margin, "horizon": horizon, "tolerated": TOLERATED_RISK_MARGIN, "met": precise}
    yield numbers(Key("riley", "precision"), precision)

    needed = max(needed for needed, _ in needs.values())
    counts = {"n": subjects, "events": events, "parameters": test.df, "events_per_parameter": events / test.df}
    fit = {"r_squared": riley.r_squared, "max_r_squared": riley.max_r_squared}
    yield numbers(Key("riley"), {**counts, **fit, "needed": needed, "met": precise and subjects >= needed})
    if subjects < needed:
        yield Finding("sample_too_small", Key("riley"))
