"""How risk changes along an ordinal variable, or a continuous one with a curved form."""

from collections.abc import Iterator

import numpy as np

from survreport.arrays import Floats
from survreport.modelling.dependence import clustered
from survreport.modelling.estimates import estimate_of, ratio_values, reference_value, rows_varying, test_values
from survreport.modelling.modeller import Model
from survreport.results import Figure, Key, Output, Panel, numbers
from survreport.results.description import POWERS
from survreport.stages.context import Analysis
from survreport.stages.recording.disclosure import inner_range
from survreport.stages.recording.models import counts
from survreport.stages.recording.plotting import level_line, series
from survreport.stages.stage import WEIGHTED, stage
from survreport.stats.fitting.forms import polynomial_contrasts
from survreport.stats.inference import normal_quantile
from survreport.study import Study
from survreport.study.terms import terms_with, without

SHAPE_POINTS, LARGEST_RATIO = 60, 1e3
SHAPE_RANGE = (0.02, 0.98)


@stage(honours=WEIGHTED)
def trends(analysis: Analysis) -> Iterator[Output]:
    """Test each ordinal variable for linear and higher trends: in a model of its own, and in the final model."""
    study, final = analysis.study, analysis.final
    for name in filter(None, (study.focus, *(study.others if study.type != "rct" else ()))):
        if analysis.cohort.variables[name].type != "ordinal":
            continue
        yield from _trend(analysis.modeller((name,)).model((name,)), Key("trend", term=name), study)
        if name in final.terms:
            # With its interactions, the trend would be that at the other variables' reference levels.
            terms = without(final.terms, *without(terms_with(final.terms, name), name))
            yield from _trend(clustered(final.modeller.model(terms)), Key("trend", "final", name), study)


def _trend(model: Model, key: Key, study: Study) -> Iterator[Output]:
    rising = np.array(model.cohort.variables[key.variable].rising)
    present = rising[np.isin(rising, model.cohort.values[key.variable])]
    if len(present) < 2:
        return
    yield numbers(key, counts(model.cohort))
    levels = model.matrix(rows_varying(model, key.variable, present.astype(float)))
    contrasts = polynomial_contrasts(len(present)) @ (levels - levels[:, :1]).T
    for degree, contrast in enumerate(contrasts, start=1):
        level = POWERS[degree - 1] if degree <= 3 else f"degree{degree}"
        yield numbers(key._replace(level=level), ratio_values(estimate_of(model, contrast), study, model.form.ratio))


@stage(honours=WEIGHTED)
def fitted_shapes(analysis: Analysis) -> Iterator[Output]:
    """Draw each curved form that the study declares, and test it against a straight line."""
    study = analysis.study
    chosen = analysis.models.get("adjusted", analysis.models["final"])
    modeller = analysis.modeller(chosen.known)
    codings = {name: coding for name in chosen.known if (coding := modeller.codings.coding(name)).curved}
    for name, coding in codings.items():
        yield numbers(Key("shape", chosen.name, name), coding.quartiles)
    curved = [name for name in chosen.terms if name in codings]
    if not curved:
        return
    model = modeller.model(chosen.terms)
    for name in curved:
        bends, coding = model.fit.wald(model.columns_of(name)[1:]), codings[name]
        yield numbers(Key("shape", chosen.name, name), test_values(bends, study.settings.alpha))
        knots = np.array(coding.knots) * coding.info.per
        for number, knot in enumerate(np.exp(knots) if coding.info.log else knots, start=1):
            yield numbers(Key("knot", chosen.name, name, str(number)), {"value": knot})
    if model.usable:
        yield Figure("shape", tuple(_shape_panel(model, name, study.settings.confidence) for name in curved))


def shape_grid(values: Floats, log: bool) -> Floats:
    """The values at which a curve is drawn."""
    lowest, highest = np.clip(np.quantile(values, SHAPE_RANGE), *inner_range(values))
    return (np.geomspace if log else np.linspace)(lowest, highest, SHAPE_POINTS).astype(float)


def _shape_panel(model: Model, name: str, confidence: float) -> Panel:
    log = model.cohort.variables[name].log
    grid = shape_grid(model.cohort.values[name], log)
    x = model.matrix(rows_varying(model, name, np.append(grid, reference_value(model, name))))
    contrasts = x[:, :-1] - x[:, -1:]
    value = model.fit.coef @ contrasts
    margin = normal_quantile(confidence) * np.sqrt(
        np.abs(np.sum(contrasts * (model.fit.covariance @ contrasts), axis=0))
    )
    ratio, lower, upper = np.exp(
        np.clip([value, value - margin, value + margin], -np.log(LARGEST_RATIO), np.log(LARGEST_RATIO))
    )
    marks = (level_line(grid, 1.0), series("line", grid, ratio, (lower, upper)))
    return Panel("term", model.form.ratio, marks, term=name, log_x=log, log_y=True)
