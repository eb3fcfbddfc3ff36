"""The lasso, ridge and elastic net for Cox's model, on the scale of R's glmnet.

For columns of unit variance in groups g of size p_g, and n subjects, the estimate maximises

    ℓ(β) / n − λ Σ_g f_g [ α √p_g ‖β_g‖ + (1 − α) ‖β_g‖² / 2 ]

where f_g is 0 for a group that is not penalised. While no group enters or leaves, that is smooth, so it is climbed by
Newton's steps on the groups that are in. Each penalty starts from the last one's solution, and looks only at the
groups that the strong rule offers, until the score of all the others shows that none is missing.

Simon, Friedman, Hastie and Tibshirani (2011), J Stat Softw 39(5); Yuan and Lin (2006), JRSS B 68:49;
Tibshirani and others (2012), JRSS B 74:245. `x` is (columns, rows).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dposv

from survreport.arrays import Flags, Floats, Ints
from survreport.stats.cox.partial_likelihood import PartialLikelihood
from survreport.stats.cox.risk_sets import RiskSets

MOST_STEPS, MOST_HALVINGS = 200, 30
# Beyond so many columns, conjugate gradients are quicker than forming the information.
MOST_SOLVED_DIRECTLY = 150
# Keeps the information invertible where columns repeat each other.
DAMPING = 1e-9
# Ridge has no penalty at which every coefficient is zero, so its path starts where this mix's would.
LEAST_MIX = 1e-3


@dataclass(frozen=True, eq=False)
class Penalty:
    """`group` numbers each column's group, in order and without gaps. `factors` are the f_g, and `mix` is α."""

    group: Ints
    factors: Floats
    mix: float

    @cached_property
    def weights(self) -> Floats:
        """f_g √p_g."""
        return self.factors * np.sqrt(np.bincount(self.group, minlength=len(self.factors)))

    @cached_property
    def on_norm(self) -> Floats:
        return self.mix * self.weights

    @cached_property
    def on_square(self) -> Floats:
        """For each column."""
        return (1 - self.mix) * self.factors[self.group]

    def norms(self, by_column: Floats) -> Floats:
        if len(self.factors) == len(self.group):
            return np.abs(by_column)
        return np.sqrt(np.bincount(self.group, by_column**2))

    def of(self, coefficients: Floats) -> float:
        return float(self.on_norm @ self.norms(coefficients) + self.on_square @ coefficients**2 / 2)

    def among(self, groups: Flags) -> "Penalty":
        renumbered = np.cumsum(groups) - 1
        return Penalty(renumbered[self.group[groups[self.group]]], self.factors[groups], self.mix)

    def highest(self, score: Floats) -> float:
        """The least λ that keeps every penalised group out, given the score where they are all out."""
        penalised = self.factors > 0
        return float((self.norms(score)[penalised] / self.weights[penalised]).max(initial=0)) / max(self.mix, LEAST_MIX)


class Path:
    """One set of `rows`, which may repeat, with its solution at the latest penalty. `sets` are their risk sets.

    `size` is n: the number of their subjects, or the total of those subjects' weights.
    """

    def __init__(self, x: Floats, penalty: Penalty, rows: Ints, sets: RiskSets, size: float) -> None:
        self.x, self.penalty, self.rows, self.sets = x, penalty, rows, sets
        self.size = size
        self.coefficients = np.zeros(len(x))
        self.likelihood = PartialLikelihood(sets, np.zeros(len(rows)))
        # The linear predictor of every row of `x`, and the score of every column.
        self.predictor = np.zeros(x.shape[1])
        self.score = np.zeros(len(x))
        self.converged = True

    def move_to(self, coefficients: Floats) -> None:
        self.coefficients = coefficients.copy()
        self.predictor = coefficients @ self.x
        self.likelihood = PartialLikelihood(self.sets, self.predictor[self.rows])
        _renew_scores([self], self.x)

    def residuals(self) -> Floats:
        """For every row of `x`, so that the score is `x` times these."""
        return np.bincount(self.rows, self.likelihood.martingale / self.size, self.x.shape[1]).astype(float)

    def offered(self, bound: float) -> Flags:
        """The groups that are in, and those whose score passes the penalty `bound`."""
        penalty = self.penalty
        is_in = penalty.norms(self.coefficients) > 0
        return is_in | (penalty.on_norm == 0) | (penalty.norms(self.score) > bound * penalty.on_norm)

    def solve(self, groups: Flags, strength: float, tolerance: float) -> None:
        """Among these groups, which must hold all that are in."""
        columns = np.flatnonzero(groups[self.penalty.group])
        x = self.x if groups.all() else self.x[columns]
        climb = _Climb(self, x.take(self.rows, axis=1), self.penalty.among(groups), strength)
        found, self.likelihood, self.converged = climb.from_(self.coefficients[columns], self.likelihood, tolerance)
        self.coefficients[columns] = found
        self.predictor = found @ x


