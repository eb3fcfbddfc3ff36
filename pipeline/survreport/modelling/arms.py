"""Two arms of a trial by themselves, and the evidence that a test of them gives."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from survreport.arrays import Flags
from survreport.data.cohort import Cohort
from survreport.modelling.dependence import few_clusters
from survreport.modelling.log_rank import log_rank_z
from survreport.modelling.modeller import Modeller
from survreport.stats.inference import Estimate, for_few_clusters
from survreport.study.plan import Hypothesis


@dataclass(frozen=True)
class Evidence:
    """A test of one comparison. `direction` is −1 where events come less often."""

    p: float = math.nan
    direction: int = 0
    z: float | None = None

    @classmethod
    def of(cls, z: float, p: float) -> "Evidence":
        return cls(z=math.nan) if math.isnan(z + p) else cls(p, int(np.sign(z)), z)

    def on_the_sides_of(self, hypothesis: Hypothesis) -> "Evidence":
        """From the two-sided p of a test whose law is symmetric."""
        if hypothesis.sides == 2:
            return self
        return replace(self, p=self.p / 2 if self.direction == hypothesis.direction else 1 - self.p / 2)


@dataclass(frozen=True, eq=False)
class TwoArms:
    """One arm and the reference."""

    modeller: Modeller
    treatment: str
    arm: str

    @cached_property
    def _position(self) -> int:
        return list(self.modeller.cohort.variables[self.treatment].levels).index(self.arm)

    @cached_property
    def in_either(self) -> Flags:
        reference = self.modeller.codings.coding(self.treatment).reference
        return np.isin(self.modeller.cohort.values[self.treatment], (reference, self._position))

    @cached_property
    def rows(self) -> Cohort:
        cohort, names = self.modeller.cohort, (self.treatment, *self.modeller.strata)
        return replace(cohort, values={name: cohort.values[name] for name in names}).take(self.in_either)

    @property
    def treated(self) -> Flags:
        return np.asarray(self.rows.values[self.treatment] == self._position)

    def evidence(self, z: float) -> Evidence:
        """Two-sided, with the correction for few clusters."""
        return Evidence.of(z, for_few_clusters(Estimate(z, 1.0), few_clusters(self.rows)).p)

    def log_rank(self) -> Evidence:
        return self.evidence(log_rank_z(self.rows, self.treated, self.modeller.strata, self.modeller.ties))
