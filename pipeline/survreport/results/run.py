"""The circumstances of a run, as plain data: who made it from what, and how it differs from the run before."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

from survreport.results.keys import Key
from survreport.results.looks import View
from survreport.results.records import Value

Change = Literal["rounded", "recomputed", "coarsened", "hidden", "withheld", "renamed"]
BatchStatus = Literal["done", "unchanged", "earlier", "refused", "error"]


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
    """A main estimate with its interval. `label` names the comparison, and `measure` the kind of ratio or index.

    `contrast` says in codes what it compares, so a new reference level or step makes another estimate of the same
    key, while a new label does not. `claim` is page one's: −1 if events come less often, 1 if more, and otherwise 0.
    """

    key: Key
    measure: str
    label: str
    value: Value
    lower: Value
    upper: Value
    contrast: str = ""
    claim: int = 0

    @property
    def is_ratio(self) -> bool:
        return self.measure != "concordance" and not self.is_difference

    @property
    def is_difference(self) -> bool:
        """Whether it is a difference of restricted means, in the study's unit."""
        return self.measure in ("rmst", "rmtl")

    @property
    def kind(self) -> str:
        return "ratio" if self.is_ratio else "number" if self.is_difference else "index"

    @property
    def null(self) -> float:
        return 1.0 if self.is_ratio else 0.0 if self.is_difference else 0.5

    @property
    def is_known(self) -> bool:
        return isinstance(self.value, float)

    @property
    def has_limits(self) -> bool:
        return isinstance(self.lower, float) and isinstance(self.upper, float)

    @property
    def identity(self) -> tuple[object, ...]:
        return self.key.term, self.key.level, self.measure, self.contrast

    def for_a_doubling(self) -> "Estimate":
        """A ratio for one step of a natural logarithm, raised to the power ln 2. Any other is as it was."""
        if self.contrast != contrast_code(None, 1, log=True) or self.key.level:
            return self
        ratios = self.value, self.lower, self.upper
        value, lower, upper = (each ** math.log(2) if isinstance(each, float) else each for each in ratios)
        return replace(self, value=value, lower=lower, upper=upper, contrast=contrast_code(None, math.log(2), log=True))


def contrast_code(reference: str | None, per: float, log: bool) -> str:
    """A factor's ratios are against its `reference` level; another variable's are for a step."""
    return f"per {per:g}{' of the log' * log}" if reference is None else f"against {reference}"


@dataclass(frozen=True)
class Summary:
    """A run in one line: its answer with labels, which the manifest keeps so that a long history lists quickly."""

    subjects: int
    events: int
    estimates: tuple[Estimate, ...]
    failed_checks: int = 0

    @property
    def read_with_care(self) -> bool:
        return self.failed_checks > 0

    def like(self, other: Estimate) -> Estimate | None:
        """This run's estimate of the same thing as another run's."""
        forms = (form for own in self.estimates for form in (own, own.for_a_doubling()))
        return next((form for form in forms if form.identity == other.identity), None)


@dataclass(frozen=True)
class Move:
    """One estimate in two runs. It may be absent from either."""

    before: Estimate | None
    after: Estimate | None

    @property
    def latest(self) -> Estimate | None:
        return self.after or self.before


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
    # What to open in the earlier run's folder.
    since_file: str = "results.csv"

    @property
    def changed(self) -> list[str]:
        """Which of the `data`, the `validation` data, the `study` and the `software` differ."""
        data = self.new_data or self.subjects or (self.subjects is not None and self.subjects.regrouped)
        differs = {"data": data, "validation": self.new_validation, "study": self.plan, "software": self.software}
        return [what for what, found in differs.items() if found]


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
class Alteration:
    """What a release did to some `parts` of one `result`: an analysis's statistics, a figure, or the description."""

    result: str
    change: Change
    parts: tuple[str, ...] = ()


@dataclass(frozen=True)
class ReleaseInfo:
    """`manifest` is the hash of the run's manifest, which stands for all its files."""

    manifest: str
    alterations: tuple[Alteration, ...]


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
    view: View = "full"
    # How `hypothesis` and `monitoring` differ from those of the earlier looks.
    changed_after_a_look: tuple[Edit, ...] = ()
    release: ReleaseInfo | None = None

    @property
    def version(self) -> str:
        return self.provenance.versions["survreport"]


@dataclass(frozen=True)
class Signature:
    """`key` is the fingerprint of the SSH key."""

    meaning: str
    user: str
    time: datetime
    key: str


def keys_in_several_roles(signatures: Sequence[Signature]) -> dict[str, list[str]]:
    """Of one run's signatures: each key that signed with more than one meaning, and those meanings."""
    keys = dict.fromkeys(signature.key for signature in signatures if signature.key)
    roles = {key: list(dict.fromkeys(each.meaning for each in signatures if each.key == key)) for key in keys}
    return {key: meanings for key, meanings in roles.items() if len(meanings) > 1}


@dataclass(frozen=True)
class Event:
    """One entry of the audit log, as the history shows it.

    `detail` is a signature's meaning, a kind of failure, `overtaken`, or a run's view.
    A run that `holds_rows` must not be shared.
    """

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
    signatures: tuple[Signature, ...] = ()
    holds_rows: bool = False

    @property
    def shared_keys(self) -> dict[str, list[str]]:
        return keys_in_several_roles(self.signatures)


@dataclass(frozen=True)
class BatchRow:
    """How one study of a batch ended. `name` is its output folder within the batch's, and `run` its run's name."""

    name: str
    status: BatchStatus
    # For the terminal alone: it may quote the data.
    message: str = ""
    run: str = ""
    title: str = ""
    summary: Summary | None = None
    reports: tuple[str, ...] = ()

    @property
    def failed(self) -> bool:
        return self.status in ("refused", "error")
