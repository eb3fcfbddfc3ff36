"""Hashes of what was analysed, which a file's row order, format and unused columns leave alone."""

import hashlib
from dataclasses import fields

import numpy as np

from survreport.data.cohort import Cohort
from survreport.data.loading import Dataset
from survreport.history import hashes
from survreport.history.formats import Analysed


def analysed(*datasets: Dataset) -> Analysed:
    held = (cohort for dataset in datasets for cohort in (dataset.cohort, dataset.external))
    cohorts = [cohort_hashes(cohort) for cohort in held if cohort is not None]
    return Analysed(
        rows=hashes.of_json([each.rows for each in cohorts]), account=hashes.of_json([each.account for each in cohorts])
    )


def cohort_hashes(cohort: Cohort) -> Analysed:
    rows, account = hashlib.sha256(), hashlib.sha256()
    held = {field.name: getattr(cohort, field.name) for field in fields(cohort) if field.name != "line"}
    for value in (*held.pop("values").values(), *held.values()):
        if isinstance(value, np.ndarray):
            rows.update(np.ascontiguousarray(value).data)
        else:
            account.update(repr(value).encode())
    return Analysed(rows=rows.hexdigest(), account=account.hexdigest())
