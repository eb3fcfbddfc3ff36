"""Curves that the final model predicts for declared patterns, and how any predicted curve is drawn."""

from collections.abc import Iterator

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.data.variables import pattern_value
from survreport.modelling.absolute_risk import Risks
from survreport.modelling.coding import Values
from survreport.modelling.dependence import clusters_of
from survreport.modelling.subjects import origin_of
from survreport.results import Figure, Key, NotEstimable, Output, Panel, at_time
from survreport.stages.context import Analysis
from survreport.stages.recording.disclosure import shared_grid
from survreport.stages.recording.plotting import spread_evenly
from survreport.stages.recording.risks import Absolute, RiskCurve, height_records, over_clusters
from survreport.stages.stage import WEIGHTED, stage
from survreport.stats.absolute_risk.standardised import Population
from survreport.stats.inference import Estimate, Influenced

CURVE_POINTS = 120
# A band's width is worked out at this many times; at fewer where it is a hairline, and each costs much.
BAND_POINTS, BAND_POINTS_IF_LARGE, LARGE = 12, 3, 20_000


@stage(honours=WEIGHTED, asked=lambda study: study.patterns and study.predicts_as_fitted)
def patterns(analysis: Analysis) -> Iterator[Output]:
    """Predict survival for each declared pattern."""
    if not analysis.final_risks:
        return
    variables, times, curves = analysis.cohort.variables, np.array(analysis.description.times), []
    rows = {
        title: {name: np.array([pattern_value(variables[name], typed)]) for name, typed in pattern.items()}
        for title, pattern in analysis.study.patterns.items()
    }
    found = [[_pattern_curve(analysis, risks, row) for row in rows.values()] for risks in analysis.completed_risks()]
    for title, *of_each in zip(rows, *found, strict=True):
        known, why = {}, NotEstimable.NO_ROWS
        if all(of_each):
            curve = RiskCurve.pooled(of_each)
            known, why = curve.known, NotEstimable.PAST_FOLLOW_UP
            curves.append(curve.drawn(analysis, role=title))
        for time in times:
            key = Key("prediction", "final", level=title, at=at_time(time))
            yield from height_records(analysis, key, known.get(time, Absolute(None, why)))
    if curves:
        yield Figure("patterns", (Panel("time", axis_of(analysis), tuple(curves)),))


def _pattern_curve(analysis: Analysis, risks: Risks, row: Values) -> RiskCurve | None:
    """None in a stratum that the model never saw."""
    x, strata, times = risks.model.standardised(row), risks.strata_of(row), np.array(analysis.description.times)
    if strata is not None and strata[0] < 0:
        return None
    last = risks.last_time(None if strata is None else int(strata[0]))
    known = _of_pattern(risks, x, strata, np.union1d(times[times <= last], band_times(risks, last)))
    return predicted_curve(analysis, risks, Population(x, strata), last, known)


def _of_pattern(risks: Risks, x: Floats, strata: Ints | None, times: Floats) -> dict[float, Absolute]:
    """One cause in independent subjects has the model's own error, as in R. Any other takes the influence function."""
    fit, cohort = risks.model.fit, risks.model.cohort
    if risks.competing or clusters_of(cohort) is not None:
        errors = [mean.estimate.se for mean in mean_risks(risks, Population(x, strata), times)]
    else:
        errors = risks.baseline.mean_survival(x, strata, times, risks.counts).se(fit.variance).tolist()
    found, everyone = {}, np.ones(len(cohort), bool)
    for time, risk, se in zip(times, risks.of_rows(x, strata, times)[:, 0], errors, strict=True):
        found[time] = over_clusters(Estimate(risk, se), cohort, everyone, means=2)
        if not fit.maximum.regular:
            # Limits from the curvature mean nothing where a coefficient runs to infinity.
            found[time] = found[time].without_error(NotEstimable.INFINITE)
    return found


def mean_risks(risks: Risks, population: Population, times: Floats) -> list[Influenced]:
    if risks.counts:
        return risks.standardisation.mean_count(population, times)
    return risks.standardisation.risk(population, times, risks.ends)


def axis_of(analysis: Analysis) -> str:
    return "incidence" if analysis.design.curve == "cif" else analysis.design.height


def band_times(risks: Risks, last: float) -> Floats:
    """They are among the ends of the intervals, so asking for them moves no other number."""
    ends = risks.ends[risks.ends <= last]
    most = BAND_POINTS if len(risks.model.cohort) <= LARGE else BAND_POINTS_IF_LARGE
    return ends[spread_evenly(len(ends), most + 1)][1:]


def predicted_curve(
    analysis: Analysis, risks: Risks, rows: Population, last: float, known: dict[float, Absolute]
) -> RiskCurve:
    """The mean curve of these rows."""
    first, modeller = origin_of(risks.model.cohort), risks.model.modeller
    # A step at each event would tell that subject's stratum, and by its height their risk score.
    grid = shared_grid(analysis.cohort)
    times = np.unique([first, *grid[grid <= last], *(() if modeller.strata else [last])])
    if modeller.family.parametric:
        times = np.linspace(first, last, CURVE_POINTS)
    return RiskCurve(times, risks.of_rows(rows.x, rows.strata, times) @ rows.shares, known)
