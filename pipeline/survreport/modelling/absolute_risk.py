"""Absolute risks from a model. With competing events they combine a Cox model of each cause, on the same terms."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.data.cohort import Cohort, match_strata
from survreport.modelling.coding import Values
from survreport.modelling.dependence import clusters_of
from survreport.modelling.modeller import Model, Modeller
from survreport.modelling.subjects import Subjects, origin_of
from survreport.modelling.units import as_sampled
from survreport.stats.absolute_risk.cause_specific import cumulative_incidence, interval_ends
from survreport.stats.absolute_risk.predicted import CoxBaseline, baseline_of, relative_risk
from survreport.stats.absolute_risk.standardised import Standardisation
from survreport.stats.fitting.fit import Fit, fit_model
from survreport.study.families import COX
from survreport.study.terms import variables_of

EQUAL_STEPS = 10
# The baselines' jumps are handed over. With more figures, neighbouring ones could be solved for one subject's score.
JUMP_FIGURES = 4


def equal_steps(cohort: Cohort, report_times: tuple[float, ...]) -> Floats:
    """The report times within follow-up, and equal steps from the origin to the last of them."""
    origin = origin_of(cohort)
    reported = [time for time in report_times if origin <= time <= cohort.time[-1]]
    return np.unique([*np.linspace(origin, max(reported, default=origin), EQUAL_STEPS + 1), *reported])


def units_of(cohort: Cohort) -> Ints:
    """Each row's independent unit."""
    clusters = clusters_of(cohort)
    return cohort.subject if clusters is None else clusters


def modeller_of_cause(modeller: Modeller, cause: int) -> Modeller:
    """The same rows and columns, for the hazard of one cause. The event is the first."""
    if cause == 1:
        return modeller
    return modeller.variant(cohort=replace(modeller.cohort, cause=(modeller.cohort.cause == cause).astype(np.intp)))


def model_of_cause(model: Model, cause: int) -> Model:
    """The same terms, for the hazard of a competing cause."""
    return modeller_of_cause(model.modeller, cause).model(model.terms)


def whole_follow_up(model: Model) -> Cohort | None:
    """The model's rows, joined into one for each subject. None where a subject's values change, or have gaps."""
    names = (*variables_of(model.terms), *model.modeller.strata)
    joined = Subjects(model.cohort).spells({name: model.cohort.values[name] for name in names})
    return joined if joined.subjects == len(joined) else None


def risks_of(model: Model, times: Floats, counts: bool = False) -> "Risks | None":
    """None without a usable fit, and where competing events meet values that change in time."""
    if model.usable and model.cohort.has_competing:
        if model.cohort.subjects < len(model.cohort) and whole_follow_up(model) is None:
            return None
        if model.modeller.family.parametric:
            model = model.modeller.variant(family=COX).model(model.terms)
    return Risks(model, times, counts) if model.usable else None


class Risks:
    """Predictions of one fitted model for any rows, above all by these `times`. If events recur, it `counts` them."""

    def __init__(self, model: Model, times: Floats, counts: bool = False) -> None:
        self.model = model
        self.times = times
        self.counts = counts
        self.baseline = baseline_of(model.fit)

    @classmethod
    def of_causes(cls, models: Sequence[Model], times: Floats) -> "Risks":
        """From a given model of the event and of each competing cause, all on the same terms."""
        risks = cls(models[0], times)
        risks.fits = [model.fit for model in models]
        return risks

    @property
    def competing(self) -> bool:
        return self.model.cohort.has_competing

    @cached_property
    def fits(self) -> list[Fit[Any]]:
        """Of the event, and then of each competing cause."""
        return [self.model.fit, *map(self._fit_of_cause, range(2, len(self.model.cohort.causes) + 1))]

    def _fit_of_cause(self, cause: int) -> Fit[Any]:
        """A cause with too few events to fit the terms has one hazard for everyone in a stratum."""
        model = model_of_cause(self.model, cause)
        columns = model.fit.columns
        if model.usable and np.count_nonzero(model.cohort.event) > len(columns):
            return model.fit
        return fit_model(model.modeller.likelihood, replace(columns, x=np.zeros_like(columns.x)))

    @cached_property
    def standardisation(self) -> Standardisation:
        return Standardisation(self.fits, as_sampled(self.model.cohort, units_of(self.model.cohort)))

    @cached_property
    def ends(self) -> Floats:
        """Of the intervals over which the causes are combined."""
        cohort = self.model.cohort
        return np.union1d(interval_ends(cohort.time[cohort.cause > 0]), self.times)

    def jumps(self, ends: Floats) -> Floats:
        """The total of the baseline's jumps in each interval, and of their squares: (2, causes, strata, ends)."""
        mantissa, exponent = np.frexp(np.stack([CoxBaseline(fit).jumps(ends) for fit in self.fits], axis=1))
        return np.ldexp(mantissa.round(JUMP_FIGURES), exponent)

    def of_rows(self, x: Floats, strata: Ints | None, times: Floats) -> Floats:
        """The risk, or mean count, (times, rows), for standardised columns `x`.

        With competing events, a stratum of -1 takes the mean baselines.
        """
        if not self.competing:
            predictor = (self.model.fit.coef * self.model.fit.columns.scale) @ x
            hazard = self.baseline.cumulative_hazard(predictor, strata, times)
            return hazard if self.counts else -np.expm1(-hazard)
        ends = np.union1d(self.ends, times)
        jumps = self.jumps(ends)
        if strata is not None:
            jumps = np.concatenate([jumps, jumps.mean(axis=2, keepdims=True)], axis=2)
        relative_risks = relative_risk(np.array([fit.maximum.estimate for fit in self.fits]) @ x)
        return cumulative_incidence(jumps, relative_risks, strata, np.searchsorted(ends, times))

    def strata_of(self, values: Values) -> Ints | None:
        """The stratum of each row, or -1 for a combination that the model never saw."""
        modeller, cohort = self.model.modeller, self.model.cohort
        if modeller.stratum is None:
            return None
        return match_strata([cohort.variables[name] for name in modeller.strata], cohort.values, values)

    def last_time(self, stratum: int | None = None) -> float:
        cohort = self.model.cohort
        return float((cohort.time if stratum is None else cohort.time[self.model.modeller.stratum == stratum]).max())
