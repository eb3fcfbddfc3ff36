"""What a run is asked to do, and the bytes that it is given."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from survreport.data.inputs import Input, gather_plan
from survreport.errors import InputError
from survreport.history.folder import Trail
from survreport.history.litter import is_litter
from survreport.history.provenance import describe
from survreport.report_formats import DEFAULT_FORMATS, REPORT_FORMATS
from survreport.results.looks import View
from survreport.results.run import Provenance
from survreport.runner.progress import Progress
from survreport.study import Study
from survreport.study.files import AnyPath, read_bytes
from survreport.study.loading import parse_plan, read_study
from survreport.study.plan import PRIMARY

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_REPORT_FILE_BYTES = 10_000_000


@dataclass(frozen=True)
class Request:
    study: Path
    out: Path
    formats: tuple[str, ...]
    data: "AnyPath | DataFrame | None" = None
    if_changed: bool = False
    reason: str = ""
    # In a batch: its token, and the study file's content, which a matrix may have made.
    batch: str = ""
    content: bytes | None = None
    view: View = "full"


@dataclass(frozen=True)
class Given:
    """Each file is read once, so what is hashed and stored is what is analysed."""

    content: bytes
    studies: dict[str, Study]
    inputs: dict[str, Input]
    report_files: dict[str, bytes]
    provenance: Provenance
    read: datetime

    @property
    def study(self) -> Study:
        return self.studies[PRIMARY]

    def for_the_log(self, request: Request) -> dict[str, object]:
        hashes = {"study": self.provenance.study, "inputs": self.provenance.input_hashes}
        return {"reason": request.reason, "batch": request.batch, "read": self.read, **hashes}

    def is_overtaken(self, trail: Trail) -> bool:
        """Whether another run has since read another study or other data, and has finished already."""
        own, now = (self.provenance.study, self.provenance.input_hashes), datetime.now(UTC)
        since = (entry for entry in trail.chain.entries if entry.read and self.read < entry.read <= now)
        return any((entry.study, entry.inputs) != own for entry in since)


def read(request: Request) -> Given:
    now = datetime.now(UTC)
    content = read_study(request.study) if request.content is None else request.content
    studies = parse_plan(content, request.study.name)
    if request.view != "full" and not studies[PRIMARY].treatment:
        option = "--blind" if request.view == "blind" else "--dry-run"
        raise InputError(f"{option} hides a trial's allocation, and `type` is {studies[PRIMARY].type}. Leave it out.")
    inputs = gather_plan(studies, request.study.parent, request.data)
    report_files = read_report_files(studies[PRIMARY], request.study.parent)
    return Given(content, studies, inputs, report_files, describe(content, inputs, report_files), now)


def choose_view(blind: bool, dry_run: bool) -> View:
    if blind and dry_run:
        raise InputError("--blind shows no arms, and --dry-run shows dummy ones. Give one of them.")
    return "blind" if blind else "dry_run" if dry_run else "full"


def choose_formats(asked: str | Iterable[str] | None, progress: Progress) -> tuple[str, ...]:
    """By default HTML, and PDF too where this system can make it."""
    names = DEFAULT_FORMATS if asked is None else asked.split(",") if isinstance(asked, str) else asked
    wanted = {name.strip().lower() for name in names}
    if wanted == {"none"}:
        return ()
    if not wanted <= set(REPORT_FORMATS):
        found, known = ",".join(sorted(wanted)), ", ".join(REPORT_FORMATS)
        raise InputError(f"--format is '{found}'. Give any of {known}, with commas between; or none.")
    if "pdf" in wanted:
        from survreport.render.pdf import unavailable

        if remedy := unavailable():
            if asked is not None:
                raise InputError(remedy)
            progress.say(f"The report will be in HTML alone. {remedy}")
            wanted.remove("pdf")
    return tuple(name for name in REPORT_FORMATS if name in wanted)


def read_report_files(study: Study, folder: Path) -> dict[str, bytes]:
    """The user's logo and templates."""
    paths = {"logo": folder / study.report.logo} if study.report.logo else {}
    if study.report.templates:
        templates = folder / study.report.templates
        if not templates.is_dir():
            raise InputError(f"{templates}: no such folder. Mend `report.templates` in the study.")
        kinds = ("*.css", "*.html", "sections/*.html", "wording/*.jinja", "wording/*.html")
        own = sorted(path for kind in kinds for path in templates.glob(kind))
        paths |= {path.relative_to(templates).as_posix(): path for path in own if not is_litter(path.name)}
    return {name: read_bytes(path, MOST_REPORT_FILE_BYTES) for name, path in paths.items()}
