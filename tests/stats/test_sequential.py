"""Boundaries against gsDesign and rpact (tests/reference/trials.R), and against simulated null trials."""

import numpy as np
import pytest

from support import r_answers
from survreport.stats.sequential import Demand, boundaries, spent_by
from survreport.study.plan import HwangShihDecani

DESIGNS = r_answers("trials")["boundaries"]


def design(events, spending, alpha, sides, planned=300):
    return boundaries([Demand(count, spent_by(spending, count / planned, alpha, sides)) for count in events], sides)


# rpact's grid is too coarse for looks that are two events apart, as those of the last design are.
CASES = [("gsDesign", r) for r in DESIGNS] + [("rpact", r) for r in DESIGNS[:-1]]


@pytest.mark.parametrize(("package", "r"), CASES)
def test_boundaries_are_those_of_r(r, package):
    spending = HwangShihDecani.model_validate({r["spending"]: r["gamma"]}) if "gamma" in r else r["spending"]
    found = design(r["events"], spending, r["alpha"], r["sides"])
    assert [each.z for each in found] == pytest.approx(r[package], abs=2e-4)
    assert found[-1].spent == pytest.approx(r["alpha"], abs=1e-8)


@pytest.mark.parametrize(("spending", "sides"), [("obrien-fleming", 1), ("pocock", 2)])
def test_a_look_after_every_event_keeps_the_level(spending, sides):
    events, trials = np.arange(1, 201), 40_000
    bounds = np.array([each.z for each in design(events.tolist(), spending, 0.05, sides, planned=200)])
    z = np.random.default_rng(1).normal(size=(trials, 200)).cumsum(axis=1) / np.sqrt(events)
    crossed = ((np.abs(z) if sides == 2 else z) >= bounds).any(axis=1).mean()
    assert crossed == pytest.approx(0.05, abs=3 * np.sqrt(0.05 * 0.95 / trials))


def test_what_a_look_has_spent_stays_spent():
    first, second = boundaries([Demand(100, 0.001, boundary=1.9), Demand(200, 0.025)], sides=1)
    assert first.spent == pytest.approx(0.02871656)
    assert second.nominal_alpha < 1e-100
