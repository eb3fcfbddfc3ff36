"""Subjects who are not independent, as page one allows for them."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from survreport.arrays import Flags, Ints
from survreport.data.cohort import Cohort
from survreport.modelling.estimates import Estimated
from survreport.modelling.modeller import Model, Modeller
from survreport.modelling.subjects import subject_shares
from survreport.stats.fitting.columns import Bins
from survreport.stats.inference import ChiSquare, Estimate, for_few_clusters
from survreport.study.terms import Term

# From this many clusters, the correction would widen an interval by under 2.5%.
MANY_CLUSTERS = 100
FEWEST_FOR_AN_INTERVAL = 3


def clusters_of(cohort: Cohort) -> Ints | None:
    """Groups that share a frailty are clusters too."""
    return cohort.frailty if cohort.cluster is None else cohort.cluster


def count_clusters(cohort: Cohort) -> int | None:
    clusters = clusters_of(cohort)
    return None if clusters is None else int(np.count_nonzero(np.bincount(clusters)))


def effective_clusters(cohort: Cohort, rows: Flags | None = None, term: Term | None = None) -> int | None:
    """How many equal clusters, evenly allocated, would estimate a variance as well as those among these rows.

    It is (Σ g)² / Σ g², where g is a cluster's number of subjects. If the rows hold two levels of the `term`, by
    default the treatment or exposure, g is also taken as its Σ (x − x̄)², and the smaller result counts.
    Carter, Schnepel and Steigerwald (2017), Rev Econ Stat 99:698.
    """
    if (clusters := clusters_of(cohort)) is None:
        return None
    chosen = slice(None) if rows is None else rows
    clusters, subject = clusters[chosen], cohort.subject[chosen]
    count = np.count_nonzero(np.bincount(clusters))
    if count == np.count_nonzero(np.bincount(subject)):
        return int(count) if cohort.subjects < MANY_CLUSTERS else cohort.subjects
    share, name = subject_shares(subject), term or cohort.focus
    totals = [np.bincount(clusters, share)]
    if isinstance(name, str) and name in cohort.values and len(np.unique(x := cohort.values[name][chosen])) == 2:
        totals.append(np.bincount(clusters, share * (x - np.average(x, weights=share)) ** 2))
    effective = min(round(each.sum() ** 2 / (each @ each)) for each in totals)
    return int(min(count, max(effective, FEWEST_FOR_AN_INTERVAL)))


def few_clusters(cohort: Cohort, rows: Flags | None = None, term: Term | None = None) -> int | None:
    """Their effective number, where a robust variance needs correcting for it. A survey's has its own factor."""
    count = None if cohort.survey else effective_clusters(cohort, rows, term)
    return count if count and count < MANY_CLUSTERS else None


def with_clusters(modeller: Modeller) -> Modeller:
    """The same fits, with variances that are robust to the frailty groups."""
    cohort = modeller.cohort
    return modeller if cohort.frailty is None else modeller.variant(cohort=replace(cohort, cluster=cohort.frailty))


def clustered(model: Model) -> Model:
    return model if model.cohort.frailty is None else with_clusters(model.modeller).model(model.terms)


class Correction(NamedTuple):
    """The effective number of clusters, and the degrees of freedom among them that a model's other terms use up."""

    clusters: int
    spent: int = 0


def correction(model: Model, term: Term | None = None, rows: Flags | None = None) -> Correction | None:
    """For a term's ratios, by default those of the treatment or exposure, where the clusters are few.

    Another column uses the share of its variance that lies between clusters: all of one degree of freedom if it
    describes the cluster itself. The total is rounded up, and leaves at least half of them.
    """
    cohort, name = model.cohort, term or model.cohort.focus or ""
    count, clusters = few_clusters(cohort, rows, term), clusters_of(cohort)
    if count is None or clusters is None:
        return None
    share = subject_shares(cohort.subject)
    x = np.delete(model.fit.columns.x, model.columns_of(name), axis=0)
    x = x[np.ptp(x, axis=1) > 0]
    x = x - np.average(x, axis=1, weights=share, keepdims=True)
    bins = Bins(np.unique(clusters, return_inverse=True)[1])
    between = (bins.totals(x, share) ** 2 / bins.total(share)).sum(axis=1) / (x**2 @ share)
    return Correction(count, min(math.ceil(round(between.sum(), 6)), max(count - 2, 0) // 2))


def _counted(few: Correction | int) -> Correction:
    return few if isinstance(few, Correction) else Correction(few)


def corrected(estimate: Estimated, few: Correction | int | None) -> Estimated:
    if few is None or not isinstance(estimate, Estimate):
        return estimate
    clusters, spent = _counted(few)
    return for_few_clusters(estimate, clusters, 2 + spent)


def needs_refit(cohort: Cohort) -> bool:
    """Whether page one's intervals differ from those of the model's own tables, which are R's."""
    return cohort.frailty is not None or few_clusters(cohort) is not None


def corrected_p(wald: ChiSquare, few: Correction | int | None) -> float:
    """The p of a robust Wald test from K clusters, by Hotelling's F. On one degree of freedom it is t's on K − 2."""
    if few is None:
        return wald.p
    clusters, spent = _counted(few)
    left = clusters - 1 - spent - wald.df
    if left <= 0 or not wald.df:
        return np.nan
    return max(float(fdtrc(wald.df, left, wald.chisq / wald.df * left / clusters)), wald.p)
