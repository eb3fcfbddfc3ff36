"""A model from elsewhere: its performance in the study's data, and the same model recalibrated to them."""

from collections.abc import Iterator

import numpy as np

from survreport.arrays import Floats
from survreport.data.cohort import Cohort
from survreport.modelling.absolute_risk import Risks, modeller_of_cause
from survreport.modelling.modeller import Model, Modeller
from survreport.results import Cause, Key, ModelTerms, Output, numbers
from survreport.results.saved_model import Recalibrated, Recalibration, SavedModel
from survreport.stages.context import Analysis
from survreport.stages.prediction.equation import AnyForecast, Equation, Forecast, for_calibration
from survreport.stages.prediction.handover import baseline_numbers, by_stratum, in_usable_forms, with_causes
from survreport.stages.prediction.measures import Assessment, Sample, slope_of
from survreport.stages.prediction.performance import Performance
from survreport.stages.prediction.records import measure_numbers
from survreport.stages.prediction.scoring import baselines_of, forecast_of, scores_of, strata_of
from survreport.stages.prediction.subsets import within_groups
from survreport.stages.prediction.validation import conclusions, plan_at, scored_counts
from survreport.stages.recording.disclosure import round_range
from survreport.stages.stage import ONE_WEIGHTED_ROW_EACH, stage
from survreport.stats.inference import Estimate
from survreport.study.families import COX, FAMILIES


@stage(honours=ONE_WEIGHTED_ROW_EACH, essential=True)
def validate_published(analysis: Analysis) -> Iterator[Output]:
    """Try the published model as it is, then fit its baseline again, and then the slope of its score too."""
    saved = _with_ranges(analysis.cohort)
    yield ModelTerms("final", saved.model_terms, saved.strata, ())
    cohort = _scored(saved, analysis.cohort)
    yield from scored_counts(analysis.cohort, cohort)
    if not len(cohort):
        return
    scores, times = scores_of(saved, cohort.values, len(cohort)), np.array(saved.times)
    yield from in_usable_forms(saved, scores[0])

    family = COX if saved.link in ("hazard", "causes") else FAMILIES[saved.family]
    modeller = Modeller(cohort, family, analysis.study.settings.ties, saved.strata)
    forecast = forecast_of(saved, cohort.values, strata_of(saved, cohort.values, len(cohort)))
    sample = Sample(for_calibration(modeller), plan_at(analysis, cohort, times, list(saved.times), forecast))
    external = Performance.of("external", Assessment(sample, forecast))
    yield from conclusions([external], [], analysis)
    yield from within_groups(external, analysis)
    if not cohort.event.any():
        return

    # One score is recalibrated to the risk itself, and a score for each cause to that cause's hazard.
    modellers = [modeller_of_cause(modeller, cause) for cause in range(1, len(saved.causes) + 1)] or [sample.modeller]
    yield from _recalibrated("baseline", saved, modellers, scores, np.ones(len(scores)), sample, analysis)
    found = map(slope_of, modellers, scores)
    slopes = np.array([slope.value if isinstance(slope, Estimate) else np.nan for slope in found])
    # A slope below zero would turn the model on its head. A competing cause with too few events keeps its own.
    if slopes[0] > 0:
        yield from _recalibrated("slope", saved, modellers, scores, np.nan_to_num(slopes, nan=1), sample, analysis)


def _with_ranges(cohort: Cohort) -> SavedModel:
    """A model that was written out says nothing of the values that it can take, so it gets these data's."""
    assert cohort.published
    predictors = dict(cohort.published.predictors)
    for name, predictor in predictors.items():
        if not (predictor.variable.is_factor or predictor.range):
            span = round_range(np.nanmin(cohort.values[name]), np.nanmax(cohort.values[name]))
            predictors[name] = predictor.model_copy(update={"range": span})
    return cohort.published.model_copy(update={"predictors": predictors})


def _scored(saved: SavedModel, cohort: Cohort) -> Cohort:
    """The subjects to whom the model gives a risk at every report time."""
    scored = cohort.known(saved.predictors)
    for name, predictor in saved.predictors.items():
        for code in predictor.levels_without_events:
            scored &= cohort.values[name] != list(predictor.variable.levels).index(code)
    strata = strata_of(saved, cohort.values, len(cohort))
    return cohort.take(scored & (strata >= 0) & ~np.isnan(baselines_of(saved).sum(axis=1))[strata])


def _recalibrated(
    name: Recalibration,
    saved: SavedModel,
    modellers: list[Modeller],
    scores: Floats,
    slopes: Floats,
    sample: Sample,
    analysis: Analysis,
) -> Iterator[Output]:
    models = [_at_slope(*each) for each in zip(modellers, range(len(scores)), scores, slopes, strict=True)]
    if not models[0].usable:
        return
    updated, forecast = _refitted(saved, models, scores, slopes)
    yield Recalibrated(name, updated)
    for cause, slope in enumerate(slopes, 1):
        yield numbers(Key("recalibration", "" if cause == 1 else Cause(cause), level=name), {"slope": slope})
    if updated.link != "causes":
        yield from baseline_numbers(updated, name)
    apparent = Performance.of("apparent", Assessment(sample, forecast))
    yield from measure_numbers(apparent, Key("performance", f"recalibrated_{name}"), analysis)


def _at_slope(modeller: Modeller, number: int, score: Floats, slope: float) -> Model:
    term = modeller.define(f"score {number}", lambda cohort: score[None])
    return modeller.model_at((term,), modeller.family.form.direction * slope * modeller.columns((term,)).scale)


def _refitted(saved: SavedModel, models: list[Model], scores: Floats, slopes: Floats) -> tuple[SavedModel, AnyForecast]:
    """The model with these fits' slopes and baselines, and its forecast for their rows."""
    modeller, times = models[0].modeller, np.array(saved.times)
    risks = Risks.of_causes(models, times)
    centres = [float(model.fit.columns.centre[0]) for model in models]
    # The fit's baseline is that of the mean score, and the saved one is that of a score of zero.
    at_mean = Equation(risks).baseline(times)
    shift = centres[0] if saved.causes else 0.0
    baseline = at_mean * np.exp(-slopes[0] * (centres[0] - shift))
    changes = {
        "intercept": slopes[0] * (saved.intercept - shift),
        "coefficients": tuple(each.model_copy(update={"value": slopes[0] * each.value}) for each in saved.coefficients),
        "baselines": by_stratum(modeller, baseline, times),
        "family": modeller.family.name,
    }
    updated = saved.model_copy(update=changes)
    if saved.link != "causes":
        return updated, Forecast(saved.link, baseline, slopes[0] * scores[0], modeller.stratum)
    weights = [
        slope * np.array([cause.intercept - centre, *cause.coefficients])
        for cause, slope, centre in zip(saved.causes, slopes, centres, strict=True)
    ]
    updated, cohort = with_causes(updated, risks, weights), modeller.cohort
    return updated, forecast_of(updated, cohort.values, strata_of(updated, cohort.values, len(cohort)))
