"""Each further model beside its fastest R peer, in process and from loaded data; then its whole study, tenfold."""

import json
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from cohorts import COVARIATES, as_a_survey, in_pieces, simulate, with_gaps, with_illness, write_study
from measuring import HERE, Measured, Row, Setup, against, call, median_of, process
from studies import tenfold

from survreport.data.inputs import gather
from survreport.data.loading import load
from survreport.modelling.modeller import Model
from survreport.results import Key, ModelTerms, Transition
from survreport.runner.executors import Inline, one_blas_thread
from survreport.stages.context import Analysis
from survreport.stages.further.frailty import shared_frailty
from survreport.stages.further.multistate import multistate
from survreport.stages.further.parametric import parametric_models
from survreport.stages.further.propensity import propensity_scores
from survreport.stages.stage import Stage
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.curves.gray import gray_test
from survreport.stats.curves.incidence import Incidence
from survreport.stats.curves.steps import Steps
from survreport.study.families import FINE_GRAY
from survreport.study.loading import load_study

COMPETING = {"censored": [0], "competing": [2]}
ON_TREATED = {"type": "rct", "treatment": "treated"}
ILLNESS = {
    "initial": "Well",
    "states": {2: "Ill", 1: "Dead"},
    "transitions": [["Well", "Ill"], ["Well", "Dead"], ["Ill", "Dead"]],
}
PROPENSITY = {"type": "exposure-effect", "exposure": "treated", "confounders": COVARIATES[1:], "modifiers": []}


def standard_error(model: Model | None) -> float:
    assert model
    return math.sqrt(model.fit.covariance[0, 0])


def incidence_and_gray(analysis: Analysis) -> float:
    """What cuminc gives: for each cause, each group's curve with its variance, and the test."""
    cohort = analysis.cohort
    group, sets = cohort.values["treated"].astype(int), RiskSets(cohort.time, cohort.cause > 0)
    for rows in (cohort.take(group == 0), cohort.take(group == 1)):
        own = Steps.of(rows.time, rows.cause > 0)
        for cause in (1, 2):
            Incidence(own, rows.cause == cause, rows.cause > 0).curve(rows.time[-1], rows.subject)
    gray_test(sets, (3 - cohort.cause) % 3, group, 2)
    return gray_test(sets, cohort.cause, group, 2).chisq


def recorded(stage: Stage, key: Key, statistic: str) -> Callable[[Analysis], float]:
    def work(analysis: Analysis) -> float:
        analysis.record(stage(analysis))
        return float(analysis.numbers[key][statistic])

    return work


@dataclass(frozen=True)
class Job:
    """`work` returns the one number that is compared with R's, to within `tolerance`."""

    title: str
    work: Callable[[Analysis], float] = lambda analysis: standard_error(analysis.final)
    study: dict = field(default_factory=dict)
    data: Callable[[int], pd.DataFrame] = simulate
    tolerance: float = 1e-4
    target: float = 2

    def write(self, setup: Setup, rows: int) -> Path:
        return write_study(setup.fresh_folder(), self.data(rows), **self.study)


JOBS = {
    "incidence": Job(
        "Aalen-Johansen and Gray's test",
        incidence_and_gray,
        {"outcome": COMPETING, **ON_TREATED},
    ),
    "fine_gray": Job(
        "Fine-Gray",
        lambda analysis: standard_error(analysis.final.modeller.variant(family=FINE_GRAY).model(analysis.final.terms)),
        {"outcome": COMPETING},
        tolerance=0.01,
    ),
    "entry": Job("Delayed entry", study={"outcome": {"entry": "entry"}}),
    "pieces": Job(
        "Time-dependent rows",
        study={"outcome": {"entry": "entry"}},
        data=lambda rows: in_pieces(simulate(rows // 5), 5),
    ),
    "cluster": Job("Clustered variance", study={"cluster": "centre"}),
    "frailty": Job(
        "Gamma frailty, a group for every 10 rows",
        recorded(shared_frailty, Key("frailty", "gamma"), "theta"),
        {"frailty": "centre"},
        tolerance=0.01,
    ),
    "multistate": Job(
        "Multi-state",
        recorded(multistate, Key("transition_model", Transition(1), "x1"), "se"),
        {"outcome": {"entry": "entry", "censored": [0]}, "multistate": ILLNESS},
        lambda rows: with_illness(simulate(rows)),
    ),
    "propensity": Job(
        "Three propensity methods",
        recorded(propensity_scores, Key("propensity", "weighting", "treated", "1"), "se"),
        PROPENSITY | {"propensity": ["stratification", "weighting", "matching"]},
    ),
    "survey": Job(
        "Survey-weighted Cox model",
        study={"weights": "weight", "survey": {"strata": "region", "cluster": "district"}},
        data=lambda rows: as_a_survey(simulate(rows)),
        target=10,
    ),
    "imputation": Job(
        "20 imputations of two variables, pooled",
        lambda analysis: float(analysis.final.fit.coef[0]),
        {"imputation": {}},
        lambda rows: with_gaps(simulate(rows)),
        tolerance=0.02,
        target=10,
    ),
    "weibull": Job("Weibull", study={"model": "weibull"}),
    "gamma": Job(
        "Generalised gamma",
        recorded(parametric_models, Key("parametric", "generalised_gamma"), "shape"),
        {"settings": {"generalised_gamma": True}},
        tolerance=0.01,
    ),
}


def beside_r(setup: Setup) -> Iterator[Row]:
    for name, job in JOBS.items():
        path = job.write(setup, 100_000)
        ours = median_of(setup.repeats, lambda job=job, path=path: _time(job, path))
        peers = json.loads(process(setup.rscript, HERE / "further_models.R", name, path.with_name("data.csv")).output)
        peer, (seconds, answer) = min(peers.items(), key=lambda item: item[1][0])
        agrees = math.isclose(float(ours.output), answer, rel_tol=job.tolerance)
        yield against(f"{job.title}, 100,000 rows", ours, peer, seconds, job.target, agrees)


def _time(job: Job, path: Path) -> Measured:
    study = load_study(path)
    analysis = Analysis(study, load(study, gather(study, path.parent)).cohort, Inline())
    analysis.record([ModelTerms("final", tuple(COVARIATES), (), tuple(COVARIATES))])
    with one_blas_thread():
        measured, answer = call(lambda: job.work(analysis))
    return Measured(measured.seconds, str(answer))


def at_a_million(setup: Setup) -> Iterator[Row]:
    for job in JOBS.values():
        yield tenfold(setup, job.title, job.write(setup, 100_000), job.write(setup, 1_000_000))
