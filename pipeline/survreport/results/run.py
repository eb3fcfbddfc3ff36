"""The circumstances of a run, as plain data: who made it from what, and how it differs from the run before."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from survreport.results.keys import Key
from survreport.results.records import Value


@dataclass(frozen=True)
class StoredInput:
    """One input file, data frame or query result. Its snapshot under private/ is named by the hash."""

    name: str
    sha256: str
    size: int


@dataclass(frozen=True)
class Provenance:
    """All that decides a run's results. Every text but a version is a SHA-256 hash."""

    study: str
    inputs: dict[str, StoredInput]
    # The user's own templates and logo, by file name; `templates` covers the packaged ones.
    report_files: dict[str, str]
    templates: str
    code: str
    versions: dict[str, str]

    @property
    def input_hashes(self) -> dict[str, str]:
        return {role: stored.sha256 for role, stored in self.inputs.items()}


@dataclass(frozen=True)
class Edit:
    """A key of the study, or a piece of software, whose value differs. None stands for absent."""

    key: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class SubjectChanges:
    """Without `data.id` an altered row cannot be told from one removed and one added, so `identified` is false."""

    identified: bool
    added: int
    removed: int
    altered: int
    new_events: int
    withdrawn_events: int
    # How many subjects changed in their follow-up (under the empty name) and in each variable, by its label.
    altered_in: dict[str, int] = field(default_factory=dict)
    # Of `cluster` and `frailty`, each that groups the subjects of both runs differently.
    regrouped: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.added or self.removed or self.altered)


@dataclass(frozen=True)
class Estimate:
    """A main estimate with its interval. `label` names the comparison, and `measure` the kind of ratio or index."""

    key: Key
    measure: str
    label: str
    value: Value
    lower: Value
    upper: Value

    @property
    def is_ratio(self) -> bool:
        return self.measure != "concordance"

    @property
    def identity(self) -> tuple[Key, str, str]:
        """The label belongs to it, for a new reference level or unit makes another estimate of the same key."""
        return self.key, self.measure, self.label


@dataclass(frozen=True)
class Summary:
    """A run in one line."""

    subjects: int
    events: int
    estimates: tuple[Estimate, ...]

    def like(self, other: Estimate) -> Estimate | None:
        """This run's estimate of the same thing as another run's."""
        return next((own for own in self.estimates if own.identity == other.identity), None)


@dataclass(frozen=True)
class Move:
    """One estimate in two runs. It may be absent from either."""

    before: Estimate | None
    after: Estimate | None


@dataclass(frozen=True)
class Flip:
    """A decision or verdict whose outcome differs. None stands for a rule that did not come up."""

    rule: str
    label: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class Changes:
    """How a run differs from the earlier run `since`. `subjects` is None where its snapshots are not at hand."""

    since: str
    since_time: datetime
    before: Summary
    after: Summary
    same_inputs: bool
    subjects: SubjectChanges | None
    # Whether the validation data differ, and whether anything at all does in the data that the model was fitted to.
    new_validation: bool
    new_data: bool
    plan: tuple[Edit, ...]
    software: tuple[Edit, ...]
    moves: tuple[Move, ...]
    flips: tuple[Flip, ...]


@dataclass(frozen=True)
class Amendment:
    """A locked plan that replaced another once `earlier_runs` had shown their results."""

    time: datetime
    user: str
    reason: str
    earlier_runs: int
    edits: tuple[Edit, ...]


@dataclass(frozen=True)
class LockedPlan:
    """The plan in force. `earlier_runs` had been made when it was locked, and it replaced `earlier_locks` plans.

    Page one shows the `deviations` from it and the `amendments` that led to it, so locking again hides nothing.
    """

    time: datetime
    user: str
    reason: str
    earlier_runs: int
    earlier_locks: int
    deviations: tuple[Edit, ...]
    amendments: tuple[Amendment, ...] = ()

    @property
    def amended(self) -> tuple[Edit, ...]:
        return tuple(edit for amendment in self.amendments for edit in amendment.edits)


@dataclass(frozen=True)
class RunInfo:
    """`looks` counts the different cuts of the data analysed in this output folder, this one included."""

    id: str
    time: datetime
    user: str
    reason: str
    provenance: Provenance
    looks: int = 1
    changes: Changes | None = None
    plan: LockedPlan | None = None

    @property
    def version(self) -> str:
        return self.provenance.versions["survreport"]


@dataclass(frozen=True)
class Event:
    """One entry of the audit log, as the history shows it. `detail` is a signature's meaning or a kind of failure."""

    number: int
    kind: str
    time: datetime
    user: str
    reason: str
    run: str
    detail: str
    title: str = ""
    summary: Summary | None = None
    reports: tuple[str, ...] = ()


@dataclass(frozen=True)
class BatchRow:
    """How one study of a batch ended. `name` is its output folder within the batch's, and `run` its run's name."""

    name: str
    status: Literal["done", "unchanged", "refused", "error"]
    # For the terminal alone: it may quote the data.
    message: str = ""
    run: str = ""
    title: str = ""
    summary: Summary | None = None
    reports: tuple[str, ...] = ()

    @property
    def failed(self) -> bool:
        return self.status in ("refused", "error")
