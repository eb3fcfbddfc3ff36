"""The log as people read it: each entry with what its run found."""

from collections.abc import Iterable, Mapping

from survreport.history.folder import LATEST
from survreport.history.formats import Analysed, Entry, Manifest
from survreport.results.run import Event


def events(entries: Iterable[Entry], manifests: Mapping[str, Manifest]) -> list[Event]:
    return [_event(entry, manifests.get(entry.run) if entry.kind == "run" else None) for entry in entries]


def reports(manifest: Manifest) -> tuple[str, ...]:
    return tuple(name for name in LATEST.values() if name in manifest.outputs)


def count_looks(manifests: Iterable[Manifest], inputs: dict[str, str], cohort: Analysed) -> int:
    """The cuts of the data that these runs and one more have analysed.

    A look needs both new inputs and new rows: a file saved again, more excluded rows or a new plan make none.
    """
    seen: set[object] = set()
    looks = 0
    for hashes, analysed in [
        *((earlier.provenance.input_hashes, earlier.cohort) for earlier in manifests),
        (inputs, cohort),
    ]:
        marks = {frozenset(hashes.items()), analysed.rows}
        looks += seen.isdisjoint(marks)
        seen |= marks
    return looks


def _event(entry: Entry, manifest: Manifest | None) -> Event:
    detail = entry.meaning or entry.failure or ""
    found = (manifest.title, manifest.summary, reports(manifest)) if manifest else ()
    return Event(entry.number, entry.kind, entry.time, entry.user, entry.reason, entry.run, detail, *found)
