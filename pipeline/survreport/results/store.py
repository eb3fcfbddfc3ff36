"""All that one analysis found."""

from collections.abc import Iterator
from functools import cached_property

from pydantic import BaseModel, ConfigDict, Field

from survreport.results.answer import Answer
from survreport.results.description import Description
from survreport.results.design import Design, LeftOut
from survreport.results.figures import Figure
from survreport.results.keys import Key, ModelName
from survreport.results.records import Decision, Finding, ModelTerms, Numbers, Value
from survreport.results.saved_model import Recalibration, SavedModel
from survreport.study import Study


class Results(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    study: Study
    description: Description
    design: Design
    numbers: tuple[Numbers, ...]
    model_terms: tuple[ModelTerms, ...]
    decisions: tuple[Decision, ...]
    findings: tuple[Finding, ...]
    figures: dict[str, Figure]
    saved_model: SavedModel | None = None
    recalibrated: dict[Recalibration, SavedModel] = {}
    left_out: tuple[LeftOut, ...] = ()
    answer: Answer = Answer("not_fitted")
    # Whether these have been through the study's disclosure control. A run never stores such results.
    released: bool = Field(default=False, exclude=True)

    @cached_property
    def models(self) -> dict[ModelName, ModelTerms]:
        return {model.name: model for model in self.model_terms}

    @cached_property
    def by_key(self) -> dict[Key, dict[str, Value]]:
        """Without the records of declared levels that have no rows. A report mentions such a level just once."""
        empty = {(name, code) for name, info in self.description.variables.items() for code in info.empty_levels}
        return {each.key: each.values for each in self.numbers if (each.key.term, each.key.level) not in empty}

    def rows(self) -> Iterator[tuple[Key, str, Value]]:
        """Each number with its key and the name of its statistic, in the order of the analysis."""
        for key, values in self.by_key.items():
            for statistic, value in values.items():
                yield key, statistic, value
