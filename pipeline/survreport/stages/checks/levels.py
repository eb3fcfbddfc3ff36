"""How the checks share `settings.check_alpha`, and when a departure is big enough to matter."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from survreport.modelling.dependence import corrected_p
from survreport.modelling.estimates import Statistics
from survreport.modelling.modeller import Model, Test
from survreport.results import Key, NotEstimable, Output
from survreport.stages.context import Analysis
from survreport.stages.recording.verdicts import judged
from survreport.stats.inference import ChiSquare, holm
from survreport.study.terms import Term, main_effects

# The least departure that fails, as a standard deviation of the log hazard. Under two equal groups it is a ratio that
# differs by about a fifth between the first and second half of the events. It decides only above some 2,000 events.
LEAST_SIZE = 0.05


def level_of(check: str, analysis: Analysis) -> float:
    """This check's part of the level, by Bonferroni's rule. The checks that most often matter get the larger parts."""
    study, design, final = analysis.study, analysis.design, analysis.final
    has_lines = any(not final.cohort.variables[name].is_factor for name in main_effects(final.terms))
    parts = {
        "proportional_hazards": 4 * design.family.proportional_hazards,
        "functional_form": 4 * has_lines,
        "competing_event": 2 * (design.competing and study.focus is not None),
        "transition_hazards": 2 * (study.multistate is not None),
        "balance": bool(study.propensity),
        "outliers": 1,
        "overall_fit": 1,
    }
    return study.settings.check_alpha * parts[check] / sum(parts.values())


def _size(test: ChiSquare, model: Model, term: Term = "") -> float:
    """√((χ² − df) / events) estimates the standard deviation of what the model leaves out of the log hazard.

    A rare level's departure touches few subjects but may be large, so it is scaled as if the groups were equal.
    """
    cohort = model.cohort
    size = math.sqrt(max(test.chisq - test.df, 0) / np.count_nonzero(cohort.event))
    if isinstance(term, str) and term and cohort.variables[term].is_factor:
        events = np.bincount(cohort.values[term][cohort.event].astype(np.intp))
        rarest = events[events > 0].min() / events.sum()
        return size / (2 * math.sqrt(rarest * (1 - rarest))) if rarest < 1 else size
    return size


@dataclass(frozen=True)
class Departure:
    """The evidence of one test against the model: the p that decides, and how large the departure is."""

    p: float = math.nan
    size: float = math.nan

    @classmethod
    def of(cls, test: Test, model: Model, term: Term = "", few_clusters: int | None = None) -> "Departure":
        """`few_clusters` is for a robust Wald test. A robust score test errs on the safe side without it."""
        if not isinstance(test, ChiSquare):
            return cls()
        return cls(corrected_p(test, few_clusters), _size(test, model, term))


def judged_together(check: str, analysis: Analysis, departures: Mapping[Key, Departure]) -> Iterator[Output]:
    """Judge one check's tests at its level, under Holm's correction. The verdicts go beside each test's own row."""
    level = level_of(check, analysis)
    p = {key: departure.p for key, departure in departures.items() if math.isfinite(departure.p)}
    adjusted = dict(zip(p, holm(list(p.values())), strict=True))
    for key, departure in departures.items():
        values: Statistics = {"p_adjusted": adjusted.get(key, NotEstimable.UNDEFINED), "threshold": level}
        failed = adjusted.get(key, 1) < level and departure.size >= LEAST_SIZE
        yield from judged(check, key, values | {"size": departure.size, "least_size": LEAST_SIZE, "failed": failed})
