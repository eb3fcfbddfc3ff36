"""A trial's answer: the primary model's ratios, and the log-rank test of each arm against the first."""

from dataclasses import replace

import numpy as np

from survreport.modelling.dependence import clustered, few_clusters
from survreport.modelling.log_rank import log_rank_z
from survreport.modelling.modeller import Model
from survreport.results import Key
from survreport.results.answer import Answer, DeclaredTest
from survreport.stages.answer.leads import Deciding, Evidence, leads_of, ratios_of
from survreport.stages.context import Analysis
from survreport.stats.inference import Estimate, for_few_clusters


def trial_answer(analysis: Analysis) -> Deciding:
    model, treatment = clustered(analysis.final), analysis.focus
    if not (ratios := ratios_of(model, treatment)):
        return Answer("one_group")
    evidence = {arm: _log_rank(model, treatment, arm) for arm in ratios}
    leads = yield from leads_of(analysis, Key(model.form.analysis, "final", treatment), ratios, evidence)
    return Answer("answered", leads, _test_name(model), few_clusters=few_clusters(model.cohort))


def _log_rank(model: Model, treatment: str, arm: str) -> Evidence:
    """On the rows of this arm and the reference alone."""
    modeller, coding = model.modeller, model.modeller.codings.coding(treatment)
    position = list(coding.info.levels).index(arm)
    cohort = replace(model.cohort, values={name: model.cohort.values[name] for name in (treatment, *modeller.strata)})
    rows = cohort.take(np.isin(cohort.values[treatment], (coding.reference, position)))
    z = log_rank_z(rows, rows.values[treatment] == position, modeller.strata, modeller.ties)
    if np.isnan(z):
        return Evidence(z=z)
    return Evidence(for_few_clusters(Estimate(z, 1.0), few_clusters(rows)).p, int(np.sign(z)), z)


def _test_name(model: Model) -> DeclaredTest:
    if model.modeller.robust:
        return "stratified_robust_score" if model.modeller.strata else "robust_score"
    return "stratified" if model.modeller.strata else "logrank"
