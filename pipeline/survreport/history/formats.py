"""What the trail stores. Each format has a version, and every later release must open each version."""

from datetime import datetime
from typing import Final, Literal

from pydantic import BaseModel, ConfigDict

from survreport.results import Results
from survreport.results.looks import Look, View
from survreport.results.run import Provenance, Summary
from survreport.study.resolved import Resolved

# The one that this release writes.
FORMAT: Final = 2
Kind = Literal["run", "skipped", "failed", "lock", "signature", "release"]
Meaning = Literal["author", "review", "approval"]
Failure = Literal["refused", "error", "interrupted"]


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    format: Literal[1, 2] = FORMAT


class StoredStudy(Stored):
    """A run's study.json, and a plan's plans/N.json."""

    study: Resolved

    def as_json(self) -> bytes:
        return self.model_dump_json(indent=1).encode() + b"\n"


class StoredResults(Stored):
    """results.json: each analysis by its name, the primary one first. Their studies have a study file's keys."""

    analyses: dict[str, Results]

    def as_json(self) -> bytes:
        return self.model_dump_json(by_alias=True).encode()


class Entry(Stored):
    """One line of audit.jsonl. It holds no data value, and so no error's text, which may quote one."""

    number: int
    previous: str
    kind: Kind
    time: datetime
    user: str
    reason: str = ""
    # The run that was made, signed, released or found to be up to date.
    run: str = ""
    # Shared by the entries of one batch, so that a task that a cluster repeats makes no second run.
    batch: str = ""
    study: str = ""
    inputs: dict[str, str] = {}
    # When those were read. A run is `overtaken` if another read other ones later, and yet finished first.
    read: datetime | None = None
    overtaken: bool = False
    view: View = "full"
    # Each analysis of a trial in which this run compared the arms.
    looks: dict[str, Look] = {}
    failure: Failure | None = None
    meaning: Meaning | None = None
    # The hash of each file put in place, by its path in the output folder. A manifest stands for its run's files.
    files: dict[str, str] = {}
    hash: str = ""

    @property
    def holds_rows(self) -> bool:
        """Whether this is a run whose own folder, not just private/, holds values of single subjects."""
        return self.kind == "run" and self.format == 1


class Head(Stored):
    """head.json: where the log ends, so that a last entry cannot go unnoticed."""

    entries: int
    hash: str


class Analysed(BaseModel):
    """Hashes of the coded rows, and of all else that a report takes from the data: exclusions, notes and labels."""

    rows: str
    account: str


class Manifest(Stored):
    """manifest.json: one run's account of itself."""

    run: str
    time: datetime
    user: str
    reason: str
    # Why `--if-changed` found a new run to be due.
    because: tuple[str, ...]
    provenance: Provenance
    seed: int
    # Unlike the inputs' hashes, these ignore row order, file format and unused columns.
    cohort: Analysed
    # The number of the log entry that locked the plan in force.
    lock: int | None
    view: View = "full"
    # The logged looks that its monitored analyses were judged after.
    earlier_looks: dict[str, list[Look]] = {}
    title: str
    summary: Summary
    seconds: dict[str, float]
    # Hashes, by path within the run's folder and within the output folder.
    outputs: dict[str, str]
    private: dict[str, str]


class Statement(Stored):
    """What a signature signs. Through `log` it also vouches for every entry before its own."""

    run: str
    manifest: str
    log: str
    meaning: Meaning
    time: datetime
    user: str
    reason: str


class ReleaseRecord(Stored):
    """A release's release.json, and its copy in the trail. `manifest` and `files` are hashes."""

    run: str
    manifest: str
    threshold: int
    round: int
    files: dict[str, str]


class Check(BaseModel):
    name: str
    passed: bool
    expected: float | None = None
    found: float | None = None


class Selftest(Stored):
    """The record of `survreport selftest`. `reports` are the formats that were made; `tolerance` is relative."""

    time: datetime
    user: str
    passed: bool
    versions: dict[str, str]
    code: str
    reports: tuple[str, ...]
    tolerance: float
    checks: tuple[Check, ...]
