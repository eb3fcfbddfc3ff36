"""Predictions for new subjects from a saved model alone."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.data.cohort import match_strata
from survreport.modelling.coding import Coding, Values, model_matrix
from survreport.results.saved_model import CauseModel, SavedModel
from survreport.stages.prediction.equation import AnyForecast, CompetingForecast, Forecast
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
    weights = defaultdict(list)
    for position, coefficient in enumerate(saved.coefficients):
        weights[coefficient.term].append(cause.coefficients[position] if cause else coefficient.value)
    total: Floats | float = 0.0
    for term in terms:
        total = total + np.array(weights[spelt(term)]) @ model_matrix(codings, (term,), values)
    return total


def predictions(saved: SavedModel, values: Values, rows: int) -> Predictions:
    caveats = list(_caveats_of_values(saved, values))
    strata = strata_of(saved, values, rows)
    unscored = np.zeros(rows, bool)
    for caveat in caveats:
        if caveat.limit != "out_of_range":
            unscored |= caveat.rows
    caveats.append(Caveat("new_stratum", "", (strata < 0) & ~unscored))
    unscored |= strata < 0
    known = {name: np.where(unscored, np.nan, column) for name, column in values.items()}
    baseline, forecast = baselines_of(saved), forecast_of(saved, known, strata)
    risk = np.array([forecast.risk(i) for i in range(len(saved.times))])
    risk[np.isnan(baseline[strata].T) | unscored] = np.nan
    caveats += [Caveat("past_follow_up", i, np.isnan(baseline[strata, i]) & ~unscored) for i in range(len(saved.times))]
    return Predictions(risk, [caveat for caveat in caveats if caveat.rows.any()])


def baselines_of(saved: SavedModel) -> Floats:
    """As (strata, times); NaN past a stratum's follow-up."""
    return np.array([baseline.values for baseline in saved.baselines], dtype=float)


def scores_of(saved: SavedModel, values: Values, rows: int) -> Floats:
    """As (causes, rows). A model without `causes` has one score."""
    intercepts: list[tuple[CauseModel | None, float]] = [(cause, cause.intercept) for cause in saved.causes]
    intercepts = intercepts or [(None, saved.intercept)]
    return np.array([np.full(rows, at) + score_of(saved, saved.model_terms, values, of) for of, at in intercepts])


def forecast_of(saved: SavedModel, values: Values, strata: Ints) -> AnyForecast:
    """`strata` holds each row's position among the baselines."""
    scores = scores_of(saved, values, len(strata))
    if saved.link != "causes":
        return Forecast(saved.link, baselines_of(saved), scores[0], strata if saved.strata else None)
    jumps = np.array([[cause.jumps for cause in saved.causes], [cause.squares for cause in saved.causes]])
    return CompetingForecast(cumulative_incidence(jumps, relative_risk(scores), strata, np.array(saved.intervals) - 1))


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


def strata_of(saved: SavedModel, values: Values, rows: int) -> Ints:
    """Each row's position among the baselines, which are saved in the order of their strata; or -1."""
    if not saved.strata:
        return np.zeros(rows, np.intp)
    factors, seen = [saved.predictors[name].variable for name in saved.strata], {}
    for i, factor in enumerate(factors):
        positions = {code: position for position, code in enumerate(factor.levels)}
        seen[factor.name] = np.array([positions[baseline.levels[i]] for baseline in saved.baselines], float)
    return match_strata(factors, seen, {name: np.nan_to_num(values[name]) for name in saved.strata})
