"""Whom a standardised risk is averaged over, and how long their strata were followed."""

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.stats.curves.kaplan_meier import kaplan_meier

# With delayed entry, a subject stands for the population if no more than this share had had an event by their entry.
FEW_EVENTS = 0.05
FEWEST_ENTRANTS = 20
# A stratum's baseline stays flat after its follow-up ends. That may hold for at most this share of the population.
MOST_UNFOLLOWED = 0.05


def latest_early_entry(
    time: Floats, ended: Flags, entry: Floats, first_entries: Floats, weights: Floats | None = None
) -> float:
    """The last entry time at which entrants are not yet selected by having survived.

    `ended` marks the rows with an event of any cause, and `first_entries` holds each subject's entry.
    """
    survival = kaplan_meier(time, ended, entry, weights)
    ordered = np.sort(first_entries)
    early = int(np.count_nonzero(survival.at(ordered) >= 1 - FEW_EVENTS))
    return float(ordered[min(max(early, FEWEST_ENTRANTS), len(ordered)) - 1])


def followed_until(time: Floats, censored: Flags, strata: Ints, shares: Floats) -> float:
    """The last time at which a population with these `shares` in each stratum is still followed.

    A stratum whose last rows all have an event has nobody left to follow.
    """
    last = np.full(len(shares), -np.inf)
    np.maximum.at(last, strata, time)
    cut_short = np.bincount(strata, censored & (time == last[strata]), len(shares)) > 0
    order = np.argsort(last)
    too_many = np.cumsum((shares * cut_short)[order]) > MOST_UNFOLLOWED
    return float(last[order][too_many].min(initial=last[shares > 0].max()))
