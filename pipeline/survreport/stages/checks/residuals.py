"""Outliers, influence and overall fit, judged on one residual for each subject."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.special import kolmogi

from survreport.arrays import Flags, Floats, Ints
from survreport.modelling.estimates import Statistics, coefficients
from survreport.modelling.modeller import Model
from survreport.modelling.subjects import subject_shares
from survreport.results import Figure, Key, Output, Panel, PerRow, SubjectFigure, numbers
from survreport.stages.checks.levels import level_of
from survreport.stages.context import Analysis
from survreport.stages.recording.disclosure import inner_range, pool_ends, round_range
from survreport.stages.recording.models import coefficient_records, counts
from survreport.stages.recording.plotting import Scatter, series
from survreport.stages.recording.verdicts import judged
from survreport.stages.stage import WEIGHTED, stage
from survreport.stats.curves.kaplan_meier import nelson_aalen
from survreport.stats.fitting.columns import Bins
from survreport.stats.fitting.residuals import deviance, distance_from_exponential, modified_cox_snell
from survreport.stats.inference import Estimate
from survreport.study.terms import spelt

# A subject is influential if leaving it out moves a coefficient by more than this many standard errors.
MOST_INFLUENCE = 1.0
# In a large study, outliers matter from this share of the subjects, and misfit from this share of the events.
LEAST_OUTLYING_SHARE, LEAST_MISFIT = 0.001, 0.02
MOST_PANELS, CURVE_POINTS = 6, 150


class _Subjects:
    """Adds up each subject's rows."""

    def __init__(self, model: Model) -> None:
        cohort = model.cohort
        self.split = cohort.subjects < len(cohort)
        self.of_row: Ints = np.unique(cohort.subject, return_inverse=True)[1] if self.split else np.arange(len(cohort))
        self._bins = Bins(self.of_row, cohort.subjects)
        self.row_number = self.mean(cohort.line.astype(float))
        self.risk_score = self.mean(model.risk_score)
        self.shares = np.ones(cohort.subjects)
        self.weights = None if cohort.weights is None else self.mean(cohort.weights)

    def total(self, values: Floats) -> Floats:
        if not self.split:
            return values
        return self._bins.total(values) if values.ndim == 1 else self._bins.totals(values)

    def mean(self, values: Floats) -> Floats:
        return self.total(values) / self.total(np.ones(len(values)))


@stage(honours=WEIGHTED)
def residuals(analysis: Analysis) -> Iterator[Output]:
    """Look for outlying and influential subjects, and judge the overall fit."""
    model = analysis.final.first
    if not (analysis.final.usable and model.fit.free.any()):
        return
    subjects, events = _Subjects(model), model.cohort.event.astype(float)
    observed, expected = subjects.total(events), np.maximum(subjects.total(model.expected), 0)
    deviances = deviance(observed, expected)
    yield numbers(Key("residuals", "final"), {"martingale_min": np.min(observed - expected)})
    yield from _outliers(analysis, subjects, deviances)
    dfbeta = model.fit.dfbeta(subjects.total(model.fit.point.score_residuals()))
    yield from _influence(analysis, analysis.final, subjects, dfbeta)
    # With recurrent events, each row's wait is a residual of its own.
    if observed.max() <= 1:
        yield from _overall_fit(analysis, observed, expected, subjects.shares, subjects.weights)
    else:
        yield from _overall_fit(
            analysis, events, model.expected, subject_shares(model.cohort.subject), model.cohort.weights
        )

    stored = {"martingale": observed - expected, "deviance": deviances, "cox_snell": expected}
    stored |= {
        f"dfbeta {spelt(term)} {spelt(level)}".strip(): row
        for (term, level), row in zip(model.labels, dfbeta, strict=True)
    }
    chosen = analysis.models["final"]
    used = analysis.known((*chosen.known, *chosen.strata))
    yield PerRow("residuals", {name: _on_all_rows(values[subjects.of_row], used) for name, values in stored.items()})


def _on_all_rows(values: Floats, used: Flags) -> NDArray[np.float32]:
    spread = np.full(len(used), np.nan, dtype=np.float32)
    spread[used] = values
    return spread


def _counts_are_modelled(analysis: Analysis) -> bool:
    """A model of recurrent events gives their mean alone, and says nothing of how one subject's count varies."""
    return not analysis.design.recurrent


