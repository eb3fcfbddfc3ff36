"""A study as plain data with every default written out, which means the same whatever a later release's defaults."""

from typing import Any

from survreport.study.models import Study

Resolved = dict[str, Any]


def resolved(study: Study) -> Resolved:
    """It has the keys that a study file has."""
    whole = study.model_dump(mode="json", by_alias=True)
    if study.type in ("association", "prediction"):
        whole["selection"]["method"] = study.selection_method
    return whole


def as_study(stored: Resolved) -> Study:
    """A key at today's default counts as not given, since some defaults then come from the data."""
    return Study.model_validate(Study.model_validate(stored).model_dump(by_alias=True, exclude_defaults=True))
