"""A trial's declared test, against tests/reference/trials.R, and the verdict that follows from it."""

import numpy as np
import pytest
from scipy.stats import norm

from inputs import merged, refusal, study
from support import analyse, public_data, r_answers, values
from survreport.results import NotEstimable

R = r_answers("trials")
FACTOR = {"type": "categorical"}


def trial(name, treatment, levels, time="time", status="status", **keys):
    outcome = {"label": "Death", "time": time, "unit": "days", "status": status, "event": [1], "censored": [0]}
    variables = {treatment: FACTOR | {"levels": levels}} | dict.fromkeys(
        (*keys.get("strata", ()), *keys.get("subgroups", ())), FACTOR
    )
    whole = {"type": "rct", "data": {"path": f"data/{name}.csv"}, "outcome": outcome, "variables": variables}
    return merged(whole | {"treatment": treatment}, keys)


def veteran(**keys):
    return trial("veteran", "trt", [1, 2], strata=["celltype"], **keys)


def colon(arms=("Obs", "Lev+5FU"), **keys):
    keep = [{"column": "etype", "in": [2]}, {"column": "rx", "in": arms}]
    return trial("colon", "rx", arms, strata=["node4"], data={"keep": keep}, **keys)


def verdict(results, level="Lev+5FU"):
    row = values(results, "answer", "", "rx", level)
    return row["met"], row["claim"]


@pytest.mark.parametrize(
    ("sides", "benefit", "name"), [(2, None, "two_sided"), (1, "lower", "lower"), (1, "higher", "higher")]
)
def test_maxcombo_within_strata(sides, benefit, name):
    results = analyse(veteran(hypothesis=merged({}, {"test": "maxcombo", "sides": sides, "benefit": benefit})))
    z = [
        values(results, "weighted_logrank", f"fh_{powers}", "trt", "2")["z"] for powers in ("0_0", "0_1", "1_0", "1_1")
    ]
    assert z == pytest.approx(R["stratified"]["z"])
    assert values(results, "answer", "", "trt", "2")["p"] == pytest.approx(R["stratified"][name], abs=5e-5)


def test_maxcombo_with_several_rows_for_a_subject():
    keys = {"data": {"id": "id"}, "outcome": {"entry": "start"}, "hypothesis": {"test": "maxcombo"}}
    row = values(analyse(trial("heart", "surgery", [0, 1], "stop", "event", **keys)), "answer", "", "surgery", "1")
    assert (row["z"], row["p"]) == pytest.approx((min(R["entry"]["z"]), R["entry"]["two_sided"]), abs=2e-5)


def test_a_weighted_test_is_robust_to_clusters():
    keys = {"cluster": "id", "hypothesis": {"test": {"fleming-harrington": [0, 1]}}}
    z = values(analyse(trial("retinopathy", "trt", [0, 1], "futime", **keys)), "answer", "", "trt", "1")["z"]
    assert z == pytest.approx(-np.sqrt(R["robust_late"]))


def test_row_order_and_the_unit_of_time_change_no_weighted_test():
    rows, keys = public_data("veteran"), veteran(hypothesis={"test": "maxcombo"})
    other = rows.sample(frac=1, random_state=1).assign(time=lambda rows: rows.time / 7)
    first, second = (values(analyse(keys, each), "answer", "", "trt", "2") for each in (rows, other))
    assert first == pytest.approx(second)


def test_declared_periods_are_fitted_whatever_the_checks_find():
    results = analyse(veteran(settings={"periods": [30, 120]}))
    rows = [values(results, "time_split", "final", "trt", "2", period) for period in ("early", "period_2", "late")]
    assert [row["coef"] for row in rows] == pytest.approx(R["periods"])
    assert [row["se"] for row in rows] == pytest.approx(R["periods_se"])


def test_pairs_unstratified_fits_and_subgroups():
    results = analyse(colon(("Obs", "Lev", "Lev+5FU"), subgroups=["sex"], settings={"stratify_subgroups": False}))
    for key, name in (
        (("pairwise", "", "rx", "Lev+5FU"), "pairwise"),
        (("cox", "unstratified", "rx", "Lev+5FU"), "unstratified"),
        (("subgroup", "", "rx", "Lev+5FU", "sex=1"), "men"),
    ):
        assert [values(results, *key)[each] for each in ("coef", "se")] == pytest.approx(R[name])
    assert values(results, "pairwise", "", "rx", "Lev+5FU")["z"] == pytest.approx(-np.sqrt(R["pairwise_chisq"]))
    assert values(results, "unstratified_test", "", "rx", "Lev+5FU")["z"] ** 2 == pytest.approx(R["unstratified_chisq"])
    men = values(results, "subgroup", "", "rx", "Obs", "sex=1")
    assert [men[name] for name in ("median", "median_lower", "median_upper")] == R["men_median"]


