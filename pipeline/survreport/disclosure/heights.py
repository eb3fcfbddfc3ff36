"""A curve's height and its interval, made again from rounded counts.

A risk r in a group of n stands for the count r·n, and its standard error for the effective size r(1 − r)/se² of a
binomial sample (Peto's). Without censoring these are the true counts. All three are rounded, and give the new ones.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from survreport.disclosure.rounding import Rounding
from survreport.results.design import Curve
from survreport.stats.curves.kaplan_meier import count_limits, limits
from survreport.stats.inference import normal_quantile
from survreport.study.models import Settings


class Risk(NamedTuple):
    """The proportion with the event, or a mean count of events. NaN stands for a limit that is unknown."""

    value: float
    lower: float = math.nan
    upper: float = math.nan
    se: float = math.nan

    def complement(self) -> "Risk":
        return Risk(1 - self.value, 1 - self.upper, 1 - self.lower, self.se)


@dataclass(frozen=True)
class Heights:
    """Of one group of `size` subjects. Intervals are on the scale of `curve`, as the run's were."""

    rounding: Rounding
    settings: Settings
    curve: Curve
    size: float

    def count(self, risk: float) -> float:
        return self.rounding.rounded(risk * self.size)

    def is_extreme(self, risk: float) -> bool:
        """Whether it stands for a small count of those with the event, or of those without."""
        is_nearly_all = self.curve != "mean_count" and (1 - risk) * self.size <= self.rounding.threshold
        return is_nearly_all or self.rounding.is_small(risk * self.size)

    def released(self, risk: Risk) -> Risk:
        value, error = self.count(risk.value) / self.rounding.rounded(self.size), self.error(risk)
        if not error > 0:
            return Risk(value, value, value, 0) if error == 0 else Risk(value)
        if self.curve == "mean_count":
            se = value / math.sqrt(self.rounding.rounded((risk.value / error) ** 2))
            lower, upper = count_limits(np.array(value), np.array(se), self.settings.confidence)
            return Risk(value, float(lower), float(upper), se)
        value = min(value, 1.0)
        se = math.sqrt(value * (1 - value) / self.rounding.rounded(self.effective_size(risk)))
        height = 1 - value if self.curve == "km" else value
        lower, upper = limits(np.array(height), np.array(se), self.settings.km_interval, self.settings.confidence)
        found = Risk(height, float(lower), float(upper), se)
        return found.complement() if self.curve == "km" else found

    def effective_size(self, risk: Risk) -> float:
        error = self.error(risk)
        return risk.value * (1 - risk.value) / error**2 if error > 0 else self.size

    def error(self, risk: Risk) -> float:
        """The standard error that gave the interval, which is all that a figure holds."""
        height, lower, upper, _ = risk.complement() if self.curve == "km" else risk
        scale = "log" if self.curve == "mean_count" else self.settings.km_interval
        if math.isnan(lower) or lower == upper:
            return upper - lower
        if scale == "plain" or not 0 < lower < height or (scale == "log-log" and height >= 1):
            margin = max(height - lower, upper - height)
        elif scale == "log":
            margin = height * math.log(height / lower)
        else:
            margin = -height * math.log(height) * math.log(math.log(lower) / math.log(height))
        return margin / normal_quantile(self.settings.confidence)
