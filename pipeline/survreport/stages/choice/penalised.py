"""The lasso, ridge and elastic net, which take the place of the association strategy's tests."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import wraps

import numpy as np

from survreport.modelling.modeller import Modeller
from survreport.modelling.penalised import Candidates, Penalised
from survreport.results import Cause, Figure, Finding, Key, ModelName, ModelTerms, Output, Panel, numbers
from survreport.stages.context import Analysis
from survreport.stages.recording.models import counts
from survreport.stages.recording.plotting import series
from survreport.stages.resampling import bootstrap, selection_resamples, stability
from survreport.stages.stage import WEIGHTED, Stage, stage
from survreport.study import Study, limits
from survreport.study.terms import Terms, VariableNames, spelt, variables_of

# The path names so many columns, and draws so many more.
MOST_NAMED, MOST_DRAWN = 6, 40


@stage(honours=WEIGHTED, essential=True)
def penalised_model(analysis: Analysis) -> Iterator[Output]:
    """Choose the penalty, and record the coefficient of every candidate."""
    study, found = analysis.study, analysis.penalised
    candidates = found.candidates
    yield ModelTerms("final", found.terms, study.strata, analysis.with_gaps(study.needed))
    if not analysis.cohort.event.any():
        return
    for position, (modeller, path) in enumerate(zip(found.modellers, found.paths, strict=True)):
        name: ModelName = Cause(position + 1) if position else "final"
        sizes = {"candidates": len(study.others), "parameters": len(candidates.x), "kept": found.kept[position].sum()}
        chosen = {"penalty": path.penalty, "mix": study.mix, "folds": path.folds}
        yield numbers(Key("penalty", name), {**counts(modeller.cohort), **sizes, **chosen})
        yield from _coefficients(found, position, name)
    if not found.converged:
        yield Finding("not_converged", Key("penalty", "final"))
    if len(found.paths[0].penalties) > 1:
        yield Figure("penalty", tuple(_panels(found)))


def _coefficients(found: Penalised, position: int, name: ModelName) -> Iterator[Output]:
    candidates = found.candidates
    coefficients = iter((found.standardised[position] / candidates.sd).tolist())
    for (term, levels), kept, size in zip(
        candidates.levels.items(), found.kept[position], found.sizes[position], strict=True
    ):
        if kept:
            yield numbers(Key("penalised", name, term), {"size": size})
        for level in levels:
            coef = next(coefficients)
            ratio = {"hr": np.exp(min(coef, 700))} if kept else {}
            yield numbers(Key("penalised", name, term, level), {"coef": coef, **ratio})


def _panels(found: Penalised) -> Iterator[Panel]:
    """The event's coefficients along the path, and the deviance that chose the penalty."""
    candidates, path = found.candidates, found.paths[0]
    along, chosen = candidates.by_column(path.along), np.full(2, path.penalty)
    # Those in the model come first, and then those that a smaller penalty would bring in.
    order = np.lexsort((-np.abs(along[-1]), -np.abs(found.standardised[0])))[:MOST_DRAWN]
    drawn = [column for column in order if along[:, column].any()]
    terms = [spelt(candidates.terms[group]) for group in candidates.group[drawn]]
    named = list(dict.fromkeys(term for term, at in zip(terms, drawn, strict=True) if found.standardised[0, at]))
    lines = [
        series("line", path.penalties, along[:, column], role=term)
        if term in named[:MOST_NAMED]
        else series("faint", path.penalties, along[:, column])
        for column, term in zip(drawn, terms, strict=True)
    ]
    span = np.array([along[:, drawn].min(initial=0), along[:, drawn].max(initial=0)])
    yield Panel("penalty", "standardised_coefficient", (*lines, series("guide", chosen, span)), log_x=True)
    if path.folds:
        band = path.deviance - path.se, path.deviance + path.se
        marks = (
            series("line", path.penalties, path.deviance, band),
            series("guide", chosen, np.array([min(band[0]), max(band[1])])),
        )
        yield Panel("penalty", "validated_deviance", marks, log_x=True)


@dataclass
class _SelectAgain:
    study: Study
    _candidates: Candidates | None = None

    def __call__(self, resample: Modeller, original: Modeller) -> Terms | None:
        self._candidates = self._candidates or Candidates(original, self.study)
        found = self._candidates.fit(resample)
        return found.terms if found.converged and resample.cohort.event.any() else None


@stage(honours=WEIGHTED, asked=lambda study: study.mix)
def penalised_stability(analysis: Analysis) -> Iterator[Output]:
    """Repeat the choice of the penalty, and the fit, on bootstrap resamples."""
    study, final, count = analysis.study, analysis.final, selection_resamples(analysis)
    if count and final.usable:
        yield from stability(study.others, bootstrap(analysis, final.modeller, count, _SelectAgain(study)), final.terms)


def for_leading_variables(whole: Stage) -> Stage:
    """The stage as if the study had no other candidates. Thousands of them cannot each be described."""

    @wraps(whole.work)
    def work(analysis: Analysis) -> Iterator[Output]:
        study = analysis.study
        if not study.describes_only_the_leading:
            yield from whole.work(analysis)
            return
        leading = _leading(analysis)
        shown = {*leading, *study.strata, *study.validation.groupings}
        cohort, external = (
            rows
            and replace(
                rows,
                values={name: values for name, values in rows.values.items() if name in shown},
                variables={name: info for name, info in rows.variables.items() if name in shown},
            )
            for rows in (analysis.cohort, analysis.external)
        )
        assert cohort
        fewer = study.model_copy(update={"candidates": leading, "forced": (), "interactions": (), "compare": {}})
        yield from whole.work(replace(analysis, study=fewer, cohort=cohort, external=external))

    return replace(whole, work=work)


def _leading(analysis: Analysis) -> VariableNames:
    """The variables that add most to the score, after any that are forced."""
    terms, forced = analysis.models["final"].terms, set(analysis.study.forced)
    sizes = {term: analysis.values(Key("penalised", "final", term)).get("size", 0.0) for term in terms}
    return variables_of(sorted(terms, key=lambda term: (term not in forced, -float(sizes[term]))))[: limits.LEADING]
