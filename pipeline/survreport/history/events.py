"""The log as people read it: each entry with what its run found, and who signed it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from survreport.history import signatures
from survreport.history.folder import LATEST, Trail
from survreport.history.formats import Analysed, Entry, Manifest
from survreport.results.run import Event, Signature


def events(trail: Trail, entries: Iterable[Entry], manifests: Mapping[str, Manifest]) -> list[Event]:
    """The last of the `entries` and `manifests` may be still staged."""
    entries = list(entries)
    signed = signatures_by_run(trail, entries)
    return [_run(entry, manifests, signed) if entry.kind == "run" else _event(entry) for entry in entries]


def signatures_by_run(trail: Trail, entries: Iterable[Entry]) -> dict[str, list[Signature]]:
    signed = defaultdict(list)
    for entry in entries:
        if entry.meaning:
            name = signatures.names(entry)[1]
            staged = trail.staged(name)
            content = trail.read(name) or (staged.read_bytes() if staged.is_file() else b"")
            signed[entry.run].append(Signature(entry.meaning, entry.user, entry.time, signatures.fingerprint(content)))
    return signed


def reports(manifest: Manifest) -> tuple[str, ...]:
    return tuple(name for name in LATEST.values() if name in manifest.outputs)


def count_looks(manifests: Iterable[Manifest], inputs: dict[str, str], cohort: Analysed) -> int:
    """The cuts of the data that these runs and one more have analysed.

    A look needs both new inputs and new rows: a file saved again, more excluded rows or a new plan make none.
    """
    seen: set[object] = set()
    looks = 0
    for hashes, analysed in [
        *((earlier.provenance.input_hashes, earlier.cohort) for earlier in manifests if earlier.view == "full"),
        (inputs, cohort),
    ]:
        marks = {frozenset(hashes.items()), analysed.rows}
        looks += seen.isdisjoint(marks)
        seen |= marks
    return looks


def _event(entry: Entry) -> Event:
    of_a_run = "overtaken" if entry.overtaken else "" if entry.view == "full" else entry.view
    detail = entry.meaning or entry.failure or of_a_run
    return Event(entry.number, entry.kind, entry.time, entry.user, entry.reason, entry.run, detail)


def _run(entry: Entry, manifests: Mapping[str, Manifest], signed: Mapping[str, list[Signature]]) -> Event:
    event = replace(_event(entry), signatures=tuple(signed.get(entry.run, ())), holds_rows=entry.holds_rows)
    manifest = manifests.get(entry.run)
    return (
        replace(event, title=manifest.title, summary=manifest.summary, reports=reports(manifest)) if manifest else event
    )
