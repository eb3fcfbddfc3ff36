"""Weights, and the strata and clusters in which a survey was drawn."""

from dataclasses import replace

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.data import arrow
from survreport.data.assembly import Reading
from survreport.data.cohort import Cohort, SampledClusters
from survreport.data.identifiers import number_groups
from survreport.data.numbers import read_numbers
from survreport.data.table import Column, Table
from survreport.study import Study

# It carries each row's cluster past `keep`. No header can have this name.
_CLUSTER = "\0cluster"


def with_sampled_clusters(reading: Reading, study: Study, table: Table) -> tuple[Table, SampledClusters | None]:
    """Number the clusters of the whole file, before any row is left out: a part's variance depends on them all."""
    if not study.survey:
        return table, None

    def numbered(name: str | None, otherwise: Ints) -> Ints:
        exact = reading.source.exact_ids
        return number_groups(table[name], reading.missing(), exact, reading.faults) if name else otherwise

    stratum = numbered(study.survey.strata, np.zeros(len(table), np.intp))
    within = numbered(study.survey.cluster or study.id_column, np.arange(len(table)))
    placed = (stratum >= 0) & (within >= 0)
    pairs, position = np.unique(stratum[placed] * len(table) + within[placed], return_inverse=True)
    cluster = np.full(len(table), -1)
    cluster[placed] = position
    strata = np.unique(pairs // len(table), return_inverse=True)[1]
    if study.survey.strata and placed.any():
        reading.faults += table[study.survey.strata].fault(
            placed & (np.bincount(strata)[strata[cluster]] == 1),
            "this stratum has only one cluster, so its variance is unknown. Merge it with a similar stratum; or, if "
            "the file is part of a survey, use the whole file and choose the rows with `keep`.",
        )
    column = Column(_CLUSTER, arrow.from_numpy(cluster), table.lines, table.origin)
    return replace(table, columns=table.columns | {_CLUSTER: column}), SampledClusters(strata)


def with_sampling(reading: Reading, study: Study, table: Table, rows: Cohort, survey: SampledClusters | None) -> Cohort:
    """The table's rows with their weights, and with the clusters that a robust variance needs."""
    if not study.weights:
        return rows
    cluster = rows.subject if rows.cluster is None else rows.cluster
    weights = _weights(reading, table[study.weights])
    if survey:
        cluster = arrow.to_numpy(table[_CLUSTER].cells, np.intp)
        for name, key in study.sampling_columns.items():
            if key != "weights":
                unknown = number_groups(table[name], reading.missing(), exact=True, faults=[]) < 0
                problem = "every row of a survey needs this. Fill it in, or leave the row out with `keep`."
                reading.faults += table[name].fault(unknown, problem)
        reading.faults += table[study.id_column or study.weights].fault(
            _differs_within(rows.subject, cluster), "this subject's rows are in different clusters of the survey."
        )
    if study.outcome.landmark or study.multistate:
        reading.faults += table[study.weights].fault(
            _differs_within(rows.subject, np.nan_to_num(weights) if study.outcome.landmark else weights == 0),
            "this subject's other rows have another weight. A landmark needs one weight for each subject, and a "
            "multi-state model needs all of a subject's rows or none.",
        )
    return replace(rows, weights=weights, cluster=cluster, survey=survey)


def _weights(reading: Reading, column: Column) -> Floats:
    faults: list[str] = []
    weights = read_numbers(column, reading.missing(), faults)
    problem = "every row needs a weight of zero or more. Correct it, or leave the row out with `keep`."
    reading.faults += faults or column.fault(~(weights >= 0), problem)
    return weights


def _differs_within(subject: Ints, values: Floats | Ints | Flags) -> Flags:
    of_subject = np.zeros(subject.max() + 2, values.dtype)
    of_subject[subject] = values
    return (values != of_subject[subject]) & (subject >= 0)


def with_weights_scaled(rows: Cohort) -> Cohort:
    """To a mean of one, so that no result depends on their scale."""
    if rows.weights is None:
        return rows
    return replace(rows, weights=rows.weights / rows.weights.mean(), given_weights=rows.weights)
