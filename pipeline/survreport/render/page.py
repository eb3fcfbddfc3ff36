"""The document as one HTML page, which the PDF is also made from."""

import base64
from collections.abc import Callable

from jinja2 import Environment
from lxml import html
from markupsafe import Markup

from survreport.render.document import Box, Document, Figure, Heading, Paragraph, Section, Table
from survreport.render.document.inline import html_attributes
from survreport.render.document.reading import CONTROL
from survreport.render.drawing.canvas import Canvas
from survreport.render.environment import environment
from survreport.results.run import RunInfo
from survreport.study.report import Report


def lay_out(
    document: Document, settings: Report, run: RunInfo, own_style: str, place: Callable[[Canvas], str]
) -> html.HtmlElement:
    """`place` is given each drawing, and returns its address."""
    jinja = _environment()
    jinja.globals["place"] = place
    source = jinja.get_template("layout/page.html").render(
        document=document,
        settings=settings,
        run=run,
        logo=data_url("image/png", document.logo) if document.logo else "",
        own_style=Markup(own_style.replace("</", r"<\/")),
        contents=[
            [section for section in document.sections if not section.is_appendix],
            [section for section in document.sections if section.is_appendix],
        ],
    )
    return html.document_fromstring(CONTROL.sub(" ", source))


def data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _environment() -> Environment:
    jinja = environment(purpose="layout", trim_blocks=True)
    jinja.filters["attributes"] = html_attributes
    jinja.tests.update(
        section=lambda block: isinstance(block, Section),
        heading=lambda block: isinstance(block, Heading),
        paragraph=lambda block: isinstance(block, Paragraph),
        table=lambda block: isinstance(block, Table),
        figure=lambda block: isinstance(block, Figure),
        box=lambda block: isinstance(block, Box),
        drawing=lambda picture: isinstance(picture, Canvas),
    )
    return jinja
