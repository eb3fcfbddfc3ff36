"""Every family's absolute risk as one equation: a link applied to u = baseline(time, stratum) × exp(score)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from survreport.arrays import Floats, Ints
from survreport.modelling.absolute_risk import Risks
from survreport.modelling.coding import Values
from survreport.modelling.modeller import Model, Modeller
from survreport.stats.absolute_risk.predicted import ParametricBaseline, relative_risk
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

    def forecast(self, x: Floats, values: Values, times: Floats) -> Forecast:
        """For rows with the standardised columns `x`. A stratum that the model never saw takes the mean baseline."""
        baseline = self.baseline(times)
        baseline = np.vstack([baseline, baseline.mean(axis=0)])
        return Forecast(self.link, baseline, self.slopes @ x, self.risks.strata_of(values))

    def own_forecast(self, times: Floats) -> Forecast:
        """For the rows that the model was fitted to."""
        return Forecast(self.link, self.baseline(times), self.scores, self.model.modeller.stratum)


def for_risks(modeller: Modeller) -> Modeller:
    """The modeller whose fits give absolute risks: Fine and Gray's, where events compete."""
    return modeller.variant(family=FINE_GRAY) if modeller.cohort.has_competing else modeller
