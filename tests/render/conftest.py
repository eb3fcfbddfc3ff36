import shutil
import subprocess
from functools import cache
from itertools import combinations

import pytest
from lxml import html

from support import EXAMPLES, RUN, analyse
from survreport.render.compose import compose
from survreport.render.fonts import text_width
from survreport.render.own_files import OwnFiles
from survreport.render.page import lay_out
from survreport.render.pdf import unavailable
from survreport.render.report import write_report
from survreport.runner.executors import Inline


@pytest.fixture(scope="session")
def example():
    """The results of a bundled example."""
    return cache(lambda name: analyse(EXAMPLES / f"{name}.yaml"))


@pytest.fixture(scope="session")
def page_of():
    """The rendered page, without painting its drawings; they are added to `canvases`."""

    def render(results, overrides=None, canvases=None, run=RUN, further=None):
        placed = [] if canvases is None else canvases
        document = compose(results, run, OwnFiles(templates=overrides or {}), further)
        return lay_out(document, results.study.report, run, "", lambda canvas: placed.append(canvas) or "figure:")

    return render


@pytest.fixture(scope="session")
def text_of():
    """What a reader sees in an element, with its spaces made plain."""

    def text(element):
        element = html.fromstring(html.tostring(element, with_tail=False))
        for hidden in element.xpath("//script | //style"):
            hidden.drop_tree()
        for cell in element.xpath("//td | //th"):
            cell.tail = " "
        return " ".join(element.text_content().split())

    return text


@pytest.fixture(scope="session")
def write(tmp_path_factory):
    """Writes a report into a new folder, and returns that."""

    def written(results, *formats, own_files=None):
        if "pdf" in formats and unavailable():
            pytest.skip("Pango is not installed")
        folder = tmp_path_factory.mktemp("report")
        write_report(results, RUN, folder, formats, Inline(), OwnFiles.checked(own_files or {}))
        return folder

    return written


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def tab(browser):
    with browser.new_page() as page:
        yield page


@pytest.fixture(scope="session")
def text_faults():
    """The texts of a canvas that leave it, or that overlap another."""

    def extent(text):
        length = text_width(text.text, text.size)
        start = length * {"left": 0, "center": 0.5, "right": 1}[text.align]
        if text.upright:
            return text.x - 0.75 * text.size, text.x + 0.2 * text.size, text.y + start - length, text.y + start
        return text.x - start, text.x - start + length, text.y - 0.75 * text.size, text.y + 0.2 * text.size

    def faults(canvas):
        boxes = [(extent(text), text.text) for text in canvas.texts]
        for (left, right, top, bottom), text in boxes:
            if min(left, top, canvas.width - right, canvas.height - bottom) < -1:
                yield text
        for (a, one), (b, other) in combinations(boxes, 2):
            if a[0] < b[1] and b[0] < a[1] and a[2] < b[3] and b[2] < a[3]:
                yield one, other

    return faults


@pytest.fixture(scope="session")
def run_info():
    return RUN


@pytest.fixture(scope="session")
def pdf_pages():
    """The text of each page of a folder's PDF."""

    def pages(folder):
        if not shutil.which("pdftotext"):
            pytest.skip("Poppler is not installed")
        text = subprocess.check_output(["pdftotext", "-raw", folder / "report.pdf", "-"], encoding="utf-8")
        return [" ".join(page.split()) for page in text.split("\f")[:-1]]

    return pages
