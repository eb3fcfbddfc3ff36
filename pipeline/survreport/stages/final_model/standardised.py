"""Absolute effects of an exposure: the cohort's mean risk, with everyone set to each of its values in turn.

They come from the `final` model and, for a factor, from the same terms with a `separate` baseline for each level.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.modelling.absolute_risk import Risks, risks_of, units_of
from survreport.modelling.coding import Values
from survreport.modelling.estimates import estimate_of
from survreport.modelling.subjects import Subjects, origin_of
from survreport.results import Figure, Key, NotEstimable, Output, Panel, at_time, numbers
from survreport.stages.context import Analysis
from survreport.stages.final_model.predicted_curves import axis_of, band_times, mean_risks, predicted_curve
from survreport.stages.preliminary.one_group import at_risk_in_model
from survreport.stages.recording.plotting import spread_evenly
from survreport.stages.recording.risks import (
    Absolute,
    Compared,
    RiskCurve,
    height_records,
    mean_records,
    over_clusters,
    risk_records,
)
from survreport.stages.stage import WEIGHTED, stage
from survreport.stats.absolute_risk.population import followed_until, latest_early_entry
from survreport.stats.absolute_risk.standardised import Population
from survreport.stats.inference import Influenced
from survreport.study.families import COX
from survreport.study.limits import FEWEST_SUBJECTS
from survreport.study.terms import partners_of, variables_of, without

T = TypeVar("T")
# A drawn curve is averaged over this many rows, spread evenly by risk. Reported numbers use every row.
CURVE_ROWS = 2000
FIGURES = {"final": "standardised", "separate": "standardised_separate"}


@stage(honours=WEIGHTED)
def standardised_curves(analysis: Analysis) -> Iterator[Output]:
    """Average the predicted curves with everyone set to each value of the exposure."""
    if not (final := analysis.final_risks):
        return
    exposure, model = analysis.focus, final.model
    target = _Target.of(analysis, final)
    yield numbers(Key("standardised"), {"n": len(target.rows)})
    if target.entered_by is not None:
        yield numbers(Key("standardised"), {"share": len(target.rows) / model.cohort.subjects})
    yield from at_risk_in_model(analysis, model.cohort)
    if not model.cohort.variables[exposure].is_factor:
        for level, value in target.settings.items():
            yield numbers(Key("standardised", "final", exposure, level), {"value": value})

    found = [_Found.of(analysis, replace(target, final=risks)) for risks in analysis.completed_risks()]
    for key, risk in _pooled([each.risks for each in found], Compared.pooled):
        yield from height_records(analysis, key, risk.own, risk.gap)
        yield from risk_records(analysis, key._replace(analysis="absolute_risk"), risk.own, risk.gap)
    curves = dict(_pooled([each.curves for each in found], RiskCurve.pooled))
    for source, name in FIGURES.items():
        drawn = tuple(curve.drawn(analysis, level=key.code) for key, curve in curves.items() if key.model == source)
        if source == "final" or len(drawn) == len(target.settings):
            yield Figure(name, (Panel("time", axis_of(analysis), drawn, term=exposure),))
    for key, lost in _pooled([each.means for each in found], Compared.pooled):
        yield from mean_records(analysis, key, lost.own, lost.gap)
        yield from mean_records(analysis, key._replace(analysis="absolute_mean"), lost.own, lost.gap)


def _pooled(found: list[dict[Key, T]], pool: Callable[[list[T]], T]) -> Iterator[tuple[Key, T]]:
    """Whatever every completed data set has."""
    for key in found[0]:
        if all(key in each for each in found):
            yield key, pool([each[key] for each in found])


@dataclass(frozen=True, eq=False)
class _Found:
    """The estimates of one data set."""

    risks: dict[Key, Compared] = field(default_factory=dict)
    curves: dict[Key, RiskCurve] = field(default_factory=dict)
    means: dict[Key, Compared] = field(default_factory=dict)

    @classmethod
    def of(cls, analysis: Analysis, target: "_Target") -> "_Found":
        final, model, exposure = target.final, target.final.model, target.exposure
        sources, found = {"final": final}, cls()
        if model.cohort.variables[exposure].is_factor:
            by_level = model.modeller.variant(family=COX, strata=(*model.modeller.strata, exposure))
            if separate := risks_of(by_level.model(without(model.terms, exposure)), final.times, final.counts):
                sources["separate"] = separate
        scenarios = {
            name: [_Scenario(target, risks, level) for level in target.settings] for name, risks in sources.items()
        }
        for name, of_source in scenarios.items():
            _add_risks(found, analysis, name, of_source)
        if "separate" in scenarios and not final.counts:
            found.means.update(_restricted_means(analysis, scenarios))
        return found


@dataclass(frozen=True, eq=False)
class _Target:
    """The rows that stand for the population: each subject's first, if they entered early enough."""

    exposure: str
    final: Risks
    rows: Ints
    entered_by: float | None

    @classmethod
    def of(cls, analysis: Analysis, final: Risks) -> "_Target":
        cohort = final.model.cohort
        rows, entered_by = Subjects(cohort).first_rows, None
        # Those whose events recur are not selected by having had none.
        if cohort.entry is not None and not final.counts:
            entered_by = latest_early_entry(
                cohort.time, cohort.cause > 0, cohort.entry, cohort.entry[rows], cohort.weights
            )
            rows = rows[cohort.entry[rows] <= entered_by]
        return cls(analysis.focus, final, rows, entered_by)

    @cached_property
    def settings(self) -> dict[str, float]:
        """Each level that has rows, or each quartile. The first is the reference."""
        model = self.final.model
        coding = model.modeller.codings.coding(self.exposure)
        if not coding.info.is_factor:
            return dict(coding.quartiles)
        present = np.unique(model.cohort.values[self.exposure]).tolist()
        return {code: float(i) for i, code in enumerate(coding.info.levels) if i in present}

    @cached_property
    def drawn(self) -> Ints:
        by_risk = np.argsort(self.final.model.fit.predictor[self.rows], kind="stable")
        return self.rows[by_risk[spread_evenly(len(self.rows), CURVE_ROWS)]]

    def values(self, level: str, rows: Ints) -> Values:
        model = self.final.model
        names = (*variables_of(model.terms), *model.modeller.strata)
        own = {name: model.cohort.values[name][rows] for name in names}
        return own | {self.exposure: np.full(len(rows), self.settings[level])}

    def is_aliased(self, level: str) -> bool:
        """The fit holds an aliased coefficient at zero, which must not pass for a prediction."""
        model, reference = self.final.model, next(iter(self.settings))
        centre, first = (model.matrix(self.values(each, self.drawn)).mean(axis=1) for each in (level, reference))
        modified = bool(partners_of(model.terms, self.exposure))
        return (centre != first).any() and estimate_of(model, centre - first, unique=modified) is NotEstimable.ALIASED


