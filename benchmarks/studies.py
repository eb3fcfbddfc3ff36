"""Whole studies beside R, and at ten times the size."""

import csv
import math
import shutil
from collections.abc import Iterator
from pathlib import Path

from measuring import HERE, Row, Setup, against, median_of, process, run_study
from registry import write_registry

TARGETS = {"rct": 5, "exposure-effect": 15, "association": 25, "prediction": 30}
MEGABYTES_PER_MILLION = 2000


def registry(setup: Setup, rows: int, *, tied: bool = True) -> Path:
    folder = setup.scratch / f"registry-{rows}-{tied}"
    if not folder.exists():
        write_registry(folder, rows, tied=tied)
    return folder


def agrees(run: str, printed: str) -> bool:
    """Whether R arrived at a final model with the same log likelihood."""
    with Path(run, "results.csv").open(encoding="utf-8-sig") as file:
        wanted = "cox", "final", "loglik"
        [ours] = [row for row in csv.DictReader(file) if (row["analysis"], row["model"], row["statistic"]) == wanted]
    return math.isclose(float(ours["value"]), float(printed.split()[0]), rel_tol=1e-8)


def beside_r(setup: Setup) -> Iterator[Row]:
    folder = registry(setup, 100_000)
    studies = [(f"`{kind}`, 100,000 rows", folder / f"{kind}.yaml", times) for kind, times in TARGETS.items()]
    studies.append(("PBC prediction, 500 resamples with selection", HERE / "pbc" / "prediction.yaml", 35))
    for work, study, times in studies:
        ours, theirs = run_study(setup, study, "none"), process(setup.rscript, HERE / "studies.R", study)
        yield against(work, ours, "R", theirs.seconds, times, agrees(ours.output, theirs.output))


def reports(setup: Setup) -> Iterator[Row]:
    folder, study = setup.fresh_folder(), HERE / "pbc" / "exposure.yaml"
    shutil.copy(HERE / "report.Rmd", folder)
    knit = f"Sys.setenv(RSTUDIO_PANDOC = '{Path(setup.rscript).parent}'); "
    knit += f"rmarkdown::render('report.Rmd', params = list(folder = '{HERE.resolve()}'), quiet = TRUE)"
    theirs = median_of(setup.repeats, lambda: process(setup.rscript, "-e", knit, folder=folder))
    for work, formats, times in (("HTML", "html", 7), ("HTML and PDF", "html,pdf", 3.5)):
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


def tenfold(setup: Setup, work: str, small: Path, large: Path, rows: int = 1_000_000) -> Row:
    before, after = run_study(setup, small, "html", 1), run_study(setup, large, "html", 1)
    growth, size = after.seconds / before.seconds, Path(after.output, "report.html").stat().st_size / 1e6
    shutil.rmtree(Path(after.output).parents[1])
    met = growth <= 12 and (after.megabytes or 0) <= MEGABYTES_PER_MILLION * rows / 1e6 and size < 5
    peer = f"{growth:.1f} times the {before.seconds:.1f} s of a tenth; report {size:.1f} MB"
    return Row(f"{work}, {rows:,} rows, to HTML", after, peer, target="12 times; 2 GB a million; 5 MB", met=met)


def at_a_million(setup: Setup) -> Iterator[Row]:
    for tied in (True, False):
        for kind in TARGETS:
            small, large = (registry(setup, rows, tied=tied) / f"{kind}.yaml" for rows in (100_000, 1_000_000))
            yield tenfold(setup, f"`{kind}`{'' if tied else ', untied'}", small, large)


def at_the_limit(setup: Setup) -> Iterator[Row]:
    for kind in TARGETS:
        small, large = (registry(setup, rows) / f"{kind}.yaml" for rows in (1_000_000, 10_000_000))
        yield tenfold(setup, f"`{kind}`", small, large, 10_000_000)
