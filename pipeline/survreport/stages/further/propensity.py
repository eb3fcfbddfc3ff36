"""The exposure's effect by propensity score, with the overlap and balance that it rests on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import expit

from survreport.arrays import Flags, Floats, Ints
from survreport.data.cohort import Cohort
from survreport.modelling.dependence import clusters_of
from survreport.modelling.estimates import Estimated, Statistics, coefficients, ratio_values
from survreport.modelling.modeller import Modeller
from survreport.modelling.selection import all_terms
from survreport.results import Figure, Finding, Key, NotEstimable, Output, Panel, Series, VariableInfo, numbers
from survreport.stages.checks.levels import level_of
from survreport.stages.context import Analysis
from survreport.stages.final_model.predicted_curves import axis_of
from survreport.stages.further.weighted_curves import weighted_curves
from survreport.stages.recording.disclosure import pooled_histogram, roughly
from survreport.stages.recording.models import counts, mean_counts
from survreport.stages.recording.plotting import series
from survreport.stages.recording.risks import Compared, RiskCurve, height_records
from survreport.stages.recording.verdicts import judged
from survreport.stages.resampling import generator
from survreport.stages.stage import ONE_WEIGHTED_ROW_EACH, stage
from survreport.stats.balance.baseline_table import quantiles
from survreport.stats.balance.propensity import Balance, match, overlap_weights, propensity_logit, stabilised_weights
from survreport.stats.fitting.columns import standardise
from survreport.stats.imputation.pooling import pool_estimates
from survreport.stats.inference import normal_quantile
from survreport.study.families import COX
from survreport.study.terms import VariableNames

CALIPER, STRATA = 0.2, 5
MOST_IMBALANCE, MOST_OUTSIDE = 0.1, 0.1
HISTOGRAM = np.linspace(0, 1, 26)
FIFTH = ":fifth"
WITH_CURVES = ("weighting", "overlap")
WHOLE = ("n", "subjects", "events", "outside", "strata", "pairs", "unmatched")
ROUGH = ("common_from", "common_to", "largest_weight", "weight_99")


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
        "largest_weight": by_score.max(),
        "weight_99": np.quantile(by_score, 0.99),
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


@dataclass(frozen=True, eq=False)
class _Found:
    """One data set's results. `descriptive` holds those that are averaged over the data sets."""

    descriptive: dict[Key, Statistics] = field(default_factory=dict)
    ratios: dict[Key, Estimated] = field(default_factory=dict)
    risks: dict[Key, Compared] = field(default_factory=dict)
    curves: dict[Key, RiskCurve] = field(default_factory=dict)
    # For each method and before any: (levels, bins).
    histograms: dict[str, Floats] = field(default_factory=dict)


@stage(honours=ONE_WEIGHTED_ROW_EACH, asked=lambda study: study.propensity)
def propensity_scores(analysis: Analysis) -> Iterator[Output]:
    """Estimate the effect by propensity score. With imputation, each data set has its own scores."""
    study, exposure = analysis.study, analysis.focus
    attempts = [_in_one_data_set(analysis, modeller) for modeller in analysis.final.modeller.completed]
    if len(found := [each for each in attempts if each]) < len(attempts):
        values: Statistics = {"outside_share": NotEstimable.UNDEFINED, "threshold": MOST_OUTSIDE, "failed": True}
        yield numbers(Key("overlap"), values)
        yield Finding("overlap", Key("overlap"))
        return
    means = {key: _mean([each.descriptive[key] for each in found]) for key in found[0].descriptive}
    overlap = means.pop(Key("overlap"))
    verdict = {"threshold": MOST_OUTSIDE, "failed": overlap["outside_share"] > MOST_OUTSIDE}
    yield from judged("overlap", Key("overlap"), {**overlap, **verdict})
    yield from (numbers(key, values) for key, values in means.items())
    for key in found[0].ratios:
        yield numbers(key, ratio_values(pool_estimates([each.ratios[key] for each in found]), study))
    for name in ("before", *study.propensity):
        differences = [values["smd"] for key, values in means.items() if key[:2] == ("balance", name) and key.term]
        yield from _balance(analysis, name, differences, means[Key("balance", name)]["chance_se"])
    histograms = {name: np.mean([each.histograms[name] for each in found], axis=0) for name in found[0].histograms}
    yield Figure("overlap", tuple(_histogram(analysis, name, shares) for name, shares in histograms.items()))

    for key in found[0].risks:
        risk = Compared.pooled([each.risks[key] for each in found])
        yield from height_records(analysis, key, risk.own, risk.gap)
    curves: dict[str, list[Series]] = {}
    for key in found[0].curves:
        curve = RiskCurve.pooled([each.curves[key] for each in found])
        curves.setdefault(key.model_name, []).append(curve.drawn(analysis, level=key.code))
    if curves:
        panels = (Panel("time", axis_of(analysis), tuple(pair), exposure, role=name) for name, pair in curves.items())
        yield Figure("propensity_curves", tuple(panels))


