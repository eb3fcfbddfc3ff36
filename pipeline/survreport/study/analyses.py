"""One study file as several named analyses: the study itself, and what each entry of `analyses` makes of it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from survreport.errors import InputError
from survreport.study.codes import listing, quoted, suggestion
from survreport.study.document import Document, Fault, Unquoted
from survreport.study.merging import merged
from survreport.study.models import Study
from survreport.study.plan import PRIMARY, Holm, Role

# These belong to the whole file.
_OF_THE_FILE = ("type", "analyses", "testing", "matrix", "report", "disclosure")
_NOT_INHERITED: dict[Role, tuple[str, ...]] = {
    "secondary": ("monitoring",),
    "sensitivity": ("monitoring", "extrapolation", "tipping_point"),
    "negative-control": ("monitoring", "extrapolation", "tipping_point", "hypothesis"),
}
# A name is also a folder's.
_NAME = re.compile(r"\w([\w .+-]{0,38}[\w+])?")


def entry_faults(study: Study) -> Iterator[Fault]:
    seen = {PRIMARY}
    for name, entry in study.analyses.items():
        place = ("analyses", name)
        if not _NAME.fullmatch(name):
            yield place, "a name has at most 40 letters, digits, spaces and dashes. Give any longer one as `title`."
        elif name.casefold() in seen:
            yield place, f"this name is taken; the study itself is `{PRIMARY}`. Choose another."
        seen.add(name.casefold())
        changes = entry.model_extra or {}
        yield from (
            ((*place, key), "this holds for the whole file. Remove it.") for key in _OF_THE_FILE if key in changes
        )
        if not changes:
            yield place, "this changes nothing. Give the keys in which it differs from the study."
        if isinstance(data := changes.get("data"), dict) and {"keep", "keep_only"} <= data.keys():
            yield (*place, "data", "keep"), "`keep_only` gives every rule. Move these there."
        if entry.role == "negative-control" and not study.focus:
            yield (*place, "role"), "a negative control needs a treatment or an exposure. Choose another role."


def as_document(document: Document, name: str, role: Role) -> Document:
    """The whole study of one entry, with the entry's own lines."""
    changes = {key: value for key, value in document.content["analyses"][name].items() if key != "role"}
    left = ("analyses", "testing", *_NOT_INHERITED[role])
    base = {key: value for key, value in document.content.items() if key not in left}
    if isinstance(outcome := changes.get("outcome"), dict) and "paramcd" in outcome:
        base["outcome"] = _without(base["outcome"], "label")
    if isinstance(data := changes.get("data"), dict) and "keep_only" in data:
        base["data"] = _without(base.get("data", {}), "keep")
        changes["data"] = _without(data, "keep_only") | {"keep": data["keep_only"]}
    own_lines = {
        tuple("keep" if step == "keep_only" else step for step in place[2:]): line
        for place, line in document.lines.items()
        if place[:2] == ("analyses", name) and place[2:]
    }
    return Document(document.name, _less_nulls(merged(base, changes), changes), document.lines | own_lines)


def _without(section: Mapping[str, Any], key: str) -> dict[str, Any]:
    return {name: value for name, value in section.items() if name != key}


def _less_nulls(content: Any, changes: Any) -> Any:
    if not (isinstance(content, dict) and isinstance(changes, dict)):
        return content
    removed = [key for key, value in changes.items() if isinstance(value, Unquoted) and value in ("null", "~")]
    return {key: _less_nulls(value, changes.get(key)) for key, value in content.items() if key not in removed}


def testing_faults(studies: Mapping[str, Study]) -> Iterator[Fault]:
    study, place = studies[PRIMARY], ("testing",)
    if unknown := [name for name in study.tested if name not in studies]:
        for name in unknown:
            hint = suggestion(name, studies) or f" The analyses are {listing(studies)}."
            yield place, f"{quoted(name)} names no analysis.{hint}"
        return
    if "testing" in study.model_fields_set and PRIMARY not in study.tested:
        yield place, f"the study's own analysis is always tested. Add `{PRIMARY}`."
    elif study.tested and not isinstance(study.testing, Holm) and study.tested[0] != PRIMARY:
        yield place, f"a sequence starts with `{PRIMARY}`. Put it first."
    levels = {(studies[name].alpha, studies[name].to_test.sides) for name in study.tested}
    if isinstance(study.testing, Holm) and len(levels) > 1:
        yield place, "under Holm's correction the analyses share one level. Give them the same `alpha` and `sides`."
    if isinstance(study.testing, Holm) and any(studies[name].monitoring for name in study.tested):
        yield place, "Holm's levels would move each boundary. With `monitoring`, give a fixed sequence."
    elif study.monitoring:
        for name in (name for name in study.tested if not studies[name].monitoring):
            problem = "testing it at the full level once the primary analysis has crossed would inflate the error."
            yield ("analyses", name), f"{problem} Give it its own `monitoring`, with the events planned for it."
    for name, entry in study.analyses.items():
        if entry.role != "secondary" and studies[name].monitoring and name not in study.tested:
            yield ("analyses", name, "monitoring"), "only an analysis that is tested spends alpha. Remove it."
        if entry.role == "negative-control" and name in study.tested:
            yield place, f"{quoted(name)} is a negative control, which is a check and claims nothing. Remove it here."


@contextmanager
def within_analysis(name: str) -> Iterator[None]:
    """Say in which analysis a fault lies, unless that is the study's own."""
    try:
        yield
    except InputError as error:
        if name == PRIMARY:
            raise
        raise InputError(*(f"{fault} (In the analysis {quoted(name)}.)" for fault in error.faults)) from None
