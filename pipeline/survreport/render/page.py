"""Renders the templates into one numbered page, which every format is made from."""

from collections.abc import Callable, Mapping
from typing import Any

from jinja2 import TemplateError
from lxml import html
from markupsafe import Markup

from survreport.errors import InputError
from survreport.render import outline
from survreport.render.drawing import DRAWINGS
from survreport.render.drawing.canvas import Canvas
from survreport.render.environment import environment
from survreport.render.labels import Labels
from survreport.render.lookup import by_level
from survreport.render.numbers import Formatter, plain
from survreport.render.words import words
from survreport.results import Results
from survreport.results.run import RunInfo


def render_page(
    results: Results, run: RunInfo, overrides: Mapping[str, str], logo: str, place: Callable[[Canvas], str]
) -> html.HtmlElement:
    """`place` is given each drawing, and returns its address.

    The frame and the failed checks never see the user's templates, so nothing in those can leave a check out.
    """
    packaged, own = environment(), environment(overrides)
    for jinja in (packaged, own):
        formatter = Formatter(results)
        jinja.globals.update(_vocabulary(results, formatter, place), run=run)
        jinja.filters.update(show=formatter.show, by_level=by_level)

    def section(name: str) -> Markup:
        file = f"sections/{name}.html"
        if name in results.study.report.omit:
            return Markup()
        if not any(override.endswith(".html") for override in overrides):
            return Markup(packaged.get_template(file).render())
        try:
            return _closed(own.get_template(file).render())
        except (TemplateError, TypeError, LookupError, ValueError, ArithmeticError, RecursionError) as error:
            raise InputError(words()["faults"]["template"].format(where=file, error=error)) from error

    style = Markup(overrides.get("style.css", "").replace("</", r"<\/"))
    source = packaged.get_template("report.html").render(section=section, own_style=style, logo=logo)
    page = html.document_fromstring(source.translate(dict.fromkeys({*range(32)} - {9, 10}, " ")))
    outline.complete(page)
    return page


def _vocabulary(results: Results, formatter: Formatter, place: Callable[[Canvas], str]) -> dict[str, object]:
    labels = Labels(results, formatter)

    def draw(drawing: str, **data: object) -> str:
        if "name" in data:
            data["panels"] = results.figures[str(data.pop("name"))].panels
        return place(DRAWINGS[drawing](labels, **_as_text(data)))

    return {
        "study": results.study,
        "description": results.description,
        "models": results.models,
        "decisions": results.decisions,
        "findings": results.findings,
        "figures": results.figures,
        "saved_model": results.saved_model,
        "get": labels.lookup.get,
        "ratio_of": labels.lookup.ratio,
        "find": labels.lookup.find,
        "label": labels.term,
        "label_with_unit": labels.with_unit,
        "level": labels.level,
        "contrast": labels.contrast,
        "when": labels.when,
        "phrase": labels.phrase,
        "unit": results.description.shown_unit,
        "confidence": f"{plain(100 * results.study.settings.confidence)}%",
        "draw": draw,
    }


def _as_text(data: Any) -> Any:
    """Drawings take plain text where a template has made markup."""
    if isinstance(data, dict):
        return {name: _as_text(value) for name, value in data.items()}
    if isinstance(data, list):
        return [_as_text(value) for value in data]
    return data.striptags() if isinstance(data, Markup) else data


def _closed(markup: str) -> Markup:
    """The markup with every tag and comment closed, so that it cannot swallow what follows."""
    holder = html.fragment_fromstring(markup, create_parent="div")
    return Markup(html.tostring(holder, encoding="unicode").removeprefix("<div>").removesuffix("</div>"))
