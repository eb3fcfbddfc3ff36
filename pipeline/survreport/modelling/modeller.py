"""Fits and tests of sets of terms on one set of rows, for any model family."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.data.cohort import Cohort
from survreport.modelling.coding import Codings, Values
from survreport.modelling.units import as_sampled
from survreport.results import NotEstimable
from survreport.stats.cox.fine_gray import FineGray, SubdistributionSets
from survreport.stats.cox.model import Cox
from survreport.stats.cox.risk_sets import RiskSets, Ties
from survreport.stats.fitting.columns import Columns, stack, standardise
from survreport.stats.fitting.fit import Family as Likelihood
from survreport.stats.fitting.fit import Fit, fit_baseline, null_start
from survreport.stats.fitting.newton import FOR_ESTIMATES, FOR_LIKELIHOOD, Maximum, Solved, invert, maximise
from survreport.stats.imputation.pooling import PooledFit
from survreport.stats.inference import ChiSquare
from survreport.stats.parametric.accelerated import Parametric
from survreport.study.families import SUBDISTRIBUTION, Family, Form
from survreport.study.terms import Level, Term, Terms, VariableNames, without

Test = ChiSquare | NotEstimable


@dataclass(frozen=True, eq=False)
class _Block:
    levels: tuple[Level, ...]
    columns: Columns


@dataclass(frozen=True, eq=False)
class _Solution:
    """`parameters` says which column of which term each parameter belongs to."""

    parameters: list[tuple[Term, int]]
    maximum: Maximum


class Modeller:
    """Shares risk sets and columns among its fits, remembers each, and starts each from a neighbour.

    Every variable that it is asked about must be known in all of the cohort's rows.
    """

    def __init__(self, cohort: Cohort, family: Family, ties: Ties, strata: VariableNames = ()) -> None:
        self.cohort, self.family, self.ties, self.strata = cohort, family, ties, strata
        # The factors whose levels have their own censoring curves, within each stratum of a Fine-Gray model.
        self.censoring_by: VariableNames = ()
        self.codings = Codings(cohort.variables, cohort.values)
        self._blocks: dict[Term, _Block] = {}
        self._whole: dict[Terms, Columns] = {}
        self._solutions: dict[Terms, _Solution] = {}
        self._latest: _Solution | None = None
        self._tested: Model | None = None
        self._parent: tuple[Modeller, Ints] | None = None

    def variant(
        self, *, family: Family | None = None, strata: VariableNames | None = None, cohort: Cohort | None = None
    ) -> "Modeller":
        """The same rows and columns, with another family, other strata or another outcome."""
        strata = self.strata if strata is None else strata
        other = Modeller(cohort or self.cohort, family or self.family, self.ties, strata)
        other.codings, other._parent = self.codings, self._parent
        other._blocks, other._whole = self._blocks, self._whole
        return other

    def resampled(self, rows: Ints, cohort: Cohort) -> "Modeller":
        """For `cohort`, made of these `rows`. The columns keep their coding, centre and scale."""
        other = Modeller(cohort, self.family, self.ties, self.strata)
        other.codings, other._parent = self.codings, (self, rows)
        return other

    def subset(self, keep: Flags) -> "Modeller":
        return self.resampled(np.flatnonzero(keep), self.cohort.take(keep))

    def within(self, name: str, position: int) -> "Modeller":
        """For the rows at one level of a factor."""
        return self.subset(self.cohort.values[name] == position)

    @property
    def completed(self) -> tuple["Modeller", ...]:
        """The modeller of each completed data set; without imputation, just this one."""
        return (self,)

    def for_resample(self, number: int) -> "Modeller":
        """What the resample of this number is drawn from."""
        return self

    @property
    def rows(self) -> Ints:
        """Of a resample or a subset, each row's position in the original."""
        return self._parent[1] if self._parent else np.arange(len(self.cohort))

    def __getstate__(self) -> dict[str, object]:
        """A worker is sent what was fitted, but not the arrays that it can derive from the cohort."""
        return vars(self.variant()) | {"_blocks": {}, "_whole": {}, "_solutions": self._solutions}

    @property
    def robust(self) -> bool:
        """Whether the variance is the sandwich's."""
        return self.cohort.cluster is not None or self.cohort.weights is not None or self.family.form == SUBDISTRIBUTION

    @cached_property
    def stratum(self) -> Ints | None:
        return self.cohort.strata(self.strata)

    @cached_property
    def sets(self) -> RiskSets:
        cohort = self.cohort
        return RiskSets(cohort.time, cohort.event, cohort.entry, self.stratum, cohort.weights, self.ties)

    @cached_property
    def likelihood(self) -> Likelihood[Any]:
        cohort = self.cohort
        if not cohort.event.any():
            # Cox's likelihood alone is defined, and flat, without events.
            return Cox(self.sets)
        if self.family.parametric:
            return Parametric(self.family.name, cohort.time, cohort.event, cohort.entry, cohort.weights)
        if self.family.form == SUBDISTRIBUTION:
            groups = cohort.strata(self.censoring_by)
            sets = SubdistributionSets(cohort.time, cohort.cause, cohort.entry, self.stratum, groups, cohort.weights)
            return FineGray(sets)
        return Cox(self.sets)

    def _block(self, term: Term) -> _Block:
        if term not in self._blocks:
            if self._parent:
                parent, rows = self._parent
                whole = parent._block(term)
                self._blocks[term] = _Block(whole.levels, whole.columns.take(rows))
            else:
                columns = standardise(self.codings.matrix((term,), self.cohort.values))
                self._blocks[term] = _Block(self.codings.levels(term), columns)
        return self._blocks[term]

    def define(self, name: str, columns: Callable[[Cohort], Floats]) -> str:
        """Make a term of columns that no variable codes, and return its name, which no variable can have."""
        made = standardise(columns(self.cohort))
        self._blocks[f":{name}"] = _Block(tuple(map(str, range(len(made)))), made)
        return f":{name}"

    def forget(self, term: Term) -> None:
        del self._blocks[term]
        self._tested = None
        self._whole.clear()
        self._solutions = {terms: solution for terms, solution in self._solutions.items() if term not in terms}

    def forget_columns(self) -> None:
        self._tested = None
        self._blocks.clear()
        self._whole.clear()

    def labels(self, terms: Terms) -> list[tuple[Term, Level]]:
        """The term and level of each column."""
        return [(term, level) for term in terms for level in self._block(term).levels]

    def width(self, term: Term) -> int:
        return len(self._block(term).levels)

    def stacked(self, terms: Terms) -> Floats:
        """The standardised columns alone."""
        blocks = [self._block(term).columns.x for term in terms]
        return np.concatenate(blocks) if blocks else np.empty((0, len(self.cohort)))

    def columns(self, terms: Terms) -> Columns:
        if terms in self._whole:
            return self._whole[terms]
        if self._parent and terms in self._parent[0]._whole:
            parent, rows = self._parent
            return self._keep_whole(terms, parent._whole[terms].take(rows), parent)
        columns = stack([self._block(term).columns for term in terms], len(self.cohort))
        return self._keep_whole(terms, columns, self) if terms and len(terms) == len(self._blocks) else columns

    def _keep_whole(self, terms: Terms, columns: Columns, source: "Modeller") -> Columns:
        """The model of every term is the largest, so it is held only once: each term's columns are a view of it."""
        blocks = [source._block(term) for term in terms]
        ends = np.cumsum([len(block.levels) for block in blocks])
        for term, block, x in zip(terms, blocks, np.split(columns.x, ends[:-1]), strict=True):
            self._blocks[term] = _Block(block.levels, replace(block.columns, x=x))
        self._whole.clear()
        self._whole[terms] = columns
        return columns

    def model(self, terms: Terms) -> "Model":
        columns = self.columns(terms)
        solved = self._solve(terms, columns.x, FOR_ESTIMATES, self._solutions.get(terms))
        cluster = self.cohort.cluster
        if cluster is None and self.robust:
            cluster = self.cohort.subject
        units = as_sampled(self.cohort, cluster)
        return Model(self, terms, Fit(self.likelihood, columns, solved.maximum, solved.point, units))

    def model_at(self, terms: Terms, held: Floats) -> "Model":
        """With these parameters for the standardised columns, and a baseline fitted to them. It has no variance."""
        return Model(self, terms, fit_baseline(self.likelihood, self.columns(terms), held))

    def test(self, terms: Terms, *dropped: Term) -> Test:
        """Test some of a model's terms: by likelihood ratio or, with clusters or weights, by robust Wald."""
        if not len(self.sets.event_rows):
            return NotEstimable.NO_EVENTS
        if self.cohort.cluster is not None or self.cohort.weights is not None:
            # A search tests each term of one model in turn, and the robust variance is dear.
            if not (self._tested and self._tested.terms == terms):
                self._tested = self.model(terms)
            return self._tested.fit.wald(self._tested.columns_of(*dropped))
        fewer = without(terms, *dropped)
        whole = self._solution(terms, self._solutions.get(fewer))
        return likelihood_ratio(whole.maximum, self._solution(fewer, whole).maximum)

    def maximum(self, terms: Terms) -> Maximum:
        """Near enough for a likelihood ratio."""
        return self._solution(terms, None).maximum

    def _solution(self, terms: Terms, near: _Solution | None) -> _Solution:
        if terms not in self._solutions:
            self._solve(terms, self.stacked(terms), FOR_LIKELIHOOD, near)
        return self._solutions[terms]

    def _solve(self, terms: Terms, x: Floats, tolerance: float, near: _Solution | None) -> Solved[Any]:
        parameters = [(term, i) for term in terms for i in range(len(self._blocks[term].levels))]
        parameters += [("", i) for i in range(len(self.likelihood.ancillary_start))]
        objective, cold = self.likelihood.objective(x), null_start(self.likelihood, len(x))
        inherited = self._parent[0]._solutions.get(terms) if self._parent and not near else None
        near = near or inherited or self._latest
        solved = None
        if near and near.maximum.converged:
            start, curvature = _start_from(near, parameters, cold)
            # Other rows may alias other columns, which only their own information can show.
            solved = maximise(objective, start, tolerance=tolerance, curvature=None if inherited else curvature)
        if not solved or not solved.maximum.converged or solved.maximum.estimate[~solved.maximum.free].any():
            solved = maximise(objective, cold, tolerance=tolerance)
        self._solutions[terms] = self._latest = _Solution(parameters, solved.maximum)
        return solved


