"""Step curves with standard errors: Kaplan-Meier and Nelson-Aalen, by the conventions of R's survfit.

    Kaplan-Meier  S(t) = ∏ (1 − d / Y)    Greenwood's variance  S(t)² Σ d / (Y (Y − d))
    Nelson-Aalen  Λ(t) = Σ d / Y          Aalen's variance      Σ d / Y²

With clusters both variances are the infinitesimal jackknife's. Notation and shapes are as in `steps`.
Kaplan and Meier (1958), JASA 53:457. A quantile's limits are Brookmeyer and Crowley's (1982), Biometrics 38:29.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from survreport.arrays import Flags, Floats
from survreport.stats.curves.steps import InfluenceTerm, Steps, share
from survreport.stats.inference import normal_quantile
from survreport.stats.units import Units

Interval = Literal["log-log", "log", "plain"]
TOLERANCE = float(np.sqrt(np.finfo(float).eps))
ROUNDING_ERROR = 1e-12


@dataclass(frozen=True, eq=False)
class Curve:
    """A right-continuous step function, which holds `initial` before its first step. `last` ends follow-up."""

    time: Floats
    estimate: Floats
    se: Floats
    initial: float
    last: float

    def at(self, times: ArrayLike) -> Floats:
        return np.append(self.initial, self.estimate)[np.searchsorted(self.time, times, side="right")]

    def before(self, times: ArrayLike) -> Floats:
        return np.append(self.initial, self.estimate)[np.searchsorted(self.time, times, side="left")]

    def se_at(self, times: ArrayLike) -> Floats:
        return np.append(0.0, self.se)[np.searchsorted(self.time, times, side="right")]


def product_limit(steps: Steps, event: Flags, last: float, cluster: Units | None = None) -> Curve:
    """The Kaplan-Meier curve on steps that are already counted."""
    hazard = steps.hazard(event)
    survival = np.cumprod(1 - hazard, dtype=float)
    per_survivor = share(1.0, steps.survivors(event))
    if cluster is None:
        se = np.where(survival > 0, survival * np.sqrt(np.cumsum(hazard * per_survivor)), np.nan)
    else:
        se = survival * np.sqrt(steps.robust_variance([InfluenceTerm([(event, per_survivor)])], cluster))
    return Curve(steps.time, survival, se, 1.0, last)


def kaplan_meier(
    time: Floats, event: Flags, entry: Floats | None = None, weights: Floats | None = None, cluster: Units | None = None
) -> Curve:
    """Survival with Greenwood's standard error, or the robust one where rows are clustered."""
    return product_limit(Steps.of(time, event, entry, weights), event, float(time.max()), cluster)


def summed_hazard(steps: Steps, event: Flags, last: float, cluster: Units | None = None) -> Curve:
    """The Nelson-Aalen curve on steps that are already counted."""
    hazard = steps.hazard(event)
    per_subject = share(1.0, steps.at_risk)
    if cluster is None:
        variance = np.cumsum(hazard * per_subject)
    else:
        variance = steps.robust_variance([InfluenceTerm([(event, per_subject)])], cluster)
    return Curve(steps.time, np.cumsum(hazard), np.sqrt(variance), 0.0, last)


def nelson_aalen(
    time: Floats, event: Flags, entry: Floats | None = None, weights: Floats | None = None, cluster: Units | None = None
) -> Curve:
    """The cumulative hazard. Of recurrent events, it is the mean count for each subject."""
    return summed_hazard(Steps.of(time, event, entry, weights), event, float(time.max()), cluster)


def limits(
    estimate: Floats, se: Floats, interval: Interval, confidence: float, ceiling: float = 1.0
) -> tuple[Floats, Floats]:
    """Pointwise limits, by the delta method on the scale of S, log S or log(−log S).

    They close on an estimate whose standard error is zero.
    """
    margin = normal_quantile(confidence) * se
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        if interval == "plain":
            lower, upper = np.maximum(estimate - margin, 0), estimate + margin
        elif interval == "log":
            factor = np.exp(margin / estimate)
            lower, upper = estimate / factor, estimate * factor
        else:
            log = np.log(estimate)
            power = np.exp(-margin / (estimate * log))
            lower, upper = np.exp(log * power), np.exp(log / power)
    certain = (se == 0) | (estimate >= ceiling)
    return np.where(certain, estimate, lower), np.where(certain, estimate, np.minimum(upper, ceiling))


def count_limits(estimate: Floats, se: Floats, confidence: float) -> tuple[Floats, Floats]:
    """Of a mean count of events, which has no ceiling."""
    return limits(estimate, se, "log", confidence, ceiling=np.inf)


def quantile(time: Floats, risk: Floats, probability: float, last: float) -> float:
    """When `risk` reaches `probability`, or NaN if it never does; the midpoint of a stretch that lies on it.

    A confidence band may turn back. As in R, the value nearest above `probability` then marks the crossing.
    """

    def crossing(level: float) -> float:
        reached = np.flatnonzero(risk >= level)
        nearest = reached[risk[reached] <= risk[reached].min(initial=np.inf) + ROUNDING_ERROR]
        return float(time[nearest[0]]) if len(nearest) else np.nan

    arrives = crossing(probability - TOLERANCE)
    leaves = crossing(probability + TOLERANCE)
    if np.isnan(leaves) and len(risk) and abs(risk[-1] - probability) < TOLERANCE:
        leaves = last
    return (arrives + leaves) / 2
