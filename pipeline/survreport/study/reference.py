"""The study file's JSON Schema and its page of the manual, both made from the models."""

import json
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from survreport.study import limits
from survreport.study.loading import section_in
from survreport.study.models import Study
from survreport.study.roles import TYPES_OF_KEY

_OPENING = """\
# The study file

A study is a YAML file. Paths in it are relative to the file. Values stay as typed: `No` and `010` are text unless the
key takes a number. An unknown key, a repeated key and a key that does not apply to the study's type are errors.
One value or rule may stand for a list of one. Nothing is evaluated as code. A path may start with `~`, the home folder.

Several values need brackets, as in `missing: [888, 999]`, and one code that has a comma needs quotes. Numbers have no
separator for thousands, and a point for decimals: in a list, every comma separates. A time is a number of
`outcome.unit`, or names its own unit, as in `times: [6 months, 2 years]`.

For completion and checking in an editor, save the schema with `survreport schema > study.schema.json` and start the
study with `# yaml-language-server: $schema=study.schema.json`.

[Data](data.md) says how files are read, [Shaping](shaping.md) how endpoints and variables are made from their columns,
and [Combinations](combinations.md) which keys go together.
This page is the output of `survreport schema --markdown`.
"""
_LIMITS = {
    "Size of a study file, in bytes": limits.STUDY_BYTES,
    "Nesting in a study file": limits.STUDY_DEPTH,
    "Studies from one `matrix`": limits.MATRIX_STUDIES,
    "Further `analyses`": limits.ANALYSES,
    "Size of a data file, packed or unpacked, in bytes": limits.FILE_BYTES,
    "Rows": limits.ROWS,
    "Columns": limits.COLUMNS,
    "Cells of a worksheet": limits.SHEET_CELLS,
    "Lines down to the header": limits.HEADER_LINES,
    "Levels of a factor": limits.LEVELS,
    "Levels of a stratifying variable": limits.STRATA,
    "Variables, and coefficients of a model": limits.PARAMETERS,
    "The same, with a penalty": limits.CANDIDATES,
    "Times in `settings.periods`": limits.PERIOD_CUTS,
    "Looks in `monitoring.at`, and in `monitoring.earlier`": limits.DECLARED_LOOKS,
    "States of a multi-state model": limits.STATES,
    "Models under `compare`": limits.COMPARED,
    "Times in `extrapolation.times`": limits.EXTRAPOLATED_TIMES,
    "Report times": limits.REPORT_TIMES,
    "Resamples": limits.RESAMPLES,
    "Characters of a formula": limits.FORMULA_CHARACTERS,
    "Nesting in a formula": limits.FORMULA_DEPTH,
    "A power in a formula": limits.FORMULA_POWER,
}


def json_schema() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **Study.model_json_schema()}
    return json.dumps(schema, indent=2)


def manual_page() -> str:
    limit_rows = "".join(f"| {name} | {limit:,} |\n" for name, limit in _LIMITS.items())
    closing = f"## Limits\n\nInput past a limit is refused.\n\n| What | Limit |\n|---|---|\n{limit_rows}"
    return "\n".join((_OPENING, *_sections(Study, "", set()), closing))


def _sections(section: type[BaseModel], path: str, seen: set[type]) -> Iterator[str]:
    seen.add(section)
    own_first = sorted(section.model_fields.items(), key=lambda item: item[0] not in section.__annotations__)
    fields = {f"{path}.{field.alias or name}".lstrip("."): field for name, field in own_first}
    rows = "".join(_row(key, field) for key, field in fields.items())
    heading = f"## `{path}`\n\n{section.__doc__}" if path else "## Top-level keys"
    yield f"{heading}\n\n| Key | Meaning | Default |\n|---|---|---|\n{rows}"
    for key, field in fields.items():
        if (inner := section_in(field.annotation)) and not any(issubclass(shown, inner) for shown in seen):
            yield from _sections(inner, key, seen)


def _row(key: str, field: FieldInfo) -> str:
    meaning = [field.description or ""]
    if choices := _choices(field.annotation):
        meaning.append(f"Choices: {', '.join(f'`{choice}`' for choice in choices)}.")
    if key in TYPES_OF_KEY:
        meaning.append(f"Study types: {', '.join(f'`{kind}`' for kind in TYPES_OF_KEY[key])}.")
    default = f"`{json.dumps(field.default)}`".replace('"', "") if isinstance(field.default, str | int | float) else ""
    return f"| `{key.rpartition('.')[2]}` | {' '.join(meaning)} | {'required' if field.is_required() else default} |\n"


def _choices(annotation: Any) -> tuple[str, ...]:
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    return next(filter(None, map(_choices, get_args(annotation))), ())
