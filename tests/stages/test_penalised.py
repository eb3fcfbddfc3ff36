"""The lasso, ridge and elastic net, against glmnet (tests/reference/penalised.R) and their conditions of optimality."""

import numpy as np
import pandas as pd
import pytest

from r_tables import assert_matches_r, assert_same_numbers, split_rows
from support import REFERENCE, analyse, prepare, public_data, values
from survreport import InputError
from survreport.stages.choice.penalised import penalised_model
from survreport.stats.cox.cross_validation import assign_folds, follow_path
from survreport.stats.cox.model import CoxPoint
from survreport.stats.cox.penalised import Penalty
from survreport.stats.cox.risk_sets import RiskSets

CONTINUOUS, FACTOR = {"type": "continuous"}, {"type": "categorical"}
NAMES = ["age", "bili", "albumin", "protime", "copper", "ast", "platelet", "alk.phos"]
VARIABLES = dict.fromkeys(NAMES, CONTINUOUS)
OUTCOME = {"time": "time", "unit": "months", "status": "status", "event": [2], "censored": [0, 1]}
LASSO = {"method": "lasso", "penalty": 0.06}
PBC = public_data("pbc").dropna(subset=NAMES).assign(time=lambda d: np.ceil(d.time / 30))
PBC = PBC.assign(entry=PBC.id % 4 * 0.2 * PBC.time, weight=1 + PBC.id % 3)


def study_of(**keys):
    return {"type": "association", "outcome": OUTCOME, "variables": VARIABLES, "candidates": NAMES} | keys


def fitted(frame=PBC, **keys):
    return analyse(study_of(selection=LASSO) | keys, frame, (penalised_model,))


def markers(seed, n, p, effect=0.0, **keys):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n, p)).round(2)).add_prefix("g")
    event, leaves = rng.exponential(np.exp(-effect * (frame.g0 - frame.g1))), rng.exponential(2, n)
    frame = frame.assign(time=np.minimum(event, leaves), status=2 * (event <= leaves))
    study = {"type": "prediction", "variables": {"g*": CONTINUOUS}, "candidates": ["g*"], "times": [1]}
    return study_of(**study | {"selection": {"method": "lasso"}} | keys), frame


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("lasso", {}),
        ("ridge", {"selection": {"method": "ridge", "penalty": 0.3}}),
        ("elastic-net", {"selection": {"method": "elastic-net", "penalty": 0.15, "mix": 0.4}}),
        ("forced", {"forced": ["ast"]}),
        ("strata", {"strata": ["sex"], "variables": VARIABLES | {"sex": FACTOR}}),
        ("entry", {"outcome": OUTCOME | {"entry": "entry"}}),
        ("weights", {"weights": "weight"}),
        (
            "competing",
            {
                "type": "prediction",
                "outcome": OUTCOME | {"censored": [0], "competing": [1]},
                "selection": LASSO | {"penalty": 0.02},
            },
        ),
    ],
)
def test_the_coefficients_are_glmnets(name, keys):
    assert_matches_r(fitted(**keys), "penalised", name, rel=1e-4)


def test_ridge_with_more_columns_than_rows():
    frame = PBC[:40].assign(**{f"wave{j}": np.sin(PBC.id[:40] * j) for j in range(1, 61)})
    keys = {"variables": {"wave*": CONTINUOUS}, "candidates": ["wave*"]}
    assert_matches_r(
        fitted(frame, selection={"method": "ridge", "penalty": 0.5}, **keys), "penalised", "wide", rel=1e-4
    )


def standardised(columns):
    return (columns - columns.mean(axis=1, keepdims=True)) / columns.std(axis=1, keepdims=True)


def path_of(x, penalty, choice):
    time, event = PBC.time.to_numpy(), PBC.status.to_numpy() == 2
    return follow_path(
        x, penalty, np.arange(len(time)), lambda rows: RiskSets(time[rows], event[rows]), np.ones(len(time)), choice
    )


def test_the_cross_validated_deviance():
    expected = pd.read_csv(REFERENCE / "penalised.csv").query("study == 'folds'")
    penalty = Penalty(np.arange(len(NAMES)), np.ones(len(NAMES)), 1.0)
    path = path_of(standardised(PBC[NAMES].to_numpy().T), penalty, PBC.id.to_numpy() % 10)
    assert path.penalties[:12] == pytest.approx(expected.query("statistic == 'penalty'").value.to_numpy())
    assert path.deviance[:12] == pytest.approx(expected.query("statistic == 'deviance'").value.to_numpy(), rel=2e-4)
    assert path.penalty == path.penalties[path.deviance.argmin()]


