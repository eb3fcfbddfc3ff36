"""A key that was given where it has no effect."""

from collections.abc import Iterator

from survreport.study.document import Fault, Place
from survreport.study.fields import Section


def unused(section: Section, place: Place, keys: tuple[str, ...], why: str) -> Iterator[Fault]:
    for key in keys:
        value = getattr(section, key)
        if key in section.model_fields_set and value is not False and value not in (None, (), {}):
            yield (*place, key), f"{why}. Remove it."
