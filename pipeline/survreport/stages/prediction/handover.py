"""The model in forms that others can use: saved, written out as an equation, and drawn as a nomogram."""

from collections.abc import Iterator

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.data.cohort import Cohort
from survreport.data.variables import pattern_value
from survreport.modelling.absolute_risk import Risks
from survreport.modelling.coding import Coding
from survreport.modelling.modeller import Modeller
from survreport.modelling.subjects import origin_of
from survreport.results import Cause, Key, NotEstimable, Output, at_time, numbers
from survreport.results.saved_model import Baseline, CauseModel, Coefficient, Predictor, SavedModel, column_names
from survreport.stages.context import Analysis
from survreport.stages.prediction.equation import Equation, geometric_mean, risk_of
from survreport.stages.prediction.nomogram import nomogram
from survreport.stages.prediction.scoring import predictions
from survreport.stages.recording.disclosure import round_range
from survreport.stages.stage import ONE_WEIGHTED_ROW_EACH, stage
from survreport.study.terms import spelt, variables_of

# The baselines of more strata than this are left to model.json.
MOST_STRATA_PRINTED = 24


@stage(honours=ONE_WEIGHTED_ROW_EACH)
def hand_over(analysis: Analysis) -> Iterator[Output]:
    """Freeze the model that predicts, and record its equation and its nomogram."""
    if analysis.prediction_risks:
        completed = [_saved(Equation(risks), analysis) for risks in analysis.completed_prediction_risks()]
        saved = _pooled(completed) if len(completed) > 1 else completed[0]
        yield from in_usable_forms(saved, Equation(analysis.prediction_risks).scores)


def _pooled(models: list[SavedModel]) -> SavedModel:
    """One equation from those of the completed data sets: the mean of each weight, and of the log baseline."""
    first, weights = models[0], np.mean([[each.value for each in model.coefficients] for model in models], axis=0)
    baselines = geometric_mean([np.array([each.values for each in model.baselines], float) for model in models])
    changes = {
        "intercept": float(np.mean([model.intercept for model in models])),
        "coefficients": tuple(
            each.model_copy(update={"value": value})
            for each, value in zip(first.coefficients, weights.tolist(), strict=True)
        ),
        "baselines": tuple(
            Baseline(levels=each.levels, values=tuple(None if np.isnan(value) else value for value in values))
            for each, values in zip(first.baselines, baselines.tolist(), strict=True)
        ),
        "causes": tuple(map(_pooled_cause, zip(*(model.causes for model in models), strict=True))),
    }
    return first.model_copy(update=changes)


def _pooled_cause(models: tuple[CauseModel, ...]) -> CauseModel:
    fields = ("intercept", "coefficients", "jumps", "squares")
    means = {name: np.mean([getattr(each, name) for each in models], axis=0).tolist() for name in fields}
    return CauseModel(outcome=models[0].outcome, **means)


def in_usable_forms(saved: SavedModel, scores: Floats) -> Iterator[Output]:
    """`scores` are those of the study's subjects, which the nomogram must span."""
    yield saved
    yield from _equation_numbers(saved)
    if saved.link != "causes":
        yield from baseline_numbers(saved)
        yield from nomogram(saved, saved.link, scores)


@stage(honours=ONE_WEIGHTED_ROW_EACH, asked=lambda study: study.patterns and not study.predicts_as_fitted)
def patterns_by_equation(analysis: Analysis) -> Iterator[Output]:
    """Give each declared pattern its risks from a model that has no standard errors."""
    if not (saved := analysis.saved_model):
        return
    variables = analysis.cohort.variables
    for title, pattern in analysis.study.patterns.items():
        row = {name: np.array([pattern_value(variables[name], pattern[name])]) for name in saved.predictors}
        for time, risk in zip(saved.times, predictions(saved, row, 1).risk[:, 0], strict=True):
            yield numbers(Key("pattern_risk", level=title, at=at_time(time)), {"expected_risk": risk})


def levels_without_events(cohort: Cohort, name: str) -> Ints:
    """The positions of a factor's levels for which the data can give no risk."""
    variable = cohort.variables[name]
    if not variable.is_factor:
        return np.empty(0, np.intp)
    with_events = cohort.values[name][cohort.event].astype(np.intp)
    return np.flatnonzero(np.bincount(with_events, minlength=len(variable.levels)) == 0)


