"""A section from a user's template, with the names that the manual gives such templates."""

from collections.abc import Mapping
from typing import Any

from jinja2 import TemplateError
from markupsafe import Markup

from survreport.errors import InputError
from survreport.render.document import Block
from survreport.render.document.reading import read_blocks
from survreport.render.drawing import DRAWINGS
from survreport.render.drawing.canvas import Canvas
from survreport.render.environment import environment
from survreport.render.facts import Facts
from survreport.render.text_keys import TextRecord, TextVocabulary, by_level, structured
from survreport.render.words import words


class OwnSections:
    def __init__(self, facts: Facts, templates: Mapping[str, str]) -> None:
        self._facts = facts
        self._templates = templates
        self._drawings: dict[str, Canvas] = {}
        self._jinja = environment(templates or {"unported": ""})
        self._jinja.globals.update(_names(facts), draw=self._draw)
        self._jinja.filters.update(show=facts.labels.formatter.show, by_level=by_level)

    def blocks(self, file: str, with_sections: bool) -> list[Block]:
        try:
            return read_blocks(self._jinja.get_template(file).render(), self._drawings, with_sections)
        except (TemplateError, TypeError, LookupError, ValueError, ArithmeticError, RecursionError) as error:
            if file not in self._templates:
                raise
            raise InputError(words()["faults"]["template"].format(where=file, error=error)) from error

    def _draw(self, drawing: str, **data: object) -> str:
        if "name" in data:
            data["panels"] = self._facts.figures[str(data.pop("name"))].panels
        address = f"figure:{len(self._drawings)}"
        self._drawings[address] = DRAWINGS[drawing](self._facts.labels, **_as_text(data))
        return address


def _names(facts: Facts) -> dict[str, object]:
    results, labels = facts.results, facts.labels
    return {
        "run": facts.run,
        "study": results.study,
        "description": results.description,
        "figures": results.figures,
        "saved_model": results.saved_model,
        **TextVocabulary(results, labels).names(),
        "phrase": labels.phrase,
        "unit": results.description.shown_unit,
        "confidence": facts.confidence,
    }


def _as_text(data: Any) -> Any:
    """Drawings take plain text where a template has made markup."""
    if isinstance(data, dict):
        return {name: _as_text(value) for name, value in data.items()}
    if isinstance(data, list):
        return [_as_text(value) for value in data]
    if isinstance(data, TextRecord):
        return structured(data)
    return data.striptags() if isinstance(data, Markup) else data
