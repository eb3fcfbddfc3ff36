"""Tests that groups share one curve: the log-rank family, and Gray's test of cumulative incidence."""

from dataclasses import dataclass

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.stats.curves.steps import Steps, running_total, share
from survreport.stats.inference import ChiSquare, quadratic_test


@dataclass(frozen=True, eq=False)
class GroupCounts:
    """The numbers at risk and with the event, with a row for each group and a column for each step."""

    at_risk: Floats
    events: Floats

    @classmethod
    def of(cls, steps: Steps, event: Flags, group: Ints, groups: int) -> "GroupCounts":
        """Rows whose group is `groups` belong to none."""
        return cls(steps.at_risk_by(group, groups + 1)[:-1], steps.count_by(event, group, groups + 1)[:-1])

    def expected(self) -> Floats:
        return self.at_risk @ share(self.events.sum(axis=0), self.at_risk.sum(axis=0))

    def logrank(self, peto: bool = False) -> ChiSquare:
        """Peto and Peto weight each step by the pooled survival just before it, as `survdiff` does with rho = 1."""
        at_risk, events = self.at_risk.sum(axis=0), self.events.sum(axis=0)
        hazard = share(events, at_risk)
        weight = _survival(hazard)[:-1] if peto else np.ones(len(hazard))
        spread = weight**2 * hazard * share(at_risk - events, at_risk - 1)
        overlap = (self.at_risk * share(spread, at_risk)) @ self.at_risk.T
        np.fill_diagonal(overlap, 0)
        variance = np.diag(overlap.sum(axis=1)) - overlap
        return quadratic_test(self.events @ weight - self.at_risk @ (weight * hazard), variance)

    def gray(self, competing: Floats) -> ChiSquare:
        """Gray's (1988) test, with the tie corrections of `cmprsk::cuminc`. `competing` is laid out as `events`."""
        at_risk, events = self.at_risk, self.events.sum(axis=0)
        free = _survival(share(self.events + competing, at_risk))
        free_before, free_after = free[:, :-1], free[:, 1:]
        incidence_before = running_total(free_before * share(self.events, at_risk))[:, :-1]
        # Each group's size had nobody been censored, and its part of the subdistribution's risk set.
        size = share(at_risk, free_before)
        total, unaffected = size.sum(axis=0), size * (1 - incidence_before)
        score = self.events.sum(axis=1) - unaffected @ share(events, unaffected.sum(axis=0))

        pooled_step = share(events, total)
        spared = 1 - running_total(pooled_step)
        pooled_hazard = share(pooled_step, spared[:-1])
        variance = np.zeros((len(at_risk), len(at_risk)))
        for k in range(len(at_risk)):
            direct = -size * share(size[k], total)
            direct[k] += size[k]
            accrued = np.cumsum(direct * pooled_hazard, axis=1)
            later = accrued[:, -1:] - accrued
            odds = share(spared[1:], free_after[k])
            by_event, by_competing = direct + (1 - odds) * later, odds * later
            event_noise = _tie_factor(events, total * free_before[k]) * share(pooled_step, size[k])
            competing_noise = _tie_factor(competing[k], at_risk[k]) * share(competing[k], size[k] ** 2)
            variance += (by_event * event_noise) @ by_event.T + (by_competing * competing_noise) @ by_competing.T
        return quadratic_test(score, variance)


def _survival(hazard: Floats) -> Floats:
    """At the outset, then after each step."""
    return np.concatenate([np.ones((*hazard.shape[:-1], 1)), np.cumprod(1 - hazard, axis=-1)], axis=-1)


def _tie_factor(events: Floats, at_risk: Floats) -> Floats:
    return 1 - share(np.maximum(events - 1, 0), at_risk - 1)
