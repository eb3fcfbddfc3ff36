"""Faults of the data that no test of the model would name."""

from collections.abc import Iterator

import numpy as np

from survreport.arrays import Flags, Floats
from survreport.modelling.coding import on_model_scale
from survreport.modelling.selection import all_terms
from survreport.results import Finding, Key, NotEstimable, Output, numbers
from survreport.stages.context import Analysis
from survreport.stages.stage import WEIGHTED, stage
from survreport.study.terms import without

# Values are extreme if a gap this many times as wide as the range of all the others sets them apart, ...
EXTREME_GAP = 3.0
# ... and they are at most this share of the values, as a code such as 9999 would be.
MOST_EXTREME_SHARE, FEWEST_VALUES = 0.2, 10
MOST_AT_ZERO, FEWEST_AT_ZERO = 0.05, 5


@stage(honours=WEIGHTED)
def extreme_values(analysis: Analysis) -> Iterator[Output]:
    """Look for values so far from the rest of their column that they govern any fit, or the choice of terms."""
    cohort = analysis.cohort
    for name in analysis.study.modelled:
        variable, values = cohort.variables[name], cohort.values[name]
        if variable.is_factor:
            continue
        known = np.flatnonzero(~np.isnan(values))
        extreme = np.zeros(len(cohort), dtype=bool)
        extreme[known] = _set_apart(on_model_scale(variable, values[known]))
        if extreme.any():
            evidence = Key("extreme_value", term=name)
            yield numbers(evidence, {"subjects": cohort.subjects_in(extreme)})
            yield Finding("extreme_value", evidence, (name,))


def _set_apart(values: Floats) -> Flags:
    if len(values) < FEWEST_VALUES:
        return np.zeros(len(values), dtype=bool)
    distance = np.abs(values - np.median(values))
    outer = int(MOST_EXTREME_SHARE * len(values)) + 1
    furthest = np.sort(np.partition(distance, -outer)[-outer:])
    for position in np.flatnonzero((furthest[:-1] > 0) & (np.diff(furthest) > EXTREME_GAP * furthest[:-1])):
        others = distance <= furthest[position]
        if furthest[position + 1] - furthest[position] > EXTREME_GAP * np.ptp(values[others]):
            return ~others
    return np.zeros(len(values), dtype=bool)


@stage(honours=WEIGHTED)
def events_at_zero(analysis: Analysis) -> Iterator[Output]:
    """Count the events at time zero, which may have come before follow-up began, or stand for an unknown date."""
    cohort, evidence = analysis.cohort, Key("events_at_zero")
    at_zero = np.count_nonzero(cohort.event & (cohort.time == 0))
    if at_zero >= FEWEST_AT_ZERO and (share := at_zero / cohort.event.sum()) > MOST_AT_ZERO:
        yield numbers(evidence, {"events": at_zero, "share": share, "threshold": MOST_AT_ZERO})
        yield Finding("events_at_zero", evidence)


@stage(honours=WEIGHTED)
def untested_terms(analysis: Analysis) -> Iterator[Output]:
    """Name each term that is missing from the final model only because it could not be tested."""
    final = analysis.final
    if not final.usable or analysis.study.type == "rct":
        return
    for term in without(all_terms(analysis.study), *final.terms):
        for evidence, statistic in (
            (Key("selection", "final", term), "p"),
            (Key("confounding", "add_back", term), "change"),
        ):
            if isinstance(analysis.values(evidence).get(statistic), NotEstimable):
                yield Finding("untested_term", evidence, (term,))
