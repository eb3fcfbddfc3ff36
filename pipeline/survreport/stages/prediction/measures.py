"""Every measure of a model's performance in one sample. The bootstrap runs this twice for each resample."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.modelling.modeller import Modeller
from survreport.results import NotEstimable
from survreport.stages.prediction.equation import AnyForecast
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.fitting.columns import standardise
from survreport.stats.fitting.fit import fit_model, null_start
from survreport.stats.inference import Estimate
from survreport.stats.validation.concordance import count_pairs, harrell, rank_scores
from survreport.stats.validation.performance import Comparisons, Horizon, Outcomes

# A score with a wider range than this comes from an infinite estimate, and a slope of one is no place to start.
SAFE_START = 15.0
# Measures by the report time's position, or None for the whole of follow-up, and by name.
Measures = dict[tuple[int | None, str], Floats | float]


@dataclass(frozen=True, eq=False)
class Plan:
    """What is measured. `times` rise from the origin; `reported` are positions in them, each with its thresholds."""

    times: Floats
    reported: dict[int, Floats]
    groups: int


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows on which forecasts are tested, with all that does not depend on the forecast."""

    modeller: Modeller
    plan: Plan

    @cached_property
    def outcomes(self) -> Outcomes:
        modeller, cohort = self.modeller, self.modeller.cohort
        return Outcomes(cohort.time, cohort.cause, cohort.entry, None if modeller.strata else modeller.sets)

    @cached_property
    def horizons(self) -> list[Horizon]:
        """As far along the plan's times as this sample was followed."""
        horizons = [self.outcomes.at(time) for time in self.plan.times]
        last = max((i for i, horizon in enumerate(horizons) if horizon.followed), default=-1)
        return horizons[: last + 1]

    @cached_property
    def ordering_sets(self) -> RiskSets:
        """For Harrell's C. A subject with a competing event outlives every case (Wolbers and others, 2009)."""
        modeller, cohort = self.modeller, self.modeller.cohort
        if not cohort.has_competing:
            return modeller.sets
        return RiskSets(np.where(cohort.cause > 1, np.inf, cohort.time), cohort.event, cohort.entry, modeller.stratum)


class Assessment:
    """One forecast against one sample. Rows are ranked once, unless their order can change with time."""

    def __init__(self, sample: Sample, forecast: AnyForecast) -> None:
        self.sample, self.forecast = sample, forecast
        self._score_ranks = rank_scores(self.forecast.score)

    def ranks(self, time: int) -> Ints:
        return self._score_ranks if self.forecast.keeps_order else rank_scores(self.forecast.ordering(time))

    @cached_property
    def _score_comparisons(self) -> Comparisons:
        return self.sample.outcomes.comparisons(self._score_ranks)

    def concordance(self) -> Estimate:
        return harrell(self.sample.ordering_sets, self.forecast.score, self.sample.modeller.cohort.cluster)

    def slope(self, with_error: bool = True) -> Estimate | NotEstimable:
        """The coefficient of the score when the model's family is fitted to it alone."""
        modeller = self.sample.modeller
        if not modeller.cohort.event.any():
            return NotEstimable.NO_EVENTS
        columns = standardise(modeller.family.form.direction * self.forecast.score[None])
        start = null_start(modeller.likelihood, 1)
        start[0] = columns.scale[0] if columns.x.any() and columns.scale[0] < SAFE_START else 0
        cluster = modeller.cohort.cluster
        if cluster is None and modeller.cohort.has_competing:
            cluster = modeller.cohort.subject
        fit = fit_model(modeller.likelihood, columns, cluster if with_error else None, start)
        if isinstance(estimate := fit.column_estimate(0), NotEstimable):
            return estimate
        se = np.sqrt(max(fit.variance[0, 0], 0))
        return Estimate(fit.maximum.estimate[0] / columns.scale[0], se / columns.scale[0])

    def calibration_groups(self, ranks: Ints) -> Ints:
        """Groups of about equal size by predicted risk. Equal risks stay together, so some may be empty."""
        counts = np.bincount(ranks)
        middle = np.cumsum(counts) - counts / 2
        return (middle * (self.sample.plan.groups / len(ranks))).astype(np.intp)[ranks]

    def measures(self) -> Measures:
        sample, plan = self.sample, self.sample.plan
        found: Measures = {(None, "concordance"): self._harrell()}
        auc, brier, observed = np.zeros((3, len(sample.horizons)))
        for i, horizon in enumerate(sample.horizons):
            if i or horizon.observed or i in plan.reported:
                risk, ranks = self.forecast.risk(i), self.ranks(i)
                auc[i], brier[i], observed[i] = horizon.auc(ranks), horizon.brier(risk), horizon.observed
            if i in plan.reported:
                at_time = self._at_time(horizon, risk, ranks, plan.reported[i]) | {"auc": auc[i], "brier": brier[i]}
                null_brier = observed[i] * (1 - observed[i])
                at_time["scaled_brier"] = 1 - brier[i] / null_brier if null_brier > 0 else np.nan
                found |= {(i, name): value for name, value in at_time.items()}
        if len(sample.horizons) > 1:
            times = plan.times[: len(sample.horizons)]
            cases = np.diff(observed, prepend=0) * ~np.isnan(auc)
            found[None, "mean_auc"] = np.nan_to_num(auc) @ cases / cases.sum() if cases.any() else np.nan
            found[None, "integrated_brier"] = float(np.trapezoid(brier, times) / np.ptp(times))
        return found

    def _harrell(self) -> float:
        if self.forecast.keeps_order:
            return self._score_comparisons.pairs.concordance()
        return count_pairs(self.sample.ordering_sets, self._score_ranks).concordance()

    def _at_time(self, horizon: Horizon, risk: Floats, ranks: Ints, thresholds: Floats) -> dict[str, Floats | float]:
        comparisons = self._score_comparisons if self.forecast.keeps_order else self.sample.outcomes.comparisons(ranks)
        group, groups = self.calibration_groups(ranks), self.sample.plan.groups
        expected, predicted = float(np.sum(horizon.population * risk)), horizon.mean_by(risk, group, groups)
        return {
            "uno": comparisons.uno(horizon),
            "oe_ratio": horizon.observed / expected if expected else np.nan,
            "expected_risk": expected,
            "predicted": predicted,
            "calibration_error": horizon.risks_by(group, groups) - predicted,
            "net_benefit": horizon.net_benefit(risk, thresholds),
        }