def start(paths: Sequence[Path]) -> None:
    """Fit the groups that are not penalised."""
    for path in paths:
        if (free := path.penalty.factors == 0).any():
            path.solve(free, 0.0, 1e-9)
    _renew_scores(paths, paths[0].x)


def advance(paths: Sequence[Path], x: NDArray[np.floating], strength: float, last: float, tolerance: float) -> None:
    """Move each path from the penalty `last` to `strength`. No condition of the maximum is then off by `tolerance`.

    `x` is the paths' own, in a precision that is enough for that.
    """
    pending = {path: path.offered(min(2 * strength - last, strength)) for path in paths}
    while pending:
        for path, groups in pending.items():
            path.solve(groups, strength, tolerance)
        _renew_scores(list(pending), x)
        widened = {path: groups | path.offered(strength) for path, groups in pending.items()}
        pending = {path: groups for path, groups in widened.items() if (groups != pending[path]).any()}


def _renew_scores(paths: Sequence[Path], x: NDArray[np.floating]) -> None:
    """Together, since with many columns one pass over them costs more than the fits."""
    scores = np.array([path.residuals() for path in paths], x.dtype) @ x.T
    for path, score in zip(paths, scores, strict=True):
        path.score = score


class _Climb:
    """The maximum at one penalty, over a few columns."""

    def __init__(self, path: Path, x: Floats, penalty: Penalty, strength: float) -> None:
        self.sets, self.size = path.sets, path.size
        self.x, self.penalty, self.strength = x, penalty, strength
        self.on_norm, self.on_square = strength * penalty.on_norm, strength * penalty.on_square

    def from_(self, beta: Floats, at: PartialLikelihood, tolerance: float) -> tuple[Floats, PartialLikelihood, bool]:
        penalty, group = self.penalty, self.penalty.group
        for _ in range(MOST_STEPS):
            score = self.x @ at.martingale / self.size
            norms, pulls = penalty.norms(beta), penalty.norms(score)
            is_in = norms > 0
            moving = (is_in | (pulls > self.on_norm))[group]
            # A group that is in keeps its direction, and one that enters takes its score's.
            direction = np.where(is_in[group], beta, score) / np.maximum(np.where(is_in, norms, pulls), 1e-300)[group]
            slope = (score - self.on_norm[group] * direction - self.on_square * beta) * moving
            if np.abs(slope).max(initial=0) <= tolerance:
                return beta, at, True
            for target in self._targets(beta, at, score, slope, direction):
                if taken := self._line_search(beta, at, score, target - beta):
                    beta, at = taken
                    break
            else:
                break
        return beta, at, False

    def _targets(
        self, beta: Floats, at: PartialLikelihood, score: Floats, slope: Floats, direction: Floats
    ) -> Iterator[Floats]:
        """Newton's point, with every group out that would pass through zero; then two that are surer to climb."""
        penalty, group = self.penalty, self.penalty.group
        moving = np.flatnonzero((slope != 0) | (beta != 0))
        # No column's information is far above this, since each has unit variance.
        typical = float(at.expected.sum()) / self.size
        norms = penalty.norms(beta)
        reach = np.where(norms > 0, norms, penalty.norms(slope) / typical)
        bend = (self.on_norm / np.maximum(reach, 1e-12) * (np.bincount(group) > 1))[group]
        system = _NewtonSystem(self, at, moving, bend[moving], direction[moving], typical)

        stays = np.ones(len(moving), bool)
        to_first_exit = None
        while True:
            target = beta.copy()
            target[moving] += system.step(slope[moving], stays, -beta[moving])
            along = np.bincount(group, target * direction)
            leaving = (along < 0) & (self.on_norm > 0)
            if not leaving.any():
                break
            if (leaving & (norms == 0)).any():
                leaving &= norms == 0
            elif to_first_exit is None:
                shares = np.where(leaving, norms / np.maximum(norms - along, 1e-300), np.inf)
                to_first_exit = (beta + shares.min() * (target - beta)) * (group != shares.argmin())
            stays &= ~leaving[group[moving]]
        yield target
        if to_first_exit is not None:
            yield to_first_exit
        pulled = beta + score / typical
        kept = np.maximum(1 - self.on_norm / typical / np.maximum(penalty.norms(pulled), 1e-300), 0)
        yield pulled * kept[group] / (1 + self.on_square / typical)

    def _line_search(
        self, beta: Floats, at: PartialLikelihood, score: Floats, step: Floats
    ) -> tuple[Floats, PartialLikelihood] | None:
        """Armijo's rule for a penalty with corners: Tseng and Yun (2009), Math Program 117:387."""
        cost = self.strength * self.penalty.of(beta)
        here = at.loglik / self.size - cost
        rounding = 1e-14 * (1 + abs(here))
        promised = float(score @ step) - (self.strength * self.penalty.of(beta + step) - cost)
        for _ in range(MOST_HALVINGS if promised > -rounding and step.any() else 0):
            with np.errstate(all="ignore"):
                there = PartialLikelihood(self.sets, (beta + step) @ self.x)
            gain = there.loglik / self.size - self.strength * self.penalty.of(beta + step) - here
            if promised / 100 - rounding <= gain < np.inf:
                return beta + step, there
            step, promised = step / 2, promised / 2
        return None


