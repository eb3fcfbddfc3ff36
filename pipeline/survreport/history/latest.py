"""latest.*: copies of the newest report. They may be moved away or held open, so they are renewed when they can be."""

import shutil

from survreport.history import hashes
from survreport.history.folder import LATEST, Trail, Writer
from survreport.history.formats import Manifest


def stage_copies(writer: Writer, manifest: Manifest) -> dict[str, str]:
    """For a run that is being staged. Returns each copy's hash, by its name."""
    copies = {latest: report for latest, report in LATEST.items() if report in manifest.outputs}
    for latest, report in copies.items():
        shutil.copyfile(writer.staged(f"runs/{manifest.run}/{report}"), writer.stage(latest))
    return {latest: manifest.outputs[report] for latest, report in copies.items()}


def stage_renewal(writer: Writer) -> dict[str, str]:
    """Stage each copy that is missing or out of date. One that somebody has edited is not ours to overwrite.

    Returns the hashes of all the copies, or nothing if all is well.
    """
    source = next((entry for entry in reversed(writer.entries("run")) if LATEST.keys() & entry.files.keys()), None)
    if source is None:
        return {}
    due = {name: source.files[name] for name in LATEST if name in source.files}
    found = {name: hashes.of_file(writer.root / name) for name in LATEST if (writer.root / name).is_file()}
    wrong = [name for name in LATEST if found.get(name) != due.get(name)]
    renewable = [name for name in wrong if name not in found or found[name] in versions(writer, name)]
    for name in due.keys() & renewable:
        if (report := writer.intact(f"runs/{source.run}/{LATEST[name]}", due[name])) is not None:
            writer.write(name, report)
    # An entry that names the copies also deletes those of other formats.
    deletes_an_edit = any(name not in due and name not in renewable for name in wrong)
    return due if renewable and not deletes_an_edit else {}


def versions(trail: Trail, page: str) -> set[str]:
    """The hash of all that the log ever put under this name."""
    return {entry.files[page] for entry in trail.chain.entries if page in entry.files}
