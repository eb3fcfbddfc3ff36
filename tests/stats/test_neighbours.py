"""A search that skips the tests which bounds rule out ends where one with every test does."""

import numpy as np
import pandas as pd
import pytest

from support import prepare
from survreport.modelling.neighbours import bound_tests
from survreport.modelling.selection import select
from survreport.stats.inference import ChiSquare


def awkward(seed, method="collett"):
    """Skewed, rare, stray, copied and many-levelled candidates."""
    random, n = np.random.default_rng(seed), (60, 150, 500)[seed % 3]
    rows = pd.DataFrame(random.normal(size=(n, 8)) + random.normal(size=(n, 1))).add_prefix("x")
    rows = rows.assign(x1=np.exp(rows.x1), x2=np.where(rows.index == 0, 9999, rows.x2), x8=rows.x7)
    rows = rows.assign(f0=1 * (rows.index < 3), f1=random.choice(4, n, p=[0.6, 0.3, 0.07, 0.03]), f2=rows.index % 3)
    time = np.ceil(random.exponential(30 * np.exp(-0.4 * rows.x0 - 0.2 * rows.x3 - 0.3 * rows.f2)))
    study = {
        "type": "association",
        "outcome": {"time": "time", "unit": "days", "status": "status", "event": [1], "censored": [0]},
        "variables": {name: {"type": "continuous" if name[0] == "x" else "categorical"} for name in rows},
        "candidates": list(rows),
        "selection": {"method": method},
    }
    return prepare(study, rows.assign(time=time, status=1 * (random.random(n) < 0.7)))


@pytest.mark.parametrize("seed", range(12))
def test_each_test_lies_within_its_bounds(seed):
    analysis = awkward(seed)
    modeller, terms, bounded = analysis.modeller(analysis.study.others), ("x0", "x1", "x3", "x7", "f2"), 0
    for tested in (terms, ("x2", "x4", "x5", "x6", "x8", "f0", "f1")):
        for term, log_p in bound_tests(modeller, terms, tested).items():
            test = modeller.test(tuple(dict.fromkeys((*terms, term))), term)
            assert log_p.least - 1e-5 <= (test.log_p if isinstance(test, ChiSquare) else np.inf) <= log_p.most + 1e-5
            bounded += np.isfinite(log_p.most)
    assert bounded >= 9


@pytest.mark.parametrize("method", ["collett", "backward"])
@pytest.mark.parametrize("seed", range(12))
def test_the_same_terms_are_selected(seed, method):
    found = [awkward(seed, method) for _ in range(2)]
    quick, in_full = (
        select(each.modeller(each.study.others), each.study, recorded=recorded)
        for each, recorded in zip(found, (False, True), strict=True)
    )
    assert quick.terms == in_full.terms
