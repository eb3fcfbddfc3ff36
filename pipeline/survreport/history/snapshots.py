"""Each input's bytes, kept under private/ once for each content."""

import os
from collections.abc import Mapping

from survreport.data.inputs import Input
from survreport.history.folder import PRIVATE, Trail, Writer
from survreport.results.run import Provenance, StoredInput


def name_of(stored: StoredInput) -> str:
    return f"{PRIVATE}/inputs/{stored.sha256}"


def store(writer: Writer, provenance: Provenance, inputs: Mapping[str, Input]) -> dict[str, str]:
    """Returns each snapshot's hash, by its name."""
    for role, stored in provenance.inputs.items():
        if writer.read(name_of(stored)) != inputs[role].content:
            writer.stage(name_of(stored)).write_bytes(inputs[role].content)
    return {name_of(stored): stored.sha256 for stored in provenance.inputs.values()}


def restore(trail: Trail, provenance: Provenance) -> dict[str, Input] | None:
    """A run's inputs as they were analysed, or None if a snapshot is missing or was changed."""
    if not os.access(trail.root / PRIVATE, os.R_OK):
        return None
    inputs = {}
    for role, stored in provenance.inputs.items():
        content = trail.intact(name_of(stored), stored.sha256)
        if content is None:
            return None
        inputs[role] = Input(stored.name, content)
    return inputs
