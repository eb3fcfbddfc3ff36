"""Event times for censored subjects, drawn from a Cox model whose hazard is multiplied by a factor after censoring.

A subject censored at c has the event at the first t with δ exp(β'x) (H₀(t) − H₀(c)) > E, where E is a unit exponential.
Each imputation refits β and H₀ under Bayesian bootstrap weights, so that it carries their uncertainty.

Jackson, White, Seaman, Evans, Baisley and Carpenter (2014), Stat Med 33:4681.
"""

from dataclasses import dataclass

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.stats.cox.model import Cox
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.curves.steps import share
from survreport.stats.fitting.columns import Columns
from survreport.stats.fitting.fit import fit_model


@dataclass(frozen=True, eq=False)
class Draw:
    """One imputation. The factor changes none of its random numbers, so results move smoothly with it."""

    slot_time: Floats
    # H₀ of all strata, end to end.
    cumulative: Floats
    # For each imputed row: its slot at censoring, the slot past its stratum's last, and E / exp(β'x).
    first: Ints
    end: Ints
    needed: Floats

    def times(self, factor: float) -> Floats:
        """Infinite where the event would come after the stratum's last one."""
        slot = np.searchsorted(self.cumulative, self.cumulative[self.first] + self.needed / factor, side="right")
        return np.where(slot < self.end, np.append(self.slot_time, np.inf)[slot], np.inf)


def draw(
    time: Floats,
    event: Flags,
    entry: Floats | None,
    strata: Ints | None,
    columns: Columns,
    imputed: Ints,
    random: np.random.Generator,
) -> Draw:
    weights = random.exponential(size=len(time))
    sets = RiskSets(time, event, entry, strata, weights, "breslow")
    risk = np.exp(fit_model(Cox(sets), columns).predictor)
    cumulative = np.cumsum(share(sets.slot_weight, sets.sums(weights * risk)[0]))
    stratum = np.zeros(len(imputed), np.intp) if strata is None else strata[imputed]
    needed = random.exponential(size=len(imputed)) / risk[imputed]
    return Draw(sets.slot_time, cumulative, sets.slot_at(stratum, time[imputed]), sets.closings[stratum], needed)