def _mean(found: list[Statistics]) -> dict[str, float]:
    """Counts stay whole, and what may be one subject's own stays rough."""
    means = {name: float(np.mean([each[name] for each in found])) for name in found[0]}  # type: ignore[arg-type]
    means |= {name: round(means[name]) for name in WHOLE if name in means}
    return means | {name: roughly(means[name]) for name in ROUGH if name in means}


def _in_one_data_set(analysis: Analysis, modeller: Modeller) -> _Found | None:
    study, exposure, terms = analysis.study, analysis.focus, all_terms(analysis.study)
    cohort, x = replace(modeller.cohort, cluster=clusters_of(modeller.cohort)), modeller.columns(terms).x
    exposed = cohort.values[exposure] == 1
    of_strata = standardise(modeller.codings.matrix(study.strata, cohort.values)).x
    sampling = 1.0 if cohort.weights is None else cohort.weights
    logit = propensity_logit(np.vstack([x, of_strata]), exposed, sampling) if 0 < exposed.sum() < len(exposed) else None
    if logit is None:
        return None
    scored, found = _Scored(cohort, exposed, logit, modeller.stratum, study.settings.seed), _Found()
    found.descriptive[Key("overlap")] = _overlap(scored)
    weights = {"before": scored.weights}
    for method in study.propensity:
        adjusted, key = METHODS[method](scored), Key("propensity", method)
        strata = (*study.strata, *adjusted.strata)
        model = Modeller(adjusted.cohort, COX, study.settings.ties, strata).model((exposure,))
        found.descriptive[key] = counts(adjusted.cohort) | adjusted.summary
        for position, code in enumerate(cohort.variables[exposure].levels):
            of_level = mean_counts(model.modeller, exposure, position) | {"reference": not position}
            found.descriptive[key._replace(term=exposure, level=code)] = of_level
        found.ratios[key._replace(term=exposure, level=code)] = next(coefficients(model))[2]
        weights[method] = adjusted.balance_weights
        if method in WITH_CURVES:
            risks, curves = weighted_curves(analysis, adjusted.cohort, Key("propensity_km", method, exposure))
            found.risks.update(risks)
            found.curves.update(curves)
    balance = Balance(x, exposed, modeller.stratum, cohort.weights)
    for name, weight in weights.items():
        for label, difference in zip(modeller.labels(terms), balance.under(weight), strict=True):
            found.descriptive[Key("balance", name, *label)] = {"smd": difference}
        # An SMD's error between randomised groups of these effective sizes: Austin (2009), Stat Med 28:3083.
        shares = [weight[rows] / (weight[rows].sum() or np.nan) for rows in (~exposed, exposed)]
        found.descriptive[Key("balance", name)] = {"chance_se": np.sqrt(sum(each @ each for each in shares))}
        heights = [pooled_histogram(expit(logit[rows]), HISTOGRAM, weight[rows]) for rows in (~exposed, exposed)]
        found.histograms[name] = np.array([each / (each.sum() or 1) for each in heights])
    return found


def _overlap(scored: _Scored) -> Statistics:
    score = expit(scored.logit)
    sides = score[scored.exposed], score[~scored.exposed]
    lowest, highest = max(side.min() for side in sides), min(side.max() for side in sides)
    outside = np.count_nonzero((score < lowest) | (score > highest))
    return {"common_from": lowest, "common_to": highest, "outside": outside, "outside_share": outside / len(score)}


def _balance(analysis: Analysis, name: str, differences: list[float], chance_se: float) -> Iterator[Output]:
    """A method fails if it leaves a difference that is both large and beyond chance, among all that are judged."""
    largest = max((abs(each) for each in differences if np.isfinite(each)), default=0.0)
    level = level_of("balance", analysis) / max(len(differences) * len(analysis.study.propensity), 1)
    by_chance = normal_quantile(1 - level) * chance_se
    values: Statistics = {"largest_smd": largest, "threshold": MOST_IMBALANCE, "by_chance": by_chance}
    values |= {"imbalanced": largest > MOST_IMBALANCE, "failed": largest > max(MOST_IMBALANCE, by_chance)}
    if name == "before":
        yield numbers(Key("balance", name), values)
    else:
        yield from judged("balance", Key("balance", name), values)


def _histogram(analysis: Analysis, name: str, shares: Floats) -> Panel:
    levels = analysis.cohort.variables[analysis.focus].levels
    marks = (
        series("step", HISTOGRAM, np.append(each, 0), level=code) for code, each in zip(levels, shares, strict=True)
    )
    return Panel("propensity_score", "share_of_group", tuple(marks), term=analysis.focus, role=name)
