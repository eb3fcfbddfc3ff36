"""The commands that analyse: run, batch and selftest."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from survreport.cli.terminal import Terminal, say, show
from survreport.report_formats import DEFAULT_FORMATS, REPORT_FORMATS

StudyFile = Annotated[Path, Argument(metavar="STUDY", help="The study file.")]
StudyFiles = Annotated[list[Path], Argument(metavar="STUDY...", help="The study files.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="The output folder.  [default: outputs/<the study's name>]")]
Reason = Annotated[str, Option(metavar="TEXT", help="Why, for the audit trail.")]
FORMATS_HELP = f"Any of {','.join(REPORT_FORMATS)}; or none.  [default: {','.join(DEFAULT_FORMATS)}]"
Formats = Annotated[str | None, Option("--format", metavar="LIST", help=FORMATS_HELP)]
IfChanged = Annotated[bool, Option("--if-changed", help="Run only if the study, data or software has changed.")]
Jobs = Annotated[int | None, Option(min=1, metavar="N", help="Processes to use.  [default: one for each core]")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Send the work to this Dask scheduler.")]


def run(
    study: StudyFile,
    out: Out = None,
    formats: Formats = None,
    data: Annotated[Path | None, Option(metavar="FILE", help="Another cut of the data.")] = None,
    if_changed: IfChanged = False,
    blind: Annotated[bool, Option("--blind", help="A trial's open report, with nothing by arm.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="A trial's whole report, on a dummy allocation.")] = False,
    reason: Reason = "",
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Analyse a study and write its report.

    Prints the run's folder.
    """
    from survreport.runner.executors import open_executor
    from survreport.runner.places import own_folder
    from survreport.runner.request import Request, choose_formats, choose_view
    from survreport.runner.run import execute

    with Terminal() as progress:
        chosen, view = choose_formats(formats, progress), choose_view(blind, dry_run)
        request = Request(study, own_folder(study, out), chosen, data, if_changed, reason, view=view)
        finished = execute(request, partial(open_executor, jobs, scheduler), progress)
    show(finished.folder)


def batch(
    studies: StudyFiles,
    out: Annotated[Path, Option(metavar="DIR", help="Where each study's output folder goes.")] = Path("outputs"),
    formats: Formats = None,
    if_changed: IfChanged = False,
    reason: Reason = "",
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Run many studies, or the variants of a matrix.

    Prints the path of their index page.
    """
    from survreport.runner import batches
    from survreport.study.files import as_path

    with Terminal() as progress:
        rows = batches.batch(
            studies,
            out=out,
            formats=formats,
            if_changed=if_changed,
            reason=reason,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    for row in rows:
        if row.failed:
            say(f"{row.name}: {row.status}.\n{row.message}")
    counts = Counter(row.status for row in rows)
    say("Analyses: " + ", ".join(f"{count:,} {status}" for status, count in counts.items()) + ".")
    show(as_path(out) / "index.html")
    raise Exit(1 if counts["error"] else 2 if counts["refused"] else 0)


def selftest(
    out: Annotated[Path | None, Option(metavar="FILE", help="The record.  [default: selftest-<time>.json]")] = None,
) -> None:
    """Check this installation against stored answers from R.

    Prints the path of its record.
    """
    from survreport.runner import installation

    with Terminal() as progress:
        record, path = installation.selftest(out, progress=progress)
    failed = [check for check in record.checks if not check.passed]
    for check in failed:
        say(f"FAILED {check.name}" + ("" if check.expected is None else f": {check.found}, and R has {check.expected}"))
    say(f"{len(record.checks) - len(failed)} of {len(record.checks)} checks passed.")
    show(path)
    raise Exit(1 if failed else 0)
