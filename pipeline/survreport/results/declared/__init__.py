"""Every analysis, statistic and check that a run can record. To write or to ask for any other is a bug, and raises."""

from survreport.results.declared import answer, checks, models, prediction, preliminary, trials
from survreport.results.declared.checks import CAVEATS, CHECKS, RULES
from survreport.results.declared.kinds import Kind, Statistic, Statistics
from survreport.results.declared.models import typical

__all__ = [
    "ANALYSES",
    "CAVEATS",
    "CHECKS",
    "DOUBLED",
    "RULES",
    "Kind",
    "Statistic",
    "UndeclaredError",
    "declared",
    "typical",
]

ANALYSES = {**preliminary.ANALYSES, **models.ANALYSES, **checks.ANALYSES, **prediction.ANALYSES, **answer.ANALYSES}
ANALYSES |= trials.ANALYSES
# Each analysis of ratios for one step has a twin, with those ratios for a doubling of a log-transformed variable.
DOUBLED = {
    name: f"{name}_doubling"
    for name, statistics in ANALYSES.items()
    if name == "answer" or ("hr" in statistics and name != "across_quartiles")
}
ANALYSES |= {twin: ANALYSES[name] for name, twin in DOUBLED.items()}
STATISTIC_NAMES = frozenset(name for statistics in ANALYSES.values() for name in statistics)


class UndeclaredError(ValueError):
    """Not a LookupError, which Jinja would take for an undefined name."""


def statistics_of(analysis: str) -> Statistics:
    if analysis not in ANALYSES:
        raise UndeclaredError(f"no analysis is named {analysis!r}")
    return ANALYSES[analysis]


def declared(analysis: str, statistic: str) -> Statistic:
    statistics = statistics_of(analysis)
    if statistic not in statistics:
        raise UndeclaredError(f"the analysis {analysis!r} has no statistic {statistic!r}")
    return statistics[statistic]
