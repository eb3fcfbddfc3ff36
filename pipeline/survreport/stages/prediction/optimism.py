"""Harrell's bootstrap of optimism, which repeats the selection of variables."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from survreport.modelling.absolute_risk import Risks
from survreport.modelling.modeller import Model, Modeller
from survreport.modelling.selection import select
from survreport.results import Finding, Key, Output, numbers
from survreport.stages.context import Analysis
from survreport.stages.prediction.equation import AnyForecast, Equation, for_calibration
from survreport.stages.prediction.measures import Assessment, Measures, Plan, Sample
from survreport.stages.prediction.records import SLOPE
from survreport.stages.resampling import stability
from survreport.stats.inference import Estimate
from survreport.study import Study
from survreport.study.terms import Terms

TOLERATED_FAILURES = 0.1


@dataclass(frozen=True)
class Resample:
    terms: Terms
    optimism: Measures


@dataclass
class Optimism:
    """Builds the model afresh in a resample, and finds how much better it does there than in the original rows."""

    study: Study
    plan: Plan
    _original: Sample | None = field(default=None, repr=False)

    def __call__(self, resample: Modeller, original: Modeller) -> Resample | None:
        if not resample.cohort.event.any():
            return None
        terms = select(resample, self.study).terms
        if not (forecasts := self._forecasts(resample.model(terms), original)):
            return None
        # The measures need about as much memory again as the columns that are now done with.
        resample.forget_columns()
        built = Assessment(Sample(for_calibration(resample), self.plan), forecasts[0])
        at_home = built.measures()
        self._original = self._original or Sample(for_calibration(original), self.plan)
        tested = Assessment(self._original, forecasts[1])
        away = tested.measures()
        optimism = {name: at_home[name] - away[name] for name in at_home if name in away}
        # In its own rows a model's slope is one, unless the risk combines several models.
        own_slope = built.slope(with_error=False) if resample.cohort.has_competing else Estimate(1, 0)
        if isinstance(slope := tested.slope(with_error=False), Estimate) and isinstance(own_slope, Estimate):
            optimism[SLOPE] = own_slope.value - slope.value
        return Resample(terms, optimism)

    def _forecasts(self, model: Model, original: Modeller) -> tuple[AnyForecast, AnyForecast] | None:
        """For the model's own rows, and for the original ones."""
        if not model.usable:
            return None
        equation, times, x = Equation(Risks(model, self.plan.times)), self.plan.times, original.columns(model.terms).x
        return equation.own_forecast(times), equation.forecast(x, original.cohort.values, times)


def mean_of(resamples: list[Measures]) -> Measures:
    """Each measure's mean over the resamples in which it is defined."""
    means: Measures = {}
    for name in dict.fromkeys(name for resample in resamples for name in resample):
        values = np.array([resample[name] for resample in resamples if name in resample])
        with np.errstate(invalid="ignore"):
            means[name] = np.nansum(values, axis=0) / np.sum(~np.isnan(values), axis=0)
    return means


def resample_counts(analysis: Analysis, resamples: list[Resample | None]) -> Iterator[Output]:
    study, key, failed = analysis.study, Key("validation", "corrected"), resamples.count(None)
    yield numbers(key, {"resamples": len(resamples), "failed": failed})
    if failed:
        yield Finding("resamples_failed", key, failed=failed > TOLERATED_FAILURES * len(resamples))
    # A study that asks for `selection.bootstrap` gets its shares from those resamples.
    if study.selection_method != "full" and study.selection.bootstrap is None:
        chosen = [resample.terms if resample else None for resample in resamples]
        yield from stability(study.others, chosen, analysis.final.terms)
