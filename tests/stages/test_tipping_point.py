"""The tipping point, on simulated trials in which the fate of those who withdrew is known."""

import numpy as np
import pandas as pd
import pytest
from lxml import html

import survreport
from inputs import cohort, merged, refusal, study, study_text

KEYS = {
    "outcome": {"censored": [0, 9], "labels": {9: "Withdrew"}},
    "variables": {"site": {"type": "categorical"}},
    "strata": ["site"],
    "tipping_point": {"reasons": ["Withdrew"], "imputations": 10},
}
TRUE_FACTOR = 3


def trial(subjects, ratio, competing=False):
    """The rows as they were seen; and as they would have been, had the treated who withdrew been followed on."""
    random = np.random.default_rng(1)
    arm, site = np.arange(subjects) % 2, random.integers(2, size=subjects)
    rate = ratio**arm * 2.0**site
    event, leaves = random.exponential(1 / rate), random.exponential(3, subjects)
    other = random.exponential(2, subjects) if competing else np.inf
    ends = np.array(np.broadcast_arrays(1.5, event, other, leaves))
    rows = pd.DataFrame({"id": range(subjects), "arm": np.array(["A", "B"])[arm], "site": site, "age": 60 + arm * site})
    seen = rows.assign(time=ends.min(axis=0), status=np.array([0, 1, 2, 9])[ends.argmin(axis=0)])
    followed = (seen.status == 9) & (arm == 1)
    ends[1, followed] = (leaves + random.exponential(1 / (TRUE_FACTOR * rate)))[followed]
    ends[3, followed] = np.inf
    return seen, rows.assign(time=ends.min(axis=0), status=np.array([0, 1, 2, 9])[ends.argmin(axis=0)])


def run(folder, rows, formats="none", **changes):
    (folder / "study.yaml").write_text(study_text(**merged(KEYS, changes)))
    done = survreport.run(folder / "study.yaml", rows, out=folder / "out", formats=formats, jobs=1)
    found = done.results.query("analysis == 'tipping_point'")
    return done, found.pivot(index="at", columns="statistic", values="value")


@pytest.mark.slow
@pytest.mark.parametrize("competing", [False, True])
def test_the_true_factor_recovers_the_complete_data_and_one_changes_nothing(tmp_path, competing):
    seen, complete = trial(4000, 0.7, competing)
    keys = {"outcome": {"competing": [2] if competing else None}}
    done, found = run(tmp_path, seen, **keys)
    truth = run(tmp_path, complete, **keys)[0].estimates.estimate[0]
    assert truth > 1.12 * done.estimates.estimate[0]
    assert found.hr["3"] == pytest.approx(truth, rel=0.02)
    assert found.hr["1"] == pytest.approx(done.estimates.estimate[0], rel=0.015)


@pytest.mark.parametrize(
    ("ratio", "keys"),
    [
        (0.7, {}),
        (0.9, {"hypothesis": {"sides": 1, "benefit": "lower", "margin": 1.25}}),
        (1.4, {"hypothesis": {"sides": 1, "benefit": "higher"}}),
        (0.65, {"monitoring": {"events": 1200}}),
    ],
)
def test_the_verdict_turns_between_the_factors_at_which_it_holds_and_fails(tmp_path, ratio, keys):
    done, found = run(tmp_path, trial(1000, ratio)[0], **keys)
    grid, level = found.drop(""), done.results.query("analysis == 'answer' and statistic == 'threshold'").value.item()
    holding = grid.factor[grid.holds == 1]
    assert holding.max() < found.factor[""] < grid.factor[grid.holds == 0].min()
    assert grid.p[holding.idxmax()] < level < grid.p[grid.factor[grid.holds == 0].idxmin()]


def test_page_one_gives_the_factor_and_a_trial_that_failed_has_none(tmp_path):
    done, _ = run(tmp_path, trial(1000, 0.7)[0], "html", tipping_point={"reasons": [9]})
    assert "The verdict turns" in html.parse(done.folder / "report.html").xpath("string(//*[@id='answer'])")
    done, _ = run(tmp_path, trial(200, 1)[0])
    assert "no verdict to turn" in done.results.query("statistic == 'factor' and at == ''").note.item()


def test_a_reason_that_nobody_has_is_refused_unless_the_study_labels_it(tmp_path):
    assert "for which nobody was censored" in refusal(cohort, tmp_path, tipping_point={"reasons": ["Withdrawn"]})
    assert cohort(tmp_path, outcome=KEYS["outcome"], tipping_point=KEYS["tipping_point"])


@pytest.mark.parametrize(
    ("keys", "message"),
    [({"cluster": "site"}, "as if it were independent"), ({"hypothesis": {"test": "rmst"}}, "log-rank or Wald")],
)
def test_a_design_that_it_cannot_allow_for_is_refused(keys, message):
    assert message in refusal(study, **KEYS | keys)
