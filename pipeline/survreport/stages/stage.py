"""A stage, and its declaration of the designs that it is valid for."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from survreport.errors import InputError
from survreport.results import Feature, LeftOut, Output
from survreport.stages.context import Analysis
from survreport.study import Study

Work = Callable[[Analysis], Iterable[Output]]

# Spelt out, so that no stage comes to honour a new feature without saying so. A stage honours imputation by asking
# the modeller, which pools; what it works out from a model's rows, it pools itself over `Model.completed()`.
ONE_ROW_EACH = frozenset({Feature.STRATA, Feature.CLUSTERS, Feature.ENTRY, Feature.COMPETING, Feature.IMPUTATION})
UNWEIGHTED = ONE_ROW_EACH | {Feature.SEVERAL_ROWS, Feature.RECURRENT, Feature.MULTISTATE}
WEIGHTED = UNWEIGHTED | {Feature.WEIGHTS}
ONE_WEIGHTED_ROW_EACH = ONE_ROW_EACH | {Feature.WEIGHTS}


@dataclass(frozen=True)
class Stage:
    work: Work
    honours: frozenset[Feature]
    # Whether the study asks for it at all.
    asked: Callable[[Study], object]
    # Later stages cannot do without it, so a design that it does not honour is refused.
    essential: bool

    @property
    def name(self) -> str:
        return self.work.__name__

    def __call__(self, analysis: Analysis) -> Iterable[Output]:
        if not self.asked(analysis.study):
            return ()
        unmet = tuple(feature for feature in analysis.design.features if feature not in self.honours)
        if unmet and self.essential:
            raise InputError(f"This type of study cannot yet allow for: {', '.join(unmet)}. Remove it from the study.")
        return [LeftOut(self.name, unmet)] if unmet else self.work(analysis)


def stage(
    *, honours: frozenset[Feature], asked: Callable[[Study], object] = lambda study: True, essential: bool = False
) -> Callable[[Work], Stage]:
    """Declare a stage. On a design with any feature beyond `honours`, it is left out and the report says why."""
    return lambda work: Stage(work, honours, asked, essential)
