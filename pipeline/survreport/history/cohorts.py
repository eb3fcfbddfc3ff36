"""A hash of what was analysed, which a file's row order, format and unused columns leave alone."""

import hashlib
from dataclasses import fields

import numpy as np

from survreport.data.loading import Dataset


def cohort_hash(dataset: Dataset) -> str:
    digest = hashlib.sha256()
    for cohort in (dataset.cohort, dataset.external):
        if cohort is None:
            continue
        held = {field.name: getattr(cohort, field.name) for field in fields(cohort) if field.name != "line"}
        for value in (*held.pop("values").values(), *held.values()):
            digest.update(np.ascontiguousarray(value).data if isinstance(value, np.ndarray) else repr(value).encode())
    return digest.hexdigest()
