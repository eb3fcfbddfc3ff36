"""Every measure of a model's performance in one sample. The bootstrap runs this twice for each resample."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.modelling.absolute_risk import units_of
from survreport.modelling.dependence import count_clusters, few_clusters
from survreport.modelling.modeller import Modeller
from survreport.modelling.units import as_sampled
from survreport.results import NotEstimable
from survreport.stages.prediction.equation import AnyForecast, CompetingForecast
from survreport.stats.cox.model import Cox
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.fitting.columns import standardise
from survreport.stats.fitting.fit import fit_model, null_start
from survreport.stats.inference import Estimate, Influenced, for_few_clusters
from survreport.stats.units import Units, unit_totals
from survreport.stats.validation import influence
from survreport.stats.validation.calibration import CalibrationCurve, complementary_log_log
from survreport.stats.validation.concordance import count_pairs, harrell, rank_scores
from survreport.stats.validation.performance import Comparisons, Horizon, Outcomes
from survreport.study.families import COX, FINE_GRAY

# A score with a wider range than this comes from an infinite estimate, and a slope of one is no place to start.
SAFE_START = 15.0
# A measure goes by the report time's position, or None for the whole of follow-up, and by its name.
Name = tuple[int | None, str]
Measures = dict[Name, Floats | float]
CONCORDANCE, SLOPE = (None, "concordance"), (None, "calibration_slope")


@dataclass(frozen=True, eq=False)
class Plan:
    """What is measured. `times` rise; `reported` are positions in them, each with its thresholds for net benefit."""

    times: Floats
    reported: dict[int, Floats]
    groups: int
    # The study's own thresholds.
    declared: tuple[float, ...] = ()
    # Whether the times are steps from the origin, over which measures can be averaged.
    from_origin: bool = True


def slope_of(modeller: Modeller, score: Floats, units: Units | None = None) -> Estimate | NotEstimable:
    """The coefficient of the score when the model's family is fitted to it alone."""
    if not modeller.cohort.event.any():
        return NotEstimable.NO_EVENTS
    columns = standardise(modeller.family.form.direction * score[None])
    start = null_start(modeller.likelihood, 1)
    start[0] = columns.scale[0] if columns.x.any() and columns.scale[0] < SAFE_START else 0
    fit = fit_model(modeller.likelihood, columns, units, start)
    if isinstance(estimate := fit.column_estimate(0), NotEstimable):
        return estimate
    se = np.sqrt(max(fit.variance[0, 0], 0))
    return Estimate(fit.maximum.estimate[0] / columns.scale[0], se / columns.scale[0])


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows on which forecasts are tested, with all that does not depend on the forecast."""

    modeller: Modeller
    plan: Plan

    @cached_property
    def outcomes(self) -> Outcomes:
        modeller, cohort = self.modeller, self.modeller.cohort
        sets = None if modeller.strata else modeller.sets
        return Outcomes(cohort.time, cohort.cause, cohort.entry, sets, cohort.weights)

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
        time = np.where(cohort.cause > 1, np.inf, cohort.time)
        return RiskSets(time, cohort.event, cohort.entry, modeller.stratum, cohort.weights)

    @cached_property
    def units(self) -> Units:
        return as_sampled(self.modeller.cohort, units_of(self.modeller.cohort))

    @cached_property
    def _few_clusters(self) -> int | None:
        return few_clusters(self.modeller.cohort)

    def widened(self, estimate: Estimate) -> Estimate:
        """A robust estimate, corrected where the clusters are few."""
        return for_few_clusters(estimate, self._few_clusters)

    def estimate(self, by_row: Influenced) -> Estimate:
        return self.widened(Influenced(by_row.value, unit_totals(self.units, by_row.influence)).estimate)

    def up_to(self, time: int) -> Modeller:
        """For a model of the hazard, or of the subdistribution hazard, up to the time in this position."""
        cohort = self.modeller.cohort
        censored = replace(cohort, cause=cohort.cause * (cohort.time <= self.plan.times[time]))
        return self.modeller.variant(family=FINE_GRAY if cohort.has_competing else COX, strata=(), cohort=censored)

    def take(self, rows: Flags) -> "Sample":
        """Within one cluster, subjects are independent."""
        modeller = self.modeller.subset(rows)
        if count_clusters(modeller.cohort) == 1:
            alone = replace(modeller.cohort, cluster=None, survey=None)
            modeller = modeller.variant(cohort=alone)
        return Sample(modeller, self.plan)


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

    def take(self, rows: Flags) -> "Assessment":
        return Assessment(self.sample.take(rows), self.forecast.take(rows))

    @property
    def reported(self) -> list[int]:
        """The positions of the report times that the sample reaches."""
        return [i for i in self.sample.plan.reported if i < len(self.sample.horizons)]

    def concordance(self) -> Estimate:
        sample = self.sample
        return sample.widened(harrell(sample.ordering_sets, self.forecast.score, sample.units))

    def slope(self, time: int | None = None) -> Estimate:
        """Of the score over all follow-up, or of log(−log(1 − risk)) up to a time. NaN where there is none."""
        sample = self.sample
        if isinstance(self.forecast, CompetingForecast):
            return sample.estimate(self._slope_of_causes(time))
        modeller = sample.modeller if time is None else sample.up_to(time)
        score = self.forecast.score if time is None else complementary_log_log(self.forecast.risk(time)).round(12)
        found = slope_of(modeller, score, sample.units if modeller.robust else None)
        return sample.widened(found) if isinstance(found, Estimate) else Estimate(np.nan, np.nan)

    def slope_alone(self) -> float:
        """Without the cost of its error."""
        if isinstance(self.forecast, CompetingForecast):
            return self._slope_of_causes(None).value
        found = slope_of(self.sample.modeller, self.forecast.score)
        return found.value if isinstance(found, Estimate) else np.nan

    def _slope_of_causes(self, time: int | None) -> Influenced:
        """No one score holds over all follow-up, so the last time that the sample reaches stands for that."""
        horizons = self.sample.horizons
        if not horizons:
            return Influenced(np.nan, np.zeros(len(self.forecast.score)))
        time = len(horizons) - 1 if time is None else time
        return influence.slope_at(horizons[time], self.forecast.ordering(time))

    def smooth(self, time: int) -> CalibrationCurve | None:
        sample = self.sample
        if not 0 < sample.horizons[time].observed < 1 - 1e-9:
            return None
        likelihood = sample.up_to(time).likelihood
        assert isinstance(likelihood, Cox)
        return CalibrationCurve.fit(likelihood, self.forecast.risk(time), sample.units)

    def influences(self) -> Iterator[tuple[Name, Influenced]]:
        """Each measure that rests on the censoring weights, with every row's influence on it."""
        sample, plan = self.sample, self.sample.plan
        averaged = influence.Averages(plan.times[: len(sample.horizons)], len(sample.outcomes.time))
        for i, horizon in enumerate(sample.horizons):
            ranks, observed = self.ranks(i), influence.observed_risk(horizon)
            auc, brier = influence.auc(horizon, ranks), influence.brier(horizon, self.forecast.risk(i))
            averaged.add(observed, auc, brier)
            if i in plan.reported:
                yield (i, "auc"), auc
                yield (i, "uno"), influence.uno(horizon, self._comparisons(ranks), ranks)
                yield (i, "brier"), brier
                yield (i, "scaled_brier"), influence.scaled_brier(brier, observed)
        if plan.from_origin and len(sample.horizons) > 1:
            yield (None, "mean_auc"), averaged.auc
            yield (None, "integrated_brier"), averaged.brier

    def _comparisons(self, ranks: Ints) -> Comparisons:
        return self._score_comparisons if self.forecast.keeps_order else self.sample.outcomes.comparisons(ranks)

    def calibration_groups(self, ranks: Ints) -> Ints:
        """Groups of about equal size by predicted risk. Equal risks stay together, so some may be empty."""
        counts = np.bincount(ranks)
        middle = np.cumsum(counts) - counts / 2
        return (middle * (self.sample.plan.groups / len(ranks))).astype(np.intp)[ranks]

    def measures(self) -> Measures:
        sample, plan = self.sample, self.sample.plan
        found: Measures = {CONCORDANCE: self._harrell()}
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
        if plan.from_origin and len(sample.horizons) > 1:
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
        group, groups = self.calibration_groups(ranks), self.sample.plan.groups
        expected, predicted = float(np.sum(horizon.population * risk)), horizon.mean_by(risk, group, groups)
        return {
            "uno": self._comparisons(ranks).uno(horizon),
            "oe_ratio": horizon.observed / expected if expected else np.nan,
            "expected_risk": expected,
            "predicted": predicted,
            "calibration_error": horizon.risks_by(group, groups) - predicted,
            "net_benefit": horizon.net_benefit(risk, thresholds),
            "benefit_at": np.array([horizon.net_benefit(risk, np.array([at]))[0] for at in self.sample.plan.declared]),
        }
