"""One analysis's results on their way into a release, with what several treatments need to know of them."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property

from survreport.disclosure.curves import Course
from survreport.disclosure.heights import Heights
from survreport.disclosure.rounding import Rounding, round_step
from survreport.disclosure.support import Support
from survreport.results import Cause, Key, ModelName, NotEstimable, Results, Series, Value, known
from survreport.results.design import Curve
from survreport.study.limits import FEWEST_SUBJECTS
from survreport.study.terms import Level, Term
from survreport.study.units import DAYS_IN

# A variable's values are rounded to at least this share of its interquartile range.
FINEST_STEP = 0.02


class Source:
    """`unanswered` names the plan's other analyses whose answers are hidden."""

    def __init__(self, results: Results, rounding: Rounding, unanswered: Collection[str] = ()) -> None:
        self.results, self.rounding, self.unanswered = results, rounding, unanswered
        self.support = Support(results, rounding)
        self.shown_per_unit = DAYS_IN[results.study.outcome.unit] / DAYS_IN[results.description.shown_unit]

    def record(self, key: Key) -> Mapping[str, Value]:
        return self.results.by_key.get(key, {})

    def number(self, key: Key, statistic: str) -> float:
        """NaN where there is none."""
        return known(self.record(key), statistic)

    def count(self, value: float, key: Key) -> Value:
        """A count of the key's group, as it is released."""
        if self.rounding.is_small(value) or (not value and self.support.has_few_subjects(key)):
            return NotEstimable.SMALL_COUNT
        return self.rounding.rounded(value)

    def step_of(self, summary: Key) -> float | None:
        """What a variable's values are rounded to: near the median, a step holds more than the threshold.

        None where a quarter of the subjects are no more than that. Zero where half of them share one value.
        """
        subjects, threshold = self.number(summary, "n"), self.rounding.threshold
        spread = self.number(summary, "q75") - self.number(summary, "q25")
        if "q25" not in self.record(summary):
            subjects, spread = self.number(Key("sample"), "subjects"), self._spread_of_groups(summary.variable)
        if not (subjects > 4 * threshold and spread >= 0):
            return None
        return spread and round_step(spread * max(2 * (threshold + 1) / subjects, FINEST_STEP))

    def _spread_of_groups(self, name: str) -> float:
        """The baseline table does not summarise an exposure, or a grouped variable. Their groups' bounds stand in."""
        quartiles = (self.number(Key("quartile_group", "", name, f"q{number}"), "from") for number in (2, 3, 4))
        bounds = self.results.description.variables[name].cut or [each for each in quartiles if not math.isnan(each)]
        return (bounds[-1] - bounds[0] or abs(bounds[0]) / 2) if bounds else 0.0

    def heights(self, size: float, curve: Curve | None = None) -> Heights:
        return Heights(self.rounding, self.results.study.settings, curve or self.results.design.curve, size)

    def course(self, term: Term = "", level: Level = "", model: ModelName = "") -> Course | None:
        """The observed curve behind a result: its group's or, where it is of no group, everyone's.

        None where the group has few subjects or events. `model` may name a competing cause.
        """
        group = (term, level) if self.record(Key("summary", "", term, level)) else ("", "")
        return self._courses.get((model if isinstance(model, Cause) else "", *group))

    def course_of(self, series: Series, falls: bool, term: Term, level: Level, curve: Curve | None = None) -> Course:
        at_risk = self._at_risk.get((term, level), {})
        subjects, sample = self.number(Key("summary", "", term, level), "n"), Key("sample")
        rows = subjects + self.number(sample, "rows_analysed") - self.number(sample, "subjects")
        return Course(self.results, self.heights(subjects, curve), series, falls, at_risk, most_steps=rows)

    @cached_property
    def smallest_column(self) -> float:
        """The subjects in the smallest group of the baseline table."""
        columns = (key for key in self.results.by_key if key.analysis == "baseline" and not key.term)
        return min(filter(None, (self.number(key, "n") for key in columns)))

    @cached_property
    def _at_risk(self) -> dict[tuple[Term, Level], dict[float, float]]:
        counted: dict[tuple[Term, Level], dict[float, float]] = {}
        for key in self.results.by_key:
            if key.analysis in ("at_risk", self.results.design.curve) and key.time is not None and not key.model:
                counted.setdefault((key.term, key.level), {})[key.time] = self.number(key, "n_risk")
        return counted

    @cached_property
    def _courses(self) -> dict[tuple[ModelName, Term, Level], Course]:
        results = self.results
        courses: dict[tuple[ModelName, Term, Level], Course] = {}
        for name in {"curves", "competing_curves"} & results.figures.keys():
            for panel in results.figures[name].panels:
                cause: ModelName = Cause(results.description.causes.index(panel.role, 1) + 1) if panel.role else ""
                for series in panel.series if panel.term in ("", results.study.focus) else ():
                    group = Key("summary", "", panel.term, series.level)
                    is_few = self.support.has_few_subjects(group) if cause else self.support.is_sparse(group)
                    if series.x and not is_few:
                        course = self.course_of(series, panel.y == "survival", panel.term, series.level)
                        if series.mark == "line" and not cause:
                            course = replace(course, least_events=FEWEST_SUBJECTS)
                        courses[cause, panel.term, series.level] = course
        return courses
