"""Checking an installation: whole runs of small studies, against answers stored from R."""

import csv
import math
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from importlib.resources import files
from pathlib import Path

from survreport.history.folder import Trail, current_user
from survreport.history.formats import Check, Selftest
from survreport.history.provenance import package_hash, versions
from survreport.history.verification import verify
from survreport.render.pdf import unavailable
from survreport.report_formats import REPORT_FORMATS
from survreport.runner.executors import open_executor
from survreport.runner.progress import Progress, Silence
from survreport.runner.reproduction import reproduce, values_by_key
from survreport.runner.request import Request
from survreport.runner.run import execute
from survreport.study.files import AnyPath, as_path

TOLERANCE = 1e-6
# The study whose report is made too.
REPORTED = "trial"


def selftest(out: AnyPath | None = None, *, progress: Progress | None = None) -> tuple[Selftest, Path]:
    """Returns the record, and the file to which it was written."""
    progress, now = progress or Progress(), datetime.now(UTC)
    studies = Path(str(files("survreport.configs") / "selftest"))
    with (studies / "answers.csv").open(encoding="utf-8", newline="") as file:
        answers = list(csv.DictReader(file))
    formats = tuple(name for name in REPORT_FORMATS if name != "pdf" or not unavailable())
    checks: list[Check] = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in dict.fromkeys(answer["study"] for answer in answers):
            progress.step(f"checking the {name} study")
            request = Request(studies / f"{name}.yaml", Path(scratch, name), formats if name == REPORTED else ())
            checks += _checks(request, {row["key"]: float(row["value"]) for row in answers if row["study"] == name})
    record = Selftest(
        time=now,
        user=current_user(),
        passed=all(check.passed for check in checks),
        versions=versions(),
        code=package_hash("survreport"),
        reports=formats,
        tolerance=TOLERANCE,
        checks=tuple(checks),
    )
    path = as_path(out or f"selftest-{now:%Y%m%dT%H%M%SZ}.json")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8") as file:
        file.write(record.model_dump_json(indent=1, exclude_none=True) + "\n")
    return record, path


def _checks(request: Request, answers: dict[str, float]) -> Iterator[Check]:
    name = request.study.stem
    folder = execute(request, partial(open_executor, None, None), Silence()).folder
    values = values_by_key((folder / "results.csv").read_bytes())
    for key, expected in answers.items():
        found = float(values[key]) if values.get(key) else None
        passed = found is not None and math.isclose(found, expected, rel_tol=TOLERANCE)
        yield Check(name=f"{name}: {key}", passed=passed, expected=expected, found=found)
    yield Check(name=f"{name}: the output folder verifies", passed=bool(verify(Trail(request.out))))
    yield Check(name=f"{name}: the run reproduces in one process", passed=bool(reproduce(folder, jobs=1)))
