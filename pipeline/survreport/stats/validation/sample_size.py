"""Whether a sample is large enough to develop a prediction model.

For p parameters, a shrinkage S and a Cox-Snell R², the subjects needed are n = p / ((S − 1) log(1 − R² / S)).
Riley and others (2019), Statistics in Medicine 38:1276.
"""

import math
from dataclasses import dataclass

TARGET_SHRINKAGE = 0.9
TOLERATED_OPTIMISM = 0.05
TOLERATED_RISK_MARGIN = 0.05


@dataclass(frozen=True)
class Riley:
    """The first two criteria. `r_squared` is the Cox-Snell R² that the model is expected to have in new subjects."""

    parameters: int
    r_squared: float
    events_per_subject: float

    @property
    def max_r_squared(self) -> float:
        return 1 - math.exp(2 * self.events_per_subject * (math.log(self.events_per_subject) - 1))

    @property
    def subjects_for_shrinkage(self) -> float:
        return self._subjects_for(TARGET_SHRINKAGE)

    @property
    def subjects_for_optimism(self) -> float:
        """Enough that Nagelkerke's R² is overstated by no more than the tolerance."""
        return self._subjects_for(self.r_squared / (abs(self.r_squared) + TOLERATED_OPTIMISM * self.max_r_squared))

    def _subjects_for(self, shrinkage: float) -> float:
        """Infinite for a model that explains nothing."""
        if not 0 < self.r_squared < shrinkage:
            return math.inf
        return math.ceil(self.parameters / ((shrinkage - 1) * math.log(1 - self.r_squared / shrinkage)))


def risk_margin(events: int, competing: int, person_time: float, horizon: float, z: float) -> float:
    """The third criterion: how far the overall risk's upper limit lies above it, at constant rates."""

    def risk(cases: float) -> float:
        ends = cases + competing
        return -math.expm1(-ends / person_time * horizon) * cases / ends

    return risk(events + z * math.sqrt(events)) - risk(events)