def test_the_median_of_a_few_subjects_is_withheld():
    rows = public_data("veteran").assign(rare=lambda rows: (rows.index < 3).astype(int))
    results = analyse(veteran(subgroups=["rare"]), rows)
    assert values(results, "subgroup", "", "trt", "1", "rare=1")["median"] is NotEstimable.FEW_SUBJECTS


@pytest.mark.parametrize(
    ("hypothesis", "expected"),
    [
        ({"sides": 1, "benefit": "lower"}, (1, -1)),
        ({"sides": 1, "benefit": "higher"}, (0, 0)),
        ({"benefit": "higher"}, (0, -1)),
        ({"alpha": 0.001}, (0, 0)),
        ({"test": "rmst", "sides": 1, "benefit": "lower"}, (1, -1)),
        ({"sides": 1, "benefit": "lower", "margin": 1.2}, (1, -1)),
        ({"sides": 1, "benefit": "lower", "margin": 1.2, "alpha": 0.0001}, (1, 0)),
        ({"sides": 1, "benefit": "higher", "margin": 0.5}, (1, 0)),
        ({"benefit": "higher", "margin": 0.95}, (0, 0)),
    ],
)
def test_the_verdict_follows_the_direction_and_level(hypothesis, expected):
    """The hazard ratio is 0.69 (0.54 to 0.87), and the two-sided log-rank p is 0.0015."""
    assert verdict(analyse(colon(hypothesis=hypothesis))) == expected


def test_a_margin_is_tested_by_walds_statistic():
    row = values(
        analyse(colon(hypothesis={"sides": 1, "benefit": "lower", "margin": 1.2})), "answer", "", "rx", "Lev+5FU"
    )
    z = (R["pairwise"][0] - np.log(1.2)) / R["pairwise"][1]
    assert (row["z"], row["p"], row["threshold"]) == pytest.approx((z, norm.cdf(z), 0.025))


def test_superiority_waits_until_every_arm_is_non_inferior():
    results = analyse(colon(("Obs", "Lev", "Lev+5FU"), hypothesis={"sides": 1, "benefit": "lower", "margin": 1.1}))
    assert (verdict(results), verdict(results, "Lev")) == ((1, 0), (0, 0))


@pytest.mark.parametrize(
    "keys", [{"model": "weibull", "hypothesis": {"test": "wald"}}, {"hypothesis": {"test": "rmst"}}]
)
@pytest.mark.parametrize("competing", [False, True])
def test_z_is_negative_where_the_treated_have_fewer_events(keys, competing):
    rows = public_data("colon").assign(status=lambda rows: rows.status.mask(competing & (rows.id % 9 == 0), 2))
    whole = merged(colon(**keys), {"strata": None, "outcome": {"competing": [2] if competing else None}})
    assert values(analyse(whole, rows), "answer", "", "rx", "Lev+5FU")["z"] < -2


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"hypothesis": {"margin": 1.3}}, "a margin needs a direction"),
        ({"hypothesis": {"margin": 0.8, "benefit": "lower"}}, "a margin lies above 1"),
        ({"hypothesis": {"margin": 1.3, "benefit": "lower", "test": "rmst"}}, "a margin is a hazard ratio"),
        ({"hypothesis": {"margin": 1.3, "benefit": "lower"}, "model": "weibull"}, "gives time ratios"),
        ({"hypothesis": {"sides": 1}}, "a one-sided test needs a direction"),
        ({"hypothesis": {"test": {"fleming-harrington": [1]}}}, "two powers"),
        ({"hypothesis": {"test": "wilcoxon"}}, "'logrank', 'wald', 'rmst' or 'maxcombo'"),
        ({"hypothesis": {"test": "maxcombo"}, "weights": "w"}, "does not combine with `weights`"),
        ({"hypothesis": {"test": "rmst"}, "outcome": {"recurrent": True, "entry": "e"}}, "recurrent events have none"),
        ({"settings": {"periods": [20, 10]}}, "must rise"),
    ],
)
def test_a_hypothesis_that_cannot_be_honoured_is_refused(keys, message):
    assert message in refusal(study, **keys)
