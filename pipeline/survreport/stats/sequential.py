"""Group sequential boundaries from a spending function.

Under the null hypothesis the log-rank score S_k = Z_k √n_k moves as a Brownian motion in the number of events n_k. The
density of S_k among the trials that have not yet stopped is carried from look to look by numerical integration, and
each boundary is the one that those trials cross with the chance that the look may spend.

Armitage, McPherson and Rowe (1969), JRSS A 132:235; Lan and DeMets (1983), Biometrika 70:659.
Jennison and Turnbull (2000), Group Sequential Methods with Applications to Clinical Trials, ch. 7, 10 and 19.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from survreport.arrays import Floats
from survreport.study.plan import HwangShihDecani, Spending

# In standard deviations: how far a normal density is followed, and the width of a panel of the quadrature.
REACH, PANEL = 8.5, 2.0
NODES, NODE_WEIGHTS = np.polynomial.legendre.leggauss(8)
# A look with nothing to spend still gets a boundary, at a z of 37.
LEAST_CHANCE = 1e-300
PRECISION = 1e-9


def spent_by(spending: Spending | HwangShihDecani, information: float, alpha: float, sides: int) -> float:
    """The alpha spent up to a fraction of the planned information. Each of two sides spends its own half."""
    if information >= 1:
        return alpha
    if spending == "obrien-fleming":
        return float(2 * sides * ndtr(ndtri(alpha / sides / 2) / math.sqrt(information)))
    if spending == "pocock":
        return alpha * math.log1p((math.e - 1) * information)
    gamma = spending.gamma
    return alpha * (math.expm1(-gamma * information) / math.expm1(-gamma) if gamma else information)


@dataclass(frozen=True, eq=False)
class Continuing:
    """The null trials that have crossed no boundary: their chance `mass` at each `score`, after so many `events`."""

    sides: int
    events: int
    score: Floats
    mass: Floats
    # The chance of having crossed.
    spent: float

    @classmethod
    def at_the_start(cls, sides: int) -> "Continuing":
        return cls(sides, 0, np.zeros(1), np.ones(1), 0.0)

    def crossing(self, events: int, boundary: float) -> float:
        """The chance of crossing first at the next look."""
        edge, sd = boundary * math.sqrt(events), math.sqrt(events - self.events)
        return self.sides * float(self.mass @ ndtr((self.score - edge) / sd))

    def boundary(self, events: int, spent: float) -> float:
        """The z at the next look that brings the chance of having crossed up to `spent`."""
        allowed = max(spent - self.spent, LEAST_CHANCE)
        # The earlier looks can have taken none of this look's tail, or all that they spent.
        low, high = (-float(ndtri(chance / self.sides)) for chance in (self.spent + allowed, allowed))
        while allowed > LEAST_CHANCE and high - low > PRECISION:
            middle = (low + high) / 2
            low, high = (middle, high) if self.crossing(events, middle) > allowed else (low, middle)
        return high

    def past(self, events: int, boundary: float, next_events: int) -> "Continuing":
        """Those that also stay within this boundary, on a grid that is fine enough for the look after it."""
        sd, step = math.sqrt(events), math.sqrt(events - self.events)
        lowest = -boundary if self.sides == 2 else -REACH
        panels = math.ceil((boundary - lowest) * sd / (PANEL * min(step, math.sqrt(next_events - events))))
        edges = np.linspace(lowest * sd, boundary * sd, panels + 1)
        half_width = (edges[1] - edges[0]) / 2
        score = (edges[:-1, None] + half_width * (1 + NODES)).ravel()
        # A score came from near its own share of the way there, so only a band of the last grid matters.
        origin = np.clip(score * self.events / events, self.score[0], self.score[-1])
        first = np.searchsorted(self.score, origin - REACH * step)
        width = int((np.searchsorted(self.score, origin + REACH * step) - first).max())
        band = np.minimum(first, len(self.score) - width)[:, None] + np.arange(width)
        kernel = np.exp(-(((score[:, None] - self.score[band]) / step) ** 2) / 2) / (step * math.sqrt(2 * math.pi))
        mass = (kernel * self.mass[band]).sum(axis=1) * np.tile(half_width * NODE_WEIGHTS, panels)
        return Continuing(self.sides, events, score, mass, self.spent + self.crossing(events, boundary))


@dataclass(frozen=True)
class Demand:
    """What is asked of one look: to bring the alpha spent up to `spent`, or to keep the `boundary` that it had."""

    events: int
    spent: float
    boundary: float | None = None


@dataclass(frozen=True)
class Boundary:
    """`z` is positive. `spent` is cumulative, and like `nominal_alpha` is on as many sides as the test."""

    z: float
    spent: float
    nominal_alpha: float


def boundaries(looks: list[Demand], sides: int) -> list[Boundary]:
    """The looks' counts of events must rise."""
    continuing, found = Continuing.at_the_start(sides), []
    for look, following in zip(looks, [*looks[1:], None], strict=True):
        z = look.boundary or continuing.boundary(look.events, look.spent)
        found.append(Boundary(z, continuing.spent + continuing.crossing(look.events, z), sides * float(ndtr(-z))))
        if following:
            continuing = continuing.past(look.events, z, following.events)
    return found


def conditional_power(z: float, information: float, final_boundary: float) -> float:
    """The chance that a z which keeps its present trend ends above the final boundary."""
    return float(ndtr((z / math.sqrt(information) - final_boundary) / math.sqrt(1 - information)))
