"""What the report needs to know of the data beyond numbers: labels, levels and the time axis."""

from dataclasses import dataclass, field
from typing import Literal

from survreport.study.models import VariableType
from survreport.study.units import TimeUnit

POWERS = ("linear", "quadratic", "cubic", "quartic", "quintic")
# In a release, this stands for a number of rows that is hidden.
HIDDEN_ROWS = -1

ExclusionRule = Literal[
    "other_endpoint",
    "keep",
    "repeated_row",
    "after_cutoff",
    "after_horizon",
    "missing_time",
    "missing_status",
    "missing_cluster",
    "zero_length",
    "zero_weight",
    "not_at_landmark",
    "missing_focus",
]
NoteKind = Literal[
    "sheet_read",
    "units_row",
    "file_stacked",
    "rows_counted",
    "unmatched_join",
    "missing_in_keep",
    "time_from_column",
    "followed_to_cutoff",
    "censored_at_cutoff",
    "censored_at_horizon",
    "values_capped",
    "unused_updates",
    "rows_added",
    "rows_merged",
    "empty_level",
    "no_role",
]


@dataclass(frozen=True)
class VariableInfo:
    """A variable as it was coded: the study's declaration, completed from the data file.

    `levels` maps each code, as the study writes it, to its label; the first is the reference.
    A continuous variable with `cut` is ordinal here, with one level for each interval. Intervals are closed on the
    left, unless `quantiles` made them.
    """

    name: str
    label: str
    type: VariableType
    levels: dict[str, str] = field(default_factory=dict)
    unit: str | None = None
    per: float = 1.0
    log: bool = False
    cut: tuple[float, ...] = ()
    degree: int | None = None
    spline: int | None = None
    # The codes of declared levels that no analysed row has. They are not among `levels`.
    empty_levels: tuple[str, ...] = ()
    # The data file's own label for each level that has one. New data is checked against them.
    file_labels: dict[str, str] = field(default_factory=dict)
    # How the value comes from a file's columns, in this order: computed, refused outside `valid`, held within `cap`.
    formula: str | None = None
    valid: tuple[float, ...] = ()
    cap: tuple[float, ...] = ()
    # The file's codes for each level that `groups` made.
    groups: dict[str, tuple[str, ...]] = field(default_factory=dict)
    closed_on_the_right: bool = False
    # The levels' codes in their own order, where `reference` has moved one to the front.
    order: tuple[str, ...] = ()
    # A curve's declared knots and the value with which it is compared, both in the variable's own unit.
    knots: tuple[float, ...] = ()
    reference: float | None = None

    @property
    def is_factor(self) -> bool:
        return self.type != "continuous"

    @property
    def is_shown_doubled(self) -> bool:
        """Whether its ratios are shown for a doubling: it is a straight line in the logarithm, with no `per`."""
        return self.log and self.per == 1 and not (self.spline or self.degree)

    def column_names(self, reference: int, knots: int) -> tuple[str, ...]:
        """In a model where the level in the position `reference` has no column, or the spline has so many knots."""
        if self.is_factor:
            return tuple(code for i, code in enumerate(self.levels) if i != reference)
        if knots:
            return ("linear", *(f"spline{i}" for i in range(1, knots - 1)))
        return POWERS[: self.degree] if (self.degree or 1) > 1 else ("",)

    @property
    def rising(self) -> tuple[int, ...]:
        """The levels' positions from the lowest level to the highest. A trend runs in this order."""
        positions = {code: position for position, code in enumerate(self.levels)}
        return tuple(positions[code] for code in self.order or self.levels if code in positions)


@dataclass(frozen=True)
class Exclusion:
    """One step of the flow diagram. A `keep` step has the study's own `reason`; `missing_focus` has the variable.

    Where the diagram counts `subjects`, they are those who have no row left. In a trial `by_arm` has them by its codes.
    """

    rule: ExclusionRule
    rows: int
    column: str = ""
    reason: str = ""
    subjects: int | None = None
    by_arm: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class DataNote:
    """Something that happened to the data and excluded no row. `about` is a file's, column's or variable's name."""

    kind: NoteKind
    rows: int = 0
    about: str = ""
    level: str = ""


@dataclass(frozen=True)
class Description:
    """`times` are the report times and `ticks` mark each time axis; both are in the study's unit."""

    variables: dict[str, VariableInfo]
    exclusions: tuple[Exclusion, ...]
    causes: tuple[str, ...]
    censoring_reasons: tuple[str, ...]
    shown_unit: TimeUnit
    times: tuple[float, ...]
    ticks: tuple[float, ...]
    has_entry: bool
    clustered: bool
    notes: tuple[DataNote, ...] = ()
    states: tuple[str, ...] = ()
