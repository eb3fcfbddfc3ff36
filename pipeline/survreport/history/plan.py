"""The locked analysis plan, and how one study differs from another."""

from collections.abc import Iterator
from itertools import pairwise

from survreport.errors import InputError
from survreport.history.folder import Trail
from survreport.history.formats import Entry
from survreport.results.run import Amendment, Edit, LockedPlan
from survreport.study import Study
from survreport.study.loading import parse_study

# Where the data lie and how the report looks are no part of the analysis.
OUTSIDE_THE_PLAN = ("title", "data.path", "report")


def plan_name(entry: Entry) -> str:
    return f"plans/{entry.number}.yaml"


def last_lock(trail: Trail) -> Entry | None:
    return next(reversed(trail.entries("lock")), None)


def locked_plan(trail: Trail, study: Study) -> LockedPlan | None:
    """The plan in force, if any, with this study's deviations from it."""
    locks = trail.entries("lock")
    if not locks:
        return None
    lock = locks[-1]
    return LockedPlan(
        lock.time,
        lock.user,
        lock.reason,
        earlier_runs=_runs_before(trail, lock),
        earlier_locks=len(locks) - 1,
        deviations=_plan_edits(_plan(trail, lock), study),
        amendments=tuple(_amendments(trail, locks)),
    )


def _amendments(trail: Trail, locks: list[Entry]) -> Iterator[Amendment]:
    for replaced, lock in pairwise(locks):
        runs = _runs_before(trail, lock)
        if runs and (edits := _plan_edits(_plan(trail, replaced), _plan(trail, lock))):
            yield Amendment(lock.time, lock.user, lock.reason, runs, edits)


def _runs_before(trail: Trail, lock: Entry) -> int:
    return sum(run.number < lock.number for run in trail.entries("run"))


def _plan_edits(before: Study, after: Study) -> tuple[Edit, ...]:
    edits = study_edits(before, after)
    return tuple(edit for edit in edits if edit.key not in OUTSIDE_THE_PLAN and not edit.key.startswith("report."))


def _plan(trail: Trail, lock: Entry) -> Study:
    name = plan_name(lock)
    content = trail.intact(name, lock.files[name])
    if content is None:
        raise InputError(f"{trail.root / name}: the locked plan is missing or was changed. Restore it from a backup.")
    return parse_study(content, str(trail.root / name))


def study_edits(before: Study, after: Study) -> tuple[Edit, ...]:
    """Each key whose value differs. A default counts as if it were written out."""
    return tuple(_edits("", *(study.model_dump(mode="json", by_alias=True) for study in (before, after))))


def _edits(key: str, before: object, after: object) -> Iterator[Edit]:
    # Levels are compared whole, for their order matters: the first is the reference.
    if isinstance(before, dict) and isinstance(after, dict) and not key.endswith(".levels"):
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
