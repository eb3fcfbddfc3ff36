"""The cross-validated lasso beside glmnet, and the intervals of the AUC and Brier score beside riskRegression."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from measuring import HERE, Row, Setup, against, call, median_of, process, run_study

from survreport.stats.validation import influence
from survreport.stats.validation.concordance import rank_scores
from survreport.stats.validation.performance import Outcomes

PEER = HERE / "prediction.R"
REPORT_TIME = 3.0
PATHWAYS, USEFUL = 40, 8


def followed(random: np.random.Generator, score: np.ndarray) -> pd.DataFrame:
    death, dropout = random.exponential(6 / np.exp(score)), random.uniform(2, 12, len(score))
    return pd.DataFrame({"time": np.minimum(death, dropout).round(5) + 1e-5, "status": (death < dropout) * 1})


def write_markers(folder: Path, subjects: int, markers: int) -> Path:
    """Each marker belongs to a pathway whose members rise together. The first few raise or lower the hazard."""
    random = np.random.default_rng(1)
    activity = random.normal(size=(subjects, PATHWAYS))[:, random.integers(PATHWAYS, size=markers)]
    levels = (0.6 * activity + random.normal(size=(subjects, markers))).round(2)
    outcome = followed(random, levels[:, :USEFUL] @ np.resize([0.45, -0.35], USEFUL))
    outcome.join(pd.DataFrame(levels).add_prefix("marker_")).to_csv(folder / "markers.csv", index=False)
    study = {
        "title": "Simulated markers",
        "type": "prediction",
        "data": {"path": "markers.csv"},
        "outcome": {"time": "time", "unit": "years", "status": "status", "event": [1], "censored": [0]},
        "variables": {"marker_*": {"type": "continuous"}},
        "candidates": ["marker_*"],
        "selection": {"method": "lasso"},
        "validation": {"bootstrap": 0},
        "times": [REPORT_TIME],
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    return folder / "study.yaml"


def lasso(setup: Setup) -> Iterator[Row]:
    study = write_markers(setup.fresh_folder(), 500, 20_000)
    data = study.with_name("markers.csv")
    ours = run_study(setup, study, "none")
    peer = median_of(setup.repeats, lambda: process(setup.rscript, PEER, "lasso", data))
    # The two draw other folds, so the coefficients are compared at our penalty.
    results = pd.read_csv(Path(ours.output) / "results.csv", low_memory=False)
    penalty = results.query("statistic == 'penalty'").value.item()
    expected = process(setup.rscript, PEER, "at", data, str(penalty)).output
    agrees = np.allclose(results.query("statistic == 'coef'").value, np.array(expected.split(), float), atol=1e-4)
    yield against("Cross-validated lasso, 500 × 20,000, no report", ours, "cv.glmnet", peer.seconds, 2, agrees)


def intervals(setup: Setup) -> Iterator[Row]:
    random = np.random.default_rng(1)
    score = random.normal(0, 0.8, 100_000)
    cohort = followed(random, score).assign(risk=-np.expm1(-REPORT_TIME / 6 * np.exp(score)))
    data = setup.fresh_folder() / "risks.csv"

    def by_peer(subjects: pd.DataFrame) -> list[float]:
        subjects.to_csv(data, index=False)
        return [float(each) for each in process(setup.rscript, PEER, "score", data).output.split()]

    def errors(subjects: pd.DataFrame) -> list[float]:
        order = np.argsort(subjects.time.to_numpy())
        time, status, risk = (subjects[name].to_numpy()[order] for name in subjects)
        horizon = Outcomes(time, status).at(REPORT_TIME)
        return [
            each.estimate.se for each in (influence.auc(horizon, rank_scores(risk)), influence.brier(horizon, risk))
        ]

    ours = median_of(setup.repeats, lambda: call(lambda: errors(cohort))[0])
    seconds = by_peer(cohort)[0]
    # At 100,000 rows Score (2026.3.11) gives the AUC a sixth of the bootstrap's standard error, so fewer are compared.
    agrees = np.allclose(errors(cohort.head(40_000)), by_peer(cohort.head(40_000))[1:], rtol=1e-3)
    yield against("AUC and Brier score with intervals, 100,000 rows, in process", ours, "Score", seconds, 10, agrees)


def rows(setup: Setup) -> Iterator[Row]:
    yield from lasso(setup)
    yield from intervals(setup)
