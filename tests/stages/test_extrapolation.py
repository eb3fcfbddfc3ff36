"""Extrapolated curves against flexsurv (tests/reference/trials.R), and their export."""

import numpy as np
import pandas as pd
import pytest
import yaml
from lxml import html

import survreport
from inputs import refusal, study
from support import analyse, public_data, r_answers, values
from survreport.results import NotEstimable
from survreport.stats.parametric.extrapolation import DISTRIBUTIONS, extrapolate

R = r_answers("trials")
STUDY = {
    "title": "Hormonal therapy",
    "type": "rct",
    "outcome": {"time": "years", "unit": "years", "status": "rfs", "event": [1], "censored": [0]},
    "variables": {"hormon": {"type": "categorical", "levels": [0, 1]}},
    "treatment": "hormon",
    "extrapolation": {"horizon": 30, "times": [10]},
}
ROWS = public_data("gbsg").assign(years=lambda rows: rows.rfstime / 365.25)
ROWS["start"] = np.where(ROWS.pid % 2 == 0, ROWS.years / 3, 0)


@pytest.fixture(scope="module", params=["extrapolation", "extrapolation_entry"])
def done(request, tmp_path_factory):
    folder, has_entry = tmp_path_factory.mktemp("run"), request.param.endswith("entry")
    keys = STUDY | {"outcome": STUDY["outcome"] | ({"entry": "start"} if has_entry else {})}
    (folder / "study.yaml").write_text(yaml.safe_dump(keys))
    run = survreport.run(
        folder / "study.yaml", ROWS, out=folder / "out", formats="none" if has_entry else "html", jobs=1
    )
    return run, R[request.param]


@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_fits_and_exported_parameters_are_flexsurvs(done, name):
    run, r = done[0], done[1][name]
    found = (
        run.results.query("analysis == 'extrapolation' and model == @name and level == '1'")
        .set_index("statistic")
        .value
    )
    assert found["loglik"] == pytest.approx(r["loglik"], abs=1e-5)
    assert (found["survival"], found["rmst"]) == pytest.approx((r["survival"], r["rmst"]), rel=1e-3)
    exported = pd.read_csv(run.folder / "extrapolation.csv").query("arm == 1 and model == @name")
    parameters, knots = exported[: len(r["names"])], exported[len(r["names"]) :]
    assert [each.removeprefix("log_") for each in parameters.parameter] == r["names"]
    covariance = np.array(r["covariance"])
    se = np.sqrt(covariance.diagonal())
    assert (parameters.estimate - r["estimates"]).to_numpy() / se == pytest.approx(0, abs=2e-3)
    own = parameters.filter(like="covariance").to_numpy()[:, : len(se)]
    assert (own - covariance) / np.outer(se, se) == pytest.approx(0, abs=0.01)
    assert knots.estimate.tolist() == pytest.approx(r["knots"])
    if report := run.paths.get("report.html"):
        assert len(html.parse(report).xpath("//*[@id='extrapolation']//figure")) == 2


def test_the_exponential_intervals_by_hand():
    """With d events in a time T the log rate is log(d / T), with a variance of 1 / d."""
    arm, results = ROWS.query("hormon == 1"), analyse(STUDY, ROWS)
    rates = arm.rfs.sum() / arm.years.sum() * np.exp(np.array([1, -1]) * 1.959964 / np.sqrt(arm.rfs.sum()))
    row = values(results, "extrapolation", "exponential", "hormon", "1", 10.0)
    assert [row["lower"], row["upper"]] == pytest.approx(np.exp(-10 * rates), rel=1e-5)
    row = values(results, "extrapolation", "exponential", "hormon", "1")
    assert [row["rmst_lower"], row["rmst_upper"]] == pytest.approx(-np.expm1(-30 * rates) / rates, rel=0.005)


def test_clusters_give_the_sandwich():
    eyes = public_data("retinopathy").query("type == 'adult'")
    fit = extrapolate("weibull", eyes.futime.to_numpy(), eyes.status.to_numpy() == 1, None, pd.factorize(eyes.id)[0])
    (of_mu, between), (_, of_log_sigma) = R["robust_weibull"]
    assert fit.published()[1] == pytest.approx(np.array([[of_log_sigma, -between], [-between, of_mu]]), rel=1e-4)


@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_neither_the_unit_of_time_nor_a_split_row_changes_a_fit(name):
    time, event, rows = ROWS.years.to_numpy(), ROWS.rfs.to_numpy() == 1, np.arange(len(ROWS))
    whole = extrapolate(name, time, event, None, rows)
    days, start = 365.25 * np.append(time / 2, time), 365.25 * np.append(0 * time, time / 2)
    split = extrapolate(name, days, np.append(event & False, event), start, np.append(rows, rows))
    assert vars(split.logit_mean(30 * 365.25)) == pytest.approx(vars(whole.logit_mean(30)), rel=1e-3)


def test_an_arm_with_few_events_keeps_the_models_that_it_can_bear():
    rows = ROWS.assign(rfs=ROWS.rfs * ((ROWS.hormon == 0) | (ROWS.rfs * ROWS.hormon).cumsum().le(2)))
    results = analyse(STUDY, rows)
    assert isinstance(values(results, "extrapolation", "exponential", "hormon", "1")["rmst"], float)
    assert values(results, "extrapolation", "spline1", "hormon", "1")["rmst"] is NotEstimable.TOO_FEW_EVENTS


def test_it_is_left_out_where_strata_allocated_unequally():
    keys = {"strata": ["meno"], "variables": STUDY["variables"] | {"meno": {"type": "categorical"}}}
    assert "extrapolation" in [each.stage for each in analyse(STUDY | keys, ROWS).left_out]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"outcome": {"competing": [2]}}, "nobody's survival"),
        ({"weights": "w"}, "take no weights"),
        ({"extrapolation": {"horizon": 5, "times": [6]}}, "past the `horizon`"),
    ],
)
def test_what_cannot_be_extrapolated_is_refused(keys, message):
    assert message in refusal(study, **{"extrapolation": {"horizon": 5}} | keys)
