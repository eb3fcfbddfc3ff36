"""Limits for a rate of events: Σ w d / Σ w t, over rows with d events in a time t at risk."""

import numpy as np
from scipy.special import gammaincinv

from survreport.arrays import Floats
from survreport.stats.inference import Estimate
from survreport.stats.units import Units, unit_totals


def exact_limits(events: int, time: float, confidence: float) -> tuple[float, float]:
    """For a Poisson count: Garwood (1936), Biometrika 28:437."""
    tail = (1 - confidence) / 2
    return float(gammaincinv(events, tail)) / time if events else 0.0, float(gammaincinv(events + 1, 1 - tail)) / time


def robust_log_rate(events: Floats, times: Floats, units: Units) -> Estimate:
    """From each row's weighted events and time, where rows are weighted or events are not independent."""
    influence = unit_totals(units, events / events.sum() - times / times.sum())
    return Estimate(float(np.log(events.sum() / times.sum())), float(np.sqrt(influence @ influence)))
