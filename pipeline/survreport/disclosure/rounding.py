"""How a release rounds: counts to the study's multiple, and other numbers to steps that several subjects share."""

import math
from dataclasses import dataclass

# Enough to remove the error of a count that was worked back from a proportion.
_DECIMALS = 2


@dataclass(frozen=True)
class Rounding:
    """The counts in `moved` go to the farther of their two multiples, for the reason that sums.py gives."""

    threshold: int
    base: int
    moved: frozenset[int] = frozenset()

    def is_small(self, count: object) -> bool:
        return isinstance(count, int | float) and 0 < round(count, _DECIMALS) <= self.threshold

    @property
    def least(self) -> int:
        """The lowest count that is shown, zero aside."""
        return self.base * (self.threshold // self.base + 1)

    def rounded(self, count: float) -> float:
        """The nearest multiple above the threshold, with halves rounded up. Zero stays."""
        count = round(count, _DECIMALS) or count
        nearest = self.base * math.floor(count / self.base + 0.5)
        if count in self.moved:
            nearest += self.base if count > nearest else -self.base
        return float(max(nearest, self.least)) if count > 0 else 0.0

    def span(self, count: int) -> tuple[int, int]:
        """The lowest and highest counts whose nearest multiple is what this one is shown as."""
        if count <= self.threshold:
            return 1, self.threshold
        shown = int(self.rounded(count))
        return self.threshold + 1 if shown == self.least else shown - self.base // 2, shown + (self.base - 1) // 2


def round_step(least: float) -> float:
    """The lowest of ..., 0.5, 1, 2, 5, 10, ... that is at least this."""
    decade = 10.0 ** math.floor(math.log10(least))
    return next(size * decade for size in (1, 2, 5, 10) if size * decade >= least * (1 - 1e-9))


def to_step(value: float, step: float) -> float:
    return float(f"{step * math.floor(value / step + 0.5):.12g}")


def to_figures(value: float, figures: int) -> float:
    return float(f"{value:.{figures}g}")


def without_last_digits(value: float, figures: int) -> float:
    """So many figures and then a 5, so that it rounds to fewer, and compares with a threshold, as the value does."""
    if value == to_figures(value, figures):
        return value
    step = 10.0 ** max(math.floor(math.log10(abs(value))) - figures + 1, -300)
    return to_figures(step * (math.floor(value / step) + 0.5), figures + 1)
