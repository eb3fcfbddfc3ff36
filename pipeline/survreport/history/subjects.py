"""How the analysed subjects differ between two cuts of the data. The order of rows never counts."""

import numpy as np
import pandas as pd
from pandas.util import hash_pandas_object

from survreport.data.cohort import Cohort
from survreport.data.loading import Dataset
from survreport.results.run import SubjectChanges

FOLLOW_UP = ""
# No variable can have these names.
WHOLE, EVENTS, ROWS = " whole", " events", " rows"


def compare_subjects(before: Dataset, after: Dataset) -> SubjectChanges:
    names = [name for name in after.cohort.variables if name in before.cohort.variables]
    old, new = _hashed_rows(before.cohort, names), _hashed_rows(after.cohort, names)
    if before.identifiers is None or after.identifiers is None:
        surplus = new[WHOLE].value_counts(sort=False).sub(old[WHOLE].value_counts(sort=False), fill_value=0)
        events = int(new[EVENTS].sum() - old[EVENTS].sum())
        added, removed = int(surplus.clip(lower=0).sum()), -int(surplus.clip(upper=0).sum())
        return SubjectChanges(False, added, removed, 0, max(events, 0), max(-events, 0))

    old, new = old.groupby(before.cohort.subject).sum(), new.groupby(after.cohort.subject).sum()
    old_ids = pd.Index(np.array(before.identifiers, object)[old.index])
    place = old_ids.get_indexer(np.array(after.identifiers, object)[new.index])
    staying, joining = new[place >= 0], new[place < 0]
    were = old.iloc[place[place >= 0]].set_axis(staying.index)
    differs = staying != were
    # With a row more or less, every sum over a subject's rows differs, though only the follow-up has changed.
    differs.loc[differs[ROWS], names] = False
    gained = int((staying[EVENTS] - were[EVENTS]).clip(lower=0).sum() + joining[EVENTS].sum())
    labels = {FOLLOW_UP: FOLLOW_UP} | {name: after.cohort.variables[name].label for name in names}
    return SubjectChanges(
        identified=True,
        added=len(joining),
        removed=len(old) - len(staying),
        altered=int(differs[WHOLE].sum()),
        new_events=gained,
        withdrawn_events=gained - int(new[EVENTS].sum() - old[EVENTS].sum()),
        altered_in={label: count for name, label in labels.items() if (count := int(differs[name].sum()))},
    )


def _hashed_rows(cohort: Cohort, names: list[str]) -> pd.DataFrame:
    """A hash of each field of each row. Sums of hashes then stand for a subject's rows, in any order."""
    timing = {"time": cohort.time, "entry": cohort.entry, "cause": cohort.cause, "state": cohort.state_after}
    follow_up = pd.DataFrame({name: values for name, values in timing.items() if values is not None})
    fields = {FOLLOW_UP: follow_up} | {name: _decoded(cohort, name) for name in names}
    rows = pd.DataFrame({name: hash_pandas_object(values, index=False) for name, values in fields.items()})
    rows[WHOLE] = hash_pandas_object(rows, index=False)
    rows[EVENTS], rows[ROWS] = cohort.event.astype(int), 1
    return rows


def _decoded(cohort: Cohort, name: str) -> pd.DataFrame:
    """A factor by its codes, for a new level shifts the positions of the others."""
    values, variable = cohort.values[name], cohort.variables[name]
    if not variable.is_factor:
        return pd.DataFrame({name: np.where(np.isnan(values), np.nan, values)})
    positions = np.nan_to_num(values, nan=-1).astype(int)
    return pd.DataFrame({name: pd.Categorical.from_codes(positions, pd.Index(list(variable.levels)))})
