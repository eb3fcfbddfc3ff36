"""The kinds of value that the study's sections share."""

import re
from collections import Counter
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetPydanticSchema,
    ValidationInfo,
    WithJsonSchema,
)

from survreport.study import limits
from survreport.study.codes import as_number, listing, quoted
from survreport.study.document import Unquoted
from survreport.study.files import with_home
from survreport.study.units import converted, unit_named

# YAML is read as text here, but an editor that applies the JSON Schema sees 1 as a number and `true` as a boolean.
_SCALAR = {"type": ["string", "number", "boolean"]}
_SCALARS = {"type": "array", "items": _SCALAR, "uniqueItems": True}


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        hide_input_in_errors=True,
        defer_build=True,
    )


def _check_is_one(value: object, *, in_list: bool) -> None:
    """Quotes make any text one value, and so does a list's line of its own, unless it is several numbers."""
    if not isinstance(value, Unquoted):
        return
    parts = re.split(r",? +| *; *", value)
    if (len(parts) > 1 and None not in map(as_number, parts)) or (not in_list and re.search("[,;]", value)):
        raise ValueError(
            f"found {quoted(value)}, which would be one value. Write several as [a, b], "
            "and one in quotes; a number takes no comma or space"
        )


def _as_list(value: Any) -> Any:
    for item in value if isinstance(value, list) else [value]:
        _check_is_one(item, in_list=isinstance(value, list))
    return [value] if isinstance(value, str | int | float) and value != "" else value


def sections_as_list(value: Any) -> Any:
    return [value] if isinstance(value, dict) else value


def _distinct(values: Any) -> Any:
    if repeated := [str(value) for value, count in Counter(values).items() if count > 1]:
        raise ValueError(f"{listing(repeated)} is listed twice. List it once")
    return values


def _as_labelled(value: Any) -> Any:
    if isinstance(value, list | tuple) and all(isinstance(code, str | int | float) for code in value):
        return {code: code for code in _distinct(value)}
    return value


def _list_or_item(core_schema: Any, as_json_schema: Any) -> dict[str, Any]:
    listed = as_json_schema(core_schema)
    return {"anyOf": [listed, listed["items"]]}


def _one_or_several(value: Any) -> Any:
    """One name stays a text, whatever signs it has."""
    names = list(value) if isinstance(value, list | tuple) else [value]
    if not names or not all(isinstance(name, str | int | float) and name != "" for name in names):
        raise ValueError("expected one name, or several as [a, b]. Give one or remove the key")
    return names[0] if len(names) == 1 else _distinct(tuple(names))


def each_of(value: str | tuple[str, ...] | None) -> tuple[str, ...]:
    """The names of a key that takes one or several."""
    return (value,) if isinstance(value, str) else value or ()


def _in_study_unit(value: Any, info: ValidationInfo) -> Any:
    """`6 months` as a number of `outcome.unit`, which the context gives."""
    typed = re.fullmatch(r"(.*[\d.])\s*([^\W\d]+)", value) if isinstance(value, str) else None
    if not typed or (number := as_number(typed[1])) is None:
        return value
    if not (unit := unit_named(typed[2])):
        raise ValueError(f"found {quoted(value)}; a time's unit is minutes, hours, days, weeks, months or years")
    return converted(number, unit, (info.context or {}).get("unit") or unit)


_Kind = TypeVar("_Kind", bound=Section)
Sections = Annotated[
    tuple[_Kind, ...], BeforeValidator(sections_as_list), GetPydanticSchema(get_pydantic_json_schema=_list_or_item)
]
OneOrMore = BeforeValidator(_as_list)
AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
Distinct = AfterValidator(_distinct)
Code = Annotated[str, WithJsonSchema(_SCALAR)]
Text = Annotated[str, Field(min_length=1), WithJsonSchema(_SCALAR)]
FilePath = Annotated[Text, AfterValidator(with_home)]
Names = Annotated[tuple[str, ...], OneOrMore, Distinct, WithJsonSchema({"anyOf": [_SCALARS, _SCALAR]})]
Levels = Annotated[
    dict[str, Text],
    BeforeValidator(_as_labelled),
    WithJsonSchema({"anyOf": [_SCALARS, {"type": "object", "additionalProperties": _SCALAR}]}),
]
OneOrSeveral = Annotated[
    str | tuple[str, ...], BeforeValidator(_one_or_several), WithJsonSchema({"anyOf": [_SCALARS, _SCALAR]})
]
_WithUnit = BeforeValidator(_in_study_unit)
_NumberOrText = WithJsonSchema({"type": ["number", "string"]})
# A number of `outcome.unit`, or a number with its own unit. A duration is above zero.
Time = Annotated[float, Field(ge=0, le=limits.MAGNITUDE), _WithUnit, _NumberOrText]
Duration = Annotated[float, Field(ge=1 / limits.MAGNITUDE, le=limits.MAGNITUDE), _WithUnit, _NumberOrText]
Numbers = Annotated[tuple[float, ...], OneOrMore]
Positive = Annotated[float, Field(ge=1 / limits.MAGNITUDE, le=limits.MAGNITUDE)]
Proportion = Annotated[float, Field(gt=0, lt=1)]
Resamples = Annotated[int, Field(ge=0, le=limits.RESAMPLES)]
