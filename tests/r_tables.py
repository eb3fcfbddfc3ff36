"""Compare whole sets of results: with a table that R wrote in the layout of results.csv, or with each other."""

import csv
import math

import pandas as pd
import pytest

from support import REFERENCE
from survreport.results import NotEstimable, TextKey


def as_number(value):
    return math.nan if isinstance(value, NotEstimable) else value


def assert_close(found, expected, rel=1e-6, abs=1e-9):
    assert expected
    assert found.keys() == expected.keys()
    close = {key: pytest.approx(value, rel=rel, abs=abs, nan_ok=True) for key, value in expected.items()}
    differences = {key: (value, expected[key]) for key, value in found.items() if value != close[key]}
    assert not differences, differences


def assert_matches_r(results, table, study, rel=1e-6, abs=1e-9):
    """Every row that tests/reference/TABLE.R wrote for this study. The model `*` is the first competing cause."""
    with (REFERENCE / f"{table}.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["study"] == study]
    by_text = {key.as_text(results.description): values for key, values in results.by_key.items()}
    expected, found = {}, {}
    for row in rows:
        key = TextKey(*(row[field] for field in TextKey._fields))
        if key.model == "*":
            key = key._replace(model=results.description.causes[1])
        expected[key, row["statistic"]] = float(row["value"] or "nan")
        found[key, row["statistic"]] = as_number(by_text[key][row["statistic"]])
    assert_close(found, expected, rel, abs)


def assert_same_numbers(one, other, apart_from=(), only=None):
    def table(results):
        rows = [row for row in results.rows() if row[0].analysis not in apart_from]
        return {(key, name): as_number(value) for key, name, value in rows if only is None or key.analysis in only}

    assert_close(table(one), table(other))


def split_rows(frame, time, status, censored):
    """Each row as two, of which the first is censored halfway. Rows enter at `start`."""
    middle = (frame["start"] + frame[time]) / 2
    return pd.concat([frame.assign(**{time: middle, status: censored}), frame.assign(start=middle)])
