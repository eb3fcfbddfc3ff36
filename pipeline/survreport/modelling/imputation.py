"""Completing a cohort's missing covariates, in agreement with every model that its study will fit."""

import copy
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.data.cohort import Cohort
from survreport.modelling.coding import Codings
from survreport.modelling.dependence import clusters_of
from survreport.modelling.modeller import Modeller
from survreport.stats.cox.model import Cox
from survreport.stats.fitting.columns import standardise
from survreport.stats.imputation.draws import CoxOutcome, Factor, Measurement, Noise, ParametricOutcome
from survreport.stats.parametric.accelerated import Parametric
from survreport.study import Study
from survreport.study.families import COX
from survreport.study.terms import Product, Terms, VariableNames, partners_of, terms_with, without

# A stratifying factor with more levels, such as a matched set, would swamp the covariate models.
MOST_LEVELS = 50
# Each data set has so many sweeps of its own that the common start takes at most this share of their variance.
REMEMBERED, MOST_SWEEPS = 0.02, 50
# About this share of the values is kept, rather than changed, in one sweep.
KEPT = 0.25
BURN_IN = 3

Gaps = dict[str, Floats]


def _coarse_strata(study: Study, cohort: Cohort) -> VariableNames:
    return tuple(name for name in study.strata if len(cohort.variables[name].levels) <= MOST_LEVELS)


def imputed_variables(study: Study, cohort: Cohort) -> VariableNames:
    """Those with both missing and known values. A trial's or a prediction's strata are never guessed."""
    if not study.imputation:
        return ()
    strata = () if study.type in ("rct", "prediction") else _coarse_strata(study, cohort)
    fixed = without(study.strata, *strata)
    rows = cohort.known(fixed)

    def is_partly_known(name: str) -> bool:
        return bool(0 < np.count_nonzero(cohort.known([name]) & rows) < np.count_nonzero(rows))

    needed = tuple(filter(is_partly_known, without(dict.fromkeys((*study.modelled, *strata)), *fixed)))
    return needed and tuple(dict.fromkeys((*needed, *filter(is_partly_known, study.auxiliary))))


@dataclass(frozen=True, eq=False)
class ImputationModel:
    """`cohort` has the rows that can be completed, and `terms` hold those of every model that will be fitted."""

    study: Study
    cohort: Cohort
    imputed: VariableNames

    @classmethod
    def of(cls, study: Study, cohort: Cohort) -> "ImputationModel":
        imputed = imputed_variables(study, cohort)
        return cls(study, cohort.take(cohort.known(without(study.strata, *imputed))), imputed)

    @cached_property
    def codings(self) -> Codings:
        """From the observed values, so that every data set has the same knots and the same references."""
        values = self.cohort.values
        return Codings(self.cohort.variables, {name: each[~np.isnan(each)] for name, each in values.items()})

    @cached_property
    def strata(self) -> VariableNames:
        """A row can have no event time in another stratum's baseline, so an imputed stratum is a covariate."""
        return without(self.study.strata, *self.imputed)

    @cached_property
    def variables(self) -> VariableNames:
        wanted = dict.fromkeys((*self.study.modelled, *self.study.auxiliary, *self.imputed))
        return tuple(name for name in without(wanted, *self.strata) if self.cohort.known([name]).any())

    @cached_property
    def terms(self) -> Terms:
        """An interaction that was left out here would be imputed away."""
        study = self.study
        tested = self.imputed if study.exposure and study.modifiers is None else ()
        modifiers = dict.fromkeys(
            (*(study.modifiers or ()), *study.subgroups, *filter(study.others.__contains__, tested))
        )
        products = (*study.products, *(Product(study.focus, name) for name in modifiers if study.focus))
        usable = {*self.variables, *_coarse_strata(study, self.cohort)}
        return (*self.variables, *(product for product in products if usable.issuperset(product)))

    @cached_property
    def sweeps(self) -> int:
        """A chain forgets at about the rate at which information is missing, which events carry most of."""
        cohort = self.cohort
        gaps = [~cohort.known([name]) for name in self.imputed]
        missing = max(max(gap.mean(), gap[cohort.event].sum() / max(cohort.event.sum(), 1)) for gap in gaps)
        correlation = min(1 - (1 - missing) * (1 - KEPT), 0.99)
        return min(math.ceil(math.log(REMEMBERED) / math.log(correlation**2)), MOST_SWEEPS)

    def completed(self, gaps: Gaps) -> Cohort:
        values = dict(self.cohort.values)
        for name, drawn in gaps.items():
            values[name] = values[name].copy()
            values[name][np.isnan(values[name])] = drawn
        return replace(self.cohort, values=values)


