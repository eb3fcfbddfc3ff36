"""The commands of the audit trail."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from survreport.cli.analyses import Formats, Jobs, Out, Reason, StudyFiles
from survreport.cli.terminal import Terminal, say, show

if TYPE_CHECKING:
    from survreport.results.run import Edit

Folder = Annotated[Path, Argument(metavar="DIR", help="An output folder.")]
RunFolder = Annotated[Path, Argument(metavar="RUN", help="A run's folder, or an output folder for its last run.")]
MOST_NUMBERS_SHOWN = 20


def history(folder: Folder) -> None:
    """List the runs, locks, signatures and releases of an output folder."""
    from survreport.render.history_pages import history_text
    from survreport.runner import trail

    show(history_text(trail.audit_log(folder)))


def verify(
    folder: Folder,
    head: Annotated[str | None, Option(metavar="HASH", help="A head kept from an earlier verification.")] = None,
    allowed_signers: Annotated[Path | None, Option(metavar="FILE", help="Whose keys may sign, as for git.")] = None,
) -> None:
    """Check that nothing in an output folder was altered."""
    from survreport.runner import trail

    found = trail.verify(folder, head=head, allowed_signers=allowed_signers)
    for signature in found.signatures:
        show(f"Good signature on {signature}")
    for line in (*found.left_out, *found.warnings, *found.faults):
        show(line)
    if not found:
        say(f"{folder} does NOT verify.")
        raise Exit(1)
    show(f"{folder} verifies. Entries: {found.entries:,}. Files: {found.files:,}.\nHead: {found.head}")


def diff(
    before: Annotated[Path, Argument(metavar="RUN", help="The earlier run's folder.")],
    after: Annotated[Path, Argument(metavar="RUN", help="The later run's folder.")],
) -> None:
    """Explain what changed between two runs."""
    from survreport.render.history_pages import changes_text
    from survreport.runner import trail

    show(changes_text(trail.diff(before, after)))


def reproduce(run: RunFolder, jobs: Jobs = None) -> None:
    """Recompute a run from its stored inputs, and compare."""
    from survreport.runner import reproduction

    with Terminal() as progress:
        found = reproduction.reproduce(run, jobs=jobs, progress=progress)
    for edit in (*found.software, *found.unexplained[:MOST_NUMBERS_SHOWN]):
        show(_was_and_now(edit))
    for method, edits in found.methods.items():
        show(f"Changed since this run: {method}. Numbers that differ: {len(edits):,}, such as {_was_and_now(edits[0])}")
    if found:
        same = "each stored number is the same, to six figures"
        show(f"Reproduced: {'results.csv is identical, byte for byte' if found.identical else same}.")
        return
    if found.altered:
        why = "The stored file is not as the run wrote it: see `survreport verify`."
    elif found.methods and not found.unexplained:
        why = "The stored results are intact, and methods have changed as listed. The run's own release reproduces it."
    else:
        why = f"The stored results are intact. The software {'differs as listed' if found.software else 'is the same'}."
    say(f"NOT reproduced: results.csv differs, in {len(found.numbers):,} of its numbers. {why}")
    raise Exit(1)


def _was_and_now(edit: "Edit") -> str:
    return f"{edit.key}: was {edit.before or 'absent'}, now {edit.after or 'absent'}"


def lock(studies: StudyFiles, out: Out = None, reason: Reason = "") -> None:
    """Fix the analysis plan.

    Give it the same study files and --out as `run` or `batch`. Later reports list each deviation. No data is read.
    """
    from survreport.runner import trail

    for plan in trail.lock(studies, out=out, reason=reason):
        show(plan)
    say("The plan is locked.")


def sign(
    run: RunFolder,
    key: Annotated[Path, Option(metavar="FILE", help="A private SSH key, or the public half of one in ssh-agent.")],
    meaning: Annotated[str, Option(metavar="WORD", help="author, review or approval.")],
    reason: Reason = "",
) -> None:
    """Sign a run with an SSH key."""
    from survreport.runner import trail

    show(trail.sign(run, key=key, meaning=meaning.lower(), reason=reason))


def release(
    run: RunFolder,
    out: Annotated[Path, Option(metavar="DIR", help="A new folder for the package.")],
    formats: Formats = None,
    reason: Reason = "",
) -> None:
    """Package a run for a data custodian's output check.

    Small counts are hidden and the rest rounded, by the study's `disclosure`. Prints the package's folder.
    """
    from survreport.runner import releases

    show(releases.release(run, out=out, formats=formats, reason=reason))
