"""Risks averaged over a population (the g-formula), with each independent unit's influence on them.

    φ = Σ_i w_i F(t | x_i, stratum_i),   Σ w_i = 1

A unit, which is a subject or a cluster, moves φ in three ways:

    by being in the population    w_i (F_i − φ)
    through the coefficients      ∂φ/∂β' I⁻¹ U_i, where ∂φ/∂β includes the baseline's dependence on β
    through each baseline         ∫ ∂φ/∂dΛ₀(u) dM_i(u) / S⁽⁰⁾(u)

The variance is the sum of the units' squared influences: the infinitesimal jackknife. Each time costs O(n p).
Ozenne, Scheike, Stærk and Gerds (2020), Biometrical Journal 62:751, as in riskRegression::ate.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.stats.absolute_risk.cause_specific import by_row, interval_ends, interval_hazards, mean_survival_within
from survreport.stats.absolute_risk.predicted import MOST_EXPONENT, CoxBaseline, baseline_of
from survreport.stats.curves.steps import share
from survreport.stats.fitting.columns import Bins
from survreport.stats.fitting.fit import Fit
from survreport.stats.inference import Influenced
from survreport.stats.units import Units, bins_of, centred

# A row whose predictor is this far above that of a typical event has its own event at once. Any higher, and its
# terms would swamp the sums of derivatives.
HIGHEST_PREDICTOR = 18.0
MOST_UNPOOLED = 10_000
# On the scale of the predictor, for one cause and for several.
POOL_WIDTH = 0.001
POOL_WIDTH_OF_SEVERAL = 0.02


@dataclass(frozen=True, eq=False)
class Population:
    """The rows to average over, with their columns `x`, (p, rows), standardised as in the fits.

    `unit` says which unit each row was sampled with. Rows that were chosen, and not sampled, have none.
    """

    x: Floats
    strata: Ints | None = None
    unit: Ints | None = None
    weights: Floats | None = None

    @cached_property
    def shares(self) -> Floats:
        """w_i."""
        weights = np.ones(self.x.shape[1]) if self.weights is None else self.weights
        return weights / weights.sum()


class _Pooled:
    """A population whose rows are pooled, if it is large, where they share a stratum and nearly their predictors.

    A pool stands at its rows' mean `x`, so a risk is off by about the square of its width over 24.
    """

    def __init__(self, population: Population, fits: list[Fit[Any]]) -> None:
        self._population = population
        self._pool_of_row: Ints | slice = slice(None)
        self.x = population.x
        self.strata = population.strata
        self.shares = population.shares
        if len(self.shares) <= MOST_UNPOOLED:
            return
        width = POOL_WIDTH if len(fits) == 1 else POOL_WIDTH_OF_SEVERAL
        pool = np.zeros(len(self.shares), np.intp) if self.strata is None else self.strata
        for fit in fits:
            predictor = np.clip(fit.maximum.estimate[: len(self.x)] @ self.x, -MOST_EXPONENT, MOST_EXPONENT)
            position = ((predictor - predictor.min()) / width).astype(np.intp)
            pool = _renumbered(pool * (position.max() + 1) + position)
        pools = Bins(pool)
        self._pool_of_row = pool
        self.shares = pools.total(population.shares)
        self.x = share(pools.totals(population.x, population.shares), self.shares)
        if population.strata is not None:
            self.strata = np.empty(pools.size, np.intp)
            self.strata[pool] = population.strata

    def by_sampling(self, values: Floats, units: int) -> Floats:
        """Each unit's influence on the mean of the pools' `values`, by being in the population."""
        population = self._population
        if population.unit is None:
            return np.zeros(units)
        deviations = (values - self.shares @ values)[self._pool_of_row]
        return np.bincount(population.unit, population.shares * deviations, units).astype(float, copy=False)


def _renumbered(keys: Ints) -> Ints:
    """From 0, without gaps. Counting is quicker than sorting, where the keys are dense enough."""
    if keys.max() > 10 * len(keys):
        return np.unique(keys, return_inverse=True)[1]
    return (np.cumsum(np.bincount(keys) > 0) - 1)[keys]


class _Cause:
    """One cause's fit, and what its influence needs that does not depend on the population."""

    def __init__(self, fit: Fit[Any], units: Bins) -> None:
        self.fit = fit
        self.baseline = baseline_of(fit)
        self._units = units

    @cached_property
    def on_parameters(self) -> Floats:
        """I⁻¹ U for each unit, (parameters, units)."""
        return self.fit.model_variance @ self._units.totals(self.fit.point.score_residuals())

    def through_baseline(self, by_increment: Floats) -> Floats:
        """Each unit's influence with β held still, given ∂φ/∂dΛ₀ in each slot."""
        return self._units.total(self.fit.point.likelihood.hazard_influence(by_increment))

    @property
    def cox(self) -> CoxBaseline:
        assert isinstance(self.baseline, CoxBaseline)
        return self.baseline

    def influence(self, by_coefficient: Floats, by_increment: Floats) -> Floats:
        """Each unit's influence, given ∂φ/∂β with the baseline held still, and ∂φ/∂dΛ₀ in each slot."""
        gradient = by_coefficient - self.cox.hazard_times_mean @ by_increment
        return gradient @ self.on_parameters + self.through_baseline(by_increment)

    def relative_risk(self, x: Floats) -> Floats:
        of_events = self.fit.predictor[self.cox.sets.event_rows]
        typical = np.median(of_events) if len(of_events) else 0.0
        return np.exp(np.minimum(self.fit.maximum.estimate @ x, typical + HIGHEST_PREDICTOR))


