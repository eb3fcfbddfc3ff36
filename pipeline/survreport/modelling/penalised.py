"""A study's penalised model. The main analysis, every resample and every left-out centre run this same code."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from survreport.arrays import Flags, Floats
from survreport.data.cohort import Cohort
from survreport.modelling.absolute_risk import Risks, modeller_of_cause, units_of
from survreport.modelling.coding import on_model_scale
from survreport.modelling.modeller import Model, Modeller
from survreport.modelling.selection import all_terms, fixed_terms
from survreport.stats.cox.cross_validation import PenalisedPath, assign_folds, follow_path
from survreport.stats.cox.penalised import Penalty
from survreport.stats.cox.risk_sets import RiskSets
from survreport.study import Study
from survreport.study.terms import Level, Term, Terms

# Sets the folds' random numbers apart from those of any other use of the seed.
FOLDS_STREAM = 10


def _subject_shares(cohort: Cohort) -> Floats:
    """Each row's weight, over the number of its subject's rows."""
    return (1.0 if cohort.weights is None else cohort.weights) / np.bincount(cohort.subject)[cohort.subject]


class Candidates:
    """Every column that the penalty chooses among, with a mean of 0 and a variance of 1 in the modeller's rows."""

    def __init__(self, modeller: Modeller, study: Study) -> None:
        self.modeller, self.study = modeller, study
        cohort = modeller.cohort
        blocks = {term: self._block(term) for term in all_terms(study)}
        self.levels = {term: levels for term, (levels, _) in blocks.items() if levels}
        self.terms = tuple(self.levels)
        x = np.concatenate([columns for _, columns in blocks.values()])
        varies = np.ptp(x, axis=1) > 0
        shares = _subject_shares(cohort)
        shares /= shares.sum()
        x -= (x @ shares)[:, None]
        self.sd = np.where(varies, np.sqrt(np.einsum("ij,ij,j->i", x, x, shares)), 1.0)
        x *= (varies / self.sd)[:, None]
        self.x = x

        self.group = np.repeat(np.arange(len(self.terms)), [len(levels) for levels in self.levels.values()])
        fixed = set(fixed_terms(study))
        self.forced = np.array([term in fixed for term in self.terms], bool)
        # As in glmnet, the columns' penalty factors add up to their number.
        self.factor = len(x) / max(int(np.count_nonzero(~self.forced[self.group])), 1)

    def _block(self, term: Term) -> tuple[tuple[Level, ...], Floats]:
        cohort, codings = self.modeller.cohort, self.modeller.codings
        info = cohort.variables[term] if isinstance(term, str) else None
        if info and not (info.is_factor or info.spline or info.degree):
            # A straight line has nothing to learn from the rows, and there may be thousands of them.
            return ("",), on_model_scale(info, cohort.values[info.name])[None]
        return codings.levels(term), codings.matrix((term,), cohort.values)

    @cached_property
    def _rotation(self) -> Floats | None:
        """Ridge's estimate lies in the span of the rows, so its principal components can stand for more columns.

        With the penalised columns X and X'X = U S U', this is U / √S. The components are √S U'.
        """
        penalised = ~self.forced[self.group]
        if self.study.mix or np.count_nonzero(penalised) <= self.x.shape[1]:
            return None
        x = self.x[penalised]
        values, vectors = np.linalg.eigh(x.T @ x)
        kept = values > 1e-10 * values.max()
        return vectors[:, kept] / np.sqrt(values[kept])

    @cached_property
    def _problem(self) -> tuple[Floats, Penalty]:
        if self._rotation is None:
            return self.x, Penalty(self.group, self.factor * ~self.forced, self.study.mix)
        components = (self._rotation / np.sum(self._rotation**2, axis=0)).T
        x = np.vstack([self.x[self.forced[self.group]], components])
        return x, Penalty(
            np.arange(len(x)), np.where(np.arange(len(x)) < len(x) - len(components), 0, self.factor), 0.0
        )

    def by_column(self, solved: Floats) -> Floats:
        """The coefficients of these columns, (..., columns), from those that a path holds."""
        if self._rotation is None:
            return solved
        forced = self.forced[self.group]
        coefficients = solved[..., np.count_nonzero(forced) :] @ self._rotation.T @ self.x.T
        coefficients[..., forced] = solved[..., : np.count_nonzero(forced)]
        return coefficients

    def fit(self, modeller: Modeller) -> "Penalised":
        """On the original rows, or on a resample or subset of them. A prediction has a model of each cause."""
        causes = len(modeller.cohort.causes) if self.study.type == "prediction" else 1
        of_causes = [modeller_of_cause(modeller, cause) for cause in range(1, causes + 1)]
        return Penalised(self, of_causes, list(map(self._path, of_causes)))

    def _path(self, modeller: Modeller) -> PenalisedPath:
        cohort, study = modeller.cohort, self.study

        def sets_of(rows: Flags) -> RiskSets:
            optional = (None if each is None else each[rows] for each in (cohort.entry, cohort.weights))
            strata = None if modeller.stratum is None else modeller.stratum[rows]
            return RiskSets(
                cohort.time[rows], cohort.event[rows], next(optional), strata, next(optional), modeller.ties
            )

        # A resample's copies of one subject share a fold, or each would vouch for the other.
        units = units_of(self.modeller.cohort)[modeller.rows]
        random = np.random.default_rng([study.settings.seed, FOLDS_STREAM])
        choice = study.selection.penalty or assign_folds(units, cohort.event, random)
        return follow_path(*self._problem, modeller.rows, sets_of, _subject_shares(cohort), choice)


@dataclass(frozen=True, eq=False)
class Penalised:
    """The event's modeller and path, and then each competing cause's."""

    candidates: Candidates
    modellers: list[Modeller]
    paths: list[PenalisedPath]

    @property
    def converged(self) -> bool:
        return all(path.converged for path in self.paths)

    @cached_property
    def standardised(self) -> Floats:
        """The coefficient of each of the candidates' columns, (causes, columns)."""
        return self.candidates.by_column(np.array([path.coefficients for path in self.paths]))

    @cached_property
    def kept(self) -> Flags:
        """Whether each candidate is in each cause's model, (causes, terms)."""
        candidates = self.candidates
        held = [np.bincount(candidates.group, each != 0, len(candidates.terms)) > 0 for each in self.standardised]
        return np.array(held) | candidates.forced

    @cached_property
    def terms(self) -> Terms:
        """Those that are in any cause's model."""
        return tuple(self.candidates.terms[at] for at in np.flatnonzero(self.kept.any(axis=0)))

    @cached_property
    def models(self) -> list[Model]:
        columns = self.kept[:, self.candidates.group].any(axis=0)
        held = (self.standardised / self.candidates.sd)[:, columns] * self.modellers[0].columns(self.terms).scale
        return [modeller.model_at(self.terms, own) for modeller, own in zip(self.modellers, held, strict=True)]

    @cached_property
    def sizes(self) -> Floats:
        """The standard deviation of what each candidate adds to each cause's score, (causes, terms)."""
        candidates = self.candidates
        starts = np.flatnonzero(np.diff(candidates.group, prepend=-1))
        sizes = np.abs(self.standardised[:, starts])
        for term in np.flatnonzero((np.bincount(candidates.group) > 1) & self.kept.any(axis=0)):
            columns = candidates.group == term
            sizes[:, term] = np.std(self.standardised[:, columns] @ candidates.x[columns], axis=1)
        return sizes

    def risks(self, times: Floats) -> Risks:
        return Risks.of_causes(self.models, times)
