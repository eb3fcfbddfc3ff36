"""What each stage is given: the study, the cohort and the results so far."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np

from survreport.arrays import Flags
from survreport.data.cohort import Cohort
from survreport.modelling.absolute_risk import Risks, equal_steps, risks_of
from survreport.modelling.design import design_of
from survreport.modelling.development import shrunk
from survreport.modelling.imputation import Chain, ImputationModel
from survreport.modelling.modeller import Model, Modeller
from survreport.modelling.penalised import Candidates, Penalised
from survreport.modelling.pooled import PooledModeller
from survreport.modelling.subjects import origin_of
from survreport.results import (
    Cause,
    Description,
    Design,
    Key,
    ModelName,
    ModelTerms,
    Numbers,
    Output,
    Results,
)
from survreport.results.answer import Answer
from survreport.results.ledger import Ledger
from survreport.study import Study
from survreport.study.families import COX
from survreport.study.terms import VariableNames, without
from survreport.study.units import TimeUnit, round_times, unit_for_span


@dataclass
class Analysis(Ledger):
    study: Study
    cohort: Cohort
    # Runs resamples and other separable work. Results never depend on it.
    executor: Executor
    external: Cohort | None = None
    # Told how many of a stage's tasks are done, and of how many.
    on_progress: Callable[[int, int], None] = lambda done, total: None
    # Work that a stage has started on the executor, for a later stage to collect.
    pending: list[Future[list[Output]]] = field(default_factory=list)
    _modellers: dict[frozenset[str], Modeller] = field(default_factory=dict)

    @cached_property
    def design(self) -> Design:
        return design_of(self.study, self.cohort)

    @property
    def focus(self) -> str:
        """The treatment or exposure, for the strategies that have one."""
        assert self.study.focus
        return self.study.focus

    def modeller(self, known: Iterable[str]) -> Modeller:
        """The study's family and strata, on the rows where these variables are known or imputed."""
        strata = self.study.strata
        gaps = frozenset(name for name in (*known, *strata) if name in self._incomplete)
        if self.design.imputed and self._is_imputed(gaps):
            return self._pooled_modeller
        if gaps not in self._modellers:
            self._modellers[gaps] = self.modeller_on(self.cohort.take(self.cohort.known(gaps)), strata)
        return self._modellers[gaps]

    def modeller_like(self, model: ModelTerms, known: Iterable[str]) -> Modeller:
        """The same, but its curves keep this model's knots and quartiles, so that their ratios compare like values."""
        modeller, models_own = self.modeller(known), self.modeller(model.known)
        if modeller.codings is models_own.codings or len(modeller.completed) > 1:
            return modeller
        modeller = self.modeller_on(modeller.cohort, modeller.strata)
        modeller.codings.keep_curves_of(models_own.codings, model.known)
        return modeller

    def _is_imputed(self, gaps: frozenset[str]) -> bool:
        model = self.imputation_model
        return not gaps.isdisjoint(model.imputed) and gaps <= {*model.imputed, *self.study.strata}

    @cached_property
    def imputation_model(self) -> ImputationModel:
        return ImputationModel.of(self.study, self.cohort)

    @cached_property
    def _pooled_modeller(self) -> Modeller:
        return self._imputed(self.imputation_model)

    def external_cohorts(self) -> list[Cohort]:
        """The external subjects in each of their own completed data sets; without imputation, just as they are."""
        assert self.external is not None
        model = ImputationModel.of(self.study, self.external)
        return [each.cohort for each in self._imputed(model).completed] if model.imputed else [self.external]

    def _imputed(self, model: ImputationModel) -> Modeller:
        """Each data set has a seed of its own, so none depends on the executor."""
        assert self.study.imputation
        members: list[Modeller] = []
        start, *seeds = np.random.SeedSequence(self.study.settings.seed).spawn(1 + self.study.imputation.datasets)
        for gaps in self.executor.map(Chain(model, start).branch, seeds):
            members.append(self.modeller_on(model.completed(gaps), self.study.strata))
            members[-1].codings = model.codings
            self.on_progress(len(members), len(seeds))
        return PooledModeller(members, frozenset(model.imputed))

    def known(self, names: Iterable[str]) -> Flags:
        """The rows that have all of these variables, observed or imputed."""
        imputed = self.imputation_model.imputed if self.design.imputed else ()
        return self.cohort.known(without(names, *imputed))

    def modeller_on(self, cohort: Cohort, strata: VariableNames) -> Modeller:
        return Modeller(cohort, self.design.family, self.study.settings.ties, strata)

    def with_gaps(self, names: Iterable[str]) -> VariableNames:
        """Those of these variables that some rows lack."""
        return tuple(name for name in names if name in self._incomplete)

    @cached_property
    def _incomplete(self) -> set[str]:
        return {name for name, values in self.cohort.values.items() if np.isnan(values.sum())}

    @cached_property
    def final(self) -> Model:
        """The final model, once a strategy has recorded its terms."""
        return self.penalised.models[0] if self.study.penalised else self.model_named("final")

    @cached_property
    def penalised(self) -> Penalised:
        modeller = self.modeller(self.study.needed)
        return Candidates(modeller, self.study).fit(modeller)

    def model_named(self, name: ModelName) -> Model:
        chosen = self.models[name]
        return self.modeller(chosen.known).model(chosen.terms)

    @cached_property
    def final_cox(self) -> Model:
        """The final terms in a Cox model, whatever the study's family."""
        final = self.final
        return final.modeller.variant(family=COX).model(final.terms) if final.modeller.family.parametric else final

    @cached_property
    def final_risks(self) -> Risks | None:
        """The final model's absolute risks, where it has any. With imputation they are the first data set's."""
        return self._risks_of(self.final.first) if self.final.usable else None

    def completed_risks(self) -> Iterator[Risks]:
        """The same in each completed data set, one at a time, since each holds a copy of the data."""
        if self.final_risks:
            yield self.final_risks
            yield from filter(None, map(self._risks_of, islice(self.final.completed(), 1, None)))

    def _risks_of(self, model: Model) -> Risks | None:
        times = np.union1d(equal_steps(self.final.cohort, self.description.times), self.description.times)
        return self.penalised.risks(times) if self.study.penalised else risks_of(model, times, self.design.recurrent)

    @property
    def shrinkage(self) -> tuple[float, ...]:
        """The factor that has been applied to each cause's score, if any has."""
        found = (self.values(shrinkage_key(cause)) for cause in range(1, len(self.cohort.causes) + 1))
        return tuple(float(values["applied"]) for values in found if "applied" in values)

    @cached_property
    def prediction_risks(self) -> Risks | None:
        """Those that a prediction study validates and hands over."""
        return shrunk(self.final_risks, self.shrinkage) if self.final_risks and self.shrinkage else self.final_risks

    def completed_prediction_risks(self) -> Iterator[Risks]:
        """The same in each completed data set."""
        if self.prediction_risks:
            yield self.prediction_risks
            for risks in islice(self.completed_risks(), 1, None):
                yield shrunk(risks, self.shrinkage) if self.shrinkage else risks

    @cached_property
    def description(self) -> Description:
        cohort, unit = self.cohort, self.study.outcome.unit
        first = origin_of(cohort)
        last = float(cohort.time.max())
        shown = self.study.report.time_unit or unit_for_span(last - first, unit)
        return Description(
            variables=cohort.variables,
            exclusions=cohort.exclusions,
            causes=cohort.causes,
            censoring_reasons=cohort.censoring_reasons,
            shown_unit=shown,
            times=tuple(sorted(set(self.study.times))) or _default_times(cohort, first, last, unit, shown),
            ticks=round_times(first, last, unit, shown, most=8),
            notes=cohort.notes,
            has_entry=cohort.entry is not None,
            clustered=cohort.cluster is not None,
            states=self.study.multistate.names if self.study.multistate else (),
        )

    def results(self) -> Results:
        return Results(
            study=self.study,
            description=self.description,
            design=self.design,
            numbers=tuple(Numbers(key, values) for key, values in self.numbers.items()),
            model_terms=tuple(self.models.values()),
            decisions=tuple(self.decisions),
            findings=tuple(self.findings),
            figures=self.figures,
            saved_model=self.saved_model,
            recalibrated=self.recalibrated,
            left_out=tuple(self.left_out),
            answer=self.answer or Answer("not_fitted"),
        )


def shrinkage_key(cause: int) -> Key:
    return Key("shrinkage", "" if cause == 1 else Cause(cause))


def _default_times(cohort: Cohort, first: float, last: float, unit: TimeUnit, shown: TimeUnit) -> tuple[float, ...]:
    """Round times within follow-up. Where most events come long before the first, one more shows the early risk."""

    def before(end: float) -> tuple[float, ...]:
        return tuple(time for time in round_times(first, end, unit, shown, most=5) if first < time < end)

    if not (times := before(last)):
        return (last,)
    is_early = cohort.time[cohort.event] < first + (times[0] - first) / 3
    return (*before(times[0])[:1], *times) if 2 * np.count_nonzero(is_early) > len(is_early) else times
