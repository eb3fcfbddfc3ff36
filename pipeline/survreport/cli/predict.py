"""The command that scores new subjects."""

from pathlib import Path
from typing import Annotated

import typer

from survreport.cli.terminal import say, show


def predict(
    run: Annotated[Path, typer.Argument(help="A prediction study's run, or its output folder for the last run.")],
    data: Annotated[Path, typer.Argument(help="The new subjects, with the study's columns; no outcome is needed.")],
    out: Annotated[Path, typer.Option(help="The CSV file to write.")],
    recalibrated: Annotated[
        str | None, typer.Option(help="Use a published model with its `baseline` fitted again, or its `slope` too.")
    ] = None,
) -> None:
    """Score new subjects with a run's saved model."""
    from survreport.runner.predict import score
    from survreport.study.files import as_path

    out = as_path(out)
    scored = score(run, data, out, recalibrated)
    say(f"Rows written: {len(scored.table):,}.")
    for note, rows in scored.counts.items():
        say(f"  {rows:,} with the note “{note}”")
    show(out)
