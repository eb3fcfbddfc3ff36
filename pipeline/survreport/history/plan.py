"""The locked analysis plan, and how one study differs from another."""

import re
from collections.abc import Iterator
from itertools import pairwise

from survreport.errors import InputError
from survreport.history.folder import Trail, Writer
from survreport.history.formats import Entry, StoredStudy
from survreport.history.upgrade import read_stored
from survreport.results.run import Amendment, Edit, LockedPlan
from survreport.study import Study
from survreport.study.document import read_document
from survreport.study.resolved import Resolved, resolved

# Where the data lie, how the report looks and what may be released are no part of the analysis.
OUTSIDE_THE_PLAN = re.compile(r"(analyses\..+\.)?(title|data\.path)|(analyses\..+\.)?disclosure\..*|report(\..*)?")


def plan_name(entry: Entry) -> str:
    return f"plans/{entry.number}.yaml"


def last_lock(trail: Trail) -> Entry | None:
    return next(reversed(trail.entries("lock")), None)


def locked_plan(trail: Trail, study: Study) -> LockedPlan | None:
    """The plan in force, if any, with this study's deviations from it."""
    return _plan_of(trail, trail.entries("lock"), study)


def plan_of_run(trail: Trail, run: Entry, study: Study) -> LockedPlan | None:
    """The plan that was in force when this run was made."""
    return _plan_of(trail, [lock for lock in trail.entries("lock") if lock.number < run.number], study)


def _plan_of(trail: Trail, locks: list[Entry], study: Study) -> LockedPlan | None:
    if not locks:
        return None
    lock = locks[-1]
    return LockedPlan(
        lock.time,
        lock.user,
        lock.reason,
        earlier_runs=_runs_before(trail, lock),
        earlier_locks=len(locks) - 1,
        deviations=plan_edits(read_plan(trail, lock), resolved(study)),
        amendments=tuple(_amendments(trail, locks)),
    )


def _amendments(trail: Trail, locks: list[Entry]) -> Iterator[Amendment]:
    for replaced, lock in pairwise(locks):
        runs = _runs_before(trail, lock)
        if runs and (edits := plan_edits(read_plan(trail, replaced), read_plan(trail, lock))):
            yield Amendment(lock.time, lock.user, lock.reason, runs, edits)


def _runs_before(trail: Trail, lock: Entry) -> int:
    return sum(run.number < lock.number for run in trail.full_runs)


def plan_edits(before: Resolved, after: Resolved) -> tuple[Edit, ...]:
    edits = (edit for edit in study_edits(before, after) if not OUTSIDE_THE_PLAN.fullmatch(edit.key))
    # A monitored trial's looks are planned in events, so each has a cut-off of its own.
    return tuple(edit for edit in edits if not (before.get("monitoring") and edit.key == "outcome.cutoff"))


def read_plan(trail: Trail, lock: Entry) -> Resolved:
    """With the defaults of the day on which it was locked."""
    name = plan_name(lock) if lock.format == 1 else _resolved_name(lock)
    path, content = trail.root / name, trail.intact(name, lock.files[name])
    if content is None:
        raise InputError(f"{path}: the locked plan is missing or was changed. Restore it from a backup.")
    if lock.format == 1:
        return read_stored(StoredStudy, {"format": 1, "study": read_document(content, str(path)).content}, path).study
    return read_stored(StoredStudy, content, path).study


def stage_plan(writer: Writer, lock: Entry, content: bytes, study: Study) -> dict[str, str]:
    """As it was typed, and resolved. Returns each file's hash, by its name."""
    whole = StoredStudy(study=resolved(study)).as_json()
    return writer.write(plan_name(lock), content) | writer.write(_resolved_name(lock), whole)


def _resolved_name(lock: Entry) -> str:
    return f"plans/{lock.number}.json"


def study_edits(before: Resolved, after: Resolved) -> tuple[Edit, ...]:
    """Each key whose value differs, be it written out or a default."""
    return tuple(_edits("", before, after))


def _edits(key: str, before: object, after: object) -> Iterator[Edit]:
    # Levels are compared whole, for their order matters: the first is the reference.
    if isinstance(before, dict) and isinstance(after, dict) and not key.endswith((".levels", ".groups")):
        for name in before | after:
            yield from _edits(f"{key}.{name}" if key else name, before.get(name), after.get(name))
    elif _text(before) != _text(after):
        yield Edit(key, _text(before), _text(after))


def _text(value: object) -> str | None:
    """A value much as the study would write it."""
    match value:
        case None:
            return None
        case dict():
            given = {name: inner for name, inner in value.items() if inner not in (None, [], {})}
            return "{" + ", ".join(f"{name}: {_text(inner)}" for name, inner in given.items()) + "}"
        case list():
            return "[" + ", ".join(str(_text(inner)) for inner in value) + "]"
        case bool():
            return str(value).lower()
        case float():
            return repr(value).removesuffix(".0")
    return str(value)
