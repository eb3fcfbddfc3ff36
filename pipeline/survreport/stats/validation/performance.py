"""How well predicted risks match what happened, with weights that make up for censoring and late entry."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.curves.steps import Steps, running_total, share
from survreport.stats.fitting.columns import BLOCK
from survreport.stats.validation.concordance import Pairs, count_below, count_pairs


@dataclass(frozen=True, eq=False)
class Outcomes:
    """What happened to rows that are sorted by time, prepared once for every measure and every model.

    A row with an event of any cause stands for S(t-) / n(t) of the population. Without late entry, that is
    1 / (n G(t-)), where G is the Kaplan-Meier censoring curve with events before censorings.
    """

    time: Floats
    cause: Ints
    entry: Floats | None = None
    # The risk sets of the event, without strata, where a fit has built them already.
    sets: RiskSets | None = None

    @cached_property
    def steps(self) -> Steps:
        return Steps.of(self.time, self.cause > 0, self.entry)

    @cached_property
    def free(self) -> Floats:
        """The probability of no event of any cause: at the outset, then after each step."""
        return np.append(1.0, np.cumprod(1 - self.steps.hazard(self.cause > 0)))

    @cached_property
    def cases(self) -> "Weighted":
        return self._weighted(np.flatnonzero(self.cause == 1))

    @cached_property
    def competing(self) -> "Weighted":
        return self._weighted(np.flatnonzero(self.cause > 1))

    def _weighted(self, rows: Ints) -> "Weighted":
        return Weighted(rows, (self.free[:-1] / self.steps.at_risk)[self.steps.stop[rows] - 1])

    def at(self, time: float) -> "Horizon":
        ended = int(np.searchsorted(self.time, time, side="right"))
        waiting: slice | Ints = slice(ended, None)
        if ended == len(self.time):
            # Follow-up is often cut at the very time of interest, and those censored then are known to be event-free.
            waiting = np.flatnonzero((self.time == time) & (self.cause == 0))
        elif self.entry is not None:
            waiting = ended + np.flatnonzero(self.entry[ended:] <= time)
        done = int(np.searchsorted(self.steps.time, time, side="right"))
        weight = self.free[done] / max(len(self.time[waiting]), 1)
        return Horizon(self, ended, done, self.cases.before(ended), self.competing.before(ended), waiting, weight)

    @cached_property
    def _sets(self) -> RiskSets:
        return self.sets or RiskSets(self.time, self.cause == 1, self.entry, ties="breslow")

    def comparisons(self, ranks: Ints) -> "Comparisons":
        """Set each case against those who outlived it, and those who had already had a competing event."""
        pairs, cases, competing = count_pairs(self._sets, ranks), self.cases, self.competing
        comparable, concordant = cases.weights * pairs.comparable, cases.weights * pairs.concordant
        if len(competing.rows):
            until, own = self.steps.stop[cases.rows], ranks[cases.rows]
            keys, weights = self.steps.stop[competing.rows], competing.weights
            # Rows that leave at the case's own time are already among `pairs`.
            earlier, lower = count_below(keys, ranks[competing.rows], np.zeros_like(until), until, own, weights)
            comparable, concordant = comparable + earlier, concordant + lower
        return Comparisons(pairs, running_total(cases.weights * comparable), running_total(cases.weights * concordant))


@dataclass(frozen=True, eq=False)
class Weighted:
    """Rows, in order, and the share of the population that each stands for."""

    rows: Ints
    weights: Floats

    def before(self, row: int) -> "Weighted":
        count = np.searchsorted(self.rows, row)
        return Weighted(self.rows[:count], self.weights[:count])


@dataclass(frozen=True, eq=False)
class Comparisons:
    """Harrell's pair counts, and Uno's weighted ones accumulated over the cases in order of time."""

    pairs: Pairs
    comparable: Floats
    concordant: Floats

    def uno(self, horizon: "Horizon") -> float:
        cases = len(horizon.cases.rows)
        return self.concordant[cases] / self.comparable[cases] if self.comparable[cases] else np.nan


@dataclass(frozen=True, eq=False)
class Horizon:
    """Who is known, at one time, to have had the event, to have had a competing one, or to be `waiting` still.

    The first `ended` rows and the first `done` steps lie at or before that time.
    """

    outcomes: Outcomes
    ended: int
    done: int
    cases: Weighted
    competing: Weighted
    waiting: slice | Ints
    waiting_weight: float

    @property
    def observed(self) -> float:
        """The Kaplan-Meier or Aalen-Johansen risk."""
        return float(self.cases.weights.sum())

    @property
    def followed(self) -> bool:
        """Whether the risk can be known this late: someone is still observed, or nobody is left to have the event."""
        return len(self.outcomes.time[self.waiting]) > 0 or self.outcomes.free[self.done] == 0

    @cached_property
    def population(self) -> Floats:
        """The share of the population that each row stands for. Late entrants were selected by surviving."""
        rows = len(self.outcomes.time)
        if self.outcomes.entry is None or not self.outcomes.entry.any():
            return np.broadcast_to(1 / rows, rows)
        weights = np.zeros(rows)
        weights[self.waiting] = self.waiting_weight
        weights[self.cases.rows], weights[self.competing.rows] = self.cases.weights, self.competing.weights
        return weights

    def mean_by(self, values: Floats, group: Ints, groups: int) -> Floats:
        """The population's mean in each group; NaN in an empty one."""
        with np.errstate(invalid="ignore"):
            return np.bincount(group, self.population * values, groups) / np.bincount(group, self.population, groups)

    def net_benefit(self, risk: Floats, thresholds: Floats) -> Floats:
        """True positives less weighted false ones, for each subject, when acting at or above each threshold.

        The thresholds are equal steps from zero. Among those acted on, the risk is Kaplan-Meier's or Aalen-Johansen's.
        """
        passed, bands = np.minimum((risk / thresholds[0]).astype(np.intp), len(thresholds)), len(thresholds) + 1
        acted_on = np.cumsum(np.bincount(passed, self.population, bands)[:0:-1])[::-1]
        risks = self.risks_by(passed, bands, and_above=True)[1:]
        return np.where(acted_on > 0, acted_on * (risks - thresholds) / (1 - thresholds), 0)

    def brier(self, risk: Floats) -> float:
        waiting, competing = risk[self.waiting], risk[self.competing.rows]
        missed = self.cases.weights @ (1 - risk[self.cases.rows]) ** 2
        return float(missed + self.competing.weights @ competing**2 + self.waiting_weight * (waiting @ waiting))

    def _controls_by_rank(self, ranks: Ints) -> Floats:
        controls = np.multiply(np.bincount(ranks[self.waiting], minlength=len(ranks)), self.waiting_weight)
        if len(self.competing.rows):
            controls += np.bincount(ranks[self.competing.rows], self.competing.weights, len(ranks))
        return controls

    def auc(self, ranks: Ints) -> float:
        """The cumulative/dynamic AUC. Those with a competing event are controls."""
        controls, own = self._controls_by_rank(ranks), ranks[self.cases.rows]
        up_to = np.cumsum(controls)
        pairs = up_to[-1] * self.observed
        return float(self.cases.weights @ (up_to[own] - controls[own] / 2) / pairs) if pairs else np.nan

    def roc(self, ranks: Ints) -> tuple[Floats, Floats]:
        """The false and true positive rates, as the threshold falls."""
        cases = np.bincount(ranks[self.cases.rows], self.cases.weights, len(ranks))
        false, true = running_total(np.stack([self._controls_by_rank(ranks), cases])[:, ::-1])
        return share(false, false[-1:]), share(true, true[-1:])

    def risks_by(self, group: Ints, groups: int, *, and_above: bool = False) -> Floats:
        """The Kaplan-Meier or Aalen-Johansen risk in each group, or in it and all later ones together.

        It is NaN where follow-up ends too soon. Steps are taken a block at a time, to keep the tables small.
        """
        steps, cause = self.outcomes.steps, self.outcomes.cause
        late = np.flatnonzero(steps.start)

        def tally(rows: Ints | slice, step: Ints | int = 0, width: int = 1) -> Ints:
            counts = np.bincount(group[rows] * width + step, minlength=groups * width).reshape(groups, width)
            return counts[::-1].cumsum(axis=0)[::-1] if and_above else counts

        present, free, risk = tally(slice(None)) - tally(late), np.ones((groups, 1)), np.zeros(groups)
        for first in range(0, self.done, BLOCK):
            width = min(BLOCK, self.done - first)
            opening, reached, passed, closing = np.searchsorted(steps.stop, first + np.array([0, 1, width, width + 1]))
            change = -tally(slice(opening, passed), steps.stop[opening:passed] - first, width)
            if len(late):
                entering = late[(steps.start[late] >= first) & (steps.start[late] < first + width)]
                change += tally(entering, steps.start[entering] - first, width)
            at_risk = present + change.cumsum(axis=1)
            cases, ended = (
                reached + np.flatnonzero(test) for test in (cause[reached:closing] == 1, cause[reached:closing])
            )
            per_head = 1 / np.maximum(at_risk, 1)
            hazard = exits = tally(cases, steps.stop[cases] - first - 1, width) * per_head
            if len(ended) > len(cases):
                exits = tally(ended, steps.stop[ended] - first - 1, width) * per_head
            curve = np.hstack([free, 1 - exits]).cumprod(axis=1)
            risk += np.einsum("gt,gt->g", curve[:, :-1], hazard)
            present, free = at_risk[:, -1:], curve[:, -1:]
        return np.where((tally(self.waiting) > 0) | (free < 1e-12), risk[:, None], np.nan)[:, 0]