def _start_from(near: _Solution, parameters: list[tuple[Term, int]], cold: Floats) -> tuple[Floats, Floats | None]:
    """A neighbour's estimate. If it has every parameter, the peak and curvature of its quadratic form."""
    position = {parameter: i for i, parameter in enumerate(near.parameters)}
    shared = np.array([position.get(parameter, -1) for parameter in parameters], dtype=np.intp)
    best = near.maximum
    if not len(best.estimate):
        return cold, None
    if shared.min(initial=0) < 0 or not (best.regular and best.free.all()):
        return np.where(shared < 0, cold, best.restart[shared]), None
    rows = best.curvature[shared]
    curvature = rows[:, shared]
    if len(shared) == len(best.estimate):
        return best.estimate[shared], curvature
    return invert(curvature, best.free[shared]) @ (rows @ best.estimate), curvature


def likelihood_ratio(whole: Maximum, fewer: Maximum) -> Test:
    if not (whole.converged and fewer.converged):
        return NotEstimable.NOT_CONVERGED
    df = int(np.count_nonzero(whole.free) - np.count_nonzero(fewer.free))
    return ChiSquare(max(2 * (whole.loglik - fewer.loglik), 0.0), df) if df > 0 else NotEstimable.ALIASED


@dataclass(frozen=True, eq=False)
class Model:
    """A fit that knows its terms."""

    modeller: Modeller
    terms: Terms
    fit: Fit[Any]

    @property
    def cohort(self) -> Cohort:
        return self.modeller.cohort

    @property
    def is_pooled(self) -> bool:
        return isinstance(self.fit, PooledFit)

    def completed(self) -> Iterator["Model"]:
        """The model in each completed data set, for what must be worked out from rows and then pooled."""
        if self.is_pooled:
            yield from (each.model(self.terms) for each in self.modeller.completed)
        else:
            yield self.first

    @cached_property
    def first(self) -> "Model":
        """The model in the first completed data set; without imputation, this one."""
        modeller = self.modeller.completed[0]
        return modeller.model(self.terms) if self.is_pooled else Model(modeller, self.terms, self.fit)

    @property
    def form(self) -> Form:
        return self.modeller.family.form

    @cached_property
    def labels(self) -> list[tuple[Term, Level]]:
        return self.modeller.labels(self.terms)

    @property
    def usable(self) -> bool:
        """Whether there is a fit to check and to predict from."""
        return self.fit.maximum.converged and bool(self.cohort.event.any())

    @property
    def risk_score(self) -> Floats:
        """Rises with the hazard: a parametric model's predictor is of time, so its sign is turned."""
        return self.form.direction * self.fit.predictor

    @property
    def expected(self) -> Floats:
        """Each row's expected number of events, without its weight."""
        expected: Floats = self.fit.point.expected
        return expected if self.cohort.weights is None else expected / self.cohort.weights

    def columns_of(self, *terms: Term) -> Ints:
        return np.flatnonzero([term in terms for term, _ in self.labels])

    def matrix(self, values: Values) -> Floats:
        """This model's columns for any rows, in original units."""
        return self.modeller.codings.matrix(self.terms, values)

    def standardised(self, values: Values) -> Floats:
        columns = self.fit.columns
        return (self.matrix(values) - columns.centre[:, None]) / columns.scale[:, None]

    def predictor(self, values: Values) -> Floats:
        """The linear predictor of any rows, about the mean of the fitted ones."""
        return self.fit.coef @ self.matrix(values) - self.fit.coef @ self.fit.columns.centre
