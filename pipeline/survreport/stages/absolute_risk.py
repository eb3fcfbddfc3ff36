"""Absolute risks from a model. With competing events they come from the Fine-Gray model on the same terms."""

import numpy as np

from survreport.arrays import Floats, Ints
from survreport.stages.design import Values, variables_of
from survreport.stages.modelling import Model, Modeller
from survreport.stages.subjects import Subjects
from survreport.stats.predicted import MeanSurvival, baseline_of


def risk_model(model: Model) -> Model | None:
    """The model whose predictions are absolute risks. None where competing events meet values that change in time."""
    modeller, cohort = model.modeller, model.cohort
    if not cohort.has_competing:
        return model
    if cohort.subjects == len(cohort):
        return modeller.variant(family="fine_gray").model(model.terms)
    joined = Subjects(cohort).spells(
        {name: cohort.values[name] for name in (*variables_of(model.terms), *modeller.strata)}
    )
    if joined.subjects < len(joined):
        return None
    whole = Modeller(joined, "fine_gray", modeller.ties, modeller.strata)
    whole.design = modeller.design
    return whole.model(model.terms)


class Risks:
    """Predictions of one fitted model for any rows. Times must rise."""

    def __init__(self, model: Model) -> None:
        self.model, self.baseline = model, baseline_of(model.fit)

    def strata_of(self, values: Values) -> Ints | None:
        """The stratum of each row, or -1 for a combination that the model never saw."""
        modeller, cohort = self.model.modeller, self.model.cohort
        if modeller.stratum is None:
            return None
        shape = [len(cohort.variables[name].levels) for name in modeller.strata]

        def combined(columns: Values) -> Ints:
            return np.ravel_multi_index([columns[name].astype(np.intp) for name in modeller.strata], shape)

        seen, asked = np.unique(combined(cohort.values)), combined(values)
        found = np.minimum(np.searchsorted(seen, asked), len(seen) - 1)
        return np.where(seen[found] == asked, found, -1)

    def last_time(self, stratum: int | None = None) -> float:
        cohort = self.model.cohort
        return float((cohort.time if stratum is None else cohort.time[self.model.modeller.stratum == stratum]).max())

    def survival(self, predictor: Floats, strata: Ints | None, times: Floats) -> Floats:
        """One minus the risk, as (times, rows)."""
        return np.exp(-self.baseline.cumulative_hazard(predictor, strata, times))

    def mean_survival(self, values: Values, times: Floats) -> MeanSurvival:
        return self.baseline.mean_survival(self.model.standardised(values), self.strata_of(values), times)
