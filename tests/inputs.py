"""Helpers for the tests of studies and data."""

import json

import numpy as np
import pytest
import yaml

from survreport.data.inputs import gather
from survreport.data.loading import load
from survreport.errors import InputError
from survreport.study.loading import parse_study

STUDY = {
    "title": "Test",
    "type": "rct",
    "data": {"path": "data.csv", "id": "id"},
    "outcome": {"time": "time", "unit": "days", "status": "status", "event": [1], "censored": [0]},
    "variables": {"arm": {"type": "categorical", "levels": ["A", "B"]}, "age": {"type": "continuous"}},
    "treatment": "arm",
    "covariates": ["age"],
}
ROWS = "id,arm,age,time,status\n1,A,61.5,10,1\n2,B,70,20,0\n3,A,,30,1\n4,B,48.25,1400,1\n"


def merged(base, changes):
    """Mappings merge, and None removes a key."""
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    whole = base | {key: merged(base.get(key), value) for key, value in changes.items()}
    return {key: value for key, value in whole.items() if value is not None}


def study_text(**changes):
    # Through JSON, since PyYAML writes an alias for an object that it meets twice.
    return yaml.safe_dump(json.loads(json.dumps(merged(STUDY, changes))), sort_keys=False, allow_unicode=True)


def study(**changes):
    return parse_study(study_text(**changes), "study.yaml")


def dataset(folder, rows=ROWS, **changes):
    """Loads the study with these changes. `rows` is the text or bytes of data.csv, or a DataFrame."""
    parsed = study(**changes)
    if isinstance(rows, str | bytes):
        (folder / "data.csv").write_bytes(rows.encode() if isinstance(rows, str) else rows)
        rows = None
    return load(parsed, gather(parsed, folder, rows))


def cohort(folder, rows=ROWS, **changes):
    return dataset(folder, rows, **changes).cohort


def refusal(action, *arguments, **changes):
    with pytest.raises(InputError) as caught:
        action(*arguments, **changes)
    return str(caught.value)


def assert_is_rows(found):
    """The cohort is that of ROWS."""
    assert found.time.tolist() == [10, 20, 30, 1400]
    assert found.cause.tolist() == [1, 0, 1, 1]
    assert found.values["arm"].tolist() == [0, 1, 0, 1]
    np.testing.assert_array_equal(found.values["age"], [61.5, 70, np.nan, 48.25])
    assert found.rows_read == 4


def steps(found):
    return [(step.rule, step.rows) for step in found.exclusions]


def notes(found):
    return [(note.kind, note.rows) for note in found.notes]
