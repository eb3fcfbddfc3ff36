"""Every family's absolute risk as one equation: a link applied to u = baseline(time, stratum) × exp(score).

With competing events no one score gives the risk: it combines an equation for each cause.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from survreport.arrays import Flags, Floats, Ints
from survreport.data.cohort import Cohort
from survreport.modelling.absolute_risk import Risks
from survreport.modelling.coding import Values
from survreport.modelling.modeller import Model, Modeller
from survreport.stats.absolute_risk.predicted import ParametricBaseline, relative_risk
from survreport.stats.validation.calibration import complementary_log_log
from survreport.study.families import FINE_GRAY, Link


def risk_of(link: Link, u: Floats) -> Floats:
    if link == "hazard":
        return 1 - np.exp(-u)
    with np.errstate(divide="ignore"):
        return u / (1 + u) if link == "odds" else ndtr(np.log(u))


@dataclass(frozen=True, eq=False)
class Forecast:
    """One model's predictions for some rows. `baseline` is laid out as (strata, times)."""

    link: Link
    baseline: Floats
    score: Floats
    strata: Ints | None

    @cached_property
    def _relative(self) -> Floats:
        return relative_risk(self.score)

    def u(self, time: int) -> Floats:
        return self.baseline[0 if self.strata is None else self.strata, time] * self._relative

    def risk(self, time: int) -> Floats:
        """Each row's risk by the time in this position."""
        return risk_of(self.link, self.u(time))

    @property
    def keeps_order(self) -> bool:
        """Whether the score ranks the rows' risks at every time."""
        return self.strata is None

    def ordering(self, time: int) -> Floats:
        return np.log(np.maximum(self.u(time), np.finfo(float).tiny))

    def take(self, rows: Flags) -> "Forecast":
        return replace(self, score=self.score[rows], strata=None if self.strata is None else self.strata[rows])


@dataclass(frozen=True, eq=False)
class CompetingForecast:
    """Risks that allow for competing events, as (times, rows)."""

    risks: Floats
    keeps_order = False

    def risk(self, time: int) -> Floats:
        return self.risks[time]

    def ordering(self, time: int) -> Floats:
        """log(−log(1 − risk)), which is the scale of a subdistribution model's score."""
        return complementary_log_log(self.risks[time])

    def take(self, rows: Flags) -> "CompetingForecast":
        return CompetingForecast(self.risks[:, rows])

    @cached_property
    def score(self) -> Floats:
        """By the last time."""
        return self.ordering(-1)


AnyForecast = Forecast | CompetingForecast


@dataclass(frozen=True, eq=False)
class Equation:
    risks: Risks

    @property
    def model(self) -> Model:
        return self.risks.model

    @property
    def link(self) -> Link:
        return self.model.modeller.family.link

    @property
    def slopes(self) -> Floats:
        """The score's coefficients for the standardised columns. A parametric model's are −coefficient / scale."""
        fit = self.model.fit
        return self.model.form.direction * fit.maximum.estimate[: len(fit.columns)]

    @property
    def scores(self) -> Floats:
        return self.slopes @ self.model.fit.columns.x

    def baseline(self, times: Floats) -> Floats:
        baseline = self.risks.baseline
        if isinstance(baseline, ParametricBaseline):
            with np.errstate(divide="ignore"):
                return relative_risk((np.log(np.maximum(times, 0))[None] - baseline.location) / baseline.scale)
        return baseline.at(times)

    def forecast(self, x: Floats, values: Values, times: Floats) -> AnyForecast:
        """For rows with the standardised columns `x`. A stratum that the model never saw takes the mean baseline."""
        if self.risks.competing:
            return CompetingForecast(self.risks.of_rows(x, self.risks.strata_of(values), times))
        baseline = self.baseline(times)
        baseline = np.vstack([baseline, baseline.mean(axis=0)])
        return Forecast(self.link, baseline, self.slopes @ x, self.risks.strata_of(values))

    def forecast_for(self, rows: Modeller, times: Floats) -> AnyForecast:
        """For the original of the model's own rows, or for any resample or subset of that."""
        return self.forecast(columns_to_test(self.model, rows), rows.cohort.values, times)

    def expected_events(self, x: Floats, cohort: Cohort, horizon: float) -> Floats:
        """Each row's cumulative hazard of the event, over its time at risk up to the horizon."""
        baseline, strata = self.risks.baseline, self.risks.strata_of(cohort.values)
        relative = relative_risk(self.slopes @ x)

        def up_to(times: Floats) -> Floats:
            times = np.minimum(times, horizon)
            if isinstance(baseline, ParametricBaseline):
                return -np.log1p(-np.minimum(risk_of(self.link, self.baseline(times)[0] * relative), 1 - 1e-15))
            return baseline.cumulative[baseline.sets.slot_at(0 if strata is None else strata, times)] * relative

        return up_to(cohort.time) - (0 if cohort.entry is None else up_to(cohort.entry))

    def own_forecast(self, times: Floats) -> AnyForecast:
        """For the rows that the model was fitted to."""
        if self.risks.competing:
            return CompetingForecast(self.risks.of_rows(self.model.fit.columns.x, self.model.modeller.stratum, times))
        return Forecast(self.link, self.baseline(times), self.scores, self.model.modeller.stratum)


def columns_to_test(model: Model, rows: Modeller) -> Floats:
    """The standardised columns of the rows that a resample's model came from.

    With imputation they are those of the next data set, so that fitting the imputed values counts as optimism too.
    """
    if len(rows.completed) == 1:
        return rows.columns(model.terms).x
    return model.standardised(rows.completed[1].cohort.values)


def geometric_mean(baselines: Sequence[Floats]) -> Floats:
    with np.errstate(divide="ignore"):
        return np.exp(np.log(baselines).mean(axis=0, dtype=float))


def pooled_forecast(forecasts: Sequence[AnyForecast]) -> AnyForecast:
    """Of the completed data sets' models, for the same rows: the mean of log u or, if events compete, of risks."""
    if len(forecasts) == 1:
        return forecasts[0]
    if by_score := [each for each in forecasts if isinstance(each, Forecast)]:
        baseline, score = (
            geometric_mean([each.baseline for each in by_score]),
            np.mean([each.score for each in by_score], 0),
        )
        return replace(by_score[0], baseline=baseline, score=score)
    return CompetingForecast(np.mean([each.risks for each in forecasts if isinstance(each, CompetingForecast)], 0))


def for_calibration(modeller: Modeller) -> Modeller:
    """The modeller in which a true score of the risk has a slope of one: Fine and Gray's, where events compete."""
    modeller = modeller.completed[0]
    return modeller.variant(family=FINE_GRAY) if modeller.cohort.has_competing else modeller
