"""Fleming and Harrington's weighted log-rank tests of two arms, and the most extreme of several (MaxCombo).

With S the pooled Kaplan-Meier estimate within a stratum, the test (ρ, γ) weights each step by

    w = S(t−)^ρ (1 − S(t−))^γ

With Y at risk and d events at a step, Y₁ and d₁ of them treated, a test's score and its covariance with another are

    U = Σ w (d₁ − d Y₁ / Y)        V = Σ w w' d (Y₁ / Y) (1 − Y₁ / Y) (Y − d) / (Y − 1)

Fleming and Harrington (1991), Counting Processes and Survival Analysis, ch. 7.
Lin et al. (2020), Stat Biopharm Res 12:187.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from survreport.arrays import Flags, Floats, Ints
from survreport.stats.cox.partial_likelihood import PartialLikelihood
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.curves.steps import Steps, share
from survreport.stats.fitting.columns import Bins

# So many points on the sphere give MaxCombo's p to about five figures.
DIRECTIONS = 40_000


@dataclass(frozen=True, eq=False)
class WeightedScores:
    """U, (tests,), which is negative where the treated have fewer events; and V, (tests, tests)."""

    score: Floats
    covariance: Floats

    @property
    def z(self) -> Floats:
        """NaN for a test that gives no weight to any event."""
        sd = np.sqrt(np.diag(self.covariance))
        return np.where(sd > 0, share(self.score, sd), np.nan)


def fleming_harrington(
    sets: RiskSets, treated: Flags, powers: Sequence[Sequence[float]], cluster: Ints | None = None
) -> WeightedScores:
    """With `cluster`, V is the robust Σ_c U_c U_c' of the clusters' score residuals."""
    steps, arm = Steps.of_sets(sets), treated.astype(np.intp)
    at_risk, events = steps.at_risk, steps.count(sets.event)
    survival = sets.just_before(sets.product_limit(np.append(0.0, share(events, at_risk))))
    by_slot = np.array([survival**rho * np.maximum(1 - survival, 0) ** gamma for rho, gamma in powers])
    if cluster is not None:
        null, x = PartialLikelihood(sets, np.zeros(len(sets))), treated[None].astype(float)
        by_cluster = Bins(cluster).totals(np.vstack([null.score_residuals(x, weight) for weight in by_slot]))
        return WeightedScores(by_cluster.sum(axis=1), by_cluster @ by_cluster.T)
    weights = by_slot[:, 1:]
    treated_share = share(steps.at_risk_by(arm, 2)[1], at_risk)
    excess = steps.count_by(sets.event, arm, 2)[1] - events * treated_share
    hypergeometric = events * treated_share * (1 - treated_share) * share(at_risk - events, at_risk - 1)
    return WeightedScores(weights @ excess, (weights * hypergeometric) @ weights.T)


def chance_of_exceeding(bound: float, covariance: Floats, sides: int) -> float:
    """P(max Z ≥ bound) or, on two sides, P(max |Z| ≥ bound), for standardised normals that span three dimensions.

    MaxCombo's four do, since the weights (0, 1) and (1, 0) add up to (0, 0). So Z = A X for a standard normal X of
    three dimensions, whose length has the χ₃ law whatever its direction. That leaves an average over directions.
    """
    sd = np.sqrt(np.diag(covariance))
    variances, axes = np.linalg.eigh(covariance / np.outer(sd, sd))
    loadings = (axes * np.sqrt(np.maximum(variances, 0)))[:, -3:]
    along = loadings @ _fibonacci_sphere()[: loadings.shape[1]]
    reach = np.abs(along).max(axis=0) if sides == 2 else along.max(axis=0)
    # Only a direction that points towards the bound can carry the maximum past it.
    radius = bound / reach[reach * np.copysign(1, bound) > 0]
    beyond = 2 * ndtr(-radius) + np.sqrt(2 / np.pi) * radius * np.exp(-(radius**2) / 2)
    passing = float(beyond.sum()) / DIRECTIONS
    return 1 - passing if np.signbit(bound) else passing


def _fibonacci_sphere() -> Floats:
    """Unit vectors that are spread evenly, (3, DIRECTIONS)."""
    position = np.arange(DIRECTIONS) + 0.5
    height = 1 - 2 * position / DIRECTIONS
    angle = np.pi * (3 - np.sqrt(5)) * position
    ring = np.sqrt(1 - height**2)
    return np.array([ring * np.cos(angle), ring * np.sin(angle), height])
