"""The exposure's effect by propensity score, with the overlap and balance that it rests on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from survreport.arrays import Flags, Floats, Ints
from survreport.data.cohort import Cohort
from survreport.modelling.dependence import clusters_of
from survreport.modelling.estimates import Statistics
from survreport.modelling.modeller import Modeller
from survreport.modelling.selection import all_terms
from survreport.results import Feature, Figure, Finding, Key, NotEstimable, Output, Panel, VariableInfo, numbers
from survreport.stages.context import Analysis
from survreport.stages.recording.disclosure import pooled_histogram, roughly
from survreport.stages.recording.models import coefficient_records, counts
from survreport.stages.recording.plotting import series
from survreport.stages.recording.verdicts import judged
from survreport.stages.resampling import generator
from survreport.stages.stage import ONE_ROW_EACH, stage
from survreport.stats.balance.baseline_table import quantiles
from survreport.stats.balance.propensity import Balance, match, overlap_weights, propensity_logit, stabilised_weights
from survreport.stats.fitting.columns import standardise
from survreport.study.families import COX
from survreport.study.terms import VariableNames

CALIPER, STRATA = 0.2, 5
MOST_IMBALANCE, MOST_OUTSIDE = 0.1, 0.1
HISTOGRAM = np.linspace(0, 1, 26)
FIFTH = ":fifth"


@dataclass(frozen=True, eq=False)
class _Scored:
    cohort: Cohort
    exposed: Flags
    logit: Floats
    stratum: Ints | None
    seed: int

    @property
    def weights(self) -> Floats:
        """The study's own."""
        return np.ones(len(self.logit)) if self.cohort.weights is None else self.cohort.weights


@dataclass(frozen=True, eq=False)
class _Adjusted:
    """The rows to fit and how; and each scored row's weight in judging balance."""

    cohort: Cohort
    balance_weights: Floats
    summary: Statistics
    strata: VariableNames = ()


def _stratification(scored: _Scored) -> _Adjusted:
    cohort, score = scored.cohort, expit(scored.logit)
    fifth = np.searchsorted(quantiles(score, [i / STRATA for i in range(1, STRATA)], cohort.weights), score)
    info = VariableInfo(FIFTH, FIFTH, "ordinal", {str(i): str(i) for i in range(STRATA)})
    rows = replace(
        cohort, values=cohort.values | {FIFTH: fifth.astype(float)}, variables=cohort.variables | {FIFTH: info}
    )
    block = fifth if scored.stratum is None else scored.stratum * STRATA + fifth
    cell = 2 * block + scored.exposed
    sizes = np.bincount(cell, scored.weights, 2 * block.max() + 2).reshape(-1, 2)
    compared = (sizes.sum(axis=1) * sizes.all(axis=1))[block]
    weights = scored.weights * compared / sizes.ravel()[cell]
    return _Adjusted(rows, weights, {"strata": len(np.unique(fifth[compared > 0]))}, (FIFTH,))


def _weighting(scored: _Scored) -> _Adjusted:
    return _weighted(scored, stabilised_weights(scored.logit, scored.exposed, scored.cohort.weights))


def _overlap_weighting(scored: _Scored) -> _Adjusted:
    return _weighted(scored, overlap_weights(scored.logit, scored.exposed))


def _weighted(scored: _Scored, by_score: Floats) -> _Adjusted:
    weights = by_score * scored.weights
    summary = {
        "largest_weight": roughly(by_score.max()),
        "weight_99": roughly(float(np.quantile(by_score, 0.99))),
        "effective_n": weights.sum() ** 2 / (weights @ weights),
    }
    return _Adjusted(replace(scored.cohort, weights=weights), weights, summary)


def _matching(scored: _Scored) -> _Adjusted:
    # Rows are in order of follow-up, which must have no say in who is matched.
    tiebreak = generator(scored.seed, "matching").random(len(scored.logit))
    # Pairs share a stratum, so the spread between strata must not widen the caliper.
    stratum = np.zeros(len(tiebreak), np.intp) if scored.stratum is None else scored.stratum
    within = scored.logit - (np.bincount(stratum, scored.logit) / np.bincount(stratum))[stratum]
    partners = match(scored.logit, scored.exposed, CALIPER * within.std(ddof=1), tiebreak, scored.stratum)
    cohort, pair, pairs = scored.cohort, np.full(len(scored.logit), -1), len(partners[0])
    for rows in partners:
        pair[rows] = np.arange(pairs)
    matched = replace(cohort, cluster=pair if cohort.cluster is None else cohort.cluster).take(pair >= 0)
    return _Adjusted(matched, (pair >= 0).astype(float), {"pairs": pairs, "unmatched": scored.exposed.sum() - pairs})


