"""The parts of the study file that make it an analysis plan: its hypothesis, its looks and its further analyses."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Discriminator, Field, Tag

from survreport.study import limits
from survreport.study.fields import AnyCase, Duration, Names, OneOrMore, Positive, Section, Text

# The name of the study's own analysis.
PRIMARY = "primary"
Role = Literal["secondary", "sensitivity", "negative-control"]


class FurtherAnalysis(Section):
    """Each named entry changes the study by any of its keys, as a `matrix` alternative does. `null` removes a key."""

    model_config = ConfigDict(extra="allow")

    role: Annotated[Role, AnyCase]
    """Another endpoint; the same question under other assumptions; or an outcome that cannot be affected."""
    title: Text | None = None
    """Its name in the report. Default: its outcome's label or its population, where that is its own."""


class Holm(Section):
    """In place of a fixed sequence, analyses that share one level."""

    holm: Names
    """Their names."""


def _has_keys(value: Any) -> str:
    return WITH_KEYS if isinstance(value, dict | Section) else PLAIN


# A key that takes either form is judged by the one that it has. These tags are no part of a fault's place.
WITH_KEYS, PLAIN = "[with keys]", "[plain]"
ByForm = Discriminator(_has_keys)
Testing = Annotated[Annotated[Names, Tag(PLAIN)] | Annotated[Holm, Tag(WITH_KEYS)], ByForm]


Power = Annotated[float, Field(ge=0, le=10)]
TestName = Literal["logrank", "wald", "rmst", "maxcombo"]
TestKind = TestName | Literal["fleming-harrington"]
# The powers of the four tests of which MaxCombo takes the most extreme.
MAXCOMBO = ((0.0, 0.0), (0.0, 1.0), (1.0, 0.0), (1.0, 1.0))


class FlemingHarrington(Section):
    """A log-rank test with the weights S^ρ (1 − S)^γ, where S is the pooled survival just before each event."""

    powers: Annotated[tuple[Power, ...], Field(alias="fleming-harrington")]
    """ρ and γ. `[0, 1]` stresses late events, and `[1, 0]` early ones."""


class Hypothesis(Section):
    """What a trial sets out to show, and the test that decides it."""

    test: Annotated[Annotated[TestName, AnyCase, Tag(PLAIN)] | Annotated[FlemingHarrington, Tag(WITH_KEYS)], ByForm] = (
        "logrank"
    )
    """The deciding test; or `{fleming-harrington: [0, 1]}`."""
    sides: Annotated[int, Field(ge=1, le=2)] = 2
    """Whether the test is one-sided or two-sided."""
    alpha: Annotated[float, Field(ge=1e-6, lt=0.5)] | None = None
    """The test's level. Default: `settings.alpha`, halved for one side."""
    benefit: Annotated[Literal["lower", "higher"] | None, AnyCase] = None
    """How the hazard moves if the treatment works: `higher` for an event such as recovery."""
    margin: Positive | None = None
    """For non-inferiority, the worst hazard ratio that is acceptable. Wald's statistic tests it."""

    @property
    def kind(self) -> TestKind:
        return "fleming-harrington" if isinstance(self.test, FlemingHarrington) else self.test

    @property
    def powers(self) -> tuple[tuple[float, ...], ...]:
        """Those of each weighted log-rank test that is needed."""
        if isinstance(self.test, FlemingHarrington):
            return (self.test.powers,)
        return MAXCOMBO if self.test == "maxcombo" else ()

    @property
    def direction(self) -> int:
        """The sign of z if the treatment works; 0 where a difference either way would meet the hypothesis."""
        return {"lower": -1, "higher": 1, None: 0}[self.benefit]


Events = Annotated[int, Field(ge=1, le=limits.ROWS)]
Counts = Annotated[tuple[Events, ...], OneOrMore, Field(max_length=limits.DECLARED_LOOKS)]


class HwangShihDecani(Section):
    """A family of spending functions, from cautious to bold."""

    gamma: Annotated[float, Field(alias="hwang-shih-decani", ge=-40, le=40)]
    """γ. With −4 it is close to O'Brien and Fleming's, and with 1 to Pocock's."""


Spending = Literal["obrien-fleming", "pocock"]


class Monitoring(Section):
    """Interim looks that spend the hypothesis's alpha. Each run that compares the arms on more events is a look."""

    events: Events
    """The number of events planned for the final analysis."""
    spending: Annotated[
        Annotated[Spending, AnyCase, Tag(PLAIN)] | Annotated[HwangShihDecani, Tag(WITH_KEYS)], ByForm
    ] = "obrien-fleming"
    """Lan and DeMets's spending function of this shape; or `{hwang-shih-decani: -4}`."""
    at: Counts = ()
    """The events at which interim looks are planned. Between them a run gives the open report. Default: every run."""
    earlier: Counts = ()
    """The events at looks that were made outside this output folder."""
    final: bool = False
    """Whether this look is the last, and spends all that is left, whatever its count."""

    def ahead_of(self, events: int) -> tuple[int, ...]:
        """The planned looks that this count has not reached, the final one last."""
        return tuple(count for count in dict.fromkeys((*self.at, self.events)) if count > events)


class TippingPoint(Section):
    """How much worse the treated who left early must have fared for the verdict to turn."""

    reasons: Annotated[Names, Field(min_length=1)]
    """The reasons for censoring that may have been informative, as the report names them, or their codes."""
    imputations: Annotated[int, Field(ge=2, le=1000)] = 50
    """How many completed data sets are pooled at each factor."""


class Extrapolation(Section):
    """Parametric survival curves for each arm by itself, beyond follow-up, for an economic model."""

    horizon: Duration
    """The time up to which the curves, and their means, are taken."""
    times: Annotated[tuple[Duration, ...], OneOrMore, Field(max_length=limits.EXTRAPOLATED_TIMES)] = ()
    """The times at which survival is given. Default: the horizon."""
