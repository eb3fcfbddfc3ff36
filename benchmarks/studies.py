"""Whole studies beside R, and at ten times the size."""

import csv
import io
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from measuring import Row, Setup, against, median_of, process, run_study

TARGETS = {"rct": 2, "exposure-effect": 5, "association": 10, "prediction": 10}
KEY = ("analysis", "model", "term", "level", "at", "statistic")


def registry(setup: Setup, rows: int, *options: str) -> Path:
    folder = setup.scratch / f"registry-{rows}{''.join(options)}"
    if not folder.exists():
        process(sys.executable, setup.material / "bench" / "make_registry.py", folder, str(rows), *options)
    return folder


def agrees(run: str, answers: str) -> bool:
    """Whether each number of R's is in the run's results, within the tolerance that R's program states."""
    with Path(run, "results.csv").open(encoding="utf-8-sig") as file:
        found = {tuple(row[part] for part in KEY): row["value"] for row in csv.DictReader(file)}
    for row in csv.DictReader(io.StringIO(answers)):
        ours, theirs = found.get(tuple(row[part] for part in KEY)), row["value"]
        if not (abs(float(ours) - float(theirs)) <= float(row["tolerance"]) if ours and theirs else ours == theirs):
            print(f"Differs from R: {row}, found {ours}", file=sys.stderr)
            return False
    return True


def beside_r(setup: Setup) -> Iterator[Row]:
    cases = setup.material / "cases"
    studies = [
        (f"`{kind}`, 100,000 rows", registry(setup, 100_000) / f"{kind}.yaml", times) for kind, times in TARGETS.items()
    ]
    studies.append(
        ("PBC prediction, 500 resamples with selection", cases / "prediction-pbc-selected" / "study.yaml", 10)
    )
    for work, study, times in studies:
        ours, theirs = run_study(setup, study, "none"), process(setup.rscript, cases / "reference.R", study)
        yield against(work, ours, "R", theirs.seconds, times, agrees(ours.output, theirs.output))


def reports(setup: Setup) -> Iterator[Row]:
    folder, study = setup.fresh_folder(), setup.material / "cases" / "exposure-pbc" / "study.yaml"
    shutil.copy(setup.material / "bench" / "pbc.Rmd", folder)
    knit = f"Sys.setenv(RSTUDIO_PANDOC = '{Path(setup.rscript).parent}'); rmarkdown::render('pbc.Rmd', quiet = TRUE)"
    theirs = median_of(setup.repeats, lambda: process(setup.rscript, "-e", knit, folder=folder))
    for work, formats, times in (("HTML", "html", 2), ("HTML and PDF", "html,pdf", 1)):
        yield against(
            f"PBC exposure study to {work}", run_study(setup, study, formats), "R Markdown", theirs.seconds, times
        )

    unchanged = ("survreport", "run", study, "--out", folder / "out", "--format", "html", "--if-changed")
    process(*unchanged)
    for work, command, most in (
        ("`--help`", ("survreport", "--help"), 0.3),
        ("`--if-changed`, nothing changed", unchanged, 1),
    ):
        found = median_of(5, lambda command=command: process(*command))
        yield Row(work, found, target=f"{most} s", met=found.seconds <= most)


def tenfold(setup: Setup, work: str, small: Path, large: Path) -> Row:
    before, after = run_study(setup, small, "html", 1), run_study(setup, large, "html", 1)
    growth, size = after.seconds / before.seconds, Path(after.output, "report.html").stat().st_size / 1e6
    shutil.rmtree(Path(after.output).parents[1])
    met = growth <= 12 and (after.megabytes or 0) <= 2000 and size < 5
    peer = f"{growth:.1f} times the {before.seconds:.1f} s at 100,000; report {size:.1f} MB"
    return Row(f"{work}, 1,000,000 rows, to HTML", after, peer, target="12 times; 2 GB; 5 MB", met=met)


def at_a_million(setup: Setup) -> Iterator[Row]:
    for options in ((), ("--untied",)):
        for kind in TARGETS:
            small, large = (registry(setup, rows, *options) / f"{kind}.yaml" for rows in (100_000, 1_000_000))
            yield tenfold(setup, f"`{kind}`{', untied' if options else ''}", small, large)
