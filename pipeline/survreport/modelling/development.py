"""Building a prediction study's models afresh, just as they were built, on other rows of the same cohort."""

from dataclasses import dataclass
from functools import cached_property

from survreport.arrays import Floats
from survreport.modelling.absolute_risk import Risks, modeller_of_cause
from survreport.modelling.modeller import Modeller
from survreport.modelling.penalised import Candidates
from survreport.modelling.selection import select
from survreport.study import Study
from survreport.study.terms import Terms


def fitted(modeller: Modeller, terms: Terms, times: Floats) -> Risks | None:
    """With imputation, in the first of the modeller's data sets."""
    model = modeller.completed[0].model(terms)
    return Risks(model, times) if model.usable else None


def shrunk(risks: Risks, factors: tuple[float, ...]) -> Risks:
    """With each cause's score multiplied by its factor, and its baseline fitted again."""
    modeller, terms = risks.model.modeller, risks.model.terms
    models = [
        modeller_of_cause(modeller, cause).model_at(terms, factor * fit.maximum.estimate[: len(fit.columns)])
        for cause, (fit, factor) in enumerate(zip(risks.fits, factors, strict=True), 1)
    ]
    return Risks.of_causes(models, risks.times)


@dataclass(eq=False)
class Developer:
    """It serves resamples and subsets of the `original` rows. `shrinkage` holds each cause's factor, if any apply."""

    study: Study
    original: Modeller
    shrinkage: tuple[float, ...] = ()

    @cached_property
    def _candidates(self) -> Candidates:
        return Candidates(self.original, self.study)

    def __call__(self, modeller: Modeller, times: Floats) -> Risks | None:
        """None where no model can be fitted."""
        if not modeller.cohort.event.any():
            return None
        if self.study.penalised:
            penalised = self._candidates.fit(modeller)
            return penalised.risks(times) if penalised.converged else None
        risks = fitted(modeller, select(modeller, self.study).terms, times)
        return shrunk(risks, self.shrinkage) if risks and self.shrinkage else risks