def _outliers(analysis: Analysis, subjects: _Subjects, deviances: Floats) -> Iterator[Output]:
    # In a correct model exp(−d² / 2) bounds the chance of a residual below −d, and e⁻¹ of that the chance of one above
    # d. Bonferroni's rule then allows for the number of subjects. The normal tail would be too thin.
    # A weighted sample may hold every outlier of the population that it stands for.
    size = len(deviances) if subjects.weights is None else subjects.weights.sum() / subjects.weights.min()
    bound = np.sqrt(2 * np.log((1 + np.exp(-1)) * size / level_of("outliers", analysis)))
    beyond = np.count_nonzero(np.abs(deviances) > bound)
    values: Statistics = {"deviance_max": np.abs(deviances).max(), "threshold": bound, "outliers": beyond}
    if _counts_are_modelled(analysis):
        failed = beyond >= max(LEAST_OUTLYING_SHARE * len(deviances), 1)
        yield from judged("outliers", Key("residuals", "final"), values | {"failed": failed})
    else:
        yield numbers(Key("residuals", "final"), values)
    by_risk = Scatter(subjects.risk_score, deviances, subjects.shares).panels(Panel("risk_score", "deviance", ()))
    by_row = Scatter(subjects.row_number, deviances, subjects.shares).points(Panel("row_number", "deviance", ()))
    yield Figure("deviance", by_risk[:1])
    yield SubjectFigure("deviance", (by_row, by_risk[1]))


def _influence(analysis: Analysis, model: Model, subjects: _Subjects, dfbeta: Floats) -> Iterator[Output]:
    se = {i: found.se for i, (*_, found) in enumerate(coefficients(model)) if isinstance(found, Estimate) and found.se}
    if not se:
        return
    largest = {column: np.abs(dfbeta[column]).max() / se[column] for column in se}
    for column in se:
        values = {"dfbeta_max": largest[column] * se[column], "dfbetas_max": largest[column]}
        yield numbers(Key("residuals", "final", *model.labels[column]), values)

    ranked = sorted(se, key=lambda column: -largest[column])
    others = model.modeller.subset(subjects.of_row != np.abs(dfbeta[ranked[0]]).argmax()).model(model.terms)
    # dfbeta is one Newton step, which can fall far short of where an extreme subject's absence leads.
    moves = largest | {
        column: abs(found.value - model.fit.coef[column]) / se[column]
        for column, (*_, found) in enumerate(coefficients(others))
        if column in se and isinstance(found, Estimate)
    }
    worst = max(moves, key=moves.__getitem__)
    judgement = {"dfbetas_max": moves[worst], "threshold": MOST_INFLUENCE, "failed": moves[worst] > MOST_INFLUENCE}
    yield from judged("influence", Key("influence", "final", *model.labels[worst]), judgement)
    key = Key(others.form.analysis, "without_most_influential")
    yield numbers(key, counts(others.cohort))
    yield from coefficient_records(others, key, analysis.study)

    shown = sorted(ranked, key=lambda i: model.labels[i][0] != analysis.study.focus)
    shared, private = [], []
    for column in sorted(shown[:MOST_PANELS]):
        moved, label = dfbeta[column] / se[column], model.labels[column]
        by_risk = Scatter(subjects.risk_score, moved, subjects.shares)
        by_row = Scatter(subjects.row_number, moved, subjects.shares)
        shared.append(by_risk.panels(Panel("risk_score", "dfbetas", (), *label))[0])
        private.append(by_row.points(Panel("row_number", "dfbetas", (), *label)))
    yield Figure("influence", tuple(shared))
    yield SubjectFigure("influence", tuple(private))


def _overall_fit(
    analysis: Analysis, observed: Floats, expected: Floats, shares: Floats, weights: Floats | None
) -> Iterator[Output]:
    if _counts_are_modelled(analysis):
        distance = distance_from_exponential(observed, expected, weights)
        bound = max(kolmogi(level_of("overall_fit", analysis)), LEAST_MISFIT * np.sqrt(observed.sum()))
        values = {"distance": distance, "threshold": bound, "failed": distance > bound}
        yield from judged("overall_fit", Key("overall_fit", "final"), values)
    panels = []
    for name, residual, event in (
        ("cox_snell", expected, observed > 0),
        ("modified_cox_snell", modified_cox_snell(observed, expected), np.ones(len(observed), dtype=bool)),
    ):
        order = np.argsort(residual)
        curve = nelson_aalen(residual[order], event[order], weights=None if weights is None else weights[order])
        diagonal = np.array([0, round_range(0, inner_range(residual[event])[1])[1]])
        edges = np.linspace(0, diagonal[1], CURVE_POINTS + 1)
        shown = np.append(0, edges[1 + pool_ends(np.histogram(residual[event], edges, weights=shares[event])[0])])
        marks = series("guide", diagonal, diagonal), series("line", shown, np.append(0, curve.at(shown[1:])))
        panels.append(Panel(name, "residual_hazard", marks))
    yield Figure("cox_snell", tuple(panels))