def _saved(equation: Equation, analysis: Analysis) -> SavedModel:
    model, modeller, outcome = equation.model, equation.model.modeller, analysis.study.outcome
    columns, in_score = model.fit.columns, variables_of(model.terms)
    coefficients, times = equation.slopes / columns.scale, np.array(analysis.description.times)
    predictors = {name: _predictor(modeller.codings.coding(name), model.cohort) for name in in_score}
    predictors |= {name: Predictor(variable=model.cohort.variables[name]) for name in modeller.strata}
    saved = SavedModel(
        outcome=analysis.cohort.causes[0],
        family=modeller.family.name,
        link=equation.link,
        time_unit=outcome.unit,
        times=analysis.description.times,
        predictors=predictors,
        terms=tuple(map(spelt, model.terms)),
        intercept=-float(coefficients @ columns.centre),
        coefficients=tuple(
            Coefficient(term=spelt(term), level=spelt(level), value=value)
            for (term, level), value in zip(model.labels, coefficients, strict=True)
        ),
        strata=modeller.strata,
        baselines=by_stratum(modeller, equation.baseline(times), times),
    )
    if not equation.risks.competing:
        return saved
    of_causes = [fit.maximum.estimate / fit.columns.scale for fit in equation.risks.fits]
    return with_causes(saved, equation.risks, [np.append(-each @ columns.centre, each) for each in of_causes])


def with_causes(saved: SavedModel, risks: Risks, weights: list[Floats]) -> SavedModel:
    """`weights` holds each cause's intercept and coefficients, for a score that is zero at its baseline in `risks`."""
    intervals = np.searchsorted(risks.ends, saved.times) + 1
    jumps, squares = risks.jumps(risks.ends)[..., : intervals[-1]].tolist()
    causes = tuple(
        CauseModel(outcome=outcome, intercept=own[0], coefficients=own[1:].tolist(), jumps=jumps[k], squares=squares[k])
        for k, (outcome, own) in enumerate(zip(risks.model.cohort.causes, weights, strict=True))
    )
    return saved.model_copy(update={"link": "causes", "causes": causes, "intervals": tuple(intervals.tolist())})


def _predictor(coding: Coding, cohort: Cohort) -> Predictor:
    variable, values = coding.info, cohort.values[coding.info.name]
    if variable.is_factor:
        unsupported = tuple(list(variable.levels)[i] for i in levels_without_events(cohort, variable.name))
        return Predictor(variable=variable, reference=coding.reference, levels_without_events=unsupported)
    span = round_range(values.min(), values.max())
    return Predictor(variable=variable, knots=coding.knots, centre=coding.centre, range=span)


def by_stratum(modeller: Modeller, baseline: Floats, times: Floats) -> tuple[Baseline, ...]:
    """A (strata, times) baseline as it is saved: with each stratum's levels, and only within its follow-up."""
    cohort = modeller.cohort
    last_row = np.zeros(len(baseline), np.intp)
    stratum = np.zeros(len(cohort), np.intp) if modeller.stratum is None else modeller.stratum
    np.maximum.at(last_row, stratum, np.arange(len(cohort)))
    codes = {name: list(cohort.variables[name].levels) for name in modeller.strata}
    followed = (origin_of(cohort) <= times) & (times <= cohort.time[last_row, None])
    return tuple(
        Baseline(
            levels=tuple(codes[name][int(cohort.values[name][row])] for name in modeller.strata),
            values=tuple(value if within else None for value, within in zip(values, known, strict=True)),
        )
        for row, values, known in zip(last_row, baseline.tolist(), followed, strict=True)
    )


def _equation_numbers(saved: SavedModel) -> Iterator[Output]:
    labels = [(term, level) for term in saved.model_terms for level in column_names(saved.predictors, term)]
    yield numbers(Key("equation"), {"weight": saved.intercept})
    for (term, level), coefficient in zip(labels, saved.coefficients, strict=True):
        yield numbers(Key("equation", "", term, level), {"weight": coefficient.value})
    for number, cause in enumerate(saved.causes[1:], 2):
        yield numbers(Key("equation", Cause(number)), {"weight": cause.intercept})
        for (term, level), weight in zip(labels, cause.coefficients, strict=True):
            yield numbers(Key("equation", Cause(number), term, level), {"weight": weight})
    for name, predictor in saved.predictors.items():
        if predictor.range:
            centre = {"centre": predictor.centre} if (predictor.variable.degree or 1) > 1 else {}
            yield numbers(Key("predictor", term=name), {"min": predictor.range[0], "max": predictor.range[1], **centre})
        for number, knot in enumerate(predictor.knots, 1):
            yield numbers(Key("equation_knot", "", name, str(number)), {"position": knot})


def baseline_numbers(saved: SavedModel, recalibrated: str = "") -> Iterator[Output]:
    assert saved.link != "causes"
    for number, baseline in enumerate(saved.baselines if len(saved.baselines) <= MOST_STRATA_PRINTED else (), 1):
        values = np.array(baseline.values, dtype=float)
        for time, value, risk in zip(saved.times, values, risk_of(saved.link, values), strict=True):
            key = Key("equation_baseline", recalibrated, level=str(number), at=at_time(time))
            yield numbers(key, {"baseline": value, "baseline_survival": 1 - risk}, NotEstimable.PAST_FOLLOW_UP)
