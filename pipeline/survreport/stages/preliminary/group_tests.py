"""Tests that the groups of a variable share one curve."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from survreport.arrays import Ints
from survreport.modelling.dependence import clusters_of
from survreport.modelling.units import as_sampled
from survreport.results import Key, NotEstimable, Output, numbers
from survreport.stages.context import Analysis
from survreport.stages.preliminary.groups import Grouping
from survreport.stats.cox.fine_gray import FineGrayPoint, SubdistributionSets
from survreport.stats.cox.model import score_test, score_test_at
from survreport.stats.cox.risk_sets import RiskSets
from survreport.stats.curves.gray import gray_test
from survreport.stats.curves.logrank import GroupCounts
from survreport.stats.curves.steps import Steps
from survreport.stats.fitting.columns import standardise
from survreport.stats.inference import ChiSquare
from survreport.study.limits import FEWEST_SUBJECTS


@dataclass(frozen=True)
class GroupTests:
    """Tests of any grouping of the cohort, on risk sets that all groupings share."""

    analysis: Analysis

    @cached_property
    def steps(self) -> Steps:
        cohort = self.analysis.cohort
        return Steps.of(cohort.time, cohort.cause > 0, cohort.entry)

    @cached_property
    def strata(self) -> Ints:
        """Rows with an unknown stratum hold -1."""
        cohort, names = self.analysis.cohort, self.analysis.study.strata
        strata, known = np.full(len(cohort), -1), cohort.known(names)
        strata[known] = cohort.take(known).strata(names)
        return strata

    @cached_property
    def stratified_steps(self) -> Steps:
        cohort = self.analysis.cohort
        return Steps.of_sets(RiskSets(cohort.time, cohort.event, cohort.entry, self.strata + 1))

    @cached_property
    def sets_of_any_cause(self) -> RiskSets:
        cohort = self.analysis.cohort
        return RiskSets(cohort.time, cohort.cause > 0, cohort.entry, ties="breslow")

    @cached_property
    def stratified_sets_of_any_cause(self) -> RiskSets:
        cohort = self.analysis.cohort
        return RiskSets(cohort.time, cohort.cause > 0, cohort.entry, self.strata + 1, ties="breslow")

    def of(self, grouping: Grouping) -> Iterator[Output]:
        """The test marked `primary` is the one that suits the design, and that the report quotes."""
        study, cohort = self.analysis.study, self.analysis.cohort
        code, size = grouping.code, len(grouping.levels)
        counts = GroupCounts.of(self.steps, cohort.event, code, size)
        stratify = bool(study.strata) and grouping.term not in study.strata
        in_strata = np.where(self.strata < 0, size, code) if stratify else code
        of_incidence = self._of_incidence(code, size, in_strata if stratify else None)
        tests = dict(of_incidence)
        if cohort.cluster is None:
            tests |= {"peto": counts.logrank(peto=True), "logrank": counts.logrank()}
            if stratify:
                within = GroupCounts.of(self.stratified_steps, cohort.event, in_strata, size)
                tests["stratified"] = within.logrank()
        if clusters_of(cohort) is not None:
            tests["robust_score"] = self._robust_score(code, size, None)
            if stratify:
                tests["stratified_robust_score"] = self._robust_score(in_strata, size, self.strata)

        why = NotEstimable.UNDEFINED if np.count_nonzero(counts.at_risk.any(axis=1)) > 1 else NotEstimable.ONE_GROUP
        why = why if counts.events.any() else NotEstimable.NO_EVENTS
        for name, test in tests.items():
            found = {"chisq": test.chisq if test.df else np.nan, "df": test.df, "p": test.p}
            verdicts = {"significant": test.p < study.settings.alpha, "primary": name == list(tests)[-1]}
            if name in of_incidence:
                verdicts["primary_for_incidence"] = name == list(of_incidence)[-1]
            yield numbers(Key("group_test", name, grouping.term), found | verdicts, why)
        # The events expected of one subject tell how long they were followed.
        if grouping.term != study.focus and np.bincount(code, minlength=size)[:size].min() < FEWEST_SUBJECTS:
            return
        # Counts of events in a weighted sample have no expectation to be compared with.
        if cohort.weights is not None:
            return
        observed, expected = counts.events.sum(axis=1), counts.expected()
        for i, level in enumerate(grouping.levels):
            key = Key("expected_events", "", grouping.term, level)
            yield numbers(key, {"observed": observed[i], "expected": expected[i]})

    def _of_incidence(self, code: Ints, size: int, in_strata: Ints | None) -> dict[str, ChiSquare]:
        """Gray's test or, with clusters, the Fine-Gray model's robust score test. The last suits the design."""
        cohort = self.analysis.cohort
        if self.analysis.design.curve != "cif":
            return {}
        if clusters_of(cohort) is not None:
            tests = {"gray_robust": self._robust_gray(code, size, None)}
            if in_strata is not None:
                tests["gray_robust_stratified"] = self._robust_gray(in_strata, size, self.strata)
            return tests
        tests = {"gray": gray_test(self.sets_of_any_cause, cohort.cause, code, size)}
        if in_strata is not None:
            tests["gray_stratified"] = gray_test(self.stratified_sets_of_any_cause, cohort.cause, in_strata, size)
        return tests

    def _robust_gray(self, code: Ints, size: int, strata: Ints | None) -> ChiSquare:
        known = code < size
        rows = self.analysis.cohort.take(known)
        if not rows.event.any():
            return ChiSquare(np.nan, 0)
        within = None if strata is None else strata[known]
        sets = SubdistributionSets(rows.time, rows.cause, rows.entry, within, code[known], rows.weights)
        x = standardise(code[known] == np.arange(1, size)[:, None]).x
        return score_test_at(FineGrayPoint(sets, x, np.zeros(len(x))), as_sampled(rows, clusters_of(rows)))

    def _robust_score(self, code: Ints, size: int, strata: Ints | None) -> ChiSquare:
        known = code < size
        rows = self.analysis.cohort.take(known)
        if not rows.event.any():
            return ChiSquare(np.nan, 0)
        within = None if strata is None else strata[known]
        sets = RiskSets(rows.time, rows.event, rows.entry, within, rows.weights, self.analysis.study.settings.ties)
        return score_test(
            sets, standardise(code[known] == np.arange(1, size)[:, None]).x, as_sampled(rows, clusters_of(rows))
        )
