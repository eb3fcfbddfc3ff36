"""The report as PDF/A, through WeasyPrint."""

import contextlib
import copy
import io
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lxml import html
from lxml.html.builder import STYLE

from survreport.errors import InputError
from survreport.render import fonts
from survreport.render.words import words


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


def write_pdf(page: html.HtmlElement, pictures: Mapping[str, bytes], path: Path) -> None:
    """`pictures` holds the SVG for each `src` in the page. Nothing else is fetched, from the disk or the network."""
    from weasyprint import HTML
    from weasyprint.urls import FatalURLFetchingError, URLFetcher, URLFetcherResponse

    held = {**pictures, **{f"font:{weight}": file.read_bytes() for weight, file in fonts.FILES.items()}}

    class Fetcher(URLFetcher):
        def fetch(self, url: str, headers: Any = None) -> URLFetcherResponse:
            if url not in held:
                return super().fetch(url, headers)
            return URLFetcherResponse(url, held[url], {"Content-Type": "image/svg+xml"} if url in pictures else {})

    page = copy.deepcopy(page)
    for element in page.xpath("//script | //style[@id='screen']") + page.find_class("screen"):
        element.drop_tree()
    faces = (
        f"@font-face {{ font-family: '{fonts.FAMILY}'; font-weight: {w}; src: url(font:{w}) }}" for w in fonts.FILES
    )
    page.head.append(STYLE("\n".join(faces)))
    source = html.tostring(page, encoding="unicode", doctype="<!DOCTYPE html>")
    fetcher = Fetcher(allowed_protocols={"data"}, fail_on_errors=True)
    try:
        HTML(string=source, url_fetcher=fetcher).write_pdf(path, pdf_variant="pdf/a-3b")
    except FatalURLFetchingError as error:
        raise InputError(words()["faults"]["outside_file"].format(error=error)) from None
