"""An independent check of each run: its final model is fitted again in lifelines, on another core."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.modelling.estimates import Statistics
from survreport.modelling.modeller import Model
from survreport.results import Decision, Key, Output, numbers
from survreport.stages.context import Analysis
from survreport.stages.recording.verdicts import judged
from survreport.stages.resampling import generator
from survreport.stages.stage import WEIGHTED, stage
from survreport.stats.parametric.accelerated import without_zeros
from survreport.study.families import Family

# Beyond these, lifelines would take longer than the rest of the run.
MOST_ROWS, MOST_STRATA = 10_000, 200
# In standard errors of the coefficient.
MOST_DIFFERENCE = 0.01
START_AT = 0.8
KEY = Key("second_fit", "final")


@dataclass(frozen=True, eq=False)
class _Problem:
    """Our answer, and the plain arrays from which lifelines finds its own. Columns are standardised."""

    family: Family
    time: Floats
    event: Flags
    entry: Floats | None
    strata: Ints | None
    weights: Floats | None
    x: Floats
    coef: Floats
    se: Floats
    loglik: float
    subsampled: bool


@stage(honours=WEIGHTED)
def start_second_fit(analysis: Analysis) -> Iterator[Output]:
    """Send the final model to be refitted in lifelines."""
    model = analysis.final.first
    subsampled = len(model.cohort) > MOST_ROWS
    if subsampled and model.usable:
        keep = np.zeros(len(model.cohort), dtype=bool)
        keep[generator(analysis.study.settings.seed, "second fit").choice(len(keep), MOST_ROWS, replace=False)] = True
        model = model.modeller.subset(keep).model(model.terms)
    if reason := _obstacle(model):
        yield from _skipped(reason)
        return
    fit, cohort, free = model.fit, model.cohort, model.fit.free
    problem = _Problem(
        model.modeller.family,
        cohort.time,
        cohort.event,
        cohort.entry,
        model.modeller.stratum,
        cohort.weights,
        fit.columns.x[free],
        (fit.coef * fit.columns.scale)[free],
        (np.sqrt(np.abs(fit.covariance.diagonal())) * fit.columns.scale)[free],
        fit.loglik,
        subsampled,
    )
    analysis.pending.append(analysis.executor.submit(_compare, problem))


@stage(honours=WEIGHTED)
def finish_second_fit(analysis: Analysis) -> Iterator[Output]:
    """Compare the final model with lifelines' fit."""
    while analysis.pending:
        yield from analysis.pending.pop().result()


def _obstacle(model: Model) -> str | None:
    modeller = model.modeller
    if not (model.usable and model.fit.free.any()):
        return "no_estimates"
    if not model.fit.maximum.regular:
        return "infinite_estimate"
    if not modeller.family.second_fit:
        return "no_such_model"
    if not modeller.family.parametric and modeller.ties == "breslow" and modeller.sets.slot_events.max() > 1:
        return "breslow_ties"
    return "many_strata" if len(modeller.sets.openings) > MOST_STRATA else None


def _skipped(reason: str) -> list[Output]:
    return [numbers(KEY, {"skipped": True}), Decision("second_fit", "", reason, KEY)]


def _compare(problem: _Problem) -> list[Output]:
    from lifelines.exceptions import ConvergenceError

    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            coef, loglik = _fit_in_lifelines(problem)
    except ConvergenceError:
        return _skipped("lifelines_failed")
    difference = np.max(np.abs(coef - problem.coef) / np.maximum(problem.se, 1e-300))
    values: Statistics = {
        "skipped": False,
        "n": len(problem.time),
        "subsampled": problem.subsampled,
        "largest_difference": difference,
        "loglik_difference": abs(loglik - problem.loglik),
        "threshold": MOST_DIFFERENCE,
        "failed": not difference <= MOST_DIFFERENCE,
    }
    return list(judged("second_fit", KEY, values))


def _fit_in_lifelines(problem: _Problem) -> tuple[Floats, float]:
    import lifelines
    import pandas as pd

    names = [f"x{i}" for i in range(len(problem.x))]
    frame = pd.DataFrame(problem.x.T, columns=names).assign(time=problem.time, event=problem.event)
    given: dict[str, object] = {}
    if problem.entry is not None:
        frame["entry"], given["entry_col"] = problem.entry, "entry"
    if problem.strata is not None:
        frame["stratum"], given["strata"] = problem.strata, ["stratum"]
    if problem.weights is not None:
        frame["weight"], given["weights_col"] = problem.weights, "weight"
    assert problem.family.second_fit
    name, location = problem.family.second_fit
    fitter = getattr(lifelines, name)()
    if not problem.family.parametric:
        # From zero, lifelines can overshoot and return a diverged fit. The likelihood has only one peak, so it
        # starts well short of ours and must find that peak for itself. It measures columns in standard deviations.
        start = START_AT * problem.coef * problem.x.std(axis=1)
        options = {"step_size": 1.0, "precision": 1e-7, "r_precision": 1e-11}
        fitter.fit(frame, "time", "event", initial_point=start, fit_options=options, **given)
        return fitter.params_[names].to_numpy(), fitter.log_likelihood_
    frame["time"] = without_zeros(problem.time)
    fitter.fit(frame, "time", "event", fit_options={"ftol": 1e-14, "maxiter": 1000}, **given)
    return fitter.params_[location][names].to_numpy(), fitter.log_likelihood_