@dataclass(frozen=True, eq=False)
class _Interval:
    """The population at the end of interval j, in the notation of `cause_specific`.

    For any later t, ∂F_i(t)/∂a_kij = u_kij − F_i(t), where u_kij = ∂F_ij/∂a_kij + F_ij. So the derivative of φ(t) in
    a stratum's increment of Λ₀k is `u` of that increment's interval, less `v` of the interval that ends at t.
    The derivatives leave out the term in q, which is smaller by a factor of the number at risk.
    """

    # F_i and the hazard of any cause within the interval, each (rows,); and ∂F_i/∂η_k, (causes, rows).
    incidence: Floats
    hazard: Floats
    by_predictor: Floats
    # Σ w_i exp(η_ki) u_kij and Σ w_i exp(η_ki) F_ij, each (causes, strata).
    u: Floats
    v: Floats


class Standardisation:
    """Averages of the predictions of `fits`: the event's model, and then a Cox model for each competing cause.

    They share their rows, columns and strata. `unit` numbers each row's independent unit.
    """

    def __init__(self, fits: Sequence[Fit[Any]], unit: Units) -> None:
        self._design = unit
        self._units = bins_of(unit)
        self._fits = list(fits)
        self._causes = [_Cause(fit, self._units) for fit in fits]

    def risk(self, rows: Population, times: Floats, ends: Floats | None = None) -> list[Influenced]:
        """The mean risk by each time. With competing causes, time is also cut at `ends`."""
        population = _Pooled(rows, self._fits)
        if len(self._causes) == 1:
            return [1 - self._mean_of_one_cause(population, time, counts=False) for time in times]
        ends = np.union1d(self._ends(population) if ends is None else ends, times)
        ends = ends[ends <= times.max(initial=-np.inf)]
        slots = [self._slots(cause, ends) for cause in self._causes]
        u = np.zeros((len(self._causes), len(self._causes[0].cox.sets.openings), len(ends) + 1))
        found = {}
        for j, now in enumerate(self._sweep(population, ends)):
            u[:, :, j] = now.u
            if ends[j] in times:
                by_increment = [
                    (u[k, stratum, interval] - now.v[k, stratum]) * (interval <= j)
                    for k, (stratum, interval) in enumerate(slots)
                ]
                found[ends[j]] = self._mean(population, now.incidence, now.by_predictor, by_increment)
        return [found[time] for time in times]

    def mean_count(self, rows: Population, times: Floats) -> list[Influenced]:
        """The mean number of events by each time, where they recur."""
        population = _Pooled(rows, self._fits)
        return [self._mean_of_one_cause(population, time, counts=True) for time in times]

    def time_lost(self, rows: Population, origin: float, horizon: float) -> Influenced:
        """∫ φ(t) dt up to the horizon, from Cox models. Restricted mean survival is the rest of that time."""
        population = _Pooled(rows, self._fits)
        ends = self._ends(population, horizon)
        ends = np.append(ends[ends < horizon], horizon)
        widths = np.diff(ends, prepend=origin)
        linear, quadratic = self._timing(ends)
        causes, pools = len(self._causes), len(population.shares)
        u, v, area_of_v = np.zeros((3, causes, len(linear), len(ends) + 1))
        area = np.zeros(pools)
        area_by_predictor = np.zeros((causes, pools))
        before = _Interval(np.zeros(pools), np.zeros(pools), np.zeros((causes, pools)), u[:, :, -1], v[:, :, -1])
        for j, now in enumerate(self._sweep(population, ends)):
            # How long, on average, the interval's new cases spend in it as cases.
            remaining = by_row(linear[:, j], population.strata)
            sooner = by_row(quadratic[:, j], population.strata) * now.hazard / 2
            area += widths[j] * before.incidence
            area += np.minimum(remaining + sooner, widths[j]) * (now.incidence - before.incidence)
            area_by_predictor += (widths[j] - remaining) * before.by_predictor + remaining * now.by_predictor
            area_of_v[:, :, j] = (widths[j] - linear[:, j]) * before.v + linear[:, j] * now.v
            u[:, :, j] = now.u
            v[:, :, j] = now.v
            before = now
        later_area_of_v = area_of_v[:, :, ::-1].cumsum(axis=2)[:, :, ::-1] - area_of_v
        by_increment = []
        for k, cause in enumerate(self._causes):
            stratum, interval = self._slots(cause, ends)
            time = np.clip(cause.cox.sets.slot_time, origin, horizon)
            rest_of_interval = np.append(ends, horizon)[interval] - time
            cell = k, stratum, interval
            by_increment.append(u[cell] * (horizon - time) - v[cell] * rest_of_interval - later_area_of_v[cell])
        return self._mean(population, area, area_by_predictor, by_increment)

    def _mean_of_one_cause(self, population: _Pooled, time: float, counts: bool) -> Influenced:
        """Of survival, or of the count of events. Either depends on the cumulative hazard at `time` alone."""
        [cause] = self._causes
        mean = cause.baseline.mean_survival(
            population.x, population.strata, np.array([time]), counts, population.shares
        )
        influence = mean.by_parameter[:, 0] @ cause.on_parameters + population.by_sampling(
            mean.of_rows[0], self._units.size
        )
        if isinstance(cause.baseline, CoxBaseline):
            sets = cause.baseline.sets
            influence += cause.through_baseline(mean.by_baseline[sets.slot_stratum, 0] * (sets.slot_time <= time))
        return Influenced(float(mean.value[0]), centred(self._design, influence))

    def _mean(
        self, population: _Pooled, values: Floats, by_predictor: Floats, by_increment: list[Floats]
    ) -> Influenced:
        influence = population.by_sampling(values, self._units.size)
        for k, cause in enumerate(self._causes):
            influence += cause.influence(population.x @ (population.shares * by_predictor[k]), by_increment[k])
        return Influenced(float(population.shares @ values), centred(self._design, influence))

    def _sweep(self, population: _Pooled, ends: Floats) -> Iterator[_Interval]:
        jumps = np.stack([cause.cox.jumps(ends) for cause in self._causes], axis=1)
        relative_risks = np.array([cause.relative_risk(population.x) for cause in self._causes])
        weighted_risks = relative_risks * population.shares
        strata = None if population.strata is None else Bins(population.strata, jumps.shape[2])

        def by_stratum(values: Floats) -> Floats:
            if strata is None:
                return np.vecdot(weighted_risks, values)[:, None]
            return strata.totals(weighted_risks * values)

        survival = np.ones(relative_risks.shape[1])
        incidence = np.zeros(relative_risks.shape[1])
        if len(self._causes) == 1:
            # F = 1 − exp(−Λ), so u is 1 throughout.
            total_risk = by_stratum(survival)
            cumulative = np.zeros(relative_risks.shape)
            for j in range(len(ends)):
                hazards = by_row(jumps[0, :, :, j], population.strata) * relative_risks
                cumulative += hazards
                survival = np.exp(-cumulative[0])
                incidence = 1 - survival
                yield _Interval(incidence, hazards[0], cumulative * survival, total_risk, by_stratum(incidence))
            return
        cumulative, hazard_times_u = np.zeros((2, *relative_risks.shape))
        for j in range(len(ends)):
            hazards = interval_hazards(jumps[..., j], relative_risks, population.strata)
            any_cause = hazards.sum(axis=0)
            at_risk = survival * mean_survival_within(any_cause)
            survival = survival - at_risk * any_cause
            incidence = incidence + at_risk * hazards[0]
            u = np.tile(incidence + share(hazards[0], any_cause) * (survival - at_risk), (len(hazards), 1))
            u[0] += at_risk
            cumulative += hazards
            hazard_times_u += hazards * u
            by_predictor = hazard_times_u - cumulative * incidence
            yield _Interval(incidence, any_cause, by_predictor, by_stratum(u), by_stratum(incidence))

    def _ends(self, population: _Pooled, until: float = np.inf) -> Floats:
        """From the events in the population's strata."""
        times = []
        for cause in self._causes:
            sets = cause.cox.sets
            used = np.isin(sets.slot_stratum, 0 if population.strata is None else population.strata)
            times.append(sets.slot_time[used & (sets.slot_events > 0) & (sets.slot_time <= until)])
        return interval_ends(np.concatenate(times))

    @staticmethod
    def _slots(cause: _Cause, ends: Floats) -> tuple[Ints, Ints]:
        """Each slot's stratum and interval. Slots past the last end share one more interval."""
        return cause.cox.sets.slot_stratum, np.searchsorted(ends, cause.cox.sets.slot_time)

    def _timing(self, ends: Floats) -> tuple[Floats, Floats]:
        """∫ s dt and ∫ s (1 − s) dt over each interval, (strata, intervals).

        s(t) is the share of the interval's baseline hazard of the event that has come by t. A row with the hazard A
        has by then had the share s + A s (1 − s) / 2 of its new incidence, to second order.
        """
        event = self._causes[0]
        sets = event.cox.sets
        hazard = event.fit.point.likelihood.hazard
        stratum, interval = self._slots(event, ends)
        slots = np.flatnonzero((interval < len(ends)) & (hazard > 0))
        at_ends = event.cox.at(ends)
        whole = np.diff(at_ends, prepend=0)[stratum[slots], interval[slots]]
        still_to_come = at_ends[stratum[slots], interval[slots]] - event.cox.cumulative[slots]
        jump = share(hazard[slots], whole)
        after = 1 - share(still_to_come, whole)
        remaining = ends[interval[slots]] - sets.slot_time[slots]
        cells = Bins(stratum[slots] * len(ends) + interval[slots], at_ends.size)
        linear = cells.total(jump * remaining)
        squared = cells.total((after**2 - (after - jump) ** 2) * remaining)
        return linear.reshape(at_ends.shape), (linear - squared).reshape(at_ends.shape)