class _NewtonSystem:
    """The curvature over the `moving` columns: ℓ's, ridge's, and `bend` × (I − u u') for a group's norm."""

    def __init__(
        self, climb: _Climb, at: PartialLikelihood, moving: Ints, bend: Floats, direction: Floats, typical: float
    ) -> None:
        self.at, self.size, self.bend, self.direction = at, climb.size, bend, direction
        self.x = climb.x if len(moving) == len(climb.x) else climb.x[moving]
        self.group = climb.penalty.group[moving]
        self.diagonal = climb.on_square[moving] + bend + DAMPING * typical
        self.matrix = None
        if len(moving) <= MOST_SOLVED_DIRECTLY:
            self.matrix = at.information(self.x) / self.size + np.diag(self.diagonal)
            if bend.any():
                self.matrix -= np.outer(bend * direction, direction) * (self.group[:, None] == self.group)

    def times(self, vector: Floats) -> Floats:
        if self.matrix is not None:
            return self.matrix @ vector
        along = np.bincount(self.group, self.direction * vector)[self.group]
        of_likelihood = self.x @ self.at.information_times(vector @ self.x) / self.size
        return of_likelihood + self.diagonal * vector - self.bend * self.direction * along

    def step(self, slope: Floats, stays: Flags, to_zero: Floats) -> Floats:
        """The best step for the columns that stay, given that the others go to zero."""
        step = to_zero * ~stays
        if not stays.any():
            return step
        if step.any():
            slope = slope - self.times(step)
        if self.matrix is not None:
            _, solution, failed = dposv(self.matrix if stays.all() else self.matrix[stays][:, stays], slope[stays])
            step[stays] = 0 if failed else solution
            return step
        from scipy.sparse.linalg import LinearOperator, cg

        shape = (len(slope), len(slope))
        system = LinearOperator(shape, lambda vector: self.times(vector) * stays, dtype=float)
        scaling = LinearOperator(shape, lambda vector: vector / self._whole_diagonal, dtype=float)
        return step + cg(system, slope * stays, rtol=0.02, maxiter=200, M=scaling)[0]

    @cached_property
    def _whole_diagonal(self) -> Floats:
        return np.einsum("ij,ij,j->i", self.x, self.x, self.at.expected) / self.size + self.diagonal
