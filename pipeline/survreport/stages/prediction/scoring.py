"""Predictions for new subjects from a saved model alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.data.cohort import match_strata
from survreport.modelling.coding import Coding, Values, model_matrix
from survreport.results.saved_model import CauseModel, SavedModel
from survreport.stages.prediction.equation import Forecast
from survreport.stats.absolute_risk.cause_specific import cumulative_incidence
from survreport.stats.absolute_risk.predicted import relative_risk
from survreport.study.terms import Terms, spelt

Limit = Literal["missing", "no_events", "new_stratum", "negative", "far_out_of_range", "out_of_range", "past_follow_up"]


@dataclass(frozen=True, eq=False)
class Caveat:
    """Why these rows have no prediction, or a doubtful one. `about` is a variable's name, or a time's position."""

    limit: Limit
    about: str | int
    rows: Flags


@dataclass(frozen=True, eq=False)
class Predictions:
    """`risk` is laid out as (times, rows), and is NaN where there is no prediction."""

    risk: Floats
    caveats: list[Caveat]


def score_of(saved: SavedModel, terms: Terms, values: Values, cause: CauseModel | None = None) -> Floats | float:
    """What these terms add to the score, or to one cause's. One term at a time, so the whole matrix is never held."""
    codings = {name: Coding(p.variable, p.reference, p.knots, p.centre) for name, p in saved.predictors.items()}
    weights = np.array(cause.coefficients if cause else [coefficient.value for coefficient in saved.coefficients])
    total: Floats | float = 0.0
    for term in terms:
        columns = [i for i, coefficient in enumerate(saved.coefficients) if coefficient.term == spelt(term)]
        total = total + weights[columns] @ model_matrix(codings, (term,), values)
    return total


def predictions(saved: SavedModel, values: Values, rows: int) -> Predictions:
    caveats = list(_caveats_of_values(saved, values))
    strata = _strata(saved, values, rows)
    unscored = np.zeros(rows, bool)
    for caveat in caveats:
        if caveat.limit != "out_of_range":
            unscored |= caveat.rows
    caveats.append(Caveat("new_stratum", "", (strata < 0) & ~unscored))
    unscored |= strata < 0
    baseline = np.array([baseline.values for baseline in saved.baselines], dtype=float)
    if saved.link == "causes":
        risk = np.where(np.isnan(baseline[strata].T), np.nan, _incidence(saved, values, strata, unscored))
    else:
        score = np.where(unscored, np.nan, saved.intercept + score_of(saved, saved.model_terms, values))
        forecast = Forecast(saved.link, baseline, score, strata)
        risk = np.array([forecast.risk(i) for i in range(len(saved.times))])
    caveats += [Caveat("past_follow_up", i, np.isnan(baseline[strata, i]) & ~unscored) for i in range(len(saved.times))]
    return Predictions(risk, [caveat for caveat in caveats if caveat.rows.any()])


def _incidence(saved: SavedModel, values: Values, strata: Ints, unscored: Flags) -> Floats:
    scores = [
        np.where(unscored, np.nan, cause.intercept + score_of(saved, saved.model_terms, values, cause))
        for cause in saved.causes
    ]
    jumps = np.array([[cause.jumps for cause in saved.causes], [cause.squares for cause in saved.causes]])
    return cumulative_incidence(jumps, relative_risk(np.array(scores)), strata, np.array(saved.intervals) - 1)


def _caveats_of_values(saved: SavedModel, values: Values) -> Iterator[Caveat]:
    for name, predictor in saved.predictors.items():
        yield Caveat("missing", name, np.isnan(values[name]))
        if predictor.range and predictor.accepted:
            value, (low, high), (lowest, highest) = values[name], predictor.range, predictor.accepted
            negative, far = (value < 0) & (low >= 0), (value < lowest) | (value > highest)
            yield Caveat("negative", name, negative)
            yield Caveat("far_out_of_range", name, far & ~negative)
            yield Caveat("out_of_range", name, ((value < low) | (value > high)) & ~far)
        if predictor.levels_without_events:
            positions = [list(predictor.variable.levels).index(code) for code in predictor.levels_without_events]
            yield Caveat("no_events", name, np.isin(values[name], positions))


def _strata(saved: SavedModel, values: Values, rows: int) -> Ints:
    """Each row's position among the baselines, which are saved in the order of their strata; or -1."""
    if not saved.strata:
        return np.zeros(rows, np.intp)
    factors, seen = [saved.predictors[name].variable for name in saved.strata], {}
    for i, factor in enumerate(factors):
        positions = {code: position for position, code in enumerate(factor.levels)}
        seen[factor.name] = np.array([positions[baseline.levels[i]] for baseline in saved.baselines], float)
    return match_strata(factors, seen, {name: np.nan_to_num(values[name]) for name in saved.strata})
