"""How the analysed subjects differ between two cuts of the data. The order of rows never counts.

Each field of each row is hashed. A sum of hashes then stands for a subject's rows, in any order.
"""

from functools import reduce

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray
from pandas.util import hash_array

from survreport.arrays import Flags, Floats, Ints
from survreport.data import arrow
from survreport.data.cohort import Cohort
from survreport.data.loading import Dataset
from survreport.history import hashes
from survreport.results.run import SubjectChanges

Hashes = NDArray[np.uint64]
FOLLOW_UP = ""


def compare_subjects(before: Dataset, after: Dataset) -> SubjectChanges:
    old, new = before.cohort, after.cohort
    labels = {name: variable.label for name, variable in new.variables.items() if name in old.variables}
    fields = {FOLLOW_UP: FOLLOW_UP, **labels}
    net_events = int(new.event.sum() - old.event.sum())
    if before.match_keys is None or after.match_keys is None:
        content = np.concatenate([_whole(old, fields), _whole(new, fields)])
        _, row = np.unique(content, return_inverse=True)
        surplus = np.bincount(row, np.repeat([-1, 1], [len(old), len(new)]))
        added, removed = int(surplus.clip(min=0).sum()), -int(surplus.clip(max=0).sum())
        regrouped = _regrouped(old, new, content, surplus[row] == 0)
        return SubjectChanges(False, added, removed, 0, max(net_events, 0), max(-net_events, 0), regrouped=regrouped)

    earlier = arrow.to_numpy(pc.index_in(after.match_keys, before.match_keys), np.intp, null=-1)
    staying = earlier >= 0

    def differs(of_old: NDArray[np.integer], of_new: NDArray[np.integer]) -> NDArray[np.bool_]:
        """Whether each subject who stayed has another sum."""
        return _sums(old.subject, of_old)[earlier[staying]] != _sums(new.subject, of_new)[staying]

    # With a row more or less, every sum over a subject's rows differs, though only the follow-up has changed.
    same_rows = ~differs(np.ones(len(old), int), np.ones(len(new), int))
    altered_in = {
        label: int((differs(_field(old, name), _field(new, name)) & (same_rows | (name == FOLLOW_UP))).sum())
        for name, label in fields.items()
    }
    events_before = np.where(staying, _sums(old.subject, old.event.astype(int))[earlier], 0)
    new_events = int((_sums(new.subject, new.event.astype(int)) - events_before).clip(min=0).sum())
    members = np.concatenate([old.subject, earlier[new.subject]])
    in_both = np.isin(members, earlier[staying][same_rows])
    return SubjectChanges(
        identified=True,
        added=int((~staying).sum()),
        removed=old.subjects - int(staying.sum()),
        altered=int(differs(_whole(old, fields), _whole(new, fields)).sum()),
        new_events=new_events,
        withdrawn_events=new_events - net_events,
        altered_in={label: count for label, count in altered_in.items() if count},
        regrouped=_regrouped(old, new, _numbers(members + 1), in_both),
    )


def _regrouped(old: Cohort, new: Cohort, members: Hashes, in_both: Flags) -> tuple[str, ...]:
    """A group's number is internal, so it is known by its members. Both arrays run over the old rows, then the new."""

    def grouping(groups: Ints, rows: slice) -> NDArray[np.integer]:
        sums = _sums(groups, members[rows] * in_both[rows])
        return np.sort(sums[sums > 0])

    pairs = {"cluster": (old.cluster, new.cluster), "frailty": (old.frailty, new.frailty)}
    return tuple(
        key
        for key, (was, now) in pairs.items()
        if was is not None
        and now is not None
        and not np.array_equal(grouping(was, slice(len(old))), grouping(now, slice(len(old), None)))
    )


def _sums(groups: Ints, values: NDArray[np.integer]) -> NDArray[np.integer]:
    sums = np.zeros(groups.max() + 1, values.dtype)
    np.add.at(sums, groups, values)
    return sums


def _whole(cohort: Cohort, fields: dict[str, str]) -> Hashes:
    return reduce(
        lambda so_far, name: hash_array(so_far + _field(cohort, name)), fields, np.zeros(len(cohort), np.uint64)
    )


def _field(cohort: Cohort, name: str) -> Hashes:
    if name == FOLLOW_UP:
        timing = (cohort.entry, cohort.cause, cohort.state_after, cohort.given_weights)
        parts = (_numbers(values) for values in timing if values is not None)
        return reduce(lambda so_far, part: hash_array(so_far) + part, parts, _numbers(cohort.time))
    values, variable = cohort.values[name], cohort.variables[name]
    if not variable.is_factor or name in cohort.ungrouped:
        return _numbers(cohort.ungrouped.get(name, values))
    # By code, for a new level shifts the positions of the others.
    levels = cohort.withheld.get(name, variable).levels
    codes = np.array([*(int(hashes.of_json(code)[:16], 16) for code in levels), 0], np.uint64)
    return codes[np.where(np.isnan(values), -1, values).astype(np.intp)]


def _numbers(values: Floats | Ints) -> Hashes:
    """Every NaN is one value, and so are both zeros."""
    return hash_array(np.where(np.isnan(values), np.nan, values + 0.0))
