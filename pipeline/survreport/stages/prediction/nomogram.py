"""The nomogram as plain data: each panel is one ruler, whose marks put a value `y` at `x` points."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from survreport.arrays import Floats
from survreport.results import Figure, Key, Output, Panel, at_time, numbers
from survreport.results.saved_model import Predictor, SavedModel
from survreport.stages.design import main_effects
from survreport.stages.plotting import series
from survreport.stages.prediction.equation import relative_risk, risk_of
from survreport.stages.prediction.scoring import score_of

# What one page holds. A factor's levels may need a line each, and three such lines are as tall as a ruler.
MOST_RULERS, LEVELS_PER_RULER = 22, 3
RISKS = np.array([0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99])
# One ruler before its scores become points.
Ruler = tuple[Panel, Floats, Floats]


def nomogram(saved: SavedModel, scores: Floats) -> Iterator[Output]:
    """Yields nothing for a model that rulers on one page cannot show. `scores` are those of the development rows."""
    sets = _rulers_by_variable(saved)
    heights = [
        len(saved.predictors[panel.term].variable.levels) / LEVELS_PER_RULER for rulers in sets for panel, *_ in rulers
    ]
    if not sets or np.maximum(heights, 1).sum() + len(saved.baselines) * len(saved.times) > MOST_RULERS:
        return
    floors = [min(score.min() for _, score, _ in rulers) for rulers in sets]
    widest = max(score.max() - floor for rulers, floor in zip(sets, floors, strict=True) for _, score, _ in rulers)
    if not widest > 0:
        return
    per_score, at_no_points = 100 / widest, saved.intercept + sum(floors)
    panels = [
        replace(panel, series=(series("points", (score - floor) * per_score, values),))
        for rulers, floor in zip(sets, floors, strict=True)
        for panel, score, values in rulers
    ]
    totals = np.linspace(0, max((scores.max() - at_no_points) * per_score, 100), 2000)
    yield numbers(Key("nomogram"), {"most_points": totals[-1]})
    for number, baseline in enumerate(saved.baselines):
        for time, value in zip(saved.times, baseline.values, strict=True):
            if value:
                risk = risk_of(saved.link, value * relative_risk(at_no_points + totals / per_score))
                marks = series("points", np.interp(RISKS, risk, totals, left=np.nan, right=np.nan), RISKS)
                panels.append(Panel("total_points", "predicted_risk", (marks,), level=str(number), at=at_time(time)))
    yield Figure("nomogram", tuple(panels))


def _rulers_by_variable(saved: SavedModel) -> list[list[Ruler]]:
    """A ruler for each variable; for two that interact, one for each level of a factor among them."""
    pairs = [term.split(":") for term in saved.terms if ":" in term]
    paired = [name for pair in pairs for name in pair]
    if len(set(paired)) < len(paired):
        return []
    sets = []
    for name in main_effects(saved.terms):
        if name not in paired:
            values = _marks(saved.predictors[name])
            sets.append(
                [(Panel("points", "term", (), name), np.asarray(score_of(saved, (name,), {name: values})), values)]
            )
    for pair in pairs:
        name, by = sorted(pair, key=lambda name: saved.predictors[name].variable.is_factor)
        if not saved.predictors[by].variable.is_factor:
            return []
        terms = tuple(term for term in saved.terms if set(term.split(":")) <= set(pair))
        values, codes, rulers = _marks(saved.predictors[name]), list(saved.predictors[by].variable.levels), []
        for level in _marks(saved.predictors[by]):
            score = score_of(saved, terms, {name: values, by: np.full(len(values), level)})
            rulers.append(
                (Panel("points", "term", (), name, at=f"{by}={codes[int(level)]}"), np.asarray(score), values)
            )
        sets.append(rulers)
    return sets


def _marks(predictor: Predictor) -> Floats:
    """A factor's levels by position, or the ends of a continuous variable's range and round values between."""
    if predictor.range is None:
        levels = predictor.variable.levels
        return np.array(
            [i for i, code in enumerate(levels) if code not in predictor.levels_without_events], dtype=float
        )
    low, high = predictor.range
    if predictor.variable.log and high > 10 * low:
        decades = 10.0 ** np.arange(np.floor(np.log10(low)), np.ceil(np.log10(high)) + 1)
        marks = np.outer(decades, [1, 2, 5]).ravel()
    else:
        least = (high - low) / 10 or 1.0
        step = min(step for step in 10 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10]) if step >= least)
        marks = step * np.arange(np.floor(low / step), np.ceil(high / step) + 1)
    low, high = (float(f"{end:.4g}" if abs(end) >= 100 else f"{end:.3g}") for end in (low, high))
    return np.unique(np.clip(marks, low, high))
