"""All that a run found, and its saved form, results.json."""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from pydantic import BaseModel, ConfigDict

from survreport.results.description import Description
from survreport.results.figures import Figure
from survreport.results.records import Decision, Finding, Key, ModelTerms, Numbers, PerRow, Value
from survreport.results.saved_model import SavedModel
from survreport.study import Study

Output = Numbers | Decision | Finding | ModelTerms | Figure | PerRow | SavedModel


class Results(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    study: Study
    description: Description
    numbers: tuple[Numbers, ...]
    models: dict[str, ModelTerms]
    decisions: tuple[Decision, ...]
    findings: tuple[Finding, ...]
    figures: dict[str, Figure]
    saved_model: SavedModel | None = None

    @cached_property
    def by_key(self) -> dict[Key, dict[str, Value]]:
        return {record.key: record.values for record in self.numbers}

    def as_json(self) -> bytes:
        """The content of results.json, whose study has the keys that a study file has."""
        return self.model_dump_json(by_alias=True).encode()

    def rows(self) -> Iterator[tuple[Key, str, Value]]:
        """Each number with its key and the name of its statistic, in the order of the analysis."""
        for record in self.numbers:
            for statistic, value in record.values.items():
                yield record.key, statistic, value