METHODS: dict[str, Callable[[_Scored], _Adjusted]] = {
    "stratification": _stratification,
    "weighting": _weighting,
    "overlap": _overlap_weighting,
    "matching": _matching,
}


@stage(honours=ONE_ROW_EACH | {Feature.WEIGHTS}, asked=lambda study: study.propensity)
def propensity_scores(analysis: Analysis) -> Iterator[Output]:
    """Estimate the effect by propensity score."""
    study, exposure = analysis.study, analysis.focus
    modeller, terms = analysis.final.modeller, all_terms(study)
    cohort, x = replace(modeller.cohort, cluster=clusters_of(modeller.cohort)), modeller.columns(terms).x
    exposed = cohort.values[exposure] == 1
    of_strata = standardise(modeller.codings.matrix(study.strata, cohort.values)).x
    sampling = 1.0 if cohort.weights is None else cohort.weights
    logit = propensity_logit(np.vstack([x, of_strata]), exposed, sampling) if 0 < exposed.sum() < len(exposed) else None
    if logit is None:
        yield numbers(
            Key("overlap"), {"outside_share": NotEstimable.UNDEFINED, "threshold": MOST_OUTSIDE, "failed": True}
        )
        yield Finding("overlap", Key("overlap"))
        return
    scored = _Scored(cohort, exposed, logit, modeller.stratum, study.settings.seed)
    balance = Balance(x, exposed, modeller.stratum, cohort.weights)
    yield from _overlap(scored)
    weights = {"before": scored.weights}
    for method in study.propensity:
        adjusted, key = METHODS[method](scored), Key("propensity", method)
        strata = (*study.strata, *adjusted.strata)
        model = Modeller(adjusted.cohort, COX, study.settings.ties, strata).model((exposure,))
        yield numbers(key, counts(adjusted.cohort) | adjusted.summary)
        yield from coefficient_records(model, key, study)
        weights[method] = adjusted.balance_weights
    for name, weight in weights.items():
        differences = balance.under(weight)
        for label, difference in zip(modeller.labels(terms), differences, strict=True):
            yield numbers(Key("balance", name, *label), {"smd": difference})
        largest = np.abs(differences[np.isfinite(differences)]).max(initial=0)
        values: Statistics = {"largest_smd": largest, "threshold": MOST_IMBALANCE, "failed": largest > MOST_IMBALANCE}
        yield from (
            [numbers(Key("balance", name), values)]
            if name == "before"
            else judged("balance", Key("balance", name), values)
        )
    yield Figure("overlap", tuple(_histogram(scored, exposure, name, weight) for name, weight in weights.items()))


def _overlap(scored: _Scored) -> Iterator[Output]:
    score = expit(scored.logit)
    sides = score[scored.exposed], score[~scored.exposed]
    lowest, highest = max(side.min() for side in sides), min(side.max() for side in sides)
    outside = np.count_nonzero((score < lowest) | (score > highest))
    share = outside / len(score)
    values: Statistics = {"common_from": roughly(lowest), "common_to": roughly(highest)}
    values |= {"outside": outside, "outside_share": share}
    yield from judged("overlap", Key("overlap"), values | {"threshold": MOST_OUTSIDE, "failed": share > MOST_OUTSIDE})


def _histogram(scored: _Scored, exposure: str, name: str, weights: Floats) -> Panel:
    marks = []
    for level, rows in zip(scored.cohort.variables[exposure].levels, (~scored.exposed, scored.exposed), strict=True):
        heights = pooled_histogram(expit(scored.logit[rows]), HISTOGRAM, weights[rows])
        marks.append(series("step", HISTOGRAM, np.append(heights, 0) / (heights.sum() or 1), level=level))
    return Panel("propensity_score", "share_of_group", tuple(marks), term=exposure, role=name)
