"""A sensitivity analysis: the model refitted with its missing covariates imputed by chained equations."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from survreport.arrays import Floats
from survreport.data.cohort import Cohort
from survreport.modelling.coding import Codings, on_model_scale
from survreport.modelling.estimates import Estimated, effects, ratio_values, reported
from survreport.modelling.modeller import Modeller
from survreport.results import Key, NotEstimable, Output, numbers
from survreport.stages.context import Analysis
from survreport.stages.recording.models import counts
from survreport.stages.resampling import generator, share_out
from survreport.stages.stage import ONE_ROW_EACH, stage
from survreport.stats.curves.kaplan_meier import nelson_aalen
from survreport.stats.fitting.columns import standardise
from survreport.stats.imputation import draw_donors, draw_levels, pool
from survreport.stats.inference import Estimate
from survreport.study import Study
from survreport.study.terms import Terms, VariableNames, partners_of

SWEEPS = 10
# A factor with more levels, such as a matched set, would swamp the imputation model.
MOST_LEVELS = 50


@stage(honours=ONE_ROW_EACH, asked=lambda study: study.imputation)
def multiple_imputation(analysis: Analysis) -> Iterator[Output]:
    """Impute missing covariates, refit, and pool by Rubin's rules."""
    study, cohort = analysis.study, analysis.cohort
    assert study.imputation
    if not cohort.event.any():
        return
    # A trial's primary model has no covariates to impute.
    chosen = analysis.models.get("adjusted", analysis.models["final"])
    coarse = [name for name in study.strata if len(cohort.variables[name].levels) <= MOST_LEVELS]
    cohort = cohort.take(cohort.known(set(study.strata) - set(coarse)))
    names = tuple(dict.fromkeys((*chosen.known, *coarse)))
    missing = {name: int(np.isnan(cohort.values[name]).sum()) for name in names}
    incomplete = np.count_nonzero(~cohort.known(names))
    key = Key("imputation", chosen.name)
    yield numbers(key, counts(cohort) | {"datasets": study.imputation.datasets, "incomplete": incomplete})
    if not (incomplete and chosen.terms) or len(cohort) in missing.values():
        return
    yield from (numbers(Key("imputed", term=name), {"missing": count}) for name, count in missing.items() if count)

    codings = analysis.modeller(chosen.known).codings
    task = _Imputer(study, cohort, names, chosen.terms, codings, key)
    fits = share_out(analysis, task, study.imputation.datasets)
    for pooled_key in fits[0]:
        found = [fit[pooled_key] for fit in fits]
        reasons = [why for why in found if isinstance(why, NotEstimable)]
        pooled = reasons[0] if reasons else pool([estimate for estimate in found if isinstance(estimate, Estimate)])
        share = pooled if isinstance(pooled, NotEstimable) else pooled.missing_information
        values = ratio_values(pooled, study, study.family.form.ratio)
        yield numbers(pooled_key, values | {"missing_information": share})


@dataclass(frozen=True, eq=False)
class _Imputer:
    study: Study
    cohort: Cohort
    names: VariableNames
    terms: Terms
    # That of the complete rows, so that each imputed fit estimates the same coefficients.
    codings: Codings
    key: Key

    def __call__(self, chunk: range) -> list[dict[Key, Estimated]]:
        outcome = self._outcome_columns()
        return [self._fit(self._complete(outcome, generator(self.study.settings.seed, "imputation", i))) for i in chunk]

    def _outcome_columns(self) -> Floats:
        """Each cause's indicator and Nelson-Aalen hazard, which carry the outcome (White and Royston, 2009)."""
        cohort, columns = self.cohort, []
        for cause in range(1, len(cohort.causes) + 1):
            curve = nelson_aalen(cohort.time, cohort.cause == cause, cohort.entry)
            columns += [
                cohort.cause == cause,
                curve.at(cohort.time) - (0 if cohort.entry is None else curve.at(cohort.entry)),
            ]
        return np.vstack([np.ones(len(cohort)), standardise(np.array(columns)).x])

    def _complete(self, outcome: Floats, random: np.random.Generator) -> Cohort:
        values = dict(self.cohort.values)
        gaps = {name: gap for name in self.names if (gap := np.isnan(values[name])).any()}
        for name, gap in gaps.items():
            values[name] = values[name].copy()
            values[name][gap] = random.choice(values[name][~gap], gap.sum())
        blocks = {name: standardise(self.codings.matrix((name,), values)).x for name in self.names}
        # With one incomplete variable, nothing changes from one sweep to the next.
        for name in list(gaps) * (SWEEPS if len(gaps) > 1 else 1):
            gap, info = gaps[name], self.cohort.variables[name]
            x = np.concatenate([outcome, *(block for other, block in blocks.items() if other != name)])
            known_x, wanted_x, known = x.compress(~gap, axis=1), x.compress(gap, axis=1), values[name][~gap]
            if info.is_factor:
                values[name][gap] = draw_levels(known_x, known, wanted_x, random)
            else:
                scaled = standardise(on_model_scale(info, known)[None]).x[0]
                values[name][gap] = known[draw_donors(known_x, scaled, wanted_x, random)]
            blocks[name] = standardise(self.codings.matrix((name,), values)).x
        return replace(self.cohort, values=values)

    def _fit(self, cohort: Cohort) -> dict[Key, Estimated]:
        study = self.study
        modeller = Modeller(cohort, study.family, study.settings.ties, study.strata)
        modeller.codings = self.codings
        model = modeller.model(self.terms)
        found = {key: estimate for key, _, estimate in reported(model, self.key)}
        if study.exposure:
            by_modifier = effects(model, study.exposure, partners_of(self.terms, study.exposure))
            found |= {Key("effect", "imputed", study.exposure, *place): value for place, value in by_modifier.items()}
        return found
