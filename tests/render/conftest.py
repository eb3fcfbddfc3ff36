import shutil
from datetime import UTC, datetime
from functools import cache

import pytest
from lxml import html

from support import EXAMPLES, analyse
from survreport.render.page import render_page
from survreport.render.pdf import unavailable
from survreport.render.report import write_report
from survreport.results.run import Provenance, RunInfo, StoredInput
from survreport.runner.executors import Inline

HASH = "0" * 64
VERSIONS = {"survreport": "0.1.0", "python": "3.12.0", "platform": "Linux"}
PROVENANCE = Provenance(HASH, {"data": StoredInput("data.csv", HASH, 1)}, {}, HASH, HASH, VERSIONS)
RUN = RunInfo("20270102T120000Z-00000000", datetime(2027, 1, 2, 12, tzinfo=UTC), "analyst", "", PROVENANCE)


@pytest.fixture(scope="session")
def example():
    """The results of a bundled example."""
    return cache(lambda name: analyse(EXAMPLES / f"{name}.yaml"))


@pytest.fixture(scope="session")
def page_of():
    """The rendered page, without painting its drawings; they are added to `canvases`."""

    def render(results, overrides=None, canvases=None, run=RUN):
        placed = [] if canvases is None else canvases
        return render_page(results, run, overrides or {}, "", lambda canvas: placed.append(canvas) or "figure:")

    return render


@pytest.fixture(scope="session")
def text_of():
    """What a reader sees in an element, with its spaces made plain."""

    def text(element):
        element = html.fromstring(html.tostring(element, with_tail=False))
        for hidden in element.xpath("//script | //style"):
            hidden.drop_tree()
        return " ".join(element.text_content().split())

    return text


@pytest.fixture(scope="session")
def write(tmp_path_factory):
    """Writes a report into a new folder, and returns that."""

    def written(results, *formats, own_files=None):
        if "pdf" in formats and unavailable():
            pytest.skip("Pango is not installed")
        folder = tmp_path_factory.mktemp("report")
        write_report(results, RUN, folder, formats, Inline(), own_files)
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
