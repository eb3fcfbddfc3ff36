"""What each stage is given: the study, the cohort and the results so far."""

from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import cached_property

from survreport.data.cohort import Cohort
from survreport.results import (
    Decision,
    Description,
    Figure,
    Finding,
    Key,
    ModelTerms,
    Numbers,
    Output,
    PerRow,
    Results,
    Value,
)
from survreport.study import Study
from survreport.study.units import round_times, unit_for_span


@dataclass
class Analysis:
    study: Study
    cohort: Cohort
    # Runs resamples and other separable work. Results never depend on it.
    executor: Executor
    external: Cohort | None = None
    # Told how many of a stage's tasks are done, and of how many.
    on_progress: Callable[[int, int], None] = lambda done, total: None
    numbers: dict[Key, dict[str, Value]] = field(default_factory=dict)
    models: dict[str, ModelTerms] = field(default_factory=dict)
    decisions: list[Decision] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    figures: dict[str, Figure] = field(default_factory=dict)
    per_row: list[PerRow] = field(default_factory=list)

    @cached_property
    def description(self) -> Description:
        cohort, unit = self.cohort, self.study.outcome.unit
        first = 0.0 if cohort.entry is None else float(cohort.entry.min())
        last = float(cohort.time.max())
        shown = self.study.report.time_unit or unit_for_span(last - first, unit)
        default_times = tuple(time for time in round_times(first, last, unit, shown, most=5) if first < time < last)
        return Description(
            variables=cohort.variables,
            exclusions=cohort.exclusions,
            causes=cohort.causes,
            censoring_reasons=cohort.censoring_reasons,
            shown_unit=shown,
            times=tuple(sorted(set(self.study.times))) or default_times or (last,),
            ticks=round_times(first, last, unit, shown, most=8),
            has_entry=cohort.entry is not None,
            clustered=cohort.cluster is not None,
        )

    def record(self, outputs: Iterable[Output]) -> None:
        for output in outputs:
            match output:
                case Numbers(key, values):
                    self.numbers.setdefault(key, {}).update(values)
                case ModelTerms():
                    self.models[output.name] = output
                case Decision():
                    self.decisions.append(output)
                case Finding():
                    self.findings.append(output)
                case Figure():
                    self.figures[output.name] = output
                case PerRow():
                    self.per_row.append(output)

    def results(self) -> Results:
        return Results(
            study=self.study,
            description=self.description,
            numbers=tuple(Numbers(key, values) for key, values in self.numbers.items()),
            models=self.models,
            decisions=tuple(self.decisions),
            findings=tuple(self.findings),
            figures=self.figures,
        )


Stage = Callable[[Analysis], Iterable[Output]]
