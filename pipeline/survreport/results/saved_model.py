"""A prediction model in a form that others can use, and its saved form, model.json."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict

from survreport.results.description import VariableInfo
from survreport.study.families import Link
from survreport.study.terms import Level, Product, Term, Terms, parse_term
from survreport.study.units import TimeUnit


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Predictor(Part):
    """A variable's frozen coding, and what the development rows can support.

    `knots` and `centre` are on the model's scale; `range` is in the variable's own unit, and rounded outwards.
    Only models of format 1 have a `median`.
    """

    variable: VariableInfo
    reference: int = 0
    knots: tuple[float, ...] = ()
    centre: float = 0.0
    range: tuple[float, float] | None = None
    median: float | None = None
    levels_without_events: tuple[str, ...] = ()

    @property
    def accepted(self) -> tuple[float, float] | None:
        """The values that get a risk: up to half the range's width beyond it. Further out, a slip is likelier."""
        if self.range is None:
            return None
        low, high = self.range
        width = high - low
        lowest = low - width / 2
        if low >= 0:
            # Where the values keep well clear of zero, as adults' ages do, half the lowest is far out already.
            lowest = max(lowest, low / 2 if low > width / 10 else 0)
        if self.variable.log:
            lowest = max(lowest, low * (low / high) ** 0.5)
        return lowest, high + width / 2


class Coefficient(Part):
    term: str
    level: str
    value: float


class Baseline(Part):
    """For one level of each stratifying variable, a value at each time; None past that stratum's follow-up."""

    levels: tuple[str, ...]
    values: tuple[float | None, ...]


class CauseModel(Part):
    """One cause's Cox model, where events compete. Its `coefficients` are in the order of the saved model's.

    For each stratum and interval of time, `jumps` adds up the baseline hazard's jumps, and `squares` their squares.
    """

    outcome: str
    intercept: float
    coefficients: tuple[float, ...]
    jumps: tuple[tuple[float, ...], ...]
    squares: tuple[tuple[float, ...], ...]


class SavedModel(Part):
    """The score is `intercept` plus each coefficient times its column; it is zero for the mean of the columns."""

    format: Literal[1, 2] = 2
    outcome: str
    family: str
    link: Link | Literal["causes"]
    time_unit: TimeUnit
    times: tuple[float, ...]
    predictors: dict[str, Predictor]
    terms: tuple[str, ...]
    intercept: float
    coefficients: tuple[Coefficient, ...]
    strata: tuple[str, ...]
    baselines: tuple[Baseline, ...]
    # With the link `causes`: the event's model and each competing cause's, and how many intervals lead up to each time.
    causes: tuple[CauseModel, ...] = ()
    intervals: tuple[int, ...] = ()

    @property
    def model_terms(self) -> Terms:
        return tuple(map(parse_term, self.terms))

    def as_dict(self) -> dict[str, object]:
        """For the report's calculator. Templates may not call a model's inherited methods."""
        accepted = {name: predictor.accepted for name, predictor in self.predictors.items()}
        return self.model_dump(mode="json") | {"accepted": accepted}


def column_names(predictors: dict[str, Predictor], term: Term) -> tuple[Level, ...]:
    """In the order of the term's coefficients."""
    if isinstance(term, Product):
        firsts, seconds = (column_names(predictors, name) for name in term)
        return tuple(Product(str(first), str(second)) for second in seconds for first in firsts)
    predictor = predictors[term]
    return predictor.variable.column_names(predictor.reference, len(predictor.knots))


# What of a published model is fitted again: its baseline, or the slope of its score too.
Recalibration = Literal["baseline", "slope"]


@dataclass(frozen=True)
class Recalibrated:
    name: Recalibration
    model: SavedModel


def model_file(recalibrated: str | None = None) -> str:
    """Within a run's folder."""
    return f"model-recalibrated-{recalibrated}.json" if recalibrated else "model.json"