@dataclass(frozen=True, eq=False)
class _Scenario:
    """The population under one model, with everyone set to one level."""

    target: _Target
    risks: Risks
    level: str

    @property
    def own_baseline(self) -> bool:
        return self.risks is not self.target.final

    @cached_property
    def observed(self) -> Flags:
        """The rows that are really at this level; all of them, for a continuous exposure."""
        cohort, exposure = self.risks.model.cohort, self.target.exposure
        if not cohort.variables[exposure].is_factor:
            return np.ones(len(cohort), bool)
        return cohort.values[exposure] == self.target.settings[self.level]

    def population(self, rows: Ints) -> Population:
        values, cohort = self.target.values(self.level, rows), self.risks.model.cohort
        strata = self._strata if rows is self.target.rows else self.risks.strata_of(values)
        return Population(
            self.risks.model.standardised(values), strata, units_of(cohort)[rows], cohort.weights_of(rows)
        )

    @cached_property
    def _strata(self) -> Ints | None:
        return self.risks.strata_of(self.target.values(self.level, self.target.rows))

    @cached_property
    def obstacle(self) -> NotEstimable | None:
        """Why there is no estimate at any time."""
        cohort, entered_by = self.risks.model.cohort, self.target.entered_by
        if self.target.is_aliased(self.level):
            return NotEstimable.ALIASED
        if not self.own_baseline:
            return None
        if cohort.subjects_in(self.observed) < FEWEST_SUBJECTS:
            return NotEstimable.FEW_SUBJECTS
        lacks_stratum = self._strata is not None and self._strata.min() < 0
        late = cohort.entry is not None and entered_by is not None and cohort.entry[self.observed].min() > entered_by
        return NotEstimable.NO_ROWS if lacks_stratum or late else None

    @cached_property
    def last(self) -> float:
        """The last time at which there is an estimate."""
        cohort, stratum = self.risks.model.cohort, self.risks.model.modeller.stratum
        if self.obstacle:
            return -np.inf
        if stratum is None or self._strata is None:
            return self.risks.last_time()
        sizes = np.bincount(self._strata, cohort.weights_of(self.target.rows), stratum.max() + 1)
        shares = sizes / sizes.sum()
        return followed_until(cohort.time, (cohort.cause == 0) | self.risks.counts, stratum, shares)

    def doubt(self, time: float) -> NotEstimable | None:
        """Why an estimate by this time has no interval."""
        model, cohort = self.risks.model, self.risks.model.cohort
        first_event = cohort.time[cohort.event & self.observed][:1].min(initial=np.inf)
        if self.own_baseline:
            return NotEstimable.NO_EVENTS if first_event > time else None
        bounded = (
            np.isfinite(first_event) if cohort.variables[self.target.exposure].is_factor else model.fit.maximum.regular
        )
        return None if bounded else NotEstimable.INFINITE

    def estimate(self, mean: Influenced | None, time: float) -> Absolute:
        if mean is None:
            return Absolute(None, self.obstacle or NotEstimable.PAST_FOLLOW_UP)
        found = over_clusters(mean.estimate, self.risks.model.cohort, self.observed, means=1)
        return found.without_error(why) if (why := self.doubt(time)) else found

    def against(
        self, reference: "_Scenario", mean: Influenced | None, its: Influenced | None, time: float
    ) -> Absolute | None:
        """This scenario's `mean` less the reference's; None for the reference itself."""
        if self is reference:
            return None
        if mean is None or its is None:
            return (self if mean is None else reference).estimate(None, time)
        found = over_clusters((mean - its).estimate, self.risks.model.cohort, self.observed | reference.observed, 2)
        return found.without_error(why) if (why := self.doubt(time) or reference.doubt(time)) else found

    def mean_risks(self, times: Floats) -> dict[float, Influenced]:
        """At those of the times that are followed, and at a few more for the band."""
        if self.obstacle:
            return {}
        wanted = np.union1d(times[times <= self.last], band_times(self.risks, self.last))
        return dict(zip(wanted, mean_risks(self.risks, self.population(self.target.rows), wanted), strict=True))

    def time_lost(self, origin: float, horizon: float) -> Influenced | None:
        if horizon > self.last:
            return None
        return self.risks.standardisation.time_lost(self.population(self.target.rows), origin, horizon)


