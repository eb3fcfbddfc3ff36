"""The bootstrap of optimism, which builds every model afresh in each resample.

Harrell's optimism is how much better a resample's model does there than in the original rows. A penalised model may
have many more candidates than subjects, and so remembers those who were drawn. It is tried on those who were not,
and corrected by the .632+ rule: Efron and Tibshirani (1997), JASA 92:548.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from survreport.arrays import Flags, Floats
from survreport.modelling.absolute_risk import Risks
from survreport.modelling.development import Developer, fitted
from survreport.modelling.modeller import Modeller
from survreport.results import Finding, Key, Output, Where, numbers
from survreport.stages.context import Analysis
from survreport.stages.prediction.equation import Equation, for_calibration
from survreport.stages.prediction.measures import CONCORDANCE, SLOPE, Assessment, Measures, Name, Plan, Sample
from survreport.stages.prediction.performance import Optimism, Performance, mean_where_defined
from survreport.stages.prediction.subsets import groups_of
from survreport.stages.resampling import stability
from survreport.study import Study
from survreport.study.terms import Terms

TOLERATED_FAILURES = 0.1
# The share of subjects that a resample holds, on average.
DRAWN = 0.632
FEWEST_FOR_AN_ERROR = 20


class Part(NamedTuple):
    """The study's own model or a `compared` one, in all the rows or `among` some."""

    compared: str = ""
    among: Where | None = None


@dataclass(frozen=True)
class Resample:
    """`found` holds Harrell's optimism or, for a penalised study, the measures in the subjects who were not drawn."""

    terms: Terms
    found: dict[Part, Measures]


@dataclass
class Trial:
    """Builds the models in a resample, and tries them."""

    study: Study
    plan: Plan
    shrinkage: tuple[float, ...] = ()
    # What one worker's resamples share.
    _shared: tuple[Developer, Sample, dict[Where, Flags]] | None = None

    def __call__(self, resample: Modeller, original: Modeller) -> Resample | None:
        if self._shared is None or self._shared[0].original is not original:
            groups = groups_of(original.cohort, self.study.validation.by)
            whole = Sample(for_calibration(original), self.plan)
            self._shared = Developer(self.study, original, self.shrinkage), whole, groups
        develop, whole, groups = self._shared
        if not (own := develop(resample, self.plan.times)):
            return None
        terms = own.model.terms
        others = {name: fitted(resample, each, self.plan.times) for name, each in self.study.compared.items()}
        if self.study.penalised:
            return Resample(terms, self._in_those_not_drawn({"": own, **others}, resample, whole, groups))

        forecasts = {
            name: (
                Equation(risks).own_forecast(self.plan.times),
                Equation(risks).forecast_for(original, self.plan.times),
            )
            for name, risks in {"": own, **others}.items()
            if risks
        }
        # The measures need about as much memory again as the columns that are now done with.
        del own, others
        resample.forget_columns()
        drawn, found = Sample(for_calibration(resample), self.plan), {}
        # In its own rows a model's slope is one, unless it is shrunk or its risk combines several models.
        slope_is_one = not (resample.cohort.has_competing or self.shrinkage)
        for name, (at_home, away) in forecasts.items():
            built, tested = Assessment(drawn, at_home), Assessment(whole, away)
            found[Part(name)] = _less(_measures(built, slope_is_one), _measures(tested))
            for where, rows in groups.items() if not name else ():
                if rows[resample.rows].any():
                    within = built.take(rows[resample.rows]), tested.take(rows)
                    found[Part(among=where)] = _less(*map(_measures, within))
        return Resample(terms, found)

    def _in_those_not_drawn(
        self, models: dict[str, Risks | None], resample: Modeller, whole: Sample, groups: dict[Where, Flags]
    ) -> dict[Part, Measures]:
        left = np.bincount(resample.rows, minlength=len(whole.modeller.cohort)) == 0
        found = {}
        for name, risks in models.items():
            if risks and left.any():
                tested = Assessment(whole, Equation(risks).forecast_for(whole.modeller, self.plan.times))
                found[Part(name)] = _measures(tested.take(left))
                for where, rows in groups.items() if not name else ():
                    if (rows & left).any():
                        found[Part(among=where)] = _measures(tested.take(rows & left))
        return found


def _measures(assessment: Assessment, slope_is_one: bool = False) -> Measures:
    return assessment.measures() | {SLOPE: 1.0 if slope_is_one else assessment.slope_alone()}


def _less(first: Measures, second: Measures) -> Measures:
    return {name: first[name] - second[name] for name in first if name in second}


@dataclass(frozen=True)
class Resamples:
    """Those in which a model could be fitted."""

    fitted: list[Resample]
    penalised: bool

    def corrected(self, apparent: Performance, part: Part) -> Performance | None:
        found = [resample.found[part] for resample in self.fitted if part in resample.found]
        if not found:
            return None
        names = dict.fromkeys(name for measures in found for name in measures)
        by_name = {name: np.array([measures[name] for measures in found if name in measures]) for name in names}
        if self.penalised:
            return apparent.corrected(_by_the_632_rule(apparent, by_name))
        return apparent.corrected(Optimism({name: mean_where_defined(values) for name, values in by_name.items()}))

    def error_of_difference(self, compared: str, name: Name) -> float:
        """In a penalised study, the spread of the study's model less another, in the subjects who were not drawn."""
        pairs = (each.found for each in self.fitted if {Part(), Part(compared)} <= each.found.keys())
        return _spread(
            np.array([pair[Part()].get(name, np.nan) - pair[Part(compared)].get(name, np.nan) for pair in pairs])
        )


def _spread(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(known.std(ddof=1)) if len(known) >= FEWEST_FOR_AN_ERROR else np.nan


def _by_the_632_rule(apparent: Performance, not_drawn: dict[Name, Floats]) -> Optimism:
    """The more of its concordance that a model loses in those not drawn, the more weight they get in every measure."""
    if not np.ptp(apparent.assessment.forecast.score):
        # A model that tells nobody apart has nothing to lose.
        return Optimism({name: 0 * value for name, value in apparent.measures.items()})
    concordance = apparent.number(*CONCORDANCE)
    lost = (concordance - mean_where_defined(not_drawn[CONCORDANCE])) / max(concordance - 0.5, 1e-9)
    weight = DRAWN / (1 - (1 - DRAWN) * np.clip(lost, 0, 1))
    measures = {name: value for name, value in apparent.measures.items() if name in not_drawn}
    amounts = {name: weight * (value - mean_where_defined(not_drawn[name])) for name, value in measures.items()}
    # A penalty makes the apparent slope too steep, and a resample that keeps little has a wild one.
    slopes = not_drawn[SLOPE][~np.isnan(not_drawn[SLOPE])]
    amounts[SLOPE] = measures[SLOPE] - (np.median(slopes) if len(slopes) else np.nan)
    errors = {name: _spread(not_drawn[name]) for name in apparent.errors if name in not_drawn}
    return Optimism(amounts, errors)


def resample_counts(analysis: Analysis, resamples: list[Resample | None]) -> Iterator[Output]:
    study, key, failed = analysis.study, Key("validation", "corrected"), resamples.count(None)
    yield numbers(key, {"resamples": len(resamples), "failed": failed})
    if failed:
        yield Finding("resamples_failed", key, failed=failed > TOLERATED_FAILURES * len(resamples))
    # A study that asks for `selection.bootstrap` gets its shares from those resamples.
    if study.selection_method not in ("full", "ridge") and study.selection.bootstrap is None:
        chosen = [resample.terms if resample else None for resample in resamples]
        yield from stability(study.others, chosen, analysis.final.terms)
