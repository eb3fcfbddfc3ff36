"""Changing a study by some of its keys."""

from typing import Any

from survreport.study.document import Place
from survreport.study.fields import sections_as_list

_REPLACED_WHOLE = ("levels", "groups", "states")


def merged(base: Any, change: Any, place: Place = ()) -> Any:
    """Sections merge key by key and `keep` rules add up. Anything else, levels included, is replaced."""
    if place[-2:] in (("data", "keep"), ("data", "join"), ("data", "updates")):
        base, change = sections_as_list(base), sections_as_list(change)
    if isinstance(base, dict) and isinstance(change, dict) and not (place and place[-1] in _REPLACED_WHOLE):
        return base | {key: merged(base.get(key), value, (*place, key)) for key, value in change.items()}
    if isinstance(base, list) and isinstance(change, list) and place[-1] == "keep":
        return base + change
    return change