def _add_risks(found: _Found, analysis: Analysis, source: str, scenarios: list[_Scenario]) -> None:
    times, reference, target = np.array(analysis.description.times), scenarios[0], scenarios[0].target
    of_reference = reference.mean_risks(times)
    for scenario in scenarios:
        key = Key("standardised", source, target.exposure, scenario.level)
        means = of_reference if scenario is reference else scenario.mean_risks(times)
        for time in times:
            risk = scenario.estimate(means.get(time), time)
            gap = scenario.against(reference, means.get(time), of_reference.get(time), time)
            found.risks[key._replace(at=at_time(time))] = Compared(risk, gap)
        if not scenario.obstacle:
            known = {time: scenario.estimate(mean, time) for time, mean in means.items()}
            drawn = scenario.population(target.drawn)
            found.curves[key] = predicted_curve(analysis, scenario.risks, drawn, scenario.last, known)


def _restricted_means(analysis: Analysis, scenarios: dict[str, list[_Scenario]]) -> Iterator[tuple[Key, Compared]]:
    """From the separate baselines; and from a final Cox model too, where some level lacks the follow-up."""
    origin, final = origin_of(analysis.cohort), scenarios["final"]
    cohort, target = final[0].risks.model.cohort, final[0].target
    followed = min(scenario.last for scenario in scenarios["separate"])
    if np.isinf(followed):
        followed = min(min(cohort.time[each.observed][-1], each.last) for each in final if not each.obstacle)
    horizon = max(analysis.study.settings.rmst_time or followed, origin)
    complete = all(horizon <= scenario.last for scenario in scenarios["separate"])
    parametric = final[0].risks.model.modeller.family.parametric
    for source in ["separate"] if complete or parametric else ["separate", "final"]:
        reference = scenarios[source][0]
        of_reference = reference.time_lost(origin, horizon)
        for scenario in scenarios[source]:
            mean = of_reference if scenario is reference else scenario.time_lost(origin, horizon)
            lost, gap = scenario.estimate(mean, horizon), scenario.against(reference, mean, of_reference, horizon)
            key = Key("standardised_rmst", source, target.exposure, scenario.level, at_time(horizon))
            yield key, Compared(lost, gap)
