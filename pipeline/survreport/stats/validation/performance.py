"""How well predicted risks match what happened, by inverse probability of censoring weights (IPCW).

At a time t the cases have had the event. The controls are still event-free, or have had a competing event.
With weights w that add up to one, and predicted risks r:

    Brier score  Σ_cases w (1 − r)² + Σ_controls w r²       Graf and others (1999), Stat Med 18:2529
    AUC          P(r of a case > r of a control)            Blanche and others (2013), Stat Med 32:5381
    Uno's C      Harrell's pairs up to t, weighted by G⁻²   Uno and others (2011), Stat Med 30:1105
    net benefit  P(r ≥ c) (risk given r ≥ c − c) / (1 − c)  Vickers and Elkin (2006), Med Decis Making 26:565
"""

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

    A row with an event of any cause stands for S(t-) / n(t) of the population, times any sampling weight. Without late
    entry, that is 1 / (n G(t-)), where G is the Kaplan-Meier censoring curve with events before censorings.
    """

    time: Floats
    cause: Ints
    entry: Floats | None = None
    # The risk sets of the event, without strata, where a fit has built them already.
    sets: RiskSets | None = None
    weights: Floats | None = None

    def weights_of(self, rows: Ints | slice) -> Floats | float:
        """The sampling weights of these rows."""
        return 1.0 if self.weights is None else self.weights[rows]

    @cached_property
    def steps(self) -> Steps:
        return Steps.of(self.time, self.cause > 0, self.entry, self.weights)

    @cached_property
    def survival(self) -> Floats:
        """The probability of no event of any cause: at the outset, then after each step."""
        return np.append(1.0, np.cumprod(1 - self.steps.hazard(self.cause > 0)))

    @cached_property
    def cases(self) -> "Weighted":
        return self._weighted(np.flatnonzero(self.cause == 1))

    @cached_property
    def competing(self) -> "Weighted":
        return self._weighted(np.flatnonzero(self.cause > 1))

    def _weighted(self, rows: Ints) -> "Weighted":
        by_step = self.survival[:-1] / self.steps.at_risk
        return Weighted(rows, by_step[self.steps.stop[rows] - 1] * self.weights_of(rows))

    def at(self, time: float) -> "Horizon":
        rows_ended = int(np.searchsorted(self.time, time, side="right"))
        event_free: slice | Ints = slice(rows_ended, None)
        if rows_ended == len(self.time):
            # Follow-up is often cut at the very time of interest, and those censored then are known to be event-free.
            event_free = np.flatnonzero((self.time == time) & (self.cause == 0))
        elif self.entry is not None:
            event_free = rows_ended + np.flatnonzero(self.entry[rows_ended:] <= time)
        steps_passed = int(np.searchsorted(self.steps.time, time, side="right"))
        still_followed = len(self.time[event_free]) if self.weights is None else self.weights[event_free].sum()
        weight = self.survival[steps_passed] / (still_followed or 1)
        return Horizon(
            self,
            rows_ended,
            steps_passed,
            self.cases.before(rows_ended),
            self.competing.before(rows_ended),
            event_free,
            weight,
        )

    @cached_property
    def case_sets(self) -> RiskSets:
        return self.sets or RiskSets(self.time, self.cause == 1, self.entry, None, self.weights, "breslow")

    def comparisons(self, ranks: Ints) -> "Comparisons":
        """Set each case against those who outlived it, and those who had already had a competing event."""
        pairs = count_pairs(self.case_sets, ranks)
        cases = self.cases
        competing = self.competing
        # The pairs hold both sampling weights already.
        by_pair = (cases.weights / self.weights_of(cases.rows)) ** 2
        comparable = by_pair * pairs.comparable
        concordant = by_pair * pairs.concordant
        if len(competing.rows):
            until = self.steps.stop[cases.rows]
            own = ranks[cases.rows]
            keys = self.steps.stop[competing.rows]
            weights = competing.weights
            # Rows that leave at the case's own time are already among `pairs`.
            earlier, lower = count_below(keys, ranks[competing.rows], np.zeros_like(until), until, own, weights)
            comparable = comparable + cases.weights * earlier
            concordant = concordant + cases.weights * lower
        return Comparisons(pairs, running_total(comparable), running_total(concordant))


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
    """Who is known, at one time, to have had the event, to have had a competing one, or to be `event_free` still.

    The first `rows_ended` rows and the first `steps_passed` steps lie at or before that time.
    """

    outcomes: Outcomes
    rows_ended: int
    steps_passed: int
    cases: Weighted
    competing: Weighted
    event_free: slice | Ints
    # Of each such row, before its sampling weight.
    event_free_weight: float

    @property
    def observed(self) -> float:
        """The Kaplan-Meier or Aalen-Johansen risk."""
        return float(self.cases.weights.sum())

    @property
    def followed(self) -> bool:
        """Whether the risk can be known this late: someone is still observed, or nobody is left to have the event."""
        return len(self.outcomes.time[self.event_free]) > 0 or self.outcomes.survival[self.steps_passed] == 0

    @cached_property
    def shares(self) -> Floats:
        """The share of the population that each row stands for at this time: none, if it was censored before."""
        shares = np.zeros(len(self.outcomes.time))
        shares[self.event_free] = self.event_free_weight * self.outcomes.weights_of(self.event_free)
        shares[self.cases.rows] = self.cases.weights
        shares[self.competing.rows] = self.competing.weights
        return shares

    @property
    def counts_equally(self) -> bool:
        outcomes = self.outcomes
        return outcomes.weights is None and (outcomes.entry is None or not outcomes.entry.any())

    @cached_property
    def population(self) -> Floats:
        """The share of the population that each row stands for at the outset. Late entrants have had to survive."""
        outcomes = self.outcomes
        if self.counts_equally:
            return np.broadcast_to(1 / len(outcomes.time), len(outcomes.time))
        if outcomes.weights is not None and (outcomes.entry is None or not outcomes.entry.any()):
            return outcomes.weights / outcomes.weights.sum()
        return self.shares

    def mean_by(self, values: Floats, group: Ints, groups: int) -> Floats:
        """The population's mean in each group; NaN in an empty one."""
        with np.errstate(invalid="ignore"):
            return np.bincount(group, self.population * values, groups) / np.bincount(group, self.population, groups)

    def net_benefit(self, risk: Floats, thresholds: Floats) -> Floats:
        """True positives less weighted false ones, for each subject, when acting at or above each threshold.

        The thresholds are equal steps from zero. Among those acted on, the risk is Kaplan-Meier's or Aalen-Johansen's.
        """
        passed = np.minimum((risk / thresholds[0]).astype(np.intp), len(thresholds))
        bands = len(thresholds) + 1
        acted_on = np.cumsum(np.bincount(passed, self.population, bands)[:0:-1])[::-1]
        risks = self.risks_by(passed, bands, and_above=True)[1:]
        return np.where(acted_on > 0, acted_on * (risks - thresholds) / (1 - thresholds), 0)

    def brier(self, risk: Floats) -> float:
        event_free = risk[self.event_free]
        competing = risk[self.competing.rows]
        missed = self.cases.weights @ (1 - risk[self.cases.rows]) ** 2
        weighted = event_free if self.outcomes.weights is None else event_free * self.outcomes.weights[self.event_free]
        return float(missed + self.competing.weights @ competing**2 + self.event_free_weight * (weighted @ event_free))

    def controls_by_rank(self, ranks: Ints) -> Floats:
        weights = None if self.outcomes.weights is None else self.outcomes.weights[self.event_free]
        controls = np.multiply(np.bincount(ranks[self.event_free], weights, len(ranks)), self.event_free_weight)
        if len(self.competing.rows):
            controls += np.bincount(ranks[self.competing.rows], self.competing.weights, len(ranks))
        return controls

    def auc(self, ranks: Ints) -> float:
        """The cumulative/dynamic AUC. Those with a competing event are controls."""
        controls = self.controls_by_rank(ranks)
        own = ranks[self.cases.rows]
        up_to = np.cumsum(controls)
        pairs = up_to[-1] * self.observed
        return float(self.cases.weights @ (up_to[own] - controls[own] / 2) / pairs) if pairs else np.nan

    def roc(self, ranks: Ints) -> tuple[Floats, Floats]:
        """The false and true positive rates, as the threshold falls."""
        cases = np.bincount(ranks[self.cases.rows], self.cases.weights, len(ranks))
        false, true = running_total(np.stack([self.controls_by_rank(ranks), cases])[:, ::-1])
        return share(false, false[-1:]), share(true, true[-1:])

    def risks_by(self, group: Ints, groups: int, *, and_above: bool = False) -> Floats:
        """The Kaplan-Meier or Aalen-Johansen risk in each group, or in it and all later ones together.

        It is NaN where follow-up ends too soon. Steps are taken a block at a time, to keep the tables small.
        """
        steps = self.outcomes.steps
        cause = self.outcomes.cause
        late = np.flatnonzero(steps.start)
        lightest = 1 if steps.weights is None else steps.weights.min()

        def tally(rows: Ints | slice, step: Ints | int = 0, width: int = 1) -> Ints:
            weights = None if steps.weights is None else steps.weights[rows]
            counts = np.bincount(group[rows] * width + step, weights, groups * width).reshape(groups, width)
            return counts[::-1].cumsum(axis=0)[::-1] if and_above else counts

        present = tally(slice(None)) - tally(late)
        survival = np.ones((groups, 1))
        risk = np.zeros(groups)
        for first in range(0, self.steps_passed, BLOCK):
            width = min(BLOCK, self.steps_passed - first)
            # Rows from `opening` to `passed` leave before a step of the block; from `reached` to `closing`, at one.
            opening, reached, passed, closing = np.searchsorted(steps.stop, first + np.array([0, 1, width, width + 1]))
            change = -tally(slice(opening, passed), steps.stop[opening:passed] - first, width)
            if len(late):
                entering = late[(steps.start[late] >= first) & (steps.start[late] < first + width)]
                change += tally(entering, steps.start[entering] - first, width)
            at_risk = present + change.cumsum(axis=1)
            cases = reached + np.flatnonzero(cause[reached:closing] == 1)
            any_cause = reached + np.flatnonzero(cause[reached:closing])
            per_subject = 1 / np.maximum(at_risk, lightest)
            hazard = exits = tally(cases, steps.stop[cases] - first - 1, width) * per_subject
            if len(any_cause) > len(cases):
                exits = tally(any_cause, steps.stop[any_cause] - first - 1, width) * per_subject
            curve = np.hstack([survival, 1 - exits]).cumprod(axis=1)
            risk += np.einsum("gt,gt->g", curve[:, :-1], hazard)
            present = at_risk[:, -1:]
            survival = curve[:, -1:]
        return np.where((tally(self.event_free) > 0) | (survival < 1e-12), risk[:, None], np.nan)[:, 0]
