"""The commands that help to write a study."""

from pathlib import Path
from typing import Annotated

import typer

from survreport.cli.terminal import say, show


def check(
    study: Annotated[Path, typer.Argument(help="The study file.")],
    data: Annotated[Path | None, typer.Option(help="Another cut of the data, in place of the study's.")] = None,
) -> None:
    """Validate a study and its data, and show what would be analysed. It compares no groups."""
    from survreport.runner.check import check_each

    for checked in check_each(study, data):
        show(f"{checked}\n")
    say("No faults found.")


def init(
    data: Annotated[Path, typer.Argument(help="The data file.")],
    out: Annotated[Path | None, typer.Option(help="Where to write the draft. Default: DATA's name, here.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook, or data frame of an .rda file.")] = None,
    study_type: Annotated[
        str | None, typer.Option("--type", help="rct, exposure-effect, association, prediction or description.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="The text's encoding, such as gbk or windows-1251.")] = None,
    columns: Annotated[str | None, typer.Option(help="Names for a file without a header, as id,time,dead.")] = None,
) -> None:
    """Write a commented draft study from a data file."""
    from survreport.runner import draft

    names = [name.strip() for name in columns.split(",")] if columns else []
    path = draft.init(data, out, sheet, type=study_type, encoding=encoding, columns=names)
    say(f"Fill in the lines marked TODO, then: survreport check {path}")
    show(path)


def example(name: Annotated[str | None, typer.Argument(help="The example to copy.")] = None) -> None:
    """Copy a bundled example and its data here. With no name, list them."""
    from survreport.runner import examples

    if name is None:
        show("\n".join(f"{each:23}{about}" for each, about in examples.examples().items()))
        return
    path = examples.example(name)
    say(f"Next: survreport {'batch' if name == 'matrix' else 'run'} {path}")
    show(path)


def schema(markdown: Annotated[bool, typer.Option("--markdown", help="Print a page to read instead.")] = False) -> None:
    """Print the study file's JSON Schema, with which editors complete and check it."""
    from survreport.study import reference

    show(reference.manual_page().rstrip() if markdown else reference.json_schema())
