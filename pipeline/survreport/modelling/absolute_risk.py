"""Absolute risks from a model. With competing events they come from the Fine-Gray model on the same terms."""

from survreport.arrays import Floats, Ints
from survreport.data.cohort import match_strata
from survreport.modelling.coding import Values
from survreport.modelling.modeller import Model, Modeller
from survreport.modelling.subjects import Subjects
from survreport.stats.absolute_risk.predicted import MeanSurvival, baseline_of
from survreport.study.families import FINE_GRAY
from survreport.study.terms import variables_of


def risk_model(model: Model) -> Model | None:
    """The model whose predictions are absolute risks. None where competing events meet values that change in time."""
    modeller, cohort = model.modeller, model.cohort
    if not cohort.has_competing:
        return model
    if cohort.subjects == len(cohort):
        return modeller.variant(family=FINE_GRAY).model(model.terms)
    joined = Subjects(cohort).spells(
        {name: cohort.values[name] for name in (*variables_of(model.terms), *modeller.strata)}
    )
    if joined.subjects < len(joined):
        return None
    whole = Modeller(joined, FINE_GRAY, modeller.ties, modeller.strata)
    whole.codings = modeller.codings
    return whole.model(model.terms)


class Risks:
    """Predictions of one fitted model for any rows. Times must rise. Where events recur, it `counts` them."""

    def __init__(self, model: Model, counts: bool = False) -> None:
        self.model, self.baseline, self.counts = model, baseline_of(model.fit), counts

    def strata_of(self, values: Values) -> Ints | None:
        """The stratum of each row, or -1 for a combination that the model never saw."""
        modeller, cohort = self.model.modeller, self.model.cohort
        if modeller.stratum is None:
            return None
        return match_strata([cohort.variables[name] for name in modeller.strata], cohort.values, values)

    def last_time(self, stratum: int | None = None) -> float:
        cohort = self.model.cohort
        return float((cohort.time if stratum is None else cohort.time[self.model.modeller.stratum == stratum]).max())

    def mean_survival(self, values: Values, times: Floats) -> MeanSurvival:
        return self.baseline.mean_survival(self.model.standardised(values), self.strata_of(values), times, self.counts)
