"""The answer: what page one says, decided once. Page one, the index, `diff` and `Run.estimates` all read it."""

from dataclasses import dataclass, replace
from typing import Literal

from survreport.results.design import Measure
from survreport.results.keys import Key
from survreport.results.looks import Look
from survreport.results.records import Value
from survreport.study.terms import Terms, VariableNames

Status = Literal["answered", "described", "no_events", "not_fitted", "one_group", "hidden"]
MainFigure = Literal["curves", "standardised", "forest", "dose_response", "calibration"]
# A trial's log-rank test, in the form that its design requires; Wald's test of a ratio; or a hypothesis's own test.
DeclaredTest = Literal[
    "logrank",
    "stratified",
    "robust_score",
    "stratified_robust_score",
    "wald",
    "robust_wald",
    "fleming-harrington",
    "maxcombo",
    "rmst",
]


@dataclass(frozen=True)
class Lead:
    """One of page one's main estimates.

    Its numbers are under `key`, and `source` is the row of the fit that gave them. `claim` is −1 if page one says that
    events come less often, 1 if more often, and otherwise 0.
    """

    key: Key
    source: Key
    measure: Measure | Literal["concordance", "rmst", "rmtl"]
    value: Value
    lower: Value
    upper: Value
    claim: int = 0
    # Whether the trial's hypothesis was met, where it has one.
    met: bool | None = None

    @property
    def is_difference(self) -> bool:
        """Whether it is a difference of restricted means, in the study's unit."""
        return self.measure in ("rmst", "rmtl")

    @property
    def succeeds(self) -> bool:
        return bool(self.claim) if self.met is None else self.met

    def withdrawn(self) -> "Lead":
        return replace(self, claim=0, met=None if self.met is None else False)

    def side_of(self, null: float) -> int | None:
        """Where the interval lies, if there is one: −1 wholly below the null, 1 wholly above, and 0 across it."""
        if not (isinstance(self.lower, float) and isinstance(self.upper, float)):
            return None
        return (self.lower > null) - (self.upper < null)

    @property
    def excludes_one(self) -> bool | None:
        """Whether a ratio's interval does, if it has one."""
        side = self.side_of(1)
        return None if side is None else side != 0


@dataclass(frozen=True)
class Answer:
    status: Status
    leads: tuple[Lead, ...] = ()
    test: DeclaredTest | None = None
    # The terms that page one says are associated with the outcome, the strongest evidence first.
    associated: Terms = ()
    # What the leads are adjusted for, beside the strata.
    adjusted_for: Terms = ()
    # The terms whose hazards are not proportional, so that their ratios are averages.
    averages: Terms = ()
    # The variables within whose levels page one goes on to give an exposure's ratios.
    modifiers: VariableNames = ()
    # The model whose ratios page one's figure and periods show: `answer` where they allow for more than `final`'s do.
    model: str = "final"
    # Where the clusters are few enough for the leads to take a correction, their number.
    few_clusters: int | None = None
    # Page one's time, and the model of `absolute_risk` that its `answer_risk` rows come from.
    time: float | None = None
    risk_source: str = ""
    # The rows of the restricted means that are adjusted as the leads are, the reference first.
    means: tuple[Key, ...] = ()
    # Where some enter late: the time at which a subject must be free of the event for the risks to apply.
    conditional_on: float | None = None
    figure: MainFigure = "curves"
    failed_checks: tuple[str, ...] = ()
    # Whether the plan's order of testing reached this analysis; if not, it claims nothing. None without such an order.
    tested: bool | None = None
    # In a monitored trial: the look that gave the verdict, and its number. If it is an earlier one, this is follow-up.
    look: Look | None = None
    look_number: int = 0
    is_follow_up: bool = False
