"""A label within a sentence, and the event that the outcome's label names."""

import re
from collections.abc import Collection

from survreport.render.words import words


def within_sentence(label: str, own_names: Collection[str]) -> str:
    """In lower case, unless it may begin with a name, an abbreviation or a symbol, or is a title.

    Names are those of templates/words, those of `report.names`, and any possessive.
    """
    first = re.match(r"[^\W\d_]+", label)
    if not first or (len(first[0]) < 3 and not label.startswith(("No ", "Up "))) or not first[0].istitle():
        return label
    rest = label[first.end() :]
    is_name = first[0] in (*words()["proper_names"]["known"].split(), *own_names) or rest.startswith(("'", "’"))
    is_symbol, is_title = rest[:1].isdigit(), re.search(r"\b[A-Z][a-z]", rest.partition("(")[0])
    return label if is_name or is_symbol or is_title or label in own_names else label[0].lower() + label[1:]


def is_death(label: str) -> bool:
    """Whether the outcome is death from any cause, so that its curve is one of survival."""
    plain = re.sub(r"\s*\(.*\)", "", label).lower().replace("-", " ")
    return plain in words()["outcome"]["deaths"].split(", ")


def names_endpoint(label: str) -> bool:
    """Whether the label names an endpoint, as "Overall survival" does, and not an event."""
    name = label.lower()
    return any(word in name for word in ("survival", "free", "duration")) or bool({"time", "os"} & set(name.split()))
