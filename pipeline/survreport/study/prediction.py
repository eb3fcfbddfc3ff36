"""The keys of a prediction study: how its model is validated, or where it comes from."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, GetPydanticSchema, WithJsonSchema

from survreport.study import limits
from survreport.study.fields import (
    Distinct,
    Duration,
    FilePath,
    Names,
    OneOrMore,
    Proportion,
    Resamples,
    Section,
    Text,
)
from survreport.study.outcome import Recording
from survreport.study.sources import Source

_Weight = Annotated[float, Field(ge=-limits.MAGNITUDE, le=limits.MAGNITUDE)]
# By the name of each of a term's columns. A straight line has one, without a name.
_Weights = Annotated[
    dict[str, _Weight],
    BeforeValidator(lambda value: {"": value} if isinstance(value, str | int | float) else value),
    WithJsonSchema({"anyOf": [{"type": "number"}, {"type": "object", "additionalProperties": {"type": "number"}}]}),
]


class Validation(Section):
    """How a prediction model is validated."""

    bootstrap: Resamples = 200
    """Resamples for the correction of optimism."""
    data: Source | None = None
    """Other subjects with the same columns, on whom the frozen model is tried."""
    outcome: Recording | None = None
    """That file's `time`, `status`, codes and so on, as under `outcome`, where it records follow-up otherwise."""
    by: Names = ()
    """Factors, or other columns, within whose levels the measures are repeated."""
    leave_out: Text | None = None
    """A factor, or another column, of centres. The model is built without each in turn, and tried there."""
    thresholds: Annotated[tuple[Proportion, ...], OneOrMore, Distinct, Field(max_length=limits.THRESHOLDS)] = ()
    """Risks at which one would act. The net benefit at each is tabulated."""

    @property
    def groupings(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (*self.by, self.leave_out))))


class Published(Section):
    """A model from elsewhere. Its risk by a time is 1 − baseline ^ exp(score − centre)."""

    path: FilePath | None = None
    """In place of the keys below, a `model.json`. `published: model.json` means the same."""
    coefficients: Annotated[dict[str, _Weights], Field(max_length=limits.PARAMETERS)] = Field(default_factory=dict)
    """The score's, on each variable's declared scale: `{age: 0.02, size: {Large: 0.5}}`. A reference level has none."""
    centre: _Weight = 0.0
    """What is subtracted from the score."""
    baseline: Annotated[dict[Duration, Proportion], Field(max_length=limits.REPORT_TIMES)] = Field(default_factory=dict)
    """By time, the chance of not having had the event where the score equals `centre`: `{5 years: 0.8}`."""


def _or_a_path(core_schema: Any, as_json_schema: Any) -> dict[str, Any]:
    return {"anyOf": [as_json_schema(core_schema), {"type": "string"}]}


PublishedOrPath = Annotated[
    Published | None,
    BeforeValidator(lambda value: {"path": value} if isinstance(value, str) else value),
    GetPydanticSchema(get_pydantic_json_schema=_or_a_path),
]
