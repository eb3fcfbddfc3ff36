import numpy as np
import pytest

from support import r_answers
from survreport.stats.absolute_risk.predicted import CoxBaseline
from survreport.stats.cox.model import Cox, score_test
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.cox.time_varying import TimeScore
from survreport.stats.fitting.columns import standardise
from survreport.stats.fitting.fit import fit_model
from survreport.stats.fitting.residuals import deviance
from survreport.stats.validation.concordance import harrell

ANSWERS = r_answers("kernel")
DATA = {name: np.array(values) for name, values in ANSWERS["data"].items()}
OPTIONS = {"strata": "stratum", "weights": "weight", "entry": "entry", "cluster": "cluster"}


def name_of(case):
    return "-".join([case["ties"], *(option for option in OPTIONS if case[option])])


@pytest.mark.parametrize("case", ANSWERS["cases"], ids=name_of)
def test_every_combination(case):
    strata, weights, entry, cluster = (DATA[column] if case[option] else None for option, column in OPTIONS.items())
    sets = RiskSets(DATA["time"].astype(float), DATA["event"] == 1, entry, strata, weights, case["ties"])
    columns = standardise(np.array([DATA["a"], DATA["b"]]))
    fit = fit_model(Cox(sets), columns, cluster)
    likelihood, scale, score_residuals = fit.point.likelihood, columns.scale[:, None], fit.point.score_residuals()
    time_score = TimeScore(fit.point, np.maximum(sets.slot_time, 0))
    row = (np.array([[0.7], [1]]) - columns.centre[:, None]) / scale
    curve = CoxBaseline(fit).mean_survival(row, np.array([case["strata"]]), np.array([2.0, 5, 9]))
    found = {
        "coef": fit.coef,
        "variance": fit.covariance,
        "loglik": fit.loglik,
        "score": score_test(sets, columns.x, cluster).chisq,
        "wald": fit.wald(np.arange(2)).chisq,
        "martingale": (likelihood.martingale / (1 if weights is None else weights))[:6],
        "score_residuals": (score_residuals * scale)[:, :6],
        "dfbeta": fit.dfbeta(score_residuals)[:, :6],
        "schoenfeld_squares": np.sum((likelihood.schoenfeld(columns.x) * scale) ** 2, axis=1),
        "ph": [time_score.test(np.array(varying)).chisq for varying in ([0], [1], [0, 1])],
        "survival": curve.value,
        "survival_se": curve.se(fit.variance),
    }
    if weights is None:
        concordance = harrell(sets, fit.predictor, cluster)
        found |= {"concordance": concordance.value, "concordance_se": concordance.se}
        found["deviance"] = deviance(sets.event_weight, likelihood.expected)[:6]
    for name, value in found.items():
        np.testing.assert_allclose(value, case[name], rtol=1e-6, atol=1e-9, err_msg=name)
