"""The nomogram as plain data: each panel is one ruler, whose marks put a value `y` at `x` points."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from survreport.arrays import Floats
from survreport.results import At, Figure, Key, Output, Panel, Where, at_time, numbers
from survreport.results.saved_model import Predictor, SavedModel
from survreport.stages.prediction.equation import risk_of
from survreport.stages.prediction.scoring import score_of
from survreport.stages.recording.plotting import series
from survreport.stats.absolute_risk.predicted import relative_risk
from survreport.study.families import Link
from survreport.study.terms import Product, main_effects, parts_of, without

# What one page holds. A factor's levels may need a line each, and three such lines are as tall as a ruler.
MOST_RULERS, LEVELS_PER_RULER = 22, 3
RISKS = np.array([0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99])


@dataclass(frozen=True, eq=False)
class Ruler:
    """The values marked for one variable, and what each adds to the score. `at` is the level of its modifier."""

    name: str
    values: Floats
    scores: Floats
    at: At = ""


def nomogram(saved: SavedModel, link: Link, scores: Floats) -> Iterator[Output]:
    """Yields nothing for a model that rulers on one page cannot show. `scores` are those of the development rows."""
    sets = _rulers(saved) if len(saved.predictors) <= MOST_RULERS else []
    levels = np.array([len(saved.predictors[ruler.name].variable.levels) for rulers in sets for ruler in rulers])
    height = np.maximum(levels / LEVELS_PER_RULER, 1).sum() + len(saved.baselines) * len(saved.times)
    spans = [np.concatenate([ruler.scores for ruler in rulers]) for rulers in sets]
    if height > MOST_RULERS or not (widest := max(map(np.ptp, spans), default=0)):
        return
    per_score, at_no_points = 100 / widest, saved.intercept + sum(span.min() for span in spans)
    panels = []
    for rulers, span in zip(sets, spans, strict=True):
        for ruler in rulers:
            marks = series("points", (ruler.scores - span.min()) * per_score, ruler.values)
            panels.append(Panel("points", "term", (marks,), ruler.name, at=ruler.at))

    totals = np.linspace(0, max(10 * np.ceil((scores.max() - at_no_points) * per_score / 10), 100), 2000)
    yield numbers(Key("nomogram"), {"most_points": totals[-1]})
    for number, baseline in enumerate(saved.baselines):
        for time, value in zip(saved.times, baseline.values, strict=True):
            if value:
                risk = risk_of(link, value * relative_risk(at_no_points + totals / per_score))
                marks = series("points", np.interp(RISKS, risk, totals, left=np.nan, right=np.nan), RISKS)
                panels.append(Panel("total_points", "predicted_risk", (marks,), level=str(number), at=at_time(time)))
    yield Figure("nomogram", tuple(panels))


def _rulers(saved: SavedModel) -> list[list[Ruler]]:
    """Sets of rulers, of which a subject reads one each: a variable's, or one for each level of its modifier."""
    pairs = [term for term in saved.model_terms if isinstance(term, Product)]
    paired = [name for pair in pairs for name in pair]
    if len(set(paired)) < len(paired):
        return []
    marks = {name: _marks(predictor) for name, predictor in saved.predictors.items()}
    alone = without(main_effects(saved.model_terms), *paired)
    sets = [[Ruler(name, marks[name], np.asarray(score_of(saved, (name,), {name: marks[name]})))] for name in alone]
    for pair in pairs:
        name, by = sorted(pair, key=lambda name: saved.predictors[name].variable.is_factor)
        if not (codes := list(saved.predictors[by].variable.levels)):
            return []
        terms, rulers = tuple(term for term in saved.model_terms if set(parts_of(term)) <= set(pair)), []
        for level in marks[by]:
            scores = score_of(saved, terms, {name: marks[name], by: np.full(len(marks[name]), level)})
            rulers.append(Ruler(name, marks[name], np.asarray(scores), Where(by, codes[int(level)])))
        sets.append(rulers)
    return sets


def _marks(predictor: Predictor) -> Floats:
    """A factor's levels by position, or the ends of a continuous variable's range and round values between."""
    if predictor.range is None:
        supported = [code not in predictor.levels_without_events for code in predictor.variable.levels]
        return np.flatnonzero(supported).astype(float)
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
