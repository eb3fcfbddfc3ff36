"""Running a study from Python."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from html import escape
from pathlib import Path

import pandas as pd

from survreport.history.runs import StoredRun, open_run
from survreport.results import TextKey
from survreport.runner.executors import open_executor
from survreport.runner.places import own_folder
from survreport.runner.progress import Progress
from survreport.runner.request import Request, choose_formats, choose_view
from survreport.runner.run import execute
from survreport.study.files import AnyPath, as_path


@dataclass(frozen=True)
class Run:
    """A finished run: its numbers as DataFrames, and the paths written. A notebook shows its report.

    `skipped` says that nothing had changed, and that this is the run before. Wherever a run's folder is asked for,
    this may stand for it.
    """

    folder: Path
    skipped: bool = False

    def __fspath__(self) -> str:
        return str(self.folder)

    @cached_property
    def _stored(self) -> StoredRun:
        return open_run(self.folder)

    @cached_property
    def results(self) -> pd.DataFrame:
        """results.csv: one row for each number."""
        absent = {"value": [""]}
        types = dict.fromkeys((*TextKey._fields, "statistic", "display", "note"), str)
        path = self.folder / "results.csv"
        return pd.read_csv(path, dtype=types, keep_default_na=False, na_values=absent, float_precision="round_trip")

    @cached_property
    def estimates(self) -> pd.DataFrame:
        """Page one's estimates with their intervals and claims, and whether it says to read them with care."""
        summary = self._stored.manifest.summary
        found = summary.estimates
        rows = [(e.label, e.key.term, e.key.level, e.measure, e.value, e.lower, e.upper) for e in found]
        frame = pd.DataFrame(rows, columns=["label", "term", "level", "measure", "estimate", "lower", "upper"])
        numbers = {name: pd.to_numeric(frame[name], errors="coerce") for name in ("estimate", "lower", "upper")}
        return frame.assign(**numbers, claim=[e.claim for e in found], read_with_care=summary.read_with_care)

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The report's tables, as it shows them."""
        paths = sorted(self.folder.glob("tables/*.csv"))
        return {path.stem: pd.read_csv(path, dtype=str, keep_default_na=False) for path in paths}

    @cached_property
    def per_row(self) -> dict[str, pd.DataFrame]:
        """Residuals and other values for each row, with its line and identifier, from private/."""
        paths = (self._stored.trail.root / name for name in self._stored.manifest.private)
        return {path.stem: pd.read_feather(path) for path in paths if path.suffix == ".arrow"}

    @property
    def paths(self) -> dict[str, Path]:
        """Each file of the run, by its name in the folder, such as `report.html`."""
        return {name: self.folder / name for name in self._stored.manifest.outputs}

    def _repr_html_(self) -> str:
        if report := self.paths.get("report.html"):
            # A frame keeps the report's styles and the notebook's apart.
            page = escape(report.read_text(encoding="utf-8"))
            size = "width: 100%; height: 48rem; border: 0"
            return f'<iframe title="Report" sandbox="allow-scripts" style="{size}" srcdoc="{page}"></iframe>'
        return f"<p><b>{escape(self._stored.manifest.title)}</b></p>{self.estimates.to_html(index=False)}"


def run(
    study: AnyPath,
    data: AnyPath | pd.DataFrame | None = None,
    *,
    out: AnyPath | None = None,
    formats: str | Iterable[str] | None = None,
    if_changed: bool = False,
    blind: bool = False,
    dry_run: bool = False,
    reason: str = "",
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Run:
    """Analyse a study and write its report, as `survreport run` does. `data` stands in for the study's own.

    Raises InputError for whatever must be mended in the study, the data or the call.
    """
    study, progress = as_path(study), Progress()
    out = own_folder(study, out).absolute()
    view = choose_view(blind, dry_run)
    request = Request(study, out, choose_formats(formats, progress), data, if_changed, reason, view=view)
    finished = execute(request, partial(open_executor, jobs, scheduler), progress)
    return Run(finished.folder, finished.skipped)
