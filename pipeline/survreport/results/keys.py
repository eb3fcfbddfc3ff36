"""Where a number belongs. A key holds names, codes, positions and times; it becomes text only in results.csv."""

from dataclasses import dataclass
from typing import NamedTuple

from survreport.results.description import Description
from survreport.study.terms import Level, Term, spelt


@dataclass(frozen=True)
class Cause:
    """A competing event, by its number in `Cohort.cause`: 2 is the first."""

    cause: int


@dataclass(frozen=True)
class Reason:
    """A reason for censoring, by its position in `Description.censoring_reasons`."""

    reason: int


@dataclass(frozen=True)
class State:
    """A state, by its position in `Description.states`."""

    state: int


@dataclass(frozen=True)
class Transition:
    """A move between states, counted from 1 in the study's order."""

    transition: int


@dataclass(frozen=True)
class Round:
    """A round of tests in a selection, counted from 1."""

    round: int


@dataclass(frozen=True)
class Step:
    """The model with which one step of a strategy tries one variable."""

    step: str
    variable: str


class Where(NamedTuple):
    """Among the subjects at one level or quartile of a variable."""

    variable: str
    code: str


ModelName = str | Cause | Reason | State | Transition | Round | Step
# A time in the study's unit; some of the subjects; or a named period or sample, such as `early` or `external`.
At = float | Where | str


class TextKey(NamedTuple):
    """The first five columns of results.csv."""

    analysis: str
    model: str = ""
    term: str = ""
    level: str = ""
    at: str = ""


class Key(NamedTuple):
    """`analysis` is one of results/declared. A part that does not apply is the empty string."""

    analysis: str
    model: ModelName = ""
    term: Term = ""
    level: Level = ""
    at: At = ""

    @property
    def time(self) -> float | None:
        return self.at if isinstance(self.at, float) else None

    @property
    def model_name(self) -> str:
        """The model, where it is known to be a plain name."""
        assert isinstance(self.model, str)
        return self.model

    @property
    def variable(self) -> str:
        """The term, where it is known to be no product."""
        assert isinstance(self.term, str)
        return self.term

    @property
    def code(self) -> str:
        """The level of such a term."""
        assert isinstance(self.level, str)
        return self.level

    def as_text(self, description: Description) -> TextKey:
        model = model_text(self.model, description)
        return TextKey(self.analysis, model, spelt(self.term), spelt(self.level), at_text(self.at))


def at_time(time: float) -> float:
    """A time as the `at` of a key, without the rounding error that would make two keys of it."""
    return float(f"{time:.12g}")


def at_text(at: At) -> str:
    if isinstance(at, Where):
        return f"{at.variable}={at.code}"
    return at if isinstance(at, str) else f"{at:.12g}"


def model_text(model: ModelName, description: Description) -> str:
    match model:
        case str():
            return model
        case Cause(number):
            return description.causes[number - 1]
        case Reason(position):
            return description.censoring_reasons[position]
        case State(position):
            return description.states[position]
        case Transition(number):
            return f"transition:{number}"
        case Round(number):
            return f"round:{number}"
        case Step(step, variable):
            return f"{step}:{variable}"