@pytest.mark.parametrize(("columns", "size", "mix"), [(60, 3, 1.0), (60, 3, 0.3), (400, 1, 1.0), (400, 2, 0.05)])
def test_groups_go_in_or_out_together_at_the_maximum(columns, size, mix):
    x = np.random.default_rng(1).normal(size=(columns, len(PBC)))
    x[: len(NAMES)] = PBC[NAMES].to_numpy().T
    # A column that repeats another leaves the information singular.
    x[-1] = x[1]
    x, strength, groups = standardised(x), 0.03 / mix**0.8, columns // size
    path = path_of(x, Penalty(np.arange(columns) // size, np.ones(groups), mix), strength)
    beta = path.coefficients.reshape(groups, size)
    score = CoxPoint(RiskSets(PBC.time.to_numpy(), PBC.status.to_numpy() == 2), x, path.coefficients).score / len(PBC)
    pull, bound = score.reshape(groups, size) - strength * (1 - mix) * beta, strength * mix * size**0.5
    is_in = beta.any(axis=1)
    assert path.converged and 0 < is_in.sum() < groups and beta[is_in].all()
    assert pull[is_in] == pytest.approx(bound * beta[is_in] / np.linalg.norm(beta[is_in], axis=1)[:, None], abs=1e-7)
    assert np.linalg.norm(pull[~is_in], axis=1).max() <= bound + 1e-7


def test_folds_keep_a_unit_whole_and_share_out_the_events():
    units, event = np.arange(300) // 3, np.arange(300) % 15 == 0
    folds = assign_folds(units, event, np.random.default_rng(1))
    assert (folds.reshape(-1, 3) == folds[::3, None]).all()
    assert np.bincount(folds[event]).tolist() == [2] * 10


def test_row_order_and_a_columns_scale_change_nothing():
    chosen = {"selection": {"method": "lasso"}}
    plain = fitted(**chosen)
    assert_same_numbers(plain, fitted(PBC[::-1], **chosen))
    rescaled = fitted(PBC.assign(age=PBC.age * 10), variables=VARIABLES | {"age": CONTINUOUS | {"per": 10}})
    assert_same_numbers(fitted(), rescaled)


def test_splitting_rows_changes_nothing():
    keys = {"outcome": OUTCOME | {"entry": "start"}, "data": {"path": "unused.csv", "id": "id"}}
    split = fitted(split_rows(PBC.assign(start=0), "time", "status", 0), **keys)
    assert_matches_r(split, "penalised", "lasso", rel=1e-4)


def test_the_lasso_finds_what_matters_among_many_and_describes_only_a_few():
    results = analyse(*markers(1, 200, 600, effect=0.8, validation={"bootstrap": 4}))
    assert {"g0", "g1"} <= set(results.models["final"].terms)
    assert values(results, "stability", term="g0")["share"] == 1
    assert sum("coef" in found for key, found in results.by_key.items() if key.analysis == "penalised") == 600
    assert len({key.term for key in results.by_key if key.analysis == "baseline"}) <= 9
    assert not any("p" in found for key, found in results.by_key.items() if key.analysis in ("penalised", "cox"))


def test_on_noise_a_lasso_that_fits_well_is_corrected_to_chance():
    keys = {"selection": {"method": "lasso", "penalty": 0.12}, "validation": {"bootstrap": 25}}
    results = analyse(*markers(2, 150, 1000, **keys))
    assert values(results, "performance", "apparent")["concordance"] > 0.7
    assert values(results, "performance", "corrected")["concordance"] == pytest.approx(0.5, abs=0.05)
    assert "no_discrimination" in results.answer.failed_checks


def test_a_penalised_association_claims_nothing():
    results = analyse(study_of(selection=LASSO | {"bootstrap": 3}), PBC)
    assert results.answer.status == "answered"
    assert not (results.answer.leads or results.answer.associated)
    assert values(results, "stability", term="bili")["share"] == 1


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"selection": {"method": "backward"}}, r"100 parameters for \d+ events.*method: lasso"),
        ({"selection": {"method": "lasso", "alpha": 0.5}}, "glmnet's alpha is `mix`"),
        ({"selection": {"method": "lasso", "mix": 0.5}}, "this is for `elastic-net`"),
        ({"selection": {"penalty": 0.5}}, "this is for `lasso`"),
        ({"model": "weibull"}, "Cox's partial likelihood"),
        ({"shrink": True}, "shrinks the model already"),
    ],
)
def test_refusals(keys, message):
    with pytest.raises(InputError, match=message):
        prepare(*markers(1, 80, 100, **keys))
