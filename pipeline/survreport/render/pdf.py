"""The report as PDF/A, through WeasyPrint."""

import contextlib
import copy
import gc
import io
import sys
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from lxml import html
from lxml.html.builder import STYLE

from survreport.errors import InputError
from survreport.render import fonts
from survreport.render.floats import close_gaps, name_blocks
from survreport.render.words import words

OPTIONS = {"pdf_variant": "pdf/a-3b"}
# PDF/A forbids an image that asks to be interpolated (rule 6.2.8).
NO_INTERPOLATION = "* { image-rendering: crisp-edges !important }"
# The classes in print.css that tighten the first page until it is one page.
FITTING_STEPS = 4


def unavailable() -> str | None:
    """How to get the PDF on this system, if it cannot be made now."""
    try:
        # Without Pango, the import prints advice of its own to standard output.
        with contextlib.redirect_stdout(io.StringIO()):
            import weasyprint  # noqa: F401
    except OSError:
        advice = words()["pango"]
        return f"{advice['missing']} {advice.get(sys.platform, advice['linux'])}"
    return None


@contextlib.contextmanager
def _without_collection() -> Iterator[None]:
    """A layout makes millions of objects that all stay in use. Searching them for garbage took a fifth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_collection()
def write_pdf(page: html.HtmlElement, pictures: Mapping[str, Future[bytes]], path: Path) -> None:
    """`pictures` holds the SVG of each `src` in the page. Nothing else is fetched, from disk or network."""
    from weasyprint import HTML
    from weasyprint.text.fonts import FontConfiguration
    from weasyprint.urls import FatalURLFetchingError, URLFetcher, URLFetcherResponse

    page = _for_print(page)
    faces = {f"font:{weight}": file for weight, file in fonts.FILES.items()}

    class Fetcher(URLFetcher):
        def fetch(self, url: str, headers: Any = None) -> URLFetcherResponse:
            if url in pictures:
                return URLFetcherResponse(url, pictures[url].result(), {"Content-Type": "image/svg+xml"})
            return URLFetcherResponse(url, faces[url].read_bytes()) if url in faces else super().fetch(url, headers)

    fetcher, font_config = Fetcher(allowed_protocols={"data"}, fail_on_errors=True), FontConfiguration()

    images: dict[str, Any] = {}

    def lay_out(*parts: html.HtmlElement) -> Any:
        source = "".join(html.tostring(part, encoding="unicode") for part in parts)
        return HTML(string=f"<!DOCTYPE html>{source}", url_fetcher=fetcher).render(font_config, cache=images, **OPTIONS)

    try:
        answer = page.get_element_by_id("answer")
        for step in range(1, FITTING_STEPS + 1):
            if len(lay_out(page.head, answer).pages) == 1:
                break
            answer.classes.add(f"fit-{step}")
        name_blocks(page)
        laid_out = lay_out(page)
        if close_gaps(page, [each.anchors for each in laid_out.pages]):
            laid_out = lay_out(page)
        laid_out.write_pdf(path, **OPTIONS)
    except FatalURLFetchingError as error:
        raise InputError(words()["faults"]["outside_file"].format(error=error)) from None


def _for_print(page: html.HtmlElement) -> html.HtmlElement:
    """A copy without what only a screen shows."""
    page = copy.deepcopy(page)
    for element in page.xpath("//script | //style[@id='screen']") + page.find_class("screen"):
        element.drop_tree()
    faces = (
        f"@font-face {{ font-family: '{fonts.FAMILY}'; font-weight: {w}; src: url(font:{w}) }}" for w in fonts.FILES
    )
    page.head.append(STYLE("\n".join((*faces, NO_INTERPOLATION))))
    return page