class Chain:
    """The state of the sampler: the completed columns, and the models as they were last drawn."""

    def __init__(self, model: ImputationModel, seed: np.random.SeedSequence) -> None:
        cohort, random = model.cohort, np.random.default_rng(seed)
        self.model = model
        self.gaps = {name: np.flatnonzero(np.isnan(cohort.values[name])) for name in model.imputed}
        # Each variable's distinct observed values, and each row's position among them.
        self.observed: dict[str, Floats] = {}
        self.positions: dict[str, Ints] = {}
        for name, gap in self.gaps.items():
            known = cohort.known([name])
            self.observed[name], found = np.unique(cohort.values[name][known], return_inverse=True)
            self.positions[name] = np.empty(len(cohort), np.intp)
            self.positions[name][known], self.positions[name][gap] = found, random.choice(found, len(gap))
        self.values = model.completed(self.drawn()).values
        self.columns = standardise(model.codings.matrix(model.terms, self.values))
        self.term_of_column = [term for term in model.terms for _ in model.codings.levels(term)]
        self.fixed = self._fixed_predictors()
        weights = np.ones(len(cohort)) if cohort.weights is None else cohort.weights
        self.covariates = {
            name: (Factor if cohort.variables[name].is_factor else Measurement)(len(self.observed[name]), weights)
            for name in model.imputed
        }
        self.outcomes = [self._outcome(cause) for cause in np.unique(cohort.cause[cohort.cause > 0])]
        self._sweep(random, BURN_IN * model.sweeps)

    def _fixed_predictors(self) -> Floats:
        """An intercept and the strata; and the time of entry, since those who enter late were selected by surviving."""
        model, cohort = self.model, self.model.cohort
        strata = without(_coarse_strata(model.study, cohort), *model.imputed)
        columns = [model.codings.matrix(strata, cohort.values), *([] if cohort.entry is None else [cohort.entry])]
        return np.vstack([np.ones(len(cohort)), standardise(np.vstack(columns)).x])

    def _outcome(self, cause: int) -> CoxOutcome | ParametricOutcome:
        study, cohort = self.model.study, self.model.cohort
        of_cause = replace(cohort, cause=(cohort.cause == cause).astype(np.intp))
        family = Modeller(
            of_cause, study.family if cause == 1 else COX, study.settings.ties, self.model.strata
        ).likelihood
        if isinstance(family, Parametric):
            return ParametricOutcome(family, len(self.columns))
        assert isinstance(family, Cox)
        return CoxOutcome(family, len(self.columns))

    def drawn(self) -> Gaps:
        return {name: self.observed[name][self.positions[name][gap]] for name, gap in self.gaps.items()}

    def branch(self, seed: np.random.SeedSequence) -> Gaps:
        """One data set's values, from a copy that goes on by itself."""
        own = copy.deepcopy(self, {id(self.model): self.model})
        own._sweep(np.random.default_rng(seed), self.model.sweeps)
        return own.drawn()

    def _sweep(self, random: np.random.Generator, times: int) -> None:
        noise = Noise(random, len(self.model.cohort), clusters_of(self.model.cohort))
        # A candidate far out in a curve's tail may overflow. It then has no chance.
        with np.errstate(all="ignore"):
            for _ in range(times):
                for outcome in self.outcomes:
                    outcome.draw(self.columns.x, noise)
                for name in self.gaps:
                    self._redraw(name, noise)

    def _columns_of(self, terms: Iterable[object]) -> Ints:
        wanted = set(terms)
        return np.flatnonzero([term in wanted for term in self.term_of_column])

    def _redraw(self, name: str, noise: Noise) -> None:
        model, gap, x = self.model, self.gaps[name], self.columns.x
        predictors = np.vstack([self.fixed, x[self._columns_of(without(model.variables, name))]])
        offered, log_weights = self.covariates[name].candidates(predictors, self.positions[name], gap, noise)

        terms = terms_with(model.terms, name)
        own = self._columns_of(terms)
        tried = self._tried(name, terms, own, offered)
        present = x[np.ix_(own, gap)]
        shifts = [
            np.tensordot(each.coefficients[own], tried, 1) - each.coefficients[own] @ present for each in self.outcomes
        ]
        for outcome, shift in zip(self.outcomes, shifts, strict=True):
            log_weights += outcome.log_likelihood(gap, shift)

        chosen = noise.choice(log_weights), np.arange(len(gap))
        self.positions[name][gap] = offered[chosen]
        self.values[name][gap] = self.observed[name][offered[chosen]]
        x[np.ix_(own, gap)] = tried[:, *chosen]
        for outcome, shift in zip(self.outcomes, shifts, strict=True):
            outcome.move(gap, shift[chosen])

    def _tried(self, name: str, terms: Terms, own: Ints, offered: Ints) -> Floats:
        """The variable's standardised columns under each candidate: (columns, candidates, rows with a gap)."""
        rows = np.tile(self.gaps[name], len(offered))
        values = {name: self.observed[name][offered.ravel()]}
        values |= {other: self.values[other][rows] for other in partners_of(terms, name)}
        matrix = self.model.codings.matrix(terms, values)
        matrix = (matrix - self.columns.centre[own, None]) / self.columns.scale[own, None]
        return matrix.reshape(len(own), *offered.shape)
