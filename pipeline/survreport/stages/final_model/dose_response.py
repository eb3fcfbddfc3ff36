"""The ratio along a measured exposure, against its reference value, in the model of the answer."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np
from scipy.special import fdtri

from survreport.arrays import Floats
from survreport.data.cohort import Cohort
from survreport.modelling.coding import Coding
from survreport.modelling.dependence import clustered, corrected, corrected_p, correction
from survreport.modelling.estimates import estimate_of, reference_value, test_values, verdict
from survreport.modelling.modeller import Model
from survreport.modelling.subjects import Subjects
from survreport.results import Figure, Key, Output, Panel, Series, numbers
from survreport.stages.context import Analysis
from survreport.stages.final_model.shapes import LARGEST_RATIO, shape_grid
from survreport.stages.recording.disclosure import pooled_histogram, roughly
from survreport.stages.recording.plotting import level_line, series
from survreport.stages.stage import WEIGHTED, stage
from survreport.stats.inference import ChiSquare, Estimate, StudentEstimate
from survreport.study.codes import as_number
from survreport.study.terms import Term, without

# For the curve behind a grouped exposure, which declares none.
KNOTS = 4
BINS = 30
# As good as infinite.
MOST_DF = 1e6


@stage(honours=WEIGHTED)
def dose_response(analysis: Analysis) -> Iterator[Output]:
    """Draw a curved exposure's ratio over its distribution, test it, and find where it clearly differs from one."""
    exposure = analysis.focus
    variable, is_grouped = analysis.cohort.variables[exposure], exposure in analysis.cohort.ungrouped
    if not (is_grouped or variable.spline or variable.degree):
        return
    overall = clustered(analysis.model_named("overall"))
    modeller = overall.modeller
    if not is_grouped:
        if (coding := modeller.codings.coding(exposure)).curved:
            yield from _curve(analysis, overall, exposure, coding, reference_value(overall, exposure))
        return
    measured = replace(variable, type="continuous", levels={}, cut=(), spline=KNOTS)
    if (coding := Coding.learn(measured, overall.cohort.ungrouped[exposure])).curved:
        term = modeller.define("curve", lambda rows: coding.columns(rows.ungrouped[exposure]))
        model = modeller.model((term, *without(overall.terms, exposure)))
        yield from _curve(analysis, model, term, coding, _reference_of_groups(analysis))
        modeller.forget(term)


def _reference_of_groups(analysis: Analysis) -> float:
    """The declared value, or the median of the group with which the others are compared."""
    cohort, exposure = analysis.cohort, analysis.focus
    declared = as_number(analysis.study.variables[exposure].reference or "")
    median = np.median(cohort.ungrouped[exposure][cohort.values[exposure] == 0])
    return roughly(float(median)) if declared is None else declared


def _curve(analysis: Analysis, model: Model, term: Term, coding: Coding, reference: float) -> Iterator[Output]:
    if not model.usable:
        return
    settings, exposure, cohort = analysis.study.settings, analysis.focus, model.cohort
    key, clusters, columns = Key("dose_response", "overall", exposure), correction(model, term), model.columns_of(term)
    values, log = cohort.ungrouped.get(exposure, cohort.values[exposure]), coding.info.log
    evenly = shape_grid(values, log)
    grid = np.union1d(evenly, [reference]) if evenly[0] < reference < evenly[-1] else evenly
    contrasts = np.zeros((len(grid), len(model.labels)))
    contrasts[:, columns] = (coding.columns(grid) - coding.columns(np.array([reference]))).T
    found = [corrected(estimate_of(model, each), clusters) if each.any() else Estimate(0, 0) for each in contrasts]
    if len(estimates := [each for each in found if isinstance(each, Estimate)]) < len(found):
        return

    yield numbers(key, {"reference": reference, "knots": len(coding.knots)})
    tests = {"overall": model.modeller.test(model.terms, term), "nonlinear": model.fit.wald(columns[1:])}
    for name, test in tests.items():
        p = verdict(corrected_p(test, clusters), settings.alpha) if isinstance(test, ChiSquare) else {}
        yield numbers(key._replace(level=name), test_values(test, settings.alpha) | p)
    sides = [model.form.direction * _side(each, len(columns), settings.alpha) for each in estimates]
    yield from _ranges(key._replace(analysis="dose_range"), grid, sides)

    logs = np.array([(each.value, *each.limits(settings.confidence)) for each in estimates]).T
    ratio, lower, upper = np.exp(np.clip(logs, -np.log(LARGEST_RATIO), np.log(LARGEST_RATIO)))
    curve = series("line", grid, ratio, (lower, upper))
    marks = (_distribution(cohort, values, grid, log), level_line(grid, 1.0), curve)
    yield Figure("dose_response", (Panel("term", model.form.ratio, marks, exposure, log_x=log, log_y=True),))


def _side(estimate: Estimate, columns: int, alpha: float) -> int:
    """The sign of a log ratio that is clear by Scheffé's rule, which holds at all values at once; or else 0."""
    df = min(estimate.df, MOST_DF) if isinstance(estimate, StudentEstimate) else MOST_DF
    bound = columns * fdtri(columns, df, 1 - alpha)
    return int(np.sign(estimate.value)) if estimate.value**2 > bound * estimate.se**2 else 0


def _ranges(key: Key, grid: Floats, sides: list[int]) -> Iterator[Output]:
    runs = ((side, list(places)) for side, places in groupby(range(len(grid)), sides.__getitem__) if side)
    for number, (side, places) in enumerate(runs, 1):
        bounds = {"from": roughly(grid[places[0]])} if places[0] else {}
        bounds |= {"to": roughly(grid[places[-1]])} if places[-1] < len(grid) - 1 else {}
        yield numbers(key._replace(level=str(number)), bounds | {"claim": side})


def _distribution(cohort: Cohort, values: Floats, grid: Floats, log: bool) -> Series:
    """Of each subject's first value, within the range that is drawn."""
    rows = Subjects(cohort).first_rows
    rows = rows[(grid[0] <= values[rows]) & (values[rows] <= grid[-1])]
    # Whole numbers, such as ages, would otherwise fall unevenly into the bins.
    if not log and np.all(values == values.round()):
        width = np.ceil((grid[-1] - grid[0] + 1) / BINS)
        edges = np.arange(np.ceil(grid[0]) - 0.5, grid[-1] + width, width)
    else:
        edges = (np.geomspace if log else np.linspace)(grid[0], grid[-1], BINS + 1)
    weights = np.ones(len(rows)) if cohort.weights is None else cohort.weights[rows]
    heights = pooled_histogram(values[rows], edges, weights)
    centres = np.sqrt(edges[:-1] * edges[1:]) if log else (edges[:-1] + edges[1:]) / 2
    return series("distribution", centres, (heights / (heights.sum() or 1)).round(3))
