"""The tables and the curve of a cohort paper, against tests/reference/main_table.R and known shapes."""

import numpy as np
import pandas as pd
import pytest

from r_tables import assert_matches_r, assert_same_numbers, split_rows
from support import analyse, prepare, public_data, values
from survreport import InputError
from survreport.stages.choice.exposure import choose_confounders
from survreport.stages.choice.main_table import main_table
from survreport.stages.choice.subgroups import subgroups
from survreport.stages.final_model.dose_response import dose_response
from survreport.stages.further.propensity import propensity_scores

PEOPLE = public_data("flchain")[::5].assign(flc=lambda d: d.kappa + d["lambda"])
NUMBER = {"type": "continuous"}
OUTCOME = {"time": "days", "unit": "days", "status": "status", "censored": ["alive"]}
STUDY = {
    "type": "exposure-effect",
    "outcome": OUTCOME | {"event": ["circulatory", "injury", "other"]},
    "variables": {"age": NUMBER, "sex": {"type": "categorical", "levels": ["F", "M"]}, "creatinine": NUMBER},
    "exposure": "flc",
    "confounders": ["age", "sex", "creatinine"],
    "modifiers": [],
    "selection": {"method": "full"},
    "models": {"Model 1": ["age", "sex"], "Model 2": ["age", "sex", "creatinine"]},
    "subgroups": ["sex"],
    "times": [3000],
}
STAGES = (choose_confounders, main_table, dose_response, subgroups)


def with_exposure(**form):
    return STUDY | {"variables": STUDY["variables"] | {"flc": NUMBER | form}}


@pytest.mark.parametrize(
    ("name", "form"), [("quantiles", {"quantiles": 3}), ("cut", {"cut": [2.005, 4.005], "reference": 3})]
)
def test_against_r(name, form):
    assert_matches_r(analyse(with_exposure(**form), PEOPLE, STAGES), "main_table", name)


def test_overlap_weights_give_rs_curves():
    study = with_exposure() | {"exposure": "sex", "confounders": ["age", "flc"], "propensity": ["overlap"]}
    del study["models"], study["subgroups"]
    assert_matches_r(analyse(study, PEOPLE, (choose_confounders, propensity_scores)), "main_table", "overlap")


def test_ranks_are_the_scores_of_ordered_levels_whatever_the_reference():
    rows = PEOPLE.assign(flc=np.digitize(PEOPLE.flc, [2, 4]))
    as_levels = with_exposure(type="ordinal", levels=[0, 1, 2], reference=1)
    ordered, straight = (analyse(study, rows, STAGES) for study in (as_levels, with_exposure()))
    by_rank = values(ordered, "trend", "model:Model 1", "flc", "score")
    assert by_rank["coef"] == pytest.approx(values(straight, "cox", "model:Model 1", "flc")["coef"])


def test_the_order_of_rows_and_splitting_them_change_nothing():
    study = with_exposure(cut=[2, 4]) | {"data": {"path": "unused.csv", "id": "id"}}
    study["outcome"] = study["outcome"] | {"entry": "start"}
    whole = PEOPLE[PEOPLE.days > 0].assign(start=0.0)
    one, other = (analyse(study, rows, STAGES) for rows in (whole, split_rows(whole, "days", "status", "alive")[::-1]))
    assert_same_numbers(one, other, only={"summary", "trend", "exposure_test"})


def test_a_weighted_rate_has_a_robust_interval():
    """By hand: the log rate's variance is Σ (w d / Σ w d − w t / Σ w t)²."""
    rows = PEOPLE.dropna().assign(w=lambda d: 1 + d.id % 4)
    found = values(analyse(with_exposure(quantiles=3) | {"weights": "w"}, rows, STAGES[:2]), "summary", "models")
    events, times = rows.w * (rows.status != "alive"), rows.w * rows.days
    se = np.sqrt(np.sum((events / events.sum() - times / times.sum()) ** 2))
    assert found["rate_upper"] == pytest.approx(events.sum() / times.sum() * np.exp(1.959964 * se))


@pytest.mark.parametrize("model", ["cox", "weibull"])
def test_a_u_shape_is_raised_at_both_ends_and_leads_page_one(model):
    random = np.random.default_rng(1)
    x = random.uniform(0, 10, 1500)
    rows = pd.DataFrame({"x": x, "days": random.exponential(np.exp(-0.06 * (x - 5) ** 2)), "status": "died"})
    study = {"type": "exposure-effect", "exposure": "x", "outcome": OUTCOME | {"event": ["died"]}, "model": model}
    results = analyse(study | {"variables": {"x": NUMBER | {"spline": 4, "reference": 5}}}, rows)
    low, high = (values(results, "dose_range", "overall", "x", number) for number in "12")
    assert (low.keys(), high.keys()) == ({"to", "claim"}, {"from", "claim"})
    assert low["claim"] == high["claim"] == 1
    assert 2 < low["to"] < 5 < high["from"] < 8
    assert results.answer.figure == "dose_response"
    *_, curve = results.figures["dose_response"].panels[0].series
    assert curve.y[curve.x.index(5)] == curve.upper[curve.x.index(5)] == 1


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"models": {"A": ["agee"]}}, "not declared"),
        ({"models": {"A": ["flc"]}}, "also under `exposure`"),
        ({"subgroups": ["age"]}, "takes a factor"),
        ({"imputation": {"auxiliary": ["weight"]}}, "not declared"),
    ],
)
def test_a_model_that_cannot_be_fitted_is_refused(keys, words):
    with pytest.raises(InputError, match=words):
        prepare(with_exposure() | keys, PEOPLE)
