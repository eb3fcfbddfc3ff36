"""Which runs have their private files in this copy of an output folder.

git leaves private/ out, so each clone holds the private files of the runs that were made in it, and no others.
"""

import os

from survreport.history.folder import PRIVATE, Trail, Writer

# It outlasts a run's folder, so that a deleted one is not taken for one that was never here.
HELD = f"{PRIVATE}/.runs"


def held_runs(trail: Trail) -> set[str]:
    if not os.access(trail.root / PRIVATE, os.R_OK):
        return set()
    listed = (trail.read(HELD) or b"").decode(errors="replace").split()
    return {*listed, *(folder.name for folder in trail.root.glob(f"{PRIVATE}/runs/*"))}


def hold(writer: Writer, run: str) -> None:
    writer.write(HELD, "".join(f"{name}\n" for name in sorted({*held_runs(writer), run})).encode())
