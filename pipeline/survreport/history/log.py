"""audit.jsonl: each entry holds its own hash and the hash of the one before."""

import json
from dataclasses import dataclass

from pydantic import ValidationError

from survreport.history import hashes
from survreport.history.formats import Entry, Head

LOG = "audit.jsonl"
HEAD = "head.json"


@dataclass(frozen=True)
class Chain:
    """The entries that could be read, and whatever is wrong with the log."""

    entries: list[Entry]
    faults: list[str]


def seal(entry: Entry) -> tuple[Entry, bytes]:
    """The entry with its hash, and its line."""
    fields = {"format": entry.format, **entry.model_dump(mode="json", exclude_defaults=True)}
    own, line = _hash_and_line(fields)
    return entry.model_copy(update={"hash": own}), line


def read_chain(log: bytes | None, head: bytes | None) -> Chain:
    """Check the contents of audit.jsonl and head.json. None stands for a missing file."""
    if log is None:
        return Chain([], [] if head is None else [f"{LOG} is missing."])
    entries, faults = [], []
    for number, line in enumerate(log.splitlines(keepends=True), 1):
        try:
            entry = Entry.model_validate_json(line)
        except ValidationError:
            faults.append(f"{LOG}, line {number}: changed, or written by a later release; it cannot be read.")
            continue
        if _hash_and_line(json.loads(line))[1] != line:
            faults.append(f"{LOG}, line {number}: entry {entry.number} was changed.")
        entries.append(entry)
    return Chain(entries, faults + _order_faults(entries) + _head_faults(entries, head))


def _hash_and_line(fields: dict[str, object]) -> tuple[str, bytes]:
    own = hashes.of_json({name: value for name, value in fields.items() if name != "hash"})
    return own, hashes.canonical({**fields, "hash": own}) + b"\n"


def _order_faults(entries: list[Entry]) -> list[str]:
    faults = []
    hash_of = {0: ""} | {entry.number: entry.hash for entry in entries}
    seen: set[int] = set()
    last = 0
    for entry in entries:
        if entry.number in seen:
            faults.append(f"{LOG}: a second entry {entry.number} was added.")
        elif entry.number < last:
            faults.append(f"{LOG}: entry {entry.number} was reordered; it stands after entry {last}.")
        elif entry.number - 1 not in hash_of:
            faults.append(f"{LOG}: entry {entry.number - 1} is missing.")
        elif entry.previous != hash_of[entry.number - 1]:
            faults.append(f"{LOG}: entry {entry.number - 1} was changed, or entry {entry.number} does not follow it.")
        seen.add(entry.number)
        last = entry.number
    return faults


def _head_faults(entries: list[Entry], stored: bytes | None) -> list[str]:
    if stored is None:
        return [f"{HEAD} is missing, so entries may have been removed from the end of {LOG}."]
    try:
        head = Head.model_validate_json(stored)
    except ValidationError:
        return [f"{HEAD} was changed; it cannot be read."]
    last = max(entries, key=lambda entry: entry.number, default=None)
    if last is None or last.number < head.entries:
        return [f"{LOG}: the last entry, number {head.entries} according to {HEAD}, is missing."]
    if last.number > head.entries:
        return [f"{LOG}: entry {last.number} was added; according to {HEAD} there are {head.entries}."]
    if last.hash != head.hash:
        return [f"{LOG}: the last entry, number {last.number}, was changed; it is not the one in {HEAD}."]
    return []
