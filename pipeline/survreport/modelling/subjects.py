"""Subjects who may have several (start, stop] rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from survreport.arrays import Flags, Floats, Ints
from survreport.data.cohort import Cohort


@dataclass(frozen=True, eq=False)
class Subjects:
    """The rows of a cohort, put in order of subject and then of time."""

    cohort: Cohort

    @cached_property
    def has_several_rows(self) -> bool:
        return self.cohort.subjects < len(self.cohort)

    @cached_property
    def order(self) -> Ints:
        return np.argsort(self.cohort.subject, kind="stable") if self.has_several_rows else np.arange(len(self.cohort))

    @cached_property
    def opens(self) -> Flags:
        """Along `order`, where a new subject begins."""
        return np.diff(self.cohort.subject[self.order], prepend=-1) != 0

    @cached_property
    def first_rows(self) -> Ints:
        return self.order[self.opens]

    @cached_property
    def last_rows(self) -> Ints:
        return self.order[np.roll(self.opens, -1)]

    def changes(self, values: Floats) -> bool:
        """Whether any subject's value differs between two rows."""
        return self.has_several_rows and bool((np.abs(np.diff(values[self.order]))[~self.opens[1:]] > 0).any())

    def spells(self, values: dict[str, Floats]) -> Cohort:
        """The cohort with just these values, and with a subject's rows joined where nothing happened between them."""
        cohort = replace(self.cohort, values=values)
        if cohort.entry is None or not self.has_several_rows:
            return cohort
        order, previous = self.order, np.roll(self.order, 1)
        continues = ~self.opens & (cohort.entry[order] == cohort.time[previous]) & (cohort.cause[previous] == 0)
        for column in (*values.values(), *([] if cohort.weights is None else [cohort.weights])):
            continues &= column[order] == column[previous]
        closing, entry = order[np.roll(~continues, -1)], cohort.entry.copy()
        entry[closing] = cohort.entry[order[~continues]]
        return replace(cohort, entry=entry).take(np.sort(closing))


def subject_shares(subject: Ints) -> Floats:
    """Each row's share of its subject. Rows whose shares add up to k belong to at least k subjects."""
    return 1 / np.bincount(subject)[subject]


def origin_of(cohort: Cohort) -> float:
    """Where the time axis begins."""
    return 0.0 if cohort.entry is None else float(cohort.entry.min())
