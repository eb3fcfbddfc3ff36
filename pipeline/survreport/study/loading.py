"""From a study file to a Study, or to all that is wrong with it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from survreport.errors import InputError
from survreport.study import limits
from survreport.study.analyses import as_document, entry_faults, testing_faults, within_analysis
from survreport.study.codes import quoted, suggestion
from survreport.study.document import Document, Fault, Place, read_document
from survreport.study.files import read_bytes
from survreport.study.models import Study
from survreport.study.plan import PLAIN, PRIMARY, WITH_KEYS
from survreport.study.rules import broken_rules
from survreport.study.units import TimeUnit, unit_named
from survreport.study.wildcards import names_in_roles, with_columns

_EXPECTED = {
    "string_type": "one value. Put text that has brackets or a colon in quotes",
    "tuple_type": "a list, as [a, b]",
    "dict_type": "keys with values, as {a: b}",
    "model_type": "keys with values, indented below it or as {a: b}",
    "float_parsing": "a number, with a point for decimals",
    "float_type": "a number",
    "int_parsing": "a whole number",
    "bool_parsing": "true or false",
    "string_too_short": "a value. Give one or remove the key",
}


def load_study(path: Path) -> Study:
    return parse_study(read_study(path), path.name)


def read_study(path: Path) -> bytes:
    return read_bytes(path, limits.STUDY_BYTES)


def parse_study(content: bytes | str, name: str) -> Study:
    return parse_plan(content, name)[PRIMARY]


def parse_plan(content: bytes | str, name: str) -> dict[str, Study]:
    """The study of each analysis by its name, the primary one first."""
    document = read_document(content, name)
    if "matrix" in document.content:
        problem = "this file describes several studies. Run them with `survreport batch`."
        raise InputError(document.explain(("matrix",), problem))
    return validate(document)


def validate(document: Document) -> dict[str, Study]:
    study = _validate_one(document)
    _refuse(document, list(entry_faults(study)))
    studies = {PRIMARY: study}
    for name, entry in study.analyses.items():
        with within_analysis(name):
            studies[name] = _validate_one(as_document(document, name, entry.role))
    _refuse(document, list(testing_faults(studies)))
    return studies


def _validate_one(document: Document) -> Study:
    try:
        study = Study.model_validate(document.content, context={"unit": _unit(document.content)})
    except ValidationError as invalid:
        errors = invalid.errors()
        # A list whose items are all at fault is also called too short.
        faults = [
            _fault(error)
            for error in errors
            if error["type"] != "too_short" or not any(other["loc"][:-1] == error["loc"] for other in errors)
        ]
    else:
        faults = list(broken_rules(with_columns(study, names_in_roles(study))))
    _refuse(document, faults)
    return study


def _refuse(document: Document, faults: list[Fault]) -> None:
    if faults or document.faults:
        faults.sort(key=lambda fault: document.line(fault[0]))
        raise InputError(*dict.fromkeys((*document.faults, *(document.explain(*fault) for fault in faults))))


def _unit(content: Mapping[str, Any]) -> TimeUnit | None:
    outcome = content.get("outcome")
    return unit_named(str(outcome.get("unit"))) if isinstance(outcome, dict) else None


def _fault(error: Mapping[str, Any]) -> Fault:
    place = tuple(step for step in error["loc"] if step not in ("[key]", PLAIN, WITH_KEYS))
    kind, value = error["type"], error["input"]
    if kind == "missing":
        return place, "this is required. Add it."
    if kind == "extra_forbidden":
        keys = _keys_at(place[:-1])
        return place, "unknown key." + (suggestion(place[-1], keys) or f" The keys here are {', '.join(keys)}.")
    if kind == "value_error":
        return place, f"{error['ctx']['error']}."
    if kind == "too_long":
        return place, f"there are {len(value):,} entries, and the limit is {error['ctx']['max_length']}."
    found = "a list" if isinstance(value, list) else "keys with values"
    if isinstance(value, str):
        found = quoted(value) if value else "nothing"
    expected = _EXPECTED.get(kind) or error["msg"].removeprefix("Input should be ")
    return place, f"found {found}; expected {expected}."


def _keys_at(place: Place) -> list[str]:
    section: Any = Study
    for step in place:
        field = section.model_fields.get(step)
        section = (field and section_in(field.annotation)) or section
    return [field.alias or name for name, field in section.model_fields.items()]


def section_in(annotation: Any) -> type[BaseModel] | None:
    """The section that a key holds, alone or in a list or mapping."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(section_in, get_args(annotation))), None)
