"""The modeller of an imputed study: it fits every completed data set, and answers with the pooled results."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from survreport.arrays import Floats, Ints
from survreport.data.cohort import Cohort
from survreport.modelling.modeller import Model, Modeller, Test
from survreport.stats.fitting.fit import Fit
from survreport.stats.imputation.pooling import FitSummary, PooledFit
from survreport.study.families import Family
from survreport.study.terms import Term, Terms, VariableNames, variables_of

# A resample is pooled over this many of the data sets, which take turns.
FEW_DATA_SETS = 5
# Above this many rows in all the data sets together, their columns are made afresh for each fit.
MOST_ROWS_HELD = 2_000_000


class PooledModeller(Modeller):
    """Its own `cohort`, columns and risk sets are the first data set's.

    `imputed` names what differs between the data sets. None stands for all, where they do not even share their rows.
    """

    def __init__(self, members: Sequence[Modeller], imputed: frozenset[str] | None) -> None:
        first = members[0]
        super().__init__(first.cohort, first.family, first.ties, first.strata)
        self.codings, self._parent, self._blocks, self._whole = (
            first.codings,
            first._parent,
            first._blocks,
            first._whole,
        )
        self._members, self._imputed = tuple(members), imputed
        self._last_model: Model | None = None

    @property
    def completed(self) -> tuple[Modeller, ...]:
        return self._members

    def __getstate__(self) -> dict[str, object]:
        return vars(PooledModeller(self._members, self._imputed)) | {"_blocks": {}, "_whole": {}}

    def variant(
        self, *, family: Family | None = None, strata: VariableNames | None = None, cohort: Cohort | None = None
    ) -> Modeller:
        def own(member: Modeller) -> Cohort | None:
            return None if cohort is None else replace(cohort, values=member.cohort.values)

        assert cohort is None or self._imputed is not None
        members = [each.variant(family=family, strata=strata, cohort=own(each)) for each in self._members]
        return PooledModeller(members, self._imputed)

    def resampled(self, rows: Ints, cohort: Cohort) -> Modeller:
        def own(member: Modeller) -> Cohort:
            return replace(cohort, values={name: member.cohort.values[name][rows] for name in cohort.values})

        assert self._imputed is not None
        return PooledModeller([each.resampled(rows, own(each)) for each in self._members], self._imputed)

    def within(self, name: str, position: int) -> Modeller:
        same_rows = self._imputed is not None and name not in self._imputed
        members = [each.within(name, position) for each in self._members]
        return PooledModeller(members, self._imputed if same_rows else None)

    def for_resample(self, number: int) -> Modeller:
        start = number % len(self._members)
        return PooledModeller((self._members[start:] + self._members[:start])[:FEW_DATA_SETS], self._imputed)

    def define(self, name: str, columns: Callable[[Cohort], Floats]) -> str:
        return [each.define(name, columns) for each in self._members][-1]

    def forget(self, term: Term) -> None:
        self._last_model = None
        for each in self._members:
            each.forget(term)

    def forget_columns(self) -> None:
        self._last_model = None
        for each in self._members:
            each.forget_columns()

    def _differs(self, terms: Terms) -> bool:
        names = variables_of((*terms, *self.strata, *self.censoring_by))
        return self._imputed is None or self._has_defined(terms) or not self._imputed.isdisjoint(names)

    def _has_defined(self, terms: Terms) -> bool:
        return any(name not in self.cohort.variables for name in variables_of(terms))

    def model(self, terms: Terms) -> Model:
        if self._last_model is None or self._last_model.terms != terms:
            first, *others = self._members
            fit = first.model(terms).fit
            self._last_model = Model(
                self, terms, _pooled(fit, self._fits(others, terms)) if self._differs(terms) else fit
            )
        return self._last_model

    def _fits(self, members: Sequence[Modeller], terms: Terms) -> Iterable[Fit[Any]]:
        for member in members:
            yield member.model(terms).fit
            if len(self._members) * len(self.cohort) > MOST_ROWS_HELD and not self._has_defined(terms):
                member.forget_columns()

    def test(self, terms: Terms, *dropped: Term) -> Test:
        """By the pooled Wald test, unless no data set differs from another in these terms."""
        if not (self._differs(terms) and self.cohort.event.any()):
            return self._members[0].test(terms, *dropped)
        model = self.model(terms)
        return model.fit.wald(model.columns_of(*dropped))


def _pooled(first: Fit[Any], others: Iterable[Fit[Any]]) -> PooledFit:
    summaries, irregular = [FitSummary(first.coef, first.covariance, first.loglik)], []
    for fit in others:
        summaries.append(FitSummary(fit.coef, fit.covariance, fit.loglik))
        if not fit.maximum.regular or (fit.free != first.free).any():
            irregular.append(fit)
    converged = all(fit.maximum.converged for fit in (first, *irregular))
    maximum = replace(first.maximum, converged=converged)
    return PooledFit(first.family, first.columns, maximum, first.point, first.cluster, summaries, irregular)
