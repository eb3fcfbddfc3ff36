"""A section from a user's template, with the names that the manual gives such templates."""

from collections.abc import Iterator, Mapping, Sequence

from markupsafe import escape

from survreport.errors import InputError
from survreport.render.document import Block, Text, ref, see, text
from survreport.render.document.blocks import size_of_table
from survreport.render.document.reading import read_blocks, read_text
from survreport.render.drawing.canvas import Canvas
from survreport.render.environment import MISTAKES, environment
from survreport.render.facts import Facts
from survreport.render.pieces import phrases
from survreport.render.pieces.figures import panels
from survreport.render.text_keys import TextRecord, TextVocabulary, structured
from survreport.render.words import words
from survreport.results import Panel


class OwnSections:
    def __init__(self, facts: Facts, templates: Mapping[str, str]) -> None:
        self._facts = facts
        self._drawings: dict[str, Canvas] = {}
        self._jinja = environment(templates)
        self._jinja.globals.update(_names(facts), **self._for_macros())
        self._jinja.filters["show"] = facts.labels.formatter.show

    def blocks(self, file: str, with_sections: bool) -> list[Block]:
        try:
            return read_blocks(self._jinja.get_template(file).render(), self._drawings, with_sections)
        except MISTAKES as error:
            raise InputError(words()["faults"]["template"].format(where=file, error=error)) from error

    def _for_macros(self) -> dict[str, object]:
        """What macros.html stands on, so that a user's section reads as the built-in ones do."""

        def estimate(record: TextRecord, statistic: str) -> Text:
            found = structured(record)
            return phrases.estimate(found, statistic, self._facts.confidence) if found else text(phrases.DASH)

        def interval(record: TextRecord, statistic: str) -> Text:
            return phrases.interval(found, statistic) if (found := structured(record)) else text(phrases.DASH)

        shared = {"p": phrases.p, "ref": ref, "see": see, "own_paragraphs": phrases.own_paragraphs}
        return {
            "phrases": shared | {"estimate": estimate, "interval": interval},
            "size_of_table": size_of_table,
            "draw_panels": self._draw_panels,
        }

    def _draw_panels(
        self, name: str, shown: Sequence[Panel], caption: str, columns: int
    ) -> Iterator[tuple[str, str, Text]]:
        """The name, address and caption of each figure."""
        for figure in panels(self._facts, name, list(shown), read_text(str(escape(caption))), "", columns):
            assert isinstance(figure.picture, Canvas)
            self._drawings[address := f"figure:{len(self._drawings)}"] = figure.picture
            yield figure.id.removeprefix("figure-"), address, figure.caption


def _names(facts: Facts) -> dict[str, object]:
    results = facts.results
    return {
        "run": facts.run,
        "study": results.study,
        "description": results.description,
        "figures": results.figures,
        "unit": results.description.shown_unit,
        "confidence": facts.confidence,
        **TextVocabulary(results, facts.labels).names(),
    }
