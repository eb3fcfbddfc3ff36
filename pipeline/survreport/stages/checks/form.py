"""Does each continuous variable act as a straight line?"""

from collections.abc import Callable, Iterator

import numpy as np

from survreport.arrays import Floats
from survreport.data.cohort import Cohort
from survreport.modelling.coding import on_model_scale
from survreport.modelling.dependence import few_clusters, with_clusters
from survreport.modelling.estimates import test_values
from survreport.modelling.modeller import Model, Modeller, Test
from survreport.modelling.subjects import subject_shares
from survreport.results import Figure, Key, Output, Panel, SubjectFigure, numbers
from survreport.stages.checks.levels import Departure, judged_together
from survreport.stages.context import Analysis
from survreport.stages.recording.plotting import Scatter, series, smooth
from survreport.stages.stage import WEIGHTED, stage
from survreport.stats.fitting.forms import power_columns, spline_columns, spline_knots
from survreport.stats.inference import normal_quantile
from survreport.study.terms import Terms, main_effects, terms_with, without

TEST_KNOTS = 4
MOST_DRAWN = 8


@stage(honours=WEIGHTED)
def functional_form(analysis: Analysis) -> Iterator[Output]:
    """Test other forms of each continuous variable, and draw its martingale residuals."""
    study, model = analysis.study, analysis.final
    if not model.usable:
        return
    modeller, alpha = model.modeller, study.settings.alpha
    continuous = [
        name
        for name in main_effects(model.terms)
        if not model.cohort.variables[name].is_factor and model.fit.free[model.columns_of(name)].any()
    ]
    straight = [name for name in continuous if not modeller.codings.coding(name).curved]
    robust, departures = with_clusters(modeller), {}
    for name in straight:
        found = {}
        for form, columns in _other_forms(model.cohort, name).items():
            test = _test_adding(modeller, model.terms, columns)
            yield numbers(Key("functional_form", form, name), test_values(test, alpha))
            deciding = test if robust is modeller else _test_adding(robust, model.terms, columns)
            found[form] = Departure.of(deciding, model, few_clusters=few_clusters(model.cohort))
        key, tested = Key("functional_form", "final", name), [form for form in found if np.isfinite(found[form].p)]
        departures[key] = Departure()
        if tested:
            best = min(tested, key=lambda form: found[form].p)
            yield numbers(Key("functional_form", best, name), {"best": True})
            departures[key] = Departure(min(len(tested) * found[best].p, 1), found[best].size)
        yield numbers(key, {"p": departures[key].p})
    yield from judged_together("functional_form", analysis, departures)

    evidence = dict.fromkeys(continuous, 1.0)
    evidence |= {key.variable: found.p for key, found in departures.items() if np.isfinite(found.p)}
    drawn = sorted(continuous, key=evidence.__getitem__)[:MOST_DRAWN]
    z = normal_quantile(study.settings.confidence)
    panels = [panel for name in continuous if name in drawn for panel in _martingale_panels(model.first, name, z)]
    if panels:
        shared, private = zip(*panels, strict=True)
        yield Figure("martingale", shared)
        yield SubjectFigure("martingale", private)


def _test_adding(modeller: Modeller, terms: Terms, columns: Callable[[Cohort], Floats]) -> Test:
    extra = modeller.define("form", columns)
    test = modeller.test((*terms, extra), extra)
    modeller.forget(extra)
    return test


def _other_forms(first: Cohort, name: str) -> dict[str, Callable[[Cohort], Floats]]:
    """The columns that each form adds to the straight line. Every completed data set has the first one's knots."""
    info = first.variables[name]

    def scaled(cohort: Cohort) -> Floats:
        return on_model_scale(info, cohort.values[name])

    centre, knots = float(scaled(first).mean()), spline_knots(scaled(first), TEST_KNOTS)
    forms: dict[str, Callable[[Cohort], Floats]] = {
        "quadratic": lambda cohort: power_columns(scaled(cohort), centre, 2),
        "cubic": lambda cohort: power_columns(scaled(cohort), centre, 3),
    }
    if info.log:
        forms["untransformed"] = lambda cohort: cohort.values[name][None]
    elif first.values[name].min() > 0:
        forms["log"] = lambda cohort: np.log(cohort.values[name])[None]
    return forms | {"spline": lambda cohort: spline_columns(scaled(cohort), knots)}


def _martingale_panels(model: Model, name: str, z: float) -> Iterator[tuple[Panel, Panel]]:
    cohort, log = model.cohort, model.cohort.variables[name].log
    shares = subject_shares(cohort.subject)
    left_out = model.modeller.model(without(model.terms, *terms_with(model.terms, name)))
    for role, fitted in (("without", left_out), ("with", model)):
        if not fitted.usable:
            continue
        values, martingale = cohort.values[name], cohort.event - fitted.expected
        grid, trend, band = smooth(np.log(values) if log else values, martingale, shares, z, weights=cohort.weights)
        line = series("line", np.exp(grid) if log else grid, trend, band, role="smooth")
        frame = Panel("term", "martingale", (line,), term=name, role=role, log_x=log)
        yield Scatter(values, martingale, shares).panels(frame)
