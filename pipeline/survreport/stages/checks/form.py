"""Does each continuous variable act as a straight line?"""

from collections.abc import Iterator

import numpy as np

from survreport.arrays import Floats
from survreport.modelling.coding import on_model_scale
from survreport.modelling.estimates import Statistics, test_values, verdict
from survreport.modelling.modeller import Model
from survreport.results import Figure, Key, NotEstimable, Output, Panel, SubjectFigure, numbers
from survreport.stages.context import Analysis
from survreport.stages.recording.disclosure import subject_shares
from survreport.stages.recording.plotting import Scatter, series, smooth
from survreport.stages.recording.verdicts import judged
from survreport.stages.stage import UNWEIGHTED, stage
from survreport.stats.fitting.forms import power_columns, spline_columns, spline_knots
from survreport.stats.inference import ChiSquare, holm, normal_quantile
from survreport.study.terms import main_effects, terms_with, without

TEST_KNOTS = 4
MOST_DRAWN = 8


@stage(honours=UNWEIGHTED)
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
    evidence = dict.fromkeys(continuous, 1.0)
    for name in continuous:
        if modeller.codings.coding(name).curved:
            continue
        tests = {}
        for form, columns in _other_forms(model, name).items():
            extra = modeller.define(form, columns)
            tests[form] = modeller.test((*model.terms, extra), extra)
            modeller.forget(extra)
            yield numbers(Key("functional_form", form, name), test_values(tests[form], alpha))
        p = {form: test.p for form, test in tests.items() if isinstance(test, ChiSquare)}
        values: Statistics = test_values(NotEstimable.UNDEFINED, alpha, "failed")
        if p:
            evidence[name] = min(holm(list(p.values())))
            values = verdict(evidence[name], alpha, "failed")
            yield numbers(Key("functional_form", min(p, key=p.__getitem__), name), {"best": True})
        yield from judged("functional_form", Key("functional_form", "final", name), values)

    drawn = sorted(continuous, key=evidence.__getitem__)[:MOST_DRAWN]
    z = normal_quantile(study.settings.confidence)
    panels = [panel for name in continuous if name in drawn for panel in _martingale_panels(model, name, z)]
    if panels:
        shared, private = zip(*panels, strict=True)
        yield Figure("martingale", shared)
        yield SubjectFigure("martingale", private)


def _other_forms(model: Model, name: str) -> dict[str, Floats]:
    """The columns that each form adds to the straight line."""
    info, raw = model.cohort.variables[name], model.cohort.values[name]
    values = on_model_scale(info, raw)
    powers = power_columns(values, float(values.mean()), 3)
    forms = {"quadratic": powers[:1], "cubic": powers}
    if info.log:
        forms["untransformed"] = raw[None]
    elif raw.min() > 0:
        forms["log"] = np.log(raw)[None]
    return forms | {"spline": spline_columns(values, spline_knots(values, TEST_KNOTS))}


def _martingale_panels(model: Model, name: str, z: float) -> Iterator[tuple[Panel, Panel]]:
    cohort, log = model.cohort, model.cohort.variables[name].log
    shares = subject_shares(cohort.subject)
    left_out = model.modeller.model(without(model.terms, *terms_with(model.terms, name)))
    for role, fitted in (("without", left_out), ("with", model)):
        if not fitted.usable:
            continue
        values, martingale = cohort.values[name], cohort.event - fitted.fit.point.expected
        grid, trend, band = smooth(np.log(values) if log else values, martingale, shares, z)
        line = series("line", np.exp(grid) if log else grid, trend, band, role="smooth")
        frame = Panel("term", "martingale", (line,), term=name, role=role, log_x=log)
        yield Scatter(values, martingale, shares).panels(frame)
